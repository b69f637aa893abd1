"""Taking the restarts, pauses and repeated rows out of frames that are not known to be single steps."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from probe_studio.runs.frames import Channel, Frames, has
from probe_studio.runs.measure import radius_for_events
from probe_studio.runs.run import Run
from probe_studio.runs.spans import Flags, delayed, span_edges
from probe_studio.scene.model import Floats, Ints

SUDDEN = 3.5  # A step is no long frame if it is this many times the steps beside it.
MOST_REPEATS = 12  # A log has at most this many rows for one step of the physics.
STRONGEST_GRAVITY = 40.0  # Metres a second squared.
_TELEPORT = 4.0  # Radii. A longer step may be a respawn.
_PAUSE = 0.5  # Seconds. Rows that are further apart have a pause between them.
_USUAL_FRAME, _LONGEST_FRAME = 1 / 60, 1 / 50  # Seconds.
_JITTER = 0.1  # Of a step. A clock in whole milliseconds is out by less.


def goes_back(frames: Frames) -> Flags:
    """For each frame but the first, has the frame count or the clock gone back, as at a restart?"""
    timed = has(frames, Channel.CLOCK)
    back: Flags = (np.diff(frames["number"]) < 0) | ((np.diff(frames["time"]) < 0) & timed[1:] & timed[:-1])
    return back


def split_into_steps(run: Run) -> Iterator[tuple[Ints, Run]]:
    """Each life of the character, with one frame for each step that it took, and those frames' indices."""
    frames = run.frames
    if has(frames, Channel.STEP).all():
        yield np.arange(len(frames)), run
        return
    starts = _run_starts(frames, radius_for_events(run.setup.scene.capsule)).tolist()
    for first, end in pairwise([*starts, len(frames)]):
        # The flag in the frame of a teleport may still be that of the place that it left.
        wrong = frames["flag_is_wrong"][first : first + 2].tolist()
        start = first + (0 < first < end - 1 and wrong == [True, False])
        life = frames[start:end]
        kept, durations = _physics_steps(life)
        if not kept.all():
            life = life[kept]
            life["time"] = np.cumsum(durations[kept])
        yield np.flatnonzero(kept) + start, Run(run.setup, life, fell_out=run.fell_out and end == len(frames))


def are_single_steps(run: Run) -> Flags:
    """Which frames are known to be one step of the physics. A clock at the character's rate shows that."""
    frames, dt = run.frames, run.setup.dt
    ticks = frames["time"] - delayed(frames["time"], frames["time"][0] - dt)
    single: Flags = has(frames, Channel.STEP) | (
        has(frames, Channel.CLOCK) & (np.abs(ticks - dt) < _JITTER * dt)
    )
    return single


def frame_time(run: Run) -> float:
    """How long a usual frame lasts."""
    usual = 0.0 if are_single_steps(run)[1:].all() else float(np.median(np.diff(run.frames["time"])))
    return usual if usual > 0 else run.setup.dt


def frames_lasting(run: Run, seconds: float) -> int:
    return max(round(seconds / frame_time(run)), 1)


def _run_starts(frames: Frames, radius: float) -> Ints:
    """The first place of each run. A restart, a respawn or a teleport begins a new one."""
    steps, starts = _step_lengths(frames), goes_back(frames)
    far = np.flatnonzero(steps > _TELEPORT * radius)
    speeds = np.pad(steps / frame_durations(frames)[1:], 1)
    # A clamp that pulls a grounded body straight down is a fault, however far it goes.
    dx, dy = (frames["position"][far + 1] - frames["position"][far]).T
    far = far[~(frames["grounded"][far] & frames["grounded"][far + 1] & (np.abs(dx) < radius) & (dy < 0))]
    starts[far] |= speeds[far + 1] > SUDDEN * np.maximum(speeds[far], speeds[far + 2])
    return np.append(0, np.flatnonzero(starts) + 1)


def _step_lengths(frames: Frames) -> Floats:
    lengths: Floats = np.hypot(np.diff(frames["position"][:, 0]), np.diff(frames["position"][:, 1]))
    return lengths


def frame_durations(frames: Frames) -> Floats:
    """How long each frame took. Where the clock stood still or leapt, it is the usual time."""
    durations = frames["time"] - delayed(frames["time"], math.nan)
    plain = (durations > 0) & (durations < _PAUSE)
    return np.where(plain, durations, np.median(durations[plain]) if plain.any() else _USUAL_FRAME)


def _physics_steps(run: Frames) -> tuple[Flags, Floats]:
    """Which rows are no mere repeats of the one before, and how long each took."""
    durations = frame_durations(run)
    repeats = np.append(False, (_step_lengths(run) == 0) & ~np.diff(run["grounded"]))
    kept = ~(repeats & np.append(False, (np.diff(run["time"]) == 0) | (np.diff(run["number"]) == 0)))
    firsts, ends = span_edges(repeats & kept)
    brief = ends - firsts <= MOST_REPEATS
    moves = np.count_nonzero(~repeats)
    if np.count_nonzero(brief) > max(moves / 10, 3):  # Rows come more often than the physics runs.
        rows = 1 + (ends - firsts)[brief].sum() / moves
        since = np.arange(len(run)) - np.maximum.accumulate(np.where(repeats, 0, np.arange(len(run))))
        kept &= ~repeats | ((since > MOST_REPEATS) & (since % rows < 1))
        durations = np.full(len(run), rows * np.median(durations))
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
    return bool(np.hypot(*(after - before)) <= np.hypot(*before) / 4 + STRONGEST_GRAVITY * _LONGEST_FRAME**2)
