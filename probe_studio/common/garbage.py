"""Keeping Python's garbage collector away from large data, which it would only walk again and again."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_MANY = 2000  # Colliders or findings.


@contextmanager
def collector_paused() -> Iterator[None]:
    """For a block that makes many objects, and no garbage."""
    if not gc.isenabled():  # Whoever has paused it, perhaps on another thread, will start it again.
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def spare_the_collector(count: int) -> None:
    """That many things have come to stay. They hold no cycles, and walking them would hold up a drag."""
    if count > _MANY:
        gc.freeze()
