"""A class with its bases, and what can be told of it without working anything out."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from probe_studio.importers.scripts.arithmetic import VECTOR_SETTERS
from probe_studio.importers.scripts.containers import READERS
from probe_studio.importers.scripts.tree import (
    Assign,
    Block,
    Body,
    Call,
    Class,
    Declare,
    Exit,
    Expression,
    Field,
    If,
    Literal,
    Member,
    Method,
    Name,
    Node,
    Operation,
    Statement,
    children,
    path_of,
    variable_of,
    walk,
)

# What the engines call once, in this order, after an object has been given its saved values.
ENTER = ("Awake", "OnEnable", "_enter_tree", "_EnterTree")
READY = ("Start", "_ready", "_Ready")
SET_UP = {"_init", *ENTER, *READY, "OnValidate", "OnDrawGizmos", "OnDrawGizmosSelected"}
_CONTAINERS = "list", "dictionary"
_MOST_ROUTES = _MOST_CLASSES = 32
_DEEPEST = 6  # Calls that are followed back.


class Guard(NamedTuple):
    condition: Expression  # It is never a "not", an "and" that holds or an "or" that does not.
    holds: bool


class Site(NamedTuple):
    """Where a node stands."""

    method: Method | None  # None in the initialiser of a field.
    statement: Statement | Field
    guards: tuple[Guard, ...]  # The enclosing conditions, and those of earlier exits, in this method.
    in_callback: bool = False


def guards_of(condition: Expression, holds: bool) -> tuple[Guard, ...]:
    """What follows from a condition's being true, or false."""
    if isinstance(condition, Operation) and condition.operator == "not":
        return guards_of(condition.operands[0], not holds)
    if isinstance(condition, Operation) and condition.operator == ("and" if holds else "or"):
        return tuple(guard for each in condition.operands for guard in guards_of(each, holds))
    return (Guard(condition, holds),)


