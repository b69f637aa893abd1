"""The frames of a run: what was recorded of each, and what was then measured against the level."""

import math
from enum import IntFlag, auto
from struct import Struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from probe_studio.controllers.controller import BodyState
from probe_studio.controllers.godot4 import CharacterBody
from probe_studio.probes.probe import ProbeRun
from probe_studio.runs.spans import Flags, delayed
from probe_studio.scene.model import Floats
from probe_studio.scene.player import PLAYER_STATES, Input
from probe_studio.scene.vector import Vec2, tilt

Frames = NDArray[Any]


class Channel(IntFlag):
    """What is known of a frame, beside its position and its grounded flag."""

    VELOCITY = auto()
    MOVE = auto()
    JUMP = auto()
    CLOCK = auto()  # Without this, `time` is assumed from the frame's number and the character's frame rate.
    STEP = auto()  # The frame is one step of the physics after the frame before.
    PROBE = auto()  # The ground check's verdict, position, reach and skin.
    GEOMETRY = auto()  # The body and the level were the scene's own, and not what an import made of them.
    WALL = auto()  # The game's own wall flag, such as Godot's `is_on_wall()`.
    LEVEL_TIME = auto()  # Without this, nobody knows where the scene's platforms were.
    CARRY = auto()  # The game recorded `carry`, and so it is not measured.


FRAME = np.dtype(
    [
        # These fields are recorded.
        ("channels", "u2"),
        ("number", "i8"),
        ("time", "f8"),
        ("level_time", "f8"),  # The frame met the platforms as they are at this time.
        ("position", "f8", 2),  # After the frame.
        ("velocity", "f8", 2),
        ("state", "i1"),  # An index of PLAYER_STATES.
        ("move", "i1"),
        ("jump", "?"),  # The key is down.
        ("grounded", "?"),  # What the controller believes.
        ("wall_flag", "?"),
        ("verdict", "?"),  # What the probe says.
        ("tilt", "f4"),  # Of the normal that the probe or the game gave; NaN for none.
        ("probe_position", "f8", 2),
        ("reach", "f8"),
        ("skin", "f8"),
        ("flag_is_swept", "?"),  # The flag reports a touch anywhere along the move, as Godot's does.
        ("rounding", "f4"),  # A position may be out by this much along each axis.
        ("floor", "u4"),  # In a log, a number for the name of what it stands on, or last stood on. Else 0.
        ("floor_pose", "f8", 3),  # That body's origin, and its angle in degrees.
        # These fields are measured.
        ("speed", "f4"),  # Horizontal, as it really moved: a blocked body may keep its velocity.
        ("gap", "f8"),
        ("depth", "f4"),
        ("on_wall", "?"),
        ("over_slope_limit", "?"),
        ("supported", "?"),  # Ground is near enough for any game to count it.
        ("flag_is_wrong", "?"),
        ("by_platform", "?"),  # A platform may be near, so the level must be posed at `level_time`.
        # 1 + the index of the moving collider that the body rides, or last rode until it lands on another.
        # The number is 0 for none. A game may name it for an `unposed` frame.
        ("platform", "i4"),
        ("carry", "f8", 2),  # How far the ground under the feet moved in this frame. It is 0 in flight.
        ("pushed", "?"),  # A platform closes on the body, or carries it against something.
        # Moving ground here was not where the scene has it. A game sets this, and so does the lack of a
        # LEVEL_TIME by a platform. With CARRY only the motion is judged, and without it nothing: `on_other`.
        ("unposed", "?"),
        # Only a running game knows these.
        ("on_other", "?"),  # The body is on or beside something that the level lacks. It is not judged.
        ("is_rough", "?"),  # The body is measured as the box or capsule around its real shapes.
        ("flag_is_ours", "?"),  # A rigid body has named no flag, so `grounded` tells of its contacts.
        ("ignores_walls", "?"),  # No script of the player reads the wall flag.
        ("reshaped", "?"),  # The body's size is not that of the frame before.
    ]
)

# The recorded fields of FRAME. `struct` writes a row in a fifth of the time that numpy takes.
_RECORDED_ROW = Struct("=Hqdd2d2dbb????f2ddd?")
_ALWAYS_SIMULATED = int(~(Channel.PROBE | Channel.WALL | Channel.CARRY))
_PROBE, _WALL = int(Channel.PROBE), int(Channel.WALL)


def blank_frames(count: int) -> Frames:
    return np.zeros(count, FRAME)


def has(frames: Frames, channels: Channel) -> Flags:
    """For each frame, were all of these channels recorded?"""
    recorded: Flags = frames["channels"] & int(channels) == int(channels)
    return recorded


def write_frame(
    frames: Frames,
    number: int,
    time: float,
    level_time: float,
    body: BodyState,
    pressed: Input,
    activity: str,
    run: ProbeRun | None,
) -> None:
    """Fills in what a simulated frame did. `run` is the frame's first run of a probe, if it had one."""
    (x, y), (vx, vy), grounded, memory = body
    channels, on_wall = _ALWAYS_SIMULATED, False
    if isinstance(memory, CharacterBody):
        channels, on_wall = channels | _WALL, memory.on_wall
    motion = (
        number,
        time,
        level_time,
        x,
        y,
        vx,
        vy,
        PLAYER_STATES.index(activity),
        *pressed,
        grounded,
        on_wall,
    )
    if run is None:
        row = channels, *motion, grounded, math.nan, math.nan, math.nan, math.nan, math.nan, False
    else:
        ground = run.ground
        angle = tilt(ground.normal) if ground.grounded and ground.normal else math.nan
        probing = *run.capsule.position, run.settings["reach"], run.skin, run.probe.uses_move_and_slide
        row = channels | _PROBE, *motion, ground.grounded, angle, *probing
    _RECORDED_ROW.pack_into(frames, number * FRAME.itemsize, *row)  # type: ignore[arg-type]


def position_at(frames: Frames, index: int) -> Vec2:
    return Vec2(*frames["position"][index].tolist())


def input_at(frames: Frames, index: int) -> Input:
    """What the controller was given: a jump key that was already down is no press."""
    was_down = index != 0 and frames["jump"][index - 1]
    return Input(int(frames["move"][index]), bool(frames["jump"][index] and not was_down))


def inputs_of(frames: Frames) -> list[Input]:
    return list(map(Input, frames["move"].tolist(), frames["jump"].tolist()))


def travels_of(frames: Frames) -> Floats:
    """How far each frame moved in the world, along both axes. The first has no frame before it, and so 0."""
    path = frames["position"]
    steps: Floats = path - delayed(path, path[0])
    return steps


def steps_of(frames: Frames) -> Floats:
    """As `travels_of`, but over the ground, which may itself move."""
    steps = travels_of(frames)
    steps[1:] -= frames["carry"][1:]
    return steps


def path_of(frames: Frames) -> Floats:
    """The positions that the body would have had, if its ground had stood still."""
    path: Floats = frames["position"]
    return path - frames["carry"].cumsum(axis=0) if frames["carry"].any() else path


def strides(frames: Frames) -> Floats:
    """How far each frame went to the right, over the ground."""
    xs = frames["position"][:, 0]
    steps: Floats = xs - delayed(xs, xs[0])
    steps[1:] -= frames["carry"][1:, 0]
    return steps
