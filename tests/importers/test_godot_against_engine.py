"""What the import makes of a level's files is what Godot makes of them."""

import pytest
import shapely

from tests.importers.test_godot_tiles import as_words, layer, packed
from tests.support.engine_levels import both_levels, uncovered
from tests.support.games import GAMES, LEVEL, PROJECT, written_game
from tests.support.installed import needs_godot

pytestmark = needs_godot

SQUARE = "polygon_0/points = PackedVector2Array(-8, -8, 8, -8, 8, 8, -8, 8)"
RESOURCES = f"""[ext_resource type="PackedScene" path="res://lift.tscn" id="lift"]
[ext_resource type="PackedScene" path="res://tower.tscn" id="tower"]
[sub_resource type="CapsuleShape2D" id="capsule"]
[sub_resource type="CircleShape2D" id="circle"]
[sub_resource type="SegmentShape2D" id="segment"]
[sub_resource type="PlaceholderTexture2D" id="picture"]
size = Vector2(96, 16)
[sub_resource type="TileSetAtlasSource" id="atlas"]
texture = SubResource("picture")
0:0/0 = 0
0:0/0/physics_layer_0/{SQUARE}
1:0/0 = 0
1:0/0/physics_layer_0/linear_velocity = Vector2(60, 0)
1:0/0/physics_layer_0/{SQUARE}
2:0/0 = 0
2:0/0/physics_layer_0/{SQUARE}
2:0/0/physics_layer_0/polygon_0/one_way = true
3:0/0 = 0
3:0/0/physics_layer_0/{SQUARE}
3:0/0/physics_layer_0/polygon_0/one_way = true
3:0/0/physics_layer_0/polygon_0/one_way_margin = 5.0
4:0/0 = 0
4:0/0/physics_layer_0/polygon_0/points = PackedVector2Array(-8, 8, 8, 0, 8, 8)
5:0/0 = 0
5:0/0/physics_layer_1/{SQUARE}
[sub_resource type="TileSet" id="tiles"]
physics_layer_0/collision_layer = 1
physics_layer_1/collision_layer = 2
sources/0 = SubResource("atlas")
"""
LIFT = """[gd_scene format=3]
[node name="Lift" type="Node2D" unique_id=101]
[node name="Deck" type="StaticBody2D" parent="." unique_id=102]
[node name="Shape" type="CollisionPolygon2D" parent="Deck" unique_id=103]
polygon = PackedVector2Array(0, 0, 30, 0, 30, 8)
[node name="Roof" type="StaticBody2D" parent="." unique_id=104]
[node name="Shape" type="CollisionPolygon2D" parent="Roof" unique_id=105]
polygon = PackedVector2Array(0, -20, 30, -20, 30, -28)
"""
TOWER = """[gd_scene format=3]
[ext_resource type="PackedScene" path="res://lift.tscn" id="lift"]
[node name="Tower" type="Node2D" unique_id=50]
[node name="Inner" parent="." unique_id=51 instance=ExtResource("lift")]
"""
ADDED = 'type="CollisionPolygon2D" unique_id=7'
# Each names a node of an instance as it was called before. OWN stands for the instance, and ID for its id.
OVERRIDES = [
    ("lift", 'name="Was" parent="OWN" unique_id=102'),
    ("lift", 'name="Roof" parent="OWN" unique_id=102'),
    ("lift", 'name="Was" parent="OWN" unique_id=999'),
    ("lift", 'name="Was" parent="OWN/Roof" unique_id=103'),
    ("lift", 'name="Shape" parent="OWN/Was" parent_id_path=PackedInt32Array(ID, 102) unique_id=103'),
    ("lift", f'name="New" parent="OWN/Was" parent_id_path=PackedInt32Array(ID, 102) {ADDED}'),
    ("tower", 'name="Was" parent="OWN" unique_id=102'),
    ("tower", 'name="Was" parent="OWN/Gone" parent_id_path=PackedInt32Array(ID, 51) unique_id=102'),
    ("tower", f'name="New" parent="OWN/Gone/Was" parent_id_path=PackedInt32Array(ID, 51, 102) {ADDED}'),
]
BODIES = [
    ("capsule", "rotation = 0.7\nscale = Vector2(2, 2)", "position = Vector2(3, 5)"),
    (
        "circle",
        "scale = Vector2(-1, 1)",
        "position = Vector2(9, 0)\none_way_collision = true\none_way_collision_margin = 9.0",
    ),
    ("segment", "skew = 0.4", ""),
    ("body", "top_level = true", "rotation = 0.2"),
    ("body", "visible = false", ""),
    ("body", "", "disabled = true"),
    ("body", "process_mode = 4", ""),
    ("body", "collision_layer = 2", ""),
    ("body", "collision_layer = 5", ""),
]


def row(y, *tiles):
    return [(x, y, 0, tile, 0, 0) for x, tile in enumerate(tiles)]


