import csv
import json
from dataclasses import replace

import pytest
from pytest import approx

import probe_studio as ps
from probe_studio.audit.inspection import inspect_logged
from probe_studio.cli.main import main
from probe_studio.controllers.catalogue import CONTROLLERS
from probe_studio.importers.importing import import_level
from probe_studio.importers.level import Options
from probe_studio.runs.causes import explain, resimulation
from probe_studio.runs.causes.fidelity import fidelity
from probe_studio.runs.causes.resimulation import NO_MODEL, resimulate
from probe_studio.scene.player import Input
from probe_studio.scene.vector import Vec2
from tests.support.following import GAME, game_scene, lines_of, opened
from tests.support.playing import measured_run, recorded, setup_of

GODOT_3 = GAME.parent / "godot3-box"


def with_snap(pixels):
    return CONTROLLERS["godot4"].with_settings(game_scene(), {"floor_snap_length": pixels / 32})


def run_of(tmp_path, rows, setup):
    with (path := tmp_path / "run.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return opened(path, setup).timeline_run.run


def rows_of(name):
    return list(csv.DictReader(lines_of(name)))


@pytest.fixture
def log(tmp_path, capsys):
    def log(scene, path, *flags):
        ps.save_scene(scene, tmp_path / "scene.json")
        main(["log", str(tmp_path / "scene.json"), str(path), *flags])
        out = capsys.readouterr().out
        return json.loads(out) if "--json" in flags else out

    return log


@pytest.mark.parametrize(("name", "snap"), [("as-saved.csv", 1), ("snap-5.csv", 5), ("snap-6.csv", 6)])
@pytest.mark.parametrize("columns", [None, ("frame", "x", "y", "is_on_floor")])
def test_the_model_follows_the_real_engine_with_or_without_velocities(tmp_path, name, snap, columns):
    setup = setup_of(with_snap(snap))
    rows = [{key: row[key] for key in columns or row} for row in rows_of(name)]
    assert fidelity(run_of(tmp_path, rows, setup))[:2] == (330, [])


def test_the_saved_game_has_three_losses_and_a_lip_each_with_its_cause_and_a_fix(log):
    found = log(game_scene(), GAME / "as-saved.csv", "--json")
    assert [each["first"] for each in found["events"]] == [52, 72, 224, 291]
    # At 5 px a frame, a slope of 1 in 2 drops 2.5 px and one of 45 degrees drops 5.
    for event, words in zip(found["events"], ["2.5 px", "2.5 px", "5.0 px", "0.25 px lip"], strict=True):
        assert words in event["cause"]
        assert event["model"]["agrees"]
    [snap] = [each for each in found["fixes"] if each["setting"] == "floor_snap_length"]
    assert (snap["cleared"], snap["breaks"]) == ([0, 1, 2], 0)
    assert snap["value"] * 32 in (6, 8)  # The engine was run with both, and 5 is too little.


def test_with_the_wrong_snap_the_model_disagrees_and_gives_no_cause_or_fix(log):
    found = log(with_snap(6), GAME / "as-saved.csv", "--json")
    assert [(each["cause"], each["model"]["agrees"]) for each in found["events"][:3]] == [(None, False)] * 3
    assert found["events"][0]["model"]["off_by"] * 32 == approx(2.5, abs=0.1)
    assert all(each["cleared"] == [3] for each in found["fixes"])


def test_a_model_that_disagrees_only_where_the_game_is_healthy_says_so(log):
    out = log(game_scene(), GAME / "snap-6.csv", "--explain", "0")
    assert "The model disagrees with the game in" in out
    assert "first in frame 52" in out
    assert "1 event in" in out
    assert "--explain N" in out


def test_a_godot_3_game_has_no_model_and_only_the_level_explains(log):
    def found(level, name):
        return log(import_level(GODOT_3 / level, Options()).scene, GODOT_3 / name, "--json")

    hops = found("level.tscn", "stutter.csv")
    assert {(each["kind"], each["cause"]) for each in hops["events"]} >= {("lost-ground", None)}
    assert (hops["model"]["text"], hops["fixes"]) == (NO_MODEL, [])
    assert found("level.tscn", "snap2.csv")["events"] == found("steep.tscn", "steep.csv")["events"] == []
    [lip] = found("seam.tscn", "seam.csv")["events"]
    assert "0.5 px lip, where 'Ground/T10'" in lip["cause"]
    assert lip["model"]["agrees"] is None


def test_a_frame_that_the_games_own_code_moved_is_told_by_how_much(tmp_path):
    setup, rows = setup_of(game_scene()), rows_of("as-saved.csv")[:30]
    rows[-1]["x"] = float(rows[-1]["x"]) + 3
    run = run_of(tmp_path, rows, setup)
    assert resimulate(run, 28).agrees
    assert "disagrees with the game: it ends 3 px away." in resimulate(run, 29).text


def test_a_frame_in_the_right_place_with_another_flag_disagrees(tmp_path):
    setup, rows = setup_of(game_scene()), rows_of("as-saved.csv")[:30]
    rows[-1]["is_on_floor"] = "false"
    model = resimulate(run_of(tmp_path, rows, setup), 29)
    assert (model.agrees, model.off_by) == (False, approx(0, abs=1e-4))
    assert "grounded where the game is in the air" in model.text


def test_a_logged_key_is_believed(tmp_path):
    setup = setup_of(game_scene())
    run = run_of(tmp_path, [row | {"move": 0} for row in rows_of("as-saved.csv")[:30]], setup)
    assert resimulate(run, 29).off_by * 32 == approx(5, abs=1e-3)


def test_a_missing_frame_is_not_bridged_and_a_repeated_one_is(tmp_path):
    setup, rows = setup_of(game_scene()), rows_of("as-saved.csv")
    run = run_of(tmp_path, [*rows[:25], rows[26], rows[27], rows[27]], setup)
    assert [resimulate(run, index).agrees for index in (0, 25, 26, 27)] == [None, None, True, True]


def test_a_frame_costs_the_same_however_many_came_before(monkeypatch):
    setup, played, advance = setup_of(game_scene()), [], resimulation.advance
    run = opened(GAME / "as-saved.csv", setup).timeline_run
    monkeypatch.setattr(resimulation, "advance", lambda *a, **k: played.append(a) or advance(*a, **k))
    assert explain(run.run, run.events[2]).cause
    assert len(played) < 10


@pytest.mark.parametrize("controller", ["godot4", "rigidbody"])
def test_jumps_and_turns_are_inferred_from_positions_alone(controller):
    setup = setup_of(replace(game_scene(), controller=controller, probe="box-cast"))
    inputs = [Input()] * 20 + [Input(1, True)] + [Input(1)] * 20 + [Input(-1)] * 15 + [Input()] * 30
    frames = recorded(setup, Vec2(*setup.scene.capsule.position), inputs).frames
    frames["velocity"], frames["move"], frames["jump"], frames["channels"] = 0, 0, False, 0
    assert fidelity(measured_run(setup, frames[2:]))[1] in (
        [],
        [3],
    )  # Nothing tells the speed in its first row.


def test_without_a_model_a_frame_has_the_games_flag_and_no_steps():
    setup = setup_of(replace(game_scene(), controller="", probe="box-cast"))
    inspection = inspect_logged(opened(GAME / "as-saved.csv", setup).timeline_run.run, 51)
    assert (inspection.said.grounded, inspection.steps) == (False, ())
    assert inspection.logged.model.text == NO_MODEL


def test_a_users_controller_is_the_model_when_it_is_named(log):
    script = GAME.parents[2] / "resources" / "controllers" / "godot_script.py"
    flags = "--json", "--explain", "0", "--controller", f"{script}:speed=300px,gravity=980px"
    model = log(game_scene(), GAME / "as-saved.csv", *flags)["model"]
    assert (model["checked"], model["disagreeing"]) == (99, [])
