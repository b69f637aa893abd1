"""What the feet would rest on, read from the geometry itself with no cast."""

import math
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from probe_studio.physics.faces import Contact, Faces
from probe_studio.physics.geometry import Geometry
from probe_studio.physics.hit import Hit
from probe_studio.physics.tolerances import CONTACT_SLOP, NOTICEABLE, ROUNDING, TOUCHING
from probe_studio.physics.vertical_queries import rest_heights
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Floats
from probe_studio.scene.shape import POINT, Shape
from probe_studio.scene.vector import DOWN, UP, Vec2, angle_between

Spot = Literal["face", "crest", "corner", "wedge", "ledge", "wall"]

_SAME_NORMAL = 1e-4  # Degrees.
_ONE_WAY_SLOP = 2.5 * NOTICEABLE  # Feet this far into a one-way top are on it, as if rounded to centimetres.
_DEEPER = 4  # Each band of the search for ground is this many times as deep as the last.


class _Footfall(NamedTuple):
    hit: Hit  # The hit's normal runs from the point to the feet.
    face: Hit | None  # The same point with the face's own normal. None unless the face looks upwards.
    towards: Vec2  # From the point to the face's far end.
    inside_face: bool
    span: list[float]  # The least and the greatest x of the face.


class Support(NamedTuple):
    spot: Spot
    drop: float  # How far the feet move down to their first touch; negative when sunk.
    contact: Hit  # The contact that decides the spot.
    faces: tuple[Hit, ...] = ()  # The standable faces there, the one nearest the contact's normal first.
    opposite: Hit | None = None  # In a wedge, the contact on the other side.
    others: tuple[Hit, ...] = ()  # Except in a wedge, other points touched, and any wall through this one.
    hold: float = math.inf  # How far in under a flat sole the ground that it touches reaches.


def find_support(geometry: Geometry, capsule: Capsule) -> Support | None:
    """Where the feet first touch on their way straight down. None if they never do."""
    feet, shape = capsule.feet, capsule.parts[0].shape
    nearest = next(_faces_beneath(geometry, feet, shape), None)
    if nearest is None:
        return None
    centre = Vec2(feet.x, max(nearest[1].tolist()))
    touched = (
        _footfall(each, feet.y - centre.y)
        for each in geometry.contacts(shape, centre)
        if each.gap >= -TOUCHING
    )
    contacts = [
        each for each in touched if not each.hit.collider.one_way or (each.face and each.hit.normal.y > 0)
    ]
    support = _support_among(contacts, flat=capsule.is_box)
    return support._replace(hold=_hold(contacts, support.spot, capsule)) if capsule.is_box else support


def _hold(contacts: list[_Footfall], spot: Spot, box: Capsule) -> float:
    def reach_under(left: float, right: float) -> float:
        return box.width / 2 - max(left - box.position.x, box.position.x - right, 0.0)

    beneath = [each for each in contacts if each.hit.normal.y > 0]
    if spot not in ("face", "corner"):
        return min((reach_under(*each.span) for each in beneath), default=0.0)
    faces = [each.span for each in beneath if each.face and _standable(each.face)]
    corners = [[each.hit.point.x] * 2 for each in beneath if _standable(each.hit)]
    return max(reach_under(*span) for span in faces + corners)


def _support_among(contacts: list[_Footfall], *, flat: bool) -> Support:
    hits = [contact.hit for contact in contacts]
    if len(contacts) == 1 and (only := contacts[0]).face and only.inside_face and _standable(only.face):
        return Support("face", only.hit.distance, only.hit, (only.face,))  # Nearly every spot.
    supports = [(contact, _standable_faces(contact, contacts)) for contact in contacts]

    def support(spot: Spot, contact: Hit, faces: list[Hit]) -> Support:
        faces = sorted(faces, key=lambda face: angle_between(face.normal, contact.normal))
        others = tuple(
            each.hit
            for each in contacts
            if (each.hit.point - contact.point).length > TOUCHING
            or (each.inside_face and not _standable(each.hit))
        )
        return Support(spot, contact.distance, contact, tuple(faces), others=others)

    every_face = [face for _, faces in supports for face in faces]
    for contact in contacts:
        if contact.face and contact.inside_face and _standable(contact.face):
            return support("face", contact.hit, [contact.face, *every_face])
    for contact in contacts if flat else ():
        if angle_between(contact.hit.normal, UP) <= _SAME_NORMAL:
            return support("corner", contact.hit, [contact.hit, *every_face])
    for contact, faces in supports:
        if len(faces) == 2:
            return support("crest", contact.hit, every_face)
    for right in (hit for hit in hits if hit.normal.x > 0):
        for left in (hit for hit in hits if hit.normal.x < 0 and right.normal.cross(hit.normal) > TOUCHING):
            return Support("wedge", right.distance, right, tuple(every_face), left)
    perches = [
        (contact.hit, faces)
        for contact, faces in supports
        if faces or all(_standable(other.hit) for other in _at_same_point(contact, contacts))
    ]
    if perches:
        return support("ledge", *max(perches, key=lambda perch: len(perch[1])))
    return support("wall", max(hits, key=lambda hit: hit.normal.y), [])


