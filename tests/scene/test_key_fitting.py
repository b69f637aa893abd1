"""Keys from a pose in each frame. The truth is the formula that made the poses."""

import math

import numpy as np
import pytest
from pytest import approx

from probe_studio.scene.key_fitting import cycle_of, interpolated, needed_keys

FRAMES = np.arange(960.0)
RADIUS = 40.0


def poses(x=0.0, y=0.0, radians=0.0):
    return np.column_stack(np.broadcast_arrays(x, y, radians * RADIUS, FRAMES)[:3])


def to_and_fro(frames, period):
    return np.interp(frames % period, np.array([0, 0.1, 0.5, 0.6, 1]) * period, [0, 0, 150, 150, 0])


@pytest.mark.parametrize("period", [100, 82.2, 171.4286, 450])
def test_straight_legs_need_a_key_or_two_at_each_corner_and_hold_for_many_cycles(period):
    times, keys = cycle_of(poses(to_and_fro(FRAMES, period)), RADIUS, 0.05)
    assert times[-1] == approx(period, abs=0.005)
    assert len(times) <= 10
    later = 5 * period + np.array([0.05, 0.3, 0.55, 0.8]) * period
    assert interpolated(later % times[-1], times, keys)[:, 0] == approx([0, 75, 150, 75], abs=0.1)


def test_a_circle_whose_period_is_no_whole_number_of_frames():
    angles = FRAMES * 1.3 / 60
    times, keys = cycle_of(poses(60 * np.cos(angles), 60 * np.sin(angles)), RADIUS, 0.05)
    assert times[-1] == approx(60 * math.tau / 1.3, abs=0.01)
    assert len(times) < 140
    assert interpolated(FRAMES % times[-1], times, keys)[:, 1] == approx(60 * np.sin(angles), abs=0.1)


def test_a_wheel_repeats_after_a_whole_turn():
    times, keys = cycle_of(poses(radians=-FRAMES / 50), RADIUS, 0.05)
    assert (times.tolist(), (keys[:, 2] / RADIUS).tolist()) == (
        approx([0, 50 * math.tau], abs=0.01),
        approx([0, -math.tau], abs=1e-3),
    )


@pytest.mark.parametrize(
    "x",
    [
        2 * FRAMES,
        to_and_fro(np.maximum(FRAMES - 130, 0), 100),
        40 * np.sin(FRAMES / 20) + 20 * np.sin(FRAMES / 20 * math.sqrt(2)),
        to_and_fro(FRAMES, 100) * 0.999**FRAMES,
        np.minimum(FRAMES, 60),
    ],
    ids=["goes away", "starts late", "two rhythms", "dies down", "moves once"],
)
def test_what_does_not_repeat_from_its_start_has_no_cycle(x):
    assert cycle_of(poses(x), RADIUS, 0.05) is None
    kept = needed_keys(FRAMES, poses(x), 0.05)
    assert np.interp(FRAMES, FRAMES[kept], x[kept]) == approx(x, abs=0.0501)
