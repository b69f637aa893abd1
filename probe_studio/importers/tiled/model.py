"""What a map holds once its files are read. Everything is in pixels, y down."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from probe_studio.importers.names import Mark
from probe_studio.importers.tiled.cells import Cells
from probe_studio.scene.model import Floats
from probe_studio.scene.vector import Vec2

FLIP_X, FLIP_Y, FLIP_DIAGONAL, TURN_120 = (1 << bit for bit in (31, 30, 29, 28))
FLAGS = FLIP_X | FLIP_Y | FLIP_DIAGONAL | TURN_120


class Tileset(NamedTuple):
    offset: Vec2 = Vec2(0, 0)
    alignment: Vec2 | None = None  # Where in a tile object its position is, from (0, 0) to (1, 1).
    fills_cell: bool = False
    keeps_aspect: bool = False
    isometric_cell: Vec2 | None = None  # If the tiles' shapes are drawn on an isometric grid.


class Sheet(NamedTuple):
    """The image of a tileset, or that of a single tile."""

    file: Path
    corner: Vec2  # Of the first tile.
    spacing: float = 0.0
    columns: int = 0  # The image of a single tile has none.
    transparent: str = ""


class Tile(NamedTuple):
    tileset: Tileset
    size: Vec2 | None  # None if its tileset is missing.
    shapes: tuple["MapObject", ...] = ()
    marks: Mark = Mark.NONE
    has_shapes: bool = False  # Whether any of `shapes` has an outline, or it is solid by a property.
    sheet: Sheet | None = None
    number: int = 0


UNKNOWN_TILE = Tile(Tileset(), None)


class MapObject(NamedTuple):
    name: str
    kind: str  # rectangle, ellipse, capsule, polygon, polyline, point, text, tile, or unknown.
    position: Vec2
    size: Vec2
    rotation: float  # Degrees clockwise, about the position.
    marks: Mark
    points: Floats | None = None
    tile: Tile = UNKNOWN_TILE
    flags: int = 0

    @property
    def has_outline(self) -> bool:
        """One of its own, as opposed to a tile's."""
        is_box = self.kind in ("rectangle", "ellipse", "capsule")
        return self.points is not None or (is_box and any(self.size))


@dataclass(frozen=True, eq=False)
class MapLayer:
    path: tuple[str, ...]  # The names of its groups, then its own.
    offset: Vec2
    marks: Mark
    cells: Cells
    tiles: dict[int, Tile]  # By gid, flags included, for the cells.
    objects: tuple[MapObject, ...]
    opacity: float = 1.0  # It is 0 for a layer that is hidden, or that scrolls at its own pace.

    def used_tiles(self) -> list[Tile]:
        return [*self.tiles.values(), *(each.tile for each in self.objects if each.kind == "tile")]

    def has_tile_shapes(self) -> bool:
        return any(tile.has_shapes for tile in self.used_tiles())

    def has_outlines(self) -> bool:
        return any(each.has_outline for each in self.objects)
