"""The objects in one Unity text file, and typed values out of their fields."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from probe_studio.common.errors import SceneError
from probe_studio.common.json_values import items, mapping, number, shown
from probe_studio.importers.level import Level
from probe_studio.importers.unity.text import parsed, unity_text
from probe_studio.scene.model import Floats

TRANSFORMS = ("Transform", "RectTransform")
INSTANCES = ("PrefabInstance", "Prefab")
SCRIPT = "MonoBehaviour"
CAMERA_BOUNDS = "(?:m_)?Bounding(?:Shape2D|Volume)"  # The field of a Cinemachine confiner.

_HEADER = re.compile(r"^--- (.*)\n?", re.MULTILINE)
_CLASS_AND_ID = re.compile(r"!u!-?\d+ +&(-?\d{1,20})( +stripped)?\s*")
_KIND = re.compile(r"^(\w+):", re.MULTILINE)
_WANTED = re.compile(
    r"GameObject|(Rect)?Transform|Prefab(Instance)?|Rigidbody(2D)?|\w*Collider(2D)?|PlatformEffector2D"
    r"|CharacterController|Grid"
)
# Most of these are only pictures, and a tilemap can be huge.
_PARSED_ON_DEMAND = ("Tilemap", "SpriteRenderer", "Animator", "Animation")
_UNPARSED, _SCRIPT_TEXT = "(unparsed)", "(script)"
_OWNER = re.compile(r"^  m_GameObject: \{fileID: (-?[1-9]\d{0,19})\}", re.MULTILINE)
_SCRIPT_GUID = re.compile(r"^  m_Script: \{[^}]*guid: (\w+)", re.MULTILINE)
_DISABLED = re.compile(r"^  m_Enabled: 0", re.MULTILINE)
_CONFINER = re.compile(rf"^  {CAMERA_BOUNDS}: \{{fileID: (-?\d{{1,20}})\}}", re.MULTILINE)
_ID = re.compile(r"-?\d{1,20}")


class Record(NamedTuple):
    """One object's fields, as Unity wrote them. They are shared between instances, and never changed."""

    kind: str
    fields: dict[str, Any]
    place: str

    @property
    def script_guid(self) -> str:
        """The guid of a MonoBehaviour's C# file."""
        return self.inner("m_Script").text("guid")

    def required(self, name: str) -> Any:
        if name not in self.fields:
            raise SceneError(f"{self.place}: {self.kind} has no {name}; is the file cut short?")
        return self.fields[name]

    def place_of(self, name: str) -> str:
        return f"{self.place}: {self.kind}.{name}"

    def text(self, name: str) -> str:
        value = self.fields.get(name)
        return value if isinstance(value, str) else ""

    def number(self, name: str, default: float | None = None) -> float:
        if default is not None and name not in self.fields:
            return default
        return number(self.required(name), self.place_of(name))

    def flag(self, name: str, default: bool = False) -> bool:
        return self.number(name, float(default)) != 0

    def vector(self, name: str, axes: str) -> Floats:
        return np.array(_coordinates(self.required(name), axes, self.place_of(name)))

    def points(self, value: object, name: str) -> Floats:
        place = self.place_of(name)
        return np.array([_coordinates(point, "xy", place) for point in items(value, place)]).reshape(-1, 2)

    def inner(self, name: str) -> "Record":
        """The fields under one field, which are none if it is absent."""
        return Record(
            f"{self.kind}.{name}", mapping(self.fields.get(name) or {}, self.place_of(name)), self.place
        )

    def each(self, name: str) -> list["Record"]:
        place = self.place_of(name)
        listed = items(self.fields.get(name) or [], place)
        return [Record(f"{self.kind}.{name}", mapping(entry, place), self.place) for entry in listed]

    def reference(self, *names: str) -> int:
        """The id under the first of the names that is there, or 0 for none."""
        return next((file_id(self.fields[n], self.place_of(n)) for n in names if n in self.fields), 0)


class UnityFile(NamedTuple):
    records: dict[int, Record]  # Only the kinds that bear on collision.
    stripped: frozenset[int]  # The ids of records that only stand for an object of a prefab.
    camera_bounds: frozenset[int]


def file_id(reference: object, place: str) -> int:
    value = mapping(reference, place).get("fileID")
    if not isinstance(value, str) or not _ID.fullmatch(value):
        raise SceneError(f"{place}: expected a fileID, found {shown(value)}")
    return int(value)


