"""How a character walks and jumps, measured on a level floor, so that a plan suits any controller."""

from typing import NamedTuple

import numpy as np

from probe_studio.common.errors import UserError
from probe_studio.controllers.step import Setup
from probe_studio.physics.tolerances import NOTICEABLE, ROUNDING
from probe_studio.runs.frames import Frames
from probe_studio.runs.runner import run_scripts
from probe_studio.runs.scripts import Script
from probe_studio.runs.terrain import on_level_floor
from probe_studio.scene.model import Floats
from probe_studio.scene.player import Input, packed
from probe_studio.scene.vector import Vec2

SETTLE = 4  # Frames with no input that begin a run, in which the controller finds the floor.
_SECONDS = 1.5  # The body walks for this long, and then jumps for as long.
_FULL_SPEED = 0.95  # The run-up ends at this share of the top speed.
_LEAST_JUMP = 0.02  # Of the body's height. A character that rises less has no jump.


class Gait(NamedTuple):
    stride: float  # Metres a frame, at full speed.
    run_up: int  # The frames that it takes to reach that.
    jump: Floats  # How far across and up a running jump has got after each frame, as far as its top.

    @property
    def rise(self) -> int:
        """The frames that a jump takes to its top. A character with no jump has none."""
        return len(self.jump) - 1


def level_floor_play(setup: Setup, walking: int, jumping: int) -> tuple[Setup, Script]:
    """The body settles, walks right, and then holds jump too."""
    inputs = [Input()] * SETTLE + [Input(1)] * walking + [Input(1, True)] * (1 + jumping)
    return on_level_floor(setup), Script(Vec2(0.0, setup.probe.skin(setup.scene)), packed(inputs))


def level_floor_frames(setup: Setup, walking: int, jumping: int) -> Frames:
    flat, script = level_floor_play(setup, walking, jumping)
    [run] = run_scripts(flat, [script])
    return run.frames


def gait_of(setup: Setup) -> Gait:
    """Raises UserError if the character does not walk."""
    frames = max(round(_SECONDS / setup.dt), 2)
    path = level_floor_frames(setup, frames, frames)["position"]
    strides = np.diff(path[SETTLE - 1 : SETTLE + frames, 0])
    if (stride := float(strides.max(initial=0.0))) < ROUNDING:
        raise UserError(f"{setup.controller.name} does not move while right is held, so it cannot walk")
    jump = _rise_in(path, frames, setup)
    if len(jump) == 1:  # One refused press does not show that the character has no jump.
        jump = _rise_in(level_floor_frames(setup, 0, frames)["position"], 0, setup)
    return Gait(stride, int(np.argmax(strides >= _FULL_SPEED * stride)), jump)


def _rise_in(path: Floats, walking: int, setup: Setup) -> Floats:
    jump = path[min(SETTLE + walking, len(path)) - 1 :]
    jump = jump - jump[0]
    # Some games jump again while the key is down, so only the first flight counts.
    falling = np.maximum.accumulate(jump[:, 1]) - jump[:, 1] > NOTICEABLE
    top = jump[~np.logical_or.accumulate(falling), 1].argmax()
    rise: Floats = jump[: 1 + top * (jump[top, 1] > _LEAST_JUMP * setup.scene.capsule.height)]
    return rise
