"""The player of a Godot level: its body, its script, its mask and its seams. Lengths are pixels."""

import base64
import struct

import pytest
from pytest import approx

from probe_studio.common.errors import SceneError
from tests.importers.test_godot import BOX, ROOT, body, node, uses
from tests.support.levels import Imported

SCRIPT = 'script = ExtResource("s")\n'
MOVES = "func _physics_process(delta):\n\t"


@pytest.fixture
def game(tmp_path):
    def game(*parts, script="", file="player.gd", settings="", version=3, files=(), **options):
        level = f"[gd_scene format={version}]\n" + uses(f"res://{file}", "s") + "\n".join(parts)
        for name, text in {
            "project.godot": settings,
            file: script,
            "level.tscn": level,
            **dict(files),
        }.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        return Imported(tmp_path / "level.tscn", **options)

    return game


def player(lines="", kind="CharacterBody2D", shape_lines=""):
    return body("Player", kind, lines=SCRIPT + lines, shape_lines=shape_lines)


def read(imported):
    character = imported.level.character
    facts = character.settings.items()
    return {name: fact.value for name, fact in facts if fact.source and name not in character.assumed}


def said(imported):
    return " ".join(imported.level.assumed)


@pytest.mark.parametrize(
    ("kind", "lines", "placing", "shape", "size", "exact"),
    [
        ("RectangleShape2D", "size = Vector2(8, 20)", "scale = Vector2(-2, 1)", "box", (32, 40), True),
        ("RectangleShape2D", "size = Vector2(8, 20)", "rotation = 1.5707964", "box", (40, 16), True),
        ("CircleShape2D", "radius = 5.0", "rotation = 0.3", "capsule", (20, 20), True),
        ("CapsuleShape2D", "", "", "capsule", (40, 60), True),
        ("CapsuleShape2D", "", "rotation = 1.5707964", "box", (60, 40), False),
        ("CircleShape2D", "", "scale = Vector2(1, 2)", "capsule", (40, 80), False),
        (
            "ConvexPolygonShape2D",
            "points = PackedVector2Array(-4, 9, 4, 9, 3, -9, -3, -9)",
            "",
            "box",
            (16, 36),
            False,
        ),
    ],
)
def test_the_body_is_the_players_shape_or_the_nearest(game, kind, lines, placing, shape, size, exact):
    resource = f'[sub_resource type="{kind}" id="box"]\n{lines}\n'
    own = player(
        "position = Vector2(40, 7)\nscale = Vector2(2, 2)",
        shape_lines=f"position = Vector2(1, -5)\n{placing}",
    )
    imported = game(resource, ROOT, own)
    character = imported.level.character
    assert (character.shape.value, character.size.value) == (shape, approx(size, abs=0.01))
    assert (imported.level.start, character.offset.value) == ((40, 7), approx((2, -10), abs=0.01))
    assert ("nearest" in said(imported)) != exact


def test_several_shapes_make_one_body_down_to_a_ray_but_without_disabled_ones(game):
    ray = '[sub_resource type="SeparationRayShape2D" id="ray"]\nlength = 15.0\n'
    legs = node("Legs", "CollisionShape2D", "Player", 'shape = SubResource("ray")')
    off = node(
        "Off",
        "CollisionShape2D",
        "Player",
        'shape = SubResource("box")\nposition = Vector2(90, 0)\ndisabled = true',
    )
    imported = game(BOX, ray, ROOT, player(), legs, off)
    assert (imported.level.character.size.value, imported.level.character.offset.value) == ((20, 20), (0, 5))
    assert "several shapes" in said(imported)


@pytest.mark.parametrize(
    ("kind", "lines", "version"),
    [
        ("KinematicBody2D", "", 2),
        ("RigidBody2D", "", 3),
        ("CharacterBody2D", "motion_mode = 1", 3),
        ("CharacterBody2D", "up_direction = Vector2(0, 1)", 3),
    ],
)
def test_a_body_that_moves_in_another_way_gives_its_shape_alone(game, kind, lines, version):
    imported = game(BOX, ROOT, player(lines, kind), version=version)
    assert (imported.level.character.size.value, imported.level.character.controller) == ((20, 10), None)
    assert "only its shape comes" in said(imported)


