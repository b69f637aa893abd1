"""The difference between two scenes, so that an undo step costs what it changed, not the whole level."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from probe_studio.scene.model import Collider, Floats, Ints, Scene, changed_indices, shared_ends

_FEW = 100  # Colliders. When a good part of a level changes, keeping them whole is far quicker.


class Reshaping(NamedTuple):
    """A collider that keeps `head` points from its start and `tail` from its end."""

    place: int
    settings: dict[str, Any]
    head: int
    middle: Floats
    tail: int


class ScenePatch(NamedTuple):
    rest: Scene  # Everything but the colliders.
    head: int
    middle: tuple[Collider, ...]
    tail: int
    reshapings: tuple[Reshaping, ...]


def difference(old: Scene, new: Scene) -> ScenePatch:
    rest, before, after = replace(new, colliders=()), old.colliders, new.colliders
    if len(before) == len(after):
        changed = changed_indices(before, after)
        if len(changed) <= max(_FEW, len(before) // 8):
            reshapings = tuple(_reshaping(at, before[at], after[at]) for at in changed)
            return ScenePatch(rest, len(before), (), 0, reshapings)
    head, tail = shared_ends(before, after)
    return ScenePatch(rest, head, after[head : len(after) - tail], tail, ())


def patched(scene: Scene, patch: ScenePatch) -> Scene:
    old = scene.colliders
    if patch.head == len(old) and not patch.middle and not patch.reshapings:
        return replace(patch.rest, colliders=old)
    colliders = [*old[: patch.head], *patch.middle, *old[len(old) - patch.tail :]]
    for place, settings, head, middle, tail in patch.reshapings:
        points = colliders[place].points
        if len(middle) or head < len(points):
            points = np.concatenate([points[:head], middle, points[len(points) - tail :]])
        colliders[place] = Collider(points=points, **settings)
    return replace(patch.rest, colliders=tuple(colliders))


def _reshaping(place: int, old: Collider, new: Collider) -> Reshaping:
    if old.points is new.points:
        return Reshaping(place, new.settings(), len(new.points), np.empty((0, 2)), 0)
    # Compared as bits, so that even the sign of a zero comes back.
    before, after = old.points.ravel().view(np.int64), new.points.ravel().view(np.int64)
    shared = min(len(old.points), len(new.points))
    head = _equal_points(before, after, shared)
    tail = _equal_points(before[::-1], after[::-1], shared - head)
    return Reshaping(place, new.settings(), head, new.points[head : len(new.points) - tail].copy(), tail)


def _equal_points(first: Ints, second: Ints, most: int) -> int:
    """How many points two rows of coordinates begin with alike."""
    same = first[: 2 * most] == second[: 2 * most]
    return most if same.all() else int(same.argmin()) // 2
