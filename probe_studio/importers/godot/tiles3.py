"""The TileMap of Godot 3."""

from functools import partial

import numpy as np

from probe_studio.importers.godot.project import Project
from probe_studio.importers.godot.properties import Properties, Property, Resource, UnreadableResource
from probe_studio.importers.godot.shapes import NotGround, geometry_of_shape, one_way_margin
from probe_studio.importers.godot.tiles import (
    NO_SUCH_TILE,
    NO_TILE_SET,
    Tile,
    TileLayer,
    TileShape,
    last_of_each_cell,
    one_way_piece,
)
from probe_studio.importers.godot.transforms import Transform, mirror, shift
from probe_studio.importers.level import Level
from probe_studio.scene.model import Floats, Ints

_FLIP_H, _FLIP_V, _TRANSPOSE = 1 << 29, 1 << 30, 1 << 31
_ISOMETRIC, _CUSTOM = 1, 2
_CENTRE, _BOTTOM_LEFT = 1, 2
# By cell_half_offset: the axis along which every other row or column moves, and how many cells.
_HALF_OFFSETS = ((0, 0.5), (1, 0.5), (0, 0.0), (0, -0.5), (1, -0.5))
_NO_HALF_OFFSET = 2


def layers_of_godot3_map(
    names: tuple[str, ...], properties: Properties, world: Transform, project: Project, level: Level
) -> list[TileLayer]:
    cells = cells_of(properties)
    if not len(cells):
        return []
    level.work(len(cells))
    reference = properties.given("tile_set")
    tile_set = project.resource(reference, "tile set") if reference else NO_TILE_SET
    if isinstance(tile_set, Resource) and not (tile_set.type == "TileSet" and tile_set.godot3):
        tile_set = UnreadableResource("its tile set is not a TileSet of Godot 3", "")
    anchors = world.apply(cell_corners(cells, properties))
    size = cell_size(properties)[0] * float(np.hypot(world.xx, world.xy))
    layer = TileLayer(names, cells, anchors, size, lambda _: [], properties.flag("collision_use_kinematic"))
    if isinstance(tile_set, UnreadableResource):
        return [layer._replace(omission=tile_set)]
    if not any(tile_shapes(tile_set.properties, int(tile)) for tile in np.unique(cells[:, 2] % _FLIP_H)):
        layer = layer._replace(tile_size=0.0)  # Decoration says nothing of the scale.
    turn = world._replace(x=0.0, y=0.0)
    return [layer._replace(pieces_of=partial(_pieces, properties, tile_set.properties, turn, project, level))]


def cell_size(properties: Properties) -> tuple[float, ...]:
    return properties.vector("cell_size", 64, 64)


def cells_of(properties: Properties) -> Ints:
    """Column, row, tile id with its flags, and the column and row within an autotile or an atlas."""
    if not (data := properties.given("tile_data")):
        return np.empty((0, 5), np.int64)
    words = data.numbers(in_groups_of=3 if properties.choice("format", 2) else 2).astype(np.int64)
    halves = words.astype("<u4").view("<i2")
    within = halves[:, 4:] if words.shape[1] == 3 else np.zeros((len(words), 2), np.int64)
    return last_of_each_cell(np.column_stack([halves[:, :2], words[:, 1] % 2**32, within]))


def cell_corners(cells: Ints, properties: Properties) -> Floats:
    """The top left of the box round each cell."""
    wide, tall = cell_size(properties)
    grid, mode = Transform(wide, 0, 0, tall), properties.choice("mode", 3)
    if mode == _ISOMETRIC:
        grid = Transform(wide / 2, tall / 2, -wide / 2, tall / 2)
    elif mode == _CUSTOM:
        grid = Transform(*properties.vector("cell_custom_transform", 64, 0, 0, 64, 0, 0))
    axis, step = _HALF_OFFSETS[properties.choice("cell_half_offset", len(_HALF_OFFSETS), _NO_HALF_OFFSET)]
    places = cells[:, :2].astype(np.float64)
    places[:, axis] += cells[:, 1 - axis] % 2 * step
    return (shift(min(0, grid.xx, grid.yx), min(0, grid.xy, grid.yy)) @ grid).apply(places)


def tile_shapes(tile_set: Properties, tile: int) -> list[Properties]:
    listed = tile_set.given(f"{tile}/shapes")
    shapes = [_shape(item) for item in listed.items()] if listed else []
    if not listed and (only := tile_set.given(f"{tile}/shape")):
        shapes = [_shape(only)]
    # Older files give these once for the tile, rather than for each shape.
    shared = {
        "shape_transform": "shape_transform",
        "shape_offset": "shape_offset",
        "one_way": "shape_one_way",
        "one_way_margin": "shape_one_way_margin",
    }
    defaults = {key: value for key, old in shared.items() if (value := tile_set.given(f"{tile}/{old}"))}
    return [Properties(defaults | shape) for shape in shapes if shape.given("shape")]


