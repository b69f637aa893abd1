"""Where to cut a level when the user has not said."""

import math
from typing import NamedTuple

import numpy as np

from probe_studio.importers.level import Level, Plane
from probe_studio.importers.mesh.model import normals_of
from probe_studio.scene.model import Floats, Ints

DEPTH_COLUMN = {"z": 2, "x": 0}
_TRIES = 24  # Spread evenly along each axis; and as many again, spread by the area of the ground.
_LEAST_RISE = math.cos(math.radians(80))  # The upward part of the normal of the steepest ground.
_LEAST_SLOPE = math.tan(math.radians(1))
_SLOPE_WORTH = 3.0  # Slopes are where ground detection goes wrong.
_SIDEWAYS_WORTH = 0.25  # A ramp that is cut across looks level, which misleads.
_AXIS_WORTH = {"z": 1.2, "x": 1.0}  # A side-on level usually runs along x.


class _Ground(NamedTuple):
    triangles: Floats
    areas: Floats  # As seen from above.
    surfaces: Ints  # Triangles in one plane share a number.
    normals: Floats


def best_plane(triangles: Floats, axes: list[str], start: Floats | None, level: Level) -> Plane:
    """The cut across the most ground, and the most varied; through the start, if there is one."""
    ground = _ground(triangles)
    scores = {}
    for axis in axes:
        column = DEPTH_COLUMN[axis]
        depths = np.sort(ground.triangles[:, :, column], axis=1)
        every = triangles[:, :, column]
        low, high = float(every.min()), float(every.max())
        through_start = [] if start is None else [round(float(start[column]), 3)]
        for tries, first_choice in (
            (_candidate_depths(depths, ground, low, high), False),
            (through_start, True),
        ):
            for at in tries:
                level.progress("Choosing a plane")
                score = round(_score(depths, ground, column, at) * _AXIS_WORTH[axis], 6)
                off_centre = abs(at - (low + high) / 2)
                scores[Plane(axis, at)] = (first_choice and score > 0, score, axis, -off_centre)
    return max(scores, key=scores.__getitem__)


def _ground(triangles: Floats) -> _Ground:
    """Faces that point down count too: a mesh may be wound either way."""
    normals = normals_of(triangles)
    lengths = np.linalg.norm(normals, axis=1)
    walkable = (np.abs(normals[:, 1]) > _LEAST_RISE * lengths) & (lengths > 0)
    triangles, normals = triangles[walkable], normals[walkable]
    units = normals / lengths[walkable, None]
    planes = np.column_stack([units, np.einsum("tc,tc->t", units, triangles[:, 0])])
    keys = np.round(planes, 2) @ (1.0, math.e, math.pi, math.sqrt(2))  # Unlike planes get unlike sums.
    return _Ground(triangles, np.abs(normals[:, 1]) / 2, np.unique(keys, return_inverse=True)[1], units)


def _candidate_depths(depths: Floats, ground: _Ground, low: float, high: float) -> list[float]:
    """Round numbers, and if possible clear of the vertices, where a cut is ambiguous."""
    if high <= low:
        return [low]
    fractions = (np.arange(_TRIES) + 0.5) / _TRIES
    places = [(low + high) / 2, *(low + (high - low) * fractions).tolist()]
    if len(depths):
        middles = (depths[:, 0] + depths[:, 2]) / 2
        order = np.argsort(middles)
        running = np.cumsum(np.sqrt(ground.areas[order]))
        places += middles[order[np.searchsorted(running, fractions * running[-1])]].tolist()
    decimals = max(2, 2 - math.floor(math.log10(max(high - low, 1e-9))))
    step = 10.0**-decimals
    rounded = sorted({round(place, decimals) + 0.0 for place in places})
    return [round(at + step, decimals) if (np.abs(depths - at) < step / 10).any() else at for at in rounded]


def _score(depths: Floats, ground: _Ground, column: int, at: float) -> float:
    """The sum of the square roots of each surface's length, so that many short ones beat one long one."""
    crossed = np.flatnonzero((depths[:, 0] < at) & (at <= depths[:, 2]))
    near, middle, far = depths[crossed].T
    # A triangle is widest at its middle vertex, and narrows evenly to the other two.
    before = at <= middle
    narrowing = np.where(before, at - near, far - at) / np.where(before, middle - near, far - middle)
    widths = 2 * ground.areas[crossed] / (far - near) * narrowing
    along, up, across = np.abs(ground.normals[crossed][:, [2 - column, 1, column]]).T
    worth = np.select(
        [across > along + _LEAST_SLOPE * up, along > _LEAST_SLOPE * up], [_SIDEWAYS_WORTH, _SLOPE_WORTH], 1.0
    )
    return float(np.sqrt(np.bincount(ground.surfaces[crossed], widths * worth**2)).sum())
