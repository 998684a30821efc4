"""What `trace` costs a program, and how true its kernel times are."""

import json
import re
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

from benchmark.check import MILLISECONDS, SECONDS, Check, Target, Unit
from benchmark.kernels import Runs
from benchmark.programs import Json, Missing, Programs
from benchmark.suite import known

MEGABYTES = Unit("MB", 1e6)
PAIRS = 3
TRIAL_STEPS = 100_000


@dataclass
class Loop:
    """The program traced_loop, on one device."""

    programs: Programs
    position: list[str]

    def command(self, *arguments: int | str) -> list[str]:
        program = Path(self.programs.launch_loop_path).with_name("traced_loop")
        return [str(program), *self.position, *map(str, arguments)]

    def untraced(self, *arguments: int | str) -> list[float]:
        printed = self.programs.output(*self.command(*arguments), afresh=True)
        return [float(word) for word in printed.split()]

    def traced(self, *arguments: int | str) -> tuple[float, Json]:
        path = Path(self.programs.scratch.name) / "trace.json"
        printed = self.programs.output(self.programs.clcompare_path, "trace", "--json", str(path),
                                       "--", *self.command(*arguments), afresh=True)
        return float(printed.split()[0]), json.loads(path.read_text())["trace"]

    def slowdown(self, title: str, most: float, *arguments: int) -> Check:
        pairs = [(self.traced(*arguments)[0], self.untraced(*arguments)[0]) for _ in range(PAIRS)]
        traced_s = statistics.median(pair[0] for pair in pairs)
        untraced_s = statistics.median(pair[1] for pair in pairs)
        return known(f"{title}: traced / not", MILLISECONDS, traced_s, untraced_s,
                     Target(high=most))

    def truth(self, title: str, *arguments: int) -> Check:
        return known(f"{title}: the trace's total / the events of an untraced run", MILLISECONDS,
                     self.traced(*arguments)[1]["kernels"][0]["total_s"],
                     self.untraced(*arguments, "profiled")[1], Target(0.95, 1.05))


def million_launches(loop: Loop) -> Iterator[Check]:
    # The shell stays until it has measured the log, which lies in TMPDIR.
    script = '"$@" >/dev/null && du -sb "$CLCOMPARE_TRACE_LOGS"'
    path = Path(loop.programs.scratch.name) / "million.json"
    start_s = time.monotonic()
    with subprocess.Popen([loop.programs.clcompare_path, "trace", "--json", str(path), "--", "sh",
                           "-c", script, "sh", *loop.command(1_000_000, 0, 1000)],
                          stdout=subprocess.PIPE, text=True) as process:
        peak_kib = 0
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak_kib = max([peak_kib, *map(int, re.findall(r"VmHWM:\s*(\d+)", status))])
            time.sleep(0.005)
        taken_s = time.monotonic() - start_s
        printed = process.communicate()[0]
    if process.returncode != 0:
        raise Missing(f"the trace of a million launches exited with {process.returncode}")
    yield known("a million launches: clcompare's memory and the log / their limit", MEGABYTES,
                1024 * peak_kib + int(printed.split()[0]), 200e6, Target(high=1))
    yield known("a million launches: time beyond the program's / its limit", SECONDS,
                taken_s - json.loads(path.read_text())["trace"]["wall_s"], 10, Target(high=1))


def trace_costs(programs: Programs, device_type: str) -> Iterator[Check]:
    loop = Loop(programs, programs.position(Runs(programs, device_type).device()))
    steps = round(TRIAL_STEPS * 1e-3 / (loop.untraced(100, TRIAL_STEPS, 1, "profiled")[1] / 100))
    yield loop.slowdown("500 kernels of 1 ms, with a wait for each", 1.05, 500, steps, 1)
    yield loop.slowdown("100,000 empty launches", 1.5, 100_000, 0, 1000)
    yield loop.truth("500 kernels of 1 ms", 500, steps, 1)
    yield loop.truth("10,000 kernels of 50 µs", 10_000, steps // 20, 100)
    yield from million_launches(loop)


def gpu_trace(programs: Programs) -> Iterator[Check]:
    return trace_costs(programs, "gpu")


def cpu_trace(programs: Programs) -> Iterator[Check]:
    return trace_costs(programs, "cpu")
