"""The cut of a plane through one part, as solids and lines."""

import math
from collections import defaultdict
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import shapely
from trimesh import Trimesh
from trimesh.intersections import mesh_plane

from probe_studio.importers.level import Level
from probe_studio.importers.mesh.model import normals_of
from probe_studio.importers.mesh.planes import DEPTH_COLUMN
from probe_studio.scene.model import Floats

_WELD = 1e-5  # Metres. Points that are closer are one: exporters write about six decimals.
_FLOAT32_ERROR = 2e-7  # As a fraction of a coordinate.
_STRAIGHT = 1e-6  # Metres. A corner that sticks out less is only where a flat face was split.
_ABOUT_TURN = 1e-3  # Radians. Back along a face that lies against this one is the last way to go.

_Edge = tuple[int, int]


class Cut(NamedTuple):
    solids: list[shapely.Polygon]
    lines: list[shapely.LineString]
    rooms: bool = False  # Some of the lines are closed, and face inwards.


def cut(triangles: Floats, axis: str, at: float, level: Level) -> Cut:
    """Whatever touches the plane along an edge or a face is in the cut, on whichever side it lies."""
    metre = level.units.pixels_per_metre
    column = DEPTH_COLUMN[axis]
    depths = triangles[:, :, column] - at
    depths[np.abs(depths) <= _WELD * max(metre, 1) + _FLOAT32_ERROR * abs(at)] = 0
    near = (depths.min(axis=1) <= 0) & (depths.max(axis=1) >= 0)
    if not near.any():
        return Cut([], [])
    triangles, depths = triangles[near], depths[near]
    level.work(len(triangles), "Cutting")
    shown_columns = [2 - column, 1]
    flat, normals = triangles[:, :, shown_columns], normals_of(triangles)[:, shown_columns]
    found = _assembled(_segments(flat, depths, normals), _WELD * metre, level)
    if ((depths == 0).sum(axis=1) == 2).any():
        # Of the faces with an edge in the plane, mesh_plane takes only those in front of it.
        behind = _assembled(_segments(flat, -depths, normals), _WELD * metre, level)
        found = _joined(found, behind, _WELD * metre, level)
    return Cut(_simplified(found.solids, metre), _simplified(found.lines, metre), found.rooms)


def _simplified(shapes: list[Any], metre: float) -> list[Any]:
    """Each ring is first made to start at a corner. Preserving topology can keep a needless point."""
    return _parts(
        [
            shapely.simplify(shapely.normalize(shape), _STRAIGHT * metre, preserve_topology=False)
            for shape in shapes
        ]
    )


def _segments(flat: Floats, depths: Floats, normals: Floats) -> Floats:
    """(n, 2, 2). Each has its face's front on its right, so that a solid is circled anticlockwise."""
    vertices = np.dstack([flat, depths]).reshape(-1, 3)
    mesh = Trimesh(vertices, np.arange(len(vertices)).reshape(-1, 3), process=False)
    lines, faces = mesh_plane(mesh, (0, 0, 1), (0, 0, 0), return_faces=True)
    segments = np.asarray(lines)[:, :, :2]
    along, facing = segments[:, 1] - segments[:, 0], normals[faces]
    backwards = along[:, 1] * facing[:, 0] < along[:, 0] * facing[:, 1]
    return np.where(backwards[:, None, None], segments[:, ::-1], segments)


def _welded(segments: Floats, weld: float) -> tuple[Floats, list[_Edge]]:
    ends = segments.reshape(-1, 2)
    _, first, numbers = np.unique(np.round(ends / (weld / 4)), axis=0, return_index=True, return_inverse=True)
    points = np.asarray(shapely.points(ends[first]))
    asked, neighbours = shapely.STRtree(points).query(points, "dwithin", weld)
    lowest = np.arange(len(points))
    np.minimum.at(lowest, asked, neighbours)
    while (lowest != lowest[lowest]).any():
        lowest = lowest[lowest]
    edges = lowest[numbers.reshape(-1, 2)].tolist()
    return ends[first], sorted({(start, end) for start, end in edges if start != end})


