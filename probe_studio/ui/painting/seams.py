"""The stretches of faces that two touching solids share, which are neither wall nor ground to the eye."""

import numpy as np
from numpy.typing import NDArray

from probe_studio.physics.faces import Faces
from probe_studio.physics.geometry import Geometry
from probe_studio.physics.tolerances import NOTICEABLE, ROUNDING
from probe_studio.scene.model import Floats, Ints
from probe_studio.scene.shape import Part, circle

_SAME_DIRECTION = 1e-4  # Radians.
_BESIDE, _LONGEST_SPECK = 1.3, 17  # Pixels.
_MOST_LOOKED_AT = 1000  # Lines. More would slow the frame, and are only a haze.
_SAMPLED_AT = 0.5, 0.01, 0.99, 0.13, 0.27, 0.39, 0.61, 0.73, 0.87  # Along a face.
_STEPS_PER_LINE = 2**40  # This number exceeds the steps of ROUNDING across the largest level.


def without_seams(faces: Faces, ends: Floats) -> tuple[Faces, Floats, Floats]:
    """Takes faces and their lines. Gives the face and the line of each open stretch, and the seams' lines.

    A one-way top is a floor even under another tile, so one-way solids share no level face.
    """
    runs = ends[:, 2:] - ends[:, :2]
    rows = np.flatnonzero(faces.solid & ~_specks(faces, ends) & (~faces.one_way | (runs[:, 1] != 0)))
    if len(rows) < 2:
        return faces, ends, ends[:0]
    forwards, stops, first, last = _stops_along_lines(ends[rows], faces.one_way[rows])

    def covered(side: NDArray[np.bool_]) -> Ints:
        changes = np.bincount(first[side], minlength=len(stops)) - np.bincount(
            last[side], minlength=len(stops)
        )
        return np.cumsum(changes)

    # The stretch from a stop to the next is a seam if it has a solid on each side.
    shared = (covered(forwards) > 0) & (covered(~forwards) > 0)
    shared_before = np.concatenate([[0], np.cumsum(shared)])
    shared_count = shared_before[last] - shared_before[first]
    untouched = np.ones(len(faces), bool)
    untouched[rows[shared_count > 0]] = False
    partly = np.flatnonzero((shared_count > 0) & (shared_count < last - first))
    counts = (last - first)[partly]
    owners = np.repeat(partly, counts)
    stretches = first[owners] + np.arange(len(owners)) - np.repeat(np.cumsum(counts) - counts, counts)
    is_open = ~shared[stretches]

    def lines(starts: Ints) -> Floats:
        return np.hstack([stops[starts], stops[starts + 1]])

    kept = np.concatenate([np.flatnonzero(untouched), rows[owners[is_open]]])
    return faces[kept], np.vstack([ends[untouched], lines(stretches[is_open])]), lines(np.flatnonzero(shared))


def buried_among_specks(geometry: Geometry, faces: Faces, ends: Floats, pixel: float) -> NDArray[np.bool_]:
    """From afar one speck stands for several faces, which cannot be paired. Is there a solid on each side?"""
    buried = np.zeros(len(faces), bool)
    if not (faces.solid & _specks(faces, ends)).any():
        return buried
    runs = ends[:, 2:] - ends[:, :2]
    lengths = np.hypot(*runs.T)
    rows = np.flatnonzero(faces.solid & ~faces.one_way & (lengths > 0) & (lengths < _LONGEST_SPECK * pixel))
    if len(rows) > _MOST_LOOKED_AT:
        return buried
    for side in (_BESIDE * pixel, -_BESIDE * pixel):
        beside = ends[rows, :2] + runs[rows] / 2 + runs[rows, ::-1] * (side, -side) / lengths[rows, None]
        rows = rows[_are_in_solids(geometry, beside)]
    buried[rows] = True
    return buried


def buried_in_others(geometry: Geometry, faces: Faces, ends: Floats) -> NDArray[np.bool_]:
    """Where solids overlap, as two layers of tiles do, a face may lie wholly inside another solid."""
    buried = np.zeros(len(faces), bool)
    rows = np.flatnonzero(faces.solid & (faces.a != faces.b).any(axis=1))
    if len(rows) > _MOST_LOOKED_AT or not geometry.shown.all():
        return buried
    platforms = geometry.bounds[geometry.platforms.owners if geometry.platforms else []]
    for along in _SAMPLED_AT:
        normals = faces.normals[rows]
        outside = ends[rows, :2] * (1 - along) + ends[rows, 2:] * along
        outside += normals * (NOTICEABLE / np.hypot(*normals.T))[:, None]
        # A platform covers a face only for a while.
        passing = ((outside[:, None] >= platforms[:, :2]) & (outside[:, None] <= platforms[:, 2:])).all(
            axis=2
        )
        rows = rows[_are_in_solids(geometry, outside) & (np.count_nonzero(passing, axis=1) == 0)]
    buried[rows] = True
    return buried


def _are_in_solids(geometry: Geometry, points: Floats) -> NDArray[np.bool_]:
    dot = [Part(circle(ROUNDING), 0.0)]
    return ~geometry.fitting(dot, np.ascontiguousarray(points), np.full(len(points), -1))


def _specks(faces: Faces, ends: Floats) -> NDArray[np.bool_]:
    differs: NDArray[np.bool_] = (ends[:, :2] != faces.a) | (ends[:, 2:] != faces.b)
    return differs[:, 0] | differs[:, 1]


def _stops_along_lines(
    ends: Floats, one_way: NDArray[np.bool_]
) -> tuple[NDArray[np.bool_], Floats, Ints, Ints]:
    """Which way each face runs; the faces' ends, in order along each line; and each face's two among them."""
    ax, ay, bx, by = np.ascontiguousarray(ends.T)
    forwards = (bx > ax) | ((bx == ax) & (by > ay))
    scale = np.where(forwards, 1.0, -1.0) / np.maximum(np.hypot(bx - ax, by - ay), 1e-300)
    x, y = (bx - ax) * scale, (by - ay) * scale
    direction = np.rint(np.arctan2(y, x) / _SAME_DIRECTION).astype(np.int64)
    offset = np.rint((x * ay - y * ax) / ROUNDING).astype(np.int64)
    line = np.unique((2 * direction + one_way) * _STEPS_PER_LINE + offset, return_inverse=True)[1]
    along = np.rint(np.array([x * ax + y * ay, x * bx + y * by]) / ROUNDING).astype(np.int64)
    keys, places = np.unique((line * _STEPS_PER_LINE + along).ravel(), return_inverse=True)
    starts, finishes = places.reshape(2, -1)
    stops = np.empty((len(keys), 2))
    stops[starts], stops[finishes] = ends[:, :2], ends[:, 2:]
    return forwards, stops, np.minimum(starts, finishes), np.maximum(starts, finishes)
