"""What a node's script sets before its first frame. Scripts are read, and never run."""

import re
from collections import ChainMap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from probe_studio.common.errors import SceneError
from probe_studio.importers.godot.arithmetic import BUILT_IN, is_number, value_of
from probe_studio.importers.godot.project import Project, ScriptText
from probe_studio.importers.godot.properties import LARGEST, Properties, Resource, Value
from probe_studio.importers.godot.statements import (
    Statement,
    snake_case,
    statements_of_csharp,
    statements_of_gdscript,
    without_comments,
)
from probe_studio.importers.godot.syntax import Call
from probe_studio.scene.vector import Vec2

_DECLARATIONS = ("const", "var", "onready")
_EXTENDS = re.compile(r'^(?:class_name\s+\w+\s+)?extends\s+(?:["\'](.+?)["\']|(\w+))', re.MULTILINE)
_CSHARP_BASE = re.compile(r"^[\w \t]*\bclass\s+\w+\s*:\s*(?:\w+\.)*(\w+)", re.MULTILINE)
_ENGINE_CLASS = re.compile(r"(Character|Kinematic|Rigid|Physics)Body2D|CollisionObject2D|Node(2D)?|Resource")
_MOST_BASES = 8
_BIT_SETTERS = {"collision_mask_value": 1, "collision_mask_bit": 0}  # The number of the lowest bit.
_BITS = 32


@dataclass
class GDScript:
    """A node's properties and its script's variables, once it is ready."""

    name: str = ""  # Empty if there is no script that can be read.
    values: dict[str, Any] = field(default_factory=dict)  # None stands for one that is not known.
    files: dict[str, str] = field(default_factory=dict)  # Where each was last given its value.
    changing: set[str] = field(default_factory=set)  # Variables that are set later, or in unknown ways.
    statements: list[Statement] = field(default_factory=list)  # The statements inside functions.
    code: str = ""  # The text of the script and its bases, in snake case and with no comments.

    def source(self, name: str) -> str:
        return f"{name} in {self.files[name]}"


def read_script(properties: Properties, project: Project, engine: Mapping[str, Any]) -> GDScript:
    """`engine` has the engine's own functions and defaults, by name."""
    script = _read(properties, project, engine)
    # A resource of the game's own, such as `stats`, gives names such as `stats.speed`.
    for name in [name for name in script.files if name in properties and name != "script"]:
        if _is_resource(properties[name]):
            try:
                found = project.resource(properties[name], "resource")
            except SceneError:
                continue  # The level does not depend on it, and the report says what stayed a default.
            if isinstance(found, Resource) and found.properties.given("script"):
                inner = _read(found.properties, project, engine)
                script.values |= {f"{name}.{key}": value for key, value in inner.values.items()}
                script.files |= {f"{name}.{key}": file for key, file in inner.files.items()}
    return script


def _read(properties: Properties, project: Project, engine: Mapping[str, Any]) -> GDScript:
    sources = list(_with_bases(project.script(properties.given("script")), project))
    script = GDScript(sources[0].name if sources else "")
    script.code = "\n".join(snake_case(without_comments(each.text, each.name)) for each in sources)
    names = ChainMap(script.values, dict(engine), BUILT_IN)
    functions = _functions(sources, project)
    members = functions.pop("")
    types: dict[str, str] = {}

    def assign(statement: Statement, file: str, scope: ChainMap[str, Any]) -> None:
        name, value = _assigned(statement, scope)
        if is_number(value) and types.get(name) in ("int", "float"):
            value = BUILT_IN[types[name]](value)
        if value is None and statement.kind not in _DECLARATIONS:
            script.changing.add(name)
        else:
            script.values[name], script.files[name] = value, file

    def declare(kind: str) -> None:
        for statement, file in members:
            project.level.work()
            if statement.kind == kind:
                types[statement.name] = statement.type
                assign(statement, file, names)

    def call(function: str) -> None:
        scope = names.new_child()
        for statement, file in functions.pop(function, []):
            project.level.work()
            if statement.kind in _DECLARATIONS:
                scope[statement.name] = value_of(statement.value, scope)
            elif statement.name in scope.maps[0]:
                scope[statement.name] = None
            elif statement.always:
                assign(statement, file, scope)
            else:
                script.changing.add(_target(statement))

    # Values are read in Godot's order. A constant may use one that comes later, so those are read twice.
    for kind in ("const", "const", "var"):
        declare(kind)
    call("_init")
    for key, saved in properties.items():
        name = snake_case(key) if script.name.endswith(".cs") else key
        script.values[name], script.files[name] = _saved(saved, script.values.get(name)), saved.file.path.name
    call("_enter_tree")
    declare("onready")
    call("_ready")
    script.statements = [statement for each in functions.values() for statement, _ in each]
    script.changing |= {_target(each) for each in script.statements if each.kind not in _DECLARATIONS}
    return script


