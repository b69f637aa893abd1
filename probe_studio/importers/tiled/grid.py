"""Where the cells of a map lie, as the editor draws them."""

from typing import NamedTuple

import numpy as np

from probe_studio.importers.tiled.fields import Fields
from probe_studio.scene.model import Floats, Ints
from probe_studio.scene.vector import Vec2


class Grid(NamedTuple):
    orientation: str
    cell: Vec2
    rows: int = 1
    staggers_columns: bool = False
    staggers_even: bool = False
    side: int = 0  # Of a hexagon, along the staggered axis.


def read_grid(document: Fields) -> Grid:
    orientation = document.choice("orientation", "orthogonal", "isometric", "staggered", "hexagonal")
    return Grid(
        orientation,
        Vec2(document.whole("tilewidth", None, 1), document.whole("tileheight", None, 1)),
        document.whole("height"),
        document.text("staggeraxis") == "x",
        document.text("staggerindex") == "even",
        document.whole("hexsidelength") if orientation == "hexagonal" else 0,
    )


def bottom_lefts(grid: Grid, places: Ints) -> Floats:
    """Of the box round each cell."""
    (width, height), (columns, rows) = grid.cell, places.T.astype(np.float64)
    if grid.orientation == "orthogonal":
        x, y = columns * width, rows * height
    elif grid.orientation == "isometric":
        x, y = (columns - rows + grid.rows - 1) * width / 2, (columns + rows) * height / 2
    else:
        width, height = _even(grid.cell)
        shifted = ((columns if grid.staggers_columns else rows) + grid.staggers_even) % 2
        if grid.staggers_columns:
            x, y = columns * ((width + grid.side) // 2), (rows + shifted / 2) * height
        else:
            x, y = (columns + shifted / 2) * width, rows * ((height + grid.side) // 2)
    return np.column_stack([x, y + height])


def cell_outline(grid: Grid) -> Floats:
    """The diamond or hexagon of a map that is not orthogonal, from the bottom left of its box."""
    width, height = grid.cell if grid.orientation == "isometric" else _even(grid.cell)
    across, along = (height, width) if grid.staggers_columns else (width, height)
    tip = (along - grid.side) / 2
    far_side = [(across / 2, 0), (across, tip), (across, along - tip)]
    points = np.array([*far_side, (across / 2, along), (0, along - tip), (0, tip)], np.float64)
    return (points[:, ::-1] if grid.staggers_columns else points) - (0, height)


def drawn_from_stored(grid: Grid) -> Floats:
    """An isometric map stores its objects along the grid's axes, a cell being its height each way."""
    if grid.orientation != "isometric":
        return np.eye(3)
    spread = grid.cell.x / grid.cell.y / 2
    return np.array([[spread, -spread, grid.rows * grid.cell.x / 2], [0.5, 0.5, 0], [0, 0, 1]])


def _even(cell: Vec2) -> Vec2:
    return Vec2(cell.x // 2 * 2, cell.y // 2 * 2)
