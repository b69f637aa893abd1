"""Many poses at once get the answers that each gets alone."""

import math
import random
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from pytest import approx

from probe_studio import DOWN, Capsule, Ground, Scene, World
from probe_studio.audit.standing.answers import SMALLEST_BATCH, answers_at, as_row
from probe_studio.physics.rest_poses import find_rest_poses
from probe_studio.probes.catalogue import PROBES
from probe_studio.probes.probe import Probe, run_probe
from tests.support.building import FLOOR, line, world_of
from tests.support.terrain import random_terrain


def together(probe, world, positions, capsule=None, **settings):
    scene = probe.with_settings(Scene(capsule=capsule or Capsule()), settings)
    return answers_at(scene, world, probe, np.array(positions, float), lambda _: None)


def alone(probe, world, positions, capsule=None, **settings):
    body = capsule or Capsule()
    return np.array([as_row(run_probe(probe, world, body.at(at), settings).ground) for at in positions])


@pytest.mark.parametrize("name", PROBES)
def test_resting_lifted_and_sunk_poses_are_answered_as_they_are_alone(name):
    # With this many of each pose, even the rarest way through the probe is taken in a batch.
    copies = SMALLEST_BATCH if PROBES[name].batched else 1
    rng = random.Random(name)
    for _ in range(5):
        colliders = [replace(each, one_way=rng.random() < 0.2) for each in random_terrain(rng, 0.5)]
        world = World(Scene(colliders))
        positions = np.vstack(
            [batch.soles for batch, _ in find_rest_poses(world.geometry, Capsule(), 0.3)]
        ).tolist()
        positions = [(x, y + rng.choice([0, 0, 0.01, 0.3, 0.6, -0.1])) for x, y in positions]
        expected = alone(PROBES[name], world, positions)
        found = together(PROBES[name], world, positions * copies)[: len(positions)]
        assert found == approx(expected, abs=1e-9, nan_ok=True)


def test_a_probe_runs_once_for_each_way_through_it_and_singly_where_it_needs_a_plain_number():
    runs = []

    def probe(world, capsule, reach):
        runs.append(capsule)
        hit = world.raycast(capsule.feet, DOWN)
        if hit is None:
            return Ground("air", "")
        distance = before = hit.distance
        distance -= capsule.radius
        return Ground("ground", f"{before:.2f}", distance if before < 2 else math.sqrt(before))

    positions = [(0, 1)] * 100 + [(50, 1)] * 70 + [(0, 8.5)] * 30
    found = together(Probe("", "", probe, batched=True), world_of(FLOOR), positions)
    assert found[:, :2] == approx(
        np.array([(1, 1)] * 100 + [(0, math.nan)] * 70 + [(1, 3)] * 30), nan_ok=True
    )
    assert len(runs) < 50


QUESTIONS = {
    "identity": lambda left, right: left.collider is right.collider,
    "equality": lambda left, right: left.collider == right.collider,
    "name": lambda left, right: left.collider.name == right.collider.name,
    "quoted": lambda left, right: left.collider.quoted == right.collider.quoted,
    "slope limit": lambda left, right: left.collider.slope_limit == right.collider.slope_limit,
    "set": lambda left, right: len({left.collider, right.collider}) == 1,
    "text": lambda left, right: str(left.collider) == str(right.collider),
}


@pytest.mark.parametrize("batched", [False, True])
@pytest.mark.parametrize("question", QUESTIONS)
def test_a_probe_that_asks_whether_it_straddles_two_colliders_is_answered_rightly(question, batched):
    def probe(world, capsule, reach):
        left, right = (world.raycast(capsule.feet + (side, 0), DOWN) for side in (-0.5, 0.5))
        return Ground("ground" if QUESTIONS[question](left, right) else "air", "")

    world = world_of(line("west", (-9, 0), (0, 0)), line("east", (0, 0), (9, 0), slope_limit=30))
    xs = np.arange(-1.995, 2, 0.01)
    found = together(Probe("", "", probe, batched=batched), world, [(x, 0) for x in xs])
    assert found[:, 0].tolist() == (abs(xs) > 0.5).tolist()


def test_a_probe_that_has_not_opted_in_gets_plain_numbers():
    def probe(world, capsule, reach):
        return Ground("ground" if type(capsule.position.x) is float else "air", "")

    assert together(Probe("", "", probe), world_of(FLOOR), [(0, 0)] * 100)[:, 0].all()


@pytest.mark.parametrize(("name", "radius"), list(product(PROBES, [0.001, 0.05, 5])))
def test_no_setting_within_its_range_makes_a_probe_fail(name, radius):
    probe, capsule = PROBES[name], Capsule(radius=radius)
    corner = [(x * radius, y * radius) for x, y in ((-9, 0), (0, 0), (1, 12), (3, 12))]
    world = world_of(line("corner", *corner))
    positions = [(x * radius, y * radius) for x in (-3, -0.5, 0.3) for y in (0, 8, 13)] * 3
    for parameter in (each for each in probe.parameters if each.kind != "text"):
        for value in (parameter.minimum, parameter.maximum):
            settings = {parameter.name: value}
            expected = alone(probe, world, positions, capsule, **settings)
            assert together(probe, world, positions, capsule, **settings) == approx(expected, nan_ok=True)
