import json
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtGui import QImage, QPainter

from probe_studio import Scene
from probe_studio.importers.art import art_of
from probe_studio.importers.importing import import_level
from probe_studio.importers.level import Options
from probe_studio.scene.tiles import cell_at, cell_touched
from probe_studio.scene.units import Units
from probe_studio.scene.vector import Vec2
from probe_studio.ui.painting.art import paint_art
from probe_studio.ui.painting.art_loading import art_from
from probe_studio.ui.painting.camera import Camera
from tests.support.tile_art import COLOURS, FLIP_H, FLIP_V, TRANSPOSE, godot4_level, tiled_level, write_sheet

UNITS = Units(16, True)
SPRITE = '[node name="Sign" type="Sprite2D" parent="{}"]\ntexture = ExtResource("sheet")\n'
REGION = "region_enabled = true\nregion_rect = Rect2(22, 2, 16, 16)\n"

pytestmark = pytest.mark.usefixtures("qapp")


def read(path, **source):
    return art_of(Scene(source={"path": str(path), **source}, units=UNITS), None)


def quarters(art, centre, size=16, scale=32.0):
    """The colours of the square about a point of the game, as it is painted. A dot is any other."""
    art = art_from(art.sprites)
    camera = Camera(UNITS.world_from_game(centre), scale, 600, 600)
    image = QImage(600, 600, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        paint_art(painter, camera, art) if art else None
    names, step = {colour: name for name, colour in COLOURS.items()}, round(size / 64 * scale)
    spots = [(300 + x, 300 + y) for y in (-step, step) for x in (-step, step)]
    return "".join(names.get(image.pixelColor(*each).name(), ".") for each in spots)


@pytest.mark.parametrize(
    ("flags", "expected"),
    [(0, "RGBY"), (FLIP_H, "GRYB"), (FLIP_V, "BYRG"), (TRANSPOSE, "RBGY"), (TRANSPOSE | FLIP_H, "BRYG")],
)
def test_a_tile_is_flipped_alike_in_godot_4_godot_3_and_tiled(tmp_path, flags, expected):
    assert quarters(read(godot4_level(tmp_path, [(2, 1, flags)])), (40, 24)) == expected
    h, v, turned = (bool(flags & each) for each in (FLIP_H, FLIP_V, TRANSPOSE))
    gid = 2 | h << 31 | v << 30 | turned << 29
    assert quarters(read(tiled_level(tmp_path, ["...", "..#"], gid)), (40, 24)) == expected
    (tmp_path / "old.tscn").write_text(f"""[gd_scene format=2]
[ext_resource path="res://sheet.png" type="Texture" id=1]
[sub_resource type="TileSet" id=1]
0/texture = ExtResource( 1 )
0/region = Rect2( 2, 2, 36, 16 )
0/tile_mode = 2
0/autotile/tile_size = Vector2( 16, 16 )
0/autotile/spacing = 4
[node name="Map" type="TileMap"]
tile_set = SubResource( 1 )
cell_size = Vector2( 16, 16 )
format = 1
tile_data = PoolIntArray( {65536 + 2}, {(h << 29 | v << 30) - (turned << 31)}, 1 )
""")
    assert quarters(read(tmp_path / "old.tscn"), (40, 24)) == expected


def test_an_alternative_tile_of_a_scaled_and_moved_layer_with_no_collision(tmp_path):
    atlas = "1:0/1 = 1\n1:0/1/flip_v = true\n1:0/1/texture_origin = Vector2i(0, 4)"
    layer = "position = Vector2(100, 0)\nscale = Vector2(2, 2)"
    art = read(godot4_level(tmp_path, [(-1, 0, 1)], layer, atlas))
    assert quarters(art, (100 - 16, 16 - 8), 60) == "BYRG"
    assert quarters(art, (100 - 16, 16 - 8), 68) == "...."
    assert cell_at(art.grids, UNITS.world_from_game((69, 31))) == ("Ground", -1, 0)
    assert cell_at(art.grids, UNITS.world_from_game((67, 31))) is None


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        (SPRITE.format(".") + REGION + "position = Vector2(200, 0)", "RGBY"),
        (SPRITE.format(".") + REGION + "offset = Vector2(192, -8)\ncentered = false\nflip_h = true", "GRYB"),
        (SPRITE.format(".") + REGION + "position = Vector2(200, 0)\nhframes = 2\nframe = 1", "GGYY"),
        (SPRITE.format(".") + REGION + "position = Vector2(200, 0)\nvisible = false", "...."),
        *(
            (
                f'[node name="A" type="{kind}" parent="."]\n'
                f"{SPRITE.format('A')}{REGION}offset = Vector2(200, 0)",
                "....",
            )
            for kind in ("CanvasLayer", "CharacterBody2D")
        ),
    ],
)
def test_sprites_that_stay_in_the_level_are_drawn(tmp_path, more, expected):
    assert quarters(read(godot4_level(tmp_path, [(0, 0, 0)], more=more)), (200, 0), 8) == expected


