import math
import random
from collections import Counter

import numpy as np
import pytest
from pytest import approx

from probe_studio import Capsule, Hit, Vec2
from probe_studio.physics.geometry import Geometry
from probe_studio.probes.catalogue import PROBES
from probe_studio.probes.probe import run_probe
from probe_studio.scene.shape import circle
from probe_studio.tracing.steps import SimulatedContact
from tests.support import oracle
from tests.support.building import (
    FLOOR,
    FLOOR_AND_WALL,
    WALL,
    line,
    rest_on_slope,
    run,
    slope,
    solid,
    world_of,
)
from tests.support.terrain import random_terrain

sound = pytest.mark.parametrize("probe", ["near-far", "exact"])


@pytest.mark.parametrize("radius", [0.05, 0.5, 5])
@pytest.mark.parametrize("origin", [(0, 0), (1e5, -1e5)])
def test_no_fault_on_random_terrain(radius, origin):
    rng, kinds = random.Random(f"{radius}{origin}"), Counter()
    for _ in range(10):
        colliders = random_terrain(rng, radius, origin)
        world = world_of(*colliders)
        for spot in oracle.spots_of(colliders, radius, rng, 30):
            kinds[spot.kind] += 1
            for probe in ("near-far", "exact"):
                result = run_probe(PROBES[probe], world, Capsule(spot.soles, radius), {})
                assert oracle.faults(spot, result.ground) == [], (probe, spot, result.ground.reason)
                assert len(result.casts) <= 8
    assert min(kinds["face"], kinds["crest"], kinds["ledge"]) > 0


def test_never_more_than_eight_casts_even_when_sunk():
    rng = random.Random(7)
    for _ in range(100):
        colliders = random_terrain(rng, 0.5)
        world = world_of(*colliders)
        for x, y in np.concatenate([collider.points for collider in colliders]):
            at = (x + rng.uniform(-0.6, 0.6), y + rng.uniform(-0.6, 0.3))
            assert len(run_probe(PROBES["near-far"], world, Capsule(at), {}).casts) <= 8


class Float32Geometry(Geometry):
    """Rounds what goes into a cast and what comes out, as an engine's float32 interface does."""

    def cast(self, shape, origin, direction, limit):
        hit = super().cast(circle(float(np.float32(shape[1]))), rounded(origin), rounded(direction), limit)
        return hit and Hit(
            rounded(hit.point), rounded(hit.normal), float(np.float32(hit.distance)), hit.collider
        )

    def skipped_by(self, shape, origin):
        return super().skipped_by(circle(float(np.float32(shape.radius))), rounded(origin))


def rounded(pair):
    return Vec2(*np.float32(pair).tolist())


def test_the_float32_tolerances_of_the_docs_hold_100_m_from_the_origin():
    rng = random.Random(8)
    for _ in range(15):
        colliders = random_terrain(rng, 0.5, (100, 100))
        world = world_of()
        world.geometry = Float32Geometry(tuple(colliders))
        for spot in oracle.spots_of(colliders, 0.5, rng, 30):
            result = run_probe(
                PROBES["near-far"], world, Capsule(spot.soles), {"shrink": 2e-5, "ray_offset": 2e-4}
            )
            assert oracle.faults(spot, result.ground) == [], (spot, result.ground.reason)


@sound
@pytest.mark.parametrize("degrees", [*range(-80, 81, 10), 0.001, 58, 79.999])
def test_a_slope_gives_its_normal_and_the_gap_above_it(probe, degrees):
    theta, (x, y) = math.radians(degrees), rest_on_slope(degrees)
    for gap in (0, 0.2, -1e-5, -0.1):
        ground = run(probe, [slope(degrees)], (x, y + gap)).ground
        assert (ground.state, ground.distance) == ("ground", approx(gap, abs=1e-9))
        assert ground.normal == approx((-math.sin(theta), math.cos(theta)))


def test_near_and_far_recover_both_faces_of_a_crest():
    result = run("near-far", [line("hill", (-4, 0), (0, 0), (2, -2))], (0.1, 0.2))
    assert result.hits["primary"].normal == approx((0.2, math.sqrt(0.96)), abs=1e-5)
    assert result.hits["near"].normal == approx((math.sqrt(0.5), math.sqrt(0.5)))
    assert result.hits["far"].normal == result.ground.normal == (0, 1)


