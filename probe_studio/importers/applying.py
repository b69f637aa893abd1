"""Giving a scene the character that an importer found."""

import json
import math
from dataclasses import replace
from typing import Any

from probe_studio.common.errors import SceneError
from probe_studio.controllers.catalogue import CONTROLLERS
from probe_studio.importers.character import Character, Fact, ReportedFact
from probe_studio.importers.level import Level
from probe_studio.probes.game_probe import GAME_PROBE, check_text, place_text
from probe_studio.scene.body import Capsule
from probe_studio.scene.ground_check import GroundCheck
from probe_studio.scene.model import DEFAULT_PROBE, DEFAULT_STAND_ANGLE, Scene, with_angles
from probe_studio.scene.schema import GROUND_CHECK
from probe_studio.scene.units import Units
from probe_studio.scene.vector import ORIGIN, Vec2

_FLOOR_ANGLE_SLOP = math.degrees(0.01)  # Godot adds this to floor_max_angle.
_DECIMALS = 12  # Of a metre.


def with_character(scene: Scene, character: Character, level: Level) -> Scene:
    """What is out of range keeps its default. The level's report is told what came from where."""
    said = len(level.assumed)
    scene = _with_body(scene, character, level)
    if character.casts:
        scene = replace(scene, casts=character.casts.value)
        level.facts.append(ReportedFact("casts", scene.casts, scene.casts, character.casts.source))
    builtin_probe = ""
    if character.controller:
        name, source = character.controller
        level.facts.append(ReportedFact("controller", name, name, source))
        scene = _with_settings(replace(scene, controller=name), character, level)
        builtin_probe = CONTROLLERS[name].builtin_probe
    else:
        level.assume("No controller was found, so Play moves the body by our own settings.")
    character.warnings += level.assumed[said:]
    character.assumed |= {"body"} if scene.capsule.size is None else set()
    character.assumed |= set() if scene.controller else {"controller"}
    scene = replace(scene, probe=builtin_probe or ("box-cast" if scene.capsule.is_box else DEFAULT_PROBE))
    scene = scene if builtin_probe else _with_ground_check(scene, character, level)
    if (angle := floor_angle(scene)) != DEFAULT_STAND_ANGLE:
        level.assume(f"Faces of up to {angle:.4g}° are ground: floor_max_angle, and Godot's extra 0.01 rad.")
        scene = replace(scene, colliders=with_angles(scene.colliders, stand_angle=angle, slope_limit=angle))
    return scene


def floor_angle(scene: Scene) -> float:
    """The stand angle and the slope limit that suit the scene's controller."""
    controller = CONTROLLERS.get(scene.controller)
    if not (controller and controller.uses_move_and_slide):
        return DEFAULT_STAND_ANGLE
    angle = controller.settings_in(scene)["floor_max_angle"]
    return min(round(angle + _FLOOR_ANGLE_SLOP, 6), 180.0)


def origin_of(character: Character, units: Units) -> Vec2:
    """From the soles to the player's own origin, in metres with y up."""
    centre = units.world_from_game(character.offset.value) if character.offset else ORIGIN
    height = character.size.value[1] / units.pixels_per_metre if character.size else 0.0
    origin = Vec2(round(0.0 - centre.x, _DECIMALS), round(height / 2 - centre.y, _DECIMALS))
    return origin if math.isfinite(origin.length) else ORIGIN


def character_object(scene: Scene, character: Character) -> dict[str, Any]:
    """What is saved as `source.character`. It is in metres, and importing again compares with it."""
    size = scene.capsule.size
    return {
        "name": character.name,
        "shape": scene.capsule.shape,
        "size": size and list(size),
        "origin": list(origin_of(character, scene.units)),
        "controller": scene.controller,
        "probe": scene.probe,
        "casts": scene.casts,
        **({"ground_check": check_object(scene.ground_check)} if scene.probe == GAME_PROBE.name else {}),
        **({"scale": list(character.scale)} if character.scale else {}),
        **({"checked_by_child": True} if character.is_checked_by_child else {}),
        "settings": dict(CONTROLLERS[scene.controller].chosen_in(scene)) if scene.controller else {},
        "sources": {name: each.source for name, each in character.settings.items() if each.source},
        "assumed": sorted(character.assumed),
        "warnings": character.warnings,
    }


def check_object(check: GroundCheck) -> Any:
    """As it reads back from a file, so that a scene equals its saved copy."""
    return json.loads(json.dumps(GROUND_CHECK.write(check)))


def body_text(body: Capsule, units: Units) -> str:
    shape = "circle" if body.shape == "capsule" and body.width == body.height else body.shape
    width, height = (side * units.pixels_per_metre for side in (body.width, body.height))
    return f"{width:g} × {height:g} {units.symbol} {'stack of spheres' if shape == 'spheres' else shape}"


def _with_ground_check(scene: Scene, character: Character, level: Level) -> Scene:
    if character.ground_check is None:
        character.assumed.add("ground_check")
        level.assume(
            f"The game's ground check was not read, so {scene.probe} is a stand-in for it. "
            f"Give the game's own with “Set it…” in the Body tab, or with --probe {GAME_PROBE.name}:shape=…"
        )
        return scene
    check = character.ground_check.scaled(1 / scene.units.pixels_per_metre)
    character.assumed |= {"ground_check"} if check.assumed else set()
    source = " at ".join(filter(None, (check.call, place_text(check.file, check.line)))) or "the script"
    level.facts.append(
        ReportedFact("ground_check", check_object(check), check_text(check, scene.units), source)
    )
    return replace(scene, probe=GAME_PROBE.name, ground_check=check)


def _with_body(scene: Scene, character: Character, level: Level) -> Scene:
    if character.size is None:
        level.assume("The player's shape was not found, so the body is only our default.")
        return scene
    units, (shape, _) = scene.units, character.shape or Fact("box", "")
    width, height = character.size.value
    size = Vec2(width / units.pixels_per_metre, height / units.pixels_per_metre)
    try:
        body = Capsule(shape=shape, size=size)
    except SceneError as error:
        level.assume(f"The player's shape cannot be used, so the body is only our default: its {error}.")
        return scene
    level.facts.append(ReportedFact("size", list(size), body_text(body, units), character.size.source))
    origin = origin_of(character, units)
    x, y = units.game_from_world(origin)
    text = f"({x:zg}, {y:zg}) {units.symbol} from the soles"
    level.facts.append(
        ReportedFact("origin", list(origin), text, character.offset.source if character.offset else "")
    )
    return replace(scene, capsule=body)


def _with_settings(scene: Scene, character: Character, level: Level) -> Scene:
    controller, units, settings = CONTROLLERS[scene.controller], scene.units, {}
    for parameter in controller.parameters_in(units):
        value, source = parameter.default, ""
        if fact := character.settings.get(parameter.name):
            given = fact.value if parameter.scale(units) == 1 else fact.value / parameter.scale(units)
            if problem := parameter.problem_with(given, units):
                level.assume(
                    f"{problem}, so it keeps its default. It came from {fact.source or 'the engine'}."
                )
                character.assumed.add(parameter.name)
            else:
                value = settings[parameter.name] = parameter.usable(given)
                source = fact.source
        level.facts.append(ReportedFact(parameter.name, value, parameter.text(value, units), source))
    return controller.with_settings(scene, settings)
