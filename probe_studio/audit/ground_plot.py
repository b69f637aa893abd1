"""How probes do along a stretch of ground, with the capsule resting at each point of it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from probe_studio.audit.judge import find_faults, find_truth
from probe_studio.physics.resting import rest_near
from probe_studio.physics.world import World
from probe_studio.probes.catalogue import run_in_scene
from probe_studio.probes.probe import Probe
from probe_studio.scene.model import Scene
from probe_studio.scene.vector import Vec2, tilt


class ProbeSample(NamedTuple):
    grounded: bool
    error: (
        float | None
    )  # The distance reported at rest, which should be 0. None on a wall, or if not grounded.
    tilt: float | None
    faulty: bool


class Sample(NamedTuple):
    position: Vec2
    readings: dict[str, ProbeSample]


def sample_ground(
    scene: Scene, world: World, probes: Sequence[Probe], left: float, right: float, count: int
) -> Iterator[Sample]:
    """Samples outwards from the capsule, keeping to its storey. Columns with no ground give none."""
    start = scene.capsule.position
    columns = [left + (right - left) * (index + 0.5) / count for index in range(count)]
    heights = {False: start.y, True: start.y}
    for x in sorted(columns, key=lambda x: abs(x - start.x)):
        if rest := rest_near(world.geometry, scene.capsule, Vec2(x, heights[x > start.x])):
            heights[x > start.x] = rest.y
            yield Sample(rest, _readings(scene, world, probes, rest))


def _readings(scene: Scene, world: World, probes: Sequence[Probe], rest: Vec2) -> dict[str, ProbeSample]:
    resting, readings = find_truth(world, scene.capsule.at(rest)), {}
    on_a_wall = resting.support is not None and resting.support.spot == "wall"
    for probe in probes:
        skin = probe.skin(scene)
        capsule = scene.capsule.at(rest + (0.0, skin))
        run = run_in_scene(scene, world, probe, capsule)
        faulty = bool(find_faults(world, run, find_truth(world, capsule) if skin else resting))
        ground = run.ground
        angle = tilt(ground.normal) if ground.normal and ground.normal.length else None
        readings[probe.name] = ProbeSample(
            ground.grounded, ground.distance if ground.grounded and not on_a_wall else None, angle, faulty
        )
    return readings
