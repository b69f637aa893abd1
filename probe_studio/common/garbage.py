"""Keeping Python's garbage collector away from large data, which it would only walk again and again."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_MANY_COLLIDERS, _MANY_OBJECTS = 2000, 10_000

_lock = threading.RLock()
_pauses, _was_enabled = 0, True


@contextmanager
def collector_paused() -> Iterator[None]:
    """For a block that makes many objects, and no garbage. It lasts until every thread's block has ended."""
    global _pauses, _was_enabled
    with _lock:
        _was_enabled = _was_enabled if _pauses else gc.isenabled()
        _pauses += 1
        gc.disable()
    try:
        yield
    finally:
        with _lock:
            _pauses -= 1
            if _was_enabled and not _pauses:
                gc.enable()


@contextmanager
def making_things_to_stay() -> Iterator[None]:
    """The same, where they are kept. Once started again, the collector would walk them all in one go."""
    with collector_paused():
        yield
        # The collector's own count will not do, since each old object that is freed takes one off.
        if len(gc.get_objects(generation=0)) > _MANY_OBJECTS:
            gc.freeze()


def spare_the_collector(colliders: int) -> None:
    """That many have come to stay. They hold no cycles, and walking them would hold up a drag."""
    if colliders > _MANY_COLLIDERS:
        gc.freeze()
