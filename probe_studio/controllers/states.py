"""The idle, walk, jump and fall states that `swept` and `scc` share. The state's name is their memory."""

import math

from probe_studio.controllers.controller import BodyState
from probe_studio.scene.player import RANGES, Input, Player
from probe_studio.scene.vector import Pair, Vec2
from probe_studio.tracing.parameters import Kind, Parameter
from probe_studio.tracing.steps import Note
from probe_studio.tracing.tracer import Tracer

GAIN_REACH = 0.01  # Metres. A body in the air lands only on ground that is this near.


def _player_parameter(name: str, kind: Kind, meaning: str = "", unit: str = "") -> Parameter:
    return Parameter(name, getattr(Player, name), *RANGES.get(name, (0, 1)), meaning, kind, unit)


PLAYER_PARAMETERS = (
    _player_parameter(
        "clamping", "flag", "Stick to the ground, by moving the probe's distance after each step"
    ),
    _player_parameter("slope_limiting", "flag", "Walk up nothing that is over its slope limit"),
    _player_parameter("walk_speed", "speed"),
    *(
        _player_parameter(name, "acceleration")
        for name in ("walk_acceleration", "friction", "air_acceleration", "gravity")
    ),
    _player_parameter("jump_height", "length"),
    _player_parameter("frame_rate", "number", unit="Hz"),
)


def activity(state: BodyState) -> str:
    name: str = state.memory or "idle"
    return name


def update_state(
    world: Tracer,
    state: BodyState,
    pressed: Input,
    dt: float,
    player: Player,
    *,
    grounded: bool,
    steers_falls: bool = False,
) -> BodyState:
    """`grounded` is whether ground is kept, for a body on foot, or else whether it is gained."""
    before = activity(state)
    velocity, after = _next(state.velocity, before, pressed, dt, player, grounded, steers_falls)
    if not world.silent:
        change = f"From {before} to {after}" if after != before else f"Still {before}"
        ground = (
            ("kept" if grounded else "lost") if state.grounded else ("in reach" if grounded else "not gained")
        )
        text = f"{change}: ground is {ground}. Velocity {world.units.point(velocity)}."
        world.steps.append(Note("note", "State", text, key="state"))
    return BodyState(state.position, velocity, after in ("idle", "walk"), after)


def _next(
    velocity: Vec2,
    state: str,
    pressed: Input,
    dt: float,
    player: Player,
    grounded: bool,
    steers_falls: bool,
) -> tuple[Vec2, str]:
    """A change of state ends the turn: the new state first runs in the next frame."""
    wanted = player.walk_speed * pressed.move
    if state in ("idle", "walk"):
        if pressed.jump:
            return velocity + (0.0, math.sqrt(2 * player.jump_height * player.gravity)), "jump"
        if not grounded or (state == "walk") != bool(pressed.move):
            return velocity, "fall" if not grounded else "walk" if pressed.move else "idle"
        if state == "walk":
            return _towards(velocity, wanted, player.walk_acceleration * dt), state
        return _towards(velocity, 0.0, player.friction * dt), state
    if grounded and (state == "fall" or velocity.y < 0):
        return Vec2(velocity.x, 0.0), "idle"
    steers = state == "jump" or (steers_falls and pressed.move)
    steering = player.air_acceleration * dt if steers else 0.0
    across = _towards((velocity.x, 0.0), wanted, steering).x
    return Vec2(across, velocity.y - player.gravity * dt), state


def _towards(velocity: Pair, speed: float, most: float) -> Vec2:
    """The velocity after a change of no more than `most`, towards that speed along the level."""
    x, y = velocity
    if (gap := math.hypot(speed - x, y)) <= most:
        return Vec2(speed, 0.0)
    return Vec2(x + (speed - x) * (most / gap), y - y * (most / gap))
