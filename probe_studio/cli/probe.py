"""`probe-studio probe`."""

import json
from argparse import Namespace
from pathlib import Path
from typing import Any

from probe_studio.cli.common import answered, chosen_probe, open_scene, warn
from probe_studio.common.errors import located
from probe_studio.common.files import read_text
from probe_studio.common.table import read_points
from probe_studio.physics.hit import Hit
from probe_studio.physics.world import World
from probe_studio.probes.narration import report
from probe_studio.probes.probe import Probe, ProbeRun, run_probe
from probe_studio.scene.limits import checked_point
from probe_studio.scene.model import Scene
from probe_studio.scene.units import METRES
from probe_studio.scene.vector import Vec2


def run(options: Namespace) -> int:
    scene = open_scene(options.scene)
    with chosen_probe(options.probe) as choice:
        runs = _runs(options, world := World(scene), *choice.applied_to(scene, options.scene))
    if options.json:
        print("[\n" + ",\n".join(json.dumps(_described(each)) for each in runs) + "\n]")
    else:
        print("\n\n".join(report(each, METRES, world.geometry) for each in runs))
    return 0


def _runs(options: Namespace, world: World, scene: Scene, probe: Probe) -> list[ProbeRun]:
    at = checked_point(options.at, "--at") if options.at else scene.capsule.position
    positions = _read_positions(options.positions) if options.positions else [at]
    settings = probe.settings_in(scene) | ({} if options.reach is None else {"reach": options.reach})
    units = scene.units if probe.name == "godot4" else METRES  # It computes in the scene's pixels.
    return [answered(run_probe(probe, world, scene.capsule.at(at), settings, units)) for at in positions]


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
