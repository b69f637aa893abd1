"""A walk of 1 km with `godot4`, and the search for its fixes."""

import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.levels import hills
from benchmarks.timing import Figure
from probe_studio import Capsule, Collider, Scene, Vec2, World
from probe_studio.audit.fixes.search import advice_for
from probe_studio.audit.walking.walk import walk
from probe_studio.controllers.step import Setup
from probe_studio.probes.catalogue import PROBES
from probe_studio.scene.units import Units

_PIXEL = 1 / 32


def tiled_slopes(metres: int) -> Scene:
    """Columns a metre wide, with slopes of up to 45° and, now and then, a lip of a quarter of a pixel."""
    random = np.random.default_rng(metres)
    rises = np.repeat(random.choice([0, 0, 0, 0.5, -0.5, 1, -1], metres // 4), 4)
    tops, lips = np.cumsum([0, *rises]), (random.random(metres) < 0.02) * 0.25 * _PIXEL
    columns = [
        [(x, tops[x] + lips[x]), (x + 1, tops[x + 1] + lips[x]), (x + 1, tops[x] - 3), (x, tops[x] - 3)]
        for x in range(metres)
    ]
    return Scene(
        tuple(Collider(f"column {x}", np.array(each), closed=True) for x, each in enumerate(columns))
    )


def _walk_and_search(level: Scene) -> tuple[float, float]:
    body = Capsule(Vec2(1, 5), shape="box", size=Vec2(20 * _PIXEL, 30 * _PIXEL))
    scene = replace(level, capsule=body, units=Units(32), probe="godot4", controller="godot4")
    began = time.process_time()
    found = walk(Setup(scene, World(scene), PROBES["godot4"]))
    walked = time.process_time()
    advice_for(found)
    return walked - began, time.process_time() - walked


def measure() -> Iterator[Figure]:
    _walk_and_search(tiled_slopes(20))  # What a walk needs is loaded.
    for name, level in (("hills", hills(2000)), ("tiled slopes", tiled_slopes(1000))):
        walked, searched = _walk_and_search(level)
        yield Figure(f"A walk of 1 km of {name}", "s", walked)
        yield Figure("The search for its fixes", "s", searched)
