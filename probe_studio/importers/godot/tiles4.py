"""The TileMap and the TileMapLayer of Godot 4."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from probe_studio.common.files import one_line
from probe_studio.importers.godot.project import Project
from probe_studio.importers.godot.properties import Properties, Property, Resource, UnreadableResource
from probe_studio.importers.godot.shapes import NotGround, one_way_margin, polygon
from probe_studio.importers.godot.tiles import (
    CELL_BYTES,
    NO_SUCH_TILE,
    NO_TILE_SET,
    Tile,
    TileLayer,
    TileShape,
    cells_by_tile,
    last_of_each_cell,
    one_way_piece,
)
from probe_studio.importers.godot.transforms import Transform, mirror, shift
from probe_studio.importers.level import Level
from probe_studio.scene.model import Floats, Ints

_FLIP_H, _FLIP_V, _TRANSPOSE = 1 << 12, 1 << 13, 1 << 14
_VERSION_BYTES = 2
_NO_SOURCE = 0xFFFF
_QUADRANT = 16  # Cells. It is the default of physics_quadrant_size.
_TILE_MAP_FORMAT = 2
_LAYER_DATA = re.compile(r"layer_(\d{1,9})/tile_data")
_TILE_KEY = re.compile(r"(\d+:\d+/\d+)(?:/physics_layer_(\d{1,9})/(polygon_\d+)/points|/.*)?")
_ROW_PITCHES = (1.0, 0.5, 1.0, 0.75)  # In tiles, by tile_shape: square, isometric, half offset, hexagon.
_STACKED, _STACKED_OFFSET = 0, 1
# By the other values of tile_layout: where a step of a column and of a row leads, along and across rows.
_STEPS = {2: (1, 0, 0.5, 1), 3: (0.5, 1, 0, 2), 4: (0.5, -1, 0.5, 1), 5: (0.5, 1, -0.5, 1)}
_VERTICAL_STEPS = {2: (2, 0, 1, 0.5), 3: (1, 0.5, 0, 1), 4: (1, -0.5, 1, 0.5), 5: (1, 0.5, -1, 0.5)}


class TileSource(NamedTuple):
    properties: Properties
    polygons: dict[str, dict[int, list[str]]]  # The keys' prefixes, by tile and then by physics layer.


class _Grid(NamedTuple):
    name: str  # Empty if the node has just the one.
    cells: Ints  # Column, row, source, atlas column, atlas row, alternative.
    enabled: bool


class SceneTiles(NamedTuple):
    """The cells that hold one scene."""

    scene: Property
    turn: Transform
    cells: Ints
    centres: Floats

    def places(self) -> Iterator[tuple[str, Transform]]:
        for (column, row), (x, y) in zip(self.cells[:, :2].tolist(), self.centres.tolist(), strict=True):
            yield f"({column}, {row})", shift(x, y) @ self.turn


class Godot4Tiles:
    """Reads tile maps, and remembers the tile sets that they share."""

    def __init__(self, project: Project, level: Level) -> None:
        self._project, self._level = project, level
        self._sources: dict[Resource, TileSource] = {}

    def scene_tiles(self, properties: Properties) -> list[SceneTiles]:
        grids = [grid for grid in self.grids(properties) if grid.enabled]
        if not grids or isinstance(tile_set := self.tile_set(properties), UnreadableResource):
            return []
        found = []
        for grid in grids:
            for (number, _, _, alternative), indices in cells_by_tile(grid.cells):
                source = self.source(tile_set, number)
                if isinstance(source, TileSource) and (scene := _scene(source, alternative)):
                    cells = grid.cells[indices]
                    found.append(
                        SceneTiles(scene, cell_mirror(alternative), cells, cell_centres(cells, tile_set))
                    )
        return found

    def layers(self, names: tuple[str, ...], properties: Properties, world: Transform) -> Iterator[TileLayer]:
        """One for each physics layer that each of the node's layers uses."""
        moving = properties.flag("collision_animatable") or properties.flag("use_kinematic_bodies")
        is_layer = properties.given("tile_map_data")  # The older TileMap cannot set its quadrants' size.
        quadrant = (
            max(int(properties.number("physics_quadrant_size", _QUADRANT)), 1) if is_layer else _QUADRANT
        )
        for grid in self.grids(properties):
            own = (f"{names[0]}/{grid.name}", grid.name, *names) if grid.name else names
            layer = TileLayer(own, grid.cells, np.empty((0, 2)), 0.0, lambda _: [], moving, quadrant=quadrant)
            if not (grid.enabled and properties.flag("collision_enabled", True)):
                yield layer._replace(omission=NotGround("it is disabled"))
            elif isinstance(tile_set := self.tile_set(properties), UnreadableResource):
                yield layer._replace(omission=tile_set)
            else:
                yield from self._by_physics_layer(layer, tile_set, world)

    def _by_physics_layer(
        self, layer: TileLayer, tile_set: Properties, world: Transform
    ) -> Iterator[TileLayer]:
        users: dict[int, list[Ints]] = defaultdict(list)
        others = []
        for tile, indices in cells_by_tile(layer.cells):
            source = self.source(tile_set, tile[0])
            if isinstance(source, TileSource) and _scene(source, tile[3]):
                continue
            used = source.polygons.get(tile_key(tile), {}) if isinstance(source, TileSource) else {}
            for physics in used:
                users[physics].append(indices)
            if not used:
                others.append(indices)
        size = tile_size(tile_set)[0] * float(np.hypot(world.xx, world.xy)) if users else 0.0
        first = min(users, default=0)
        users[first] += others
        for physics in sorted(physics for physics in users if users[physics]):
            cells = layer.cells[np.concatenate(users[physics])]
            names = layer.names if physics == first else (f"{layer.names[0]} physics {physics}",)
            pieces_of = partial(self._pieces, tile_set, physics, world._replace(x=0.0, y=0.0))
            bits = int(tile_set.number(f"physics_layer_{physics}/collision_layer", 1))
            anchors = world.apply(cell_centres(cells, tile_set))
            yield TileLayer(names, cells, anchors, size, pieces_of, layer.moving, None, bits, layer.quadrant)

    def _pieces(self, tile_set: Properties, physics: int, turn: Transform, tile: Tile) -> list[TileShape]:
        source = self.source(tile_set, tile[0])
        if isinstance(source, UnreadableResource):
            return [TileShape(source)]
        if tile_key(tile) not in source.polygons:
            return [TileShape(NO_SUCH_TILE)]
        # Only the points are flipped: a one-way tile still faces the layer's up.
        flipped, given = turn @ cell_mirror(tile[3]), source.properties
        body = f"{tile_key(tile)}/physics_layer_{physics}"
        velocity = (*given.vector(f"{body}/linear_velocity", 0, 0), given.number(f"{body}/angular_velocity"))
        return [
            one_way_piece(
                polygon(flipped.apply(given.points(f"{prefix}/points"))),
                given.flag(f"{prefix}/one_way"),
                turn,
            )._replace(one_way_margin=one_way_margin(given, f"{prefix}/one_way_margin"), velocity=velocity)
            for prefix in source.polygons[tile_key(tile)].get(physics, [])
        ]

    def tile_set(self, properties: Properties) -> Properties | UnreadableResource:
        reference = properties.given("tile_set")
        found = self._project.resource(reference, "tile set") if reference else NO_TILE_SET
        if isinstance(found, UnreadableResource):
            return found
        outdated = properties.number("format", _TILE_MAP_FORMAT) != _TILE_MAP_FORMAT
        if found.type != "TileSet" or found.godot3 or outdated:
            return UnreadableResource(
                "its tiles are not in the form of Godot 4; open it there and save it again", ""
            )
        return found.properties

    def source(self, tile_set: Properties, number: int) -> TileSource | UnreadableResource:
        self._level.work()
        reference = tile_set.given(f"sources/{number}")
        found = self._project.resource(reference, "tile source") if reference else NO_SUCH_TILE
        if isinstance(found, UnreadableResource):
            return found
        if found not in self._sources:
            polygons: dict[str, dict[int, list[str]]] = {}
            for key in filter(None, map(_TILE_KEY.fullmatch, found.properties)):
                self._level.work()
                by_layer = polygons.setdefault(key[1], {})
                if key[2] and len(found.properties.points(key[0])):
                    by_layer.setdefault(int(key[2]), []).append(key[0].removesuffix("/points"))
            self._sources[found] = TileSource(found.properties, polygons)
        return self._sources[found]

    def grids(self, properties: Properties) -> list[_Grid]:
        grids = []
        if data := properties.given("tile_map_data"):
            grids.append(_Grid("", _cells(_without_version(data)), properties.flag("enabled", True)))
        keys = [key for key in map(_LAYER_DATA.fullmatch, properties) if key and properties.given(key[0])]
        for key in keys:
            words = properties[key[0]].numbers(in_groups_of=3).astype(np.int64).astype("<u4")
            name = one_line(properties.text(f"layer_{key[1]}/name"))
            name = name or (f"Layer {key[1]}" if len(keys) > 1 else "")
            grids.append(
                _Grid(name, _cells(words.tobytes()), properties.flag(f"layer_{key[1]}/enabled", True))
            )
        self._level.work(sum(len(grid.cells) for grid in grids) // 2)  # Each map is read twice.
        return [grid for grid in grids if len(grid.cells)]


def _without_version(data: Property) -> bytes:
    packed = data.bytes()
    if version := int.from_bytes(packed[:_VERSION_BYTES], "little"):
        raise data.error(f"is of version {version}, and only version 0 is read")
    if packed and len(packed) % CELL_BYTES != _VERSION_BYTES:
        raise data.error("is cut short, in the middle of a cell")
    return packed[_VERSION_BYTES:]


def _cells(packed: bytes) -> Ints:
    cells = np.frombuffer(packed, "<i2").reshape(-1, CELL_BYTES // 2).astype(np.int64)
    cells[:, 2:] %= 2**16  # Only the column and the row have a sign.
    cells = last_of_each_cell(cells)
    filled: Ints = cells[cells[:, 2] != _NO_SOURCE]
    return filled


def tile_key(tile: Tile) -> str:
    return f"{tile[1]}:{tile[2]}/{tile[3] % _FLIP_H}"


def _scene(source: TileSource, alternative: int) -> Property | None:
    return source.properties.given(f"scenes/{alternative % _FLIP_H}/scene")


def cell_mirror(alternative: int) -> Transform:
    return mirror(*(bool(alternative & flag) for flag in (_FLIP_H, _FLIP_V, _TRANSPOSE)))


def tile_size(tile_set: Properties) -> tuple[float, ...]:
    return tile_set.vector("tile_size", 16, 16)


def cell_centres(cells: Ints, tile_set: Properties) -> Floats:
    places = cells[:, :2].astype(np.float64)
    if shape := tile_set.choice("tile_shape", len(_ROW_PITCHES)):
        along, layout = tile_set.choice("tile_offset_axis", 2), tile_set.choice("tile_layout", 6)
        if layout in (_STACKED, _STACKED_OFFSET):
            places[:, along] += (cells[:, 1 - along] + layout) % 2 / 2
        else:
            places = Transform(*(_VERTICAL_STEPS if along else _STEPS)[layout]).turn(places)
        places[:, 1 - along] *= _ROW_PITCHES[shape]
    centres: Floats = (places + 0.5) * tile_size(tile_set)
    return centres
