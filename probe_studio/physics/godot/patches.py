"""The colliders around a body, as Godot's shapes. Only what is near is prepared, in a level of any size."""

import math
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from probe_studio.physics.face_table import following_rows, run_starts
from probe_studio.physics.faces import Faces
from probe_studio.physics.geometry import Geometry
from probe_studio.physics.godot.cutting import (
    along_longer_side,
    chain_links,
    convex_pieces,
    upright_strips,
)
from probe_studio.physics.godot.records import BOUNDS_WIDTH, LINK, NOTHING, POLYGON, SEGMENT
from probe_studio.physics.hit import BEYOND_ANY_LEVEL
from probe_studio.physics.moving import Platforms
from probe_studio.scene.model import Collider, Floats, Ints
from probe_studio.scene.motion import Motion
from probe_studio.scene.vector import ORIGIN, Vec2

# Godot's cut and its order of links depend on a whole collider. One with more points is prepared in part.
MOST_POINTS = 64
_ROOMS_PER_CELL = 4
_MOST_PATCHES = 512
_ONE_WAY_MARGIN = 1.0  # Pixels.


class Mover(NamedTuple):
    """A moving collider, as a body whose origin is what it turns about."""

    owner: int
    motion: Motion
    origin: Vec2


class Patch(NamedTuple):
    """The kernel's first three arguments, whose columns are in `records.py`, and the platforms among them.

    It has every platform that ever comes by, as it is drawn, and so serves at any time.
    """

    vertices: NDArray[np.float32]
    pieces: Ints
    bounds: NDArray[np.float32]
    movers: tuple[Mover, ...] = ()


Piece = tuple[Floats, int, int]  # An outline in metres, its kind and its owner.

_patches: WeakKeyDictionary[Geometry | Platforms, dict[tuple[float, ...], Patch]] = WeakKeyDictionary()
_EMPTY = Patch(
    np.empty((0, 4), np.float32), np.empty((0, 7), np.int64), np.empty((0, BOUNDS_WIDTH), np.float32)
)


def patch_around(geometry: Geometry, scale: float, x: float, y: float, room: float) -> Patch:
    """All that is within `room` of a point, in pixels. It is that of the point's cell in a grid."""
    size = 2.0 ** math.frexp(room * _ROOMS_PER_CELL)[1]
    column, row = x // size, y // size
    level = geometry.platforms or geometry  # All poses of a level share their platforms.
    known = _patches.get(level) or _patches.setdefault(level, {})
    patch = known.get(key := (scale, size, column, row))
    if patch is None:
        if len(known) >= _MOST_PATCHES:
            known.clear()
        middle = Vec2(column + 0.5, -row - 0.5) * (size / scale)
        half = (0.5 + 1 / _ROOMS_PER_CELL) * size / scale
        patch = known[key] = _patch_of(geometry, scale, middle - (half, half), middle + (half, half))
    return patch


def mover_of(geometry: Geometry, owner: int) -> Mover:
    collider = geometry.colliders[owner]
    assert collider.motion
    return Mover(owner, collider.motion, collider.pivot if collider.motion.turns else ORIGIN)


def _patch_of(geometry: Geometry, scale: float, low: Vec2, high: Vec2) -> Patch:
    pieces = _still_pieces(geometry, low, high)
    movers = [mover_of(geometry, owner) for owner in geometry.platforms_near(low, high)]
    movers.sort(key=lambda each: each.motion.carries)  # Godot meets its static bodies first.
    for owner, _, origin in movers:
        pieces += [(points - origin, kind, owner) for points, kind, _ in _as_drawn(geometry.colliders[owner])]
    return _tables(geometry, scale, pieces, tuple(movers)) if pieces else _EMPTY


@lru_cache(256)
def _as_drawn(platform: Collider) -> list[Piece]:
    alone = Geometry((replace(platform, motion=None),))
    left, bottom, right, top = alone.bounds[0].tolist()
    return _still_pieces(alone, Vec2(left, bottom), Vec2(right, top))


