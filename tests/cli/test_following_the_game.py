"""Checks and logs of an imported scene go by the game's files, and by the user's corrections."""

import json
import shutil
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

import probe_studio as ps
from probe_studio.cli.main import main
from probe_studio.controllers.godot4 import CONTROLLER
from probe_studio.importers.game import read_game
from probe_studio.importers.settling import settled
from probe_studio.scene.pending import taken_back, with_fix, without_pending
from tests.support.godot_levels import PX, block

GAME = Path(__file__).parent.parent / "vectors" / "godot4-game"


@pytest.fixture(scope="module")
def pinned_game(tmp_path_factory):
    folder = shutil.copytree(GAME, tmp_path_factory.mktemp("repository") / "game").parent
    (folder / "ci").mkdir()
    scene = str(folder / "ci" / "level.json")
    assert main(["import", str(folder / "game" / "level.tscn"), "-o", scene]) == 0
    assert main(["audit", scene, "--pin", "1", "--no-fixes"]) == 1
    return folder


@pytest.fixture
def scene(pinned_game, tmp_path):
    """Each test has the repository in another place."""
    return shutil.copytree(pinned_game, tmp_path / "elsewhere") / "ci" / "level.json"


def game_file(scene, name):
    return scene.parent.parent / "game" / name


def edit_game(scene, name, old, new):
    text = game_file(scene, name).read_text()
    assert old in text
    game_file(scene, name).write_text(text.replace(old, new))


def set_in_game(scene, line):
    node = 'type="CharacterBody2D"]\n'
    game_file(scene, "player.tscn").write_text(
        (GAME / "player.tscn").read_text().replace(node, f"{node}{line}\n")
    )


def change(path, edit, *, as_fix):
    scene = ps.load_scene(path)
    ps.save_scene(with_fix(scene, edit(scene), "The fix", "") if as_fix else edit(scene), path)


def snap(pixels):
    return lambda scene: CONTROLLER.with_settings(scene, {"floor_snap_length": pixels * PX})


def lower_the_bridge(scene):
    [bridge] = [each for each in scene.colliders if "Bridge" in each.name]
    points = bridge.points.copy()
    points[points[:, 1] == -255.75 * PX, 1] = -8
    return replace(
        scene, colliders=[bridge.with_points(points) if each is bridge else each for each in scene.colliders]
    )


def round_the_foot(scene):
    return replace(scene, capsule=scene.capsule.reshaped("capsule", *scene.capsule.size))


def import_again(scene):
    assert main(["import", str(game_file(scene, "level.tscn")), "-o", str(scene)]) == 0
    return ps.load_scene(scene)


@pytest.fixture
def check(scene, capsys):
    def check(*flags):
        capsys.readouterr()
        return main(["check", str(scene), *flags]), "".join(capsys.readouterr())

    return check


def test_every_place_is_pinned_and_passes_once_the_game_is_fixed(scene, check):
    saved = scene.read_bytes()
    assert "0 passed, 3 failed" in check()[1]
    set_in_game(scene, "floor_snap_length = 3.0")  # Only the gentlest slope drops less than this in a frame.
    assert "1 passed, 2 failed" in check()[1]
    set_in_game(scene, "floor_snap_length = 6.0")
    code, said = check()
    assert (code, "1 px here, 6 px in player.tscn" in said, scene.read_bytes()) == (0, True, saved)


def test_a_pending_fix_passes_nothing_and_clears_itself_when_the_game_has_it(scene, check):
    change(scene, snap(6), as_fix=True)
    code, said = check()
    assert (code, "floor_snap_length: 6 px here, 1 px in player.tscn" in said) == (1, True)
    assert [each.value for each in import_again(scene).pending] == [6 * PX]
    assert check()[0] == 1
    set_in_game(scene, "floor_snap_length = 6.0")
    assert check()[0] == 0
    assert import_again(scene).pending == ()
    set_in_game(scene, "")
    assert check()[0] == 1


def test_a_fix_that_has_cleared_does_not_hide_a_relapse(scene, check):
    change(scene, snap(2), as_fix=False)
    change(scene, snap(6), as_fix=True)
    set_in_game(scene, "floor_snap_length = 6.0")
    change(scene, lambda each: settled(each, read_game(each, scene).scene), as_fix=False)
    assert (ps.load_scene(scene).pending, check()[0]) == ((), 0)
    set_in_game(scene, "")
    assert check()[0] == 1


def test_a_typed_value_and_a_drawn_collider_are_used(scene, check):
    change(scene, snap(3), as_fix=True)
    change(scene, snap(6), as_fix=False)
    code, said = check()
    assert (code, "your correction" in said) == (0, True)
    change(
        scene,
        lambda each: replace(each, colliders=(*each.colliders, block("wall", 6.5, 7, 0, 6))),
        as_fix=False,
    )
    assert check()[0] == 1


def test_a_setting_that_no_import_reads_is_named(scene, check):
    change(scene, lambda each: replace(each, probe_settings={"ray": {"reach": 0.2}}), as_fix=False)
    assert "cannot read reach of ray" in check()[1]


