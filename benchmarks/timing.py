"""Ways to take a time, and a peak of memory."""

import gc
import statistics
import time
from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")

# A measured process starts with this. `peak()` is the most memory that it has held, in kB, on Linux.
PEAK_MEMORY = """
import re, sys
peak = lambda: re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
"""


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    kept = work()
    taken = time.perf_counter() - began
    del kept  # Freeing the result is not part of making it.
    return taken


def best_of(count: int, work: Callable[[], object]) -> float:
    times = []
    for _ in range(count):
        gc.collect()
        times.append(seconds(work))
    return min(times)


def each_timed(items: Iterable[T], work: Callable[[T], object]) -> list[float]:
    return [seconds(lambda item=item: work(item)) for item in items]  # type: ignore[misc]


def median_and_p95(times: list[float]) -> tuple[float, float]:
    return statistics.median(times), statistics.quantiles(times, n=20)[-1]
