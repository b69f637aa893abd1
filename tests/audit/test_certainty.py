"""A finding is certain only if no usual value of something assumed makes it go away."""

import csv
import json
from dataclasses import replace

import pytest

from probe_studio import Capsule, Scene, load_scene, save_scene
from probe_studio.audit import certainty
from probe_studio.audit.assumptions import assumed_in, with_confirmed
from probe_studio.audit.certainty import standing_audit
from probe_studio.audit.walking.walk import walk
from probe_studio.cli.main import main
from probe_studio.controllers.godot4 import CONTROLLER
from probe_studio.importers.importing import import_level
from probe_studio.importers.level import Options
from probe_studio.probes.catalogue import PROBES
from probe_studio.runs.runner import RanBy, SimRunner
from probe_studio.scene.model import Check
from probe_studio.scene.pending import with_fix
from probe_studio.scene.player import Held
from tests.support.fixes import fixes_of
from tests.support.godot_levels import block
from tests.support.playing import setup_of, with_runner
from tests.support.scene_files import scene_files
from tests.support.scripted_games import (
    ACCELERATES,
    SETS_ITS_SNAP,
    SETS_THE_VELOCITY,
    TEMPLATE,
    godot_game,
    unity_game,
)

STEPS_UP = TEMPLATE + "\tif is_on_wall(): position.y -= 3\n"


def doubts(scene, **how):
    return {(each.kind, each.depends_on) for each in walk(setup_of(scene), **how).findings}


def assumed(scene):
    setup = setup_of(scene)
    return assumed_in(scene, setup.probe, setup.controller)


def as_the_release_saved_it(scene):
    record = {
        key: each for key, each in scene.source["character"].items() if key not in ("assumed", "warnings")
    }
    return replace(scene, source=scene.source | {"character": record})


@pytest.mark.parametrize(
    ("script", "slope", "kerb"),
    [
        (TEMPLATE, "", ""),
        (ACCELERATES, "", ""),  # With a run-up, any acceleration comes to the same speed.
        (TEMPLATE.replace("-400", "-leap()"), "", ""),  # Neither needs a jump.
        (SETS_ITS_SNAP, "floor_snap_length", ""),
        (STEPS_UP, "floor_snap_length", "step_up"),
    ],
)
def test_a_finding_depends_only_on_what_could_cure_it(tmp_path, script, slope, kerb):
    assert doubts(godot_game(tmp_path, script)) == {("lost-ground", slope), ("blocked", kerb)}


def test_a_guessed_speed_puts_in_doubt_what_a_slower_walk_would_not_show(tmp_path):
    scene = godot_game(tmp_path, TEMPLATE.replace("* SPEED", "* pace()"))
    # The slope drops 2.5 px a frame at the guess of 300 px/s, and 1.5 px at 180 px/s.
    scene = CONTROLLER.with_settings(scene, {"floor_snap_length": 2 / scene.units.pixels_per_metre})
    assert doubts(scene) == {("lost-ground", "speed"), ("blocked", "")}


def test_a_hang_on_a_wall_is_certain_only_if_the_script_sets_the_velocity(tmp_path):
    assert doubts(unity_game(tmp_path, SETS_THE_VELOCITY)) == {("stuck", "")}
    wall = "Physics2D.Raycast(transform.position, Vector2.right, 0.5f)"
    lets_go = SETS_THE_VELOCITY.replace("if (Jumps())", f"if ({wall}) body.linearVelocityX = 0; if (Jumps())")
    assert doubts(unity_game(tmp_path, lets_go)) == set()
    # Friction of 0.4 holds up a weight of 29 N only against a push of 74 N.
    by_force = SETS_THE_VELOCITY.replace("if (Jumps())", "body.AddForce(Vector2.right * push); if (Jumps())")
    assert doubts(unity_game(tmp_path, by_force)) == {("stuck", "acceleration")}


@pytest.mark.parametrize("path", scene_files("engines"), ids=lambda path: path.stem)
def test_an_assumption_that_changes_next_to_nothing_puts_nothing_in_doubt(path, monkeypatch):
    monkeypatch.setitem(certainty._TIMES_THE_GUESS, "speed", (1 + 1e-9,))
    scene = load_scene(path)
    name = setup_of(scene).controller.name
    record = {"controller": name, "settings": scene.controller_settings.get(name, {}), "assumed": ["speed"]}
    found = walk(setup_of(replace(scene, controller=name, source={"path": "a", "character": record})))
    assert found.assumed == ("speed",)
    assert all(each.certain for each in found.findings)


def test_a_level_with_no_character_is_tried_with_another_body_and_controller():
    # A capsule rides over the lip, but it stops a box however that is moved.
    floor, lip = block("floor", -5, 0, 0), block("lip", 0, 5, 0.03)
    body = Capsule((-2, 0), shape="box", size=(0.8, 1))
    record = {"shape": "box", "size": [0.8, 1], "probe": "box-cast", "assumed": ["body", "controller"]}
    scene = Scene([floor, lip], body, probe="box-cast", source={"path": "a", "character": record})
    assert assumed(scene) == ("body", "controller")
    assert doubts(scene) == {("blocked", "body")}
    record["assumed"] = ["controller"]
    assert doubts(scene) == {("blocked", "")}


def test_no_fix_is_a_value_that_the_script_would_overwrite(tmp_path):
    def swept(script):
        return {each.change.setting for each in fixes_of(walk(setup_of(godot_game(tmp_path, script))))}

    assert "floor_snap_length" in swept(TEMPLATE) - swept(SETS_ITS_SNAP)


