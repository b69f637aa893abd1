"""Which importer reads which file. Each is loaded only when it is used."""

import re
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from probe_studio.common.errors import SceneError, located
from probe_studio.common.files import read_text, text_if_any
from probe_studio.common.json_values import closest, shown
from probe_studio.importers.level import Level, Options
from probe_studio.scene.model import Scene
from probe_studio.scene.pending import GODOT_FILES

IMPORTERS = {
    ".tmx": "tiled",
    ".tmj": "tiled",
    ".json": "tiled",
    ".tscn": "godot",
    ".scn": "godot",
    ".unity": "unity",
    ".prefab": "unity",
    ".ldtk": "ldtk",
    ".ldtkl": "ldtk",
    ".svg": "svg",
    ".obj": "mesh",
    ".gltf": "mesh",
    ".glb": "mesh",
}


def is_level_file(path: Path) -> bool:
    """A .json file may be a scene, a Tiled map or an LDtk project."""
    return importer_of(path) is not None


def is_godot_file(path: Path) -> bool:
    """Can a game be run from it? Only running it gives a level of project.godot."""
    return path.suffix.lower() in GODOT_FILES


def may_have_art(scene: Scene) -> bool:
    """Only the name of the level's file is looked at."""
    suffix = Path(str(scene.source.get("path"))).suffix.lower()
    return suffix in GODOT_FILES or IMPORTERS.get(suffix) in ("tiled", "ldtk")


def level_name(path: Path) -> str:
    """Every Godot project's file has one name, so a project goes by its folder's."""
    return path.absolute().parent.name if path.suffix.lower() == ".godot" else path.stem


def accepts_player_file(path: Path) -> bool:
    return IMPORTERS.get(path.suffix.lower()) in ("godot", "unity")


def read_level(path: Path, options: Options, progress: Callable[[str], None] = lambda _: None) -> Level:
    """Raises SceneError, with the file's name and the cause."""
    level = Level(options, progress)
    with located(path):
        if not path.is_file():
            raise SceneError("this is a folder, not a file" if path.is_dir() else "there is no such file")
        if (name := importer_of(path)) is None:
            read_text(path, [])  # If it is not even text, that is the better message.
            raise SceneError(
                f"this is not a level of Tiled, Godot, Unity, LDtk, SVG, OBJ or glTF ({' '.join(IMPORTERS)})"
            )
        if options.player and not accepts_player_file(path):
            raise SceneError("only a Godot or Unity level can take its player from another file")
        if options.player and not options.player.is_file():
            raise SceneError(f"there is no such file as the player's, {options.player}")
        import_module(f"probe_studio.importers.{name}").read(path, level)
        for unknown in sorted((options.layers or set()) - level.names_of_layers):
            meant = closest(unknown, level.offers)
            hint = (
                f"did you mean {shown(meant)}?"
                if meant
                else f"it has {', '.join(map(shown, list(level.offers)[:30])) or 'none'}"
            )
            raise SceneError(f"there is no layer {shown(unknown)}; {hint}")
    return level


def importer_of(path: Path) -> str | None:
    suffix = path.suffix.lower()
    if suffix != ".json":
        return IMPORTERS.get(suffix)
    text = text_if_any(path)
    if re.search(r'"colliders"\s*:\s*\[', text, re.IGNORECASE):
        return None
    return "ldtk" if '"jsonVersion"' in text else "tiled" if '"tilewidth"' in text else None
