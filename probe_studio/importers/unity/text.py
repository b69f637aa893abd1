"""Unity's dialect of YAML, from a file to a tree of lists, dicts and text."""

import re
from pathlib import Path
from typing import Any

import yaml

from probe_studio.common.errors import SceneError
from probe_studio.common.files import first_bytes
from probe_studio.common.json_values import MAX_NESTING, mapping
from probe_studio.importers.level import Level

SAVE_AS_TEXT = (
    "in Unity, set Edit > Project Settings > Editor > Asset Serialization to Force Text, and save it again"
)

# These loaders keep every value as text. The others would read a guid of digits as a number.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_START = re.compile(r"(?:\s++|#.*+)*+(%YAML|--- !u!)")
_CONFLICT = re.compile(r"^<{7} ", re.MULTILINE)
_FREE_TEXT = re.compile(r"^( +(?:m_Name|value): )([^'\"\n].*)$", re.MULTILINE)
_EVENTS_PER_STEP = 4096  # Of the YAML parser, between reports of progress.
_SNIFFED_BYTES = 64


class BinaryFileError(SceneError):
    """A scene or a prefab that Unity did not save as text."""


def unity_text(path: Path, label: str, level: Level) -> str:
    try:
        text = level.read_text(path)
    except SceneError as error:
        if _looks_binary(path):
            raise BinaryFileError(f"{label}this is a binary Unity file; {SAVE_AS_TEXT}") from None
        raise SceneError(f"{label}{error}") from None
    if text.startswith("version https://git-lfs"):
        raise SceneError(f"{label}this is a Git LFS pointer; fetch the file itself with `git lfs pull`")
    if not _START.match(text):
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
    start = first_bytes(path, _SNIFFED_BYTES)
    return b"\0\0\0" in start and b"YAML" not in start.replace(b"\0", b"")


def parsed(body: str, label: str, line: int, level: Level) -> dict[str, Any]:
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
