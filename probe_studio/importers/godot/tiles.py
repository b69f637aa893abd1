"""What the tile maps of Godot 3 and Godot 4 have in common."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from probe_studio.common.errors import check_limit
from probe_studio.importers.godot.properties import Properties, UnreadableResource
from probe_studio.importers.godot.shapes import FACES_AWAY, Boundary, Geometry, NotGround, faces_up
from probe_studio.importers.godot.transforms import Transform
from probe_studio.importers.level import Level, Surface
from probe_studio.scene.limits import MAX_SEGMENTS
from probe_studio.scene.model import Floats, Ints

Tile = tuple[int, ...]  # The numbers that say which tile a cell holds, and how it is flipped.

CELL_BYTES = 12
NO_TILE_SET = UnreadableResource("it has no tile set", "")
NO_SUCH_TILE = UnreadableResource("its tile is not in the tile set", "")
NO_COLLISION = "its tiles have no collision shape"


class TileShape(NamedTuple):
    geometry: Geometry  # Relative to the cell's anchor, along the world's axes.
    one_way: bool = False
    one_way_margin: float = 0.0
    velocity: tuple[float, ...] = ()  # Godot merges only tiles that are alike in all these.


class TileLayer(NamedTuple):
    names: tuple[str, ...]  # The first is the one to show.
    cells: Ints  # Rows of column, row and then a Tile.
    anchors: Floats  # Of the cells, in the world.
    tile_size: float  # In the world.
    pieces_of: Callable[[Tile], list[TileShape]]
    moving: bool
    omission: NotGround | UnreadableResource | None = None  # Why the whole layer gives nothing.
    collision_layer: int = 1
    quadrant: int = 1  # The side, in cells, of the squares within which Godot 4.5 merges its tiles.


def one_way_piece(geometry: Geometry, one_way: bool, world: Transform) -> TileShape:
    return TileShape(NotGround(FACES_AWAY) if one_way and not faces_up(world) else geometry, one_way)


def count_cells(tile_map: Properties) -> int:
    """Without decoding them. Godot 3.0 wrote shorter cells, so this falls a third short of its count."""
    given = [value for value in tile_map.values() if value.raw is not None]
    size = sum(len(value.bytes()) for value in given if value.key == "tile_map_data")
    size += sum(4 * len(value.numbers()) for value in given if value.key.split("/")[-1] == "tile_data")
    return size // CELL_BYTES


def last_of_each_cell(cells: Ints) -> Ints:
    """A cell that is written twice keeps its last tile."""
    _, reversed_indices = np.unique(cells[::-1, 0] * 2**16 + cells[::-1, 1], return_index=True)
    kept: Ints = cells[np.sort(len(cells) - 1 - reversed_indices)]
    return kept


def cells_by_tile(cells: Ints) -> Iterator[tuple[Tile, Ints]]:
    """Each tile that is used, with the indices of the cells that hold it."""
    order = np.lexsort(cells[:, 2:].T)
    tiles = cells[order, 2:]
    for indices in np.split(order, np.flatnonzero((tiles[1:] != tiles[:-1]).any(axis=1)) + 1):
        if len(indices):
            yield tuple(map(int, cells[indices[0], 2:])), indices


def add_tiles(layer: TileLayer, of_layer: Surface, level: Level, *, by_quadrant: bool) -> None:
    name, used, segments = layer.names[0], [], 0
    for tile, indices in cells_by_tile(layer.cells):
        level.work()
        pieces = layer.pieces_of(tile)
        used.append((pieces, indices))
        outlines = [each for piece in pieces if isinstance(piece.geometry, list) for each in piece.geometry]
        segments += len(indices) * sum(len(each.points) for each in outlines)
        check_limit(segments, MAX_SEGMENTS, f"the tiles of {name} have", "segments")
    if bare := sum(len(indices) for pieces, indices in used if not pieces):
        level.leave_out(NO_COLLISION, f"{name} ({bare:,} of {len(layer.cells):,} tiles)")
    for pieces, indices in used:
        for piece in pieces:
            surface = of_layer._replace(one_way_margin=piece.one_way_margin * piece.one_way)
            _add_piece(piece, surface, layer, indices, level, by_quadrant)


def _add_piece(
    piece: TileShape, surface: Surface, layer: TileLayer, indices: Ints, level: Level, by_quadrant: bool
) -> None:
    geometry, of = piece.geometry, layer.names[0]
    names = [f"{of} ({column}, {row})" for column, row in layer.cells[indices, :2].tolist()]
    if isinstance(geometry, Boundary):
        geometry = UnreadableResource("its tile's shape is an endless line", "")
    if not isinstance(geometry, list):
        level.work(len(names))
        for name in names:
            report_omission(geometry, name, level)
        return
    groups = [of] * len(names)
    if by_quadrant:
        quadrants = (layer.cells[indices, :2] // layer.quadrant).tolist()
        groups = [f"{of} quadrant ({x}, {y})" if layer.quadrant > 1 else "" for x, y in quadrants]
    if any(piece.velocity):
        groups = [
            group and f"{group} at velocity {', '.join(f'{each:g}' for each in piece.velocity)}"
            for group in groups
        ]
        level.assume(f"Some tiles of {of} have a velocity, as a belt does. Here they carry nothing along.")
    for points, closed in geometry:
        for name, group, placed in zip(names, groups, layer.anchors[indices, None] + points, strict=True):
            level.add(name, placed, closed=closed, one_way=piece.one_way, tiles_of=group, surface=surface)


def report_omission(reason: NotGround | UnreadableResource, name: str, level: Level) -> None:
    """Account for something that gives no collider."""
    if isinstance(reason, NotGround):
        level.leave_out(reason.why, name)
    else:
        level.cannot_read(reason.why, f"{name} ({reason.source})" if reason.source else name)
