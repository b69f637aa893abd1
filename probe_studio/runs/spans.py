"""Stretches of frames in which something holds."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from probe_studio.scene.model import Ints

Flags = NDArray[np.bool_]


def spans(flags: Flags) -> Iterator[tuple[int, int]]:
    """The first and last place of each unbroken stretch of True."""
    firsts, ends = span_edges(flags)
    return zip(firsts.tolist(), (ends - 1).tolist(), strict=True)


def span_edges(flags: Flags) -> tuple[Ints, Ints]:
    """The first place of each unbroken stretch of True, and the place after its last."""
    padded = np.zeros(len(flags) + 2, bool)
    padded[1:-1] = flags
    [edges] = (padded[1:] != padded[:-1]).nonzero()
    return edges[::2], edges[1::2]


def delayed(values: NDArray[Any], first: object) -> NDArray[Any]:
    """The value of the frame before each. On a short run it is far quicker than numpy's `roll` or `diff`."""
    earlier = np.empty(values.shape, values.dtype)
    earlier[:1], earlier[1:] = first, values[:-1]
    return earlier


def within(flags: Flags, frames: int) -> Flags:
    """Does it hold in any of the `frames` frames that end with each?"""
    counts = np.cumsum(flags.astype(np.int64))
    counts[frames:] -= counts[: max(len(counts) - frames, 0)].copy()
    found: Flags = counts > 0
    return found


def held_for(flags: Flags, frames: int) -> Flags:
    """Does it hold in all of the `frames` frames that end with each?"""
    found = ~within(~flags, frames)
    found[: frames - 1] = False
    return found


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
