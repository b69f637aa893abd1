"""The callback by which slow work reports the fraction that it has done."""

from collections.abc import Callable

Progress = Callable[[float], None]


def part_of(progress: Progress, begins: float, ends: float) -> Progress:
    return lambda fraction: progress(begins + (ends - begins) * fraction)