def test_the_settings_for_platforms_are_read(game):
    script = "func _ready() -> void:\n\tplatform_on_leave = PLATFORM_ON_LEAVE_DO_NOTHING"
    imported = game(BOX, ROOT, player("platform_floor_layers = 4294967293"), script=script)
    assert read(imported) == {"platform_on_leave": 2, "platform_floor_layers": 2**32 - 3}


def test_floor_settings_are_as_the_scene_and_then_the_script_leave_them(game):
    script = (
        "const TILE = 16\nfunc _ready() -> void:\n\tself.floor_snap_length = TILE / 2\n"
        "\tfloor_max_angle = deg_to_rad(50)\n\tset_floor_stop_on_slope_enabled(false)\n"
        "\tif randf() > 0.5:\n\t\tsafe_margin = 2"
    )
    saved = "floor_snap_length = 3.0\nfloor_constant_speed = true"
    imported = game(BOX, ROOT, player(saved), script=script)
    assert read(imported) == approx(
        {
            "floor_snap_length": 8,
            "floor_max_angle": 50,
            "floor_stop_on_slope": False,
            "floor_constant_speed": True,
        }
    )
    assert "also sets safe_margin" in said(imported)


def test_a_built_in_script_has_its_base_class_and_its_resource(game):
    source = f"extends Actor\n@export var stats: Resource\n{MOVES}velocity.y += 9\n"
    source += "\tif Input.is_action_just_pressed('jump'): velocity = Vector2(0, -HOP)\n"
    source += "\tvelocity.x = Input.get_axis('a', 'b') * stats.pace\n\tmove_and_slide()"
    resources = (
        f'[sub_resource type="GDScript" id="own"]\nscript/source = "{source}"\n'
        f'[sub_resource type="Resource" id="stats"]\n{SCRIPT}pace = 75.0\n'
    )
    own = body("Player", "CharacterBody2D", lines='script = SubResource("own")\nstats = SubResource("stats")')
    base = {"actor.gd": "class_name Actor\nextends CharacterBody2D\nconst HOP = 55"}
    imported = game(BOX, resources, ROOT, own, script="@export var pace = 1.0", file="stats.gd", files=base)
    assert read(imported) == {"speed": 75, "jump_speed": 55, "gravity": 540, "gravity_on_floor": True}
    assert imported.level.character.settings["jump_speed"].source == "HOP in actor.gd"


@pytest.mark.parametrize(("moves", "found"), [("velocity.x = 20", False), ("Input.get_axis('a', 'b')", True)])
def test_a_body_of_any_name_is_the_player_only_if_it_reads_input(game, moves, found):
    zombie = body("Zombie", "CharacterBody2D", lines=SCRIPT + "scale = Vector2(1, 3)")
    imported = game(BOX, ROOT, zombie, script=f"extends CharacterBody2D\n{MOVES}{moves}", file="zombie.gd")
    assert (imported.level.character is not None) == found


def test_a_level_with_no_player_offers_the_projects_and_takes_the_one_that_is_named(game, tmp_path):
    own = f'[gd_scene format=3]\n{BOX}[node name="Ada" type="CharacterBody2D"]\ncollision_mask = 2\n'
    own += node("Shape", "CollisionShape2D", lines='shape = SubResource("box")')
    files = dict.fromkeys(["characters/ada.tscn", "z/player.tscn", "player_bullet.tscn", "slime.tscn"], own)
    files["player_menu.tscn"] = f"[gd_scene format=3]\n{ROOT}"
    parts = BOX, ROOT, body("A"), body("B", lines="collision_layer = 2")
    settings = "[physics]\ncommon/physics_ticks_per_second=120\n2d/default_gravity=500.0\n"
    offered = game(*parts, files=files).level.players
    assert offered == [tmp_path / "z/player.tscn", tmp_path / "characters/ada.tscn"]
    imported = game(*parts, settings=settings, player=offered[0])
    assert (list(imported.by_name), read(imported)) == (["B/Shape"], {"frame_rate": 120})
    assert imported.level.character.settings["gravity"].value == 500
    with pytest.raises(SceneError, match=r"player_menu\.tscn: it has no character"):
        game(*parts, player=tmp_path / "player_menu.tscn")


