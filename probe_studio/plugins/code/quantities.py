"""What an expression measures, as far as its source tells. A wrong unit is worse than none."""

import ast
import re
from collections.abc import Mapping
from typing import Literal

# An offset between two points is a "point" too, since both scale alike.
Quantity = Literal["length", "point", "direction", "degrees", "radians", "number"] | None
Quantities = Mapping[str, Quantity]

# The names of the public API. A file adds its own fields, and its own functions with "()" after their names.
KNOWN: Quantities = {
    **dict.fromkeys((".distance", ".radius", ".width", ".height"), "length"),
    **dict.fromkeys((".point", ".feet", ".position", ".centre", "simulate_contact()"), "point"),
    **dict.fromkeys((".normal", "UP", "DOWN", "downhill()", "heading()", "unit()"), "direction"),
    **dict.fromkeys((".stand_angle", "tilt()", "angle_between()", "degrees()"), "degrees"),
    **dict.fromkeys(("radians()", "acos()", "asin()", "atan()", "atan2()"), "radians"),
    **dict.fromkeys(("sin()", "cos()", "tan()", "len()"), "number"),
}
# An argument of one of these names needs no annotation.
USUAL_ARGUMENTS: Quantities = {
    **dict.fromkeys(("origin", "centre", "center", "point", "spot"), "point"),
    "normal": "direction",
}
_DECLARED: Quantities = {"Length": "length", "Angle": "degrees", "Number": "number", "Count": "number"}
_COMPONENT: dict[Quantity, Quantity] = {"point": "length", "direction": "number"}
_PRODUCTS: dict[frozenset[Quantity], Quantity] = {
    frozenset({"number"}): "number",
    frozenset({"number", "length"}): "length",
    frozenset({"number", "point"}): "point",
    frozenset({"number", "direction"}): "direction",
    frozenset({"length", "direction"}): "point",
}
_DEGREES_TO_RADIANS = re.compile(r"deg.*rad", re.IGNORECASE)


def declared(annotation: ast.expr | None) -> Quantity:
    if isinstance(annotation, ast.Subscript) and isinstance(annotation.slice, ast.Tuple):
        is_annotated = _last_name(annotation.value) == "Annotated"
        return declared(annotation.slice.elts[0]) if is_annotated else None
    return _DECLARED.get(_last_name(annotation))


def quantity_of(node: ast.AST | None, known: Quantities) -> Quantity:
    match node:
        case ast.Constant(value=int() | float()):
            return "number"
        case ast.Name(id=name):
            return known.get(name)
        case ast.Attribute(value=owner, attr="x" | "y" | "length"):
            return _COMPONENT.get(quantity_of(owner, known))
        case ast.Attribute(attr=name):
            return known.get(name if name.isupper() else f".{name}")
        case ast.UnaryOp(operand=inner) | ast.NamedExpr(value=inner):
            return quantity_of(inner, known)
        case ast.IfExp(body=one, orelse=other) | ast.BinOp(left=one, op=ast.Add() | ast.Sub(), right=other):
            return shared([quantity_of(one, known), quantity_of(other, known)])
        case ast.BinOp(left=left, op=ast.Mult(), right=right):
            factors = frozenset({quantity_of(left, known), quantity_of(right, known)})
            converts = "degrees" in factors and _DEGREES_TO_RADIANS.match(_last_name(right))
            return "radians" if converts else _PRODUCTS.get(factors)
        case ast.BinOp(left=left, op=ast.Div(), right=right):
            above, below = quantity_of(left, known), quantity_of(right, known)
            if above == below == "length":
                return "number"
            return above if below == "number" and above in ("length", "number") else None
        case ast.Tuple(elts=[_, _] as parts) | ast.Call(func=ast.Name(id="Vec2"), args=parts):
            return "point" if shared([quantity_of(each, known) for each in parts]) == "length" else None
        case ast.Call(func=ast.Attribute(attr="Vec2"), args=parts):
            return quantity_of(ast.Tuple(parts), known)
        case ast.Call(func=ast.Name(id="abs" | "min" | "max" | "float"), args=parts):
            return shared([quantity_of(each, known) for each in parts])
        case ast.Call(func=function):
            return known.get(f"{_last_name(function)}()")
    return None


def shared(quantities: list[Quantity]) -> Quantity:
    """The quantity of a sum or a choice. A bare number takes that of the others."""
    named = set(quantities) - {None, "number"}
    if named:
        return named.pop() if len(named) == 1 else None
    return "number" if set(quantities) == {"number"} else None


def _last_name(node: ast.AST | None) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""
