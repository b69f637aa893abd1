"""Playing the stages of the trace, one after another."""

import time

from PySide6.QtCore import QObject, QTimer

from probe_studio.ui.state.studio import Studio

_DRAWING, _HOLDING = 0.9, 1.3  # Seconds for each stage.
_TICK = 16  # Milliseconds.


class StageAnimation(QObject):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._studio, self._began = studio, 0.0
        self._timer = QTimer(self, interval=_TICK)
        self._timer.timeout.connect(self._tick)

    def switch(self) -> None:
        if self._studio.view.animated:
            self._studio.animate_stage(None)
        else:
            self._began = time.monotonic()
            self._timer.start()
            self.show_at(0.0)

    def show_at(self, seconds: float) -> None:
        stages = self._studio.inspection(self._studio.probe).stages
        index, passed = divmod(seconds, _DRAWING + _HOLDING)
        share = min(passed / _DRAWING, 1.0)
        eased = share * share * (3 - 2 * share)
        self._studio.animate_stage(stages[int(index)].key if index < len(stages) else None, eased)

    def _tick(self) -> None:
        if self._studio.view.animated:
            self.show_at(time.monotonic() - self._began)
        else:
            self._timer.stop()
