"""A scene's colliders as one flat table of faces. Only `physics` knows its columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from probe_studio.scene.model import Collider, Floats, Ints, shared_ends

# The columns of a face. A SOLID face has the inside of its polygon on its left, going from A to B.
AX, AY, BX, BY, OWNER, SOLID, ONE_WAY = range(7)
COLUMNS = 7

# The columns of a collider's settings.
STAND_ANGLE, CLOSED, HIDDEN, IS_ONE_WAY, LOCKED, MOVES = range(6)

_FEW_SIDES = 12  # A polygon with more is left to shapely, to say whether it crosses itself.


@dataclass(frozen=True)
class FaceTable:
    colliders: tuple[Collider, ...]
    rows: Floats  # One row a face, in scene order. A repeated point leaves a row of no length.
    starts: Ints  # Collider i owns the rows from starts[i] up to starts[i + 1].
    crossings: dict[int, Floats]  # Where each closed collider that crosses itself does so.
    bounds: Floats  # One (left, bottom, right, top) for each collider.
    settings: Floats

    @cached_property
    def shown(self) -> NDArray[np.bool_]:
        flags: NDArray[np.bool_] = self.settings[:, HIDDEN] == 0
        return flags


def bounds_of(rows: Floats, starts: Ints) -> Floats:
    return _merged(face_boxes(rows), starts[:-1])


def face_boxes(table: Floats) -> Floats:
    boxes = np.empty((len(table), 4))
    for axis in (0, 1):
        np.minimum(table[:, axis], table[:, axis + 2], out=boxes[:, axis])
        np.maximum(table[:, axis], table[:, axis + 2], out=boxes[:, axis + 2])
    return boxes


def build_table(colliders: tuple[Collider, ...]) -> FaceTable:
    rows, starts, crossings = _rows_of(colliders)
    bounds = bounds_of(rows, starts)
    settings = _columns(colliders, "stand_angle", "closed", "hidden", "one_way", "locked")
    settings = np.column_stack([settings, [each.motion is not None for each in colliders]])
    return FaceTable(colliders, rows, starts, crossings, bounds, settings)


def _rows_of(colliders: tuple[Collider, ...]) -> tuple[Floats, Ints, dict[int, Floats]]:
    if not colliders:
        return np.empty((0, COLUMNS)), np.zeros(1, np.int64), {}
    table, starts = _faces_as_drawn(colliders)
    closed = table[starts[:-1], SOLID] != 0
    doubtful = np.flatnonzero(closed & ~_is_plainly_simple(table, starts)).tolist()
    _wind_anticlockwise(table, starts, closed)
    if not doubtful:
        return table, starts, {}

    from probe_studio.physics import (
        self_intersections,  # shapely takes a while to load, and most scenes need none.
    )

    tangled = self_intersections.self_intersecting(colliders, doubtful)
    if tangled:
        mended = {
            index: _with_owner(self_intersections.repaired_faces(colliders[index]), index, colliders[index])
            for index in tangled
        }
        table, starts = _spliced(table, starts, mended)
    return table, starts, {index: self_intersections.crossings(colliders[index]) for index in tangled}


def update_table(old: FaceTable, colliders: tuple[Collider, ...]) -> FaceTable:
    """The table of `colliders`. Only the range from the first that differs to the last is worked out."""
    head, tail = shared_ends(old.colliders, colliders)
    end, shift = len(old.colliders) - tail, len(colliders) - len(old.colliders)
    fresh = build_table(colliders[head : end + shift])
    fresh.rows[:, OWNER] += head
    rows = np.concatenate([old.rows[: old.starts[head]], fresh.rows, old.rows[old.starts[end] :]])
    rows[old.starts[head] + len(fresh.rows) :, OWNER] += shift

    def joined(before: NDArray[Any], middle: NDArray[Any]) -> NDArray[Any]:
        return np.concatenate([before[:head], middle, before[end:]])

    crossings = {
        index + shift * (index >= end): at for index, at in old.crossings.items() if not head <= index < end
    }
    return FaceTable(
        colliders,
        rows,
        run_starts(joined(np.diff(old.starts), np.diff(fresh.starts))),
        crossings | {head + place: at for place, at in fresh.crossings.items()},
        joined(old.bounds, fresh.bounds),
        joined(old.settings, fresh.settings),
    )


def _spliced(rows: Floats, starts: Ints, others: dict[int, Floats]) -> tuple[Floats, Ints]:
    """The rows and their starts, when some colliders have other rows."""
    pieces, counts, done = list[Floats](), np.diff(starts), 0
    for index in sorted(others):
        pieces += rows[done : starts[index]], others[index]
        counts[index], done = len(others[index]), starts[index + 1]
    return np.concatenate([*pieces, rows[done:]]), run_starts(counts)


def _columns(colliders: Sequence[Collider], *names: str) -> Floats:
    return np.column_stack([np.fromiter(map(attrgetter(name), colliders), float) for name in names])


def _merged(boxes: Floats, firsts: Ints) -> Floats:
    """The box round each run of boxes."""
    if not len(firsts):
        return np.empty((0, 4))
    picks = np.minimum, np.minimum, np.maximum, np.maximum
    return np.column_stack(
        [pick.reduceat(column, firsts) for pick, column in zip(picks, boxes.T, strict=True)]
    )


def run_starts(counts: Sequence[int] | Ints) -> Ints:
    return np.concatenate([[0], np.cumsum(counts)]).astype(np.int64)


def following_rows(starts: Ints) -> Ints:
    """For each row, the next one of the same collider; after its last comes its first."""
    following = np.arange(1, starts[-1] + 1)
    following[starts[1:] - 1] = starts[:-1]
    return following


def _faces_as_drawn(colliders: tuple[Collider, ...]) -> tuple[Floats, Ints]:
    points = np.concatenate([collider.points for collider in colliders])
    point_starts = run_starts([len(collider.points) for collider in colliders])
    flags = _columns(colliders, "closed", "one_way") != 0
    begins_face = np.ones(len(points), bool)
    begins_face[point_starts[1:] - 1] = flags[:, 0]
    counts = np.diff(point_starts) - ~flags[:, 0]
    table = np.empty((counts.sum(), COLUMNS))
    table[:, :2] = points.compress(begins_face, axis=0)
    table[:, 2:4] = points.take(following_rows(point_starts)[begins_face], axis=0)
    table[:, OWNER] = np.repeat(np.arange(len(colliders)), counts)
    table[:, SOLID:] = np.repeat(flags, counts, axis=0)
    return table, run_starts(counts.tolist())


def _wind_anticlockwise(table: Floats, starts: Ints, closed: NDArray[np.bool_]) -> None:
    if not closed.any():
        return
    counts = np.diff(starts)
    # Measured from each polygon's own first point, or a small one far away would round to nothing.
    first = np.repeat(table[starts[:-1], :2], counts, axis=0)
    a, b = table[:, :2] - first, table[:, 2:4] - first
    areas = np.add.reduceat(a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0], starts[:-1])
    clockwise = np.repeat(closed & (areas < 0), counts)
    table[clockwise, :4] = table[clockwise][:, [BX, BY, AX, AY]]


def _is_plainly_simple(table: Floats, starts: Ints) -> NDArray[np.bool_]:
    """Does a small polygon never double back, and has it a line between any two sides that are apart?"""
    counts = np.diff(starts)
    simple: NDArray[np.bool_] = (counts <= _FEW_SIDES) & (table[starts[:-1], SOLID] != 0)
    if not simple.any():
        return simple
    a = (table[:, AX] + 1j * table[:, AY])[np.repeat(simple, counts)]
    starts, sides = run_starts(counts[simple]), np.repeat(counts[simple], counts[simple])
    following = following_rows(starts)
    b = a[following]

    def side_of(point: Any, start: Any, end: Any) -> Any:
        return np.sign(((end - start).conj() * (point - start)).imag)

    turns = (b - a).conj() * (b[following] - b)
    fine, other = (turns.imag != 0) | (turns.real > 0), following
    for ahead in range(2, int(sides.max()) // 2 + 1):
        other = following[other]
        c, d = a[other], b[other]
        apart = (side_of(c, a, b) * side_of(d, a, b) > 0) | (side_of(a, c, d) * side_of(b, c, d) > 0)
        fine &= apart | (2 * ahead > sides)
    simple[simple] = np.logical_and.reduceat(fine, starts[:-1])
    return simple


def _with_owner(ends_and_solid: Floats, index: int, collider: Collider) -> Floats:
    rows = np.empty((len(ends_and_solid), COLUMNS))
    rows[:, [AX, AY, BX, BY, SOLID]] = ends_and_solid
    rows[:, OWNER], rows[:, ONE_WAY] = index, collider.one_way
    return rows
