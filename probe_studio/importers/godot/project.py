"""The files of a Godot project: finding them, and reading each once."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from probe_studio.common.errors import SceneError
from probe_studio.common.files import first_bytes, one_line, text_if_any
from probe_studio.common.json_values import shown
from probe_studio.importers.godot.properties import File, Properties, Property, Resource, UnreadableResource
from probe_studio.importers.godot.syntax import Constructor, Section, sections_of
from probe_studio.importers.level import Level
from probe_studio.importers.scripts.parsing import parse, script_text
from probe_studio.importers.scripts.tree import Class

SAVE_SCENE_AS_TEXT = "open it in Godot, choose Scene > Save Scene As, and end its name with .tscn"
SAVE_RESOURCE_AS_TEXT = (
    "open it in Godot's Inspector, choose Save As, end its name with .tres, and use that copy in the scene"
)

_BINARY_MARKS = (b"RSRC", b"RSCC")  # Plain and compressed.
_TEXT_SUFFIXES = (".tscn", ".tres", ".escn")
_GODOT_3_FORMAT, _NEWEST_FORMAT = 2, 4
_HEADER = re.compile(r"(?:\s++|;[^\n]*+)*+\[\s*gd_(scene|resource)\b")
_UID = re.compile(rb'\[gd_[^\]]*?uid="(uid://\w+)"')
_HEADER_BYTES = 512
_SCRIPT_SUFFIXES = (".gd", ".cs")


class ScriptText(NamedTuple):
    """A script's text."""

    name: str
    text: str
    path: Path  # Of the scene, for a script that is built into one.

    @property
    def classes(self) -> tuple[Class, ...]:
        return parse(self.text, self.name)


class Project:
    def __init__(self, scene: Path, level: Level) -> None:
        self.level = level
        self._scene = Path(os.path.abspath(scene))
        self.root = next((up for up in self._scene.parents if os.path.isfile(up / "project.godot")), None)
        self._files: dict[str, File] = {}
        self._found: dict[tuple[File, str], File | UnreadableResource] = {}
        self._scripts: dict[tuple[File, str], ScriptText | None] = {}

    def main_scene(self) -> File:
        if _is_binary(self._scene):
            raise SceneError(f"this is a binary Godot scene; {SAVE_SCENE_AS_TEXT}")
        file = self._read(self._scene, "")
        if not file.nodes:
            raise SceneError("this is a Godot resource, not a scene; import the scene that uses it")
        return file

    def scene(self, reference: Property) -> File | UnreadableResource:
        kind, identifier = _parts_of(reference)
        if kind == "SubResource":
            return UnreadableResource(f"its scene is built in; {SAVE_SCENE_AS_TEXT}", identifier)
        found = self._file(reference, "scene", SAVE_SCENE_AS_TEXT)
        if isinstance(found, File) and not found.nodes:
            raise reference.error(f"{found.path.name} is not a scene")
        return found

    def resource(self, reference: Property, what: str) -> Resource | UnreadableResource:
        kind, identifier = _parts_of(reference)
        if kind == "SubResource":
            if identifier not in reference.file.internal:
                raise reference.error(f"there is no sub_resource with the id {shown(identifier)}")
            return reference.file.internal[identifier]
        found = self._file(reference, what, SAVE_RESOURCE_AS_TEXT)
        if isinstance(found, UnreadableResource):
            return found
        if found.resource is None:
            raise reference.error(f"{found.path.name} is not a {what}")
        return found.resource

    def image(self, reference: Property) -> Path | None:
        """None if it is missing, or is a resource that stands for an image."""
        kind, identifier = _parts_of(reference)
        header = reference.file.external.get(identifier) if kind == "ExtResource" else None
        path = self._at_path(header.text("path"), reference.file.path) if header else None
        return path if path and path.suffix.lower() not in _TEXT_SUFFIXES else None

    def _file(self, reference: Property, what: str, advice: str) -> File | UnreadableResource:
        identifier = _parts_of(reference)[1]
        if (header := reference.file.external.get(identifier)) is None:
            raise reference.error(f"there is no ext_resource with the id {shown(identifier)}")
        if (key := (reference.file, identifier)) not in self._found:
            source = one_line(header.text("path") or header.text("uid"))
            if not (path := self._find(source, header.text("uid"), reference.file.path)):
                self._found[key] = UnreadableResource(f"its {what} is missing", source)
            elif _is_binary(path) or path.suffix.lower() in (".scn", ".res"):
                self._found[key] = UnreadableResource(f"its {what} is binary; {advice}", source)
            elif path.suffix.lower() not in _TEXT_SUFFIXES:
                self._found[key] = UnreadableResource(
                    f"its {what} is converted from another format; {advice}", source
                )
            else:
                self._found[key] = self._read(path, f"{source}: ")
        return self._found[key]

    def script(self, reference: Property | None) -> ScriptText | None:
        """None if it is missing. A level is still ground without its scripts."""
        if (
            not reference
            or not isinstance(reference.raw, Constructor)
            or not reference.raw.name.endswith("Resource")
        ):
            return None
        file, (kind, identifier) = reference.file, _parts_of(reference)
        if kind == "SubResource":
            built_in = file.internal.get(identifier)
            text = built_in.properties.text("script/source") if built_in else ""
            return ScriptText(f"the script in {file.path.name}", text, file.path) if text else None
        if (key := (file, identifier)) not in self._scripts:
            header = file.external.get(identifier, Properties())
            found = self._find(header.text("path"), header.text("uid"), file.path)
            self.level.missing_scripts += [] if found else [header.text("path")]
            self._scripts[key] = _source(found)
        return self._scripts[key]

    def script_at(self, source: str, user: ScriptText) -> ScriptText | None:
        return _source(self._find(source, "", user.path))

    def file_at(self, source: str) -> ScriptText | File | None:
        """What a script or project.godot names by its path or its uid, if that can be read."""
        path = self._find(source, "", self._scene)
        with suppress(SceneError):
            return self._read(path, "") if path and path.suffix in _TEXT_SUFFIXES else _source(path)
        return None

    @cached_property
    def scripts(self) -> list[ScriptText]:
        return list(filter(None, map(_source, self.files(*_SCRIPT_SUFFIXES))))

    def settings_text(self) -> str:
        return text_if_any(self.root / "project.godot") if self.root else ""

    def files(self, *suffixes: str) -> Iterator[Path]:
        """The project's files with these suffixes, except the level itself."""
        for folder, folders, names in os.walk(self.root) if self.root else ():
            self.level.progress("Looking through the project")
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            for path in (Path(folder, name) for name in sorted(names) if name.endswith(suffixes)):
                self.level.work(1, "Looking through the project")
                if os.path.isfile(path) and path != self._scene:
                    yield path

    def _find(self, source: str, uid: str, user: Path) -> Path | None:
        """As in Godot, the uid wins: a file that was moved keeps it, and another may take the old path."""
        by_path = self._at_path(source, user)
        uid = source if source.startswith("uid://") else uid
        if not uid or (by_path and _uid_of(by_path) == uid):
            return by_path
        moved = self._paths_by_uid.get(uid)
        if moved and by_path:
            self.level.assume(
                f"{moved.name} is read in place of {source}, since it has the uid that is asked for."
            )
        return moved or by_path

    def _at_path(self, source: str, user: Path) -> Path | None:
        inside = source.removeprefix("res://").lstrip("/")
        if not source.startswith("res://"):
            folders = [] if "://" in source else [user.parent]
        else:
            folders = [self.root] if self.root else list(self._scene.parents)
        for folder in folders:
            if os.path.isfile(folder / inside):
                if source.startswith("res://") and not self.root:
                    self.level.assume(f"There is no project.godot, so res:// is the folder {folder.name}.")
                return folder / inside
        return None

    @cached_property
    def _paths_by_uid(self) -> dict[str, Path]:
        paths: dict[str, Path] = {}
        for path in self.files(*_TEXT_SUFFIXES, *_SCRIPT_SUFFIXES):
            paths.setdefault(_uid_of(path), path)
        return paths

    def _read(self, path: Path, label: str) -> File:
        if (key := os.path.realpath(path)) not in self._files:
            try:
                sections = self._sections(self.level.read_text(path))
            except SceneError as error:
                raise SceneError(f"{label}{error}") from None
            self._files[key] = _file_of(sections, File(path, label))
        return self._files[key]

    def _sections(self, text: str) -> list[Section]:
        if not text.strip():
            raise SceneError("the file is empty")
        if not _HEADER.match(text):
            raise SceneError("line 1: a Godot file starts with [gd_scene …] or [gd_resource …]")
        return sections_of(text, self.level.work)


