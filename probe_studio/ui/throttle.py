"""Telling the parts of the window of a change: at once or, during a drag or play, a few at a time."""

import sys
import time
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer

_BETWEEN_ROUNDS, _BETWEEN_TURNS = 60, 12  # Milliseconds.
_A_TURN = 2e-4  # Seconds. Listeners are told until this has passed, so no frame pays for all of them.


class Throttle(QObject):
    """Its listeners must live as long as it does."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._listeners: list[Callable[[], None]] = []
        self._next = self._owed = 0
        self.interactive = False
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._notify_some)

    def listen(self, listener: Callable[[], None]) -> None:
        self._listeners.append(listener)

    def tell(self, *, interactive: bool) -> None:
        was_interactive, self.interactive = self.interactive, interactive
        if was_interactive and interactive:
            self._owed = len(self._listeners)
            if not self._timer.isActive():
                self._timer.start(_BETWEEN_TURNS if self._next else _BETWEEN_ROUNDS)
            return
        self._timer.stop()
        self._next = self._owed = 0
        for listener in self._listeners:
            _tell(listener)

    def _notify_some(self) -> None:
        ends = time.perf_counter() + _A_TURN
        while self._owed:
            listener = self._listeners[self._next]
            self._next, self._owed = (self._next + 1) % len(self._listeners), self._owed - 1
            _tell(listener)
            if not self._next or time.perf_counter() > ends:
                break
        if self._owed:
            self._timer.start(_BETWEEN_TURNS if self._next else _BETWEEN_ROUNDS)


def _tell(listener: Callable[[], None]) -> None:
    """As with a signal, one that fails is reported and does not stop the others."""
    try:
        listener()
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)
