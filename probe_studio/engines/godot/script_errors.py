"""Which errors of a game's scripts leave its player and its level whole. An error ends its function."""

import re
from itertools import takewhile
from typing import NamedTuple

from probe_studio.common.files import text_if_any
from probe_studio.engines.godot.engine import Json, ScriptError
from probe_studio.engines.godot.gdscript import blanked
from probe_studio.engines.godot.project_copy import ProjectCopy

_BUILDS_GROUND = re.compile(r"\bset_cell|StaticBody2D|Collision(?:Shape|Polygon)2D|\.polygon\b")
# This is a node of the scene, a signal, or a call of any function but an autoload's or the engine's.
_REACHES_SCENE = re.compile(
    r"[$%]\w|\bself\b|\b(?:emit|await|position|collision_\w+|disabled|enabled|process_mode|shape)\b"
    r"|(?<![\w.])(?!(?:print\w*|str|int|float|load|preload|if|and|or|not)\()[a-z_][\w.]*\("
)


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
        skipped = _rest_of_function(text_if_any(copy.original(file)), line)
        if file in vital.player or (file in vital.level and (not skipped or _REACHES_SCENE.search(skipped))):
            return True
    return False


def spoils_level(error: ScriptError, survey: Json, copy: ProjectCopy) -> bool:
    """For an error as the game starts. Any node's script may have been about to build ground."""
    sources = [(text_if_any(copy.original(file)), line) for file, line in error.places]
    if not (sources and error.message.startswith(("Parse Error", "Compile Error"))):
        return any(_BUILDS_GROUND.search(_rest_of_function(*each)) for each in sources)
    # A node has no script if that does not compile, so only its scene's file says whose it was.
    script = error.places[0][0].partition("::")[0]  # A built-in script goes by its scene.
    scenes = {file for node in survey["files"].values() for file, _ in node["scenes"]}
    return script in scenes or any(_names_script(each, script, copy) for each in scenes)


def _names_script(scene: str, script: str, copy: ProjectCopy) -> bool:
    """A scene that inherits has its base as the instance of its first node."""
    text = text_if_any(copy.original(scene))
    base = re.search(r'^\[node (?:[^\n]*instance=ExtResource\(("[^"]*")\))?', text, re.M)
    named = base and base[1] and re.search(rf' path="([^"]*)" id={re.escape(base[1])}', text)
    return f'"{script}"' in text or bool(named and _names_script(named[1], script, copy))


def _rest_of_function(source: str, line: int) -> str:
    """It is empty if the line cannot be read, as in a built-in script, or is in no function."""
    lines = blanked(source).split("\n")[line - 1 :]
    return "\n".join(takewhile(lambda each: not each[:1].strip(), lines)).strip()
