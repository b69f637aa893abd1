"""The motion in a log, which has restarts, pauses, rounding and uneven frames that a played run has not."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from probe_studio.runs.frames import Frames
from probe_studio.runs.spans import Flags, delayed, span_edges, spans
from probe_studio.scene.model import Floats, Ints

# In radii.
LOGGED_SLOP = 0.02  # A game's shapes and margins are not quite ours.
REACH = 0.1  # Feet this near the ground may count as on it.
_LONG_REACH = 1.0  # So may these, in passing.
_TELEPORT = 4.0  # A longer step may be a respawn.

_SUDDEN = 3.5  # A step is no long frame if it is this many times the steps beside it.
_PAUSE = 0.5  # Seconds. Rows that are further apart have a pause between them.
MOST_REPEATS = 12  # A log has at most this many rows for one step of the physics.
_PASSING = 15  # Frames. A flag that is wrong for fewer may be so only in passing.
_TAKE_OFF = 1.0  # Metres a second of upward speed gained at once.
_TAKE_OFF_FRAMES = 5  # A game's flag may stay set this long after a jump.
_STRONGEST_GRAVITY = 40.0  # Metres a second squared.
_USUAL_FRAME, _LONGEST_FRAME = 1 / 60, 1 / 50  # Seconds.


def goes_back(frames: Frames) -> Flags:
    """For each frame but the first, has the frame count or the clock gone back, as at a restart?"""
    back: Flags = (np.diff(frames["number"]) < 0) | (np.diff(frames["time"]) < 0)
    return back


def _run_starts(frames: Frames, radius: float) -> Ints:
    """The first place of each run. A restart, a respawn or a teleport begins a new one."""
    steps, starts = _step_lengths(frames), goes_back(frames)
    far = np.flatnonzero(steps > _TELEPORT * radius)
    speeds = np.pad(steps / _durations(frames)[1:], 1)
    starts[far] |= speeds[far + 1] > _SUDDEN * np.maximum(speeds[far], speeds[far + 2])
    return np.append(0, np.flatnonzero(starts) + 1)


def runs_in(frames: Frames, radius: float) -> Iterator[tuple[Ints, Frames]]:
    """Each run with one frame for each step of the game, and those frames' places in the log."""
    for first, end in pairwise([*_run_starts(frames, radius).tolist(), len(frames)]):
        # The flag in the frame of a teleport may still be that of the place that it left.
        stale = (
            0 < first < end - 1 and frames["flag_is_wrong"][first] and not frames["flag_is_wrong"][first + 1]
        )
        run = frames[first + stale : end]
        kept, durations = _physics_steps(run)
        if not kept.all():
            run = run[kept]
            run["time"] = np.cumsum(durations[kept])
        yield np.flatnonzero(kept) + first + stale, run


def jumps(frames: Frames) -> Flags:
    """A jump gains upward speed as it leaves the ground. Running off a crest only ever loses it."""
    heights, times, gaps = frames["position"][:, 1], np.cumsum(_durations(frames)), frames["gap"]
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
    lifts_off = ~(gaps[later] <= gaps[base] + (heights[after] - heights[base]) / 2)
    jumping = np.zeros(len(frames), bool)
    for first, last in flights[(gained & lifts_off).any(axis=1)].tolist():
        jumping[first : last + 1] = True
    return jumping


def true_snaps(frames: Frames, snapping: Flags, least: float) -> Flags:
    """The jerks that neither rounding nor a long frame accounts for."""
    places = np.flatnonzero(snapping)
    if not len(places):
        return snapping
    around = (places + np.array([[-1], [0], [1]])).clip(1, max(len(frames) - 1, 1))
    steps = frames["position"][around] - frames["position"][around - 1]
    rises, strides, durations = steps[..., 1], np.abs(steps[..., 0]), _durations(frames)[around]
    flying, flew = ~frames["grounded"][places], ~frames["grounded"][places - 1]
    allowed = (
        least + 2 * frames["rounding"][places] + (flying | flew) * _STRONGEST_GRAVITY * durations[1] ** 2
    )
    real = np.ones(len(places), bool)
    # With no clock, or one that is not the physics', the way across tells how long a frame was.
    for lengths in (np.ones_like(rises), durations, strides):
        longer = np.divide(lengths[1], lengths, out=np.ones_like(rises), where=lengths > 0)
        expected = (rises * longer.clip(min=1))[::2]
        real &= (np.abs(rises[1] - expected) > allowed).all(axis=0) & (
            np.abs(rises[1]) > np.abs(expected)
        ).all(axis=0)
    onward = (rises[1] * rises[::2] > 0) & (np.abs(rises[1]) <= _SUDDEN * np.abs(rises[::2]))
    marked = np.zeros(len(frames), bool)
    marked[places] = real & ~(flying & onward.any(axis=0))
    return marked


