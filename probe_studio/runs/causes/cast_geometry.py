"""How a frame's casts lie against the body and the true level. A `direction` is one of the four axes."""

import numpy as np

from probe_studio.physics.clearance import measure_clearance
from probe_studio.physics.hit import Hit
from probe_studio.physics.tolerances import ROUNDING, TOUCHING
from probe_studio.runs.causes.cast_records import CastFrame, CastRecord, touch_of
from probe_studio.runs.terrain import LIP
from probe_studio.scene.shape import POINT
from probe_studio.scene.vector import DOWN, Vec2

AIMED = 0.5  # The cosine of the widest angle at which a cast still goes a certain way.
_STEEPEST = 10.0  # A gradient. Anything steeper is a break in a surface.


def first_obstacle(frame: CastFrame) -> Hit | None:
    """What a straight move meets first, however little the body was already sunk. One-way tops count."""
    (shape, lift), motion = frame.body.hull, frame.motion
    shrink = min(measure_clearance(frame.geometry, frame.body).depth + frame.slop, 0.9 * min(shape.extent))
    if motion.length <= frame.slop:
        return None
    centre, direction = frame.body.position + (0.0, lift), motion.unit()
    for hit in frame.geometry.cast_all(shape.shrunk(shrink), centre, direction, motion.length):
        if not hit.collider.one_way or (hit.normal.y > 0 and motion.y < 0):
            # The body's own outline lies outside the shrunk one, and so meets it that much sooner.
            outward = hit.normal if shape.radius > shrink else Vec2(*np.sign(hit.normal).tolist())
            distance = hit.distance + shrink * outward.dot(hit.normal) / min(
                hit.normal.dot(direction), -TOUCHING
            )
            return hit._replace(point=hit.point - outward * shrink, distance=max(distance, 0.0))
    return None


def aimed_casts(frame: CastFrame, direction: Vec2) -> list[CastRecord]:
    """The casts that go that way, and the overlap tests on that side of the body."""
    shape, lift = frame.body.hull
    half, across = abs(shape.extent.dot(direction)), abs(shape.extent.cross(direction))

    def is_aimed(cast: CastRecord) -> bool:
        if not cast.is_overlap:
            return cast.direction.dot(direction) > AIMED
        offset = cast.origin - pose_at_cast(frame, cast) - (0.0, lift)
        in_line = abs(offset.cross(direction)) <= (across + frame.slop if direction.y else across * (1 - LIP))
        return in_line and offset.dot(direction) + cast_extent(cast, direction) > half / 2

    return list(filter(is_aimed, frame.casts))


def pose_at_cast(frame: CastFrame, cast: CastRecord) -> Vec2:
    """The end of the move, unless the cast is out of the body there and nearer to it at the start."""
    shape, lift = frame.body.hull
    offsets = [(cast.origin - pose - (0.0, lift), pose) for pose in (frame.end, frame.body.position)]
    if shape.is_near(offsets[0][0], frame.slop) and abs(offsets[1][0].x) >= abs(offsets[0][0].x):
        return frame.end
    return min(offsets, key=lambda each: each[0].length)[1]


def is_of_the_body(frame: CastFrame, cast: CastRecord) -> bool:
    """A cast of the body's own shape is more likely its move than its ground check."""
    return (cast.shape.extent - frame.body.hull.shape.extent).length <= frame.slop


def ground_under(frame: CastFrame) -> Hit | None:
    """What the feet would drop on from the frame's end. The distance is their gap."""
    body = frame.body.at(frame.end)
    clearance = measure_clearance(frame.geometry, body)
    shrink = min(clearance.depth + frame.slop, 0.9 * body.radius)
    hit = frame.geometry.cast(body.parts[0].shape.shrunk(shrink), body.feet, DOWN)
    return hit and hit._replace(distance=max(hit.distance - shrink, 0.0))


def stands(frame: CastFrame) -> bool:
    ground = ground_under(frame)
    return ground is not None and ground.distance <= LIP * frame.body.radius + frame.slop


def ends_on(frame: CastFrame, hit: Hit) -> bool:
    allowed = slope_allowance(frame, hit) + LIP * frame.body.radius + frame.slop
    return abs(frame.end.y - hit.point.y) <= allowed


def slope_allowance(frame: CastFrame, hit: Hit) -> float:
    """On a slope, the ground under one part of the body is higher than that under another."""
    return _gradient(hit, DOWN) * (frame.body.width + abs(frame.motion.x))


def start_inside(frame: CastFrame, cast: CastRecord) -> Hit | None:
    """The face that a cast starts behind, with the depth for its distance."""
    geometry, origin = frame.geometry, cast.origin
    if not (owners := geometry.overlapping(cast.shape, origin)):
        return None
    if around := geometry.overlapping(POINT, origin):
        outline = geometry.closest_point(origin, around[0])
        assert outline
        depth = outline.distance + min(cast.shape.extent)
        return outline._replace(normal=-outline.normal, distance=depth) if depth > TOUCHING else None
    depth = max((-each.gap for each in geometry.contacts(cast.shape, origin)), default=0.0)
    touch = touch_of(geometry, cast.shape, origin, [geometry.colliders[each] for each in owners])
    return touch._replace(distance=depth)


def is_one_surface(frame: CastFrame, near: Hit, far: Hit, direction: Vec2) -> bool:
    """Is `far` no further that way than their slopes, and a lip, account for?"""
    apart, gradient = far.point - near.point, max(_gradient(near, direction), _gradient(far, direction))
    return apart.dot(direction) <= gradient * abs(apart.cross(direction)) + LIP * frame.body.height


def _gradient(hit: Hit, direction: Vec2) -> float:
    gradient = abs(hit.normal.cross(direction)) / max(abs(hit.normal.dot(direction)), ROUNDING)
    return gradient if gradient < _STEEPEST else 0.0


def is_wall(frame: CastFrame, hit: Hit) -> bool:
    return not frame.is_floor(hit.normal, hit.collider)


def overhang(frame: CastFrame, cast: CastRecord) -> float:
    """How far a cast stands out of the body's side, at whichever end of the move that is less."""
    off_centre = min(abs(cast.origin.x - pose.x) for pose in (frame.body.position, frame.end))
    return off_centre + cast.shape.extent.x - frame.body.width / 2


def leading_edge(frame: CastFrame, soles: Vec2, direction: Vec2) -> float:
    """How far along `direction` the body's leading edge is, with its soles there."""
    shape, lift = frame.body.hull
    return (soles + (0.0, lift)).dot(direction) + abs(shape.extent.dot(direction))


def cast_tip(cast: CastRecord, direction: Vec2) -> float:
    return (
        cast.origin.dot(direction)
        + cast_extent(cast, direction)
        + cast.length * cast.direction.dot(direction)
    )


def cast_extent(cast: CastRecord, direction: Vec2) -> float:
    return cast.shape.half.x * abs(direction.x) + cast.shape.half.y * abs(direction.y) + cast.shape.radius
