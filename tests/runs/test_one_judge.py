"""The same frames have the same events, whether they were played here or come as a game's log."""

import json
from dataclasses import replace

import pytest
from pytest import approx

from probe_studio import Capsule, Scene, load_scene, save_scene
from probe_studio.audit.walking.walk import walk
from probe_studio.cli.main import main
from probe_studio.controllers.godot4 import CONTROLLER
from probe_studio.runs.causes import explainers
from probe_studio.runs.events import events_in
from probe_studio.runs.recording import simulate
from probe_studio.scene.event_kinds import EVENT_KINDS
from tests.support.building import line, slope, solid
from tests.support.engines import BALL, BOX, TILES, block, played
from tests.support.godot_levels import godot
from tests.support.logs import COLUMNS, log_of, read, text_of
from tests.support.playing import hold, recorded, setup_of
from tests.support.scene_files import scene_files

FLOOR = Scene([solid("floor", (-50, -9), (50, -9), (50, 0), (-50, 0))])


def kinds(run):
    return {event.kind for event in events_in(run)}


def test_each_kind_of_event_has_an_explainer():
    assert explainers().keys() == EVENT_KINDS.keys()


@pytest.mark.parametrize("folder", ["defects", "engines", "method", "motion"])
def test_no_finding_of_a_bundled_scene_is_lost_when_its_replay_comes_as_a_log(folder):
    compared = 0
    for path in scene_files(folder):
        setup = setup_of(load_scene(path))
        if setup.world.geometry.platforms:  # These logs have no platform's pose, so a ride is not judged.
            continue
        for finding in walk(setup).findings:
            run = simulate(setup, finding.replay)
            played_spans, logged_spans = (
                [set(range(first, last + 1)) for kind, first, last in events_in(each) if kind == finding.kind]
                for each in (run, read(log_of(run), setup))
            )
            assert set().union(*played_spans) & set().union(*logged_spans), (path.name, finding.kind)
            compared += 1
    assert compared >= 5


def test_a_detector_is_silent_without_the_channels_that_it_needs():
    setup, sliding = played("rigidbody", BOX, [slope(30)], (0, 0.3), hold(0, 80))
    assert kinds(read(log_of(sliding), setup)) == {"slides"}
    for missing in ({"move"}, {"vx", "vy"}):
        assert not kinds(read(log_of(sliding, [each for each in COLUMNS if each not in missing]), setup))
    setup, hopping = played("rigidbody", BALL, TILES, (1.5, 0.02), hold(0, 30) + hold(1, 200), speed=3)
    assert "snap" in kinds(hopping) & kinds(read(log_of(hopping), setup))


def test_uneven_frames_on_tiles_catch_on_no_seam():
    """A game that draws 30 frames a second of physics at 50 takes one step or two for each row."""
    setup = setup_of(replace(godot(*TILES), capsule=BOX))
    rows = [(n, n / 30, n * 50 // 30 / 10, 0, 5, 0, True, 1, False) for n in range(120)]
    assert not kinds(read(text_of(COLUMNS, rows), setup))


def test_a_stick_in_its_dead_zone_is_no_slide():
    def creeping(stick):
        rows = [(n, n / 60, n / 200, 0, 0.3, 0, True, stick, False) for n in range(60)]
        return kinds(read(text_of(COLUMNS, rows), setup_of(FLOOR)))

    assert (creeping(0), creeping(0.06)) == ({"slides"}, set())


@pytest.mark.parametrize(("upwards", "expected"), [(12, set()), (3, {"lost-ground"})])
def test_with_jump_unpressed_only_a_launch_that_running_cannot_give_is_a_spring(upwards, expected):
    """The body runs at 4 m/s, and the seam that it crosses can turn no more than that upward."""
    heights = [max(upwards * t - 12.5 * t * t, 0) for t in (n / 60 - 0.5 for n in range(120))]
    rows = [(n, n / 60, n / 15, y, y == 0, 1, False) for n, y in enumerate(heights)]
    columns = "frame", "time", "x", "y", "grounded", "move", "jump"
    seamed = setup_of(Scene([block(-9, 2, 0), block(2, 30, 0)]))
    assert kinds(read(text_of(columns, rows), seamed)) == expected
    assert not kinds(read(text_of(columns, rows), setup_of(FLOOR)))
    assert not kinds(read(text_of(columns[:-1], [row[:-1] for row in rows]), seamed))


def test_a_rigid_body_that_a_short_ramp_throws_has_lost_the_ground_in_its_log_too():
    level = [line("ground", (-9, 0), (0, 0), (0.3, 0.25), (30, 0.25))]
    setup = setup_of(
        Scene(
            level,
            BALL,
            probe="foot-circle",
            controller="rigidbody",
            probe_settings={"foot-circle": {"reach": 0.05}},
        )
    )
    run = recorded(setup, (-2, 0.02), hold(0, 10) + hold(1, 60))
    assert "lost-ground" in kinds(run) & kinds(read(log_of(run), setup))


def test_a_pull_straight_down_is_a_jolt_and_a_respawn_is_none():
    level = Scene([block(-9, 30, 0), line("shelf", (-9, 4), (9, 4))])

    def moved_to(dx):
        rows = [(n / 20 + dx * (n > 20), 4 * (n <= 20), True) for n in range(40)]
        return kinds(read(text_of(("x", "y", "grounded"), rows), setup_of(level)))

    assert (moved_to(0), moved_to(5)) == ({"snap"}, set())


@pytest.mark.parametrize("rate", [30, 120])
def test_a_log_with_no_clock_is_timed_by_the_characters_frame_rate(rate):
    scene = CONTROLLER.with_settings(godot(block(-9, 30, 0)), {"frame_rate": rate})
    text = text_of(("frame", "x", "y", "grounded"), [(n, 6 * n / rate, 0, True) for n in range(rate)])
    frames = read(text, setup_of(scene)).frames
    assert (frames["speed"][1:].tolist(), frames["time"][-1]) == (
        approx([6] * (rate - 1)),
        approx(1 - 1 / rate),
    )


def test_what_play_prints_has_the_same_events_under_log(tmp_path, capsys):
    save_scene(
        replace(godot(slope(-30)), capsule=Capsule((0, 0.3), shape="box", size=(0.8, 1))),
        scene := tmp_path / "a.json",
    )
    (keys := tmp_path / "keys.json").write_text(json.dumps([{"frames": 20}, {"move": 1, "frames": 40}]))
    main(["play", str(scene), "--inputs", str(keys), "--json"])
    frames = json.loads(capsys.readouterr().out)
    rows = [(*each["position"], each["grounded"], int(n >= 20)) for n, each in enumerate(frames)]
    (log := tmp_path / "run.csv").write_text(text_of(("x", "y", "grounded", "move"), rows))
    main(["log", str(scene), str(log), "--json", "--pixels-per-metre", "1", "--y-up", "--anchor", "soles"])
    events = json.loads(capsys.readouterr().out)["events"]
    logged = [[each["kind"] for each in events if each["first"] <= n <= each["last"]] for n in range(60)]
    assert logged == [each["events"] for each in frames]
    assert ["lost-ground"] in logged
