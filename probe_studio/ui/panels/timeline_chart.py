"""The timeline's chart, which is scrubbed, looped and zoomed with the mouse."""

from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from probe_studio.runs.timeline import LogSource
from probe_studio.ui.controls.kept_pixels import KeptPixels
from probe_studio.ui.jobs.playback import Playback
from probe_studio.ui.jobs.shown_runs import LIVE_SPAN
from probe_studio.ui.painting.lanes import AXIS_HEIGHT, FONT_SIZE, GUTTER, Axis, ReadoutLine, paint_readout
from probe_studio.ui.painting.timeline import (
    Lane,
    Timeline,
    event_strip_at,
    paint_cursor,
    paint_runs,
    readout,
    runs_key,
)
from probe_studio.ui.state.studio import Studio
from probe_studio.ui.theme import picture_font

_FEWEST_SHOWN, _LEAST_SPAN = 20, 120  # Frames: when zoomed in, and of a new run.
_LEAST_HEIGHT = 110


class TimelineChart(QWidget):
    def __init__(self, studio: Studio, playback: Playback) -> None:
        hint = "Drag to scrub, Shift-drag to loop a range, Shift-click to stop looping, wheel to zoom"
        super().__init__()
        self.studio, self._playback = studio, playback
        self.pointer: float | None = None  # The mouse's x, while it is over the lanes.
        self.lanes: list[Lane] = []  # As they were last painted.
        self.setAccessibleName("Timeline")
        self.setStatusTip(hint)  # A tooltip would cover the readout.
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(_LEAST_HEIGHT)
        self._zoomed: tuple[int, int] | None = None
        self._zoomed_log: LogSource | None = None  # The zoom does not carry over to another log.
        self._pressed_at = 0
        # A long run is slow to paint, and scrubbing leaves it as it is.
        self._runs = KeptPixels[list[Lane]](self)

    @property
    def timeline(self) -> Timeline:
        studio, playback = self.studio, self._playback
        runs = [
            (
                studio.controller.title if studio.second_controller else studio.probe.label,
                playback.timeline_run,
            )
        ]
        if studio.second_probe and len(playback.second_run.frames):
            runs.append(
                (
                    (studio.second_controller or studio.second_probe).title or studio.second_probe.label,
                    playback.second_run,
                )
            )
        return Timeline(studio.scene.units, runs, playback.cursor, playback.loop)

    @property
    def area(self) -> QRectF:
        return QRectF(GUTTER, 0, max(self.width() - GUTTER, 1), self.height() - AXIS_HEIGHT)

    @property
    def x_axis(self) -> Axis:
        return Axis(*self._shown(), self.area.left(), self.area.right())

    @property
    def readout(self) -> list[ReadoutLine]:
        if self.pointer is None or self.x_axis.value(self.pointer) >= len(self._playback.frames):
            return []
        return readout(self.timeline, self._frame_at(self.pointer))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._prepare(painter)
            self._paint(painter)

    def _prepare(self, painter: QPainter) -> None:
        painter.fillRect(self.rect(), self.studio.theme.colour("canvas"))
        painter.setFont(picture_font(FONT_SIZE))

    def _paint(self, painter: QPainter) -> None:
        if len(self._playback.frames):
            theme, timeline, x_axis = self.studio.theme, self.timeline, self.x_axis

            def runs(onto: QPainter) -> list[Lane]:
                self._prepare(onto)
                return paint_runs(onto, self.area, theme, timeline, x_axis)

            self.lanes = self._runs.paint(painter, (theme, x_axis, runs_key(timeline)), runs)
            paint_cursor(painter, self.lanes, theme, timeline, x_axis)
        if self.pointer is not None and (lines := self.readout):
            x = self.x_axis.pixel(self._frame_at(self.pointer) + 0.5)
            paint_readout(painter, self.studio.theme, self.area, x, lines)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = self._frame_at(event.position().x())
        runs = self.timeline.runs
        band_index = event_strip_at(len(runs), event.position().y())
        run = None if band_index is None else runs[band_index][1]
        if run and not event.modifiers() and (events := run.during(self._pressed_at)):
            self._playback.seek(run.mark_of(events[0]))
        else:
            self._drag(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        x = event.position().x()
        self.pointer = x if GUTTER <= x < self.width() else None
        if event.buttons():
            self._drag(event)
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer = None
        self.update()

    def _drag(self, event: QMouseEvent) -> None:
        index = self._frame_at(event.position().x())
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            first, last = sorted((self._pressed_at, index))
            self._playback.loop = (first, last) if first < last else None
        self._playback.seek(index)

    def wheelEvent(self, event: QWheelEvent) -> None:
        start, end = self._shown()
        about, factor = self._frame_at(event.position().x()), 0.7 ** (event.angleDelta().y() / 120)
        span = max(round((end - start) * factor), _FEWEST_SHOWN)
        first = max(about - round((about - start) * span / (end - start)), 0)
        self._zoomed = (first, first + span) if span < len(self._playback.frames) else None
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self._playback.seek((self._playback.cursor or 0) + (1 if event.key() == Qt.Key.Key_Right else -1))
        else:
            super().keyPressEvent(event)

    def _shown(self) -> tuple[int, int]:
        """A zoomed view keeps the chosen frame in it."""
        playback, count = self._playback, len(self._playback.frames)
        if playback.timeline_run.log is not self._zoomed_log:
            self._zoomed, self._zoomed_log = None, playback.timeline_run.log
        if playback.is_growing and count > LIVE_SPAN and self._zoomed is None:
            self._zoomed = 0, LIVE_SPAN
        if self._zoomed is None or self._zoomed[1] - self._zoomed[0] >= count:
            whole = max(count, len(playback.timeline_run.previous_frames), _LEAST_SPAN)
            return 0, min(whole, max(count, LIVE_SPAN)) if playback.is_growing else whole
        (start, end), cursor = self._zoomed, playback.cursor or 0
        shift = 0 if start <= cursor < end else max(cursor - (start + end) // 2, -start)
        self._zoomed = start + shift, end + shift
        return self._zoomed

    def _frame_at(self, x: float) -> int:
        start, end = self._shown()
        index = int(self.x_axis.value(x))
        return max(min(index, end - 1, len(self._playback.frames) - 1), start, 0)