def _still_pieces(geometry: Geometry, low: Vec2, high: Vec2) -> list[Piece]:
    faces, colliders = geometry.faces_near(low, high), geometry.colliders
    solids = geometry.solids_in(low, high, -1.0).tolist()
    small = [owner for owner in solids if len(colliders[owner].points) <= MOST_POINTS]
    convex, pieces = _convex_among(geometry, small), list[Piece]()
    for owner in sorted({*solids, *faces.owners.tolist()}):
        points = colliders[owner].points
        if colliders[owner].motion:
            continue
        if owner in convex or len(points) == 2:
            pieces.append((points, POLYGON if len(points) > 2 else SEGMENT, owner))
            continue
        for kind, outlines in _pieces_of(geometry, owner, faces, low, high).items():
            pieces += [(outline, kind, owner) for outline in outlines]
    return pieces


def _pieces_of(geometry: Geometry, owner: int, near: Faces, low: Vec2, high: Vec2) -> dict[int, list[Floats]]:
    collider = geometry.colliders[owner]
    if len(collider.points) <= MOST_POINTS and owner not in geometry.crossings:
        if not collider.closed:
            return {LINK: chain_links(collider.points)}
        if pieces := convex_pieces(collider.points):
            return {POLYGON: pieces}
    lines = near[(near.owners == owner) & ~near.solid]
    found = {LINK: list(along_longer_side(np.stack([lines.a, lines.b], axis=1)))} if len(lines) else {}
    if collider.closed:
        column = geometry.faces_near((low.x, -BEYOND_ANY_LEVEL), (high.x, BEYOND_ANY_LEVEL))
        found[POLYGON] = upright_strips(column[column.owners == owner], low, high)
    return found


def _convex_among(geometry: Geometry, owners: list[int]) -> set[int]:
    if not owners:
        return set()
    points, firsts, counts, following = _joined([geometry.colliders[owner].points for owner in owners])
    edges = points[following] - points
    turns = np.sign(edges[:, 0] * edges[following, 1] - edges[:, 1] * edges[following, 0])
    convex = np.abs(np.add.reduceat(turns, firsts)) == counts
    return set(np.array(owners)[convex].tolist()).difference(geometry.crossings)


def _joined(outlines: list[Floats]) -> tuple[Floats, Ints, Ints, Ints]:
    """All the points, the first row and the length of each outline, and the row that follows each row."""
    counts = np.fromiter(map(len, outlines), np.int64)
    starts = run_starts(counts)
    return np.concatenate(outlines), starts[:-1], counts, following_rows(starts)


def _tables(geometry: Geometry, scale: float, pieces: list[Piece], movers: tuple[Mover, ...]) -> Patch:
    kinds, owners = np.array([each[1:] for each in pieces]).T
    metres, firsts, counts, following = _joined([each[0] for each in pieces])
    exact, rows = metres * (scale, -scale), np.arange(len(metres))
    own = exact - np.repeat(exact[firsts], counts, axis=0)
    areas = np.add.reduceat(own[:, 0] * own[following, 1] - own[:, 1] * own[following, 0], firsts)
    reversed_rows = np.repeat(2 * firsts + counts - 1, counts) - rows
    points = exact[np.where(np.repeat(areas < 0, counts), reversed_rows, rows)].astype(np.float32)
    x, y = (points[following] - points).T
    lengths = np.sqrt(x * x + y * y)
    lengths[lengths == 0] = 1
    continues = np.r_[False, (kinds[1:] == LINK) & (kinds[:-1] == LINK) & (owners[1:] == owners[:-1])]
    one_way = geometry.one_way[owners].astype(np.int64)
    rows_of_movers = {each.owner: row for row, each in enumerate(movers)}
    moved_by = [rows_of_movers.get(owner, NOTHING) for owner in owners.tolist()]
    boxes = np.minimum.reduceat(points, firsts), np.maximum.reduceat(points, firsts)
    shapes, shape_starts = np.cumsum(~continues), np.flatnonzero(~continues)
    shape_boxes = np.hstack(
        [np.minimum.reduceat(boxes[0], shape_starts), np.maximum.reduceat(boxes[1], shape_starts)]
    )
    reaches = (geometry.colliders[owner].one_way_margin * scale for owner in owners.tolist())
    catching = np.array([(reach or _ONE_WAY_MARGIN, 0.0, 1.0) for reach in reaches], np.float32)
    return Patch(
        np.column_stack([points, y / lengths, -x / lengths]),
        np.column_stack([kinds, firsts, counts, shapes, one_way, owners, moved_by]),
        np.hstack([*boxes, catching, shape_boxes[shapes - 1], *boxes]),
        movers,
    )
