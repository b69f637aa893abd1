"""Ways to take a CPU time or a peak of memory, and the figures that they give."""

import gc
import statistics
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

T = TypeVar("T")

_UNITS = {"µs": 1e6, "ms": 1e3, "s": 1.0, "kB": 2.0**-10, "MB": 2.0**-20, "": 1.0}

# A measured process starts with this. `peak()` is the most memory that it has held, in kB, on Linux.
PEAK_MEMORY = """
import re, sys
peak = lambda: re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
"""


class Figure(NamedTuple):
    """One cell of the table. Values are in seconds or bytes, whatever unit they are shown in."""

    title: str
    unit: str
    value: float
    p95: float | None = None

    @property
    def text(self) -> str:
        shown = [each * _UNITS[self.unit] for each in (self.value, self.p95) if each is not None]
        value, *p95 = (f"{each:,.0f}" if each >= 10 else f"{each:.1f}" for each in shown)
        return value + "".join(f" ({each})" for each in p95)


def seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    kept = work()
    taken = time.process_time() - began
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


def median_and_p95(title: str, times: list[float]) -> Figure:
    return Figure(title, "ms", statistics.median(times), statistics.quantiles(times, n=20)[-1])
