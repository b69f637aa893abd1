import base64
import gzip
import json
import math
import os
import struct
import zlib

import pytest
import shapely
from pytest import approx

from probe_studio.common.errors import SceneError
from probe_studio.importers.formats import read_level
from probe_studio.importers.level import Options
from probe_studio.importers.tiled.cells import zstd
from tests.support.levels import OTHER_PEOPLES_LEVELS, Imported, needs_other_peoples_levels

H, V, D = 0x80000000, 0x40000000, 0x20000000
PACKERS = {"": bytes, "gzip": gzip.compress, "zlib": zlib.compress, "zstd": zstd.compress}
BOX = '<object id="1" width="16" height="16"/>'
# Tile 0 has a shape 4 wide and 2 tall at its top left. Tile 1 has none.
CORNER = '<tile id="0"><objectgroup><object width="4" height="2"/></objectgroup></tile>'


def tileset(body=CORNER, attributes="", size=(16, 16), first=1):
    return (
        f'<tileset firstgid="{first}" tilewidth="{size[0]}" tileheight="{size[1]}" {attributes}>'
        f"{body}</tileset>"
    )


def tiles(*gids, name="Ground", width=None):
    width = width or len(gids)
    data = f'<data encoding="csv">{",".join(map(str, gids))}</data>'
    return f'<layer name="{name}" width="{width}" height="{len(gids) // width}">{data}</layer>'


def packed(data, compression, side=2):
    text = base64.b64encode(data).decode()
    return (
        f'<layer name="Ground" width="{side}" height="{side}">'
        f'<data encoding="base64" compression="{compression}">\n {text}\n</data></layer>'
    )


def objects(body=BOX, name="Ground"):
    return f'<objectgroup name="{name}">{body}</objectgroup>'


def true(name, value="true"):
    return f'<properties><property name="{name}" type="bool" value="{value}"/></properties>'


def tmx(body, attributes="", size=(16, 16)):
    return f'<map tilewidth="{size[0]}" tileheight="{size[1]}" {attributes}>\n{body}\n</map>'


@pytest.fixture
def load(tmp_path):
    def load(body, attributes="", size=(16, 16), **options):
        (tmp_path / "map.tmx").write_text(tmx(body, attributes, size))
        return Imported(tmp_path / "map.tmx", **{"merge_tiles": False} | options)

    return load


def bounds(imported):
    return [imported.shape(name).bounds for name in imported.by_name]


def taken(imported):
    return [offer.name for offer in imported.level.offers.values() if offer.taken]


def test_each_kind_of_object_has_its_shape(load):
    level = load(
        objects(
            '<object id="1" name="box" x="1" y="2" width="30" height="10"/>'
            '<object id="2" x="10" y="10"><polygon points="0,0 8,0 8,-6"/></object>'
            '<object id="3" type="rail" x="10" y="10"><polyline points="0,0 3,4 3,9"/></object>'
            '<object id="4" x="0" y="5" width="9"/>'
            '<object id="5"><point/></object><object id="6" width="9" height="9"><text>Hi</text></object>'
        )
    )
    assert level.shape("Ground/box (id 1)").equals(shapely.box(1, 2, 31, 12))
    assert level.shape("Ground/object (id 2)").equals(shapely.Polygon([(10, 10), (18, 10), (18, 4)]))
    assert level.shape("Ground/rail (id 3)").equals(shapely.LineString([(10, 10), (13, 14), (13, 19)]))
    assert level.shape("Ground/object (id 4)").equals(shapely.LineString([(0, 5), (9, 5)]))
    assert level.level.left_out == {
        "it is a point": ["Ground/object (id 5)"],
        "it is text": ["Ground/object (id 6)"],
    }


@pytest.mark.parametrize(("width", "height"), [(40, 10), (10, 40), (20, 20)])
def test_a_capsule_is_a_box_with_round_ends(load, width, height):
    level = load(objects(f'<object width="{width}" height="{height}"><capsule/></object>'))
    radius = min(width, height) / 2
    assert bounds(level) == [approx((0, 0, width, height))]
    assert level.shape("Ground/object").area == approx(width * height - (4 - math.pi) * radius**2, rel=3e-3)


