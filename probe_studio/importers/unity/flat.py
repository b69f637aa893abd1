"""The outlines of 2D colliders, in the world."""

import math
from typing import Any

import numpy as np
import shapely

from probe_studio.common.json_values import items, mapping
from probe_studio.importers.level import Level, Rings
from probe_studio.importers.unity.documents import Record, fully_parsed
from probe_studio.importers.unity.hierarchy import Node, Pose
from probe_studio.scene.model import Floats

KINDS = tuple(f"{shape}Collider2D" for shape in ("Box", "Circle", "Capsule", "Edge", "Polygon", "Composite"))

CORNERS = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
_THINNEST_MIDDLE = 1e-9  # Of a sprite whose borders meet.
_WIDEST_STEP = 1.5  # Shapely rounds the number of steps at a corner, so one may be this much too wide.


def outline_of(collider: Record, node: Node, level: Level) -> Rings:
    """Scale moves points, but a round shape stays round, and an edge radius is never scaled."""
    pose = node.pose
    # Unity 4 calls the offset a centre, and gives polygons and edges none.
    offsets = (collider.vector(name, "xy") for name in ("m_Offset", "m_Center") if name in collider.fields)
    offset = next(offsets, np.zeros(2))
    centre = pose.world(offset)[:2]
    if collider.kind == "CircleCollider2D":
        radius = abs(collider.number("m_Radius")) * pose.scale[:2].max()
        return Rings([stadium(centre, centre, radius, level)], True)
    if collider.kind == "CapsuleCollider2D":
        along = 0 if collider.flag("m_Direction") else 1
        size = np.abs(collider.vector("m_Size", "xy")) * pose.scale[:2]
        reach = pose.rotation[:2, along] * max(size[along] - size[1 - along], 0) / 2
        return Rings([stadium(centre - reach, centre + reach, size[1 - along] / 2, level)], True)
    solid = collider.kind != "EdgeCollider2D"
    if collider.kind == "BoxCollider2D":
        rings = [_auto_tiled(CORNERS * collider.vector("m_Size", "xy"), offset, collider, node, level)]
    else:
        rings = [collider.points(path, "points") for path in stored_paths(collider) if path]
    if collider.kind == "CompositeCollider2D":
        pose, solid = _pose_of_body(pose), collider.flag("m_GeometryType")
        rings = rings if solid else [np.vstack([ring, ring[:1]]) for ring in rings]
    outline = Rings([pose.world(ring + offset)[:, :2] for ring in rings], solid)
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


def _auto_tiled(corners: Floats, offset: Floats, box: Record, node: Node, level: Level) -> Floats:
    """The box is saved at its sprite's size, and follows the renderer's. The borders keep their width."""
    tiling = box.inner("m_SpriteTilingProperty")
    if not box.flag("m_AutoTiling") or not tiling.fields:
        return corners
    old, saved = tiling.vector("oldSize", "xy"), tiling.vector("newSize", "xy")
    # An instance may override the renderer and not the box's copy of its size.
    renderer = fully_parsed(node.component("SpriteRenderer") or Record("", {}, ""), level)
    new = np.abs(renderer.vector("m_Size", "xy") if "m_Size" in renderer.fields else saved)
    if not renderer.number("m_DrawMode", tiling.number("drawMode", 0)) or old.min() <= 0:
        return corners
    if np.allclose(np.ptp(corners, axis=0), saved):  # The box was saved with its tiled size.
        old = np.where(saved > 0, saved, old)
    if np.allclose(old, new):
        return corners
    level.assume("A box with Auto Tiling is stretched to the size of its sprite's renderer.")
    pivot, border = tiling.vector("pivot", "xy"), tiling.vector("border", "xyzw")
    from_corner = corners + offset + pivot * old
    middle = np.maximum(old - border[:2] - border[2:], _THINNEST_MIDDLE)
    stretched: Floats = from_corner + np.clip((from_corner - border[:2]) / middle, 0, 1) * (new - old)
    return stretched - pivot * new - offset


def _pose_of_body(pose: Pose) -> Pose:
    """A composite's paths have the scale in them already: its body only turns about z, and moves."""
    turn = pose.rotation
    sine, cosine = turn[1, 0] - turn[0, 1], turn[0, 0] + turn[1, 1]
    length = math.hypot(sine, cosine)
    sine, cosine = (sine / length, cosine / length) if length > 1e-6 else (0.0, 1.0)  # Else it is flipped.
    about_z = np.array([[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]])
    return Pose(pose.position, about_z, about_z)


def _thickened(outline: Rings, radius: float, level: Level) -> Rings:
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
    return Rings([shapely.get_coordinates(ring)[:-1] for ring in rings], True)
