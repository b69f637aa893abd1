"""Taking the restarts, pauses and repeated rows out of frames that are not known to be single steps."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from probe_studio.runs.frames import Channel, Frames, has
from probe_studio.runs.measure import radius_for_events
from probe_studio.runs.run import Run
from probe_studio.runs.spans import Flags, delayed, held_for, span_edges
from probe_studio.scene.model import Floats, Ints

SUDDEN = 3.5  # A step is no long frame if it is this many times the steps beside it.
MOST_REPEATS = 12  # A log has at most this many rows for one step of the physics.
STRONGEST_GRAVITY = 40.0  # Metres a second squared.
_TELEPORT = 4.0  # Radii. A longer step may be a respawn.
_SINKING_FRAMES = 3  # A body that collides is slowed or pushed out sooner than this.
_STEP = int(Channel.STEP)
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
    if has(frames, Channel.STEP | Channel.GEOMETRY).all():  # No game ran, so nothing can have died.
        yield np.arange(len(frames)), run
        return
    radius = radius_for_events(run.setup.scene.capsule)
    for first, end in pairwise([*_run_starts(frames, radius).tolist(), len(frames)]):
        # The flag in the frame of a teleport may still be that of the place that it left.
        wrong = frames["flag_is_wrong"][first : first + 2].tolist()
        start = first + (0 < first < end - 1 and wrong == [True, False])
        life = frames[start:end]
        if end < len(frames):
            life = life[: _death(life, radius)]
        kept, durations = _physics_steps(life)
        kept |= has(life, Channel.STEP)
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
    if run.frames["channels"][-1] & _STEP:
        return run.setup.dt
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


def _death(life: Frames, radius: float) -> int:
    """Where the dying begins, in a life that ends in a restart, or else its length.

    A game freezes a dead character, or turns off its collisions and lets it drop through the level.
    """
    stood, moved = np.flatnonzero(life["grounded"]), np.flatnonzero(_step_lengths(life) > 0)
    if not (len(stood) and len(moved)):
        return len(life)
    flight = life[stood[-1] :]
    drops = -np.diff(flight["position"][:, 1])
    sinking = (
        (flight["depth"][1:] > 0) & (drops > 0) & (drops >= delayed(drops, 0.0) - 4 * flight["rounding"][1:])
    )
    if held_for(sinking, _SINKING_FRAMES).any() and flight["depth"].max() > radius / 2:
        return int(stood[-1]) + 1
    last = life[-1]
    is_held_by_level = last["on_wall"] or last["wall_flag"] or last["depth"] > radius / 2
    return len(life) if last["grounded"] or is_held_by_level else min(int(moved[-1]) + 2, len(life))


def _step_lengths(frames: Frames) -> Floats:
    lengths: Floats = np.hypot(np.diff(frames["position"][:, 0]), np.diff(frames["position"][:, 1]))
    return lengths


def frame_durations(frames: Frames) -> Floats:
    """How long each frame took. Where the clock stood still or leapt, it is the usual time."""
    durations: Floats = frames["time"] - delayed(frames["time"], math.nan)
    plain = (durations > 0) & (durations < _PAUSE)
    if len(frames) > 1 and plain[1:].all():
        durations[0] = durations[1]
        return durations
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