@pytest.mark.parametrize(
    ("version", "script", "met"),
    [(3, "", "A"), (2, "", "AB"), (3, "func _ready():\n\tset_collision_mask_value(3, true)", "ABC")],
)
def test_ground_is_what_the_players_mask_meets(game, version, script, met):
    bits = {"C": (4, 2), "A": (3, 0), "B": (4, 1)}
    rocks = [
        body(n, parent="Rocks", lines="collision_layer = {}\ncollision_mask = {}".format(*bits[n]))
        for n in bits
    ]
    parts = BOX, ROOT, player("collision_mask = 2"), node("Rocks", "Node2D"), *rocks
    imported = game(*parts, version=version, script=script)
    assert sorted(imported.by_name) == [f"Rocks/{name}/Shape" for name in met]
    assert imported.level.offers["Rocks"].taken
    assert len(game(*parts, version=version, layers=["Rocks"]).by_name) == 3


def tiles(lines=""):
    """A row of 20 tiles from column -2, and one on a physics layer of spikes."""
    cells = [(column, 0, 0, 0, 0, 0) for column in range(-2, 18)] + [(0, -1, 0, 1, 0, 0)]
    data = base64.b64encode(bytes(2) + b"".join(struct.pack("<6h", *cell) for cell in cells)).decode()
    square = "polygon_0/points = PackedVector2Array(-8, -8, 8, -8, 8, 8, -8, 8)"
    return (
        f'[sub_resource type="TileSetAtlasSource" id="a"]\n0:0/0/physics_layer_0/{square}\n'
        f'1:0/0/physics_layer_1/{square}\n[sub_resource type="TileSet" id="t"]\n'
        f'physics_layer_1/collision_layer = 32\nsources/0 = SubResource("a")\n{BOX}{ROOT}{player()}'
    ) + node(
        "Ground",
        "TileMapLayer",
        lines=f'tile_map_data = PackedByteArray("{data}")\ntile_set = SubResource("t")\n{lines}',
    )


@pytest.mark.parametrize(
    ("version", "lines", "options", "widths"),
    [
        ("4.4", "", {}, [1] * 20),
        ("4.4", "", {"merge_tiles": True}, [20]),
        ("4.4", "", {"character": False}, [20]),
        ("4.5", "", {}, [2, 2, 16]),
        ("4.10", "physics_quadrant_size = 10", {}, [2, 8, 10]),
        ("4.5", "physics_quadrant_size = 1", {}, [1] * 20),
        ("4.5", "", {"merge_tiles": False}, [1] * 20),
        ("4.5", "", {"merge_tiles": True}, [20]),
    ],
)
def test_tiles_have_the_seams_of_the_projects_version(game, version, lines, options, widths):
    imported = game(
        tiles(lines), settings=f'config/features=PackedStringArray("{version}", "Mobile")', **options
    )
    assert sorted(imported.shape(name).area / 256 for name in imported.by_name) == approx(widths)
    assert ("Ground (17, 0)" in imported.by_name) == (len(widths) == 20)


@pytest.mark.parametrize(
    ("version", "lines", "kept"),
    [
        (3, "freeze = true", True),
        (3, "freeze = true\nfreeze_mode = 1", False),
        (2, "mode = 1", True),
        (2, "mode = 2", False),
    ],
)
def test_a_frozen_body_is_static(game, version, lines, kept):
    imported = game(BOX, ROOT, body("Floor", "RigidBody2D", lines=lines), version=version, static_only=True)
    assert bool(imported.by_name) == kept


@pytest.mark.parametrize(("uid", "width"), [("old", 320), ("new", 32), ("gone", 32)])
def test_a_uid_comes_before_a_path(game, uid, width):
    shape = '[gd_resource type="RectangleShape2D" format=3 uid="uid://{}"]\n[resource]\nsize = Vector2({}, 1)'
    files = {"floor.tres": shape.format("new", 32), "moved.tres": shape.format("old", 320)}
    floor = body("Floor").replace('SubResource("box")', 'ExtResource("1")')
    imported = game(uses("res://floor.tres", more=f'uid="uid://{uid}"'), ROOT, floor, files=files)
    assert imported.shape("Floor/Shape").area == approx(width)


@pytest.mark.parametrize(
    ("script", "named"),
    [
        ("@tool\n", True),
        ("tool\n", True),
        ("func _ready():\n\t$Shape.shape.size.x = 5", True),
        ("# @tool\n", False),
    ],
)
def test_colliders_that_a_script_may_resize_are_named(game, script, named):
    imported = game(
        BOX,
        ROOT,
        node("Lift", "Node2D", lines=SCRIPT),
        body("A", parent="Lift"),
        body("B"),
        script=script,
        file="lift.gd",
    )
    assert ("may resize them: Lift/A/Shape. Running the game" in said(imported)) == named


