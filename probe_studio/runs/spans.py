"""Stretches of frames in which something holds."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Flags = NDArray[np.bool_]


def spans(flags: Flags) -> Iterator[tuple[int, int]]:
    """The first and last place of each unbroken stretch of True."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return ((first, end - 1) for first, end in zip(edges[::2], edges[1::2], strict=True))


def lasting(flags: Flags, frames: int) -> Flags:
    kept = np.zeros(len(flags), bool)
    for first, last in spans(flags):
        kept[first : last + 1] = last - first + 1 >= frames
    return kept


def bridged(flags: Flags, frames: int) -> Flags:
    """Stretches that are at most `frames` apart become one."""
    joined = flags.copy()
    for first, last in spans(~flags):
        joined[first : last + 1] = first > 0 and last < len(flags) - 1 and last - first < frames
    return joined