def test_art_stays_on_its_colliders_when_the_scene_is_shown_in_other_units(tmp_path):
    scene = import_level(tiled_level(tmp_path, ["...", "..#"]), Options(pixels_per_metre=16)).scene
    art = art_of(replace(scene, units=Units(100)), None)
    assert quarters(art, (40, 24)) == "RGBY"
    assert cell_at(art.grids, Vec2(2.5, -1.5)) == ("Ground", 2, 1)


def test_a_tiled_layer_may_be_offset_or_hidden(tmp_path):
    assert quarters(read(tiled_level(tmp_path, ["#"], offsetx=100)), (108, 8)) == "RGBY"
    assert not read(tiled_level(tmp_path, ["#"], visible=False)).sprites


def test_a_tilesets_transparent_colour_is_not_drawn(tmp_path):
    level = tiled_level(tmp_path, ["#"])
    level.write_text(level.read_text().replace('"margin"', '"transparentcolor": "#00ff00", "margin"'))
    assert quarters(read(level), (8, 8)) == "R.BY"


def test_a_scene_that_the_running_game_loaded_is_where_the_game_put_it(tmp_path):
    godot4_level(tmp_path, [(0, 0, 0)])
    loaded = [{"file": "res://level.tscn", "node": "Main/World", "at": [1, 0, 0, 1, 320, 0]}]
    art = read(tmp_path / "project.godot", game={"scenes": loaded})
    assert quarters(art, (328, 8)) == "RGBY"
    assert [each.name for each in art.grids] == ["World/Ground"]


@pytest.mark.parametrize("scale", [16.0, 24.0, 256.0])
def test_a_large_level_is_in_its_place_from_afar_and_from_near(tmp_path, scale):
    cells = [(x, y, 0) for x in range(80) for y in range(50)]
    art = read(godot4_level(tmp_path, cells))
    assert art_from(art.sprites).whole
    assert quarters(art, (79 * 16 + 8, 49 * 16 + 8), scale=scale) == "RGBY"
    assert quarters(art, (81 * 16, 49 * 16 + 8), scale=scale) == "...."


@pytest.mark.parametrize("spoil", ["missing", "broken", "small", "no level", "cut level"])
def test_what_cannot_be_read_gives_no_art(tmp_path, spoil):
    level, sheet = godot4_level(tmp_path, [(0, 0, 0)]), tmp_path / "sheet.png"
    {
        "missing": sheet.unlink,
        "broken": lambda: sheet.write_bytes(b"version https://git-lfs"),
        "small": lambda: QImage(4, 4, QImage.Format.Format_ARGB32).save(str(sheet)),
        "no level": level.unlink,
        "cut level": lambda: level.write_text(level.read_text()[:200]),
    }[spoil]()
    assert art_from(read(level).sprites) is None


@pytest.mark.parametrize("collider", ["Ground quadrant (0, 0) #8", "Ground (3, 4)", "Ground #2", "Ground"])
def test_a_contact_between_two_cells_is_on_the_solid_one(tmp_path, collider):
    grids = read(godot4_level(tmp_path, [(x, y, 0) for x in range(5) for y in (3, 4)])).grids
    contact = UNITS.world_from_game((56, 64))
    assert cell_touched(grids, collider, contact, Vec2(0, -1)) == ("Ground", 3, 4)
    assert cell_touched(grids, collider, contact, Vec2(0, 1)) == ("Ground", 3, 3)
    assert cell_touched(grids, "Ground 2", contact, Vec2(0, -1)) is None


def test_ldtk_tiles_are_flipped_and_lie_in_their_level(tmp_path):
    write_sheet(tmp_path / "sheet.png")
    layer = {"__identifier": "Ground", "__type": "Tiles", "__gridSize": 16, "__tilesetRelPath": "sheet.png"}
    layer["gridTiles"] = [{"px": [32, 16], "src": [22, 2], "f": 1}]
    room = {"identifier": "A", "worldX": 160, "pxWid": 64, "pxHei": 64, "layerInstances": [layer]}
    (tmp_path / "a.ldtk").write_text(json.dumps({"worldLayout": "Free", "levels": [room]}))
    art = read(tmp_path / "a.ldtk")
    assert quarters(art, (200, 24)) == "GRYB"
    assert np.array_equal(cell_at(art.grids, UNITS.world_from_game((200, 24)))[1:], (2, 1))
