"""Pickling that leaves some objects out, so that they keep their identity."""

import io
import pickle
from collections.abc import Callable, Sequence
from typing import Any


def pickled(value: object, index_of: Callable[[object], int | None]) -> bytes:
    """Each object that has an index is left out, for `unpickled` to put back."""
    pickler = _Pickler(buffer := io.BytesIO())
    pickler.index_of = index_of
    pickler.dump(value)
    return buffer.getvalue()


def unpickled(data: bytes, left_out: Sequence[object]) -> Any:
    unpickler = _Unpickler(io.BytesIO(data))
    unpickler.left_out = left_out
    return unpickler.load()


class _Pickler(pickle.Pickler):
    index_of: Callable[[object], int | None]

    def persistent_id(self, value: object) -> int | None:
        return self.index_of(value)


class _Unpickler(pickle.Unpickler):
    left_out: Sequence[object]

    def persistent_load(self, index: int) -> object:
        return self.left_out[index]
