"""Godot 4's `CharacterBody2D.move_and_slide`, under its usual movement script. See docs/godot.md."""

import math
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from numpy import float32

from probe_studio.common.errors import UserError
from probe_studio.controllers.controller import BodyState, Controller, accelerated
from probe_studio.controllers.frame import FrameTracer
from probe_studio.probes.godot4 import PROBE
from probe_studio.probes.godot4.settings import BODY_SETTINGS, LEANING, SCRIPT_SETTINGS
from probe_studio.probes.ground import Ground
from probe_studio.scene.body import Capsule
from probe_studio.scene.player import Input
from probe_studio.scene.units import Units
from probe_studio.scene.vector import ORIGIN, Pair, Vec2
from probe_studio.tracing.parameters import problems_with, usable_settings
from probe_studio.tracing.steps import Fact

if TYPE_CHECKING:
    from probe_studio.physics.godot.engine import Body


_STEEPEST_COSINE = 0.01  # On a slope, the gap straight down is the margin over the cosine.


class CharacterBody(NamedTuple):
    """What `move_and_slide` leaves in a state's memory."""

    on_floor: bool = False
    on_wall: bool = False
    on_ceiling: bool = False
    floor_normal: Vec2 = ORIGIN  # With y up. The normal is zero off the floor.
    centre: Pair = (math.nan, math.nan)  # Godot's own position: float32 pixels, with y down.
    own: Any = None  # The caller's own memory is carried over here.
    platform: int | None = None  # The index of the last floor or wall that it met, if that collider moves.
    trail: Pair = (0.0, 0.0)  # From `centre` back to where the frame began.


def character_body(state: BodyState) -> CharacterBody:
    """A run starts with no flags. Another kind of memory becomes `own`, with `grounded` as the flag."""
    if isinstance(state.memory, CharacterBody):
        return state.memory
    return CharacterBody(state.memory is not None and state.grounded, own=state.memory)


def godot4(
    world: FrameTracer,
    capsule: Capsule,
    state: BodyState,
    input: Input,
    dt: float,
    *,
    speed: float,
    gravity: float,
    jump_speed: float,
    frame_rate: float,
    acceleration: float = 0.0,
    gravity_on_floor: bool = False,
    fall_multiplier: float = 1.0,
    **body_settings: float,
) -> BodyState:
    """A frame lasts 1 / `frame_rate`."""
    scale, upwards = world.units.pixels_per_metre, state.velocity.y
    on_floor = character_body(state).on_floor
    if gravity_on_floor or not on_floor:
        gravity *= fall_multiplier if upwards < 0 else 1.0
        # The sum is made in pixels, where a tie or an exact zero rounds as it does in Godot.
        upwards = (float(float32(upwards * scale)) - _in_pixels(gravity, scale) / frame_rate) / scale
    if on_floor and input.jump:
        upwards = jump_speed
    across = accelerated(state.velocity.x, input.move * speed, acceleration, 1 / frame_rate)
    moving = BodyState(state.position, Vec2(across, upwards), state.grounded, state.memory)
    return move_and_slide(world, capsule, moving, 1 / frame_rate, **body_settings)


