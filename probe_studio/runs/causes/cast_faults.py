"""Which of a frame's casts is at fault, and how. Each is held against the same cast through the true level.

Nothing here knows the code that made the casts, so a reason says only what a cast did and what was there.
"""

import math
from collections.abc import Callable, Iterable

from probe_studio.physics.hit import Hit
from probe_studio.physics.tolerances import NOTICEABLE, TOUCHING
from probe_studio.runs.causes.cast_geometry import (
    AIMED,
    aimed_casts,
    cast_extent,
    cast_tip,
    ends_on,
    first_obstacle,
    ground_under,
    is_of_the_body,
    is_one_surface,
    is_wall,
    leading_edge,
    overhang,
    pose_at_cast,
    slope_allowance,
    stands,
    start_inside,
)
from probe_studio.runs.causes.cast_records import CastFrame, CastRecord
from probe_studio.runs.causes.reasons import Reason, reason
from probe_studio.runs.terrain import LIP
from probe_studio.scene.shape import POINT
from probe_studio.scene.vector import DOWN, UP, Vec2, tilt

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
    ground = ground_under(frame)
    if frame.grounded or ground is None:
        return None
    fault = _missed(frame, ground, DOWN, lambda hit: True)
    if fault is None or fault.code not in ("no-cast", "cast-unheeded"):
        return fault
    if fault.code == "no-cast" or is_of_the_body(frame, fault.values["cast"]):
        # A ray that goes up from the feet and ends within the body can only be meant to go down.
        for cast in aimed_casts(frame, UP):
            if cast.is_ray and cast_tip(cast, UP) < pose_at_cast(frame, cast).y + frame.body.height / 2:
                return reason("cast-points-up", cast=cast, collider=ground.collider)
    return fault if fault.code == "no-cast" else Reason("cast-refused", fault.values)


def hang(frame: CastFrame) -> Reason | None:
    if stands(frame) and not frame.grounded:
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
    direction = Vec2(math.copysign(1, across), 0.0) if sideways else Vec2(0.0, math.copysign(1, up))
    edge = leading_edge(frame, frame.end, direction)
    return _missed(frame, obstacle, direction, lambda hit: hit.point.dot(direction) < edge - frame.slop)


def false_ground(frame: CastFrame) -> Reason | None:
    if not frame.grounded:
        return None
    aimed, ground = aimed_casts(frame, DOWN), ground_under(frame)
    if not any(cast.hit for cast in aimed):
        hits = [(cast, cast.hit) for cast in frame.casts if cast.hit]
        if not all(is_wall(frame, hit) for _, hit in hits):
            return None
        if hits:
            return _first(frame, (_hits_wall(*each) for each in hits))
        return reason("flag-without-hit", cast=aimed[-1] if aimed else None)
    return _first(frame, (_false_hit(frame, each, DOWN) or _too_far(frame, each, ground) for each in aimed))


def stopped(frame: CastFrame, direction: Vec2) -> Reason | None:
    """The cast whose hit keeps the body from going that way, although nothing there should."""
    found: list[Reason | None] = []
    for cast in aimed_casts(frame, direction):
        if (hit := cast.hit) is None:
            continue
        gap = hit.point.dot(direction) - leading_edge(frame, frame.end, direction)
        if fault := _false_hit(frame, cast, direction):
            found.append(fault)
        elif direction.x and frame.is_floor(hit.normal, hit.collider) and gap < frame.body.width:
            found.append(reason("cast-hits-floor", cast=cast, collider=hit.collider, tilt=tilt(hit.normal)))
        elif direction.x and (under := frame.end.y - hit.point.y) >= -frame.slop and gap < frame.body.width:
            found.append(reason("cast-grazes", cast=cast, collider=hit.collider, by=max(under, 0.0)))
        elif gap > LIP * frame.body.radius and cast.length < math.inf:
            found.append(_reaches(frame, cast, hit, direction))
    return _first(frame, found)


def jolt(frame: CastFrame) -> Reason | None:
    """The cast whose hit the body was put on, from above or from beneath."""
    start, found = frame.body.position, list[Reason | None]()
    for cast in aimed_casts(frame, DOWN):
        if (hit := cast.hit) is None or not ends_on(frame, hit):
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


def _missed(frame: CastFrame, target: Hit, direction: Vec2, counts: Callable[[Hit], bool]) -> Reason | None:
    """`counts` tells whether a hit on the target's surface would have been enough."""
    aimed = aimed_casts(frame, direction) or [
        each
        for each in frame.casts
        if each.length and each.direction.dot(direction) > TOUCHING and each.direction.dot(target.normal) < 0
    ]
    if not aimed:
        gap = target.distance if target.distance > NOTICEABLE else None
        return reason("no-cast", direction=direction, collider=target.collider, gap=gap)
    outcomes = [_outcome(frame, cast, target, direction, counts) for cast in aimed]
    found = [each.values["cast"] for each in outcomes if each.code == "cast-unheeded"]

    def is_excused(outcome: Reason) -> bool:
        """One of a row of casts may miss, if another of that row has found the surface within its reach."""
        cast = outcome.values["cast"]
        return outcome.code in ("cast-short", "cast-beside") and any(
            (each.label, each.shape) == (cast.label, cast.shape)
            and each.hit.point.dot(direction) <= cast_tip(cast, direction)
            for each in found
        )

    return _first(frame, (each for each in outcomes if not is_excused(each)))


