"""Finding a function's parameters in its signature, and the annotations that give them units."""

import inspect
import math
import re
from collections.abc import Callable, Mapping
from typing import Annotated, NamedTuple

from probe_studio.tracing.parameters import Kind, Parameter


class _Declared(NamedTuple):
    kind: Kind


Length = Annotated[float, _Declared("length")]
Speed = Annotated[float, _Declared("speed")]
Acceleration = Annotated[float, _Declared("acceleration")]
Angle = Annotated[float, _Declared("angle")]
Count = Annotated[int, _Declared("count")]
Number = Annotated[float, _Declared("number")]

# Names such as `radius` and `width` are left out, since they are as often a share of the body's.
_WELL_KNOWN: dict[Kind, str] = {
    "length": r"skin_width|(safe_)?margin|(step|jump)_height|(\w+_)?(distance|length)",
    "speed": r"(walk_|run_|move_|jump_|fall_|max_)*speed",
    "acceleration": r"gravity|(\w+_)?acceleration",
}
_ALWAYS_LENGTHS = ("reach", "skin")  # The judge reads these as metres, whatever the function makes of them.


def parameters_of(
    function: Callable[..., object], known: Mapping[str, tuple[float, float, str]]
) -> list[Parameter]:
    """Each argument with a number or a bool for its default. `known` gives lengths a range and help."""
    found = []
    for each in list(inspect.signature(function).parameters.values())[2:]:
        name, default = each.name, each.default
        notes = getattr(_evaluated(each.annotation, function), "__metadata__", ())
        help_text = next((note.rstrip(".") for note in notes if isinstance(note, str)), "")
        if name in known:
            found.append(Parameter(name, float(default), *known[name]))
        elif type(default) is bool and name not in _ALWAYS_LENGTHS and each.kind != each.POSITIONAL_ONLY:
            found.append(Parameter(name, default, help=help_text, kind="flag"))
        elif type(default) in (int, float) and math.isfinite(default):
            declared = next((note.kind for note in notes if isinstance(note, _Declared)), None)
            kind = "length" if name in _ALWAYS_LENGTHS else declared or _kind_by_name(name, default)
            value = default if kind == "count" else float(default)
            found.append(Parameter(name, value, help=help_text, kind=kind))
    return found


def _kind_by_name(name: str, default: float) -> Kind:
    """A wrong unit is worse than none, so the default must fit the guess too."""
    if re.fullmatch(r"(\w+_)?angle|slope_limit", name):
        return "angle" if abs(default) > math.tau else "undeclared"  # A small one may be in radians.
    if type(default) is int:
        return "undeclared"  # A whole number may well count pixels, tiles or frames.
    return next((kind for kind, names in _WELL_KNOWN.items() if re.fullmatch(names, name)), "undeclared")


def _evaluated(annotation: object, function: Callable[..., object]) -> object:
    """`from __future__ import annotations` leaves each as text, which need not be valid."""
    if not isinstance(annotation, str):
        return annotation
    try:
        return eval(annotation, inspect.unwrap(function).__globals__)
    except Exception:
        return None
