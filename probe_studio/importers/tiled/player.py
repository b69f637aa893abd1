"""Where the player starts, and its size."""

import numpy as np

from probe_studio.importers.character import box_character
from probe_studio.importers.level import Level
from probe_studio.importers.names import Mark
from probe_studio.importers.tiled import outlines
from probe_studio.importers.tiled.grid import Grid
from probe_studio.importers.tiled.model import MapLayer, MapObject
from probe_studio.scene.model import Floats
from probe_studio.scene.vector import Vec2


def read_player(layers: list[MapLayer], grid: Grid, level: Level) -> None:
    """The start is the middle of the object that most plainly stands for the player."""
    objects = [(layer, shape) for layer in layers for shape in layer.objects]
    candidates = (
        [(layer, shape) for layer, shape in objects if Mark.PLAYER in shape.marks]
        or [(layer, shape) for layer, shape in objects if Mark.START in shape.marks]
        or [(layer, shape) for layer, shape in objects if layer.marks & (Mark.PLAYER | Mark.START)]
    )
    if not candidates:
        return
    layer, shape = candidates[0]
    points = _outline(shape, grid, level)
    level.start = Vec2(*((points.min(axis=0) + points.max(axis=0)) / 2).tolist()) + layer.offset
    size = Vec2(*np.ptp(points, axis=0).round(9).tolist())
    # A bare spawn box may be of any size.
    if all(size) and Mark.PLAYER in shape.marks | layer.marks:
        level.character = box_character(shape.name, size, f"the object {layer.path[-1]}/{shape.name}")


def _outline(shape: MapObject, grid: Grid, level: Level) -> Floats:
    """A tile's collision shapes say more of the body than its picture does."""
    if shape.kind != "tile":
        points = outlines.box(shape.size) if shape.points is None or not len(shape.points) else shape.points
        return outlines.applied(outlines.layer_from_object(shape, grid), points)
    tile, transform = shape.tile, outlines.layer_from_tile_object(shape, grid)
    drawn = [
        outlines.outline(each, transform @ outlines.tile_from_shape(each, tile), level)[0]
        for each in tile.shapes
        if each.has_outline and Mark.TRIGGER not in each.marks
    ]
    if any(map(len, drawn)):
        return np.vstack(drawn)
    return outlines.applied(transform, outlines.box(tile.size or grid.cell))