def test_an_ellipse_is_within_a_millimetre_after_its_tile_is_enlarged(load):
    ball = '<tile id="0"><objectgroup><object width="16" height="16"><ellipse/></object></objectgroup></tile>'
    level = load(tileset(ball) + objects('<object gid="1" x="-800" y="800" width="1600" height="1600"/>'))
    assert 800 - 0.016 <= level.shape("Ground/object").exterior.distance(shapely.Point(0, 0)) < 800


def test_an_object_turns_clockwise_about_its_position_and_moves_with_its_groups(load):
    layer = objects('<object x="10" y="20" width="8" height="2" rotation="90"/>')
    level = load(f'<group name="A" offsetx="100"><group name="B" offsety="50">{layer}</group></group>')
    assert bounds(level) == [(108, 70, 110, 78)]


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (0, (0, 0, 4, 2)),
        (H, (12, 0, 16, 2)),
        (V, (0, 14, 4, 16)),
        (H | V, (12, 14, 16, 16)),
        (D, (0, 0, 2, 4)),
        (D | H, (14, 0, 16, 4)),
        (D | V, (0, 12, 2, 16)),
        (D | H | V, (14, 12, 16, 16)),
        (0x10000000, (0, 0, 4, 2)),
    ],
)
def test_a_tile_is_flipped_diagonally_first(load, flags, expected):
    assert bounds(load(tileset() + tiles(1 | flags))) == [expected]


@pytest.mark.parametrize(
    ("attributes", "flags", "expected"),
    [
        ("", 0, (0, -48, 4, -46)),
        ("", D | H, (62, -16, 64, -12)),
        ('tilerendersize="grid"', 0, (0, 0, 2, 0.5)),
        ('tilerendersize="grid" fillmode="preserve-aspect-fit"', 0, (4, 0, 5, 0.5)),
    ],
)
def test_a_large_tile_stands_on_the_bottom_left_of_its_cell(load, attributes, flags, expected):
    assert bounds(load(tileset(attributes=attributes, size=(32, 64)) + tiles(1 | flags))) == [expected]


def test_a_tile_has_its_own_tileset_offset_and_picture_size(load):
    tall = CORNER.replace("<objectgroup>", '<image source="no.png" width="16" height="20"/><objectgroup>')
    level = load(tileset('<tileoffset x="3" y="1"/>' + tall, first=9) + tileset() + tiles(1, 9))
    assert bounds(level) == [(0, 0, 4, 2), (19, -3, 23, -1)]


@pytest.mark.parametrize(
    ("alignment", "attributes", "expected"),
    [
        ("unspecified", 'gid="1"', (0, -16, 4, -14)),
        ("topleft", 'gid="1"', (0, 0, 4, 2)),
        ("center", 'gid="1" width="32" height="32"', (-16, -16, -8, -12)),
        ("unspecified", f'gid="{1 | H}" width="32" height="48"', (24, -48, 32, -42)),
        ("unspecified", f'gid="{1 | H}" width="32" height="48" rotation="90"', (42, 24, 48, 32)),
    ],
)
def test_a_tile_object_is_flipped_then_scaled_then_turned(load, alignment, attributes, expected):
    level = load(tileset(attributes=f'objectalignment="{alignment}"') + objects(f"<object {attributes}/>"))
    assert bounds(level) == [expected]


def test_a_layer_gives_its_tiles_shapes_unless_all_are_to_be_solid(load):
    level = load(tileset() + tiles(1, 2), layers=["Ground"])
    assert bounds(level) == [(0, 0, 4, 2)]
    assert level.level.left_out == {"its tile has no collision shape": ["Ground (1, 0)"]}
    for layers in (["Ground (all tiles solid)"], ["Ground", "Ground (all tiles solid)"]):
        assert bounds(load(tileset() + tiles(1, 2), layers=layers)) == [(0, 0, 16, 16), (16, 0, 32, 16)]


