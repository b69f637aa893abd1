"""The layers of a map, out of their groups; what they are called; and which are likely to be ground."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import shapely

from probe_studio.common.errors import SceneError
from probe_studio.common.json_values import MAX_NESTING
from probe_studio.importers.level import Level
from probe_studio.importers.names import Mark
from probe_studio.importers.tiled.cells import NO_CELLS, read_cells
from probe_studio.importers.tiled.fields import Fields
from probe_studio.importers.tiled.library import Library
from probe_studio.importers.tiled.marks import marks_of
from probe_studio.importers.tiled.model import MapLayer, MapObject, Tile
from probe_studio.scene.vector import Vec2

_NOT_GROUND = Mark.SCENERY | Mark.PLAYER | Mark.NOT_SOLID
_MOSTLY = 2  # Times as many.
_NEARLY_WHOLE = 0.9  # Of a tile's area.
_EXTRA = Mark.MOVING | Mark.ONE_WAY | Mark.STATIC  # Such layers add to the main ground, which is elsewhere.


def read_layers(document: Fields, folder: Path, level: Level) -> list[MapLayer]:
    library = Library(level)
    palette = library.palette(document.parts("tilesets", "tileset"), folder)

    def numbered(part: Fields) -> MapObject:
        found, number = library.map_object(part, folder, palette), part.whole("id")
        name = found.name or "object"
        # Names repeat, while the editor can go straight to an id.
        return found._replace(name=f"{name} (id {number})" if number else name)

    def within(
        group: Fields, above: tuple[str, ...], origin: Vec2, inherited: Mark, shown: float
    ) -> Iterator[MapLayer]:
        if len(above) > MAX_NESTING:
            raise SceneError(f"its groups are nested more than {MAX_NESTING} levels deep")
        for part in group.parts("layers", "layer"):
            level.work()
            path = (*above, part.text("name") or f"Layer {part.text('id')}".strip())
            offset = origin + (part.number("offsetx"), part.number("offsety"))
            marks = inherited | marks_of(part, path[-1])
            opacity = shown * part.number("opacity", 1) * (part.flag("visible") or not part.has("visible"))
            if (part.number("parallaxx", 1), part.number("parallaxy", 1)) != (1, 1):
                marks, opacity = marks | Mark.SCENERY, 0.0
            if not part.has("type"):
                raise part.error('"type" is missing')
            kind = part.choice("type", "tilelayer", "objectgroup", "group", "imagelayer")
            if kind == "group":
                yield from within(part, path, offset, marks, opacity)
            elif kind == "objectgroup":
                objects = tuple(map(numbered, part.parts("objects", "object")))
                yield MapLayer(path, offset, marks, NO_CELLS, {}, objects, opacity)
            elif kind == "tilelayer":
                cells = read_cells(part, document.flag("infinite"), level)
                tiles = {gid: palette.tile(gid) for gid in np.unique(cells.gids).tolist()}
                yield MapLayer(path, offset, marks, cells, tiles, (), opacity)

    if not document.has("layers"):
        raise SceneError('this is not a Tiled map: it has no "layers"')
    return list(within(document, (), Vec2(0, 0), Mark.NONE, 1.0))


def names_of(layers: list[MapLayer]) -> list[tuple[str, ...]]:
    """For each, a name that no other has, and then those that it may share: its plain name, its groups'."""
    plain = Counter(layer.path[-1] for layer in layers)
    paths = Counter(layer.path for layer in layers)
    seen = Counter[tuple[str, ...]]()
    own = []
    for layer in layers:
        seen[layer.path] += 1
        if plain[layer.path[-1]] == 1:
            own.append(layer.path[-1])
        elif paths[layer.path] == 1 and len(layer.path) > 1:
            own.append("/".join(layer.path))
        else:
            own.append(f"{'/'.join(layer.path)} #{seen[layer.path]}")
    reserved = set(own)
    return [
        (name, *(other for other in (*layer.path, "/".join(layer.path)) if other not in reserved))
        for name, layer in zip(own, layers, strict=True)
    ]


