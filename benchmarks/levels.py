"""Seeded levels to measure on."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from probe_studio import Capsule, Collider, Scene, Vec2, World
from probe_studio.physics.resting import rest_near
from probe_studio.scene.motion import Motion


def hills(segments: int, spacing: float = 0.5, a_line: int = 1000) -> Scene:
    """Rolling, slightly rough ground, in lines of so many segments."""
    random = np.random.default_rng(segments)
    xs = np.arange(segments + 1) * spacing
    ys = 2 * np.sin(xs / 7) + 0.6 * np.sin(xs / 1.9 + 1) + random.uniform(-0.05, 0.05, len(xs)) * spacing
    points = np.column_stack([xs, ys]).round(5)
    starts = range(0, segments, a_line)
    return _with_a_capsule([Collider(f"hill {at}", points[at : at + a_line + 1]) for at in starts])


def tiles(count: int) -> Scene:
    """Separate square colliders, four deep, with a step now and then."""
    tops = np.cumsum(np.random.default_rng(count).choice([-1, 0, 1], count // 4, p=[0.08, 0.84, 0.08]))
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    cells = [(x, top - depth) for x, top in enumerate(tops.tolist()) for depth in range(4)]
    return _with_a_capsule([Collider(f"tile {x}, {y}", square + (x, y), closed=True) for x, y in cells])


def pile(count: int) -> Scene:
    """Tilted boxes that overlap one another, in a heap 20 m wide and 10 m high."""
    random, boxes = np.random.default_rng(count), []
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    for number in range(count):
        turned = corners * random.uniform(0.5, 1.5, 2) @ (1, 1j) * np.exp(1j * random.uniform(0, np.pi))
        points = np.column_stack([turned.real, turned.imag]) + random.uniform((0, 0), (20, 10))
        boxes.append(Collider(f"box {number}", points.round(5), closed=True))
    return Scene(boxes, Capsule(Vec2(10, 20)))


def tower(count: int) -> Scene:
    """Slightly tilted platforms in a zigzag. Those of one side are flush, which a search down must pass."""
    slab = np.array([(0, 0), (3, 0.3), (3, 0.6), (0, 0.3)])
    slabs = [slab + (2 * (floor % 2), 3 * floor) for floor in range(count)]
    return Scene(
        [Collider(f"floor {floor}", each.round(5), closed=True) for floor, each in enumerate(slabs)],
        Capsule(Vec2(-2, 0)),
    )


def among_platforms(count: int) -> Scene:
    """One every 5 m over the hills. A jump meets some of them."""
    ground, xs = hills(10 * count), 5 * np.arange(count) + 2
    ys = np.interp(xs, *np.vstack([each.points for each in ground.colliders]).T) + 4.2
    return replace(ground, colliders=[*ground.colliders, *_platforms(np.column_stack([xs, ys]), 3)])


def crossings(count: int, keys: int = 3) -> Scene:
    """Islands, with a platform in each gap. It starts level with the island on its left."""
    island, places = np.array([(0, 0), (3, 0), (3, -1), (0, -1)]), np.outer(range(count), (8, 0))
    islands = [Collider(f"island {x}", island + (x, y), closed=True) for x, y in places]
    return Scene([*islands, *_platforms(places + (4, -0.3), keys)])


def _platforms(places: np.ndarray, keys: int) -> Iterator[Collider]:
    """Ferries, lifts and turning planks. With many keys they ease in and out, as a recorded motion does."""
    random, plank = np.random.default_rng(len(places)), np.array([(-1, 0), (1, 0), (1, 0.3), (-1, 0.3)])
    shares = np.linspace(0, 1, keys)
    for number, place in enumerate(places):
        end, seconds = ((3, 0, 0), (0, 3, 0), (1, 1, 30))[number % 3], random.uniform(1, 3)
        moves = np.outer((1 - np.cos(2 * np.pi * shares)) / 2, end)
        motion = Motion(np.column_stack([2 * seconds * shares, moves]).tolist())
        yield Collider(f"platform {number}", plank + place, closed=True, motion=motion)


def _with_a_capsule(colliders: list[Collider]) -> Scene:
    middle = colliders[len(colliders) // 2].points.mean(axis=0).tolist()
    rest = rest_near(World(Scene(colliders)).geometry, Capsule(), Vec2(middle[0], middle[1] + 5))
    assert rest
    return Scene(colliders, Capsule(rest))


def levels(times: int) -> dict[str, Callable[[], Scene]]:
    """Of 51 public levels, the median has 463 segments, and the largest 54,221 in 13,558 tiles."""
    sizes = (
        (500, "segments", hills),
        (50_000, "segments", hills),
        (5000, "tiles", tiles),
        (14_000, "tiles", tiles),
    )
    return {f"{count * times:,} {noun}": partial(make, count * times) for count, noun, make in sizes}
