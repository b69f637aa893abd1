"""Which flights are jumps, and so no loss of the ground."""

import math
from itertools import pairwise

import numpy as np

from probe_studio.runs.cleaning import frame_durations
from probe_studio.runs.frames import Channel, Frames, has, position_at
from probe_studio.runs.run import Run
from probe_studio.runs.spans import Flags, delayed, spans
from probe_studio.runs.terrain import beneath
from probe_studio.scene.model import Floats, Ints
from probe_studio.scene.player import PLAYER_STATES

_TAKE_OFF = 1.0  # Metres a second of upward speed gained at once.
_TAKE_OFF_FRAMES = 5  # A game's flag may stay set this long after a jump.
_BUFFER_FRAMES = 15  # A game may act on a press of jump this much later.


def jumping_frames(run: Run) -> Flags:
    frames, pressed = run.frames, jump_presses(run.frames)
    known = has(frames, Channel.ACTIVITY).all()
    jumping: Flags = frames["state"] == PLAYER_STATES.index("jump") if known else _launches(run)
    # A ceiling may end a jump within its first frame, so that nothing else shows it.
    jumping |= pressed | (delayed(pressed, False) & ~frames["grounded"])
    return jumping


def jump_presses(frames: Frames) -> Flags:
    """The frames in which jump was pressed on the ground, and the body rose."""
    heights = frames["position"][:, 1]
    presses: Flags = (
        frames["jump"] & delayed(frames["grounded"], False) & (heights > delayed(heights, heights[0]))
    )
    return presses


def _launches(run: Run) -> Flags:
    """A jump or a spring gains upward speed as it leaves the ground. Running off a crest only loses it."""
    frames = run.frames
    heights, times, gaps = frames["position"][:, 1], np.cumsum(frame_durations(frames)), frames["gap"]
    end, noise = len(frames) - 1, 4 * float(frames["rounding"].max())
    # Rounded heights give a speed only over several frames.
    wide = min(int(noise * len(frames) / times[-1] / _TAKE_OFF) + 1, _TAKE_OFF_FRAMES)
    flights = np.array(list(spans(~frames["grounded"])), int).reshape(-1, 2)
    tried = (flights[:, :1] + np.arange(-_TAKE_OFF_FRAMES, 2)).clip(1, max(end, 1))
    base = tried - 1
    before, after = (base - wide).clip(0), (base + wide).clip(max=end)

    def speeds(first: Ints, last: Ints) -> Floats:
        rises: Floats = heights[last] - heights[first]
        return rises / np.where(last > first, times[last] - times[first], math.inf)

    leaving = speeds(base, after)
    gained = (leaving > 0) & (leaving - speeds(before, base) > _TAKE_OFF)
    later = np.minimum(after + 1, flights[:, 1:])
    launched = gained & ~(gaps[later] <= gaps[base] + (heights[after] - heights[base]) / 2)
    jumping, some = np.zeros(len(frames), bool), launched.any(axis=1)
    fastest = np.where(launched, leaving, 0.0).max(axis=1)
    for (first, last), speed in zip(flights[some].tolist(), fastest[some].tolist(), strict=True):
        jumping[first : last + 1] = not _is_thrown_by_ground(run, first, speed)
    # A jump up through a one-way platform may count as grounded on its way, and keep its upward velocity.
    for (_, last), (first, later_last) in pairwise(flights.tolist()):
        upward = frames["velocity"][last : first + 1, 1]
        if jumping[last] and upward[-1] > 0 and (np.diff(upward) <= 0).all():
            jumping[first : later_last + 1] = True
    return jumping


def _is_thrown_by_ground(run: Run, first: int, upward_speed: float) -> bool:
    """Jump was not pressed, and the body rises no faster than running into the ground there can make it."""
    approach = run.frames[max(first - _BUFFER_FRAMES, 0) : first + 2]
    if not has(approach, Channel.JUMP).all() or approach["jump"].any():
        return False
    take_off = approach[-_TAKE_OFF_FRAMES - 3 :]
    hits = (beneath(run.setup, position_at(take_off, index)) for index in range(len(take_off)))
    gradients = [abs(hit.normal.x) / hit.normal.y for hit in hits if hit and hit.normal.y > 0]
    # Even on level ground, a seam's corner can turn some of the speed upward.
    return upward_speed <= float(np.nanmax(take_off["speed"], initial=0)) * max([1.0, *gradients])
