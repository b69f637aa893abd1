"""The body stays in one place, or shakes there, where it should fall or stand."""

import numpy as np

from probe_studio.runs.cleaning import frames_lasting
from probe_studio.runs.events.grounding import STILL
from probe_studio.runs.frames import Channel, has, path_of, position_at, steps_of
from probe_studio.runs.measure import radius_for_events
from probe_studio.runs.run import Run
from probe_studio.runs.spans import Flags, delayed, held_for, spans, within
from probe_studio.runs.terrain.walls import are_touching_ground, touch_distance, walls_beside

_HANG = 1 / 3  # Seconds.
_REMEMBERED = 600  # Frames. These, before a hang, show how high the body usually stands.
_ONE_PLACE = 0.05  # Radii. The top of a jump stays within this for far less than a hang.
_SHAKE, _SHAKE_TURNS, _SHAKE_TIME = 0.05, 5, 1.0  # Radii each way, so many turns, and within so many seconds.


def stuck(run: Run, inside: Flags) -> Flags:
    """The test goes by the motion, so neither a tremble nor a grounded flag hides a hang."""
    frames, count = run.frames, max(frames_lasting(run, _HANG), 2)
    # A floor that rises into a standing body does not hold it fast.
    sunk, flags = inside & ~frames["carry"].any(axis=1), np.zeros(len(frames), bool)
    unsupported = ~frames["grounded"] | sunk | frames["on_wall"]
    if len(frames) <= count:
        return flags
    path, near = path_of(frames), _ONE_PLACE * radius_for_events(run.setup.scene.capsule)
    ends = held_for(unsupported | ~are_touching_ground(run.setup, frames), count)[count:]
    for back in (count, count // 2, 1):
        ends &= np.hypot(*(path[count:] - path[count - back : -back]).T) < near
        if not ends.any():
            return flags
    flags[count:] = ends
    flags = within(flags[::-1], count)[::-1]
    for first, last in spans(flags):
        is_held_up = unsupported[first : last + 1].mean() > 0.5 or _hangs_on_wall(run, first, last)
        flags[first : last + 1] = is_held_up and not _may_be_meant(run, last)
    return flags


def _hangs_on_wall(run: Run, first: int, last: int) -> bool:
    """The body counts as grounded against a wall, higher than it stood before. Some bodies always hover."""
    setup, before = run.setup_at(last), run.frames[max(first - _REMEMBERED, 0) : first]
    touch, usual = touch_distance(setup, run.frames[last : last + 1]), 0.0
    if first:
        still = STILL * radius_for_events(setup.scene.capsule)
        level = before["grounded"] & (np.abs(before["gap"] - delayed(before["gap"], np.nan)) < still)
        free = level & ((np.abs(steps_of(before)[:, 0]) > still) | (before["move"] == 0))
        usual = float(before["gap"][free][-1]) if free.any() else 0.0
    place = run.frames["position"][last : last + 1]
    is_higher = not run.frames["gap"][last] <= usual + touch
    return is_higher and any(walls_beside(setup, place, side, touch)[0] for side in (-1, 1))


def _may_be_meant(run: Run, last: int) -> bool:
    """A ladder or a special move holds a body in free air, at a key that a log lacks, and then lets it go."""
    if last == len(run.frames) - 1 or has(run.frames[last], Channel.STEP):
        return False
    setup, parts = run.setup_at(last), run.setup.scene.capsule.parts
    touched = setup.world.geometry.faces_touched(
        parts, position_at(run.frames, last), touch_distance(setup, run.frames[last : last + 1])
    )
    return not (touched or run.frames["depth"][last])


def shaking(run: Run, jumping: Flags) -> Flags:
    """With a key held, it hops up and down on one spot, as against a steep slope."""
    frames, capsule = run.frames, run.setup.scene.capsule
    radius, rises = radius_for_events(capsule), steps_of(frames)[:, 1]
    flags, moved = np.zeros(len(frames), bool), np.flatnonzero(np.abs(rises) > STILL * radius)
    turns = moved[:-1][np.diff(rises[moved] > 0)]
    if len(turns) < _SHAKE_TURNS:
        return flags
    (xs, heights), least = path_of(frames)[turns].T, _SHAKE * radius + 2 * frames["rounding"][turns[1:]]
    pushing = (frames["move"] != 0) & (frames["move"] == delayed(frames["move"], 0)) & ~jumping
    pushing &= ~frames["pushed"]
    unbroken = np.diff(np.cumsum(~pushing)[turns]) == 0
    legs, span = unbroken & (np.abs(np.diff(heights)) > least), _SHAKE_TURNS - 1
    shakes = held_for(legs, span)[span - 1 :] & (np.abs(xs[span:] - xs[:-span]) < capsule.width / 4)
    shakes &= turns[span:] - turns[:-span] <= frames_lasting(run, _SHAKE_TIME)
    for place in np.flatnonzero(shakes).tolist():
        flags[turns[place] : turns[place + span] + 1] = True
    return flags
