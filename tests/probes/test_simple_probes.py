"""Each of the article's first attempts fails as the article says."""

import math

import pytest
from pytest import approx

import probe_studio as ps
from probe_studio.probes.catalogue import PROBES, probe_warnings
from probe_studio.probes.narration import report
from probe_studio.scene.units import METRES, Units
from tests.support.building import FLOOR, FLOOR_AND_WALL, WALL, line, rest_on_slope, run, slope, world_of

AGAINST_THE_WALL = (0.55, 0.1033)


@pytest.mark.parametrize("degrees", [0, 20, 45, 55])
def test_a_ray_would_sink_the_body_into_a_slope_and_a_sphere_would_not(degrees):
    pose = [slope(degrees)], rest_on_slope(degrees)
    sunk = 0.5 * (1 / math.cos(math.radians(degrees)) - 1)
    assert run("ray", *pose).ground.distance == approx(sunk)
    assert run("sphere-shrunk", *pose, shrink=0.3).ground.distance == approx(0.3 * sunk)
    assert run("sphere", *pose).ground.distance == approx(0)


def test_at_an_edge_the_ray_finds_nothing_and_the_sphere_a_normal_of_neither_face():
    pose = [line("step", (-4, 0), (0, 0), (0, -2))], (0.3, -0.1)
    assert run("ray", *pose).ground.state == "air"
    assert run("sphere", *pose).ground.normal == approx((0.6, 0.8))


def test_a_wall_hides_the_floor_from_one_sphere():
    assert run("sphere", [FLOOR, WALL], AGAINST_THE_WALL).ground.state == "steep"


def test_sphere_all_finds_the_floor_only_if_it_is_another_collider():
    assert run("sphere-all", [FLOOR, WALL], AGAINST_THE_WALL).ground.distance == approx(0.1033)
    assert run("sphere-all", [FLOOR_AND_WALL], AGAINST_THE_WALL).ground.state == "steep"


def test_a_smaller_radius_helps_only_if_it_is_small_enough():
    assert run("sphere-shrunk", [FLOOR_AND_WALL], AGAINST_THE_WALL).ground.distance == approx(0.1033)
    assert run("sphere-shrunk", [FLOOR_AND_WALL], AGAINST_THE_WALL, shrink=0.01).ground.state == "steep"


@pytest.mark.parametrize(
    "probe", [name for name in PROBES if name not in ("foot-circle", "overlap-box", "godot4", "ground-check")]
)
def test_every_probe_with_a_normal_keeps_to_the_stand_angle_and_the_reach(probe):
    x, y = rest_on_slope(30)
    assert run(probe, [slope(30, stand_angle=31)], (x, y + 0.01), reach=0.5).ground.grounded
    assert run(probe, [slope(30, stand_angle=29)], (x, y + 0.01)).ground.state == "steep"
    assert run(probe, [FLOOR], (0, 0.3), reach=0.31).ground.grounded
    assert run(probe, [FLOOR], (0, 0.3), reach=0.28).ground.state == "air"
    assert run(probe, [], (0, 0)).ground[2:] == (None, None, None, None)


def test_a_cast_that_starts_inside_says_what_it_skipped():
    sunk = run("sphere", [FLOOR], (0, -0.2))
    assert "starts inside 'floor'" in sunk.ground.reason
    assert "Starts inside 'floor' and skips it, by the 3D rule. Missed." in report(
        sunk, METRES, world_of(FLOOR).geometry
    )


def test_the_trace_is_told_in_the_units_of_the_game():
    assert "Hit 'floor' at (32.000, 0.000) after 64.00 px" in report(
        run("ray", [FLOOR], (1, 1.5)), Units(32, True), world_of(FLOOR).geometry
    )


def test_find_ground_takes_parameters_and_refuses_wrong_ones():
    world, capsule = world_of(FLOOR), ps.Capsule((0, 1))
    assert ps.find_ground(world, capsule, reach=2).distance == approx(1)
    with pytest.raises(ValueError, match='did you mean "near-far"'):
        ps.find_ground(world, capsule, "near-fra")
    with pytest.raises(ValueError, match="no parameter"):
        ps.find_ground(world, capsule, "ray", lift=1)
    with pytest.raises(ValueError, match="reach is -1"):
        ps.find_ground(world, capsule, reach=-1)


def test_unusable_settings_in_a_scene_are_each_warned_of():
    scene = ps.Scene(probe="rey", probe_settings={"ray": {"reach": -1, "lift": 1}, "scc": {"skin": 0.02}})
    assert [warning.split(":")[0] for warning in probe_warnings(scene)] == [
        "probe",
        *["probe_settings.ray"] * 2,
    ]
