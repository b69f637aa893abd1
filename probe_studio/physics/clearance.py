"""How a body stands to the level at one frame of a run."""

import math
from typing import NamedTuple

from probe_studio.physics.geometry import Geometry
from probe_studio.physics.support import find_support, ground_in_sight
from probe_studio.physics.sweep import penetration_depth
from probe_studio.physics.tolerances import NOTICEABLE, TOUCHING
from probe_studio.scene.body import Capsule
from probe_studio.scene.vector import ANGLE_SLOP, DOWN, Vec2, tilt

RESTING = 10 * NOTICEABLE  # A controller may keep a skin.
_SHRINK = 10 * TOUCHING  # A cast of resting feet must start clear of the ground.


class Clearance(NamedTuple):
    gap: float  # How far the feet could drop; NaN with nothing below.
    depth: float  # How far the body is inside the level.
    on_a_wall: bool
    over_the_limit: bool = False  # The feet are on a face that is steeper than its slope limit.
    over_ground: bool = False  # What the feet would drop onto is plainly something to stand on.


def measure_clearance(geometry: Geometry, capsule: Capsule) -> Clearance:
    parts, centre = capsule.parts, capsule.feet
    clear, feet = geometry.is_clear(parts, capsule.position, _SHRINK), parts[0].shape.shrunk(_SHRINK)
    depth = 0.0 if clear else penetration_depth(geometry, capsule)
    hit = geometry.cast(feet, centre, DOWN)
    standable = hit is not None and hit.collider.can_stand_on(hit.normal)
    plain = hit is None or hit.distance > RESTING or standable
    if plain and (clear or not geometry.skipped_by(feet, centre)):  # Nearly every frame, and far quicker.
        gap = max(hit.distance - _SHRINK / hit.normal.y, 0.0) if hit else math.nan
        steep = (
            hit is not None and gap <= RESTING and tilt(hit.normal) > hit.collider.slope_limit + ANGLE_SLOP
        )
        return Clearance(gap, depth, False, bool(steep and hit and geometry.face_at(hit)), standable)
    support = find_support(geometry, capsule)
    if support is None:
        return Clearance(math.nan, depth, False)
    against_a_wall = support.spot == "wall" and support.drop <= RESTING
    return Clearance(support.drop, depth, against_a_wall and not _has_a_floor(geometry, capsule))


def _has_a_floor(geometry: Geometry, capsule: Capsule) -> bool:
    """On a slope it is not under the middle of the feet, but off to one side."""
    floor = ground_in_sight(geometry, capsule)
    return (floor is not None and floor.distance <= RESTING) or any(
        each.face.standable and each.normal.y > 0 and each.face.collider.can_stand_on(each.normal)
        for each in geometry.contacts(capsule.parts[0].shape, capsule.feet, RESTING)
    )


def rolls_round_a_corner(geometry: Geometry, capsule: Capsule, before: Vec2) -> bool:
    """Do round feet rest on a corner that was already within one stride of them at `before`?"""
    if capsule.is_a_box:
        return False
    stride = abs(capsule.position.x - before.x)
    feet = capsule.parts[:1]
    for _, (gap, point, _, face) in geometry.body_contacts(feet, capsule.position, RESTING):
        on_a_corner = math.dist(point, face.a) <= TOUCHING or math.dist(point, face.b) <= TOUCHING
        if on_a_corner and math.dist(point, before + (0.0, feet[0].lift)) <= capsule.radius + stride + gap:
            return True
    return False
