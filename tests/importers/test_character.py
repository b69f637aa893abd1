"""A character that an importer found: applying it, placing it, and importing it again."""

import json
import math
from dataclasses import replace
from pathlib import Path

import pytest
import shapely
from pytest import approx

import probe_studio as ps
from probe_studio.cli.main import main
from probe_studio.controllers.catalogue import CONTROLLERS
from probe_studio.importers import reading
from probe_studio.importers.character import Character, Fact
from probe_studio.importers.importing import import_level
from probe_studio.importers.level import Level, Options
from probe_studio.importers.report import report_lines, report_object
from probe_studio.importers.source import source_of
from probe_studio.scene.reading import parse_scene
from probe_studio.scene.vector import Vec2
from tests.support.building import scene_text
from tests.support.levels import OTHER_PEOPLES_LEVELS, needs_other_peoples_levels

FLOOR = {"floor": (-160, 0, 160, 16)}
GODOT = CONTROLLERS["godot4"]


def hero(size=(8, 24), shape="box", controller="godot4", **settings):
    """Its origin is 4 px behind the middle of its soles."""
    facts = {name: Fact(value, "hero.gd") for name, value in settings.items()}
    body = Fact(shape, "hero.tscn"), Fact(size, "hero.tscn"), Fact((4, -size[1] / 2), "hero.tscn")
    return Character("Hero", *body, controller and Fact(controller, "hero.tscn"), facts)


@pytest.fixture
def game(monkeypatch):
    """Imports a made-up format with 16 px a metre and y down."""

    def game(found, start=(0, -32), boxes=FLOOR, before=None, one_way=(), **options):
        def read_level(path, options, progress):
            level = Level(options, character=found, start=Vec2(*start), keeps_seams=True)
            level.set_units(16, "", y_down=True)
            for name, box in boxes.items():
                corners = shapely.box(*box).exterior.coords
                level.add(name, corners, closed=True, one_way=name in one_way, tiles_of="tiles")
            return level

        monkeypatch.setattr(reading, "read_level", read_level)
        return import_level(Path("level.tscn"), Options(**options), before)

    return game


def test_the_character_starts_in_the_air_as_in_the_game(game, tmp_path):
    imported = game(hero(speed=160, floor_max_angle=30))
    ps.save_scene(imported.scene, tmp_path / "scene.json")
    scene = ps.load_scene(tmp_path / "scene.json")
    assert scene.capsule == ps.Capsule((0.25, 2), shape="box", size=(0.5, 1.5))
    assert (scene.controller, scene.probe, GODOT.settings_in(scene)["speed"]) == ("godot4", "godot4", 10)
    [floor] = scene.colliders
    assert floor.stand_angle == floor.slope_limit == approx(30 + math.degrees(0.01))
    assert scene.source["character"]["origin"] == [-0.25, 0]
    assert source_of(scene, tmp_path / "scene.json")[1] == Options()
    facts = report_object(imported)["character"]["facts"]
    assert facts["speed"] == {"value": 10, "source": "hero.gd", "default": False}
    assert facts["gravity"]["default"]
    assert "Read speed: 160 px/s, from hero.gd." in report_lines(imported)


@pytest.mark.parametrize("size", [(0, 24), (8, 1e12), (math.nan, 8), (8, math.inf)])
def test_what_is_out_of_range_is_reported_and_keeps_its_default(game, size, tmp_path):
    imported = game(hero(size, max_slides=0, speed=math.nan, gravity=32))
    ps.save_scene(imported.scene, tmp_path / "scene.json")
    assert imported.scene.controller_settings == {"godot4": {"gravity": 2}}
    assert (imported.scene.capsule.shape, imported.scene.capsule.position.y) == ("spheres", 2)
    told = " ".join(report_lines(imported))
    assert all(words in told for words in ("shape cannot be used", "max_slides is 0", "speed is nan"))


@pytest.mark.parametrize(("shape", "probe"), [("box", "box-cast"), ("capsule", "near-far")])
def test_the_probe_suits_the_body(game, shape, probe):
    assert game(hero(shape=shape, controller=None)).scene.probe == probe


def test_a_body_that_starts_in_a_wall_goes_to_the_nearest_place_that_fits(game):
    wall = FLOOR | {"wall": (6, -160, 160, 0)}
    assert game(hero(), (0, 1), wall).scene.capsule.position == approx((2 / 16, 0))
    # The circle's centre is 3 px from the corner, along a 3-4-5 triangle, and has to be 5 px from it.
    ledge = {"ledge": (0, 0, 160, 160)}
    circle = game(hero((10, 10), "capsule"), (-1.8 - 4, -2.4 + 5), ledge).scene.capsule
    assert circle.feet == approx((-3 / 16, 4 / 16), abs=0.01)
    assert circle.feet.length == approx(5 / 16)


def test_a_default_body_is_scaled_to_the_corridor_where_the_player_starts(game):
    imported = game(None, (0, -6), FLOOR | {"roof": (-160, -32, 160, -16)})
    body = imported.scene.capsule
    assert 0 <= body.position.y < body.position.y + body.height <= 1 + 1e-6
    assert "scaled to" in " ".join(report_lines(imported))
    assert game(hero(), character=False).scene.capsule == ps.Capsule((0.25, 2))