def test_all_that_the_game_itself_showed_is_certain(tmp_path):
    class Game(SimRunner):
        def ran_by(self, setup):
            return RanBy("game", "Godot 4.6")

    found = walk(setup := with_runner(setup_of(godot_game(tmp_path, STEPS_UP)), Game()))
    assert [each.certain for each in found.findings] == [True, True]
    assert (found.assumed, found.ran_by.engine, found.is_of(setup)) == ((), "Godot 4.6", True)


def test_a_value_that_the_user_sets_or_confirms_is_no_longer_assumed(tmp_path):
    scene = godot_game(tmp_path, SETS_ITS_SNAP)
    assert assumed(scene) == ("floor_snap_length",)
    assert assumed(CONTROLLER.with_settings(scene, {"floor_snap_length": 0.01})) == ()
    assert assumed(replace(scene, controller="rigidbody", probe="box-cast")) == ()
    confirmed = with_confirmed(scene, PROBES["godot4"], ["floor_snap_length"])
    assert doubts(confirmed) == {("lost-ground", ""), ("blocked", "")}
    assert not walk(setup_of(scene)).is_of(setup_of(confirmed))
    level = tmp_path / "level.tscn"
    assert assumed(import_level(level, Options(), confirmed).scene) == ()
    level.write_text(level.read_text().replace("script =", "floor_snap_length = 2.0\nscript ="))
    assert assumed(import_level(level, Options(), confirmed).scene) == ("floor_snap_length",)


def test_applying_a_fix_confirms_nothing(tmp_path):
    scene = godot_game(tmp_path, SETS_ITS_SNAP)
    fixed = with_fix(scene, CONTROLLER.with_settings(scene, {"floor_snap_length": 0.01}), "Snap further", "")
    assert assumed(fixed) == ("floor_snap_length",)


def test_a_check_and_a_played_run_say_who_ran(tmp_path, capsys):
    scene, path, inputs = godot_game(tmp_path, ACCELERATES), tmp_path / "a.json", tmp_path / "keys.json"
    stands = Check(scene.capsule.position, {"never": ("lost-ground",)}, inputs=(Held(frames=9),))
    save_scene(replace(scene, checks=(stands,)), path)
    inputs.write_text('[{"frames": 9}]')
    for command in (["check", str(path)], ["play", str(path), "--inputs", str(inputs)]):
        assert main(command) == 0
        assert "Our godot4 model, not the game, ran. Assumed: acceleration." in capsys.readouterr().out
    main(["check", str(path), "--json"])
    [result] = json.loads(capsys.readouterr().out)
    assert result["ran"] == {"by": "model", "engine": "godot4", "assumed": ["acceleration"]}


def test_standing_says_nothing_certain_of_a_ground_check_that_only_stands_in(tmp_path):
    scene = replace(unity_game(tmp_path, SETS_THE_VELOCITY), probe="ray")
    stand_in = replace(
        scene, source=scene.source | {"character": scene.source["character"] | {"probe": "ray"}}
    )
    for each, depends_on in ((scene, ""), (stand_in, "ground_check")):
        found = standing_audit(each, setup_of(each).world, PROBES["ray"], 0.05, lambda _: None)
        assert {finding.depends_on for finding in found.findings} == {depends_on}  # It misses the ledges.


@pytest.mark.parametrize(
    "source", [{"character": 3}, {"character": {"assumed": 1, "size": ["a"]}, "confirmed": []}]
)
def test_a_malformed_record_counts_as_missing(tmp_path, source):
    scene = godot_game(tmp_path, TEMPLATE)
    assert assumed(replace(scene, source=scene.source | source)) == ()


def test_every_report_says_who_ran_and_only_what_is_certain_fails(tmp_path, capsys):
    path, table, page = (tmp_path / name for name in ("a.json", "a.csv", "a.html"))
    save_scene(godot_game(tmp_path, STEPS_UP), path)
    assert main(["audit", str(path), "--csv", str(table), "--html", str(page)]) == 0
    for text in (capsys.readouterr().out, page.read_text("utf-8"), table.read_text("utf-8-sig")):
        assert "Our godot4 model, not the game, walked" in text
        assert "Assumed: floor_snap_length, stepping up." in text
    assert "player.gd also moves the body itself" in page.read_text("utf-8")
    assert [row["certain"] for row in csv.DictReader(table.read_text("utf-8-sig").splitlines())] == [
        "false"
    ] * 2
    # To name a value on the command line is to set it, though it be the assumed one.
    assert (
        main(["audit", str(path), "--json", "--no-fixes", "--controller", "godot4:floor_snap_length=1px"])
        == 1
    )
    said = json.loads(capsys.readouterr().out)
    assert said["ran"] == {"by": "model", "engine": "godot4", "assumed": ["step_up"]}
    assert said["units"] == {"pixels_per_metre": load_scene(path).units.pixels_per_metre, "y_down": True}
    assert [(each["certain"], each["depends_on"]) for each in said["findings"]] == [
        (True, None),
        (False, "step_up"),
    ]


def test_a_scene_of_the_release_is_judged_by_the_games_files_or_else_with_doubt(tmp_path, capsys):
    save_scene(as_the_release_saved_it(godot_game(tmp_path, TEMPLATE)), path := tmp_path / "a.json")
    assert main(["audit", str(path), "--no-fixes"]) == 1
    assert "Assumed" not in capsys.readouterr().out
    (tmp_path / "level.tscn").unlink()
    assert main(["audit", str(path), "--no-fixes"]) == 0
    assert "Import the level again" in capsys.readouterr().out
