"""The value of a plain expression in a script. It is parsed and worked out here, and never run."""

import ast
import math
import operator
import re
import warnings
from collections.abc import Callable, Mapping
from typing import Any

from probe_studio.importers.godot.properties import LARGEST
from probe_studio.scene.vector import Vec2

_LONGEST = 400  # Characters. It also bounds how deep an expression can nest.
_CAST = re.compile(r"\s+as\s+(float|Vector2)\b")
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda a, b: int(a / b) if type(a) is type(b) is int else a / b,
    ast.Pow: lambda a, b: type(a * b)(math.pow(a, b)),
    ast.BitOr: operator.or_,
    ast.LShift: lambda a, b: a * int(math.pow(2, b)),
}
BUILT_IN: dict[str, Any] = {
    "true": True,
    "false": False,
    "PI": math.pi,
    "TAU": math.tau,
    "Vector2": Vec2,
    "float": float,
    "int": int,
    "sqrt": math.sqrt,
    "pow": math.pow,
    "deg_to_rad": math.radians,
    **{
        name + ending: does
        for name, does in (("abs", abs), ("min", min), ("max", max))
        for ending in ("", "f")
    },
}


def value_of(expression: str, names: Mapping[str, Any]) -> Any:
    """A number, a flag, a Vec2 or whatever a name stands for. None if any part of it is not known.

    A name may have dots in it. A function in `names` is given None for each argument that is not known.
    """
    if len(expression) > _LONGEST:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return _value(ast.parse(_CAST.sub("", expression).strip(), mode="eval").body, names)
    except (SyntaxError, ValueError, RecursionError):
        return None


def is_number(value: object) -> bool:
    return type(value) in (int, float)


def _value(node: ast.expr, names: Mapping[str, Any]) -> Any:
    try:
        value = _unchecked(node, names)
    except (ArithmeticError, TypeError, ValueError):
        return None
    numbers = value if isinstance(value, Vec2) else [value] * is_number(value)
    return value if all(is_number(each) and abs(each) < LARGEST for each in numbers) else None


def _unchecked(node: ast.expr, names: Mapping[str, Any]) -> Any:
    match node:
        case ast.Constant(value):
            return value
        case ast.Name(name):
            return names.get(name)
        case ast.Attribute(owner, name):
            vector = _value(owner, names)
            is_part = isinstance(vector, Vec2) and name in ("x", "y")
            return getattr(vector, name) if is_part else names.get(ast.unparse(node))
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
            return -_value(operand, names) if isinstance(sign, ast.USub) else _value(operand, names)
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            both = _value(left, names), _value(right, names)
            usable = all(is_number(each) or isinstance(each, Vec2) for each in both)
            return _OPERATORS[type(sign)](*both) if usable else None
        case ast.Call(function, arguments) if callable(does := _value(function, names)):
            return does(*(_value(each, names) for each in arguments))
    return None
