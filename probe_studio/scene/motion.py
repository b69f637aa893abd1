"""How a collider moves. Its pose is a pure function of time, so a run rewinds exactly."""

import cmath
import math
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from probe_studio.common.errors import SceneError
from probe_studio.scene.limits import MAX_COORDINATE, MAX_SECONDS, check_range, checked_point
from probe_studio.scene.vector import Pair, Vec2, new_tuple

MAX_DEGREES = 1e7
ALL_LAYERS = 2**32 - 1

# A platform that jumps back must do so in one frame, whichever way the time of that frame was worked out.
TIME_DIGITS = 12
_SAME_PLACE, _SAME_ANGLE = 1e-4, 0.1  # Metres and degrees. A recorded cycle closes only to within these.


class MotionKey(NamedTuple):
    seconds: float
    dx: float
    dy: float
    degrees: float  # Anticlockwise.


class Pose(NamedTuple):
    """A turn about the origin and then a shift, as complex numbers."""

    turn: complex = 1 + 0j
    shift: complex = 0j

    def apply(self, point: Pair) -> Vec2:
        moved = complex(*point) * self.turn + self.shift
        return Vec2(moved.real, moved.imag)

    def apply_to_all(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        moved = (points[:, 0] + 1j * points[:, 1]) * self.turn + self.shift
        return np.column_stack([moved.real, moved.imag])

    @property
    def inverse(self) -> "Pose":
        back = self.turn.conjugate()
        return Pose(back, -self.shift * back)

    def then(self, other: "Pose") -> "Pose":
        return Pose(self.turn * other.turn, self.shift * other.turn + other.shift)


@dataclass(frozen=True)
class Motion:
    """Keys joined by straight lines. Before the first key and after the last, the collider waits there."""

    keys: tuple[MotionKey, ...]
    pivot: Vec2 | None = None  # Without one, the collider turns about the middle of its box.
    repeat: bool = True
    carries: bool = True  # A body that is moved with no velocity leaves its rider behind.
    collision_layer: int = 1  # Godot carries a body only if its platform_floor_layers has one of these bits.
    extra: dict[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "keys", _checked_keys(self.keys))
        if not (0 <= self.collision_layer <= ALL_LAYERS and self.collision_layer % 1 == 0):
            raise SceneError(f"collision_layer is {self.collision_layer:g}, but must be a mask of 32 bits")
        object.__setattr__(self, "collision_layer", int(self.collision_layer))
        if self.pivot is not None:
            object.__setattr__(self, "pivot", checked_point(self.pivot, "pivot"))

    @property
    def duration(self) -> float:
        return self.keys[-1].seconds

    @cached_property
    def turns(self) -> bool:
        return any(key.degrees for key in self.keys)

    @cached_property
    def is_closed(self) -> bool:
        """Does it end in the pose in which it began? Whole turns make no difference."""
        first, last = self.keys[0], self.keys[-1]
        turn = math.remainder(last.degrees - first.degrees, 360)
        return math.dist(first[1:3], last[1:3]) <= _SAME_PLACE and abs(turn) <= _SAME_ANGLE

    def carries_for(self, floor_layers: int) -> bool:
        """Does it carry a Godot body that has this platform_floor_layers?"""
        return self.carries and bool(self.collision_layer & floor_layers)

    @cached_property
    def key_table(self) -> NDArray[np.float64]:
        return np.array(self.keys)

    def key_at(self, time: float) -> MotionKey:
        """The offset and the angle at any time. The key's `seconds` is the time within the cycle."""
        keys, time = self.keys, max(time, 0.0)
        if self.repeat and (duration := keys[-1][0]):
            time = (time if self.is_closed else round(time, TIME_DIGITS)) % duration
        after = bisect_right(keys, (time, math.inf))
        if after in (0, len(keys)):
            return keys[after and -1]._replace(seconds=time)
        (start, x0, y0, angle0), (end, x1, y1, angle1) = keys[after - 1], keys[after]
        share = (time - start) / (end - start)
        now = time, x0 + (x1 - x0) * share, y0 + (y1 - y0) * share, angle0 + (angle1 - angle0) * share
        return new_tuple(MotionKey, now)

    def pose_at(self, time: float, pivot: Pair) -> Pose:
        _, dx, dy, degrees = self.key_at(time)
        if not degrees:
            return Pose(1 + 0j, complex(dx, dy))
        turn = cmath.rect(1.0, math.radians(degrees))
        return Pose(turn, complex(dx, dy) + complex(*pivot) * (1 - turn))


@dataclass(frozen=True)
class MovableBody:
    """The game's body that a collider is part of, if the game may move it. A log names it by its path."""

    path: str
    origin: Vec2  # This and `degrees` are the body's pose where the collider has its `points`.
    degrees: float = 0.0
    carries: bool = True
    extra: dict[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "origin", checked_point(self.origin, "origin"))
        check_range("degrees", self.degrees, -MAX_DEGREES, MAX_DEGREES, "degrees")


def _checked_keys(given: Any) -> tuple[MotionKey, ...]:
    keys = list[MotionKey]()
    for index, row in enumerate(given):
        place = f"keys[{index}]"
        if len(row) != len(MotionKey._fields):
            raise SceneError(f"{place} must be [seconds, dx, dy, degrees], but its length is {len(row)}")
        key = MotionKey(*map(float, row))
        check_range(f"the time of {place}", key.seconds, 0, MAX_SECONDS, "s")
        check_range(f"dx of {place}", key.dx, -MAX_COORDINATE, MAX_COORDINATE, "m")
        check_range(f"dy of {place}", key.dy, -MAX_COORDINATE, MAX_COORDINATE, "m")
        check_range(f"the angle of {place}", key.degrees, -MAX_DEGREES, MAX_DEGREES, "degrees")
        if keys and key.seconds <= keys[-1].seconds:
            raise SceneError(
                f"{place} is at {key.seconds:g} s, but must come after the key before, "
                f"at {keys[-1].seconds:g} s: times must be in order"
            )
        keys.append(key)
    if not keys:
        raise SceneError("keys is empty, but a motion needs at least one [seconds, dx, dy, degrees]")
    return tuple(keys)
