"""Moving a capsule so that it slides along what it meets, and never enters it."""

from collections.abc import Sequence
from typing import NamedTuple

from probe_studio.physics.resting import rest_near
from probe_studio.physics.sweep import TOUCHING, BodySweep, Touch, stops_on_one_way
from probe_studio.physics.world import World
from probe_studio.scene.model import Capsule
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


def slide(sweep: BodySweep, position: Vec2, motion: Vec2, *, limited: bool) -> Slid:
    touches, landed = sweep.touches(position), False
    for _ in range(_MOST_SLIDES):
        going = clip_motion(without_climbing(motion, touches) if limited else motion, touches)
        if going.length < TOUCHING / 10:
            break
        way = going.unit()
        gone = sweep.sweep(position, way, going.length)
        position, motion = position + way * gone, motion * (1 - gone / going.length)
        before, touches = touches, sweep.touches(position)
        if motion.y < 0 and _any_standable(touches) and not _any_standable(before):
            motion, landed = Vec2(motion.x, 0.0), True  # Or it would skid down a slope as it lands.
    return Slid(position, touches, landed)


def clamp_to_ground(sweep: BodySweep, position: Vec2, drop: float) -> Slid:
    """Down by `drop`, following any wall in the way, until it meets ground."""
    floor, touches = position.y - drop, sweep.touches(position)
    for _ in range(_MOST_SLIDES):
        way = clip_motion(DOWN, touches).unit()
        if _any_standable(touches) or way.y >= 0 or position.y - floor < TOUCHING:
            break
        most = (position.y - floor) / max(-way.y, _FLATTEST_SLIDE)
        gone = sweep.sweep(position, way, most)
        position += way * gone
        touches = sweep.touches(position)
        if gone == most:
            break
    return Slid(position, touches)


def clamp_travel(drop: float) -> float:
    return drop / _FLATTEST_SLIDE


def depenetrate(world: World, capsule: Capsule) -> Vec2:
    """Out of whatever it overlaps, by the shortest way or else to the nearest rest above or below."""
    position = capsule.position
    for _ in range(2):
        sweep = BodySweep(world, capsule.at(position), 2 * capsule.radius)
        buried = world._two_way_overlap(capsule.at(position).feet)
        for _ in range(0 if buried or sweep.is_run_through(position) else _MOST_PUSHES):
            deepest = max(sweep.touches(position), key=lambda touch: touch.depth, default=None)
            if deepest is None or deepest.depth <= TOUCHING:
                return position
            position += deepest.normal * deepest.depth
        position = rest_near(world, capsule, capsule.position) or capsule.position
    return position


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