def test_importing_again_takes_what_the_game_changed_and_keeps_what_the_user_did(game):
    first = game(hero(speed=160, gravity=320, floor_max_angle=30)).scene
    mine = replace(GODOT.with_settings(first, {"speed": 3}), probe="ray", capsule=first.capsule.at((5, 0)))
    scene, level = game(hero((8, 32), speed=80, gravity=640, floor_max_angle=50), (16, -32), before=mine)
    assert (scene.capsule.size, scene.capsule.position, scene.probe) == ((0.5, 2), (5, 0), "ray")
    assert scene.controller_settings["godot4"] == {"speed": 3, "gravity": 40, "floor_max_angle": 50}
    assert scene.colliders[0].stand_angle == approx(50.573, abs=1e-3)
    assert "Changed gravity from 320 px/s² to 640 px/s²." in level.changes
    assert "Kept your speed, 48 px/s; the import gives 80 px/s." in level.changes

    mine = replace(first, capsule=first.capsule.reshaped("capsule", 1, 1), controller="rigidbody")
    scene, _ = game(hero((8, 32)), (16, -32), before=mine)
    assert (scene.capsule.size, scene.capsule.position, scene.controller) == ((1, 1), (1.25, 2), "rigidbody")


def test_a_new_scale_is_no_change_of_the_users(game):
    scene, level = game(hero(speed=80), before=game(hero(speed=160)).scene, pixels_per_metre=48)
    assert level.changes == ["Changed speed from 160 px/s to 80 px/s."]
    assert (*scene.capsule.size, GODOT.settings_in(scene)["speed"]) == approx((1 / 6, 0.5, 5 / 3))


def test_a_one_way_flag_follows_whoever_changed_it(game):
    boxes = {name: (32 * n, 0, 32 * n + 16, 16) for n, name in enumerate("abcd")}
    scene = game(None, boxes=boxes, one_way="bd").scene
    a, b, *others = scene.colliders
    scene = replace(scene, colliders=(replace(a, one_way=True), replace(b, one_way=False), *others))
    for _ in range(2):
        scene = game(None, boxes=boxes, one_way="bc", before=scene).scene
        assert [each.one_way for each in scene.colliders] == [True, False, True, False]


def test_a_scene_of_the_first_release_keeps_its_body_and_its_merged_tiles(game):
    boxes = {"a": (0, 0, 16, 16), "b": (16, 0, 32, 16)}
    scene = replace(
        game(None, boxes=boxes, merge_tiles=True).scene, source={"path": "a", "merge_tiles": True}
    )
    scene = parse_scene(scene_text(scene), [])
    for _ in range(2):
        scene = game(hero(speed=16), boxes=boxes, before=scene).scene
        assert (scene.capsule, scene.controller, len(scene.colliders)) == (ps.Capsule((0, 2)), "", 1)


def test_stacked_one_way_tiles_merge_into_a_floor_for_each_row(game):
    boxes = {f"{x} {y}": (x, y, x + 16, y + 16) for x in (0, 16, 32) for y in (0, 16, 32)}
    scene = game(None, boxes=boxes, one_way=boxes, merge_tiles=True).scene
    bounds = sorted(shapely.Polygon(each.points).bounds for each in scene.colliders)
    assert bounds == [(0, -3, 3, -2), (0, -2, 3, -1), (0, -1, 3, 0)]


def test_the_flags_of_the_character(tmp_path, capsys):
    (level := tmp_path / "map.tmx").write_text(
        '<map tilewidth="16" tileheight="16"><objectgroup name="Ground">'
        '<object y="32" width="99" height="9"/>'
        '<object name="Player" x="8" width="8" height="24"/></objectgroup></map>'
    )
    command = ["import", str(level), "-o", str(tmp_path / "scene.json"), "--json", "--afresh"]
    assert main([*command, "--merge-tiles"]) == 0
    assert json.loads(capsys.readouterr().out)["character"]["facts"]["size"]["value"] == [0.5, 1.5]
    assert ps.load_scene(command[3]).capsule == ps.Capsule((0.75, -1.5), shape="box", size=(0.5, 1.5))
    assert main([*command, "--no-character"]) == 0
    assert ps.load_scene(command[3]).capsule.shape == "spheres"
    assert main([*command, "--player", str(level)]) == 2


@needs_other_peoples_levels
def test_real_levels_open_with_a_body_that_fits_at_the_start():
    for path in (each for kind in ("tmx", "ldtk", "svg") for each in OTHER_PEOPLES_LEVELS.rglob(f"*.{kind}")):
        scene, level = import_level(path, Options())
        body = scene.capsule
        core = shapely.box(*body.corners[0], *body.corners[1]).buffer(-1e-3)
        if not body.is_box:
            core = shapely.LineString(body.centres).buffer(body.radius - 1e-3)
        solids = [
            shapely.Polygon(each.points) for each in scene.colliders if each.closed and not each.one_way
        ]
        assert not shapely.intersects(core, solids).any(), path
        if level.start:
            assert core.distance(shapely.Point(scene.units.world_from_game(level.start))) < 0.5, path
