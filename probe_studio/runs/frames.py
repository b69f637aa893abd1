"""The frames of a run, whether played here or logged by a game, with what was measured at each."""

import math
from struct import Struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from probe_studio.controllers.controller import BodyState
from probe_studio.probes.ground import Ground
from probe_studio.runs.spans import delayed
from probe_studio.scene.model import Floats
from probe_studio.scene.player import PLAYER_STATES, Input
from probe_studio.scene.vector import Vec2, tilt

Frames = NDArray[Any]

FRAME = np.dtype(
    [
        ("number", "i8"),
        ("time", "f8"),
        ("position", "f8", 2),  # After the frame.
        ("velocity", "f8", 2),
        ("speed", "f4"),  # Across, as it really moved: a blocked body may keep its velocity.
        ("state", "i1"),  # Its place in PLAYER_STATES.
        ("move", "i1"),
        ("jump", "?"),
        ("grounded", "?"),  # What the controller believes.
        ("verdict", "?"),  # What the probe says.
        ("tilt", "f4"),  # Of the normal that the probe or the game gave; NaN for none.
        ("gap", "f8"),  # The rest are measured from the geometry.
        ("depth", "f4"),
        ("on_a_wall", "?"),
        ("over_the_limit", "?"),
        ("rolling", "?"),  # In play, its height changed sharply, but only as round feet went round a corner.
        ("stepped_off", "?"),  # In play, it lost the ground because the ground had ended.
        ("flag_is_wrong", "?"),  # The probe and the controller agree, and the geometry says otherwise.
        ("rounding", "f4"),  # The rest are a log's. A position may be out by this much along each axis.
        ("has_velocity", "?"),  # Whether the game logged it.
        ("has_move", "?"),
        ("has_jump", "?"),
    ]
)


# The fields of FRAME that are not measured. `struct` writes a row in a fifth of the time that numpy takes.
_PLAYED_ROW = Struct("=qd2d2dfbb???f")


def blank_frames(count: int) -> Frames:
    return np.zeros(count, FRAME)


def write_frame(
    frames: Frames,
    number: int,
    body: BodyState,
    pressed: Input,
    ground: Ground | None,
    *,
    time: float,
    speed: float,
    activity: str,
) -> None:
    """Fills in what a played frame did. `ground` is the probe's answer, if one ran."""
    verdict = ground.grounded if ground else body.grounded
    angle = tilt(ground.normal) if ground and verdict and ground.normal else math.nan
    (x, y), (vx, vy), grounded, _ = body
    (move, jump), state = pressed, PLAYER_STATES.index(activity)
    row = number, time, x, y, vx, vy, speed, state, move, jump, grounded, verdict, angle
    _PLAYED_ROW.pack_into(frames, number * FRAME.itemsize, *row)  # type: ignore[arg-type]


def position_at(frames: Frames, index: int) -> Vec2:
    return Vec2(*frames["position"][index].tolist())


def input_at(frames: Frames, index: int) -> Input:
    return Input(int(frames["move"][index]), bool(frames["jump"][index]))


def inputs_of(frames: Frames) -> list[Input]:
    return list(map(Input, frames["move"].tolist(), frames["jump"].tolist()))


def strides(frames: Frames) -> Floats:
    """How far each frame went to the right. The first has no frame before it, and so has 0."""
    xs = frames["position"][:, 0]
    steps: Floats = xs - delayed(xs, xs[0])
    return steps
