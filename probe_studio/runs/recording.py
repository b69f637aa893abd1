"""The frames of a run, whether played here or logged by a game, with what was measured at each."""

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from probe_studio.common.errors import UserError
from probe_studio.controllers.frame import BodyState, Setup
from probe_studio.controllers.step import OUT_OF_THE_LEVEL, advance, has_fallen_out
from probe_studio.physics.support import ROUNDING, find_support, ground_in_sight
from probe_studio.physics.world import World
from probe_studio.probes.probe import ProbeError
from probe_studio.scene.model import Capsule
from probe_studio.scene.player import MOST_FRAMES, PLAYER_STATES, Input
from probe_studio.scene.vector import DOWN, Vec2, tilt

Frames = NDArray[Any]

FRAME = np.dtype(
    [
        ("number", "i8"),
        ("time", "f8"),
        ("position", "f8", 2),  # After the frame.
        ("velocity", "f8", 2),
        ("state", "i1"),  # Its place in PLAYER_STATES.
        ("move", "i1"),
        ("jump", "?"),
        ("grounded", "?"),  # What the controller believes.
        ("verdict", "?"),  # What the probe says.
        ("tilt", "f4"),  # Of the normal that the probe or the game gave; NaN for none.
        ("gap", "f8"),  # The rest are measured from the geometry.
        ("depth", "f4"),
        ("on_a_wall", "?"),
    ]
)
_SAME_PLACE = 1e-4  # Metres.
_RESTING = 0.02  # Metres. A controller may keep a skin.


class Measured(NamedTuple):
    gap: float  # How far the feet could drop; NaN with nothing below.
    depth: float  # How far the body is inside the level.
    on_a_wall: bool


def measure(world: World, capsule: Capsule) -> Measured:
    feet, radius, depth = capsule.feet, capsule.radius, 0.0
    for centre in capsule.centres:
        if world._two_way_overlap(centre, radius - ROUNDING):
            away = nearest.distance if (nearest := world.closest_point(centre)) else 0.0
            buried = world._two_way_overlap(centre)
            depth = max(depth, radius + away if buried else radius - away)
    hit, skipped = world.sphere_cast(feet, radius - 1e-6, DOWN), world._skipped_by(feet, radius - 1e-6)
    if not skipped and (hit is None or hit.distance > _RESTING or hit.collider.can_stand_on(hit.normal)):
        return Measured(max(hit.distance - 1e-6 / hit.normal.y, 0.0) if hit else math.nan, depth, False)
    support = find_support(world, feet, radius)
    if support is None:
        return Measured(math.nan, depth, False)
    against_a_wall = support.spot == "wall" and support.drop <= _RESTING
    floor = ground_in_sight(world, feet, radius) if against_a_wall else None
    return Measured(support.drop, depth, against_a_wall and not (floor and floor.distance <= _RESTING))


class Recording:
    """A run that is played here. It grows a frame at a time, in about 70 bytes a frame."""

    def __init__(self, start: Vec2) -> None:
        self.start = BodyState(start)
        self.ending = ""  # Why it cannot go on.
        self.fell_out = False
        self._store, self._count = np.zeros(256, FRAME), 0

    def __len__(self) -> int:
        return self._count

    @property
    def frames(self) -> Frames:
        return self._store[: self._count]

    @property
    def inputs(self) -> list[Input]:
        return list(map(Input, self.frames["move"].tolist(), self.frames["jump"].tolist()))

    def body_before(self, index: int) -> BodyState:
        if index == 0:
            return self.start
        frame = self._store[index - 1]
        return BodyState(
            Vec2(*frame["position"].tolist()),
            Vec2(*frame["velocity"].tolist()),
            PLAYER_STATES[frame["state"]],
        )

    def keep(self, count: int) -> None:
        """Drop the later frames, to take over from there."""
        self._count, self.ending, self.fell_out = min(count, self._count), "", False

    def play(self, setup: Setup, pressed: Input) -> None:
        """Add a frame, or set `ending`. A user's probe that fails raises ProbeError too."""
        try:
            body, frame = advance(setup, self.body_before(self._count), pressed)
            capsule = setup.scene.capsule.at(body.position)
        except ProbeError as error:
            self.ending = f"The probe failed at frame {self._count}: {error}"
            raise ProbeError(self.ending) from None
        except UserError as error:
            self.ending, self.fell_out = f"The capsule left the world at frame {self._count}: {error}.", True
            return
        if self._count == len(self._store):
            self._store = np.concatenate([self._store, self._store])
        ground, before = frame.runs[0].ground, self._store[self._count - 1]["time"] if self._count else 0.0
        self._store[self._count] = (
            self._count,
            before + 1 / setup.scene.player.frame_rate,
            *body[:2],
            PLAYER_STATES.index(body.state),
            *pressed,
            body.on_foot,
            ground.grounded,
            tilt(ground.normal) if ground.grounded and ground.normal else math.nan,
            *measure(setup.world, capsule),
        )
        self._count += 1
        if has_fallen_out(setup.world, body):
            below = setup.scene.units.length(OUT_OF_THE_LEVEL, 0)
            self.ending = (
                f"The capsule fell out of the level at frame {self._count - 1}: it is {below} below it."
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
    apart = np.hypot(*(old["position"][:count] - new["position"][:count]).T) > _SAME_PLACE + skins
    differing = np.flatnonzero(apart | (old["state"][:count] != new["state"][:count]))
    return int(differing[0]) if len(differing) else None if len(old) == len(new) else count
