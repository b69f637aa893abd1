"""Typed values out of parsed JSON, forgiving of how people write them and exact about what is wrong."""

import difflib
import json
import math
import re
from collections.abc import Iterable
from typing import Any

from probe_studio.common.errors import SceneError

MAX_NESTING = 64  # Unknown keys are kept only if their values nest no deeper than this.

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_LIKELY_MISSPELLING = 0.75  # difflib's similarity, from 0 to 1.


def plain_key(key: str) -> str:
    """`standAngle`, `Stand Angle` and `STAND_ANGLE` are all one key."""
    return re.sub(r"[\s_-]", "", key).lower()


def shown(value: object) -> str:
    """A value as an error message quotes it: short, and on one line."""
    if isinstance(value, list | dict):
        return f"a list of {len(value)}" if isinstance(value, list) else "an object"
    text = json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()
    return text if len(text) <= 40 else text[:39] + "…"


def closest(word: str, names: Iterable[str]) -> str | None:
    """The name that `word` is likely a misspelling of."""
    by_plain_key = {plain_key(name): name for name in names}
    matches = difflib.get_close_matches(plain_key(word[:64]), by_plain_key, 1, _LIKELY_MISSPELLING)
    return by_plain_key[matches[0]] if matches else None


def check_keepable(value: object, place: str) -> None:
    """Refuse what could be read but never saved again."""
    level = [value]
    for _ in range(MAX_NESTING):
        if any(isinstance(item, float) and not math.isfinite(item) for item in level):
            raise SceneError(f"{place}: holds a number that is not finite")
        lists = [list(item.values()) if isinstance(item, dict) else item for item in level]
        level = [inner for item in lists if isinstance(item, list) for inner in item]
        if not level:
            return
    raise SceneError(f"{place}: nested more than {MAX_NESTING} levels deep")


def number(value: object, place: str) -> float:
    if isinstance(value, str) and _NUMBER.fullmatch(spelt := value.strip().replace("−", "-")):
        value = float(spelt)
    if isinstance(value, bool) or not isinstance(value, int | float):
        hint = "; write decimals with a point" if isinstance(value, str) and "," in value else ""
        raise SceneError(f"{place}: expected a number, found {shown(value)}{hint}")
    if not abs(value) < 1e308:
        raise SceneError(f"{place}: {shown(value)} is not a finite number")
    return float(value)


def flag(value: object, place: str) -> bool:
    truth = None if isinstance(value, list | dict) else _TRUTHS.get(str(value).strip().lower())
    if truth is None:
        raise SceneError(f"{place}: expected true or false, found {shown(value)}")
    return truth


def text(value: object, place: str) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise SceneError(f"{place}: expected text, found {shown(value)}")
    # JSON can spell half a character, which could be neither shown nor saved.
    return str(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def items(value: object, place: str) -> list[Any]:
    if not isinstance(value, list):
        raise SceneError(f"{place}: expected a list […], found {shown(value)}")
    return value


def mapping(value: object, place: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise SceneError(f"{place}: expected an object {{…}}, found {shown(value)}")
    return value


def numbers(value: object, place: str) -> tuple[float, ...]:
    listed = value if isinstance(value, list) else [value]
    return tuple(number(item, f"{place}[{index}]") for index, item in enumerate(listed))
