"""Reading a map: its scale, the layers on offer, and where the player starts."""

from pathlib import Path

from probe_studio.common.json_values import shown
from probe_studio.common.words import counted
from probe_studio.importers.level import Level
from probe_studio.importers.tiled import outlines
from probe_studio.importers.tiled.documents import read_document
from probe_studio.importers.tiled.fields import Fields
from probe_studio.importers.tiled.grid import Grid, read_grid
from probe_studio.importers.tiled.layers import likely_ground, names_of, read_layers
from probe_studio.importers.tiled.marks import Mark
from probe_studio.importers.tiled.model import Layer, MapObject
from probe_studio.importers.tiled.solids import Chosen, add_layers
from probe_studio.scene.vector import Vec2

_ALL_SOLID = " (all tiles solid)"
_SMALLEST_TILE = 8  # Pixels. A finer grid is there for snapping, and says nothing of the character.
_USUAL_TILE = 16
_LARGE_TILE = 64  # From here on, a character is about one tile tall rather than two.
_MOST_LISTED = 8


def read(path: Path, level: Level) -> None:
    document = Fields(read_document(path, "map", level), "the map")
    grid = read_grid(document)
    _set_units(grid, level)
    if grid.orientation != "orthogonal":
        level.assume(f"The map is {grid.orientation}. It is taken as drawn, with gravity down the screen.")
    layers = read_layers(document, path.parent, level)
    chosen = _choose(layers, level)
    add_layers(chosen, grid, level)
    level.start = _start(layers, grid)


def _set_units(grid: Grid, level: Level) -> None:
    height = grid.cell.y
    if height < _SMALLEST_TILE:
        level.set_units(_USUAL_TILE, "a usual tile, since this grid is too fine to go by", y_down=True)
    elif height < _LARGE_TILE:
        level.set_units(height, "one tile, for a character two tiles tall", y_down=True)
    else:
        level.set_units(height / 2, "half of a large tile, for a character one tile tall", y_down=True)


def _choose(layers: list[Layer], level: Level) -> list[Chosen]:
    likely, why = likely_ground(layers)
    chosen = []
    for layer, names in zip(layers, names_of(layers), strict=True):
        level.work()
        name, has_tiles = names[0], bool(layer.used_tiles())
        taken = level.takes(*names, by_default=layer in likely, remark=_contents(layer))
        solid_names = (each + _ALL_SOLID for each in names)
        if has_tiles and level.takes(*solid_names, by_default=False, remark="whole tiles, not their shapes"):
            chosen.append(Chosen(layer, name, all_solid=True))
        elif taken:
            all_solid = has_tiles and not layer.has_tile_shapes()
            if all_solid:
                known = "a" if all(tile.size for tile in layer.used_tiles()) else "a known"
                level.assume(f"No tile of {shown(name)} has {known} collision shape, so every tile is solid.")
            chosen.append(Chosen(layer, name, all_solid))
        elif layer.tiles or layer.objects:
            level.leave_out("the layer is not taken", name)
    if level.options.layers is None and chosen:
        listed = ", ".join(shown(each.name) for each in chosen[:_MOST_LISTED])
        more = f" and {len(chosen) - _MOST_LISTED:,} more" if len(chosen) > _MOST_LISTED else ""
        level.assume(f"The ground is {listed}{more}, {why}.")
    return chosen


def _contents(layer: Layer) -> str:
    if count := len(layer.cells.gids):
        shapes = "with collision shapes" if layer.has_tile_shapes() else "with no collision shape"
        return f"{counted(count, 'tile')}, {shapes}"
    count = len(layer.objects)
    return counted(count, "object") if count else "empty"


def _start(layers: list[Layer], grid: Grid) -> Vec2 | None:
    """The middle of the object that most plainly stands for the player."""
    objects = [(layer, shape) for layer in layers for shape in layer.objects]
    candidates = (
        [(layer, shape) for layer, shape in objects if Mark.PLAYER in shape.marks]
        or [(layer, shape) for layer, shape in objects if Mark.START in shape.marks]
        or [(layer, shape) for layer, shape in objects if layer.marks & (Mark.PLAYER | Mark.START)]
    )
    if not candidates:
        return None
    layer, shape = candidates[0]
    return _middle(shape, grid) + layer.offset


def _middle(shape: MapObject, grid: Grid) -> Vec2:
    if shape.kind == "tile":
        transform, size = outlines.layer_from_tile_object(shape, grid), shape.tile.size or grid.cell
    else:
        transform, size = outlines.layer_from_object(shape, grid), shape.size
    return Vec2(*outlines.applied(transform, outlines.box(size)).mean(axis=0).tolist())
