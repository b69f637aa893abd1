import math

import pytest
from pytest import approx

from probe_studio import World
from tests.support.building import FLOOR, FLOOR_AND_WALL, WALL, line, solid, world_of
from tests.support.vectors import scenes_and_cases

DOWN = (0, -1)
SQUARE = [(0, 0), (2, 0), (2, 2), (0, 2)]


@pytest.mark.parametrize(("scene", "cases"), scenes_and_cases("physx-casts.json"))
def test_casts_agree_with_physx(scene, cases):
    world = World(scene)
    for case in cases:
        origin, direction, expected = case["origin"], case["direction"], case["hit"]
        is_ray = case["kind"] == "ray"
        hit = (
            world.raycast(origin, direction)
            if is_ray
            else world.sphere_cast(origin, case["radius"], direction)
        )
        assert (hit is None) == (expected is None), case
        if hit:
            assert [*hit.point, *hit.normal, hit.distance] == approx(
                [*expected["point"], *expected["normal"], expected["distance"]], abs=1e-4
            ), case
            assert hit.collider.name == expected["collider"]


def test_an_open_line_faces_the_caster_from_either_side():
    world = world_of(FLOOR)
    assert world.raycast((0, 2), (0, -5))[:3] == ((0, 0), (0, 1), 2)
    assert world.raycast((0, -3), (0, 1))[:3] == ((0, 0), (0, -1), 3)


@pytest.mark.parametrize("winding", [1, -1])
def test_a_ray_hits_a_solid_only_on_its_way_in(winding):
    world = world_of(solid("box", *SQUARE[::winding]))
    assert world.raycast((1, 5), DOWN)[:3] == ((1, 2), (0, 1), 3)
    assert world.raycast((1, 1), DOWN) is None


def test_at_a_corner_the_normal_runs_to_the_centre_of_the_sphere():
    hit = world_of(line("ledge", (-4, 0), (0, 0))).sphere_cast((0.3, 2), 0.5, DOWN)
    assert [*hit.point, *hit.normal, hit.distance] == approx([0, 0, 0.6, 0.8, 1.6])


def test_a_sphere_skips_the_whole_of_a_collider_that_it_starts_inside():
    world = world_of(FLOOR_AND_WALL, line("cellar", (-4, -4), (4, -4)))
    assert world.sphere_cast((0.8, 2), 0.5, DOWN).collider.name == "cellar"
    assert world_of(solid("box", *SQUARE)).sphere_cast((1, 1), 0.1, DOWN) is None


def test_a_sphere_that_starts_touching_is_stopped_only_if_it_heads_in():
    world = world_of(FLOOR)
    assert world.sphere_cast((0, 0.5), 0.5, DOWN).distance == 0
    assert world.sphere_cast((0, 0.5), 0.5, (1, 0)) is None
    assert world.sphere_cast((0, 0.5), 0.5, (0, 1)) is None


def test_a_cast_stops_at_its_limit():
    world = world_of(FLOOR)
    assert world.raycast((0, 2), DOWN, 2).distance == 2
    assert world.raycast((0, 2), DOWN, 1.999) is None
    assert world.sphere_cast((0, 2), 0.5, DOWN, 1.499) is None
    assert world.sphere_cast_all((0, 2), 0.5, DOWN, 1.499) == []


def test_sphere_cast_all_gives_one_hit_a_collider_nearest_first():
    assert [hit.collider.name for hit in world_of(FLOOR, WALL).sphere_cast_all((0.55, 2), 0.5, DOWN)] == [
        "wall",
        "floor",
    ]
    [only] = world_of(FLOOR_AND_WALL).sphere_cast_all((0.55, 2), 0.5, DOWN)
    assert math.degrees(math.acos(only.normal.y)) == approx(85, abs=0.01)


def test_a_one_way_collider_stops_only_what_comes_down_on_it():
    world = world_of(
        line("shelf", (-1, 0), (1, 0), one_way=True),
        solid("box", *[(x + 5, y) for x, y in SQUARE], one_way=True),
    )
    assert world.raycast((0, 1), DOWN).distance == 1
    assert world.sphere_cast((6, 4), 0.5, DOWN).distance == 1.5
    assert world.raycast((0, -1), (0, 1)) is None
    assert world.sphere_cast((6, -2), 0.5, (0, 1)) is None
    assert world.sphere_cast((3, 1), 0.5, (1, -0.01)) is None


def test_an_outline_that_crosses_itself_is_solid_in_both_lobes():
    world = world_of(solid("bow", (0, 0), (4, 2), (4, 0), (0, 2)))
    assert world.raycast((1, 5), DOWN).point == approx((1, 1.5))
    assert world.raycast((3, 5), DOWN).point == approx((3, 1.5))


def test_an_empty_world_has_nothing_to_find():
    world = world_of()
    assert world.raycast((0, 0), DOWN) is None
    assert world.sphere_cast_all((0, 0), 1, DOWN) == []
    assert world.overlap((0, 0), 1) == []
    assert world.closest_point((0, 0)) is None


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (((0, 0), 1, (0, 0)), "direction"),
        (((math.nan, 0), 1, DOWN), "finite"),
        (((0, 0), -1, DOWN), "radius"),
        (((0, 0), 1, DOWN, -1), "max_distance"),
    ],
)
def test_a_senseless_cast_names_its_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        world_of(FLOOR).sphere_cast(*arguments)


@pytest.mark.parametrize(
    "cast", [(("0", 2), 0.5, (0, -1)), ((0, 2), "0.5", (0, -1)), ((0, 2), 0.5, (0, -1), None)]
)
def test_a_cast_takes_only_numbers(cast):
    with pytest.raises(TypeError, match=r"str|NoneType"):
        world_of(FLOOR).sphere_cast(*cast)
