"""The cut of a plane through the convex hull of some points, found without building the hull."""

import numpy as np
import shapely

from probe_studio.importers.convex import convex_outline
from probe_studio.importers.level import Level
from probe_studio.importers.mesh.cutting import Cut
from probe_studio.importers.mesh.planes import DEPTH_COLUMN
from probe_studio.scene.model import Floats

_TOUCHING = 1e-5  # Metres. A point this near the plane is in it.
_STRAIGHT = 1e-6  # Metres. A corner that sticks out less is none.


def cut_hull(triangles: Floats, axis: str, at: float, level: Level) -> Cut:
    metre, column = level.units.pixels_per_metre, DEPTH_COLUMN[axis]
    points = triangles.reshape(-1, 3)[:, [2 - column, 1, column]] - (0, 0, at)
    front, behind = points[points[:, 2] > _TOUCHING * metre], points[points[:, 2] < -_TOUCHING * metre]
    corners = [*points[np.abs(points[:, 2]) <= _TOUCHING * metre, :2]]
    if len(front) and len(behind):
        corners.extend(_crossing_corners(np.unique(front, axis=0), np.unique(behind, axis=0), level))
    hull = shapely.MultiPoint(np.array(corners).reshape(-1, 2)).convex_hull
    hull = shapely.simplify(shapely.normalize(hull), _STRAIGHT * metre)
    return Cut(
        [hull] if isinstance(hull, shapely.Polygon) else [],
        [hull] if isinstance(hull, shapely.LineString) else [],
    )


def _crossing_corners(front: Floats, behind: Floats, level: Level) -> Floats:
    def furthest(direction: Floats) -> Floats:
        # The point is on a segment between the two sides. Each end in turn is optimised for the other.
        level.progress("Cutting a convex shape")
        end, sides, reach = front[0], (behind, front), -np.inf
        while True:
            share = end[2] / (end[2] - sides[0][:, 2:])
            crossings: Floats = end[:2] + (sides[0][:, :2] - end[:2]) * share
            best = int((crossings @ direction).argmax())
            if not crossings[best] @ direction > reach:
                return np.array(crossings[best])
            end, sides, reach = sides[0][best], (sides[1], sides[0]), crossings[best] @ direction

    return convex_outline(furthest, _STRAIGHT * level.units.pixels_per_metre)
