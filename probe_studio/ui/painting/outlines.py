"""The outlines of shapes and of whole bodies."""

from functools import lru_cache

import numpy as np

from probe_studio.scene.model import Collider, Floats
from probe_studio.scene.shape import Part, Shape
from probe_studio.scene.vector import ORIGIN, Vec2
from probe_studio.ui.painting.sketch import Sketch, arc_points


@lru_cache(16)
def outline_of(shape: Shape) -> Floats:
    """A closed loop round the shape's centre, anticlockwise from its right side."""
    (x, y), radius = shape
    corners = (Vec2(x, y), Vec2(-x, y), Vec2(-x, -y), Vec2(x, -y))
    arcs = [arc_points(corner, radius, 90 * turn, 90 * turn + 90) for turn, corner in enumerate(corners)]
    return np.vstack([*arcs, arcs[0][:1]])


def paint_outline(sketch: Sketch, shape: Shape, centre: Vec2) -> None:
    if shape.half == ORIGIN:
        sketch.circle(centre, shape.radius)  # A circle stays round at any zoom.
    else:
        sketch.polyline(outline_of(shape) + centre)


def paint_collider_ghost(sketch: Sketch, collider: Collider, points: Floats, colour: str) -> None:
    """A collider where it is at another time."""
    sketch.pen(colour, 1.2, dashed=True, opacity=0.8)
    sketch.lines(np.hstack([points, np.roll(points, -1, axis=0)])[: collider.segment_count])


@lru_cache(4)
def silhouettes(parts: tuple[Part, ...]) -> list[Floats]:
    """A closed loop round each group of parts that overlap, measured from the soles."""
    groups: list[list[Floats]] = []
    for index, (shape, lift) in enumerate(parts):
        side = outline_of(shape)[:-1] + (0.0, lift)
        side = side[side[:, 0] >= 0]
        side = side[np.argsort(side[:, 1], kind="stable")]
        waist = (lift + parts[index - 1].lift) / 2
        if index and side[0, 1] < waist:
            below = groups[-1].pop()
            groups[-1] += below[below[:, 1] <= waist], side[side[:, 1] >= waist]
        else:
            groups.append([side])
    return [np.vstack([right, right[::-1] * (-1, 1), right[:1]]) for right in map(np.vstack, groups)]
