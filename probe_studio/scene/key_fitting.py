"""From a body's pose in each frame to the few keys of a motion.

A pose is a row of dx, dy and the turn as a length, which is the angle in radians times the body's radius.
"""

import math

import numpy as np

from probe_studio.scene.model import Floats, Ints

_FIRST = 3  # Frames. An animation or a tween may take these to get going.
_COMPARED = 256  # Frames. So many give a first guess at the period.
_MOST_GUESSES = 12


def distances(poses: Floats) -> Floats:
    """The furthest that each difference of two poses moves any part of the body."""
    lengths: Floats = np.hypot(poses[..., 0], poses[..., 1]) + np.abs(poses[..., 2])
    return lengths


def interpolated(times: Floats, known: Floats, poses: Floats) -> Floats:
    return np.column_stack([np.interp(times, known, each) for each in poses.T])


def needed_keys(times: Floats, poses: Floats, tolerance: float) -> Ints:
    """The indices of poses that straight lines can join, within the tolerance of all (Douglas-Peucker)."""
    kept, waiting = {0, len(times) - 1}, [(0, len(times) - 1)]
    while waiting:
        first, last = waiting.pop()
        if last - first < 2:
            continue
        shares = (times[first:last, None] - times[first]) / (times[last] - times[first])
        errors = distances(poses[first:last] - poses[first] - (poses[last] - poses[first]) * shares)
        if errors[worst := int(errors.argmax())] > tolerance:
            kept.add(first + worst)
            waiting += [(first, first + worst), (first + worst, last)]
    keys = [0]
    # A cut that lands in the middle of a straight stretch leaves a key that is not needed.
    for key, following in zip(ordered := sorted(kept)[1:], [*ordered[1:], None], strict=False):
        if following is None or not _is_straight(times, poses, keys[-1], following, tolerance):
            keys.append(key)
    return np.array(keys)


def _is_straight(times: Floats, poses: Floats, first: int, last: int, tolerance: float) -> bool:
    line = interpolated(times[first:last], times[[first, last]], poses[[first, last]])
    return bool(distances(poses[first:last] - line).max() <= tolerance)


def cycle_of(poses: Floats, radius: float, tolerance: float) -> tuple[Floats, Floats] | None:
    """The keys' frames and poses, if the motion repeats from its start and was seen twice or more.

    A period need not be a whole number of frames.
    """
    turn = math.tau * radius
    for guess in _guesses(poses[_FIRST:], turn, tolerance):
        period = _refined(poses[_FIRST:], turn, guess, tolerance)
        errors = _errors(poses[_FIRST:], turn, period)
        # Between two frames, a corner of the path is cut.
        if (np.quantile(errors, 0.9) if period % 1 else errors.max()) > 2 * tolerance:
            continue
        phases, folded = _folded(poses, turn, period)
        once = np.arange(math.ceil(period) + 1.0)
        most = 2 * len(needed_keys(once, poses[_FIRST:][: len(once)], tolerance)) + 2
        # Cycles that are not alike fold into a zigzag. Those of a tween differ a little.
        for allowed in (tolerance, 2 * tolerance):
            if len(keys := needed_keys(phases, folded, allowed)) <= most:
                return phases[keys], folded[keys]
    return None


def _apart(later: Floats, earlier: Floats, turn: float) -> Floats:
    """Whole turns make no difference."""
    change = later - earlier
    change[..., 2] -= turn * np.round(change[..., 2] / turn)
    return distances(change)


def _errors(poses: Floats, turn: float, lag: float) -> Floats:
    frames = np.arange(len(poses), dtype=float)
    count = len(poses) - math.ceil(lag)
    return _apart(interpolated(frames[:count] + lag, frames, poses), poses[:count], turn)


def _guesses(poses: Floats, turn: float, tolerance: float) -> list[int]:
    if (half := len(poses) // 2) < 3:
        return []
    some = np.arange(0, half, half // _COMPARED + 1)
    errors = _apart(poses[np.arange(half)[:, None] + some], poses[some], turn).mean(axis=1)
    is_least = (errors[1:-1] < errors[:-2]) & (errors[1:-1] <= errors[2:])
    lags = np.flatnonzero(is_least & (errors[1:-1] <= errors[1] + tolerance)) + 1
    return list(map(int, lags[:_MOST_GUESSES]))


def _refined(poses: Floats, turn: float, guess: int, tolerance: float) -> float:
    """One cycle gives the period roughly, and many cycles then give it well."""
    period, most = float(guess), max(len(poses) // 2 // guess, 1)
    if _errors(poses, turn, guess * most).max() <= tolerance:
        return period
    for cycles in (1, most):
        for reach in (1.0, 0.1, 0.01):
            lags = period * cycles + np.linspace(-reach, reach, 21)
            period = float(min(lags, key=lambda lag: _errors(poses, turn, lag).mean())) / cycles
    return period


def _folded(poses: Floats, turn: float, period: float) -> tuple[Floats, Floats]:
    """All cycles laid over the first, from 0 to the period."""
    cycles, phases = np.divmod(np.arange(_FIRST, len(poses)), period)
    gain = np.array([0.0, 0.0, turn * round((poses[_FIRST + round(period), 2] - poses[_FIRST, 2]) / turn)])
    phases, firsts = np.unique(phases.round(2), return_index=True)
    folded = (poses[_FIRST:] - cycles[:, None] * gain)[firsts]
    ends = np.array([phases[-1] - period, phases[0]]), np.array([folded[-1] - gain, folded[0]])
    start, inside = interpolated(np.zeros(1), *ends), (phases > 0) & (phases < period - 0.005)
    return np.concatenate([[0.0], phases[inside], [period]]), np.vstack([start, folded[inside], start + gain])
