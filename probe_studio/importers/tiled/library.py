"""Tilesets, objects and templates, which refer to each other across files."""

import os
from bisect import bisect_right
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeVar

from probe_studio.common.errors import SceneError, located
from probe_studio.common.json_values import shown
from probe_studio.importers.level import Level
from probe_studio.importers.names import Mark
from probe_studio.importers.tiled.cells import LARGEST_GID
from probe_studio.importers.tiled.documents import read_document
from probe_studio.importers.tiled.fields import Fields
from probe_studio.importers.tiled.marks import marks_of
from probe_studio.importers.tiled.model import FLAGS, UNKNOWN_TILE, MapObject, Sheet, Tile, Tileset
from probe_studio.scene.vector import Vec2

T = TypeVar("T")

_DEEPEST_REFERENCE = 16  # Files. Tiled's own go three deep.
_ALIGNMENTS = {
    (vertical + horizontal or "center"): Vec2(x, y)
    for vertical, y in (("top", 0.0), ("", 0.5), ("bottom", 1.0))
    for horizontal, x in (("left", 0.0), ("", 0.5), ("right", 1.0))
}
_BLANK = MapObject("", "rectangle", Vec2(0, 0), Vec2(0, 0), 0.0, Mark.NONE)


class _Tiles(NamedTuple):
    described: dict[int, Tile]
    any_other: Tile


class Palette(NamedTuple):
    """The tilesets of one map or template."""

    first_gids: tuple[int, ...] = ()
    tilesets: tuple[_Tiles, ...] = ()

    def tile(self, gid: int) -> Tile:
        gid &= ~FLAGS
        index = bisect_right(self.first_gids, gid) - 1
        if index < 0:
            return UNKNOWN_TILE
        described, any_other = self.tilesets[index]
        number = gid - self.first_gids[index]
        return described.get(number, any_other)._replace(number=number)


