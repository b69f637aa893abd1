from pytest import approx

from probe_studio import Capsule, Vec2
from probe_studio.physics.resting import rest_near, rest_towards
from tests.support.building import FLOOR, line, rest_on_slope, slope, solid, world_of


def rest(colliders, x, y):
    return rest_near(world_of(*colliders).geometry, Capsule(), Vec2(x, y))


def test_it_rests_on_a_slope_or_a_corner_from_above_or_below():
    assert rest([slope(40)], 0, 5) == rest([slope(40)], 0, -5) == approx(rest_on_slope(40))
    assert rest([FLOOR], 3.3, 1) == approx((3.3, -0.1))
    assert rest([FLOOR], 3.5, 1) is None


def test_it_takes_the_nearest_storey_that_has_headroom():
    assert rest([FLOOR, line("upstairs", (-3, 2), (3, 2))], 0, 0.9) == (0, 0)
    assert rest([FLOOR, line("upstairs", (-3, 2), (3, 2))], 0, 1.1) == (0, 2)
    assert rest([FLOOR, line("low", (-3, 1.9), (3, 1.9))], 0, 0) == (0, 1.9)


def test_it_never_rests_inside_a_solid():
    assert rest([solid("rock", (-9, -9), (9, -9), (9, 0), (-9, 0))], 0, -9) == (0, 0)


def test_a_one_way_shelf_carries_it_but_takes_no_headroom():
    colliders = [FLOOR, line("shelf", (-3, 1), (3, 1), one_way=True)]
    assert [rest(colliders, 0, y) for y in (0.1, 0.9)] == [(0, 0), (0, 1)]


def test_a_wall_stops_a_capsule_until_its_target_is_near_the_top():
    world = world_of(line("room", (-4, 0), (1, 0), (1, 3), (4, 3)))
    assert rest_towards(world.geometry, Capsule((0, 0)), Vec2(2, 0.2), 0.001) == approx((0.5, 0), abs=1e-3)
    assert rest_towards(world.geometry, Capsule((0, 0)), Vec2(2, 1.5), 0.001) == approx((0.5, 0), abs=1e-3)
    assert rest_towards(world.geometry, Capsule((0, 0)), Vec2(2, 2.7), 0.001) == approx((2, 3))


def test_a_long_hill_does_not_stop_a_capsule():
    world = world_of(line("hill", (-4, 0), (0, 0), (10, 10), (20, 10)))
    assert rest_towards(world.geometry, Capsule((-1, 0)), Vec2(15, 0), 0.001) == approx((15, 10))


def test_there_is_no_rest_past_the_limits_of_the_world():
    world = world_of(line("deep", (-1, -9e6), (1, -9e6)))
    assert rest_near(world.geometry, Capsule(spheres=(2e6,)), Vec2(0, 0)) is None
