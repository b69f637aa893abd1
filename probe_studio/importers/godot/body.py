"""The player's shapes, as the one upright box or capsule that is nearest to them."""

from typing import NamedTuple

import numpy as np
import shapely

from probe_studio.importers.godot.placing import SHAPES, PlacedNode
from probe_studio.importers.godot.project import Project
from probe_studio.importers.godot.properties import Resource
from probe_studio.importers.godot.shapes import RAY, geometry_of_node
from probe_studio.importers.level import Level, Outline
from probe_studio.scene.units import Units
from probe_studio.scene.vector import Vec2

_FINELY = Units(1.0)  # Flattens curves to a thousandth of a pixel, before the level's scale is known.
_DECIMALS = 4  # Of a pixel. Godot stores a quarter turn to only a few places.
_SAME_SHAPE = 0.01  # Pixels. Outlines that are closer than this on average are the same.


class BodyShape(NamedTuple):
    shape: str
    size: Vec2
    offset: Vec2
    nodes: list[PlacedNode]  # The shape nodes that this one shape replaces.
    exact: bool
    has_ray: bool


def body_of(player: PlacedNode, project: Project) -> BodyShape | None:
    """None if it has no shape with an area."""
    shapes, nodes, has_ray = [], [], False
    for child in player.children:
        if child.node.type in SHAPES:
            project.level.work()
            scratch = Level(progress=project.level.progress, units=_FINELY)
            found = geometry_of_node(child.node.type, child.node.properties, child.world, project, scratch)
            if found is RAY:
                has_ray, found = True, [_ray(child, project)]
            if isinstance(found, list):
                shapes += [outline.points - (player.world.x, player.world.y) for outline in found]
                nodes.append(child)
    if not shapes:
        return None
    hull = shapely.MultiPoint(np.vstack(shapes)).convex_hull
    left, top, right, bottom = hull.bounds
    wide, tall = round(right - left, _DECIMALS), round(bottom - top, _DECIMALS)
    if not (hull.area and wide and tall):
        return None
    x, y = (left + right) / 2, (top + bottom) / 2
    choices = {"box": shapely.box(left, top, right, bottom)}
    if tall > wide - _SAME_SHAPE:
        half = max(tall - wide, 0) / 2
        choices["capsule"] = shapely.LineString([(x, y - half), (x, y + half)]).buffer(
            wide / 2, quad_segs=128
        )
    gaps = {name: (choice ^ hull).area / hull.length for name, choice in choices.items()}
    shape = min(gaps, key=lambda name: gaps[name])
    # The hull hides the dents of a concave polygon.
    whole = len(shapes) == 1 and len(shapes[0]) > 2 and shapely.Polygon(shapes[0]).area
    exact = bool(whole) and gaps[shape] + (hull.area - whole) / hull.length < _SAME_SHAPE
    size = Vec2(wide, max(wide, tall) if shape == "capsule" else tall)
    return BodyShape(
        shape, size, Vec2(round(x, _DECIMALS) + 0.0, round(y, _DECIMALS) + 0.0), nodes, exact, has_ray
    )


def _ray(placed: PlacedNode, project: Project) -> Outline:
    """A body stands on the tip of its separation ray."""
    ray = project.resource(placed.node.properties["shape"], "shape")
    assert isinstance(ray, Resource)
    return Outline(placed.world.apply(np.array([(0, 0), (0, ray.properties.number("length", 20))])), False)
