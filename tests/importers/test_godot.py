"""Godot's shapes, transforms, instances and bodies. Lengths are pixels, with y down."""

import json
import math

import numpy as np
import pytest
from pytest import approx

from tests.support.levels import OTHER_PEOPLES_LEVELS, Imported, needs_other_peoples_levels

BOX = '[sub_resource type="RectangleShape2D" id="box"]\nsize = Vector2(20, 10)\n'
ROOT = '[node name="Level" type="Node2D"]\n'


def node(name, kind, parent=".", lines=""):
    return f'[node name="{name}" type="{kind}" parent="{parent}"]\n{lines}\n'


def body(name, kind="StaticBody2D", parent=".", lines="", shape_lines=""):
    path = name if parent == "." else f"{parent}/{name}"
    shape = node("Shape", "CollisionShape2D", path, f'shape = SubResource("box")\n{shape_lines}')
    return node(name, kind, parent, lines) + shape


def uses(path, identifier="1", more=""):
    return f'[ext_resource type="PackedScene" {more} path="{path}" id="{identifier}"]\n'


@pytest.fixture
def write(tmp_path):
    (tmp_path / "project.godot").touch()

    def write(*parts, name="level.tscn", version=3, more=""):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"[gd_scene format={version} {more}]\n\n" + "\n".join(parts), encoding="utf-8")
        return path

    return write


def with_shape(write, kind, lines, version=3, body_lines=""):
    resource = f'[sub_resource type="{kind}" id="box"]\n{lines}\n'
    return Imported(write(resource, ROOT, body("Body", lines=body_lines), version=version))


@pytest.mark.parametrize(
    ("version", "kind", "lines", "bounds", "area"),
    [
        (3, "RectangleShape2D", "size = Vector2(8, 4)", (-4, -2, 4, 2), 32),
        (2, "RectangleShape2D", "extents = Vector2( 8, 4 )", (-8, -4, 8, 4), 128),
        (3, "RectangleShape2D", "", (-10, -10, 10, 10), 400),
        (2, "RectangleShape2D", "", (-10, -10, 10, 10), 400),
        (3, "CircleShape2D", "", (-10, -10, 10, 10), 100 * math.pi),
        (3, "CapsuleShape2D", "", (-10, -15, 10, 15), 200 + 100 * math.pi),
        (2, "CapsuleShape2D", "", (-10, -20, 10, 20), 400 + 100 * math.pi),
        (4, "CapsuleShape2D", "radius = 5.0\nheight = 40.0", (-5, -20, 5, 20), 300 + 25 * math.pi),
        (2, "CapsuleShape2D", "radius = 5.0\nheight = 40.0", (-5, -25, 5, 25), 400 + 25 * math.pi),
        (3, "ConvexPolygonShape2D", "points = PackedVector2Array(0, 0, 4, 0, 4, -3)", (0, -3, 4, 0), 6),
        (3, "SegmentShape2D", "b = Vector2(30, 5)", (0, 0, 30, 5), 0),
    ],
)
def test_a_shape_has_the_size_that_its_version_of_godot_gives_it(write, version, kind, lines, bounds, area):
    shape = with_shape(write, kind, lines, version).shape("Body/Shape")
    assert shape.bounds == approx(bounds)
    assert shape.area == approx(area, rel=0.01)


def test_the_segments_of_a_concave_shape_are_joined_where_they_meet(write):
    lines = "segments = PackedVector2Array(0, 0, 3, 4, 3, 4, 9, 4, 20, 0, 27, 0)"
    level = with_shape(write, "ConcavePolygonShape2D", lines)
    assert [level.shape(name).length for name in level.by_name] == approx([11, 7])


def test_an_enlarged_circle_is_still_true_to_a_millimetre(write):
    level = with_shape(write, "CircleShape2D", "", body_lines="scale = Vector2(50, 50)")
    corners = np.array(level.shape("Body/Shape").exterior.coords)
    assert np.hypot(*((corners[1:] + corners[:-1]) / 2).T).min() >= 500 - 32 * 0.001


@pytest.mark.parametrize(("kind", "key"), [("WorldBoundaryShape2D", "distance"), ("LineShape2D", "d")])
@pytest.mark.parametrize("scale", ["1, 1", "-1, 1"])
def test_an_endless_boundary_lies_under_the_whole_level(write, kind, key, scale):
    far = "polygon = PackedVector2Array(9000, 0, 9010, 0, 9010, 9)"
    resource = f'[sub_resource type="{kind}" id="box"]\n{key} = -100.0\n'
    floor = body("Floor", lines=f"scale = Vector2({scale})")
    level = Imported(write(resource, ROOT, floor, node("Far", "CollisionPolygon2D", "Floor", far)))
    assert level.ground_below((9005 * float(scale.split(",")[0]), 50)).y == approx(100)
    assert not any(each.endless for each in level.colliders)


