"""Where the body cannot get to from its start, however it moves.

The level is grown by the body, which leaves the places where the soles are free to be. The body may fly, as
springs, ladders and double jumps let it. Each shortcut here makes the body smaller or the level more open, so
a place that it could reach is never called out of reach.
"""

import heapq
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from probe_studio.audit.findings import Finding
from probe_studio.physics.faces import Faces
from probe_studio.physics.geometry import Geometry
from probe_studio.runs.spans import Flags
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Floats, Ints, Scene
from probe_studio.scene.points_format import point
from probe_studio.scene.vector import Vec2

# In radii of the body. It is taken to be this much thinner, which covers the smoothing below and shapely's
# own, and keeps open a gap of exactly its size.
_SLACK, _SMOOTHING = 0.03, 0.005
_CELL_FACES, _SMALLEST_CELL = 200, 16.0  # A cell is halved while it has more faces, and is more radii long.
_TOUCHING = 1e-6  # Radii.
_DOOR = re.compile("door|gate|hatch|barrier|break|destruct|secret", re.IGNORECASE)

_Room = tuple[int, int]  # A cell, and one of the connected parts of its free space.


def with_unreachable_marked(findings: Sequence[Finding], scene: Scene, geometry: Geometry) -> list[Finding]:
    reached = are_in_reach(scene, geometry, [each.positions for each in findings])
    return [each._replace(unreachable=not flag) for each, flag in zip(findings, reached, strict=True)]


def are_in_reach(scene: Scene, geometry: Geometry, places: Sequence[Floats]) -> list[bool]:
    """For each array of soles, can the body get to any, from where it is or the player or a check starts?

    If its start is not known, or it does not fit there, it can get everywhere.
    """
    body, starts = scene.capsule, [each.at for each in scene.checks]
    if (placed_at := scene.source.get("placed_at")) is not None:
        imported = scene.units.world_from_game(point(placed_at, "source.placed_at"))
        if scene.source.get("start") is not None:
            starts.append(imported)
        elif (imported - body.position).length < body.radius:
            # A level with no player is imported with the body on some floor, perhaps inside hollow ground.
            return [True] * len(places)
    if not places or geometry.is_in_solid(body.feet):
        return [True] * len(places)
    reached = _free_space(geometry, body, tuple(starts)).reaches(np.vstack(places))
    return list(np.logical_or.reduceat(reached, np.cumsum([0, *map(len, places[:-1])])).tolist())