def is_marked_solid(shape: MapObject) -> bool:
    """Such an object is ground in whichever layer it lies."""
    against = Mark.NOT_SOLID | Mark.PLAYER | Mark.TRIGGER | Mark.BACKDROP
    if shape.marks & against or not (shape.has_outline or shape.kind == "tile"):
        return False
    says_so = shape.marks & (Mark.STATIC | Mark.COLLISION | Mark.ONE_WAY) and Mark.PASSABLE not in shape.marks
    return bool(says_so) or Mark.SOLID in shape.marks


def plain_tiles_are_squares(layer: MapLayer) -> bool:
    """Many games take a tile without a shape for a square. Theirs are the maps with few squares drawn."""
    shaped = [tile for tile in layer.tiles.values() if tile.has_shapes]
    if not 0 < len(shaped) < len(layer.tiles):
        return False
    return (any(map(_is_slope, shaped)) and not any(map(_is_block, shaped))) or _is_mostly_plain(layer)


def _is_mostly_plain(layer: MapLayer) -> bool:
    """Goes by stacks of tiles, since a decoration stands on a shaped tile, and filling lies under one."""
    solid = [gid for gid, tile in layer.tiles.items() if tile.has_shapes]
    passable = [gid for gid, tile in layer.tiles.items() if tile.marks & (Mark.PASSABLE | Mark.NOT_SOLID)]
    kept = ~np.isin(layer.cells.gids, passable)
    places, is_shaped = layer.cells.places[kept], np.isin(layer.cells.gids[kept], solid)
    order = np.lexsort(places.T[::-1])
    stacks = np.cumsum(np.any(np.diff(places[order], axis=0, prepend=0) != (0, 1), axis=1))
    shaped = len(np.unique(stacks[is_shaped[order]]))
    return len(np.unique(stacks)) - shaped > _MOSTLY * shaped


def _is_slope(tile: Tile) -> bool:
    lines = (each.points for each in tile.shapes if each.points is not None)
    return Mark.PASSABLE not in tile.marks and any(np.diff(each, axis=0).all(axis=1).any() for each in lines)


def _is_block(tile: Tile) -> bool:
    def area(shape: MapObject) -> float:
        if shape.points is None or len(shape.points) < 3:
            return shape.size.x * shape.size.y
        return shapely.Polygon(shape.points).area

    if not tile.size or not any(each.has_outline for each in tile.shapes):
        return True  # A property makes it solid.
    return sum(map(area, tile.shapes)) >= _NEARLY_WHOLE * tile.size.x * tile.size.y


def likely_ground(layers: list[MapLayer]) -> tuple[set[MapLayer], str]:
    """The layers to take if the user chooses none, and why."""
    filled = [layer for layer in layers if layer.used_tiles() or layer.has_outlines()]
    possible = [layer for layer in filled if Mark.SOLID in layer.marks or not layer.marks & _NOT_GROUND]
    declared = {layer for layer in possible if layer.marks & (Mark.COLLISION | Mark.SOLID)}
    named = {layer for layer in possible if layer.marks & (Mark.GROUND | Mark.STATIC)}
    shaped = {layer for layer in possible if layer.has_tile_shapes()}
    if declared or any(layer.has_outlines() and not layer.marks & _EXTRA for layer in named):
        # The collision is drawn apart, so plain tiles are only its picture.
        named = {layer for layer in named if not layer.tiles or layer.marks & _EXTRA}
    # Tile objects with shapes are as often coins as ground, so they count only when nothing else does.
    likely = declared | named | {layer for layer in shaped if layer.tiles}
    if any(not layer.marks & _EXTRA for layer in likely):
        return likely, "going by names, properties and the tiles' collision shapes"
    guessed = {layer for layer in possible if layer.tiles} | shaped or set(possible or filled)
    return likely | guessed, "as nothing in the map says which layers are solid"
