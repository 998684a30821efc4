"""What the commands for programs need at ten times the calls, kernels, data or source lines."""

import os
import shlex
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Iterator

from benchmark.check import MEGABYTES, SECONDS, Check, Target
from benchmark.programs import Missing, Programs
from benchmark.suite import known

GROWTH = 10
ABOUT_IN_PROPORTION = Target(high=1.2 * GROWTH)
RECORDED_ROOFS = Path(__file__).resolve().parents[2] / "results" / "h200-roofs.json"


@dataclass
class Shape:
    passes: int = 0  # each of four calls
    kernels: int = 1
    elements: int = 4096
    lines: int = 4  # of each kernel


# In each, what grows is a good part of the cost already.
SMALL_SHAPES = {
    "passes": Shape(passes=5000, elements=128),
    "kernels": Shape(kernels=6, lines=20),
    "elements": Shape(elements=1 << 21, lines=1),
    "lines": Shape(lines=100),
}


@dataclass
class Cost:
    """Of a command and all that it starts. The memory is that of the largest process."""

    processor_s: float
    peak_bytes: float


def source_of(shape: Shape, square: str) -> str:
    text = ""
    for kernel in range(shape.kernels):
        text += f"__kernel void step{kernel}(__global float* values) {{\n"
        text += "  float x = values[get_global_id(0)];\n"
        for line in range(shape.lines):
            text += f"  x = 0.25f * {square} + 0.{1 + line % 5}{kernel}f;\n"
        text += "  values[get_global_id(0)] = x;\n}\n"
    return text


def job_of(shape: Shape) -> str:
    text = f"""format = 1
source = "old.cl"
[buffers.values]
type = "float"
count = {shape.elements}
access = "inout"
fill = {{ random = [0, 1] }}
"""
    for kernel in range(shape.kernels):
        text += f"""[[launch]]
kernel = "step{kernel}"
global = {shape.elements}
local = 64
args = ["values"]
"""
    return text + (f"[repeat]\ntimes = {shape.passes}\n" if shape.passes else "")


def commands_for(old: list[str], new: list[str]) -> dict[str, list[str]]:
    """In their order: the last two read what the others have saved."""
    once = ["--time", "0"]  # Else the scatter of the times decides how many runs there are.
    measuring = {
        "--device all -- PROGRAM": ["--device", "all", *once, "--", *old],
        "compare --run": ["compare", *once, "--run", shlex.join(old), "--run", shlex.join(new)],
        "compare --replace": ["compare", *once, "--replace", "step0=new.cl", "--", *old],
        "predict -- PROGRAM": ["predict", "--from", str(RECORDED_ROOFS), "--", *old],
        "inspect -- PROGRAM": ["inspect", "--", *new],
        "fix JOB": ["fix", "--quick", "job.toml"],
        "fix -- PROGRAM": ["fix", "--quick", "--", *old],
    }
    saved = {title: f"{number}.json" for number, title in enumerate(measuring)}
    commands = {title: [*words[:at], "--json", saved[title], *words[at:]]
                for title, words in measuring.items()
                for at in [words.index("--") if "--" in words else len(words)]}
    commands["diff"] = ["diff", saved["inspect -- PROGRAM"], saved["inspect -- PROGRAM"]]
    commands["report"] = ["report", *saved.values(), "--detail", "--html", "report.html"]
    return commands


def cost_of(command: list[str], folder: Path) -> Cost:
    # Two devices give `--device all` results to compare on any machine. These have no threads.
    settings = {"XDG_CACHE_HOME": str(folder / "cache"), "POCL_DEVICES": "basic basic"}
    with open(folder / "printed.txt", "w+") as printed:
        try:
            process = subprocess.Popen(command, cwd=folder, env={**os.environ, **settings},
                                       stdin=subprocess.DEVNULL, stdout=printed, stderr=printed)
        except OSError as error:
            raise Missing(f"{Path(command[0]).name} is missing ({error.strerror})") from error
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            printed.seek(0)
            raise Missing(f"{command[1]} exited with {process.returncode}: {printed.read(300)}")
    cost = Cost(usage.ru_utime + usage.ru_stime, 1024 * usage.ru_maxrss)
    print(f"{cost.processor_s:5.1f} s ", *command, file=sys.stderr)
    return cost


def write_inputs(programs: Programs, shape: Shape, folder: Path) -> dict[str, list[str]]:
    """Gives the commands for them. The new source rounds in another way, so values are compared."""
    folder.mkdir(exist_ok=True)
    (folder / "old.cl").write_text(source_of(shape, "pow(x, 2.0f)"))
    (folder / "new.cl").write_text(source_of(shape, "(x * x * 1.000001f)"))
    (folder / "job.toml").write_text(job_of(shape))
    program = str(Path(programs.launch_loop_path).with_name("grown_program").absolute())
    return commands_for(*([program, source, str(shape.passes), str(shape.elements)]
                          for source in ("old.cl", "new.cl")))


def growth(programs: Programs) -> Iterator[Check]:
    clcompare = programs.clcompare_path
    clcompare = os.path.abspath(clcompare) if os.sep in clcompare else clcompare
    for grown, small in SMALL_SHAPES.items():
        count = getattr(small, grown)
        folders = [Path(programs.scratch.name) / f"{grown}-{size}" for size in ("small", "large")]
        few = write_inputs(programs, small, folders[0])
        many = write_inputs(programs, replace(small, **{grown: GROWTH * count}), folders[1])
        for name in few:
            before = cost_of([clcompare, *few[name]], folders[0])
            after = cost_of([clcompare, *many[name]], folders[1])
            title = f"`{name}`, {GROWTH * count:,} {grown} / {count:,}"
            yield known(f"{title}: processor time", SECONDS, after.processor_s, before.processor_s,
                        ABOUT_IN_PROPORTION)
            yield known(f"{title}: memory", MEGABYTES, after.peak_bytes, before.peak_bytes,
                        ABOUT_IN_PROPORTION)
