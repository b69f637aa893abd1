"""The level's objects as the player's scripts see them: components, assets and their serialized fields."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from probe_studio.common.errors import SceneError
from probe_studio.importers.scripts import tree
from probe_studio.importers.scripts.engine import Instance
from probe_studio.importers.scripts.script import Script
from probe_studio.importers.scripts.tree import Assign, Call, Field, Member, path_of, variable_of
from probe_studio.importers.scripts.values import NULL, Source, Value, given, unknown, vector
from probe_studio.importers.unity.classes import Classes
from probe_studio.importers.unity.documents import SCRIPT, Record
from probe_studio.importers.unity.hierarchy import Node
from probe_studio.importers.unity.library import STICKS, Filter
from probe_studio.importers.unity.player import PlayerObject
from probe_studio.importers.unity.project import layer_names
from probe_studio.importers.unity.queries import UnreadableError
from probe_studio.importers.unity.serialized import Link, Saved, flattened, saved_fields
from probe_studio.scene.vector import Vec2

OBJECT, TRANSFORM = 0, 1  # The first two of a node's indices. Its components follow.
_UNSAVED = {"const", "static", "readonly", "NonSerialized"}
_FILTER = {"useLayerMask": "bool", "layerMask": "LayerMask", "useNormalAngle": "bool"}
_FILTER |= {"useOutsideNormalAngle": "bool", "minNormalAngle": "float", "maxNormalAngle": "float"}
_OF_MOVEMENT = ("velocity", "linearVelocity", "Physics2D", "Input", "ForceMode2D")
_SMALL = 600  # Nodes. A larger class that has none of those words is some library's.
_MOST_CALLS = 30_000  # That are stepped through, in all.
_MOST_INSTANCES = 200
_LONGEST_LIST = 64


@dataclass(frozen=True)
class Part:
    """A GameObject, or one of Unity's own components, by its index among the level's objects."""

    index: int


class Holder(NamedTuple):
    """What an `Instance` stands for."""

    name: str  # Of the object or the asset whose Inspector shows its fields.
    saved: Saved | None  # None if what is saved for it is not known.
    node: Node | None = None  # Only a component has one.
    is_made: bool = False  # By `new`.


class Game:
    def __init__(self, player: PlayerObject, soles: Vec2, size: Vec2) -> None:
        """Scripts are given every position from the soles."""
        self.player, self.soles, self.size, self.project = player, soles, size, player.project
        self.classes, self.layers = Classes(player.project), layer_names(player.project)
        self._places = {index: (node, n) for node in player.nodes for n, index in enumerate(node.indices)}
        self._children = defaultdict[int, list[Node]](list)
        for node in player.nodes:
            self._children[node.father].append(node)
        self._instances: dict[Hashable, Instance | None] = {}
        self._changes: dict[tuple[Instance, str], list[tree.Node]] = {}
        self.calls = 0.0
        self.moving = {node.indices for node in self.under(player.node)}
        self.body = next(self.components(player.node, "Rigidbody2D"), None)

    def work(self, calls: float = 1) -> None:
        self.project.level.progress("Reading scripts")
        self.calls += calls
        if self.calls > _MOST_CALLS:
            raise UnreadableError("the player's scripts are too long to follow")

    def node(self, part: Part) -> Node:
        return self._places[part.index][0]

    def record(self, part: Part) -> Record:
        node, place = self._places[part.index]
        if place > TRANSFORM:
            return node.components[place - TRANSFORM - 1].record
        return node.record if place == OBJECT else Record("Transform", {}, "")

    def parent(self, node: Node) -> Node | None:
        return self._places[node.father][0] if node.father in self._places else None

    def children(self, node: Node) -> list[Node]:
        return self._children[node.indices[TRANSFORM]]

    def under(self, node: Node) -> list[Node]:
        """The object and all below it, depth first, as Unity searches them."""
        found, waiting = [], [node]
        while waiting:
            found.append(node := waiting.pop())
            waiting += reversed(self.children(node))
        return found

    def components(self, node: Node, kind: str = "") -> Iterator[Part | Instance]:
        """The components of a type or, with no type, the scripts."""
        if kind == "Transform":
            yield Part(node.indices[TRANSFORM])
        for index, part in zip(node.indices[TRANSFORM + 1 :], node.components, strict=False):
            if part.record.kind != SCRIPT:
                if part.record.kind == kind or (kind == "Collider2D" and part.record.kind.endswith(kind)):
                    yield Part(index)
            elif (script := self._script(part.record)) and (not kind or is_a(script, kind)):
                yield from filter(None, [self._component(index)])

    @cached_property
    def own(self) -> list[Instance]:
        """The player's scripts that are switched on."""
        top = self.player.node.player_above or self.player.node
        found = (
            self._component(index)
            for node in self.under(top)
            if node.active or (not top.active and (node is top or node.record.flag("m_IsActive", True)))
            for index, part in zip(node.indices[TRANSFORM + 1 :], node.components, strict=False)
            if part.record.kind == SCRIPT and part.record.flag("m_Enabled", True)
        )
        return list(filter(None, found))[:_MOST_INSTANCES]

    @cached_property
    def instances(self) -> list[Instance]:
        """The player's scripts, the assets and readers of keys that they refer to, and what they make."""
        found = list(self.own)
        for each in found:
            made = [self.made_by(node) for node in each.script.sites if isinstance(node, Call)]
            fields = (field for field in each.script.fields.values() if self.classes.named(field.type))
            held = [value.data for field in fields if (value := self.saved(each, field))]
            for other in (*made, *held):
                is_new = isinstance(other, Instance) and other not in found and len(found) < _MOST_INSTANCES
                if is_new and other and (not other.handle.node or other.script.calls(*STICKS)):
                    found.append(other)
        return found

    def made_by(self, call: Call) -> Instance | None:
        if call not in self._instances:
            script = self.classes.named(call.name) if call.text.startswith("new") and not call.owner else None
            is_followed = script and (len(script.sites) < _SMALL or any(map(script.mentions, _OF_MOVEMENT)))
            self._instances[call] = (
                Instance(script, Holder("", {}, is_made=True)) if script and is_followed else None
            )
        return self._instances[call]

    def only(self, kind: str) -> Instance | None:
        """The one script of a class: on the player, or else in the level."""
        if kind not in self._instances:
            found: Sequence[object] = [each for each in self.own if is_a(each.script, kind)]
            if not found and (script := self.classes.named(kind)):
                file = script.classes[0].at.file
                guids = {
                    guid
                    for guid in self._guids
                    if str(self.project.asset(guid, (".cs",))).replace("\\", "/").endswith(file)
                }
                found = [self._component(index) for guid in guids for index in self._guids[guid]]
            self._instances[kind] = found[0] if len(found) == 1 and isinstance(found[0], Instance) else None
        return self._instances[kind]

    def static(self, script: Script) -> Instance:
        """What a class's name stands for. A singleton's static field is set by its one object."""
        found = self._instances.get(script) or self.only(script.classes[0].name)
        self._instances[script] = found = found or Instance(script, Holder("", None))
        return found

    def changes(self, instance: Instance, name: str) -> list[tree.Node]:
        """What may change a field once the game runs, in its own script or in any that names its class."""
        if (instance, name) not in self._changes:
            script = instance.script
            found = [] if self._is_looked_up(instance, name) else script.changes(name)
            if name in script.fields and script.fields[name].marks & {"public", "internal"}:
                others = {
                    other
                    for each in script.classes
                    for other in self.classes.that_mention(each.name, f".{name}")
                }
                found += [
                    each
                    for other in others | {each.script for each in self.instances}
                    for each in other.assignments(name)
                    if isinstance(target := variable_of(each.target), Member) and target.name == name
                ]
            self._changes[instance, name] = found
        return self._changes[instance, name]

    def is_changed_in_play(self, name: str) -> bool:
        """Does one of the player's scripts assign to a component's property of that name, after Start?"""
        scripts = (each.script for each in self.instances)
        return any(not script.is_set_up(each) for script in scripts for each in script.assignments(name))

    def settings_changed(self, name: str) -> Iterator[Assign]:
        """The assignments, in any script of the project, to one of the settings of Physics2D."""
        for script in self.classes.that_mention(f"Physics2D.{name}"):
            yield from (
                each for each in script.assignments(name) if path_of(each.target)[-2:] == ("Physics2D", name)
            )

    def saved(self, instance: Instance, field: Field) -> Value | None:
        """What a field holds before Awake, unless that is its initialiser's value."""
        holder: Holder = instance.handle
        if field.getter:
            return None
        if holder.is_made:
            # Its base's constructor is not followed, but there is only one player for it to be given.
            if given_to := self.body if field.type == "Rigidbody2D" else self._own(field.type):
                return Value(given_to)
            assignments = instance.script.assignments(field.name)
            methods = (instance.script.sites[each].method for each in assignments)
            if any(each and each.name == "_init" and each.parameters for each in methods):
                return unknown(field.name, field.at)
        elif not field.marks & _UNSAVED and field.marks & {"public", "SerializeField", "SerializeReference"}:
            if holder.saved is None:
                return unknown(field.name, field.at)
            for key in (field.name, f"<{field.name}>k__BackingField"):
                if found := self._typed(instance, key, field.type, field):
                    return found
            if "FormerlySerializedAs" in field.marks:
                return unknown(field.name, field.at)
        if self._is_looked_up(instance, field.name):
            return Value(next(self.components(instance.handle.node, field.type), None))
        if field.value:
            return None
        is_object = field.type.endswith(("Collider2D", "Rigidbody2D", "Transform", "GameObject", "Coroutine"))
        return {"ContactFilter2D": Value(Filter()), "LayerMask": Value(0)}.get(
            field.type, Value(NULL) if is_object else None
        )

    def _is_looked_up(self, instance: Instance, name: str) -> bool:
        """A field that is only ever given the object's own component has it, whenever that happens."""
        values = [each.value for each in instance.script.changes(name) if isinstance(each, Assign)]
        field = instance.script.fields.get(name)
        own = (("GetComponent()",), ("gameObject", "GetComponent()"))
        return bool(values and field and instance.handle.node) and all(
            isinstance(each, Call) and path_of(each) in own and field and each.types == (field.type,)
            for each in values
        )

    def _own(self, kind: str) -> Instance | None:
        return self.only(kind) if any(is_a(each.script, kind) for each in self.own) else None

    def _typed(self, instance: Instance, key: str, kind: str, field: Field) -> Value | None:
        holder: Holder = instance.handle
        saved, name = holder.saved or {}, key.replace(">k__BackingField", "").removeprefix("<")
        source, leaf = Source("field", name, field.at, None, holder.name), saved.get(key)
        if isinstance(leaf, Link):
            return Value(self._linked(leaf, kind))
        if (leaf := saved.get(f"{key}.m_Bits", leaf)) is not None:
            data = _scalar(str(leaf), kind)
            return given(data, source) if type(data) in (int, float) else Value(data)
        if kind in ("Vector2", "Vector3"):
            parts = [self._typed(instance, f"{key}.{axis}", "float", field) for axis in "xy"]
            return vector(*(each or Value() for each in parts)) if any(parts) else None
        if (size := str(saved.get(f"{key}.Array.size"))).isdecimal():
            inner = kind.removesuffix("[]") if kind.endswith("[]") else ""
            places = range(min(int(size[:9]), _LONGEST_LIST + 1))
            items = tuple(
                self._typed(instance, f"{key}.Array.data[{n}]", inner, field) or Value() for n in places
            )
            return Value(items if len(items) <= _LONGEST_LIST else None)
        if kind == "ContactFilter2D":
            parts = [self._typed(instance, f"{key}.{part}", of, field) for part, of in _FILTER.items()]
            return Value(Filter({part: each for part, each in zip(_FILTER, parts, strict=True) if each}))
        under = {
            path.removeprefix(f"{key}."): each for path, each in saved.items() if path.startswith(f"{key}.")
        }
        if under and (instance, key) not in self._instances:
            script = self.classes.named(kind)
            self._instances[instance, key] = Instance(script, Holder(holder.name, under)) if script else None
        return Value(self._instances[instance, key]) if under else None

    def _linked(self, link: Link, kind: str) -> object:
        if link == Link():
            return NULL
        if link.part in self._places:
            return (
                self._component(link.part) if self.record(Part(link.part)).kind == SCRIPT else Part(link.part)
            )
        if link.guid and link not in self._instances and self.classes.named(kind):
            reference = Record("", {"guid": link.guid, "fileID": link.file_id}, "")
            asset = self.project.referred_to(reference, (".asset",))
            script = asset and self._script(asset)
            self._instances[link] = (
                Instance(script, Holder(asset.place, flattened(asset.fields))) if asset and script else None
            )
        return self._instances.get(link)

    @cached_property
    def _guids(self) -> dict[str, list[int]]:
        found = defaultdict[str, list[int]](list)
        for index in self._places:
            if (record := self.record(Part(index))).kind == SCRIPT:
                found[record.script_guid].append(index)
        return found

    def _script(self, record: Record) -> Script | None:
        return self.classes.of_guid(record.script_guid)

    def _component(self, index: int) -> Instance | None:
        if index not in self._instances:
            node, place = self._places[index]
            part = node.components[place - TRANSFORM - 1]
            script, saved = self._script(part.record), None
            try:
                saved = saved_fields(part, index, self.project.level) if script else None
            except SceneError as error:
                self.project.level.assume(f"The fields of a script of {node.name} are not known: {error}.")
            self._instances[index] = Instance(script, Holder(node.name, saved, node)) if script else None
        return self._instances[index]


def is_a(script: Script, kind: str) -> bool:
    return bool(kind) and any(kind in (each.name, each.base) for each in script.classes)


def _scalar(text: str, kind: str) -> object:
    if kind == "string":
        return text
    try:
        number = float(text)
        if kind == "bool":
            return number != 0
        return number if kind in ("float", "double") or number % 1 else int(number)
    except (ValueError, OverflowError):
        return None
