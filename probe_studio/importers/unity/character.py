"""The player's character, from its components and the project's settings. Scripts are never run."""

import re
from collections import Counter
from contextlib import suppress

import numpy as np
import shapely

from probe_studio.common.errors import SceneError
from probe_studio.common.words import first_few
from probe_studio.importers.character import Character, Fact
from probe_studio.importers.level import Level
from probe_studio.importers.scripts.tree import Literal, Method
from probe_studio.importers.unity.body import fit_shape, outline_of
from probe_studio.importers.unity.check import ground_check_of
from probe_studio.importers.unity.contacts import (
    Material,
    filter_of,
    friction_between,
    material_of,
    matrix_of,
    meet,
)
from probe_studio.importers.unity.documents import SCRIPT, Record
from probe_studio.importers.unity.game import Game
from probe_studio.importers.unity.gate import Gate, Step
from probe_studio.importers.unity.ground import DYNAMIC, GroundCollider, type_of
from probe_studio.importers.unity.movement import DRIVE, Movement, movement_of
from probe_studio.importers.unity.player import PlayerObject
from probe_studio.importers.unity.project import TIME_STEP, Project, gravity_of, time_step_of
from probe_studio.importers.unity.queries import UnreadableError
from probe_studio.importers.unity.serialized import saved_fields
from probe_studio.scene.vector import Vec2

_FROZEN_ROTATION = 4  # A bit of m_Constraints.
_DECORATION = re.compile(r"^m_|k__BackingField$|[_<>]")
_SPEED = re.compile(r"(player|max)?(move|movement|moving|run|running|walk|walking|horizontal|ground)?speed")
_JUMP = re.compile(
    r"(player|max|initial)?jump(ing)?(takeoff)?(speed|velocity|force|power|strength|impulse|height)"
)
# Units a second. A number outside these is likelier a force, or multiplied by the time step.
_LIKELY_SPEEDS = {"speed": (0.5, 25.0), "jump_speed": (1.0, 40.0)}


def character_of(
    player: PlayerObject, ground: list[GroundCollider], axis: str, project: Project
) -> Character:
    said = len(project.level.assumed)
    character = _character_of(player, ground, axis, project)
    character.warnings = project.level.assumed[said:]
    return character


