"""A file's statements by line: what each assigns, tests or returns. Lines count from 1."""

import ast
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from probe_studio.plugins.code.quantities import (
    KNOWN,
    USUAL_ARGUMENTS,
    Quantities,
    Quantity,
    declared,
    quantity_of,
    shared,
)
from probe_studio.tracing.parameters import Kind, Parameter

_OF_KIND: dict[Kind, Quantity] = {
    "length": "length",
    "angle": "degrees",
    "number": "number",
    "count": "number",
}


class Statement(NamedTuple):
    """Of an `if`, a loop or a `def`, this is only the head."""

    lines: range
    assigned: Quantities
    body: range  # The range is empty for a simple statement, and for a body on the head's own line.
    is_test: bool
    is_for: bool
    returns: bool


class Function(NamedTuple):
    name: str
    lines: range
    arguments: dict[str, tuple[int, Quantity]]  # Each has its line.


class FileOutline(NamedTuple):
    statements: dict[int, Statement]  # Each is listed under all of its lines.
    functions: dict[int, Function]  # By the first line, which is that of any decorator.
    known: Quantities


@lru_cache(16)
def outline_of(text: str, parameters: tuple[Parameter, ...]) -> FileOutline:
    """The text must be valid Python. An argument that is named as a parameter is taken to be it."""
    tree, known = ast.parse(text), dict(KNOWN)
    given = {**USUAL_ARGUMENTS, **{each.name: _OF_KIND.get(each.kind) for each in parameters}}
    outline = FileOutline({}, {}, known)
    for node in ast.walk(tree):
        for field in node.body if isinstance(node, ast.ClassDef) else ():
            if isinstance(field, ast.AnnAssign) and isinstance(field.target, ast.Name):
                name = f".{field.target.id}"
                known[name] = declared(field.annotation) or known.get(name)
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    for function in functions * 2:  # The first round learns what each function returns.
        _add_function(outline, known, function, given)
    return outline


def _add_function(
    outline: FileOutline, known: dict[str, Quantity], function: ast.FunctionDef, given: Quantities
) -> None:
    signature = function.args
    arguments = {
        each.arg: (each.lineno, declared(each.annotation) or given.get(each.arg))
        for each in (*signature.posonlyargs, *signature.args, *signature.kwonlyargs)
    }
    lines = range(_first_line(function), (function.end_lineno or 0) + 1)
    outline.functions[lines.start] = Function(function.name, lines, arguments)
    local, returned = known | {name: quantity for name, (_, quantity) in arguments.items()}, []
    earlier: Statement | None = None
    for node in _statements_in(function):
        head, body = list(_head(node)), getattr(node, "body", None) or getattr(node, "cases", [])
        first = _first_line(node)
        last = max(first, *map(_last_line, head[1:]), 0) if body else _last_line(node)
        local |= (assigned := _assigned(head, local))
        returns = isinstance(node, ast.Return)
        if isinstance(node, ast.Return):
            returned.append(quantity_of(node.value, local))
        if earlier and first in earlier.lines:  # Python reports a line once, however many statements it has.
            assigned = {**earlier.assigned, **assigned}
            earlier = earlier._replace(assigned=assigned, body=range(0), returns=earlier.returns or returns)
        else:
            inside = range(last + 1, _last_line(body[-1]) + 1 if body else 0)
            is_test, is_for = isinstance(node, ast.If | ast.While), isinstance(node, ast.For)
            earlier = Statement(range(first, last + 1), assigned, inside, is_test, is_for, returns)
        outline.statements.update(dict.fromkeys(earlier.lines, earlier))
    known[f"{function.name}()"] = declared(function.returns) or shared(returned)


def _statements_in(node: ast.AST) -> Iterator[ast.AST]:
    """In order, without those of inner functions, and without those that Python never runs."""
    for child in ast.iter_child_nodes(node):
        is_docstring = isinstance(child, ast.Expr) and isinstance(child.value, ast.Constant)
        if isinstance(child, ast.stmt | ast.ExceptHandler | ast.match_case):
            if not is_docstring and not isinstance(child, ast.Global | ast.Nonlocal):
                yield child
            if not isinstance(child, ast.FunctionDef | ast.ClassDef):
                yield from _statements_in(child)


def _assigned(nodes: list[ast.AST], known: Quantities) -> dict[str, Quantity]:
    """The variables that these nodes set, or change in place."""
    found: dict[str, Quantity] = {}

    def assign(target: ast.AST, value: ast.AST | None) -> None:
        match target, value:
            case ast.Name(id=name), _:
                found[name] = quantity_of(value, known)
            case ast.Tuple(elts=targets), ast.Tuple(elts=values) if len(targets) == len(values):
                for each, part in zip(targets, values, strict=True):
                    assign(each, part)
            case ((ast.Tuple(elts=targets) | ast.List(elts=targets)), _):
                is_point = isinstance(value, ast.expr) and quantity_of(value, known) == "point"
                for each in targets:
                    assign(each, ast.Attribute(value, "x") if is_point else None)  # type: ignore[arg-type]
            case ((ast.Attribute(value=owner) | ast.Subscript(value=owner) | ast.Starred(value=owner)), _):
                assign(owner, owner)

    for node in nodes:
        match node:
            case ast.Assign(targets=targets, value=value):
                for target in targets:
                    assign(target, value)
            case ast.AnnAssign(target=ast.Name(id=name), annotation=annotation) if declared(annotation):
                found[name] = declared(annotation)
            case ast.AnnAssign(target=target, value=given) | ast.NamedExpr(target=target, value=given):
                assign(target, given)
            case ast.AugAssign(target=target, op=op, value=value):
                assign(target, ast.BinOp(target, op, value))
            case ast.For(target=ast.Name(id=name), iter=ast.Call(func=ast.Name(id="range"))):
                found[name] = "number"
            case ast.For(target=target) | ast.withitem(optional_vars=ast.expr() as target):
                assign(target, None)
            case ast.Expr(
                value=ast.Call(func=ast.Attribute(value=owner, attr="append" | "add"), args=[item])
            ):
                assign(owner, item)  # A list has the quantity of its items.
    found.pop("_", None)
    return found


def _head(node: ast.AST) -> Iterator[ast.AST]:
    """The node and all of its parts that are no statements of their own."""
    yield node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.stmt | ast.ExceptHandler | ast.match_case):
            yield from _head(child)


def _first_line(node: ast.AST) -> int:
    start = node.pattern if isinstance(node, ast.match_case) else node
    return min(getattr(each, "lineno", 0) for each in (start, *getattr(node, "decorator_list", ())))


def _last_line(node: ast.AST) -> int:
    return getattr(node.body[-1] if isinstance(node, ast.match_case) else node, "end_lineno", 0)
