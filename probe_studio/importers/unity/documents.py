"""The objects in one Unity text file, and typed values out of their fields."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import yaml

from probe_studio.common.errors import SceneError
from probe_studio.common.files import read_text
from probe_studio.common.json_values import MAX_NESTING, items, mapping, number, shown
from probe_studio.importers.level import Level
from probe_studio.scene.model import Floats

TRANSFORMS = ("Transform", "RectTransform")
INSTANCES = ("PrefabInstance", "Prefab")
SAVE_AS_TEXT = (
    "in Unity, set Edit > Project Settings > Editor > Asset Serialization to Force Text, and save it again"
)
CAMERA_BOUNDS = "(?:m_)?Bounding(?:Shape2D|Volume)"  # The field of a Cinemachine confiner.

# These loaders keep every value as text. The others would read a guid of digits as a number.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_HEADER = re.compile(r"^--- (.*)\n?", re.MULTILINE)
_CLASS_AND_ID = re.compile(r"!u!-?\d+ +&(-?\d{1,20})( +stripped)?\s*")
_KIND = re.compile(r"^(\w+):", re.MULTILINE)
_WANTED = re.compile(
    r"GameObject|(Rect)?Transform|Prefab(Instance)?|Rigidbody(2D)?|\w*Collider(2D)?|PlatformEffector2D"
    r"|CharacterController"
)
_CONFINER = re.compile(rf"^  {CAMERA_BOUNDS}: \{{fileID: (-?\d{{1,20}})\}}", re.MULTILINE)
_CONFLICT = re.compile(r"^<{7} ", re.MULTILINE)
_FREE_TEXT = re.compile(r"^( +(?:m_Name|value): )([^'\"\n].*)$", re.MULTILINE)
_ID = re.compile(r"-?\d{1,20}")
_EVENTS_PER_STEP = 4096  # Of the YAML parser, between reports of progress.
_SNIFFED_BYTES = 64


class BinaryFileError(SceneError):
    """A scene or a prefab that Unity did not save as text."""


class Record(NamedTuple):
    """One object's fields, as Unity wrote them. They are shared between instances, and never changed."""

    kind: str
    fields: dict[str, Any]
    place: str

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

    def reference(self, *names: str) -> int:
        """The id under the first of the names that is there, or 0 for none."""
        return next((file_id(self.fields[n], self.place_of(n)) for n in names if n in self.fields), 0)


class Document(NamedTuple):
    records: dict[int, Record]  # Only the kinds that bear on collision.
    stripped: frozenset[int]  # Those that only stand for an object of a prefab.
    camera_bounds: frozenset[int]


def file_id(reference: object, place: str) -> int:
    value = mapping(reference, place).get("fileID")
    if not isinstance(value, str) or not _ID.fullmatch(value):
        raise SceneError(f"{place}: expected a fileID, found {shown(value)}")
    return int(value)


def read_document(path: Path, level: Level, label: str = "") -> Document:
    """`label` goes before each place, to name a file other than the one that the user chose."""
    text = _unity_text(path, label)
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
            fields = _parsed(body, label, line, level).get(kind[1])
            records[own_id] = record = Record(kind[1], mapping(fields, f"{place}: {kind[1]}"), place)
            if named[2] or _is_unmarked_stand_in(record):
                stripped.add(own_id)
        elif confiner := _CONFINER.search(body):
            bounds.add(int(confiner[1]))
        header = following
    for record in records.values():
        _check_references(record, ids)
    return Document(records, frozenset(stripped), frozenset(bounds))


def _unity_text(path: Path, label: str) -> str:
    try:
        text = read_text(path, [])
    except SceneError as error:
        if _looks_binary(path):
            raise BinaryFileError(f"{label}this is a binary Unity file; {SAVE_AS_TEXT}") from None
        raise SceneError(f"{label}{error}") from None
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.startswith("version https://git-lfs"):
        raise SceneError(f"{label}this is a Git LFS pointer; fetch the file itself with `git lfs pull`")
    if not text.lstrip().startswith(("%YAML", "--- !u!")):
        if _looks_binary(path):
            raise BinaryFileError(f"{label}this is a binary Unity file; {SAVE_AS_TEXT}")
        cause = "this is not Unity's text, which starts with %YAML" if text.strip() else "the file is empty"
        raise SceneError(label + cause)
    if conflict := _CONFLICT.search(text):
        line = text.count("\n", 0, conflict.start()) + 1
        raise SceneError(f"{label}line {line}: a merge conflict is not resolved")
    return text


def _looks_binary(path: Path) -> bool:
    """Unity's binary header is a row of big-endian sizes, so it has runs of zeros that UTF-16 has not."""
    try:
        with path.open("rb") as file:
            start = file.read(_SNIFFED_BYTES)
    except OSError:
        return False
    return b"\0\0\0" in start and b"YAML" not in start.replace(b"\0", b"")


def _parsed(body: str, label: str, line: int, level: Level) -> dict[str, Any]:
    try:
        try:
            return _tree(body, f"{label}line {line}", level)
        except yaml.YAMLError:
            # Unity reads bare names, such as "-" or "a: b", that YAML would have quoted.
            quoted = _FREE_TEXT.sub(lambda found: found[1] + "'" + found[2].replace("'", "''") + "'", body)
            return _tree(quoted, f"{label}line {line}", level)
    except (yaml.YAMLError, UnicodeError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or "a character that YAML forbids"
        at = line + (mark.line + 1 if mark else 0)
        raise SceneError(f"{label}line {at}: the YAML is damaged or cut short ({problem})") from None


def _tree(body: str, place: str, level: Level) -> dict[str, Any]:
    """Built from the parser's events, because the C loader's own recursion has no limit on depth."""
    unfinished: list[list[Any]] = [[]]
    for count, event in enumerate(yaml.parse(body, _LOADER), 1):
        if isinstance(event, yaml.ScalarEvent):
            unfinished[-1].append(event.value)
        elif isinstance(event, yaml.CollectionStartEvent):
            unfinished.append([])
            if len(unfinished) > MAX_NESTING:
                raise SceneError(f"{place}: nested more than {MAX_NESTING} levels deep")
        elif isinstance(event, yaml.CollectionEndEvent):
            done: Any = unfinished.pop()
            if isinstance(event, yaml.MappingEndEvent):
                done = dict(zip(map(str, done[::2]), done[1::2], strict=True))
            unfinished[-1].append(done)
        elif isinstance(event, yaml.AliasEvent):
            raise yaml.MarkedYAMLError(problem="an alias, which Unity never writes")
        if count % _EVENTS_PER_STEP == 0:
            level.progress(f"Reading the object at {place}")
    return mapping(unfinished[0][0], place)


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
