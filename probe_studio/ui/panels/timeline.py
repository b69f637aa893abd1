"""The timeline, and the controls of the run."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QWheelEvent
from PySide6.QtWidgets import QComboBox

from probe_studio.common.files import one_line
from probe_studio.common.words import counted
from probe_studio.runs.timeline import LogSource, TimelineRun
from probe_studio.scene.event_kinds import EVENT_KINDS
from probe_studio.ui.controls.kept_pixels import KeptPixels
from probe_studio.ui.controls.lane_chart import LaneChart
from probe_studio.ui.controls.widgets import (
    Heading,
    IconButton,
    OneLineLabel,
    Panel,
    button,
    column,
    holding,
    row,
)
from probe_studio.ui.jobs.log_fixer import LogFixer
from probe_studio.ui.jobs.playback import Playback
from probe_studio.ui.jobs.shown_runs import LIVE_SPAN
from probe_studio.ui.painting.lanes import Axis, ReadoutLine, paint_readout
from probe_studio.ui.painting.timeline import (
    Timeline,
    event_strip_at,
    frame_text,
    paint_cursor,
    paint_runs,
    readout,
    runs_key,
)
from probe_studio.ui.panels.log_fixes import LogFixesPanel
from probe_studio.ui.state.studio import Studio

_SPEEDS = (1.0, 0.5, 0.25, 0.1, 0.02)
_HOLDS = {"Walk with ← →": 0, "Keep walking left": -1, "Keep walking right": 1}
_FEWEST_SHOWN, _LEAST_SPAN = 20, 120  # Frames: when zoomed in, and of a new run.
_MOST_NAMED = 200  # Events. Of more, the summary names the kinds of the last.
_WAITING = "Waiting for your game, which plays each run from its start… Esc stops."
_INVITATION = "Press Play, then walk with ← → and jump with Space. Or open a log from your game."


class TimelinePanel(Panel):
    follows_every_frame = True

    def __init__(
        self,
        studio: Studio,
        playback: Playback,
        fixer: LogFixer,
        switch_play: Callable[[], None],
        pin: Callable[[], None],
    ) -> None:
        super().__init__(studio)
        self._playback = playback
        self._play = button("Play", switch_play, "Steer the body yourself, from the chosen frame (F9)")
        self._play.setObjectName("primary")
        self._replay = button(
            "Watch",
            playback.switch_replay,
            "See the run as it was recorded (F10). Shift-drag on the timeline to loop a range",
        )
        self._rerun = button(
            "Rerun",
            playback.rerun,
            "The same keys, with the scene as it is now (Shift+R)",
        )
        self._pin = button("Pin as a check", pin, "Save the run in the scene, as a check")
        self.fixer = fixer
        self.fixes = LogFixesPanel(studio, self.fixer)
        self._fixes = button("Fixes", self._switch_fixes, "Look for changes that clear this log's events")
        self._fixes.setCheckable(True)
        step, seek_event = playback.step, playback.seek_event
        back = IconButton(studio, "previous", "Previous frame ( , )", lambda: step(-1))
        on = IconButton(studio, "next", "Next frame ( . )", lambda: step(1))
        self._event = button("Next event", lambda: seek_event(1), "Go to the next event (E)")
        self._live = button("Go live", playback.seek_end, "Keep up with the running game again (End)")
        speed, hold = QComboBox(), QComboBox()
        speed.addItems([f"×{each:g}" for each in _SPEEDS])
        speed.currentIndexChanged.connect(lambda place: setattr(playback, "speed", _SPEEDS[place]))
        hold.addItems(list(_HOLDS))
        hold.currentTextChanged.connect(lambda text: setattr(playback, "held_move", _HOLDS[text]))
        for box, name in ((speed, "Speed"), (hold, "Held direction")):
            box.setAccessibleName(name)
            box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._of_a_run = self._replay, back, on
        self.summary, self.chart = OneLineLabel(), _Chart(studio, playback)
        playing = holding(row(self._play, hold, speed, self._replay, back, on, spacing=4))
        others = row(self._event, self._live, None, self._rerun, self._pin, self._fixes, spacing=4)
        controls = row(Heading(playing, others), margins=(10, 3))
        self.setLayout(column(controls, row(self.summary, margins=(10, 1)), self.chart, self.fixes))
        studio.view_changed.connect(lambda: self.refresh_if_seen() if playback.mode == "rerunning" else None)

    def refresh(self) -> None:
        playback = self._playback
        some = bool(len(playback.frames))
        self._play.setText(self._play_title())
        self._replay.setText("Pause" if playback.mode == "replaying" else "Watch")
        for each in self._of_a_run:
            each.setVisible(some)
        self._rerun.setVisible(some and playback.stale)
        self._event.setVisible(bool(playback.timeline_run.events or playback.second_run.events))
        self._live.setVisible(playback.is_growing and not playback.is_live)
        self._show_fixes_or_chart()
        self.summary.setText(
            _WAITING if playback.is_waiting else self._summary() if some else self._empty_text()
        )
        self.chart.update()

    def _empty_text(self) -> str:
        return "Running…" if self._playback.mode == "rerunning" else _INVITATION

    def _switch_fixes(self) -> None:
        if self._fixes.isChecked():
            self.fixer.search(self._playback.timeline_run)
        self.refresh()

    def _show_fixes_or_chart(self) -> None:
        run = self._playback.timeline_run
        if self.fixer.run is not None and self.fixer.run is not run:
            self.fixer.forget()
            self._fixes.setChecked(False)
        self._pin.setVisible(bool(len(run.frames)) and not run.log)
        self._fixes.setVisible(bool(run.log))
        self._fixes.setText("Hide fixes" if self._fixes.isChecked() else "Fixes")
        self.chart.setVisible(not self._fixes.isChecked())
        self.fixes.setVisible(self._fixes.isChecked())

    def _play_title(self) -> str:
        playback = self._playback
        if playback.mode == "playing":
            return "Pause"
        return "Play from the start" if playback.has_fallen_out else "Play"

    def _summary(self) -> str:
        playback, frames, cursor = self._playback, self._playback.frames, self._playback.cursor
        if playback.mode == "rerunning":
            return f"Running: frame {len(frames):,}…"
        parts = [log.name] if (log := playback.timeline_run.log) else []
        if playback.is_live:
            parts.append("Live")
        if log and (unjudged := int(frames["on_other"].sum())):
            parts.append(f"{counted(unjudged, 'frame')} by a body that may move, not judged")
        if cursor is not None:
            parts.append(frame_text(frames[cursor]))
        if comparison := playback.timeline_run.comparison:
            parts.append(f"Since the grey run: {comparison.summary}")
        runs = self.chart.timeline.runs
        here = [] if cursor is None else playback.timeline_run.events_at(cursor)
        if len(runs) > 1:
            parts += [f"{title}: {counted(len(run.events), 'event', 'no')}" for title, run in runs]
        elif here:
            cause = playback.timeline_run.cause_at(cursor or 0, playback.setup())
            why = one_line(cause.text) if cause and cause.is_known else EVENT_KINDS[here[0]].meaning
            parts.append(f"{EVENT_KINDS[here[0]].title}{_fate(playback, here[0])}. {why}")
        else:
            parts.append(_events_text(playback.timeline_run))
            run = playback.timeline_run.run
            who = "in your game" if run and run.setup.controller.runner else "in our model, not the game"
            parts += [who] * bool(self.studio.scene.source and not log)
        if playback.stale:
            parts.insert(0, "The scene has changed: Rerun to compare")
        elif playback.timeline_run.differs_at is not None:
            other = "run before" if len(runs) > 1 else "grey run"
            parts.append(f"differs from the {other} from frame {playback.timeline_run.differs_at:,}")
        elif playback.timeline_run.is_rerun:
            parts.append("the same as the run before")
        return "  ·  ".join(parts)


def _fate(playback: Playback, kind: str) -> str:
    comparison = playback.timeline_run.comparison
    if comparison is None:
        return ""
    return " (new)" if comparison.is_new(kind, playback.cursor or 0) else " (remains)"


def _events_text(run: TimelineRun) -> str:
    kinds = ", ".join(
        dict.fromkeys(EVENT_KINDS[event.kind].title.lower() for event in run.events[-_MOST_NAMED:])
    )
    return counted(len(run.events), "event", "no") + (f": {kinds}" if kinds else "")


class _Chart(LaneChart):
    def __init__(self, studio: Studio, playback: Playback) -> None:
        hint = "Drag to scrub, Shift-drag to loop a range, Shift-click to stop looping, wheel to zoom"
        super().__init__(studio, "Timeline", hint)
        self._playback = playback
        self._zoomed: tuple[int, int] | None = None
        self._zoomed_log: LogSource | None = None  # The zoom does not carry over to another log.
        self._pressed_at = 0
        # A long run is slow to paint, and scrubbing leaves it as it is.
        self._runs = KeptPixels[list[QRectF]](self)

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
    def x_axis(self) -> Axis:
        return Axis(*self._shown(), self.area.left(), self.area.right())

    @property
    def readout(self) -> list[ReadoutLine]:
        if self.pointer is None or self.x_axis.value(self.pointer) >= len(self._playback.frames):
            return []
        return readout(self.timeline, self._frame_at(self.pointer))

    def paint(self, painter: QPainter) -> None:
        if len(self._playback.frames):
            theme, timeline, x_axis = self.studio.theme, self.timeline, self.x_axis

            def runs(onto: QPainter) -> list[QRectF]:
                self.prepare(onto)
                return paint_runs(onto, self.area, theme, timeline, x_axis)

            boxes = self._runs.paint(painter, (theme, x_axis, runs_key(timeline)), runs)
            paint_cursor(painter, boxes, theme, timeline, x_axis)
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
            self.drag(event)

    def drag(self, event: QMouseEvent) -> None:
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
