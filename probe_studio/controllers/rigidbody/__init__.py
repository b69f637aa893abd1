"""A dynamic body in the real Box2D, moved as the usual platformer script moves one."""

from typing import NamedTuple

from probe_studio.controllers.controller import BodyState, Controller, accelerated
from probe_studio.controllers.frame import FrameTracer
from probe_studio.controllers.rigidbody.records import History, Move
from probe_studio.probes.godot4.settings import FALL_MULTIPLIER
from probe_studio.scene.body import Capsule
from probe_studio.scene.ground_check import CONTACT_GAP
from probe_studio.scene.model import Collider
from probe_studio.scene.player import Input
from probe_studio.scene.vector import ORIGIN, Vec2
from probe_studio.tracing.parameters import Parameter

_SPEED_SLOP = 1e-3  # Metres a second. The slop covers Box2D's rounding.
_WALL = 0.95  # The least sideways part of a wall's normal.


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
    Parameter("stops_at_walls", False, help="In the air, the script stops pushing at a wall", kind="flag"),
    Parameter(
        "rides_platforms",
        False,
        help="The script adds the velocity of the platform under the feet",
        kind="flag",
        for_platforms=True,
    ),
)


class _Memory(NamedTuple):
    jumping: bool = False
    history: History | None = None
    platform: int | None = None  # The index of the moving collider that the feet were on.
    added: Vec2 = ORIGIN  # The platform's velocity, as the script last added it.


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
    stops_at_walls: bool = False,
    rides_platforms: bool = False,
) -> BodyState:
    """The step lasts `dt`, which the caller takes from `frame_rate`."""
    # Box2D and shapely load only when they are used.
    from probe_studio.controllers.rigidbody.engine import step

    jumping, history, owner, added = state.memory or _Memory()
    time, platform = world.geometry.time, world.geometry.moving_collider(owner)
    since = time - dt if state.memory else time  # A run starts among platforms that are posed.
    shift = _shift_of(platform, capsule.feet, time, dt) if platform else ORIGIN
    # The level is already posed for the step's end, so the check is made as far on as the platform has gone.
    ground = world.probe(
        capsule.at(capsule.position + shift) if platform else capsule, "as the ground check"
    ).ground
    grounded = ground.grounded
    jumps = pressed.jump and grounded
    adding = shift * (1 / dt) if rides_platforms and grounded else ORIGIN
    across = accelerated(state.velocity.x - added.x, speed * pressed.move, acceleration, dt) + adding.x
    if stops_at_walls and across and not grounded and _faces_wall(world, capsule, across):
        across = 0.0
    # A platform pushes the body up by itself, but cannot pull it down.
    sinking = min(adding.y - added.y, 0.0) if platform else 0.0
    velocity = Vec2(across, jump_speed if jumps else state.velocity.y + sinking)
    gravity *= fall_multiplier if velocity.y < -_SPEED_SLOP else 1.0
    move = Move(velocity, gravity, since, time)
    stepped = step(world.geometry, capsule, move, history, dt, friction, traced=not world.silent)
    if not world.silent:
        from probe_studio.controllers.rigidbody.narration import step_stages, velocity_stage

        world.steps.append(velocity_stage(world.units, velocity, pressed, grounded=grounded))
        own = None if rides_platforms else speed * pressed.move
        world.steps += step_stages(world, capsule, stepped, own)
    after = stepped.velocity
    if state.memory is None and grounded and world.geometry.platforms:
        # A body that starts on a platform in mid-motion has been riding it.
        under = world.geometry.moving_collider(stepped.platform)
        adding = world.velocity_at(ground) if under and under.is_driven(time, dt) else ORIGIN
        after += adding
        adding = adding if rides_platforms else ORIGIN
    held_up = stepped.velocity.y > velocity.y - gravity * dt + _SPEED_SLOP
    landed = grounded and (held_up or stepped.velocity.y <= 0)
    memory = _Memory(jumps or (jumping and not landed), stepped.history, stepped.platform, adding)
    return BodyState(stepped.position, after, grounded, memory)


def _faces_wall(world: FrameTracer, capsule: Capsule, across: float) -> bool:
    shape, lift = capsule.hull
    contacts = world.geometry.contacts(shape, capsule.position + (0.0, lift), CONTACT_GAP)
    return any(
        each.normal.x * across < -_WALL * abs(across) and not each.face.collider.one_way for each in contacts
    )


def _shift_of(platform: Collider, feet: Vec2, time: float, dt: float) -> Vec2:
    """How far a platform's velocity takes it in this step."""
    return platform.displacement(feet, time - dt, time) if platform.is_driven(time, dt) else ORIGIN


def activity(state: BodyState) -> str:
    """A slope or a seam can throw the body upward too, and that is no jump."""
    if state.memory and state.memory.jumping:
        return "jump"
    if not state.grounded:
        return "fall"
    own = state.velocity.x - (state.memory.added.x if state.memory else 0.0)
    return "walk" if abs(own) > _SPEED_SLOP else "idle"


CONTROLLER = Controller(
    "rigidbody",
    "Box2D rigid body",
    "A dynamic body in Box2D, with the probe as its ground check",
    rigidbody,
    PARAMETERS,
    activity,
    is_rigid_body=True,
)
