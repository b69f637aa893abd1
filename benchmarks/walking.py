"""Walks with `godot4`: of 1 km with the search for its fixes, and among platforms."""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.levels import crossings, hills
from benchmarks.timing import Figure, best_of, seconds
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


def _setup_in(level: Scene) -> Setup:
    body = Capsule(Vec2(1, 5), shape="box", size=Vec2(20 * _PIXEL, 30 * _PIXEL))
    scene = replace(level, capsule=body, units=Units(32), probe="godot4", controller="godot4")
    return Setup(scene, World(scene), PROBES["godot4"])


def _walk_and_search(level: Scene) -> tuple[float, float]:
    began = time.process_time()
    found = walk(_setup_in(level))
    walked = time.process_time()
    advice_for(found)
    return walked - began, time.process_time() - walked


def measure() -> Iterator[Figure]:
    _walk_and_search(tiled_slopes(20))  # What a walk needs is loaded.
    for name, level in (("hills", hills(2000)), ("tiled slopes", tiled_slopes(1000))):
        walked, searched = _walk_and_search(level)
        yield Figure(f"A walk of 1 km of {name}", "s", walked)
        yield Figure("The search for its fixes", "s", searched)


def measure_rides() -> Iterator[Figure]:
    few, many, recorded = (partial(walk, _setup_in(crossings(*each))) for each in ((3,), (30,), (3, 500)))
    taken = best_of(2, few)
    yield Figure("A walk that rides 3 platforms", "s", taken)
    yield Figure("One that rides 30, in walks of 3", "", seconds(many) / taken)
    yield Figure("One with 500 keys in each motion, in walks with 3", "", seconds(recorded) / taken)
