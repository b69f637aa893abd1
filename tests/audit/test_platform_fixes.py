"""Each fault of a platform gets a fix that has been tried, and that geometry bears out."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from pytest import approx

from probe_studio.audit.certainty import with_certainty
from probe_studio.audit.fixes.level import level_sweeps
from probe_studio.audit.fixes.search import advice_for
from probe_studio.audit.walking.walk import walk
from probe_studio.scene.motion import MovableBody
from probe_studio.scene.pending import pending_fixes, taken_back, with_fix
from tests.support.engines import BOX
from tests.support.playing import setup_of
from tests.support.rides import ride_setup, slab, there_and_back


def walked(setup):
    return walk(setup, None, lambda _: None)


def cures(setup):
    """By its title, the scene with each fix that clears every finding."""
    found = walked(setup)
    assert found.findings
    whole = [each.change for each in advice_for(found).fixes if each.clears == len(found.findings)]
    return {each.title: each.applied_to(setup) for each in whole}


@pytest.mark.parametrize("controller", ["swept", "godot4", "rigidbody"])
def test_a_ferry_that_leaves_the_body_behind_is_made_to_carry_with_all_its_tiles(controller):
    keys = there_and_back(2, 0, 1, pause=0.3)
    tiles = [slab(f"tile {x}", x, x + 2, 0, *keys, carries=False) for x in (-2, 0)]
    other = slab("far below", -2, 2, -9, *keys)
    setup = ride_setup(controller, [*tiles[: 1 if controller == "rigidbody" else 2], other])
    scene = next(scene for title, scene in cures(setup).items() if title.endswith("carry"))
    assert all(each.motion.carries for each in scene.colliders)
    assert scene.colliders[-1] is other
    assert walked(setup_of(scene)).findings == []


def test_a_lift_that_drops_away_is_cured_by_a_snap_by_carrying_or_by_slowing():
    lift = slab("Lift", -2, 2, 0, *there_and_back(0, -2.5 * 60 / 32, 1, pause=0.5), carries=False)
    found = cures(ride_setup("godot4", [lift]))
    assert found.keys() == {"Set floor_snap_length to 3 px", "Make 'Lift' carry", "Slow 'Lift'"}
    # 2.5 px a frame must come under the snap of 1 px.
    assert found["Slow 'Lift'"].colliders[0].motion.duration == approx(3 * lift.motion.duration)


@pytest.mark.parametrize("controller", ["swept", "godot4", "rigidbody"])
def test_a_lift_that_crushes_is_stopped_short_of_the_roof(controller):
    level = [slab("Lift", -2, 2, 0, *there_and_back(0, 3, 1.5, pause=0.3)), slab("Roof", -3, 3, 4)]
    scene = cures(ride_setup(controller, level))["Stop 'Lift' short"]
    room = 3.5 - max(key.dy for key in scene.colliders[0].motion.keys)
    assert BOX.height < room < 1.25 * BOX.height


@pytest.mark.parametrize("proud", [0.06, -0.06])
def test_a_lift_that_pauses_out_of_level_is_given_a_level_stop(proud):
    lift = slab("Lift", -2, 2, -2, *there_and_back(0, 2 + proud, 0.7, pause=1.5))
    setup = ride_setup("swept", [lift, slab("Shore", 2, 6, 0, thickness=4)])
    scene = cures(setup)["Level the stop of 'Lift'"]
    assert [key.dy for key in scene.colliders[0].motion.keys] == approx([0, 0, 2, 2, 0])


@pytest.mark.parametrize(
    ("half", "travel", "timing", "one_way"),
    [(1.472, 2.36, (1.04, 0.64), False), (1.648, 5.285, (1.188, 0), True)],
)
def test_a_walk_off_the_bank_as_the_ferry_comes_in_leaves_nothing_to_fix(half, travel, timing, one_way):
    ferry = slab("ferry", -half, half, 0, *there_and_back(travel, 0, *timing), thickness=0.8, one_way=one_way)
    banks = [slab("left", -half - 4, -half, 0), slab("right", half + travel, half + travel + 4, 0)]
    assert walked(ride_setup("rigidbody", [ferry, *banks], rides_platforms=True, friction=0.0)).findings == []


def test_a_change_to_an_imported_platform_is_pending_and_can_be_taken_back():
    ferry = replace(slab("Ferry", -2, 2, 0, *there_and_back(2, 0, 1), carries=False), imported=True)
    setup = setup_of(replace(ride_setup("swept", [ferry]).scene, source={"path": "level.tscn"}))
    scene = with_fix(setup.scene, cures(setup)["Make 'Ferry' carry"], "Make it carry", "")
    [fix] = pending_fixes(scene)
    assert taken_back(scene, fix).colliders == (ferry,)


def test_a_finding_late_in_the_cycle_stays_certain_when_it_is_tried_at_other_paces():
    ferry = slab("Ferry", -2, 2, 0, *there_and_back(2, 0, 1, pause=4), carries=False)
    scene, record = (
        ride_setup("godot4", [ferry]).scene,
        {"controller": "godot4", "assumed": ["speed", "gravity"]},
    )
    setup = setup_of(replace(scene, source={"path": "level.tscn", "character": record}))
    found = with_certainty(walked(setup), setup)
    [finding] = found.findings
    assert (finding.replay.time > 3, len(found.assumed), finding.certain) == (True, 2, True)


@pytest.mark.parametrize(
    ("setting", "is_merged"),
    [
        ({"locked": True}, True),
        ({"may_move": MovableBody("Lift", (0, 0))}, False),
        ({"tag": "Ice"}, False),
        ({"effector_angle": 90.0}, False),
    ],
)
def test_only_colliders_that_the_game_treats_alike_are_merged(setting, is_merged):
    setup = ride_setup("rigidbody", [slab("left", -2, 0, 0), replace(slab("right", 0, 2, 0), **setting)])
    at_the_seam = SimpleNamespace(kind="snap", worst=(0.0, 0.0))
    assert ("merging the seams" in [each.name for each in level_sweeps(setup, [at_the_seam])]) == is_merged