@pytest.mark.parametrize("normal", ["1, 0", "-1, 0", "0, 1", "0.866, -0.5"])
def test_an_endless_wall_is_marked_as_having_no_top(write, normal):
    resource = f'[sub_resource type="WorldBoundaryShape2D" id="box"]\nnormal = Vector2({normal})\n'
    assert [each.endless for each in Imported(write(resource, ROOT, body("Wall"))).colliders] == [True]


@pytest.mark.parametrize(("mode", "solid"), [(0, True), (1, False)])
def test_a_polygon_is_solid_or_only_its_edges(write, mode, solid):
    lines = f"build_mode = {mode}\npolygon = PackedVector2Array(0, 0, 4, 0, 4, -3)"
    level = Imported(write(ROOT, node("B", "StaticBody2D"), node("P", "CollisionPolygon2D", "B", lines)))
    assert level.by_name["B/P"].closed is solid
    assert level.shape("B/P").length == approx(12)


@pytest.mark.parametrize(
    ("kind", "lines", "bounds"),
    [
        ("Node2D", "position = Vector2(100, 0)\nrotation = 1.5707963", (95, 20, 105, 40)),
        ("Sprite2D", "scale = Vector2(-2, 3)", (-80, -15, -40, 15)),
        ("Node2D", "skew = 0.5235988", (17.5, -2.5 * 3**0.5, 42.5, 2.5 * 3**0.5)),
        ("Control", "offset_left = 5.0\noffset_top = 7.0", (25, 2, 45, 12)),
    ],
)
def test_a_parent_carries_its_children(write, kind, lines, bounds):
    inner = body("Body", parent="Outer", lines="position = Vector2(30, 0)")
    level = Imported(write(BOX, ROOT, node("Outer", kind, lines=lines), inner))
    assert level.shape("Outer/Body/Shape").bounds == approx(bounds, abs=1e-4)


def test_a_plain_node_and_top_level_cut_the_chain_of_transforms(write):
    parts = node("Plain", "Node"), body("A", parent="Plain"), body("B", lines="top_level = true"), body("C")
    level = Imported(write(BOX, ROOT, "position = Vector2(500, 0)", *parts))
    assert [level.shape(name).centroid.x for name in level.by_name] == approx([0, 0, 500])


def test_overrides_reach_into_one_instance_and_leave_the_others_alone(write):
    write(BOX, ROOT, "position = Vector2(7, 7)", body("Body"), name="parts/ledge.tscn")
    path = write(
        uses("res://parts/ledge.tscn"),
        '[sub_resource type="CircleShape2D" id="box"]\nradius = 3.0',
        ROOT,
        '[node name="A" parent="." instance=ExtResource("1")]\nposition = Vector2(100, 0)',
        '[node name="Shape" parent="A/Body" index="0"]\nshape = SubResource("box")',
        '[node name="B" parent="." instance=ExtResource("1")]',
        node("Added", "CollisionShape2D", "B/Body", 'shape = SubResource("box")'),
        '[editable path="A"]',
    )
    level = Imported(path)
    assert {name: level.shape(name).bounds for name in level.by_name} == {
        "A/Body/Shape": approx((97, -3, 103, 3)),
        "B/Body/Shape": approx((-3, 2, 17, 12)),
        "B/Body/Added": approx((4, 4, 10, 10)),
    }


def test_an_inherited_scene_changes_its_base(write):
    write(BOX, ROOT, body("Kept"), body("Gone"), name="base.tscn")
    path = write(
        uses("base.tscn"),
        '[node name="Heir" instance=ExtResource("1")]\nposition = Vector2(0, 50)',
        '[node name="Shape" parent="Gone"]\ndisabled = true',
    )
    level = Imported(path)
    assert level.shape("Kept/Shape").bounds == approx((-10, 45, 10, 55))
    assert level.level.left_out == {"it is disabled": ["Gone/Shape"]}


def test_a_scene_that_was_moved_is_found_by_its_uid(write):
    write(BOX, ROOT, body("Body"), name="new/ledge.tscn", more='uid="uid://abc"')
    old = uses("res://old.tscn", more='uid="uid://abc"')
    level = Imported(write(old, ROOT, '[node name="A" parent="." instance=ExtResource("1")]'))
    assert list(level.by_name) == ["A/Body/Shape"]


def test_without_a_project_file_the_root_is_the_folder_that_fits(write, tmp_path):
    (tmp_path / "project.godot").unlink()
    write(BOX, ROOT, body("Body"), name="parts/ledge.tscn")
    heir = '[node name="A" instance=ExtResource("1")]'
    level = Imported(write(uses("res://parts/ledge.tscn"), heir, name="levels/one.tscn"))
    assert list(level.by_name) == ["Body/Shape"]


