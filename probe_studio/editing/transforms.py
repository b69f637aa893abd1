"""Edits that move points without changing how they are joined. Each returns a new scene.

Positions are those at which a `time` shows the colliders. A whole collider takes its path and pivot with it.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from probe_studio.common.caching import memoize_by_identity
from probe_studio.common.errors import UserError
from probe_studio.editing.posed import TIDY_DECIMALS, own_points, shown_vertex, tidy, with_pivot_fixed
from probe_studio.editing.selection import Selection, VertexId
from probe_studio.scene.model import Collider, Floats, Ints, Scene
from probe_studio.scene.motion import MotionKey
from probe_studio.scene.vector import ORIGIN, Vec2, heading

_Change = Callable[[Floats], Floats]


def tidy_point(point: Vec2) -> Vec2:
    return Vec2(round(point.x, TIDY_DECIMALS) + 0.0, round(point.y, TIDY_DECIMALS) + 0.0)


def step_from(start: Vec2, offset: Vec2) -> Vec2:
    """`start + offset`, tidy. An axis with no offset is untouched, so a level segment is exactly level."""
    end = tidy_point(start + offset)
    return Vec2(end.x if offset.x else start.x, end.y if offset.y else start.y)


def with_colliders(scene: Scene, changed: Mapping[int, Collider]) -> Scene:
    colliders = list(scene.colliders)
    for index, collider in changed.items():
        colliders[index] = collider
    return replace(scene, colliders=tuple(colliders))


def with_settings(scene: Scene, indices: Iterable[int], **settings: Any) -> Scene:
    return with_colliders(
        scene, {index: scene.colliders[index].with_settings(**settings) for index in indices}
    )


def with_vertex(scene: Scene, vertex: VertexId, to: Vec2, time: float = 0.0) -> Scene:
    collider = with_pivot_fixed(scene.colliders[vertex[0]])
    points = collider.points.copy()
    points[vertex[1]] = own_points(collider, np.array([to]), time)[0]
    return with_colliders(scene, {vertex[0]: collider.with_points(points)})


def with_segment(
    scene: Scene, start: VertexId, end: int, length: float | None, angle: float | None, time: float = 0.0
) -> Scene:
    """Swing or stretch a segment about its start. None keeps the present value."""
    collider = scene.colliders[start[0]]
    pivot = shown_vertex(collider, start[1], time)
    now = shown_vertex(collider, end, time) - pivot
    if length is not None and length <= 0:
        raise UserError("a segment's length must be more than 0")
    direction = heading(now.angle if angle is None else angle)
    return with_vertex(scene, (start[0], end), step_from(pivot, direction * (length or now.length)), time)


def selected_points(colliders: tuple[Collider, ...], selection: Selection, time: float = 0.0) -> Floats:
    points, moving = _own_points(colliders, selection)
    points = points.copy() if moving else points
    for collider, span in moving:
        points[span] = tidy(collider.pose_at(time).apply_to_all(points[span]))
    return points


@memoize_by_identity  # Each frame of a drag asks.
def _own_points(
    colliders: tuple[Collider, ...], selection: Selection
) -> tuple[Floats, list[tuple[Collider, slice]]]:
    """The selected points before any motion, and which of them belong to each moving collider."""
    if selection.vertices:
        points, owners = selection.vertices.points_of(colliders), selection.vertices.owners
    else:
        owners = list(selection.colliders)
        points = np.concatenate([colliders[index].points for index in owners])
    moving, done = [], 0
    for index, part in _parts(selection).items() if any(colliders[each].motion for each in owners) else ():
        first, done = done, done + len(colliders[index].points[part])
        moving += [(colliders[index], slice(first, done))] if colliders[index].motion else []
    return points, moving


def selection_box(scene: Scene, selection: Selection, time: float = 0.0) -> tuple[Vec2, Vec2]:
    return _box_of(selected_points(scene.colliders, selection, time))


@memoize_by_identity  # Every frame asks, for the handle that rotates the selection.
def _box_of(points: Floats) -> tuple[Vec2, Vec2]:
    xs, ys = points.T
    return Vec2(float(xs.min()), float(ys.min())), Vec2(float(xs.max()), float(ys.max()))


def selection_centre(scene: Scene, selection: Selection, time: float = 0.0) -> Vec2:
    low, high = selection_box(scene, selection, time)
    return (low + high) * 0.5


def moved(scene: Scene, selection: Selection, start: Vec2, end: Vec2, time: float = 0.0) -> Scene:
    """Move the selection so that what lay at `start` lies exactly at `end`."""
    offset = np.subtract(end, start)

    def move(points: Floats) -> Floats:
        return np.where(points == start, end, np.where(offset == 0, points, tidy(points + offset)))

    return _mapped(scene, selection, move, time)


def rotated(scene: Scene, selection: Selection, degrees: float, pivot: Vec2, time: float = 0.0) -> Scene:
    if degrees % 360 == 0:
        return scene

    def turn_keys(keys: Floats) -> Floats:
        return np.column_stack([keys[:, 0], turned(keys[:, 1:3], degrees, ORIGIN), keys[:, 3]])

    return _mapped(scene, selection, lambda points: turned(points, degrees, pivot), time, turn_keys)


def turned(points: Floats, degrees: float, pivot: Vec2) -> Floats:
    cos, sin = heading(degrees)
    return tidy((points - pivot) @ [[cos, sin], [-sin, cos]] + pivot)


def mirrored(scene: Scene, selection: Selection, axis: int, time: float = 0.0) -> Scene:
    """Flip about the selection's centre: axis 0 swaps left and right, and 1 top and bottom."""
    centre = selection_centre(scene, selection, time)
    return _mapped(
        scene,
        selection,
        lambda points: np.where(np.arange(2) == axis, tidy(2 * centre[axis] - points), points),
        time,
        lambda keys: keys * ((1, 1, -1, -1) if axis else (1, -1, 1, -1)) + 0.0,
    )


def _parts(selection: Selection) -> Mapping[int, Ints | slice]:
    return selection.vertices.by_collider() or dict.fromkeys(selection.colliders, slice(None))


def _mapped(
    scene: Scene, selection: Selection, change: _Change, time: float, change_keys: _Change | None = None
) -> Scene:
    parts = _parts(selection)
    if not parts:
        return scene
    mapped, changed, done = change(selected_points(scene.colliders, selection, time)), {}, 0
    for index, part in parts.items():
        collider = scene.colliders[index]
        points = collider.points.copy()
        first, done = done, done + len(points[part])
        if collider.motion and not selection.vertices:
            changed[index] = _mapped_with_path(collider, change, change_keys)
        else:
            points[part] = own_points(collider, mapped[first:done], time)
            changed[index] = with_pivot_fixed(collider).with_points(points)
    return with_colliders(scene, changed)


def _mapped_with_path(collider: Collider, change: _Change, change_keys: _Change | None) -> Collider:
    motion, changed = collider.motion, collider.with_points(change(collider.points))
    assert motion
    if change_keys:
        keys = change_keys(np.array(motion.keys)).tolist()
        motion = replace(motion, keys=tuple(MotionKey(*each) for each in keys))
    pivot = Vec2(*change(np.array([collider.pivot]))[0].tolist())
    # A turn can take the middle of a shape's box to another point than the middle of its new box.
    if motion.pivot is not None or (motion.turns and tidy_point(changed.pivot) != tidy_point(pivot)):
        motion = replace(motion, pivot=pivot)
    return replace(changed, motion=motion)
