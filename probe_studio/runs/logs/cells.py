"""A column of a log's cells as numbers, flags or times. A cell that cannot be read gives NaN."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import numpy as np
from pydantic_core import SchemaValidator, ValidationError, core_schema

from probe_studio.common.errors import UserError
from probe_studio.common.table import cell_number
from probe_studio.scene.model import Floats

Column = Sequence[Any]  # Text from CSV, and any plain value from JSON. None is a key that a record lacks.

# A spreadsheet saves true and false in its own language.
_TRUE = "true yes t y on wahr vrai verdadero verdadeiro vero waar sant sand sann tosi prawda pravda igaz"
_TRUE += " истина істина doğru αληθες αληθές adevărat"
_FALSE = "false no f n off falsch faux falso onwaar falskt falsk usann epätosi fałsz nepravda hamis"
_FALSE += " ложь хибність yanlış yanliş ψευδες ψευδές fals"
_TRUTHS = dict.fromkeys([*_TRUE.split(), "1"], 1.0) | dict.fromkeys([*_FALSE.split(), "0"], 0.0)
_TIME_OF_DAY = re.compile(r"(?:(\d+):)?(\d+):(\d+(?:[.,]\d+)?)")
# This parser gives the same numbers as `float`, in under half the time.
_PLAIN_NUMBERS = SchemaValidator(core_schema.list_schema(core_schema.float_schema(), fail_fast=True))


def text_of(cell: object) -> str:
    return "" if cell is None else str(cell).strip()


def numbers(cells: Column, read: Callable[[str, str], float] = cell_number) -> Floats:
    """`read` is asked only when some cell is not a plain number."""
    try:
        values = np.fromiter(_PLAIN_NUMBERS.validate_python(cells), float, len(cells))
    except ValidationError:
        values = np.fromiter((_number(cell, read) for cell in cells), float, len(cells))
    return np.where(np.isfinite(values), values, math.nan)


def times(cells: Column) -> Floats:
    """A date or a time of day gives seconds."""
    return numbers(cells, _seconds)


def flags(cells: Column) -> Floats:
    truths = {cell: truth(cell) for cell in set(cells)}
    return np.fromiter(map(truths.__getitem__, cells), float, len(cells))


def truth(cell: object) -> float:
    return _TRUTHS.get(re.sub(r"(?<=^[01])[.,]0+$", "", text_of(cell).lower()), math.nan)


def last_digit(cells: Column) -> float:
    """What the last digit of the most exact cell is worth: 0.01 for 1.25."""
    decimals = (re.search(r"[.,](\d+)", text_of(cell)) for cell in cells)
    return 10.0 ** -max((len(each[1]) for each in decimals if each), default=0)


def _number(cell: Any, read: Callable[[str, str], float]) -> float:
    try:
        return float(cell.replace(",", "."))
    except (ValueError, AttributeError):
        with suppress(UserError, ValueError):
            return read(text, "") if (text := text_of(cell)) else math.nan
    return math.nan


def _seconds(cell: str, column: str) -> float:
    if parts := _TIME_OF_DAY.fullmatch(cell):
        return 3600 * int(parts[1] or 0) + 60 * int(parts[2]) + cell_number(parts[3], column)
    if ":" not in cell:
        return cell_number(cell, column)
    moment = datetime.fromisoformat(cell)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
