"""Our own frame loop: the same steps as the original's, with each move swept.

The loop believes its probe, so a probe that is wrong makes the body sink, hover or fall.
"""

from probe_studio.controllers.controller import BodyState, Controller
from probe_studio.controllers.frame import FrameTracer
from probe_studio.controllers.riding import ride
from probe_studio.controllers.sliding import (
    SlideResult,
    any_standable,
    clamp_to_ground,
    clip_motion,
    depenetrate,
    fits_between,
    is_crushed,
    pinch,
    slide,
    without_climbing,
)
from probe_studio.controllers.states import GAIN_REACH, PLAYER_PARAMETERS, activity, update_state
from probe_studio.physics.geometry import Geometry
from probe_studio.physics.support import find_support
from probe_studio.physics.sweep import Touch
from probe_studio.physics.tolerances import NOTICEABLE, ROUNDING
from probe_studio.probes.probe import ProbeRun
from probe_studio.scene.body import Capsule
from probe_studio.scene.player import Input, Player
from probe_studio.scene.vector import DOWN, ORIGIN, UP, Vec2, tilt

CLAMP_DEAD_ZONE = NOTICEABLE  # Obeying a smaller error of the probe would only make the body jitter.
_CREEP_SPEED = 0.01  # Metres a second.
STAND_ANGLE_MARGIN = 1.0  # Degrees under the stand angle.


def swept(
    world: FrameTracer, capsule: Capsule, state: BodyState, pressed: Input, dt: float, player: Player
) -> BodyState:
    capsule = ride(world, capsule, state, swept=True)
    if world.geometry.platforms and state.memory and is_crushed(world, capsule):
        world.note("Crushed", "A platform has left the body no room. The body waits until it has.")
        return state._replace(position=capsule.position, velocity=ORIGIN)
    ground = world.probe(capsule, "at the start").ground
    grounded = ground.grounded and (state.grounded or (ground.distance or 0.0) <= GAIN_REACH)
    at = world.shift("push", "Push out", capsule.position, depenetrate(world, capsule))
    start = capsule if at == capsule.position else capsule.at(at)
    touches = [] if grounded else world.touches(start)
    if touches and _is_on_thin_edge(world.geometry, start, touches):
        world.note("Held by a hair", "The body rests on less than a cast can find. That counts as ground.")
        grounded = True
    elif touches and _is_jammed(touches) and not fits_between(world.geometry, start, touches, DOWN):
        world.note("Jammed", "The body is held above its feet, where no probe looks. That counts as ground.")
        grounded = True
    state = update_state(world, state, pressed, dt, player, grounded=grounded, steers_falls=True)

    motion = state.velocity * dt
    goal = world.shift("move", "Move", at, at + motion)
    with world.group("sweep", "Slide", "The body is swept along the move, and slides along what it meets."):
        slid = slide(world, start, motion, limited=False)
    at = world.shift("push", "Push back", goal, slid.body.position)
    if player.slope_limiting and slid.climbed and at != goal:
        with world.group("sweep", "Slide again", "This time it does not climb what is over the slope limit."):
            slid = slide(world, start, motion, limited=True)
        at = world.shift("push", "Slope limit", at, slid.body.position)
    velocity = state.velocity
    if not state.grounded:
        velocity = _velocity_left(velocity, slid, limited=player.slope_limiting)
    elif player.clamping and (run := world.probe(slid.body, "for the clamp")).ground.grounded:
        with world.group(
            "clamp", "Follow the ground", "The body is swept by the distance that the probe found."
        ):
            clamped = _clamped(world, run)
        at = world.shift("clamp", "Clamp", at, clamped)
    return BodyState(at, velocity, state.grounded, state.memory)


def _is_on_thin_edge(geometry: Geometry, capsule: Capsule, touches: list[Touch]) -> bool:
    """A probe casts something thinner than the body, so it misses an edge that only just holds it up."""
    if clip_motion(DOWN, touches) != ORIGIN and not any_standable(touches):
        return False
    if fits_between(geometry, capsule, touches, DOWN):
        return False
    if capsule.is_box:
        support = find_support(geometry, capsule)
        return support is not None and support.hold <= ROUNDING
    return pinch(capsule, touches) <= ROUNDING


def _is_jammed(touches: list[Touch]) -> bool:
    higher_up = [touch for touch in touches if not touch.by_feet]
    feet = [touch for touch in touches if touch.by_feet and touch.normal.y >= 0]
    return bool(higher_up) and clip_motion(DOWN, touches) == ORIGIN and clip_motion(DOWN, feet) != ORIGIN


def _velocity_left(velocity: Vec2, slid: SlideResult, *, limited: bool) -> Vec2:
    """A wall or a ceiling takes what runs into it. Ground leaves a fall alone, for the state to see."""
    obstacles = [touch for touch in slid.touches if not touch.standable]
    left = clip_motion(without_climbing(velocity, obstacles) if limited else velocity, obstacles)
    if left == ORIGIN and velocity.y < 0:  # A jump lands only on its way down, in a wedge too.
        return Vec2(0.0, max(velocity.y, -_CREEP_SPEED))
    return velocity if slid.landed else left


def _clamped(world: FrameTracer, run: ProbeRun) -> Vec2:
    capsule, position, distance = run.capsule, run.capsule.position, run.ground.distance
    drop = run.settings["reach"] if distance is None else distance  # With no distance, the body settles down.
    on_one_way = run.ground.collider is not None and run.ground.collider.one_way
    if drop < -(ROUNDING if on_one_way else CLAMP_DEAD_ZONE):  # Nothing else lifts feet out of a one-way top.
        return slide(world, capsule, UP * -drop, limited=False).body.position
    rest = clamp_to_ground(world, capsule, drop)
    if rest.touches and not any_standable(rest.touches):
        # Beside a wall, a probe may report the ground a little short of where it is.
        return clamp_to_ground(world, rest.body, 2 * CLAMP_DEAD_ZONE).body.position
    stop = rest.body.position
    overshoots = distance is not None and stop.y - (position.y - drop) > CLAMP_DEAD_ZONE
    if overshoots and stop.x == position.x and all(map(_is_plain_ground, rest.touches)):
        return position + DOWN * drop
    return stop


def _is_plain_ground(touch: Touch) -> bool:
    return touch.by_feet and tilt(touch.normal) < touch.collider.stand_angle - STAND_ANGLE_MARGIN


CONTROLLER = Controller(
    "swept",
    "The article's",
    "Each move is swept, so the body enters nothing",
    swept,
    PLAYER_PARAMETERS,
    activity,
    uses_player_settings=True,
    has_exact_collisions=True,
    models_game=False,
    prefers_to_walk=False,
)
