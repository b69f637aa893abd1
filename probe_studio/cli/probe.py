"""`probe-studio probe`."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from probe_studio.cli.common import checked_run, chosen_probe, open_scene, position_in, print_json_list, warn
from probe_studio.cli.values import Pixels
from probe_studio.common.errors import UserError, located
from probe_studio.common.files import read_text
from probe_studio.common.table import read_points
from probe_studio.physics.hit import Hit
from probe_studio.physics.world import World
from probe_studio.plugins.typed_settings import in_pixels
from probe_studio.probes.narration import report
from probe_studio.probes.probe import REACH, Probe, ProbeRun, run_probe
from probe_studio.scene.limits import checked_point
from probe_studio.scene.model import Scene
from probe_studio.scene.units import METRES
from probe_studio.scene.vector import Vec2


def run(options: Namespace) -> int:
    scene = open_scene(options.scene)
    with chosen_probe(options.probe) as choice:
        runs = _runs(
            options, world := World(scene).at(options.time), *choice.applied_to(scene, options.scene)
        )
    if options.json:
        print_json_list(map(_described, runs))
    else:
        print("\n\n".join(report(each, scene.units, world.geometry) for each in runs))
    return 0


def _runs(options: Namespace, world: World, scene: Scene, probe: Probe) -> list[ProbeRun]:
    positions = _read_positions(options.positions) if options.positions else [position_in(scene, options.at)]
    settings = probe.settings_in(scene)
    units = METRES if options.json and not probe.works_in_pixels else scene.units
    if options.reach is not None:
        settings["reach"] = _reach(options.reach, scene)
        if not any(each.name == "reach" for each in probe.parameters):
            warn(f"--reach is ignored, since the reach of {probe.name} follows from its other settings")
    runs = (run_probe(probe, world, scene.capsule.at(at), settings, units) for at in positions)
    return [checked_run(each, scene.units) for each in runs]


def _reach(given: float | Pixels, scene: Scene) -> float:
    if isinstance(given, Pixels):
        given = given.numbers[0] / in_pixels(scene.units, "--reach").pixels_per_metre
    if problem := REACH.problem_with(given, scene.units):
        raise UserError(problem)
    return given


def _read_positions(path: Path) -> list[Vec2]:
    warnings: list[str] = []
    with located(path):
        points = read_points(read_text(path, warnings))
        positions = [checked_point(point, f"position {number}") for number, point in enumerate(points, 1)]
    for warning in warnings:
        warn(f"{path}: {warning}")
    return positions


def _described(run: ProbeRun) -> dict[str, Any]:
    ground = run.ground
    return {
        "at": run.capsule.position,
        "probe": run.probe.name,
        "grounded": ground.grounded,
        "state": ground.state,
        "distance": ground.distance,
        "point": ground.point,
        "normal": ground.normal,
        "collider": ground.collider and ground.collider.name,
        "reason": ground.reason,
        "hits": {name: hit and _described_hit(hit) for name, hit in run.hits.items()},
        "casts": len(run.casts),
    }


def _described_hit(hit: Hit) -> dict[str, Any]:
    return {"point": hit.point, "normal": hit.normal, "distance": hit.distance, "collider": hit.collider.name}