def ground_in_sight(geometry: Geometry, capsule: Capsule, within: float = math.inf) -> Hit | None:
    """The nearest standable face beneath that the feet would rest on if no wall held them up."""
    feet, shape = capsule.feet, capsule.parts[0].shape
    for faces, heights in _faces_beneath(geometry, feet, shape):
        for row in np.argsort(-heights)[: np.count_nonzero(np.isfinite(heights))]:
            height = heights[row].item()
            if feet.y - height > within:
                return None
            contact = _footfall(faces.contact(row, shape, (feet.x, height)), feet.y - height)
            if contact.face and contact.inside_face and _standable(contact.face):
                seen = geometry.cast(POINT, (contact.hit.point.x, feet.y), DOWN)
                if seen and abs(seen.point.y - contact.hit.point.y) <= ROUNDING:
                    return contact.face
    return None


def _faces_beneath(geometry: Geometry, feet: Vec2, shape: Shape) -> Iterator[tuple[Faces, Floats]]:
    """Ever deeper bands of faces, with their `rest_heights`. A face's height is finite in one band only.

    The first band nearly always answers, so the cost does not grow with the depth of the level.
    """
    width, up = shape.extent
    slop = min(_ONE_WAY_SLOP, min(width, up) / 10)
    # Feet that are flush with the side of a tower would otherwise meet every floor of it, and rest on none.
    left, right = feet.x - width + CONTACT_SLOP, feet.x + width - CONTACT_SLOP
    depth, highest = up / 2, math.inf
    while highest > -math.inf:
        lowest = feet.y - depth if feet.y - depth > geometry.bottom else -math.inf
        faces = geometry.faces_near((left, lowest - up - ROUNDING), (right, feet.y))
        heights = rest_heights(faces, shape, feet, slop)
        if highest < math.inf:
            heights[heights > highest] = -math.inf
        if max(heights.tolist(), default=lowest) > lowest:
            heights[heights <= lowest] = -math.inf
            yield faces, heights
        depth, highest = depth * _DEEPER, lowest


def _footfall(contact: Contact, drop: float) -> _Footfall:
    _, point, normal, face = contact
    face_normal, hit = face.normal, Hit(point, normal, drop, face.collider)
    upward = Hit(point, face_normal, drop, face.collider) if face_normal.y > 0 else None
    inside = upward is not None and angle_between(face_normal, normal) <= _SAME_NORMAL
    far_end = face.a if math.dist(face.a, point) >= math.dist(face.b, point) else face.b
    return _Footfall(hit, upward, (far_end - point).unit(), inside, sorted((face.a.x, face.b.x)))


def _standable_faces(contact: _Footfall, contacts: list[_Footfall]) -> list[Hit]:
    """The topmost face on each side of a contact, if it can be stood on and the feet are not beside it."""
    here = _at_same_point(contact, contacts)
    sides = [[other for other in here if other.towards.x * side > 0] for side in (-1, 1)]
    tops = [max(side, key=lambda other: other.towards.y).face for side in sides if side]
    faces = [face for face in tops if face and _standable(face)]
    return faces if any(face.collider.can_stand_on(contact.hit.normal) for face in faces) else []


def _at_same_point(contact: _Footfall, contacts: list[_Footfall]) -> list[_Footfall]:
    return [other for other in contacts if math.dist(other.hit.point, contact.hit.point) <= TOUCHING]


def _standable(hit: Hit) -> bool:
    return hit.normal.y > 0 and hit.collider.can_stand_on(hit.normal)
