"""Simulating a run with the setup's controller, a frame at a time."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from probe_studio.common.errors import UserError
from probe_studio.controllers.controller import BodyState
from probe_studio.controllers.step import FALL_OUT_DEPTH, Setup, advance, has_fallen_out
from probe_studio.probes.probe import ProbeError
from probe_studio.runs.frames import blank_frames, position_at, write_frame
from probe_studio.runs.measure import measure
from probe_studio.runs.riding import with_platforms_renumbered
from probe_studio.runs.run import Run
from probe_studio.runs.scripts import STOP_INTERVAL, Script
from probe_studio.scene.limits import checked_point
from probe_studio.scene.player import MOST_FRAMES, Input, unpacked

_FIRST_CAPACITY = 256  # Frames.


class Recording:
    """A run in the making. Frames are only ever added, so each `run` that it has given stays as it was."""

    is_waiting = False

    def __init__(self, setup: Setup, script: Script) -> None:
        self.setup, self.script = setup, script
        self.ending, self._fell_out, self._failed = "", False, False
        self._store, self._memories = blank_frames(_FIRST_CAPACITY), list[object]()
        self._measured = self._setup_from = 0
        self._state, self._time = BodyState(script.start), 0.0  # Reading these from the store would be slow.

    @classmethod
    def resumed(cls, run: Run, count: int) -> "Recording":
        """Goes on from the run's first `count` frames, with keys that are yet to come."""
        if run.memories is None:  # A game played it, and our model cannot read that memory.
            run = replace(run, memories=[None] * count, details=None)
        assert run.script
        assert run.memories is not None
        recording = cls(run.setup, Script(run.script.start, time=run.script.time))
        recording._store = np.concatenate([run.frames[:count], blank_frames(_FIRST_CAPACITY)])
        recording._memories, recording._state = list(run.memories[:count]), run.state_before(count)
        recording._measured, recording._setup_from = count, min(run.setup_from, count)
        recording._time = float(run.frames["time"][count - 1]) if count else 0.0
        return recording

    @property
    def count(self) -> int:
        return len(self._memories)

    @property
    def run(self) -> Run:
        """Frames are measured only now, since that costs far less for many at once."""
        frames, first = self._store[: self.count], self._measured
        if first < self.count:
            start = position_at(frames, first - 1) if first else self.script.start
            measure(self.setup, frames[first:], start, int(frames["platform"][first - 1]) if first else 0)
            self._measured = self.count
        outcome = self.ending, self._fell_out, self._failed
        return Run(self.setup, frames, self.script, self._memories, self._setup_from, *outcome)

    def switch_setup(self, setup: Setup) -> None:
        """The frames so far stay measured against the level that they were played in."""
        if self.run.setup.is_like(setup):
            return
        if setup.controller is not self.setup.controller:
            # A controller that takes over, now or after a rewind, cannot read the memory of the one before.
            self._memories, self._state = [None] * self.count, self._state._replace(memory=None)
        self._store = with_platforms_renumbered(self._store, self.setup.scene.colliders, setup.world.geometry)
        self.setup, self._setup_from = setup, self.count

    def play(self, pressed: Input) -> None:
        """Adds a frame, or sets `ending`. The controller sees a held jump key only in its first frame."""
        setup, number = self.setup, self.count
        is_held = pressed.jump and number and self._store["jump"][number - 1]
        level_time = self.script.time + number * setup.dt
        try:
            body, _, runs = advance(
                setup, self._state, Input(pressed.move) if is_held else pressed, level_time, silent=True
            )
            if fell_out := has_fallen_out(setup.world, body):
                checked_point(body.position, "position")
        except ProbeError as error:
            self.ending, self._failed = f"The {error.culprit} failed at frame {number}: {error}", True
            return
        except UserError as error:
            self.ending, self._fell_out = f"The body left the world at frame {number}: {error}.", True
            return
        if number == len(self._store):
            self._store = np.concatenate([self._store, blank_frames(number)])
        self._state, self._time = body, self._time + setup.dt
        activity = setup.controller.activity(body)
        write_frame(
            self._store, number, self._time, level_time, body, pressed, activity, runs[0] if runs else None
        )
        self._memories.append(body.memory)
        if fell_out:
            below = setup.scene.units.length(FALL_OUT_DEPTH, 0)
            self.ending = f"The body fell out of the level at frame {number}: it is {below} below it."
            self._fell_out = True
        elif number + 1 >= MOST_FRAMES:
            self.ending = f"The run has reached the limit of {MOST_FRAMES:,} frames."

    def play_script(self) -> Iterator[None]:
        """Yields after each frame, so that a caller can pause there."""
        stop = self.script.stop
        for count, pressed in enumerate(unpacked(self.script.inputs), 1):
            self.play(pressed)
            yield
            if self.ending or (stop and not count % STOP_INTERVAL and stop.holds(self._store[:count])):
                return

    def close(self) -> None:
        """A model holds nothing that must be let go."""


def simulate(setup: Setup, script: Script) -> Run:
    recording = Recording(setup, script)
    for _ in recording.play_script():
        pass
    return recording.run
