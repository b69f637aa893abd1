"""Closed outlines that cross or touch themselves. They are solid by the even-odd rule."""

import numpy as np
import shapely

from probe_studio.scene.model import Collider, Floats


def self_intersecting(colliders: tuple[Collider, ...], candidates: list[int]) -> list[int]:
    outlines = [colliders[index].points for index in candidates]
    ring_of_point = np.repeat(np.arange(len(outlines)), [len(points) for points in outlines])
    rings = shapely.linearrings(np.concatenate(outlines), indices=ring_of_point)
    return np.array(candidates)[~shapely.is_valid(rings)].tolist()  # type: ignore[no-any-return]


def repaired_faces(collider: Collider) -> Floats:
    """Rows of (ax, ay, bx, by, solid). A part with no inside becomes an open face, so none is dropped."""
    mended = shapely.orient_polygons(shapely.make_valid(shapely.Polygon(_ring(collider))))
    rows = []
    for part in shapely.get_parts(shapely.get_parts(mended)):
        solid = isinstance(part, shapely.Polygon)
        for line in shapely.get_rings(part) if solid else [part]:
            points = shapely.get_coordinates(line)
            rows.append(np.column_stack([points[:-1], points[1:], np.full(len(points) - 1, float(solid))]))
    if not sum(map(len, rows)):  # The outline is so small that rounding has left nothing of it.
        ring = _ring(collider)
        return np.column_stack([ring[:-1], ring[1:], np.zeros(len(ring) - 1)])
    return np.concatenate(rows)


def crossings(collider: Collider) -> Floats:
    """The points where the outline meets itself, or turns straight back."""
    pieces = shapely.get_parts(shapely.node(shapely.LineString(_ring(collider))))
    ends = shapely.get_coordinates([shapely.get_point(pieces, 0), shapely.get_point(pieces, -1)])
    points, meetings = np.unique(ends, axis=0, return_counts=True)
    found: Floats = points[meetings != 2]
    return found


def _ring(collider: Collider) -> Floats:
    return np.vstack([collider.points, collider.points[:1]])
