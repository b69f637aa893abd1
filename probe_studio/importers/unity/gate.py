"""From the statements that lift the player, back to the queries and callbacks that allow them to run.

Each step back keeps what is wanted of a value, so that `!onWall` and `jumps--` lead to no ground check.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from probe_studio.importers.scripts.arithmetic import operate, truth
from probe_studio.importers.scripts.engine import Instance
from probe_studio.importers.scripts.script import argument_for, results_of
from probe_studio.importers.scripts.tree import (
    Assign,
    Call,
    Evaluate,
    Expression,
    Literal,
    Member,
    Method,
    Name,
    Node,
    Operation,
    children,
    path_of,
    variable_of,
)
from probe_studio.importers.scripts.values import NULL, Doubt, Symbol, Value
from probe_studio.importers.unity.game import Game, Part
from probe_studio.importers.unity.library import FORCES, VELOCITIES, takes_input
from probe_studio.importers.unity.queries import query_name
from probe_studio.importers.unity.reader import Reader

HANDLERS = tuple(f"On{what}{when}2D" for what in ("Collision", "Trigger") for when in ("Enter", "Stay"))
_STEP_COST = 0.1  # In calls that the evaluator steps through.
_DEEPEST = 4  # Of calls and variables that pass a jump's speed along.


class Spot(NamedTuple):
    instance: Instance
    node: Node

    @property
    def method(self) -> Method | None:
        return self.node if isinstance(self.node, Method) else self.instance.script.sites[self.node].method


class Step(NamedTuple):
    """Of an expression, it is wanted that it is true or large, or false or small, or else one number.

    With nothing wanted, the step is that the node runs.
    """

    instance: Instance
    node: Node
    wants: bool | float | None = None
    entry: Spot | None = None  # The call whose arguments the node's method was given.

    @property
    def spot(self) -> Spot:
        return Spot(self.instance, self.node)

    @property
    def is_sensor(self) -> bool:
        return isinstance(self.node, Method) or (isinstance(self.node, Call) and bool(query_name(self.node)))


class Lift(NamedTuple):
    """A statement that sends the body up."""

    spot: Spot
    speed: Value
    steps: dict[Step, int]  # All that it depends on, each with how many assignments lie between.


class Gate:
    def __init__(self, game: Game) -> None:
        self.game, self.instances = game, game.instances
        self._next = cache(lambda step: list(self._steps(step)))
        self._uses = cache(lambda owner, name: list(self._find_uses(owner, name)))
        self._queries = cache(
            lambda script: [each for each in script.sites if isinstance(each, Call) and query_name(each)]
        )
        self.sensors_in = cache(
            lambda step: {each for each in self.behind([step], by_data=True) if each.is_sensor}
        )

    @cached_property
    def reader(self) -> Reader:
        return Reader(self.game)

    def value(self, instance: Instance, expression: Expression) -> Value:
        return self.reader.value(instance, expression)

    @cached_property
    def drives(self) -> list[Spot]:
        """Every assignment to the body's velocity, and every force on it."""
        found = []
        for instance in self.instances:
            script = instance.script
            written = {
                each: variable_of(each.target) for name in VELOCITIES for each in script.assignments(name)
            }
            owners: dict[Node, Expression | None] = {
                each: target.owner for each, target in written.items() if isinstance(target, Member)
            }
            owners |= {each: each.owner for each in script.calls(*FORCES)}
            body = self.game.body
            found += [
                Spot(instance, node)
                for node, owner in owners.items()
                if owner and body and self.value(instance, owner).data == body
            ]
        return found

    @cached_property
    def jumps(self) -> list[Lift]:
        """The lifts that a key asks for, unlike a knock-back or a spring."""
        found = [
            lift for spot in self.drives for lift in self._lifts(spot) if any(map(_is_by_key, lift.steps))
        ]
        return [each for each in found if each.speed.number] or found  # A dash may only perhaps go up.

    def behind(self, starts: Iterable[Step], *, by_data: bool = False) -> dict[Step, int]:
        """`by_data` follows only where values come from, and not the conditions of their assignments."""
        found, waiting = dict[Step, int](), deque((each, 0) for each in starts)
        while waiting:
            step, depth = waiting.popleft()
            if step in found or (by_data and step.wants is None):
                continue
            self.game.work(_STEP_COST)
            found[step] = depth
            for each in self._next(step):
                if each.wants is None and step.wants is not None:
                    waiting.append((each, depth + 1))
                else:
                    waiting.appendleft((each, depth))
        return found

    def guards(self, spot: Spot) -> list[Step]:
        return [Step(spot.instance, *each) for each in spot.instance.script.sites[spot.node].guards]

    # The jump

    def _lifts(self, drive: Spot) -> Iterator[Lift]:
        instance, node = drive
        if isinstance(node, Call) and node.arguments:
            name, given, gain = node.name, node.arguments[0], self._gain(instance, node)
        elif isinstance(node, Assign) and node.operator in ("", "+"):
            name, given, gain = path_of(node.target)[-1], node.value, Value(1.0)
        else:
            return
        if not name.endswith(("X", "x")):
            for speed, starts in self._origins(Spot(instance, given), name != "y" and name[-1] != "Y", 0):
                if speed.number is None or speed.number > 0:
                    yield Lift(drive, operate("*", [speed, gain]), self.behind(starts))

    def _gain(self, instance: Instance, force: Call) -> Value:
        """The speed that a force of 1 gives, as an impulse or over one fixed step."""
        mode = self.value(instance, force.arguments[1]) if force.arguments[1:] else Value("Force")
        seconds = Value({"Force": self.reader.step, "Impulse": 1.0}.get(mode.data)).doubted(mode.doubts)
        mass = self.reader.evaluator.get("mass", self.game.body)
        changes = [Doubt("reassigned", "mass", force.at)] * self.game.is_changed_in_play("mass")
        return operate("/", [seconds, mass.doubted(changes)])

    def _origins(self, spot: Spot, is_vector: bool, depth: int) -> Iterator[tuple[Value, list[Step]]]:
        """Each upward value that an expression may have, with what must run for it to."""
        instance, node = spot
        assert isinstance(node, Expression)
        whole = self.value(instance, node)
        value = whole.part("y") if is_vector else whole
        if not self.reader.view(instance).is_reached(node):
            return
        match node:
            case _ if value.sure or depth > _DEEPEST:
                pass
            case Call(name="Vector2" | "Vector3", arguments=[_, up, *_]):
                yield from self._origins(Spot(instance, up), False, depth)
                return
            case Operation(operator="*", operands=operands):
                for fixed, other in (operands, operands[::-1]):
                    factor = self.value(instance, fixed)
                    if factor.known and self._is_parameter(Spot(instance, other)):
                        scale = factor.part("y") if factor.pair else factor
                        for each, starts in self._origins(
                            Spot(instance, other), is_vector and not factor.pair, depth + 1
                        ):
                            yield operate("*", [each, scale]), starts
                        return
            case Name() if self._is_parameter(spot) or not self._is_setting(spot):
                outer = self.guards(spot) if self._is_parameter(spot) else [Step(*spot)]
                for source in self._definitions(spot):
                    statement = source.instance.script.sites[source.node].statement
                    axis = (
                        path_of(statement.target)[-1]
                        if isinstance(statement, Assign) and statement.value is source.node
                        else ""
                    )
                    if axis != "x" and getattr(statement, "operator", "") in ("", "+"):
                        for each, starts in self._origins(source, is_vector and axis != "y", depth + 1):
                            yield each, outer + starts
                return
        yield value, [Step(*spot)]

    def _is_setting(self, spot: Spot) -> bool:
        """A field that starts above 0 is a jump's speed, and not a velocity that is being worked out."""
        assert isinstance(spot.node, Name)
        return (
            not spot.instance.script.is_local(spot.node)
            and (self.value(spot.instance, spot.node).number or 0) > 0
        )

    # Steps back

    def _steps(self, step: Step) -> Iterator[Step]:
        instance, node, wants, entry = step
        if isinstance(node, Method):
            return
        if wants is None:
            yield from self.guards(step.spot)
            if (method := step.spot.method) and method.name in HANDLERS and instance.handle.node:
                yield Step(instance, method, True)
            yield from (Step(*each) for each in self._callers(step.spot))
        elif isinstance(node, Operation):
            yield from (
                Step(instance, each, wanted, entry) for each, wanted in self._operands(instance, node, wants)
            )
        elif (
            isinstance(node, Expression)
            and not step.is_sensor
            and self.reader.view(instance).is_reached(node)
        ):
            if self._is_parameter(step.spot) and (method := step.spot.method) and method.name in HANDLERS:
                yield Step(instance, method, wants)
            sources = list(self._definitions(step.spot))
            is_local = isinstance(node, Name) and instance.script.is_local(node)
            is_own_call = isinstance(node, Call) and node.name != "GetBool"
            if isinstance(node, Call) and node.arguments:
                entry = entry or step.spot
            for source in (each for each in sources if self._may_give(each, wants)):
                is_inside = is_own_call or (is_local and not self._is_parameter(step.spot))
                yield Step(*source, wants, entry if is_inside else None)
                # What a parameter passes on is chosen by each caller, and a result by this one.
                if self._is_parameter(source) or is_inside:
                    yield from (
                        each._replace(entry=entry if is_inside else None) for each in self.guards(source)
                    )
                else:
                    yield Step(*source)
            if not sources:
                yield from (Step(instance, each, wants, step.entry) for each in children(node))

    def _operands(
        self, instance: Instance, node: Operation, wants: bool | float
    ) -> Iterable[tuple[Expression, bool | float]]:
        holds = bool(wants)
        match node.operator, node.operands:
            case "not" | "-", [only]:
                return [(only, not holds)]
            case ">" | ">=" | "-" | "<" | "<=", [left, right]:
                is_more = holds == (node.operator[0] != "<")
                return [(left, is_more), (right, not is_more)]
            case "==" | "!=", [left, right]:
                is_equal = holds == (node.operator == "==")
                for one, other in ((left, right), (right, left)):
                    if (fixed := self.value(instance, other)).sure:
                        # To compare a hit's object or its tag with anything, there must be a hit.
                        wanted = bool(truth(fixed)) == is_equal or isinstance(fixed.data, Part | str)
                        is_state = is_equal and fixed.number not in (None, 0, 1)
                        return [(one, float(fixed.data) if is_state else wanted)]
                return [(left, True), (right, True)]
            case "if", [condition, *results]:
                chosen = [self._may_give(Spot(instance, each), wants) for each in results]
                sides = [(condition, side) for side, may in zip((True, False), chosen, strict=True) if may]
                return sides + [(each, wants) for each in results]
        return [(each, wants) for each in node.operands]

    def _may_give(self, source: Spot, wants: bool | float) -> bool:
        instance, node = source
        assert isinstance(node, Expression)
        statement = instance.script.sites[node].statement
        if not self.reader.view(instance).is_reached(node):
            return False
        if isinstance(statement, Assign) and statement.value is node and statement.operator in ("+", "-"):
            return bool(wants) == (statement.operator == "+")
        if not (value := self.value(instance, node)).sure:
            return True
        if isinstance(wants, bool):
            return wants == (bool(truth(value)) if value.number is None else value.number > 0)
        return value.number == wants

    # Names across scripts

    def _is_parameter(self, spot: Spot) -> bool:
        node, method = spot.node, spot.method
        return (
            isinstance(node, Name)
            and not node.own
            and any(each.name == node.name for each in (method.parameters if method else ()))
        )

    def _owners(self, instance: Instance, use: Expression) -> list[Instance]:
        """Whose member it is. Where its owner is not known, it may be that of any of the player's scripts."""
        assert isinstance(use, Name | Member | Call)
        owner = None if isinstance(use, Name) else use.owner
        value = self.value(instance, owner) if owner else Value(instance)
        if isinstance(value.data, Instance) and (value.sure or value.data.handle.node):
            found = [value.data]
        else:
            is_open = isinstance(value.data, Symbol | Instance) or value.data in (None, NULL)
            found = self.instances if is_open and not isinstance(value.data, Part) else []
        return [
            each
            for each in found
            if use.name in each.script.methods
            or (use.name in each.script.fields and not isinstance(use, Call))
        ]

    def _find_uses(self, owner: Instance, name: str) -> Iterator[Spot]:
        """The calls and the mentions of a member."""
        for instance in dict.fromkeys([owner, *self.instances]):
            for each in (*instance.script.calls(name), *instance.script.mentions(name)):
                if isinstance(each, Literal) or (
                    not instance.script.is_local(each) and owner in self._owners(instance, each)
                ):
                    yield Spot(instance, each)

    def _assignments(self, owner: Instance, name: str) -> Iterator[Spot]:
        for instance, use in self._uses(owner, name):
            statement = instance.script.sites[use].statement
            if isinstance(statement, Assign) and variable_of(statement.target) is use:
                yield Spot(instance, statement.value)

    def _callers(self, spot: Spot) -> Iterator[Spot]:
        """A method that is handed to an event is also called wherever that event is raised."""
        if not (method := spot.method):
            return
        if (field := spot.instance.script.fields.get(method.name)) and field.setter is method:
            yield from self._assignments(spot.instance, method.name)
            return
        for use in self._uses(spot.instance, method.name):
            yield use
            match use.instance.script.sites[use.node].statement:
                case (
                    Assign(target=event, operator="+" | "")
                    | Evaluate(value=Call(name="AddListener", owner=event))
                ) if not isinstance(use.node, Call):
                    name = "".join(path_of(event)[-1:])
                    for each in self.instances:
                        raised = (
                            call
                            for call in each.script.calls("Invoke")
                            if path_of(call.owner)[-1:] == (name,)
                        )
                        yield from (Spot(each, call) for call in (*raised, *each.script.calls(name)))

    def _definitions(self, spot: Spot) -> Iterator[Spot]:
        """Like `Script.definitions`, but through all the player's scripts."""
        instance, node = spot
        script, method = instance.script, spot.method
        if isinstance(node, Name):  # A query fills the list that it is given.
            for call in self._queries(script):
                if (node.name,) in map(path_of, call.arguments) and not self.value(instance, node).known:
                    yield Spot(instance, call)
        if isinstance(node, Name) and method and script.is_local(node):
            yield from (
                Spot(instance, each)
                for each in script.definitions(node)
                if script.sites[each].method is method
            )
            for parameter in (each for each in method.parameters if each.name == node.name):
                for caller, use in self._callers(spot):
                    given = use if method.name in script.fields else None  # A setter is given its value.
                    if isinstance(use, Call) and use.name in (method.name, "Invoke"):
                        given = argument_for(parameter, method, use)
                    if given in caller.script.sites and given:
                        yield Spot(caller, given)
        elif isinstance(node, Call) and node.name == "GetBool" and node.arguments:
            # An Animator keeps flags too.
            for each in self.instances:
                for call in each.script.calls("SetBool"):
                    if len(call.arguments) == 2 and call.arguments[0].text == node.arguments[0].text:
                        yield Spot(each, call.arguments[1])
        elif isinstance(node, Name | Member | Call):
            for owner in self._owners(instance, node):
                field = owner.script.fields.get(node.name)
                getters = [field.getter] if field and field.getter else []
                for callee in owner.script.methods.get(node.name, []) if isinstance(node, Call) else getters:
                    yield from (Spot(owner, result) for result in results_of(callee))
                if field and not field.getter:
                    yield from self._assignments(owner, node.name)
                    yield from (Spot(owner, each) for each in filter(None, [field.value]))


def _is_by_key(step: Step) -> bool:
    node, method = step.node, step.spot.method
    if step.wants is None:
        return method is not None and (takes_input(method) or "jump" in method.name.lower())
    path = path_of(node) if isinstance(node, Expression) else ()
    return bool(step.wants) and (
        path[:1] in (("Input",), ("Keyboard",)) or any("jump" in each.lower() for each in path)
    )
