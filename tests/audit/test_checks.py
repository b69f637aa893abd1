import math

import pytest

from probe_studio import Capsule, Scene, Vec2, World
from probe_studio.audit.checks.pinning import pinned
from probe_studio.probes.catalogue import PROBES, run_in_scene
from probe_studio.scene.model import Check
from probe_studio.scene.units import METRES
from tests.support.building import line
from tests.support.playing import run_check

HILL = Scene([line("hill", (-4, 0), (0, 0), (2, -2))])
WORLD = World(HILL)


def result(expect, probe="near-far", at=(-2, 0.25), **more):
    return run_check(HILL, WORLD, Check(at, expect, **more), PROBES[probe])


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("grounded", True, False),
        ("state", "ground", "ledge"),
        ("collider", "hill", None),
        ("distance", 0.2515, 0.2525),
        ("point", Vec2(-2, 0), Vec2(-2, 0.003)),
        ("normal", (Vec2(1, 1), Vec2(0.01, 1)), (Vec2(0.02, 1),)),
        ("tilt", 0.9, 1.1),
    ],
)
def test_each_expectation_can_pass_and_can_fail(name, right, wrong):
    assert result({name: right}).passed
    [failure] = result({name: wrong}).failures(METRES)
    assert failure.startswith(f"{name}: expected")


def test_a_check_that_could_not_fail_fails():
    assert "expects nothing" in result({}).problem
    assert '"grouned" cannot be expected' in result({"grounded": True, "grouned": False}).problem
    assert "gives none" in result({"distance": 0}, "foot-circle", (-2, 0)).problem
    assert result({"grounded": True, "distance": 0}, "foot-circle", (-2, 0)).passed
    assert not result({"distance": 0}, at=(9, 0)).passed


def test_a_distance_is_as_the_named_probe_reports_it():
    assert result({"distance": 0.25}, "scc").passed
    check = Check((-2, 0.25), {"distance": 0.24}, probe="scc")
    assert all(run_check(HILL, WORLD, check, PROBES["ray"], overriding=each).passed for each in (False, True))


def test_a_pinned_fault_fails_until_the_probe_is_right():
    run = run_in_scene(HILL, WORLD, PROBES["scc"], Capsule((0.3, -0.09)))
    check, half = pinned(WORLD, run), round(math.sqrt(0.5), 6)
    assert check.expect == {
        "grounded": True,
        "collider": "hill",
        "distance": 0.01,
        "normal": ((half, half), (0, 1)),
    }
    assert [run_check(HILL, WORLD, check, PROBES[name]).passed for name in ("scc", "sphere", "near-far")] == [
        False,
        False,
        True,
    ]


def test_a_pose_in_the_air_is_pinned_with_the_reach_that_makes_it_so():
    check = pinned(WORLD, run_in_scene(HILL, WORLD, PROBES["foot-circle"], Capsule((-2, 0.3))))
    assert (check.expect, check.reach) == ({"grounded": False}, 0.2)
    assert run_check(HILL, WORLD, check, PROBES["near-far"]).passed
