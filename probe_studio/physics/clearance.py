"""How a body stands to the level at the frames of a run."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from probe_studio.physics.geometry import Geometry
from probe_studio.physics.hit import Hit
from probe_studio.physics.support import find_support, ground_in_sight
from probe_studio.physics.sweep import penetration_depth
from probe_studio.physics.tolerances import NOTICEABLE, TOUCHING
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Floats, Ints
from probe_studio.scene.shape import Part, Shape
from probe_studio.scene.vector import DOWN, Pair, Vec2

RESTING = 10 * NOTICEABLE  # A controller may keep a skin.
_SHRINK = 10 * TOUCHING  # A cast of resting feet must start clear of the ground.


class Clearance(NamedTuple):
    gap: float  # How far the feet could drop; NaN with nothing below.
    depth: float  # How far the body is inside the level.
    on_wall: bool


class Drops(NamedTuple):
    """What the feet would drop onto, from each of many positions."""

    gap: Floats  # Negative if sunk, and NaN with nothing below.
    point: Floats
    normal: Floats
    owner: Ints  # Negative with nothing below.
    standable: NDArray[np.bool_]
    began_inside: NDArray[np.bool_]

    def hit(self, index: int, geometry: Geometry) -> Hit:
        point, normal = Vec2(*self.point[index].tolist()), Vec2(*self.normal[index].tolist())
        return Hit(point, normal, self.gap.item(index), geometry.colliders[self.owner[index]])


class Hits(NamedTuple):
    """What each of many casts first touches."""

    owner: Ints  # Negative for nothing.
    distance: Floats
    point: Floats
    normal: Floats
    began_inside: NDArray[np.bool_]


def cast_each(
    geometry: Geometry,
    shape: Shape,
    origins: Floats,
    directions: Floats | Pair,
    limits: Floats | float = math.inf,
) -> Hits:
    """A cast from each origin. The directions have unit length."""
    casts = np.empty((len(origins), 8))
    casts[:, :2], casts[:, 2:4], casts[:, 7] = origins, directions, limits
    casts[:, 4:7] = *shape.half, shape.radius
    found = geometry.cast_many(casts)
    return Hits(found[0].astype(np.int64), found[1], found[2:4].T, found[4:6].T, found[6] > 0)


def cast_along(geometry: Geometry, shape: Shape, starts: Floats, steps: Floats) -> Hits:
    """No step may be zero."""
    lengths = np.hypot(*steps.T)
    return cast_each(geometry, shape, starts, steps / lengths[:, None], lengths)


def drop_feet(geometry: Geometry, capsule: Capsule, positions: Floats, shrink: float = _SHRINK) -> Drops:
    """The feet are cast that much smaller, and the gap allows for it."""
    feet, lift = capsule.parts[0]
    found = cast_each(geometry, feet.shrunk(shrink), positions + (0.0, lift), DOWN)
    across, up = found.normal.T
    hit = (found.owner >= 0) & (up > 0)
    of_core = max(shrink - feet.radius, 0.0)
    regained = (shrink - of_core + of_core * (np.abs(across) + up)) / np.where(hit, up, math.nan)
    standable = hit.copy()
    standable[hit] = geometry.can_stand_on(found.owner[hit], found.normal[hit])
    return Drops(
        found.distance - regained, found.point, found.normal, found.owner, standable, found.began_inside
    )


def are_clear(geometry: Geometry, capsule: Capsule, positions: Floats, shrink: float) -> NDArray[np.bool_]:
    """At each position, is the body out of all but one-way colliders, once it is shrunk by that much?"""
    parts = [Part(shape.shrunk(shrink), lift) for shape, lift in capsule.parts]
    return geometry.fitting(parts, positions + (0.0, parts[0].lift), np.full(len(positions), -1))


def measure_clearance(geometry: Geometry, capsule: Capsule) -> Clearance:
    parts, centre = capsule.parts, capsule.feet
    clear, feet = geometry.is_clear(parts, capsule.position, _SHRINK), parts[0].shape.shrunk(_SHRINK)
    depth = 0.0 if clear else penetration_depth(geometry, capsule)
    hit = geometry.cast(feet, centre, DOWN)
    plain = hit is None or hit.distance > RESTING or hit.collider.can_stand_on(hit.normal)
    if plain and (clear or not geometry.skipped_by(feet, centre)):  # Nearly every frame, and far quicker.
        return Clearance(max(hit.distance - _SHRINK / hit.normal.y, 0.0) if hit else math.nan, depth, False)
    support = find_support(geometry, capsule)
    if support is None:
        return Clearance(math.nan, depth, False)
    against_wall = support.spot == "wall" and support.drop <= RESTING
    return Clearance(support.drop, depth, against_wall and not _has_floor(geometry, capsule))


def _has_floor(geometry: Geometry, capsule: Capsule) -> bool:
    """On a slope it is not under the middle of the feet, but off to one side."""
    return ground_in_sight(geometry, capsule, RESTING) is not None or any(
        each.face.standable and each.normal.y > 0 and each.face.collider.can_stand_on(each.normal)
        for each in geometry.contacts(capsule.parts[0].shape, capsule.feet, RESTING)
    )


def rolls_round_corner(geometry: Geometry, capsule: Capsule, before: Vec2) -> bool:
    """Do round feet rest on a corner that was already within one stride of them at `before`?"""
    if capsule.is_box:
        return False
    stride = abs(capsule.position.x - before.x)
    feet, lift = capsule.parts[0]
    for gap, point, _, face in geometry.contacts(feet, capsule.feet, RESTING):
        on_corner = math.dist(point, face.a) <= TOUCHING or math.dist(point, face.b) <= TOUCHING
        if on_corner and math.dist(point, before + (0.0, lift)) <= capsule.radius + stride + gap:
            return True
    return False
