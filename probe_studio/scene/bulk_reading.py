"""The colliders of a tidy file, read all at once. Anything else is left to `reading.py`, which says why."""

from array import array
from contextlib import suppress
from dataclasses import MISSING, fields
from itertools import chain
from typing import Any

import numpy as np

from probe_studio.scene.model import Collider, colliders_in_bulk
from probe_studio.scene.points_format import flat_pairs

_DEFAULTS = {field.name: field.default for field in fields(Collider) if field.default is not MISSING}
_KEYS = {"name", "points", *_DEFAULTS}


class Gatherer:
    """Takes the points out of each object as it is parsed, so that millions of pairs are never all alive."""

    def __init__(self) -> None:
        self._coordinates, self._counts = array("d"), list[int]()
        self._objects: list[dict[str, Any]] = []

    def take(self, parsed: dict[str, Any]) -> dict[str, Any]:
        if "points" in parsed and (flat := flat_pairs(parsed["points"])):
            with suppress(OverflowError):  # Of a whole number with hundreds of digits.
                self._coordinates.fromlist(flat)
                self._counts.append(len(flat) // 2)
                self._objects.append(parsed)
                parsed["points"] = None
        return parsed

    def colliders(self, document: object) -> tuple[Collider, ...] | None:
        """None unless the objects that were taken from are the document's colliders, and all is well."""
        listed = document.get("colliders") if isinstance(document, dict) else None
        if (
            not isinstance(listed, list)
            or not listed
            or list(map(id, listed)) != list(map(id, self._objects))
        ):
            return None
        given = set(chain.from_iterable(listed))
        names = [each.get("name", f"collider {place}") for place, each in enumerate(listed, 1)]
        if not given <= _KEYS or set(map(type, names)) != {str} or not _is_whole_text("".join(names)):
            return None
        columns: dict[str, list[Any]] = {"name": names}
        for key, default in _DEFAULTS.items():
            column = [each.get(key, default) for each in listed] if key in given else [default] * len(listed)
            columns[key] = column
            if (
                type(default) is float
                and set(map(type, column)) <= {int, float}
                and max(map(abs, column)) < 1e308
            ):
                columns[key] = list(map(float, column))
            elif set(map(type, column)) != {bool} or type(default) is not bool:
                return None
        return colliders_in_bulk(columns, np.array(self._coordinates).reshape(-1, 2), np.array(self._counts))


def _is_whole_text(text: str) -> bool:
    """JSON can spell half a character."""
    return text.encode(errors="ignore").decode() == text
