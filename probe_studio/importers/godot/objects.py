"""What a Godot project's files tell its scripts: nodes, saved values, resources, autoloads and settings."""

import math
import re
from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from probe_studio.common.errors import SceneError
from probe_studio.importers.godot.placing import PlacedNode, node_at, subtree
from probe_studio.importers.godot.project import Project, ScriptText
from probe_studio.importers.godot.properties import LARGEST, File, Properties, Property, Resource
from probe_studio.importers.godot.scripts import NO_SCRIPT, Scripts, snake_case
from probe_studio.importers.godot.settings import GRAVITY, GRAVITY_VECTOR, TICK_RATE, Settings
from probe_studio.importers.godot.syntax import Constructor
from probe_studio.importers.scripts.arithmetic import operate
from probe_studio.importers.scripts.containers import Container
from probe_studio.importers.scripts.engine import Engine, Instance
from probe_studio.importers.scripts.evaluator import Evaluator
from probe_studio.importers.scripts.script import Script
from probe_studio.importers.scripts.tree import NOWHERE, Call, Field, Place
from probe_studio.importers.scripts.values import NULL, Doubt, Source, Symbol, Value, derived, given, vector
from probe_studio.probes.godot4.settings import BODY_SETTINGS

_DEFAULTS: dict[str, Value] = {
    **{
        each.name: Value(math.radians(each.default) if each.kind == "angle" else each.default)
        for each in BODY_SETTINGS
    },
    **dict.fromkeys(("collision_mask", "collision_layer"), Value(1)),
    "up_direction": vector(0, -1),
    "velocity": vector(0, 0),
    "motion_mode": Value(0),
    "MOTION_MODE_GROUNDED": Value(0),
    "MOTION_MODE_FLOATING": Value(1),
    "PLATFORM_ON_LEAVE_ADD_VELOCITY": Value(0),
    "PLATFORM_ON_LEAVE_ADD_UPWARD_VELOCITY": Value(1),
    "PLATFORM_ON_LEAVE_DO_NOTHING": Value(2),
    "wait_time": Value(1.0),
    "one_shot": Value(False),
}
_BIT_SETTERS = {  # Each has its property, and the number of the lowest bit.
    f"set_collision_{kind}_{ending}": (f"collision_{kind}", lowest)
    for kind in ("mask", "layer")
    for ending, lowest in (("value", 1), ("bit", 0))
}
_BITS = 32
_OBJECT = re.compile(r"(?!Transform)\w+2D|Node|Timer|Tween|Resource|")  # A variable with no type is null too.
_MOST_MADE = 200


class Made(NamedTuple):
    """The handle of an object that is no node of the level."""

    type: str
    properties: Properties


