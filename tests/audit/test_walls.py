"""The body pressed to a leaning wall, above a floor that is within reach."""

import math
import random
from dataclasses import replace
from itertools import product

import pytest
from pytest import approx

from probe_studio import DOWN, Capsule, Ground, Scene, World, downhill, verdicts
from probe_studio.audit.accepting import accept, with_accepted_marked
from probe_studio.audit.checks import results_of
from probe_studio.audit.checks.pinning import pinned
from probe_studio.audit.fixes.search import advice_for
from probe_studio.audit.standing import audit
from probe_studio.probes.catalogue import PROBES, run_in_scene
from probe_studio.probes.probe import Probe
from probe_studio.scene.units import Units
from tests.support.building import line, solid


def three_steps(world, capsule, reach):
    """The article's cast, nearHit, farHit and filter, and then it gives up."""
    ground = PROBES["near-far"].function(world, capsule, reach)
    hit = world.sphere_cast(capsule.feet, capsule.radius - 1e-6, DOWN)
    if hit and ground.grounded and ground.distance > hit.distance + 1e-3:
        return verdicts.on_a_wall(world, hit, hit.distance, reach)
    return ground


def four_steps(world, capsule, reach):
    """It follows the wall down, but takes the gap beneath the soles for the distance."""
    ground = three_steps(world, capsule, reach)
    if ground.state == "steep" and (floor := world.raycast(capsule.feet, DOWN)):
        foot = world.raycast(ground.point + ground.normal * 1e-4, downhill(ground.normal))
        if foot and world.can_stand_on(foot):
            return verdicts.on_a_face(world, floor, floor.distance - capsule.radius, reach)
    return ground


def corner(wall=85, floor=0, side=1, radius=0.5, stand_angle=80):
    """A floor that rises at `floor` degrees to the origin, where a wall begins."""
    ends = [(length * radius, math.radians(degrees)) for length, degrees in ((-8, floor), (0, 0), (12, wall))]
    points = [(side * length * math.cos(angle), length * math.sin(angle)) for length, angle in ends]
    return Scene([line("room", *points, stand_angle=stand_angle)], Capsule(radius=radius))


def by_walls(scene, probe, step=0.05, **settings):
    probe = PROBES.get(probe, probe)
    scene = probe.with_settings(scene, settings)
    return [each for each in audit(scene, World(scene), probe, step).findings if each.place == "wall"]


@pytest.mark.parametrize("batched", [False, True])
@pytest.mark.parametrize(("wall", "floor", "side"), list(product((55, 85, 89.5), (-20, 0, 20), (-1, 1))))
def test_a_probe_without_the_last_two_steps_loses_the_floor_and_nothing_else(wall, floor, side, batched):
    scene, probe = corner(wall, floor, side, stand_angle=50), Probe("three", "", three_steps, batched=batched)
    [lost] = audit(scene, World(scene), probe, 0.02).findings
    assert (lost.kind, lost.title, lost.collider) == ("floor-lost", "Misses the ground by a wall", "room")
    assert lost.contact.y == approx(side * lost.contact.x * math.tan(math.radians(wall)))
    assert lost.explanation.startswith("The floor is within its reach")
    assert by_walls(scene, "near-far") == by_walls(scene, "exact") == []


@pytest.mark.parametrize("reach", [0.05, 0.2, 0.5])
def test_the_fault_runs_from_the_floor_up_to_the_reach_and_no_further(reach):
    [lost] = by_walls(corner(), "sphere", 0.01, reach=reach)
    assert sorted((lost.start.y, lost.end.y)) == approx([0, reach], abs=0.0125)
    assert lost.positions[:, 1].max() < reach


@pytest.mark.parametrize("step", [0.3, 50])
def test_several_heights_are_tried_whatever_the_step(step):
    [lost] = by_walls(corner(), "sphere", step)
    assert len(lost.positions) >= 5


def test_a_level_in_pixels_is_judged_alike():
    scene = replace(corner(radius=0.25), units=Units(32, True))
    [lost] = by_walls(scene, "sphere", reach=0.25)
    assert f"at distance {lost.worst.y * 32:.2f}".rstrip("0.") in lost.expected
    assert " px" in lost.expected


