"""Tables with room behind their last row, so that a large one can take a few more without being copied."""

import numpy as np

from probe_studio.scene.model import Floats

SPARE_ROOM = 0.005  # As a share of the rows.


def copied(rows: Floats, count: int | None = None) -> Floats:
    """A copy with room to grow. If `count` is more than there are, the further rows are not yet set."""
    count = len(rows) if count is None else count
    copy = np.empty((count + int(SPARE_ROOM * count), rows.shape[1]))[:count]
    copy[: len(rows)] = rows[:count]
    return copy


def resized(rows: Floats, count: int) -> Floats:
    """That many rows, in the same memory unless it is too small or would be left mostly empty."""
    whole = rows if rows.base is None else rows.base
    return whole[:count] if len(whole) // 2 <= count <= len(whole) else copied(rows, count)


def spliced(rows: Floats, first: int, end: int, others: Floats) -> Floats:
    """The table with `others` in place of the rows from `first` up to `end`. It overwrites `rows`."""
    after = first + len(others)
    table = resized(rows, after + len(rows) - end)
    # Only in one dimension does numpy move overlapping memory without a copy of it.
    table[after:].reshape(-1)[:] = rows[end:].reshape(-1)
    table[first:after] = others
    return table