def read_document(path: Path, level: Level, label: str = "") -> UnityFile:
    """`label` goes before each place, to name a file other than the one that the user chose."""
    text = unity_text(path, label, level)
    records, stripped, bounds, ids = dict[int, Record](), set[int](), set[int](), set[int]()
    header, line, counted_to = _HEADER.search(text), 1, 0
    if header is None:
        raise SceneError(f"{label}it holds no Unity objects; is the file cut short?")
    while header:
        level.work(doing=f"Reading {path.name}")
        line, counted_to = line + text.count("\n", counted_to, header.start()), header.start()
        following = _HEADER.search(text, header.end())
        body = text[header.end() : following.start() if following else None]
        named, kind = _CLASS_AND_ID.fullmatch(header[1]), _KIND.search(body)
        if not named or not kind:
            raise SceneError(f"{label}line {line}: an object's heading is damaged or cut short")
        own_id = int(named[1])
        ids.add(own_id)
        if _WANTED.fullmatch(kind[1]):
            place = f"{label}line {line}"
            fields = parsed(body, label, line, level).get(kind[1])
            records[own_id] = record = Record(kind[1], mapping(fields, f"{place}: {kind[1]}"), place)
            if named[2] or _is_unmarked_stand_in(record):
                stripped.add(own_id)
        elif kind[1] in (SCRIPT, *_PARSED_ON_DEMAND) and (owner := _OWNER.search(body)):
            fields = _script_heading(body) if kind[1] == SCRIPT else {}
            fields[_SCRIPT_TEXT if fields else _UNPARSED] = body, label, line
            fields["m_GameObject"] = {"fileID": owner[1]}
            records[own_id] = Record(kind[1], fields, f"{label}line {line}")
        if kind[1] == SCRIPT and (confiner := _CONFINER.search(body)):
            bounds.add(int(confiner[1]))
        header = following
    for record in records.values():
        _check_references(record, ids)
    return UnityFile(records, frozenset(stripped), frozenset(bounds))


def fully_parsed(record: Record, level: Level) -> Record:
    """With all its fields, if it is of a kind that is parsed on demand."""
    if not isinstance(unparsed := record.fields.get(_UNPARSED), tuple):
        return record
    body, label, line = unparsed
    return record._replace(fields=mapping(parsed(body, label, line, level).get(record.kind), record.place))


def read_object(path: Path, level: Level, wanted: str = "") -> Record:
    """The object of an asset that has the wanted id, or else its first."""
    label = f"{path.name}: "
    _, *pieces = _HEADER.split(unity_text(path, label, level))
    ids = [named[1] if (named := _CLASS_AND_ID.fullmatch(header)) else None for header in pieces[::2]]
    body = pieces[2 * (ids.index(wanted) if wanted in ids else 0) + 1] if pieces else ""
    if not (kind := _KIND.search(body)):
        raise SceneError(f"{label}it holds no Unity objects")
    return Record(kind[1], mapping(parsed(body, label, 0, level).get(kind[1]), path.name), path.name)


def script_fields(record: Record, level: Level) -> dict[str, Any]:
    """A script's own fields, before any override. They may be of any size, so they are parsed on demand."""
    body, label, line = record.fields[_SCRIPT_TEXT]
    return mapping(parsed(body, label, line, level).get(SCRIPT), record.place)


def _script_heading(body: str) -> dict[str, Any]:
    guid = _SCRIPT_GUID.search(body)
    return {
        "m_Enabled": "0" if _DISABLED.search(body) else "1",
        "m_Script": {"guid": guid[1] if guid else ""},
    }


def _is_unmarked_stand_in(record: Record) -> bool:
    """Old files do not write "stripped": a stand-in is known by having nothing but its two references."""
    return record.fields.keys() - {"m_ObjectHideFlags"} == {"m_PrefabParentObject", "m_PrefabInternal"}


def _check_references(record: Record, ids: set[int]) -> None:
    """A file that is cut between two objects shows it only by what the others refer to."""
    place = record.place
    wanted = [record.reference("m_GameObject"), record.reference("m_Father")]
    wanted.append(record.reference("m_PrefabInstance"))
    wanted += [file_id(child, place) for child in items(record.fields.get("m_Children") or [], place)]
    for entry in items(record.fields.get("m_Component") or [], place):
        wanted += [file_id(component, place) for component in mapping(entry, place).values()]
    for absent in (each for each in wanted if each and each not in ids):
        raise SceneError(
            f"{place}: {record.kind} refers to object {absent}, which is not there; is the file cut short?"
        )


def _coordinates(value: object, axes: str, place: str) -> list[float]:
    by_axis = mapping(value, place)
    return [number(by_axis.get(axis), f"{place}.{axis}") for axis in axes]