def _with_bases(source: ScriptText | None, project: Project) -> Iterator[ScriptText]:
    for _ in range(_MOST_BASES):
        if source is None:
            return
        yield source
        source = _base_of(source, project)


def _base_of(source: ScriptText, project: Project) -> ScriptText | None:
    is_csharp = source.name.endswith(".cs")
    named = (_CSHARP_BASE if is_csharp else _EXTENDS).search(source.text)
    if not named or _ENGINE_CLASS.fullmatch(name := named[1] or named[2]):
        return None
    base = None
    if not is_csharp:
        base = project.script_at(name, source) if named[1] else project.script_of_class(name)
    if base is None:
        project.level.assume(f"{source.name} extends {name}, which was not read, so settings may be missing.")
    return base


def _functions(sources: list[ScriptText], project: Project) -> dict[str, list[tuple[Statement, str]]]:
    """Each function's statements and their files. A function replaces its base's, unless it calls that."""
    functions: dict[str, list[tuple[Statement, str]]] = {"": []}
    for source in reversed(sources):
        inherited = dict(functions)
        read = statements_of_csharp if source.name.endswith(".cs") else statements_of_gdscript
        for statement in read(source.text):
            project.level.work()
            if statement is None:
                continue
            if statement.kind == "func":
                functions[statement.name] = []
            elif statement.kind == "super":
                functions.setdefault(statement.function, []).extend(inherited.pop(statement.function, []))
            else:
                functions.setdefault(statement.function, []).append((statement, source.name))
    return functions


def _target(statement: Statement) -> str:
    return "collision_mask" if statement.name in _BIT_SETTERS else statement.name


def _assigned(statement: Statement, names: Mapping[str, Any]) -> tuple[str, Any]:
    name, expression = statement.name, statement.value
    if name in _BIT_SETTERS:
        number, _, wanted = (value_of(part, names) for part in expression.partition(","))
        mask = names.get("collision_mask")
        if type(number) is not int or type(wanted) is not bool or type(mask) is not int:
            return "collision_mask", None
        bit = 1 << (number - _BIT_SETTERS[name]) % _BITS
        return "collision_mask", mask | bit if wanted else mask & ~bit
    if statement.kind and statement.kind not in _DECLARATIONS:
        expression = f"{name} {statement.kind} ({expression})"
    return name, value_of(expression, names)


def _saved(saved: Value, declared: object) -> Any:
    """The parser reads every number as a float, but whole numbers divide in their own way."""
    raw = saved.raw
    if isinstance(raw, Call) and raw.name == "Vector2" and raw.numbers is not None and len(raw.numbers) == 2:
        return Vec2(*raw.numbers.tolist())
    if isinstance(raw, float) and abs(raw) < LARGEST:
        return int(raw) if raw.is_integer() and (type(declared) is int or "collision_" in saved.key) else raw
    return raw if isinstance(raw, bool) else None


def _is_resource(saved: Value) -> bool:
    match saved.raw:
        case Call("SubResource", [str(identifier)]):
            return identifier in saved.file.internal
        case Call("ExtResource", [str(identifier)]):
            return (
                identifier in saved.file.external
                and saved.file.external[identifier].text("type") == "Resource"
            )
    return False
