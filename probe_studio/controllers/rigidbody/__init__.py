"""A dynamic body in the real Box2D, moved as the usual platformer script moves one."""

from typing import Any, NamedTuple

from probe_studio.controllers.controller import BodyState, Controller, accelerated
from probe_studio.controllers.frame import FrameTracer
from probe_studio.probes.godot4.settings import FALL_MULTIPLIER
from probe_studio.scene.body import Capsule
from probe_studio.scene.player import Input
from probe_studio.scene.vector import Vec2
from probe_studio.tracing.parameters import Parameter

_SPEED_SLOP = 1e-3  # Metres a second. The slop covers Box2D's rounding.


PARAMETERS = (
    Parameter("speed", 5.0, 0.0, 1e4, "The horizontal velocity that is set while a key is held", "speed"),
    Parameter(
        "acceleration",
        0.0,
        0.0,
        1e6,
        "The force that drives it, over its mass; 0 sets the velocity",
        "acceleration",
    ),
    Parameter("friction", 0.4, 0.0, 100.0, "The friction between the body and every collider", "number"),
    Parameter(
        "gravity", 29.43, 0.0, 1e6, "The world's gravity times the body's gravity scale", "acceleration"
    ),
    FALL_MULTIPLIER,
    Parameter("jump_speed", 12.0, 0.0, 1e4, "The upward velocity that a jump sets", "speed"),
    Parameter(
        "frame_rate", 50.0, 1.0, 1000.0, "How many fixed steps Box2D takes in a second", "number", "Hz"
    ),
)


class _Memory(NamedTuple):
    jumping: bool = False
    impulses: tuple[Any, ...] = ()  # Box2D warm starts from these.


def rigidbody(
    world: FrameTracer,
    capsule: Capsule,
    state: BodyState,
    pressed: Input,
    dt: float,
    *,
    speed: float,
    gravity: float,
    jump_speed: float,
    frame_rate: float,
    friction: float,
    acceleration: float = 0.0,
    fall_multiplier: float = 1.0,
) -> BodyState:
    """The step lasts `dt`, which the caller takes from `frame_rate`."""
    # Box2D and shapely load only when they are used.
    from probe_studio.controllers.rigidbody.engine import Physics, step
    from probe_studio.controllers.rigidbody.narration import step_stages, velocity_stage

    grounded = world.probe(capsule, "as the ground check").ground.grounded
    jumps = pressed.jump and grounded
    across = accelerated(state.velocity.x, speed * pressed.move, acceleration, dt)
    velocity = Vec2(across, jump_speed if jumps else state.velocity.y)
    gravity *= fall_multiplier if velocity.y < -_SPEED_SLOP else 1.0
    jumping, impulses = state.memory or _Memory()
    stepped = step(
        world.geometry, capsule, velocity, impulses, Physics(dt, gravity, friction), traced=not world.silent
    )
    if not world.silent:
        world.steps.append(velocity_stage(world.units, velocity, pressed, grounded=grounded))
        world.steps += step_stages(world.units, capsule, velocity, stepped, gravity * dt, friction)
    held_up = stepped.velocity.y > velocity.y - gravity * dt + _SPEED_SLOP
    landed = grounded and (held_up or stepped.velocity.y <= 0)
    memory = _Memory(jumps or (jumping and not landed), stepped.impulses)
    return BodyState(stepped.position, stepped.velocity, grounded, memory)


def activity(state: BodyState) -> str:
    """A slope or a seam can throw the body upward too, and that is no jump."""
    if state.memory and state.memory.jumping:
        return "jump"
    if not state.grounded:
        return "fall"
    return "walk" if abs(state.velocity.x) > _SPEED_SLOP else "idle"


CONTROLLER = Controller(
    "rigidbody",
    "Box2D rigid body",
    "A dynamic body in Box2D, with the probe as its ground check",
    rigidbody,
    PARAMETERS,
    activity,
    is_rigid_body=True,
)
