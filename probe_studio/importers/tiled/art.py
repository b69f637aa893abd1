"""The tiles of a Tiled map, in layers and as objects, as its editor draws them."""

from pathlib import Path

import numpy as np

from probe_studio.importers.art import LevelArt, Sprite, Texture
from probe_studio.importers.tiled import outlines
from probe_studio.importers.tiled.documents import read_document
from probe_studio.importers.tiled.fields import Fields
from probe_studio.importers.tiled.grid import bottom_lefts, read_grid
from probe_studio.importers.tiled.layers import likely_ground, names_of, read_layers
from probe_studio.importers.tiled.model import FLAGS, MapLayer, Tile
from probe_studio.scene.model import Floats


def read(path: Path, art: LevelArt) -> None:
    document = Fields(read_document(path, "map", art.level), "the map")
    grid, layers = read_grid(document), read_layers(document, path.parent, art.level)
    ground = likely_ground(layers)[0]

    def add(layer: MapLayer, tile: Tile, transform: Floats, places: Floats) -> None:
        if texture := _texture_of(tile):
            axes, placed = transform[:2, :2].T, places + transform[:2, 2] + layer.offset
            art.add_sprite(Sprite(texture, axes, placed, opacity=layer.opacity))

    for layer, (name, *_) in zip(layers, names_of(layers), strict=True):
        corners = bottom_lefts(grid, layer.cells.places)
        for gid, tile in layer.tiles.items():
            add(
                layer,
                tile,
                outlines.cell_from_tile(tile, gid & FLAGS, grid),
                corners[layer.cells.gids == gid],
            )
        for shape in (each for each in layer.objects if each.kind == "tile"):
            add(layer, shape.tile, outlines.layer_from_tile_object(shape, grid), np.zeros((1, 2)))
        centres = corners + layer.offset + (grid.cell.x / 2, -grid.cell.y / 2)
        art.add_grid(name, layer.cells.places, centres, np.diag(grid.cell), is_solid=layer in ground)


def _texture_of(tile: Tile) -> Texture | None:
    if not (tile.size and (sheet := tile.sheet)):
        return None
    row, column = divmod(tile.number, sheet.columns) if sheet.columns else (0, 0)
    left, top = np.add(tile.size, sheet.spacing) * (column, row) + sheet.corner
    return Texture(sheet.file, (float(left), float(top), *tile.size), transparent=sheet.transparent)
