"""From a game's file to a scene of its level, and the controller that runs the game. This runs its code."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from probe_studio.controllers.controller import Controller
from probe_studio.engines.godot.causes.frame import Baseline, baseline_of
from probe_studio.engines.godot.discovery import discovered
from probe_studio.engines.godot.engine import Json
from probe_studio.engines.godot.executable import GameError, Godot
from probe_studio.engines.godot.frames import details_of
from probe_studio.engines.godot.game import PLAY, Game, ask, restart, script_error
from probe_studio.engines.godot.knobs import knobs_of
from probe_studio.engines.godot.launch import Launch, launch_from
from probe_studio.engines.godot.level import FROM_THE_GAME, add_ground, read_player
from probe_studio.engines.godot.playing import Playable, ground_digest, held_keys, rows_of
from probe_studio.engines.godot.project_copy import (
    PROJECT_FILE,
    ProjectCopy,
    project_of,
    updated_copy,
    version_mismatch,
)
from probe_studio.engines.godot.runner import GameRunner, game_controller
from probe_studio.engines.godot.script_errors import is_fatal, spoils_level, vital_scripts
from probe_studio.engines.godot.tracking import FIRST_WATCH, movers_in
from probe_studio.importers.assembly import colliders_of
from probe_studio.importers.character import Fact
from probe_studio.importers.importing import Imported, scene_of_level
from probe_studio.importers.level import Level, Options
from probe_studio.scene.model import Floats, Scene
from probe_studio.scene.player import Held

_FLAG_NAMES = re.compile(r"_?(is_?)?(on_?(the_)?(floor|ground)|grounded)", re.I)
_MOVED = 0.5  # Pixels.
_FLOOR = 1e4  # Pixels each way.


class OpenedGame(NamedTuple):
    imported: Imported  # Its scene has our model of the player, so it opens without running anything.
    controller: Controller
    game: Game


def open_game(
    path: Path,
    godot: Godot,
    options: Options | None = None,
    before: Scene | None = None,
    progress: Callable[[str], None] = lambda _: None,
    launch: Launch | None = None,
) -> OpenedGame:
    """`path` is a scene of the game, or its project.godot. Raises UserError.

    With `before`, the user's work in it is kept, and so is its launch unless another is given.
    """
    if not path.is_file():
        raise GameError(f"{path}: there is no such file")
    copy = updated_copy(project_of(path), godot, progress)
    launch = launch or launch_from(before.source.get("game", {}) if before else {})
    game = Game(godot, copy, _scene_path(path, copy), launch)
    mismatch = version_mismatch(copy.saved_by, godot)
    level = Level(options or Options(), progress)
    if mismatch:
        level.assume(f"It may run differently in its own Godot: {mismatch}.")
    try:
        return _opened(path, game, level, before)
    except GameError as error:
        raise GameError(f"{mismatch}, and {error}") if mismatch else error from None


def _opened(path: Path, game: Game, level: Level, before: Scene | None) -> OpenedGame:
    progress = level.progress
    game = game._replace(launch=discovered(game, progress))
    progress("Reading the level from the running game")
    # A script that does not compile says so only once in a process.
    survey, errors = ask(game, {"do": "describe", "watch": FIRST_WATCH} | restart(game), fresh=True)
    game = game._replace(vital_scripts=vital_scripts(survey, game.launch.player))
    read_player(level, survey, game.launch.player)
    for error in errors:
        if is_fatal(error, game.vital_scripts, game.copy) or spoils_level(error, survey, game.copy):
            raise script_error(error)
        level.assume(
            f"A script has an error that seems to leave the player and the level whole, in {error.text}."
        )
    if survey["moving"]:
        progress("Recording what moves")
    movers = movers_in(game, survey, level.units)
    game = game._replace(moving=tuple(movers.left_out), platforms=movers.platforms)
    add_ground(level, survey, movers, game.copy.tick_rate)
    if survey["player"]["settings"] is None:
        game = game._replace(launch=_with_flag(game.launch, survey, level))
    _measure_pace(game, level)
    warnings = [each for each in level.assumed if each != level.scale_guess]
    record = game.launch.described() | {"warnings": warnings, "left_out": level.left_out}
    record["scenes"] = survey["scenes"]  # The level's art is read from these.
    colliders = tuple(colliders_of(level))
    playable = Playable(game, knobs_of(survey, game), ground_digest(colliders))
    runner = GameRunner(playable, ("", None), _baseline(game))
    scene, _ = scene_of_level(path, level, colliders, before, [game_controller(runner)])
    scene = replace(scene, source=scene.source | {"game": record})
    runner = runner._replace(body=(scene.capsule.shape, scene.capsule.size))
    return OpenedGame(Imported(scene, level), game_controller(runner), game)


def _scene_path(path: Path, copy: ProjectCopy) -> str:
    if path.name != PROJECT_FILE:
        return f"res://{path.absolute().relative_to(copy.project).as_posix()}"
    if not copy.main_scene:
        raise GameError(f"{path} names no main scene: choose a level's own file")
    return copy.main_scene


def _with_flag(launch: Launch, survey: Json, level: Level) -> Launch:
    """A rigid body has no floor flag of Godot's, so its script's is looked for."""
    flags = [
        each["property"]
        for each in survey["values"]
        if (each["node"], each["type"]) == (launch.player, "bool") and _FLAG_NAMES.fullmatch(each["property"])
    ]
    if not (launch.flag or len(flags) == 1):
        level.assume("The player's ground flag was not found, so its contacts stand in. Name the flag.")
        return launch
    return launch._replace(flag=launch.flag or flags[0])


def _check_directions(launch: Launch, xs: Floats, leg: int) -> None:
    """A key that was mistyped, or that the game has given up, would look like a body that is stuck.

    The keys were right, left and right for `leg` frames each, since a script may keep the player in bounds.
    """
    if len(xs) < 3 * leg or np.ptp(xs) < _MOVED:
        return
    for key, side, way in ((launch.left, "left", -xs[-2 * leg : -leg]), (launch.right, "right", xs[-leg:])):
        if way[-1] - way.min() < _MOVED:
            raise GameError(f"the key {key} does not move the player {side}: name the keys again")


def _measure_pace(game: Game, level: Level) -> None:
    """Our model of the player walks and jumps as the game's does on a level floor."""
    assert level.character
    rate = game.copy.tick_rate
    to_and_fro = _on_level_floor(game, [Held(move, frames=rate) for move in (1, -1, 1)])
    _check_directions(game.launch, rows_of(to_and_fro)["soles"][:, 0], rate)
    inputs = Held(frames=rate // 4), Held(1, frames=rate), Held(1, True, rate)
    rows = rows_of(_on_level_floor(game, inputs))
    if game.launch.jump and len(rows) > 2 * rate and np.ptp(rows["soles"][rate:, 1]) < _MOVED:
        level.assume(f"The key {game.launch.jump} makes no jump on a level floor. Is it the jump key?")
    across, down = rows["velocity"].T
    found = {"speed": across.max(initial=0.0), "jump_speed": -down.min(initial=0.0)}
    if len(rising := np.diff(down)[(down[:-1] < 0) & (down[1:] < 0)]):
        found["gravity"] = np.median(rising) * rate
    # A script that sets its speed at once gains it in one frame.
    if np.count_nonzero(gains := np.diff(across[: rate + rate // 4]) > _MOVED) > 1:
        found["acceleration"] = np.median(np.diff(across)[: len(gains)][gains]) * rate
    if found.get("gravity", 0) > 0 and len(
        falling := np.diff(down)[(down[:-1] > 0) & (down[1:] > down[:-1])]
    ):
        found["fall_multiplier"] = np.median(falling) * rate / found["gravity"]
    if level.character.controller == Fact("godot4", FROM_THE_GAME):
        level.character.assumed.add("gravity_on_floor")  # The floor takes that velocity before we see it.
    facts = {name: Fact(float(f"{value:.4g}"), FROM_THE_GAME) for name, value in found.items() if value > 0}
    level.character.settings |= facts | {"frame_rate": Fact(float(rate), FROM_THE_GAME)}


def _baseline(game: Game) -> Baseline:
    rate = game.copy.tick_rate
    reply = _on_level_floor(game, (Held(frames=rate // 2), Held(0, True, rate)), detailed=True)
    return baseline_of(details_of(reply, rows_of(reply), game.copy), rate // 2, game)


def _on_level_floor(game: Game, inputs: Sequence[Held], *, detailed: bool = False) -> Json:
    corners = [(-_FLOOR, 0), (_FLOOR, 0), (_FLOOR, 99), (-_FLOOR, 99)]
    request = PLAY | {"at": (0, -0.1), "keys": held_keys(game.launch, inputs), "detailed": detailed}
    request |= {"bottom": _FLOOR, "flag": game.launch.flag, "replaces_level": True}
    request["ground"] = [{"points": corners, "closed": True, "one_way": False}]
    return ask(game, request | restart(game.without_platforms(), quiet=True)).reply