def test_tiles_are_solid_when_none_has_a_shape_and_can_be_merged(load):
    level = load(tileset() + tiles(2, 2), layers=["Ground"], merge_tiles=True)
    assert bounds(level) == [(0, 0, 32, 16)]
    assert 'No tile of "Ground" has a collision shape, so every tile is solid.' in level.level.assumed


def test_a_property_makes_a_tile_solid(load):
    assert bounds(load(tileset(f'<tile id="1">{true("collides")}</tile>') + tiles(1, 2))) == [(16, 0, 32, 16)]


@pytest.mark.parametrize("compression", PACKERS)
def test_compressed_cells(load, compression):
    level = load(tileset() + packed(PACKERS[compression](struct.pack("<4I", 0, 1, 1 | V, 0)), compression))
    assert list(level.by_name) == ["Ground (1, 0)", "Ground (0, 1)"]
    assert bounds(level) == [(16, 0, 20, 2), (0, 30, 4, 32)]


def test_an_infinite_map_has_chunks_and_may_have_empty_layers(load):
    chunk = '<chunk x="-2" y="-4" width="2" height="1"><tile/><tile gid="1"/></chunk>'
    empty = '<layer name="Empty" width="9" height="9"><data encoding="csv"/></layer>'
    level = load(f'{tileset()}<layer name="Ground"><data>{chunk}</data></layer>{empty}', 'infinite="1"')
    assert level.shape("Ground (-1, -4)").bounds == (-16, -64, -12, -62)


def test_a_template_has_its_own_tileset_and_can_be_overridden(load, tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "set.tsx").write_text(tileset())
    (tmp_path / "parts" / "crate.tx").write_text(
        '<template><tileset firstgid="1" source="set.tsx"/>'
        '<object name="crate" gid="1" width="32" height="32"/></template>'
    )
    (tmp_path / "ramp.tj").write_text(
        json.dumps({"type": "template", "object": {"rotation": 90, "polyline": [{"x": 0, "y": 0}, [8, 0]]}})
    )
    level = load(
        tileset("")
        + objects(
            '<object id="1" template="parts/crate.tx" x="100"/>'
            '<object id="2" template="parts\\crate.tx" width="64" height="16"/>'
            '<object template="ramp.tj"/><object template="ramp.tj" rotation="0"/>'
        )
    )
    assert next(iter(level.by_name)) == "Ground/crate (id 1)"
    assert bounds(level) == [(100, -32, 108, -28), (0, -16, 16, -14), (0, 0, 0, 8), (0, 0, 8, 0)]


SHAPED = {"objectgroup": {"objects": [{"width": 4, "height": 2}]}}
JSON_MAP = {
    "tilewidth": 16,
    "tileheight": 16,
    "tilesets": [{"firstgid": 1, "source": "set.tsj"}],
    "layers": [
        {"type": "tilelayer", "name": "Ground", "width": 2, "height": 1, "data": [0, 1 | H]},
        {"type": "tilelayer", "name": "Far", "chunks": [{"x": -1, "width": 1, "height": 1, "data": [1]}]},
        {"type": "objectgroup", "name": "Walls", "objects": [{"width": 2, "height": 6, "capsule": True}]},
    ],
}


@pytest.mark.parametrize("described", [[{"id": 0} | SHAPED], {"0": SHAPED}], ids=["new", "old"])
@pytest.mark.parametrize("name", ["map.tmj", "map.json"])
def test_a_json_map(tmp_path, name, described):
    (tmp_path / "set.tsj").write_text(json.dumps({"tilewidth": 16, "tileheight": 16, "tiles": described}))
    (tmp_path / name).write_text(json.dumps(JSON_MAP), "utf-16")
    level = Imported(tmp_path / name, merge_tiles=False)
    assert bounds(level) == [(28, 0, 32, 2), (-16, 0, -12, 2), approx((0, 0, 2, 6))]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_text_reads_alike_however_it_was_saved(tmp_path, encoding):
    head = '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE map SYSTEM "map.dtd">\n'
    (tmp_path / "map.tmx").write_text(head + tmx(objects(name="Sölid")), encoding, newline="\r\n")
    assert Imported(tmp_path / "map.tmx").shape("Sölid/object (id 1)").bounds == (0, 0, 16, 16)


