"""Which errors of a game's scripts leave its player and its level whole. An error ends its function."""

from typing import NamedTuple

from probe_studio.engines.godot.definitions import GameFiles, script_text
from probe_studio.engines.godot.engine import Json, ScriptError
from probe_studio.engines.godot.gdscript import whole_file
from probe_studio.engines.godot.project_copy import ProjectCopy
from probe_studio.importers.godot.doubts import builds_ground
from probe_studio.importers.scripts.tree import Call, Exit, Member, Name, Node, path_of

_OF_GROUND = {"StaticBody2D", "CollisionShape2D", "CollisionPolygon2D", "polygon"}
_OF_THE_SCENE = {"self", "emit", "position", "disabled", "enabled", "process_mode", "shape"}
_HARMLESS = {"str", "int", "float", "load", "preload"}


class VitalScripts(NamedTuple):
    player: frozenset[str] = frozenset()
    level: frozenset[str] = frozenset()  # They are of the nodes that the player is inside.


def vital_scripts(survey: Json, player: str) -> VitalScripts:
    owned = [(node, script) for node, each in survey["files"].items() for script in each["scripts"]]
    owned += [(each["node"], each["script"]) for each in survey["values"]]
    own = frozenset(script for node, script in owned if script and f"{node}/".startswith(f"{player}/"))
    return VitalScripts(own, frozenset(script for _, script in owned if script) - own)


def is_fatal(error: ScriptError, vital: VitalScripts, copy: ProjectCopy) -> bool:
    """The player's own errors always are, and the level's unless what they cut off leaves the scene alone."""
    for file, line in error.places:
        skipped = _rest_of_function(copy, file, line)
        if file in vital.player or (
            file in vital.level and (not skipped or any(map(_reaches_scene, skipped)))
        ):
            return True
    return False


def spoils_level(error: ScriptError, survey: Json, copy: ProjectCopy) -> bool:
    """For an error as the game starts. Any node's script may have been about to build ground."""
    if not (error.places and error.message.startswith(("Parse Error", "Compile Error"))):
        skipped = (each for place in error.places for each in _rest_of_function(copy, *place))
        return any(builds_ground(each) or getattr(each, "name", "") in _OF_GROUND for each in skipped)
    # A node has no script if that does not compile, so only its scene's file says whose it was.
    script = error.places[0][0].partition("::")[0]  # A built-in script goes by its scene.
    scenes = {file for node in survey["files"].values() for file, _ in node["scenes"]}
    files = GameFiles(copy)
    return script in scenes or any(files.names_script(each, script) for each in scenes)


def _reaches_scene(node: Node) -> bool:
    """A node of the scene does, a signal, and a call of any function but an autoload's or the engine's."""
    if isinstance(node, Call):
        first = path_of(node)[0].removesuffix("()")
        is_harmless = first[:1].isupper() or first in _HARMLESS or first.startswith("print")
        return node.name in _OF_THE_SCENE or not is_harmless
    if isinstance(node, Name | Member):
        return node.name in _OF_THE_SCENE or node.name.startswith("collision_") or getattr(node, "own", False)
    return isinstance(node, Exit) and node.kind == "wait"


def _rest_of_function(copy: ProjectCopy, file: str, line: int) -> list[Node]:
    """The list is empty if the line cannot be read, as in a built-in script, or is in no function."""
    sites = whole_file(script_text(copy, file) if file.endswith(".gd") else "").sites
    method = next((site.method for each, site in sites.items() if each.at.line == line), None)
    return [each for each, site in sites.items() if method and site.method is method and each.at.line >= line]
