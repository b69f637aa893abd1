"""The clock and the cursor of a window's run: playing, replaying, seeking and rerunning."""

import time
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from dataclasses import replace
from typing import Literal

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from probe_studio.common.errors import Cancelled
from probe_studio.controllers.step import Setup
from probe_studio.runs.excerpt import excerpt, played_on
from probe_studio.runs.frames import Frames
from probe_studio.runs.run import Run
from probe_studio.runs.runner import Recorder, runner_of
from probe_studio.runs.scripts import Script
from probe_studio.runs.timeline import LogSource, TimelineRun, judged_log
from probe_studio.scene.player import Input
from probe_studio.scene.vector import Vec2
from probe_studio.ui.dialogs.waiting import waited_for
from probe_studio.ui.jobs.second_run import SecondRun
from probe_studio.ui.jobs.shown_runs import shown_run
from probe_studio.ui.painting.camera import Camera
from probe_studio.ui.painting.framing import jump_view, run_view
from probe_studio.ui.state.studio import Offer, Studio

Mode = Literal["paused", "playing", "replaying", "rerunning"]

_TICK = 4  # Milliseconds.
_SLICE = 0.012  # Seconds of a rerun between two looks at the window.
_LONGEST_LAG = 0.1  # Seconds. After a longer hold-up, play goes on from where it was.
_NOTICEABLE_WAIT = 0.3  # Seconds.
_SHORT = 1500  # Frames. A run of no more is rerun unasked when the probe or a setting changes.
_SLOW_MOTION = 0.25
_EVENTS_EVERY = 30  # Frames, while playing.