class Objects(Engine):
    """An `Instance` for each node and resource, whether or not it has a script."""

    def __init__(self, player: PlacedNode, project: Project, settings: Settings) -> None:
        self.project, self.settings, self.scripts = project, settings, Scripts(project)
        self._instances: dict[Hashable, Instance] = {}
        self._made = 0
        self.player = self.node(player)
        self.family = [self.node(each) for each in subtree(player)]  # The player comes first.
        self.evaluator = Evaluator(self.player, self)

    def node(self, placed: PlacedNode) -> Instance:
        return self._instance(placed, placed.node.properties, placed)

    def _instance(self, key: Hashable, saved: Properties, handle: object) -> Instance:
        if key not in self._instances:
            script = self.scripts.of(self.project.script(saved.given("script")))
            self._instances[key] = Instance(script, handle)
        return self._instances[key]

    def default_of(self, name: str) -> Value:
        return _DEFAULTS.get(name, Value())

    def property_name(self, name: str) -> str:
        return snake_case(name)

    def saved(self, instance: Instance, field: Field) -> Value | None:
        if saved := _properties(instance).get(field.name):
            before = self.evaluator.held(instance, field.name) or Value()
            is_whole = type(before.data) is int
            return self._value(saved, instance, is_whole, field.at, is_node=field.type != "NodePath")
        return None

    def unset(self, instance: Instance, field: Field) -> Value | None:
        kind, script = field.type.partition("[")[0], instance.script
        if kind in ("Array", "Dictionary") and field.at.file.endswith(".gd"):
            return Value(Container(kind == "Array", ()))
        if kind in script.enums or kind in ("String", "StringName"):
            return Value(0 if kind in script.enums else "")
        is_object = _OBJECT.fullmatch(kind) or self.scripts.named(kind, script)
        return Value(NULL) if is_object else None

    def _value(self, saved: Property, owner: Instance, is_whole: bool, at: Place, is_node: bool) -> Value:
        """The parser reads every number as a float, but whole numbers divide in their own way."""
        source = Source("field", saved.key, at, None, saved.file.path.name)
        match saved.raw:
            case Constructor("NodePath", [str(path)]):
                is_path = not is_node or type((self.evaluator.held(owner, saved.key) or Value()).data) is str
                return Value(path) if is_path else self._at_path(owner, path) or Value()
            case Constructor("SubResource" | "ExtResource"):
                with suppress(SceneError):
                    return self._resource(self.project.resource(saved, "resource"))
            case list(items):
                return Value(
                    tuple(self._value(saved._replace(raw=each), owner, False, at, True) for each in items)
                )
        return _plain(saved.raw, source, is_whole)

    def _resource(self, found: object) -> Value:
        if not isinstance(found, Resource):
            return Value()
        return Value(self._instance(found, found.properties, Made(found.type, found.properties)))

    def member(self, owner: Value, name: str) -> Value | None:
        instance, key = owner.data, snake_case(name)
        if instance == Symbol("Engine") and key == "physics_ticks_per_second":
            return self._setting(TICK_RATE)
        if not isinstance(instance, Instance):
            return None
        placed = instance.handle if isinstance(instance.handle, PlacedNode) else None
        if placed and key in ("position", "global_position"):
            return vector(placed.world.x, placed.world.y).doubted([Doubt("reassigned", key, NOWHERE)])
        if saved := _properties(instance).given(key):
            return self._value(saved, instance, "collision_" in key, NOWHERE, is_node=False)
        if placed and key in ("name", "owner"):
            return Value(placed.name) if key == "name" else self._node_value(_owner_of(placed))
        if found := _DEFAULTS.get(name) or _DEFAULTS.get(key):
            return found
        return self._global(name, instance.script) if name[:1].isupper() else None

    def _global(self, name: str, user: Script) -> Value | None:
        if isinstance(path := self.settings.value(f"autoload/{name}"), str):
            return self._loaded(path.removeprefix("*"), is_autoload=True)
        script = self.scripts.named(name, user)
        return self._static(script) if script else None

    def _static(self, script: Script) -> Value:
        return Value(self._instances.setdefault(script, Instance(script, Made("", Properties()))))

    def _loaded(self, path: str, is_autoload: bool = False) -> Value:
        found = self.project.file_at(path)
        if isinstance(found, ScriptText):
            return self._static(self.scripts.of(found))
        if isinstance(found, File) and found.nodes and is_autoload:
            return Value(self._instance(found, found.nodes[0][1], Made("Node", found.nodes[0][1])))
        return self._resource(found and found.resource)

    def _setting(self, name: str) -> Value:
        settings, is_saved = self.settings, name in self.settings.lines
        usual = {GRAVITY: settings.gravity.value, GRAVITY_VECTOR: (0, 1), TICK_RATE: settings.tick_rate.value}
        at = Place("project.godot", 0) if is_saved else NOWHERE
        is_whole = settings.lines.get(name, "").strip().lstrip("-").isdigit() or name == TICK_RATE
        value = _plain(
            settings.value(name) if is_saved else usual.get(name), Source("engine", name, at, None), is_whole
        )
        return value.doubted([Doubt("varies", name, at)] * self.scripts.changes_setting(name))

    def call(self, owner: Value, call: Call, arguments: Sequence[Value]) -> Value | None:
        name, instance = snake_case(call.name), owner.data
        first = arguments[0] if arguments else Value()
        text = first.data if type(first.data) is str else None
        if instance == Symbol("ProjectSettings") and name in ("get", "get_setting") and text:
            return self._setting(text).doubted(first.doubts)
        if instance == Symbol("Engine") and name == "is_editor_hint":
            return Value(False)
        if name in ("load", "preload") and text:
            return self._loaded(text).doubted(first.doubts)
        if name == "new" and not arguments and self._made < _MOST_MADE:
            self._made += 1
            if isinstance(instance, Instance):
                return Value(Instance(instance.script, Made("", Properties())))
            if instance == Symbol("Timer"):
                return Value(Instance(NO_SCRIPT, Made("Timer", Properties())))
        if not isinstance(instance, Instance):
            return None
        if name == "get_gravity":
            return operate("*", [self._setting(GRAVITY_VECTOR), self._setting(GRAVITY)])
        if name == "is_instance_valid" and first.known:
            return derived(first.data is not NULL, first)
        if name in _BIT_SETTERS and len(arguments) == 2:
            key, lowest = _BIT_SETTERS[name]
            mask = self.evaluator.get(key, instance)
            if type(first.data) is type(mask.data) is int and type(arguments[1].data) is bool:
                bit = 1 << (first.data - lowest) % _BITS
                bits = mask.data | bit if arguments[1].data else mask.data & ~bit
                self.evaluator.state[instance, key] = derived(bits, mask, *arguments)
            return Value(NULL)
        key = name.removeprefix("set_").removeprefix("get_").removesuffix("_enabled")
        if key in _DEFAULTS and name.startswith("set_"):
            self.evaluator.state[instance, key] = first
            return Value(NULL)
        if (key in _DEFAULTS or key in ("name", "owner")) and name.startswith("get_"):
            return self.evaluator.get(key, instance)
        return self._in_tree(instance, name, first) if isinstance(instance.handle, PlacedNode) else None

    def _in_tree(self, instance: Instance, name: str, first: Value) -> Value | None:
        placed: PlacedNode = instance.handle
        match name, first.data:
            case "get_node" | "get_node_or_null" | "has_node", str(path):
                found = self._at_path(instance, path)
                return found and (derived(True, first) if name == "has_node" else found.doubted(first.doubts))
            case "get_parent", _:
                return self._node_value(placed.parent)
            case "get_children", _:
                return Value(tuple(Value(self.node(each)) for each in placed.children))
            case "get_child", int(index) if 0 <= index < len(placed.children):
                return Value(self.node(placed.children[index]), doubts=first.doubts)
            case "has_method", str(method) if method in instance.script.methods:
                return derived(True, first)
        return None

    def _node_value(self, placed: PlacedNode | None) -> Value | None:
        return Value(self.node(placed)) if placed else None

    def _at_path(self, start: Instance, path: str) -> Value | None:
        if path.startswith("/root/"):
            return self._global(path.removeprefix("/root/"), NO_SCRIPT)
        placed = start.handle if isinstance(start.handle, PlacedNode) else None
        return self._node_value(placed and node_at(placed, path))

    def is_a(self, value: Value, class_name: str) -> bool | None:
        if not isinstance(instance := value.data, Instance):
            return False if instance is NULL else None
        handle = instance.handle
        own = handle.node.type if isinstance(handle, PlacedNode) else handle.type
        if class_name in (own, *(each.name for each in instance.script.classes)):
            return True
        return False if self.scripts.named(class_name, instance.script) else None


def _owner_of(placed: PlacedNode) -> PlacedNode | None:
    """The root of the scene that added the node."""
    file = placed.node.owner
    above = list(placed.lineage())[1:]
    return next((each for each in above if file in each.node.root_of or not each.parent), None)


def _properties(instance: Instance) -> Properties:
    handle = instance.handle
    found: Properties = handle.node.properties if isinstance(handle, PlacedNode) else handle.properties
    return found


def _plain(raw: Any, source: Source, is_whole: bool) -> Value:
    if isinstance(raw, Constructor) and raw.name == "Vector2" and raw.numbers is not None:
        raw = tuple(raw.numbers.tolist())
    if isinstance(raw, tuple) and len(raw) == 2 and max(map(abs, raw)) < LARGEST:
        return given(raw, source)
    if isinstance(raw, float) and abs(raw) < LARGEST:
        return given(int(raw) if is_whole and raw.is_integer() else raw, source)
    return given(raw, source) if isinstance(raw, bool) else Value(raw if isinstance(raw, str) else None)
