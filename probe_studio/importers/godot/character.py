"""The player as a character: its body, its settings, and what it collides with."""

import math
import re
from typing import NamedTuple

from probe_studio.controllers.godot4 import CONTROLLER
from probe_studio.importers.character import Character, Fact
from probe_studio.importers.godot.body import BodyShape, body_of
from probe_studio.importers.godot.movement import movement_of
from probe_studio.importers.godot.placing import PlacedNode
from probe_studio.importers.godot.project import Project, stem_of
from probe_studio.importers.godot.scripts import GDScript, read_script
from probe_studio.importers.godot.settings import Settings
from probe_studio.importers.level import Level
from probe_studio.probes.godot4.settings import BODY_SETTINGS, SCRIPT_SETTINGS

_UP = (0, -1)
_FLOATING = 1
_IN_WORDS = {"speed": "speed", "jump_speed": "jump speed", "gravity": "gravity"}
_OWN_MOVES = re.compile(
    r"\b(move_and_collide|test_move|body_test_motion|translate|move_local_[xy]|apply_floor_snap)\s*\("
    r"|(?<![\w.])(self\.)?(global_)?(position(\.[xy])?\s*[-+]=|position\.y\s*=(?!=)|transform\s*=(?!=))"
)


class PlayerNode(NamedTuple):
    placed: PlacedNode
    body: BodyShape | None
    script: GDScript

    def meets(self, layer: int, mask: int) -> bool:
        """Godot 3 also stops a body at whatever has that body's layer in its own mask."""
        both_ways = self.placed.node.owner.godot3
        return bool(
            layer & self._bits("collision_mask") or (both_ways and mask & self._bits("collision_layer"))
        )

    def _bits(self, name: str) -> int:
        value = self.script.values.get(name)
        return value if isinstance(value, int) else 1


def player_of(placed: PlacedNode, project: Project, settings: Settings) -> PlayerNode:
    script = read_script(placed.node.properties, project, settings.for_scripts())
    return PlayerNode(placed, body_of(placed, project), script)


def character_of(player: PlayerNode, settings: Settings, level: Level) -> Character:
    placed, body, _ = player
    character = Character(placed.path)
    said = len(level.assumed)
    say = level.assume if level.options.character else lambda _: None
    if body is None:
        say(f"{placed.path} has no shape that can be read, so the body is not the game's.")
    else:
        source = ", ".join(_source_of_shape(each) for each in body.nodes)
        character.shape, character.size = Fact(body.shape, source), Fact(body.size, source)
        character.offset = Fact(body.offset, source)
        if not body.exact:
            what = "several shapes" if body.nodes[1:] else "a shape that is no upright box or capsule"
            size = f"{body.size.x:g} × {body.size.y:g} px"
            say(f"{placed.path} has {what}, so its body is the nearest {body.shape}, of {size}.")
            character.assumed.add("body")
        if body.has_ray:
            character.assumed.add("step_up")
            say(f"{placed.path} has a separation ray. The body reaches to its tip, but will not climb steps.")
    if why := _why_no_controller(player):
        say(f"{placed.path} {why}, so only its shape comes, and it does not move as it does in the game.")
    elif level.options.character:
        character.controller = Fact(CONTROLLER.name, f"{placed.path}, a CharacterBody2D")
        character.settings = _floor_settings(player.script, character.assumed, level)
        character.settings |= _script_settings(player, settings, character.assumed, level)
    character.warnings = level.assumed[said:]
    return character


def _source_of_shape(placed: PlacedNode) -> str:
    properties = placed.node.properties
    return f"{placed.name} in {(properties.given('shape') or properties['polygon']).file.path.name}"


def _why_no_controller(player: PlayerNode) -> str:
    node, values = player.placed.node, player.script.values
    if node.type != "CharacterBody2D":
        return f"is a {node.type}{' of Godot 3' * node.owner.godot3}"
    if values.get("motion_mode") == _FLOATING:
        return "is in floating mode"
    return "has an up_direction that is not up" if (values.get("up_direction") or _UP) != _UP else ""


def _floor_settings(script: GDScript, assumed: set[str], level: Level) -> dict[str, Fact]:
    facts = {}
    for setting in BODY_SETTINGS:
        name, value = setting.name, script.values.get(setting.name)
        facts[name] = Fact(setting.default, "")
        if isinstance(value, int | float):
            # Godot keeps an angle in radians, as a float32.
            value = round(math.degrees(value), 4) if setting.kind == "angle" else value
            facts[name] = Fact(type(setting.default)(value), script.source(name))
        if name in script.changing or (name in script.values and value is None):
            level.assume(f"{script.name or 'The scene'} also sets {name} in a way that is not followed here.")
            assumed.add(name)
    if _OWN_MOVES.search(script.code):
        level.assume(f"{script.name} also moves the body itself, and so may step up or keep to the floor.")
        assumed |= {"step_up", "floor_snap_length"}
    return facts


def _script_settings(
    player: PlayerNode, settings: Settings, assumed: set[str], level: Level
) -> dict[str, Fact]:
    script, project_gravity = player.script, settings.gravity
    facts = {each.name: Fact(each.default, "") for each in SCRIPT_SETTINGS if each.name in _IN_WORDS}
    facts |= {"gravity": project_gravity, "frame_rate": settings.tick_rate}
    found, in_doubt = movement_of(script, settings.for_scripts(), settings.tick_rate.value, level)
    assumed |= in_doubt
    if not script.name:
        stem = stem_of(player.placed.node.properties.given("script"))
        lack = f"'s script, {stem}, cannot be read" if stem else " has no script"
        level.assume(f"{player.placed.path}{lack}, so its speed and jump are those of Godot's usual script.")
    else:
        level.assume(f"Only numbers are read from {script.name}. The body moves by Godot's usual script.")
        for name in (name for name in _IN_WORDS if name not in found):
            kept = "project's" if facts[name].source else "default"
            level.assume(f"{script.name} gives no one plain {_IN_WORDS[name]}, so the {kept} is kept.")
    asks = project_gravity.source or any("get_gravity()" in each.value for each in script.statements)
    if asks and "gravity" in found and found["gravity"].value == project_gravity.value:
        del found["gravity"]
    if settings.gravity_direction != (0, 1):
        level.assume("The project's gravity vector is not (0, 1), but here gravity pulls straight down.")
    if settings.other_engine:
        level.assume(f"The project uses {settings.other_engine}, but this is Godot's own physics.")
    return facts | found