def odd_level():
    text = LEVEL.replace("[sub_resource", RESOURCES + "[sub_resource", 1)
    for number, (scene, header) in enumerate(OVERRIDES, 10):
        text += f'[node name="I{number}" parent="." unique_id={number} instance=ExtResource("{scene}")]\n'
        text += f"position = Vector2({number * 100}, -500)\n"
        text += f"[node {header.replace('OWN', f'I{number}').replace('ID', str(number))}]\n"
        text += "position = Vector2(0, 70)\n" + "polygon = PackedVector2Array(0, 0, 9, 0, 9, 9)\n" * (
            ADDED in header
        )
    text += '[node name="Frozen" type="RigidBody2D" parent="."]\nfreeze = true\nposition = Vector2(0, -300)\n'
    text += '[node name="Shape" type="CollisionShape2D" parent="Frozen"]\nshape = SubResource("body")\n'
    text += '[node name="Props" type="Node2D" parent="."]\nposition = Vector2(0, -900)\nrotation = 0.1\n'
    for number, (shape, of_body, of_shape) in enumerate(BODIES, 10):
        text += f'[node name="B{number}" type="StaticBody2D" parent="Props"]\n{of_body}\n'
        text += f"position = Vector2({number * 100}, 0)\n"
        text += f'[node name="Shape" type="CollisionShape2D" parent="Props/B{number}"]\n{of_shape}\n'
        text += f'shape = SubResource("{shape}")\n'
    flipped = [(2 * flags, 20, 0, 4, 0, flags << 12) for flags in range(8)]
    cells = row(10, 0, 0, 1, 1, 0, 5) + row(12, 2, 2, 3) + row(13, 2, 2, 2) + flipped
    text += '[node name="Tiles" type="TileMapLayer" parent="."]\ntile_set = SubResource("tiles")\n'
    text += layer(*cells)
    text += '[node name="TilesOld" type="TileMap" parent="."]\ntile_set = SubResource("tiles")\nformat = 2\n'
    return text + f"layer_0/tile_data = PackedInt32Array({as_words(packed(row(30, *[0] * 20)))})\n"


def test_instances_shapes_and_tiles_are_where_the_engine_has_them(tmp_path):
    project = (
        PROJECT + 'config/features=PackedStringArray("4.6")\n[layer_names]\n2d_physics/layer_1="World"\n'
    )
    files = {"level_tscn": odd_level(), "lift_tscn": LIFT, "tower_tscn": TOWER, "project_godot": project}
    read, ran, _ = both_levels(written_game(tmp_path, **files))
    assert (uncovered(read, ran), uncovered(ran, read)) == ([], [])

    for shapes in (read, ran):
        props = {each.name.split("/")[1]: each for each, _ in shapes if each.name.startswith("Props")}
        assert (props["B10"].layer, props["B18"].layer) == ("World", "World, Layer 3")
        assert props["B11"].one_way_margin == 9 / 16
        assert any(each.name.startswith("Frozen") for each, _ in shapes)

    def tiles(shapes):
        return sorted(shape.bounds for each, shape in shapes if each.name.startswith("Tiles"))

    assert tiles(read) == tiles(ran)  # The seams are the same too.
    assert len(tiles(read)) == 3 + 2 + 1 + 8 + 2


def test_an_endless_boundary_that_is_scaled_unevenly_has_the_engines_slope(tmp_path):
    """A normal of (1, -1) is a slope of 1, and twice the width halves that."""
    shape = '[sub_resource type="WorldBoundaryShape2D" id="line"]\nnormal = Vector2(0.7071068, -0.7071068)\n'
    text = LEVEL.replace("[sub_resource", shape + "[sub_resource", 1)
    text += '[node name="Edge" type="StaticBody2D" parent="."]\nposition = Vector2(0, 3000)\n'
    text += 'scale = Vector2(2, 1)\n[node name="Line" type="CollisionShape2D" parent="Edge"]\n'
    read, ran, _ = both_levels(written_game(tmp_path, level_tscn=text + 'shape = SubResource("line")\n'))
    for shapes in (read, ran):
        [slab] = [shape for each, shape in shapes if each.name.startswith("Edge")]
        assert slab.exterior.distance(shapely.Point(200, 3100)) < 0.01
        assert slab.contains(shapely.Point(200, 3110))


@pytest.mark.parametrize("game", ["ferry", "ray-feet", "sure-foot"])
def test_a_games_level_is_the_engines(game):
    read, ran, _ = both_levels(GAMES / game / "level.tscn")
    assert read
    assert (uncovered(read, ran), uncovered(ran, read)) == ([], [])


def test_ground_that_only_the_engine_has_is_owned_up_to():
    read, ran, level = both_levels(GAMES / "plank-bridge" / "level.tscn")
    assert uncovered(ran, read)
    assert [names for why, names in level.unread.items() if "--godot" in why] == [["level.gd"]]
