"""What an imported level looks like in its editor: which part of which image goes where, and its cells."""

from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from probe_studio.common import json_values as values
from probe_studio.common.errors import SceneError
from probe_studio.importers.formats import importer_of, may_have_art
from probe_studio.importers.level import Level
from probe_studio.importers.source import source_of, source_value
from probe_studio.scene.model import Floats, Ints, Scene
from probe_studio.scene.pending import is_of_godot
from probe_studio.scene.tiles import TileGrid
from probe_studio.scene.units import Units
from probe_studio.scene.vector import Pair


class Texture(NamedTuple):
    file: Path
    region: tuple[float, ...] | None = None  # Left, top, width and height. None is the whole image.
    frame: tuple[int, int, int] = (0, 1, 1)  # Its number, among so many columns and rows of the region.
    transparent: str = ""  # A colour that stands for none, as six hex digits.

    def part(self, left: float, top: float, width: float, height: float) -> "Texture":
        x, y, *_ = self.region or (0.0, 0.0)
        return self._replace(region=(x + left, y + top, width, height))


class Sprite(NamedTuple):
    """A texture that is drawn alike in any number of places."""

    texture: Texture
    axes: Floats  # Where a step of a pixel to the right and one down lead, as rows.
    places: Floats
    pivot: Pair = (0.0, 0.0)  # The point that goes on each place, in fractions of the texture.
    opacity: float = 1.0


@dataclass
class LevelArt:
    """Art is given in the level's own units, and kept in metres. What is added later lies on top."""

    level: Level
    source: dict[str, Any]
    sprites: list[Sprite] = field(default_factory=list)
    grids: list[TileGrid] = field(default_factory=list)

    def add_sprite(self, sprite: Sprite) -> None:
        if sprite.opacity > 0 and np.linalg.det(sprite.axes):
            axes, places = self._in_metres(sprite.axes), self._in_metres(sprite.places)
            self.sprites.append(sprite._replace(axes=axes, places=places))

    def add_grid(
        self, name: str, cells: Ints, centres: Floats, axes: Floats, *, is_solid: bool, node: str = ""
    ) -> None:
        if len(cells) and np.linalg.det(axes):
            order = np.argsort(centres[:, 0])
            xs, ys = np.ascontiguousarray(self._in_metres(centres[order]).T)
            self.grids.append(
                TileGrid(name, node or name, is_solid, cells[order, :2], xs, ys, self._in_metres(axes))
            )

    def _in_metres(self, points: Floats) -> Floats:
        metres: Floats = points / (self.level.units.pixels_per_metre, self.level.units.y_scale)
        return metres


def art_of(scene: Scene, scene_path: Path | None) -> LevelArt:
    """No image is opened. What cannot be read is left out, since a level is whole without its art."""
    art = LevelArt(Level(units=scene.units), scene.source)
    with suppress(SceneError):
        path, art.level.options = source_of(scene, scene_path)
        # The user may have changed the units that are shown since, which moves no collider.
        if scale := source_value(scene.source, "scale", values.number):
            art.level.units = Units(scale, y_down=True)
        if may_have_art(scene) and (name := "godot" if is_of_godot(scene) else importer_of(path)):
            import_module(f"probe_studio.importers.{name}.art").read(path, art)
    return art
