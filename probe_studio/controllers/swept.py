"""The frame loop for every probe but `scc`: the same steps as the original's, with each move swept.

It believes its probe, so a probe that is wrong makes the body sink, hover or fall.
"""

from probe_studio.controllers.frame import GAIN_REACH, BodyState, FrameTrace
from probe_studio.controllers.sliding import (
    Slid,
    clamp_to_ground,
    clamp_travel,
    clip_motion,
    depenetrate,
    slide,
    without_climbing,
)
from probe_studio.controllers.states import update_state
from probe_studio.physics.sweep import BodySweep, Touch
from probe_studio.probes.probe import ProbeRun
from probe_studio.scene.player import Input
from probe_studio.scene.vector import DOWN, ORIGIN, UP, Vec2, tilt

CLAMP_DEAD_ZONE = (
    2e-3  # Metres. A probe that is out by less is not obeyed to the letter, which would only jitter.
)
_CREEP_SPEED = 0.01  # Metres a second.
STAND_ANGLE_MARGIN = 1.0  # Degrees under the stand angle.


def advance(frame: FrameTrace, body: BodyState, pressed: Input) -> BodyState:
    player, capsule, world = frame.scene.player, frame.scene.capsule, frame.world
    ground = frame.probe("at the start").ground
    grounded = ground.grounded and (body.on_foot or (ground.distance or 0.0) <= GAIN_REACH)
    frame.shift("Push out", depenetrate(world, capsule.at(frame.position)))
    start = frame.position
    if not grounded and _is_jammed(BodySweep(world, capsule.at(start), 0.0).touches(start)):
        frame.note("Jammed", "The body is held above its feet, where no probe looks. That counts as ground.")
        grounded = True
    body = update_state(frame, body, pressed, grounded)

    motion = body.velocity * (1 / player.frame_rate)
    sweep = BodySweep(world, capsule.at(start), motion.length)
    slid = slide(sweep, start, motion, limited=False)
    frame.shift("Move", start + motion)
    frame.shift("Push back", slid.position)
    if player.slope_limiting and slid.position != start + motion:
        slid = slide(sweep, start, motion, limited=True)
        frame.shift("Slope limit", slid.position)
    if not body.on_foot:
        body = body._replace(velocity=_velocity_left(body.velocity, slid, limited=player.slope_limiting))
    elif player.clamping and (run := frame.probe("for the clamp")).ground.grounded:
        frame.shift("Clamp", _clamped(frame, run))
    return body._replace(position=frame.position)


def _is_jammed(touches: list[Touch]) -> bool:
    higher_up = [touch for touch in touches if not touch.by_the_feet]
    feet = [touch for touch in touches if touch.by_the_feet and touch.normal.y >= 0]
    return bool(higher_up) and clip_motion(DOWN, touches) == ORIGIN and clip_motion(DOWN, feet) != ORIGIN


def _velocity_left(velocity: Vec2, slid: Slid, *, limited: bool) -> Vec2:
    """A wall or a ceiling takes what runs into it. Ground leaves a fall alone, for the state to see."""
    obstacles = [touch for touch in slid.touches if not touch.standable]
    left = clip_motion(without_climbing(velocity, obstacles) if limited else velocity, obstacles)
    if left == ORIGIN and velocity.y < 0:  # A jump lands only on its way down, in a wedge too.
        return Vec2(0.0, max(velocity.y, -_CREEP_SPEED))
    return velocity if slid.landed else left


def _clamped(frame: FrameTrace, run: ProbeRun) -> Vec2:
    position, distance = frame.position, run.ground.distance
    drop = run.settings["reach"] if distance is None else distance  # With a verdict alone, settle down.
    sweep = BodySweep(frame.world, run.capsule, clamp_travel(abs(drop) + 2 * CLAMP_DEAD_ZONE))
    if drop < -CLAMP_DEAD_ZONE:
        return slide(sweep, position, UP * -drop, limited=False).position
    rest = clamp_to_ground(sweep, position, drop)
    if rest.touches and not any(touch.standable for touch in rest.touches):
        return clamp_to_ground(
            sweep, rest.position, 2 * CLAMP_DEAD_ZONE
        ).position  # A probe may call it ground just short of it.
    on_plain_ground = rest.position.x == position.x and all(
        touch.by_the_feet and tilt(touch.normal) < touch.collider.stand_angle - STAND_ANGLE_MARGIN
        for touch in rest.touches
    )
    overshoots = distance is not None and rest.position.y - (position.y - drop) > CLAMP_DEAD_ZONE
    return position + DOWN * drop if overshoots and on_plain_ground else rest.position
