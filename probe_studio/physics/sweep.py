"""A whole body against the level: what it touches, what it is inside, and how far it can move.

A one-way collider concerns only the feet, and only while they are not inside it.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from probe_studio.physics.faces import face_met
from probe_studio.physics.geometry import Geometry
from probe_studio.physics.hit import FaceMet, Hit
from probe_studio.physics.tolerances import ROUNDING, TOUCHING
from probe_studio.scene.body import Capsule
from probe_studio.scene.limits import MIN_RADIUS
from probe_studio.scene.model import Collider
from probe_studio.scene.shape import Part
from probe_studio.scene.vector import Vec2, new_tuple, tilt

_GRAZING = 1e-9  # The sine of an angle.
SQUEEZE = 10 * TOUCHING  # A body passes a gap that is this much too narrow on each side.


class Touch(NamedTuple):
    normal: Vec2
    depth: float
    collider: Collider
    by_feet: bool
    standable: bool
    met: FaceMet

    @property
    def face_tilt(self) -> float:
        """At a corner, the face's own tilt is not that of `normal`."""
        return min(tilt(face_met(self.met, self.collider).normal), 90.0)


def touches_of(geometry: Geometry, capsule: Capsule) -> list[Touch]:
    found = []
    for met in geometry.faces_touched(capsule.parts, capsule.position):
        part, gap, _, normal, _, _, _, owner = met
        collider, by_feet, up = geometry.colliders[owner], not part, normal[1]
        if not collider.one_way or (by_feet and up > _GRAZING and _carries(geometry, capsule, met)):
            standable = by_feet and up > 0 and collider.can_stand_on(normal)
            found.append(Touch(new_tuple(Vec2, normal), -gap, collider, by_feet, standable, met))
    return found


def sweep_body(
    geometry: Geometry,
    capsule: Capsule,
    direction: Vec2,
    limit: float,
    is_met: Callable[[Collider], bool] | None = None,
) -> tuple[Part, Hit | None]:
    """The first thing within `limit` that the body does not already touch, and the part that meets it."""
    parts = capsule.parts
    first: tuple[Part, Hit | None] = parts[0], None
    for met in geometry.faces_ahead(parts, capsule.position, direction, limit):
        part, distance, point, normal, _, _, _, owner = met
        if distance >= limit or (is_met and not is_met(geometry.colliders[owner])):
            continue
        hit = Hit(Vec2(*point), Vec2(*normal), distance, geometry.colliders[owner])
        if not hit.collider.one_way or (
            not part
            and stops_on_one_way(hit.collider, hit.normal, direction)
            and _carries(geometry, capsule, met)
        ):
            first, limit = (parts[part], hit), distance
    return first


def narrowed(capsule: Capsule) -> Capsule:
    """The body as it squeezes through a gap, with its soles where they were."""
    by = min(SQUEEZE, capsule.width / 2 - MIN_RADIUS)
    if capsule.size:
        return replace(capsule, size=capsule.size - (2 * by, 0.0))
    lowered = tuple(max(each - by, 0.0) for each in capsule.spheres)
    return replace(capsule, radius=capsule.radius - by, spheres=lowered)


def stops_on_one_way(collider: Collider, normal: Vec2, direction: Vec2) -> bool:
    """A one-way face stops feet that come down on it, or that walk onto a standable part."""
    return normal.y > _GRAZING and (direction.y < 0 or collider.can_stand_on(normal))


def overlapped_by(geometry: Geometry, capsule: Capsule) -> tuple[Collider, ...]:
    """The colliders that the body is inside by more than a rounded position would explain."""
    if geometry.is_clear(capsule.parts, capsule.position, ROUNDING):
        return ()
    found = {
        id(collider): collider
        for index, (shape, lift) in enumerate(capsule.parts)
        for collider in geometry.overlap(
            shape.shrunk(ROUNDING), capsule.position + (0.0, lift), one_way_too=not index
        )
    }
    return tuple(found.values())


def penetration_depth(geometry: Geometry, capsule: Capsule) -> float:
    """How far the deepest part is inside the level. One-way colliders may be passed through."""
    depth = 0.0
    for shape, lift in capsule.parts:
        centre = capsule.position + (0.0, lift)
        if not geometry.overlap(shape.shrunk(ROUNDING), centre, one_way_too=False):
            continue
        if geometry.is_in_solid(centre) and (outline := geometry.closest_point(centre)):
            depth = max(depth, outline.distance + min(shape.extent))
        else:
            contacts = geometry.contacts(shape, centre)
            depth = max(depth, *(-each.gap for each in contacts if not each.face.collider.one_way))
    return depth


def _carries(geometry: Geometry, capsule: Capsule, met: FaceMet) -> bool:
    one_way = face_met(met, geometry.colliders[met[-1]])
    inside = geometry.overlapping(capsule.parts[0].shape.shrunk(ROUNDING), capsule.feet)
    return one_way.normal.y > 0 and one_way.owner not in inside
