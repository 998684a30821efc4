"""A performance target: a bound on the ratio of two figures from one run of the benchmark."""

import math
from dataclasses import dataclass
from typing import Callable


@dataclass
class Unit:
    name: str
    size: float

    def format(self, value: float) -> str:
        scaled = value / self.size
        return f"{scaled:,.{0 if scaled >= 100 else 1 if scaled >= 10 else 2}f} {self.name}"


BYTE_RATE, FLOP_RATE = Unit("GB/s", 1e9), Unit("GFLOP/s", 1e9)
OP_RATE, SECONDS = Unit("Gop/s", 1e9), Unit("s", 1)
MILLISECONDS, MICROSECONDS = Unit("ms", 1e-3), Unit("µs", 1e-6)
PERCENT, THREADS, MEGABYTES = Unit("%", 0.01), Unit("", 1), Unit("MB", 1e6)


@dataclass
class Target:
    low: float = 0
    high: float = math.inf

    def __str__(self) -> str:
        if self.high == math.inf:
            return f"≥ {self.low:g}"
        return f"≤ {self.high:g}" if self.low == 0 else f"{self.low:g} to {self.high:g}"


@dataclass
class Check:
    """The two sides are measured only when called, so that a missing one costs one row."""

    title: str
    unit: Unit
    ours: Callable[[], float]
    other: Callable[[], float]
    target: Target
