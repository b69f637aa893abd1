"""3D colliders, and what an upright plane cuts out of them."""

import itertools
import math
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from probe_studio.common.errors import SceneError
from probe_studio.importers.convex import convex_outline
from probe_studio.importers.level import Level, Plane
from probe_studio.importers.unity.documents import Record
from probe_studio.importers.unity.flat import stadium
from probe_studio.importers.unity.hierarchy import Pose
from probe_studio.scene.model import Floats

KINDS = ("BoxCollider", "SphereCollider", "CapsuleCollider")
VIEWS = {"z": [0, 1, 2], "x": [2, 1, 0]}  # Which coordinates go across, up and into the picture.

_CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
_EDGES = [(a, b) for a, b in itertools.combinations(range(8), 2) if (a ^ b).bit_count() == 1]
_TOUCHING = 1e-6  # A face this near the plane is in it. Unity's own numbers have seven digits.
_ENOUGH_AT_START = 0.25  # Of the fullest cut. One through the player is preferred if it has this many.


class Solid(NamedTuple):
    """Everything within `radius` of a box's eight corners' hull, or of a segment's two ends."""

    name: str
    points: Floats
    radius: float


def solid_of(name: str, collider: Record, pose: Pose) -> Solid:
    centre, scale = pose.world(collider.vector("m_Center", "xyz")), pose.scale
    if collider.kind == "BoxCollider":
        return Solid(name, centre + _CORNERS * collider.vector("m_Size", "xyz") * scale @ pose.rotation.T, 0)
    radius = abs(collider.number("m_Radius"))
    if collider.kind == "SphereCollider":
        return Solid(name, np.array([centre, centre]), radius * scale.max())
    direction = 1 if collider.kind == "CharacterController" else collider.number("m_Direction")
    if direction not in range(3):
        raise SceneError(f"{collider.place_of('m_Direction')}: expected 0, 1 or 2, found {direction:g}")
    along = int(direction)
    radius *= np.delete(scale, along).max()
    reach = pose.rotation[:, along] * max(abs(collider.number("m_Height")) * scale[along] / 2 - radius, 0)
    return Solid(name, np.array([centre - reach, centre + reach]), radius)


def spans(solids: list[Solid], axis: str) -> Floats:
    """A row for each: where it begins and ends along the axis."""
    depth = VIEWS[axis][2]
    return np.array(
        [(s.points[:, depth].min() - s.radius, s.points[:, depth].max() + s.radius) for s in solids]
    )


def best_plane(solids: list[Solid], axes: str, start: Floats | None) -> tuple[Plane, str]:
    """The plane on one of the axes, the earlier if they tie, and why it was chosen."""
    fullest, at_start = list[tuple[int, Plane]](), list[tuple[int, Plane]]()
    for axis in axes:
        extents = spans(solids, axis)
        middles = np.round(extents.mean(axis=1), 3)
        middles = middles[np.argsort(np.abs(middles - np.median(middles)), kind="stable")]
        counts = _cut_counts(extents, middles)
        fullest.append((counts.max(), Plane(axis, float(middles[counts.argmax()]) + 0.0)))
        if start is not None:
            at = round(float(start[VIEWS[axis][2]]), 3) + 0.0
            at_start.append((_cut_counts(extents, np.array([at]))[0], Plane(axis, at)))
    most, plane = max(fullest, key=lambda choice: choice[0])
    count, through_start = max(at_start, key=lambda choice: choice[0], default=(0, plane))
    if count and count >= _ENOUGH_AT_START * most:
        return through_start, "where the player starts"
    return plane, "where it meets the most colliders"


def section(solid: Solid, axis: str, at: float, level: Level) -> Floats | None:
    """None if the plane misses it, or only grazes it."""
    points = solid.points[:, VIEWS[axis]] - (0, 0, at)
    if len(points) == len(_CORNERS):
        return _box_section(points)
    (start, end), radius = points, solid.radius
    if min(start[2], end[2]) >= radius or max(start[2], end[2]) <= -radius or not radius:
        return None
    if abs(end[2] - start[2]) > _TOUCHING:
        return _slanted_section(start, end, radius, level)
    return stadium(start[:2], end[:2], math.sqrt(max(radius**2 - start[2] ** 2, 0)), level)


def _cut_counts(extents: Floats, places: Floats) -> NDArray[np.intp]:
    begins, ends = np.sort(extents, axis=0).T
    return np.searchsorted(begins, places, "left") - np.searchsorted(ends, places, "right")


def _box_section(corners: Floats) -> Floats | None:
    depths = np.where(np.abs(corners[:, 2]) < _TOUCHING, 0, corners[:, 2])
    crossings = [
        corners[a] + (corners[b] - corners[a]) * depths[a] / (depths[a] - depths[b])
        for a, b in _EDGES
        if depths[a] * depths[b] < 0
    ]
    met = np.array([*corners[depths == 0], *crossings]).reshape(-1, 3)[:, :2]
    hull = shapely.MultiPoint(met).convex_hull
    if not hull.length:
        return None
    # A box with no thickness, which is a common floor, gives a line.
    outline: Floats = shapely.get_coordinates(hull)
    return outline[:-1] if hull.area else outline


def _slanted_section(start: Floats, end: Floats, radius: float, level: Level) -> Floats:
    axis = end - start

    def furthest(direction: Floats) -> Floats:
        # The capsule is a row of balls. This is the depth of the one whose disc reaches furthest.
        level.work()
        lean = float(axis[:2] @ direction)
        depth = radius * lean * math.copysign(1, axis[2]) / math.hypot(lean, axis[2])
        centre = start + axis * min(max((depth - start[2]) / axis[2], 0), 1)
        point: Floats = centre[:2] + direction * math.sqrt(max(radius**2 - centre[2] ** 2, 0))
        return point

    return convex_outline(furthest, level.flatness)