@pytest.mark.parametrize(
    ("attributes", "expected", "area"),
    [
        ('orientation="isometric" height="2"', (16, 16, 48, 32), 256),
        ('orientation="staggered" staggeraxis="y" staggerindex="odd"', (48, 8, 80, 24), 256),
        (
            'orientation="hexagonal" staggeraxis="x" staggerindex="even" hexsidelength="16"',
            (24, 16, 56, 32),
            384,
        ),
    ],
)
def test_other_grids_are_taken_as_drawn(load, attributes, expected, area):
    cell = load(tileset() + tiles(0, 0, 0, 2, width=2), attributes, (32, 16)).shape("Ground (1, 1)")
    assert (cell.bounds, cell.area) == (expected, area)


def test_an_isometric_map_slants_its_objects(load):
    level = load(objects(), 'orientation="isometric" height="1"', (32, 16))
    assert level.shape("Ground/object (id 1)").equals(shapely.Polygon([(16, 0), (32, 8), (16, 16), (0, 8)]))


@pytest.mark.parametrize(
    ("layers", "expected"),
    [
        (tiles(2) + objects(name="Collisions") + objects(name="Things"), ["Collisions"]),
        (tiles(1, name="A") + tiles(2, name="B") + tiles(1, name="Ladders"), ["A"]),
        (tiles(2, name="Platforms") + tiles(2, name="Background") + tiles(2, name="B"), ["Platforms"]),
        (tiles(2, name="A") + tiles(2, name="NoCollision") + objects(name="Things"), ["A"]),
        (tiles(2, name="A") + objects(name="Moving platforms"), ["A", "Moving platforms"]),
        (objects(name="Things"), ["Things"]),
    ],
)
def test_the_default_layers(load, layers, expected):
    assert taken(load(tileset() + layers)) == expected


def test_layers_of_one_name_can_be_chosen_apart_together_or_by_group(load):
    body = f'{objects()}<group name="Cave">{objects()}{objects(name="Roof")}</group>'
    assert taken(load(body, layers=["Ground"])) == ["Ground #1", "Cave/Ground"]
    assert taken(load(body, layers=["Ground #1"])) == ["Ground #1"]
    assert taken(load(body, layers=["Cave"])) == ["Cave/Ground", "Roof"]


@pytest.mark.parametrize(("tile", "metre"), [(1, 16), (32, 32), (128, 64)])
def test_the_scale_follows_the_tiles(load, tile, metre):
    assert load(objects(), size=(tile, tile)).level.units.pixels_per_metre == metre


def test_names_and_properties_mark_triggers_one_way_and_moving_things_and_the_start(load):
    body = objects(
        f'<object name="ledge" width="9" height="1">{true("oneWay")}</object>'
        '<object name="lift" class="MovingPlatform" width="9" height="1"/>'
        '<object name="door" type="Trigger" width="9" height="1"/>'
        f'<object name="mist" width="9" height="1">{true("solid", "false")}</object>'
        '<object name="EnemySpawn"/><object name="PlayerStart" x="10" y="20" width="4" height="8"/>'
    )
    level = load(body)
    assert {each.name: each.one_way for each in level.colliders} == {
        "Ground/ledge": True,
        "Ground/lift": False,
    }
    assert [each.may_move and each.may_move.path for each in level.colliders] == [None, "Ground/lift"]
    assert level.level.start == (12, 24)
    assert sum(map(len, level.level.left_out.values())) == 4
    assert list(load(body, static_only=True).by_name) == ["Ground/ledge"]