class Script:
    """`classes` has the class first, and then its bases. The parts of a partial class go side by side."""

    def __init__(self, classes: Sequence[Class]) -> None:
        self.classes = tuple(classes)
        self.error = next((each.error for each in classes if each.error), None)
        self.fields = {field.name: field for each in reversed(classes) for field in each.fields}
        self.enums = {name.partition(".")[0] for name in self.fields if "." in name}
        self.methods: dict[str, list[Method]] = {}  # A class's own come before those of its bases.
        for method in (method for each in classes for method in each.methods):
            self.methods.setdefault(method.name, []).append(method)

    @property
    def constructors(self) -> list[Method]:
        """C# runs the constructors of its bases first, and GDScript runs them only by `super`."""
        found = self.methods.get("_init", [])
        if found and not found[0].at.file.endswith(".cs"):
            return found[:1]
        return [each for each in reversed(found) if not each.parameters]

    @cached_property
    def sites(self) -> dict[Node, Site]:
        """Every statement and expression, in the order of the files."""
        sites: dict[Node, Site] = {}
        for each in self.classes:
            for field in each.fields:
                sites |= dict.fromkeys(walk(field.value) if field.value else (), Site(None, field, ()))
            accessors = [method for field in each.fields for method in (field.getter, field.setter) if method]
            for method in each.methods + accessors:
                _index(method.body, method, (), False, sites)
        return sites

    @cached_property
    def _named(self) -> dict[str, list[Node]]:
        """Calls, names, members and strings by what they say, and assignments by each name in the target."""
        named = defaultdict[str, list[Node]](list)
        for node in self.sites:
            if isinstance(node, Call | Name | Member | Declare):
                named[node.name].append(node)
            elif isinstance(node, Literal) and isinstance(node.value, str):
                named[node.value.partition(":")[0]].append(node)
            elif isinstance(node, Assign):
                for name in set(path_of(node.target)):
                    named[name].append(node)
        return named

    def calls(self, *names: str) -> list[Call]:
        """The calls of any function or method with one of these names, on whatever object."""
        return [each for name in names for each in self._named.get(name, ()) if isinstance(each, Call)]

    def assignments(self, name: str) -> list[Assign]:
        """The name may be anywhere in the target: "velocity" finds `rb.velocity.y += 1`.

        Assignments to a local variable of that name are left out.
        """
        found = [each for each in self._named.get(name, ()) if isinstance(each, Assign)]
        return [
            each for each in found if path_of(each.target)[0] != name or not self.is_local(_root(each.target))
        ]

    def mentions(self, name: str) -> list[Expression]:
        """Where a name is used and not called, or is spelt in a string, as a callback or a tween does."""
        return [each for each in self._named.get(name, ()) if isinstance(each, Name | Member | Literal)]

    def is_local(self, name: Expression) -> bool:
        method = self.sites[name].method
        if not isinstance(name, Name) or name.own or method is None:
            return False
        guards = self.sites[name].guards
        declared = (each for each in self._named[name.name] if isinstance(each, Declare))
        sites = (self.sites[each] for each in declared if each.at.line <= name.at.line)
        # Beyond the branch that declares it, a variable no longer hides a field.
        return any(each.name == name.name for each in method.parameters) or any(
            each.method is method
            and (name.name not in self.fields or each.guards == guards[: len(each.guards)])
            for each in sites
        )

    def callers(self, method: Method) -> list[Expression]:
        """The script's own calls of a method. For the accessor of a property, the uses of its name."""
        if method not in self.methods.get(method.name, ()):
            uses, field = self.mentions(method.name), self.fields.get(method.name)
            if field and field.setter is method:
                uses = [_root(each.target) for each in self.assignments(method.name)]
            return [each for each in uses if isinstance(each, Name) and self.sites[each].method is not method]
        return [each for each in self.calls(method.name) if path_of(each.owner) in ((), ("super",))]

    def routes(self, node: Node, _seen: tuple[Method, ...] = ()) -> list[tuple[Guard, ...]]:
        """All that guards a node, once for each chain of calls that leads to it. There is at least one."""
        method, _, guards, _ = self.sites[node]
        routes: list[tuple[Guard, ...]] = []
        if method and method not in _seen and len(_seen) < _DEEPEST:
            for caller in self.callers(method):
                routes += self.routes(caller, (*_seen, method)) if len(routes) < _MOST_ROUTES else ()
        return [outer + guards for outer in routes] or [guards]

    def definitions(self, expression: Expression) -> list[Expression]:
        """One step back from a name or a call of the script's own: every expression that gives it its value.

        Those are what is assigned to a variable, passed for a parameter, or returned by a method or a
        property. Each has its own entry in `sites`, with its guards.
        """
        if isinstance(expression, Call) and path_of(expression.owner) in ((), ("super",)):
            return [each for method in self.methods.get(expression.name, ()) for each in results_of(method)]
        if not isinstance(expression, Name):
            return []
        name, method = expression.name, self.sites[expression].method
        if method and self.is_local(expression):
            own = [each for each in self._named[name] if self.sites[each].method is method]
            found = [each.value for each in own if isinstance(each, Declare | Assign) and each.value]
            for parameter in (each for each in method.parameters if each.name == name):
                calls = [each for each in self.callers(method) if isinstance(each, Call)]
                passed = (argument_for(parameter, method, each) for each in calls)
                found += [each for each in passed if each in self.sites and each]
            return found
        found = [each.value for each in self.assignments(name) if path_of(each.target)[0] == name]
        if field := self.fields.get(name):
            found += results_of(field.getter) if field.getter else filter(None, [field.value])
        return found

    def is_set_up(self, node: Node) -> bool:
        """Does it run only before the first frame, or only in the editor?"""
        return self.runs_only_from(node, SET_UP)

    def runs_only_from(self, node: Node, entries: Container[str], _seen: tuple[Method, ...] = ()) -> bool:
        """Does every chain of calls that leads to the node begin in a method with one of those names?"""
        method, _, _, in_callback = self.sites[node]
        if method is None or method in _seen:
            return True
        callers = self.callers(method)
        is_handed_out = method.name not in self.fields and self.mentions(method.name)
        if in_callback or is_handed_out or len(_seen) > _DEEPEST:
            return False
        is_called = bool(callers) or method.name in entries or method.name in self.fields
        return is_called and all(self.runs_only_from(each, entries, (*_seen, method)) for each in callers)

    def changes(self, name: str) -> list[Node]:
        """What may change a variable or an engine's property of the object itself, once the game runs."""
        field, methods = self.fields.get(name), self.calls(*VECTOR_SETTERS)
        own: list[Node] = [*self._own_assignments(name)]
        # What set-up does to a list that the engine fills in is not followed.
        is_saved_list = field is not None and field.type.endswith(("[]", "List"))
        is_written_out = field and isinstance(field.value, Operation) and field.value.operator in _CONTAINERS
        if is_written_out or is_saved_list:
            own += [each for each in self.assignments(name) if path_of(each.target)[0] == name]
            methods = [each for each in self.sites if isinstance(each, Call) and each.name not in READERS]
        own += [each for each in methods if path_of(each.owner) == (name,)]
        spelt = [each for each, _ in self.set_by_name(name)]
        setters = (each for each in self.calls("set", "set_deferred") if field and not each.owner)
        computed = [each for each in setters if each.arguments and not isinstance(each.arguments[0], Literal)]
        return [*(each for each in own if is_saved_list or not self.is_set_up(each)), *spelt, *computed]

    def set_by_name(self, name: str) -> Iterator[tuple[Literal, Expression | None]]:
        """Each string that names a property for Godot to set or to tween, with the object that has it."""
        strings = [each for each in self.mentions(name) if isinstance(each, Literal)]
        for call in self.calls("set", "set_deferred", "Set", "SetDeferred"):
            yield from ((each, call.owner) for each in strings if each in call.arguments[:1])
        for each in strings:
            target = getattr(self.sites[each].statement, "target", None)
            is_key = isinstance(target, Operation) and target.operator == "[]" and each in target.operands[1:]
            # The evaluator follows what an object's own set-up assigns.
            if (
                target
                and is_key
                and not (path_of(target.operands[0]) in ((), ("self",)) and self.is_set_up(each))
            ):
                yield each, target.operands[0]
        for call in self.calls("tween_property", "interpolate_property", "TweenProperty"):
            yield from ((each, call.arguments[0]) for each in strings if each in call.arguments[1:2])

    def setters(self, name: str) -> set[str]:
        """The methods and the properties that assign to a variable, and that another script could use."""
        methods = (self.sites[each].method for each in self._own_assignments(name))
        return {each.name for each in methods if each} - SET_UP - {name, ""}

    def _own_assignments(self, name: str) -> list[Assign]:
        return [each for each in self.assignments(name) if path_of(variable_of(each.target)) == (name,)]