def _outcome(
    frame: CastFrame, cast: CastRecord, target: Hit, direction: Vec2, counts: Callable[[Hit], bool]
) -> Reason:
    geometry, hit, collider = frame.geometry, cast.hit, target.collider
    along, inside = direction if cast.is_overlap else cast.direction, start_inside(frame, cast)
    if hit and (other := _hits_other(frame, cast, hit)):
        return other
    if inside and cast.is_overlap and not hit:
        return reason("cast-passes-through", cast=cast, collider=inside.collider)
    blinded = inside and (cast.is_ray or inside.collider is collider or (hit and not hit.distance))
    if inside and blinded and not cast.is_overlap:
        return _starts_inside(cast, inside)
    if hit and direction == DOWN and is_wall(frame, hit) and not is_wall(frame, target):
        return _hits_wall(cast, hit)
    met = hit or geometry.cast(cast.shape, cast.origin, along)
    past = (cast.origin - target.point).dot(direction)
    behind = geometry.cast_all(cast.shape, cast.origin, -along, past) if past > 0 else []
    if any(each.collider is collider for each in behind):
        return reason("cast-starts-beyond", cast=cast, collider=collider, step=frame.motion.length)
    aside = abs((target.point - cast.origin).cross(along)) - cast_extent(cast, Vec2(along.y, along.x))
    if met is None or not is_one_surface(frame, target, met, direction):
        level = cast.origin + along * (target.point - cast.origin).dot(along)
        near = geometry.contacts(POINT, level, (target.point - level).length)
        gaps = [each.gap for each in near if abs(each.face.normal.dot(direction)) > AIMED]
        by = min(gaps) - cast_extent(cast, Vec2(along.y, along.x)) if gaps else aside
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
        "cast-short",
        cast=cast,
        collider=met.collider,
        length=length,
        distance=met.distance,
        direction=direction,
        by=by,
    )


def _false_hit(
    frame: CastFrame, cast: CastRecord, direction: Vec2, soles: Vec2 | None = None
) -> Reason | None:
    """What is wrong with a hit, however near it is. A one-way top counts only under `soles`."""
    if (hit := cast.hit) is None:
        return None
    if other := _hits_other(frame, cast, hit):
        return other
    inside = None if hit.distance else start_inside(frame, cast)
    hit = inside or hit
    over_soles = hit.point.y - (soles or frame.end).y - slope_allowance(frame, hit) > NOTICEABLE
    if hit.collider.one_way and (over_soles or direction != DOWN or (inside and not cast.is_overlap)):
        return reason("cast-hits-one-way", cast=cast, collider=hit.collider)
    off_floor = direction == DOWN and is_wall(frame, hit)
    if off_floor and overhang(frame, cast) > frame.slop and not (inside and cast.is_ray):
        return _too_wide(frame, cast, hit)
    if inside and not (cast.is_overlap and direction == DOWN):
        return _starts_inside(cast, inside)
    return _hits_wall(cast, hit) if off_floor else None


def _too_far(frame: CastFrame, cast: CastRecord, ground: Hit | None) -> Reason | None:
    if (hit := cast.hit) is None:
        return None
    if overhang(frame, cast) > frame.slop and not (ground and is_one_surface(frame, hit, ground, DOWN)):
        return _too_wide(frame, cast, hit)
    gap = frame.end.y - hit.point.y
    if gap <= NOTICEABLE:
        return None
    if cast.length < math.inf:
        return _reaches(frame, cast, hit, DOWN)
    # The code behind an endless cast has a limit of its own, which no record shows.
    return reason("cast-believed", cast=cast, collider=hit.collider, by=gap)


def _reaches(frame: CastFrame, cast: CastRecord, hit: Hit, direction: Vec2) -> Reason:
    """The reach is from where the body was as the cast was made, which is taken to be its nearer pose."""
    pose = pose_at_cast(frame, cast)
    edge = leading_edge(frame, pose, direction)
    reach, gap = cast_tip(cast, direction) - edge, hit.point.dot(direction) - edge
    return reason("cast-too-far", cast=cast, collider=hit.collider, reach=reach, by=gap, direction=direction)


def _too_wide(frame: CastFrame, cast: CastRecord, hit: Hit) -> Reason:
    return reason("cast-too-wide", cast=cast, collider=hit.collider, by=overhang(frame, cast))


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
        return (
            _ORDER.index(fault.code),
            is_of_the_body(frame, fault.values["cast"]),
            fault.values.get("by", 0.0),
        )

    return min(filter(None, faults), key=rank, default=None)
