"""Casts and queries against a scene's colliders, by Unity's 3D rules."""

import copy
import math
from functools import partial

import numpy as np
from numpy.typing import NDArray

from probe_studio.physics import boxes, tree
from probe_studio.physics.faces import (
    AX,
    AY,
    BX,
    BY,
    CLOSED,
    COLUMNS,
    OWNER,
    Change,
    Faces,
    build_faces,
    face_boxes,
)
from probe_studio.physics.hit import BEYOND_ANY_LEVEL, REFUSED, SMALLEST_SPHERE, Hit
from probe_studio.physics.kernel_loader import entry_point, load_kernel
from probe_studio.scene.model import Collider, Floats, Ints, Scene
from probe_studio.scene.vector import Pair, Vec2

_new = tuple.__new__  # Makes a named tuple in half the time that calling its class takes.
_REFIT_AT_MOST = 0.25  # Of the faces. When more have moved, sorting afresh gives a much better tree.


class World:
    """A scene's colliders, ready to be cast against. It never changes, so threads can share it.

    Points and directions are any (x, y) pairs, in metres with y up; directions need not be unit length.
    """

    def __init__(self, scene: Scene) -> None:
        self._build(build_faces(scene.colliders))

    @classmethod
    def _from_faces(cls, faces: Faces, previous: "World | None" = None) -> "World":
        """A world of faces that are already worked out, on the tree of `previous` if few have moved."""
        if previous is not None and previous._kernel is load_kernel():
            if previous._faces is faces:
                return previous
            change = faces.change
            if (
                change
                and change.since is previous._faces.token
                and len(change.rows) <= _REFIT_AT_MOST * len(faces.table)
            ):
                return previous._refitted(faces, change)
        world = cls.__new__(cls)
        world._build(faces)
        return world

    def _build(self, faces: Faces) -> None:
        self._kernel = load_kernel()
        order, nodes = tree.sorted_tree(face_boxes(faces.table))
        closed = np.flatnonzero(faces.settings[:, CLOSED])
        solid_order, solid_nodes = tree.sorted_tree(faces.bounds[closed])
        self._place_of_row, self._place_of_solid = np.empty_like(order), np.full(len(faces.colliders), -1)
        self._place_of_row[order], self._place_of_solid[closed[solid_order]] = (
            np.arange(len(order)),
            np.arange(len(closed)),
        )
        solids = np.column_stack([faces.bounds[closed], closed]).take(solid_order, axis=0)
        self._adopt(
            faces, (faces.table.take(order, axis=0), nodes, np.ascontiguousarray(solids), solid_nodes)
        )

    def _refitted(self, faces: Faces, change: Change) -> "World":
        # Within one drag the arrays are reused, which spoils the world of the frame before.
        table, nodes, solids, solid_nodes = (
            each if change.in_place else each.copy() for each in self._arrays
        )
        places = self._place_of_row[change.rows]
        table[places] = faces.table[change.rows]
        self._kernel.refit(table, nodes, places)
        closed = change.owners[self._place_of_solid[change.owners] >= 0]
        if len(closed):
            solids[self._place_of_solid[closed], :4] = faces.bounds[closed]
            self._kernel.refit(solids, solid_nodes, self._place_of_solid[closed])
        world = copy.copy(self)
        world._adopt(faces, (table, nodes, solids, solid_nodes))
        return world

    def _adopt(self, faces: Faces, arrays: tuple[Floats, Floats, Floats, Floats]) -> None:
        self._faces, self._colliders, self._arrays = faces, faces.colliders, arrays
        self._table, self._nodes = arrays[:2]
        self._first_hit = partial(entry_point(self._kernel.first_hit), *arrays)

    def raycast(self, origin: Pair, direction: Pair, max_distance: float = math.inf) -> Hit | None:
        """The first face that a ray meets. It hits a solid only where it enters from outside."""
        return self.sphere_cast(origin, 0.0, direction, max_distance)

    def sphere_cast(
        self, origin: Pair, radius: float, direction: Pair, max_distance: float = math.inf
    ) -> Hit | None:
        """The first touch of a moving sphere. It skips, whole, each collider that it starts inside."""
        (x, y), (dx, dy) = origin, direction
        # Each plus refuses text, which the kernel would read as a number.
        owner, distance, px, py, nx, ny, _ = self._first_hit(+x, +y, +dx, +dy, +radius, +max_distance)
        if owner >= 0:
            return _new(Hit, (_new(Vec2, (px, py)), _new(Vec2, (nx, ny)), distance, self._colliders[owner]))
        if owner == REFUSED:
            _checked_cast(origin, radius, direction, max_distance)  # It says why.
            raise AssertionError("the kernel refused a sound cast")
        return None

    def sphere_cast_all(
        self, origin: Pair, radius: float, direction: Pair, max_distance: float = math.inf
    ) -> list[Hit]:
        """The first touch of each collider in the sphere's way, nearest first."""
        x, y, dx, dy, radius = _checked_cast(origin, radius, direction, max_distance)
        limit = min(max_distance, BEYOND_ANY_LEVEL)
        rows = self._rows_along(x, y, dx, dy, limit, radius)
        if radius:
            rows = rows[~np.isin(rows[:, OWNER], self._kernel.overlapping(*self._arrays, x, y, radius))]
        touches = self._kernel.each_hit(rows, x, y, dx, dy, radius)
        order = np.lexsort((rows[:, OWNER], touches[:, 0]))[: np.count_nonzero(touches[:, 0] <= limit)]
        firsts = order[np.sort(np.unique(rows[order, OWNER], return_index=True)[1])]
        return [
            Hit(Vec2(px, py), Vec2(nx, ny), distance, self._colliders[int(owner)])
            for (distance, px, py, nx, ny), owner in zip(
                touches[firsts].tolist(), rows[firsts, OWNER], strict=True
            )
        ]

    def box_cast(
        self, origin: Pair, size: Pair, direction: Pair, max_distance: float = math.inf
    ) -> Hit | None:
        """The first touch of an upright box centred on `origin`. It skips what it starts inside."""
        return self._box_cast(origin, size, direction, max_distance)[0]

    def overlap(self, centre: Pair, radius: float) -> list[Collider]:
        """The colliders nearer than `radius`, or solid around the centre, in scene order."""
        return [self._colliders[owner] for owner in self._overlapping(centre, radius)]

    def closest_point(self, point: Pair) -> Hit | None:
        """The nearest point of any outline, with the normal towards `point`. None in an empty world."""
        x, y, *_ = _checked_cast(point, 0.0, (1.0, 0.0), 0.0)
        row, offset_x, offset_y = self._kernel.nearest(self._table, self._nodes, x, y)
        if row < 0:
            return None
        face, offset = self._table[row].tolist(), Vec2(offset_x, offset_y)
        normal = -offset if offset.length else Vec2(face[BY] - face[AY], face[AX] - face[BX])
        return Hit(offset + (x, y), normal.unit(), offset.length, self._colliders[int(face[OWNER])])

    def _two_way_overlap(self, centre: Pair, radius: float = 0.0) -> list[Collider]:
        """Like `overlap`, without the one-way colliders, which a body may be inside."""
        return [each for each in self.overlap(centre, radius) if not each.one_way]

    def _skipped_by(self, origin: Pair, radius: float) -> tuple[Collider, ...]:
        """What a sphere cast from here starts inside."""
        x, y = origin
        skips = self._first_hit(x, y, 0.0, -1.0, radius, 0.0)[-1]  # Much quicker than listing them.
        return tuple(self.overlap(origin, radius)) if skips else ()

    def _cast_many(self, casts: Floats) -> Floats:
        """For rows of origin, direction, radius and limit, the columns of `kernel.first_hit`."""
        found: Floats = self._kernel.first_hits(*self._arrays, casts)
        return found

    def _overlapping(self, centre: Pair, radius: float) -> list[int]:
        x, y, _, _, radius = _checked_cast(centre, radius, (1.0, 0.0), 0.0)
        return sorted(self._kernel.overlapping(*self._arrays, x, y, radius).tolist())

    def _box_cast(
        self, origin: Pair, size: Pair, direction: Pair, limit: float
    ) -> tuple[Hit | None, tuple[Collider, ...]]:
        """The hit, and the colliders that were skipped."""
        x, y, dx, dy, _ = _checked_cast(origin, 0.0, direction, limit)
        half = Vec2(*size) * 0.5
        if not (0 < half.x < math.inf and 0 < half.y < math.inf):
            raise ValueError(f"a box's size must be finite and over 0, but is {tuple(size)}")
        rows = self._rows_along(x, y, dx, dy, limit, half.length)
        times, normals, inside = boxes.touches(rows, Vec2(x, y), half, Vec2(dx, dy))
        skipped = np.union1d(
            rows[inside, OWNER].astype(np.int64), self._kernel.overlapping(*self._arrays, x, y, 0.0)
        )
        met = np.flatnonzero(np.isfinite(times) & (times <= limit) & ~np.isin(rows[:, OWNER], skipped))
        hit = None
        if len(met):
            row = met[np.lexsort((rows[met, OWNER], times[met]))[0]]
            distance, normal = float(times[row]), Vec2(*normals[row].tolist())
            point = boxes.contact(rows[row], Vec2(x + dx * distance, y + dy * distance), half, normal)
            hit = Hit(point, normal, distance, self._colliders[int(rows[row, OWNER])])
        return hit, tuple(self._colliders[owner] for owner in skipped.tolist())

    def _fitting(self, feet: Floats, lifts: Floats, radius: float, owners: Ints) -> NDArray[np.bool_]:
        """For each centre, is a stack of spheres clear of the level? See `kernel.fitting`."""
        one_way = self._faces.one_way
        fits: NDArray[np.bool_] = self._kernel.fitting(*self._arrays, one_way, feet, lifts, radius, owners)
        return fits

    def _in_view(
        self, low: Pair, high: Pair, speck: float, wanted: NDArray[np.bool_]
    ) -> tuple[Floats, Floats]:
        """Rows of the face table in and around a box, and the line to draw for each. See the kernel's."""
        seen: Floats = self._kernel.faces_in_view(self._table, self._nodes, wanted, *low, *high, speck)
        return seen[:, :COLUMNS], seen[:, COLUMNS:]

    def _solids_in(self, low: Pair, high: Pair, least: float) -> Ints:
        """The closed colliders whose bounds meet a box, and are wider or taller than `least`."""
        solids, nodes = self._arrays[2:]
        if not len(solids):
            return np.empty(0, np.int64)
        left, bottom, right, top, owners = solids[self._kernel.rows_in_box(solids, nodes, *low, *high)].T
        large: Ints = owners[np.maximum(right - left, top - bottom) > least].astype(np.int64)
        return large

    def _rows_along(self, x: float, y: float, dx: float, dy: float, limit: float, pad: float) -> Floats:
        limit, pad = min(limit, BEYOND_ANY_LEVEL), pad + SMALLEST_SPHERE
        end_x, end_y = x + dx * limit, y + dy * limit
        return self._rows_in(
            min(x, end_x) - pad, min(y, end_y) - pad, max(x, end_x) + pad, max(y, end_y) + pad
        )

    def _rows_in(self, left: float, bottom: float, right: float, top: float) -> Floats:
        """The rows of the face table whose boxes meet the given one."""
        found: Ints = self._kernel.rows_in_box(self._table, self._nodes, left, bottom, right, top)
        return self._table.take(found, axis=0)


def _checked_cast(
    origin: Pair, radius: float, direction: Pair, limit: float
) -> tuple[float, float, float, float, float]:
    x, y = origin
    dx, dy = direction
    length = math.hypot(dx, dy)
    if not 0 < length < math.inf:
        raise ValueError(f"a direction must be finite and not zero, but is ({dx}, {dy})")
    if not math.isfinite(x + y):
        raise ValueError(f"a point must be finite, but is ({x}, {y})")
    if not 0 <= radius < math.inf:
        raise ValueError(f"a radius must be finite and not negative, but is {radius}")
    if not limit >= 0:
        raise ValueError(f"max_distance must not be negative, but is {limit}")
    return x, y, dx / length, dy / length, radius if radius >= SMALLEST_SPHERE else 0.0
