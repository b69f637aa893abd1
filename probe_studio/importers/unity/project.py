"""The Unity project round a file: which asset has which guid, and what its layers are called."""

import os
import re
from pathlib import Path

from probe_studio.common.errors import SceneError
from probe_studio.common.files import read_text
from probe_studio.importers.level import Level

_MODELS = (".fbx", ".obj", ".blend", ".dae", ".3ds")
_METAS = tuple(f"{suffix}.meta" for suffix in (".prefab", *_MODELS))
_GUID = re.compile(r"^guid: *(\w+)", re.MULTILINE)
_NO_COLLIDERS = re.compile(r"^ +addColliders: *0", re.MULTILINE)
_LAYER_LIST = re.compile(r"^  layers:[ \r]*\n((?:  -.*\n?)*)", re.MULTILINE)
_OLD_LAYER = re.compile(r"^  (?:Builtin|User) Layer (\d\d?):(.*)", re.MULTILINE)
_BUILT_IN_LAYERS = {0: "Default", 1: "TransparentFX", 2: "Ignore Raycast", 4: "Water", 5: "UI"}
_MOST_LOOSE_FOLDERS = 2000  # A file outside any project may lie in a home folder, with everything under it.


def assets_by_guid(path: Path, level: Level) -> dict[str, Path]:
    """The prefabs and models of the project, or of the file's own folder if it is in none."""
    project = _project_of(path)
    roots = [project / name for name in ("Assets", "Packages")] if project else [path.absolute().parent]
    assets: dict[str, Path] = {}
    for root in roots:
        for count, (folder, folders, files) in enumerate(os.walk(root)):
            if not project and count > _MOST_LOOSE_FOLDERS:
                break
            level.progress(f"Looking for prefabs: {len(assets):,} found")
            # Unity ignores these folders too, so a backup in one cannot stand in for the real prefab.
            folders[:] = sorted(name for name in folders if name[0] != "." and name[-1] != "~")
            for meta in (Path(folder, name) for name in sorted(files) if name.lower().endswith(_METAS)):
                asset = meta.with_suffix("")
                if (guid := _GUID.search(_text_if_any(meta))) and os.path.isfile(asset):
                    assets.setdefault(guid[1].lower(), asset)
    return assets


def is_model(asset: Path) -> bool:
    return asset.suffix.lower() in _MODELS


def may_generate_colliders(model: Path) -> bool:
    return not _NO_COLLIDERS.search(_text_if_any(model.with_name(f"{model.name}.meta")))


def layer_names(path: Path) -> dict[int, str]:
    project = _project_of(path)
    text = _text_if_any(project / "ProjectSettings" / "TagManager.asset") if project else ""
    named = {int(index): name for index, name in _OLD_LAYER.findall(text)}
    if listed := _LAYER_LIST.search(text):
        named = {index: row.removeprefix("  -") for index, row in enumerate(listed[1].splitlines())}
    return _BUILT_IN_LAYERS | {index: name.strip(" \r'\"") for index, name in named.items() if name.strip()}


def _project_of(path: Path) -> Path | None:
    """A project's Assets may hold another folder of that name, so the outermost is the fallback."""
    parents = Path(os.path.abspath(path)).parents
    candidates = [folder.parent for folder in parents if folder.name in ("Assets", "Packages")]
    certain = [folder for folder in candidates if os.path.isdir(folder / "ProjectSettings")]
    likely = [folder for folder in reversed(candidates) if os.path.isdir(folder / "Assets")]
    return next(iter(certain + likely), None)


def _text_if_any(path: Path) -> str:
    try:
        return read_text(path, []) if os.path.isfile(path) else ""
    except SceneError:
        return ""
