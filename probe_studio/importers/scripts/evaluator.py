"""Works a script out, as far as its files allow.

It steps through methods as the engine would. Where a condition is not known it takes both branches, and a
variable that then differs between them is in doubt.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from probe_studio.importers.scripts.arithmetic import (
    CONSTANTS,
    VECTOR_SETTERS,
    built_in,
    changed_in_place,
    converted,
    default_of,
    operate,
    truth,
    type_of,
)
from probe_studio.importers.scripts.containers import Container, listed, use
from probe_studio.importers.scripts.engine import Engine, Instance
from probe_studio.importers.scripts.script import ENTER, READY, argument_for
from probe_studio.importers.scripts.tree import (
    NOWHERE,
    Assign,
    Block,
    Body,
    Call,
    Declare,
    Evaluate,
    Exit,
    Expression,
    Field,
    If,
    Literal,
    Member,
    Method,
    Name,
    Operation,
    Place,
    Statement,
    path_of,
)
from probe_studio.importers.scripts.values import (
    NULL,
    Doubt,
    Function,
    Source,
    Symbol,
    Value,
    Vector,
    any_of,
    derived,
    either,
    given,
    unknown,
    vector,
)

_MOST_STEPS = 50_000  # For one method, with all that it calls.
_DEEPEST = 16
_MOST_ROUNDS = 64
_SOON = {"ready", "process_frame", "physics_frame"}  # What setting up may wait for.
_AXES = {"x": "x", "y": "y", "X": "x", "Y": "y"}

# What has been assigned so far, by its owner and its name. The owner of a local variable is its frame.
State = dict[tuple[Hashable, str], Value]


@dataclass(eq=False)
class _Frame:
    instance: Instance
    method: Method | None = None
    types: dict[str, str] = field(default_factory=dict)  # Of its local variables.
    # The states in which each kind of exit was taken, with what was returned.
    exits: dict[str, list[tuple[State, Value]]] = field(default_factory=dict)


class _TooLongError(Exception):
    pass


class Evaluator:
    """For one object, and the others that it refers to. Each is set up on first use, as its engine does it:
    initialisers, then saved values, then `Awake` and `Start`, or `_ready`.
    """

    def __init__(self, instance: Instance, engine: Engine, work: Callable[[], None] = lambda: None) -> None:
        """`work` is called now and then, so that a caller can show progress or cancel."""
        self.instance, self.engine, self._work = instance, engine, work
        self.state: State = {}  # What `run` has assigned. A caller may read it, or put another in its place.
        self.invoked: set[Method] = set()
        self._ready: State = {}  # What setting up has assigned.
        self._waiting: list[tuple[Instance, Method]] = []
        self._started: set[Instance] = set()
        self._starting: list[Instance] = []
        self._frames: list[_Frame] = []
        self._seen: dict[Expression, Value] | None = None
        self._changes: dict[tuple[Instance, str], list[Doubt]] = {}
        self._steps = 0

    def get(self, name: str, owner: Hashable = None) -> Value:
        """A field, a constant or a property, once the object is set up and after whatever has been `run`."""
        with self._limited() as failed:
            return self._member(Value(owner or self.instance), name, NOWHERE)
        return failed

    def held(self, owner: Hashable, name: str) -> Value | None:
        """What has been assigned to anything, if something has. A hook may keep its own facts in `state`."""
        return self.state.get((owner, name)) or self._ready.get((owner, name))

    def run(self, name: str, arguments: Sequence[Value] = (), owner: Instance | None = None) -> Value:
        """Step through a method, if there is one of that name, and keep in `state` what it assigns."""
        instance = owner or self.instance
        with self._limited() as failed:
            self._start(instance)
            methods = instance.script.methods.get(name, [])
            fitting = [each for each in methods if len(each.parameters) == len(arguments)] or methods
            return self._invoke_any(instance, dict.fromkeys(fitting, arguments)) if fitting else Value(NULL)
        return failed

    @contextmanager
    def _limited(self) -> Iterator[Value]:
        """If the work is given up, nothing that it may have assigned can be trusted."""
        depth, failed = len(self._frames), unknown("", self.instance.script.classes[0].at)
        self._steps = self._steps if depth else 0
        try:
            yield failed
        except (_TooLongError, RecursionError):
            del self._frames[depth:]
            for held in (self.state, self._ready, self._seen or {}):
                held.update({key: value.doubted(failed.doubts) for key, value in held.items()})  # type: ignore[misc]

    @contextmanager
    def _apart(self, seen: dict[Expression, Value] | None) -> Iterator[None]:
        outer = self.state, self._seen, self._frames
        self.state, self._seen, self._frames = {}, seen, []
        try:
            with self._limited():
                yield
        finally:
            self.state, self._seen, self._frames = outer

    # Objects

    def _start(self, instance: Instance) -> None:
        if instance not in self._started:
            self.start([instance], [instance])

    def start(self, entering: Sequence[Instance], readying: Sequence[Instance]) -> None:
        """Set up several objects together, such as a node and its children, in the order of each stage."""
        self._started.update(entering)
        outer = self._starting, self._waiting
        self._starting, self._waiting = [*self._starting, *entering], []
        variables = {
            instance: [each for each in instance.script.fields.values() if "const" not in each.marks]
            for instance in entering
        }
        with self._apart(None):
            with self._limited():
                for instance in entering:
                    for each in variables[instance]:
                        value = self._initial(instance, each, "onready" not in each.marks)
                        self.state[instance, each.name] = value
                    for constructor in instance.script.constructors:
                        self._invoke(instance, constructor, [])
                for instance in entering:
                    for each in variables[instance]:
                        self._load(instance, each)
                for instance, name in product(entering, ENTER):
                    self.run(name, owner=instance)
                for instance in readying:
                    for each in variables[instance]:
                        if "onready" in each.marks and each.value:
                            self.state[instance, each.name] = self._initial(instance, each)
                    for name in READY:
                        self.run(name, owner=instance)
                for instance, rest in self._waiting:
                    self._invoke(instance, rest, [])
            self._ready |= self.state
        self._starting, self._waiting = outer

    def _load(self, instance: Instance, variable: Field) -> None:
        if (saved := self.engine.saved(instance, variable)) is not None:
            self._frames.append(_Frame(instance))
            saved = _named(converted(saved, variable.type), "field", variable.name, variable.at)
            self._store(Value(instance), variable.name, saved)
            self._frames.pop()

    def _initial(self, instance: Instance, variable: Field, has_value: bool = True) -> Value:
        value = default_of(variable.type)
        if variable.value and has_value:
            value = converted(self._in_frame(instance, variable.value), variable.type)
        elif not value.known:
            unset = self.engine.unset(instance, variable)
            return unset or unknown(variable.name, variable.at, Symbol(variable.name))
        return _named(value, "constant" if "const" in variable.marks else "field", variable.name, variable.at)

    def _in_frame(self, instance: Instance, expression: Expression) -> Value:
        if len(self._frames) > _DEEPEST:
            return unknown(expression.text, expression.at)
        self._frames.append(_Frame(instance))
        value = self._evaluate(expression)
        self._frames.pop()
        return value

    def _held(self, owner: Hashable, name: str, state: State) -> Value | None:
        """What a variable holds, without going through its getter."""
        if (value := state.get((owner, name))) is not None:
            return value
        value = self._ready.get((owner, name))
        if value is None or not isinstance(owner, Instance) or owner in self._starting:
            return value
        if (owner, name) not in self._changes:
            changes = self.engine.changes(owner, name)
            self._changes[owner, name] = [Doubt("reassigned", name, each.at) for each in changes]
        return value.doubted(self._changes[owner, name])

    def _member(self, owner: Value, name: str, at: Place) -> Value:
        data = owner.data
        if isinstance(data, Vector):
            return owner.part(_AXES[name]) if name in _AXES else built_in(owner, name, []) or Value()
        if isinstance(data, Container):
            return self._use(owner, "[]", [Value(name)])
        if isinstance(data, Instance):
            self._start(data)
            if variable := data.script.fields.get(name):
                return self._variable(data, variable).doubted(owner.doubts | _syntax_doubts(data))
            if name in data.script.methods:
                return Value(Function(data, name), doubts=owner.doubts)
            if name in data.script.enums:
                return Value(_Enum(data, name))
        if isinstance(data, _Enum):
            return self._member(Value(data.instance), f"{data.name}.{name}", at)
        path = f"{data.path}.{name}" if isinstance(data, Symbol) else name
        found = self._held(data, self.engine.property_name(name), self.state) if data is not None else None
        if found := found or self.engine.member(owner, name) or CONSTANTS.get(path):
            return found if isinstance(data, Symbol) else found.doubted(owner.doubts)
        if isinstance(data, Symbol | Instance):
            return unknown(path, at, Symbol(path))
        return derived(None, owner, unknown(path, at))

    def _variable(self, instance: Instance, variable: Field) -> Value:
        if "const" in variable.marks:
            if (instance, variable.name) not in self._ready:
                self._ready[instance, variable.name] = unknown(variable.name, variable.at)
                self._ready[instance, variable.name] = self._initial(instance, variable)
            return self._ready[instance, variable.name]
        if variable.getter and not self._is_in_accessor(variable):
            return self._invoke(instance, variable.getter, [])
        return self._held(instance, variable.name, self.state) or unknown(variable.name, variable.at)

    def _is_in_accessor(self, variable: Field) -> bool:
        accessors = [each for each in (variable.getter, variable.setter) if each]
        return any(frame.method in accessors for frame in self._frames[-2:])

    def _store(self, owner: Value, name: str, value: Value) -> None:
        data, variable, value = owner.data, None, value if not owner.known else value.doubted(owner.doubts)
        if isinstance(data, Instance):
            self._start(data)
            variable = data.script.fields.get(name)
        if variable and variable.setter and not self._is_in_accessor(variable):
            self._invoke(data, variable.setter, [value])
        elif variable:
            self.state[data, name] = converted(value, type_of(variable.type, self.held(data, name)))
        elif isinstance(data, Container):
            self._use(owner, "[]=", [Value(name), value])
        elif not self.engine.stores(owner, name, value) and data is not None:
            self.state[data, self.engine.property_name(name)] = value

    def _contents(self, holder: Value) -> Value:
        data = holder.data
        if isinstance(data, Container):
            return (self.held(data, "") or Value(data.first)).doubted(holder.doubts)
        return derived(listed(data) if type(data) is tuple else None, holder)

    def _use(self, holder: Value, method: str, arguments: Sequence[Value]) -> Value:
        contents = self._contents(holder)
        result, after = use(getattr(holder.data, "is_list", True), contents, method, arguments)
        if after is not contents and isinstance(holder.data, Container):
            self.state[holder.data, ""] = after
        return result

    # Expressions

    def _evaluate(self, expression: Expression) -> Value:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise _TooLongError
        value = self.engine.evaluated(expression, self._unrecorded(expression))
        if not value.known and not value.doubts:
            value = value.doubted(unknown(expression.text, expression.at).doubts)
        if self._seen is not None and len(self._frames) == 1:
            earlier = self._seen.get(expression, value)
            self._seen[expression] = either(earlier, value, Doubt("varies", expression.text, expression.at))
        return value

    def _unrecorded(self, expression: Expression) -> Value:
        frame, at = self._frames[-1], expression.at
        match expression:
            case Literal(value=data):
                sources = (Source("literal", "", at, data),) if type(data) in (int, float) else ()
                return Value(NULL if data is None else data, sources, _syntax_doubts(frame.instance))
            case Name(name="self" | "super"):
                return Value(frame.instance)
            case Name(name=name):
                local = None if expression.own else self.state.get((frame, name))
                return local or self._member(Value(frame.instance), name, at)
            case Member():
                return self._member(self._evaluate(expression.owner), expression.name, at)
            case Call():
                return self._call(expression)
            case Operation(operator="is" | "as", operands=(tested, named)):
                value = self._evaluate(tested)
                is_one = self.engine.is_a(value, path_of(named)[-1])
                if expression.operator == "is":
                    return derived(is_one, value)
                return derived(NULL, value) if is_one is False else value
            case Operation(operator="and" | "or"):
                return self._logic(expression.operator == "or", expression.operands)
            case Operation(operator="if", operands=(condition, then, otherwise)):
                if (holds := self._decided(self._evaluate(condition))) is not None:
                    return self._evaluate(then if holds else otherwise)
                why = Doubt("varies", condition.text, at)
                return either(self._perhaps(otherwise), self._perhaps(then), why)
        assert isinstance(expression, Operation)
        operands = [self._evaluate(each) for each in expression.operands]
        match expression.operator, operands:
            case "list", _:
                return Value(Container(True, listed(operands)))
            case "dictionary", _ if all(each.sure for each in operands[::2]):
                return Value(Container(False, tuple(zip(operands[::2], operands[1::2], strict=True))))
            case "[]", [holder, key]:
                return self._use(holder, "[]", [key])
            case "in", [key, holder]:
                return self._use(holder, "has", [key])
        return operate(expression.operator, operands) if operands else Value()

    def _decided(self, condition: Value) -> bool | None:
        return truth(condition) if self.engine.decides(condition) else None

    def _perhaps(self, expression: Expression) -> Value:
        """Evaluate what the game may skip."""
        with self._skippable(expression.at):
            return self._evaluate(expression)

    @contextmanager
    def _skippable(self, at: Place) -> Iterator[None]:
        """Whatever is assigned within is left in doubt, and the guess is that it was skipped."""
        before = dict(self.state)
        yield
        self.state = self._joined([before, self.state], at)

    def _logic(self, stops_at: bool, operands: Sequence[Expression]) -> Value:
        undecided: list[Value] = []
        for each in operands:
            value = self._perhaps(each) if undecided else self._evaluate(each)
            if (holds := self._decided(value)) is None:
                undecided.append(value)
            elif holds == stops_at:
                return Value(stops_at, doubts=value.doubts)
        guesses = [truth(each) for each in undecided]
        return derived(
            stops_at if stops_at in guesses else None if None in guesses else not stops_at, *undecided
        )

    def _call(self, call: Call) -> Value:
        frame = self._frames[-1]
        owner = self._evaluate(call.owner) if call.owner else Value(frame.instance)
        arguments = [self._evaluate(each) for each in call.arguments]
        if isinstance(owner.data, Instance) and (methods := self._methods_for(owner.data, call)):
            self._start(owner.data)
            values, calls = dict(zip(call.arguments, arguments, strict=True)), {}
            for method in methods:
                passed = filter(None, (argument_for(each, method, call) for each in method.parameters))
                calls[method] = [values.get(each) or self._in_frame(owner.data, each) for each in passed]
            before = None if self.engine.decides(owner) else dict(self.state)
            result = self._invoke_any(owner.data, calls)
            # If the object is only a guess, so is what its method does.
            if before is not None:
                self.state = self._joined([self.state, before], call.at)
            return result.doubted(owner.doubts)
        if isinstance(owner.data, Container) or type(owner.data) is tuple:
            return self._use(owner, call.name, arguments)
        # A property, such as `rb.velocity`, gives a copy, so only a variable is changed.
        if isinstance(call.owner, Name) and isinstance(owner.data, Vector) and call.name in VECTOR_SETTERS:
            self._assign(call.owner, changed_in_place(owner, call.name, arguments))
        if (found := self.engine.call(owner, call, arguments)) is not None:
            return found if isinstance(owner.data, Symbol) else found.doubted(owner.doubts)
        for each in arguments:
            if isinstance(each.data, Container) and call.owner:  # Code that is not known may change it.
                self.state[each.data, ""] = unknown(call.text, call.at)
            # What is handed a method, such as a timer, may call it at any time.
            if isinstance(each.data, Function) and not self._starting:
                with self._skippable(call.at):
                    self.run(each.data.name, owner=each.data.owner)
        found = built_in(owner if call.owner else None, call.name, arguments)
        return found or derived(None, *arguments, unknown(call.text, call.at))

    def _methods_for(self, instance: Instance, call: Call) -> list[Method]:
        current, name = self._frames[-1].method, call.name
        if name == "super" and current:
            name = current.name
        methods = instance.script.methods.get(name, []) if name else []
        if current and "super" in (call.name, *path_of(call.owner)):
            classes = instance.script.classes
            own = next((index for index, each in enumerate(classes) if current in each.methods), 0)
            methods = [each for each in methods if any(each in base.methods for base in classes[own + 1 :])]
        return [
            method
            for method in methods
            if len(call.arguments) <= len(method.parameters)
            and all(argument_for(each, method, call) for each in method.parameters)
        ]

    # Statements

    def _invoke_any(self, instance: Instance, calls: Mapping[Method, Sequence[Value]]) -> Value:
        """A class's methods hide its bases'. Overloads, and twins under #if, cannot be told apart."""
        first, before, ends, results = next(iter(calls)), self.state, [], []
        if not calls.keys() - {first}:
            return self._invoke(instance, first, calls[first])
        own = next(each.methods for each in instance.script.classes if first in each.methods)
        for method in (each for each in calls if each in own):
            self.state = dict(before)
            results.append(self._invoke(instance, method, calls[method]))
            ends.append(self.state)
        self.state = self._joined(ends, first.at)
        return any_of(results, first.name, first.at)

    def _invoke(self, instance: Instance, method: Method, arguments: Sequence[Value]) -> Value:
        self._work()
        if len(self._frames) > _DEEPEST or sum(each.method is method for each in self._frames) > 1:
            return unknown(method.name, method.at)
        self._frames.append(frame := _Frame(instance, method))
        for index, each in enumerate(method.parameters):
            value = arguments[index] if index < len(arguments) else unknown(each.name, each.at)
            self._declare(each, value)
        self.invoked.add(method)
        pause = _pause_in(method) if self._starting else None
        goes_on = self._block(method.body[:pause])
        if goes_on and pause is not None:
            self._waiting.append((instance, replace(method, body=method.body[pause + 1 :])))
        ends = [(self.state, Value(NULL))] if goes_on else []
        ends += frame.exits.get("return", [])[::-1]
        self._frames.pop()
        states = [{key: value for key, value in state.items() if key[0] is not frame} for state, _ in ends]
        self.state = self._joined(states or [self.state], method.at)
        results = [each for _, each in ends] or [Value()]
        return converted(any_of(results, method.name, method.at), method.type)

    def _declare(self, variable: Declare, value: Value) -> Value:
        frame = self._frames[-1]
        frame.types[variable.name] = type_of(variable.type, value)
        self.state[frame, variable.name] = value = converted(value, variable.type)
        return value

    def _joined(self, states: Sequence[State], at: Place) -> State:
        """The state after any one of these. The first gives the guesses."""
        joined = states[0]
        for other in states[1:]:
            differing = [key for key in joined | other if joined.get(key) is not other.get(key)]
            for key in differing:
                first, second = (self._held(*key, each) or self._unassigned(*key) for each in (joined, other))
                joined[key] = either(first, second, Doubt("varies", key[1], at))
        return joined

    def _unassigned(self, owner: Hashable, name: str) -> Value:
        if isinstance(owner, Container):
            return Value(owner.first)
        return (None if isinstance(owner, _Frame) else self.engine.member(Value(owner), name)) or Value()

    def _block(self, body: Body) -> bool:
        """Whether its end can be reached."""
        frame = self._frames[-1]
        goes_on = all(self._execute(each) for each in body)
        for each in body if goes_on else ():
            if isinstance(each, Declare):
                self.state.pop((frame, each.name), None)
        return goes_on

    def _execute(self, statement: Statement) -> bool:
        frame = self._frames[-1]
        match statement:
            case Declare(name=name, value=written):
                value = self._evaluate(written) if written else default_of(statement.type)
                self.state[frame, name] = _named(self._declare(statement, value), "local", name, statement.at)
            case Assign(target=target):
                value = self._evaluate(statement.value)
                if statement.operator:
                    value = operate(statement.operator, [self._evaluate(target), value])
                self._assign(target, value)
            case Evaluate():
                self._evaluate(statement.value)
            case Exit(kind=kind):
                value = self._evaluate(statement.value) if statement.value else Value(NULL)
                exits = frame.exits.setdefault("return" if kind == "wait" else kind, [])
                exits.append((dict(self.state), Value() if kind == "wait" else value))
                return kind == "wait"
            case If():
                if (holds := self._decided(self._evaluate(statement.condition))) is not None:
                    return self._block(statement.then if holds else statement.otherwise)
                if self.engine.passes_over(statement, frame.method):
                    return self._block(statement.otherwise)
                before, ends = self.state, []
                for branch in (statement.otherwise, statement.then):
                    self.state = dict(before)
                    if self._block(branch):
                        ends.append(self.state)
                self.state = self._joined(ends or [before], statement.at)
                return bool(ends)
            case Block(kind="callback"):
                before, outer = dict(self.state), frame.exits
                frame.exits = {}
                if not self._starting:
                    self._block(statement.body)
                ends = [self.state, *(state for each in frame.exits.values() for state, _ in each)]
                self.state, frame.exits = self._joined([before, *ends], statement.at), outer
            case Block(kind="switch"):
                return self._until_exit(statement, [], ("break",))
            case Block(kind="round"):
                return self._until_exit(statement, [], ("continue",))
            case Block():
                return self._loop(statement)
        return True

    def _loop(self, loop: Block) -> bool:
        match loop.body:
            case (Declare(value=Operation(operator="each", operands=(holder,))) as item, *rest):
                if (items := self._items_of(self._evaluate(holder))) is not None:
                    rounds = (self._declare(item, each) for each in items)
                    goes_on = self._unrolled(Block(loop.at, "round", tuple(rest)), rounds)
                    self.state.pop((self._frames[-1], item.name), None)
                    return goes_on
            case (If(condition=Operation(operator="for", operands=(test,)), then=body),):
                results: list[bool | None] = []

                def holds() -> bool:
                    is_short = len(results) < _MOST_ROUNDS
                    results.append(self._decided(self._evaluate(test)) if is_short else None)
                    return bool(results[-1])

                goes_on = self._unrolled(Block(loop.at, "round", body), iter(holds, False))
                if results[-1] is not None:
                    return goes_on
        # A doubt can pass from one variable to the next in each round.
        doubted = None
        while doubted != (doubted := self._doubted_variables()):
            self._until_exit(loop, [dict(self.state)], ("break", "continue"))
        return True

    def _items_of(self, holder: Value) -> list[Value] | None:
        """What a loop goes through, if that is known and short. A number counts up from 0."""
        if type(holder.data) is int and holder.data <= _MOST_ROUNDS:
            holder = derived(tuple(map(Value, range(holder.data))), holder)
        contents, is_list = self._contents(holder), getattr(holder.data, "is_list", True)
        if contents.known and self.engine.decides(contents) and len(contents.data) <= _MOST_ROUNDS:
            return [item if is_list else key for key, item in contents.data]
        return None

    def _unrolled(self, body: Block, rounds: Iterable[object]) -> bool:
        """Step through a loop's body once for each of `rounds`, until it surely leaves."""
        exits = self._frames[-1].exits
        outer = exits.pop("break", [])
        ends = [self.state] if all(self._execute(body) for _ in rounds) else []
        ends += [state for state, _ in exits.get("break", [])]
        self.state, exits["break"] = self._joined(ends or [self.state], body.at), outer
        return bool(ends)

    def _doubted_variables(self) -> set[tuple[Hashable, str]]:
        """Objects are left out that the loop may have made, since each round makes more."""
        owners = {self._frames[-1], self._frames[-1].instance, self.instance}
        return {key for key, value in self.state.items() if key[0] in owners and not value.sure}

    def _until_exit(self, block: Block, ends: list[State], kinds: Sequence[str]) -> bool:
        exits = self._frames[-1].exits
        outer = {kind: exits.pop(kind, []) for kind in kinds}
        if self._block(block.body):
            ends.append(self.state)
        ends += [state for kind in kinds for state, _ in exits.get(kind, [])]
        exits |= outer
        self.state = self._joined(ends or [self.state], block.at)
        return bool(ends)

    def _assign(self, target: Expression, value: Value) -> None:
        frame = self._frames[-1]
        match target:
            case Name(name=name) if not target.own and (frame, name) in self.state:
                self.state[frame, name] = converted(value, frame.types.get(name, ""))
            case Name(name=name):
                self._store(Value(frame.instance), name, value)
            case Member(name=name):
                owner = self._evaluate(target.owner)
                if name in _AXES and (isinstance(owner.data, Vector) or not owner.known):
                    parts = {axis: owner.part(axis) for axis in "xy"}
                    parts[_AXES[name]] = converted(value, "float")
                    self._assign(target.owner, vector(parts["x"], parts["y"]))
                elif not isinstance(owner.data, Vector):
                    self._store(owner, name, value)
            case Operation(operator="[]", operands=(holder, key, *_)):
                if isinstance((owner := self._evaluate(holder)).data, Container):
                    self._use(owner, "[]=", [self._evaluate(key), value])
                elif isinstance(owner.data, Instance) and type(name := self._evaluate(key).data) is str:
                    self._store(owner, name, value)
                else:
                    self._assign(holder, derived(None, value, unknown(target.text, target.at)))


@dataclass(frozen=True)
class _Enum:
    instance: Instance
    name: str


def _pause_in(method: Method) -> int | None:
    """While setting up, what follows `await owner.ready` is put off until all are ready."""
    for index, each in enumerate(method.body):
        if isinstance(each, Exit) and each.kind == "wait" and _SOON & {*path_of(each.value)[-1:]}:
            return index
    return None


def _syntax_doubts(instance: Instance) -> frozenset[Doubt]:
    error = instance.script.error
    return frozenset({Doubt("syntax", "", error)} if error else ())


def _named(value: Value, kind: Any, name: str, at: Place) -> Value:
    """A variable that is made of literals alone is itself the source of its value."""
    if isinstance(value.data, Vector):
        return vector(*(_named(value.part(axis), kind, f"{name}.{axis}", at) for axis in "xy"))
    if value.number is None or any(each.kind != "literal" for each in value.sources):
        return value
    if kind == "local" and not value.sources:  # The engine gave it, so there is no number here to change.
        return value
    return replace(given(value.data, Source(kind, name, at, None)), doubts=value.doubts)