@sound
@pytest.mark.parametrize(
    "colliders",
    [
        [FLOOR_AND_WALL],
        [FLOOR, WALL],
        [solid("rock", (-4, 0), (1, 0), (1.2625, 3), (3, 3), (3, -1), (-4, -1))],
        [
            solid("floor", (-4, 0), (4, 0), (4, -1), (-4, -1)),
            solid("wall", (1, 0), (1.2625, 3), (3, 3), (3, 0)),
        ],
    ],
)
def test_the_floor_is_found_beneath_a_wall(probe, colliders):
    ground = run(probe, colliders, (0.55, 0.1033)).ground
    assert (ground.state, ground.distance, ground.normal) == ("ground", approx(0.1033), (0, 1))
    assert ground.point == approx((0.55, 0))


def test_the_reason_gives_the_value_and_the_threshold():
    assert run("near-far", [FLOOR, line("ramp", *WALL.points)], (0.55, 0.1033)).ground.reason == (
        "'ramp' is 85.0°, over its stand angle of 80°: a wall. "
        "Ground found 0.103 m below on 'floor', within the reach of 0.500 m."
    )
    assert "80.01°, over" in run("near-far", [slope(80.01)], rest_on_slope(80.01)).ground.reason


def test_under_a_wall_the_simulated_contact_is_that_of_a_sphere_on_the_sloped_floor():
    theta = math.radians(20)
    colliders = [slope(20), line("wall", (0.45, 0), (0.7125, 3))]
    result = run("near-far", colliders, (0, 0.2))
    [contact] = [step for step in result.steps if isinstance(step, SimulatedContact)]
    assert contact.point == approx((0.5 * math.sin(theta), 0.2 + 0.5 * (1 - math.cos(theta))))
    assert result.ground.distance == approx(0.2 - rest_on_slope(20)[1])
    assert "a wall" in result.ground.reason


@sound
@pytest.mark.parametrize(("left", "right"), [(85, 85), (82, 89), (85, 90), (81, 95)])
def test_two_walls_hold_a_wedged_body(probe, left, right):
    a, b = math.radians(left), math.radians(right)
    pit = line("pit", (-50 * math.cos(a), 50 * math.sin(a)), (0, 0), (50 * math.cos(b), 50 * math.sin(b)))
    x, y = np.linalg.solve([[math.sin(a), math.cos(a)], [-math.sin(b), math.cos(b)]], [0.5, 0.5])
    ground = run(probe, [pit], (x, y - 0.5)).ground
    assert (ground.state, ground.distance) == ("wedged", approx(0, abs=1e-6))


@sound
def test_rock_that_is_touched_above_ice_is_stood_on(probe):
    a, b = math.radians(50), math.radians(70)
    ice = line("ice", (-5 * math.cos(a), -5 * math.sin(a)), (0, 0), stand_angle=45)
    rock = line("rock", (0, 0), (5 * math.cos(b), 5 * math.sin(b)))
    x, y = np.linalg.solve([[-math.sin(a), math.cos(a)], [-math.sin(b), math.cos(b)]], [0.5, 0.5])
    ground = run(probe, [ice, rock], (x, y - 0.5)).ground
    assert (ground.state, ground.collider.name, ground.distance) == ("ground", "rock", approx(0, abs=1e-6))


@sound
def test_a_low_ceiling_of_the_same_collider_does_not_hide_the_floor(probe):
    tunnel = line("tunnel", (-2, 0), (2, 0), (2, 1), (-2, 1))
    assert run(probe, [tunnel], (0, 0)).ground.distance == approx(0)


@sound
def test_a_one_way_shelf_is_stood_on_from_above_and_ignored_on_the_way_through(probe):
    colliders = [FLOOR, line("shelf", (-1, 0.1), (1, 0.1), one_way=True)]
    for height, name in ((0.1, "shelf"), (0.09999, "shelf"), (0, "floor")):
        ground = run(probe, colliders, (0, height)).ground
        assert (ground.collider.name, ground.distance) == (name, approx(0, abs=2e-5))


@sound
def test_a_start_deep_inside_a_solid_is_told(probe):
    ground = run(probe, [solid("rock", (-5, -5), (5, -5), (5, 5), (-5, 5))], (0, 0)).ground
    assert ground.state == "air"
    assert "inside 'rock'" in ground.reason
