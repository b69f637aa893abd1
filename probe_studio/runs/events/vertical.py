"""The events of motion up and down: the body jolts, or climbs what it should not."""

import numpy as np

from probe_studio.physics.clearance import RESTING, rolls_round_corner
from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.runs.cleaning import SUDDEN, frame_durations
from probe_studio.runs.frames import Channel, Frames, has, position_at, steps_of, travels_of
from probe_studio.runs.measure import radius_for_events
from probe_studio.runs.riding import carried
from probe_studio.runs.run import Run
from probe_studio.runs.spans import Flags, delayed, lasting, within
from probe_studio.runs.terrain import FLUSH
from probe_studio.runs.terrain.ledges import is_step_down
from probe_studio.scene.model import Floats, Ints

_SNAP = 0.2  # Radii.
_LONGEST_ROLL = 0.5  # Of the body's height. A longer pull is a jolt, whatever the ground is like.
_STEPPING = 3  # Frames.
_CLIMBING, _CLIMBING_FRAMES = 2e-4, 10  # Radii a frame, and for how many frames.


def snapping(run: Run, inside: Flags, jumping: Flags) -> Flags:
    """A platform's own jolt is none of the body's, and nor is a step on or off one that is on its way."""
    frames = run.frames
    flags = _jolting(run, steps_of(frames)[:, 1], inside, jumping)
    if flags.any() and (frames["carry"].any() or frames["pushed"].any()):
        lifts = np.abs(frames["carry"][:, 1]) > FLUSH
        changes = (frames["platform"] != delayed(frames["platform"], frames["platform"][0])) & within(
            lifts, 2
        )
        excused = within(changes, _STEPPING) | within(changes[::-1], _STEPPING)[::-1] | frames["pushed"]
        flags &= _jolting(run, travels_of(frames)[:, 1], inside, jumping) & ~excused
    return flags


def _jolting(run: Run, rise: Floats, inside: Flags, jumping: Flags) -> Flags:
    frames, least = run.frames, _SNAP * radius_for_events(run.setup.scene.capsule)
    before, after = delayed(rise, rise[0]), np.append(rise[1:], rise[-1])
    # The fastest frame of a jump or a fall is no snap: it is like the frame on one side of it.
    flags: Flags = np.minimum(np.abs(rise - before), np.abs(rise - after)) > least + 2 * frames["rounding"]
    flags &= (np.abs(rise) > np.abs(before)) & (np.abs(rise) >= np.abs(after))  # A twitch goes back as far.
    # In the air, only a push out of the level is a jolt.
    flags &= frames["grounded"] | delayed(inside, False)
    if flags.any():
        # A jump slows as it goes, so one that leaps up on to the ground in mid-flight was put there.
        lifted = has(frames, Channel.STEP) & (before > 0) & delayed(~frames["grounded"], False)
        flags &= ~(jumping & (rise > 0)) | delayed(inside, False) | lifted
        # Gravity makes the last frame of a fall longer than the one before, by much at a low frame rate.
        falling = delayed(jumping | ~frames["grounded"], False) & (rise < 0)
        flags &= ~falling | (rise < before + np.minimum(before - delayed(before, before[0]), 0.0) - least)
        # A log may lack the key of a faster fall.
        flags &= ~falling | has(frames, Channel.STEP) | delayed(inside, False) | inside
        flags[flags] = ~_is_long_frame(frames, np.flatnonzero(flags), least)
        flags[flags] = [not _rolls(run, index) for index in np.flatnonzero(flags).tolist()]
    return flags


def _is_long_frame(frames: Frames, indices: Ints, least: float) -> Flags:
    """Would the frames on either side have risen as far, had they lasted as long or gone as far across?"""
    around = (indices + np.array([[-1], [0], [1]])).clip(1, max(len(frames) - 1, 1))
    steps = frames["position"][around] - frames["position"][around - 1] - frames["carry"][around]
    rises, allowed = steps[..., 1], least + 2 * frames["rounding"][indices]
    explained = np.zeros(len(indices), bool)
    for lengths in (frame_durations(frames)[around], np.abs(steps[..., 0])):
        longer = np.divide(lengths[1], lengths, out=np.ones_like(rises), where=lengths > 0)
        expected = (rises * longer.clip(1, 2 * SUDDEN))[::2]
        explained |= ((np.abs(rises[1] - expected) <= allowed) | (np.abs(rises[1]) < np.abs(expected))).any(
            axis=0
        )
    return explained


def _rolls(run: Run, index: int) -> bool:
    """Did the height change sharply only because round feet went round a corner?"""
    setup, capsule, frame = run.setup_at(index), run.setup.scene.capsule, run.frames[index]
    before, after = carried(run, index - 1, index), position_at(run.frames, index)
    stride = abs(frame["velocity"][0]) * setup.dt if has(frame, Channel.VELOCITY) else abs(after.x - before.x)
    if capsule.is_box or not frame["grounded"] or after.y - before.y > stride:
        return False
    if rolls_round_corner(setup.world.geometry, capsule.at(after), before):
        return True
    # The arc round a corner ends upright, so feet that keep to the ground cover the last of it at once.
    ends, drop = run.frames[index - 1 : index + 1], before.y - after.y
    if not (
        ends["grounded"][0] and _SNAP * capsule.radius < drop <= _LONGEST_ROLL * capsule.height + NOTICEABLE
    ):
        return False
    rests = (ends["gap"] <= setup.probe.skin(setup.scene) + RESTING) & (ends["depth"] <= NOTICEABLE)
    return bool(rests.all()) and is_step_down(setup, before, after)


def climbing(run: Run) -> Flags:
    frames = run.frames
    walking = frames["grounded"] & frames["over_slope_limit"]
    rising = steps_of(frames)[:, 1] > _CLIMBING * radius_for_events(run.setup.scene.capsule)
    return lasting(walking & delayed(walking, False) & rising, _CLIMBING_FRAMES)
