"""Which ground a walk tries, which it leaves out, and how it jumps."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from probe_studio import Capsule, Collider, Scene, Vec2, World, save_scene
from probe_studio.audit import reachability
from probe_studio.audit.walking.gait import gait_of
from probe_studio.audit.walking.planning import plan_for
from probe_studio.audit.walking.walk import walk
from probe_studio.cli.main import main
from probe_studio.common.errors import UserError
from probe_studio.controllers.godot4 import CONTROLLER
from probe_studio.scene.model import Check
from probe_studio.scene.player import Input
from tests.support.building import line
from tests.support.godot_levels import BOX, HILL, PX, block, godot
from tests.support.playing import recorded, setup_of

WIDTH, HEIGHT = BOX.size
HOLLOW = line("ground", (-8, 0), (8, 0), (8, -4), (-8, -4), (-8, 0))
LIP_INSIDE = block("lip", 0, 8, -4 + PX / 4, PX / 4)


def planned(scene):
    setup = setup_of(scene)
    return plan_for(setup, gait_of(setup))[0]


def test_the_inside_of_hollow_ground_is_left_out_and_counted():
    found = walk(setup_of(godot(HOLLOW, LIP_INSIDE)))
    assert found.findings == []
    assert (found.coverage.ground, found.coverage.out_of_reach) == approx((16 + WIDTH, 16 - WIDTH), abs=0.1)


def test_the_outside_of_a_closed_level_is_left_out():
    found = walk(setup_of(replace(godot(HOLLOW, LIP_INSIDE), capsule=BOX.at((-3, -4)))))
    assert [each.kind for each in found.findings] == ["blocked"]
    assert found.coverage.out_of_reach == approx(16 + WIDTH, abs=0.1)


@pytest.mark.parametrize(
    "fields",
    [
        {"checks": [Check(Vec2(-3, -4))]},
        {"source": {"start": [-96, 128], "placed_at": [-96, 128]}},
        {"source": {"start": None, "placed_at": [32, 0]}},
        {"colliders": [line("ground", *HOLLOW.points[1:]), line("TrapDoor", (-8, 0), (8, 0)), LIP_INSIDE]},
    ],
    ids=[
        "a check starts there",
        "the player starts there",
        "the import guessed the start",
        "a door closes it",
    ],
)
def test_a_sealed_room_is_walked_if_the_player_may_get_in(fields):
    found = walk(setup_of(replace(godot(HOLLOW, LIP_INSIDE), **fields)))
    assert ([each.kind for each in found.findings], found.coverage.out_of_reach) == (["blocked"], 0)


def test_no_jump_at_a_shelf_starts_inside_hollow_ground():
    hollow = line("ground", (-8, 0), (8, 0), (8, -1.2), (-8, -1.2), (-8, 0))
    shelf = Collider("shelf", [(2, 0.1), (6, 0.1)], one_way=True)
    assert min(each.start.y for each in planned(godot(hollow, shelf))) >= 0


def test_ground_that_no_jump_reaches_is_walked():
    found = walk(
        setup_of(godot(block("floor", 0, 3, 0), block("a", 50, 53, 90), block("b", 53, 56, 90 + PX / 4)))
    )
    assert [(each.kind, round(each.worst.y)) for each in found.findings] == [("blocked", 90)]


def maze(seed, size):
    """Tiles, a place in each free cell, and which of those a flood from the first one fills."""
    solid = np.pad(np.random.default_rng(seed).random((size, size)) < 0.38, 1, constant_values=True)
    solid[1:4, 1:4], filled = False, {(1, 1)}
    waiting = [(1, 1)]
    while waiting:
        x, y = waiting.pop()
        beside = {each for each in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)) if not solid[each]}
        waiting += beside - filled
        filled |= beside
    free = list(map(tuple, np.argwhere(~solid).tolist()))
    tiles = [block("tile", x, x + 1, y + 1) for x, y in np.argwhere(solid).tolist()]
    scene = Scene(tiles, Capsule((1.5, 1.05), shape="box", size=(0.7, 0.9)))
    return scene, [np.array([(x + 0.5, y + 0.05)]) for x, y in free], [each in filled for each in free]


@pytest.mark.parametrize("seed", range(3))
def test_reach_in_a_maze_is_that_of_a_flood_over_its_cells(seed):
    scene, places, filled = maze(seed, 40)
    assert reachability.are_in_reach(scene, World(scene).geometry, places) == filled


def test_asking_about_a_part_grows_only_the_level_near_it(monkeypatch):
    import shapely

    (scene, places, _), grown, buffer = maze(0, 60), [], shapely.buffer
    monkeypatch.setattr(shapely, "buffer", lambda *given, **named: grown.append(1) or buffer(*given, **named))
    geometry = World(scene).geometry
    reachability.are_in_reach(scene, geometry, places[:3])
    for_a_part = len(grown)
    reachability.are_in_reach(scene, geometry, places)
    assert 0 < for_a_part < len(grown) / 10


def test_a_part_of_one_very_long_face_is_walked():
    found = walk(setup_of(Scene([line("road", (-9e6, 0), (9e6, 0))])), (Vec2(-3, -1), Vec2(3, 1)))
    assert (found.findings, found.coverage.ground) == ([], approx(6, abs=0.25))


def test_an_audit_of_nothing_is_an_error(tmp_path, capsys):
    save_scene(godot(HILL), level := tmp_path / "level.json")
    assert main(["audit", str(level), "--walk", "--within", "100,100,200,200"]) == 2
    assert "nothing was walked" in capsys.readouterr().err
    save_scene(Scene(), level)
    assert main(["audit", str(level)]) == 2
    assert "nothing was tried" in capsys.readouterr().err
    with pytest.raises(UserError, match="cannot get to any ground"):
        walk(setup_of(godot(HOLLOW)), (Vec2(-9, -5), Vec2(9, -3)))


@pytest.mark.parametrize(("room", "is_tight"), [(0, True), (0.1 * PX, True), (2 * PX, False)])
def test_no_run_starts_under_a_roof_of_just_the_bodys_height(room, is_tight):
    scene = godot(block("floor", 0, 12, 0), block("roof", 4, 8, HEIGHT + room + 1))
    starts = [each.start for each in planned(scene)]
    assert any(4 < x < 8 and y < 1 for x, y in starts) != is_tight
    assert any(x > 8.5 and y < 1 for x, y in starts)
    assert walk(setup_of(scene)).coverage.too_tight == approx(is_tight * (4 + WIDTH), abs=0.2)


def test_no_run_starts_in_a_shaft_of_just_the_bodys_width():
    sides = block("west", 0, 4, 0, 3), block("east", 4 + WIDTH + 0.01 * PX, 9, 0, 3)
    assert min(each.start.y for each in planned(godot(*sides, block("floor", 0, 9, -3)))) > -1


def test_it_stands_and_jumps_on_each_slope_ledge_and_shelf():
    shelf = Collider("shelf", [(9, -1.5), (12, -1.5)], one_way=True)
    jumps = [each for each in planned(godot(HILL, shelf)) if each.inputs[1].jump and not each.direction]
    starts = [each.start for each in jumps]
    assert any(4.5 < x < 7 for x, _ in starts)
    assert any(-WIDTH / 2 < x < 0 for x, _ in starts)
    assert any(14 < x < 14 + WIDTH / 2 for x, _ in starts)
    assert {round(y, 1) for x, y in starts if 10 < x < 11} == {-3, -1.5}
    # A jump at 400 px/s against 980 px/s² rises for 24.5 frames.
    assert {each.inputs[1].frames for each in jumps} == {25}


@pytest.mark.parametrize("controller", ["swept", "scc", "godot4", "rigidbody"])
def test_a_held_jump_key_jumps_once(controller):
    scene = Scene([block("floor", -5, 5, 0)], probe="godot4" if controller == "godot4" else "near-far")
    setup = setup_of(replace(scene, controller=controller, units=godot().units))
    held, tapped = (
        recorded(setup, (0, 0.01), [Input()] * 5 + [Input(0, True)] * down + [Input()] * (200 - down)).frames
        for down in (200, 1)
    )
    assert held["position"][:, 1].max() > 1
    assert (held["position"] == tapped["position"]).all()


def test_a_character_with_no_jump_is_not_asked_to():
    assert not any(each.jump for run in planned(godot(HILL, jump_speed=0)) for each in run.inputs)


def test_a_refused_jump_is_followed_along_its_slope_and_found_over_ledges():
    def needs_a_ray(world, capsule, state, pressed, dt, **settings):
        feels = world.raycast(state.position + (0, PX), (0, -1), 3 * PX) is not None
        return CONTROLLER.function(
            world, capsule, state, Input(pressed.move, pressed.jump and feels), dt, **settings
        )

    scene = godot(HILL, floor_snap_length=8 * PX)
    found = walk(setup_of(scene, CONTROLLER._replace(function=needs_a_ray)))
    assert {each.kind for each in found.findings} == {"jump-refused"}
    west, slope, east = sorted((each.start.x, each.end.x) for each in found.findings)
    assert (west[1] < 0, slope, east[0] > 14) == (True, approx((4, 7 + WIDTH / 2), abs=WIDTH), True)