def _loops(points: Floats, edges: list[_Edge], level: Level) -> tuple[list[list[int]], list[_Edge]]:
    """The closed loops, and the edges in none. Turning left at a fork keeps touching solids apart."""
    places = [complex(x, y) for x, y in points.tolist()]
    onward = defaultdict(list)
    for start, end in edges:
        onward[start].append(end)

    def left_turn(before: int, here: int, after: int) -> float:
        turn = (places[after] - places[here]) / (places[here] - places[before])
        angle = math.atan2(turn.imag, turn.real)
        return angle if angle < math.pi - _ABOUT_TURN else -math.pi

    loops, loose = [], []
    for origin, _ in edges:
        path, position = [origin], {origin: 0}
        while len(path) > 1 or onward[origin]:
            here, before = path[-1], path[-2] if len(path) > 1 else None
            level.work(len(onward[here]) // 2, "Cutting")
            ways = [after for after in onward[here] if after != before]
            if before is None:
                after = ways[0]
            elif ways:
                after = max((left_turn(before, here, way), way) for way in ways)[1]
            else:
                loose.append((before, here))
                del position[path.pop()]
                continue
            onward[here].remove(after)
            if after in position:
                loops.append(path[position[after] :])
                while path[-1] != after:
                    del position[path.pop()]
            else:
                position[after] = len(path)
                path.append(after)
    return loops, loose


def _assembled(segments: Floats, weld: float, level: Level) -> Cut:
    if not len(segments):
        return Cut([], [])
    points, edges = _welded(segments, weld)
    loops, loose = _loops(points, edges, level)
    outward, inward = list[tuple[shapely.Polygon, list[int]]](), list[tuple[shapely.Polygon, list[int]]]()
    for loop in loops:
        area = shapely.Polygon(points[loop])
        if area.is_valid and area.area > weld * area.length / 2:
            (outward if area.exterior.is_ccw else inward).append((area, loop))
        else:
            loose += _edges_of(loop)
    solids, rooms = [area for area, _ in outward], False
    tree = shapely.STRtree(solids)
    for hollow, loop in inward:
        level.work(doing="Cutting")
        if around := tree.query(hollow.buffer(-weld / 4, join_style="mitre"), "covered_by").tolist():
            nearest = min(around, key=lambda index: outward[index][0].area)
            remains: Any = solids[nearest] - hollow
            solids[nearest] = remains = remains if remains.area > weld * hollow.length else shapely.Polygon()
        if not around or remains.is_empty:  # Nothing remains of a room whose faces are doubled, back to back.
            loose += _edges_of(loop)
            rooms = True
    return Cut(_parts(solids), _chained(points, loose, weld, level), rooms)


def _edges_of(loop: list[int]) -> list[_Edge]:
    return list(zip(loop, loop[1:] + loop[:1], strict=True))


def _parts(shapes: Any) -> list[Any]:
    return [part for part in shapely.get_parts(np.array(shapes, object)) if not part.is_empty]


def _chained(points: Floats, edges: list[_Edge], weld: float, level: Level) -> list[shapely.LineString]:
    """Edges are split at the corners that lie on them, so that those that overlap count once."""
    if not edges:
        return []
    corners, ends = np.unique(edges), points[np.array(edges)]
    tree = shapely.STRtree(np.asarray(shapely.points(points[corners])))
    on_edge = defaultdict(list)
    for edge, corner in tree.query(np.asarray(shapely.linestrings(ends)), "dwithin", weld).T.tolist():
        on_edge[edge].append(int(corners[corner]))
    pieces = set[_Edge]()
    for edge, found in on_edge.items():
        level.work(len(found) // 2, "Cutting")
        if len(found) > 2:
            found = [found[index] for index in np.argsort(points[found] @ (ends[edge, 1] - ends[edge, 0]))]
        pieces.update((min(pair), max(pair)) for pair in pairwise(found))
    return _parts([shapely.line_merge(shapely.multilinestrings(points[np.array(sorted(pieces))]))])


def _joined(front: Cut, behind: Cut, weld: float, level: Level) -> Cut:
    """The two agree except where the part ends or steps at the plane."""
    solids = _parts([shapely.union_all(front.solids + behind.solids)])
    segments = [pair for line in front.lines + behind.lines for pair in pairwise(line.coords)]
    lines = _chained(*_welded(np.array(segments), weld), weld, level) if segments else []
    return Cut(solids, lines, front.rooms or behind.rooms)
