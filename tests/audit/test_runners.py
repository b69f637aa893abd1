"""Walks, fixes and checks need nothing of a runner but frames, and send it their scripts in batches."""

import io
from dataclasses import replace

import numpy as np
import pytest

from probe_studio import BodyState, Collider, Vec2, load_scene
from probe_studio.audit import reports
from probe_studio.audit.checks import results_of
from probe_studio.audit.walking.walk import walk
from probe_studio.controllers.godot4 import CONTROLLER
from probe_studio.runs.frames import FRAME, blank_frames
from probe_studio.runs.recording import simulate
from probe_studio.runs.runner import SimRunner
from probe_studio.runs.scripts import Region, Script, Stall, StopRule
from probe_studio.scene.model import Check
from probe_studio.scene.player import Held
from tests.support.fixes import fixes_of
from tests.support.following import game_scene
from tests.support.godot_levels import HILL, LIP, PX, block, godot
from tests.support.playing import measured_run, setup_of, with_runner
from tests.support.scene_files import scene_files

FAULTY = scene_files("engines", "motion", "defects")
RECORDED = list(FRAME.names[: FRAME.names.index("speed")])


class FramesOnly(SimRunner):
    """Like another process, it sends back bytes: no memory, no trace and nothing that is measured."""

    def __init__(self, keeps_its_level=False):
        self.batches, self._keeps_its_level, self._level = [], keeps_its_level, None

    def run(self, setup, scripts):
        self.batches.append(len(scripts))
        for script in scripts:
            played, wire = simulate(setup, script), io.BytesIO()
            np.savez(wire, **{name: played.frames[name] for name in RECORDED})
            frames = blank_frames(len(played.frames))
            for name, values in np.load(io.BytesIO(wire.getvalue())).items():
                frames[name] = values
            yield measured_run(setup, frames, script, fell_out=played.fell_out)

    def can_run(self, setup):
        return not self._keeps_its_level or setup.scene.colliders == game_scene().colliders


@pytest.mark.parametrize("path", FAULTY, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_frames_alone_give_the_same_findings_causes_and_replays(path):
    setup = setup_of(load_scene(path))
    assert reports.as_json(walk(with_runner(setup, FramesOnly())), None) == reports.as_json(walk(setup), None)


def test_the_sample_games_faults_and_their_cure_are_found_from_frames_alone():
    runner = FramesOnly()
    found = walk(with_runner(setup_of(game_scene()), runner))
    assert found.in_plain_words == "3 places where you lose the ground, 1 lip that stops you"
    assert {each.cause.settings for each in found.findings[:3]} == {("floor_snap_length",)}
    # The batches are the gait, the plan, a few waves of follow-ups, and the replays.
    assert len(runner.batches) <= 8 < found.coverage.runs / 3
    fixes = fixes_of(found)
    assert (fixes[0].change.line, fixes[0].clears) == ("floor_snap_length = 6.0", 3)  # Godot agrees.
    # A game is walked from fewer offsets, so its replays, and their readings, start elsewhere.
    assert [(each.change.text, each.clears, each.breaks) for each in fixes] == [
        (each.change.text, each.clears, each.breaks) for each in fixes_of(walk(setup_of(game_scene())))
    ]


def test_a_change_that_the_runner_cannot_play_is_not_offered():
    found = walk(setup_of(game_scene()))
    assert "level" in {each.change.part for each in fixes_of(found)}
    found = walk(with_runner(setup_of(game_scene()), FramesOnly(keeps_its_level=True)))
    parts = {each.change.part for each in fixes_of(found)}
    assert "controller" in parts
    assert "level" not in parts


def test_checks_go_to_the_runner_as_one_batch_and_a_failure_has_its_cause():
    walks = (Held(frames=4), Held(1, frames=15))
    checks = [
        Check((x, y), {"never": ("lost-ground",)}, inputs=walks) for x, y in ((0.5, 0), (3, 0), (8, -3))
    ]
    setup, runner = (
        setup_of(replace(godot(HILL, LIP), checks=(*checks, Check((1, 0), {"grounded": True})))),
        FramesOnly(),
    )
    results = results_of(
        setup.scene, setup.world, setup.probe, controller=with_runner(setup, runner).controller
    )
    assert ([each.passed for each in results], runner.batches[0]) == ([True, False, True, True], 3)
    assert "this 45° slope drops 5.0 px a frame" in results[1].causes[0]


@pytest.mark.parametrize(
    ("after", "condition", "frames"),
    [
        (0, Region(left=1 + 52 * PX), 12),  # At 5 px a frame it is past that in frame 11.
        (0, Region(left=1 + 52 * PX, frames=3), 16),
        (20, Region(left=1 + 52 * PX), 24),
        (0, Region(grounded=False), 100),
        (0, Region(top=-1), 100),
        (0, Stall(10, PX), 40),  # The wall stops it in frame 30.
    ],
)
def test_a_stop_rule_is_tested_in_every_fourth_frame(after, condition, frames):
    room = godot(block("floor", 0, 9, 0), block("wall", 1 + 160 * PX, 9, 5, 5))
    script = Script(Vec2(1, 0), (Held(1, frames=100),), StopRule(after, (condition,)))
    assert len(simulate(setup_of(room), script).frames) == frames


def test_a_body_that_falls_through_a_shelf_and_past_its_end_is_followed_down():
    def sink(world, capsule, state, pressed, dt, **settings):
        (x, y), falls = (
            state.position,
            not state.grounded or (state.position.y > 9 and 3.4 < state.position.x < 3.8),
        )
        step = Vec2(pressed.move * 0.1, -0.5 * falls)
        return BodyState(Vec2(x, y) + step, step * (1 / dt), not falls)

    found = walk(
        setup_of(
            godot(Collider("shelf", [(0, 10), (4, 10)])), CONTROLLER._replace(name="sink", function=sink)
        )
    )
    rightwards = [each for each in found.findings if each.kind == "fell-out" and each.start.x < 3.6]
    assert rightwards


def test_a_fault_that_does_not_come_again_is_said_to_be_unrepeatable():
    slips = iter([True])

    def slip_once(world, capsule, state, pressed, dt, **settings):
        x, on_level = state.position.x + pressed.move * 0.1, state.position.y > 9
        x = min(max(x, 0.4), 4.6) if on_level else x
        in_air = on_level and 2 < x < 3 and next(slips, False)
        return BodyState(Vec2(x, 10 * on_level), Vec2(pressed.move * 0.1 / dt, 0), not in_air)

    room = block("floor", 0, 5, 10), block("west", -1, 0, 16, 7), block("east", 5, 6, 16, 7)
    setup = setup_of(godot(*room), CONTROLLER._replace(name="slip", function=slip_once, is_users=True))
    found = walk(setup, (Vec2(0, 9), Vec2(5, 11)))
    assert {(each.cause.code, each.replay is None) for each in found.findings} == {("unrepeatable", False)}
