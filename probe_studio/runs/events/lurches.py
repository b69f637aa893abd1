"""The body's speed leaps, although nothing has pushed it.

A dash, a spring, a knock-back and a faster fall all change the velocity that the game keeps. In a lurch
the motion changes, and that velocity does not.
"""

import numpy as np

from probe_studio.runs.cleaning import frame_durations, frames_lasting
from probe_studio.runs.frames import Channel, has, steps_of, travels_of
from probe_studio.runs.measure import radius_for_events
from probe_studio.runs.run import Run
from probe_studio.runs.spans import Flags, delayed, within
from probe_studio.scene.model import Floats

_LURCH = 10.0  # Radii a second, gained at once.
_AFTER_OVERLAP = 3  # Frames. The way out of a solid is part of the overlap.
_HELD_BACK = 0.1  # Seconds. A body that only grazes a corner is slowed for less than this.


def lurching(run: Run, inside: Flags) -> Flags:
    """A platform accounts for a leap that does not show both over the ground and in the world."""
    frames = run.frames
    flags = _leaping(run, steps_of(frames), inside | frames["pushed"])
    return (
        flags & _leaping(run, travels_of(frames), inside) if flags.any() and frames["carry"].any() else flags
    )


def _leaping(run: Run, steps: Floats, inside: Flags) -> Flags:
    frames, dt = run.frames, run.setup.dt
    known = has(frames, Channel.VELOCITY)
    least = _LURCH * radius_for_events(run.setup.scene.capsule) + 4 * float(frames["rounding"].max()) / dt
    motion = steps / frame_durations(frames)[:, None]
    if not known.any() or np.abs(motion).max() <= least:
        return np.zeros(len(frames), bool)
    flags: Flags = _let_go(run, known, (-motion[:, 1]).clip(0), least) | _shoved(run, known, motion, least)
    flags &= ~within(inside, _AFTER_OVERLAP)
    return flags


def _let_go(run: Run, known: Flags, falls: Floats, least: float) -> Flags:
    """The velocity grew while something held the body back, and takes full effect once the body is free."""
    frames, kept = run.frames, (-run.frames["velocity"][:, 1]).clip(0)
    stored, flags = kept - falls, np.zeros(len(frames), bool)
    if stored.max() <= least / 2:
        return flags
    # The release may come in the middle of a frame, and so be spread over two.
    gains = (
        falls - delayed(delayed(falls, np.inf), np.inf) - (kept - delayed(delayed(kept, 0.0), 0.0)).clip(0)
    )
    free, count = known & ~frames["grounded"] & (np.abs(stored) < least / 4), frames_lasting(run, _HELD_BACK)
    for index in np.flatnonzero(free & ~delayed(free, True) & (gains > least)).tolist():
        held = slice(max(index - 1 - count, 0), index - 1)
        flags[index] = index > count + 1 and bool((known[held] & (stored[held] > least / 2)).all())
    return flags


def _shoved(run: Run, known: Flags, motion: Floats, least: float) -> Flags:
    """One frame goes much further across than its velocity, or the frames beside it, account for."""
    frames, speeds = run.frames, np.hypot(*motion.T)
    kept = np.hypot(*frames["velocity"].T)
    if not (beyond := np.abs(motion[:, 0]) > kept + least).any():
        return np.zeros(len(frames), bool)
    allowed = np.maximum.reduce([delayed(kept, np.inf), delayed(speeds, 0.0), np.append(speeds[1:], np.inf)])
    # A game may blink or climb a ledge at a key that its log lacks, so all the keys must be known.
    steady = has(frames, Channel.STEP) & (frames["move"] == delayed(frames["move"], 0)) & ~frames["jump"]
    # A wall takes away the velocity that the frame began with.
    shoved: Flags = beyond & known & steady & ~frames["wall_flag"] & (np.abs(motion[:, 0]) > allowed + least)
    return shoved
