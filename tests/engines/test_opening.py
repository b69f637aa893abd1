"""Finding a game's player, keys and level by running it. Expected values are from the games' own files."""

import pytest
import shapely
from pytest import approx

from probe_studio.audit.import_record import levels_reached
from probe_studio.engines.godot.launch import Launch, PreludeStep
from probe_studio.engines.godot.opening import open_game
from tests.support.games import GAMES, LEVEL, PLAYER_SCRIPT, PROJECT, godot, written_game
from tests.support.installed import needs_godot

pytestmark = needs_godot


def bounds_by_name(scene):
    scale = scene.units.pixels_per_metre, scene.units.y_scale
    return {each.name: shapely.MultiPoint(each.points * scale).bounds for each in scene.colliders}


@pytest.mark.parametrize(
    ("file", "keys"),
    [
        ("ray-feet/level.tscn", ("A", "D", "Space")),
        ("plank-bridge/level.tscn", ("Left", "Right", "Space")),
        ("ferry/level.tscn", ("Left", "Right", "Z")),
        ("sprint/level.tscn", ("A", "D", "W")),
    ],
)
def test_the_player_and_its_keys_are_found(file, keys):
    assert open_game(GAMES / file, godot()).game.launch == Launch((), "Level/Player", *keys)


def test_a_countdown_is_waited_out_and_a_title_is_passed():
    assert open_game(GAMES / "tuck/main.tscn", godot()).game.launch.prelude == (PreludeStep("wait", 2.0),)
    opened = open_game(GAMES / "sprint/project.godot", godot())
    assert {"key": "Enter"} in opened.imported.scene.source["game"]["prelude"]
    assert levels_reached(opened.imported.scene) == ["level.tscn"]
    assert levels_reached(open_game(GAMES / "sprint/level.tscn", godot()).imported.scene) == []


def test_a_menus_button_is_pressed_but_never_quit(tmp_path):
    buttons = "".join(
        f'[node name="{each}" type="Button" parent="."]\ntext = "{each} game"\n' for each in ("Quit", "New")
    )
    menu = '[gd_scene format=3]\n[ext_resource type="Script" path="res://menu.gd" id="s"]\n'
    menu += f'[node name="Menu" type="Control"]\nscript = ExtResource("s")\n{buttons}'
    script = (
        "extends Control\nfunc _ready():\n\t$Quit.pressed.connect(get_tree().quit)\n"
        '\t$New.pressed.connect(get_tree().change_scene_to_file.bind("res://level.tscn"))\n'
    )
    written_game(tmp_path, menu_tscn=menu, menu_gd=script, project_godot=PROJECT.replace("level", "menu"))
    assert (
        PreludeStep("button", "New game")
        in open_game(tmp_path / "project.godot", godot()).game.launch.prelude
    )


def test_a_dash_is_no_direction_and_a_wall_at_the_start_hides_no_key(tmp_path):
    dash = PLAYER_SCRIPT.replace(
        "\tmove_and", "\tif Input.is_key_pressed(KEY_X):\n\t\tvelocity.x = 600.0\n\tmove_and"
    )
    wall = '[node name="Wall" type="CollisionPolygon2D" parent="Floor"]\n'
    wall += "polygon = PackedVector2Array(-40, 0, -40, -99, -8.05, -99, -8.05, 0)\n"
    launch = open_game(written_game(tmp_path, player_gd=dash, level_tscn=LEVEL + wall), godot()).game.launch
    assert (launch.left, launch.right, launch.jump) == ("Left", "Right", "Space")


def test_ground_that_a_script_builds_is_read_with_the_body_and_its_pace():
    scene = open_game(GAMES / "plank-bridge/level.tscn", godot()).imported.scene
    bounds, scale = bounds_by_name(scene), scene.units.pixels_per_metre
    assert (bounds["Rock0"], bounds["Plank8"]) == ((0, 0, 32, 32), (256, -2, 288, 10))
    assert (scene.capsule.shape, scene.capsule.size * scale) == ("box", (16, 32))
    pace = [scene.controller_settings["godot4"][name] * scale for name in ("speed", "jump_speed", "gravity")]
    assert pace == approx([180, 380, 980])