class Playback(QObject):
    def __init__(self, window: QWidget, studio: Studio) -> None:
        super().__init__(studio)
        self._window, self._studio, self._scene_before = window, studio, studio.document.scene
        self.timeline_run = TimelineRun()
        self.second = SecondRun()
        self._recording: Recorder | None = None  # Set while the run is being played or rerun.
        self._paused: Recorder | None = None  # A game would otherwise have to be played again up to here.
        self._before_rerun: TimelineRun | None = None
        self.mode: Mode = "paused"
        self.cursor: int | None = None  # With none, the scene's own capsule is shown.
        self.loop: tuple[int, int] | None = None
        self.speed = 1.0
        self.is_slow = False  # A finding is being watched.
        self._after_run: Callable[[], None] | None = None
        self.held_move, self.keyed_move, self.jump_pressed = 0, 0, False
        self.jump_held = False
        self._rerunning: Generator[None] | None = None
        self._ending_shown = self._shows_wait = False
        self._tried: Setup | None = None  # So that a rerun that fails is not tried again and again.
        self._owed = self._ticked = self._answered = 0.0
        self._lit_stage: str | None = None
        self.keeps_up = True  # The cursor goes with the end of a run that grows.
        self.is_growing = False  # Something else is adding frames to it just now.
        self.is_measuring = False  # A long log is being held against the scene anew.
        self._start_camera: Camera | None = None
        self._timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._follower = QTimer(self, interval=0, singleShot=True)
        self._follower.timeout.connect(self._rerun_if_settings_changed)
        self._follower.timeout.connect(self._catch_up)
        studio.changed.connect(self._leave_frame_if_body_moved)
        studio.changed.connect(self._follower.start)
        studio.rerun_requested.connect(lambda: self.rerun() if self.stale else None)
        studio.posed.connect(self.leave_frame)

    @property
    def frames(self) -> Frames:
        return self.timeline_run.frames

    @property
    def second_run(self) -> TimelineRun:
        return self.second.timeline_run

    @property
    def scripted_run(self) -> Run | None:
        """The run on show, if it can be played again."""
        run = self.timeline_run.run
        return run if run and run.script and len(run.frames) else None

    @property
    def stale(self) -> bool:
        return self.timeline_run.is_stale(self.setup())

    @property
    def has_fallen_out(self) -> bool:
        """Is the last frame on show, of a run that fell out of the level?"""
        run = self.timeline_run.run
        return run is not None and run.fell_out and self.cursor == len(run.frames) - 1

    @property
    def is_live(self) -> bool:
        return self.is_growing and self.keeps_up

    @property
    def is_waiting(self) -> bool:
        """Is play held up by a game that is starting, catching up or hanging?"""
        return self.mode == "playing" and time.perf_counter() - self._answered > _NOTICEABLE_WAIT

    def clear(self) -> None:
        self._begin(TimelineRun())

    def halt(self) -> None:
        """Lets go of a game, and keeps its frames."""
        if self._recording or self._paused:
            if self._before_rerun:
                self.timeline_run, self._recording = self._before_rerun, None
            self._end()
            self._stop()

    def close(self) -> None:
        self._stop()
        self._follower.timeout.disconnect()

    def play(self) -> None:
        """Plays on from the chosen frame or, with none, starts from the capsule."""
        self._studio.editor.finish_gesture()
        self._studio.choose_tool("select")
        if self.mode == "rerunning":
            return
        if (run := self.scripted_run) is None or self.cursor is None:
            self._start_camera = self._studio.camera
            self._begin_again(self._studio.scene.capsule.position, self._studio.document.world.geometry.time)
        elif self.has_fallen_out:
            self.restart()
            return
        else:
            shown, self._recording = self.timeline_run, self._resumed(run, self.cursor + 1)
            previous = run if self.cursor < len(run.frames) - 1 else shown.previous
            self.timeline_run = TimelineRun(previous=previous)
            self.timeline_run.set_run(self._recording.run)
        self.loop = None
        self._go("playing")

    def restart(self) -> None:
        """Play anew from where this run began."""
        if run := self.scripted_run:
            assert run.script
            start = run.script.start
            self._begin_again(start, run.script.time)
            now, then = self._studio.camera, self._start_camera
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

    def watch(self, script: Script, previous: Setup | None = None) -> None:
        """Plays a script, and then shows it from its start."""
        self.run(script, previous)
        self.cursor, self.loop, self._after_run = 0, None, self.replay

    def watch_slowly(self, script: Script, frame: int) -> None:
        """Plays a finding's script, and then loops the part around that frame."""

        def loop() -> None:
            first = self.cursor or 0
            last = max((each.last for each in self.timeline_run.during(first)), default=first)
            self.loop = excerpt(self.frames, first, last, self.setup().dt)
            self.cursor, self.is_slow = self.loop[0], True
            self.replay()

        self.run(played_on(script, self.setup().dt))
        self.cursor, self.is_slow, self._after_run = frame, True, loop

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
            self._light_deciding_stage()

    def go_to_time(self, level_time: float) -> None:
        """To the frame that met the platforms then, if a frame is on show and its run has that one."""
        times = self.frames["level_time"]
        if self.cursor is not None and len(times) and times[0] - self.setup().dt <= level_time <= times[-1]:
            self.seek(int(abs(times - level_time).argmin()))
        else:
            self.leave_frame()
            self._studio.set_time(level_time)

    def switch_replay(self) -> None:
        (self.pause if self.mode == "replaying" else self.replay)()

    def step(self, frames: int) -> None:
        self.seek(0 if self.cursor is None else self.cursor + frames)

    def seek_end(self) -> None:
        self.seek(len(self.frames) - 1)

    def seek_event(self, way: int) -> None:
        here = -1 if self.cursor is None else self.cursor
        if marks := sorted({*self.timeline_run.marks, *self.second_run.marks})[::way]:
            self.seek(next((mark for mark in marks if (mark - here) * way > 0), marks[0]))
        else:
            self._studio.show_message("This run has no events.")

    def run(self, script: Script, previous: Run | Setup | None = None) -> None:
        """Plays a script with the scene as it is now.

        `previous` is an earlier run of that script, or the setup in which to play it first.
        """
        self._studio.editor.finish_gesture()
        recording, place = _recorder(self._studio.setup(), script), (self.cursor, self.loop)
        grey = previous if isinstance(previous, Run) else None
        self._begin(TimelineRun(recording.run, grey, is_rerun=previous is not None))
        if previous:
            self.cursor, self.loop = place
        self._recording, self._rerunning = recording, self._played(recording, script, previous)
        self._go("rerunning")

    def rerun(self) -> None:
        shown = self._before_rerun or self.timeline_run
        if shown.log:
            with self._studio.editor.workspace.reporting_errors(), suppress(Cancelled):
                judged = self._judged_anew(shown.frames, shown.log)
                assert judged.run
                shown.set_run(judged.run, judged.events)
                self._end()
        elif shown.run and (script := shown.run.replay_script()).inputs:
            # A first run that is still being played has no whole path to compare with.
            is_whole = self.mode != "rerunning" or shown is self._before_rerun
            self.run(script, shown.run if is_whole else None)
            self._before_rerun = shown if is_whole else None

    def open(self, run: TimelineRun) -> None:
        """Show a run that was made elsewhere, from its first frame."""
        self._begin(run)
        self.cursor, self.keeps_up = 0, True
        self._end()

    def switch_to(self, run: TimelineRun) -> None:
        self._stop()
        self.timeline_run, self.loop, self.keeps_up = run, None, True

    def keep_pose(self) -> None:
        """Make the chosen frame's pose the scene's, to work on it."""
        self.pause()
        if self.cursor is not None and self.mode == "paused":
            self._studio.pose(self._studio.scene.capsule.position)

    def advance(self, count: int) -> None:
        """By that many frames, in play or in a replay."""
        (self._replay_on if self.mode == "replaying" else self._play_on)(count)

    def _played(self, recording: Recorder, script: Script, previous: Run | Setup | None) -> Generator[None]:
        if isinstance(previous, Setup):
            with closing(_recorder(previous, script)) as earlier:
                yield from earlier.play_script()
            self.timeline_run.previous = earlier.run
        yield from recording.play_script()

    def _resumed(self, run: Run, count: int) -> Recorder:
        if self._paused and self._paused.count == count:
            recording, self._paused = self._paused, None
            return recording
        self._stop()
        setup = self._studio.setup()
        assert run.script
        return runner_of(setup).record(setup, Script(run.script.start, time=run.script.time), run, count)

    def _judged_anew(self, frames: Frames, log: LogSource) -> TimelineRun:
        self._studio.editor.finish_gesture()
        now = self.setup()

        def measured(stop_if_cancelled: Callable[[], None] = lambda: None) -> TimelineRun:
            return judged_log(frames.copy(), log, now, stop_if_cancelled)

        if len(frames) <= _SHORT:  # A short log is rerun as a setting is typed, so no dialog may come.
            return measured()
        self.is_measuring = True
        try:
            return waited_for(self._window, f"Checking {log.name} against the level", measured)
        finally:
            self.is_measuring = False

    def setup(self) -> Setup:
        """What the run on show is held against."""
        return self._studio.log_setup() if self.timeline_run.log else self._studio.setup()

    def _begin(self, timeline_run: TimelineRun) -> None:
        self._stop()
        self.is_growing = False
        self.timeline_run, self.cursor, self.loop = timeline_run, None, None
        self.show()
        self._light_deciding_stage()

    def _begin_again(self, start: Vec2, level_time: float) -> None:
        """The run on show becomes the grey one."""
        recording = _recorder(self._studio.setup(), Script(start, time=level_time))
        self._begin(TimelineRun(recording.run, self.timeline_run.run))
        self._recording = recording

    def _go(self, mode: Mode) -> None:
        self.mode, self._owed, self._ticked = mode, 0.0, time.perf_counter()
        self._answered = self._ticked
        self._fit_view()
        # A rerun may follow a change by itself, and must not take away what was said of that change.
        if mode != "rerunning" or self._ending_shown:
            self._studio.show_message("")
        self._ending_shown = False
        self._timer.start(0 if mode == "rerunning" else _TICK)
        self._studio.choose_step(None)
        # The frames to come are new, and the stage that decided an earlier one says nothing of them.
        if mode == "playing" and self._lit_stage and self._lit_stage == self._studio.view.stage:
            self._studio.choose_stage(None)

    def _fit_view(self) -> None:
        studio, (first, last) = self._studio, self.loop or (0, len(self.frames) - 1)
        if self.mode != "rerunning":
            path = self.frames["position"][first : last + 1]
            whole = run_view(studio.scene, path, studio.camera) if self.mode == "replaying" else None
            studio.show_at_least(whole or jump_view(studio.scene, studio.probe))

    def _stop(self, *, may_resume: bool = False) -> None:
        self._timer.stop()
        if recording := self._recording:
            self.timeline_run.set_run(recording.run)
        latest = recording or self._paused
        is_kept = may_resume and latest and not (self._rerunning or latest.ending or latest.is_waiting)
        for each in (self._rerunning, None if is_kept else latest):
            if each:
                each.close()
        self.mode, self.keyed_move, self.jump_pressed, self.jump_held = "paused", 0, False, False
        self._paused = latest if is_kept else None
        self._recording = self._before_rerun = self._rerunning = self._after_run = None
        self.is_slow = False

    def _end(self) -> None:
        self._stop(may_resume=True)
        self.second.update_events()
        last = len(self.frames) - 1
        wanted = (
            next(map(self.timeline_run.mark_of, self.timeline_run.events), last)
            if self.cursor is None
            else self.cursor
        )
        self.cursor = min(wanted, last) if last >= 0 else None
        self.loop = self.loop if self.loop and self.loop[1] <= last else None
        self.show()
        self._light_deciding_stage()

    def _light_deciding_stage(self) -> None:
        """The stage stays lit only at its own frame. A stage that the user chose is left alone elsewhere."""
        studio, lit = self._studio, self._lit_stage
        cause = None if self.cursor is None else self.timeline_run.cause_at(self.cursor, self.setup())
        self._lit_stage = cause.stage if cause and cause.frame == self.cursor else None
        if self._lit_stage or (lit and lit == studio.view.stage):
            studio.choose_stage(self._lit_stage)
        if self._lit_stage and cause and cause.blames_a_cast:
            studio.choose_step(cause.step)

    def _tick(self) -> None:
        now, before = time.perf_counter(), self._ticked
        speed = min(self.speed, _SLOW_MOTION) if self.is_slow else self.speed
        passed = min(now - before, _LONGEST_LAG) * speed / self.setup().dt
        due, self._owed = divmod(self._owed + passed, 1)
        self._ticked = now
        if self.mode == "rerunning":
            self._rerun_until(now + _SLICE)
        elif QApplication.activeModalWidget():
            self.pause()
        elif due:
            self.advance(int(due))

    def _replay_on(self, count: int) -> None:
        first, last = self.loop or (0, len(self.frames) - 1)
        ahead = (self.cursor or 0) + count
        self.cursor = first + (ahead - first) % (last - first + 1) if self.loop else min(ahead, last)
        self.keeps_up = not self.loop and ahead >= last
        (self.show if self.loop or ahead < last else self._end)()

    def _play_on(self, count: int) -> None:
        if (recording := self._recording) is None:
            return
        recording.switch_setup(self.setup())
        before = recording.count
        for _ in range(count):
            # A tap may be over before the next frame, so it is kept until a frame has taken it.
            jump, self.jump_pressed = self.jump_pressed, self.jump_pressed and recording.is_waiting
            recording.play(Input(self.keyed_move or self.held_move, jump or self.jump_held))
            if recording.is_waiting or recording.ending:
                break
        if recording.count != before:
            self._answered = time.perf_counter()
        elif not recording.ending:
            self._owed = 1.0  # The game's answer is looked for at the next tick, and not a whole frame later.
            if self.is_waiting != self._shows_wait:
                self.show()
            return
        self.timeline_run.run, self.cursor = recording.run, max(recording.count - 1, 0)
        if recording.ending:
            self._end_recording(recording.run)
            return
        interval = max(_EVENTS_EVERY, before // 100)
        if recording.count // interval > before // interval:
            self.timeline_run.set_run(recording.run)
            self.second.update_events()
        self.show()

    def _rerun_until(self, until: float) -> None:
        assert self._recording
        for _ in self._rerunning or ():
            if time.perf_counter() > until:
                self.timeline_run.run = self._recording.run
                self._studio.repaint()
                return
        self._end_recording(self._recording.run)

    def _end_recording(self, run: Run) -> None:
        if run.failed and self._before_rerun:  # A slip in the user's file must not cost the run.
            self.timeline_run, self._recording = self._before_rerun, None
        after = self._after_run
        self._end()
        if after and len(self.frames) and not run.failed:
            after()
        # At another frame, word of a fall would contradict the picture.
        elif run.failed or (run.ending and self.cursor == len(self.frames) - 1):
            self._ending_shown = True
            self._studio.show_message(
                run.ending, Offer("Play from the start", self.restart) if self.has_fallen_out else None
            )

    def show(self) -> None:
        self._shows_wait = self.is_waiting
        self._play_second_run()
        cursor, growing = self.cursor, self.is_growing
        first = shown_run(self.timeline_run, cursor, self.setup, growing=growing)
        second = shown_run(self.second_run, cursor, lambda: self._studio.setup(second=True), growing=growing)
        running = self.mode in ("playing", "replaying") or self.is_growing
        self._studio.show_runs(first, second, running=running)

    def _aim_second_run(self) -> bool:
        wanted = self._studio.second_probe is not None and self.mode != "rerunning"
        return self.second.aim(self.scripted_run if wanted else None, lambda: self._studio.setup(second=True))

    def _play_second_run(self) -> None:
        """Plays for one slice of time. `_catch_up` calls for the rest."""
        self._aim_second_run()
        if self.second.is_behind:
            if failure := self.second.advance(time.perf_counter() + _SLICE):
                self._studio.show_message(failure)
            if self.mode != "playing":
                self.second.update_events()

    def _catch_up(self) -> None:
        if self._aim_second_run() or self.second.is_behind:
            self.show()

    def _leave_frame_if_body_moved(self) -> None:
        scene, before = self._studio.document.scene, self._scene_before
        self._scene_before = scene
        # A capsule that only follows an edit of the terrain, or rests at another probe's skin, was not moved.
        alone = scene.probe == before.probe and scene.colliders is before.colliders
        if scene.capsule.position != before.capsule.position and alone:
            self.leave_frame()

    def leave_frame(self) -> None:
        """Show the scene's own capsule again. The run stays."""
        if self.cursor is not None and self.mode != "rerunning":
            self._stop()
            self.cursor, self.keeps_up = None, False
            self.show()

    def _rerun_if_settings_changed(self) -> None:
        """An edit of the terrain may be meant for the frames to come, so that alone reruns nothing."""
        run, editor = self.timeline_run.run, self._studio.editor
        busy = self.mode != "paused" or editor.tool.busy or self._studio.game.is_reading
        if run is None or busy or len(self.frames) > _SHORT:
            return
        now, made_with = self.setup(), run.setup
        if replace(made_with, scene=replace(made_with.scene, colliders=now.scene.colliders)).is_like(now):
            self._tried = None
        elif not (self._tried and self._tried.is_like(now)):
            self._tried = now
            self.rerun()


def _recorder(setup: Setup, script: Script) -> Recorder:
    return runner_of(setup).record(setup, script)
