import math
import random

from pytest import approx

from probe_studio import Capsule
from probe_studio.audit.judge import find_faults, find_truth
from probe_studio.probes.catalogue import PROBES
from probe_studio.probes.ground import Ground
from probe_studio.probes.probe import run_probe
from tests.support import oracle
from tests.support.building import FLOOR, FLOOR_AND_WALL, line, rest_on_slope, run, slope, world_of
from tests.support.terrain import random_terrain


def faults(probe, colliders, at, answer=None):
    world, result = world_of(*colliders), run(probe, colliders, at)
    result = result._replace(ground=answer or result.ground)
    return [fault[:2] for fault in find_faults(world, result, find_truth(world, result.capsule))]


def test_a_ray_sinks_by_the_amount_of_the_formula():
    assert faults("ray", [slope(45)], rest_on_slope(45)) == [("sinks", approx(0.5 * (math.sqrt(2) - 1)))]


def test_a_blended_normal_is_off_by_its_tilt():
    step = line("step", (-4, 0), (0, 0), (0, -2))
    assert faults("sphere", [step], (0.3, -0.1)) == [("wrong-normal", approx(math.degrees(math.asin(0.6))))]
    assert faults("ray", [step], (0.3, -0.1)) == []  # At a ledge either verdict will do.


def test_ground_in_mid_air_or_on_a_lone_wall_is_false():
    grounded = Ground("ground", "")
    assert faults("ray", [FLOOR], (0, 2), grounded) == [("false-ground", 0)]
    assert faults("ray", [slope(85)], rest_on_slope(85), grounded) == [("false-ground", 0)]


def test_a_clamp_that_would_lift_the_body_hovers():
    assert faults("ray", [FLOOR], (0, 0), Ground("ground", "", -0.003)) == [("hovers", approx(0.003))]


def test_on_a_leaning_wall_the_floor_within_reach_must_be_found():
    assert faults("ray", [FLOOR_AND_WALL], (0.55, 0.1033), Ground("ground", "")) == []
    assert faults("ray", [FLOOR_AND_WALL], (0.55, 0.1033), Ground("air", "")) == [("floor-lost", 0)]


def test_nothing_is_certain_where_the_capsule_does_not_fit():
    for answer in (Ground("ground", ""), Ground("air", "")):
        assert faults("ray", [FLOOR], (0, -0.1), answer) == []


def test_every_probe_is_judged_as_shapely_judges_it():
    rng, found = random.Random(11), set()
    for _ in range(15):
        colliders = random_terrain(rng, 0.5)
        world = world_of(*colliders)
        for spot in oracle.spots_of(colliders, 0.5, rng, 20):
            for name, probe in PROBES.items() if spot.kind != "unsure" else ():
                capsule = Capsule((spot.soles[0], spot.soles[1] + 0.01 * (name == "scc")))
                result = run_probe(probe, world, capsule, {"reach": 0.5})
                kinds = [fault.kind for fault in find_faults(world, result, find_truth(world, capsule))]
                assert kinds == oracle.faults(spot, result.ground), (name, spot)
                found.update(kinds)
    assert found >= {"false-air", "sinks", "wrong-normal"}


def test_a_corner_that_lies_in_the_face_of_a_wall_is_not_judged_as_a_ledge():
    wall, shelf = (
        line("wall", (0, 0), (0.040004, 0.50005)),
        line("shelf", (0.04, 0.5), (1, 0), stand_angle=88),
    )
    world = world_of(wall, shelf, line("floor", (-2, -0.3), (0, -0.3)))
    length = math.hypot(0.04, 0.5)
    capsule = Capsule((0.04 - 0.5 * 0.5 / length, 0.5 * 0.04 / length))
    result = run_probe(PROBES["near-far"], world, capsule, {})
    assert (result.ground.collider.name, find_faults(world, result, find_truth(world, capsule))) == (
        "floor",
        (),
    )
