"""Which of a frame's casts is at fault, and how. Each is held against the same cast through the true level.

Nothing here knows the code that made the casts, so a reason says only what a cast did and what was there.
"""

import math
from collections.abc import Callable, Iterable

import numpy as np

from probe_studio.physics.clearance import measure_clearance
from probe_studio.physics.hit import Hit
from probe_studio.physics.tolerances import NOTICEABLE, ROUNDING, TOUCHING
from probe_studio.runs.causes.cast_records import CastFrame, CastRecord, touch_of
from probe_studio.runs.causes.reasons import Reason, reason
from probe_studio.runs.terrain import LIP
from probe_studio.scene.shape import POINT
from probe_studio.scene.vector import DOWN, UP, Vec2, tilt

_AIMED = 0.5  # The cosine of the widest angle at which a cast still goes a certain way.
_STEEPEST = 10.0  # A gradient. Anything steeper is a break in a surface.
# Of several casts that went wrong, the one whose code comes first here is blamed, and then the nearest miss.
_ORDER = (
    *("cast-hits-other", "cast-passes-through", "cast-hits-one-way", "cast-starts-inside", "cast-too-wide"),
    *("cast-starts-beyond", "cast-hits-wall", "cast-hits-floor", "cast-grazes"),
    *("cast-short", "cast-beside", "cast-aside"),
    *("cast-too-far", "cast-believed", "cast-unheeded"),
)


def diagnose(kind: str, frame: CastFrame) -> Reason | None:
    """The fault behind that kind of event. None if the casts do not show it."""
    match kind:
        case "lost-ground" | "flicker" | "false-air":
            return missed_ground(frame)
        case "false-ground":
            return false_ground(frame)
        case "overlap" | "passes-through" | "fell-out":
            return missed_obstacle(frame)
        case "snap":
            return jolt(frame)
        case "blocked" | "false-wall" if frame.move:
            return stopped(frame, Vec2(frame.move, 0.0))
        case "stuck":
            return hang(frame)
        case "jump-refused":
            return stopped(frame, UP) or (jolt(frame) if frame.grounded else missed_ground(frame))
    return None


def missed_ground(frame: CastFrame) -> Reason | None:
    ground = _ground(frame)
    if frame.grounded or ground is None:
        return None
    fault = _missed(frame, ground, DOWN, lambda hit: True)
    if fault is None or fault.code not in ("no-cast", "cast-unheeded"):
        return fault
    if fault.code == "no-cast" or _is_body(frame, fault.values["cast"]):
        # A ray that goes up from the feet and ends within the body can only be meant to go down.
        for cast in _aimed(frame, UP):
            if cast.is_ray and _tip(cast, UP) < _pose_of(frame, cast).y + frame.body.height / 2:
                return reason("cast-points-up", cast=cast, collider=ground.collider)
    return fault if fault.code == "no-cast" else Reason("cast-refused", fault.values)


def hang(frame: CastFrame) -> Reason | None:
    if _stands(frame) and not frame.grounded:
        return missed_ground(frame)
    # A body that is wedged has casts that rightly hit its sides, and others that find a floor far below.
    fault = false_ground(frame) if frame.grounded else stopped(frame, DOWN)
    innocent = ("cast-too-far", "cast-believed", "" if frame.grounded else "cast-hits-wall")
    return None if fault and fault.code in innocent else fault


def missed_obstacle(frame: CastFrame) -> Reason | None:
    """Why the casts let the body into the first thing that was in its way."""
    obstacle = first_obstacle(frame)
    if obstacle is None:
        return None
    (across, up), normal = frame.motion, obstacle.normal
    sideways = across * normal.x < up * normal.y
    way = Vec2(math.copysign(1, across), 0.0) if sideways else Vec2(0.0, math.copysign(1, up))
    edge = _edge(frame, frame.end, way)
    return _missed(frame, obstacle, way, lambda hit: hit.point.dot(way) < edge - frame.slop)


def first_obstacle(frame: CastFrame) -> Hit | None:
    """What a straight move meets first, however little the body was already sunk. One-way tops count."""
    (shape, lift), motion = frame.body.hull, frame.motion
    shrink = min(measure_clearance(frame.geometry, frame.body).depth + frame.slop, 0.9 * min(shape.extent))
    if motion.length <= frame.slop:
        return None
    centre, way = frame.body.position + (0.0, lift), motion.unit()
    for hit in frame.geometry.cast_all(shape.shrunk(shrink), centre, way, motion.length):
        if not hit.collider.one_way or (hit.normal.y > 0 and motion.y < 0):
            # The body's own outline lies outside the shrunk one, and so meets it that much sooner.
            outward = hit.normal if shape.radius > shrink else Vec2(*np.sign(hit.normal).tolist())
            distance = hit.distance + shrink * outward.dot(hit.normal) / min(hit.normal.dot(way), -TOUCHING)
            return hit._replace(point=hit.point - outward * shrink, distance=max(distance, 0.0))
    return None


