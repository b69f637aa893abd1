"""The outlines of objects, and the transforms (3 × 3 matrices) that place objects and tiles."""

import math

import numpy as np

from probe_studio.importers.level import Level
from probe_studio.importers.tiled.grid import Grid, drawn_from_stored
from probe_studio.importers.tiled.model import FLIP_DIAGONAL, FLIP_X, FLIP_Y, TURN_120, MapObject, Tile
from probe_studio.scene.model import Floats
from probe_studio.scene.vector import Pair, Vec2

_SWAP_AXES = np.array([[0.0, 1, 0], [1, 0, 0], [0, 0, 1]])


def moved(by: Pair) -> Floats:
    return np.array([[1, 0, by[0]], [0, 1, by[1]], [0, 0, 1]], np.float64)


def applied(transform: Floats, points: Floats) -> Floats:
    return points @ transform[:2, :2].T + transform[:2, 2]


def box(size: Pair) -> Floats:
    return np.array([(0, 0), (size[0], 0), size, (0, size[1])], np.float64)


def outline(shape: MapObject, transform: Floats, level: Level) -> tuple[Floats, bool]:
    """The transformed points of a shape that `has_outline`, and whether they are closed."""
    if shape.points is not None:
        return applied(transform, shape.points), shape.kind == "polygon"
    width, height = shape.size
    if not width or not height:
        return applied(transform, np.array([(0, 0), (width, height)])), False
    if shape.kind == "rectangle":
        return applied(transform, box(shape.size)), True
    stretch = float(np.linalg.norm(transform[:2, :2], 2))
    half = np.abs(shape.size) / 2
    if shape.kind == "ellipse":
        points = level.arc((0, 0), (half[0], half[1]), stretch=stretch)[:-1]
    else:
        radius = float(half.min())
        x, y = half - radius
        corners = {0: (x, y), 90: (-x, y), 180: (-x, -y), 270: (x, -y)}
        points = np.concatenate(
            [level.arc(at, (radius, radius), angle, angle + 90, stretch) for angle, at in corners.items()]
        )
    return applied(transform, points + (width / 2, height / 2)), True


def layer_from_object(shape: MapObject, grid: Grid) -> Floats:
    """An isometric grid slants a shape before it is turned, but never a tile's picture."""
    projection = drawn_from_stored(grid)
    placed = moved(applied(projection, np.array(shape.position)).tolist()) @ _turned(shape.rotation)
    projection[:2, 2] = 0
    return placed if shape.kind == "tile" else placed @ projection


def layer_from_tile_object(shape: MapObject, grid: Grid) -> Floats:
    """From the top left of the tile's picture."""
    natural = shape.tile.size or grid.cell
    size = Vec2(shape.size.x or natural.x, shape.size.y or natural.y)
    across, down = shape.tile.tileset.alignment or (0.5 if grid.orientation == "isometric" else 0, 1)
    to_bottom_left = moved((-across * size.x, (1 - down) * size.y))
    return layer_from_object(shape, grid) @ to_bottom_left @ _fitted(shape.tile, shape.flags, size, grid)


def cell_from_tile(tile: Tile, flags: int, grid: Grid) -> Floats:
    """From the top left of the tile's picture to the bottom left of its cell."""
    return _fitted(tile, flags, grid.cell if tile.tileset.fills_cell else tile.size or grid.cell, grid)


def tile_from_shape(shape: MapObject, tile: Tile) -> Floats:
    cell = tile.tileset.isometric_cell
    if cell is None or tile.size is None:
        return moved(shape.position) @ _turned(shape.rotation)
    return moved((0, tile.size.y - cell.y)) @ layer_from_object(shape, Grid("isometric", cell))


def _fitted(tile: Tile, flags: int, size: Vec2, grid: Grid) -> Floats:
    """The picture, flipped and stretched into a box of `size` whose bottom left is the origin."""
    natural = tile.size or grid.cell
    scale = np.divide(size, natural)
    if tile.tileset.keeps_aspect:
        scale[:] = scale.min()
    mirror = np.diag([-1.0 if flags & FLIP_X else 1.0, -1.0 if flags & FLIP_Y else 1.0, 1.0])
    if grid.orientation == "hexagonal":  # Here the diagonal's bit is a sixth of a turn.
        mirror = _turned(60 * bool(flags & FLIP_DIAGONAL) + 120 * bool(flags & TURN_120)) @ mirror
    elif flags & FLIP_DIAGONAL:
        mirror, size = mirror @ _SWAP_AXES, Vec2(size.y, size.x)
    centre = Vec2(*(scale * tile.tileset.offset)) + (size.x / 2, -size.y / 2)
    transform: Floats = moved(centre) @ mirror @ np.diag([*scale, 1]) @ moved(natural * -0.5)
    return transform


def _turned(degrees: float) -> Floats:
    # Rounded, so that a quarter turn leaves edges exactly level.
    cos, sin = (round(of(math.radians(degrees % 360)), 15) for of in (math.cos, math.sin))
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]], np.float64)