class _FreeSpace:
    """The level is cut into cells, and a cell is grown only when a search comes to it.

    So the work is in line with the part of the level that is asked about. Lengths are in the radii of
    `_ellipses_inside`, in which growing the level by the body is a plain buffer.
    """

    def __init__(self, geometry: Geometry, capsule: Capsule, other_starts: tuple[Vec2, ...]) -> None:
        import shapely

        self._origin, (self._radii, lifts) = capsule.position, _ellipses_inside(capsule)
        self._walls, self._lifts = self._scaled(_blocking_faces(geometry)), np.divide(lifts, self._radii.y)
        self._padding = 2 + self._lifts.max()
        starts = self._scaled(np.array([capsule.position, *other_starts]))
        points = np.vstack([self._walls.reshape(-1, 2), starts])
        self._bounds = points.min(axis=0) - 2 * self._padding, points.max(axis=0) + 2 * self._padding
        boxes, self._faces = zip(*self._cells(), strict=True)
        self._tree = shapely.STRtree(shapely.box(*np.transpose(boxes)))
        self._distances = shapely.distance(self._tree.geometries, shapely.Point(0, 0)).tolist()
        self._rooms = dict[int, Any]()
        rooms = self._rooms_at(starts)
        self._fits, self._reached = rooms[0] is not None, {room: True for room in rooms if room}

    def reaches(self, soles: Floats) -> Flags:
        """Soles that are sunk into the level are in no room, and get the benefit of the doubt."""
        if not self._fits:
            return np.ones(len(soles), bool)
        rooms = self._rooms_at(self._scaled(soles).clip(*np.add(self._bounds, [[1], [-1]])))
        return np.array([room is None or self._leads_to_start(room) for room in rooms])

    def _scaled(self, points: Floats) -> Floats:
        scaled: Floats = (points - self._origin) / self._radii
        return scaled

    def _cells(self) -> Iterator[tuple[Floats, Ints]]:
        """The bounds of each cell, and the faces that may bear on it."""
        lows, highs = self._walls.min(axis=1) - self._padding, self._walls.max(axis=1) + self._padding
        waiting = [(np.concatenate(self._bounds), np.arange(len(lows)))]
        while waiting:
            box, faces = waiting.pop()
            size = box[2:] - box[:2]
            if len(faces) <= _CELL_FACES or size.max() <= _SMALLEST_CELL:
                yield box, faces
                continue
            axis, lower, upper = size.argmax(), box.copy(), box.copy()
            lower[2 + axis] = upper[axis] = middle = box[axis] + size[axis] / 2
            waiting += (
                (lower, faces[lows[faces, axis] <= middle]),
                (upper, faces[highs[faces, axis] >= middle]),
            )

    def _rooms_in(self, cell: int) -> Any:
        import shapely
        from shapely.affinity import translate

        if cell not in self._rooms:
            box, walls = self._tree.geometries[cell], self._walls[self._faces[cell]]
            lines = shapely.get_parts(shapely.line_merge(shapely.MultiLineString(list(walls))))
            lines = shapely.simplify(lines, _SMOOTHING, preserve_topology=False)
            grown = shapely.union_all(shapely.buffer(lines, 1 - _SLACK, quad_segs=4))
            for lift in self._lifts.tolist():
                box = box.difference(translate(grown, yoff=-lift))
            self._rooms[cell] = shapely.get_parts(box)
            shapely.prepare(self._rooms[cell])
        return self._rooms[cell]

    def _rooms_at(self, points: Floats) -> list[_Room | None]:
        import shapely

        found: list[_Room | None] = [None] * len(points)
        rows, cells = self._tree.query(shapely.points(points))
        order = np.argsort(cells)
        some_cells, firsts = np.unique(cells[order], return_index=True)
        for cell, some in zip(some_cells.tolist(), np.split(rows[order], firsts[1:]), strict=True):
            for part, room in enumerate(self._rooms_in(cell)):
                for row in some[shapely.intersects_xy(room, points[some])].tolist():
                    found[row] = cell, part
        return found

    def _leads_to_start(self, room: _Room) -> bool:
        """The search heads for the start, and ends at any room that is known. No room is searched twice."""
        if room not in self._reached:
            seen, waiting = {room}, [(0.0, room)]
            while waiting and waiting[0][1] not in self._reached:
                for other in set(self._neighbours(heapq.heappop(waiting)[1])) - seen:
                    seen.add(other)
                    heapq.heappush(
                        waiting, (-1 if other in self._reached else self._distances[other[0]], other)
                    )
            self._reached |= dict.fromkeys(seen, bool(waiting))
        return self._reached[room]

    def _neighbours(self, room: _Room) -> Iterator[_Room]:
        import shapely

        outline = self._rooms_in(room[0])[room[1]]
        for cell in self._tree.query(outline, "dwithin", _TOUCHING).tolist():
            if cell != room[0]:
                touching = shapely.dwithin(outline, self._rooms_in(cell), _TOUCHING)
                yield from ((cell, part) for part in np.flatnonzero(touching).tolist())


_free_space = lru_cache(1)(_FreeSpace)  # A search for fixes walks one level many times.


def _ellipses_inside(capsule: Capsule) -> tuple[Vec2, tuple[float, ...]]:
    """The two radii of equal ellipses that lie inside the body, and the heights of their centres."""
    if capsule.size is None:
        return Vec2(capsule.radius, capsule.radius), capsule.spheres
    return capsule.size * 0.5, (capsule.height / 2,)


def _blocking_faces(geometry: Geometry) -> Floats:
    """The two ends of each face that is not one-way, a seam, or part of something that opens or moves."""
    colliders = geometry.colliders
    opens = np.array(
        [bool(each.motion or each.may_move or _DOOR.search(each.name)) for each in colliders], bool
    )
    faces = exposed_faces(geometry.faces[~(opens | (geometry.one_way > 0))[geometry.faces.owners]])
    return np.stack([faces.a, faces.b], axis=1)


def exposed_faces(faces: Faces) -> Faces:
    """The faces that have a length, less the seams that two solids share."""
    faces = faces[(faces.a != faces.b).any(axis=1)]
    vertices, numbers = np.unique(np.stack([faces.a, faces.b], axis=1) @ (1, 1j), return_inverse=True)
    first, second = numbers.reshape(-1, 2).T
    forwards, backwards = first * len(vertices) + second, second * len(vertices) + first
    # Solids all wind one way, so a seam is a face that another has backwards.
    return faces[~(faces.solid & np.isin(forwards, backwards[faces.solid]))]
