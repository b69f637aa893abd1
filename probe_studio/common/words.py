"""Small pieces of the messages that people read."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from probe_studio.common.errors import UserError
from probe_studio.common.json_values import closest, shown

T = TypeVar("T")


def counted(count: int, thing: str, none: str = "0") -> str:
    """ "1 tile", "1,200 tiles", or with `none`, "no tiles"."""
    return f"{f'{count:,}' if count else none} {thing}{'s' * (count != 1)}"


def first_few(names: Sequence[str], most: int) -> str:
    """Such as "a, b and 3 more"."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def as_sentence(error: Exception | str) -> str:
    return f"{str(error)[:1].upper()}{str(error)[1:].rstrip('.')}."


def named(things: Mapping[str, T], name: str, kind: str) -> T:
    """Look a name up. An unknown one raises UserError, with the likely misspelling or else the choices."""
    if name not in things:
        hint = f'did you mean "{meant}"?' if (meant := closest(name, things)) else f"try {', '.join(things)}"
        raise UserError(f"there is no {kind} {shown(name)}; {hint}")
    return things[name]


def shortened(text: str, most: int) -> str:
    """A text of more than `most` characters is cut there, and gains an ellipsis."""
    return text[:most] + "…" * (len(text) > most)


def direction_word(vector: Sequence[float], axis: int) -> str:
    """Which way the vector points along that axis, with y up."""
    return (("left", "right"), ("down", "up"))[axis][vector[axis] > 0]