def stem_of(reference: Property | None) -> str:
    """The name of the file that a value refers to, if it does. The file need not exist."""
    if not reference or not isinstance(reference.raw, Constructor) or reference.raw.name != "ExtResource":
        return ""
    header = reference.file.external.get(_parts_of(reference)[1])
    return PurePosixPath(header.text("path")).stem if header else ""


def _parts_of(reference: Property) -> tuple[str, str]:
    match reference.raw:
        case Constructor("ExtResource" | "SubResource" as kind, str(identifier) | [str(identifier)]):
            return kind, identifier.strip()
    raise reference.expected("ExtResource(id) or SubResource(id)")


def _is_binary(path: Path) -> bool:
    return first_bytes(path, _HEADER_BYTES).startswith(_BINARY_MARKS)


def _source(path: Path | None) -> ScriptText | None:
    with suppress(SceneError):
        text = script_text(path) if path and path.suffix in _SCRIPT_SUFFIXES else ""
        return ScriptText(path.name, text, path) if path and text else None
    return None


def _uid_of(path: Path) -> str:
    """A script has its uid in a file beside it."""
    if path.suffix in _SCRIPT_SUFFIXES:
        return text_if_any(Path(f"{path}.uid")).strip()
    return found[1].decode() if (found := _UID.search(first_bytes(path, _HEADER_BYTES))) else ""


def _file_of(sections: list[Section], file: File) -> File:
    top = Properties.of(sections[0].attributes, file)
    version = top.number("format", _NEWEST_FORMAT)
    if not _GODOT_3_FORMAT <= version <= _NEWEST_FORMAT:
        raise top["format"].error(f"is {version:g}; only 2 (Godot 3), and 3 and 4 (Godot 4), are read")
    file.godot3 = version == _GODOT_3_FORMAT
    for section in sections[1:]:
        header, body = Properties.of(section.attributes, file), Properties.of(section.properties, file)
        if section.tag == "ext_resource":
            file.external[header.text("id")] = header
        elif section.tag == "sub_resource":
            file.internal[header.text("id")] = Resource(header.text("type"), body, file.godot3)
        elif section.tag == "resource":
            file.resource = Resource(top.text("type"), body, file.godot3)
        elif section.tag == "connection":
            file.connections.append(header)
        elif section.tag == "node":
            if not header.text("name"):
                raise SceneError(f"{file.label}line {section.line}: a node has no name")
            file.nodes.append((header, body))
    if not file.nodes and not file.resource:
        lacking = "[node]" if sections[0].tag == "gd_scene" else "[resource]"
        raise SceneError(f"{file.label}line {sections[-1].line}: the file ends before any {lacking} section")
    return file