@pytest.mark.parametrize(
    ("kind", "lines", "points"),
    [("SegmentShape2D", "", 2), ("ConcavePolygonShape2D", "segments = PackedVector2Array(0, 0, 0, 10)", 3)],
)
def test_only_a_segment_shape_is_a_line_of_two_points(game, kind, lines, points):
    line = game(f'[sub_resource type="{kind}" id="box"]\n{lines}\n', ROOT, body("A")).shape("A/Shape")
    assert (len(line.coords), line.length) == (points, approx(10))


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_settings_and_scripts_are_read_with_any_line_end_and_comment(game, end):
    script = "// The hero.\nclass P : CharacterBody2D {\nconst float Speed = 250.0f;\n}\n".replace("\n", end)
    settings = f"[physics]{end}2d/default_gravity=1400 ; heavy{end}"
    facts = game(BOX, ROOT, player(), script=script, file="P.cs", settings=settings).level.character.settings
    assert (facts["speed"].value, facts["gravity"].value) == (250, 1400)


@pytest.mark.parametrize(
    ("file", "script", "missing"),
    [
        ("player.gd", "extends Actor\n", "Actor"),
        ("player.gd", 'extends "res://actor.gd"\n', "res://actor.gd"),
        ("P.cs", "public partial class P : Game.Actor, IHurt {}", "Actor"),
        ("P.cs", "public partial class P : Godot.CharacterBody2D {}", None),
        ("player.gd", "extends Node2D\n", None),
    ],
)
def test_a_base_script_that_is_not_read_is_named(game, file, script, missing):
    report = said(game(BOX, ROOT, player(), script=script, file=file))
    assert f"{file} extends {missing}, which was not read" in report if missing else "extends" not in report


def test_colliders_have_the_names_of_their_layers(game):
    bodies = body("A", lines="collision_layer = 5"), body("B")
    imported = game(tiles(), *bodies, settings='[layer_names]\n2d_physics/layer_1="World"\n')
    layers = {name: imported.by_name[name].layer for name in ("A/Shape", "B/Shape", "Ground (0, 0)")}
    assert layers == {"A/Shape": "World, Layer 3", "B/Shape": "World", "Ground (0, 0)": "World"}


@pytest.mark.parametrize(("version", "mask", "is_ground"), [(2, 1, True), (2, 0, False), (3, 1, False)])
def test_in_godot_3_a_body_on_no_layer_stops_what_its_mask_has(game, version, mask, is_ground):
    floor = body("Floor", lines=f"collision_layer = 0\ncollision_mask = {mask}")
    assert bool(game(BOX, ROOT, floor, version=version).colliders) == is_ground


@pytest.mark.parametrize(
    ("kind", "lines", "warns"),
    [
        ("CapsuleShape2D", "rotation = 1.0\nscale = Vector2(1, 2.5)", True),
        ("CircleShape2D", "scale = Vector2(3, 1)", True),
        ("CircleShape2D", "rotation = 1.0\nscale = Vector2(-2, 2)", False),
        ("RectangleShape2D", "rotation = 1.0\nscale = Vector2(1, 2.5)", False),
        ("RectangleShape2D", "skew = 0.6", True),
    ],
)
def test_a_shape_that_godot_distorts_is_a_warning(game, kind, lines, warns):
    imported = game(f'[sub_resource type="{kind}" id="box"]\n', ROOT, body("A", lines=lines), player())
    assert any("or skewed: A/Shape." in each for each in imported.level.character.warnings) == warns


@pytest.mark.parametrize(
    ("line", "builds"),
    [("add_child(StaticBody2D.new())", True), ("$Map.set_cell(at, 0)", True), ("pass # set_cell", False)],
)
def test_a_script_that_builds_ground_is_named_with_the_remedy(game, line, builds):
    imported = game(BOX, ROOT, SCRIPT, body("A"), script=f"func _ready():\n\t{line}\n", file="maker.gd")
    assert [names for why, names in imported.level.unread.items() if "--godot" in why] == [
        ["maker.gd"]
    ] * builds
