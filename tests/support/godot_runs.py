"""The runs that were measured in Godot 4, as scenes."""

import gzip
import json
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from probe_studio import Capsule, Collider, Scene, Vec2, World
from probe_studio.controllers.controller import BodyState
from probe_studio.controllers.frame import FrameTracer
from probe_studio.controllers.godot4 import CONTROLLER, godot4
from probe_studio.controllers.step import Setup
from probe_studio.probes.catalogue import PROBES
from probe_studio.scene.motion import Motion
from probe_studio.scene.player import Input
from probe_studio.scene.units import Units
from tests.support.playing import recorded


def _read(name):
    packed = (Path(__file__).parents[1] / "vectors" / name).read_bytes()
    return {run["name"]: run for run in json.loads(gzip.decompress(packed))}


RUNS, PLATFORM_RUNS = _read("godot4-runs.json.gz"), _read("godot4-platform-runs.json.gz")


def scene_of(run, scale=32):
    colliders = []
    for each in run["colliders"]:
        points = [(x / scale, -y / scale) for x, y in each["points"]]
        parts = pairwise(points) if each["shape"] == "segments" else [points]
        margin = each.get("one_way_margin", 0) / scale
        settings = {
            "one_way": each["one_way"],
            "one_way_margin": margin,
            "motion": _motion_of(each, run, scale),
        }
        colliders += [Collider(each["name"], part, each["closed"], **settings) for part in parts]
    (x, y), body = run["start"], run["body"]
    capsule = Capsule(
        Vec2(x / scale, -(y + body["height"] / 2) / scale),
        shape="box" if body["shape"] == "rectangle" else "capsule",
        size=Vec2(body["width"] / scale, body["height"] / scale),
    )
    return Scene(colliders, capsule, units=Units(scale, True), probe="godot4")


def rate_of(run):
    return run.get("frame_rate", 60)


def _motion_of(collider, run, scale):
    """Beside a `path`, a collider may have `keys` of a frame, an offset and clockwise degrees."""
    keys = collider.get("keys")
    if path := collider.get("path"):
        keys = [(0, 0, 0, 0), (path["frames"], *path["offset"], 0), (2 * path["frames"], 0, 0, 0)]
    if not keys:
        return None
    x, y = collider.get("pivot", (0, 0))
    return Motion(
        [(frame / rate_of(run), dx / scale, -dy / scale, -degrees) for frame, dx, dy, degrees in keys],
        Vec2(x / scale, -y / scale),
        carries=collider.get("carries", True),
        collision_layer=collider.get("layer", 1),
    )


def replay(run, scale=32, scene=None, *, silent=True):
    """It yields each frame's tracer and state, and the engine's row for it."""
    scene = scene or scene_of(run, scale)
    world, state = World(scene), BodyState(scene.capsule.position)
    settings, rate = settings_of(run, scale), rate_of(run)
    for index, row in enumerate(run["frames"]):
        tracer = FrameTracer(scene, world.at(index / rate), PROBES["godot4"])
        tracer.silent = silent
        pressed, capsule = Input(row[0], bool(row[1])), scene.capsule.at(state.position)
        state = godot4(tracer, capsule, state, pressed, 1 / rate, frame_rate=rate, **settings)
        yield tracer, state, row


def settings_of(run, scale=32):
    lengths = [each.name for each in CONTROLLER.parameters if each.in_pixels]
    return {name: value / scale if name in lengths else value for name, value in run["settings"].items()}


def played(run):
    """The setup, and the recording of the run's inputs."""
    scene = replace(scene_of(run), controller="godot4", controller_settings={"godot4": settings_of(run)})
    setup = Setup(scene, World(scene), PROBES["godot4"])
    inputs = [Input(row[0], bool(row[1])) for row in run["frames"]]
    return setup, recorded(setup, scene.capsule.position, inputs)
