"""Casts beside pymunk's, and played frames."""

import random
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np
import pymunk

from benchmarks import playing
from benchmarks.timing import Figure, seconds
from probe_studio import Scene, World

_CASTS, _FRAMES, _ROUNDS = 5000, 600, 3


def measure(scene: Scene) -> Iterator[Figure]:
    world, space = World(scene), _space_of(_shuffled_shapes(scene))

    # The same casts for both: half a metre of radius, from about a metre above the ground, 3 m down.
    bounds = world.geometry.bounds
    xs = np.random.default_rng(1).uniform(bounds[:, 0].min() + 1, bounds[:, 2].max() - 1, _CASTS).tolist()
    origins = [(x, hit.point.y + 2) for x in xs if (hit := world.raycast((x, 1e4), (0, -1)))]
    ends, anything = [(x, y - 3) for x, y in origins], pymunk.ShapeFilter()
    ours, theirs = world.sphere_cast, space.segment_query_first
    casts = list(zip(origins, ends, strict=True))
    works: dict[str, tuple[Callable[[], object], int]] = {
        "One sphere cast": (lambda: _drain(ours(at, 0.5, (0, -1), 3) for at, _ in casts), len(casts)),
        "pymunk's `segment_query_first`": (
            lambda: _drain(theirs(at, to, 0.5, anything) for at, to in casts),
            len(casts),
        ),
    }
    for name, setup in playing.setups_in(scene).items():
        works[f"A played frame, with its events: {name}"] = partial(playing.play, setup, _FRAMES), _FRAMES
    # In turns, so that a machine whose speed drifts treats all alike.
    rounds = [{name: seconds(work) / count for name, (work, count) in works.items()} for _ in range(_ROUNDS)]
    for name in works:
        yield Figure(name, "µs", min(each[name] for each in rounds))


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
