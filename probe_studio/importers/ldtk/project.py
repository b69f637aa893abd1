"""An LDtk project of any version, as plain data: its levels, and the boxes that each layer holds."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from probe_studio.common.errors import SceneError, located
from probe_studio.common.files import one_line
from probe_studio.common.json_parsing import parse_json
from probe_studio.common.json_values import flag, items, mapping, number, shown, text
from probe_studio.importers.level import Level
from probe_studio.importers.names import Mark, marks_of_names, marks_of_properties
from probe_studio.scene.model import Floats
from probe_studio.scene.points_format import point
from probe_studio.scene.vector import Vec2

T = TypeVar("T")

_LARGEST_WHOLE = 2**31


class Kind(NamedTuple):
    """What the user can take or leave: an IntGrid value, a layer of tiles, or a kind of entity."""

    layer: str
    type: str  # LDtk's own word: IntGrid, Tiles, AutoLayer or Entities.
    name: str = ""
    value: int = 0
    group: str = ""
    is_solid: bool = False  # An entity's tags or fields say so.


class Boxes(NamedTuple):
    kind: Kind
    grid: float
    offset: Vec2
    bounds: Floats  # Rows of left, top, right and bottom, in pixels from the layer's corner.
    layer: "_Object"


class Room(NamedTuple):
    """What LDtk calls a level."""

    name: str
    world: str
    corner: Vec2
    size: Vec2
    depth: float
    boxes: tuple[Boxes, ...]


class _Object(NamedTuple):
    """A JSON object that knows where it is, for the sake of messages."""

    values: dict[str, Any]
    place: str = ""

    def place_of(self, key: str) -> str:
        return f"{self.place}.{key}" if self.place else key

    def has(self, key: str) -> bool:
        return self.values.get(key) is not None

    def get(self, key: str, read: Callable[[Any, str], T], default: T | None = None) -> T:
        if self.has(key):
            return read(self.values[key], self.place_of(key))
        if default is None:
            raise SceneError(f'the key "{self.place_of(key)}" is missing')
        return default

    def each(self, key: str) -> list["_Object"]:
        place, listed = self.place_of(key), self.get(key, items, list[Any]())
        return [
            _Object(mapping(item, f"{place}[{index}]"), f"{place}[{index}]")
            for index, item in enumerate(listed)
        ]


_Names = dict[tuple[str, int], tuple[str, str]]  # A value's name and its group's, by layer and number.


def rooms_of(path: Path, level: Level) -> list[Room]:
    root = _load(path, level)
    if root.has("layerInstances"):
        room = _room(root, "", _boxes(root, _names_beside(path, level), level))
        return [room._replace(corner=Vec2(0, 0)) if room.corner == (-1, -1) else room]
    if not root.has("levels") and not root.has("worlds"):
        raise SceneError('this is not an LDtk project or level: it has no "levels" or "layerInstances"')
    names, rooms = _value_names(root), list[Room]()
    files: dict[str, tuple[Boxes, ...]] = {}
    for world in [root, *root.each("worlds")]:
        layout, along = world.get("worldLayout", text, "LinearHorizontal"), 0.0
        for entry in world.each("levels"):
            level.work()
            if entry.has("layerInstances") or not entry.has("externalRelPath"):
                boxes = _boxes(entry, names, level)
            else:
                boxes = _external_boxes(path.parent, entry, names, files, level)
            room = _room(entry, world.get("identifier", text, ""), boxes)
            if layout.lower() == "linearhorizontal":
                room, along = room._replace(corner=Vec2(along, 0)), along + room.size.x
            elif layout.lower() == "linearvertical":
                room, along = room._replace(corner=Vec2(0, along)), along + room.size.y
            if along > max(room.size):
                level.assume("The levels of a linear layout lie end to end, in the project's order.")
            rooms.append(room)
    return rooms


def _load(path: Path, level: Level) -> _Object:
    document = parse_json(level.read_text(path), "an LDtk file, which is JSON and starts with {")
    return _Object(mapping(document, "the top level"))


def _whole(value: object, place: str) -> int:
    found = number(value, place)
    if not found.is_integer() or abs(found) > _LARGEST_WHOLE:
        raise SceneError(f"{place}: expected a whole number, found {shown(value)}")
    return int(found)


def _positive(value: object, place: str) -> int:
    if (found := _whole(value, place)) <= 0:
        raise SceneError(f"{place}: expected a number above 0, found {shown(value)}")
    return found


def _room(entry: _Object, world: str, boxes: tuple[Boxes, ...]) -> Room:
    corner = Vec2(entry.get("worldX", _whole, 0), entry.get("worldY", _whole, 0))
    size = Vec2(entry.get("pxWid", _whole), entry.get("pxHei", _whole))
    return Room(entry.get("identifier", text), world, corner, size, entry.get("worldDepth", _whole, 0), boxes)


def _value_names(project: _Object) -> _Names:
    names: _Names = {}
    for layer in _Object(project.get("defs", mapping, {}), "defs").each("layers"):
        groups = {
            group.get("uid", _whole): group.get("identifier", text, "")
            for group in layer.each("intGridValuesGroups")
        }
        # Old versions number the values by their order.
        for order, value in enumerate(layer.each("intGridValues"), 1):
            names[layer.get("identifier", text), value.get("value", _whole, order)] = (
                value.get("identifier", text, ""),
                groups.get(value.get("groupUid", _whole, 0), ""),
            )
    return names


def _names_beside(level_file: Path, level: Level) -> _Names:
    """A level file lies in a folder named after its project, and only the project names the values."""
    folder = Path(os.path.abspath(level_file)).parent
    for project in (Path(f"{folder}.ldtk"), Path(f"{folder}.json")):
        if os.path.isfile(project):
            try:
                return _value_names(_load(project, level))
            except SceneError:
                continue  # The values can still be chosen by number.
    return {}


def _external_boxes(
    folder: Path, entry: _Object, names: _Names, files: dict[str, tuple[Boxes, ...]], level: Level
) -> tuple[Boxes, ...]:
    relative = entry.get("externalRelPath", text).replace("\\", "/")
    # On Windows, even to look at //host/share is to reach over the network.
    if relative.startswith("//") or not os.path.isfile(folder / relative):
        level.cannot_read("its level file is missing", f"{entry.get('identifier', text)} ({relative})")
        return ()
    if (file := os.path.realpath(folder / relative)) not in files:
        with located(one_line(relative)):
            content = _load(Path(file), level)
            content.get("layerInstances", items)
            files[file] = _boxes(content, names, level)
    level.work(len(files[file]))
    return files[file]


def _boxes(entry: _Object, names: _Names, level: Level) -> tuple[Boxes, ...]:
    found = []
    for layer in entry.each("layerInstances"):
        kind = Kind(layer.get("__identifier", text), layer.get("__type", text))
        grid = layer.get("__gridSize", _positive)
        offset = Vec2(
            *(layer.get(f"__pxTotalOffset{a}", _whole, layer.get(f"pxOffset{a}", _whole, 0)) for a in "XY")
        )
        if kind.type == "IntGrid":
            by_kind = _cells(layer, kind, grid, names, level)
        elif kind.type == "Entities":
            by_kind = _entities(layer, kind, grid, level)
        else:
            by_kind = _tiles(layer, kind, grid, level)
        found += [Boxes(each, grid, offset, bounds, layer) for each, bounds in by_kind.items()]
    return tuple(found)


def _cells(layer: _Object, kind: Kind, grid: int, names: _Names, level: Level) -> dict[Kind, Floats]:
    width = layer.get("__cWid", _positive)
    if layer.has("intGrid") and not layer.has("intGridCsv"):  # Before 0.8: listed cells, counted from 0.
        cells = [(cell.get("coordId", _whole), cell.get("v", _whole) + 1) for cell in layer.each("intGrid")]
    else:
        listed, place = layer.get("intGridCsv", items), layer.place_of("intGridCsv")
        if len(listed) != width * (height := layer.get("__cHei", _positive)):
            raise SceneError(f"{place}: has {len(listed):,} cells, but the layer is {width} by {height}")
        level.work(len(listed) - listed.count(0))
        if set(map(type, listed)) != {int}:
            listed = [_whole(value, f"{place}[{index}]") for index, value in enumerate(listed)]
        cells = [(index, value) for index, value in enumerate(listed) if value]
    indices = defaultdict(list)
    for index, value in cells:
        indices[value].append(index)
    by_kind = {}
    for value in sorted(value for value in indices if value > 0):
        rows, columns = np.divmod(indices[value], width)
        name, group = names.get((kind.layer, value), ("", ""))
        bounds = np.column_stack([columns, rows, columns + 1, rows + 1]) * float(grid)
        by_kind[kind._replace(name=name, value=value, group=group)] = bounds
    return by_kind


def _tiles(layer: _Object, kind: Kind, grid: int, level: Level) -> dict[Kind, Floats]:
    tiles = layer.each("gridTiles") + layer.each("autoLayerTiles")
    level.work(len(tiles))
    corners = set()  # Tiles can be stacked.
    for tile in tiles:
        if tile.has("coordId") and not tile.has("px"):
            row, column = divmod(tile.get("coordId", _whole), layer.get("__cWid", _positive))
            corners.add(Vec2(column * grid, row * grid))
        else:
            corners.add(tile.get("px", point))
    bounds = [(x, y, x + grid, y + grid) for x, y in sorted(corners)]
    return {kind: np.array(bounds, np.float64)} if bounds else {}


def drawn_tiles(boxes: Boxes) -> Iterator[tuple[str, tuple[float, ...], int, float, Floats]]:
    """For tiles that are alike: their image, region, flips and opacity, and their centres in the room."""
    layer, size, alike = boxes.layer, boxes.grid, defaultdict(list)
    image = layer.get("__tilesetRelPath", text, "").replace("\\", "/")
    if not image or image.startswith("//") or not layer.get("visible", flag, True):
        return
    stacked = Counter[Vec2]()
    for tile in layer.each("gridTiles") + layer.each("autoLayerTiles"):
        stacked[at := tile.get("px", point)] += 1
        alike[
            stacked[at], tile.get("src", point), tile.get("f", _whole, 0), tile.get("a", number, 1.0)
        ].append(at)
    for (_, corner, flips, alpha), places in sorted(alike.items()):
        opacity = alpha * layer.get("__opacity", number, 1.0)
        yield image, (*corner, size, size), flips, opacity, np.array(places) + size / 2 + boxes.offset


def _entities(layer: _Object, kind: Kind, grid: int, level: Level) -> dict[Kind, Floats]:
    by_kind = defaultdict(list)
    for entity in layer.each("entityInstances"):
        level.work()
        x, y = entity.get("px", point) if entity.has("px") else (entity.get(axis, number) for axis in "xy")
        width, height = (entity.get(key, number, float(grid)) for key in ("width", "height"))
        pivot = entity.get("__pivot", point, Vec2(0, 0))
        left, top = x - pivot.x * width, y - pivot.y * height
        own = kind._replace(name=entity.get("__identifier", text), is_solid=_is_marked_solid(entity))
        by_kind[own].append((left, top, left + width, top + height))
    return {own: np.array(bounds, np.float64) for own, bounds in by_kind.items()}


def _is_marked_solid(entity: _Object) -> bool:
    fields = {
        each.get("__identifier", text, ""): each.values.get("__value")
        for each in entity.each("fieldInstances")
    }
    marks = marks_of_properties(fields) | marks_of_names(*map(str, entity.get("__tags", items, list[Any]())))
    against = Mark.NOT_SOLID | Mark.TRIGGER | Mark.SCENERY
    return bool(marks & (Mark.SOLID | Mark.STATIC | Mark.COLLISION)) and not marks & against
