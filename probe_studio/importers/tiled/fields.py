"""One part of a Tiled file, whose values are checked as they are asked for."""

from typing import Any, NamedTuple

import numpy as np

from probe_studio.common import json_values
from probe_studio.common.errors import SceneError
from probe_studio.common.json_values import shown
from probe_studio.scene import points_format
from probe_studio.scene.model import Floats

_LARGEST = 1e12  # Far beyond any level, and small enough that no chain of transforms overflows.


class Fields(NamedTuple):
    values: dict[str, Any]
    place: str

    def has(self, key: str) -> bool:
        return self.values.get(key) is not None

    def error(self, cause: str) -> SceneError:
        return SceneError(f"{self.place}: {cause}")

    def text(self, key: str) -> str:
        return json_values.text(self.values[key], f"{self.place}, {key}") if self.has(key) else ""

    def flag(self, key: str) -> bool:
        return self.has(key) and json_values.flag(self.values[key], f"{self.place}, {key}")

    def number(self, key: str, default: float | None = 0.0) -> float:
        """Without a default, the key is required."""
        if not self.has(key):
            if default is None:
                raise self.error(f'"{key}" is missing')
            return default
        value = json_values.number(self.values[key], f"{self.place}, {key}")
        if abs(value) > _LARGEST:
            raise self.error(f"{key} is {value:g}, which is too large")
        return value

    def whole(self, key: str, default: int | None = 0, least: float = -_LARGEST) -> int:
        value = self.number(key, default)
        if value != int(value):
            raise self.error(f"{key} is {value:g}, but must be a whole number")
        if value < least:
            raise self.error(f"{key} is {value:g}, but must be at least {least:g}")
        return int(value)

    def choice(self, key: str, *choices: str) -> str:
        """The first choice is the default."""
        value = self.text(key).strip().lower() or choices[0]
        if value not in choices:
            known = ", ".join(filter(None, choices))
            raise self.error(f"the {key} {shown(value)} cannot be read; these can: {known}")
        return value

    def points(self, key: str) -> Floats:
        points = points_format.points(self.values[key], f"{self.place}, {key}").reshape(-1, 2)
        if not (np.abs(points) <= _LARGEST).all():
            raise self.error(f"its {key} has a point that is too far away")
        return points

    def part(self, key: str) -> "Fields":
        """Empty if there is none."""
        place = f"{self.place}, {key}"
        return Fields(json_values.mapping(self.values[key], place) if self.has(key) else {}, place)

    def parts(self, key: str, kind: str) -> list["Fields"]:
        """Each is placed as the editor shows it: by its name or its id, or else by its position."""
        parts = []
        listed = json_values.items(self.values[key], f"{self.place}, {key}") if self.has(key) else []
        for position, item in enumerate(listed, 1):
            values = json_values.mapping(item, f"{self.place}, {kind} {position}")
            label = shown(values["name"]) if values.get("name") else shown(values.get("id", position))
            label = label if values.get("name") else label.strip('"')
            parts.append(Fields(values, f"{self.place}, {kind} {label}".removeprefix("the map, ")))
        return parts