def test_what_is_not_ground_is_named(write):
    path = write(
        BOX,
        ROOT,
        body("Unseen", lines="visible = false"),
        body("Coin", "Area2D"),
        body("Loose", "Node2D"),
        body("Ghost", lines="collision_layer = 0"),
        body("Asleep", lines="process_mode = 4"),
        body("Ceiling", lines="rotation = 3.14159", shape_lines="one_way_collision = true"),
    )
    level = Imported(path)
    assert list(level.by_name) == ["Unseen/Shape"]
    assert level.level.left_out == {
        "it is an area": ["Coin/Shape"],
        "its parent is not a body": ["Loose/Shape"],
        "it is on no collision layer": ["Ghost/Shape"],
        "it is disabled": ["Asleep/Shape"],
        "it is one-way, and does not face up": ["Ceiling/Shape"],
    }


@pytest.mark.parametrize(
    "lines", ["", "rotation = 0.5", "rotation = 1.5708\none_way_collision_direction = Vector2(1, 0)"]
)
def test_a_one_way_shape_that_faces_up_stays_one_way(write, lines):
    level = Imported(write(BOX, ROOT, body("A", shape_lines=f"one_way_collision = true\n{lines}"), body("B")))
    assert [collider.one_way for collider in level.colliders] == [True, False]


@pytest.mark.parametrize("kind", ["AnimatableBody2D", "CharacterBody2D", "KinematicBody2D", "RigidBody2D"])
def test_a_moving_body_is_where_it_was_saved_unless_only_static_ones_are_wanted(write, kind):
    path = write(BOX, ROOT, body("Floor"), body("Mover", kind, lines="position = Vector2(50, -20)"))
    assert Imported(path).ground_below((50, -100)) == approx((50, -25))
    static = Imported(path, static_only=True)
    assert list(static.by_name) == ["Floor/Shape"]
    assert static.level.left_out == {"it is a moving body": ["Mover/Shape"]}


@pytest.mark.parametrize(
    ("name", "lines", "more"),
    [
        ("Player2", "", ""),
        ("Ada", 'script = ExtResource("player")', ""),
        ("Ada", "", node("Eye", "Camera2D", "Ada")),
        ("Ada", 'script = ExtResource("ada")\nscale = Vector2(0.5, 1)', ""),
    ],
)
def test_the_player_is_the_start_and_is_ground_only_if_chosen(write, name, lines, more):
    path = write(
        uses("res://player.gd", "player") + uses("res://ada.gd", "ada") + BOX + ROOT,
        body("CharacterBody2D", "CharacterBody2D", lines='script = ExtResource("ada")'),
        body("PlayerPlatform", "CharacterBody2D"),
        body(name, "CharacterBody2D", lines=f"position = Vector2(40, -60)\n{lines}") + more,
    )
    level = Imported(path)
    assert list(level.by_name) == ["CharacterBody2D/Shape", "PlayerPlatform/Shape"]
    assert level.level.start == approx((40, -60))
    assert level.level.units.pixels_per_metre == 5  # It is 10 tall.
    assert list(Imported(path, layers=[name]).by_name) == [f"{name}/Shape"]


def test_a_marker_gives_the_start_when_there_is_no_player(write):
    marker = node("SpawnPoint", "Marker2D", lines="position = Vector2(3, 4)")
    assert Imported(write(ROOT, node("EnemySpawn", "Marker2D"), marker)).level.start == (3, 4)


def test_bodies_are_chosen_by_their_group_or_their_own_name(write):
    path = write(BOX, ROOT, node("Rocks", "Node2D"), *(body(n, parent="Rocks") for n in "AB"), body("Floor"))
    assert list(Imported(path).level.offers) == ["Rocks", "Floor"]
    assert list(Imported(path, layers=["Rocks"]).by_name) == ["Rocks/A/Shape", "Rocks/B/Shape"]
    assert list(Imported(path, layers=["B", "Floor"]).by_name) == ["Rocks/B/Shape", "Floor/Shape"]


@needs_other_peoples_levels
@pytest.mark.parametrize("merge", [True, False])
@pytest.mark.parametrize("name", ["platformer", "kinematic-character", "character-slopes"])
def test_rays_land_where_they_do_in_godot(name, merge):
    folder = OTHER_PEOPLES_LEVELS / "godot3" / name
    expected = json.loads((folder / "expected.json").read_text())
    level = Imported(folder / expected["level"], static_only=True, merge_tiles=merge)
    for ray in expected["rays"]:
        assert level.ground_below(ray["origin"]) == (ray["hit"] and approx(ray["hit"], abs=0.01))


@needs_other_peoples_levels
def test_every_real_scene_is_read_whole():
    paths = sorted(OTHER_PEOPLES_LEVELS.glob("godot*/**/*.tscn"))
    assert paths
    assert {path: unread for path in paths if (unread := Imported(path).level.unread)} == {}


def test_enemies_are_ground_only_if_chosen(write):
    path = write(BOX + ROOT, body("Floor", "StaticBody2D"), body("Enemy", "RigidBody2D"))
    assert list(Imported(path).by_name) == ["Floor/Shape"]
    assert list(Imported(path, layers=["Enemy"]).by_name) == ["Enemy/Shape"]
