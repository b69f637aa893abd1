"""The lips and seams near a body, and the one that stops or catches it."""

from collections.abc import Iterator
from typing import NamedTuple

from probe_studio.controllers.step import Setup
from probe_studio.physics.faces import Contact
from probe_studio.physics.hit import Hit
from probe_studio.physics.tolerances import NOTICEABLE, TOUCHING
from probe_studio.runs.terrain import BESIDE, FLUSH, LIP, are_passing, beneath, ground_beside, is_walkable
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Collider
from probe_studio.scene.shape import POINT
from probe_studio.scene.vector import Vec2, angle_between, tilt

_INSET = 3.0  # Times BESIDE. The tile of a slope covers its neighbour with a thin tip.
NEAR = 0.1  # Radii. An engine's margin may keep a body this far from a floor or a wall.
_STRAIGHT = 1.0  # Degrees. Ground that bends by less is one plane.
_STEEPEST_SEAM = 46.0  # Degrees. On a steeper slope, the slope itself may stop a body.
_AGAINST = 0.02  # Radii. A body this near to a lip is pressed against it.
THICKEST_SKIN = 10 * NOTICEABLE  # Box2D keeps this skin.


class Lip(NamedTuple):
    """Where the ground goes on a little higher. A seam is a lip of no height, between two colliders."""

    height: float
    at: Vec2  # Its top corner.
    before: Collider
    beyond: Collider


def blocking_lip(setup: Setup, position: Vec2, direction: int, gap: float) -> Lip | None:
    """An engine keeps a body about as far from a side as from the floor, which is `gap`."""
    radius = setup.scene.capsule.radius
    skin = min(gap, max(NEAR * radius, THICKEST_SKIN)) if gap > 0 else 0.0
    return _lip_against(setup, position, direction, _AGAINST * radius + 2 * skin)


def catching_seam(setup: Setup, position: Vec2, direction: int, stride: float) -> Lip | None:
    """Rising over a lip must slow a body, so only flush ground counts."""
    lips = lips_around(setup, position, direction, stride + setup.scene.capsule.radius / 2)
    return lips[0] if lips and not any(lip.height for lip in lips) else None


def stands_flush(setup: Setup, position: Vec2, seam: Lip) -> bool:
    """Do the feet rest on the plane of a seam, and not on a corner that they are climbing?"""
    radius, under = setup.scene.capsule.radius, beneath(setup, position)
    ground = ground_beside(setup, seam.at, BESIDE * radius)
    if under is None or ground is None or under.distance > radius / 2:
        return False
    return angle_between(under.normal, ground.normal) <= _STRAIGHT


def _lip_against(setup: Setup, position: Vec2, direction: int, margin: float) -> Lip | None:
    """The highest lip or seam within `margin` of the front of the feet, if nothing else is in the way."""
    capsule = setup.scene.capsule.at(position)
    feet = capsule.parts[0].shape
    front = position.x + direction * (feet.half.x - margin)

    def is_met(lip: Lip) -> bool:
        return (lip.at.x - front) * direction >= 0 and feet.is_near(lip.at - capsule.feet, margin)

    lips = filter(is_met, _lips(setup, capsule, direction, margin + NEAR * capsule.radius))
    return max(lips, key=lambda lip: lip.height, default=None)


def lips_around(setup: Setup, position: Vec2, direction: int, margin: float) -> list[Lip]:
    """The lips of the faces within `margin` of the body, nearest first. With a wall there, it gives none."""
    lips = _lips(setup, setup.scene.capsule.at(position), direction, margin)
    return sorted(lips, key=lambda lip: (lip.at - position).length)


def _lips(setup: Setup, capsule: Capsule, direction: int, margin: float) -> list[Lip]:
    (shape, lift), geometry = capsule.hull, setup.world.geometry
    contacts = geometry.contacts(shape, capsule.position + (0.0, lift), margin)
    lips: list[Lip] = []
    floors: list[Vec2] = []
    for contact in contacts:
        face = contact.face
        if _is_blocking_tip(contact, capsule, direction, geometry.time):
            return []
        if is_walkable(setup, face.normal, face.collider):
            top = min(face.a, face.b, key=lambda end: end.x * direction)
            if not geometry.overlapping(POINT, (face.a + face.b) * 0.5 + face.normal * FLUSH):
                floors.append(face.normal)
                lips += _lip(setup, top.x, top, direction)
        elif _faces_body(contact, capsule, direction) and not _is_buried(setup, contact):
            foot, top = sorted((face.a, face.b), key=lambda end: end.y)
            foot_x = min(foot.x * direction, top.x * direction) * direction
            found = list(_lip(setup, foot_x, top, direction))
            # A crack may lie before the lip, and a body that spans it meets the lip from its own ground.
            if not found and (under := beneath(setup, capsule.position)) and under.distance <= margin:
                found = [each for each in _lip(setup, foot_x, top, direction, under) if each.height]
            if not (found or face.collider.one_way):
                return []
            lips += found
    bends = any(angle_between(floors[0], each) > _STRAIGHT for each in floors)
    return [lip for lip in lips if lip.height or not bends]


def _is_blocking_tip(contact: Contact, capsule: Capsule, direction: int, time: float) -> bool:
    """The end of a line stops a body as a wall does, although the line itself may be a floor."""
    face = contact.face
    if face.solid or face.collider.one_way or contact.normal.x * direction > -TOUCHING:
        return False
    ends = (Vec2(*each) for each in face.collider.points_at(time)[[0, -1]].tolist())
    at_a_tip = any((contact.point - end).length <= TOUCHING for end in ends)
    return at_a_tip and contact.point.y - capsule.position.y >= LIP * capsule.height


def _faces_body(contact: Contact, capsule: Capsule, direction: int) -> bool:
    if contact.face.solid:
        return contact.face.normal.x * direction < -TOUCHING
    return (contact.point.x - capsule.position.x) * direction > 0


def _is_buried(setup: Setup, contact: Contact) -> bool:
    """Is a solid's face covered from end to end, as those between tiles are?"""
    face, aside = contact.face, BESIDE * setup.scene.capsule.radius
    along = (face.b - face.a).unit() * min(_INSET * aside, (face.b - face.a).length / 2)
    spots = (face.a + along, (face.a + face.b) * 0.5, face.b - along)
    geometry = setup.world.geometry
    return face.solid and all(geometry.overlapping(POINT, each + face.normal * aside) for each in spots)


def _lip(setup: Setup, foot_x: float, top: Vec2, direction: int, before: Hit | None = None) -> Iterator[Lip]:
    capsule = setup.scene.capsule
    aside = direction * BESIDE * capsule.radius
    before = before or ground_beside(setup, Vec2(foot_x, top.y), -aside)
    beyond = ground_beside(setup, top, aside)
    if before is None or beyond is None or are_passing(setup, before.collider, beyond.collider, top):
        return
    if not all(is_walkable(setup, each.normal, each.collider) for each in (before, beyond)):
        return
    height = max(top.y, _height_at(beyond, top.x)) - _height_at(before, foot_x)
    if FLUSH < height < LIP * capsule.height - FLUSH:
        yield Lip(height, top, before.collider, beyond.collider)
    elif abs(height) <= FLUSH and before.collider is not beyond.collider:
        straight = angle_between(before.normal, beyond.normal) <= _STRAIGHT
        if straight and tilt(before.normal) <= _STEEPEST_SEAM:
            yield Lip(0.0, top, before.collider, beyond.collider)


def _height_at(ground: Hit, x: float) -> float:
    return ground.point.y - (x - ground.point.x) * ground.normal.x / ground.normal.y
