"""The timeline, and the controls of the run."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QSizePolicy, QWidget

from probe_studio.common.words import counted
from probe_studio.runs.events import MEANINGS
from probe_studio.ui.controls.widgets import IconButton, Panel, button, column, label, row
from probe_studio.ui.jobs.playback import Playback
from probe_studio.ui.painting.timeline import GUTTER, paint_timeline
from probe_studio.ui.state.studio import Studio

_SPEEDS = (1.0, 0.5, 0.25, 0.1, 0.02)
_HOLDS = {"Hold nothing": 0, "Hold left": -1, "Hold right": 1}
_FEWEST_SHOWN, _LEAST_SPAN = 20, 120  # Frames: when zoomed in, and of a new run.
_INVITATION = "Press Play, then walk with ← → and jump with Space. Or open a log from your game."


class TimelinePanel(Panel):
    follows_every_frame = True

    def __init__(
        self, studio: Studio, playback: Playback, switch_play: Callable[[], None], pin: Callable[[], None]
    ) -> None:
        super().__init__(studio)
        self._playback = playback
        self._play = button("Play", switch_play, "Take over from the chosen frame (F9)")
        self._play.setObjectName("primary")
        self._replay = button(
            "Replay", self.switch_replay, "Watch it again (F10). Shift-drag on the timeline to loop a range"
        )
        self._rerun = button(
            "Rerun", playback.rerun, "The same inputs, with the present probe, settings and terrain (Shift+R)"
        )
        self._pin = button("Pin", pin, "Save the run in the scene, as a check")
        back = IconButton(studio, "previous", "Previous frame ( , )", lambda: self.step(-1))
        on = IconButton(studio, "next", "Next frame ( . )", lambda: self.step(1))
        self._event = button("Next event", lambda: playback.seek_event(1), "E")
        speed, hold = QComboBox(), QComboBox()
        speed.addItems([f"×{each:g}" for each in _SPEEDS])
        speed.currentIndexChanged.connect(lambda place: setattr(playback, "speed", _SPEEDS[place]))
        hold.addItems(list(_HOLDS))
        hold.currentTextChanged.connect(lambda text: setattr(playback, "held_move", _HOLDS[text]))
        for box, name in ((speed, "Speed"), (hold, "Held direction")):
            box.setAccessibleName(name)
            box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.summary, self.chart = label(), _Chart(studio, playback)
        self.summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        controls = row(
            self._play,
            hold,
            speed,
            self._replay,
            back,
            on,
            self._event,
            None,
            self._rerun,
            self._pin,
            margins=(10, 3),
            spacing=4,
        )
        self.setLayout(column(controls, row(self.summary, margins=(10, 1)), self.chart))
        studio.view_changed.connect(lambda: self.refresh_if_seen() if playback.mode == "rerunning" else None)

    def switch_replay(self) -> None:
        (self._playback.pause if self._playback.mode == "replaying" else self._playback.replay)()

    def step(self, frames: int) -> None:
        cursor = self._playback.cursor
        self._playback.seek(0 if cursor is None else cursor + frames)

    def refresh(self) -> None:
        playback = self._playback
        some, earlier = (
            bool(len(playback.frames)),
            playback.cursor is not None and playback.cursor < len(playback.frames) - 1,
        )
        self._play.setText(
            "Pause"
            if playback.mode == "playing"
            else "Take over"
            if earlier and not playback.timeline_run.log_name
            else "Play"
        )
        self._replay.setText("Pause" if playback.mode == "replaying" else "Replay")
        for each in (self._replay, self._rerun, self._event):
            each.setEnabled(some)
        self._pin.setEnabled(some and not playback.timeline_run.log_name)
        self.summary.setText(self._summary() if some else _INVITATION)
        self.chart.update()

    def _summary(self) -> str:
        playback, frames, cursor = self._playback, self._playback.frames, self._playback.cursor
        if playback.mode == "rerunning":
            return f"Running: frame {len(frames):,}…"
        count = len(playback.timeline_run.events)
        parts = [playback.timeline_run.log_name] if playback.timeline_run.log_name else []
        if cursor is not None:
            parts.append(f"Frame {frames['number'][cursor]:,} at {frames['time'][cursor]:.2f} s")
        here = [
            each
            for each in playback.timeline_run.events
            if cursor is not None and each.first <= cursor <= each.last
        ]
        parts += [f"{each.kind}: {MEANINGS[each.kind]}" for each in here[:1]] or [
            counted(count, "event", "no")
        ]
        if playback.stale:
            parts.insert(0, "The scene has changed: Rerun to compare")
        elif playback.timeline_run.differs_at is not None:
            parts.append(f"differs from the grey run from frame {playback.timeline_run.differs_at:,}")
        elif playback.timeline_run.rerun_of is not None:
            parts.append("the same as the run before")
        return "  ·  ".join(parts)


class _Chart(QWidget):
    def __init__(self, studio: Studio, playback: Playback) -> None:
        super().__init__()
        self._studio, self._playback = studio, playback
        self._zoomed: tuple[int, int] | None = None
        self._pressed_at = 0
        self.setAccessibleName("Timeline")
        self.setToolTip(
            "Drag to scrub, Shift-drag to loop a range, Shift-click to stop looping, wheel to zoom"
        )
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(110)

    def paintEvent(self, event: QPaintEvent) -> None:
        studio, playback = self._studio, self._playback
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), studio.theme.colour("canvas"))
            if studio.paths:
                paint_timeline(
                    painter,
                    self.size(),
                    studio.theme,
                    studio.scene.units,
                    studio.paths,
                    self._shown(),
                    playback.cursor,
                    playback.loop,
                    bool(playback.timeline_run.log_name),
                )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = self._frame_at(event.position().x())
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        index = self._frame_at(event.position().x())
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            first, last = sorted((self._pressed_at, index))
            self._playback.loop = (first, last) if first < last else None
        self._playback.seek(index)

    def wheelEvent(self, event: QWheelEvent) -> None:
        (start, end), about, factor = (
            self._shown(),
            self._frame_at(event.position().x()),
            0.7 ** (event.angleDelta().y() / 120),
        )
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
        if self._zoomed is None or self._zoomed[1] - self._zoomed[0] >= count:
            return 0, max(count, len(playback.timeline_run.old), _LEAST_SPAN)
        (start, end), cursor = self._zoomed, playback.cursor or 0
        shift = 0 if start <= cursor < end else max(cursor - (start + end) // 2, -start)
        self._zoomed = start + shift, end + shift
        return self._zoomed

    def _frame_at(self, x: float) -> int:
        start, end = self._shown()
        index = start + int((x - GUTTER) / (self.width() - GUTTER) * (end - start))
        return max(min(index, end - 1, len(self._playback.frames) - 1), start, 0)
