import json
from dataclasses import replace

import pytest
import shapely
from pytest import approx

import probe_studio as ps
from probe_studio.audit.standing import audit
from probe_studio.cli.main import main
from probe_studio.importers.importing import import_level
from probe_studio.importers.level import Options
from probe_studio.probes.catalogue import PROBES
from probe_studio.scene.model import Check
from tests.support.building import WALL
from tests.support.levels import OTHER_PEOPLES_LEVELS, ROOM, needs_other_peoples_levels, write_tile_map


def area_of(scene):
    return [shapely.Polygon(each.points) for each in scene.colliders]


def test_a_room_of_tiles_is_merged_round_its_hole_and_the_capsule_stands_inside(tmp_path):
    scene, _ = import_level(write_tile_map(tmp_path, ROOM), Options())
    assert shapely.union_all(area_of(scene)).equals(shapely.box(0, -6, 6, 0) - shapely.box(1, -5, 5, -1))
    assert (len(scene.colliders), scene.capsule.position) == (2, (3, -5))
    assert (scene.units.pixels_per_metre, scene.units.y_down) == (16, True)


def test_unmerged_tiles_keep_their_seams_and_near_far_audits_both_ways_clean(tmp_path):
    for merge, count in ((True, 2), (False, 20)):
        scene, _ = import_level(write_tile_map(tmp_path, ROOM), Options(merge_tiles=merge))
        assert (len(scene.colliders), sum(each.area for each in area_of(scene))) == (count, approx(20))
        assert audit(scene, ps.World(scene), PROBES["near-far"], 0.1).findings == []


def test_importing_again_keeps_the_users_work_even_after_a_move(tmp_path, capsys):
    (first := tmp_path / "first").mkdir()
    level = write_tile_map(first, ["##..##"])
    assert main(["import", str(level), "-o", str(first / "scene.json"), "--pixels-per-metre", "8"]) == 0
    scene = ps.load_scene(first / "scene.json")
    left, right = sorted(scene.colliders, key=lambda each: each.points[:, 0].min())
    work = {"capsule": ps.Capsule((1, 2), 0.3), "checks": (Check((1, 0), {"grounded": True}),)}
    ps.save_scene(
        replace(scene, colliders=(left, replace(right, stand_angle=30), WALL), **work), first / "scene.json"
    )

    moved = first.rename(tmp_path / "moved")
    level = write_tile_map(moved, ["#.#.###"])
    capsys.readouterr()
    assert (
        main(["import", str(level), "-o", str(moved / "scene.json"), "--pixels-per-metre", "8", "--json"])
        == 0
    )
    assert json.loads(capsys.readouterr().out)["colliders"] == 3
    again = ps.load_scene(moved / "scene.json")
    assert (again.capsule, again.checks, again.colliders[-1]) == (*work.values(), WALL)
    assert {each.points[:, 0].min(): each.stand_angle for each in again.colliders[:3]} == {
        0: 80,
        4: 80,
        8: 30,
    }
    assert again.source["path"] == level.name


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-o", "map.tmj"], "never written to"),
        (["-o", "mine.json"], "--afresh"),
        (["-o", "new.json", "--layer", "Grund"], 'did you mean "Ground"'),
        (["-o", "new.json", "--pixels-per-metre", "0"], "over 0"),
        (["-o", "new.json", "--plane", "y=1"], "x or z"),
    ],
)
def test_a_refused_import_changes_no_file(tmp_path, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(tmp_path)
    write_tile_map(tmp_path, ROOM)
    ps.save_scene(ps.Scene([WALL]), "mine.json")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert main(["import", "map.tmj", *arguments]) == 2
    assert cause in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@needs_other_peoples_levels
@pytest.mark.parametrize(
    "name",
    ["tiled/melonjs-platformer/map1.tmx", "godot3/kinematic-character/world.tscn", "svg/death-golf/02.svg"],
)
def test_near_far_audits_real_levels_clean(name):
    scene, _ = import_level(OTHER_PEOPLES_LEVELS / name, Options(character=False))
    assert ps.find_ground(ps.World(scene), scene.capsule).distance >= -1e-6  # It may start in the air.
    assert audit(scene, ps.World(scene), PROBES["near-far"], 0.25).findings == []


def test_at_a_new_scale_the_capsule_and_the_checks_keep_their_place_in_the_level(tmp_path):
    level = write_tile_map(tmp_path, ROOM)
    before = replace(import_level(level, Options()).scene, checks=(Check((3, -4.5), {"distance": 0.5}),))
    after, _ = import_level(level, Options(pixels_per_metre=32), before)
    assert (after.capsule.position, after.capsule.radius) == ((1.5, -2.5), 0.25)
    assert after.checks == (Check((1.5, -2.25), {"distance": 0.25}),)


def test_importing_again_keeps_what_the_level_does_not_decide(tmp_path):
    level = write_tile_map(tmp_path, ["###"])
    scene, _ = import_level(level, Options())
    mine = {"slope_limit": 10, "locked": True, "extra": {"tag": "ice"}}
    units = replace(scene.units, extra={"mine": 1})
    before = replace(scene, colliders=[replace(scene.colliders[0], **mine)], units=units)
    assert import_level(level, Options(), before).scene == before


def test_another_level_of_the_same_name_replaces_the_scene_only_if_no_work_is_lost(tmp_path):
    levels, output = [], tmp_path / "scene.json"
    for name, rows in (("room", ROOM), ("strip", ["###"])):
        (tmp_path / name).mkdir()
        levels.append(str(write_tile_map(tmp_path / name, rows)))
        assert main(["import", levels[-1], "-o", str(output)]) == 0
    strip = ps.load_scene(output)
    assert strip.capsule.position == (1.5, 0)
    ps.save_scene(replace(strip, checks=(Check((1, 0), {"grounded": True}),)), output)
    assert [main(["import", levels[0], "-o", str(output), *more]) for more in ([], ["--afresh"])] == [2, 0]
