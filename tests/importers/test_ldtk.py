import json

import pytest
from pytest import approx

from probe_studio.common.errors import SceneError
from probe_studio.importers.formats import read_level
from probe_studio.importers.level import Options
from tests.support.levels import OTHER_PEOPLES_LEVELS, Imported, needs_other_peoples_levels

VALUES = [
    {"value": 3, "identifier": "stone", "groupUid": 1},
    {"value": 1, "identifier": "dirt", "groupUid": 1},
    {"value": 2, "identifier": "ladder"},
    {"value": 4, "identifier": "OneWay"},
]
GROUPS = [{"uid": 1, "identifier": "walls"}]
DEFS = {"layers": [{"identifier": "Map", "intGridValues": VALUES, "intGridValuesGroups": GROUPS}]}


def grid(*rows, **more):
    cells = [int(cell) for row in rows for cell in row]
    size = {"__gridSize": 16, "__cWid": len(rows[0]), "__cHei": len(rows)}
    return {"__identifier": "Map", "__type": "IntGrid", **size, "intGridCsv": cells, **more}


def room(name, *layers, x=0, y=0, **more):
    place = {"worldX": x, "worldY": y, "pxWid": 64, "pxHei": 32}
    return {"identifier": name, **place, "layerInstances": list(layers), **more}


def project(folder, *levels, name="game.ldtk", **more):
    content = {"jsonVersion": "1.5.3", "worldLayout": "Free", "defs": DEFS, "levels": list(levels), **more}
    (folder / name).write_text(json.dumps(content))
    return folder / name


def corners(path, **options):
    imported = Imported(path, merge_tiles=False, **options)
    return {name: imported.shape(name).bounds[:2] for name in imported.by_name}


@pytest.mark.parametrize("name", ["game.ldtk", "game.json"])
def test_a_cell_is_placed_by_its_level_and_its_layers_offset(tmp_path, name):
    layer = grid("000", "001", __pxTotalOffsetX=3, __pxTotalOffsetY=-5)
    imported = Imported(project(tmp_path, room("A", layer, x=100, y=200), name=name), merge_tiles=False)
    assert imported.shape("Map (2, 1)").bounds == (135, 211, 151, 227)
    assert (imported.level.units.pixels_per_metre, imported.level.units.y_down) == (16, True)


@pytest.mark.parametrize(
    ("layers", "columns"),
    [
        (None, [0, 2]),
        (["Map"], [0, 1, 2]),
        (["ladder"], [1]),
        (["3"], [2]),
        (["Map/1", "Map/ladder"], [0, 1]),
        (["walls"], [0, 2]),
        ([], []),
    ],
)
def test_values_are_chosen_by_layer_name_number_or_group(tmp_path, layers, columns):
    found = corners(project(tmp_path, room("A", grid("123"))), layers=layers)
    assert sorted(found) == [f"Map ({column}, 0)" for column in columns]


def test_a_ladder_is_reported_and_a_one_way_value_is_one_way(tmp_path):
    imported = Imported(project(tmp_path, room("A", grid("24"))))
    assert imported.level.left_out == {"the value is not chosen": ["Map/ladder"]}
    assert [collider.one_way for collider in imported.colliders] == [True]


def test_cells_merge_across_values_and_levels(tmp_path):
    imported = Imported(project(tmp_path, room("A", grid("1133")), room("B", grid("1111"), x=64)))
    assert len(imported.colliders) == 1
    assert imported.shape("Map").bounds == (0, 0, 128, 16)


@pytest.mark.parametrize(
    ("layout", "first", "second"),
    [
        ("LinearHorizontal", (0, 0), (64, 0)),
        ("LinearVertical", (0, 0), (0, 32)),
        (None, (0, 0), (64, 0)),
        ("GridVania", (-1, -1), (256, 512)),
    ],
)
def test_layouts(tmp_path, layout, first, second):
    levels = room("A", grid("1"), x=-1, y=-1), room("B", grid("1"), x=256, y=512)
    found = corners(project(tmp_path, *levels, worldLayout=layout))
    assert found == {"A/Map (0, 0)": first, "B/Map (0, 0)": second}


def test_worlds_lie_apart_and_one_that_is_chosen_keeps_its_coordinates(tmp_path):
    worlds = [{"identifier": name, "worldLayout": "Free", "levels": [room("A", grid("12"))]} for name in "VW"]
    path = project(tmp_path, worlds=worlds, worldLayout=None)
    assert corners(path) == {"V/A/Map (0, 0)": (0, 0), "W/A/Map (0, 0)": (64 + 8 * 16, 0)}
    assert corners(path, layers=["W"]) == {"W/A/Map (0, 0)": (0, 0)}


