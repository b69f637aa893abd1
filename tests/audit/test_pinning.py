"""A pinned finding fails until it is cured, and fails again if its run no longer takes place."""

from dataclasses import replace

import pytest

from probe_studio import Capsule, Collider, Scene, Vec2, World, load_scene
from probe_studio.audit.checks import results_of
from probe_studio.audit.checks.pinning import pinned, pinned_findings, with_checks_added
from probe_studio.audit.walking.walk import walk
from probe_studio.controllers.catalogue import CONTROLLERS
from probe_studio.controllers.step import Setup
from probe_studio.probes.catalogue import PROBES, probe_of, run_in_scene
from probe_studio.scene.model import Check
from probe_studio.scene.player import Held, Player
from tests.support.building import line
from tests.support.godot_levels import BOX, HILL, LIP, PX, block, godot
from tests.support.scene_files import FIXTURES

SNAP = {"floor_snap_length": 6 * PX}
FLOOR = block("floor", 8, 14, -3)
CLIFF = Collider("hill", [(0, 0), (4, 0), (4, -5), (0, -5)], closed=True)  # The hill, less its slope.
FAR = block("far away", 50, 51, 0)


def pins(scene, kind):
    setup = Setup(scene, World(scene), probe_of(scene))
    found = walk(setup)
    checks = pinned_findings(found, [each for each in found.findings if each.kind == kind], setup)
    assert checks
    return checks


def passes(scene, checks):
    scene = replace(scene, checks=tuple(checks))
    return all(each.passed for each in results_of(scene, World(scene), probe_of(scene)))


@pytest.fixture(scope="module")
def downhill():
    return pins(godot(HILL), "lost-ground")


@pytest.mark.parametrize(
    ("scene", "is_cured"),
    [
        (godot(HILL), False),
        (godot(HILL, **SNAP), True),
        (replace(godot(HILL, **SNAP), capsule=BOX.reshaped("capsule", BOX.width, BOX.height)), True),
        (godot(HILL, speed=0.0), False),
        (godot(HILL, speed=40 * PX), False),
        (godot(FAR, **SNAP), False),
        (godot(CLIFF, **SNAP), False),
        (godot(block("level", 0, 20, 0), **SNAP), False),
        (godot(HILL.with_points(HILL.points + (0, 2)), **SNAP), False),
        (godot(HILL, block("wall", 3.5, 3.8, 3, 3), **SNAP), False),
        (godot(HILL, block("wall", 5.5, 5.8, 3, 6), **SNAP), False),
    ],
)
def test_a_lost_floor_passes_only_once_the_same_slope_is_walked_on_the_ground(downhill, scene, is_cured):
    assert passes(scene, downhill) == is_cured


def test_a_lip_passes_once_it_is_level_and_not_once_it_is_a_wall_or_gone():
    checks = pins(godot(FLOOR, LIP), "blocked")
    levels = (LIP,), (block("bridge", 14, 18, -3),), (block("bridge", 14, 18, 0, 4),), ()
    assert [passes(godot(FLOOR, *each), checks) for each in levels] == [False, True, False, False]


def test_a_pinned_finding_forbids_another_fault(downhill):
    assert not passes(godot(HILL, block("lip", 3.4, 3.9, 0.25 * PX, 0.1), **SNAP), downhill)
    assert {each.expect["never"] for each in downhill} == {("any",)}


def test_a_hang_by_friction_passes_without_friction_and_not_at_a_standstill():
    body = Capsule(Vec2(1, 0), shape="box", size=Vec2(0.8, 1))
    level = block("floor", 0, 6, 0), block("wall", 6, 7, 9, 10)
    scene, rigid = Scene(level, body, probe="box-cast", controller="rigidbody"), CONTROLLERS["rigidbody"]
    checks = pins(rigid.with_settings(scene, {"friction": 1.0}), "stuck")
    tried = {"friction": 1.0}, {"friction": 0.0}, {"friction": 1.0, "speed": 0.0}
    assert [passes(rigid.with_settings(scene, each), checks) for each in tried] == [False, True, False]


def test_pinning_twice_adds_nothing(downhill):
    once = with_checks_added(godot(HILL), downhill)
    assert with_checks_added(once, [replace(each, name="again") for each in downhill]) == once


RELEASED = Check((2, 0), {"never": ("lost-ground",)}, inputs=(Held(frames=4), Held(1, frames=40)))


@pytest.mark.parametrize(
    ("scene", "problem"),
    [
        (godot(HILL, **SNAP), ""),
        (godot(FAR), "stands on nothing"),
        (godot(HILL.with_points(HILL.points + (0, 1.5))), "inside the level"),
        (godot(HILL, speed=0.0), "does not move"),
        (godot(HILL, block("wall", 3.5, 3.8, 3, 3)), "is stopped"),
    ],
)
def test_a_check_of_the_first_release_must_take_place_too(scene, problem):
    [result] = results_of(replace(scene, checks=(RELEASED,)), World(scene), probe_of(scene))
    assert (result.passed, problem in result.problem) == (not problem, True)


@pytest.mark.parametrize(
    "check",
    [
        Check((3 - 10.1 * PX, 0), {"never": ("flicker",)}, inputs=(Held(1, frames=40),)),  # Against the wall.
        Check((1, 2), {"never": ("overlap",)}, inputs=(Held(frames=60),)),  # It lands.
        Check((1, 9), {"never": ("overlap",), "end_state": "fall"}, inputs=(Held(frames=9),)),
        Check((-9, 0), {"never": ("lost-ground",)}, inputs=(Held(1, frames=600),)),  # It walks to the wall.
    ],
)
def test_a_check_that_says_little_and_is_fine_still_passes(check):
    assert passes(godot(block("floor", -10, 3, 0), block("wall", 3, 4, 5, 6)), [check])


@pytest.mark.parametrize(("height", "floor_now"), [(0.6, -9), (0.6, None), (0.0, 0.4)])
def test_a_pose_fails_once_its_floor_has_gone_or_buries_it(height, floor_now):
    def level(top):
        return Scene(
            [line("far", (50, 0), (51, 0)) if top is None else block("floor", -4, 4, top)],
            probe="foot-circle",
        )

    run = run_in_scene(level(0), world := World(level(0)), PROBES["foot-circle"], Capsule((0, height)))
    assert [passes(level(top), [pinned(world, run)]) for top in (0, floor_now)] == [True, False]


def test_a_cured_body_need_not_go_where_the_fault_carried_it():
    scene = load_scene(FIXTURES / "motion" / "01-stutter.json")  # It slides down, against its keys.
    checks = pins(scene, "stuck")
    lifted = probe_of(scene).with_settings(scene, {"lift": 0.01})
    assert [passes(each, checks) for each in (scene, lifted)] == [False, True]


def test_steering_in_the_air_does_not_hide_that_the_body_cannot_walk():
    inputs = Held(frames=4), Held(1, jump=True), Held(1, frames=20)
    check, floor = Check((0, 0), {"never": ("any",)}, inputs=inputs), [block("floor", -9, 9, 0)]
    scenes = (Scene(floor, probe="scc", player=Player(walk_speed=each)) for each in (4.0, 0.0))
    assert [passes(each, [check]) for each in scenes] == [True, False]