def false_ground(frame: CastFrame) -> Reason | None:
    if not frame.grounded:
        return None
    aimed, ground = _aimed(frame, DOWN), _ground(frame)
    if not any(cast.hit for cast in aimed):
        hits = [(cast, cast.hit) for cast in frame.casts if cast.hit]
        if not all(_is_wall(frame, hit) for _, hit in hits):
            return None
        if hits:
            return _first(frame, (_hits_wall(*each) for each in hits))
        return reason("flag-without-hit", cast=aimed[-1] if aimed else None)
    return _first(frame, (_false_hit(frame, each, DOWN) or _too_far(frame, each, ground) for each in aimed))


def stopped(frame: CastFrame, way: Vec2) -> Reason | None:
    """The cast whose hit keeps the body from going that way, although nothing there should."""
    found: list[Reason | None] = []
    for cast in _aimed(frame, way):
        if (hit := cast.hit) is None:
            continue
        gap = hit.point.dot(way) - _edge(frame, frame.end, way)
        if fault := _false_hit(frame, cast, way):
            found.append(fault)
        elif way.x and frame.is_floor(hit.normal, hit.collider) and gap < frame.body.width:
            found.append(reason("cast-hits-floor", cast=cast, collider=hit.collider, tilt=tilt(hit.normal)))
        elif way.x and (under := frame.end.y - hit.point.y) >= -frame.slop and gap < frame.body.width:
            found.append(reason("cast-grazes", cast=cast, collider=hit.collider, by=max(under, 0.0)))
        elif gap > LIP * frame.body.radius and cast.length < math.inf:
            found.append(_reaches(frame, cast, hit, way))
    return _first(frame, found)


def jolt(frame: CastFrame) -> Reason | None:
    """The cast whose hit the body was put on, from above or from beneath."""
    start, found = frame.body.position, list[Reason | None]()
    for cast in _aimed(frame, DOWN):
        if (hit := cast.hit) is None or not _ends_on(frame, hit):
            continue
        drop = frame.rise - frame.motion.y
        if fault := _false_hit(frame, cast, DOWN, start):
            found.append(fault)
        elif drop < -NOTICEABLE and hit.point.y > start.y:
            return reason("cast-lifts", cast=cast, collider=hit.collider, lift=frame.motion.y)
        elif (
            LIP * frame.body.radius < drop <= hit.distance + max(cast.shape.extent) + frame.rise + frame.slop
        ):
            rise = frame.rise if frame.rise > 0 else None
            length = cast.length if 0 < cast.length < math.inf else None
            return reason("cast-pulls", cast=cast, collider=hit.collider, length=length, drop=drop, rise=rise)
    return _first(frame, found)


def _missed(frame: CastFrame, target: Hit, way: Vec2, counts: Callable[[Hit], bool]) -> Reason | None:
    """`counts` tells whether a hit on the target's surface would have been enough."""
    aimed = _aimed(frame, way) or [
        each
        for each in frame.casts
        if each.length and each.direction.dot(way) > TOUCHING and each.direction.dot(target.normal) < 0
    ]
    if not aimed:
        gap = target.distance if target.distance > NOTICEABLE else None
        return reason("no-cast", way=way, collider=target.collider, gap=gap)
    outcomes = [_outcome(frame, cast, target, way, counts) for cast in aimed]
    found = [each.values["cast"] for each in outcomes if each.code == "cast-unheeded"]

    def is_excused(outcome: Reason) -> bool:
        """One of a row of casts may miss, if another of that row has found the surface within its reach."""
        cast = outcome.values["cast"]
        return outcome.code in ("cast-short", "cast-beside") and any(
            (each.label, each.shape) == (cast.label, cast.shape)
            and each.hit.point.dot(way) <= _tip(cast, way)
            for each in found
        )

    return _first(frame, (each for each in outcomes if not is_excused(each)))


