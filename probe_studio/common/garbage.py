"""Large data, and Python's ways of freeing it, which would hold up the window."""

import gc
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_MANY_COLLIDERS, _MANY_OBJECTS = 2000, 10_000
_FREED_AT_ONCE, _REST = 1000, 0.005  # Objects, and seconds.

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
        # `gc.get_objects` would count better, but it breaks a tuple that another thread is still building.
        if gc.get_count()[0] > _MANY_OBJECTS:
            gc.freeze()


def let_go_gradually(things: list[Any]) -> None:
    """Empties the list on a thread. No other thread runs while many objects are freed in one go."""

    def let_go() -> None:
        while things:
            time.sleep(_REST)
            del things[-_FREED_AT_ONCE:]

    if len(things) > _FREED_AT_ONCE:
        threading.Thread(target=let_go, daemon=True).start()


def spare_the_collector(colliders: int) -> None:
    """That many have come to stay. They hold no cycles, and walking them would hold up a drag."""
    if colliders > _MANY_COLLIDERS:
        gc.freeze()
