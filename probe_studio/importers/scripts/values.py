"""What an expression comes to, where that came from, and what leaves it in doubt."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Literal, NamedTuple

from probe_studio.importers.scripts.tree import Place
from probe_studio.scene.vector import Vec2


class Source(NamedTuple):
    """A number that somebody wrote down, and so can change."""

    kind: Literal["field", "constant", "local", "literal", "engine"]
    name: str  # Such as "checkRadius", or "offset.y" for a part of a vector. Empty for a literal.
    at: Place  # Where it is declared or written.
    value: Any
    saved_in: str = ""  # What overrides the script's own value, such as "Player" or "player.tscn".


class Doubt(NamedTuple):
    """A value is "reassigned" while the game runs, "varies" with the branch or the caller, is "unknown" to
    us, or comes from a file with a "syntax" error.
    """

    kind: Literal["reassigned", "varies", "unknown", "syntax"]
    name: str  # The variable, or the expression.
    at: Place


@dataclass(frozen=True)
class Symbol:
    """Something that neither the script nor the engine's hook knows, such as "Input" or "Time.time"."""

    path: str


@dataclass(frozen=True)
class Vector:
    """Each part has its own sources and doubts. A z is dropped."""

    x: "Value"
    y: "Value"


@dataclass(frozen=True)
class Function:
    """A method that is named and not called, as when it is connected to a signal."""

    owner: Any
    name: str


class Null:
    pass


NULL = Null()


@dataclass(frozen=True)
class Value:
    """`data` is a number, a flag, a string, a `Vector`, a tuple of values, NULL, an `Instance`, a `Symbol`,
    or any hashable object that the engine's hook gave. It is None if nothing is known.

    With `doubts`, the data is only a guess, such as what a variable starts as.
    """

    data: Any = None
    sources: tuple[Source, ...] = ()
    doubts: frozenset[Doubt] = frozenset()

    @property
    def known(self) -> bool:
        if isinstance(self.data, Vector):
            return self.data.x.known and self.data.y.known
        return self.data is not None and not isinstance(self.data, Symbol)

    @property
    def sure(self) -> bool:
        """Only such a value may be called "read"."""
        return self.known and not self.doubts

    @property
    def number(self) -> float | None:
        """The number may be a guess: see `sure`."""
        return self.data if type(self.data) in (int, float) and math.isfinite(self.data) else None

    @property
    def pair(self) -> Vec2 | None:
        x, y = self.part("x").number, self.part("y").number
        return None if x is None or y is None else Vec2(x, y)

    def part(self, axis: str) -> "Value":
        if not isinstance(self.data, Vector):
            return replace(self, data=None)
        return self.data.x if axis == "x" else self.data.y

    def doubted(self, doubts: Iterable[Doubt]) -> "Value":
        if (doubts := frozenset(doubts)) <= self.doubts and not isinstance(self.data, Vector):
            return self
        if isinstance(self.data, Vector):
            return vector(self.data.x.doubted(doubts), self.data.y.doubted(doubts))
        return Value(self.data, self.sources, self.doubts | doubts)


def unknown(name: str, at: Place, data: Any = None) -> Value:
    return Value(data, doubts=frozenset({Doubt("unknown", name, at)}))


def derived(data: Any, *inputs: Value) -> Value:
    """With the sources and the doubts of all that it was made from."""
    sources = tuple(dict.fromkeys(source for each in inputs for source in each.sources))
    return Value(data, sources, frozenset[Doubt]().union(*(each.doubts for each in inputs)))


def vector(x: Value | float, y: Value | float) -> Value:
    first, second = (each if isinstance(each, Value) else Value(float(each)) for each in (x, y))
    return derived(Vector(first, second), first, second)


def given(data: Any, source: Source) -> Value:
    """A value with this one source, which is given the value. A pair of numbers becomes a vector."""
    if isinstance(data, tuple) and len(data) == 2 and not isinstance(data[0], Value):
        x, y = (source._replace(name=f"{source.name}.{axis}") for axis in "xy")
        return vector(given(float(data[0]), x), given(float(data[1]), y))
    return Value(data, (source._replace(value=data),))


def either(usual: Value, other: Value, why: Doubt) -> Value:
    """One of two values. If they differ, the first is the guess."""
    if usual is other:
        return usual
    if isinstance(usual.data, Vector) or isinstance(other.data, Vector):
        return vector(*(either(usual.part(axis), other.part(axis), why) for axis in "xy"))
    both = derived(usual.data if usual.known or not other.known else other.data, usual, other)
    return both if usual.data == other.data else both.doubted([why])


def any_of(values: Sequence[Value], name: str, at: Place) -> Value:
    return reduce(lambda first, second: either(first, second, Doubt("varies", name, at)), values)