def test_a_level_over_another_waits_to_be_chosen_and_the_offers_repeat_the_import(tmp_path):
    path = project(tmp_path, room("A", grid("1")), room("Attic", grid("01"), worldDepth=1))
    ticked = [offer.name for offer in Imported(path).level.offers.values() if offer.taken]
    assert list(corners(path)) == list(corners(path, layers=ticked)) == ["A/Map (0, 0)"]
    assert list(corners(path, layers=["Attic"])) == ["Attic/Map (1, 0)"]


def test_external_levels_are_followed_or_opened_alone_and_missing_ones_are_named(tmp_path):
    (tmp_path / "game").mkdir()
    (file := tmp_path / "game/A.ldtkl").write_text(json.dumps(room("A", grid("21"))), "utf-16")
    stubs = [room(name, layerInstances=None, externalRelPath=f"game/{name}.ldtkl") for name in "AB"]
    path = project(tmp_path, *stubs)
    assert corners(path) == {"A/Map (1, 0)": (16, 0)}
    assert Imported(path).level.unread == {"its level file is missing": ["B (game/B.ldtkl)"]}
    assert corners(file) == {"Map (1, 0)": (16, 0)}
    file.write_text("{")
    with pytest.raises(SceneError, match=r"game/A\.ldtkl: line 1"):
        Imported(path)


def test_old_versions_list_their_cells_and_count_values_from_zero(tmp_path):
    layer = grid("00", "00", intGridCsv=None, intGrid=[{"coordId": 3, "v": 0}, {"coordId": 0, "v": 1}])
    values = [{"identifier": "rock"}, {"identifier": "water"}]
    path = project(
        tmp_path, room("A", layer), defs={"layers": [{"identifier": "Map", "intGridValues": values}]}
    )
    assert corners(path) == {"Map (1, 1)": (16, 16)}


def test_tiles_stand_in_for_a_missing_intgrid_and_the_player_marks_the_start(tmp_path):
    tiles = {"__identifier": "T", "__type": "Tiles", "__gridSize": 16, "gridTiles": [{"px": [32, 16]}] * 2}
    player = {"__identifier": "Player", "px": [40, 4], "__pivot": [0.5, 0.5], "width": 8, "height": 24}
    things = {"__identifier": "E", "__type": "Entities", "__gridSize": 16, "entityInstances": [player]}
    path = project(tmp_path, room("A", things, tiles, x=100))
    assert corners(path) == {"T (2, 1)": (132, 16)}
    assert Imported(path).level.start == (140, 16)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"intGridCsv": [1]}, r"levels\[0\].layerInstances\[0\].intGridCsv: has 1 cells"),
        ({"intGridCsv": [1, "x"]}, r"intGridCsv\[1\]: expected a number"),
        ({"__gridSize": 0}, "above 0"),
        ({"__cWid": None}, "is missing"),
    ],
)
def test_a_bad_layer_is_refused_with_its_place(tmp_path, change, message):
    with pytest.raises(SceneError, match=message):
        Imported(project(tmp_path, room("A", grid("11", **change))))


def test_one_level_file_used_too_often_is_refused_before_it_is_expanded(tmp_path):
    (tmp_path / "A.ldtkl").write_text(json.dumps(room("A", grid(*["1" * 100] * 100))))
    with pytest.raises(SceneError, match="1,000,000 solid cells"):
        Imported(project(tmp_path, *[room("A", layerInstances=None, externalRelPath="A.ldtkl")] * 100))


def test_a_cancel_gets_through(tmp_path):
    def cancel(_):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        read_level(project(tmp_path, room("A", grid("1" * 600))), Options(), cancel)


@needs_other_peoples_levels
@pytest.mark.parametrize("folder", ["typical-platformer", "platformer-0.9.3"])
def test_the_real_platformers_player_stands_on_ground(folder):
    imported = Imported(next((OTHER_PEOPLES_LEVELS / "ldtk" / folder).glob("*.ldtk")))
    assert imported.level.start == (184, 208)
    assert imported.ground_below((184, 200)) == approx((184, 208))


def test_entities_give_the_players_size_and_ground_that_is_named_or_marked(tmp_path):
    def entity(name, **more):
        return {"__identifier": name, "px": [0, 0], "width": 10, "height": 22, **more}

    static = [{"__identifier": "bodyType", "__value": "static"}]
    entities = [
        *map(entity, ("Player", "InvisibleWall", "WallTorch", "Edge", "MovingPlatform")),
        entity("Edge", fieldInstances=static, px=[16, 0]),
        entity("Crate", __tags=["solid"]),
        entity("Ladder", fieldInstances=static),
    ]
    layer = {"__identifier": "Things", "__type": "Entities", "__gridSize": 16, "entityInstances": entities}
    imported = Imported(project(tmp_path, room("A", layer)))
    assert {name: bool(each.may_move) for name, each in imported.by_name.items()} == {
        "InvisibleWall (0, 0)": False,
        "Edge (1, 0)": False,
        "Crate (0, 0)": False,
        "MovingPlatform (0, 0)": True,
    }
    assert imported.level.character.size.value == (10, 22)
