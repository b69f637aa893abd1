"""The slider that poses the level's platforms. It shows only while something moves."""

import time

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication, QCheckBox, QSlider, QStyle

from probe_studio.common.caching import memoize_by_identity
from probe_studio.scene.limits import MAX_SECONDS
from probe_studio.scene.model import Collider
from probe_studio.ui.controls.widgets import Panel, label, row
from probe_studio.ui.jobs.playback import Playback
from probe_studio.ui.state.studio import Studio

_TICKS_PER_SECOND = 100
_TICK = 16  # Milliseconds.
_LONGEST_LAG = 0.1  # Seconds.


class _Scrubber(QSlider):
    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A press brings the handle to the mouse, where Qt would move it by a page."""
        handle = self.style().pixelMetric(QStyle.PixelMetric.PM_SliderLength, None, self)
        along = round(event.position().x()) - handle // 2
        self.setValue(QStyle.sliderValueFromPosition(0, self.maximum(), along, self.width() - handle))
        super().mousePressEvent(event)


class TimeBar(Panel):
    follows_every_frame = True

    def __init__(self, studio: Studio, playback: Playback) -> None:
        super().__init__(studio)
        self._playback, self._ticked = playback, 0.0
        self._timer = QTimer(self, interval=_TICK, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self.running = QCheckBox("Keep moving")
        self.running.setAccessibleName("Keep moving")
        self.running.setToolTip("Let the platforms move while you drag the body")
        self.running.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.running.toggled.connect(self._switch)
        self.slider = _Scrubber(Qt.Orientation.Horizontal)
        self.slider.setSingleStep(2)
        self.slider.setPageStep(_TICKS_PER_SECOND // 2)
        self.slider.setAccessibleName("Time")
        self.slider.setToolTip("Poses the platforms. Play starts at this time")
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.slider.valueChanged.connect(self._slide)
        for signal in (self.slider.sliderPressed, self.slider.sliderReleased):
            signal.connect(self._say_whether_sliding)
        self.reading = label()
        self.reading.setFixedWidth(self.fontMetrics().horizontalAdvance("888.88 s "))
        self.setLayout(row(label("Time", "dim"), self.slider, self.reading, self.running, margins=(10, 1)))
        self.hide()
        studio.changed.connect(self._show_if_needed)
        studio.posed.connect(self.stop)

    def stop(self) -> None:
        self.running.setChecked(False)

    def refresh(self) -> None:
        span, now = self._cycle()[0], self.studio.document.time
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(round(span * _TICKS_PER_SECOND))
            if not self.slider.isSliderDown():
                self.slider.setValue(round((now - self._cycle_start()) * _TICKS_PER_SECOND))
        self.reading.setText(f"{now:.2f} s")

    def advance(self, seconds: float) -> None:
        """Platforms that never come round again are started anew."""
        (span, repeats), later = self._cycle(), round(self.studio.document.time + seconds, 3)
        self.studio.set_time(later if later <= (MAX_SECONDS if repeats else span) else 0.0)

    def _cycle(self) -> tuple[float, bool]:
        return _cycle_of(self.studio.document.scene.colliders) if self._is_needed() else (0.0, False)

    def _cycle_start(self) -> float:
        """Past the slider's end, its handle goes round again."""
        (span, repeats), now = self._cycle(), self.studio.document.time
        return now - now % span if repeats and now > span else 0.0

    def _is_needed(self) -> bool:
        return self.studio.document.world.geometry.platforms is not None

    def _show_if_needed(self) -> None:
        if (needed := self._is_needed()) == self.isHidden():
            self.studio.hold_zoom()
            self.setVisible(needed)
        if not needed or self._playback.cursor is not None or self._playback.mode != "paused":
            self.stop()

    def _slide(self, ticks: int) -> None:
        self.stop()
        in_run = self._playback.cursor is not None
        self._playback.go_to_time(ticks / _TICKS_PER_SECOND + self._cycle_start() * in_run)

    def _switch(self, running: bool) -> None:
        if running:
            self._playback.leave_frame()
            self._ticked = time.perf_counter()
            self._timer.start()
        else:
            self._timer.stop()
        self._say_whether_sliding()

    def _say_whether_sliding(self) -> None:
        self.studio.set_time_passing(self.running.isChecked() or self.slider.isSliderDown())

    def _tick(self) -> None:
        """A platform holds still while the level is being edited."""
        before, self._ticked, editor = self._ticked, time.perf_counter(), self.studio.editor
        if (
            editor.select_tool.holds_the_body or not editor.tool.busy
        ) and not QApplication.activeModalWidget():
            self.advance(min(self._ticked - before, _LONGEST_LAG))


@memoize_by_identity
def _cycle_of(colliders: tuple[Collider, ...]) -> tuple[float, bool]:
    """The seconds of the longest motion, and whether any repeats."""
    motions = [each.motion for each in colliders if each.motion and each.motion.duration]
    return max((each.duration for each in motions), default=0.0), any(each.repeat for each in motions)
