"""How long `explain` of the tutorial's program keeps its user waiting, once the roofs are kept."""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Iterator

from benchmark.check import SECONDS, Check, Target
from benchmark.programs import Missing, Programs
from benchmark.suite import known

LAMPS = Path(__file__).resolve().parents[2] / "cl/examples/lamps"
RUNS = 3
LAST_LINE_OF_PROGRAM = "The mean brightness"
FIRST_LINE_OF_ANSWER = "lamps took"


def timed_lines(folder: Path, *command: str) -> tuple[float, list[tuple[float, str]]]:
    """How long a command took, and when it printed each line."""
    start_s = time.monotonic()
    try:
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True,
                              stderr=subprocess.STDOUT,
                              env={**os.environ, "XDG_CACHE_HOME": str(folder)}) as process:
            lines = [(time.monotonic() - start_s, line) for line in process.stdout or []]
    except OSError as error:
        raise Missing(f"{command[0]} is missing ({error.strerror})") from error
    if process.returncode != 0:
        raise Missing(f"{Path(command[0]).name} exited with {process.returncode}")
    return time.monotonic() - start_s, lines


def time_of(opening: str, lines: list[tuple[float, str]]) -> float:
    for seconds, line in lines:
        if line.startswith(opening):
            return seconds
    raise Missing(f"no line opens with {opening!r}")


def explain(programs: Programs) -> Iterator[Check]:
    """The program takes a GPU if there is one."""
    has_gpu = any(device["type"] == "gpu" for device in programs.measure("devices")["devices"])
    folder = Path(tempfile.mkdtemp(dir=programs.scratch.name))
    shutil.copy(LAMPS / "lamps.cl", folder)
    timed_lines(folder, "cc", "-g", str(LAMPS / "lamps.c"), "-o", "lamps", "-lOpenCL")
    program = ("./lamps", "8192" if has_gpu else "8")
    clcompare = os.path.abspath(shutil.which(programs.clcompare_path) or programs.clcompare_path)
    explaining = (clcompare, "explain", "--", *program)
    timed_lines(folder, *explaining)  # This one measures the roofs.

    alone, explained, answers = [], [], []
    for _ in range(RUNS):
        alone.append(timed_lines(folder, *program)[0])
        taken_s, lines = timed_lines(folder, *explaining)
        explained.append(taken_s)
        answers.append(time_of(FIRST_LINE_OF_ANSWER, lines) - time_of(LAST_LINE_OF_PROGRAM, lines))
    alone_s, explained_s = statistics.median(alone), statistics.median(explained)

    name = f"`{' '.join(program)}`"
    yield known(f"from the end of {name} to the trace's answer / its limit", SECONDS,
                statistics.median(answers), 1, Target(high=1))
    if has_gpu:
        yield known(f"what `explain` adds to {name} / its limit", SECONDS, explained_s - alone_s,
                    10, Target(high=1))
    else:
        yield known(f"`explain` of {name} / the program alone", SECONDS, explained_s, alone_s,
                    Target(high=6))
