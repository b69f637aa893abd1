"""Text scenes of Godot 4 and Godot 3."""

from pathlib import Path

from probe_studio.common.files import one_line
from probe_studio.importers.godot.ground import Part, add_parts, parts_of
from probe_studio.importers.godot.placing import place_all
from probe_studio.importers.godot.player import bounds_of, find_players, find_spawn
from probe_studio.importers.godot.project import Project
from probe_studio.importers.godot.tiles4 import Godot4Tiles
from probe_studio.importers.godot.tree import Scenes
from probe_studio.importers.level import Level
from probe_studio.scene.model import Floats
from probe_studio.scene.vector import Vec2

_LARGE_TILE = 64  # Pixels. A larger tile is about as tall as a character.
_USUAL_METRE = 32  # Pixels.
_SMALLEST_METRE, _LARGEST_METRE = 1, 4096  # Pixels. Anything else is no guide to the scale.


def read(path: Path, level: Level) -> None:
    project = Project(path, level)
    scenes, tiles, file = Scenes(project), Godot4Tiles(project, level), project.main_scene()
    everything = place_all(one_line(file.nodes[0][0].text("name")), scenes.root(file), scenes, tiles, level)
    players = find_players(everything, project)
    parts = parts_of(everything, players, project, tiles, level)
    bounds = bounds_of(players[0], project) if players else None
    level.set_units(*_scale(parts, bounds), y_down=True)
    if start := players[0] if players else find_spawn(everything):
        x, y = (start.world.x, start.world.y) if bounds is None else bounds.mean(axis=0)
        level.start = Vec2(float(x), float(y))
        level.assume(f"The player is {start.path}." if players else f"The player starts at {start.path}.")
    add_parts(parts, project, level)


def _scale(parts: list[Part], player: Floats | None) -> tuple[float, str]:
    """It does not depend on which layers are chosen."""
    guesses = []
    layers = [part.tiles for part in parts if part.tiles and part.tiles.tile_size and not part.excuse]
    if layers:
        size = max(layers, key=lambda layer: len(layer.cells)).tile_size
        guesses.append((size / 2, "half a tile") if round(size) > _LARGE_TILE else (size, "one tile"))
    if player is not None:
        guesses.append((float(player[1, 1] - player[0, 1]) / 2, "half the player's height"))
    usable = ((round(size, 2), why) for size, why in guesses if _SMALLEST_METRE <= size <= _LARGEST_METRE)
    return next(usable, (_USUAL_METRE, "a usual size, as there are no tiles and no player to go by"))
