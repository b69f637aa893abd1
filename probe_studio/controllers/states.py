"""The player's idle, walk, jump and fall states."""

import math

from probe_studio.controllers.frame import BodyState, FrameTrace
from probe_studio.scene.player import Input, Player
from probe_studio.scene.vector import ORIGIN, Vec2


def update_state(frame: FrameTrace, body: BodyState, pressed: Input, grounded: bool) -> BodyState:
    """`grounded` is whether ground is kept, for a body on foot, or else whether it is gained."""
    after = _next(body, pressed, grounded, frame.scene.player)
    change = f"From {body.state} to {after.state}" if after.state != body.state else f"Still {body.state}"
    ground = ("kept" if grounded else "lost") if body.on_foot else ("in reach" if grounded else "not gained")
    frame.note("State", f"{change}: ground is {ground}. Velocity {frame.scene.units.point(after.velocity)}.")
    return after


def _next(body: BodyState, pressed: Input, grounded: bool, player: Player) -> BodyState:
    """A change of state ends the turn: the new state first runs in the next frame."""
    (position, velocity, state), dt = body, 1 / player.frame_rate
    wanted = Vec2(player.walk_speed * pressed.move, 0.0)
    if body.on_foot:
        if pressed.jump:
            return BodyState(
                position, velocity + (0.0, math.sqrt(2 * player.jump_height * player.gravity)), "jump"
            )
        if not grounded or (state == "walk") != bool(pressed.move):
            return body._replace(state="fall" if not grounded else "walk" if pressed.move else "idle")
        if state == "walk":
            return body._replace(velocity=_towards(velocity, wanted, player.walk_acceleration * dt))
        return body._replace(velocity=_towards(velocity, ORIGIN, player.friction * dt))
    if grounded and (state == "fall" or velocity.y < 0):
        return BodyState(position, Vec2(velocity.x, 0.0), "idle")
    steering = player.air_acceleration * dt if state == "jump" else 0.0
    across = _towards(Vec2(velocity.x, 0.0), wanted, steering).x
    return body._replace(velocity=Vec2(across, velocity.y - player.gravity * dt))


def _towards(start: Vec2, goal: Vec2, most: float) -> Vec2:
    gap = goal - start
    return goal if gap.length <= most else start + gap * (most / gap.length)
