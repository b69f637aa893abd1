"""Typed values out of a node or a resource. Each remembers its file, which gives its ids their meaning."""

import base64
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from probe_studio.common.errors import SceneError
from probe_studio.common.files import one_line
from probe_studio.common.json_values import shown
from probe_studio.importers.godot.syntax import Constructor, Entry
from probe_studio.scene.model import Floats

LARGEST = 1e15  # Beyond any level, and small enough that products of a few such numbers stay finite.


@dataclass(eq=False)
class File:
    path: Path
    label: str  # What an error in it starts with. Empty for the level itself, which the caller names.
    godot3: bool = False
    external: dict[str, "Properties"] = field(default_factory=dict)
    internal: dict[str, "Resource"] = field(default_factory=dict)
    resource: "Resource | None" = None  # What a .tres file holds.
    nodes: list[tuple["Properties", "Properties"]] = field(default_factory=list)  # Header and body.
    connections: list["Properties"] = field(default_factory=list)


class Property(NamedTuple):
    key: str
    raw: object
    line: int
    file: File

    def error(self, cause: str) -> SceneError:
        return SceneError(one_line(f"{self.file.label}line {self.line}: {self.key[:80]}: {cause}"))

    def expected(self, what: str) -> SceneError:
        found = f"{self.raw.name[:40]}(…)" if isinstance(self.raw, Constructor) else shown(self.raw)
        return self.error(f"expected {what}, found {found}")

    def numbers(self, *, in_groups_of: int = 1) -> Floats:
        numbers = self.raw.numbers if isinstance(self.raw, Constructor) else None
        if numbers is None:
            raise self.expected("numbers in brackets")
        if len(numbers) % in_groups_of:
            raise self.error(f"has {len(numbers):,} numbers, but they come in groups of {in_groups_of}")
        if not (np.abs(numbers) < LARGEST).all():
            raise self.error("holds a number that is too large, or not finite")
        return numbers.reshape(-1, in_groups_of)

    def bytes(self) -> bytes:
        match self.raw:
            case Constructor(arguments=[str(encoded)]):
                try:
                    return base64.b64decode("".join(encoded.split()), validate=True)
                except ValueError:
                    raise self.error("is not valid base64") from None
        return self.numbers().astype(np.int64).astype(np.uint8).tobytes()

    def items(self) -> list["Property"]:
        if not isinstance(self.raw, list):
            raise self.expected("a list […]")
        return [self._replace(raw=item) for item in self.raw]


class Properties(dict[str, Property]):
    """Godot does not write a value that is the default, so each getter takes one."""

    @classmethod
    def of(cls, entries: Iterable[Entry], file: File) -> "Properties":
        return cls({entry.key: Property(*entry, file) for entry in entries})

    def given(self, key: str) -> Property | None:
        value = self.get(key)
        return None if value is None or value.raw is None else value

    def number(self, key: str, default: float = 0.0) -> float:
        if not (value := self.given(key)):
            return default
        if not isinstance(value.raw, float) or not abs(value.raw) < LARGEST:
            raise value.expected("a finite number of a usable size")
        return value.raw

    def choice(self, key: str, count: int, default: int = 0) -> int:
        if (number := self.number(key, default)) not in range(count):
            raise self[key].expected(f"a whole number from 0 to {count - 1}")
        return int(number)

    def flag(self, key: str, default: bool = False) -> bool:
        if not (value := self.given(key)):
            return default
        if not isinstance(value.raw, bool | float):
            raise value.expected("true or false")
        return bool(value.raw)

    def text(self, key: str) -> str:
        if not (value := self.given(key)):
            return ""
        if not isinstance(value.raw, str | float):
            raise value.expected("text in quotes")
        return value.raw if isinstance(value.raw, str) else f"{value.raw:.15g}"

    def vector(self, key: str, *default: float) -> tuple[float, ...]:
        """As many numbers as the default has."""
        if not (value := self.given(key)):
            return default
        numbers = value.numbers().ravel()
        if len(numbers) != len(default):
            raise value.error(f"expected {len(default)} numbers, found {len(numbers):,}")
        return tuple(map(float, numbers))

    def points(self, key: str) -> Floats:
        value = self.given(key)
        return value.numbers(in_groups_of=2) if value else np.empty((0, 2))


@dataclass(frozen=True, eq=False)
class Resource:
    type: str
    properties: Properties
    godot3: bool


class UnreadableResource(NamedTuple):
    """Stands for a scene or a resource that is missing or binary."""

    why: str
    source: str
