"""What Unity's objects answer when the evaluator asks, for any frame of the game."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from probe_studio.importers.scripts import tree
from probe_studio.importers.scripts.arithmetic import operate
from probe_studio.importers.scripts.engine import Instance
from probe_studio.importers.scripts.survey import Survey
from probe_studio.importers.scripts.tree import NOWHERE, Call, Expression, Field
from probe_studio.importers.scripts.values import NULL, Doubt, Source, Symbol, Value, given, vector
from probe_studio.importers.unity.body import outline_of
from probe_studio.importers.unity.contacts import CollisionFilter, filter_of, matrix_of, meet
from probe_studio.importers.unity.game import OBJECT, TRANSFORM, Game, Part
from probe_studio.importers.unity.hierarchy import Node
from probe_studio.importers.unity.library import LAYER_COUNT, Bounds, Library
from probe_studio.importers.unity.project import gravity_of, time_step_of
from probe_studio.importers.unity.provenance import Nudge, nudged
from probe_studio.importers.unity.queries import Outline
from probe_studio.scene.model import Floats
from probe_studio.scene.vector import Vec2

# What changes from frame to frame has a value only as a guess, with this doubt.
LIVE = Doubt("varies", "the game's state", NOWHERE)
SCREEN_RATE = Doubt("varies", "Time.deltaTime", NOWHERE)
_SPELLINGS = {"linearVelocity": "velocity", "linearDamping": "drag"}
_SPELLINGS |= {f"linearVelocity{axis}": f"velocity{axis}" for axis in "XY"}
_MEASURES = ("normal", "distance", "fraction", "point", "tag", "name", "layer", "isTrigger")
_SHAPES = {"BoxCollider2D": "box", "CircleCollider2D": "circle", "CapsuleCollider2D": "capsule"}
_FINDERS = ("FindObjectOfType", "FindFirstObjectByType", "FindAnyObjectByType")


@dataclass(frozen=True)
class Measure:
    """Something about a hit or a collision, which a script may test: one of _MEASURES, or "normal.y",
    "angle", "has tag" or "has component".
    """

    kind: str
    of: str = ""  # The tag or the class.


@dataclass(frozen=True)
class _Angles:
    z: float


class Reader(Library):
    def __init__(self, game: Game, nudge: Nudge | None = None) -> None:
        """The player must have a script."""
        super().__init__(game.layers, nudge)
        self.game, self.step = game, time_step_of(game.project)
        self.evaluator = Survey(game.own[0], self, game.work)
        self._views: dict[Instance, Survey] = {}
        self.evaluator.start(game.own, game.own)

    def view(self, instance: Instance) -> Survey:
        if instance not in self._views:
            self._views[instance] = self.evaluator.of(instance)
        return self._views[instance]

    def saved(self, instance: Instance, field: Field) -> Value | None:
        return self.game.saved(instance, field)

    def changes(self, instance: Instance, name: str) -> Sequence[tree.Node]:
        return self.game.changes(instance, name)

    def property_name(self, name: str) -> str:
        return _SPELLINGS.get(name, name)

    def stores(self, owner: Value, name: str, value: Value) -> bool:
        """Wherever a script puts the player, and however it turns it, its parts keep their places on it."""
        name = self.property_name(name)
        is_motion = name.startswith("velocity") or name in ("position", "localScale")
        return (is_motion and isinstance(owner.data, Part)) or super().stores(owner, name, value)

    def velocity(self) -> Value:
        """A jump may add to the y, and still has one speed. If it goes by the x, it has many."""
        across = Value(0.0).doubted([LIVE._replace(name="the body's speed")])
        return vector(across, Value(0.0).doubted([LIVE]))

    def member(self, owner: Value, name: str) -> Value | None:
        data = owner.data
        match data, name:
            case Part(), _:
                return self._of_part(data, self.property_name(name))
            case Instance(), "transform" | "gameObject" | "tag" if data.handle.node:
                return self._of_object(data.handle.node, name)
            case Instance(), "rigidbody2D":  # Unity 4's shortcut.
                return Value(self.game.body)
            case Instance(), _:
                script = self.game.classes.named(name) if name[:1].isupper() else None
                return Value(self.game.static(script)) if script else None
            case _Angles(z), "z":
                return Value(z)
            case Symbol("Physics2D"), "gravity":
                return vector(*gravity_of(self.game.project))
            case Symbol("Time"), "fixedDeltaTime" | "deltaTime":
                return Value(self.step).doubted([SCREEN_RATE] * (name == "deltaTime"))
            case Measure("normal"), "x" | "y":
                return _measure(f"normal.{name}")
            case Symbol(path), _ if holder := self.game.classes.holder_of(enum := path.rpartition(".")[2]):
                return self.evaluator.get(f"{enum}.{name}", self.game.static(holder))
            case None | Symbol(), _ if name in _MEASURES:
                return _measure(name)
        return super().member(owner, name)

    def call(self, owner: Value, call: Call, arguments: Sequence[Value]) -> Value | None:
        data, first = owner.data, arguments[0].data if arguments else None
        node = data.handle.node if isinstance(data, Instance) else None
        node = self.game.node(data) if isinstance(data, Part) else node
        if made := self.game.made_by(call):
            self.evaluator.run("_init", arguments, made)
            return Value(made)
        match call.name, call.types:
            case name, [kind] if name in _FINDERS:
                return Value(self.game.only(kind))
            case "GetComponent" | "GetComponentInChildren" | "GetComponentInParent", [kind] if node:
                found = (
                    part
                    for each in self._searched(node, call.name)
                    for part in self.game.components(each, kind)
                )
                return Value(next(found, None))
            case "GetComponent" | "TryGetComponent" | "GetComponentInParent", _ if not node:
                declared = call.arguments[0].text.split()[:-1] if call.arguments else []
                return _measure("has component", next(iter((*call.types, *declared)), ""))
            case "CompareTag" | "Equals", _ if isinstance(first, str) and (
                data == Measure("tag") or (call.name != "Equals" and not node)
            ):
                return _measure("has tag", first)
            case "Angle" | "Dot", _ if len(arguments) == 2 and {
                each.pair or each.data for each in arguments
            } == {Measure("normal"), (0, 1)}:
                return _measure("angle" if call.name == "Angle" else "normal.y")
            case "Find", _ if node and isinstance(data, Part) and isinstance(first, str):
                named = (each for each in self.game.under(node) if each.name == f"{node.name}/{first}")
                return Value(next((Part(each.indices[TRANSFORM]) for each in named), None))
            case "Find" | "FindWithTag" | "FindGameObjectWithTag", _ if data == Symbol("GameObject"):
                key = "m_Name" if call.name == "Find" else "m_TagString"
                nodes = [
                    each for each in self.game.player.nodes if each.record.text(key) == first and each.indices
                ]
                return Value(Part(nodes[0].indices[OBJECT]) if len(nodes) == 1 else None)
            case "GetChild", _ if node and first == 0 and len(children := self.game.children(node)) == 1:
                return Value(Part(children[0].indices[TRANSFORM]))
            case "TransformPoint" | "TransformDirection", _ if node and arguments:
                local = vector(*arguments[:2]) if arguments[1:] else arguments[0]
                if call.name == "TransformDirection":
                    return _turned(node.pose.rotation, local)
                return operate("+", [self._position(node), _turned(node.pose.linear, local)])
        return super().call(owner, call, arguments)

    def value(self, instance: Instance, expression: Expression) -> Value:
        return self.view(instance).value(expression)

    def outline(self, part: object) -> Outline | None:
        """None unless it is the player's body, or a collider that moves with it."""
        game = self.game
        if not isinstance(part, Part) or game.node(part).indices not in game.moving:
            return None
        node, record, solid = game.node(part), game.record(part), game.player.colliders
        is_body = part == game.body or [each for _, each in solid] == [record]
        if not (is_body or record.kind.endswith("Collider2D")):
            return None
        matrix = matrix_of(game.project, True)
        own = [filter_of(*each) for each in (solid if is_body else [(node, record)])]
        meets = sum(
            1 << n
            for n in range(LAYER_COUNT)
            if any(meet(each, CollisionFilter(True, n, 0, 0, 0), matrix) for each in own)
        )
        if is_body:
            return Outline(meets=meets)
        centre, size = self._bounds(part)
        is_upright = np.isclose(np.abs(node.pose.rotation[:2, :2]).max(), 1)
        is_exact = bool(record.kind in _SHAPES and (is_upright or record.kind == "CircleCollider2D"))
        return Outline(
            _SHAPES.get(record.kind, "box"), centre, size, meets, record.flag("m_IsTrigger"), is_exact
        )

    def _searched(self, node: Node, how: str) -> list[Node]:
        nodes = self.game.under(node) if how.endswith("Children") else [node]
        while how.endswith("Parent") and (parent := self.game.parent(nodes[-1])):
            nodes.append(parent)
        return [each for each in nodes if each.active or not node.active]

    def _bounds(self, part: Part) -> tuple[Vec2, Vec2]:
        outline = outline_of(self.game.node(part), self.game.record(part), "z", self.game.project.level)
        left, bottom, right, top = shapely.bounds(outline).tolist()
        centre = Vec2((left + right) / 2, (bottom + top) / 2)
        return centre - self.game.soles, Vec2(right - left, top - bottom)

    def _of_object(self, node: Node, name: str) -> Value | None:
        match name:
            case "transform" | "gameObject":
                return Value(Part(node.indices[TRANSFORM if name == "transform" else OBJECT]))
            case "layer":
                return Value(node.layer)
            case "tag":
                return Value(node.tag)
            case "position":
                return self._position(node)
            case "parent":
                return Value(Part(parent.indices[TRANSFORM]) if (parent := self.game.parent(node)) else NULL)
            case "up" | "right":
                return _turned(node.pose.rotation, vector(name == "right", name == "up"))
            case "eulerAngles":
                up = node.pose.rotation[:2, 1]
                return Value(_Angles(float(np.degrees(np.arctan2(-up[0], up[1])))))
            case "lossyScale" | "localScale":
                above = self.game.parent(node) if name == "localScale" else None
                return vector(*(_signed_scale(node) / (_signed_scale(above) if above else 1)).tolist())
        return None

    def _of_part(self, part: Part, name: str) -> Value | None:
        record, is_body = self.game.record(part), part == self.game.body
        is_own_collider = (
            record.kind.endswith("Collider2D") and self.game.node(part).indices in self.game.moving
        )
        match name:
            case "velocity" if is_body:
                return self.velocity()
            case "velocityX" | "velocityY" if is_body:
                return self.velocity().part(name[-1].lower())
            case "gravityScale" if is_body:
                return Value(record.number("m_GravityScale", 1))
            case "drag" if is_body:
                return Value(record.number("m_LinearDamping", record.number("m_LinearDrag", 0)))
            case "mass" if is_body:
                return Value(record.number("m_Mass", 1)).doubted(
                    [LIVE._replace(name="Use Auto Mass")] * record.flag("m_UseAutoMass")
                )
            case "attachedRigidbody" if is_own_collider:
                return Value(self.game.body)
            case "bounds" if is_own_collider:
                return Value(Bounds(*(vector(*each) for each in self._bounds(part))))
            case "size" | "offset" if is_own_collider and f"m_{name.title()}" in record.fields:
                return vector(*record.vector(f"m_{name.title()}", "xy").tolist())
            case "radius" | "edgeRadius" if is_own_collider:
                return Value(record.number("m_Radius" if name == "radius" else "m_EdgeRadius", 0))
        return self._of_object(self.game.node(part), name)

    def _position(self, node: Node) -> Value:
        """A child's own Position is a source, if its parent is upright. What stays behind has no place."""
        if node.indices not in self.game.moving:
            return Value()
        parent, at = self.game.parent(node), node.pose.position[:2] - self.game.soles
        scale = parent.pose.linear.diagonal()[:2] if parent else np.zeros(2)
        if (
            not parent
            or node.indices == self.game.player.node.indices
            or not scale.all()
            or not np.allclose(parent.pose.linear[:2], np.eye(2, 3) * scale[:, None])
        ):
            return vector(*at.tolist())
        local = np.round((node.pose.position - parent.pose.position)[:2] / scale, 9).tolist()
        parts = (
            given(each, Source("engine", f"Position {axis}", NOWHERE, None, node.name))
            for axis, each in zip("XY", local, strict=True)
        )
        moved = operate("*", [nudged(vector(*parts), self.nudge), vector(*scale.tolist())])
        return operate("+", [vector(*(parent.pose.position[:2] - self.game.soles).tolist()), moved])


def _measure(kind: str, of: str = "") -> Value:
    return Value(Measure(kind, of), doubts=frozenset({LIVE}))


def _signed_scale(node: Node) -> Floats:
    scale: Floats = np.einsum("ij,ij->j", node.pose.rotation, node.pose.linear)[:2]
    return scale


def _turned(matrix: Floats, local: Value) -> Value:
    rows = [operate("*", [vector(*row), local]) for row in np.round(matrix[:2, :2], 7).tolist()]
    return vector(*(operate("+", [row.part("x"), row.part("y")]) for row in rows))
