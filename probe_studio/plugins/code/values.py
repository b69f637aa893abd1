"""A variable's value as a short text. No code of the value's own is run, since it may fail or never end."""

import math
from enum import Enum
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from probe_studio.common.files import one_line
from probe_studio.physics.hit import Hit
from probe_studio.plugins.code.quantities import Quantities, Quantity
from probe_studio.probes.ground import Ground
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Collider
from probe_studio.scene.units import Units, direction_text, fixed, trimmed
from probe_studio.scene.vector import Vec2, tilt
from probe_studio.tracing.tracer import Tracer

_MOST_ITEMS, _DEEPEST, _LONGEST_STRING, _LONGEST = 6, 3, 80, 400
_SHORT_RANGE = 1e-3, 1e7  # Beyond these, a number is written with an exponent.
_FINEST = 5e-7  # Metres. A variable as small as a tolerance gets more decimals, but not rounding error.
_NUMBERS = {int, float, np.float64, np.float32, np.int64, np.int32}
_BRACKETS: dict[type, str] = {list: "[]", tuple: "()", set: "{}", frozenset: "{}"}


class Wording(NamedTuple):
    units: Units
    known: Quantities  # The quantities of fields.
    in_full: bool = False

    def text(self, value: object, quantity: Quantity = None) -> str:
        try:
            text = self._text(value, quantity, 0)
        except Exception:  # A hit or a vector that a user has made may hold anything.
            text = _opaque(value)
        return one_line(text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…")

    def _text(self, value: Any, quantity: Quantity, depth: int) -> str:
        kind = type(value)
        if value is None or kind is bool or kind is np.bool_:
            return str(value)
        if kind is int and value.bit_length() > 1000:
            return f"an int of {value.bit_length():,} bits"
        if kind in _NUMBERS:
            return self._number(float(value), quantity, depth > 0)
        if kind is str or kind is bytes:
            return repr(value[:_LONGEST_STRING]) + "…" * (len(value) > _LONGEST_STRING)
        if (kind is Vec2 or quantity in ("point", "direction")) and _is_pair(value):
            return self._vector(value, quantity)
        if kind is Hit and _is_pair(value.point) and _is_pair(value.normal):
            return self._hit(value)
        if kind is Ground:
            return self._ground(value)
        if kind is Collider:
            return str(value.quoted)
        if kind is Capsule:
            return f"the body at {self.units.point(value.position)}"
        if issubclass(kind, Tracer):
            return "the world"
        if issubclass(kind, Enum):
            return str(vars(value)["_name_"])
        return "…" if depth == _DEEPEST else self._collection(value, quantity, depth + 1)

    def _number(self, value: float, quantity: Quantity, nested: bool = False) -> str:
        if not abs(value) < _SHORT_RANGE[1]:
            return f"{value:.3g}"
        if quantity == "length":
            is_fine = _FINEST <= abs(value) < _SHORT_RANGE[0] and not nested
            return self.units.length(value, 6 if self.in_full or is_fine else 3)
        if quantity == "degrees":
            return f"{fixed(value, 4 if self.in_full else 1)}°"
        if quantity == "radians":
            return f"{fixed(math.degrees(value), 1)}° = {fixed(value, 3)} rad"
        if 0 < abs(value) < _SHORT_RANGE[0]:
            return f"{value:.2g}"
        return trimmed(value, 6 if self.in_full else 3)

    def _vector(self, pair: Any, quantity: Quantity) -> str:
        if quantity == "point":
            return self.units.point(pair)
        if quantity == "direction":
            return f"{direction_text(pair, self.units)}, {fixed(tilt(pair), 1)}°"
        return f"({self._number(pair[0], None)}, {self._number(pair[1], None)})"

    def _hit(self, hit: Hit) -> str:
        away, name = self._text(hit.distance, "length", 1), self._text(hit.collider, None, 1)
        if not self.in_full:
            return f"{fixed(tilt(hit.normal), 1)}° {name}, {away}"
        point, normal = self._vector(hit.point, "point"), self._vector(hit.normal, "direction")
        return f"{name} at {point}, {away} away, with the normal {normal}"

    def _ground(self, ground: Ground) -> str:
        state = ground.state if type(ground.state) is str else "?"
        drop = "" if ground.distance is None else f", {self._text(ground.distance, 'length', 1)}"
        slope = (
            f", {fixed(tilt(ground.normal), 1)}°"
            if ground.normal is not None and _is_pair(ground.normal)
            else ""
        )
        reason = f". {ground.reason}" if self.in_full and type(ground.reason) is str else ""
        return f"{state}{drop}{slope}{reason}"

    def _collection(self, value: Any, quantity: Quantity, depth: int) -> str:
        kind = type(value)
        if kind is np.ndarray:
            is_small = value.size <= _MOST_ITEMS
            return self._text(value.tolist(), None, depth - 1) if is_small else f"an array of {value.shape}"
        if kind is list and not self.in_full and len(value) > 1 and type(value[0]) is type(value[-1]) is Hit:
            return f"{len(value):,} hits"
        if kind in _BRACKETS:
            items = [self._text(each, quantity, depth) for each in islice(value, _MOST_ITEMS)]
            return _BRACKETS[kind][0] + _joined(items, len(value)) + _BRACKETS[kind][1]
        if kind is dict:
            pairs = islice(value.items(), _MOST_ITEMS)
            items = [": ".join(self._text(each, None, depth) for each in pair) for pair in pairs]
            return f"{{{_joined(items, len(value))}}}"
        fields = _fields(value)
        items = [
            f"{name} {self._text(each, self.known.get(f'.{name}'), depth)}"
            for name, each in islice(fields.items(), _MOST_ITEMS)
            if each is not None
        ]
        return ", ".join(items) or _opaque(value)


def _is_pair(value: Any) -> bool:
    return type(value) in (Vec2, tuple) and len(value) == 2 and all(type(each) in _NUMBERS for each in value)


def _fields(value: Any) -> dict[str, object]:
    """The fields of a named tuple or a dataclass."""
    declared = vars(type(value))
    if issubclass(type(value), tuple) and "_fields" in declared:
        return dict(zip(declared["_fields"], tuple.__iter__(value), strict=False))
    return object.__getattribute__(value, "__dict__") if "__dataclass_fields__" in declared else {}


def _joined(items: list[str], count: int) -> str:
    return ", ".join(items) + f", … {count:,} in all" * (count > len(items))


def _opaque(value: object) -> str:
    return f"<{vars(type)['__name__'].__get__(type(value))}>"
