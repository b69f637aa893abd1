"""A Tilemap Collider 2D that stores no outline."""

import struct

import pytest
import shapely
from pytest import approx

from tests.support.levels import Imported
from tests.support.unity_text import asset, box, composite, flow, instance, part, prefab, scene, thing

NONE, SPRITE, GRID = 0, 1, 2
PLAYER = thing(90, "Player", box(1, 1), part("Rigidbody2D", m_BodyType=0), at=(0, 5, 0))
SLOPE = [[(-8, -8), (8, -8), (8, 8)]]


def cell(x, y, tile=0, **saved):
    indices = {"m_TileIndex": tile, "m_TileSpriteIndex": tile, "m_TileMatrixIndex": 0}
    return {"first": (x, y, 0), "second": indices | saved}


def tilemap(cells, tiles=(), sprites=(), matrices=(), grid=None, others=(), member=0, **pose):
    tables = {"m_TileAssetArray": tiles, "m_TileSpriteArray": sprites, "m_TileMatrixArray": matrices}
    tables = {name: [{"m_Data": each} for each in table] for name, table in tables.items()}
    tiles = part("Tilemap", m_Tiles=cells, m_TileAnchor=(0.5, 0.5, 0), **tables)
    collider = part("TilemapCollider2D", m_UsedByComposite=member)
    holder = thing(10, "Grid", part("Grid", **{"m_CellSize": (1, 1, 0)} | (grid or {})))
    return holder + thing(20, "Ground", tiles, collider, *others, under=11, **pose)


def texture(folder, own_id, **importer):
    path = prefab(
        folder, 5, suffix="png", meta=f"TextureImporter: {flow({'spritePixelsToUnits': 16} | importer)}\n"
    )
    path.write_bytes(b"\x89PNG" + bytes(12) + struct.pack(">II", 16, 16))
    return {"fileID": own_id, "guid": f"{5:032}"}


def test_cells_take_the_grid_and_the_transform_and_those_of_no_type_are_named(tmp_path):
    tiles = [asset(tmp_path, 1, m_ColliderType=GRID), asset(tmp_path, 2, m_ColliderType=NONE)]
    cells, grid = [cell(-1, 2), cell(0, 2), cell(1, 2, 1)], {"m_CellSize": (2, 0.5, 0)}
    imported = Imported(scene(tmp_path, tilemap(cells, tiles, grid=grid, at=(10, 0, 0), scale=(1, 2, 1))))
    assert imported.shape("Grid/Ground").equals(shapely.box(8, 2, 12, 3))
    assert imported.level.left_out == {"a tile whose collider type is None": ["Ground (1, 2)"]}


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({}, ["Ground (41, 8)", "Ground (42, 8)"]),
        ({"merge_tiles": True}, ["Grid/Ground"]),
        ({"character": False}, ["Grid/Ground"]),
    ],
)
def test_a_dynamic_player_gets_the_seams(tmp_path, options, names):
    path = scene(tmp_path, tilemap([cell(41, 8), cell(42, 8)]), PLAYER)
    assert list(Imported(path, **options).by_name) == names


def test_a_composite_has_no_seams_whatever_is_chosen(tmp_path):
    path = scene(tmp_path, tilemap([cell(x, 0) for x in range(600)], others=[composite()], member=1), PLAYER)
    imported = Imported(path, merge_tiles=False)
    assert [len(each.points) for each in imported.colliders] == [4]
    assert imported.shape("Grid/Ground").bounds == (0, 0, 600, 1)
    assert not imported.level.keeps_seams


@pytest.mark.parametrize(
    ("importer", "left"),
    [
        ({"spriteMode": 1, "spriteSheet": {"physicsShape": SLOPE}}, 3),
        ({"spriteMode": 1, "alignment": 4, "spriteSheet": {"physicsShape": SLOPE}}, 2.5),
        *(
            ({"spriteMode": 2, "spriteSheet": {"sprites": [sprite | own]}} | table, 3)
            for sprite in [{"name": "ramp", "rect": {"width": 16, "height": 16}, "physicsShape": SLOPE}]
            for own, table in (({"internalID": -77}, {}), ({}, {"fileIDToRecycleName": {-77: "ramp"}}))
        ),
    ],
)
def test_a_sprite_s_physics_shape_is_placed_by_its_pivot_and_flipped_with_its_tile(tmp_path, importer, left):
    tiles, sprites = [asset(tmp_path, 1, m_ColliderType=SPRITE)], [texture(tmp_path, -77, **importer)]
    imported = Imported(scene(tmp_path, tilemap([cell(3, 0)], tiles, sprites, [{"e00": -1}])))
    assert imported.shape("Grid/Ground").equals(shapely.Polygon([(left, 0), (left + 1, 0), (left, 1)]))
    assert not imported.level.assumed


def test_a_sprite_with_no_physics_shape_fills_its_cell_and_the_report_says_so(tmp_path):
    imported = Imported(scene(tmp_path, tilemap([cell(0, 0)], [asset(tmp_path, 1, m_ColliderType=SPRITE)])))
    assert imported.shape("Grid/Ground").area == 1
    assert "fills its cell" in imported.level.assumed[0]


def test_a_rule_tile_and_a_missing_one_have_the_type_that_their_cell_saved(tmp_path):
    grass = {"fileID": 3, "guid": "ab"}
    rules = [{"m_Sprites": [grass], "m_ColliderType": NONE}]
    rule_tile = asset(tmp_path, 1, m_DefaultColliderType=GRID, m_TilingRules=rules)
    cells = [cell(0, 0), cell(1, 0, m_TileSpriteIndex=1), cell(2, 0, m_AllTileFlags=2**31 + 2)]
    cells += [cell(3, 0, 1, m_AllTileFlags=1), cell(4, 0, 1, m_AllTileFlags=2**31 + 1)]
    path = scene(tmp_path, tilemap(cells, [rule_tile, {"guid": "gone"}], [grass]))
    assert list(Imported(path, merge_tiles=False).by_name) == [f"Ground ({x}, 0)" for x in (1, 2, 4)]


def test_tiles_that_are_painted_on_an_instance_of_an_empty_tilemap_count(tmp_path):
    prefab(tmp_path, 3, tilemap([]))
    changes = {"size": 2, "data[1].first.x": 1} | {f"data[{n}].second.m_AllTileFlags": 2**31 for n in (0, 1)}
    painted = instance(50, 3, *((22, f"m_Tiles.Array.{path}", value) for path, value in changes.items()))
    assert Imported(scene(tmp_path, painted)).shape("Grid/Ground").bounds == approx((0, 0, 2, 1))


def test_a_hexagonal_tilemap_is_named_as_unread(tmp_path):
    imported = Imported(scene(tmp_path, tilemap([cell(0, 0)], grid={"m_CellLayout": 1})))
    assert (imported.colliders, list(imported.level.unread.values())) == ([], [["Grid/Ground"]])
