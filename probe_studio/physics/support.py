"""What the feet would rest on, read from the geometry itself with no cast."""

import math
from typing import Literal, NamedTuple

import numpy as np

from probe_studio.physics.faces import AX, AY, BX, BY, ONE_WAY, OWNER, SOLID, looks_up
from probe_studio.physics.hit import Hit
from probe_studio.physics.vertical_queries import highest_touch, nearest_offsets
from probe_studio.physics.world import World
from probe_studio.scene.model import Floats
from probe_studio.scene.vector import DOWN, ORIGIN, Vec2, angle_between

Spot = Literal["face", "crest", "wedge", "ledge", "wall"]

TOUCHING = 1e-7  # Metres.
ROUNDING = 1e-4  # Metres. An overlap this shallow is a rounded position, not a sunk body.
_SAME_NORMAL = 1e-4  # Degrees.


class Contact(NamedTuple):
    hit: Hit  # With the normal from the point to the sphere's centre.
    face: Hit | None  # The same point with the face's own normal. None unless the face looks upwards.
    towards: Vec2  # From the point to the face's far end.
    inside_the_face: bool


class Support(NamedTuple):
    spot: Spot
    drop: float  # How far the feet move down to their first touch; negative when sunk.
    contact: Hit  # The contact that decides the spot.
    faces: tuple[Hit, ...] = ()  # The standable faces there, the one nearest the contact's normal first.
    opposite: Hit | None = None  # In a wedge, the contact on the other side.
    others: tuple[Hit, ...] = ()  # Except in a wedge, other points touched, and any wall through this one.


def find_support(world: World, feet: Vec2, radius: float) -> Support | None:
    """Where the feet first touch on their way straight down. None if they never do."""
    rows, heights = _faces_beneath(world, feet, radius)
    if not len(rows):
        return None
    centre = Vec2(feet.x, float(heights.max()))
    contacts = _contacts(world, centre, radius, feet.y - centre.y)
    hits = [contact.hit for contact in contacts]
    if len(contacts) == 1 and (only := contacts[0]).face and only.inside_the_face and _standable(only.face):
        return Support("face", only.hit.distance, only.hit, (only.face,))  # Nearly every spot.
    supports = [(contact, _standable_faces(contact, contacts)) for contact in contacts]

    def support(spot: Spot, contact: Hit, faces: list[Hit]) -> Support:
        faces = sorted(faces, key=lambda face: angle_between(face.normal, contact.normal))
        others = tuple(
            each.hit
            for each in contacts
            if (each.hit.point - contact.point).length > TOUCHING
            or (each.inside_the_face and not _standable(each.hit))
        )
        return Support(spot, contact.distance, contact, tuple(faces), others=others)

    every_face = [face for _, faces in supports for face in faces]
    for contact in contacts:
        if contact.face and contact.inside_the_face and _standable(contact.face):
            return support("face", contact.hit, [contact.face, *every_face])
    for contact, faces in supports:
        if len(faces) == 2:
            return support("crest", contact.hit, every_face)
    for right in (hit for hit in hits if hit.normal.x > 0):
        for left in (hit for hit in hits if hit.normal.x < 0 and right.normal.cross(hit.normal) > TOUCHING):
            return Support("wedge", right.distance, right, tuple(every_face), left)
    perches = [
        (contact.hit, faces)
        for contact, faces in supports
        if faces or all(_standable(other.hit) for other in _at_the_same_point(contact, contacts))
    ]
    if perches:
        return support("ledge", *max(perches, key=lambda perch: len(perch[1])))
    return support("wall", max(hits, key=lambda hit: hit.normal.y), [])


def ground_in_sight(world: World, feet: Vec2, radius: float) -> Hit | None:
    """The nearest standable face beneath that the feet would rest on if no wall held them up."""
    rows, heights = _faces_beneath(world, feet, radius)
    for row in np.argsort(-heights).tolist():
        centre = Vec2(feet.x, float(heights[row]))
        offset = Vec2(*nearest_offsets(rows[row, None], *centre)[0].tolist())
        contact = _contact(world, rows[row].tolist(), centre, offset, feet.y - centre.y)
        if contact.face and contact.inside_the_face and _standable(contact.face):
            seen = world.raycast((contact.hit.point.x, feet.y), DOWN)
            if seen and abs(seen.point.y - contact.hit.point.y) <= ROUNDING:
                return contact.face
    return None


