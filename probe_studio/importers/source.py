"""A scene's `source`: the level that it came from, how that was read, and what came of it."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from probe_studio.audit.import_record import imported_check
from probe_studio.common import json_values as values
from probe_studio.common.errors import UserError, located
from probe_studio.importers.level import Options, Plane
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import DEFAULT_PROBE, Scene
from probe_studio.scene.points_format import point


def source_value(
    source: Mapping[str, Any], key: str, read: Callable[[Any, str], Any], default: Any = None
) -> Any:
    return default if source.get(key) is None else read(source[key], f"source.{key}")


def source_of(scene: Scene, scene_path: Path | None) -> tuple[Path, Options]:
    """The level that a scene came from, and how it was read. Raises SceneError."""
    source = scene.source
    path = (scene_path.parent if scene_path else Path()) / source_value(source, "path", values.text, "")
    layers, player = source_value(source, "layers", values.items), source_value(source, "player", values.text)
    return path, Options(
        None if layers is None else frozenset(values.text(each, "source.layers") for each in layers),
        source_value(source, "pixels_per_metre", values.number),
        source_value(source, "plane", lambda value, place: parse_plane(values.text(value, place))),
        source_value(source, "static_only", values.flag, False),
        source_value(source, "merge_tiles", values.flag),
        source_value(source, "take_character", values.flag, True),
        Path(os.path.normpath(path.parent / player)) if player else None,
    )


def options_object(path: Path, options: Options) -> dict[str, Any]:
    return {
        "path": path.absolute().as_posix(),
        "layers": None if options.layers is None else sorted(options.layers),
        "pixels_per_metre": options.pixels_per_metre,
        "plane": options.plane and plane_text(options.plane),
        "static_only": options.static_only,
        "merge_tiles": options.merge_tiles,
        "take_character": options.character,
        "player": options.player and path_from(path, options.player),
    }


def path_from(level: Path, file: Path) -> str:
    """A file's path from the level's folder, so that a project can move."""
    try:
        return Path(os.path.relpath(file, level.absolute().parent)).as_posix()
    except ValueError:  # The file is on another drive.
        return file.absolute().as_posix()


def imported_character(scene: Scene) -> Scene:
    """An empty scene with the character that the last import gave, before the user changed any of it."""
    found = source_value(scene.source, "character", values.mapping, {})
    radius = source_value(scene.source, "default_radius", values.number)
    with located("source.character"):
        if size := source_value(found, "size", point):
            body = Capsule(shape=source_value(found, "shape", values.text, "box"), size=size)
        else:
            body = Capsule(radius=radius / scene.units.pixels_per_metre) if radius else Capsule()
        earlier = Scene(
            capsule=body,
            units=scene.units,
            probe=source_value(found, "probe", values.text, DEFAULT_PROBE),
            controller=source_value(found, "controller", values.text, ""),
            casts=source_value(found, "casts", values.text, "3d"),
        )
        settings = {
            name: value if isinstance(value, bool) else values.number(value, name)
            for name, value in source_value(found, "settings", values.mapping, {}).items()
        }
    check = imported_check(scene) or earlier.ground_check
    return replace(earlier, controller_settings={earlier.controller: settings}, ground_check=check)


def parse_plane(text: str) -> Plane:
    axis, _, at = (part.strip() for part in text.lower().partition("="))
    if axis not in ("x", "z"):
        raise UserError(f"a plane is x or z, or z=1.5 and the like, but this is {values.shown(text)}")
    return Plane(axis, values.number(at, "the plane") if at else None)


def plane_text(plane: Plane) -> str:
    return plane.axis if plane.at is None else f"{plane.axis}={plane.at!r}"
