"""From the cells and objects of the chosen layers to the level's shapes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from probe_studio.common.errors import check_limit
from probe_studio.importers.level import Level, Surface
from probe_studio.importers.names import WHY_PASSABLE, Mark, is_left_out_as_passable
from probe_studio.importers.tiled import outlines
from probe_studio.importers.tiled.grid import Grid, bottom_lefts, cell_outline
from probe_studio.importers.tiled.model import FLAGS, MapLayer, MapObject, Tile
from probe_studio.scene.limits import MAX_SEGMENTS
from probe_studio.scene.model import Floats

_FEWEST_CORNERS = 4  # Of a box or a curve.
_INHERITED_MARKS = Mark.ONE_WAY | Mark.MOVING


class ChosenLayer(NamedTuple):
    layer: MapLayer
    name: str
    all_solid: bool = False
    fills_plain_tiles: bool = False  # A tile with no shape is a whole square.
    passable_too: bool = False  # The layer was chosen for its ladders or its water.

    def marks_with(self, own: Mark) -> Mark:
        marks = own | self.layer.marks & _INHERITED_MARKS
        return marks & ~Mark.PASSABLE if self.passable_too else marks


class _Solid(NamedTuple):
    points: Floats
    closed: bool
    one_way: bool
    moves: bool


class _Omitted(NamedTuple):
    why: str
    may_be_ground: bool = False


_Piece = _Solid | _Omitted


def add_layers(chosen: list[ChosenLayer], grid: Grid, level: Level) -> None:
    _check_size(sum(_least_size(each) for each in chosen))
    # Each kind of tile is worked out once, and curves are counted, before any is repeated.
    pieces: list[dict[int, list[_Piece]]] = []
    size = 0
    for each in chosen:
        pieces.append({})
        for gid, count in _tile_counts(each.layer):
            pieces[-1][gid] = list(_cell_pieces(each, gid, grid, level))
            size += count * sum(len(p.points) if isinstance(p, _Solid) else 1 for p in pieces[-1][gid])
            _check_size(size)
    for each, by_gid in zip(chosen, pieces, strict=True):
        layer, name = each.layer, each.name
        corners = bottom_lefts(grid, layer.cells.places) + layer.offset
        for (column, row), gid, corner in zip(layer.cells.places, layer.cells.gids, corners, strict=True):
            for piece in by_gid[gid]:
                _add(piece, f"{name} ({column}, {row})", corner, name, level)
        for shape in layer.objects:
            for piece in _object_pieces(shape, each, grid, level):
                _add(piece, f"{name}/{shape.name}", np.array(layer.offset), "", level)


def _add(piece: _Piece, name: str, origin: Floats, tiles_of: str, level: Level) -> None:
    if isinstance(piece, _Solid):
        points = piece.points + origin
        at = (0.0, 0.0) if tiles_of else points[0]
        surface = Surface(may_move=level.movable_body(tiles_of or name, at) if piece.moves else None)
        level.add(
            name, points, closed=piece.closed, one_way=piece.one_way, tiles_of=tiles_of, surface=surface
        )
    else:
        level.work()
        (level.cannot_read if piece.may_be_ground else level.leave_out)(piece.why, name)


def _tile_counts(layer: MapLayer) -> Iterator[tuple[int, int]]:
    gids, counts = np.unique(layer.cells.gids, return_counts=True)
    return zip(gids.tolist(), counts.tolist(), strict=True)


def _least_size(chosen: ChosenLayer) -> int:
    """The points that a layer gives, or fewer if it has curves. What is left out counts as one."""
    known: dict[int, int] = {}

    def of_shape(shape: MapObject) -> int:
        if shape.points is not None:
            return max(len(shape.points), 1)
        return _FEWEST_CORNERS if shape.has_outline else 1

    def of_tile(tile: Tile) -> int:
        if id(tile.shapes) not in known:
            known[id(tile.shapes)] = (
                _FEWEST_CORNERS if chosen.all_solid else sum(map(of_shape, tile.shapes)) or 1
            )
        return known[id(tile.shapes)]

    layer = chosen.layer
    in_cells = sum(count * of_tile(layer.tiles[gid]) for gid, count in _tile_counts(layer))
    return in_cells + sum(of_tile(o.tile) if o.kind == "tile" else of_shape(o) for o in layer.objects)


def _check_size(points: int) -> None:
    check_limit(points, MAX_SEGMENTS, "the layers taken expand to", "segments")


def _cell_pieces(chosen: ChosenLayer, gid: int, grid: Grid, level: Level) -> Iterator[_Piece]:
    level.work()
    tile = chosen.layer.tiles[gid]
    marks = chosen.marks_with(
        tile.marks & (_INHERITED_MARKS | Mark.PASSABLE) if chosen.all_solid else tile.marks
    )
    is_whole = chosen.all_solid or (chosen.fills_plain_tiles and not tile.has_shapes)
    transform = outlines.cell_from_tile(tile, gid & FLAGS, grid)
    whole = None if grid.orientation == "orthogonal" else cell_outline(grid)
    return _tile_pieces(tile, transform, whole, marks, is_whole, grid, level)


def _object_pieces(shape: MapObject, chosen: ChosenLayer, grid: Grid, level: Level) -> Iterator[_Piece]:
    marks = chosen.marks_with(shape.marks)
    if Mark.PLAYER in marks:
        yield _Omitted("it marks where the player starts")
    elif shape.kind == "tile":
        transform = outlines.layer_from_tile_object(shape, grid)
        yield from _tile_pieces(shape.tile, transform, None, marks, chosen.all_solid, grid, level)
    else:
        yield _shape_piece(shape, outlines.layer_from_object(shape, grid), marks, level)


def _tile_pieces(
    tile: Tile,
    transform: Floats,
    whole: Floats | None,
    marks: Mark,
    all_solid: bool,
    grid: Grid,
    level: Level,
) -> Iterator[_Piece]:
    """`whole` is the outline of a solid tile, if that is not the box of its picture."""
    if omitted := _not_ground(marks, level):
        yield omitted
    elif all_solid or (
        marks & (Mark.SOLID | Mark.STATIC) and not any(shape.has_outline for shape in tile.shapes)
    ):
        if not all_solid:
            level.assume('A tile with no shape is solid if a property such as "collides" is true.')
        if whole is None:
            whole = outlines.applied(transform, outlines.box(tile.size or grid.cell))
        yield _Solid(whole, True, _is_one_way(marks, level), Mark.MOVING in marks)
    elif tile.size is None:
        yield _Omitted("its tileset is missing", may_be_ground=True)
    elif not tile.shapes:
        yield _Omitted("its tile has no collision shape")
    else:
        for shape in tile.shapes:
            placed = transform @ outlines.tile_from_shape(shape, tile)
            yield _shape_piece(shape, placed, marks | shape.marks, level)


def _shape_piece(shape: MapObject, transform: Floats, marks: Mark, level: Level) -> _Piece:
    if shape.kind == "unknown":
        return _Omitted("its template is missing", may_be_ground=True)
    if shape.kind == "tile":
        return _Omitted("a collision shape is itself a tile", may_be_ground=True)
    if not shape.has_outline:
        return _Omitted("it is text" if shape.kind == "text" else "it is a point")
    if omitted := _not_ground(marks, level):
        return omitted
    return _Solid(*outlines.outline(shape, transform, level), _is_one_way(marks, level), Mark.MOVING in marks)


def _not_ground(marks: Mark, level: Level) -> _Omitted | None:
    if Mark.NOT_SOLID in marks:
        return _Omitted("a property says that it is not solid")
    if Mark.TRIGGER in marks and Mark.SOLID not in marks:
        return _Omitted("its name, class or a property says that it is a trigger")
    if is_left_out_as_passable(marks, level):
        return _Omitted(WHY_PASSABLE)
    if Mark.MOVING in marks and level.options.static_only:
        return _Omitted("its name, class, layer or a property says that it moves")
    return None


def _is_one_way(marks: Mark, level: Level) -> bool:
    if Mark.ONE_WAY in marks:
        level.assume('What has a name, class or property such as "one way" is one-way.')
    return Mark.ONE_WAY in marks
