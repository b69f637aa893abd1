"""Edits that add, remove, split and join. Each returns the new scene and what to select in it.

An edit that cannot be made raises UserError, saying why.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import replace
from itertools import count, pairwise

import numpy as np

from probe_studio.common.caching import memoize_by_identity
from probe_studio.common.errors import UserError
from probe_studio.editing.posed import own_points, with_pivot_fixed
from probe_studio.editing.selection import NOTHING, Selection, VertexId, of_colliders, of_vertices
from probe_studio.editing.stops import editable_stops, without_stop
from probe_studio.editing.transforms import moved, with_colliders
from probe_studio.scene.model import (
    Collider,
    Floats,
    Scene,
    check_segment_count,
    common_angles,
    count_segments,
    with_angles,
)
from probe_studio.scene.vector import ORIGIN, Vec2

Edited = tuple[Scene, Selection]


_segments_in = memoize_by_identity(count_segments)  # Each frame of a drawing adds to the same colliders.


def added(scene: Scene, colliders: Iterable[Collider]) -> Edited:
    """Append colliders, each under a name that no other has."""
    new = tuple(each.with_settings(imported=False) for each in _named_apart(scene, colliders))
    check_segment_count(_segments_in(scene.colliders) + count_segments(new))
    everything = scene.colliders + new
    return replace(scene, colliders=everything), of_colliders(range(len(scene.colliders), len(everything)))


def drawn(scene: Scene, colliders: Iterable[Collider]) -> Edited:
    """Append new colliders, with any stand angle and slope limit that the whole scene has."""
    return added(scene, with_angles(colliders, **common_angles(scene.colliders)))


def duplicated(scene: Scene, selection: Selection, offset: Vec2) -> Edited:
    scene, copies = added(scene, [scene.colliders[index] for index in sorted(selection.colliders)])
    return moved(scene, copies, ORIGIN, offset), copies


def deleted(scene: Scene, selection: Selection) -> Edited:
    """Remove the selected stop or vertices, or else colliders. A collider left with no face goes too."""
    if selection.stop is not None:
        [index] = selection.colliders
        if selection.stop >= len(editable_stops(scene.colliders[index])):
            return scene, of_colliders([index])
        return without_stop(scene, index, selection.stop)
    if not selection.vertices:
        return _replaced(scene, {index: [] for index in selection.colliders})[0], NOTHING
    remains = {}
    for index, vertices in selection.vertices.by_collider().items():
        collider = with_pivot_fixed(scene.colliders[index])
        points = np.delete(collider.points, vertices, axis=0)
        has_face = len(points) > 1 and (points != points[0]).any()
        closed = collider.closed and len(points) > 2
        remains[index] = [replace(collider, points=points, closed=closed)] if has_face else []
    return _replaced(scene, remains)


def with_vertex_after(scene: Scene, before: VertexId, point: Vec2, time: float = 0.0) -> Edited:
    (index, vertex), collider = before, scene.colliders[before[0]]
    points = np.insert(collider.points, vertex + 1, own_points(collider, np.array([point]), time), axis=0)
    return with_colliders(scene, {index: collider.with_points(points)}), of_vertices([(index, vertex + 1)])


def split(scene: Scene, selection: Selection) -> Edited:
    """Cut a line at each selected vertex. A solid opens at one vertex, and parts in two between two."""
    if not selection.vertices:
        raise UserError("select the vertex to split at")
    pieces = {}
    for index, vertices in selection.vertices.by_collider().items():
        collider, cuts = with_pivot_fixed(scene.colliders[index]), vertices.tolist()
        first, *others = _split_solid(collider, cuts) if collider.closed else _split_line(collider, cuts)
        pieces[index] = [first, *_named_apart(scene, others)]
    return _replaced(scene, pieces)


def joined(scene: Scene, selection: Selection, time: float = 0.0) -> Edited:
    """One collider of several, with the first one's settings: lines end to end, or solids merged."""
    first, *others = sorted(selection.colliders) or [0]
    if not others:
        raise UserError("select two or more colliders to join")
    colliders = _moving_as_one([scene.colliders[index] for index in (first, *others)], time)
    if len({collider.closed for collider in colliders}) > 1:
        raise UserError("a line cannot be joined to a solid; make both closed or both open")
    points = _union(colliders) if colliders[0].closed else _chain([each.points for each in colliders])
    return _replaced(
        scene, {first: [replace(colliders[0], points=points)], **{index: [] for index in others}}
    )


