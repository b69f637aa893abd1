"""What lies under the pointer. Hidden colliders are never found, and locked ones only to snap to."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from probe_studio.editing.posed import shown_vertex
from probe_studio.editing.selection import VertexId, Vertices, points_end_to_end, vertices_among
from probe_studio.physics.geometry import Geometry
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Collider, Floats, Ints
from probe_studio.scene.vector import Vec2


class Picked(NamedTuple):
    vertex: VertexId  # For a segment, the vertex at its start.
    point: Vec2
    distance: float


Excluded = Callable[[int, Ints], NDArray[np.bool_]]  # Which of these points of a collider to pass over.


def colliders_near(geometry: Geometry, low: Vec2, high: Vec2) -> list[int]:
    """The colliders that can be selected and whose bounds ever meet a box, topmost first."""
    return _selectable(geometry, boxes_meeting(geometry.ranges, low, high))


def colliders_around(geometry: Geometry, at: Vec2, within: float) -> list[int]:
    return colliders_near(geometry, at - (within, within), at + (within, within))


def outlines_around(geometry: Geometry, at: Vec2, within: float) -> list[int]:
    """The colliders on show, locked ones too, that may have a face within that distance, topmost first."""
    owners = geometry.faces_near(at - (within, within), at + (within, within)).owners.tolist()
    return [index for index in sorted(set(owners), reverse=True) if not geometry.colliders[index].hidden]


def nearest_vertex(
    geometry: Geometry, among: Iterable[int], at: Vec2, within: float, excluded: Excluded | None = None
) -> Picked | None:
    found = []
    for index in among:
        collider = geometry.colliders[index]
        points = collider.points_at(geometry.time)
        near = points_in(points, at - (within, within), at + (within, within))
        near = near[~excluded(index, near)] if excluded and len(near) else near
        if len(near):  # From afar, thousands may be under the pointer.
            vertex = int(near[np.hypot(*(points[near] - at).T).argmin()])
            point = shown_vertex(collider, vertex, geometry.time)
            found.append(Picked((index, vertex), point, (point - at).length))
    return _nearest(found, within)


def nearest_segment(
    geometry: Geometry, among: Iterable[int], at: Vec2, within: float, excluded: Excluded | None = None
) -> Picked | None:
    found = []
    for index in among:
        collider = geometry.colliders[index]
        starts, rows = _segments_in(collider.points_at(geometry.time), collider.closed, at, within)
        if excluded and len(starts):
            kept = ~(excluded(index, starts) | excluded(index, (starts + 1) % len(collider.points)))
            starts, rows = starts[kept], rows[kept]
        for start, (ax, ay, bx, by) in zip(starts.tolist(), rows.tolist(), strict=True):
            point = _nearest_point(Vec2(ax, ay), Vec2(bx, by), at)
            found.append(Picked((index, start), point, (point - at).length))
    return _nearest(found, within)


def solid_at(geometry: Geometry, at: Vec2) -> int | None:
    for index in colliders_around(geometry, at, 0.0):
        collider = geometry.colliders[index]
        if collider.closed and _surrounds(collider.points_at(geometry.time), at):
            return index
    return None


def is_on(collider: Collider, at: Vec2, within: float) -> bool:
    """Is the point in or near the collider, as that is before its motion?"""
    rows = _segments_in(collider.points, collider.closed, at, within)[1].tolist()
    gaps = ((_nearest_point(Vec2(ax, ay), Vec2(bx, by), at) - at).length for ax, ay, bx, by in rows)
    return any(gap <= within for gap in gaps) or (collider.closed and _surrounds(collider.points, at))


def _surrounds(points: Floats, at: Vec2) -> bool:
    a = points - at
    b = np.roll(a, -1, axis=0)
    above = (a[:, 1] * b[:, 0] - a[:, 0] * b[:, 1] > 0) == (b[:, 0] > a[:, 0])
    return bool(np.count_nonzero(((a[:, 0] > 0) != (b[:, 0] > 0)) & above) % 2)


def hits_capsule(capsule: Capsule, at: Vec2, within: float) -> bool:
    shape, lift = capsule.hull
    return shape.is_near(at - capsule.position - (0.0, lift), within)


def vertices_in_box(geometry: Geometry, among: Iterable[int], low: Vec2, high: Vec2) -> Vertices:
    points, starts = points_end_to_end(geometry.colliders, owners := sorted(among))
    for owner, start in zip(owners, starts.tolist(), strict=True) if geometry.platforms else ():
        if (collider := geometry.colliders[owner]).motion:
            points[start : start + len(collider.points)] = collider.points_at(geometry.time)
    return vertices_among(owners, starts, points_in(points, low, high))


def colliders_in_box(geometry: Geometry, low: Vec2, high: Vec2) -> list[int]:
    """The colliders with some of their outline in the box: those wholly in it, and those on its edge."""
    corners = [low, Vec2(low.x, high.y), high, Vec2(high.x, low.y)]
    left, bottom, right, top = geometry.bounds.T
    touched = (left >= low.x) & (bottom >= low.y) & (right <= high.x) & (top <= high.y)
    for first, second in pairwise([*corners, low]):
        faces = geometry.faces_near(*box_of(first, second))
        (along_x, along_y), (x, y) = (faces.b - faces.a).T, faces.a.T
        sides = np.array([along_x * (corner.y - y) - along_y * (corner.x - x) for corner in corners])
        touched[faces.owners[(sides.min(axis=0) <= 0) & (sides.max(axis=0) >= 0)]] = True
    return _selectable(geometry, np.flatnonzero(touched))


def box_of(first: Vec2, second: Vec2) -> tuple[Vec2, Vec2]:
    return Vec2(*map(min, first, second)), Vec2(*map(max, first, second))


def boxes_meeting(boxes: Floats, low: Vec2, high: Vec2) -> Ints:
    left, bottom, right, top = boxes.T
    return np.flatnonzero((left <= high.x) & (right >= low.x) & (bottom <= high.y) & (top >= low.y))


def points_in(points: Floats, low: Vec2, high: Vec2) -> Ints:
    x, y = points.T
    return np.flatnonzero((x >= low.x) & (x <= high.x) & (y >= low.y) & (y <= high.y))


def _selectable(geometry: Geometry, indices: Ints) -> list[int]:
    kept: list[int] = indices[geometry.selectable[indices]][::-1].tolist()
    return kept


def _segments_in(points: Floats, closed: bool, at: Vec2, within: float) -> tuple[Ints, Floats]:
    """The segments whose boxes are that near a point: their numbers, and rows of (ax, ay, bx, by)."""
    points = np.vstack([points, points[:1]]) if closed else points
    low, high = at - (within, within), at + (within, within)
    x, y = points.T
    outside = np.zeros(len(points) - 1, bool)
    for beyond in (x < low.x, x > high.x, y < low.y, y > high.y):
        outside |= beyond[:-1] & beyond[1:]
    starts = np.flatnonzero(~outside)
    return starts, np.hstack([points[starts], points[starts + 1]])


def _nearest_point(a: Vec2, b: Vec2, at: Vec2) -> Vec2:
    edge = b - a
    return a + edge * min(max((at - a).dot(edge) / (edge.dot(edge) or 1.0), 0.0), 1.0)


def _nearest(found: list[Picked], within: float) -> Picked | None:
    return min(
        (each for each in found if each.distance <= within), key=lambda each: each.distance, default=None
    )
