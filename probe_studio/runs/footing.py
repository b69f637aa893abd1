"""What the terrain is like at the feet: whether it runs on or ends, and its lips and seams."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from probe_studio.controllers.step import Setup
from probe_studio.physics.faces import Contact
from probe_studio.physics.hit import Hit
from probe_studio.physics.tolerances import TOUCHING
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Collider
from probe_studio.scene.shape import POINT
from probe_studio.scene.vector import ANGLE_SLOP, DOWN, UP, Vec2, angle_between, tilt

LIP = 0.1  # Of the body's height. Anything higher is a real step, up or down.
_BESIDE = 0.01  # Radii. A ray this far from a corner finds the ground on that side of it.
_INSET = 3.0  # Times that. The tile of a slope covers its neighbour with a thin tip.
_WALL_REACH = 0.1  # Radii. A wall that is this near may be what stopped the body.
_LEVEL = 100 * TOUCHING  # Two tops that differ by less make a seam, and no lip.
_STRAIGHT = 1.0  # Degrees.
_STEEPEST_SEAM = 46.0  # Degrees. On a steeper slope, the slope itself may stop a body.
_GODOT_ALLOWANCE = math.degrees(0.01)


class Lip(NamedTuple):
    """Where the ground goes on a little higher. A seam is a lip of no height, between two colliders."""

    height: float
    at: Vec2  # Its top corner.
    before: Collider
    beyond: Collider


def floor_limit(setup: Setup, collider: Collider) -> float:
    """The steepest tilt that is ground to this character, in degrees."""
    own = setup.arguments.get("floor_max_angle")
    return collider.stand_angle if own is None else float(own) + _GODOT_ALLOWANCE


def is_floor(setup: Setup, normal: Vec2, collider: Collider) -> bool:
    return normal.y > 0 and tilt(normal) <= floor_limit(setup, collider) + ANGLE_SLOP


def beneath(setup: Setup, position: Vec2, depth: float = 0.0) -> Hit | None:
    """What the feet would drop on, even if they are sunk by `depth`."""
    capsule = setup.scene.capsule.at(position)
    shrink = min(depth + _BESIDE * capsule.radius, 0.9 * capsule.radius)
    return setup.world.geometry.cast(capsule.parts[0].shape.shrunk(shrink), capsule.feet, DOWN)


def ground_beside(setup: Setup, point: Vec2, across: float) -> Hit | None:
    """The ground `across` from a point, from a lip's height downwards. None in a wall or over nothing."""
    origin, geometry = point + (across, LIP * setup.scene.capsule.height), setup.world.geometry
    return None if geometry.overlapping(POINT, origin) else geometry.cast(POINT, origin, DOWN)


def has_ended(setup: Setup, hits: Sequence[Hit | None], way: int) -> bool:
    """Is there a ledge, a gap or too steep a descent among the spots that a body has passed over?"""
    capsule, geometry = setup.scene.capsule, setup.world.geometry
    profile: list[Hit] = []
    for place, hit in enumerate(hits, 1):
        if hit is None:
            return True
        profile.append(_level_at_a_corner(setup, hit))
        # The second ray tells a slope from the bevel of a ledge.
        for across in (_BESIDE * capsule.radius, capsule.width / 2)[: 1 + (place == len(hits))]:
            origin = hit.point + (way * across, LIP * capsule.height)
            if geometry.overlapping(POINT, origin):
                break
            ground = geometry.cast(POINT, origin, DOWN)
            if ground is None:
                return True
            descends = ground.normal.x * way > 0
            if descends and not is_floor(setup, ground.normal, ground.collider):
                return True
            profile.append(ground)
            if not descends:
                break
    return any(_breaks_between(setup, *pair) for pair in pairwise(profile))


def _breaks_between(setup: Setup, upper: Hit, lower: Hit) -> bool:
    """Is there a step down? The slopes at two spots may account for one, so the way between is halved."""
    capsule, across = setup.scene.capsule, lower.point.x - upper.point.x
    if upper.point.y - lower.point.y < LIP * capsule.height:
        return False
    if _sheer_drop(upper, lower) >= LIP * capsule.height:
        return True
    middle = ground_beside(setup, upper.point, across / 2) if abs(across) > _LEVEL else None
    if middle is None:
        return False
    too_steep = middle.normal.x * across > 0 and not is_floor(setup, middle.normal, middle.collider)
    if too_steep and is_floor(setup, upper.normal, upper.collider):
        return True
    return _breaks_between(setup, upper, middle) or _breaks_between(setup, middle, lower)


def is_a_step_down(setup: Setup, start: Vec2, end: Vec2) -> bool:
    """Is the ground under `end` lower than that under `start`, by more than their slopes account for?"""
    upper, lower = beneath(setup, start), beneath(setup, end)
    if upper is None or lower is None:
        return False
    return _sheer_drop(_level_at_a_corner(setup, upper), _level_at_a_corner(setup, lower)) > _LEVEL


def _level_at_a_corner(setup: Setup, hit: Hit) -> Hit:
    return hit if setup.world.geometry.face_at(hit) else hit._replace(normal=UP)


def _sheer_drop(first: Hit, second: Hit) -> float:
    """How much lower the second is than the steeper of their slopes accounts for."""
    slope = max(abs(each.normal.x) / max(each.normal.y, TOUCHING) for each in (first, second))
    return first.point.y - second.point.y - slope * abs(second.point.x - first.point.x)


