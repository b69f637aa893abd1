"""A scene's game as it runs now, for a scene that was imported from it earlier. This runs its code."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from probe_studio.controllers.controller import Controller
from probe_studio.engines.godot.executable import GameError, Godot
from probe_studio.engines.godot.launch import Launch, launch_from
from probe_studio.engines.godot.opening import OpenedGame, open_game
from probe_studio.importers.game import Game, read_game
from probe_studio.importers.importing import Imported, scene_of_level
from probe_studio.importers.level import Options
from probe_studio.importers.source import source_of
from probe_studio.scene.model import GAME_CONTROLLER, Scene
from probe_studio.scene.pending import is_of_godot, pending_fixes, taken_back


class ReopenedGame(NamedTuple):
    scene: Scene  # It has the game's level and body, the user's work, and the game's own pending fixes.
    game: Game  # `scenes_to_check` and `differences` take this.
    opened: OpenedGame

    @property
    def controller(self) -> Controller:
        return self.opened.controller


def reopen_game(
    scene: Scene,
    scene_path: Path | None,
    godot: Godot,
    progress: Callable[[str], None] = lambda _: None,
    launch: Launch | None = None,
) -> ReopenedGame:
    """The scene keeps its metre, so that its checks and acceptances stay in place. Raises UserError."""
    if not is_of_godot(scene):
        raise GameError("this scene was not imported from a Godot project, so it has no game to run")
    launch, openings = launch or launch_from(scene.source.get("game", {})), list[OpenedGame]()

    def read(path: Path, options: Options) -> Imported:
        found = openings[-1].game.launch if openings else launch
        options = options._replace(layers=None, character=True)
        openings.append(open_game(path, godot, options, None, progress, found))
        return openings[-1].imported

    game = read_game(scene, scene_path, read)
    fresh, level = (opened := openings[-1]).imported
    game = game._replace(scene=fresh, controller=opened.controller)
    before = game.settled(scene)
    for fix in pending_fixes(before):  # The game cannot take on a change to our model of it, or to its level.
        before = before if fix.owner == GAME_CONTROLLER else taken_back(before, fix)
    merged = scene_of_level(source_of(scene, scene_path)[0], level, fresh.colliders, before).scene
    source = merged.source | {"game": fresh.source["game"]}
    return ReopenedGame(replace(merged, source=source), game, opened)
