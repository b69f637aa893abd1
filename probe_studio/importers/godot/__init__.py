"""Text scenes of Godot 4 and Godot 3.

The reader is our own, so that it goes on without a missing file, and counts before it expands.
"""

from pathlib import Path

from probe_studio.common.errors import SceneError, located
from probe_studio.common.files import one_line
from probe_studio.importers.godot.character import PlayerNode, character_of, player_of
from probe_studio.importers.godot.doubts import name_builders, name_distorted
from probe_studio.importers.godot.ground import ShapeSource, add_parts, parts_of
from probe_studio.importers.godot.moving import moved_nodes
from probe_studio.importers.godot.placing import PlacedNode, place_all
from probe_studio.importers.godot.player import BODIES, find_players, find_spawn, player_scenes
from probe_studio.importers.godot.project import Project
from probe_studio.importers.godot.settings import Settings, settings_in
from probe_studio.importers.godot.tiles4 import Godot4Tiles
from probe_studio.importers.godot.tree import Scenes
from probe_studio.importers.level import Level
from probe_studio.scene.vector import Vec2

_LARGE_TILE = 64  # Pixels. A larger tile is about as tall as a character.
_USUAL_METRE = 32  # Pixels.
_SMALLEST_METRE, _LARGEST_METRE = 1, 4096  # Pixels. Anything else is no guide to the scale.
_FIRST_TO_MERGE = (4, 5)  # From this version, a tile map merges the tiles of each physics quadrant.


def read(path: Path, level: Level) -> None:
    project = Project(path, level)
    settings, tiles = settings_in(project.settings_text()), Godot4Tiles(project, level)
    everything = _nodes_of(project, tiles)
    players = find_players(everything, project)
    if level.options.player:
        player: PlayerNode | None = _player_in(level.options.player, settings, level)
    else:
        player = player_of(players[0], project, settings) if players else None
    if not players:
        level.players = player_scenes(project)
    parts = parts_of(everything, players, player, project, tiles, level)
    level.set_units(*_scale(parts, player), y_down=True)
    if start := players[0] if players else find_spawn(everything):
        level.start = Vec2(start.world.x, start.world.y)
        is_player = player and player.placed is start
        level.assume(f"The player {'is' if is_player else 'starts at'} {start.path}.")
    if player:
        level.character = character_of(player, settings, level)
    add_parts(_with_seams(parts, settings, level), moved_nodes(everything, project), settings, project, level)
    if player and player.body:
        name_distorted(player.body.nodes, project, level)
    name_builders(everything, project, level)


def _nodes_of(project: Project, tiles: Godot4Tiles) -> list[PlacedNode]:
    scenes, file = Scenes(project), project.main_scene()
    return place_all(one_line(file.nodes[0][0].text("name")), scenes.root(file), scenes, tiles, project.level)


def _player_in(path: Path, settings: Settings, level: Level) -> PlayerNode:
    with located(path):
        if not path.is_file():
            raise SceneError("there is no such file for the player")
        project = Project(path, level)
        everything = _nodes_of(project, Godot4Tiles(project, level))
        bodies = [each for each in everything if each.node.type in BODIES]
        if not bodies:
            raise SceneError("it has no character, kinematic or rigid body to be the player")
        guessed = find_players(everything, project) if bodies[0].parent else []
        return player_of((guessed or bodies)[0], project, settings)


def _with_seams(parts: list[ShapeSource], settings: Settings, level: Level) -> list[ShapeSource]:
    """Godot's character body feels seams, so it is given those that its version of Godot has."""
    layers = [part.tiles for part in parts if part.tiles and not part.omission]
    if not (layers and level.character and level.character.controller):
        return parts
    merges = (settings.version or (0, 0)) >= _FIRST_TO_MERGE
    level.keeps_seams = not merges or all(layer.quadrant == 1 for layer in layers)
    if level.options.merge_tiles is not None:
        return parts
    if level.keeps_seams:
        unknown = "" if settings.version else " up to 4.4; the project does not give its version"
        level.assume(f"Each tile is a collider of its own, as in Godot{unknown}.")
        return parts
    level.assume("Tiles are merged within each physics quadrant, as in Godot since 4.5.")
    return [part._replace(by_quadrant=True) for part in parts]


def _scale(parts: list[ShapeSource], player: PlayerNode | None) -> tuple[float, str]:
    """The scale does not depend on which layers are chosen."""
    layers = [part.tiles for part in parts if part.tiles and part.tiles.tile_size and not part.omission]
    tile_size = max(layers, key=lambda layer: len(layer.cells)).tile_size if layers else None
    return guess_scale(tile_size, player.body.size.y if player and player.body else None)


def guess_scale(tile_size: float | None, player_height: float | None) -> tuple[float, str]:
    """How many pixels to take for a metre, and why."""
    guesses = []
    if tile_size:
        is_large = round(tile_size) > _LARGE_TILE
        guesses.append((tile_size / 2, "half a tile") if is_large else (tile_size, "one tile"))
    if player_height:
        guesses.append((player_height / 2, "half the player's height"))
    usable = ((round(size, 2), why) for size, why in guesses if _SMALLEST_METRE <= size <= _LARGEST_METRE)
    return next(usable, (_USUAL_METRE, "a usual size, as there are no tiles and no player to go by"))
