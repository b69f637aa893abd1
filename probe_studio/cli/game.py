"""What `--godot` does for every command. Nothing else on the command line runs a game."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from probe_studio.cli.common import scene_or_level, status_line, warn
from probe_studio.common.words import counted
from probe_studio.controllers.catalogue import setting_problems
from probe_studio.controllers.controller import Controller
from probe_studio.engines.godot.engine import close_engines
from probe_studio.engines.godot.executable import GameError, Godot, godot_at
from probe_studio.engines.godot.launch import Launch, launch_from
from probe_studio.engines.godot.opening import OpenedGame, open_game
from probe_studio.engines.godot.reopening import ReopenedGame, reopen_game
from probe_studio.importers.formats import is_godot_file, is_level_file
from probe_studio.importers.level import Options
from probe_studio.importers.report import require_ground
from probe_studio.scene.model import GAME_CONTROLLER, Scene
from probe_studio.scene.pending import pending_fixes

_LAUNCH_FLAGS = {"player": "player_node", "prelude": "prelude", "flag": "ground_flag"}


def game_in(path: Path, options: Namespace) -> tuple[Scene | None, Scene, Controller]:
    """The scene as its file has it, if it is no level; the scene as the game has it now; and the game."""
    if is_godot_file(path) or is_level_file(path):
        (scene, _), controller, _ = opened_level(path, options, Options())
        return None, scene, controller
    saved = scene_or_level(path)
    again = reopened(saved, path, options)
    if used := pending_fixes(again.scene):
        warn(f"{path}: this runs with {counted(len(used), 'pending change')}, which the game still lacks")
    if others := [each for each in pending_fixes(saved) if each.owner != GAME_CONTROLLER]:
        warn(f"{path}: the game runs without {counted(len(others), 'pending change')} of the model or level")
    return saved, again.scene, again.controller


def opened_level(path: Path, options: Namespace, chosen: Options, before: Scene | None = None) -> OpenedGame:
    if not is_godot_file(path):
        raise GameError(f"{path}: --godot runs a Godot 4 game, so it takes a .tscn file or project.godot")
    with _opening(path, options) as (godot, progress):
        opened = open_game(path, godot, chosen, before, progress, _launch(options, before))
    require_ground(path, opened.imported)
    return opened


def reopened(scene: Scene, path: Path, options: Namespace) -> ReopenedGame:
    with _opening(path, options) as (godot, progress):
        again = reopen_game(scene, path, godot, progress, _launch(options, scene))
    for problem in setting_problems(again.scene, again.controller):
        warn(f"{path}: a saved value is not used as it is: {problem}")
    return again


def found_lines(opened: OpenedGame) -> list[str]:
    """Each thing that was found by trying comes with the flag that corrects it."""
    launch, game = opened.game.launch, opened.game
    jump = f"jump {launch.jump}" if launch.jump else "none to jump"
    lines = [
        f"Ran {game.scene_name} in {game.godot.title}.",
        f"Player: {launch.player} (--player-node).",
        f"Keys: left {launch.left}, right {launch.right}, {jump} (--keys).",
        f"Prelude: {', '.join(each.text for each in launch.prelude) or 'none'} (--prelude).",
    ]
    return lines + [f"Ground flag: {launch.flag} (--ground-flag)."] * bool(launch.flag)


@contextmanager
def _opening(path: Path, options: Namespace) -> Iterator[tuple[Godot, Callable[[str], None]]]:
    godot = godot_at(options.godot)
    options.on_exit(close_engines)
    with status_line() as progress:
        try:
            yield godot, progress
        except GameError as error:
            raise GameError(f"{path}: {str(error).removeprefix(f'{path}: ')}") from None


def _launch(options: Namespace, scene: Scene | None) -> Launch:
    """The flags go over what the scene has saved."""
    saved = launch_from(scene.source.get("game", {}) if scene else {}).described()
    given: dict[str, Any] = {key: vars(options)[flag] for key, flag in _LAUNCH_FLAGS.items()}
    given |= dict(zip(("left", "right", "jump"), options.keys or (), strict=False))
    return launch_from(saved | {key: each for key, each in given.items() if each is not None})
