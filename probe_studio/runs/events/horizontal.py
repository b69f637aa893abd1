"""The events of motion along the ground: the body is stopped, thrown up, or moves when it should not."""

import math
from functools import reduce

import numpy as np

from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.runs.cleaning import are_single_steps, frame_time, frames_lasting
from probe_studio.runs.frames import Channel, has, position_at, steps_of, strides
from probe_studio.runs.measure import radius_for_events
from probe_studio.runs.riding import own_velocities
from probe_studio.runs.run import Run
from probe_studio.runs.spans import Flags, bridged, delayed, lasting, spans
from probe_studio.runs.terrain import ground_beside, ground_in_frame
from probe_studio.runs.terrain.ledges import rounds_off
from probe_studio.runs.terrain.lips import (
    NEAR,
    THICKEST_SKIN,
    blocking_lip,
    catching_seam,
    stands_flush,
)
from probe_studio.scene.model import Floats

_STOPPED, _CREEPING = 0.1, 0.02  # Radii a second.
_LASTS = 0.15  # Seconds. A body that starts or turns round is slow for less than this.
_PUSHED, _PUSH_LASTS = 4.0, 0.5  # Radii a second, and seconds.
_SUDDEN = 5.0  # A body that was this many times faster than a stopped one has stopped dead.
_CATCH = 0.6  # A stride that is under this share of those on both sides of it has caught on something.
_AROUND = 3  # A frame is compared with this many on each side.
_CATCHES_APART = 15  # Frames. Catches that are nearer to each other are one event.
_LEAST_HOP = 2 * NOTICEABLE
_LEVEL = math.cos(math.radians(1))
_SLOWING = 1e-4  # Of the speed, in a frame. It is more than a float32's rounding.


def blocked(run: Run) -> Flags:
    """With no keys on record, only a dead stop shows that the body was meant to go on."""
    frames, radius = run.frames, radius_for_events(run.setup.scene.capsule)
    steps, grounded, dt = strides(frames), frames["grounded"], frame_time(run)
    still, marked = _STOPPED * radius * dt, np.zeros(len(frames), bool)
    stopped = grounded & (np.abs(steps) < still)
    for held in (-1, 1) if has(frames, Channel.MOVE).any() else (0,):
        # A body that turns from a wall stays there until it has lost its speed into it.
        turning = own_velocities(run)[:, 0] * held < -_STOPPED * radius
        for first, last in spans(stopped & (frames["move"] == held) & ~turning):
            approach = float(steps[max(first - _AROUND, 0) : first].sum())
            direction = held or (1 if approach > 0 else -1)
            sudden = approach * direction > _SUDDEN * _AROUND * still and last > first
            if not (sudden or (held and (last - first) * dt >= _LASTS)):
                continue
            if frames["by_platform"][last]:  # A platform's edge is a lip only for as long as it pauses.
                at_lip = [_is_at_lip(run, index, direction, held) for index in range(first, last + 1)]
                marked[first : last + 1] = all(at_lip) or lasting(
                    np.array(at_lip), frames_lasting(run, _LASTS)
                )
            else:
                marked[first : last + 1] = _is_at_lip(run, last, direction, held)
    return marked | _catching(run, steps, still, marked)


def _is_at_lip(run: Run, index: int, direction: int, held: int) -> bool:
    setup, frames = run.setup_at(index), run.frames
    lip = blocking_lip(setup, position_at(frames, index), direction, float(frames["gap"][index]))
    # A player may let go beside a flush seam, and only a rigid body is known to stop at one.
    return bool(lip and (lip.height or held or setup.controller.is_rigid_body))


def _catching(run: Run, steps: Floats, still: float, stopped: Flags) -> Flags:
    """Frames that lose much of their stride, between others that have it. It needs keys and even steps."""
    frames = run.frames
    caught, size = np.zeros(len(frames), bool), 2 * _AROUND + 1
    if len(frames) < size:
        return caught
    moves = frames["move"] * (frames["grounded"] & are_single_steps(run))
    onward, middle, count = steps * moves, slice(_AROUND, -_AROUND), len(frames) - size + 1
    around = [onward[first : first + count] for first in range(size)]
    steady = np.abs(np.convolve(moves, np.ones(size), "valid")) == size
    usual = np.minimum(reduce(np.maximum, around[:_AROUND]), reduce(np.maximum, around[-_AROUND:]))
    slow = steady & (usual > _SUDDEN * still) & (onward[middle] < _CATCH * usual) & ~stopped[middle]
    for place in np.flatnonzero(slow).tolist():
        index = place + _AROUND
        setup = run.setup_at(index)
        seam = catching_seam(setup, position_at(frames, index), int(moves[index]), float(usual[place]))
        caught[index] = seam is not None and stands_flush(setup, position_at(frames, index), seam)
    return bridged(caught, _CATCHES_APART)


