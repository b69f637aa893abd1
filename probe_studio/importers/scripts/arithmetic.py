"""The operators and the mathematical functions of both languages, over values that may not be known."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

from probe_studio.importers.scripts.containers import Container
from probe_studio.importers.scripts.tree import INFERRED
from probe_studio.importers.scripts.values import NULL, Symbol, Value, Vector, derived, vector

_LARGEST = 1e15
_LONGEST_TEXT = 1000
VECTOR_SETTERS = "Set", "Normalize", "Scale"  # The methods by which C# changes a vector in place.
_CHOOSERS = "min", "max", "clamp", "movetoward"


def _divide(a: float, b: float) -> float:
    return int(a / b) if type(a) is type(b) is int else a / b


def _move_toward(start: float, target: float, step: float) -> float:
    return float(target if abs(target - start) <= step else start + math.copysign(1, target - start) * step)


_OPERATORS: dict[tuple[str, int], Callable[..., Any]] = {
    ("-", 1): operator.neg,
    ("+", 1): operator.pos,
    ("~", 1): operator.invert,
    ("+", 2): operator.add,
    ("-", 2): operator.sub,
    ("*", 2): operator.mul,
    ("/", 2): _divide,
    ("%", 2): lambda a, b: type(a * b)(math.fmod(a, b)),
    ("**", 2): lambda a, b: type(a * b)(math.pow(a, b)),
    ("|", 2): operator.or_,
    ("&", 2): operator.and_,
    ("^", 2): operator.xor,
    ("<<", 2): lambda a, b: a << min(b, 64),
    (">>", 2): operator.rshift,
    ("<", 2): operator.lt,
    ("<=", 2): operator.le,
    (">", 2): operator.gt,
    (">=", 2): operator.ge,
}
_FOR_ANY_NUMBER: dict[str, Callable[..., Any]] = {
    "abs": abs,
    "min": min,
    "max": max,
    "sign": lambda a: type(a)((a > 0) - (a < 0)),
    "clamp": lambda a, least, most: least if a < least else min(a, most),
    "lerp": lambda a, b, weight: a + (b - a) * weight,
    "floor": lambda a: type(a)(math.floor(a)),
    "ceil": lambda a: type(a)(math.ceil(a)),
}
# Each name is in lower case and has no underscores, so that one serves both languages.
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **_FOR_ANY_NUMBER,
    **{
        f"{name}f": lambda *given, does=does: does(*map(float, given))
        for name, does in _FOR_ANY_NUMBER.items()
    },
    **{f"{name}i": lambda *given, does=does: int(does(*given)) for name, does in _FOR_ANY_NUMBER.items()},
    **{name: getattr(math, name) for name in ("sqrt", "pow", "exp", "sin", "cos", "tan")},
    **dict.fromkeys(("float", "double"), float),
    **dict.fromkeys(("movetoward", "movetowards"), _move_toward),
    **dict.fromkeys(("degtorad", "deg2rad"), math.radians),
    **dict.fromkeys(("isequalapprox", "approximately"), lambda a, b: abs(a - b) < 1e-5 * max(1, abs(a))),
    "int": int,
    "bool": bool,
    "iszeroapprox": lambda a: abs(a) < 1e-5,
}
_DIRECTIONS = {"zero": (0, 0), "one": (1, 1), "left": (-1, 0), "right": (1, 0), "up": (0, 1), "down": (0, -1)}
CONSTANTS: dict[str, Value] = {
    **dict.fromkeys(("PI", "Mathf.PI", "Mathf.Pi", "Math.PI"), Value(math.pi)),
    **dict.fromkeys(("TAU", "Mathf.Tau"), Value(math.tau)),
    **dict.fromkeys(("INF", "Mathf.Infinity", "float.PositiveInfinity"), Value(math.inf)),
    "Mathf.Deg2Rad": Value(math.pi / 180),
    "Mathf.Rad2Deg": Value(180 / math.pi),
    "Mathf.Epsilon": Value(1.4e-45),
    # Unity spells these in lower case, and its y is up. Godot's is down.
    **{f"Vector{size}.{name}": vector(x, y) for name, (x, y) in _DIRECTIONS.items() for size in "23"},
    **{
        f"Vector2.{spelt}": vector(x, y if name == "one" else -y)
        for name, (x, y) in _DIRECTIONS.items()
        for spelt in (name.upper(), name.title())
    },
}


def truth(value: Value) -> bool | None:
    """What a condition makes of it, if that is known."""
    if not value.known or isinstance(value.data, Container):
        return None
    if isinstance(value.data, Vector):
        return value.pair != (0, 0)
    return value.data is not NULL and bool(value.data)


def converted(value: Value, type_name: str) -> Value:
    """As a variable of that type holds it."""
    if type_name == "bool" and value.known and not isinstance(value.data, bool):
        return derived(truth(value), value)  # Unity's hits and objects turn into flags.
    if type_name == "Vector2i" and isinstance(value.data, Vector):  # Its arithmetic is not followed.
        return derived(None, value)
    if value.number is None or type_name not in ("int", "float", "double"):
        return value
    return _apply(_FUNCTIONS[type_name], [value])


def type_of(declared: str, first: Value | None) -> str:
    """The type of a variable that was declared so, and that holds `first`."""
    return type(first.data).__name__ if first and declared == INFERRED else declared


def default_of(type_name: str) -> Value:
    if type_name in ("Vector2", "Vector3"):
        return vector(0, 0)
    return Value({"int": 0, "float": 0.0, "double": 0.0, "bool": False}.get(type_name))


def operate(sign: str, operands: Sequence[Value]) -> Value:
    first, last = operands[0], operands[-1]
    if sign == "not":
        return derived(None if (holds := truth(first)) is None else not holds, first)
    if sign in ("==", "!="):
        if not (first.known and last.known) or type(first.data) is type(last.data) is Container:
            return derived(None, *operands)
        same = first.pair == last.pair if first.pair else first.data == last.data
        return derived(same == (sign == "=="), *operands)
    if sign == "+" and type(first.data) is type(last.data) is str:
        return derived((first.data + last.data)[:_LONGEST_TEXT], *operands)
    if sign in ("+", "-", "*", "/") and any(isinstance(each.data, Vector) for each in operands):
        return vector(*(operate(sign, [_along(each, axis) for each in operands]) for axis in "xy"))
    zeros = [each for each in operands if each.number == 0 and each.sure]
    if sign == "*" and zeros:
        is_known = first.number is not None and last.number is not None
        return derived(first.data * last.data if is_known else 0.0, *zeros)
    return _apply(_OPERATORS.get((sign, len(operands))), operands)


def built_in(owner: Value | None, name: str, arguments: Sequence[Value]) -> Value | None:
    """The result of a function of the language or its mathematics. None if it is no such function."""
    plain = name.lower().replace("_", "")
    if owner is not None and isinstance(owner.data, Vector):
        return _of_vector(owner, plain, arguments)
    if owner is not None and owner.number is not None and plain in ("assingle", "asdouble"):
        return converted(owner, "float")
    if owner is not None and type(owner.data) is str and plain in ("tolower", "toupper"):
        return derived(owner.data.lower() if plain == "tolower" else owner.data.upper(), owner)
    if owner is not None and owner.data not in (Symbol("Mathf"), Symbol("Math"), Symbol("MathF")):
        return None
    types = [type(each.data) for each in arguments]
    # C# has an overload for whole numbers only if all are whole, and its Floor and Ceil have none.
    if owner is not None and (float in types or plain in ("floor", "ceil")):
        arguments = [converted(each, "float") for each in arguments]
    if name in ("str", "String", "StringName", "NodePath") and types == [str]:
        return arguments[0]
    if name == "range" and len(arguments) == 1:
        return converted(arguments[0], "int")  # A loop takes a number as that many rounds.
    if name in ("Vector2", "Vector3", "new") and len(arguments) > 1:
        return vector(*(converted(each, "float") for each in arguments[:2]))
    if name in ("Vector2", "Vector3"):
        return arguments[0] if arguments else default_of(name)
    if plain == "lerp" and len(arguments) == 3 and isinstance(arguments[0].data, Vector):
        return _of_vector(arguments[0], plain, arguments[1:])
    # Unity's Sign of 0 is 1, and its Lerp stops at the ends. Godot's, of the same names, do neither.
    last = arguments[-1].number if arguments else None
    if last is not None and ((name == "Sign" and last == 0) or (name == "Lerp" and not 0 <= last <= 1)):
        return derived(None, *arguments)
    if plain not in _FUNCTIONS:
        return None
    result = _apply(_FUNCTIONS[plain], arguments)
    chosen = [each for each in arguments if plain.startswith(_CHOOSERS) and each.number == result.data]
    return Value(result.data, chosen[-1].sources, result.doubts) if chosen and result.known else result


def changed_in_place(own: Value, method: str, arguments: Sequence[Value]) -> Value:
    """What one of `VECTOR_SETTERS` leaves of a vector."""
    if method == "Normalize":
        return _of_vector(own, "normalized", arguments)
    if method == "Scale":
        return operate("*", [own, *arguments])
    return built_in(None, "Vector2", arguments) or Value()


def _of_vector(own: Value, name: str, arguments: Sequence[Value]) -> Value:
    length = _apply(math.hypot, [own.part("x"), own.part("y")])
    match name, arguments:
        case "length" | "magnitude", []:
            return length
        case "normalized", []:
            return own if length.number == 0 else operate("/", [own, length])
        case "abs" | "sign", []:
            return vector(*(_apply(_FUNCTIONS[name], [own.part(axis)]) for axis in "xy"))
        case "orthogonal", []:
            return vector(own.part("y"), operate("-", [own.part("x")]))
        case "iszeroapprox", []:
            return _apply(_FUNCTIONS[name], [length])
        case "limitlength", [most]:
            return operate(
                "*", [own, _apply(lambda has, most: min(1.0, most / has) if has else 1.0, [length, most])]
            )
        case "dot", [other]:
            product = operate("*", [own, other])
            return operate("+", [product.part("x"), product.part("y")])
        case "lerp", [target, weight]:
            return operate("+", [own, operate("*", [operate("-", [target, own]), weight])])
        case "movetoward", [target, step]:
            gap = _of_vector(operate("-", [target, own]), "length", [])
            weight = _apply(lambda step, gap: min(1.0, step / gap) if gap else 1.0, [step, gap])
            return _of_vector(own, "lerp", [target, weight])
    return derived(None, own, *arguments)


def _along(value: Value, axis: str) -> Value:
    return value if type(value.data) in (int, float) else value.part(axis)


def _apply(does: Callable[..., Any] | None, arguments: Sequence[Value]) -> Value:
    result = None
    if does and all(type(each.data) in (int, float, bool) for each in arguments):
        try:
            result = does(*(each.data for each in arguments))
        except (ArithmeticError, TypeError, ValueError):
            result = None
    is_usable = result is not None and (abs(result) < _LARGEST or result in (math.inf, -math.inf))
    return derived(result if is_usable else None, *arguments)