def _character_of(
    player: PlayerObject, ground: list[GroundCollider], axis: str, project: Project
) -> Character:
    level, name = project.level, player.node.name
    player = _with_ground_colliders_only(player, ground, project)
    character = Character(name)
    outlines = [outline_of(node, collider, axis, level) for node, collider in player.colliders]
    fit_shape(character, player, outlines, axis)
    if not player.is_2d:
        character.casts = Fact("3d", "")
        level.assume(f"{name} moves by Unity's 3D physics, which no controller here follows.")
        if player.node.component("CharacterController"):
            level.assume("The Character Controller's skin width is not in the body's size.")
        return character
    axes = player.node.pose.linear[:2, :2].round(6)
    if axes.diagonal().all() and not (axes[0, 1] or axes[1, 0]):
        character.scale = Vec2(*axes.diagonal().tolist())
    physics = project.settings("Physics2DSettings")
    rule = next(
        (
            each
            for each in ("m_QueriesStartInColliders", "m_RaycastsStartInColliders")
            if each in physics.fields
        ),
        "",
    )
    source = rule and f"Queries Start In Colliders in {physics.place}"
    character.casts = Fact("2d" if physics.flag(rule, True) else "3d", source)
    gate = _gate(character, player)
    for each in gate.game.settings_changed("queriesStartInColliders") if gate else ():
        if isinstance(each.value, Literal):
            character.casts = Fact("2d" if each.value.value else "3d", f"the script at {each.at}")
            if not each.value.value:  # One that turns it off for its queries may turn it back on afterwards.
                break
    sensors = _read_check(character, gate, ground, level)
    body = player.node.component("Rigidbody2D")
    if body is None or type_of(body) != DYNAMIC:
        level.assume(
            f"{name} has no dynamic body, so its own script moves it, and may use layer masks of its own. "
            "No controller here follows that script."
        )
        return character
    character.controller = Fact("rigidbody", f"the dynamic Rigidbody2D of {name}")
    lowest = min(range(len(outlines)), key=lambda index: shapely.bounds(outlines[index])[1])
    material = material_of(*player.colliders[lowest], player.project)
    layers = Counter(each.node.layer for each in ground)
    by_layer = {each.node.layer: each.node for each in ground}
    typical = [by_layer[layer] for layer, _ in layers.most_common()]
    character.assumed |= {"kept_flag"} if any(map(_is_never_undone, sensors)) else set()
    read = Movement(assumed=DRIVE | {"jump_speed", "fall_multiplier"})
    if gate:  # If its scripts cannot be followed, they may as well hold it on a slope.
        read.assumed.add("slope_handling")
    with suppress(UnreadableError):
        read = movement_of(gate, sensors, typical) if gate and time_step_of(player.project) > 0 else read
    settings = {
        "gravity": read.facts.get("gravity") or _gravity(name, body, project),
        "frame_rate": _frame_rate(project),
        "friction": _friction(material, ground, character.assumed, project),
        "speed": read.facts.get("speed") or _by_name("speed", _SPEED, player, body),
        "jump_speed": read.facts.get("jump_speed") or _by_name("jump_speed", _JUMP, player, body),
    }
    character.settings = {name: fact for name, fact in settings.items() if fact} | read.facts
    character.assumed |= read.assumed | (settings.keys() - character.settings.keys())
    widest = max(range(len(outlines)), key=lambda index: np.ptp(shapely.bounds(outlines[index])[::2]))
    _note_sides(character, material_of(*player.colliders[widest], player.project), material, level)
    for sentence in read.warnings:
        level.assume(sentence)
    if "acceleration" in read.assumed - read.facts.keys() and "speed" not in read.facts:
        level.assume(f"No script plainly sets the velocity of {name} from a key. Here it is set at once.")
    if not int(body.number("m_Constraints", 0)) & _FROZEN_ROTATION and not body.flag("m_FixedAngle"):
        level.assume(f"The Rigidbody2D of {name} is saved free to turn. Here its rotation is frozen.")
    if drag := read.drag or body.number("m_LinearDamping", body.number("m_LinearDrag", 0)):
        level.assume(f"The Rigidbody2D of {name} has a linear drag of {drag:g}. Here it has none.")
        character.assumed |= {"speed", "jump_speed"}
    return character


def _is_never_undone(sensor: Step) -> bool:
    """With no callback for leaving the ground, the flag may stay set until the next jump."""
    name = sensor.node.name if isinstance(sensor.node, Method) else ""
    return bool(name) and re.sub("Enter|Stay", "Exit", name) not in sensor.instance.script.methods


def _note_sides(character: Character, sides: Material, feet: Material, level: Level) -> None:
    """Many players have a slippery collider that keeps them off walls, above feet that grip."""
    if sides.friction == feet.friction:
        return
    character.assumed.add("wall_handling")
    level.assume(
        f"The sides of {character.name} have a friction of {sides.friction:g}, and its feet of "
        f"{feet.friction:g}. Here the whole body has that of the feet."
    )
    if not sides.friction:
        character.settings["stops_at_walls"] = Fact(
            True, f"its sides, which have no friction ({sides.source})"
        )


def _gate(character: Character, player: PlayerObject) -> Gate | None:
    """None if the player has no script that can be found, or no body to measure from."""
    if not (character.size and character.offset):
        return None
    size: Vec2 = character.size.value
    soles = Vec2(*player.node.pose.position[:2].tolist()) + character.offset.value - (0.0, size.y / 2)
    game = Game(player, soles, size)
    return Gate(game) if game.own else None


def _read_check(
    character: Character, gate: Gate | None, ground: list[GroundCollider], level: Level
) -> list[Step]:
    """Gives the queries or the callbacks that it is made of."""
    try:
        if gate is None:
            raise UnreadableError("the player has no script in the project")
        nodes = [(each.composite or each).node for each in ground]
        check, sensors, doubts, triggers = ground_check_of(gate, nodes)
    except UnreadableError as error:
        level.assume(f"The import could not read the ground check: {error}.")
        return []
    character.ground_check, holder = check, sensors[0].instance.handle.node
    character.is_checked_by_child = bool(holder) and holder.indices != gate.game.player.node.indices
    if doubts:
        level.assume(f"The ground check at {check.file}:{check.line} is partly assumed: {'; '.join(doubts)}.")
    if triggers:
        level.assume(
            "In Unity the ground check also takes these triggers for ground, and the player can jump from "
            f"them: {first_few(triggers, 3)}. Here they are left out."
        )
    return sensors


