"""Maps of the Tiled editor, in XML or JSON: the scale, the layers on offer, and where the player starts.

The reader is our own, since pytiled-parser 2.2.9 refuses a byte-order mark or a missing tileset.
"""

from dataclasses import replace
from itertools import filterfalse
from pathlib import Path

from probe_studio.common.json_values import shown
from probe_studio.common.words import counted, first_few
from probe_studio.importers.level import Level
from probe_studio.importers.names import Mark
from probe_studio.importers.tiled.documents import read_document
from probe_studio.importers.tiled.fields import Fields
from probe_studio.importers.tiled.grid import Grid, read_grid
from probe_studio.importers.tiled.layers import (
    is_marked_solid,
    likely_ground,
    names_of,
    plain_tiles_are_squares,
    read_layers,
)
from probe_studio.importers.tiled.model import MapLayer
from probe_studio.importers.tiled.player import read_player
from probe_studio.importers.tiled.solids import ChosenLayer, add_layers

_ALL_SOLID = " (all tiles solid)"
_ONLY_SHAPED = " (only tiles with shapes)"
_ONLY_MARKED = " (only objects marked solid)"
_SMALLEST_TILE = 8  # Pixels. A finer grid is there for snapping, and says nothing of the character.
_USUAL_TILE = 16
_LARGE_TILE = 64  # From here on, a character is about one tile tall rather than two.
_MOST_LISTED = 8
_GROUND = Mark.GROUND | Mark.COLLISION | Mark.SOLID


def read(path: Path, level: Level) -> None:
    document = Fields(read_document(path, "map", level), "the map")
    grid = read_grid(document)
    _set_units(grid, level)
    if grid.orientation != "orthogonal":
        level.assume(f"The map is {grid.orientation}. It is taken as drawn, with gravity down the screen.")
    layers = read_layers(document, path.parent, level)
    chosen = _choose(layers, level)
    add_layers(chosen, grid, level)
    read_player(layers, grid, level)


def _set_units(grid: Grid, level: Level) -> None:
    height = grid.cell.y
    if height < _SMALLEST_TILE:
        level.set_units(_USUAL_TILE, "a usual tile, since this grid is too fine to go by", y_down=True)
    elif height < _LARGE_TILE:
        level.set_units(height, "one tile, for a character two tiles tall", y_down=True)
    else:
        level.set_units(height / 2, "half of a large tile, for a character one tile tall", y_down=True)


def _choose(layers: list[MapLayer], level: Level) -> list[ChosenLayer]:
    likely, why = likely_ground(layers)
    tiled = [each for each in likely if each.tiles]
    chosen = []
    for layer, names in zip(layers, names_of(layers), strict=True):
        level.work()
        name, has_tiles = names[0], bool(layer.used_tiles())
        marked = (
            []
            if layer in likely or Mark.BACKDROP in layer.marks
            else list(filter(is_marked_solid, layer.objects))
        )
        is_all_marked = bool(marked) and len(marked) == len(layer.objects)
        taken = level.takes(*names, by_default=layer in likely or is_all_marked, remark=_contents(layer))
        is_ground = layer.marks & _GROUND or tiled == [layer]
        fills = bool(is_ground) and plain_tiles_are_squares(layer)

        def variant(suffix: str, by_default: bool, remark: str, names: tuple[str, ...] = names) -> bool:
            return level.takes(*(each + suffix for each in names), by_default=by_default, remark=remark)

        whole = has_tiles and variant(_ALL_SOLID, False, "whole tiles, not their shapes")
        shaped = fills and variant(_ONLY_SHAPED, False, "without the plain tiles")
        some = marked and not is_all_marked and variant(_ONLY_MARKED, True, counted(len(marked), "object"))
        if whole:
            chosen.append(ChosenLayer(layer, name, all_solid=True, passable_too=True))
        elif shaped:
            chosen.append(ChosenLayer(layer, name))
        elif some and not taken:
            chosen.append(ChosenLayer(replace(layer, objects=tuple(marked)), name))
            for shape in filterfalse(is_marked_solid, layer.objects):
                level.leave_out("it is not marked as solid", f"{name}/{shape.name}")
        elif taken:
            if fills:
                level.assume(f"Few tiles have shapes in {shown(name)}, so its other tiles are whole squares.")
            all_solid = has_tiles and not layer.has_tile_shapes()
            if all_solid:
                known = "a" if all(tile.size for tile in layer.used_tiles()) else "a known"
                level.assume(f"No tile of {shown(name)} has {known} collision shape, so every tile is solid.")
            chosen.append(ChosenLayer(layer, name, all_solid, fills, Mark.PASSABLE in layer.marks))
        elif layer.tiles or layer.objects:
            level.leave_out("the layer is not taken", name)
    if level.options.layers is None and chosen:
        listed = first_few([shown(each.name) for each in chosen], _MOST_LISTED)
        level.assume(f"The ground is {listed}, {why}.")
    return chosen


def _contents(layer: MapLayer) -> str:
    if count := len(layer.cells.gids):
        shapes = "with collision shapes" if layer.has_tile_shapes() else "with no collision shape"
        return f"{counted(count, 'tile')}, {shapes}"
    count = len(layer.objects)
    return counted(count, "object") if count else "empty"
