"""Moving a capsule so that it slides along what it meets, and never enters it."""

from collections.abc import Sequence
from typing import NamedTuple

from probe_studio.controllers.frame import FrameTracer
from probe_studio.physics.geometry import Geometry
from probe_studio.physics.resting import rest_near
from probe_studio.physics.sweep import Touch, stops_on_one_way, touches_of
from probe_studio.physics.tolerances import TOUCHING
from probe_studio.scene.body import Capsule
from probe_studio.scene.shape import POINT, Shape
from probe_studio.scene.vector import ANGLE_SLOP, DOWN, ORIGIN, Vec2, tilt

_MOST_SLIDES = 64
_MOST_PUSHES = 24
_PARALLEL = 1e-12  # The sine of an angle.
_SAME_CORNER = 1 - 1e-12  # The cosine of the angle between two normals.
_FLATTEST_SLIDE = 0.1  # The sine of a slope. The clamp follows nothing flatter for its whole distance.


class Slid(NamedTuple):
    position: Vec2
    touches: list[Touch]
    landed: bool = False  # It came down on ground that it did not touch at first.


def clip_motion(motion: Vec2, touches: Sequence[Touch]) -> Vec2:
    """The nearest thing to `motion` that enters nothing: all of it, its part along one contact, or none."""
    normals = [
        each.normal
        for each in touches
        if not each.collider.one_way or stops_on_one_way(each.collider, each.normal, motion)
    ]
    along = (motion - normal * motion.dot(normal) for normal in normals if motion.dot(normal) < 0)
    least = -_PARALLEL * motion.length
    return next(
        (each for each in (motion, *along) if all(each.dot(normal) >= least for normal in normals)), ORIGIN
    )


def without_climbing(motion: Vec2, touches: Sequence[Touch]) -> Vec2:
    """Pushing against what is too steep to walk up gets nowhere."""
    slopes = (each for each in touches if each.standable or (each.normal.y > 0 and not each.collider.one_way))
    against = (each for each in slopes if each.normal.x * motion.x < 0)
    return Vec2(0.0, motion.y) if any(not _walkable(each, touches) for each in against) else motion


def slide(world: FrameTracer, capsule: Capsule, motion: Vec2, *, limited: bool) -> Slid:
    position, touches, landed = capsule.position, touches_of(world.geometry, capsule), False
    for _ in range(_MOST_SLIDES):
        going = clip_motion(without_climbing(motion, touches) if limited else motion, touches)
        if going.length < TOUCHING / 10:
            break
        way = going.unit()
        gone = world.sweep(capsule.at(position), way, going.length)
        position, motion = position + way * gone, motion * (1 - gone / going.length)
        before, touches = touches, touches_of(world.geometry, capsule.at(position))
        if motion.y < 0 and _any_standable(touches) and not _any_standable(before):
            motion, landed = Vec2(motion.x, 0.0), True  # Or it would skid down a slope as it lands.
    return Slid(position, touches, landed)


def clamp_to_ground(world: FrameTracer, capsule: Capsule, drop: float) -> Slid:
    """Down by `drop`, following any wall in the way, until it meets ground."""
    position, floor, touches = (
        capsule.position,
        capsule.position.y - drop,
        touches_of(world.geometry, capsule),
    )
    for _ in range(_MOST_SLIDES):
        way = clip_motion(DOWN, touches).unit()
        if _any_standable(touches) or way.y >= 0 or position.y - floor < TOUCHING:
            break
        most = (position.y - floor) / max(-way.y, _FLATTEST_SLIDE)
        gone = world.sweep(capsule.at(position), way, most)
        position += way * gone
        touches = touches_of(world.geometry, capsule.at(position))
        if gone == most:
            break
    return Slid(position, touches)


def depenetrate(geometry: Geometry, capsule: Capsule) -> Vec2:
    """Out of whatever it overlaps, by the shortest way or else to the nearest rest above or below."""
    pushed = _pushed_out(geometry, capsule)
    if pushed is not None:
        return pushed
    rest = rest_near(geometry, capsule, capsule.position)
    return rest or capsule.position


def _pushed_out(geometry: Geometry, capsule: Capsule) -> Vec2 | None:
    if geometry.overlap(POINT, capsule.feet, one_way_too=False):
        return None
    for _ in range(_MOST_PUSHES):
        deepest = max(touches_of(geometry, capsule), key=lambda touch: touch.depth, default=None)
        if deepest is None or deepest.depth <= TOUCHING:
            return capsule.position
        if _is_run_through(geometry, capsule):
            break
        capsule = capsule.at(capsule.position + deepest.normal * deepest.depth)
    return None


def _is_run_through(geometry: Geometry, capsule: Capsule) -> bool:
    """Does a face cross the body's axis? Pushes from its two sides would then fight each other."""
    feet, head = capsule.centres[0], capsule.centres[-1]
    contacts = geometry.contacts(Shape((head - feet) * 0.5, 0.0), (head + feet) * 0.5, 0.0)
    return any(not each.face.collider.one_way for each in contacts)


def _any_standable(touches: Sequence[Touch]) -> bool:
    return any(touch.standable for touch in touches)


def _walkable(touch: Touch, touches: Sequence[Touch]) -> bool:
    """A step's corner is as walkable as its top, so that a low slope limit does not forbid stairs."""
    at_the_corner = (
        each for each in touches if each.normal.dot(touch.normal) >= _SAME_CORNER and each.standable
    )
    return any(
        min(tilt(each.normal), each.face_tilt) <= each.collider.slope_limit + ANGLE_SLOP
        for each in at_the_corner
    )
