"""Working something out once for a run of poses along one face, where it cannot differ between them."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import TypeVar

import numpy as np

from probe_studio.scene.model import Ints

Value = TypeVar("Value")


def bisected(
    runs: Ints, value_at: Callable[[int], Value], holds_between: Callable[[Value, Value], bool]
) -> Iterator[tuple[range, Value]]:
    """Ranges of rows that cover them all, in order, each with its value.

    Consecutive rows with the same number in `runs` may share. A run whose ends differ is halved.
    """

    def up_to(first: int, start: Value, last: int, end: Value) -> Iterator[tuple[range, Value]]:
        if last - first <= 1 or holds_between(start, end):
            yield range(first, last), start
        else:
            middle = value_at(half := (first + last) // 2)
            yield from up_to(first, start, half, middle)
            yield from up_to(half, middle, last, end)

    borders = np.flatnonzero(np.diff(runs, prepend=np.nan, append=np.nan)).tolist()
    for first, past in pairwise(borders):
        end = value_at(past - 1)
        if past - first > 1:
            yield from up_to(first, value_at(first), past - 1, end)
        yield range(past - 1, past), end
