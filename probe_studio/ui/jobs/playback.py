"""The clock and the cursor of a window's run: playing, replaying, seeking and rerunning."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from probe_studio.common.errors import Cancelled
from probe_studio.controllers.step import Setup
from probe_studio.probes.probe import ProbeError
from probe_studio.runs.frames import Frames
from probe_studio.runs.recording import Recording
from probe_studio.runs.timeline import TimelineRun, measured_log
from probe_studio.scene.player import Input
from probe_studio.scene.vector import Vec2
from probe_studio.ui.dialogs.waiting import waited_for
from probe_studio.ui.jobs.shown_runs import shown_run
from probe_studio.ui.painting.camera import Camera
from probe_studio.ui.state.studio import Offer, Studio

Mode = Literal["paused", "playing", "replaying", "rerunning"]

_TICK = 4  # Milliseconds.
_SLICE = 0.012  # Seconds of a rerun between two looks at the window.
_LONGEST_LAG = 0.1  # Seconds. After a longer hold-up, play goes on from where it was.
_SHORT = 1500  # Frames. A run of no more is rerun unasked when the probe or a setting changes.
_EVENTS_EVERY = 30  # Frames, while playing.


class Playback(QObject):
    def __init__(self, window: QWidget, studio: Studio) -> None:
        super().__init__(studio)
        self._window, self._studio, self._scene_before = window, studio, studio.document.scene
        self.timeline_run = TimelineRun()
        self.second_run = TimelineRun()  # Side by side, the second probe plays the same inputs for itself.
        self.mode: Mode = "paused"
        self.cursor: int | None = None  # With none, the scene's own capsule is shown.
        self.loop: tuple[int, int] | None = None
        self.speed = 1.0
        self.held_move, self.keyed_move, self.jump_pressed = 0, 0, False
        self._rerunning: Iterator[int] = iter(())
        self._told_of_an_end = False
        self._tried: Setup | None = None  # So that a rerun that fails is not tried again and again.
        self._owed = self._ticked = 0.0
        self._lit_stage: str | None = None
        self.keeps_up = True  # The cursor goes with the end of a run that grows.
        self.is_growing = False  # Something else is adding frames to it just now.
        self.is_measuring = False  # A long log is being held against the scene anew.
        self._camera_at_the_start: Camera | None = None
        self._timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._follower = QTimer(self, interval=0, singleShot=True)
        self._follower.timeout.connect(self._rerun_if_the_settings_changed)
        self._follower.timeout.connect(self._catch_up)
        studio.changed.connect(self._leave_the_frame_if_the_capsule_moved)
        studio.changed.connect(self._follower.start)
        studio.tried.connect(lambda: self.rerun() if self.stale else None)
        studio.posed.connect(self._leave_the_frame)

    @property
    def frames(self) -> Frames:
        return self.timeline_run.frames

    @property
    def stale(self) -> bool:
        return self.timeline_run.is_stale(self._setup())

    @property
    def has_fallen_out(self) -> bool:
        """Is the last frame on show, of a run that fell out of the level?"""
        recording = self.timeline_run.recording
        return recording is not None and recording.fell_out and self.cursor == len(recording) - 1

    @property
    def is_live(self) -> bool:
        return self.is_growing and self.keeps_up

    def clear(self) -> None:
        self._begin(TimelineRun())

    def close(self) -> None:
        self._timer.stop()
        self._follower.timeout.disconnect()

    def play(self) -> None:
        """Take over from the chosen frame or, with none, start from the capsule."""
        self._studio.editor.finish_gesture()
        self._studio.choose_tool("select")
        if self.mode == "rerunning":
            return
        if self.timeline_run.recording is None or self.cursor is None:
            self._camera_at_the_start = self._studio.camera
            self._begin_again(self._studio.scene.capsule.position)
        elif self.has_fallen_out:
            self.restart()
            return
        else:
            self.timeline_run.continued_from(self.cursor)
        self.loop = None
        self._go("playing")

    def restart(self) -> None:
        """Play anew from where this run began."""
        if self.timeline_run.recording is not None:
            start = self.timeline_run.recording.start.position
            self._begin_again(start)
            now, then = self._studio.camera, self._camera_at_the_start
            self._studio.centre_on(
                then.centre if then and then.scale == now.scale and then.sees(start) else start
            )
            self._go("playing")

    def replay(self) -> None:
        if len(self.frames) and self.mode != "rerunning":
            first, last = self.loop or (0, len(self.frames) - 1)
            self.cursor = self.cursor if self.cursor is not None and first <= self.cursor < last else first
            self.keeps_up = False
            self._go("replaying")

    def pause(self) -> None:
        if self.mode in ("playing", "replaying"):
            self._end()

    def seek(self, index: int) -> None:
        if len(self.frames) and self.mode != "rerunning":
            self.pause()
            self._studio.editor.finish_gesture()
            self.cursor = min(max(index, 0), len(self.frames) - 1)
            self.keeps_up = self.cursor == len(self.frames) - 1
            self.show()
            self._light_the_deciding_stage()

    def switch_replay(self) -> None:
        (self.pause if self.mode == "replaying" else self.replay)()

    def step(self, frames: int) -> None:
        self.seek(0 if self.cursor is None else self.cursor + frames)

    def seek_the_end(self) -> None:
        self.seek(len(self.frames) - 1)

    def seek_event(self, way: int) -> None:
        here = -1 if self.cursor is None else self.cursor
        if marks := sorted({*self.timeline_run.marks, *self.second_run.marks})[::way]:
            self.seek(next((mark for mark in marks if (mark - here) * way > 0), marks[0]))
        else:
            self._studio.tell("This run has no events.")

    def run(self, start: Vec2, inputs: list[Input], before: TimelineRun | None = None) -> None:
        """Play these inputs with the scene as it is now."""
        self._studio.editor.finish_gesture()
        recording, now, (cursor, loop) = Recording(start), self._setup(), (self.cursor, self.loop)
        self._begin(TimelineRun(recording, made_with=now, asked_for=inputs))
        if before:
            self.timeline_run.old, self.timeline_run.rerun_of = before.frames, replace(before, rerun_of=None)
            self.cursor, self.loop = cursor, loop
        self._rerunning = recording.play_each(now, inputs)
        self._go("rerunning")

    def rerun(self) -> None:
        timeline_run = self.timeline_run
        if timeline_run.recording is not None and timeline_run.inputs:
            self.run(
                timeline_run.recording.start.position,
                timeline_run.inputs,
                timeline_run.rerun_of if self.mode == "rerunning" else timeline_run,
            )
        elif timeline_run.log_name:
            with self._studio.editor.workspace.reporting_errors(), suppress(Cancelled):
                timeline_run.copy_measurements(self._measured_anew(timeline_run))
                self._end()

    def open(self, run: TimelineRun) -> None:
        """Show a run that was made elsewhere, from its first frame."""
        self._begin(run)
        self.cursor, self.keeps_up = 0, True
        self._end()

    def switch_to(self, run: TimelineRun) -> None:
        self._stop()
        self.timeline_run, self.loop, self.keeps_up = run, None, True

    def leave_the_capsule_here(self) -> None:
        """Make the chosen frame's pose the scene's, to work on it."""
        self.pause()
        if self.cursor is not None and self.mode == "paused":
            self._studio.pose(self._studio.scene.capsule.position)

    def advance(self, count: int) -> None:
        """By that many frames, in play or in a replay."""
        (self._replay_on if self.mode == "replaying" else self._play_on)(count)

    def _measured_anew(self, log: TimelineRun) -> TimelineRun:
        self._studio.editor.finish_gesture()
        frames, now = log.logged, self._setup()

        def measured(stop_if_cancelled: Callable[[], None] = lambda: None) -> TimelineRun:
            return measured_log(frames.copy(), log.log_name, now, stop_if_cancelled)

        if len(frames) <= _SHORT:  # It may be rerun unasked, as a setting is typed, so no dialog may come.
            return measured()
        self.is_measuring = True
        try:
            return waited_for(self._window, f"Checking {log.log_name} against the level", measured)
        finally:
            self.is_measuring = False

    def _setup(self) -> Setup:
        return self._studio.setup()

    def _begin(self, timeline_run: TimelineRun) -> None:
        self._stop()
        self.is_growing = False
        self.timeline_run, self.cursor, self.loop = timeline_run, None, None
        self.show()
        self._light_the_deciding_stage()

    def _begin_again(self, start: Vec2) -> None:
        """The run on show becomes the grey one."""
        self._begin(
            TimelineRun(
                Recording(start), old=self.frames, old_overview_so_far=self.timeline_run.overview_so_far
            )
        )

    def _go(self, mode: Mode) -> None:
        self.mode, self._owed, self._ticked = mode, 0.0, time.perf_counter()
        # A rerun may follow a change by itself, and must not take away what was said of that change.
        if mode != "rerunning" or self._told_of_an_end:
            self._studio.tell("")
        self._told_of_an_end = False
        self._timer.start(0 if mode == "rerunning" else _TICK)
        self._studio.choose_step(None)

    def _stop(self) -> None:
        self._timer.stop()
        self.mode, self.keyed_move, self.jump_pressed = "paused", 0, False

    def _end(self) -> None:
        self._stop()
        self.timeline_run.update_events()
        self.second_run.update_events()
        last = len(self.frames) - 1
        wanted = (
            next(map(self.timeline_run.mark_of, self.timeline_run.events), last)
            if self.cursor is None
            else self.cursor
        )
        self.cursor = min(wanted, last) if last >= 0 else None
        self.loop = self.loop if self.loop and self.loop[1] <= last else None
        self.show()
        self._light_the_deciding_stage()

    def _light_the_deciding_stage(self) -> None:
        """It stays lit only at its own frame. A stage that the user chose is left alone elsewhere."""
        studio, lit = self._studio, self._lit_stage
        cause = None if self.cursor is None else self.timeline_run.cause_at(self.cursor, self._setup())
        self._lit_stage = cause.stage if cause and cause.frame == self.cursor else None
        if self._lit_stage or (lit and lit == studio.view.stage):
            studio.choose_stage(self._lit_stage)

    def _tick(self) -> None:
        now, before = time.perf_counter(), self._ticked
        passed = min(now - before, _LONGEST_LAG) * self.speed / self._setup().dt
        due, self._owed = divmod(self._owed + passed, 1)
        self._ticked = now
        try:
            if self.mode == "rerunning":
                self._rerun_until(now + _SLICE)
            elif QApplication.activeModalWidget():
                self.pause()
            elif due:
                self.advance(int(due))
        except ProbeError as error:
            if self.mode == "rerunning":  # A slip in the user's file must not cost the run.
                self.timeline_run = self.timeline_run.rerun_of or self.timeline_run
            self._end()
            self._told_of_an_end = True
            self._studio.tell(str(error))

    def _replay_on(self, count: int) -> None:
        first, last = self.loop or (0, len(self.frames) - 1)
        ahead = (self.cursor or 0) + count
        self.cursor = first + (ahead - first) % (last - first + 1) if self.loop else min(ahead, last)
        self.keeps_up = not self.loop and ahead >= last
        (self.show if self.loop or ahead < last else self._end)()

    def _play_on(self, count: int) -> None:
        for _ in range(count):
            self.timeline_run.play(self._setup(), Input(self.keyed_move or self.held_move, self.jump_pressed))
            self.jump_pressed, self.cursor = False, len(self.frames) - 1
            if self._has_ended():
                return
            if len(self.frames) % max(_EVENTS_EVERY, len(self.frames) // 100) == 0:
                self.timeline_run.update_events()
        self.show()

    def _rerun_until(self, until: float) -> None:
        for _ in self._rerunning:
            if time.perf_counter() > until:
                self._studio.repaint()
                return
        if not self._has_ended():
            self._end()

    def _has_ended(self) -> bool:
        if ending := self.timeline_run.recording.ending if self.timeline_run.recording is not None else "":
            self._end()
            if self.cursor == len(self.frames) - 1:  # At another frame it would contradict the picture.
                self._told_of_an_end = True
                self._studio.tell(ending, Offer("Restart", self.restart) if self.has_fallen_out else None)
        return bool(ending)

    def show(self) -> None:
        self._play_the_second_run()
        cursor, growing = self.cursor, self.is_growing
        first = shown_run(self.timeline_run, cursor, self._setup, growing=growing)
        second = shown_run(self.second_run, cursor, lambda: self._studio.setup(second=True), growing=growing)
        running = self.mode in ("playing", "replaying") or self.is_growing
        self._studio.show_runs(first, second, running=running)

    def _second_run_wanted(self) -> TimelineRun:
        if (
            self._studio.second_probe is None
            or self.timeline_run.recording is None
            or self.mode == "rerunning"
        ):
            return TimelineRun() if self.second_run.recording is not None else self.second_run
        return self.second_run.following(self.timeline_run, self._studio.setup(second=True))

    def _play_the_second_run(self) -> None:
        """It goes on for a slice of time, and `_catch_up` calls for the rest."""
        run = self.second_run = self._second_run_wanted()
        until, before = time.perf_counter() + _SLICE, len(run.frames)
        with self._studio.editor.workspace.reporting_errors():
            while run.is_behind(self.timeline_run) and time.perf_counter() < until:
                run.follow(self.timeline_run)
        if len(run.frames) != before and (self.mode != "playing" or not len(run.frames) % _EVENTS_EVERY):
            run.update_events()

    def _catch_up(self) -> None:
        if self._second_run_wanted() is not self.second_run or self.second_run.is_behind(self.timeline_run):
            self.show()

    def _leave_the_frame_if_the_capsule_moved(self) -> None:
        scene, before = self._studio.document.scene, self._scene_before
        self._scene_before = scene
        # A capsule that only follows an edit of the terrain, or rests at another probe's skin, was not moved.
        alone = scene.probe == before.probe and scene.colliders is before.colliders
        if scene.capsule.position != before.capsule.position and alone:
            self._leave_the_frame()

    def _leave_the_frame(self) -> None:
        """Show the scene's own capsule again. The run stays."""
        if self.cursor is not None and self.mode != "rerunning":
            self._stop()
            self.cursor, self.keeps_up = None, False
            self.show()

    def _rerun_if_the_settings_changed(self) -> None:
        """An edit of the terrain may be meant for the frames to come, so that alone reruns nothing."""
        made_with, editor = self.timeline_run.made_with, self._studio.editor
        busy = self.mode != "paused" or editor.tool.busy
        if made_with is None or busy or len(self.frames) > _SHORT:
            return
        now = self._setup()
        if replace(made_with, scene=replace(made_with.scene, colliders=now.scene.colliders)).is_like(now):
            self._tried = None
        elif not (self._tried and self._tried.is_like(now)):
            self._tried = now
            self.rerun()
