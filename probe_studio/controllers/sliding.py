"""Moving a capsule so that it slides along what it meets, and never enters it."""

import math
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from probe_studio.controllers.frame import FrameTracer
from probe_studio.physics.geometry import Geometry
from probe_studio.physics.resting import rest_near
from probe_studio.physics.sweep import (
    SQUEEZE,
    Touch,
    narrowed,
    overlapped_by,
    stops_on_one_way,
    sweep_body,
    touches_of,
)
from probe_studio.physics.tolerances import NOTICEABLE, TOUCHING
from probe_studio.scene.body import Capsule
from probe_studio.scene.shape import Shape
from probe_studio.scene.vector import ANGLE_SLOP, DOWN, ORIGIN, UP, Vec2, tilt

_MOST_SLIDES = 64
_MOST_PUSHES = 24
_PARALLEL = 1e-12  # The sine of an angle.
_SAME_CORNER = 1 - 1e-12  # The cosine of the angle between two normals.
_FLATTEST_SLIDE = 0.1  # The sine of a slope. The clamp follows nothing flatter for its whole distance.
_DEPTH, _STANDABLE = attrgetter("depth"), attrgetter("standable")


class SlideResult(NamedTuple):
    body: Capsule
    touches: list[Touch]
    landed: bool = False  # The body came down on ground that it did not touch at first.
    climbed: bool = False  # The body pushed against something that is over its slope limit.


def clip_motion(motion: Vec2, touches: Sequence[Touch]) -> Vec2:
    """The nearest thing to `motion` that enters nothing: all of it, its part along one contact, or none."""
    if not touches:
        return motion
    normals = [
        each.normal
        for each in touches
        if not each.collider.one_way or stops_on_one_way(each.collider, each.normal, motion)
    ]
    least = -_PARALLEL * motion.length
    if _clears_all(motion, normals, least):
        return motion
    for normal in normals:
        if (into := motion.dot(normal)) < 0 and _clears_all(along := motion - normal * into, normals, least):
            return along
    return ORIGIN


def _clears_all(motion: Vec2, normals: list[Vec2], least: float) -> bool:
    return not normals or min(map(motion.dot, normals)) >= least


def without_climbing(motion: Vec2, touches: Sequence[Touch]) -> Vec2:
    """Pushing against what is too steep to walk up gets nowhere."""
    for each in touches:
        is_slope = each.standable or (each.normal.y > 0 and not each.collider.one_way)
        if is_slope and each.normal.x * motion.x < 0 and not _walkable(each, touches):
            return Vec2(0.0, motion.y)
    return motion


def slide(world: FrameTracer, capsule: Capsule, motion: Vec2, *, limited: bool) -> SlideResult:
    landed, climbed = False, False
    body, touches = _fitted(world, capsule, capsule, motion)
    for _ in range(_MOST_SLIDES):
        allowed = without_climbing(motion, touches)
        going, climbed = clip_motion(allowed if limited else motion, touches), climbed or allowed != motion
        if (length := going.length) < TOUCHING / 10:
            break
        direction = going.unit()
        gone = world.sweep(body, direction, length)
        body = _moved(body, direction, gone)
        if gone == length:
            touches = world.touches(body)
            break
        before, motion = touches, motion * (1 - gone / length)
        body, touches = _fitted(world, capsule, body, motion)
        if motion.y < 0 and any_standable(touches) and not any_standable(before):
            motion, landed = Vec2(motion.x, 0.0), True  # A landing must not skid down a slope.
    return SlideResult(_centred(world, capsule, body), touches, landed, climbed)


def clamp_to_ground(world: FrameTracer, capsule: Capsule, drop: float) -> SlideResult:
    """Down by `drop`, following any wall in the way, until it meets ground."""
    floor = capsule.position.y - drop
    body, touches = _fitted(world, capsule, capsule, DOWN)
    for _ in range(_MOST_SLIDES):
        above = body.position.y - floor
        if (
            above < TOUCHING
            or any_standable(touches)
            or (direction := clip_motion(DOWN, touches).unit()).y >= 0
        ):
            break
        most = above / max(-direction.y, _FLATTEST_SLIDE)
        gone = world.sweep(body, direction, most)
        body, touches = _fitted(world, capsule, _moved(body, direction, gone), DOWN)
        if gone == most:
            break
    return SlideResult(_centred(world, capsule, body), touches)


def pinch(capsule: Capsule, touches: Sequence[Touch]) -> float:
    """How much too narrow a gap between two touched corners is. With a side free, it is infinite."""
    radius, left, right = capsule.parts[0].shape.radius, math.inf, math.inf
    for each in touches:
        overlap = radius * (1 - abs(each.normal.x)) + each.depth
        if each.normal.x < 0:
            left = min(left, overlap)
        elif each.normal.x > 0:
            right = min(right, overlap)
    return left + right


