"""Side by side, the second pane plays the first one's start and keys with its own probe or character."""

import time
from collections.abc import Callable

import numpy as np

from probe_studio.controllers.step import Setup
from probe_studio.runs.frames import input_at
from probe_studio.runs.recording import Recording
from probe_studio.runs.run import Run
from probe_studio.runs.scripts import Script
from probe_studio.runs.timeline import TimelineRun
from probe_studio.scene.player import Input


class SecondRun:
    def __init__(self) -> None:
        self.timeline_run = TimelineRun()
        self._leader: Run | None = None
        self._recording: Recording | None = None

    @property
    def is_behind(self) -> bool:
        leader, recording = self._leader, self._recording
        return bool(leader and recording and not recording.ending and recording.count < len(leader.frames))

    def aim(self, leader: Run | None, setup: Callable[[], Setup]) -> bool:
        """Follows that run from now on. Returns whether the frames so far had to be dropped."""
        before, self._leader = self._recording, leader
        if leader is None or leader.script is None:
            self._recording = None
        elif not self._still_follows(leader, wanted := setup()):
            self._recording = Recording(wanted, Script(leader.script.start, time=leader.script.time))
        if self._recording is not before:
            self.timeline_run = TimelineRun()
        return self._recording is not before

    def advance(self, until: float) -> str:
        """Plays until it has caught up, or until that time. Returns the failure of a user's code, if any."""
        assert self._recording
        assert self._leader
        while self.is_behind and time.perf_counter() < until:
            self._recording.play(input_at(self._leader.frames, self._recording.count))
        run = self.timeline_run.run = self._recording.run
        return run.ending if run.failed else ""

    def update_events(self) -> None:
        if self._recording:
            self.timeline_run.set_run(self._recording.run)

    def _still_follows(self, leader: Run, setup: Setup) -> bool:
        recording, played = self._recording, self.timeline_run.frames
        if not (recording and leader.script and recording.script.start == leader.script.start):
            return False
        if recording.script.time != leader.script.time:
            return False
        same_keys = all(
            np.array_equal(played[name], leader.frames[name][: len(played)]) for name in Input._fields
        )
        return same_keys and recording.setup.is_like(setup)
