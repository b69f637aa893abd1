"""Resting, the judge, the measured overlap and play all agree on whether a body fits."""

import math
from dataclasses import dataclass

import pytest
from pytest import approx

from probe_studio import Capsule, Scene, Vec2, World
from probe_studio.audit.judge import find_truth
from probe_studio.audit.result import standing_subject
from probe_studio.controllers.step import Setup
from probe_studio.physics.clearance import measure_clearance
from probe_studio.physics.resting import rest_near
from probe_studio.probes.catalogue import PROBES
from tests.support.building import FLOOR, line
from tests.support.playing import hold, recorded


@pytest.mark.parametrize(
    ("spheres", "tip", "depth"),
    [
        ((0.5, 1, 1.5), (0.44, 0.75), 0),  # It reaches into the notch between two spheres.
        ((0.5, 1, 1.5), (0.4, 0.75), 0.5 - math.hypot(0.4, 0.25)),
        ((0.5, 1, 1.5), (0.44, 1), 0.06),
        ((0.5, 2.5), (-2, 1.5), 0),  # It passes right between them.
    ],
)
def test_a_shelf_at_the_waist_gets_one_answer(spheres, tip, depth):
    scene = Scene([FLOOR, line("shelf", tip, (3, tip[1]))], Capsule(spheres=spheres))
    world, fits = World(scene), depth == 0
    played = recorded(Setup(scene, world, PROBES["near-far"]), Vec2(0, 0), hold(0, 1)).frames["position"][0]
    assert measure_clearance(world.geometry, scene.capsule).depth == approx(depth)
    assert (rest_near(world.geometry, scene.capsule, Vec2(0, 0)) == (0, 0)) == fits
    assert (not find_truth(world, scene.capsule).overlapped) == fits
    assert (played.tolist() == approx([0, 0], abs=1e-6)) == fits


@dataclass(frozen=True)
class HeavyCapsule(Capsule):
    mass: float = 1.0


@dataclass(frozen=True)
class WindyScene(Scene):
    wind: float = 0.0


def test_a_new_field_of_the_body_or_the_scene_is_copied_and_makes_work_stale():
    assert HeavyCapsule(mass=80).at((1, 0)) == HeavyCapsule((1, 0), mass=80)
    assert HeavyCapsule(mass=80).resized(1).mass == 80
    before, probe = WindyScene(capsule=HeavyCapsule()), PROBES["near-far"]
    for after in (WindyScene(capsule=HeavyCapsule(), wind=1), WindyScene(capsule=HeavyCapsule(mass=2))):
        assert standing_subject(before, probe) != standing_subject(after, probe)
        assert not Setup(before, None, probe).is_like(Setup(after, None, probe))