def fits_between(geometry: Geometry, capsule: Capsule, touches: Sequence[Touch], direction: Vec2) -> bool:
    """Is the body caught only on the lips of a gap of its own width, which it can pass going `direction`?"""
    if pinch(capsule, touches) > 2 * SQUEEZE and not (capsule.is_box and _only_on_corners(touches)):
        return False
    thin = narrowed(capsule)
    if clip_motion(direction, touches_of(geometry, thin)) == ORIGIN:
        return False
    hit = sweep_body(geometry, thin, direction, NOTICEABLE)[1]
    return hit is None or not capsule.is_box or not hit.normal.x  # A box may be in a V.


def _moved(body: Capsule, direction: Vec2, distance: float) -> Capsule:
    x, y = body.position
    return body.at((x + direction.x * distance, y + direction.y * distance))


def _only_on_corners(touches: Sequence[Touch]) -> bool:
    """A box's rounded corner would stand on an edge that it overlaps by no more than a rounding error."""
    beneath = [each for each in touches if each.normal.y > 0]
    return bool(beneath) and all(
        each.normal.x and abs(tilt(each.normal) - each.face_tilt) > ANGLE_SLOP for each in beneath
    )


def _fitted(world: FrameTracer, full: Capsule, body: Capsule, motion: Vec2) -> tuple[Capsule, list[Touch]]:
    """The body to sweep from here, and what it touches.

    Sliding from one lip of a gap of its own width to the other, a body would near the middle for ever. So
    it goes on a hair narrower.
    """
    touches = world.touches(body)
    if (
        motion.y
        and (len(touches) > 1 or body.is_box)  # Round feet are caught only between two.
        and body.parts == full.parts
        and fits_between(world.geometry, body, touches, UP if motion.y > 0 else DOWN)
    ):
        body = narrowed(body)
        touches = world.touches(body)
    return body, touches


def _centred(world: FrameTracer, full: Capsule, body: Capsule) -> Capsule:
    """The full body, once one that may have been narrowed has moved for it."""
    if body.parts == full.parts:
        return body
    return full.at(_pushed_out(world, full.at(body.position)) or body.position)


def depenetrate(world: FrameTracer, capsule: Capsule) -> Vec2:
    """Out of any overlap, by the shortest push or else to the nearest rest above or below."""
    pushed = _pushed_out(world, capsule)
    if pushed is not None:
        return pushed
    rest = rest_near(world.geometry, capsule, capsule.position)
    return rest or capsule.position


def is_crushed(world: FrameTracer, capsule: Capsule) -> bool:
    """Is a platform in the body, which no push can free?"""
    is_inside = any(each.motion and not each.one_way for each in overlapped_by(world.geometry, capsule))
    return is_inside and _pushed_out(world, capsule) is None


def _pushed_out(world: FrameTracer, capsule: Capsule) -> Vec2 | None:
    if world.geometry.is_in_solid(capsule.feet):
        return None
    for _ in range(_MOST_PUSHES):
        touches = world.touches(capsule)
        deepest = max(touches, key=_DEPTH) if touches else None
        if deepest is None or deepest.depth <= TOUCHING:
            return capsule.position
        if deepest.depth <= 2 * (SQUEEZE + TOUCHING) and pinch(capsule, touches) <= 2 * (SQUEEZE + TOUCHING):
            # The body is squeezed into a gap, so the two sides share the overlap.
            across = max(each.depth for each in touches if each.normal.x * deepest.normal.x <= 0)
            return capsule.position + deepest.normal * ((deepest.depth - across) / 2)
        if _is_pierced(world.geometry, capsule):
            break
        capsule = capsule.at(capsule.position + deepest.normal * deepest.depth)
    return None


def _is_pierced(geometry: Geometry, capsule: Capsule) -> bool:
    """Does a face cross the body's axis? Pushes from its two sides would then fight each other."""
    feet, head = capsule.centres[0], capsule.centres[-1]
    contacts = geometry.contacts(Shape((head - feet) * 0.5, 0.0), (head + feet) * 0.5, 0.0)
    return any(not each.face.collider.one_way for each in contacts)


def any_standable(touches: Sequence[Touch]) -> bool:
    return any(map(_STANDABLE, touches))


def _walkable(touch: Touch, touches: Sequence[Touch]) -> bool:
    """A step's corner is as walkable as its top, so that a low slope limit does not forbid stairs."""
    for each in touches:
        if each.standable and each.normal.dot(touch.normal) >= _SAME_CORNER:
            limit = each.collider.slope_limit + ANGLE_SLOP
            if tilt(each.normal) <= limit or each.face_tilt <= limit:
                return True
    return False