def _with_ground_colliders_only(
    player: PlayerObject, ground: list[GroundCollider], project: Project
) -> PlayerObject:
    """A hit box on a layer of its own is no part of the body that walks."""
    matrix = matrix_of(project, player.is_2d)
    others = set()
    for each in ground:
        project.level.work()
        others.add(filter_of(*(each.composite or each)[:2]))
    walking = [
        each for each in player.colliders if any(meet(filter_of(*each), other, matrix) for other in others)
    ]
    return player._replace(colliders=walking or player.colliders)


def _gravity(name: str, body: Record, project: Project) -> Fact | None:
    physics, scale = project.settings("Physics2DSettings"), body.number("m_GravityScale", 1)
    is_set = "m_Gravity" in physics.fields
    across, up = gravity_of(project)
    if across:
        project.level.assume("The sideways part of the project's gravity is ignored.")
    if up * scale >= 0:
        project.level.assume(
            f"No gravity pulls {name} down as it is saved, so a script may. The gravity keeps its default."
        )
        return None
    world = f"the gravity in {physics.place}" if is_set else "Unity's default gravity"
    return Fact(round(-up * scale, 6), f"the Gravity Scale of {name}, {scale:g}, times {world}, {-up:g}")


def _frame_rate(project: Project) -> Fact:
    time, name, step = project.settings("TimeManager"), TIME_STEP, time_step_of(project)
    return Fact(round(1 / step, 3) if step else 0, f"{name} in {time.place}" if name in time.fields else "")


def _friction(own: Material, ground: list[GroundCollider], assumed: set[str], project: Project) -> Fact:
    materials = Counter[Material]()
    for each in ground:
        project.level.work()
        materials[material_of(*(each.composite or each)[:2], project)] += 1
    other = max(materials, key=materials.__getitem__, default=Material())
    friction = round(friction_between(own, other), 6)
    if len(every := {round(friction_between(own, each), 6) for each in materials}) > 1:
        assumed.add("friction")
        project.level.assume(
            f"The ground's materials give frictions from {min(every):g} to {max(every):g}. "
            f"Here all of it has that of the commonest, {friction:g}."
        )
    if not own.source and not other.source:
        return Fact(friction, "")
    player, floor = (f"{each.friction:g} ({each.source or 'the default'})" for each in (own, other))
    return Fact(friction, f"the player's {player} with the ground's {floor}")


def _by_name(setting: str, pattern: re.Pattern[str], player: PlayerObject, body: Record) -> Fact | None:
    """Only a lone field of a likely size is believed, since what its script does with it is unknown."""
    level, words = player.project.level, setting.replace("_", " ")
    fields = []
    for index, part in zip(player.node.indices[2:], player.node.components, strict=False):
        if part.record.kind == SCRIPT and part.record.flag("m_Enabled", True):
            with suppress(SceneError):
                saved = part.record._replace(fields=saved_fields(part, index, level))
                names = (
                    name for name in saved.fields if pattern.fullmatch(_DECORATION.sub("", name).lower())
                )
                fields += [(name, saved.number(name)) for name in names if saved.text(name)]
    if len(fields) == 1:
        (name, value), (least, most) = fields[0], _LIKELY_SPEEDS[setting]
        # An impulse is the velocity that it gives only to a mass of 1. A height is often either.
        is_velocity = name.lower().removesuffix(">k__backingfield").endswith(("speed", "velocity"))
        is_impulse = (
            "height" not in name.lower() and body.number("m_Mass", 1) == 1 and not body.flag("m_UseAutoMass")
        )
        if (is_velocity or is_impulse) and least <= value <= most:
            level.assume(f"{name} is taken to be the {words} in units a second. Its use was not read.")
            return Fact(value, f"{name} in a script of {player.node.name}")
    seen = ", ".join(f"{name} is {value:g}" for name, value in fields)
    level.assume(f"The {words} keeps its default: no field plainly gives it{f' ({seen})' * bool(seen)}.")
    return None
