"""Godot games for tests: those of tests/games, and small ones that a test writes."""

import shutil
from functools import cache
from pathlib import Path

from probe_studio.controllers.step import Setup
from probe_studio.engines.godot.executable import godot_at
from probe_studio.engines.godot.opening import open_game
from probe_studio.physics.world import World
from probe_studio.probes.catalogue import probe_of
from probe_studio.runs.scripts import Script
from tests.support.installed import GODOT

GAMES = Path(__file__).parent.parent / "games"

PLAYER_SCRIPT = """extends CharacterBody2D
const SPEED := 120.0
func _physics_process(delta: float) -> void:
	if not is_on_floor():
		velocity.y += 980.0 * delta
	elif Input.is_action_just_pressed("ui_accept"):
		velocity.y = -300.0
	velocity.x = Input.get_axis("ui_left", "ui_right") * SPEED
	move_and_slide()
"""
# A floor from x = -400 to 400, with its top at y = 0, and a 16 × 32 player whose origin is at its soles.
LEVEL = """[gd_scene format=3]
[ext_resource type="Script" path="res://player.gd" id="script"]
[sub_resource type="RectangleShape2D" id="body"]
size = Vector2(16, 32)
[node name="Level" type="Node2D"]
[node name="Floor" type="StaticBody2D" parent="."]
[node name="Outline" type="CollisionPolygon2D" parent="Floor"]
polygon = PackedVector2Array(-400, 0, 400, 0, 400, 32, -400, 32)
[node name="Player" type="CharacterBody2D" parent="."]
script = ExtResource("script")
[node name="Shape" type="CollisionShape2D" parent="Player"]
position = Vector2(0, -16)
shape = SubResource("body")
"""
PROJECT = 'config_version=5\n[application]\nconfig/name="test"\nrun/main_scene="res://level.tscn"\n'


@cache
def godot():
    return godot_at(GODOT)


def written_game(folder, **files):
    """The files are named as in `player_gd`. Returns the level's path."""
    texts = {"project_godot": PROJECT, "level_tscn": LEVEL, "player_gd": PLAYER_SCRIPT} | files
    folder.mkdir(exist_ok=True)
    for name, text in texts.items():
        (folder / ".".join(name.rsplit("_", 1))).write_text(text, "utf-8")
    return folder / "level.tscn"


def copied_game(name, folder):
    return Path(shutil.copytree(GAMES / name, folder / name))


def game_setup(path, launch=None, /, **settings):
    """The settings are in metres."""
    (scene, _), controller, _ = open_game(path, godot(), launch=launch)
    return Setup(controller.with_settings(scene, settings), World(scene), probe_of(scene), controller)


def script_at(setup, soles, *inputs, stop=None):
    """The soles are in the game's pixels."""
    return Script(setup.scene.units.world_from_game(soles), inputs, stop)


def pixels_of(run):
    units = run.setup.scene.units
    return run.frames["position"] * (units.pixels_per_metre, units.y_scale)