def _outcome(
    frame: CastFrame, cast: CastRecord, target: Hit, way: Vec2, counts: Callable[[Hit], bool]
) -> Reason:
    geometry, hit, collider = frame.geometry, cast.hit, target.collider
    direction, inside = way if cast.is_overlap else cast.direction, _start_inside(frame, cast)
    if hit and (other := _hits_other(frame, cast, hit)):
        return other
    if inside and cast.is_overlap and not hit:
        return reason("cast-passes-through", cast=cast, collider=inside.collider)
    blinded = inside and (cast.is_ray or inside.collider is collider or (hit and not hit.distance))
    if inside and blinded and not cast.is_overlap:
        return _starts_inside(cast, inside)
    if hit and way == DOWN and _is_wall(frame, hit) and not _is_wall(frame, target):
        return _hits_wall(cast, hit)
    met = hit or geometry.cast(cast.shape, cast.origin, direction)
    past = (cast.origin - target.point).dot(way)
    behind = geometry.cast_all(cast.shape, cast.origin, -direction, past) if past > 0 else []
    if any(each.collider is collider for each in behind):
        return reason("cast-starts-beyond", cast=cast, collider=collider, step=frame.motion.length)
    aside = abs((target.point - cast.origin).cross(direction)) - _extent(cast, Vec2(direction.y, direction.x))
    if met is None or not _is_one_surface(frame, target, met, way):
        level = cast.origin + direction * (target.point - cast.origin).dot(direction)
        near = geometry.contacts(POINT, level, (target.point - level).length)
        gaps = [each.gap for each in near if abs(each.face.normal.dot(way)) > _AIMED]
        by = min(gaps) - _extent(cast, Vec2(direction.y, direction.x)) if gaps else aside
        return reason("cast-beside", cast=cast, collider=collider, by=max(by, 0.0))
    if not counts(met) and aside > 0:
        return reason("cast-aside", cast=cast, collider=collider, by=aside)
    if hit:
        return reason(
            "cast-unheeded", cast=cast, collider=hit.collider, tilt=tilt(hit.normal), by=hit.distance
        )
    if met.distance < cast.length - frame.slop:
        return reason("cast-passes-through", cast=cast, collider=met.collider)
    length, by = cast.length or None, met.distance - cast.length
    return reason(
        "cast-short", cast=cast, collider=met.collider, length=length, distance=met.distance, way=way, by=by
    )


def _false_hit(frame: CastFrame, cast: CastRecord, way: Vec2, soles: Vec2 | None = None) -> Reason | None:
    """What is wrong with a hit, however near it is. A one-way top counts only under `soles`."""
    if (hit := cast.hit) is None:
        return None
    if other := _hits_other(frame, cast, hit):
        return other
    inside = None if hit.distance else _start_inside(frame, cast)
    hit = inside or hit
    over_soles = hit.point.y - (soles or frame.end).y - _slope_allowance(frame, hit) > NOTICEABLE
    if hit.collider.one_way and (over_soles or way != DOWN or (inside and not cast.is_overlap)):
        return reason("cast-hits-one-way", cast=cast, collider=hit.collider)
    off_floor = way == DOWN and _is_wall(frame, hit)
    if off_floor and _overhang(frame, cast) > frame.slop and not (inside and cast.is_ray):
        return _too_wide(frame, cast, hit)
    if inside and not (cast.is_overlap and way == DOWN):
        return _starts_inside(cast, inside)
    return _hits_wall(cast, hit) if off_floor else None


def _too_far(frame: CastFrame, cast: CastRecord, ground: Hit | None) -> Reason | None:
    if (hit := cast.hit) is None:
        return None
    if _overhang(frame, cast) > frame.slop and not (ground and _is_one_surface(frame, hit, ground, DOWN)):
        return _too_wide(frame, cast, hit)
    gap = frame.end.y - hit.point.y
    if gap <= NOTICEABLE:
        return None
    if cast.length < math.inf:
        return _reaches(frame, cast, hit, DOWN)
    # The code behind an endless cast has a limit of its own, which no record shows.
    return reason("cast-believed", cast=cast, collider=hit.collider, by=gap)


def _reaches(frame: CastFrame, cast: CastRecord, hit: Hit, way: Vec2) -> Reason:
    """The reach is from where the body was as the cast was made, which is taken to be its nearer pose."""
    pose = _pose_of(frame, cast)
    edge = _edge(frame, pose, way)
    reach, gap = _tip(cast, way) - edge, hit.point.dot(way) - edge
    return reason("cast-too-far", cast=cast, collider=hit.collider, reach=reach, by=gap, way=way)


def _too_wide(frame: CastFrame, cast: CastRecord, hit: Hit) -> Reason:
    return reason("cast-too-wide", cast=cast, collider=hit.collider, by=_overhang(frame, cast))


def _starts_inside(cast: CastRecord, inside: Hit) -> Reason:
    blind = cast.hit is None or cast.hit.distance > 0
    return reason(
        "cast-starts-inside", cast=cast, collider=inside.collider, depth=inside.distance, blind=blind
    )


def _hits_wall(cast: CastRecord, hit: Hit) -> Reason:
    return reason("cast-hits-wall", cast=cast, collider=hit.collider, tilt=tilt(hit.normal))


def _hits_other(frame: CastFrame, cast: CastRecord, hit: Hit) -> Reason | None:
    known = any(hit.collider is each for each in frame.geometry.colliders)
    return None if known else reason("cast-hits-other", cast=cast, by=hit.distance)


