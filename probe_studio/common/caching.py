"""Remembering an answer about data that never changes, and is too large to hash."""

from collections.abc import Callable
from operator import is_not
from typing import Any, TypeVar, TypeVarTuple
from weakref import WeakKeyDictionary

_Arguments = TypeVarTuple("_Arguments")
_Answer = TypeVar("_Answer")

# For each memoized function, the arguments and the answer of its last call.
_memos: WeakKeyDictionary[object, tuple[tuple[object, ...], Any]] = WeakKeyDictionary()


def memoize_by_identity(function: Callable[[*_Arguments], _Answer]) -> Callable[[*_Arguments], _Answer]:
    """A call with the very same objects as the last one gets the same answer, at once."""

    def answer(*arguments: *_Arguments) -> _Answer:
        memo: tuple[tuple[object, ...], _Answer] | None = _memos.get(answer)
        if memo is None or any(map(is_not, arguments, memo[0])):
            memo = _memos[answer] = arguments, function(*arguments)
        return memo[1]

    return answer


def clear_memos() -> None:
    """A memo holds its arguments, which may be the whole of a level that has been closed."""
    _memos.clear()
