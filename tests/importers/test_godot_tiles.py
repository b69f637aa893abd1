"""Tile maps of Godot 4 and Godot 3. Lengths are pixels, with y down."""

import base64
import struct

import pytest
import shapely
from pytest import approx

from probe_studio.common.errors import SceneError
from tests.support.levels import Imported

# Tile 0:0 is a square, 1:0 a one-way wedge, 2:0 decoration and 3:0 a square on the second physics layer.
TILE_SET_4 = """
[ext_resource type="PackedScene" path="tile.tscn" id="scene"]
[sub_resource type="TileSetAtlasSource" id="atlas"]
0:0/0 = 0
0:0/0/physics_layer_0/polygon_0/points = PackedVector2Array(-8, -8, 8, -8, 8, 8, -8, 8)
1:0/0 = 0
1:0/0/physics_layer_0/polygon_0/points = PackedVector2Array(1, 2, 7, 2, 7, 4)
1:0/0/physics_layer_0/polygon_0/one_way = true
1:0/1 = 1
1:0/1/flip_h = true
1:0/1/physics_layer_0/polygon_0/points = PackedVector2Array(0, 0, 5, 0, 5, 5)
2:0/0 = 0
3:0/0 = 0
3:0/0/physics_layer_1/polygon_0/points = PackedVector2Array(-8, -8, 8, -8, 8, 8, -8, 8)
[sub_resource type="TileSetScenesCollectionSource" id="scenes"]
scenes/1/scene = ExtResource("scene")
[sub_resource type="TileSet" id="set"]
physics_layer_0/collision_layer = 1
physics_layer_1/collision_layer = 2
sources/5 = SubResource("atlas")
sources/6 = SubResource("scenes")
"""
TILE_SET_3 = """[gd_resource type="TileSet" format=2]
[ext_resource path="res://missing.png" type="Texture" id=1]
[sub_resource type="ConvexPolygonShape2D" id=1]
points = PoolVector2Array( 0, 0, 6, 0, 6, 2 )
[resource]
0/texture = ExtResource( 1 )
0/region = Rect2( 0, 0, 16, 32 )
0/shapes = [ {
"one_way": false,
"shape": SubResource( 1 ),
"shape_transform": Transform2D( 1, 0, 0, 1, 1, 2 )
} ]
1/texture = ExtResource( 1 )
1/tile_mode = 1
1/autotile/tile_size = Vector2( 16, 16 )
1/shapes = [ { "autotile_coord": Vector2( 2, 1 ), "one_way": true, "shape": SubResource( 1 ) } ]
"""


def packed(cells):
    return b"".join(struct.pack("<hhHHHH", *cell) for cell in cells)


def as_words(data):
    return ", ".join(str(word) for (word,) in struct.iter_unpack("<i", data))


def godot4(folder, lines, kind="TileMapLayer", of_set="", name="level.tscn"):
    (folder / name).write_text(
        f'[gd_scene format=4]{TILE_SET_4}{of_set}\n[node name="Level" type="Node2D"]\n'
        f'[node name="Map" type="{kind}" parent="."]\ntile_set = SubResource("set")\n{lines}\n'
    )
    return folder / name


def layer(*cells):
    return f'tile_map_data = PackedByteArray("{base64.b64encode(bytes(2) + packed(cells)).decode()}")\n'


def godot3(folder, cells, lines=""):
    (folder / "tiles.tres").write_text(TILE_SET_3)
    data = as_words(b"".join(struct.pack("<hhIhh", *cell) for cell in cells))
    (folder / "level.tscn").write_text(
        '[gd_scene format=2]\n[ext_resource path="res://tiles.tres" type="TileSet" id=1]\n'
        '[node name="Map" type="TileMap"]\ntile_set = ExtResource( 1 )\ncell_size = Vector2( 16, 16 )\n'
        f"format = 1\ntile_data = PoolIntArray( {data} )\n{lines}\n"
    )
    return folder / "level.tscn"


def test_touching_tiles_are_merged_or_keep_their_cells_names(tmp_path):
    path = godot4(tmp_path, layer((-1, -2, 5, 0, 0, 0), (0, -2, 5, 0, 0, 0)) + "scale = Vector2(2, 2)")
    merged = Imported(path)
    assert merged.shape("Map").equals(shapely.box(-32, -64, 32, -32))
    assert merged.level.units.pixels_per_metre == 32
    assert list(Imported(path, merge_tiles=False).by_name) == ["Map (-1, -2)", "Map (0, -2)"]


def test_tile_data_may_be_a_list_of_bytes(tmp_path):
    data = ", ".join(map(str, bytes(2) + packed([(-1, 0, 5, 0, 0, 0)])))
    level = Imported(godot4(tmp_path, f"tile_map_data = PackedByteArray({data})"))
    assert level.shape("Map").bounds == approx((-16, 0, 0, 16))


@pytest.mark.parametrize(
    ("alternative", "corners", "one_way"),
    [
        (0, [(9, 10), (15, 10), (15, 12)], True),
        (4096, [(7, 10), (1, 10), (1, 12)], True),
        (8192, [(9, 6), (15, 6), (15, 4)], True),
        (16384 + 4096, [(6, 9), (6, 15), (4, 15)], True),
        (1, [(8, 8), (13, 8), (13, 13)], False),
    ],
)
def test_a_godot_4_tile_is_flipped_about_its_centre(tmp_path, alternative, corners, one_way):
    level = Imported(godot4(tmp_path, layer((0, 0, 5, 1, 0, alternative))))
    assert level.shape("Map").equals(shapely.Polygon(corners))
    assert level.by_name["Map"].one_way is one_way


