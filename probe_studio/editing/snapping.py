"""Where a pointer position lands: on a vertex, an edge, an angle or the grid, in that order."""

import math
from typing import Literal, NamedTuple

from probe_studio.editing import picking
from probe_studio.editing.posed import shown_vertex
from probe_studio.editing.transforms import step_from, tidy_point
from probe_studio.physics.geometry import Geometry
from probe_studio.scene.units import Units
from probe_studio.scene.vector import Vec2, heading

ANGLE_STEP = 5.0  # Degrees.
GRAB_PIXELS = 8
_FINEST_GRID_PIXELS = 9


class Pointer(NamedTuple):
    at: Vec2  # World metres.
    pixel: float  # The size of a screen pixel there.
    shift: bool = False
    ctrl: bool = False  # Ctrl suspends snapping.
    alt: bool = False

    @property
    def grab(self) -> float:
        return GRAB_PIXELS * self.pixel


class Snapping(NamedTuple):
    grid: bool = True
    vertices: bool = True
    edges: bool = True
    angles: bool = False  # Shift turns it on for a moment.


class Snap(NamedTuple):
    point: Vec2
    to: Literal["vertex", "edge", "angle", "grid", "nothing"]


def grid_steps(pixel: float, units: Units) -> tuple[float, int]:
    """The finest grid to show and snap to, in metres, and how many of its cells make a major one."""
    least = _FINEST_GRID_PIXELS * pixel * units.pixels_per_metre
    if units.symbol == "px" and least > 1:  # Tiles come in powers of two.
        return 2.0 ** math.ceil(math.log2(least)) / units.pixels_per_metre, 4
    decade = 10.0 ** math.floor(math.log10(least))
    size, cells = next(step for step in ((1, 10), (2, 5), (5, 10), (10, 10)) if step[0] * decade >= least)
    return size * decade / units.pixels_per_metre, cells


def fine_step(pixel: float, units: Units) -> float:
    """The largest power of ten, in the scene's units, that is no more than a pixel on screen."""
    return 10.0 ** math.floor(math.log10(pixel * units.pixels_per_metre)) / units.pixels_per_metre


def snap_step(pointer: Pointer, snapping: Snapping, units: Units) -> float:
    on_grid = snapping.grid and not pointer.ctrl
    return grid_steps(pointer.pixel, units)[0] if on_grid else fine_step(pointer.pixel, units)


def rounded(point: Vec2, step: float) -> Vec2:
    return tidy_point(Vec2(round(point.x / step) * step, round(point.y / step) * step))


def snapped_angle(degrees: float) -> float:
    return round(degrees / ANGLE_STEP) * ANGLE_STEP


def rounded_turn(degrees: float, pointer: Pointer, snapping: Snapping) -> float:
    """A dragged angle goes in steps while angles snap, in tenths with Ctrl, and else in whole degrees."""
    stepped = (pointer.shift or snapping.angles) and not pointer.ctrl
    return (snapped_angle(degrees) if stepped else round(degrees, 1 if pointer.ctrl else 0)) + 0.0


def snap(
    pointer: Pointer,
    geometry: Geometry,
    snapping: Snapping,
    units: Units,
    anchor: Vec2 | None = None,
    moving: picking.Excluded | None = None,
) -> Snap:
    """`anchor` is what angles are measured from. What is `moving` is not snapped to."""
    at, step = pointer.at, snap_step(pointer, snapping, units)
    if pointer.ctrl:
        return Snap(rounded(at, step), "nothing")
    if not (pointer.shift and anchor):
        near = picking.outlines_around(geometry, at, pointer.grab)
        if snapping.vertices and (vertex := picking.nearest_vertex(geometry, near, at, pointer.grab, moving)):
            return Snap(vertex.point, "vertex")
        if snapping.edges and (edge := picking.nearest_segment(geometry, near, at, pointer.grab, moving)):
            return Snap(on_segment(geometry, edge, step), "edge")
    if anchor and (snapping.angles or pointer.shift):
        direction = heading(snapped_angle((at - anchor).angle))
        return Snap(
            step_from(anchor, direction * (round((at - anchor).dot(direction) / step) * step)), "angle"
        )
    return Snap(rounded(at, step), "grid" if snapping.grid else "nothing")


def on_segment(geometry: Geometry, picked: picking.Picked, step: float) -> Vec2:
    """Where a segment crosses the grid line nearest the picked point, or that point if it crosses none."""
    collider = geometry.colliders[picked.vertex[0]]
    start = shown_vertex(collider, picked.vertex[1], geometry.time)
    edge = shown_vertex(collider, picked.vertex[1] + 1, geometry.time) - start
    axis = int(abs(edge.y) > abs(edge.x))
    along = (rounded(picked.point, step)[axis] - start[axis]) / edge[axis] if edge[axis] else 0.0
    return step_from(start, edge * along) if 0 < along < 1 else picked.point
