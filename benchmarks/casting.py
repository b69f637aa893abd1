"""Casts, played frames and loading, beside pymunk."""

import random
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np
import pymunk

from benchmarks import playing
from benchmarks.timing import PEAK_MEMORY, best_of, seconds
from probe_studio import Scene, World, load_scene, save_scene

_CASTS, _FRAMES, _ROUNDS = 5000, 1200, 5
_WEIGHED_UP_TO = 1000  # Shapes. Weighing a run is slow, and its memory does not depend on the level.
_PEAK = f"""{PEAK_MEMORY}
import probe_studio as ps
ps.World(ps.Scene())
before = peak()
world = ps.World(ps.load_scene(sys.argv[1]))
print(before, peak())
"""


def measure(scene: Scene) -> dict[str, float]:
    """Times are in seconds, and memory in bytes."""
    world, shapes, spaces = World(scene), _shuffled_shapes(scene), []
    figures = {"pymunk build": seconds(lambda: spaces.append(_space_of(shapes)))}

    # The same casts for both: half a metre of radius, from about a metre above the ground, 3 m down.
    bounds = world.geometry.bounds
    xs = np.random.default_rng(1).uniform(bounds[:, 0].min() + 1, bounds[:, 2].max() - 1, _CASTS).tolist()
    origins = [(x, hit.point.y + 2) for x in xs if (hit := world.raycast((x, 1e4), (0, -1)))]
    ends, anything = [(x, y - 3) for x, y in origins], pymunk.ShapeFilter()
    ours, theirs = world.sphere_cast, spaces[0].segment_query_first
    casts = list(zip(origins, ends, strict=True))
    works: dict[str, tuple[Callable[[], object], int]] = {
        "cast": (lambda: _drain(ours(at, 0.5, (0, -1), 3) for at, _ in casts), len(casts)),
        "pymunk cast": (lambda: _drain(theirs(at, to, 0.5, anything) for at, to in casts), len(casts)),
    }
    setups = playing.setups_in(scene)
    for name, setup in setups.items():
        works[f"{name} frame"] = partial(playing.play, setup, _FRAMES), _FRAMES
    # In turns, so that a machine whose speed drifts treats all alike.
    rounds = [{name: seconds(work) / count for name, (work, count) in works.items()} for _ in range(_ROUNDS)]
    figures |= {name: min(each[name] for each in rounds) for name in works}
    for name in setups:
        figures[f"{name} casts"] = figures[f"{name} frame"] / figures["pymunk cast"]
    if len(shapes) <= _WEIGHED_UP_TO:
        for name in playing.WEIGHED:
            figures[f"{name} memory"] = playing.memory_of_ten_minutes(setups[name])
    return figures


def measure_loading(scene: Scene) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        save_scene(scene, path := Path(folder, "level.json"))
        figures = {"load": best_of(3, lambda: World(load_scene(path)))}
        if sys.platform == "linux":
            before, after = map(int, subprocess.check_output([sys.executable, "-c", _PEAK, path]).split())
            figures["memory"], figures["added memory"] = after * 1024, (after - before) * 1024
    return figures


def _drain(results: Iterable[object]) -> None:
    deque(results, maxlen=0)


def _shuffled_shapes(scene: Scene) -> list[list[tuple[float, float]]]:
    """In their own order, segments would give pymunk a badly balanced tree."""
    shapes = []
    for collider in scene.colliders:
        points = [(x, y) for x, y in collider.points.tolist()]
        shapes += [points] if collider.closed else [points[at : at + 2] for at in range(len(points) - 1)]
    random.Random(1).shuffle(shapes)
    return shapes


def _space_of(shapes: list[list[tuple[float, float]]]) -> pymunk.Space:
    space = pymunk.Space()
    body = space.static_body
    space.add(
        *(pymunk.Segment(body, *each, 0) if len(each) == 2 else pymunk.Poly(body, each) for each in shapes)
    )
    return space
