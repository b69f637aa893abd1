"""Remembering an answer about data that never changes, and is too large to hash."""

from collections.abc import Callable
from operator import is_not
from typing import TypeVar, TypeVarTuple

_Arguments = TypeVarTuple("_Arguments")
_Answer = TypeVar("_Answer")


def memoize_by_identity(function: Callable[[*_Arguments], _Answer]) -> Callable[[*_Arguments], _Answer]:
    """A call with the very same objects as the last one gets the same answer, at once."""
    last: tuple[tuple[object, ...], _Answer] | None = None

    def answer(*arguments: *_Arguments) -> _Answer:
        nonlocal last
        kept = last  # Another thread may replace it meanwhile.
        if kept is None or any(map(is_not, arguments, kept[0])):
            kept = last = arguments, function(*arguments)
        return kept[1]

    return answer
