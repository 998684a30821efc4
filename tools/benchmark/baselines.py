"""The targets which show that neither side of a comparison is held back by the measuring."""

from functools import partial
from pathlib import Path
from typing import Iterator

from benchmark.check import FLOP_RATE, MICROSECONDS, Check, Target
from benchmark.kernels import Runs
from benchmark.programs import Programs

MANY_CORES = 8  # from here on, a matrix of 2048 rows gives each core little to do
LEAST_SHARE, LEAST_SHARE_ON_MANY_CORES = 0.5, 0.333

TICK_KERNEL = "__kernel void tick(__global int* y) { y[0] = 1; }\n"
TICK_JOB = """
format = 1
source = "tick.cl"
buffers.y = {{ type = "int", count = 1, access = "out" }}
repeat.times = {launches}

[[launch]]
kernel = "tick"
args = ["y"]
global = [1]
"""


def native_strength(programs: Programs) -> Iterator[Check]:
    native = Runs(programs, "native")
    is_large = native.device()["compute_units"] >= MANY_CORES
    least = LEAST_SHARE_ON_MANY_CORES if is_large else LEAST_SHARE
    yield Check(f"native `matmul` 2048 / native's f32 roof (it asks for {LEAST_SHARE}, but from "
                f"{MANY_CORES} cores on only {LEAST_SHARE_ON_MANY_CORES})", FLOP_RATE,
                partial(native.matmul_rate, 2048, (2048,)),
                partial(native.roof, "f32_flops_per_s"), Target(least))


def gpu_launches(programs: Programs) -> Iterator[Check]:
    gpu = Runs(programs, "gpu")
    kernel = Path(programs.scratch.name) / "tick.cl"
    kernel.write_text(TICK_KERNEL)
    for launches in (10, 1000, 20000):
        job = kernel.with_name(f"tick-{launches}.toml")
        job.write_text(TICK_JOB.format(launches=launches))
        yield Check(f"`kernel` of {launches:,} launches / bare OpenCL loop", MICROSECONDS,
                    partial(gpu.time_s, str(job)),
                    partial(programs.bare_launch_s, gpu.device(), str(kernel), str(launches)),
                    Target(0.9, 1.1))
