"""A scene's colliders as one flat table of faces, which both the kernel and the canvas read."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from probe_studio.scene.model import Collider, Floats, Ints, changed_indices
from probe_studio.scene.vector import ANGLE_SLOP

# The columns of a face. A SOLID face has the inside of its polygon on its left, going from A to B.
AX, AY, BX, BY, OWNER, SOLID, ONE_WAY = range(7)
COLUMNS = 7

# The columns of a collider's settings.
STAND_ANGLE, CLOSED, HIDDEN = range(3)


class Change(NamedTuple):
    """How some faces differ from those that they were made from."""

    since: object  # Their token.
    owners: Ints
    rows: Ints
    in_place: bool  # Their arrays were reused, and so they are no longer valid.


@dataclass(frozen=True)
class Faces:
    colliders: tuple[Collider, ...]
    table: Floats  # One row a face, in scene order. A repeated point leaves a row of no length.
    starts: Ints  # Collider i owns the rows from starts[i] up to starts[i + 1].
    crossings: dict[int, Floats]  # Where each closed collider that crosses itself does so.
    change: Change | None = None
    token: object = field(default_factory=object)

    @cached_property
    def bounds(self) -> Floats:
        """One (left, bottom, right, top) for each collider."""
        return _merged(face_boxes(self.table), self.starts[:-1])

    @cached_property
    def settings(self) -> Floats:
        return _columns(self.colliders, "stand_angle", "closed", "hidden")

    @cached_property
    def shown(self) -> NDArray[np.bool_]:
        shown: NDArray[np.bool_] = self.settings[:, HIDDEN] == 0
        return shown

    @cached_property
    def one_way(self) -> Floats:
        """1 or 0 for each collider."""
        return self.table[:, ONE_WAY].take(self.starts[:-1])

    def standable(self, rows: Floats) -> NDArray[np.bool_]:
        """Which of these rows of the table can be stood on. An open face is judged by its upper side."""
        run, rise = rows[:, BX] - rows[:, AX], rows[:, BY] - rows[:, AY]
        normal_y = np.where(rows[:, SOLID] != 0, -run, np.abs(run))
        return self.can_stand_on(rows[:, OWNER].astype(np.int64), rise, normal_y)

    def can_stand_on(self, owners: Ints, normal_x: Floats, normal_y: Floats) -> NDArray[np.bool_]:
        """`Collider.can_stand_on`, for many normals at once."""
        tilts = np.degrees(np.arctan2(np.abs(normal_x), normal_y))
        standable: NDArray[np.bool_] = tilts <= self.settings[owners, STAND_ANGLE] + ANGLE_SLOP
        return standable


def looks_up(rows: Floats) -> NDArray[np.bool_]:
    """Which faces have an upper side that is not inside their polygon."""
    return np.where(rows[:, SOLID] != 0, rows[:, AX] > rows[:, BX], rows[:, AX] != rows[:, BX])


def face_boxes(table: Floats) -> Floats:
    boxes = np.empty((len(table), 4))
    for axis in (0, 1):
        np.minimum(table[:, axis], table[:, axis + 2], out=boxes[:, axis])
        np.maximum(table[:, axis], table[:, axis + 2], out=boxes[:, axis + 2])
    return boxes


def build_faces(colliders: tuple[Collider, ...]) -> Faces:
    if not colliders:
        return Faces((), np.empty((0, COLUMNS)), np.zeros(1, np.int64), {})
    table, starts = _faces_as_drawn(colliders)
    closed = table[starts[:-1], SOLID] != 0
    _put_the_inside_on_the_left(table, starts, closed)
    doubtful = np.flatnonzero(closed & ~_is_small_and_convex(table, starts)).tolist()
    if not doubtful:
        return Faces(colliders, table, starts, {})

    from probe_studio.physics import (
        self_intersections,  # shapely takes a while to load, and most scenes need none.
    )

    tangled = self_intersections.self_intersecting(colliders, doubtful)
    if tangled:
        pieces, counts, done = list[Floats](), np.diff(starts), 0
        for index in tangled:
            mended = _with_owner(self_intersections.repaired_faces(colliders[index]), index, colliders[index])
            pieces += table[done : starts[index]], mended
            counts[index], done = len(mended), starts[index + 1]
        table, starts = np.concatenate([*pieces, table[done:]]), _starts(counts.tolist())
    return Faces(
        colliders, table, starts, {index: self_intersections.crossings(colliders[index]) for index in tangled}
    )


def update_faces(old: Faces, colliders: tuple[Collider, ...], *, in_place: bool = False) -> Faces:
    """The faces of `colliders`, worked out again only where they differ from `old`.

    With `in_place`, `old` gives up its arrays, so that a frame of a drag costs only what it moved.
    """
    if colliders is old.colliders:
        return old
    if len(colliders) != len(old.colliders):
        return build_faces(colliders)
    changed = np.array(changed_indices(colliders, old.colliders), np.int64)
    fresh = build_faces(tuple(colliders[index] for index in changed.tolist()))
    counts = np.diff(fresh.starts)
    same_kinds = np.array_equal(fresh.settings[:, CLOSED], old.settings[changed, CLOSED])
    if not same_kinds or not np.array_equal(counts, old.starts[changed + 1] - old.starts[changed]):
        return build_faces(colliders)
    fresh.table[:, OWNER] = np.repeat(changed, counts)
    rows = np.arange(len(fresh.table)) + np.repeat(old.starts[changed] - fresh.starts[:-1], counts)
    differs = (old.table[rows] != fresh.table).any(axis=1)
    table, bounds, settings = (
        each if in_place else each.copy() for each in (old.table, old.bounds, old.settings)
    )
    table[rows], bounds[changed], settings[changed] = fresh.table, fresh.bounds, fresh.settings
    crossings = {index: at for index, at in old.crossings.items() if colliders[index] is old.colliders[index]}
    crossings |= {int(changed[place]): at for place, at in fresh.crossings.items()}
    faces = Faces(
        colliders, table, old.starts, crossings, Change(old.token, changed, rows[differs], in_place)
    )
    vars(faces).update(bounds=bounds, settings=settings)
    return faces


def _columns(colliders: tuple[Collider, ...], *names: str) -> Floats:
    return np.column_stack([np.fromiter(map(attrgetter(name), colliders), float) for name in names])


def _merged(boxes: Floats, firsts: Ints) -> Floats:
    """The box round each run of boxes."""
    if not len(firsts):
        return np.empty((0, 4))
    picks = np.minimum, np.minimum, np.maximum, np.maximum
    return np.column_stack(
        [pick.reduceat(column, firsts) for pick, column in zip(picks, boxes.T, strict=True)]
    )


def _starts(counts: Sequence[int]) -> Ints:
    return np.concatenate([[0], np.cumsum(counts)]).astype(np.int64)


def _following(starts: Ints) -> Ints:
    """For each row, the next one of the same collider; after its last comes its first."""
    following = np.arange(1, starts[-1] + 1)
    following[starts[1:] - 1] = starts[:-1]
    return following


def _faces_as_drawn(colliders: tuple[Collider, ...]) -> tuple[Floats, Ints]:
    points = np.concatenate([collider.points for collider in colliders])
    point_starts = _starts([len(collider.points) for collider in colliders])
    flags = _columns(colliders, "closed", "one_way") != 0
    begins_a_face = np.ones(len(points), bool)
    begins_a_face[point_starts[1:] - 1] = flags[:, 0]
    counts = np.diff(point_starts) - ~flags[:, 0]
    table = np.empty((counts.sum(), COLUMNS))
    table[:, :2] = points.compress(begins_a_face, axis=0)
    table[:, 2:4] = points.take(_following(point_starts)[begins_a_face], axis=0)
    table[:, OWNER] = np.repeat(np.arange(len(colliders)), counts)
    table[:, SOLID:] = np.repeat(flags, counts, axis=0)
    return table, _starts(counts.tolist())


def _put_the_inside_on_the_left(table: Floats, starts: Ints, closed: NDArray[np.bool_]) -> None:
    if not closed.any():
        return
    counts = np.diff(starts)
    # Measured from each polygon's own first point, or a small one far away would round to nothing.
    first = np.repeat(table[starts[:-1], :2], counts, axis=0)
    a, b = table[:, :2] - first, table[:, 2:4] - first
    areas = np.add.reduceat(a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0], starts[:-1])
    clockwise = np.repeat(closed & (areas < 0), counts)
    table[clockwise, :4] = table[clockwise][:, [BX, BY, AX, AY]]


def _is_small_and_convex(table: Floats, starts: Ints) -> NDArray[np.bool_]:
    """Triangles and convex quadrilaterals, which tile levels are made of, cannot cross themselves."""
    counts = np.diff(starts)
    if not (counts <= 4).any():
        return np.zeros(len(counts), bool)
    edges = table[:, 2:4] - table[:, :2]
    after = edges[_following(starts)]
    turns = np.sign(edges[:, 0] * after[:, 1] - edges[:, 1] * after[:, 0])
    convex: NDArray[np.bool_] = (counts <= 4) & (np.abs(np.add.reduceat(turns, starts[:-1])) == counts)
    return convex


def _with_owner(ends_and_solid: Floats, index: int, collider: Collider) -> Floats:
    rows = np.empty((len(ends_and_solid), COLUMNS))
    rows[:, [AX, AY, BX, BY, SOLID]] = ends_and_solid
    rows[:, OWNER], rows[:, ONE_WAY] = index, collider.one_way
    return rows