@pytest.mark.parametrize("source", ["gone.tsx", ".", "pipe", "x" * 300])
def test_what_is_not_a_file_is_named_as_missing(load, tmp_path, source):
    if hasattr(os, "mkfifo"):
        os.mkfifo(tmp_path / "pipe")
    gone = f'<tileset firstgid="9" source="{source}"/>'
    level = load(
        tileset() + gone + tiles(1, 9) + objects(f'<object template="{source}"/>', "Walls"),
        layers=["Ground", "Walls"],
    )
    assert bounds(level) == [(0, 0, 4, 2)]
    assert level.level.unread == {
        "the tileset is missing": [source],
        "the template is missing": [source],
        "its tileset is missing": ["Ground (1, 0)"],
        "its template is missing": ["Walls/object"],
    }


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (objects('<object id="7" x="1,5"/>'), 'layer "Ground", object 7, x: expected a number'),
        (objects('<object><polygon points="0,0 1"/></object>'), "expected a point"),
        (objects('<object width="1e300"/>'), "too large"),
        (tiles(1, "x"), 'cell 2 of its data is "x"'),
        (tiles(1, 2**32), "not the number of a tile"),
        (tiles(1, 1, 1, width=2), "2 × 1 cells, but its data holds more"),
        (packed(bytes(12), ""), "holds only 3"),
        (packed(b"nonsense", "zstd"), "zstd data is damaged"),
        (packed(zlib.compress(bytes(16))[:-4], "zlib"), "zlib data is cut short"),
        (packed(b"", "lzma"), 'compression "lzma" cannot be read'),
        ("<group>" * 100, "nested more than 64"),
        ("<layer></group>", "line 2, column 10: not valid XML"),
    ],
)
def test_a_bad_map_is_refused_with_the_place_and_the_cause(load, body, message):
    with pytest.raises(SceneError, match=message):
        load(body)


@pytest.mark.parametrize("text", [tmx(tileset() + tiles(1)), json.dumps(JSON_MAP)], ids=["xml", "json"])
def test_a_map_that_is_cut_short_anywhere_says_so(tmp_path, text):
    for length in range(1, len(text)):
        (tmp_path / "map.tmx").write_text(text[:length])
        with pytest.raises(SceneError, match="cut short"):
            Imported(tmp_path / "map.tmx")


def test_entities_are_not_expanded(tmp_path):
    (tmp_path / "map.tmx").write_text('<!DOCTYPE map [<!ENTITY a "b">]>' + tmx(objects(name="&a;")))
    with pytest.raises(SceneError, match="declares entities"):
        Imported(tmp_path / "map.tmx")


def test_files_that_include_each_other_are_refused(load, tmp_path):
    (tmp_path / "a.tx").write_text('<template><tileset firstgid="1" source="b.tsx"/><object/></template>')
    (tmp_path / "b.tsx").write_text(tileset(CORNER.replace("<object ", '<object template="a.tx" ')))
    with pytest.raises(SceneError, match="includes itself"):
        load(objects('<object template="a.tx"/>'))


@pytest.mark.parametrize("compression", ["gzip", "zlib", "zstd"])
@pytest.mark.parametrize(("side", "message"), [(2, "holds more"), (100_000, "the limit")])
def test_data_is_not_expanded_past_its_layer_or_the_limit(load, compression, side, message):
    # Reading on to the end would complain instead that the data is cut short.
    with pytest.raises(SceneError, match=message):
        load(packed(PACKERS[compression](bytes(5_000_000))[:-1], compression, side))


def test_too_many_tiles_are_refused_before_any_is_built(load):
    with pytest.raises(SceneError, match="the layers taken expand to over 2,000,000 segments"):
        load(tileset() + packed(zlib.compress(struct.pack("<I", 1) * 800**2), "zlib", 800))


def test_a_cancel_passes_through(tmp_path):
    def cancel(_):
        raise ValueError("cancelled")

    (tmp_path / "map.tmx").write_text(tmx(objects(BOX * 600)))
    with pytest.raises(ValueError, match=r"^cancelled$"):
        read_level(tmp_path / "map.tmx", Options(), cancel)


