"""Points, directions and the angles between them. Metres and degrees, y up."""

import math
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

Pair = tuple[float, float]

# A face built at exactly its stand angle must not become a wall by rounding, even 100 km out.
ANGLE_SLOP = 1e-6

new_tuple = tuple.__new__  # Twice as fast as calling a named tuple's class.


class Vec2(NamedTuple):
    """A point or a direction. It is also a plain `(x, y)` tuple, but `+` and `*` are arithmetic."""

    x: float
    y: float

    def __add__(self, other: Pair) -> "Vec2":  # type: ignore[override]
        return new_tuple(Vec2, (self[0] + other[0], self[1] + other[1]))

    def __sub__(self, other: Pair) -> "Vec2":
        return new_tuple(Vec2, (self[0] - other[0], self[1] - other[1]))

    def __mul__(self, factor: float) -> "Vec2":  # type: ignore[override]
        return new_tuple(Vec2, (self[0] * factor, self[1] * factor))

    def __rmul__(self, factor: float) -> "Vec2":  # type: ignore[override]
        return self * factor

    def __neg__(self) -> "Vec2":
        return Vec2(-self[0], -self[1])

    def dot(self, other: Pair) -> float:
        return self[0] * other[0] + self[1] * other[1]

    def cross(self, other: Pair) -> float:
        return self[0] * other[1] - self[1] * other[0]

    @property
    def length(self) -> float:
        try:
            return math.hypot(self[0], self[1])
        except TypeError:  # See `_degrees`.
            return cast(float, np.hypot(self[0], self[1]))

    @property
    def angle(self) -> float:
        """Degrees anticlockwise from +x, in (-180, 180]."""
        return _degrees(self[0], self[1] + 0.0)

    def unit(self) -> "Vec2":
        """The same direction at length 1. The zero vector stays zero."""
        length = self.length
        return new_tuple(Vec2, (self[0] / length, self[1] / length)) if length else self


ORIGIN = Vec2(0.0, 0.0)
UP = Vec2(0.0, 1.0)
DOWN = Vec2(0.0, -1.0)


def heading(degrees: float) -> Vec2:
    """The unit vector at an angle from +x. Right angles are exact, so an upright wall is upright."""
    quarter_turns, rest = divmod(degrees, 90)
    x, y = math.cos(math.radians(rest)), math.sin(math.radians(rest))
    for _ in range(int(quarter_turns) % 4):
        x, y = 0.0 - y, x
    return Vec2(x, y)


def tilt(normal: Pair) -> float:
    """The angle between a normal and up: 0 for a floor, 90 for an upright wall, 180 for a ceiling."""
    return _degrees(normal[1], abs(normal[0]))


def tilts(normals: NDArray[np.float64]) -> NDArray[np.float64]:
    """The `tilt` of each of many normals."""
    angles: NDArray[np.float64] = np.degrees(np.arctan2(np.abs(normals[..., 0]), normals[..., 1]))
    return angles


def angle_between(first: Vec2, second: Vec2) -> float:
    (ax, ay), (bx, by) = first, second
    return _degrees(ax * bx + ay * by, abs(ax * by - ay * bx))


def downhill(normal: Vec2) -> Vec2:
    """The unit direction down a face. A level face has none, and gives the zero vector."""
    side = 1 if normal.x > 0 else -1 if normal.x < 0 else 0
    return Vec2(side * normal.y, -side * normal.x)


def sin(radians: float) -> float:
    """Unlike `math.sin`, it also takes an audit's numbers. See `_degrees`."""
    return math.sin(radians) if isinstance(radians, float | int) else np.sin(radians)


def cos(radians: float) -> float:
    return math.cos(radians) if isinstance(radians, float | int) else np.cos(radians)


def _degrees(x: float, y: float) -> float:
    try:
        return math.degrees(math.atan2(y, x))
    except TypeError:  # An audit's numbers hold many values at once, which numpy takes and `math` does not.
        return cast(float, np.degrees(np.arctan2(y, x)))