def tile_number(flags: int) -> int:
    return flags % _FLIP_H


def _shape(value: Property) -> Properties:
    items = value.raw if isinstance(value.raw, dict) else {"shape": value.raw}
    return Properties({key: value._replace(raw=item) for key, item in items.items()})


def _pieces(
    tile_map: Properties, tile_set: Properties, turn: Transform, project: Project, level: Level, tile: Tile
) -> list[TileShape]:
    flags, number, within = tile[0], tile_number(tile[0]), tile[1:]
    if not any(f"{number}/{key}" in tile_set for key in ("name", "texture", "shapes", "shape")):
        return [TileShape(NO_SUCH_TILE)]
    shapes = tile_shapes(tile_set, number)
    level.work(len(shapes))
    size = tile_set.vector(f"{number}/region", 0, 0, 0, 0)[2:]
    if tile_set.number(f"{number}/tile_mode") or tile_set.flag(f"{number}/is_autotile"):
        size = tile_set.vector(f"{number}/autotile/tile_size", 64, 64)
        shapes = [shape for shape in shapes if shape.vector("autotile_coord", 0, 0) == within]
    if shapes and not tile_set.given(f"{number}/texture"):
        return [TileShape(NotGround("its tile has no texture, so Godot 3 gives it no collision"))]
    if not any(size):
        size = cell_size(tile_map)
        if shapes and (flags != number or tile_map.flag("centered_textures")):
            level.assume("A tile with no region has a picture the size of its cell.")
    pieces = []
    for shape in shapes:
        offset = shift(*shape.vector("shape_offset", 0, 0))
        own = Transform(*shape.vector("shape_transform", *offset))
        world = turn @ _cell_from_shape(own, flags, size, tile_map)
        found = project.resource(shape["shape"], "shape")
        geometry = found if isinstance(found, UnreadableResource) else geometry_of_shape(found, world, level)
        piece = one_way_piece(geometry, shape.flag("one_way"), world)
        pieces.append(piece._replace(one_way_margin=one_way_margin(shape, "one_way_margin")))
    return pieces


def _cell_from_shape(own: Transform, flags: int, size: tuple[float, ...], tile_map: Properties) -> Transform:
    if tile_map.flag("compatibility_mode") and not tile_map.flag("centered_textures"):
        own = _as_before_3_2(own, _flips(flags), size, tile_map)
    return cell_from_picture(flags, size, tile_map) @ own


def _flips(flags: int) -> tuple[bool, bool, bool]:
    return bool(flags & _FLIP_H), bool(flags & _FLIP_V), bool(flags & _TRANSPOSE)


def cell_from_picture(flags: int, size: tuple[float, ...], tile_map: Properties) -> Transform:
    """Flips mirror within the tile's picture, which need not be the size of the cell."""
    (flip_h, flip_v, transpose), centred = _flips(flags), tile_map.flag("centered_textures")
    (wide, tall), (cell_wide, cell_tall) = size, cell_size(tile_map)
    if transpose:
        wide, tall = tall, wide
    placed = shift(wide * flip_h, tall * flip_v) @ mirror(flip_h, flip_v, transpose)
    return shift((cell_wide - wide) / 2, (cell_tall - tall) / 2) @ placed if centred else placed


def _as_before_3_2(
    own: Transform, flips: tuple[bool, bool, bool], size: tuple[float, ...], tile_map: Properties
) -> Transform:
    """The shape, moved so that the present rule puts it where the older and less regular one did."""
    (flip_h, flip_v, transpose), (wide, tall) = flips, size
    origin, (cell_wide, cell_tall) = tile_map.choice("cell_tile_origin", 3), cell_size(tile_map)
    x = own.x + (cell_wide / 2 if origin == _CENTRE else 0)
    y = own.y + {_CENTRE: cell_tall / 2, _BOTTOM_LEFT: cell_tall}.get(origin, 0)
    if tall > wide and (flip_h if transpose else flip_v):
        y += tall - wide
    if wide > tall and (flip_v if transpose else flip_h):
        x += wide - tall
    across, down = (y, x) if transpose else (x, y)
    if flip_h and origin == _CENTRE:
        across /= 2
    if flip_v and origin in (_CENTRE, _BOTTOM_LEFT):
        down = -down
    return own._replace(x=down, y=across) if transpose else own._replace(x=across, y=down)
