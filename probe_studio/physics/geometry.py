"""A scene's colliders, ready for casts and exact queries with any shape."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache, partial
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from probe_studio.physics import face_table, tree
from probe_studio.physics.face_table import (
    CLOSED,
    COLUMNS,
    IS_ONE_WAY,
    LOCKED,
    MOVES,
    STAND_ANGLE,
    FaceTable,
)
from probe_studio.physics.faces import Contact, Face, Faces, face_from, face_met
from probe_studio.physics.hit import BEYOND_ANY_LEVEL, REFUSED, FaceMet, Hit
from probe_studio.physics.kernel_loader import entry_point, load_kernel
from probe_studio.physics.moving import Platforms
from probe_studio.physics.tolerances import ROUNDING, TOUCHING
from probe_studio.scene.model import Collider, Floats, Ints
from probe_studio.scene.motion import TIME_DIGITS
from probe_studio.scene.shape import POINT, Part, Shape
from probe_studio.scene.vector import ANGLE_SLOP, DOWN, Pair, Vec2, new_tuple, tilts

_PARALLEL = 1e-4  # The sine of an angle.
# The orders of the rows of `kernel.faces_met`.
_BY_PART_AND_OWNER, _BY_PART_AND_DISTANCE = itemgetter(0, -1), itemgetter(0, 1, -1)


class _Trees(NamedTuple):
    """The first four arguments of the kernel's searches."""

    faces: Floats
    nodes: Floats
    solids: Floats
    solid_nodes: Floats


class _Searches(NamedTuple):
    """The kernel's functions that each played frame calls, with the trees already given to them."""

    first_hit: Callable[..., Any]
    faces_met: Callable[..., list[FaceMet]]
    is_clear: Callable[..., bool]
    overlapping: Callable[..., list[int]]


