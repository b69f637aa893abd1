"""A run that is played here, a frame at a time."""

from collections.abc import Iterable, Iterator

import numpy as np

from probe_studio.common.errors import UserError
from probe_studio.controllers.controller import BodyState, Controller
from probe_studio.controllers.step import FALL_OUT_DEPTH, Setup, advance, has_fallen_out
from probe_studio.physics.tolerances import ROUNDING
from probe_studio.probes.probe import ProbeError
from probe_studio.runs.frames import Frames, blank_frames, inputs_of, write_frame
from probe_studio.runs.judging import Played, judge_frames, probing_of
from probe_studio.scene.limits import checked_point
from probe_studio.scene.player import MOST_FRAMES, PLAYER_STATES, Input
from probe_studio.scene.vector import Vec2

# Frames that are judged together. Many cost less each, but on dense ground they would hold up the window.
FEW_FRAMES, MANY_FRAMES = 32, 256


class Recording:
    """Beside its frames, it keeps the controller's memory at each, so that it can be rewound."""

    def __init__(self, start: Vec2, judged_together: int = FEW_FRAMES) -> None:
        self.start, self._judged_together = BodyState(start), judged_together
        self.ending = ""  # Why it cannot go on.
        self.fell_out = False
        self._store, self._count = blank_frames(256), 0
        self._memories: list[object] = []
        self._controllers: list[Controller] = []  # Whose each memory is.
        self._end, self._time = self.start, 0.0  # Reading them back from the last row would be slow.
        self._setup: Setup | None = None  # The last frame was played with it.
        self._unjudged: list[Played] = []

    def __len__(self) -> int:
        return self._count

    @property
    def frames(self) -> Frames:
        self._judge()
        return self.motion

    @property
    def motion(self) -> Frames:
        """The frames, whose measured fields may not be filled in yet. Asking at every frame costs little."""
        return self._store[: self._count]

    @property
    def inputs(self) -> list[Input]:
        return inputs_of(self.motion)

    def body_before(self, index: int) -> BodyState:
        if index == 0:
            return self.start
        frame = self._store[index - 1]
        position, velocity = (Vec2(*frame[name].tolist()) for name in ("position", "velocity"))
        return BodyState(position, velocity, bool(frame["grounded"]), self._memories[index - 1])

    def activity_at_the_end(self) -> str:
        return PLAYER_STATES[self.motion["state"][-1] if self._count else 0]

    def keep(self, count: int) -> None:
        """Drop the later frames, to take over from there."""
        self._judge()
        self._count, self.ending, self.fell_out = min(count, self._count), "", False
        del self._memories[count:], self._controllers[count:]
        self._end = self.body_before(self._count)
        self._time = float(self.frames["time"][-1]) if self._count else 0.0

    def play(self, setup: Setup, pressed: Input) -> None:
        """Add a frame, or set `ending`. A user's probe that fails raises ProbeError too."""
        if setup is not self._setup or len(self._unjudged) >= self._judged_together:
            self._judge()
            self._setup = setup
        if self._count and self._controllers[-1] is not setup.controller:
            # A controller that takes over in mid-run cannot read the memory of the one before.
            self._memories[-1], self._end = None, self._end._replace(memory=None)
        before = self._end
        try:
            body, _, runs = advance(setup, before, pressed, silent=True)
            if fell_out := has_fallen_out(setup.world, body):
                checked_point(body.position, "position")
        except ProbeError as error:
            self.ending = f"The {error.culprit} failed at frame {self._count}: {error}"
            raise ProbeError(self.ending) from None
        except UserError as error:
            self.ending, self.fell_out = f"The body left the world at frame {self._count}: {error}.", True
            return
        if self._count == len(self._store):
            self._store = np.concatenate([self._store, self._store])
        run = runs[0] if runs else None
        self._unjudged.append((before, body, probing_of(run) if run else None))
        self._end, self._time = body, self._time + setup.dt
        write_frame(
            self._store,
            self._count,
            body,
            pressed,
            run.ground if run else None,
            time=self._time,
            speed=abs(body.position.x - before.position.x) / setup.dt,
            activity=setup.controller.activity(body),
        )
        self._memories.append(body.memory)
        self._controllers.append(setup.controller)
        self._count += 1
        if fell_out:
            below = setup.scene.units.length(FALL_OUT_DEPTH, 0)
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

    def _judge(self) -> None:
        if self._setup and self._unjudged:
            judge_frames(self._setup, self.motion[-len(self._unjudged) :], self._unjudged)
            self._unjudged = []


def recorded(setup: Setup, start: Vec2, inputs: Iterable[Input]) -> Recording:
    recording = Recording(start, MANY_FRAMES)
    for _ in recording.play_each(setup, inputs):
        pass
    return recording


def first_difference(old: Frames, new: Frames, skins: float = 0.0) -> int | None:
    """`skins` is how far apart the two probes rest, which is no difference worth marking."""
    count = min(len(old), len(new))
    apart = np.hypot(*(old["position"][:count] - new["position"][:count]).T) > ROUNDING + skins
    differing = np.flatnonzero(apart | (old["state"][:count] != new["state"][:count]))
    return int(differing[0]) if len(differing) else None if len(old) == len(new) else count
