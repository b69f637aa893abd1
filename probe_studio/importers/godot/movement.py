"""A script's speed, jump and gravity, going by what it puts into `velocity`."""

import re
from collections import ChainMap, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from probe_studio.importers.character import Fact
from probe_studio.importers.godot.arithmetic import BUILT_IN, is_number, value_of
from probe_studio.importers.godot.scripts import GDScript
from probe_studio.importers.godot.statements import Statement, snake_case
from probe_studio.importers.level import Level
from probe_studio.scene.vector import ORIGIN, Vec2

_NAME = re.compile(r"[A-Za-z_][\w.]*")
_DIRECTION = re.compile(r"_?(\w+_)?(dir|direction|input|axis|horizontal)(_\w+)?")
_SPECIAL_MOVES = re.compile(
    r"(?<![a-z])(dash|wall|knock|double|second|air|sprint|crouch|climb|ladder|swim|water|bounce|roll|hurt"
    r"|damage|hit|die|death|spring|boost|pound|glide|dodge|attack|cut|min_|short|releas|super|fast)"
)
_USUAL_NAMES = {
    "speed": re.compile(r"(max_|base_)?((move|movement|walk|run|player)_)?(max_)?speed"),
    "jump_speed": re.compile(r"jump_(velocity|speed|force|power|strength|impulse)"),
    "gravity": re.compile(r"gravity"),
}
_INPUT: dict[str, Any] = {"Input.get_axis": lambda *_: 1.0, "Input.get_vector": lambda *_: Vec2(1.0, 0.0)}
# Across, what counts is the speed that is reached in the end.
_ACROSS: dict[str, Any] = {
    "velocity": None,
    **dict.fromkeys(("move_toward", "lerp", "lerpf"), lambda _, target, __: target),
    **dict.fromkeys(("clamp", "clampf"), lambda _, __, most: most),
    **dict.fromkeys(("min", "minf"), lambda *both: next(filter(is_number, both), None)),
}
# Down, it is one frame's gain from rest.
_DOWN: dict[str, Any] = {
    "velocity": ORIGIN,
    "move_toward": lambda _, target, step: step if target != 0 else 0,
    **dict.fromkeys(("clamp", "clampf"), lambda value, *_: value),
}
_GRADUAL = re.compile(r"velocity\.x")
_IN_THE_AIR = re.compile(
    r"^((el)?if[ (]*(not |!) *|else if[ (]*)is_on_floor\(\) *\)?( *:|$| velocity)", re.MULTILINE
)
_ACROSS_SETTINGS = {"speed", "acceleration"}
_DOWN_SETTINGS = {"gravity", "gravity_on_floor", "fall_multiplier"}
_UNKNOWN = "unknown"  # In place of a setting, it marks a change to the velocity that cannot be worked out.


class _Use(NamedTuple):
    setting: str
    value: float
    statement: Statement
    inputs: list[str]  # The constants and variables that its value depends on.


class Movement(NamedTuple):
    facts: dict[str, Fact]
    assumed: set[str]  # The settings that the script leaves in doubt, whether or not they have a fact.


def movement_of(script: GDScript, engine: Mapping[str, Any], rate: float, level: Level) -> Movement:
    uses, facts = defaultdict(list), {}
    for use in _uses(script, engine, rate, level):
        if not is_special_move(use.statement):
            uses[use.setting].append(use)
    assumed = _ACROSS_SETTINGS | _DOWN_SETTINGS | {"jump_speed"}
    for setting in _USUAL_NAMES:
        found = uses[setting]
        found = [use for use in found if "walk" in use.statement.value.lower()] or found
        values, name = {use.value for use in found}, _by_name(setting, script)
        named = name and abs(script.values[name])
        if len(values) == 1:
            facts[setting] = Fact(found[0].value, _source(found[0], script))
            assumed.remove(setting)
        elif name and not found:
            facts[setting] = Fact(named, f"{script.source(name)}, going by its name alone")
        elif name and named in values:
            facts[setting] = Fact(named, script.source(name))
            level.assume(
                f"{script.name} at times uses another value in place of {name}, which is not followed."
            )
    if any(_GRADUAL.search(use.statement.value) for use in uses["speed"]):
        level.assume(f"{script.name} gains speed gradually, but here the body has it at once.")
    elif uses["speed"]:
        assumed.remove("acceleration")
    if "gravity" not in assumed:
        pulls = [use.statement for use in uses["gravity"]]
        if _pulls_on_the_floor(pulls, script):
            facts["gravity_on_floor"] = Fact(True, f"{pulls[0].function} in {script.name}")
        if "gravity_on_floor" in facts or all(_IN_THE_AIR.search(each.guard) for each in pulls):
            assumed.remove("gravity_on_floor")
        # A second pull of the same size, or one that depends on the way it goes, makes a fall faster.
        if len(pulls) == 1 and "velocity.y" not in pulls[0].guard.partition(pulls[0].name + " +")[0]:
            assumed.remove("fall_multiplier")
    for name in (use.statement.name for use in uses[_UNKNOWN]):
        assumed |= _ACROSS_SETTINGS if name != "velocity.y" else set()
        assumed |= _DOWN_SETTINGS if name != "velocity.x" else set()
    return Movement(facts, assumed)