def false_ground(frames: Frames, radius: float) -> Flags:
    """Where the flag is set with no ground, and not merely in passing."""
    grounded, gaps = frames["grounded"], frames["gap"]
    wrong: Flags = frames["flag_is_wrong"] & grounded
    for first, last in list(spans(wrong)):
        # A flag may come from anywhere in its frame, so it must be wrong at both ends of one.
        late = 0 < first == last and (grounded[first - 1] or gaps[first - 1] <= REACH * radius)
        # A check that reaches far stays set for a little at a take-off, a landing or a hop.
        brief = first > 0 and last - first < _PASSING and last + 1 < len(frames)
        passing = brief and (grounded[first - 1] or grounded[last + 1])
        passing = passing and not frames["on_a_wall"][first : last + 1].any()
        if late or (passing and (gaps[first : last + 1] <= _LONG_REACH * radius).all()):
            wrong[first : last + 1] = False
    return wrong


def had_ground(frames: Frames, lost: Flags) -> Flags:
    """The losses of ground that had any to lose, and did not follow a pulse of the flag in mid-air."""
    stood = {last + 1: first for first, last in spans(frames["grounded"])}
    lost = lost.copy()
    for first, last in list(spans(lost)):
        lost[first : last + 1] = first == 0 or not frames["flag_is_wrong"][stood.get(first, 0) : first].all()
    return lost


def median(values: Floats) -> float:
    """A log may hold thousands of short runs, and numpy's own takes ten times as long on those."""
    ordered = np.sort(values)
    return float(ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2


def _step_lengths(frames: Frames) -> Floats:
    lengths: Floats = np.hypot(np.diff(frames["position"][:, 0]), np.diff(frames["position"][:, 1]))
    return lengths


def _durations(frames: Frames) -> Floats:
    """How long each frame took. Where the clock stood still or leapt, it is the usual time."""
    durations = frames["time"] - delayed(frames["time"], math.nan)
    plain = (durations > 0) & (durations < _PAUSE)
    return np.where(plain, durations, median(durations[plain]) if plain.any() else _USUAL_FRAME)


def _physics_steps(run: Frames) -> tuple[Flags, Floats]:
    """Which rows are no mere repeats of the one before, and how long each took."""
    durations = _durations(run)
    repeats = np.append(False, (_step_lengths(run) == 0) & ~np.diff(run["grounded"]))
    kept = ~(repeats & np.append(False, (np.diff(run["time"]) == 0) | (np.diff(run["number"]) == 0)))
    firsts, ends = span_edges(repeats & kept)
    brief = ends - firsts <= MOST_REPEATS
    moves = np.count_nonzero(~repeats)
    if np.count_nonzero(brief) > max(moves / 10, 3):  # It is logged more often than the physics runs.
        rows = 1 + (ends - firsts)[brief].sum() / moves
        since = np.arange(len(run)) - np.maximum.accumulate(np.where(repeats, 0, np.arange(len(run))))
        kept &= ~repeats | ((since > MOST_REPEATS) & (since % rows < 1))
        durations = np.full(len(run), rows * median(durations))
    for first, end in zip(firsts[~brief].tolist(), ends[~brief].tolist(), strict=True):
        if not run["grounded"][first] and _resumes(run["position"], first, end):
            kept[first:end] = False
    return kept, durations


def _resumes(positions: Floats, first: int, end: int) -> bool:
    """Does a flight go on after these repeats as it went before? Then the game was paused."""
    still, earlier = positions[first], positions[max(first - MOST_REPEATS, 0) : first]
    earlier = earlier[(earlier != still).any(axis=1)]
    if end == len(positions) or not len(earlier):
        return False
    before, after = still - earlier[-1], positions[end] - still
    return bool(np.hypot(*(after - before)) <= np.hypot(*before) / 4 + _STRONGEST_GRAVITY * _LONGEST_FRAME**2)
