"""What the level and the body's motion show of an event, with no steps. A log needs no model for these."""

from itertools import product

from probe_studio.physics.faces import Contact
from probe_studio.physics.resting import rest_near
from probe_studio.physics.sweep import overlapped_by
from probe_studio.physics.tolerances import NOTICEABLE, ROUNDING, TOUCHING
from probe_studio.runs.causes.cast_geometry import first_obstacle
from probe_studio.runs.causes.evidence import Cause, Evidence
from probe_studio.runs.causes.own_casts import cast_frame
from probe_studio.runs.causes.reasons import Reason, reason
from probe_studio.runs.terrain import BESIDE, is_floor
from probe_studio.runs.terrain.lips import THICKEST_SKIN, Lip, blocking_lip
from probe_studio.scene.shape import POINT
from probe_studio.scene.vector import Vec2, tilt

_TOUCH = 0.05  # Radii. The distance takes in an engine's margin.
_LEVEL = 0.7  # The y of a normal. A face with less is a side.


def at_lip(lip: Lip, cause: Cause) -> Cause:
    return cause._replace(collider=lip.beyond, at=lip.at, lip=lip)


def lip_ahead(frame: Evidence) -> Lip | None:
    after = frame.trace.state.position
    return blocking_lip(frame.setup, after, frame.direction, frame.clearance(after).gap)


def stopped_by_lip(frame: Evidence) -> Cause | None:
    lip = lip_ahead(frame)
    return at_lip(lip, frame.cause(reason("stopped-by-lip", lip=lip))) if lip and lip.height else None


def held_up(frame: Evidence) -> Cause | None:
    """What keeps a body in the air: a joint of one-way colliders, a wedge, a corner, or a wall."""
    if frame.trace.state.grounded:
        return None
    near = _near_feet(frame, frame.trace.state.position)
    is_rigid = frame.setup.controller.is_rigid_body
    has_floor = any(
        _is_on_face(each) and is_floor(frame.setup, each.normal, each.face.collider) for each in near
    )
    if is_rigid and not has_floor and (seam := _on_seam(frame, near)):
        return seam
    if all(each.face.collider.one_way for each in near) and (joint := between_one_ways(frame)):
        return joint
    sides = [each.normal for each in near if each.normal.y >= 0 and each.normal.x]
    if len({each.x > 0 for each in sides}) > 1 and any(each.y for each in sides):
        return frame.cause(reason("wedged"))
    if has_floor:
        return None
    if corner := next((each for each in near if _is_top_corner(frame, each)), None):
        return _at(frame, corner, reason("hangs-on-corner", collider=corner.face.collider))
    return _on_lean(frame, near) if is_rigid else None


def _is_on_face(contact: Contact) -> bool:
    """At a corner, the normal is a blend of those of two faces."""
    return (contact.normal - contact.face.normal).length <= TOUCHING


def _at(frame: Evidence, contact: Contact, why: Reason) -> Cause:
    return frame.cause(why, collider=contact.face.collider)._replace(at=contact.point)


def _on_seam(frame: Evidence, near: list[Contact]) -> Cause | None:
    """Box2D meets each collider by itself, so the skin of a box rests on a top that another one covers."""
    if not frame.setup.scene.capsule.is_box:
        return None
    soles = frame.trace.state.position.y
    tops = [each for each in near if each.face.normal.y > _LEVEL and each.point.y <= soles]
    sides = [each for each in near if _is_on_face(each) and each.point.y > soles]
    for top, side in product(tops, sides):
        is_flush = abs(top.point.x - side.point.x) <= NOTICEABLE
        if (
            is_flush
            and top.face.owner != side.face.owner
            and min(side.face.a.y, side.face.b.y) <= top.point.y + NOTICEABLE
        ):
            return _at(
                frame, top, reason("hangs-on-seam", collider=top.face.collider, other=side.face.collider)
            )
    return None


def _on_lean(frame: Evidence, near: list[Contact]) -> Cause | None:
    for wall in filter(_is_on_face, near):
        if wall.normal.y > 0 and wall.normal.x * frame.pressed.move < 0:
            why = reason("borne-by-lean", collider=wall.face.collider, tilt=tilt(wall.normal))
            return _at(frame, wall, why)
    return None