def is_special_move(statement: Statement) -> bool:
    """Is it part of a dash, a knock-back or the like, which plain walking and jumping never set off?"""
    named = _SPECIAL_MOVES.search(snake_case(f"{statement.function} {statement.value}"))
    return bool(named) or "released" in statement.guard


def _pulls_on_the_floor(pulls: list[Statement], script: GDScript) -> bool:
    is_undone = any(
        each.name == "velocity.y" and each.value.strip() in ("0", "0.0") for each in script.statements
    )
    in_every_frame = any(each.always and each.function == "_physics_process" for each in pulls)
    return in_every_frame and not is_undone and not re.search(r"\breturn\s*;?$", script.code, re.MULTILINE)


def _uses(script: GDScript, engine: Mapping[str, Any], rate: float, level: Level) -> Iterator[_Use]:
    steady = {name: None if name in script.changing else value for name, value in script.values.items()}
    own_functions = dict.fromkeys(each.function for each in script.statements)
    members = ChainMap[str, Any](own_functions, steady, dict(engine), _INPUT, BUILT_IN)
    scopes: dict[str, dict[str, Any]] = defaultdict(lambda: {"delta": 1 / rate, "_delta": 1 / rate})
    behind: dict[str, dict[str, list[str]]] = defaultdict(dict)  # The inputs of each local variable.
    for statement in script.statements:
        level.work()
        name, own = statement.name, scopes[statement.function]
        names, known = members.new_child(own), behind[statement.function]
        names = names.new_child(_held_directions(statement.value, names))
        if name == "velocity.x" and not statement.kind:
            names = names.new_child(_ACROSS)
            speed = value_of(statement.value, names)
            if is_number(speed) and speed:
                yield _Use("speed", _magnitude(speed), statement, _inputs(statement, names, known))
            elif not is_number(speed):
                yield _Use(_UNKNOWN, 0.0, statement, [])
        elif name in ("velocity", "velocity.y") and statement.kind in ("", "+", "-"):
            names = names.new_child(_DOWN)
            gain = value_of(f"{statement.kind}({statement.value})", names)
            gain = gain.y if isinstance(gain, Vec2) else gain
            adds = statement.kind or "velocity" in _NAME.findall(
                statement.value.replace("velocity.y", "velocity")
            )
            if is_number(gain) and gain > 0 and adds:
                yield _Use("gravity", _magnitude(gain * rate), statement, _inputs(statement, names, known))
            elif is_number(gain) and gain < 0 and not (adds and "delta" in statement.value):
                yield _Use("jump_speed", _magnitude(gain), statement, _inputs(statement, names, known))
            elif not is_number(gain) and (adds or name == "velocity"):
                yield _Use(_UNKNOWN, 0.0, statement, [])
        elif name in ("velocity", "velocity.x", "velocity.y") and statement.kind != "var":
            yield _Use(_UNKNOWN, 0.0, statement, [])
        elif statement.kind in ("var", "const"):
            known[name] = _inputs(statement, names, known)
            own[name] = value_of(statement.value, names)
        elif name in own:
            own[name] = None


def _inputs(statement: Statement, names: ChainMap[str, Any], known: dict[str, list[str]]) -> list[str]:
    """The names without which its value would differ. A local variable gives its own inputs."""
    value = value_of(statement.value, names)
    words = {word.removesuffix(".x").removesuffix(".y") for word in _NAME.findall(statement.value)}
    needed = [word for word in words if value_of(statement.value, names.new_child({word: None})) != value]
    return sorted({name for word in needed for name in known.get(word, [word])})


def _held_directions(expression: str, names: Mapping[str, Any]) -> dict[str, float]:
    """What is not known, and is named as the direction of the input, is taken to be held right."""
    words = (word for word in _NAME.findall(expression) if _DIRECTION.fullmatch(word.removesuffix(".x")))
    return {word: 1.0 for word in words if not value_of(word, names)}


def _magnitude(number: float) -> float:
    """The absolute value, without the error that a product with the frame's length leaves."""
    return abs(float(f"{number:.12g}"))


def _source(use: _Use, script: GDScript) -> str:
    names = [name for name in use.inputs if name in script.files and name not in script.changing]
    same = [
        name for name in names if is_number(script.values[name]) and abs(script.values[name]) == use.value
    ]
    if named := same[:1] or names:
        return ", ".join(map(script.source, named))
    return f"{use.statement.function} in {script.name}"


def _by_name(setting: str, script: GDScript) -> str | None:
    """For a script that leaves the moving to others, such as the states of a state machine."""
    names = [
        name
        for name, value in script.values.items()
        if is_number(value)
        and value
        and _USUAL_NAMES[setting].fullmatch(name.lower().split(".")[-1].strip("_"))
    ]
    names = [name for name in names if "walk" in name.lower()] or names
    return names[0] if len({abs(script.values[name]) for name in names}) == 1 else None
