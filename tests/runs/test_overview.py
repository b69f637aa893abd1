"""An overview says of a run what its frames do, however the run has changed."""

import math
import random

import numpy as np
import pytest

from probe_studio import Capsule, Scene, Vec2
from probe_studio.runs.frames import blank_frames
from probe_studio.runs.overview import BLOCK, NO_OVERVIEW
from probe_studio.runs.recording import Recording
from probe_studio.runs.timeline import TimelineRun, measured_log
from probe_studio.scene.player import Input
from tests.support.building import line
from tests.support.following import append, game_scene, lines_of, opened
from tests.support.playing import setup_of


def assert_is_of(overview, frames):
    blocks = [frames[start : start + BLOCK] for start in range(0, len(frames), BLOCK)]
    for name, extremes in overview.extremes.items():
        for column, found in enumerate(extremes.reshape(len(extremes), -1).T if len(frames) else ()):
            values = [block[name].reshape(len(block), -1)[:, column].tolist() for block in blocks]
            finite = [list(filter(math.isfinite, each)) or [math.nan] for each in values]
            np.testing.assert_array_equal(found, [pick(each) for each in finite for pick in (min, max)])
        assert len(extremes) == 2 * len(blocks)
    for name, states in overview.states.items():
        assert states.tolist() == frames[name].tolist()


def test_frames_that_come_in_pieces_have_the_extremes_of_the_whole():
    rng, frames, overview = np.random.default_rng(1), blank_frames(300), NO_OVERVIEW
    frames["position"], frames["speed"] = rng.normal(size=(300, 2)), rng.random(300)
    frames["gap"] = rng.choice([math.inf, 0.0, 0.3, -0.1], 300, p=[0.94, 0.02, 0.02, 0.02])
    frames["tilt"], frames["grounded"] = rng.choice([math.nan, 30.0], 300), rng.random(300) < 0.5
    for length in (0, 1, BLOCK, BLOCK + 1, 3 * BLOCK - 1, 300, 70):
        overview = overview.extended(frames[:length])
        assert_is_of(overview, frames[:length])


def test_after_taking_over_each_run_has_its_own_overview():
    setup, rng = setup_of(Scene([line("floor", (-99, 0), (99, 0))], Capsule((0, 0)))), random.Random(2)
    run = TimelineRun(Recording(Vec2(0, 0)))
    for index, move in ((None, 1), (40, -1), (BLOCK - 1, 1), (0, -1)):
        if index is not None:
            run.continued_from(index)
        while len(run.frames) < 100:
            run.play(setup, Input(move, rng.random() < 0.05))
        assert_is_of(run.overview, run.frames)
        assert_is_of(run.old_overview, run.old)


@pytest.mark.parametrize("runs_at_first", [1, 2])
def test_a_log_that_grows_starts_again_or_is_measured_anew_has_its_own_overview(tmp_path, runs_at_first):
    setup, (header, *rows) = setup_of(game_scene()), lines_of("as-saved.csv")
    append(path := tmp_path / "ground.log", [header, *rows[:40] * (runs_at_first - 1), *rows[:70]])
    log = opened(path, setup)
    for more in ([], rows[70:130], lines_of("snap-6.csv")[:100]):
        append(path, more)
        log.read_on(setup)
        assert_is_of(log.run.overview, log.run.frames)
        assert_is_of(log.run.old_overview, log.run.old)
    assert (len(log.run.old), len(log.run.frames)) == (130, 99)
    log.run.copy_measurements(measured_log(log.run.frames.copy(), "", setup_of(Scene())))
    assert np.isnan(log.run.overview.extremes["gap"]).all()


def test_a_half_written_line_that_ends_a_block_is_read_again(tmp_path):
    setup = setup_of(game_scene())
    append(path := tmp_path / "ground.log", ["grounded,x,y\n", *["true,10,10\n"] * (BLOCK - 1), "true,11,1"])
    log = opened(path, setup)
    append(path, ["2\n"])
    assert log.read_on(setup)
    assert_is_of(log.run.overview, log.run.frames)
