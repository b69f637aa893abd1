"""The Unity project round a file: which asset has which guid, its settings, and its layers' names."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from probe_studio.common.errors import SceneError
from probe_studio.common.files import text_if_any
from probe_studio.importers.level import Level
from probe_studio.importers.unity.documents import Record, read_object
from probe_studio.scene.vector import Vec2

TIME_STEP = "Fixed Timestep"
_GRAVITY, _TIME_STEP = Vec2(0.0, -9.81), 0.02  # Unity's defaults.
_MODELS = (".fbx", ".obj", ".blend", ".dae", ".3ds")
PREFABS_AND_MODELS = (".prefab", *_MODELS)
_GUID = re.compile(r"^guid: *(\w+)", re.MULTILINE)
_NO_COLLIDERS = re.compile(r"^ +addColliders: *0", re.MULTILINE)
_LAYER_LIST = re.compile(r"^  layers: *\n((?:  -.*\n?)*)", re.MULTILINE)
_OLD_LAYER = re.compile(r"^  (?:Builtin|User) Layer (\d\d?):(.*)", re.MULTILINE)
_BUILT_IN_LAYERS = {0: "Default", 1: "TransparentFX", 2: "Ignore Raycast", 4: "Water", 5: "UI"}
_LARGEST_SCRIPT = 2**20  # Bytes. A larger script was generated.
_MOST_LOOSE_FOLDERS = 2000  # A file outside any project may lie in a home folder, with everything under it.


@dataclass
class Project:
    """A project's files are listed, and their guids read, only when that kind of file is needed."""

    path: Path  # Any file in it.
    level: Level
    _by_guid: dict[tuple[str, ...], dict[str, Path]] = field(default_factory=dict)
    _objects: dict[tuple[Path, str], Record | None] = field(default_factory=dict)

    @cached_property
    def root(self) -> Path | None:
        """A project's Assets may hold another folder of that name, so the outermost is the fallback."""
        parents = Path(os.path.abspath(self.path)).parents
        candidates = [folder.parent for folder in parents if folder.name in ("Assets", "Packages")]
        certain = [folder for folder in candidates if os.path.isdir(folder / "ProjectSettings")]
        likely = [folder for folder in reversed(candidates) if os.path.isdir(folder / "Assets")]
        return next(iter(certain + likely), None)

    @cached_property
    def script_bytes(self) -> dict[Path, bytes]:
        """Each C# file, to search for words in before it is parsed."""
        found = {}
        for path in self.files((".cs",)):
            self.level.progress("Reading scripts")
            with suppress(OSError):
                if path.is_file() and path.stat().st_size < _LARGEST_SCRIPT:
                    found[path] = path.read_bytes().replace(b"\0", b"")  # UTF-16 then has the same words.
        return found

    def files(self, suffixes: tuple[str, ...]) -> Iterator[Path]:
        """Each has a .meta file, though it may itself be gone."""
        return (Path(each) for each in self._described if each.lower().endswith(suffixes))

    def described(self, guid: str, suffixes: tuple[str, ...]) -> Path | None:
        """The file whose .meta has the guid. One that is there comes before one that is gone."""
        if guid and suffixes not in self._by_guid:
            found = self._by_guid[suffixes] = {}
            for asset in sorted(self.files(suffixes), key=lambda each: not os.path.isfile(each)):
                self.level.progress(f"Looking for assets: {len(found):,} found")
                if own := _GUID.search(text_if_any(meta_of(asset))):
                    found.setdefault(own[1].lower(), asset)
        return self._by_guid.get(suffixes, {}).get(guid.lower())

    def asset(self, guid: str, suffixes: tuple[str, ...]) -> Path | None:
        found = self.described(guid, suffixes)
        return found if found and os.path.isfile(found) else None

    def referred_to(self, reference: Record, suffixes: tuple[str, ...]) -> Record | None:
        asset = self.asset(reference.text("guid"), suffixes)
        return self._object(asset, reference.text("fileID")) if asset else None

    def settings(self, name: str) -> Record:
        """The record has no fields if the project lacks the file."""
        path = self.root / "ProjectSettings" / f"{name}.asset" if self.root else None
        found = self._object(path, "") if path and os.path.isfile(path) else None
        return found or Record(name, {}, "")

    def _object(self, path: Path, own_id: str) -> Record | None:
        if (path, own_id) not in self._objects:
            try:
                self._objects[path, own_id] = read_object(path, self.level, own_id)
            except SceneError as error:
                self._objects[path, own_id] = None
                self.level.assume(f"An asset could not be read, so it counts as missing: {error}.")
        return self._objects[path, own_id]

    @cached_property
    def _described(self) -> list[str]:
        """The project's files, or those of the file's own folder if it is in none."""
        tops = [self.root / "Assets", self.root / "Packages"] if self.root else [self.path.absolute().parent]
        found: list[str] = []
        for top in tops:
            for count, (folder, folders, files) in enumerate(os.walk(top)):
                if not self.root and count > _MOST_LOOSE_FOLDERS:
                    break
                self.level.progress(f"Looking for assets: {len(found):,} files")
                # Unity ignores these folders too, so a backup in one cannot stand in for the real prefab.
                folders[:] = sorted(name for name in folders if name[0] != "." and name[-1] != "~")
                metas = (name for name in sorted(files) if name.endswith(".meta"))
                found += [os.path.join(folder, name.removesuffix(".meta")) for name in metas]
        return found


def meta_of(asset: Path) -> Path:
    return asset.with_name(f"{asset.name}.meta")


def is_model(asset: Path) -> bool:
    return asset.suffix.lower() in _MODELS


def may_generate_colliders(model: Path) -> bool:
    return not _NO_COLLIDERS.search(text_if_any(meta_of(model)))


def gravity_of(project: Project) -> Vec2:
    physics = project.settings("Physics2DSettings")
    return Vec2(*physics.vector("m_Gravity", "xy").tolist()) if "m_Gravity" in physics.fields else _GRAVITY


def time_step_of(project: Project) -> float:
    time = project.settings("TimeManager")
    if not isinstance(time.fields.get(TIME_STEP), dict):
        return time.number(TIME_STEP, _TIME_STEP)
    ticks = time.inner(TIME_STEP)  # Unity 6 saves a count of ticks, and their rate.
    rate = ticks.inner("m_Rate")
    return ticks.number("m_Count") * rate.number("m_Denominator") / (rate.number("m_Numerator") or 1)


def layer_names(project: Project) -> dict[int, str]:
    text = text_if_any(project.root / "ProjectSettings" / "TagManager.asset") if project.root else ""
    named = {int(index): name for index, name in _OLD_LAYER.findall(text)}
    if listed := _LAYER_LIST.search(text):
        named = {index: row.removeprefix("  -") for index, row in enumerate(listed[1].splitlines())}
    return _BUILT_IN_LAYERS | {index: name.strip(" '\"") for index, name in named.items() if name.strip()}


def layer_name(index: int, names: dict[int, str]) -> str:
    return names.get(index, f"Layer {index}")
