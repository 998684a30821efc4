"""What `trace` costs a program, and how true its kernel times are."""

import json
import re
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

from benchmark.check import MEGABYTES, MILLISECONDS, SECONDS, Check, Target
from benchmark.kernels import Runs
from benchmark.programs import Missing, Programs
from benchmark.suite import known

PAIRS = 11
TRIAL_STEPS = 100_000


@dataclass
class Run:
    loop_s: float
    whole_s: float  # of the program; for a traced run, as the report gives it
    kernels_s: float


def median_of(runs: tuple[Run, ...]) -> Run:
    return Run(statistics.median(run.loop_s for run in runs),
               statistics.median(run.whole_s for run in runs),
               statistics.median(run.kernels_s for run in runs))


@dataclass
class Loop:
    """The program traced_loop, on one device. Its runs find its kernels in the driver's cache."""

    programs: Programs
    position: list[str]

    def command(self, *arguments: int | str) -> list[str]:
        program = Path(self.programs.launch_loop_path).with_name("traced_loop")
        return [str(program), *self.position, *map(str, arguments)]

    def untraced(self, *arguments: int | str) -> Run:
        command = tuple(self.command(*arguments))
        loop_s, events_s = self.programs.output(*command, afresh=True, is_warm=True).split()
        return Run(float(loop_s), self.programs.took_s[command], float(events_s))

    def traced(self, *arguments: int | str) -> Run:
        path = Path(self.programs.scratch.name) / "trace.json"
        printed = self.programs.output(self.programs.clcompare_path, "trace", "--json", str(path),
                                       "--", *self.command(*arguments), afresh=True, is_warm=True)
        trace = json.loads(path.read_text())["trace"]
        return Run(float(printed.split()[0]), trace["wall_s"] - trace["split"]["tracing_s"],
                   trace["kernels"][0]["total_s"])

    def medians(self, *arguments: int | str) -> list[Run]:
        """Of traced runs and of plain ones, which alternate."""
        self.untraced(1, *arguments[1:])
        pairs = [(self.traced(*arguments), self.untraced(*arguments)) for _ in range(PAIRS)]
        return [median_of(runs) for runs in zip(*pairs)]

    def truth(self, title: str, *arguments: int) -> Check:
        return known(f"{title}: the trace's total / the events of an untraced run", MILLISECONDS,
                     self.traced(*arguments).kernels_s,
                     self.untraced(*arguments, "profiled").kernels_s, Target(0.95, 1.05))


def short_launches(loop: Loop) -> Iterator[Check]:
    traced, plain = loop.medians(100_000, 0, 200, "small")
    title = f"100,000 short launches and 1.8 million other calls, medians of {PAIRS} runs in turns"
    yield known(f"{title}: the traced loop / the plain one", MILLISECONDS, traced.loop_s,
                plain.loop_s, Target(high=1.3))
    yield known(f"{title}: the program's reported time / a plain run's", MILLISECONDS,
                traced.whole_s, plain.whole_s, Target(0.85, 1.15))


def long_kernels(loop: Loop, most: float) -> Iterator[Check]:
    trial_s = loop.untraced(100, TRIAL_STEPS, 1, "profiled").kernels_s / 100
    steps = round(TRIAL_STEPS * 1e-3 / trial_s)
    traced, plain = loop.medians(200, steps, 1)
    yield known(f"200 kernels of 1 ms with a wait for each, medians of {PAIRS} runs in turns: the "
                "traced loop / the plain one", MILLISECONDS, traced.loop_s, plain.loop_s,
                Target(high=most))
    yield loop.truth("500 kernels of 1 ms", 500, steps, 1)
    yield loop.truth("10,000 kernels of 50 µs", 10_000, steps // 20, 100)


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
    yield from short_launches(loop)
    yield from long_kernels(loop, 1.02 if device_type == "gpu" else 1.05)
    yield from million_launches(loop)


def gpu_trace(programs: Programs) -> Iterator[Check]:
    return trace_costs(programs, "gpu")


def cpu_trace(programs: Programs) -> Iterator[Check]:
    return trace_costs(programs, "cpu")
