"""Numbers as they are shown in fields, and as people type them."""

import re

import numpy as np

from probe_studio.common import json_values
from probe_studio.common.errors import UserError

_UNIT_OR_SUFFIX = re.compile(r"\s*(°|f)$")


def number_text(value: float, *, exact: bool = True) -> str:
    """Every digit of a stored value. One that was worked out is shown without the noise of arithmetic."""
    shown = value if exact else float(f"{round(value, 12):.11g}")
    return np.format_float_positional(shown + 0.0, trim="-")  # A narrow field would cut off an exponent.


def typed_number(text: str) -> float:
    """A decimal comma is as good as a point, and `0.5f` or `85°` may be pasted as they are."""
    try:
        return json_values.number(_UNIT_OR_SUFFIX.sub("", text.strip()).replace(",", "."), "")
    except UserError:
        raise UserError(f"{json_values.shown(text)} is not a number") from None


def typed_numbers(text: str) -> tuple[float, ...]:
    """A list. Where semicolons or spaces part the numbers, a comma between two digits is decimal."""
    text = text.strip("[]() ,;")
    cells = re.split(r",?[;\s]+", text) if re.search(r"[;\s]", text) else text.split(",")
    return tuple(typed_number(cell) for cell in cells)
