"""A run that is played here, a frame at a time."""

from collections.abc import Iterable, Iterator

import numpy as np

from probe_studio.common.errors import UserError
from probe_studio.controllers.controller import BodyState, Controller
from probe_studio.controllers.step import OUT_OF_THE_LEVEL, Setup, advance, has_fallen_out
from probe_studio.physics.clearance import measure_clearance
from probe_studio.physics.sweep import penetration_depth
from probe_studio.physics.tolerances import ROUNDING
from probe_studio.probes.probe import ProbeError
from probe_studio.runs.frames import Frames, blank_frames, inputs_of, write_frame
from probe_studio.runs.judging import judge_frame
from probe_studio.scene.player import MOST_FRAMES, PLAYER_STATES, Input
from probe_studio.scene.vector import Vec2


class Recording:
    """Beside its frames, it keeps the controller's memory at each, so that it can be rewound."""

    def __init__(self, start: Vec2) -> None:
        self.start = BodyState(start)
        self.ending = ""  # Why it cannot go on.
        self.fell_out = False
        self._store, self._count = blank_frames(256), 0
        self._memories: list[object] = []
        self._controllers: list[Controller] = []  # Whose each memory is.
        self._end, self._time = self.start, 0.0  # Reading them back from the last row would be slow.

    def __len__(self) -> int:
        return self._count

    @property
    def frames(self) -> Frames:
        return self._store[: self._count]

    @property
    def inputs(self) -> list[Input]:
        return inputs_of(self.frames)

    def body_before(self, index: int) -> BodyState:
        if index == 0:
            return self.start
        frame = self._store[index - 1]
        position, velocity = (Vec2(*frame[name].tolist()) for name in ("position", "velocity"))
        return BodyState(position, velocity, bool(frame["grounded"]), self._memories[index - 1])

    def activity_at_the_end(self) -> str:
        return PLAYER_STATES[self.frames["state"][-1] if self._count else 0]

    def keep(self, count: int) -> None:
        """Drop the later frames, to take over from there."""
        self._count, self.ending, self.fell_out = min(count, self._count), "", False
        del self._memories[count:], self._controllers[count:]
        self._end = self.body_before(self._count)
        self._time = float(self.frames["time"][-1]) if self._count else 0.0

    def play(self, setup: Setup, pressed: Input) -> None:
        """Add a frame, or set `ending`. A user's probe that fails raises ProbeError too."""
        if self._count and self._controllers[-1] is not setup.controller:
            # A controller that takes over in mid-run cannot read the memory of the one before.
            self._memories[-1], self._end = None, self._end._replace(memory=None)
        before, geometry = self._end, setup.world.geometry
        try:
            body, _, runs = advance(setup, before, pressed, silent=True)
            capsule = setup.scene.capsule.at(body.position)
        except ProbeError as error:
            self.ending = f"The {error.culprit} failed at frame {self._count}: {error}"
            raise ProbeError(self.ending) from None
        except UserError as error:
            self.ending, self.fell_out = f"The body left the world at frame {self._count}: {error}.", True
            return
        if self._count == len(self._store):
            self._store = np.concatenate([self._store, self._store])
        run, clearance = runs[0] if runs else None, measure_clearance(geometry, capsule)
        if not self._count:  # A buried start is pushed out within its first frame.
            buried = penetration_depth(geometry, capsule.at(before.position))
            clearance = clearance._replace(depth=max(clearance.depth, buried))
        limited = (
            clearance.over_the_limit
            and setup.scene.player.slope_limiting
            and setup.controller.takes_the_player
        )
        judgement = judge_frame(setup, before, body, run, capsule, clearance)
        self._end, self._time = body, self._time + setup.dt
        write_frame(
            self._store,
            self._count,
            body,
            pressed,
            run.ground if run else None,
            clearance,
            judgement,
            time=self._time,
            speed=abs(body.position.x - before.position.x) / setup.dt,
            activity=setup.controller.activity(body),
            over_the_limit=limited,
        )
        self._memories.append(body.memory)
        self._controllers.append(setup.controller)
        self._count += 1
        if has_fallen_out(setup.world, body):
            below = setup.scene.units.length(OUT_OF_THE_LEVEL, 0)
            self.ending = (
                f"The body fell out of the level at frame {self._count - 1}: it is {below} below it."
            )
            self.fell_out = True
        elif self._count >= MOST_FRAMES:
            self.ending = f"The run has reached the limit of {MOST_FRAMES:,} frames."

    def play_each(self, setup: Setup, inputs: Iterable[Input]) -> Iterator[int]:
        for pressed in inputs:
            if self.ending:
                return
            self.play(setup, pressed)
            yield self._count


def recorded(setup: Setup, start: Vec2, inputs: Iterable[Input]) -> Recording:
    recording = Recording(start)
    for _ in recording.play_each(setup, inputs):
        pass
    return recording


def first_difference(old: Frames, new: Frames, skins: float = 0.0) -> int | None:
    """`skins` is how far apart the two probes rest, which is no difference worth marking."""
    count = min(len(old), len(new))
    apart = np.hypot(*(old["position"][:count] - new["position"][:count]).T) > ROUNDING + skins
    differing = np.flatnonzero(apart | (old["state"][:count] != new["state"][:count]))
    return int(differing[0]) if len(differing) else None if len(old) == len(new) else count
