"""The frame loop for every probe but `scc`: the same steps as the original's, with each move swept.

It believes its probe, so a probe that is wrong makes the body sink, hover or fall.
"""

from probe_studio.controllers.frame import GAIN_REACH, Body, Frame
from probe_studio.controllers.sliding import (
    Slid,
    allowed,
    freed,
    lowered,
    reach_of_lowering,
    slide,
    without_climbing,
)
from probe_studio.controllers.states import take_a_turn
from probe_studio.physics.sweep import Hull, Touch
from probe_studio.probes.probe import Run
from probe_studio.scene.player import Input
from probe_studio.scene.vector import DOWN, ORIGIN, UP, Vec2, tilt

_MEANT = 2e-3  # Metres. A probe that is out by less is not obeyed to the letter, which would only jitter.
_CREEPING = 0.01  # Metres a second.
_PLAINLY = 1.0  # Degrees under the stand angle.


def advance(frame: Frame, body: Body, pressed: Input) -> Body:
    player, capsule, world = frame.scene.player, frame.scene.capsule, frame.world
    ground = frame.probe("at the start").ground
    grounded = ground.grounded and (body.on_foot or (ground.distance or 0.0) <= GAIN_REACH)
    frame.shift("Push out", freed(world, capsule.at(frame.position)))
    start = frame.position
    if not grounded and _is_jammed(Hull(world, capsule.at(start), 0.0).touches(start)):
        frame.note("Jammed", "The body is held above its feet, where no probe looks. That counts as ground.")
        grounded = True
    body = take_a_turn(frame, body, pressed, grounded)

    motion = body.velocity * (1 / player.frame_rate)
    hull = Hull(world, capsule.at(start), motion.length)
    slid = slide(hull, start, motion, limited=False)
    frame.shift("Move", start + motion)
    frame.shift("Push back", slid.position)
    if player.slope_limiting and slid.position != start + motion:
        slid = slide(hull, start, motion, limited=True)
        frame.shift("Slope limit", slid.position)
    if not body.on_foot:
        body = body._replace(velocity=_velocity_left(body.velocity, slid, limited=player.slope_limiting))
    elif player.clamping and (run := frame.probe("for the clamp")).ground.grounded:
        frame.shift("Clamp", _clamped(frame, run))
    return body._replace(position=frame.position)


def _is_jammed(touches: list[Touch]) -> bool:
    higher_up = [touch for touch in touches if not touch.by_the_feet]
    feet = [touch for touch in touches if touch.by_the_feet and touch.normal.y >= 0]
    return bool(higher_up) and allowed(DOWN, touches) == ORIGIN and allowed(DOWN, feet) != ORIGIN


def _velocity_left(velocity: Vec2, slid: Slid, *, limited: bool) -> Vec2:
    """A wall or a ceiling takes what runs into it. Ground leaves a fall alone, for the state to see."""
    obstacles = [touch for touch in slid.touches if not touch.standable]
    left = allowed(without_climbing(velocity, obstacles) if limited else velocity, obstacles)
    if left == ORIGIN and velocity.y < 0:  # A jump lands only on its way down, in a wedge too.
        return Vec2(0.0, max(velocity.y, -_CREEPING))
    return velocity if slid.landed else left


def _clamped(frame: Frame, run: Run) -> Vec2:
    position, distance = frame.position, run.ground.distance
    drop = run.settings["reach"] if distance is None else distance  # With a verdict alone, settle down.
    hull = Hull(frame.world, run.capsule, reach_of_lowering(abs(drop) + 2 * _MEANT))
    if drop < -_MEANT:
        return slide(hull, position, UP * -drop, limited=False).position
    rest = lowered(hull, position, drop)
    if rest.touches and not any(touch.standable for touch in rest.touches):
        return lowered(
            hull, rest.position, 2 * _MEANT
        ).position  # A probe may call it ground just short of it.
    on_plain_ground = rest.position.x == position.x and all(
        touch.by_the_feet and tilt(touch.normal) < touch.collider.stand_angle - _PLAINLY
        for touch in rest.touches
    )
    overshoots = distance is not None and rest.position.y - (position.y - drop) > _MEANT
    return position + DOWN * drop if overshoots and on_plain_ground else rest.position
