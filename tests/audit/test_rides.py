"""The walk on moving platforms. Each fault is planted by the platform's own keys."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from probe_studio import Capsule, Motion, Scene, Vec2, World, load_scene
from probe_studio.audit.checks import results_of
from probe_studio.audit.checks.pinning import pinned_findings
from probe_studio.audit.walking.gait import gait_of
from probe_studio.audit.walking.rides import rides_for
from probe_studio.audit.walking.stopping import script_of
from probe_studio.audit.walking.walk import walk
from probe_studio.common.bundled import SCENES
from probe_studio.runs.events import events_in
from probe_studio.runs.recording import simulate
from tests.support.building import line, solid
from tests.support.playing import setup_of


def box(name, left, right, top=0.0, depth=0.4, **settings):
    return solid(name, (left, top - depth), (right, top - depth), (right, top), (left, top), **settings)


def shuttle(dx, dy, seconds=1.5, pause=0.6, degrees=0, **settings):
    times = np.cumsum([0, pause, seconds, pause, seconds])
    keys = [
        (time, dx * far, dy * far, degrees * far) for time, far in zip(times, (0, 0, 1, 1, 0), strict=True)
    ]
    return Motion(keys, **settings)


def crossing(motion, top=0.0, controller="swept", **settings):
    """A platform 3 m wide, which starts at one bank and ends at the other."""
    _, dx, dy, _ = motion.keys[2]
    banks = box("near", -3, 0, depth=9), box("far", 3 + dx, 6 + dx, dy, depth=9)
    colliders = *banks, box("deck", 0, 3, top, motion=motion)
    return Scene(colliders, Capsule((-1.5, 0)), controller=controller, **settings)


def runs_of(scene):
    setup = setup_of(scene)
    [plan] = rides_for(setup, gait := gait_of(setup), None)
    return [simulate(setup, script_of(each, setup, gait)) for each in plan]


def test_the_body_stands_through_the_cycle_and_walks_and_jumps_in_each_part_of_it():
    runs = runs_of(crossing(shuttle(4, 0)))
    assert max(len(run.frames) for run in runs if not run.frames["move"].any()) >= 4.2 * 60
    frames = np.concatenate([run.frames for run in runs])
    frames = frames[frames["platform"] == 3]
    parts = np.searchsorted([0.6, 2.1, 2.7], frames["level_time"] % 4.2)
    for pressed in (frames["move"] > 0, frames["move"] < 0, frames["jump"]):
        assert {1, 3} < set(parts[pressed])


@pytest.mark.parametrize("way", [(4, 0), (0, 3)])
def test_the_body_steps_on_and_off_at_each_bank(way):
    def ground(run, index):
        return (
            run.setup_at(index).world.raycast(run.frames["position"][index] + (0, 0.1), (0, -1)).collider.name
        )

    walks = [run for run in runs_of(crossing(shuttle(*way))) if run.frames["move"].any()]
    steps = {(ground(run, 0), ground(run, -1)) for run in walks}
    assert steps == {("deck", "deck"), ("near", "deck"), ("deck", "near"), ("far", "deck"), ("deck", "far")}


@pytest.mark.parametrize("controller", ["swept", "scc"])
@pytest.mark.parametrize("motion", [shuttle(4, 0), shuttle(0, 3), shuttle(3, -2), shuttle(2, 0, degrees=20)])
def test_a_healthy_platform_has_no_finding(controller, motion):
    found = walk(setup_of(crossing(motion, controller=controller)))
    assert (found.findings, found.coverage.ridden) == ([], 1)


def test_a_platform_that_does_not_carry_is_one_finding_that_replays_and_pins_with_its_time():
    scene = crossing(shuttle(4, 0, pause=2, carries=False))
    found = walk(setup := setup_of(scene))
    [finding] = found.findings
    assert (finding.collider, finding.worst.y) == ("deck", approx(0, abs=0.01))
    assert 0 <= finding.worst.x <= 3
    assert finding.replay.time > 0
    assert finding.kind in {each.kind for each in events_in(simulate(setup, finding.replay))}
    checks = pinned_findings(found, [finding], setup)

    def passes(changed):
        return results_of(replace(changed, checks=checks), World(changed), setup.probe)[0].passed

    without = replace(scene, colliders=scene.colliders[:2])
    assert list(map(passes, (scene, crossing(shuttle(4, 0, pause=2)), without))) == [False, True, False]


def test_a_lift_that_comes_down_on_still_ground_is_no_fault_of_that_ground():
    lift = box("lift", 0, 3, 0.4, motion=shuttle(0, 4))
    assert not walk(setup_of(Scene((line("floor", (-9, 0), (12, 0)), lift), Capsule((-3, 0))))).findings


def test_a_platform_that_is_sealed_off_or_outside_the_part_is_not_ridden():
    room = line("room", (-5, 0), (-1, 0), (-1, 4), (-5, 4), (-5, 0))
    setup = setup_of(Scene((room, box("deck", 2, 5, motion=shuttle(4, 0))), Capsule((-3, 0))))
    assert (walk(setup).coverage.platforms, walk(setup).coverage.ridden) == (1, 0)
    assert walk(setup, (Vec2(-6, -1), Vec2(0, 5))).coverage.platforms == 0


def test_a_level_of_one_platform_is_walked_and_its_tiles_are_one_deck():
    tiles = [box(f"tile {x}", x, x + 1, motion=shuttle(4, 0)) for x in range(3)]
    found = walk(setup_of(Scene(tiles, Capsule((1.5, 0)))))
    assert (found.findings, found.coverage.ridden) == ([], 1)


def test_a_jump_that_is_refused_above_a_dropping_lift_is_placed_on_the_lift():
    found = walk(setup_of(load_scene(SCENES / "engines" / "06-lift.json")))
    top = found.scene.colliders[0].points[:, 1].max()
    assert {each.kind for each in found.findings} == {"lost-ground", "jump-refused"}
    assert all(0 <= round(each.worst.y - top, 2) <= found.scene.capsule.height / 2 for each in found.findings)