def between_one_ways(frame: Evidence) -> Cause | None:
    near = _near_feet(frame, frame.trace.state.position)
    platforms = list(
        {each.face.owner: each.face.collider for each in near if each.face.collider.one_way}.values()
    )
    if len(platforms) < 2:
        return None
    first, second = platforms[:2]
    return frame.cause(reason("between-one-ways", first=first, second=second), collider=second)


def _near_feet(frame: Evidence, position: Vec2) -> list[Contact]:
    body = frame.setup.scene.capsule.at(position)
    margin = max(_TOUCH * body.radius, 2 * THICKEST_SKIN * frame.setup.controller.is_rigid_body)
    return frame.setup.world.geometry.contacts(body.parts[0].shape, body.feet, margin)


def _is_top_corner(frame: Evidence, contact: Contact) -> bool:
    """Is it the upper end of a face, under the feet, with nothing on top of it?"""
    body, point = frame.setup.scene.capsule.at(frame.trace.state.position), contact.point
    highest = body.position.y + body.parts[0].shape.radius + NOTICEABLE
    at_end = any((point - end).length <= TOUCHING for end in (contact.face.a, contact.face.b))
    if not at_end or point.y > highest or point.y < max(contact.face.a.y, contact.face.b.y) - TOUCHING:
        return False
    step = BESIDE * body.radius
    beyond = point + (step if point.x > body.position.x else -step, step)
    return not frame.setup.world.geometry.overlapping(POINT, beyond)


def spawned_inside(frame: Evidence, later: Vec2 | None = None) -> Cause | None:
    """`later` is where the body is in the middle of the event."""
    geometry, body = frame.setup.world.geometry, frame.setup.scene.capsule.at(frame.start)
    if not (inside := overlapped_by(geometry, body)):
        return None
    facts = [reason("starts-inside", collider=inside[0], depth=_depth(frame, body.position))]
    if later and len(around := overlapped_by(geometry, body.at(later))) > 1:
        facts.append(reason("held-inside", count=len(around), depth=_depth(frame, later)))
    return frame.cause(*facts, collider=inside[0])


def _depth(frame: Evidence, position: Vec2) -> float:
    """Among tiles, the way out of one leads into the next, so the depth is that under the surface."""
    geometry, body = frame.setup.world.geometry, frame.setup.scene.capsule.at(position)
    rest = rest_near(geometry, body, position) if len(overlapped_by(geometry, body)) > 1 else None
    return rest.y - position.y if rest and rest.y > position.y else frame.clearance(position).depth


def stepped_through(frame: Evidence) -> Cause | None:
    obstacle = first_obstacle(cast_frame(frame))
    if obstacle is None:
        return None
    fact = reason(
        "steps-through", collider=obstacle.collider, step=frame.motion.length, gap=obstacle.distance
    )
    return frame.cause(fact, collider=obstacle.collider)._replace(at=obstacle.point)


def stored_speed(frame: Evidence) -> Cause | None:
    """The frame is one in which something still holds back a fall, whose velocity grows all the same."""
    kept, fall = -frame.trace.state.velocity.y, max(-frame.motion.y, 0.0) / frame.setup.dt
    if (kept - fall) * frame.setup.dt <= NOTICEABLE or frame.trace.state.velocity.y > frame.before.velocity.y:
        return None
    near = _near_feet(frame, frame.trace.state.position) + _near_feet(frame, frame.start)
    holding = max(near, key=lambda each: each.normal.y, default=None)
    if holding is None or holding.normal.y <= ROUNDING:
        return None
    collider = holding.face.collider
    fact = reason("stores-speed", collider=collider, tilt=tilt(holding.normal), fall=fall, kept=kept)
    return frame.cause(fact, collider=collider)


def unflagged_ground(frame: Evidence) -> Cause | None:
    under = frame.ground(frame.start)
    if under is None or frame.before.grounded or frame.trace.state.grounded:
        return None
    return frame.cause(reason("jump-needs-flag", collider=under.collider), collider=under.collider)