class Geometry:
    """An immutable value. Arguments are trusted: `World` checks those that come from users.

    Moving colliders are posed at `time`. The trees hold each one's whole range, and so serve any time.
    """

    time = 0.0

    def __init__(self, colliders: tuple[Collider, ...], earlier: FaceTable | None = None) -> None:
        table = face_table.update_table(earlier, colliders) if earlier else face_table.build_table(colliders)
        moving = np.flatnonzero(table.settings[:, MOVES])
        self.platforms = platforms = Platforms(table, moving) if len(moving) else None
        rows, self.ranges = table.rows, table.bounds  # One box for each collider, over all time.
        if platforms:
            rows, self.ranges = rows.copy(), self.ranges.copy()
            rows[platforms.rows, :4] = platforms.ranges[platforms.platform_of_row]
            self.ranges[moving] = platforms.ranges
        order, faces, nodes = tree.sorted_tree(rows)
        closed = np.flatnonzero(table.settings[:, CLOSED])
        _, solids, solid_nodes = tree.sorted_tree(np.column_stack([self.ranges[closed], closed]))
        self.colliders, self.bottom = colliders, float(nodes[1, 1]) if colliders else 0.0
        self._kernel, self._table = load_kernel(), table
        self._trees, self._search = self._searchable(_Trees(faces, nodes, solids, solid_nodes))
        if platforms:
            places = np.empty_like(order)
            places[order] = np.arange(len(order))
            self._moving_faces, self._spare = places[platforms.rows], list[tuple[_Trees, _Searches]]()
            self._pose(faces, self._moving_faces)
            self._original = self._trees

    def _searchable(self, trees: _Trees) -> tuple[_Trees, _Searches]:
        kernel = self._kernel
        return trees, _Searches(
            partial(entry_point(kernel.first_hit), *trees),
            partial(entry_point(kernel.faces_met), trees.faces, trees.nodes),
            partial(entry_point(kernel.is_clear), *trees),
            partial(entry_point(kernel.overlapping), *trees),
        )

    def _pose(self, faces: Floats, places: Ints) -> None:
        assert self.platforms
        time = round(max(self.time, 0.0), TIME_DIGITS)
        entry_point(self._kernel.pose_faces)(faces, places, *self.platforms.tables, time)

    def at(self, time: float) -> "Geometry":
        """The level at another time. Its `colliders` are the same objects, with their points as drawn."""
        return _Posed(self, time) if self.platforms and time != self.time else self

    def platforms_near(self, low: Pair, high: Pair) -> list[int]:
        """The moving colliders that ever meet the box with these corners."""
        return self.platforms.ranging_over(low, high) if self.platforms else []

    def moving_collider(self, index: int | None) -> Collider | None:
        """The platform that a body remembers, unless the level has been edited since."""
        if index is None or index >= len(self.colliders) or not self.colliders[index].motion:
            return None
        return self.colliders[index]

    @cached_property
    def _rows(self) -> Floats:
        """The face table's rows, posed."""
        rows = self._table.rows
        if self.platforms:
            rows = rows.copy()
            self._pose(rows, self.platforms.rows)
        return rows

    def updated(self, colliders: tuple[Collider, ...]) -> "Geometry":
        """The geometry of other colliders. It reuses the faces of those at the start and the end."""
        is_same = colliders is self.colliders and self._kernel is load_kernel()
        return self if is_same else Geometry(colliders, self._table)

    @cached_property
    def bounds(self) -> Floats:
        """One (left, bottom, right, top) for each collider."""
        return face_table.bounds_of(self._rows, self._table.starts) if self.platforms else self._table.bounds

    @property
    def crossings(self) -> dict[int, Floats]:
        """Where each closed collider that crosses itself does so."""
        return self._table.crossings

    @property
    def shown(self) -> NDArray[np.bool_]:
        return self._table.shown

    @property
    def selectable(self) -> NDArray[np.bool_]:
        """Which colliders are neither hidden nor locked."""
        flags: NDArray[np.bool_] = self.shown & (self._table.settings[:, LOCKED] == 0)
        return flags

    @property
    def one_way(self) -> Floats:
        """1 or 0 for each collider."""
        return self._table.settings[:, IS_ONE_WAY]

    @cached_property
    def has_one_way(self) -> bool:
        return bool(self.one_way.any())

    @property
    def stand_angles(self) -> Floats:
        return self._table.settings[:, STAND_ANGLE]

    @property
    def faces(self) -> Faces:
        return Faces(self._rows, self.colliders)

    def can_stand_on(self, owners: Ints, normals: Floats) -> NDArray[np.bool_]:
        """`Collider.can_stand_on`, for many normals at once."""
        standable: NDArray[np.bool_] = tilts(normals) <= self.stand_angles[owners] + ANGLE_SLOP
        return standable

    def cast(
        self, shape: tuple[Pair, float], origin: Pair, direction: Pair, limit: float = math.inf
    ) -> Hit | None:
        """The first touch of a moving shape. It skips, whole, each collider that it starts inside."""
        (x, y), (dx, dy), ((hx, hy), radius) = origin, direction, shape
        # Each plus refuses text, which the kernel would read as a number.
        owner, distance, px, py, nx, ny, _ = self._search.first_hit(+x, +y, +dx, +dy, hx, hy, +radius, +limit)
        if owner >= 0:
            return new_tuple(
                Hit, (new_tuple(Vec2, (px, py)), new_tuple(Vec2, (nx, ny)), distance, self.colliders[owner])
            )
        if owner == REFUSED:
            check_cast(origin, radius, direction, limit)
            raise AssertionError("the kernel refused a valid cast")
        return None

    def cast_many(self, casts: Floats) -> Floats:
        """For rows of origin, direction, shape and limit, it gives the results of `kernel.first_hit`."""
        found: Floats = self._kernel.first_hits(*self._trees, casts)
        return found

    def cast_all(self, shape: Shape, origin: Pair, direction: Vec2, limit: float) -> list[Hit]:
        """The first touch of each collider in the shape's way, nearest first."""
        faces = self._faces_along(shape, origin, direction, limit)
        faces = faces[~np.isin(faces.owners, self.overlapping(shape, origin) if any(shape.extent) else [])]
        touches = self._kernel.each_hit(faces.rows, *origin, *direction, *shape.half, shape.radius)
        count = np.count_nonzero(touches[:, 0] <= min(limit, BEYOND_ANY_LEVEL))
        order, firsts = np.lexsort((faces.owners, touches[:, 0]))[:count], dict[int, Hit]()
        for owner, (distance, px, py, nx, ny) in zip(
            faces.owners[order], touches[order].tolist(), strict=True
        ):
            firsts.setdefault(owner, Hit(Vec2(px, py), Vec2(nx, ny), distance, self.colliders[owner]))
        return list(firsts.values())

    def faces_ahead(
        self, parts: tuple[Part, ...], soles: Pair, direction: Pair, limit: float
    ) -> list[FaceMet]:
        """The faces in each part's way that it does not yet touch, whether one-way or not, nearest first."""
        (x, y), (dx, dy), limit = soles, direction, min(limit, BEYOND_ANY_LEVEL)
        met = self._search.faces_met(_table_of(parts), x, y, dx, dy, limit, TOUCHING)
        return sorted(met, key=_BY_PART_AND_DISTANCE) if len(met) > 1 else met

    def faces_touched(self, parts: tuple[Part, ...], soles: Pair, margin: float = TOUCHING) -> list[FaceMet]:
        """The faces whose gap from each part is at most `margin`, in the order of the colliders."""
        x, y = soles
        met = self._search.faces_met(_table_of(parts), x, y, 0.0, 0.0, 0.0, margin)
        return sorted(met, key=_BY_PART_AND_OWNER) if len(met) > 1 else met

    def contacts(self, shape: Shape, centre: Pair, margin: float = TOUCHING) -> list[Contact]:
        """Each face whose gap from the shape is at most `margin`, in the order of the colliders."""
        contacts = []
        for met in self.faces_touched((Part(shape, 0.0),), centre, margin):
            _, gap, point, normal, _, _, _, owner = met
            face = face_met(met, self.colliders[owner])
            contacts.append(new_tuple(Contact, (gap, new_tuple(Vec2, point), new_tuple(Vec2, normal), face)))
        return contacts

    def is_clear(self, parts: tuple[Part, ...], soles: Pair, shrink: float) -> bool:
        """Does no part overlap any collider, once it is shrunk by that much?"""
        return self._search.is_clear(_table_of(parts, shrink), *soles)

    def overlapping(self, shape: Shape, centre: Pair) -> list[int]:
        """The indices of the colliders that reach into the shape, or are solid around its centre."""
        (x, y), ((hx, hy), radius) = centre, shape
        return sorted(self._search.overlapping(x, y, hx, hy, radius))

    def overlap(self, shape: Shape, centre: Pair, *, one_way_too: bool = True) -> list[Collider]:
        if not (owners := self.overlapping(shape, centre)):
            return []
        return [self.colliders[each] for each in owners if one_way_too or not self.colliders[each].one_way]

    def is_in_solid(self, point: Pair) -> bool:
        """One-way colliders do not count, and a line has no inside."""
        return len(self._trees.solids) > 0 and bool(self.overlap(POINT, point, one_way_too=False))

    def skipped_by(self, shape: Shape, origin: Pair) -> tuple[Collider, ...]:
        """The colliders that a cast from here starts inside. Counting them first is much the quicker."""
        (x, y), ((hx, hy), radius) = origin, shape
        count = self._search.first_hit(x, y, 0.0, -1.0, hx, hy, radius, 0.0)[-1]
        return tuple(self.overlap(shape, origin)) if count else ()

    def closest_point(self, point: Pair, owner: int = -1) -> Hit | None:
        """The nearest point of one collider's outline or, by default, of any."""
        faces, nodes, *_ = self._trees
        row, offset_x, offset_y = self._kernel.nearest(faces, nodes, *point, owner)
        if row < 0:
            return None
        [face], offset = Faces(faces[row, None], self.colliders).listed(), Vec2(offset_x, offset_y)
        normal = -offset if offset.length else Vec2(face.b.y - face.a.y, face.a.x - face.b.x)
        return Hit(offset + point, normal.unit(), offset.length, face.collider)

    def nearest_colliders(self, point: Pair, count: int) -> list[Collider]:
        """The colliders whose bounds are nearest to a point, in the scene's order."""
        gaps = np.hypot(*(np.clip(point, self.bounds[:, :2], self.bounds[:, 2:]) - point).T)
        return [self.colliders[owner] for owner in sorted(np.argsort(gaps, kind="stable")[:count].tolist())]

    def face_at(self, hit: Hit) -> Face | None:
        """The face that has a hit's point and normal. A corner has none."""
        (x, y), (faces, nodes, _, _), pad = hit.point, self._trees, 10 * TOUCHING
        places = entry_point(self._kernel.rows_in_box)(faces, nodes, x - pad, y - pad, x + pad, y + pad)
        for place in places.tolist():
            face = face_from(faces[place].tolist(), self.colliders)
            along = (face.b - face.a).unit()
            on_face = abs(along.dot(hit.normal)) <= _PARALLEL and abs(along.cross(hit.point - face.a)) <= pad
            if on_face and along.length and face.collider is hit.collider:
                return face
        return None

    def owner_of(self, hit: Hit) -> int | None:
        """The index of a hit's collider, if the hit lies on it."""
        contacts = self.contacts(POINT, hit.point, ROUNDING)
        return next((each.face.owner for each in contacts if each.face.collider is hit.collider), None)

    def fitting(self, parts: Sequence[Part], feet: Floats, owners: Ints) -> NDArray[np.bool_]:
        """For each centre of the feet, is the body clear of the level? See `kernel.fitting`."""
        body = np.array([(lift - parts[0].lift, *shape.half, shape.radius) for shape, lift in parts])
        fits: NDArray[np.bool_] = self._kernel.fitting(*self._trees, feet, body, owners)
        return fits

    def faces_near(self, low: Pair, high: Pair) -> Faces:
        """The faces whose own boxes meet the box with these corners."""
        faces, nodes, *_ = self._trees
        rows = entry_point(self._kernel.rows_in_box)(faces, nodes, *low, *high)
        return Faces(faces.take(rows, axis=0), self.colliders)

    def faces_in_view(
        self, low: Pair, high: Pair, speck: float, wanted: NDArray[np.bool_]
    ) -> tuple[Faces, Floats]:
        """The faces in and around a box, and the line to draw for each. See `kernel.faces_in_view`."""
        seen: Floats = self._kernel.faces_in_view(*self._trees[:2], wanted, *low, *high, speck)
        return Faces(seen[:, :COLUMNS], self.colliders), seen[:, COLUMNS:]

    def solids_in(self, low: Pair, high: Pair, least: float) -> Ints:
        """The closed colliders whose bounds meet a box, and are wider or taller than `least`."""
        *_, solids, nodes = self._trees
        rows = self._kernel.rows_in_box(solids, nodes, *low, *high)
        left, bottom, right, top, owners = solids.take(rows, axis=0).T
        large: Ints = owners[np.maximum(right - left, top - bottom) > least].astype(np.int64)
        return large

    def _faces_along(self, shape: Shape, origin: Pair, direction: Vec2, limit: float) -> Faces:
        (x, y), (across, up), pad = origin, shape.extent, TOUCHING
        end_x, end_y = direction * min(limit, BEYOND_ANY_LEVEL) + origin
        low = min(x, end_x) - across - pad, min(y, end_y) - up - pad
        return self.faces_near(low, (max(x, end_x) + across + pad, max(y, end_y) + up + pad))