def _first(frame: CastFrame, faults: Iterable[Reason | None]) -> Reason | None:
    def rank(fault: Reason) -> tuple[int, bool, float]:
        return _ORDER.index(fault.code), _is_body(frame, fault.values["cast"]), fault.values.get("by", 0.0)

    return min(filter(None, faults), key=rank, default=None)


def _is_body(frame: CastFrame, cast: CastRecord) -> bool:
    """A cast of the body's own shape is more likely its move than its ground check."""
    return (cast.shape.extent - frame.body.hull.shape.extent).length <= frame.slop


def _aimed(frame: CastFrame, way: Vec2) -> list[CastRecord]:
    """The casts that go that way, and the overlap tests on that side of the body."""
    shape, lift = frame.body.hull
    half, across = abs(shape.extent.dot(way)), abs(shape.extent.cross(way))

    def is_aimed(cast: CastRecord) -> bool:
        if not cast.is_overlap:
            return cast.direction.dot(way) > _AIMED
        offset = cast.origin - _pose_of(frame, cast) - (0.0, lift)
        in_line = abs(offset.cross(way)) <= (across + frame.slop if way.y else across * (1 - LIP))
        return in_line and offset.dot(way) + _extent(cast, way) > half / 2

    return list(filter(is_aimed, frame.casts))


def _pose_of(frame: CastFrame, cast: CastRecord) -> Vec2:
    """The end of the move, unless the cast is out of the body there and nearer to it at the start."""
    shape, lift = frame.body.hull
    offsets = [(cast.origin - pose - (0.0, lift), pose) for pose in (frame.end, frame.body.position)]
    if shape.is_near(offsets[0][0], frame.slop) and abs(offsets[1][0].x) >= abs(offsets[0][0].x):
        return frame.end
    return min(offsets, key=lambda each: each[0].length)[1]


def _ground(frame: CastFrame) -> Hit | None:
    """What the feet would drop on from the frame's end. The distance is their gap."""
    body = frame.body.at(frame.end)
    clearance = measure_clearance(frame.geometry, body)
    shrink = min(clearance.depth + frame.slop, 0.9 * body.radius)
    hit = frame.geometry.cast(body.parts[0].shape.shrunk(shrink), body.feet, DOWN)
    return hit and hit._replace(distance=max(hit.distance - shrink, 0.0))


def _stands(frame: CastFrame) -> bool:
    ground = _ground(frame)
    return ground is not None and ground.distance <= LIP * frame.body.radius + frame.slop


def _ends_on(frame: CastFrame, hit: Hit) -> bool:
    allowed = _slope_allowance(frame, hit) + LIP * frame.body.radius + frame.slop
    return abs(frame.end.y - hit.point.y) <= allowed


def _slope_allowance(frame: CastFrame, hit: Hit) -> float:
    """On a slope, the ground under one part of the body is higher than that under another."""
    return _gradient(hit, DOWN) * (frame.body.width + abs(frame.motion.x))


def _start_inside(frame: CastFrame, cast: CastRecord) -> Hit | None:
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


def _is_one_surface(frame: CastFrame, near: Hit, far: Hit, way: Vec2) -> bool:
    """Is `far` no further that way than their slopes, and a lip, account for?"""
    apart, gradient = far.point - near.point, max(_gradient(near, way), _gradient(far, way))
    return apart.dot(way) <= gradient * abs(apart.cross(way)) + LIP * frame.body.height


def _gradient(hit: Hit, way: Vec2) -> float:
    gradient = abs(hit.normal.cross(way)) / max(abs(hit.normal.dot(way)), ROUNDING)
    return gradient if gradient < _STEEPEST else 0.0


def _is_wall(frame: CastFrame, hit: Hit) -> bool:
    return not frame.is_floor(hit.normal, hit.collider)


def _overhang(frame: CastFrame, cast: CastRecord) -> float:
    """How far a cast stands out of the body's side, at whichever end of the move that is less."""
    off_centre = min(abs(cast.origin.x - pose.x) for pose in (frame.body.position, frame.end))
    return off_centre + cast.shape.extent.x - frame.body.width / 2


def _edge(frame: CastFrame, soles: Vec2, way: Vec2) -> float:
    """How far along `way` the body's leading edge is, with its soles there."""
    shape, lift = frame.body.hull
    return (soles + (0.0, lift)).dot(way) + abs(shape.extent.dot(way))


def _tip(cast: CastRecord, way: Vec2) -> float:
    return cast.origin.dot(way) + _extent(cast, way) + cast.length * cast.direction.dot(way)


def _extent(cast: CastRecord, way: Vec2) -> float:
    return cast.shape.half.x * abs(way.x) + cast.shape.half.y * abs(way.y) + cast.shape.radius