def upward_normal(row: list[float]) -> Vec2 | None:
    """The normal of the side of a face that can be landed on, if it has one."""
    normal = Vec2(row[BY] - row[AY], row[AX] - row[BX]).unit()
    if normal.y < 0 and not row[SOLID]:
        normal = -normal
    return normal + (0.0, 0.0) if normal.y > 0 else None


def _faces_beneath(world: World, feet: Vec2, radius: float) -> tuple[Floats, Floats]:
    """The faces under the feet or sunk into from above, and the height of the centre resting on each."""
    rows = world._rows_in(feet.x - radius, -math.inf, feet.x + radius, feet.y)
    heights, offsets = highest_touch(rows, feet.x, radius), nearest_offsets(rows, *feet)
    depths = radius - np.hypot(offsets[:, 0], offsets[:, 1])
    sunk, possible = (depths > -TOUCHING) & (offsets[:, 1] < -TOUCHING), np.isfinite(heights)
    if np.count_nonzero(rows[:, ONE_WAY]):
        two_way = rows[:, ONE_WAY] == 0
        sunk, possible = sunk & (two_way | (depths <= ROUNDING)), possible & (two_way | looks_up(rows))
    beneath = possible & ((heights <= feet.y) | sunk)
    return rows.compress(beneath, axis=0), heights[beneath]


def _contacts(world: World, centre: Vec2, radius: float, drop: float) -> list[Contact]:
    pad = radius + TOUCHING
    rows = world._rows_in(centre.x - pad, centre.y - pad, centre.x + pad, centre.y + pad)
    offsets = nearest_offsets(rows, *centre)
    touching = (abs(np.hypot(offsets[:, 0], offsets[:, 1]) - radius) <= TOUCHING).nonzero()[0]
    touched = [(rows[at].tolist(), Vec2(*offsets[at].tolist())) for at in touching.tolist()]
    contacts = [
        _contact(world, row, centre, offset, drop)
        for row, offset in sorted(touched, key=lambda each: each[0][OWNER])
        if row[:2] != row[2:4]
    ]
    return [
        each for each in contacts if not each.hit.collider.one_way or (each.face and each.hit.normal.y > 0)
    ]


def _contact(world: World, row: list[float], centre: Vec2, offset: Vec2, drop: float) -> Contact:
    point, collider, normal = centre + offset, world._colliders[int(row[OWNER])], upward_normal(row)
    hit = Hit(point, ORIGIN - offset.unit(), drop, collider)
    face = normal and Hit(point, normal, drop, collider)
    inside = normal is not None and angle_between(normal, hit.normal) <= _SAME_NORMAL
    a, b = (row[AX], row[AY]), (row[BX], row[BY])
    far_end = Vec2(*(a if math.dist(a, point) >= math.dist(b, point) else b))
    return Contact(hit, face, (far_end - point).unit(), inside)


def _standable_faces(contact: Contact, contacts: list[Contact]) -> list[Hit]:
    """The topmost face on each side of a contact, if it can be stood on and the feet are not beside it."""
    here = _at_the_same_point(contact, contacts)
    sides = [[other for other in here if other.towards.x * side > 0] for side in (-1, 1)]
    tops = [max(side, key=lambda other: other.towards.y).face for side in sides if side]
    faces = [face for face in tops if face and _standable(face)]
    return faces if any(face.collider.can_stand_on(contact.hit.normal) for face in faces) else []


def _at_the_same_point(contact: Contact, contacts: list[Contact]) -> list[Contact]:
    return [other for other in contacts if math.dist(other.hit.point, contact.hit.point) <= TOUCHING]


def _standable(hit: Hit) -> bool:
    return hit.normal.y > 0 and hit.collider.can_stand_on(hit.normal)