@dataclass
class Library:
    """Reads each file once, however often it is referred to."""

    level: Level
    _tilesets: dict[Path, _Tiles | None] = field(default_factory=dict)
    _templates: dict[Path, MapObject | None] = field(default_factory=dict)
    _being_read: list[Path] = field(default_factory=list)

    def palette(self, references: list[Fields], folder: Path) -> Palette:
        tilesets: dict[int, _Tiles] = {}
        for reference in references:
            self.level.work()
            tiles = (
                self._follow(reference.text("source"), folder, "tileset", self._tilesets, self._tiles)
                if reference.text("source")
                else self._tiles(reference, folder)
            )
            tilesets[reference.whole("firstgid", None, 1)] = tiles or _Tiles({}, UNKNOWN_TILE)
        return Palette(tuple(sorted(tilesets)), tuple(tilesets[first] for first in sorted(tilesets)))

    def map_object(self, part: Fields, folder: Path, palette: Palette) -> MapObject:
        """What it does not state itself comes from its template."""
        self.level.work()
        base = _BLANK
        if source := part.text("template"):
            template = self._follow(source, folder, "template", self._templates, self._template)
            base = template or _BLANK._replace(kind="unknown")
        if gid := part.whole("gid", 0, 0):
            if gid > LARGEST_GID:
                raise part.error(f"gid is {gid}, which is not the number of a tile")
            base = base._replace(kind="tile", points=None, tile=palette.tile(gid), flags=gid & FLAGS)
        elif kind := next(filter(part.has, ("polygon", "polyline")), None):
            base = base._replace(kind=kind, points=part.points(kind))
        elif kind := next(filter(part.flag, ("ellipse", "capsule", "point")), None):
            base = base._replace(kind=kind, points=None)
        elif part.has("text"):
            base = base._replace(kind="text", points=None)
        name = part.text("name") or base.name or part.text("type") or part.text("class")
        return base._replace(
            name=name,
            position=Vec2(part.number("x"), part.number("y")),
            size=Vec2(part.number("width") or base.size.x, part.number("height") or base.size.y),
            rotation=part.number("rotation", base.rotation),
            marks=_overridden(base.marks | base.tile.marks, marks_of(part, name, part.text("type"))),
        )

    def _template(self, template: Fields, folder: Path) -> MapObject:
        if not template.has("object"):
            raise template.error("it holds no object")
        palette = self.palette([template.part("tileset")] if template.has("tileset") else [], folder)
        return self.map_object(template.part("object"), folder, palette)

    def _tiles(self, part: Fields, folder: Path) -> _Tiles:
        offset, grid = part.part("tileoffset"), part.part("grid")
        isometric = grid.text("orientation") == "isometric"
        tileset = Tileset(
            Vec2(offset.number("x"), offset.number("y")),
            _ALIGNMENTS.get(part.choice("objectalignment", "unspecified", *_ALIGNMENTS)),
            part.choice("tilerendersize", "tile", "grid") == "grid",
            part.choice("fillmode", "stretch", "preserve-aspect-fit") != "stretch",
            Vec2(grid.whole("width", None, 1), grid.whole("height", None, 1)) if isometric else None,
        )
        width, height = (max(part.whole(key, None, 0), 1) for key in ("tilewidth", "tileheight"))
        described, sheet = {}, _sheet(part, folder, width)
        for tile in _described_tiles(part):
            self.level.work()
            objects = tile.part("objectgroup").parts("objects", "object")
            shapes = tuple(self.map_object(each, folder, Palette()) for each in objects)
            size = Vec2(
                tile.whole("width", 0, 0) or tile.whole("imagewidth", 0, 0) or width,
                tile.whole("height", 0, 0) or tile.whole("imageheight", 0, 0) or height,
            )
            marks = marks_of(tile, tile.text("type"))
            has_shapes = Mark.SOLID in marks or any(shape.has_outline for shape in shapes)
            image = _sheet(tile, folder) or sheet
            described[tile.whole("id", None, 0)] = Tile(tileset, size, shapes, marks, has_shapes, image)
        return _Tiles(described, Tile(tileset, Vec2(width, height), sheet=sheet))

    def _follow(
        self,
        source: str,
        folder: Path,
        kind: str,
        known: dict[Path, T | None],
        build: Callable[[Fields, Path], T],
    ) -> T | None:
        """None if the file is missing."""
        path = folder / source.replace("\\", "/")
        exists = not _is_remote(source) and os.path.isfile(path)
        key = path.resolve() if exists else path
        if key in known:
            return known[key]
        if not exists:
            self.level.cannot_read(f"the {kind} is missing", source)
            return known.setdefault(key, None)
        if key in self._being_read:
            raise SceneError(f"{kind} {shown(source)} includes itself")
        if len(self._being_read) >= _DEEPEST_REFERENCE:
            raise SceneError(f"files refer to each other more than {_DEEPEST_REFERENCE} deep")
        self._being_read.append(key)
        with located(f"in {shown(path.name)}"):
            document = read_document(path, kind, self.level)
            known[key] = build(Fields(document, f"the {kind}"), path.parent)
        self._being_read.pop()
        return known[key]


def _is_remote(source: str) -> bool:
    """Windows would open a connection to look for //server/share."""
    return source.replace("\\", "/").startswith("//") or "://" in source


def _sheet(part: Fields, folder: Path, tile_width: int = 0) -> Sheet | None:
    """Of a tileset with tiles of that width, or else of one tile. A slip here must not stop an import."""
    with suppress(SceneError):
        if (source := part.text("image")) and not _is_remote(source):
            file = folder / source.replace("\\", "/")
            if not tile_width:
                return Sheet(file, Vec2(part.number("x"), part.number("y")))
            margin, spacing = part.whole("margin", 0, 0), part.whole("spacing", 0, 0)
            fitting = (part.whole("imagewidth") - margin + spacing) // (tile_width + spacing)
            columns, transparent = max(part.whole("columns") or fitting, 1), part.text("transparentcolor")
            return Sheet(file, Vec2(margin, margin), spacing, columns, transparent.removeprefix("#"))
    return None


def _overridden(inherited: Mark, own: Mark) -> Mark:
    return (inherited & ~Mark.NOT_SOLID if Mark.SOLID in own else inherited) | own


def _described_tiles(tileset: Fields) -> list[Fields]:
    if isinstance(tileset.values.get("tiles"), list):
        return tileset.parts("tiles", "tile")
    # Before Tiled 1.2, JSON kept the tiles and their properties in two objects, by id.
    tiles, properties = tileset.part("tiles"), tileset.part("tileproperties")
    return [
        Fields(
            tiles.part(key).values | {"id": key, "properties": properties.part(key).values},
            f"{tileset.place}, tile {shown(key)}",
        )
        for key in tiles.values | properties.values
    ]