def hopping(run: Run, jumping: Flags) -> Flags:
    """A seam throws the body up, though perhaps never out of its probe's reach."""
    frames, upward = run.frames, own_velocities(run)[:, 1]
    # The gap also grows where the ground falls away, so a hop is no higher than the body's own rise.
    steps, rises = steps_of(frames).T
    gains = np.minimum(frames["gap"] - delayed(frames["gap"], math.nan), rises)
    rising, marked = (upward > 0) & (gains > 0), np.zeros(len(frames), bool)
    for first, last in spans(
        rising & frames["grounded"] & ~jumping & has(frames, Channel.VELOCITY | Channel.JUMP)
    ):
        asked = frames["jump"][max(first - 1, 0) : last + 1].any() or not frames["grounded"][first - 1]
        thrown = upward[first] > upward[first - 1]
        if (
            gains[first : last + 1].sum() > _LEAST_HOP + 2 * frames["rounding"][first]
            and steps[first]
            and thrown
            and not asked
        ):
            direction, stride = int(np.sign(steps[first])), abs(float(steps[first]))
            marked[first : last + 1] = bool(
                catching_seam(run.setup_at(first), position_at(frames, first), direction, stride)
            )
    return marked


def sliding(run: Run) -> Flags:
    """Only the keys tell a slide from a walk, and only the velocity tells it from a body that coasts."""
    frames, radius, dt = run.frames, radius_for_events(run.setup.scene.capsule), frame_time(run)
    steps, speeds = np.abs(strides(frames)), np.abs(own_velocities(run)[:, 0])
    runs_out = speeds - delayed(speeds, speeds[0]) < -_SLOWING * speeds
    resting = frames["grounded"] & ~frames["on_wall"] & (frames["gap"] <= NEAR * radius + THICKEST_SKIN)
    idle = has(frames, Channel.MOVE | Channel.VELOCITY) & (frames["move"] == 0) & ~frames["pushed"]
    # A log has no keys, but a body with no velocity across does not walk, so its floor has left it behind.
    is_left = (frames["velocity"][:, 0] == 0) & (frames["carry"][:, 0] != 0) & ~frames["wall_flag"]
    idle |= is_left & has(frames, Channel.VELOCITY) & ~has(frames, Channel.MOVE) & ~frames["pushed"]
    marked = np.zeros(len(frames), bool)
    for first, last in spans(resting & idle & (steps > _CREEPING * radius * dt) & ~runs_out):
        far = steps[first : last + 1].sum() > NOTICEABLE
        # A dash or a knock-back is fast from its start, and soon over.
        pushed = (
            speeds[first] > _PUSHED * radius and (last - first) * dt < _PUSH_LASTS and last + 1 < len(frames)
        )
        pushed = pushed and abs(frames["velocity"][first, 0]) > _PUSHED * radius
        slides = far and (last - first) * dt >= _LASTS and not pushed
        marked[first : last + 1] = slides and not _slips_off(run, first, last)
    return marked


def _slips_off(run: Run, first: int, last: int) -> bool:
    """Round feet with little friction slip off a small bump, or the bevelled end of a platform."""
    setup, start = run.setup_at(first), position_at(run.frames, first)
    body, under = setup.scene.capsule, ground_in_frame(run, first)
    if body.is_box or under is None or run.frames["carry"][first : last + 1].any():
        return False
    across = position_at(run.frames, last).x - start.x
    direction = 1 if across > 0 else -1
    around = (ground_beside(setup, under.point, side * body.width / 2) for side in (-1, 1))
    is_bump = abs(across) < body.width / 2 and all(each and each.normal.y > _LEVEL for each in around)
    return under.normal.x * direction > 0 and (is_bump or rounds_off(setup, under, direction, body.width / 2))
