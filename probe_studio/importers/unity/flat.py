"""The outlines of 2D colliders, in the world."""

import math
from typing import Any, NamedTuple

import numpy as np
import shapely

from probe_studio.common.json_values import items, mapping
from probe_studio.importers.level import Level
from probe_studio.importers.unity.documents import Record
from probe_studio.importers.unity.hierarchy import Pose
from probe_studio.scene.model import Floats

KINDS = tuple(f"{shape}Collider2D" for shape in ("Box", "Circle", "Capsule", "Edge", "Polygon", "Composite"))

_CORNERS = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
_WIDEST_STEP = 1.5  # Shapely rounds the number of steps at a corner, so one may be this much too wide.


class Outline(NamedTuple):
    rings: list[Floats]
    solid: bool  # If so, the rings bound one area. If not, each is a line.


def outline_of(collider: Record, pose: Pose, level: Level) -> Outline:
    """Scale moves points, but a round shape stays round, and an edge radius is never scaled."""
    # Unity 4 calls the offset a centre, and gives polygons and edges none.
    offsets = (collider.vector(name, "xy") for name in ("m_Offset", "m_Center") if name in collider.fields)
    offset = next(offsets, np.zeros(2))
    centre = pose.world(offset)[:2]
    if collider.kind == "CircleCollider2D":
        radius = abs(collider.number("m_Radius")) * pose.scale[:2].max()
        return Outline([stadium(centre, centre, radius, level)], True)
    if collider.kind == "CapsuleCollider2D":
        along = 0 if collider.flag("m_Direction") else 1
        size = np.abs(collider.vector("m_Size", "xy")) * pose.scale[:2]
        reach = pose.rotation[:2, along] * max(size[along] - size[1 - along], 0) / 2
        return Outline([stadium(centre - reach, centre + reach, size[1 - along] / 2, level)], True)
    solid = collider.kind != "EdgeCollider2D"
    if collider.kind == "BoxCollider2D":
        rings = [_CORNERS * collider.vector("m_Size", "xy")]
    else:
        rings = [collider.points(path, "points") for path in stored_paths(collider) if path]
    if collider.kind == "CompositeCollider2D":
        pose, solid = _pose_of_body(pose), collider.flag("m_GeometryType")
        rings = rings if solid else [np.vstack([ring, ring[:1]]) for ring in rings]
    outline = Outline([pose.world(ring + offset)[:, :2] for ring in rings], solid)
    radius = collider.number("m_EdgeRadius", 0.0)
    # A composite has an edge radius only when it is made of outlines.
    if radius <= 0 or (collider.kind == "CompositeCollider2D" and solid):
        return outline
    return _thickened(outline, radius, level)


def stored_paths(collider: Record) -> list[list[Any]]:
    """The lists of points that the collider holds, still as text."""
    if collider.kind == "EdgeCollider2D":
        return [items(collider.required("m_Points"), collider.place_of("m_Points"))]
    if collider.kind == "PolygonCollider2D":
        name = "m_Poly" if "m_Poly" in collider.fields else "m_Points"
    elif collider.kind == "CompositeCollider2D":
        name = "m_CompositePaths"
    else:
        return []
    place = collider.place_of(name)
    paths = items(mapping(collider.required(name), place).get("m_Paths"), place)
    return [items(path, place) for path in paths]


def stadium(start: Floats, end: Floats, radius: float, level: Level) -> Floats:
    """Everything within the radius of a segment."""
    x, y = end - start
    if not x and not y:
        return level.arc((start[0], start[1]), (radius, radius))[:-1]
    length = math.hypot(x, y)
    cap = level.arc((0, 0), (radius, radius), -90, 90) @ (np.array([[x, y], [-y, x]]) / length)
    return np.vstack([end + cap, start - cap])


def _pose_of_body(pose: Pose) -> Pose:
    """A composite's paths have the scale in them already: its body only turns about z, and moves."""
    turn = pose.rotation
    sine, cosine = turn[1, 0] - turn[0, 1], turn[0, 0] + turn[1, 1]
    length = math.hypot(sine, cosine)
    sine, cosine = (sine / length, cosine / length) if length > 1e-6 else (0.0, 1.0)  # Else it is flipped.
    about_z = np.array([[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]])
    return Pose(pose.position, about_z, about_z)


def _thickened(outline: Outline, radius: float, level: Level) -> Outline:
    if not all(np.isfinite(ring).all() for ring in outline.rings):
        return outline
    steps = math.ceil(_WIDEST_STEP * (len(level.arc((0, 0), (radius, radius), 0, 90)) - 1))
    level.work(steps * sum(map(len, outline.rings)))
    cores = [
        shapely.MultiPoint(ring).convex_hull if outline.solid or len(ring) < 2 else shapely.LineString(ring)
        for ring in outline.rings
    ]
    area = shapely.union_all(shapely.buffer(cores, radius, quad_segs=steps))
    rings = shapely.get_rings(shapely.get_parts(area))
    return Outline([shapely.get_coordinates(ring)[:-1] for ring in rings], True)
