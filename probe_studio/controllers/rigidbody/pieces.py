"""The colliders near a body, as the polygons and chain edges that Box2D takes."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple, cast
from weakref import WeakKeyDictionary

import numpy as np
import shapely

from probe_studio.physics.geometry import Geometry
from probe_studio.physics.moving import Platforms
from probe_studio.physics.tolerances import ROUNDING
from probe_studio.scene.model import Collider, Floats
from probe_studio.scene.vector import Vec2

LINEAR_SLOP = 0.005  # Metres. This is Box2D's own tolerance, and the shortest edge that its chains allow.
SKIN = 2 * LINEAR_SLOP  # Box2D grows each polygon and edge by this much.
LONGEST = 1000.0  # Metres. A float32 still resolves 0.06 mm there.
_MOST_VERTICES = 8  # Box2D's usual limit is 8, though this build allows 16.
_EDGES_PER_LEAF = 8


class Piece(NamedTuple):
    """A convex polygon or, with two points, one edge of a chain. A solid is on the left of its edges."""

    key: tuple[int, int]  # The index of the collider in the scene, and of the edge in its chain.
    collider: Collider
    points: tuple[Vec2, ...]
    before: Vec2 | None = None  # The chain's neighbouring vertices keep its joints smooth.
    after: Vec2 | None = None


class _Chain(NamedTuple):
    points: Floats  # A loop ends with its first point again.
    is_loop: bool
    leaves: shapely.STRtree  # The tree holds the bounds of each few edges.


# A collider is converted when a body first comes near it, and every run in that geometry shares the result.
_converted: WeakKeyDictionary[Geometry | Platforms, dict[int, Piece | _Chain]] = WeakKeyDictionary()


def pieces_near(geometry: Geometry, low: Vec2, high: Vec2) -> Iterator[Piece]:
    """The still pieces whose bounds meet the box with these corners, in the scene's order."""
    owners = {*geometry.faces_near(low, high).owners.tolist(), *geometry.solids_in(low, high, 0.0).tolist()}
    for owner in sorted(owners):
        if not geometry.colliders[owner].motion:
            yield from pieces_of(geometry, owner, low, high)


def pieces_of(geometry: Geometry, owner: int, low: Vec2, high: Vec2) -> Iterator[Piece]:
    """The pieces of one collider, as it is drawn."""
    converted, collider = _converted.setdefault(geometry.platforms or geometry, {}), geometry.colliders[owner]
    if owner not in converted:
        converted[owner] = _polygon(owner, collider) or _chain(collider)
    whole = converted[owner]
    yield from [whole] if isinstance(whole, Piece) else _edges_near(owner, collider, whole, low, high)


def _polygon(owner: int, collider: Collider) -> Piece | None:
    """Only a convex outline that Box2D would keep unchanged is a polygon."""
    points = collider.points
    if not collider.closed or np.ptp(points, axis=0).max() > LONGEST:
        return None
    outline = cast(shapely.LinearRing, shapely.linearrings(np.vstack([points, points[:1]])))
    hull = shapely.simplify(outline.convex_hull, ROUNDING)
    if not isinstance(hull, shapely.Polygon) or not outline.is_simple:
        return None
    corners = shapely.get_coordinates(shapely.orient_polygons(hull))
    fits = (
        len(corners) - 1 <= _MOST_VERTICES
        and shapely.minimum_clearance(hull) > LINEAR_SLOP
        and shapely.hausdorff_distance(outline, hull.exterior) <= 2 * ROUNDING
    )
    return Piece((owner, 0), collider, tuple(map(Vec2._make, corners[:-1].tolist()))) if fits else None


def _chain(collider: Collider) -> _Chain:
    points = collider.points
    if collider.closed:
        points = np.vstack([points, points[:1]])
        points = points if shapely.is_ccw(shapely.linearrings(points)) else points[::-1]
    welded = shapely.get_coordinates(shapely.remove_repeated_points(shapely.linestrings(points), LINEAR_SLOP))
    is_loop = len(welded) > 3 and np.array_equal(welded[0], welded[-1])
    if len(welded) < 2 or not np.ptp(welded, axis=0).any():  # A speck is kept as the shortest edge.
        welded = points[0] + np.array([(LINEAR_SLOP / 2, 0.0), (-LINEAR_SLOP / 2, 0.0)])
    firsts = np.arange(0, len(welded) - 1, _EDGES_PER_LEAF)
    lows = np.minimum.reduceat(np.minimum(welded[:-1], welded[1:]), firsts)
    highs = np.maximum.reduceat(np.maximum(welded[:-1], welded[1:]), firsts)
    return _Chain(welded, is_loop, shapely.STRtree(np.asarray(shapely.box(*lows.T, *highs.T))))


def _edges_near(owner: int, collider: Collider, chain: _Chain, low: Vec2, high: Vec2) -> Iterator[Piece]:
    count = len(chain.points) - 1

    def vertex(index: int) -> Vec2 | None:
        index = index % count if chain.is_loop else index
        return Vec2(*chain.points[index].tolist()) if 0 <= index <= count else None

    for leaf in sorted(chain.leaves.query(shapely.linestrings([low, high])).tolist()):
        first = leaf * _EDGES_PER_LEAF
        points = chain.points[first : first + _EDGES_PER_LEAF + 1].tolist()
        for index, ((ax, ay), (bx, by)) in enumerate(pairwise(points), first):
            across = min(ax, bx) <= high.x and max(ax, bx) >= low.x
            if across and min(ay, by) <= high.y and max(ay, by) >= low.y:
                ends = Vec2(ax, ay), Vec2(bx, by)
                yield Piece((owner, index), collider, ends, vertex(index - 1), vertex(index + 2))
