"""The difference between two scenes, so that an undo step costs what it changed, not the whole level."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from probe_studio.scene.model import Collider, Floats, Scene, changed_indices, shared_ends

_FEW = 100  # Colliders. When a good part of a level changes, keeping them whole is far quicker.


class Reshaping(NamedTuple):
    """A collider that keeps `head` points from its start and `tail` from its end."""

    place: int
    settings: dict[str, Any]
    head: int
    middle: Floats
    tail: int


class Patch(NamedTuple):
    rest: Scene  # Everything but the colliders.
    head: int
    middle: tuple[Collider, ...]
    tail: int
    reshapings: tuple[Reshaping, ...]


def difference(old: Scene, new: Scene) -> Patch:
    rest, before, after = replace(new, colliders=()), old.colliders, new.colliders
    if len(before) == len(after):
        changed = changed_indices(before, after)
        if len(changed) <= max(_FEW, len(before) // 8):
            reshapings = tuple(_reshaping(at, before[at], after[at]) for at in changed)
            return Patch(rest, len(before), (), 0, reshapings)
    head, tail = shared_ends(before, after)
    return Patch(rest, head, after[head : len(after) - tail], tail, ())


def patched(scene: Scene, patch: Patch) -> Scene:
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
    before, after = old.points.view(np.int64), new.points.view(np.int64)
    shared = min(len(before), len(after))
    head = _run_of_true((before[:shared] == after[:shared]).all(axis=1))
    tail = _run_of_true((before[::-1][: shared - head] == after[::-1][: shared - head]).all(axis=1))
    return Reshaping(place, new.settings(), head, new.points[head : len(after) - tail].copy(), tail)


def _run_of_true(flags: Any) -> int:
    return len(flags) if flags.all() else int(flags.argmin())
