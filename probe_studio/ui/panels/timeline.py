"""The controls of the run, and a line that sums it up, above its chart."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox

from probe_studio.common.files import one_line
from probe_studio.common.words import counted
from probe_studio.runs.timeline import TimelineRun
from probe_studio.scene.event_kinds import EVENT_KINDS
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
from probe_studio.ui.painting.timeline import (
    frame_text,
)
from probe_studio.ui.panels.log_fixes import LogFixesPanel
from probe_studio.ui.panels.timeline_chart import TimelineChart
from probe_studio.ui.state.studio import Studio

_SPEEDS = (1.0, 0.5, 0.25, 0.1, 0.02)
_HOLDS = {"Walk with ← →": 0, "Keep walking left": -1, "Keep walking right": 1}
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
        self.summary, self.chart = OneLineLabel(), TimelineChart(studio, playback)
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
            parts.append(f"the same as the {other} until frame {playback.timeline_run.differs_at:,}")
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