def _moving_as_one(colliders: list[Collider], time: float) -> list[Collider]:
    """Still colliders are fixed to the moving ones, as they stand at that time."""
    moving = [with_pivot_fixed(each) for each in colliders if each.motion]
    if not moving:
        return colliders
    leader = moving[0]
    if other := next((each for each in moving if each.motion != leader.motion), None):
        raise UserError(f"{leader.quoted} and {other.quoted} move differently; make one of them still first")
    return [
        replace(
            each,
            points=each.points if each.motion else own_points(leader, each.points, time),
            motion=leader.motion,
        )
        for each in colliders
    ]


def _replaced(scene: Scene, replacements: dict[int, list[Collider]]) -> Edited:
    colliders: list[Collider] = []
    new: list[int] = []
    done = 0
    for index, others in sorted(replacements.items()):
        colliders += scene.colliders[done:index]
        new += range(len(colliders), len(colliders) + len(others))
        colliders += others
        done = index + 1
    colliders += scene.colliders[done:]
    return replace(scene, colliders=tuple(colliders)), of_colliders(new)


@memoize_by_identity
def _names_of(colliders: tuple[Collider, ...]) -> frozenset[str]:
    return frozenset(collider.name for collider in colliders)


def _named_apart(scene: Scene, colliders: Iterable[Collider]) -> list[Collider]:
    old, taken = _names_of(scene.colliders), set[str]()
    numbers: dict[str, count[int]] = {}
    named = []
    for collider in colliders:
        name, stem = collider.name, re.sub(r" \d+$", "", collider.name)
        while name in old or name in taken:
            name = f"{stem} {next(numbers.setdefault(stem, count(2)))}"
        taken.add(name)
        named.append(collider.with_settings(name=name))
    return named


def _split_line(collider: Collider, cuts: list[int]) -> list[Collider]:
    stops = sorted({0, *cuts, len(collider.points) - 1})
    if len(stops) == 2:
        raise UserError(f"{collider.quoted} already ends at that vertex")
    return [replace(collider, points=collider.points[start : end + 1]) for start, end in pairwise(stops)]


def _split_solid(collider: Collider, cuts: list[int]) -> list[Collider]:
    ring = np.roll(collider.points, -cuts[0], axis=0)
    ring = np.vstack([ring, ring[:1]])
    if len(cuts) == 1:
        return [replace(collider, points=ring, closed=False)]

    import shapely

    across = cuts[1] - cuts[0]
    chord, whole = shapely.LineString(ring[[0, across]]), shapely.make_valid(shapely.Polygon(ring))
    if len(cuts) > 2 or not shapely.relate_pattern(chord, whole, "TFF******"):
        raise UserError(
            f"to part {collider.quoted} in two, select two vertices that face each other across it"
        )
    return [replace(collider, points=ring[: across + 1]), replace(collider, points=ring[across:])]


def _chain(lines: list[Floats]) -> Floats:
    """Join the nearest ends, again and again. Ends that do not meet are bridged by a segment."""
    ends = np.array([line[[0, -1]] for line in lines]).reshape(-1, 2) @ (1, 1j)  # Line i has 2i and 2i + 1.
    meeting = defaultdict(list)
    for place, end in enumerate(ends.tolist()):
        meeting[end].append(place)
    free, tips, chain = np.arange(len(ends)) > 1, [1, 0], deque([lines[0]])
    for _ in lines[1:]:
        shared = ((0.0, side, end) for side in (0, 1) for end in meeting[ends[tips[side]]] if free[end])
        gaps = (np.where(free, np.abs(ends - ends[tip]), np.inf) for tip in tips)
        gap, side, end = next(shared, None) or min(
            (each.min(), side, int(each.argmin())) for side, each in enumerate(gaps)
        )
        line = lines[end // 2][:: -1 if end % 2 else 1][int(gap == 0) :]
        chain.appendleft(line[::-1]) if side else chain.append(line)
        free[[end, end ^ 1]], tips[side] = False, end ^ 1
    return np.vstack(chain)


def _union(solids: list[Collider]) -> Floats:
    import shapely

    union = shapely.union_all([shapely.make_valid(shapely.Polygon(solid.points)) for solid in solids])
    if not isinstance(union, shapely.Polygon):
        raise UserError("these solids cannot be merged: they must overlap or share an edge")
    if union.interiors:
        raise UserError("these solids cannot be merged: they surround a hole, which one outline cannot have")
    return shapely.get_coordinates(shapely.simplify(union, 0))[:-1]
