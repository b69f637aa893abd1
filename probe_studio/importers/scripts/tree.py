"""One small tree for both languages. Nodes compare by identity, so they can be keys."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal as OneOf
from typing import NamedTuple


class Place(NamedTuple):
    file: str
    line: int  # From 1, or 0 if only the file is known.

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


NOWHERE = Place("", 0)
INFERRED = "var"  # The type of a variable that keeps the type of its first value.


@dataclass(eq=False)
class Node:
    at: Place
    # Where it starts and ends, in characters of the text with Unix line ends. Brackets around it count.
    span: tuple[int, int] = field(default=(0, 0), kw_only=True)


@dataclass(eq=False)
class Expression(Node):
    text: str = field(default="", kw_only=True)  # As the file has it.
    bare_span: tuple[int, int] = field(default=(0, 0), kw_only=True)  # Without brackets around it.


@dataclass(eq=False)
class Literal(Expression):
    value: bool | int | float | str | None


@dataclass(eq=False)
class Name(Expression):
    """`this` is "self", and `base` is "super"."""

    name: str
    own: bool = False  # It follows `self.` or `this.`, so it is no local variable.


@dataclass(eq=False)
class Member(Expression):
    owner: Expression
    name: str


@dataclass(eq=False)
class Call(Expression):
    """Also `new Vector2(…)`, a cast to a number or a vector, and `$Path`, which calls `get_node`."""

    owner: Expression | None  # What stands before the dot, unless that is `self` or `this`.
    name: str
    arguments: tuple[Expression, ...]
    labels: tuple[str, ...] = ()  # In C#, the name of each argument. It is empty for one that has none.
    types: tuple[str, ...] = ()  # As in `GetComponent<Rigidbody2D>()`.


@dataclass(eq=False)
class Operation(Expression):
    """The operators are those of C#, but for "and", "or" and "not". "[]" is an index, and "list" a list.

    "dictionary" has keys and items in turn, "if" a condition and two results, and "each" what a loop goes
    through. "?" stands for anything else, and has the expressions inside it.
    """

    operator: str
    operands: tuple[Expression, ...]


Body = tuple["Statement", ...]


@dataclass(eq=False)
class Declare(Node):
    name: str
    type: str  # Empty if it may hold anything.
    value: Expression | None


@dataclass(eq=False)
class Assign(Node):
    """One inside an expression, such as `i++` or `out hit`, stands before the statement that holds it."""

    target: Expression
    operator: str  # "+" for `+=`, and empty for `=`.
    value: Expression


@dataclass(eq=False)
class Evaluate(Node):
    value: Expression


@dataclass(eq=False)
class Exit(Node):
    """A "wait" is an `await` or a `yield`: what follows it runs later."""

    kind: OneOf["return", "break", "continue", "wait"]
    value: Expression | None = None


@dataclass(eq=False)
class If(Node):
    """A `match` or a `switch` is a chain of these. Code under `#if` has a condition that is not known."""

    condition: Expression
    then: Body
    otherwise: Body = ()


@dataclass(eq=False)
class Block(Node):
    """A "callback" is the body of a lambda or a local function. It stands before its statement.

    A `break` leaves a "switch", and a `continue` leaves a "round", which the step of a C# `for` follows.
    """

    kind: OneOf["loop", "round", "switch", "callback"]
    body: Body


Statement = Declare | Assign | Evaluate | Exit | If | Block


@dataclass(eq=False)
class Method(Node):
    name: str  # A constructor is "_init". The accessors of a property have the property's name.
    parameters: tuple[Declare, ...]
    body: Body
    type: str = ""
    is_static: bool = False


@dataclass(eq=False)
class Field(Node):
    """A variable, a constant or a property. A member of an enum is a constant, named as in "State.IDLE"."""

    name: str
    type: str
    value: Expression | None
    # Modifiers, attributes and annotations, such as "const", "public", "SerializeField" and "onready".
    marks: frozenset[str] = frozenset()
    getter: Method | None = None
    setter: Method | None = None


@dataclass(eq=False)
class Class(Node):
    name: str
    base: str = ""  # A class's name with no namespace, or in GDScript a path in double quotes.
    fields: list[Field] = field(default_factory=list)
    methods: list[Method] = field(default_factory=list)
    marks: frozenset[str] = frozenset()  # Such as "tool".
    signals: list[str] = field(default_factory=list)
    error: Place | None = None  # The file's first syntax error. Nothing in such a file is sure.


def children(node: Node) -> Iterator[Node]:
    for value in vars(node).values():
        for each in value if type(value) in (tuple, list) else (value,):
            if isinstance(each, Node):
                yield each


def walk(node: Node) -> Iterator[Node]:
    """The node and all that is inside it, in the order of the file."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending += reversed(list(children(node)))


def path_of(expression: Expression | None) -> tuple[str, ...]:
    """("rb", "velocity", "y") for `rb.velocity.y`. A call is its name and "()", and anything else is "?"."""
    match expression:
        case None:
            return ()
        case Name():
            return (expression.name,)
        case Member():
            return (*path_of(expression.owner), expression.name)
        case Call():
            return (*path_of(expression.owner), f"{expression.name}()")
        case Operation(operator="as"):
            return path_of(expression.operands[0])
        case Operation(operator="[]"):
            return (*path_of(expression.operands[0]), "?")
    return ("?",)


def variable_of(target: Expression) -> Expression:
    """What an assignment's target is a part of: `rb.velocity` for `rb.velocity.x`, and `a` for `a[0]`."""
    match target:
        case Member(name="x" | "y" | "X" | "Y", owner=inner) | Operation(operator="[]", operands=(inner, *_)):
            return variable_of(inner)
    return target
