"""Keeping Python's garbage collector away from large data, which it would only walk again and again."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_MANY_COLLIDERS, _MANY_OBJECTS = 2000, 10_000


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


@contextmanager
def making_things_to_stay() -> Iterator[None]:
    """The same, where they are kept. Once started again, the collector would walk them all in one go."""
    with collector_paused():
        yield
        if gc.get_count()[0] > _MANY_OBJECTS:
            gc.freeze()


def spare_the_collector(colliders: int) -> None:
    """That many have come to stay. They hold no cycles, and walking them would hold up a drag."""
    if colliders > _MANY_COLLIDERS:
        gc.freeze()
