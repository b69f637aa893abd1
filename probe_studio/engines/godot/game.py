"""A game that can be started, and asking the driver something about it."""

from collections.abc import Mapping
from typing import NamedTuple

from probe_studio.engines.godot.engine import Engine, Json, ScriptError, release, take
from probe_studio.engines.godot.executable import GameError, Godot
from probe_studio.engines.godot.launch import Launch
from probe_studio.engines.godot.platforms import Platform
from probe_studio.engines.godot.project_copy import ProjectCopy
from probe_studio.engines.godot.script_errors import VitalScripts, is_fatal

ENDLESS = 1e30  # JSON has no infinity.
# A request to play also needs "at" and "keys". resources/godot/playing.gd reads it.
PLAY: Json = {"do": "play", "wait": 0, "stop": None, "detailed": False, "bottom": ENDLESS, "flag": ""}
PLAY |= {"replaces_level": False, "ground": []}


class Game(NamedTuple):
    godot: Godot
    copy: ProjectCopy
    scene: str  # It begins with res:// or uid://.
    launch: Launch
    moving: tuple[str, ...] = ()  # The keys of bodies that move by themselves, and are no part of the level.
    vital_scripts: VitalScripts = VitalScripts()
    platforms: tuple[Platform, ...] = ()

    @property
    def scene_name(self) -> str:
        """Only project.godot names a scene by an id, which means nothing to a reader."""
        return "the main scene" if self.scene.startswith("uid://") else self.scene

    def without_platforms(self) -> "Game":
        return self._replace(moving=(*self.moving, *(each.key for each in self.platforms)), platforms=())


class Answer(NamedTuple):
    reply: Json
    errors: list[ScriptError]  # They are of scripts that neither move the player nor build the level.


def restart(game: Game, changes: Mapping[str, object] | None = None, *, quiet: bool = False) -> Json:
    """The part of a request that starts the game again. `quiet` takes out hazards and enemies."""
    launch = game.launch.described()
    start = {"scene": game.scene, "prelude": launch["prelude"], "player": launch["player"]}
    start |= {"keys": game.launch.keys, "platforms": [each.key for each in game.platforms]}
    return {
        "restart": start
        | {"quiet": quiet, "moving": game.moving, "settings": {}, "sources": {}, **(changes or {})}
    }


def ask(game: Game, request: Json, *, fresh: bool = False) -> Answer:
    """A `fresh` engine has run nothing before, and runs nothing afterwards."""
    engine = (Engine if fresh else take)(game.godot, game.copy)
    try:
        return ask_engine(engine, game, request)
    finally:
        if fresh:
            engine.close()
        release(engine)


def ask_engine(engine: Engine, game: Game, request: Json) -> Answer:
    """Raises GameError. After an error a script stops for that frame, so its body would only look stuck."""
    reply, errors = engine.ask(request)
    problem = reply.get("problem")
    for error in errors:
        if problem or is_fatal(error, game.vital_scripts, game.copy):
            engine.close()  # A script that does not compile says so only once in a process.
            raise script_error(error)
    if problem:
        raise GameError(_problem_text(game, problem, reply))
    return Answer(reply, errors)


def script_error(error: ScriptError) -> GameError:
    return GameError(f"the game has a script error in {error.text}. Mend that, and run it again")


def _problem_text(game: Game, problem: str, reply: Json) -> str:
    launch, (kind, _, key) = game.launch, problem.partition(" ")
    if kind == "key" and key.startswith("action:"):
        return f"the game's input map has no action {key.removeprefix('action:')!r}"
    if kind == "key":
        return f"Godot knows no key {key!r}: write it as the input map does, such as A, Left, Space or Enter"
    if kind == "overwritten":
        return f"the game sets {key} itself as it runs, so no other value of it can be tried"
    prelude = ", ".join(each.text for each in launch.prelude)
    return {
        "saves": f"Godot would keep the game's saves in {reply.get('folder')}, so the game was not run",
        "scene": f"Godot cannot load {game.scene_name}: open it in the editor to see what it lacks",
        "button": f"a button of the prelude is not on show: {prelude}",
        "player": f"there is no body at {launch.player} once the game has started: choose the player again",
        "flag": f"the player has no value for the ground flag {launch.flag!r}",
    }[problem]
