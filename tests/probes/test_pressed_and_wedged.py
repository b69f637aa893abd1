"""Feet that are a little inside something, and gaps within a hair of their width."""

import math

import pytest
from pytest import approx

from probe_studio import Capsule, Scene, World
from probe_studio.audit.judge import find_faults, find_truth
from probe_studio.probes.catalogue import PROBES
from probe_studio.probes.probe import run_probe
from tests.support.building import FLOOR, line, solid

both_rules = pytest.mark.parametrize("casts", ["3d", "2d"])
round_feet = pytest.mark.parametrize("shape", ["spheres", "capsule"])
SOUND = [("near-far", "spheres"), ("near-far", "capsule"), ("box-cast", "box"), ("exact", "spheres")]


def probed(probe, colliders, at, casts="3d", shape="spheres"):
    """The answer, and the judge's faults."""
    world, body = World(Scene(tuple(colliders), casts=casts)), Capsule(at).reshaped(shape, 1, 2)
    run = run_probe(PROBES[probe], world, body, {})
    assert len(run.casts) <= 8
    return run.ground, find_faults(world, run, find_truth(world, body))


def step(height, lean=0.0):
    """Something that feet at x = 0 just touch on their right, both apart from the floor and part of it."""
    x = 0.5 * math.tan(math.radians(45 - lean / 2)) if height >= 0.5 else math.sqrt(height - height**2)
    top = (x + height * math.tan(math.radians(lean)), height)
    return [
        [FLOOR, solid("crate", (x, 0), (3, 0), (3, height), top)],
        [solid("floor", (-3, 0), (x, 0), top, (3, height), (3, -1), (-3, -1))],
    ]


@both_rules
@round_feet
@pytest.mark.parametrize("level", [*step(0.2), *step(0.45), *step(0.6), *step(3), *step(3, lean=5)])
@pytest.mark.parametrize("probe", ["near-far", "exact"])
def test_pressed_into_a_crate_or_a_wall_it_finds_the_floor(probe, level, shape, casts):
    for pressed in (5e-5, 1e-3, 0.01, 0.05):
        ground, _ = probed(probe, level, (pressed, 0), casts, shape)
        assert (ground.grounded, ground.distance) == (True, approx(0, abs=2e-3)), pressed
        assert ground.normal == approx((0, 1))


@both_rules
@pytest.mark.parametrize("ceiling", [1.1, 1, 0.9999, 0.99, 0.9])
@pytest.mark.parametrize("sunk", [0, 0.01])
def test_pressed_into_a_ceiling_it_finds_the_floor(ceiling, sunk, casts):
    tunnel = line("tunnel", (-2, 0), (2, 0), (2, ceiling), (-2, ceiling))
    ground, _ = probed("near-far", [tunnel], (0, -sunk), casts)
    assert (ground.state, ground.distance) == ("ground", approx(-sunk))


@both_rules
@pytest.mark.parametrize(("probe", "shape"), [*SOUND, ("exact", "box")])
@pytest.mark.parametrize(
    "shelf",
    [
        line("shelf", (-1, 0.3), (1, 0.3), one_way=True),
        solid("shelf", (-1, -1), (1, -1), (1, 0.3), (-1, 0.3), one_way=True),
        solid("shelf", (-1, -1), (1, -1), (1, 0.8), (-1, 0.8), one_way=True),
    ],
)
def test_a_one_way_top_forgives_a_rounding_error_and_no_more(shelf, probe, shape, casts):
    top = shelf.points[:, 1].max()
    for height, name, distance in (
        (top - 2e-4, "shelf", -2e-4),
        (top - 4e-3, "shelf", -4e-3),
        (0, "floor", 0),
    ):
        ground, _ = probed(probe, [FLOOR, shelf], (0, height), casts, shape)
        assert (ground.state, ground.collider.name) == ("ground", name)
        assert ground.distance == approx(distance, abs=1e-6)


def lips(narrower, one_way=False):
    sides = (-3, narrower / 2 - 0.5), (0.5 - narrower / 2, 3)
    return [solid("lip", (a, -3), (b, -3), (b, 0), (a, 0), one_way=one_way) for a, b in sides]


@both_rules
@pytest.mark.parametrize("probe", ["near-far", "exact"])
@pytest.mark.parametrize("one_way", [False, True])
@pytest.mark.parametrize("narrower", [3e-6, 1e-5, 3e-5, 1e-3, 0.01])
def test_a_gap_that_is_a_hair_narrower_is_a_wedge(narrower, one_way, probe, casts):
    rest = math.sqrt(0.25 - (0.5 - narrower / 2) ** 2) - 0.5
    for above in (0, 0.1, -1e-5):
        ground, faults = probed(probe, lips(narrower, one_way), (0, rest + above), casts)
        assert (ground.state, ground.distance, faults) == ("wedged", approx(above, abs=2e-3), ())
    assert [fault.kind for fault in probed("ray", lips(narrower, one_way), (0, rest))[1]] == ["false-air"]


@pytest.mark.parametrize("probe", ["near-far", "exact"])
@pytest.mark.parametrize("off", [0, 1e-8, 1.5e-6, 3e-6, 1e-5, 1e-3])
def test_a_gap_of_the_same_width_is_none(off, probe):
    ground, faults = probed(probe, lips(0), (off, -0.4))
    assert (ground.grounded, faults) == (False, ())


@both_rules
@pytest.mark.parametrize("probe", ["near-far", "exact"])
def test_walls_that_are_all_but_parallel_are_a_wedge(probe, casts):
    walls = [line("left", (-0.5 + 2e-5, -1), (-0.5 - 2e-5, 1)), line("right", (0.5, -1), (0.5, 1))]
    ground, faults = probed(probe, walls, (0, -0.5), casts)
    assert (ground.state, ground.distance, faults) == ("wedged", approx(0, abs=2e-3), ())
