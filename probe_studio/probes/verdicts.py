"""Turning what a probe found into a `Ground`, with its reason in plain words."""

from probe_studio.physics.hit import Hit
from probe_studio.physics.tolerances import ROUNDING
from probe_studio.probes.ground import Ground
from probe_studio.scene.model import GroundState
from probe_studio.scene.vector import UP
from probe_studio.tracing.narration import filter_verdict, name_of
from probe_studio.tracing.tracer import Tracer

_PRINTS_AS_ZERO = ROUNDING / 20
_MOST_NAMED = 3


def nothing_below(world: Tracer, cast: str = "sphere cast") -> Ground:
    return Ground("air", "" if world.silent else f"{_skipped(world)}The {cast} found nothing below.")


def on_a_face(world: Tracer, face: Hit, distance: float, reach: float) -> Ground:
    return _found(world, "ground", face, distance, reach, _filtered(world, face))


def on_a_ledge(world: Tracer, face: Hit, distance: float, reach: float) -> Ground:
    return _found(world, "ledge", face, distance, reach, f"On an edge. {_filtered(world, face)}")


def on_a_tip(world: Tracer, contact: Hit, distance: float, reach: float) -> Ground:
    why = "On a corner with no face to stand on. " + filter_verdict(
        contact, f"the contact with {contact.collider.quoted}"
    )
    return _found(world, "ledge", contact, distance, reach, why)


def wedged(world: Tracer, one: Hit, other: Hit, distance: float, reach: float) -> Ground:
    first, second = one.collider.quoted, other.collider.quoted
    between = f"two sides of {first}" if one.collider is other.collider else f"{first} and {second}"
    why = f"Wedged between {between}, so the feet cannot fall"
    return _found(world, "wedged", one._replace(normal=UP), distance, reach, why)


def beside_a_wall(
    world: Tracer, wall: Hit, wall_distance: float, floor: Hit | None, distance: float, reach: float
) -> Ground:
    """The feet meet a wall first. `floor` is the standable ground found `distance` below, if any."""
    why = _filtered(world, wall)
    if floor and (_within(distance, reach) or not _within(wall_distance, reach)):
        return _found(world, "ground", floor, distance, reach, why)
    rest = _where(world, floor, distance, reach) if floor else "No ground was found beneath it"
    return on_a_wall(world, wall, wall_distance, reach, f" {rest}.")


def on_a_wall(world: Tracer, wall: Hit, distance: float, reach: float, more: str = "") -> Ground:
    reason = f"{_skipped(world)}{_filtered(world, wall)}."
    if not _within(distance, reach):
        reason += f" It is {world.length(distance)} below, past the reach of {world.length(reach)}."
    state: GroundState = "steep" if _within(distance, reach) else "air"
    return Ground(state, reason + more, distance, wall.point, wall.normal, wall.collider)


def by_its_own_normal(world: Tracer, hit: Hit, distance: float, reach: float) -> Ground:
    """The verdict of a probe that takes a cast's normal for the ground's."""
    if world.can_stand_on(hit):
        return on_a_face(world, hit, distance, reach)
    return on_a_wall(world, hit, distance, reach)


def _filtered(world: Tracer, hit: Hit) -> str:
    if world.silent:
        return ""
    name = name_of(hit, world.geometry)
    return filter_verdict(hit, name if world.geometry.face_at(hit) else f"the normal at {name}")


def _within(distance: float, reach: float) -> bool:
    return distance <= reach + _PRINTS_AS_ZERO


def _found(world: Tracer, state: GroundState, hit: Hit, distance: float, reach: float, why: str) -> Ground:
    reason = "" if world.silent else f"{_skipped(world)}{why}. {_where(world, hit, distance, reach)}."
    state = state if _within(distance, reach) else "air"
    return Ground(state, reason, distance, hit.point, hit.normal, hit.collider)


def _where(world: Tracer, hit: Hit, distance: float, reach: float) -> str:
    name = hit.collider.quoted
    if abs(distance) < _PRINTS_AS_ZERO:
        return f"Resting on {name}"
    if distance < 0:
        return f"The soles are sunk {world.length(-distance)} into {name}"
    side = "within" if _within(distance, reach) else "past"
    return f"Ground found {world.length(distance)} below on {name}, {side} the reach of {world.length(reach)}"


def _skipped(world: Tracer) -> str:
    if not world.skipped:
        return ""
    names = ", ".join(collider.quoted for collider in world.skipped[:_MOST_NAMED])
    more = f" and {len(world.skipped) - _MOST_NAMED} more" if len(world.skipped) > _MOST_NAMED else ""
    rule = "which by the 2D rule is a hit at distance 0" if world.hits_inside else "which a cast skips"
    return f"The cast starts inside {names}{more}, {rule}. "
