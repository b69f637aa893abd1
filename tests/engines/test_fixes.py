"""Fixes that are proved in a real game. The cures were measured by hand, or follow from the geometry."""

import re

import pytest

from probe_studio.audit.walking.walk import walk
from probe_studio.engines.godot.launch import Launch
from probe_studio.scene.player import Held
from tests.support.fixes import fixes_of
from tests.support.games import GAMES, LEVEL, PLAYER_SCRIPT, PROJECT, game_setup, script_at, written_game
from tests.support.installed import needs_godot

pytestmark = needs_godot


def fixes_in(setup, *box):
    """The box is the left, bottom, right and top of the part to walk, in pixels."""
    corners = [setup.scene.units.world_from_game(each) for each in (box[:2], box[2:]) if each]
    found = walk(setup, tuple(corners) or None)
    assert found.findings
    return fixes_of(found)


def number_in(fix):
    return float(re.findall(r"[\d.]+", fix.change.line)[-1])


def make_edit(folder, fix):
    """As a program would, from the JSON alone."""
    said = fix.described()
    lines, at = (folder / said["file"]).read_text().split("\n"), said["line_number"] - 1
    if said["added_under"]:
        lines.insert(at, said["line"])
    else:
        lines[at] = re.match(r"\s*", lines[at])[0] + said["line"]
    (folder / said["file"]).write_text("\n".join(lines))


@pytest.mark.parametrize(
    ("level", "box", "lines"),
    [
        ("crest/level.tscn", (), {"@export var follow_slope := false"}),
        ("plank-bridge/level.tscn", (150, 20, 520, -20), {"@export var plank_thickness := 8.0"}),
        (
            "tuck/main.tscn",
            (250, -50, 262, -60),
            {"@export var keep_the_soles := true", "@export var tuck := 0.0"},
        ),
    ],
)
def test_a_faulty_game_gets_its_cure_and_no_other(level, box, lines):
    fixes = fixes_in(game_setup(GAMES / level), *box)
    assert fixes[0].clears == fixes[0].among
    assert fixes[0].change.line in lines
    assert {each.change.line for each in fixes if each.change.setting != "floor_snap_length"} <= lines


def test_a_late_sprint_gets_a_longer_snap_and_keeps_its_speed():
    [fix] = fixes_in(game_setup(GAMES / "sprint/level.tscn"))
    assert (fix.change.setting, fix.change.edit.file) == ("floor_snap_length", "player.tscn")
    assert 350 / 60 / 2 <= number_in(fix) <= 4  # The slope falls by one in two.


def test_a_short_ray_is_made_longer_or_not_trusted():
    trust, longer = fixes_in(game_setup(GAMES / "ray-feet/level.tscn"), 240, -20, 270, -50)
    by_setting = {each.change.setting: each for each in (trust, longer)}
    assert by_setting["trust_the_body"].change.line == "@export var trust_the_body := true"
    assert 8 < number_in(by_setting["Feet.target_position"]) <= 10


