"""How platforms carry and push `swept` and `scc`, as a frame begins.

The platforms have already moved. A body that had moved with one would lie against it just as before, so that
imagined body shows whether it stood there, and nothing need be remembered.
"""

from collections.abc import Iterator
from functools import partial
from operator import is_, is_not
from typing import NamedTuple

from probe_studio.controllers.controller import BodyState
from probe_studio.controllers.frame import FrameTracer
from probe_studio.controllers.sliding import slide
from probe_studio.controllers.states import GAIN_REACH
from probe_studio.physics.tolerances import NOTICEABLE, TOUCHING
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Collider
from probe_studio.scene.vector import ORIGIN, Vec2

_HOVER = 0.25  # Radii. A grounded body that is not clamped may be this far above what carries it.


class _Footing(NamedTuple):
    """Of several, the least holds the body: the nearest, and then the one most under its middle."""

    gap: int
    off_axis: float
    anchor: Vec2  # Feet that keep this point fixed to a turning platform neither slip nor sink.


class _Platform(NamedTuple):
    collider: Collider
    offset: Vec2  # How far it has moved in this frame, at the feet.


def ride(world: FrameTracer, capsule: Capsule, state: BodyState, *, swept: bool) -> Capsule:
    """The body once it has been carried and pushed. One that is not `swept` is left to push itself back."""
    if not world.geometry.platforms or state.memory is None:  # A run starts among platforms that are posed.
        return capsule
    near = list(_platforms_near(world, capsule))
    if carrier := near and _carrier(world, capsule, state, near):
        capsule = _displaced(world, capsule, carrier, "Carry", swept=swept)
    for collider, offset in near:
        is_carrier = carrier and collider is carrier.collider
        if (
            not is_carrier
            and (swept or collider.one_way)
            and (push := _push(world, capsule, collider, offset))
        ):
            capsule = _displaced(world, capsule, _Platform(collider, push), "Pushed", swept=swept)
    return capsule


def _push(world: FrameTracer, capsule: Capsule, collider: Collider, offset: Vec2) -> Vec2 | None:
    """The imagined body slides back to the real one, and the push is by how much the platform stops it."""
    imagined = capsule.at(capsule.position + offset)
    with world.meeting_only(partial(is_, collider)):
        was_inside = any(each.depth > _HOVER * capsule.radius for each in world.touches(imagined))
        if was_inside or collider.has_restarted(world.geometry.time, world.dt):
            return None
        push = slide(world, imagined, -offset, limited=False).body.position - capsule.position
    return push if push.length > TOUCHING else None


def _platforms_near(world: FrameTracer, capsule: Capsule) -> Iterator[_Platform]:
    geometry, (x, y), pad = world.geometry, capsule.position, _HOVER * capsule.radius + GAIN_REACH
    across = capsule.width / 2 + pad
    for owner in geometry.platforms_near((x - across, y - pad), (x + across, y + capsule.height)):
        collider = geometry.colliders[owner]
        offset = collider.displacement(capsule.feet, geometry.time - world.dt, geometry.time)
        if offset.x or offset.y or (collider.motion and collider.motion.turns):
            yield _Platform(collider, offset)


def _carrier(
    world: FrameTracer, capsule: Capsule, state: BodyState, near: list[_Platform]
) -> _Platform | None:
    held = [
        (footing, index)
        for index, (collider, offset) in enumerate(near)
        for each, footing in _footings(world, capsule, state, offset)
        if each is collider
    ]
    if not held:
        return None
    footing, index = min(held)
    collider, moving = near[index].collider, [id(each.collider) for each in near]
    rivals = (each for other, each in _footings(world, capsule, state, ORIGIN) if id(other) not in moving)
    if not (collider.motion and collider.motion.carries) or any(each < footing for each in rivals):
        return None
    time = world.geometry.time
    return _Platform(collider, collider.displacement(footing.anchor, time - world.dt, time))


def _footings(
    world: FrameTracer, capsule: Capsule, state: BodyState, offset: Vec2
) -> Iterator[tuple[Collider, _Footing]]:
    """What the feet would stand on, if they were moved by that much."""
    geometry, feet, at = world.geometry, capsule.parts[:1], capsule.position + offset
    reach = max(GAIN_REACH, _HOVER * capsule.radius * state.grounded)
    for _, gap, point, normal, _, _, _, owner in geometry.faces_touched(feet, at, reach):
        collider = geometry.colliders[owner]
        is_passing = collider.one_way and (gap < -reach or state.velocity.y > 0)
        if normal[1] > 0 and (state.grounded or collider.can_stand_on(normal)) and not is_passing:
            anchor = Vec2(*normal) * (feet[0].shape.radius + gap) + point - offset
            yield collider, _Footing(round(max(gap, 0) / NOTICEABLE), abs(point[0] - at.x), anchor)


def _displaced(world: FrameTracer, capsule: Capsule, by: _Platform, title: str, *, swept: bool) -> Capsule:
    """A wall stops a swept body, though the platform goes on."""
    goal = capsule.position + by.offset
    if swept:
        with world.meeting_only(partial(is_not, by.collider)):
            goal = slide(world, capsule, by.offset, limited=False).body.position
    world.shift("carry", title, capsule.position, goal)
    return capsule.at(goal)
