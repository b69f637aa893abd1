"""The shapes that a Tilemap Collider 2D makes when it loads. It stores none of them."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np

from probe_studio.importers.level import Level, Rings
from probe_studio.importers.unity.documents import Record, fully_parsed
from probe_studio.importers.unity.flat import CORNERS
from probe_studio.importers.unity.hierarchy import Node
from probe_studio.importers.unity.project import Project
from probe_studio.importers.unity.sprites import TEXTURES, physics_shapes
from probe_studio.scene.model import Floats

_NONE, _SPRITE = 0, 1  # Tile.ColliderType. The third is Grid.
_TYPE_SHIFT = 30  # A cell's last collider type is in the top two bits of its m_AllTileFlags.
_TABLES = {
    "m_TileIndex": "m_TileAssetArray",
    "m_TileSpriteIndex": "m_TileSpriteArray",
    "m_TileMatrixIndex": "m_TileMatrixArray",
}
_ABSENT = Record("", {}, "")


class Tiles:
    def __init__(self, project: Project, level: Level) -> None:
        self.project, self.level = project, level
        self._shapes_of = cache(partial(physics_shapes, level=level))

    def of(self, node: Node, collider: Record) -> Iterator[tuple[str, Rings]]:
        """Each outline of each tile, in the world, with a name such as "Ground (41, 8)"."""
        level = self.level
        tilemap, grid = fully_parsed(node.component("Tilemap") or _ABSENT, level), node.grid or _ABSENT
        if not tilemap.fields or not grid.fields:
            level.cannot_read("a tilemap collider with no Tilemap, or no Grid above it", node.name)
            return
        if grid.flag("m_CellLayout") or grid.flag("m_CellSwizzle") or tilemap.flag("m_TileOrientation"):
            why = (
                "a tilemap that is not of upright rectangles; merge it into a Composite Collider 2D and save"
            )
            level.cannot_read(why, node.name)
            return
        size, anchor = _pair(grid, "m_CellSize", 1), _pair(tilemap, "m_TileAnchor", 0.5)
        pitch, offset = size + _pair(grid, "m_CellGap", 0), _pair(collider, "m_Offset", 0)
        tables = {
            index: [each.inner("m_Data") for each in tilemap.each(name)] for index, name in _TABLES.items()
        }
        if not (cells := tilemap.each("m_Tiles")):
            level.leave_out("it has no tiles", node.name)
        shapes: dict[tuple[str, ...], list[Floats]] = {}
        for cell in cells:
            level.work(doing="Reading tiles")
            saved, place = cell.inner("second"), cell.vector("first", "xy")
            key = tuple(map(saved.text, (*_TABLES, "m_AllTileFlags", "m_ColliderType")))
            if key not in shapes:
                tile, sprite, matrix = (_entry(table, saved, index) for index, table in tables.items())
                rings = self._rings(node.name, saved, tile, sprite, CORNERS * size)
                shapes[key] = [_transformed(ring, matrix) + anchor * size + offset for ring in rings]
                if rings and (anchor != 0.5).any():
                    level.assume(
                        f"The tiles of {node.name} are placed by its Tile Anchor, which is off centre."
                    )
            name = f"{node.record.text('m_Name')} ({place[0]:.0f}, {place[1]:.0f})"
            if not shapes[key]:
                level.leave_out("a tile whose collider type is None", name)
            for ring in shapes[key]:
                yield name, Rings([node.pose.world(ring + place * pitch)[:, :2]], True)

    def _rings(
        self, name: str, saved: Record, reference: Record, sprite: Record, cell: Floats
    ) -> list[Floats]:
        tile = self.project.referred_to(reference, (".asset",)) or _ABSENT
        kind = _collider_type(tile, saved, sprite)
        if kind is None:
            self.level.assume(f"{name} has tiles whose collider type was not found. Each fills its cell.")
        elif not tile.fields:
            self.level.assume(f"{name} has tiles whose asset is missing. Each has its saved collider type.")
        if kind != _SPRITE:
            return [] if kind == _NONE else [cell]
        sprite = sprite if sprite.text("guid") else tile.inner("m_Sprite")
        if texture := self.project.described(sprite.text("guid"), TEXTURES):
            shapes = self._shapes_of(texture)
            if rings := shapes.get(sprite.text("fileID")) or shapes.get(""):
                return rings
        self.level.assume(
            f"{name} has tiles of the collider type Sprite, with no custom physics shape found. Each "
            "fills its cell, though Unity traces the picture: a slope or a thin ledge will be wrong."
        )
        return [cell]


def _collider_type(tile: Record, saved: Record, sprite: Record) -> float | None:
    """A plain tile says. A rule tile's depends on the neighbours, and the cell has saved the outcome."""
    for name in ("m_ColliderType", "m_TileColliderType"):
        if name in tile.fields:
            return tile.number(name)
    last: float | None = None
    if "m_ColliderType" in saved.fields:
        last = saved.number("m_ColliderType")
    elif "m_AllTileFlags" in saved.fields:
        last = int(saved.number("m_AllTileFlags")) >> _TYPE_SHIFT & 3
    if last or "m_DefaultColliderType" not in tile.fields:
        return last
    for rule in tile.each("m_TilingRules"):
        if any(each.fields == sprite.fields for each in rule.each("m_Sprites")):
            return rule.number("m_ColliderType", _SPRITE)
    return tile.number("m_DefaultColliderType")


def _entry(table: list[Record], saved: Record, index: str) -> Record:
    at = int(saved.number(index, -1))
    return table[at] if 0 <= at < len(table) else _ABSENT


def _pair(record: Record, name: str, default: float) -> Floats:
    return record.vector(name, "xy") if name in record.fields else np.full(2, float(default))


def _transformed(ring: Floats, matrix: Record) -> Floats:
    rows = np.array([[matrix.number(f"e{i}{j}", float(i == j)) for j in (0, 1, 3)] for i in (0, 1)])
    moved: Floats = ring @ rows[:, :2].T + rows[:, 2]
    return moved
