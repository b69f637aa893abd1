"""The player's scripts, stepped through by the evaluator with keys held, on level ground or in the air."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from probe_studio.importers.scripts import tree
from probe_studio.importers.scripts.arithmetic import operate
from probe_studio.importers.scripts.engine import Instance
from probe_studio.importers.scripts.tree import Assign, Call, Expression, Method, Name, path_of
from probe_studio.importers.scripts.values import NULL, Symbol, Value, Vector, vector
from probe_studio.importers.unity.game import Part
from probe_studio.importers.unity.gate import Gate, Step
from probe_studio.importers.unity.hierarchy import Node
from probe_studio.importers.unity.library import ALL_LAYERS, FORCES, LAYER_COUNT, STICKS, between
from probe_studio.importers.unity.queries import (
    UnreadableError,
    extent_of,
    gives_count,
    is_by_collider,
    is_static,
    plain,
    query_name,
    settings_of,
)
from probe_studio.importers.unity.reader import Reader
from probe_studio.scene.ground_check import CONTACT_GAP, GroundCheck
from probe_studio.scene.vector import Vec2

_RIGHT = ("KeyCode.D", "KeyCode.RightArrow", "d", "right", "dKey", "rightArrowKey")
_JUMP = ("Jump", "KeyCode.Space", "space")  # One key, by default. A script may ask for it by two names.
_KEY_TESTS = {f"Get{what}{when}" for what in ("Key", "Button", "MouseButton") for when in ("", "Down", "Up")}
_ACTION_TESTS = {"IsPressed", "isPressed", "triggered", "WasPerformedThisFrame"}
_ACTION_TESTS |= {f"{was}{how}ThisFrame" for was in ("Was", "was") for how in ("Pressed", "Released")}
_START = 100.0  # Seconds. Every timer that counts from the start has run out.
_PUSH, _SHIFT = "(push)", "(shift)"  # In a frame: the velocity that forces add, and how far it is moved.


class Scenario(NamedTuple):
    on_ground: bool = False
    at_wall: bool = False
    holds_right: bool = False
    holds_jump: bool = False
    is_made_to_play: bool = False  # Past a title, a countdown or a respawn that keeps it from the keys.
    updates: int = 1  # To each fixed step.


@dataclass(frozen=True)
class _Touch:
    """A hit or a collision, and its collider."""

    normal: Vec2


class Trial(Reader):
    """No jump starts in it, and nothing changes a field but the code that is stepped through."""

    def __init__(
        self, gate: Gate, sensors: Sequence[Step], ground: Sequence[Node], scenario: Scenario
    ) -> None:
        """`sensors` are the ground check. `ground` has an object for each layer, the commonest first."""
        self.sensors, self.scenario = {each.node for each in sensors}, scenario
        self.ground = next(iter(ground), None)
        self._layers = sum(1 << each.layer % LAYER_COUNT for each in ground) or ALL_LAYERS
        lifts = (each.spot.node for each in gate.jumps if each.speed.number)
        self.jumps = {each.value if isinstance(each, Assign) else each: each for each in lifts}
        self._in_play = dict(_flags_that_let_keys_in(gate)) if scenario.is_made_to_play else {}
        self.jump_keys = {key for each in gate.jumps for key in _keys_of(each.steps, gate)}
        self.reached: set[tree.Node] = set()
        self.resized: set[str] = set()  # What the scripts do to the body's size.
        self.is_rough = False  # Whether an easing was only approximated.
        self.is_guarded = False  # Whether it moves only on a condition that is not known.
        self.is_frozen = False  # Whether its constraints were last set to more than its rotation.
        self._written: list[Value] = []
        self._time, self._dt = _START, gate.reader.step
        super().__init__(gate.game)
        self._scripts = [each for each in self.game.instances if each.handle.node]
        self._hold_stick()
        for name in ("OnCollisionEnter2D", "OnTriggerEnter2D"):
            self._touch(name)

    def frame(self, velocity: Vec2) -> Value:
        """The velocity that the scripts and their forces leave, before gravity, drag and contacts."""
        state, body, updates = self.evaluator.state, self.game.body, self.scenario.updates
        state[body, "velocity"] = vector(*velocity)
        state[body, _PUSH] = state[body, _SHIFT] = vector(0, 0)
        self._written = []
        for name in ("OnCollisionStay2D", "OnTriggerStay2D"):
            self._touch(name)
        for name in ("Update", "LateUpdate") * updates + ("FixedUpdate",):
            self._dt = self.step if name == "FixedUpdate" else self.step / updates
            for each in self._scripts:
                self.evaluator.run(name, owner=each)
        self._time += self.step
        left = self.velocity()
        # A script that may be paused still has only one speed.
        options = {each.number: each for each in self._written if each.number != velocity.x}
        if not left.part("x").sure and options:
            self.is_guarded, best = True, options[max(options, key=lambda each: each or 0)]
            left = vector(best.doubted(left.part("x").doubts if len(options) > 1 else ()), left.part("y"))
        return operate("+", [left, self.of_body(_PUSH)])

    def of_body(self, name: str) -> Value:
        return self.evaluator.get(name, self.game.body)

    @property
    def shift(self) -> Value:
        return self.of_body(_SHIFT)

    def velocity(self) -> Value:
        return self.evaluator.state.get((self.game.body, "velocity"), vector(0, 0))

    def changes(self, instance: Instance, name: str) -> Sequence[tree.Node]:
        return ()

    def stores(self, owner: Value, name: str, value: Value) -> bool:
        name, data = self.property_name(name), owner.data
        if data == self.game.body and name.startswith("velocity"):
            parts = {axis: (value if name == "velocity" else self.velocity()).part(axis) for axis in "xy"}
            parts |= {name[-1].lower(): value} if name != "velocity" else {}
            self.evaluator.state[data, "velocity"] = vector(parts["x"], parts["y"])
            self._written.append(parts["x"])
            return True
        if data == self.game.body and name == "constraints":
            self.is_frozen = value.data != Symbol("RigidbodyConstraints2D.FreezeRotation")
        if isinstance(data, Part) and self.game.node(data).indices in self.game.moving:
            is_player = self.game.node(data).indices == self.game.player.node.indices
            old = self.member(owner, name)
            if name == "position" and is_player and old:
                self._add(_SHIFT, operate("-", [value, old]))
            elif name in ("size", "offset", "radius") or (name == "localScale" and is_player):
                sizes = [abs(each.part("y").number or each.number or 0) for each in (old or value, value)]
                self.resized |= {name} if value.sure and abs(sizes[0] - sizes[1]) > 0.01 * sizes[0] else set()
        return super().stores(owner, name, value)

    def evaluated(self, expression: Expression, value: Value) -> Value:
        self.reached.add(expression)
        if isinstance(expression, Call) and (stick := _stick(expression, float(self.scenario.holds_right))):
            return stick
        path = path_of(expression)
        if path[-1].removesuffix("()") in _ACTION_TESTS and not value.known:
            is_down = path[-1] in ("isPressed", "IsPressed()")
            is_jump = any("jump" in each.lower() or each == "spaceKey" for each in path)
            is_right = self.scenario.holds_right and any(each in _RIGHT for each in path[-2:-1])
            return Value(is_down and (self.scenario.holds_jump if is_jump else is_right))
        if isinstance(jump := self.jumps.get(expression), Assign) and not isinstance(expression, Name):
            now = vector(0, 0) if jump.operator else self.velocity()
            return now if isinstance(value.data, Vector) else now.part("y")
        if expression in self._in_play:
            return Value(self._in_play[expression])
        return value

    def member(self, owner: Value, name: str) -> Value | None:
        match owner.data, name:
            case Symbol("Time"), "deltaTime" | "time" | "timeScale":
                return Value({"deltaTime": self._dt, "time": self._time, "timeScale": 1.0}[name])
            case Symbol("KeyCode"), _:
                return Value(f"KeyCode.{name}")
            case data, "collider" | "transform" if data is NULL:
                return owner
            case _Touch(), "collider" | "gameObject" | "transform":
                return owner
            case _Touch(), "contacts" | "contactCount":
                return Value((owner,) if name == "contacts" else 1)
            case _Touch(normal), "normal":
                return vector(*normal)
            case _Touch(), "tag" | "layer" if self.ground:
                return self._of_object(self.ground, name)
        return super().member(owner, name)

    def call(self, owner: Value, call: Call, arguments: Sequence[Value]) -> Value | None:
        first, is_body = arguments[0].data if arguments else None, owner.data == self.game.body
        right = float(self.scenario.holds_right)
        match call.name:
            case "GetAxis" | "GetAxisRaw" if isinstance(first, str):
                return Value(right * ("horizontal" in first.lower()))
            case name if name in _KEY_TESTS and owner.data == Symbol("Input"):
                is_jump = self.scenario.holds_jump and (
                    first in _JUMP or any(each.text in self.jump_keys for each in call.arguments[:1])
                )
                return Value(
                    name in ("GetKey", "GetButton") and (is_jump or (bool(right) and first in _RIGHT))
                )
            case name if name in FORCES and is_body and arguments:
                self._push(call, arguments)
            case "Translate" | "MovePosition" if isinstance(owner.data, Part) and arguments:
                way = (
                    vector(*arguments[:2])
                    if call.name == "Translate" and arguments[1:] and arguments[0].number is not None
                    else arguments[0]
                )
                here = self.member(owner, "position") if call.name == "MovePosition" else vector(0, 0)
                if self.game.node(owner.data).indices == self.game.player.node.indices:
                    self._add(_SHIFT, operate("-", [way, here or Value()]))
            case "SmoothDamp" if len(arguments) > 3:
                self.is_rough = True
                return between(
                    arguments[0], arguments[1], Value(self._dt / max(arguments[3].number or 0, self._dt))
                )
            case "CompareTag" if isinstance(owner.data, _Touch) and self.ground:
                return Value(self.ground.tag == first)
            case "GetContact" if isinstance(owner.data, _Touch):
                return owner
            case _ if query_name(call) and (hits := self._hits(owner, call, arguments)) is not None:
                touch = Value(_Touch(Vec2(0.0, 1.0) if self.scenario.on_ground else Vec2(-1.0, 0.0)))
                if call.name.endswith("All"):
                    return Value((touch,) * hits)
                if gives_count(call, arguments) or is_by_collider(call):
                    return Value(int(hits) if gives_count(call, arguments) else hits)
                return touch if hits else Value(NULL)
        return super().call(owner, call, arguments)

    def _add(self, name: str, amount: Value) -> None:
        key = self.game.body, name
        self.evaluator.state[key] = operate("+", [self.evaluator.state.get(key, vector(0, 0)), amount])

    def _push(self, call: Call, arguments: Sequence[Value]) -> None:
        force = {"X": vector(arguments[0], 0), "Y": vector(0, arguments[0])}.get(call.name[-1], arguments[0])
        force = vector(force.part("x"), 0) if call in self.jumps else force
        gain = operate("/", [force, self.of_body("mass")])
        if arguments[1:] and arguments[1].data == "Impulse":
            self.stores(Value(self.game.body), "velocity", operate("+", [self.velocity(), gain]))
        else:
            self._add(_PUSH, operate("*", [gain, Value(self.step)]))

    def _hits(self, owner: Value, call: Call, arguments: Sequence[Value]) -> bool | None:
        """A wall is taken to be on both sides, since the script may have turned the body round."""
        on_ground, at_wall, *_ = self.scenario
        if not at_wall and (call in self.sensors or not on_ground):
            return on_ground
        try:
            collider = arguments[0] if is_static(call) and arguments else owner
            settings = settings_of(
                call, arguments, self.outline(collider.data) if is_by_collider(call) else None
            )
        except UnreadableError:
            return None
        if len(known := plain(settings, self.layers)) < len(settings):
            return None
        check, size = GroundCheck(**known), self.game.size
        low, high = extent_of(check, size)
        reach = CONTACT_GAP if check.shape == "body" and not check.distance else -CONTACT_GAP / 2
        is_seen = bool(settings["layers"].data & self._layers)
        return is_seen and (max(high.x, -low.x) + reach > size.x / 2 if at_wall else low.y - reach < 0)

    def _touch(self, handler: str) -> None:
        normal = Vec2(0.0, 1.0) if self.scenario.on_ground else Vec2(-1.0, 0.0)
        for each in self._scripts if self.scenario.on_ground or self.scenario.at_wall else ():
            is_check = self.scenario.on_ground and any(
                method in self.sensors for method in each.script.methods.get(handler, ())
            )
            # A trigger of its own that is not the ground check may be feeling for walls.
            is_feeler = self.scenario.at_wall and each.handle.node.indices != self.game.player.node.indices
            if "Collision" in handler or is_check or is_feeler:
                self.evaluator.run(handler, [Value(_Touch(normal))], each)

    def _hold_stick(self) -> None:
        """The Input System hands the stick to a callback, which only keeps it."""
        for instance in self.game.instances:
            for call in instance.script.calls("ReadValue", "Get"):
                site, stick = instance.script.sites[call], _stick(call, float(self.scenario.holds_right))
                if stick is None or not isinstance(method := site.method, Method):
                    continue
                if len(method.parameters) == 1 and not site.in_callback:
                    self.evaluator.run(method.name, [Value(_Touch(Vec2(0.0, 0.0)))], instance)
                if isinstance(site.statement, Assign) and isinstance(target := site.statement.target, Name):
                    path = path_of(site.statement.value)
                    if target.name in instance.script.fields and (
                        site.statement.value is call or path[-1] == "x"
                    ):
                        self.evaluator.state[instance, target.name] = (
                            stick if site.statement.value is call else stick.part("x")
                        )


def _stick(call: Call, right: float) -> Value | None:
    if (
        call.name not in ("ReadValue", "Get")
        or call.arguments
        or call.types not in (("Vector2",), ("float",))
    ):
        return None
    is_move = any(word in call.text.lower() for word in ("move", "horizontal"))
    return vector(right, 0) if call.types == ("Vector2",) else Value(right) if is_move else None


def _flags_that_let_keys_in(gate: Gate) -> Iterator[tuple[Expression, bool]]:
    for script in (each.script for each in gate.instances):
        for call in script.calls(*STICKS):
            yield from (
                each
                for each in script.routes(call)[0]
                if "?" not in path_of(each.condition) or _is_flag_test(each.condition)
            )


def _is_flag_test(condition: Expression) -> bool:
    """As in `canMove == false`."""
    last = list(tree.children(condition))[-1:]
    return any(isinstance(each, tree.Literal) and isinstance(each.value, bool) for each in last)


def _keys_of(steps: dict[Step, int], gate: Gate) -> Iterator[str]:
    """The keys that are pressed to jump, as the script spells them."""
    for step in steps:
        if step.wants and isinstance(step.node, Call) and step.node.name in ("GetKeyDown", "GetButtonDown"):
            yield from (each.text for each in step.node.arguments[:1])
