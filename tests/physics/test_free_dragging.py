import math
import random

import pytest
import shapely
from pytest import approx

from probe_studio import Capsule, Vec2
from probe_studio.physics.dragging import dragged_to
from tests.support.building import FLOOR, FLOOR_AND_WALL, line, rest_on_slope, slope, solid, world_of
from tests.support.oracle import shape_of
from tests.support.terrain import random_terrain

NEAR, STEP = 0.1, 0.01
SLOP = 1e-5


def dragged(colliders, start, target):
    return dragged_to(world_of(*colliders).geometry, Capsule(start), Vec2(*target), NEAR, STEP)


@pytest.mark.parametrize("degrees", [0, 30, -60])
def test_the_body_is_free_above_the_ground_and_settles_when_near_it_or_pushed_into_it(degrees):
    rest = Vec2(*rest_on_slope(degrees))
    assert dragged([slope(degrees)], (0, 5), rest + (0, NEAR * 1.1)) is None
    assert dragged([slope(degrees)], (0, 5), rest + (0, NEAR * 0.9)) == approx(rest)
    assert dragged([slope(degrees)], (0, 5), rest - (0, 0.3)) == approx(rest)


def test_past_a_ledge_it_settles_on_the_corner_and_further_out_it_is_free():
    assert dragged([FLOOR], (2, 0), (3.3, -0.05)) == approx((3.3, -0.1))  # A 3-4-5 triangle.
    assert dragged([FLOOR], (2, 0), (3.6, -0.05)) is None


def test_deep_inside_a_solid_it_comes_out_on_top():
    assert dragged([solid("block", (-9, -9), (9, -9), (9, 0), (-9, 0))], (0, 0), (1, -5)) == approx((1, 0))


def test_it_is_dragged_up_through_a_one_way_plank_and_settles_on_it():
    planked = [FLOOR, line("plank", (-2, 1), (2, 1), one_way=True)]
    assert dragged(planked, (0, 0), (0, 0.2)) is None
    assert dragged(planked, (0, 0), (0, 1.05)) == approx((0, 1))


@pytest.mark.parametrize("side", [-1, 1])
def test_pushed_into_an_upright_wall_it_stays_against_it_at_the_pointers_height(side):
    block = solid("block", (side, 0), (side * 4, 0), (side * 4, 9), (side, 9))
    assert dragged([FLOOR, block], (0, 0), (side * 2, 1.5)) == approx((side * 0.5, 1.5))


@pytest.mark.parametrize("side", [-1, 1])
@pytest.mark.parametrize(("push", "lift"), [(0.1, 0.05), (0.4, 0.2), (0.8, 0.3)])
def test_pushed_along_a_floor_into_a_leaning_wall_it_rides_up_by_half_the_push_and_no_more_than_a_bit(
    side, push, lift
):
    lean = 1 / math.tan(math.radians(85))
    room, corner = (
        line("room", (-3 * side, 0), (0, 0), (3 * lean * side, 3)),
        -0.5 * math.tan(math.radians(42.5)),
    )
    ridden = dragged([room], (-side, 0), (side * (corner + push), 0))
    assert ridden == approx((side * (corner + lift * lean), lift), abs=SLOP)


def test_under_a_low_roof_it_stays_on_the_floor():
    assert dragged([FLOOR_AND_WALL, line("roof", (-3, 2.1), (3, 2.1))], (0, 0), (1.2, 0)).y == approx(0)


def test_pulled_well_away_from_a_wall_it_lets_go():
    assert dragged([FLOOR_AND_WALL], (0.55, 0.1033), (0.1, 1)) is None


@pytest.mark.parametrize("x", [-0.08, -0.013, 0, 0.004, 0.08])
def test_pushed_down_into_a_wedge_it_touches_both_sides(x):
    pit = line("pit", (-1, 3), (0, 0), (1, 3), stand_angle=60)
    wedged = 0.5 * math.sqrt(10) - 0.5  # The centre is r / sin(half the opening) above the point.
    assert dragged([pit], (0, 4), (x, wedged - 0.2)) == approx((0, wedged), abs=SLOP)


@pytest.mark.parametrize("seed", range(12))
def test_wherever_it_settles_it_touches_the_level_and_is_not_inside_it(seed):
    rng = random.Random(seed)
    colliders = random_terrain(rng, 0.5)
    geometry, level = world_of(*colliders).geometry, shapely.GeometryCollection([*map(shape_of, colliders)])
    corners = [Vec2(*point) for each in colliders for point in each.points.tolist()]
    capsule, gaps = Capsule((0, 0)), []
    for _ in range(60):
        target = rng.choice(corners) + (rng.uniform(-0.6, 0.6), rng.uniform(-0.6, 0.6))
        if settled := dragged_to(geometry, capsule, target, NEAR, STEP):
            capsule = capsule.at(settled)
            gaps.append(level.distance(shapely.MultiPoint(capsule.centres)) - 0.5)
    assert -SLOP < min(gaps) <= max(gaps) < STEP + SLOP


def test_a_head_that_lies_on_a_level_shelf_keeps_the_feet_from_sliding_down_a_wall():
    rest = Vec2(*rest_on_slope(85))
    shelf = line("shelf", rest + (-0.05, 1.5), rest + (0.05, 1.5))  # It is just under the upper sphere.
    geometry, body = world_of(slope(85), shelf).geometry, Capsule(rest, spheres=(0.5, 2.0))
    assert dragged_to(geometry, body, rest, NEAR, STEP) == approx(rest)


def test_a_stack_with_gaps_between_its_spheres_settles_inside_nothing():
    rng, settled = random.Random(6), 0
    for _ in range(40):
        colliders, width = random_terrain(rng, 0.5), rng.uniform(0.2, 2)
        geometry, shapes = world_of(*colliders).geometry, [shape_of(each) for each in colliders]
        body = Capsule().reshaped("spheres", width, width * rng.uniform(3, 5))
        for _ in range(15):
            corner = rng.choice(colliders).vertex(rng.randrange(99))
            target = corner + Vec2(rng.uniform(-1, 1), rng.uniform(-3, 1)) * width
            if rest := dragged_to(geometry, body, target, NEAR, STEP):
                body, settled = body.at(rest), settled + 1
                assert shapely.distance(shapely.MultiPoint(body.centres), shapes).min() > body.radius - SLOP
    assert settled > 100