class _Posed(Geometry):
    """Copying a large level's faces would take longer than a frame, so a pose reuses those of a dead one.

    The faces are posed at the first query. A silent frame of Godot's body makes none.
    """

    def __init__(self, source: Geometry, time: float) -> None:
        assert source.platforms
        self.time, self.platforms, self.ranges = time, source.platforms, source.ranges
        self.colliders, self.bottom = source.colliders, source.bottom
        self._kernel, self._table = source._kernel, source._table
        self._moving_faces, self._spare = source._moving_faces, source._spare
        self._original = source._original

    @cached_property
    def _search(self) -> _Searches:  # type: ignore[override]
        try:
            self._trees, search = self._spare.pop()
        except IndexError:
            self._trees, search = self._searchable(self._original._replace(faces=self._original.faces.copy()))
        self._pose(self._trees.faces, self._moving_faces)
        return search

    @cached_property
    def _trees(self) -> _Trees:  # type: ignore[override]
        _ = self._search  # Posing sets the trees too.
        return self._trees

    def __del__(self) -> None:
        if "_search" in vars(self) and not self._spare:
            self._spare.append((self._trees, self._search))


@lru_cache(32)
def _table_of(parts: tuple[Part, ...], shrink: float = 0.0) -> Floats:
    """A body as the kernel takes it."""
    shapes = ((shape.shrunk(shrink), lift) for shape, lift in parts)
    return np.array([(lift, *shape.half, shape.radius) for shape, lift in shapes], float)


def check_cast(origin: Pair, radius: float, direction: Pair = DOWN, limit: float = 0.0) -> None:
    """Raises ValueError with what is wrong with a cast's arguments."""
    (x, y), (dx, dy) = origin, direction
    if not 0 < math.hypot(dx, dy) < math.inf:
        raise ValueError(f"a direction must be finite and not zero, but is ({dx}, {dy})")
    if not math.isfinite(x + y):
        raise ValueError(f"a point must be finite, but is ({x}, {y})")
    if not 0 <= radius < math.inf:
        raise ValueError(f"a radius must be finite and not negative, but is {radius}")
    if not limit >= 0:
        raise ValueError(f"max_distance must not be negative, but is {limit}")