def test_the_model_of_a_running_game_has_its_acceleration_and_says_what_it_assumes():
    scene = open_game(GAMES / "ray-feet/level.tscn", godot()).imported.scene
    settings = scene.controller_settings["godot4"]
    assert settings["acceleration"] * scene.units.pixels_per_metre == approx(900)  # player.gd has this.
    assert settings.get("fall_multiplier", 1) == approx(1)
    assert "gravity_on_floor" in scene.source["character"]["assumed"]


def test_a_platform_gets_its_cycle_and_is_known_to_carry_or_not():
    scene, level = open_game(GAMES / "ferry/level.tscn", godot()).imported
    motions = {each.name: each.motion for each in scene.colliders if each.motion}
    assert not level.left_out
    assert {name: (each.duration, each.carries, len(each.keys)) for name, each in motions.items()} == {
        "Ferry": (5.0, False, 6),
        "Lift": (3.0, True, 6),
    }


def test_every_kind_of_shape_is_read_where_its_node_puts_it(tmp_path):
    shapes = {
        "Circle": ("radius = 10.0", (90, -60, 110, -40)),
        "Capsule": ("radius = 5.0\nheight = 40.0", (95, -70, 105, -30)),
        "Segment": ("a = Vector2(-3, 1)\nb = Vector2(7, 2)", (97, -49, 107, -48)),
    }
    resources = "".join(
        f'[sub_resource type="{each}Shape2D" id="{each}"]\n{shapes[each][0]}\n' for each in shapes
    )
    nodes = "".join(
        f'[node name="{each}" type="StaticBody2D" parent="."]\nposition = Vector2(100, -50)\n'
        f'[node name="S" type="CollisionShape2D" parent="{each}"]\nshape = SubResource("{each}")\n'
        for each in shapes
    )
    level = LEVEL.replace("[node", resources + "[node", 1) + nodes + "one_way_collision = true\n"
    scene = open_game(written_game(tmp_path, level_tscn=level), godot()).imported.scene
    for name, (_, expected) in shapes.items():
        assert bounds_by_name(scene)[name] == approx(expected)
    assert [each.name for each in scene.colliders if each.one_way] == ["Segment"]


def test_thousands_of_tiles_are_all_read_and_the_one_way_ones_known(tmp_path):
    builder = """extends TileMapLayer
func _ready():
	tile_set = TileSet.new()
	tile_set.add_physics_layer()
	var atlas := TileSetAtlasSource.new()
	atlas.texture = ImageTexture.create_from_image(Image.create(32, 16, false, Image.FORMAT_L8))
	tile_set.add_source(atlas, 0)
	for kind in 2:
		atlas.create_tile(Vector2i(kind, 0))
		var tile := atlas.get_tile_data(Vector2i(kind, 0), 0)
		tile.add_collision_polygon(0)
		var square := [Vector2(-8, -8), Vector2(8, -8), Vector2(8, 8), Vector2(-8, 8)]
		tile.set_collision_polygon_points(0, 0, square)
		tile.set_collision_polygon_one_way(0, 0, kind == 1)
	for index in 2500:
		set_cell(Vector2i(index % 50 * 2, -10 - index / 50 * 2), 0, Vector2i(int(index < 50), 0))
"""
    level = LEVEL.replace("[sub", '[ext_resource type="Script" path="res://tiles.gd" id="t"]\n[sub', 1)
    level += '[node name="Tiles" type="TileMapLayer" parent="."]\nscript = ExtResource("t")\n'
    scene = open_game(written_game(tmp_path, level_tscn=level, tiles_gd=builder), godot()).imported.scene
    tops = [each.points[:, 1].max() * scene.units.y_scale for each in scene.colliders if each.one_way]
    assert (len(scene.colliders), tops) == (2501, [-160] * 50)
