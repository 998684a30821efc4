"""Runs clcompare and each peer in a process of its own, one at a time."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

Json = dict[str, Any]
DEADLINE_S = 600
BARE_LOOP_PROCESSES = 5


class Missing(Exception):
    """A figure cannot be had. The message says why."""


def complaint(name: str, process: subprocess.CompletedProcess[str]) -> str:
    """The first sentence of the message with which a program gave up."""
    lines = process.stderr.strip().splitlines() or [f"{name} exited with {process.returncode}"]
    signed = [line for line in lines if line.startswith(f"{name}:")]
    return (signed or lines)[-1].split(". ")[0]


@dataclass
class Programs:
    clcompare_path: str
    clpeak_path: str
    clblast_path: str
    launch_loop_path: str
    default_runs: list[Path]
    measured_on: set[str] = field(default_factory=set)  # the devices and versions met so far
    finished: dict[tuple[str, ...], subprocess.CompletedProcess[str]] = field(default_factory=dict)
    took_s: dict[tuple[str, ...], float] = field(default_factory=dict)
    scratch: tempfile.TemporaryDirectory[str] = field(default_factory=tempfile.TemporaryDirectory)

    def output(self, *command: str, device: Json | None = None, afresh: bool = False,
               is_warm: bool = False) -> str:
        """What a command prints, with empty caches unless `is_warm`. Rows share one run of it,
        unless `afresh`."""
        name = Path(command[0]).name
        if afresh or command not in self.finished:
            # A peer gets the thread pinning and huge pages that clcompare gives the same driver.
            settings = device.get("settings", {}) if device else {}
            caches = self.scratch.name if is_warm else tempfile.mkdtemp(dir=self.scratch.name)
            settings = {**settings, "XDG_CACHE_HOME": caches}
            start_s = time.monotonic()
            try:
                self.finished[command] = subprocess.run(
                    command, capture_output=True, encoding="utf-8", errors="replace",
                    timeout=DEADLINE_S, env={**os.environ, **settings})
            except OSError as error:
                raise Missing(f"{name} is missing ({error.strerror})") from error
            except subprocess.TimeoutExpired as error:
                raise Missing(f"{name} took over {DEADLINE_S} s") from error
            self.took_s[command] = time.monotonic() - start_s
            print(f"{self.took_s[command]:5.1f} s ", *command, file=sys.stderr)
        process = self.finished[command]
        # clcompare exits with 1 after a failed case, and the others in its output still count.
        if process.returncode != 0 and not (process.returncode == 1 and process.stdout):
            raise Missing(complaint(name, process))
        return process.stdout

    def clcompare(self, *arguments: str) -> str:
        return self.output(self.clcompare_path, *arguments)

    def measure(self, arguments: str) -> Json:
        result: Json = json.loads(self.clcompare(*arguments.split(), "--json", "-"))
        self.measured_on.add(f"clcompare {result['tool']['version']}")
        for device in result["devices"]:
            self.measured_on.add(f"{device['id']}: {device['name']}, {device['driver']}")
        return result

    def wall_s(self, arguments: str) -> float:
        """How long `measure` waited for these arguments."""
        self.measure(arguments)
        return self.took_s[(self.clcompare_path, *arguments.split(), "--json", "-")]

    def default_run(self, index: int, devices: str) -> Path:
        """The result of a run with default settings: a saved one, else a fresh one."""
        if index < len(self.default_runs):
            return self.default_runs[index]
        path = Path(self.scratch.name) / f"{devices}-{index}.json"
        self.clcompare("--device", devices, "--json", str(path))
        return path

    def library(self, *arguments: str | int, device: Json | None = None) -> Any:
        """Calls one function of libraries.py."""
        script = str(Path(__file__).with_name("libraries.py"))
        printed = self.output(sys.executable, script, json.dumps(arguments), device=device)
        reply = json.loads(printed)
        self.measured_on.update(reply["versions"])
        return reply["value"]

    def position(self, device: Json) -> list[str]:
        """The device's platform and device numbers, as the OpenCL loader counts them."""
        return [str(number) for number in self.library("locate", device["name"])]

    def clblast_s(self, device: Json, n: int) -> float:
        return float(self.library("clblast", self.clblast_path, device["name"], n, device=device))

    def bare_launch_s(self, device: Json, *kernel_and_launches: str) -> float:
        """The median of several processes, between which a launch's cost moves by a tenth."""
        command = (self.launch_loop_path, *self.position(device), *kernel_and_launches)
        return statistics.median(float(self.output(*command, device=device, afresh=True))
                                 for _ in range(BARE_LOOP_PROCESSES))

    def clpeak_best(self, device: Json, test: str) -> float:
        """The best rate a second over all vector widths, in one of clpeak's tests."""
        platform, number = self.position(device)
        report = Path(self.scratch.name) / f"clpeak-{platform}-{number}-{test}.xml"
        self.measured_on.add(self.output(self.clpeak_path, "--version").strip().replace(":", ""))
        # clpeak 1.1.2 has no option for half precision, which it measures only among all tests.
        is_half = test == "compute-hp"
        if is_half and not device["has_fp16"]:
            raise Missing("the driver offers clpeak no half precision")
        option, section = ("all-tests", "half_precision_compute") if is_half else (test, "*")
        self.output(self.clpeak_path, "-p", platform, "-d", number, f"--{option}",
                    "--xml-file", str(report), device=device)
        widths = ElementTree.parse(report).findall(f"platform/device/{section}/*")
        if not widths:
            raise Missing(f"clpeak gave no figure for --{test}")
        return 1e9 * max(float(width.text or 0) for width in widths)