@needs_other_peoples_levels
@pytest.mark.parametrize(
    ("rays", "name", "layers"),
    [
        ("melonjs-platformer/expected.json", "map1.tmx", None),
        ("melonjs-platformer/expected.json", "map1.json", None),
        ("bevy-ecs-tiled/expected.json", "demo_platformer/demo.tmx", None),
        ("bevy-ecs-tiled/expected-group_layers.json", "maps/orthogonal/group_layers.tmx", ["Collisions"]),
    ],
)
def test_real_levels_agree_with_tileds_own_drawing(rays, name, layers):
    path = OTHER_PEOPLES_LEVELS / "tiled" / rays
    expected, level = json.loads(path.read_text()), Imported(path.parent / name, layers=layers)
    for ray in expected["rays"]:
        hit = ray["hit"] and approx(tuple(ray["hit"]), abs=expected["tolerance"])
        assert level.ground_below(ray["origin"]) == hit


@needs_other_peoples_levels
def test_a_real_level_without_shapes_gives_its_platforms():
    level = Imported(OTHER_PEOPLES_LEVELS / "tiled/arcade-pymunk/tiled_maps/pymunk_test_map.json")
    assert taken(level) == ["Moving Platforms", "Platforms"]
    assert level.level.unread == {}


def test_plain_tiles_are_squares_where_only_slopes_have_shapes(load):
    triangle = '<object y="16"><polygon points="0,0 16,-16 16,0"/></object>'
    slope = f'<tile id="1"><objectgroup>{triangle}</objectgroup></tile>'
    block = f'<tile id="2"><objectgroup>{BOX}</objectgroup></tile>'

    def areas(*gids, **options):
        level = load(tileset(slope + block) + tiles(*gids), **options)
        return [level.shape(name).area for name in level.by_name]

    assert areas(2, 1, 1) == [128, 256, 256]
    assert areas(2, 1, 1, layers=["Ground (only tiles with shapes)"]) == [128]
    assert areas(2, 1, 3) == [128, 256]  # Here squares are drawn, so the plain tile is a decoration.


def test_a_static_object_is_ground_in_any_layer_and_a_ladder_in_none(load):
    def box(name, inside=""):
        return f'<object name="{name}" width="9" height="9">{inside}</object>'

    static = true("bodyType", "static")
    things = objects(box("edge", static) + box("sign") + box("coin", static), "Things")
    ground = (
        box("rock", true("castsShadow")) + box("Ladder") + box("pool", true("isWater")) + box("lava wall")
    )
    body = things + objects(ground, "Collision")
    assert list(load(body).by_name) == ["Things/edge", "Collision/rock", "Collision/lava wall"]
    assert len(load(body, layers=["Collision", "ladders, water and hazards"]).colliders) == 4
    assert list(load(objects(box("ladder"), "Ladders"), layers=["Ladders"]).by_name) == ["Ladders/ladder"]
    ladder = tileset('<tile id="0" type="ladder"/>') + tiles(1, 2, name="Collision")
    assert list(load(ladder).by_name) == ["Collision (1, 0)"]


def test_a_player_that_is_a_tile_has_the_size_of_its_collision_shape(load):
    level = load(tileset() + objects('<object name="Player" gid="1" y="32" width="32" height="32"/>')).level
    assert (level.character.size.value, level.start) == ((8, 4), (4, 2))


@pytest.mark.parametrize(
    ("gids", "count"), [((3, 1, 1, 1), 4), ((3, 2, 1, 1, 1, 1, 1), 7), ((3, 3, 3, 1, 1), 3)]
)
def test_a_few_shaped_squares_do_not_make_decorations_of_the_rest(load, gids, count):
    triangle = '<object y="16"><polygon points="0,0 16,-16 16,0"/></object>'
    shapes = (
        f'<tile id="{n}"><objectgroup>{each}</objectgroup></tile>' for n, each in ((1, triangle), (2, BOX))
    )
    assert len(load(tileset("".join(shapes)) + tiles(*gids)).colliders) == count


def test_plain_tiles_that_stand_on_shaped_ones_are_decorations(load):
    cells = '<layer name="Ground" width="1" height="5"><data encoding="csv">1,1,1,1,3</data></layer>'
    level = load(tileset(f'<tile id="2"><objectgroup>{BOX}</objectgroup></tile>') + cells)
    assert list(level.by_name) == ["Ground (0, 4)"]
