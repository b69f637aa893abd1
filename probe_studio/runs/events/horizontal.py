"""The events of motion along the ground: the body is stopped, thrown up, or moves when it should not."""

import math
from functools import reduce

import numpy as np

from probe_studio.controllers.step import Setup
from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.runs.events.log_motion import median
from probe_studio.runs.frames import Frames, position_at, strides
from probe_studio.runs.spans import Flags, bridged, delayed, spans
from probe_studio.runs.terrain.lips import (
    NEAR,
    THICKEST_SKIN,
    lip_that_stops,
    seam_that_catches,
    stands_flush,
)
from probe_studio.scene.model import Floats

_STOPPED, _CREEPING = 0.1, 0.02  # Radii a second.
_LASTS = 0.15  # Seconds. A body that starts or turns round is slow for less than this.
_SUDDEN = 5.0  # A body that was this many times faster than a stopped one has stopped dead.
_CATCH = 0.6  # A stride that is under this share of those on both sides of it has caught on something.
_AROUND = 3  # A frame is compared with this many on each side.
_CATCHES_APART = 15  # Frames. Catches that are nearer to each other are one event.
_LEAST_HOP = 2 * NOTICEABLE
_SLOWING = 1e-4  # Of the speed, in a frame. It is more than a float32's rounding.


def blocked(setup: Setup, frames: Frames, radius: float, *, logged: bool) -> Flags:
    steps, grounded = strides(frames), frames["grounded"]
    dt = _frame_time(setup, frames) if logged else setup.dt
    still, marked = _STOPPED * radius * dt, np.zeros(len(frames), bool)
    stopped = grounded & (np.abs(steps) < still)
    for held in (0,) if logged and not frames["has_move"].any() else (-1, 1):
        # A body that turns from a wall stays there until it has lost its speed into it.
        turning = frames["velocity"][:, 0] * held < -_STOPPED * radius
        for first, last in spans(stopped & (frames["move"] == held) & ~turning):
            approach = float(steps[max(first - _AROUND, 0) : first].sum())
            direction = held or (1 if approach > 0 else -1)
            sudden = approach * direction > _SUDDEN * _AROUND * still and last > first
            if not (sudden or (held and (last - first) * dt >= _LASTS)):
                continue
            lip = lip_that_stops(setup, position_at(frames, last), direction, float(frames["gap"][last]))
            # A player may let go beside a flush seam, and only a rigid body is known to stop at one.
            if lip and (lip.height or held or setup.controller.is_rigid_body):
                marked[first : last + 1] = True
    return marked if logged else marked | _catching(setup, frames, steps, still, marked)


def _catching(setup: Setup, frames: Frames, steps: Floats, still: float, stopped: Flags) -> Flags:
    """Frames that lose much of their stride, between others that have it."""
    caught, size = np.zeros(len(frames), bool), 2 * _AROUND + 1
    if len(frames) < size:
        return caught
    moves = frames["move"] * frames["grounded"]
    onward, middle, count = steps * moves, slice(_AROUND, -_AROUND), len(frames) - size + 1
    around = [onward[first : first + count] for first in range(size)]
    steady = np.abs(np.convolve(moves, np.ones(size), "valid")) == size
    usual = np.minimum(reduce(np.maximum, around[:_AROUND]), reduce(np.maximum, around[-_AROUND:]))
    slow = steady & (usual > _SUDDEN * still) & (onward[middle] < _CATCH * usual) & ~stopped[middle]
    for place in np.flatnonzero(slow).tolist():
        index = place + _AROUND
        seam = seam_that_catches(setup, position_at(frames, index), int(moves[index]), float(usual[place]))
        caught[index] = seam is not None and stands_flush(setup, position_at(frames, index), seam)
    return bridged(caught, _CATCHES_APART)


def hopping(setup: Setup, frames: Frames, jumping: Flags) -> Flags:
    """A seam throws it up, though perhaps never out of its probe's reach."""
    gains, steps = frames["gap"] - delayed(frames["gap"], math.nan), strides(frames)
    rising, marked = (frames["velocity"][:, 1] > 0) & (gains > 0), np.zeros(len(frames), bool)
    for first, last in spans(rising & frames["grounded"] & ~jumping):
        asked = frames["jump"][max(first - 1, 0) : last + 1].any() or not frames["grounded"][first - 1]
        thrown = frames["velocity"][first, 1] > frames["velocity"][first - 1, 1]
        if gains[first : last + 1].sum() > _LEAST_HOP and steps[first] and thrown and not asked:
            direction, stride = int(np.sign(steps[first])), abs(float(steps[first]))
            marked[first : last + 1] = bool(
                seam_that_catches(setup, position_at(frames, first), direction, stride)
            )
    return marked


def sliding(setup: Setup, frames: Frames, radius: float) -> Flags:
    steps, speeds = np.abs(strides(frames)), np.abs(frames["velocity"][:, 0])
    runs_out = speeds - delayed(speeds, speeds[0]) < -_SLOWING * speeds
    resting = frames["grounded"] & ~frames["on_a_wall"] & (frames["gap"] <= NEAR * radius + THICKEST_SKIN)
    moving = resting & (frames["move"] == 0) & (steps > _CREEPING * radius * setup.dt) & ~runs_out
    marked = np.zeros(len(frames), bool)
    for first, last in spans(moving):
        far = steps[first : last + 1].sum() > NOTICEABLE
        marked[first : last + 1] = far and (last - first) * setup.dt >= _LASTS
    return marked


def _frame_time(setup: Setup, frames: Frames) -> float:
    usual = median(np.diff(frames["time"])) if len(frames) > 1 else 0.0
    return usual if usual > 0 else setup.dt
