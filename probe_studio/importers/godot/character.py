"""The player as a character: its body, its settings, and what it collides with."""

import math
from typing import NamedTuple

from probe_studio.controllers.godot4 import CONTROLLER
from probe_studio.importers.character import Character, Fact
from probe_studio.importers.godot.body import BodyShape, body_of
from probe_studio.importers.godot.movement import movement_of, source_of
from probe_studio.importers.godot.placing import PlacedNode
from probe_studio.importers.godot.project import Project, stem_of
from probe_studio.importers.godot.scripts import snake_case
from probe_studio.importers.godot.settings import Settings
from probe_studio.importers.godot.stepping import Stepper
from probe_studio.importers.level import Level
from probe_studio.importers.scripts.tree import Assign, Call, path_of
from probe_studio.probes.godot4.settings import BODY_SETTINGS, SCRIPT_SETTINGS

_UP = (0, -1)
_FLOATING = 1
_IN_WORDS = {"speed": "speed", "jump_speed": "jump speed", "gravity": "gravity"}
_OWN_MOVES = {"move_and_collide", "test_move", "body_test_motion", "translate", "apply_floor_snap"}
_OWN_MOVES |= {"move_local_x", "move_local_y"}


class PlayerNode(NamedTuple):
    placed: PlacedNode
    body: BodyShape | None
    game: Stepper

    def meets(self, layer: int, mask: int) -> bool:
        """Godot 3 also stops a body at whatever has that body's layer in its own mask."""
        both_ways = self.placed.node.owner.godot3
        return bool(
            layer & self._bits("collision_mask") or (both_ways and mask & self._bits("collision_layer"))
        )

    @property
    def changes_its_mask(self) -> bool:
        game, name = self.game, "collision_mask"
        return not game.at_start(name).sure or bool(game.scripts.changes_of_property(game.family, name))

    def _bits(self, name: str) -> int:
        value = self.game.at_start(name).number
        return 1 if value is None else int(value)


def player_of(placed: PlacedNode, project: Project, settings: Settings) -> PlayerNode:
    return PlayerNode(placed, body_of(placed, project), Stepper(placed, project, settings))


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
        character.settings = _floor_settings(player.game, character.assumed, level)
        character.settings |= _script_settings(player, settings, character.assumed, level)
    character.warnings = level.assumed[said:]
    return character


def _source_of_shape(placed: PlacedNode) -> str:
    properties = placed.node.properties
    return f"{placed.name} in {(properties.given('shape') or properties['polygon']).file.path.name}"


def _why_no_controller(player: PlayerNode) -> str:
    node, game = player.placed.node, player.game
    if node.type != "CharacterBody2D":
        return f"is a {node.type}{' of Godot 3' * node.owner.godot3}"
    if game.at_start("motion_mode").data == _FLOATING:
        return "is in floating mode"
    return "has an up_direction that is not up" if (game.at_start("up_direction").pair or _UP) != _UP else ""


def _floor_settings(game: Stepper, assumed: set[str], level: Level) -> dict[str, Fact]:
    facts = {}
    for note in game.scripts.notes_on(game.player.script):
        level.assume(note)
    for setting in BODY_SETTINGS:
        name, value = setting.name, game.at_start(setting.name)
        facts[name] = Fact(setting.default, "")
        if isinstance(value.data, int | float) and (
            value.sources or value.data != game.default_of(name).data
        ):
            # Godot keeps an angle in radians, as a float32.
            number = round(math.degrees(value.data), 4) if setting.kind == "angle" else value.data
            facts[name] = Fact(
                type(setting.default)(number), game.origin_of(name) or source_of(value) or game.name
            )
        if not value.sure or game.scripts.changes_of_property(game.family, name):
            level.assume(f"{game.name or 'The scene'} also sets {name} in a way that is not followed here.")
            assumed.add(name)
    if any(_moves_the_body(each) for each in game.player.script.sites):
        level.assume(f"{game.name} also moves the body itself, and so may step up or keep to the floor.")
        assumed |= {"step_up", "floor_snap_length"}
    return facts


def _moves_the_body(node: object) -> bool:
    """To put it back at its start is no such move."""
    if isinstance(node, Assign):
        name, *axis = (snake_case(each).removeprefix("global_") for each in path_of(node.target))
        return name == "transform" or (name == "position" and bool(node.operator or axis == ["y"]))
    return isinstance(node, Call) and snake_case(node.name) in _OWN_MOVES


def _script_settings(
    player: PlayerNode, settings: Settings, assumed: set[str], level: Level
) -> dict[str, Fact]:
    game, project_gravity = player.game, settings.gravity
    facts = {each.name: Fact(each.default, "") for each in SCRIPT_SETTINGS if each.name in _IN_WORDS}
    facts |= {"gravity": project_gravity, "frame_rate": settings.tick_rate}
    found, in_doubt, notes = movement_of(game)
    assumed |= in_doubt
    if not (game.name or found):
        stem = stem_of(player.placed.node.properties.given("script"))
        lack = f"'s script, {stem}, cannot be read" if stem else " has no script"
        level.assume(f"{player.placed.path}{lack}, so its speed and jump are those of Godot's usual script.")
    else:
        script = game.name or f"The scripts of {player.placed.path}"
        level.assume(f"Only numbers are read from {script}. The body moves by Godot's usual script.")
        for name in (name for name in _IN_WORDS if name not in found):
            kept = "project's" if facts[name].source else "default"
            level.assume(f"{script} gives no one plain {_IN_WORDS[name]}, so the {kept} is kept.")
        for note in notes:
            level.assume(f"{script} {note}.")
    if settings.gravity_direction != (0, 1):
        level.assume("The project's gravity vector is not (0, 1), but here gravity pulls straight down.")
    if settings.other_engine:
        level.assume(f"The project uses {settings.other_engine}, but this is Godot's own physics.")
    return facts | found
