"""What the two front ends share, in turning tree-sitter's nodes into those of `tree`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from tree_sitter import Language, Parser
from tree_sitter import Node as Syntax

from probe_studio.importers.scripts.tree import (
    Body,
    Call,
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
)

OPERATORS = {"&&": "and", "||": "or", "!": "not"}
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
CASTS = {"float", "double", "int", "Vector2", "Vector3"}


def parts(node: Syntax | None) -> list[Syntax]:
    return [each for each in node.named_children if not each.is_extra or each.is_error] if node else []


def part(node: Syntax | None, *types: str) -> Syntax | None:
    return next((each for each in node.children if each.type in types), None) if node else None


def member(at: Place, owner: Expression, name: str) -> Expression:
    return Name(at, name, own=True) if _is_self(owner) else Member(at, owner, name)


def call(at: Place, function: Expression, arguments: Iterable[Expression]) -> Call:
    if isinstance(function, Name):
        return Call(at, None, function.name, tuple(arguments))
    if isinstance(function, Member):
        return Call(at, function.owner, function.name, tuple(arguments))
    return Call(at, function, "", tuple(arguments))


def chain(branches: list[tuple[Expression, Body]]) -> Body:
    """The first branch whose condition holds."""
    rest: Body = ()
    for condition, body in reversed(branches):
        always = isinstance(condition, Literal) and condition.value is True
        rest = body if always else (If(condition.at, condition, body, rest),)
    return rest


def _is_self(expression: Expression) -> bool:
    return isinstance(expression, Name) and expression.name == "self"


class FrontEnd:
    def __init__(self, grammar: object, text: str, code: str, file: str) -> None:
        """`code` is the text with spaces in place of what the grammar should not see."""
        self.file, self._text = file, text
        # GDScript's grammar takes only ASCII in a name. With a byte a character, offsets are the text's.
        code = _NOT_ASCII.sub(lambda found: " " if found[0].isspace() else "u", code)
        self.root = Parser(Language(grammar)).parse(code.encode()).root_node
        self.before: list[Statement] = []  # What the expressions of the present statement have put before it.

    def lower_statement(self, node: Syntax) -> Iterable[Statement]:
        raise NotImplementedError

    def lower_expression(self, node: Syntax) -> Expression:
        raise NotImplementedError

    def text(self, node: Syntax | None) -> str:
        return self._text[node.start_byte : node.end_byte] if node else ""

    def at(self, node: Syntax) -> Place:
        return Place(self.file, node.start_point[0] + 1)

    def first_error(self) -> Place | None:
        node = self.root
        while inner := next((each for each in node.children if each.has_error), None):
            node = inner
        return self.at(node) if self.root.has_error else None

    def body(self, nodes: Iterable[Syntax | None]) -> Body:
        outer, body = self.before, list[Statement]()
        for node in filter(None, nodes):
            self.before = []
            statements = list(self.lower_statement(node))
            for each in statements:
                each.span = each.span if any(each.span) else self.span(node, node)
            body += self.before + statements
        self.before = outer
        return tuple(body)

    def hoisted_method(self, at: Place) -> list[Method]:
        """A nameless method for the lambdas in a field's initialiser, if it has any."""
        return [Method(at, "", (), tuple(self.before))] if self.before else []

    def expression(self, node: Syntax | None) -> Expression:
        if node is None:
            return Operation(Place(self.file, 0), "?", ())
        return self.spanning(self.lower_expression(node), node, node)

    def span(self, first: Syntax, last: Syntax) -> tuple[int, int]:
        return first.start_byte, last.end_byte

    def spanning(self, expression: Expression, first: Syntax, last: Syntax) -> Expression:
        expression.span = self.span(first, last)
        expression.bare_span = expression.bare_span if any(expression.bare_span) else expression.span
        expression.text = expression.text or self._text[slice(*expression.span)]
        return expression

    def optional(self, node: Syntax | None) -> Expression | None:
        return self.expression(node) if node else None

    def unknown(self, node: Syntax, *inside: Expression) -> Expression:
        return Operation(self.at(node), "?", inside, text=self.text(node))

    def number(self, node: Syntax, digits: str, is_whole: bool) -> Expression:
        try:
            base = 0 if digits[:2].lower() in ("0x", "0b") else 10
            number = int(digits, base) if is_whole else float(digits)
            return Literal(self.at(node), number) if abs(number) < 2**64 else self.unknown(node)
        except ValueError:
            return self.unknown(node)

    def equals(self, subject: Syntax | None, pattern: Expression) -> Expression:
        left = self.expression(subject)
        return Operation(pattern.at, "==", (left, pattern), text=f"{left.text} == {pattern.text}")

    def enum(self, name: str, members: Iterable[tuple[Syntax | None, Syntax | None]]) -> Iterator[Field]:
        """`members` has the name of each, and its value if one is written."""
        last: Expression | None = None
        steps = 0
        for key, written in members:
            if key is None:
                continue
            at = self.at(key)
            if written:
                last, steps = self.expression(written), 0
            value = Operation(at, "+", (replace(last), Literal(at, steps))) if last else Literal(at, steps)
            steps += 1
            yield Field(at, f"{name}.{self.text(key)}".lstrip("."), "int", value, frozenset({"const"}))