def stands_flush(setup: Setup, position: Vec2, seam: Lip) -> bool:
    """Do the feet rest on the plane of a seam, and not on a corner that they are climbing?"""
    radius, under = setup.scene.capsule.radius, beneath(setup, position)
    ground = ground_beside(setup, seam.at, _BESIDE * radius)
    if under is None or ground is None or under.distance > radius / 2:
        return False
    return angle_between(under.normal, ground.normal) <= _STRAIGHT


def lip_against(setup: Setup, position: Vec2, way: int, margin: float) -> Lip | None:
    """The highest lip or seam within `margin` of the front of the feet, if nothing else is in the way."""
    capsule = setup.scene.capsule.at(position)
    feet = capsule.parts[0].shape
    front = position.x + way * (feet.half.x - margin)

    def is_met(lip: Lip) -> bool:
        offset = lip.at - capsule.feet
        outside = math.hypot(max(abs(offset.x) - feet.half.x, 0), max(abs(offset.y) - feet.half.y, 0))
        return (lip.at.x - front) * way >= 0 and outside <= feet.radius + margin

    lips = filter(is_met, _lips(setup, capsule, way, margin + _WALL_REACH * capsule.radius))
    return max(lips, key=lambda lip: lip.height, default=None)


def lips_around(setup: Setup, position: Vec2, way: int, margin: float) -> list[Lip]:
    """Those of the faces within `margin` of the body, nearest first. With a wall there, it gives none."""
    lips = _lips(setup, setup.scene.capsule.at(position), way, margin)
    return sorted(lips, key=lambda lip: (lip.at - position).length)


def _lips(setup: Setup, capsule: Capsule, way: int, margin: float) -> list[Lip]:
    (shape, lift), geometry = capsule.hull, setup.world.geometry
    contacts = geometry.contacts(shape, capsule.position + (0.0, lift), margin)
    lips: list[Lip] = []
    floors: list[Vec2] = []
    for contact in contacts:
        face = contact.face
        if _is_a_tip_in_the_way(contact, capsule, way):
            return []
        if _is_walkable(setup, face.normal, face.collider):
            top = min(face.a, face.b, key=lambda end: end.x * way)
            if not geometry.overlapping(POINT, (face.a + face.b) * 0.5 + face.normal * _LEVEL):
                floors.append(face.normal)
                lips += _lip(setup, top.x, top, way)
        elif _faces_the_body(contact, capsule, way) and not _is_buried(setup, contact):
            foot, top = sorted((face.a, face.b), key=lambda end: end.y)
            found = list(_lip(setup, min(foot.x * way, top.x * way) * way, top, way))
            if not (found or face.collider.one_way):
                return []
            lips += found
    bends = any(angle_between(floors[0], each) > _STRAIGHT for each in floors)
    return [lip for lip in lips if lip.height or not bends]


def _is_walkable(setup: Setup, normal: Vec2, collider: Collider) -> bool:
    limited = setup.controller.takes_the_player and setup.scene.player.slope_limiting
    over = limited and tilt(normal) > collider.slope_limit + ANGLE_SLOP
    return is_floor(setup, normal, collider) and not over


def _is_a_tip_in_the_way(contact: Contact, capsule: Capsule, way: int) -> bool:
    """The end of a line stops a body as a wall does, although the line itself may be a floor."""
    face = contact.face
    if face.solid or face.collider.one_way or contact.normal.x * way > -TOUCHING:
        return False
    ends = (Vec2(*each) for each in face.collider.points[[0, -1]].tolist())
    at_a_tip = any((contact.point - end).length <= TOUCHING for end in ends)
    return at_a_tip and contact.point.y - capsule.position.y >= LIP * capsule.height


def _faces_the_body(contact: Contact, capsule: Capsule, way: int) -> bool:
    if contact.face.solid:
        return contact.face.normal.x * way < -TOUCHING
    return (contact.point.x - capsule.position.x) * way > 0


def _is_buried(setup: Setup, contact: Contact) -> bool:
    """Is a solid's face covered from end to end, as those between tiles are?"""
    face, aside = contact.face, _BESIDE * setup.scene.capsule.radius
    along = (face.b - face.a).unit() * min(_INSET * aside, (face.b - face.a).length / 2)
    spots = (face.a + along, (face.a + face.b) * 0.5, face.b - along)
    geometry = setup.world.geometry
    return face.solid and all(geometry.overlapping(POINT, each + face.normal * aside) for each in spots)


def _lip(setup: Setup, foot_x: float, top: Vec2, way: int) -> Iterator[Lip]:
    capsule = setup.scene.capsule
    aside = way * _BESIDE * capsule.radius
    before, beyond = ground_beside(setup, Vec2(foot_x, top.y), -aside), ground_beside(setup, top, aside)
    if not (
        before
        and beyond
        and all(_is_walkable(setup, each.normal, each.collider) for each in (before, beyond))
    ):
        return
    height = max(top.y, _height_at(beyond, top.x)) - _height_at(before, foot_x)
    if _LEVEL < height < LIP * capsule.height - _LEVEL:
        yield Lip(height, top, before.collider, beyond.collider)
    elif abs(height) <= _LEVEL and before.collider is not beyond.collider:
        straight = angle_between(before.normal, beyond.normal) <= _STRAIGHT
        if straight and tilt(before.normal) <= _STEEPEST_SEAM:
            yield Lip(0.0, top, before.collider, beyond.collider)


def _height_at(ground: Hit, x: float) -> float:
    return ground.point.y - (x - ground.point.x) * ground.normal.x / ground.normal.y