def move_and_slide(
    world: FrameTracer, capsule: Capsule, state: BodyState, dt: float, **settings: float
) -> BodyState:
    """Moves the body from `state.position` by `state.velocity`, in metres and seconds with y up.

    `settings` are those of `BODY_SETTINGS`, in metres and degrees, and have Godot's defaults in the scene's
    pixels. The result's memory is a `CharacterBody`. An unknown or out-of-range setting raises UserError.
    """
    from probe_studio.physics.godot import engine

    scale, before = world.units.pixels_per_metre, character_body(state)
    of_body, floor_layers = _with_defaults(scale, **settings)
    body, lift = engine.body_of(capsule, scale, *of_body)
    (x, y), (across, upwards), normal = state.position, state.velocity, before.floor_normal
    centre = before.centre
    # Where the two differ, the run is starting or the body has been moved.
    if (x, y) != (centre[0] / scale, -centre[1] / scale - lift):
        centre = x * scale, -(y + lift) * scale
    velocity = across * scale, -upwards * scale
    platform = world.geometry.moving_collider(before.platform) if before.on_floor else None
    carries = platform and platform.motion and platform.motion.carries_for(floor_layers)
    carrier = before.platform if carries else None
    frame = engine.move(
        world.geometry,
        scale,
        body,
        dt,
        centre,
        velocity,
        before.on_floor,
        (normal.x, -normal.y),
        carrier,
        before.trail,
    )
    normal = Vec2(frame.normal_x, 0.0 - frame.normal_y)
    after = BodyState(
        Vec2(frame.x / scale, -frame.y / scale - lift),
        Vec2(frame.velocity_x / scale, 0.0 - frame.velocity_y / scale),
        frame.on_floor,
        CharacterBody(
            frame.on_floor,
            frame.on_wall,
            frame.on_ceiling,
            normal,
            (frame.x, frame.y),
            before.own,
            frame.platform,
            (centre[0] - frame.x, centre[1] - frame.y),
        ),
    )
    arrived = capsule.at(after.position)
    ground = Ground("ground", "", None, None, normal) if frame.on_floor else Ground("air", "")
    leaning = -frame.last_hit.normal_y if frame.on_wall and not frame.on_floor else 0.0
    upright = normal.y if frame.on_floor else leaning if leaning > LEANING else None
    settings = _judging_settings(body, scale, upright, before.on_floor and upwards <= 0)
    facts: tuple[Fact, ...] = ()
    if not world.silent:
        from probe_studio.probes.godot4.reasons import frame_verdict
        from probe_studio.probes.godot4.stages import MoveRecord, frame_stages

        record = MoveRecord(
            world,
            capsule.at(state.position),
            lift,
            body,
            frame,
            before.on_floor,
            upwards > 0,
            platform,
            floor_layers,
            dt,
        )
        world.steps += frame_stages(record)
        ground, facts = frame_verdict(record, arrived)
    world.conclude(PROBE, arrived, settings, ground, facts)
    return after


def _judging_settings(body: "Body", scale: float, upright: float | None, may_snap: bool) -> dict[str, float]:
    """A frame is judged by how far down it could find the floor. Without a snap, that takes a touch.

    `upright` is the upward part of the normal that bears the body, if one does.
    """
    reach = body.snap_length if may_snap else 0.0
    if upright is not None:
        reach = max(body.snap_length, body.margin / max(upright, _STEEPEST_COSINE))
    return {
        "reach": reach / scale,
        "floor_snap_length": body.floor_snap_length / scale,
        "safe_margin": body.safe_margin / scale,
        "floor_max_angle": body.max_angle,
    }


@lru_cache(16)
def _in_pixels(metres: float, scale: float) -> float:
    """Without the last digit's error, which the way to metres and back may leave."""
    return float(f"{metres * scale:.14g}")


@lru_cache(16)
def _with_defaults(scale: float, /, **given: float) -> tuple[tuple[float, ...], int]:
    """The settings that `engine.body_of` takes, and platform_floor_layers."""
    parameters = [each.in_metres(Units(scale)) for each in BODY_SETTINGS]
    for problem in problems_with("move_and_slide", parameters, given, Units(scale)):
        raise UserError(problem)
    *of_body, floor_layers = usable_settings(parameters, given).values()
    return tuple(of_body), int(floor_layers)


CONTROLLER = Controller(
    "godot4",
    "Godot 4 body",
    "Godot 4's move_and_slide, under its usual script",
    godot4,
    (*BODY_SETTINGS, *SCRIPT_SETTINGS),
    uses_move_and_slide=True,
    builtin_probe=PROBE.name,
)
