"""How probes do along a stretch of ground, with the capsule resting at each point of it."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from probe_studio.audit.judge import FaultKind, find_faults, truth_in
from probe_studio.physics.resting import rest_near
from probe_studio.physics.world import World
from probe_studio.probes.catalogue import run_in_scene
from probe_studio.probes.probe import Probe
from probe_studio.scene.model import Scene
from probe_studio.scene.vector import Vec2, tilt

_EDGE_PRECISION = 2e-6  # Metres. A width is written to a hundredth of a millimetre at the finest.


class ProbeSample(NamedTuple):
    grounded: bool
    # The distance reported at rest, which should be 0. None on a wall, or if not grounded.
    error: float | None
    tilt: float | None
    fault: FaultKind | None


class Sample(NamedTuple):
    position: Vec2
    readings: dict[str, ProbeSample]


class FaultBand(NamedTuple):
    """The capsule's x positions over which a probe has one kind of fault."""

    probe: str
    kind: FaultKind
    left: float
    right: float
    runs_on: bool  # The fault goes on past the sampled ground, so it is wider than this.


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


def find_fault_bands(
    scene: Scene, world: World, probe: Probe, samples: Sequence[Sample], step: float
) -> Iterator[FaultBand]:
    """`samples` run from left to right, `step` apart. A band's edges are found between them by bisection."""

    def faulty_rest(kind: FaultKind, x: float, height: float) -> Vec2 | None:
        rest = rest_near(world.geometry, scene.capsule, Vec2(x, height))
        return rest if rest and _readings(scene, world, [probe], rest)[probe.name].fault == kind else None

    def edge(kind: FaultKind, inside: Vec2, outside: float) -> tuple[float, bool]:
        if faulty_rest(kind, outside, inside.y):
            return outside, True
        while abs(outside - inside.x) > _EDGE_PRECISION:
            middle = (inside.x + outside) / 2
            if rest := faulty_rest(kind, middle, inside.y):
                inside = rest
            else:
                outside = middle
        return inside.x, False

    def fault_and_columns_skipped(place: int) -> tuple[FaultKind | None, int]:
        column = round((samples[place].position.x - samples[0].position.x) / step)
        return samples[place].readings[probe.name].fault, column - place

    for (kind, _), places in groupby(range(len(samples)), fault_and_columns_skipped):
        if kind:
            rests = [samples[place].position for place in places]
            left, open_left = edge(kind, rests[0], rests[0].x - step)
            right, open_right = edge(kind, rests[-1], rests[-1].x + step)
            yield FaultBand(probe.name, kind, left, right, open_left or open_right)


def _readings(scene: Scene, world: World, probes: Sequence[Probe], rest: Vec2) -> dict[str, ProbeSample]:
    resting, readings = truth_in(scene, world, scene.capsule.at(rest)), {}
    on_wall = resting.support is not None and resting.support.spot == "wall"
    for probe in probes:
        skin = probe.skin(scene)
        capsule = scene.capsule.at(rest + (0.0, skin))
        run = run_in_scene(scene, world, probe, capsule)
        faults = find_faults(world, run, truth_in(scene, world, capsule) if skin else resting)
        ground = run.ground
        angle = tilt(ground.normal) if ground.normal and ground.normal.length else None
        error = ground.distance if ground.grounded and not on_wall else None
        readings[probe.name] = ProbeSample(ground.grounded, error, angle, faults[0].kind if faults else None)
    return readings
