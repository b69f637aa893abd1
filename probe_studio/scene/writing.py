"""From a `Scene` to a scene file: every float exact, and one point a line for small diffs."""

import json
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from probe_studio.common.errors import SceneError
from probe_studio.common.files import MAX_FILE_BYTES, describe_os_error, write_atomically
from probe_studio.scene.check_format import check_object
from probe_studio.scene.model import DEFAULT_PROBE, Collider, Scene, check_segment_count
from probe_studio.scene.player import Player
from probe_studio.scene.player_format import player_object
from probe_studio.scene.reading import FORMAT_VERSION
from probe_studio.scene.units import METRES


class _Text(str):
    """JSON that is already spelt."""


Written = dict[int, tuple[Collider, _Text]]  # By id, which stays a collider's own while it is held here.


def save_scene(scene: Scene, path: str | os.PathLike[str]) -> None:
    """Write a scene file atomically. A failure raises `SceneError` and leaves any old file whole."""
    try:
        check_segment_count(sum(collider.segment_count for collider in scene.colliders))
        data = scene_text(scene).encode("utf-8", "backslashreplace")
        if len(data) > MAX_FILE_BYTES:
            raise SceneError(f"it would be over the limit of {MAX_FILE_BYTES // 2**20} MB")
        write_atomically(Path(path), data)
    except OSError as error:
        raise SceneError(f"{path}: cannot be saved: {describe_os_error(error)}") from error
    except SceneError as error:
        raise SceneError(f"{path}: cannot be saved: {error}") from None


def with_source_relative_to(scene: Scene, old: Path | None, new: Path) -> Scene:
    """The level's path is saved relative to the scene's file, so that both can move together."""
    if not isinstance(path := scene.source.get("path"), str):
        return scene
    level = (old.parent if old else Path()) / path
    try:
        path = Path(os.path.relpath(level, new.absolute().parent)).as_posix()
    except ValueError:  # On another drive.
        path = level.absolute().as_posix()
    return replace(scene, source=scene.source | {"path": path})


def scene_text(scene: Scene, written: Written | None = None) -> str:
    """`written` is kept from one call to the next, so that only the colliders that changed are spelt anew."""
    written = {} if written is None else written
    texts = [
        written.get(id(each)) or (each, _Text(_json(_collider_object(each), "    ")))
        for each in scene.colliders
    ]
    written.clear()
    written.update((id(each[0]), each) for each in texts)
    capsule, units = scene.capsule, scene.units
    document: dict[str, Any] = {"version": FORMAT_VERSION, "name": scene.name}
    if scene.note:
        document["note"] = scene.note
    if scene.probe != DEFAULT_PROBE:
        document["probe"] = scene.probe
    if scene.probe_settings:
        document["probe_settings"] = scene.probe_settings
    if units != METRES:
        document["units"] = {
            "pixels_per_metre": units.pixels_per_metre,
            "y_down": units.y_down,
            **units.extra,
        }
    if scene.view:
        document["view"] = scene.view
    if scene.slider:
        document["slider"] = scene.slider
    if scene.source:
        document["source"] = scene.source
    if scene.player != Player():
        document["player"] = player_object(scene.player)
    document["capsule"] = {
        "position": capsule.position,
        "radius": capsule.radius,
        "spheres": capsule.spheres,
        **capsule.extra,
    }
    document["colliders"] = [text for _, text in texts]
    if scene.checks:
        document["checks"] = [check_object(check) for check in scene.checks]
    return _json(document | scene.extra, "") + "\n"


def _collider_object(collider: Collider) -> dict[str, Any]:
    return {
        "name": collider.name,
        "closed": collider.closed,
        "stand_angle": collider.stand_angle,
        "slope_limit": collider.slope_limit,
        "one_way": collider.one_way,
        **({"hidden": True} if collider.hidden else {}),
        **({"locked": True} if collider.locked else {}),
        **({"imported": True} if collider.imported else {}),
        **collider.extra,
        "points": collider.points,
    }


def _json(value: object, indent: str) -> str:
    """JSON with one key or item a line, except that a list of plain values stays on one."""
    if isinstance(value, _Text):
        return value
    inner = indent + "  "
    if isinstance(value, np.ndarray):
        brackets, lines = "[]", [f"[{x!r}, {y!r}]" for x, y in value.tolist()]
    elif isinstance(value, dict) and "move" in value and "frames" in value:
        return json.dumps(value, ensure_ascii=False)  # A run's inputs, one a line.
    elif isinstance(value, dict) and value:
        brackets, lines = "{}", [f"{_json(key, inner)}: {_json(item, inner)}" for key, item in value.items()]
    elif isinstance(value, list | tuple) and any(
        isinstance(item, list | tuple | dict | _Text) for item in value
    ):
        brackets, lines = "[]", [_json(item, inner) for item in value]
    else:
        return json.dumps(value, ensure_ascii=False, allow_nan=False)
    return f"{brackets[0]}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{brackets[1]}"