def with_bases(
    own: Class, named: Callable[[str], Iterable[Class]], base_of: Callable[[Class], Class | None]
) -> Script:
    """`named` gives every class of a name, since a partial class of C# may be in several files."""
    classes: list[Class] = []
    step: Class | None = own
    while step and step not in classes and len(classes) < _MOST_CLASSES:
        others = named(step.name) if "partial" in step.marks else ()
        parts = [step, *(each for each in others if each.at != step.at and "partial" in each.marks)]
        classes += parts
        step = next(filter(None, (base_of(each) for each in parts if each.base)), None)
    return Script(classes)


def argument_for(parameter: Declare, method: Method, call: Call) -> Expression | None:
    """What a call passes for a parameter, or else the default."""
    if parameter.name in call.labels:
        return call.arguments[call.labels.index(parameter.name)]
    index = method.parameters.index(parameter)
    is_given = index < len(call.arguments) and not any(call.labels[index : index + 1])
    return call.arguments[index] if is_given else parameter.value


def _root(target: Expression) -> Expression:
    while isinstance(target, Member | Operation) and (inner := next(children(target), None)):
        assert isinstance(inner, Expression)
        target = inner
    return target


def results_of(method: Method) -> Iterator[Expression]:
    return (
        each.value for each in walk(method) if isinstance(each, Exit) and each.kind == "return" and each.value
    )


def _leaves(body: Body) -> bool:
    return any(
        (isinstance(each, Exit) and each.kind != "wait")
        or (isinstance(each, If) and _leaves(each.then) and _leaves(each.otherwise))
        for each in body
    )


def _index(
    body: Body, method: Method, guards: tuple[Guard, ...], later: bool, sites: dict[Node, Site]
) -> None:
    for statement in body:
        sites[statement] = site = Site(method, statement, guards, later)
        for inner in children(statement):
            if isinstance(inner, Expression):
                sites.update(dict.fromkeys(walk(inner), site))
        if isinstance(statement, Block):
            _index(statement.body, method, guards, later or statement.kind == "callback", sites)
        elif isinstance(statement, If):
            held, failed = guards_of(statement.condition, True), guards_of(statement.condition, False)
            _index(statement.then, method, guards + held, later, sites)
            _index(statement.otherwise, method, guards + failed, later, sites)
            guards += failed if _leaves(statement.then) else held if _leaves(statement.otherwise) else ()