# The floor falls by one in two, so at 240 px/s it drops 2 px in a frame, which is more than the usual snap.
SLOPE = LEVEL.replace(
    "-400, 0, 400, 0, 400, 32, -400, 32", "-30, 0, 20, 0, 100, 40, 140, 40, 140, 60, -30, 60"
)
SLOPE = SLOPE.replace('[sub_resource type="Rect', '{resources}[sub_resource type="Rect')
SLOPE = SLOPE.replace('ExtResource("script")\n', 'ExtResource("script")\n{properties}') + "{nodes}"
FAST = PLAYER_SCRIPT.replace("120.0", "240.0")
KEYS = Launch(player="Level/Player", left="Left", right="Right", jump="Space")
SLIDE = "\tmove_and_slide()"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The games take turns in one project, which spares Godot an import of each."""
    return tmp_path_factory.mktemp("slope")


def sloped_game(folder, each_frame="", script="", resources="", properties="", nodes="", **files):
    player = FAST.replace(SLIDE, f"\t{each_frame}\n{SLIDE}") + script
    level = SLOPE.format(resources=resources, properties=properties, nodes=nodes)
    files["project_godot"] = PROJECT + '[autoload]\nTuning="*res://tuning.gd"\n'
    files["tuning_gd"] = "extends Node\nconst GRIP = 1\n"
    return written_game(folder, **{"player_gd": player, "level_tscn": level} | files)


SNAPS = {
    "unset": ("floor_snap_length", "level.tscn", {}),
    "set in _ready": (
        "floor_snap_length",
        "player.gd",
        {
            "script": "func _ready():\n\tfloor_snap_length = 0.5  # Short.\n",
            "properties": "floor_snap_length = 9.0\n",
        },
    ),
    "variable": (
        "grip",
        "player.gd",
        {"each_frame": "floor_snap_length = grip", "script": "var grip := 1.0"},
    ),
    "autoload": (
        "Tuning.GRIP",
        "tuning.gd",
        {
            "each_frame": "floor_snap_length = Tuning.GRIP",
        },
    ),
    "named class": (
        "Rules.GRIP",
        "rules.gd",
        {"each_frame": "floor_snap_length = Rules.GRIP", "rules_gd": "class_name Rules\nconst GRIP := 1.0\n"},
    ),
    "base class": (
        "GRIP",
        "base.gd",
        {
            "base_gd": "extends CharacterBody2D\nconst GRIP := 1.0\n",
            "player_gd": FAST.replace("CharacterBody2D", '"res://base.gd"').replace(
                SLIDE, f"\tfloor_snap_length = GRIP\n{SLIDE}"
            ),
        },
    ),
    "resource": (
        "stats.grip",
        "stats.tres",
        {
            "each_frame": "floor_snap_length = stats.grip",
            "script": "@export var stats: Resource\n",
            "stats_gd": "extends Resource\n@export var grip := 9.0\n",
            "stats_tres": '[gd_resource type="Resource" format=3]\n'
            '[ext_resource type="Script" path="res://stats.gd" id="s"]\n'
            '[resource]\nscript = ExtResource("s")\ngrip = 1.0\n',
            "resources": '[ext_resource type="Resource" path="res://stats.tres" id="stats"]\n',
            "properties": 'stats = ExtResource("stats")\n',
        },
    ),
    "child": (
        "Legs.grip",
        "level.tscn",
        {
            "legs_gd": "extends Node\n@export var grip := 9.0\n"
            "func _ready():\n\tget_parent().floor_snap_length = grip\n",
            "resources": '[ext_resource type="Script" path="res://legs.gd" id="legs"]\n',
            "nodes": '[node name="Legs" type="Node" parent="Player"]\n'
            'script = ExtResource("legs")\ngrip = 1.0\n',
        },
    ),
}


@pytest.mark.parametrize(("setting", "file", "game"), SNAPS.values(), ids=SNAPS)
def test_the_edit_that_a_fix_names_cures_the_game(folder, setting, file, game):
    level = sloped_game(folder, **game)
    [fix] = fixes_in(game_setup(level, KEYS))
    assert (fix.change.setting, fix.change.edit.file) == (setting, file)
    assert 1.9 <= number_in(fix._replace(change=fix.change._replace(line=fix.change.line.split("#")[0]))) <= 4
    make_edit(folder, fix)
    assert not walk(game_setup(level, KEYS)).findings


def test_a_shape_cast_is_made_longer_and_no_grace_time_hides_it(folder):
    """A foot 2 px wide is 3.5 px above the slope when the corner of the 16 px box rests on it."""
    player = FAST.replace(
        '\telif Input.is_action_just_pressed("ui_accept"):',
        "\tgrace = GRACE if $Foot.is_colliding() and velocity.y >= 0 else grace - delta\n"
        '\tif grace > 0 and Input.is_action_just_pressed("ui_accept"):\n\t\tgrace = 0',
    )
    level = sloped_game(
        folder,
        player_gd=player + "const GRACE := 0.2\nvar grace := 0.0\n",
        resources='[sub_resource type="RectangleShape2D" id="foot"]\nsize = Vector2(2, 2)\n',
        properties="floor_snap_length = 4.0\n",
        nodes='[node name="Foot" type="ShapeCast2D" parent="Player"]\nposition = Vector2(0, -1)\n'
        'shape = SubResource("foot")\ntarget_position = Vector2(0, 2)\n',
    )
    [fix] = fixes_in(setup := game_setup(level, KEYS), 50, 40, 80, 0)
    assert fix.change.setting == "Foot.target_position"
    assert 3.5 <= number_in(fix) <= 5
    make_edit(folder, fix)
    box = tuple(map(setup.scene.units.world_from_game, ((50, 40), (80, 0))))
    assert not walk(game_setup(level, KEYS), box).findings


def test_a_value_that_the_game_overwrites_or_cannot_bear_is_no_fix(folder):
    each_frame = 'set("floor_snap_length", 1.0)\n\tvelocity.x *= [1.0][SLOT]'
    level = sloped_game(folder, each_frame.replace("[1.0]", "ones"), "const SLOT = 0\nvar ones = [1.0]\n")
    assert fixes_in(game_setup(level, KEYS)) == []
    setup = game_setup(level, KEYS, floor_snap_length=0.5)
    [run] = setup.controller.runner.run(setup, [script_at(setup, (0, 0), Held(frames=2))])
    assert run.failed
    assert "sets floor_snap_length itself" in run.ending


def test_settings_that_change_nothing_are_put_aside_in_bulk(folder, monkeypatch):
    idle = "".join(f"@export var volume_{n} := 2.0\n" for n in range(48))
    setup = game_setup(
        sloped_game(folder, 'set("floor_snap_length", grip)', f"{idle}var grip := 1.0\n"), KEYS
    )
    runner, tried = type(setup.controller.runner), []
    run_each = runner.run_each
    found = walk(setup)
    monkeypatch.setattr(runner, "run_each", lambda self, plays: tried.extend(plays) or run_each(self, plays))
    assert [each.change.setting for each in fixes_of(found)] == ["grip"]
    assert len([each for each, _ in tried if each.arguments["volume_20"] != 2]) <= 4