def test_without_the_last_step_it_sinks_into_a_sloping_floor_by_the_formula():
    probe = Probe("four", "", four_steps)
    [sinks] = by_walls(corner(floor=30), probe)
    assert (sinks.kind, sinks.amount) == ("sinks", approx(0.5 / math.cos(math.radians(30)) - 0.5))
    assert by_walls(corner(floor=0), probe) == []


def test_a_probe_that_stands_on_the_wall_hovers_above_the_floor():
    def clinging(world, capsule, reach):
        ground = PROBES["near-far"].function(world, capsule, reach)
        return Ground("ground", "", 0.0) if ground.grounded else ground

    [hovers] = by_walls(corner(), Probe("clinging", "", clinging), 0.01)
    assert (hovers.kind, hovers.amount) == ("hovers", approx(0.5, abs=0.0125))


@pytest.mark.parametrize("floor", [-40, 0, 40])
@pytest.mark.parametrize("probe", ["ray", "foot-circle"])
def test_a_reach_that_is_merely_short_loses_no_floor(probe, floor):
    assert "floor-lost" not in {each.kind for each in by_walls(corner(floor=floor), probe, 0.01, reach=0.2)}


def test_a_box_and_godots_snap_are_not_asked_to_look_past_a_wall():
    assert by_walls(replace(corner(), capsule=Capsule(shape="box", size=(1, 2))), "box-cast") == []
    assert by_walls(replace(corner(), units=Units(32, True)), "godot4", floor_snap_length=0.5) == []


def test_sphere_cast_all_finds_the_floor_only_if_it_is_another_collider():
    apart = Scene([line("floor", (-4, 0), (4, 0)), solid("wall", (0, 0), (0.3, 3), (2, 3), (2, 0))])
    assert by_walls(apart, "sphere-all") == []
    assert [each.kind for each in by_walls(corner(), "sphere-all")] == ["floor-lost"]


def test_its_pinned_check_fails_until_the_probe_finds_the_floor():
    scene = corner(floor=10)
    world, [lost] = World(scene), by_walls(scene, "sphere")
    check = pinned(world, run_in_scene(scene, world, PROBES["sphere"], scene.capsule.at(lost.worst)))
    results = [
        results_of(replace(scene, checks=(check,)), world, PROBES[name]) for name in ("sphere", "near-far")
    ]
    assert [result.passed for [result] in results] == [False, True]


def test_a_thinner_sphere_finds_the_floor_but_sinks_further_and_a_shorter_reach_does_neither():
    probe = PROBES["sphere-shrunk"]
    scene = probe.with_settings(corner(), {"shrink": 0.01})
    found = audit(scene, World(scene), probe, 0.05)
    fixes, no_fixes = advice_for(found)
    tried = [*fixes, *(fix for each in no_fixes for fix in each.refused)]
    [cure] = [each for each in tried if "floor-lost" in each.cleared_kinds]
    assert (cure.change.setting, cure.does_harm) == ("shrink", True)
    assert "sinks" in cure.broken_kinds


def test_a_sinking_that_was_accepted_on_a_slope_stays_accepted_beside_the_one_at_its_wall():
    scene = corner(floor=30)
    found = audit(scene, World(scene), PROBES["ray"], 0.01)
    [on_the_slope] = [each for each in found.findings if (each.kind, each.place) == ("sinks", "slope")]
    marked = with_accepted_marked(found, accept((), found, [on_the_slope])).findings
    assert on_the_slope.end == approx(
        (-0.5 * math.tan(math.radians(27.5)) * math.cos(math.pi / 6) - 0.25, -0.197), abs=0.011
    )
    assert {each.place: each.accepted for each in marked if each.kind == "sinks"} == {
        "slope": True,
        "wall": False,
    }


def test_the_sound_probes_are_clean_at_random_walls_with_kerbs_and_gaps():
    rng = random.Random(3)
    for _ in range(25):
        radius, side = rng.choice((0.1, 0.5, 2)), rng.choice((-1, 1))
        scene = corner(rng.uniform(52, 89.9), rng.uniform(-45, 45), side, radius, 50)
        x, y = -side * rng.uniform(0, 1.5) * radius, rng.uniform(-1, 0.6) * radius
        kerb = solid("kerb", (x, y), (x + 0.2 * radius, y + rng.uniform(-0.2, 0.2) * radius), (x, y - radius))
        scene = replace(scene, colliders=(*scene.colliders, kerb))
        assert by_walls(scene, "near-far", radius / 20) == by_walls(scene, "exact", radius / 5) == []
