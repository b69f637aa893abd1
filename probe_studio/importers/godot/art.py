"""The tiles and the still sprites of a Godot level, as its editor draws them."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from probe_studio.common import json_values as values
from probe_studio.common.errors import SceneError
from probe_studio.common.files import one_line
from probe_studio.importers.art import LevelArt, Sprite, Texture
from probe_studio.importers.godot import tiles3, tiles4
from probe_studio.importers.godot.ground import MOVING_BODIES
from probe_studio.importers.godot.placing import TILE_MAPS, PlacedNode, place_all
from probe_studio.importers.godot.project import Project
from probe_studio.importers.godot.properties import File, Properties, Property, Resource
from probe_studio.importers.godot.tiles import Tile, cells_by_tile
from probe_studio.importers.godot.transforms import IDENTITY, Transform, mirror, shift
from probe_studio.importers.godot.tree import Scenes
from probe_studio.importers.source import source_value
from probe_studio.scene.model import Floats

_SPRITES = "Sprite2D", "Sprite"
# What is under one of these has no fixed place in the level.
_ON_THE_SCREEN = "CanvasLayer", "ParallaxBackground", "Parallax2D", "Camera2D", "SubViewport", "Viewport"
_DEEPEST_TEXTURE = 4
_MIDDLE = 0.5, 0.5


class _Shown(NamedTuple):
    name: str
    node: PlacedNode
    world: Transform
    opacity: float
    z_index: float


def read(path: Path, art: LevelArt) -> None:
    project = Project(path, art.level)
    reader = _Reader(project, art)
    for shown in sorted(reader.nodes(), key=lambda each: each.z_index):
        with suppress(SceneError):
            if shown.node.node.type in _SPRITES:
                reader.add_sprite(shown)
            elif shown.node.node.properties.given("tile_data"):
                reader.add_godot3_map(shown)
            else:
                reader.add_godot4_map(shown)


class _Reader:
    def __init__(self, project: Project, art: LevelArt) -> None:
        self._project, self._art, self._tiles = project, art, tiles4.Godot4Tiles(project, art.level)

    def nodes(self) -> Iterator[_Shown]:
        """A game that was run has said which scenes it loaded, and where it put them."""
        game = source_value(self._art.source, "game", values.mapping, {})
        if not (loaded := source_value(game, "scenes", values.items)):
            yield from self._nodes_in(self._project.main_scene(), "", None)
        for scene in (values.mapping(each, "scenes") for each in loaded or ()):
            name, node = (source_value(scene, key, values.text, "") for key in ("file", "node"))
            numbers = [values.number(each, "at") for each in source_value(scene, "at", values.items, [])]
            if isinstance(file := self._project.file_at(name), File) and file.nodes:
                yield from self._nodes_in(file, node, Transform(*numbers[: len(IDENTITY)]))

    def _nodes_in(self, file: File, under: str, at: Transform | None) -> Iterator[_Shown]:
        scenes, name = Scenes(self._project), one_line(file.nodes[0][0].text("name"))
        everything = place_all(name, scenes.root(file), scenes, self._tiles, self._art.level)
        moved = at @ everything[0].world.inverse() if at else IDENTITY
        for placed in (each for each in everything if each.node.type in (*_SPRITES, *TILE_MAPS)):
            above = [each.node for each in placed.lineage()]
            if any(each.type in (*_ON_THE_SCREEN, *MOVING_BODIES) for each in above):
                continue
            opacity = _alpha(placed.node.properties, "self_modulate")
            for each in above:
                opacity *= each.properties.flag("visible", True) * _alpha(each.properties, "modulate")
            path = placed.path
            if under:  # As in the editor, a path leaves out the current scene's root.
                path = (f"{under}/{path}" if placed.parent else under).partition("/")[2] or path
            z_index = sum(each.properties.number("z_index") for each in above)
            yield _Shown(path, placed, moved @ placed.world, opacity, z_index)

    def add_sprite(self, shown: _Shown) -> None:
        given = shown.node.node.properties
        if not (texture := self._texture(given.given("texture"))):
            return
        if given.flag("region_enabled"):
            texture = texture.part(*given.vector("region_rect", 0, 0, 0, 0))
        columns, rows = (max(int(given.number(key)), 1) for key in ("hframes", "vframes"))
        texture = texture._replace(frame=(int(given.number("frame")), columns, rows))
        flip_h, flip_v = given.flag("flip_h"), given.flag("flip_v")
        own = shift(*given.vector("offset", 0, 0)) @ mirror(flip_h, flip_v, False)
        pivot = _MIDDLE if given.flag("centered", True) else (flip_h, flip_v)
        self._add(shown, texture, own, np.zeros((1, 2)), pivot)

    def add_godot4_map(self, shown: _Shown) -> None:
        given = shown.node.node.properties
        if not isinstance(tile_set := self._tiles.tile_set(given), Properties):
            return
        axes = shown.world.turn(np.diag(tiles4.tile_size(tile_set)))
        for grid in (each for each in self._tiles.grids(given) if each.enabled):
            centres, is_solid = tiles4.cell_centres(grid.cells, tile_set), False
            for tile, indices in cells_by_tile(grid.cells):
                if isinstance(source := self._tiles.source(tile_set, tile[0]), tiles4.TileSource):
                    is_solid |= bool(source.polygons.get(tiles4.tile_key(tile)))
                    self._add_atlas_tile(shown, source.properties, tile, centres[indices])
            name = f"{shown.name}/{grid.name}" if grid.name else shown.name
            placed = shown.world.apply(centres)
            self._art.add_grid(name, grid.cells, placed, axes, is_solid=is_solid, node=shown.name)

    def _add_atlas_tile(self, shown: _Shown, atlas: Properties, tile: Tile, centres: Floats) -> None:
        key = tiles4.tile_key(tile)
        if key not in atlas or not (texture := self._texture(atlas.given("texture"))):
            return
        gap = np.array(atlas.vector("separation", 0, 0))
        pitch = gap + atlas.vector("texture_region_size", 16, 16)
        corner = pitch * tile[1:3] + atlas.vector("margins", 0, 0)
        size = pitch * atlas.vector(f"{tile[1]}:{tile[2]}/size_in_atlas", 1, 1) - gap
        x, y = atlas.vector(f"{key}/texture_origin", 0, 0)
        alternative = mirror(*(atlas.flag(f"{key}/{each}") for each in ("flip_h", "flip_v", "transpose")))
        own = tiles4.cell_mirror(tile[3]) @ shift(-x, -y) @ alternative
        shown = shown._replace(opacity=shown.opacity * _alpha(atlas, f"{key}/modulate"))
        self._add(shown, texture.part(*corner.tolist(), *size.tolist()), own, centres, _MIDDLE)

    def add_godot3_map(self, shown: _Shown) -> None:
        given = shown.node.node.properties
        reference = given.given("tile_set")
        if not (reference and isinstance(found := self._project.resource(reference, "tile set"), Resource)):
            return
        tile_set, cells, is_solid = found.properties, tiles3.cells_of(given), False
        corners, cell_size = tiles3.cell_corners(cells, given), tiles3.cell_size(given)
        for (flags, *within), indices in cells_by_tile(cells):
            number = tiles3.tile_number(flags)
            is_solid |= bool(tiles3.tile_shapes(tile_set, number))
            if texture := self._texture(tile_set.given(f"{number}/texture")):
                left, top, *size = tile_set.vector(f"{number}/region", 0, 0, 0, 0)
                if tile_set.number(f"{number}/tile_mode") or tile_set.flag(f"{number}/is_autotile"):
                    size = list(tile_set.vector(f"{number}/autotile/tile_size", 64, 64))
                    pitch = np.add(size, tile_set.number(f"{number}/autotile/spacing"))
                    left, top = (pitch * within + (left, top)).tolist()
                offset = shift(*tile_set.vector(f"{number}/tex_offset", 0, 0))
                own = tiles3.cell_from_picture(flags, tuple(size) if any(size) else cell_size, given) @ offset
                texture = texture.part(left, top, *size) if any(size) else texture
                self._add(shown, texture, own, corners[indices], (0.0, 0.0))
        centres = shown.world.apply(corners + np.divide(cell_size, 2))
        self._art.add_grid(
            shown.name, cells, centres, shown.world.turn(np.diag(cell_size)), is_solid=is_solid
        )

    def _add(
        self, shown: _Shown, texture: Texture, own: Transform, places: Floats, pivot: tuple[float, float]
    ) -> None:
        axes, placed = (shown.world @ own).turn(np.eye(2)), shown.world.apply(places + (own.x, own.y))
        self._art.add_sprite(Sprite(texture, axes, placed, pivot, shown.opacity))

    def _texture(self, reference: Property | None, depth: int = 0) -> Texture | None:
        if reference is None or depth > _DEEPEST_TEXTURE:
            return None
        if image := self._project.image(reference):
            return Texture(image)
        if not isinstance(found := self._project.resource(reference, "texture"), Resource):
            return None
        given = found.properties
        inner = self._texture(given.given("atlas") or given.given("diffuse_texture"), depth + 1)
        return inner.part(*given.vector("region", 0, 0, 0, 0)) if inner and given.given("region") else inner


def _alpha(properties: Properties, key: str) -> float:
    return properties.vector(key, 1, 1, 1, 1)[3]