@pytest.mark.parametrize(
    ("of_set", "centre"),
    [
        ("tile_shape = 2", (48, 24)),
        ("tile_shape = 3\ntile_layout = 1", (40, 20)),
        ("tile_shape = 3\ntile_offset_axis = 1", (32, 24)),
        ("tile_shape = 1\ntile_layout = 5", (16, 32)),
        ("tile_shape = 1\ntile_layout = 4", (32, 0)),
    ],
)
def test_the_shape_and_layout_of_the_grid_place_a_cell(tmp_path, of_set, centre):
    level = Imported(godot4(tmp_path, layer((2, 1, 5, 0, 0, 0)), of_set=of_set))
    assert level.shape("Map").centroid.coords[0] == approx(centre)


def test_the_layers_of_a_tile_map_are_chosen_by_name(tmp_path):
    lines = "format = 2\nlayer_2/enabled = false\n" + "".join(
        f'layer_{row}/name = "{name}"\n'
        f"layer_{row}/tile_data = PackedInt32Array({as_words(packed([(-3, row, 5, 0, 0, 0)]))})\n"
        for row, name in enumerate(["Rock", "Ice", "Off"])
    )
    path = godot4(tmp_path, lines, "TileMap")
    assert Imported(path).level.left_out == {"it is disabled": ["Map/Off"]}
    ice = Imported(path, layers=["Ice"])
    assert list(ice.by_name) == ["Map/Ice"]
    assert ice.shape("Map/Ice").bounds == approx((-48, 16, -32, 32))


def test_physics_layers_are_offered_apart(tmp_path):
    path = godot4(tmp_path, layer((0, 0, 5, 0, 0, 0), (1, 0, 5, 3, 0, 0)))
    assert list(Imported(path).by_name) == ["Map", "Map physics 1"]
    assert list(Imported(path, layers=["Map"]).by_name) == ["Map"]


def test_tiles_that_give_nothing_are_accounted_for(tmp_path):
    level = Imported(
        godot4(tmp_path, layer((0, 0, 5, 2, 0, 0), (1, 0, 5, 9, 9, 0), (2, 0, 6, 0, 0, 1)))
    ).level
    assert level.left_out == {"its tiles have no collision shape": ["Map (1 of 2 tiles)"]}
    assert level.unread == {
        "its tile is not in the tile set": ["Map (1, 0)"],
        "its scene is missing": ["Map (2, 0) (tile.tscn)"],
    }


@pytest.mark.parametrize(
    "line", ["enabled = false", "collision_enabled = false", "use_kinematic_bodies = true"]
)
def test_a_layer_that_is_off_or_moves_is_not_static_ground(tmp_path, line):
    level = Imported(godot4(tmp_path, layer((0, 0, 5, 0, 0, 0)) + line), static_only=True)
    assert (level.colliders, list(level.level.left_out.values())) == ([], [["Map"]])


def test_a_scene_used_as_a_tile_is_at_its_cells_centre(tmp_path):
    godot4(tmp_path, layer((0, 0, 5, 0, 0, 0)), name="tile.tscn")
    level = Imported(godot4(tmp_path, layer((2, 0, 6, 0, 0, 1))))
    assert level.shape("Map (2, 0)/Map").bounds == approx((40, 8, 56, 24))


def test_a_scene_that_is_its_own_tile_is_refused(tmp_path):
    with pytest.raises(SceneError, match="scenes include each other"):
        Imported(godot4(tmp_path, layer((0, 0, 6, 0, 0, 1)), name="tile.tscn"))


def test_tile_data_that_stops_within_a_cell_is_refused(tmp_path):
    with pytest.raises(SceneError, match=r"line \d+: tile_map_data: is cut short"):
        Imported(godot4(tmp_path, "tile_map_data = PackedByteArray(0, 0, 1, 0)"))


@pytest.mark.parametrize(
    ("flags", "lines", "corners"),
    [
        (0, "", [(1, 2), (7, 2), (7, 4)]),
        (1 << 29, "", [(15, 2), (9, 2), (9, 4)]),
        (1 << 30, "", [(1, 30), (7, 30), (7, 28)]),
        (1 << 31 | 1 << 29, "", [(30, 1), (30, 7), (28, 7)]),
        (0, "centered_textures = true", [(1, -6), (7, -6), (7, -4)]),
        (0, "compatibility_mode = true\ncell_tile_origin = 2", [(1, 18), (7, 18), (7, 20)]),
    ],
)
def test_a_godot_3_tile_is_flipped_within_its_region(tmp_path, flags, lines, corners):
    level = Imported(godot3(tmp_path, [(0, 0, flags, 0, 0)], lines))
    assert level.shape("Map").equals(shapely.Polygon(corners))


@pytest.mark.parametrize(
    ("lines", "corner"), [("", (-32, -16)), ("cell_half_offset = 0", (-24, -16)), ("mode = 1", (-16, -24))]
)
def test_an_autotile_has_the_shapes_of_its_own_part_only(tmp_path, lines, corner):
    level = Imported(godot3(tmp_path, [(-2, -1, 1, 2, 1), (4, 4, 1, 0, 0)], lines), merge_tiles=False)
    assert [(collider.name, collider.one_way) for collider in level.colliders] == [("Map (-2, -1)", True)]
    assert level.shape("Map (-2, -1)").bounds[:2] == approx(corner)


def test_a_missing_or_binary_tile_set_is_named(tmp_path):
    path = godot3(tmp_path, [(0, 0, 0, 0, 0)])
    (tmp_path / "tiles.tres").write_bytes(b"RSRC" + bytes(40))
    [why] = Imported(path).level.unread
    assert "its tile set is binary" in why
    assert "Save As, end its name with .tres" in why
    (tmp_path / "tiles.tres").unlink()
    assert Imported(path).level.unread == {"its tile set is missing": ["Map (res://tiles.tres)"]}
