"""What a fill paints, by either of SVG's rules, as outlines that do not cross."""

import numpy as np
import shapely
from numpy.typing import NDArray

from probe_studio.common.errors import SceneError
from probe_studio.importers.level import Level, Outline, Rings
from probe_studio.scene.model import Floats, Ints

_MOST_CROSSINGS = 50_000  # In one path. Their number can grow as the square of its length.
_EDGES_AT_ONCE = 32
_PAIRS_AT_ONCE = 2**18  # Of an edge and a point.
_DECIMALS = 9  # A relative path that returns to its start misses it by a rounding error.


def pieces_of(subpaths: list[Outline], fill_rule: str | None, level: Level) -> list[Rings]:
    """Without a fill, or with no area to fill, a subpath is a line. A solid's first ring is its outline."""
    pieces, rings = [], []
    for exact, closed in subpaths:
        points = np.round(exact, _DECIMALS)
        if not np.ptp(points, axis=0).any():
            continue
        ring = np.vstack([points, points[:1]])
        if fill_rule and not _is_straight(points):
            rings.append(ring)
        else:
            pieces.append(Rings((ring if closed and len(points) > 2 else points,), False))
    if len(rings) == 1 and shapely.is_simple(shapely.linearrings(rings[0])):
        return [Rings((rings[0],), True), *pieces]
    solids = _painted(rings, fill_rule == "evenodd", level) if rings else []
    return (solids or [Rings((ring,), False) for ring in rings]) + pieces


def _is_straight(points: Floats) -> bool:
    arms = points - points[0]
    x, y = arms[np.abs(arms).sum(axis=1).argmax()]
    return bool(np.abs(arms @ (-y, x)).max() <= 10.0 ** (1 - _DECIMALS) * np.hypot(x, y))


def _painted(rings: list[Floats], even_odd: bool, level: Level) -> list[Rings]:
    edges = np.concatenate([np.stack([ring[:-1], ring[1:]], axis=1) for ring in rings])
    lines = shapely.MultiLineString(rings)
    if not lines.is_simple:
        _check_crossings(edges, level)
    faces = shapely.get_parts(shapely.polygonize([shapely.union_all([lines])]))
    windings = _windings(rings, shapely.point_on_surface(faces), level)
    painted = faces[(windings % 2 if even_odd else windings) != 0]
    return [
        Rings(tuple(shapely.get_coordinates(ring) for ring in shapely.get_rings(part)), True)
        for part in shapely.get_parts(shapely.union_all(painted))
    ]


def _check_crossings(edges: Floats, level: Level) -> None:
    lines = np.asarray(shapely.linestrings(edges))
    tree, crossings = shapely.STRtree(lines), 0
    for first in range(0, len(lines), _EDGES_AT_ONCE):
        level.work()
        crossings += tree.query(lines[first : first + _EDGES_AT_ONCE], "crosses").shape[1]
        if crossings > 2 * _MOST_CROSSINGS:  # Each is met from both of its edges.
            raise SceneError(f"a path crosses itself over {_MOST_CROSSINGS:,} times, which is the limit")


def _windings(rings: list[Floats], spots: NDArray[np.object_], level: Level) -> Ints:
    """A ring winds only round what is within its bounds, so a hole costs little however many there are."""
    tree, points = shapely.STRtree(spots), shapely.get_coordinates(spots)
    windings = np.zeros(len(points), np.int64)
    for ring in rings:
        within, at_once = tree.query(shapely.linestrings(ring)), max(_PAIRS_AT_ONCE // len(ring), 1)
        for first in range(0, len(within), at_once):
            some = within[first : first + at_once]
            level.work(1 + len(some) * len(ring) // 256)
            x, y = (ring - points[some, None]).transpose(2, 0, 1)
            rising = np.diff((y > 0).astype(np.int64))
            side = np.sign(x[:, :-1] * y[:, 1:] - y[:, :-1] * x[:, 1:])
            windings[some] += (rising * (rising == side)).sum(axis=1)
    return windings
