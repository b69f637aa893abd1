"""The cells of an imported level's tile layers, by which its editor knows a place. No scene saves them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from probe_studio.scene.model import Floats, Ints
from probe_studio.scene.vector import Vec2

# An import names a collider of tiles after its layer, and adds these to tell it from the others.
_AFTER_LAYER = re.compile(r"( physics \d+)?( quadrant)?( \(-?\d+, -?\d+\))?( at velocity [^#]*)?( #\d+)?$")
_FURTHEST = 4.0  # Cells. A large tile's shape reaches beyond its own cell.
_LONGEST_SHOWN = 40  # Characters.
_NUDGE = 0.01  # Cells.


class Cell(NamedTuple):
    layer: str
    column: int
    row: int

    @property
    def text(self) -> str:
        return f"{self.layer} cell ({self.column}, {self.row})"

    @property
    def short_text(self) -> str:
        """Without the nodes above the layer."""
        return self._replace(layer=self.layer.rpartition("/")[2][:_LONGEST_SHOWN]).text


@dataclass(frozen=True, eq=False)
class TileGrid:
    name: str
    node: str  # Merged colliders may be named after this, which stands for several layers or rooms.
    is_solid: bool
    cells: Ints  # The column and the row of each tile, from left to right in the world.
    xs: Floats  # The tiles' centres.
    ys: Floats
    axes: Floats  # The two sides of a cell, as rows.

    def nearest(self, point: Vec2, reach: float) -> tuple[float, Cell] | None:
        """The tile whose centre is nearest, and how far that is. Both lengths are in cells."""
        across = reach * np.abs(self.axes[:, 0]).sum()
        near = slice(*np.searchsorted(self.xs, (point.x - across, point.x + across)))
        offsets = np.column_stack([self.xs[near] - point.x, self.ys[near] - point.y])
        distances = np.abs(offsets @ np.linalg.inv(self.axes)).max(axis=1)
        if not len(distances) or distances.min() > reach:
            return None
        return float(distances.min()), Cell(self.name, *self.cells[near][distances.argmin()].tolist())


Grids = Sequence[TileGrid]


def layer_of(grids: Grids, collider: str) -> str | None:
    """The name of the layer that a collider of this name is part of."""
    name = _AFTER_LAYER.sub("", collider)
    return name if any(name in (grid.name, grid.node) for grid in grids) else None


def cell_at(grids: Grids, point: Vec2) -> Cell | None:
    """The topmost tile there. Ground comes before decoration."""
    in_turn = sorted(grids, key=lambda grid: grid.is_solid)[::-1]
    return next((found[1] for grid in in_turn if (found := grid.nearest(point, 0.5))), None)


def cell_touched(grids: Grids, collider: str, contact: Vec2, inwards: Vec2) -> Cell | None:
    """A contact often lies on the line between two cells, so `inwards` says on which side the solid is."""
    name = layer_of(grids, collider)
    shared = [grid for grid in grids if grid.node == name]
    own = (
        [grid for grid in grids if grid.name == name] or [grid for grid in shared if grid.is_solid] or shared
    )
    found = [
        grid.nearest(contact + inwards * (_NUDGE * float(np.hypot(*grid.axes[0]))), _FURTHEST) for grid in own
    ]
    return min(filter(None, found), default=(0.0, None))[1]
