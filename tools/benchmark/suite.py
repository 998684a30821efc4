"""The targets for whole default runs."""

import csv
import json
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Iterator

from benchmark.check import (MICROSECONDS, MILLISECONDS, PERCENT, SECONDS, THREADS, Check, Target,
                             Unit)
from benchmark.kernels import Runs
from benchmark.programs import Json, Missing, Programs

ROOF_NOISE = 0.05
REPEATED_RUNS = 5
LEAST_STEADY_KERNEL_S = 100e-6


def known(title: str, unit: Unit, ours: float, other: float, target: Target) -> Check:
    return Check(title, unit, partial(float, ours), partial(float, other), target)


def ok_cases(path: Path, device_type: str) -> list[Json]:
    try:
        result = json.loads(path.read_bytes())
        ids = [device["id"] for device in result["devices"] if device["type"] == device_type]
    except (OSError, ValueError, KeyError) as error:
        raise Missing(f"{path.name} is not a clcompare result") from error
    cases = [case for case in result["cases"] if case["device"] in ids and case["status"] == "ok"]
    if not cases:
        raise Missing(f"the default run has no {device_type} case")
    return cases


def kernel_s(case: Json) -> float:
    return float(case["kernel"]["median_s"])


def waits(programs: Programs) -> Iterator[Check]:
    """The limits are those for a GPU beside 16 cores."""
    Runs(programs, "gpu").device()
    for arguments, limit_s in (("--device all", 30), ("--device all --quick", 10)):
        yield Check(f"time of `{arguments}` / its limit", SECONDS,
                    partial(programs.wall_s, arguments), partial(float, limit_s), Target(high=1))


def fairness(programs: Programs) -> Iterator[Check]:
    path = programs.default_run(0, "all")
    native_cases = sorted(ok_cases(path, "native"), key=lambda case: int(case["size"]))
    opencl_s: dict[tuple[str, int], list[float]] = defaultdict(list)
    for case in ok_cases(path, "cpu"):
        opencl_s[case["workload"], case["size"]].append(kernel_s(case))

    smallest = {case["workload"]: case for case in reversed(native_cases)}
    largest = {case["workload"]: case for case in native_cases
               if (case["workload"], case["size"]) in opencl_s}
    for workload, case in sorted(largest.items()):
        native_s, best_s = kernel_s(case), min(opencl_s[workload, case["size"]])
        name = f"`{workload}` {case['size']}"
        yield known(f"{name}: native / best CPU OpenCL", MILLISECONDS, native_s, best_s,
                    Target(high=1.2))
        yield known(f"{name}: best CPU OpenCL / native", MILLISECONDS, best_s, native_s,
                    Target(high=1.25))

    busiest = max(smallest.values(), key=lambda case: int(case["tuning"]["threads"]))
    yield known(f"native at the smallest sizes: most threads (`{busiest['workload']}` "
                f"{busiest['size']}) / one", THREADS, int(busiest["tuning"]["threads"]), 1,
                Target(high=1))

    rows = csv.DictReader(programs.clcompare("report", str(path), "--csv", "-").splitlines())
    placed = [row for row in rows if row["share_of_roof"]]
    if not placed:
        raise Missing("the default run has no roofs")
    top = max(placed, key=lambda row: float(row["share_of_roof"]))
    yield known(f"highest of {len(placed)} cases (`{top['workload']}` {top['size']} on "
                f"{top['device']}) / its roof", PERCENT, float(top["share_of_roof"]), 1,
                Target(high=1 + ROOF_NOISE))


def repeatability(programs: Programs) -> Iterator[Check]:
    medians_s: dict[tuple[str, str, int], list[float]] = defaultdict(list)
    for index in range(REPEATED_RUNS):
        for case in ok_cases(programs.default_run(index, "gpu"), "gpu"):
            medians_s[case["device"], case["workload"], case["size"]].append(kernel_s(case))
    steady = {key: times_s for key, times_s in medians_s.items()
              if len(times_s) == REPEATED_RUNS and min(times_s) > LEAST_STEADY_KERNEL_S}
    if not steady:
        raise Missing("the runs share no kernel of over 100 µs")
    (_, workload, size), times_s = max(steady.items(), key=lambda item: max(item[1]) / min(item[1]))
    yield known(f"least steady of {len(steady)} kernels (`{workload}` {size}): slowest / fastest "
                f"of {REPEATED_RUNS} runs", MICROSECONDS, max(times_s), min(times_s),
                Target(high=1.02))