def test_the_level_is_the_games_whatever_the_scene_has(scene, check):
    set_in_game(scene, "floor_snap_length = 6.0")
    change(scene, lambda each: replace(each, colliders=each.colliders[:1]), as_fix=False)
    assert check()[0] == 0
    edit_game(scene, "level.tscn", "tile_map_data", "position = Vector2(0, 900)\ntile_map_data")
    code, said = check()
    assert (code, "differs from level.tscn" in said) == (1, True)


def test_the_units_that_are_shown_change_nothing_of_where_a_check_runs(scene, check):
    set_in_game(scene, "floor_snap_length = 6.0")
    change(scene, lambda each: replace(each, units=replace(each.units, pixels_per_metre=64)), as_fix=False)
    assert check()[0] == 0


@pytest.mark.parametrize("name", ["level.tscn", "player.tscn", "player.gd"])
def test_a_missing_file_of_the_game_is_no_pass(scene, check, name):
    change(scene, snap(6), as_fix=False)
    game_file(scene, name).unlink()
    code, said = check("--junit", str(report := scene.with_suffix(".xml")))
    assert (code, "the game's files cannot be read" in said, name in said) == (2, True, True)
    assert ElementTree.parse(report).getroot().get("errors") == "3"


@pytest.mark.parametrize(("here", "in_game", "code"), [(6, 1, 1), (2, 6, 1), (6, 6, 0), (6, 8, 0)])
def test_a_value_that_version_2_saved_must_pass_as_a_fix_and_as_a_correction(
    scene, check, here, in_game, code
):
    change(scene, snap(here), as_fix=False)
    document = json.loads(scene.read_text()) | {"version": 2}
    for each in document["checks"]:
        each["expect"] = {"never": ["lost-ground"]}
    scene.write_text(json.dumps(document))
    set_in_game(scene, f"floor_snap_length = {in_game}.0")
    found, said = check()
    assert (found, "must pass both ways" in said) == (code, here != in_game)


@pytest.mark.parametrize(
    ("fix", "in_game"),
    [
        (lower_the_bridge, ("level.tscn", "255.75", "256")),
        (
            round_the_foot,
            (
                "player.tscn",
                'RectangleShape2D" id="RectangleShape2D_onrkg"]\nsize = Vector2(20, 30)',
                'CapsuleShape2D" id="RectangleShape2D_onrkg"]\nradius = 10.0\nheight = 30.0',
            ),
        ),
    ],
)
def test_a_fix_of_the_level_or_the_body_is_saved_taken_back_carried_and_cleared(scene, fix, in_game):
    before = ps.load_scene(scene)
    change(scene, fix, as_fix=True)
    applied = ps.load_scene(scene)
    assert taken_back(applied, *applied.pending) == before != replace(applied, pending=())
    again = import_again(scene)
    assert (again.colliders, again.capsule, again.pending) == (
        applied.colliders,
        applied.capsule,
        applied.pending,
    )
    assert settled(again, read_game(again, scene).scene) == again
    edit_game(scene, *in_game)
    assert settled(again, read_game(again, scene).scene).pending == import_again(scene).pending == ()


def test_fixes_of_one_thing_are_one_entry_that_goes_back_to_the_game(scene):
    def merge(each):
        first, *others = [one for one in each.colliders if "Bridge" not in one.name]
        [bridge] = [one for one in each.colliders if "Bridge" in one.name]
        return replace(each, colliders=(*others, first.with_points(bridge.points)))

    before = ps.load_scene(scene)
    for fix in (snap(3), lower_the_bridge, snap(6), merge):
        change(scene, fix, as_fix=True)
    after = ps.load_scene(scene)
    assert [each.of for each in after.pending] == ["controller_settings", "level"]
    back = without_pending(after)
    assert (set(back.colliders), replace(back, colliders=before.colliders)) == (set(before.colliders), before)


def test_a_pending_fix_and_the_checks_keep_their_pixels_at_a_new_scale(scene, check):
    change(scene, snap(6), as_fix=True)
    assert (
        main(["import", str(game_file(scene, "level.tscn")), "-o", str(scene), "--pixels-per-metre", "16"])
        == 0
    )
    assert "6 px here, 1 px in player.tscn. The fix is pending" in check()[1]
    set_in_game(scene, "floor_snap_length = 6.0")
    assert check()[0] == 0


def test_a_log_is_explained_without_the_pending_fix(scene, capsys):
    change(scene, snap(6), as_fix=True)
    assert main(["log", str(scene), str(GAME / "as-saved.csv"), "--explain", "1", "--json"]) == 1
    event = json.loads(capsys.readouterr().out)["events"][0]
    assert (event["model"]["agrees"], "floor_snap_length is 1 px" in event["cause"]) == (True, True)


def test_pinning_saves_no_flag_but_names_the_probe_that_failed(tmp_path, capsys):
    ps.save_scene(ps.Scene([ps.Collider("ramp", [(0, 0), (2, 2)])]), path := tmp_path / "ramp.json")
    for _ in range(2):
        assert main(["audit", str(path), "--probe", "ray", "--pin", "1", "--no-fixes"]) == 1
    saved = ps.load_scene(path)
    assert (saved.probe, [each.probe for each in saved.checks]) == ("near-far", ["ray"])
    assert [main(["check", str(path), *flags]) for flags in ([], ["--probe", "near-far"])] == [1, 0]
    assert main(["audit", str(path), "--pin", "1"]) == 2
    assert "there is no group 1" in capsys.readouterr().err
