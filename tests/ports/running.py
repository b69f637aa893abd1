"""Runs the GDScript in the real Godot, and the C# under mono with our own casts in place of Unity's."""

import json
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from probe_studio import Scene, World
from probe_studio.physics.world import started_inside
from probe_studio.probes.ports import GODOT_PORT, UNITY_PORT
from probe_studio.scene.shape import circle
from tests.support.installed import run_godot

JOLT = "Jolt Physics"
PHYSICS = (JOLT, "GodotPhysics3D")
_HERE = Path(__file__).parent
_PROJECT = """config_version=5
[physics]
3d/physics_engine="{}"
[debug]
gdscript/warnings/untyped_declaration=2
"""


def in_godot(levels, physics, source=None):
    """For each pose: the answers of the `probe` and the `engine`, and its `colliders` and `microseconds`."""
    data = [
        {"bodies": each.bodies, "origin": each.origin, "poses": [pose.soles for pose in each.poses]}
        for each in levels
    ]
    with TemporaryDirectory() as folder:
        project = Path(folder)
        (project / "project.godot").write_text(_PROJECT.format(physics))
        (project / "levels.json").write_text(json.dumps(data, default=np.ndarray.tolist))
        (project / GODOT_PORT.file.name).write_text(source or GODOT_PORT.file.read_text("utf-8"), "utf-8")
        shutil.copy(_HERE / "measure.gd", project)
        frames = str(2 * len(levels) + 10)  # An error in a script would otherwise leave Godot running.
        ran = run_godot(project, "--fixed-fps", "60", "--quit-after", frames, "--script", "measure.gd")
        assert "SCRIPT ERROR" not in ran.stderr, ran.stderr[:2000]
        return json.loads((project / "answers.json").read_text())


def under_mono(levels, source=None):
    """An answer for each pose. The levels must be extruded ones."""
    with TemporaryDirectory() as folder:
        port, game = Path(folder) / UNITY_PORT.file.name, Path(folder) / "game.exe"
        port.write_text(source or UNITY_PORT.file.read_text("utf-8"), "utf-8")
        subprocess.run(["mcs", f"-out:{game}", port, _HERE / "UnityStub.cs"], check=True, timeout=120)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
        with subprocess.Popen(["mono", game], **pipes) as process:
            return [answer for level in levels for answer in _answers(process, level)]


def _answers(process, level):
    def exchange(*rows):
        print(";".join(" ".join(f"{number:.9g}" for number in row) for row in rows), file=process.stdin)
        word, *numbers = process.stdout.readline().split()
        return word, np.array(numbers, float)

    world = World(Scene(level.section[0]))
    for pose in level.poses:
        word, numbers = exchange(pose.soles)
        while word == "cast":
            word, numbers = exchange(*_hits(world, level, numbers[:3], numbers[3:6], *numbers[6:]))
        yield numbers.tolist() if word == "ground" else None


def _hits(world, level, origin, direction, radius, length):
    """One hit a collider, furthest first. As Unity's reference says, a sphere's overlap is at distance 0."""
    turn = level.section[1]
    start, along = (origin - level.origin) @ turn, direction @ turn
    share = np.hypot(*along[:2])  # Of the cast's length that lies in the section's plane.
    inside = started_inside(world, circle(radius), tuple(start[:2])) if radius else ()
    hits = world.sphere_cast_all(tuple(start[:2]), radius, tuple(along[:2]), length * share) if share else []
    for hit in reversed(hits):
        if hit.collider not in inside:
            distance = hit.distance / share
            point = turn @ (*hit.point, start[2] + along[2] * distance) + level.origin
            yield (*point, *turn @ (*hit.normal, 0), distance)
    yield from [(0, 0, 0, *-direction, 0)] * len(inside)
