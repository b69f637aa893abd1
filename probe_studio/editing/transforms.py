"""Edits that move points without changing how they are joined. Each returns a new scene."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from probe_studio.common.caching import memoize_by_identity
from probe_studio.common.errors import UserError
from probe_studio.editing.selection import Selection, VertexId
from probe_studio.scene.model import Collider, Floats, Ints, Scene
from probe_studio.scene.vector import Vec2, heading

_TIDY_DECIMALS = 12


def tidy(points: Floats) -> Floats:
    """The points without the noise of arithmetic: 0.1 + 0.2 is saved as 0.3."""
    return np.round(points, _TIDY_DECIMALS) + 0.0


def tidy_point(point: Vec2) -> Vec2:
    return Vec2(round(point.x, _TIDY_DECIMALS) + 0.0, round(point.y, _TIDY_DECIMALS) + 0.0)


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


def with_vertex(scene: Scene, vertex: VertexId, to: Vec2) -> Scene:
    points = scene.colliders[vertex[0]].points.copy()
    points[vertex[1]] = to
    return with_colliders(scene, {vertex[0]: scene.colliders[vertex[0]].with_points(points)})


def with_segment(scene: Scene, start: VertexId, end: int, length: float | None, angle: float | None) -> Scene:
    """Swing or stretch a segment about its start. None keeps the present value."""
    collider = scene.colliders[start[0]]
    pivot = collider.vertex(start[1])
    now = collider.vertex(end) - pivot
    if length is not None and length <= 0:
        raise UserError("a segment's length must be more than 0")
    direction = heading(now.angle if angle is None else angle)
    return with_vertex(scene, (start[0], end), step_from(pivot, direction * (length or now.length)))


@memoize_by_identity  # Each frame of a drag asks.
def selected_points(colliders: tuple[Collider, ...], selection: Selection) -> Floats:
    if not selection.vertices:
        return np.concatenate([colliders[index].points for index in selection.colliders])
    return selection.vertices.points_of(colliders)


def selection_box(scene: Scene, selection: Selection) -> tuple[Vec2, Vec2]:
    return _box_of(scene.colliders, selection)


@memoize_by_identity  # Every frame asks, for the handle that rotates the selection.
def _box_of(colliders: tuple[Collider, ...], selection: Selection) -> tuple[Vec2, Vec2]:
    xs, ys = selected_points(colliders, selection).T
    return Vec2(float(xs.min()), float(ys.min())), Vec2(float(xs.max()), float(ys.max()))


def selection_centre(scene: Scene, selection: Selection) -> Vec2:
    low, high = selection_box(scene, selection)
    return (low + high) * 0.5


def moved(scene: Scene, selection: Selection, start: Vec2, end: Vec2) -> Scene:
    """Move the selection so that what lay at `start` lies exactly at `end`."""
    offset = np.subtract(end, start)

    def move(points: Floats) -> Floats:
        return np.where(points == start, end, np.where(offset == 0, points, tidy(points + offset)))

    return _mapped(scene, selection, move)


def rotated(scene: Scene, selection: Selection, degrees: float, pivot: Vec2) -> Scene:
    if degrees % 360 == 0:
        return scene
    return _mapped(scene, selection, lambda points: turned(points, degrees, pivot))


def turned(points: Floats, degrees: float, pivot: Vec2) -> Floats:
    cos, sin = heading(degrees)
    return tidy((points - pivot) @ [[cos, sin], [-sin, cos]] + pivot)


def mirrored(scene: Scene, selection: Selection, axis: int) -> Scene:
    """Flip about the selection's centre: axis 0 swaps left and right, and 1 top and bottom."""
    centre = selection_centre(scene, selection)
    return _mapped(
        scene,
        selection,
        lambda points: np.where(np.arange(2) == axis, tidy(2 * centre[axis] - points), points),
    )


def _parts(selection: Selection) -> Mapping[int, Ints | slice]:
    return selection.vertices.by_collider() or dict.fromkeys(selection.colliders, slice(None))


def _mapped(scene: Scene, selection: Selection, change: Callable[[Floats], Floats]) -> Scene:
    parts = _parts(selection)
    if not parts:
        return scene
    mapped, changed, done = change(selected_points(scene.colliders, selection)), {}, 0
    for index, part in parts.items():
        points = scene.colliders[index].points.copy()
        count = len(points[part])
        points[part], done = mapped[done : done + count], done + count
        changed[index] = scene.colliders[index].with_points(points)
    return with_colliders(scene, changed)
