"""From a `Scene` to a scene file: every float exact, and one point a line for small diffs."""

import json
import os
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from probe_studio.common.errors import FileChanged, SceneError
from probe_studio.common.files import MAX_FILE_BYTES, describe_os_error, digest_of, write_atomically
from probe_studio.scene.migration import LATEST_VERSION
from probe_studio.scene.model import Collider, Floats, Scene, check_segment_count, count_segments
from probe_studio.scene.schema import COLLIDER, SCENE

_compact_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


class _Text(str):
    """JSON that is already text."""


# The key is a collider's id. Holding the collider stops its id from being reused.
Written = dict[int, tuple[Collider, _Text]]


def save_scene(scene: Scene, path: str | os.PathLike[str]) -> None:
    """Write a scene file atomically. A failure raises `SceneError` and leaves any old file whole."""
    write_scene(scene, Path(path))


def write_scene(scene: Scene, path: Path, may_replace: Collection[str | None] | None = None) -> str:
    """Returns the digest of what was written. `may_replace` is as for `write_atomically`."""
    try:
        check_segment_count(count_segments(scene.colliders))
        data = scene_bytes(scene, {})
        if len(data) > MAX_FILE_BYTES:
            raise SceneError(f"it would be over the limit of {MAX_FILE_BYTES // 2**20} MB")
        write_atomically(path, data, may_replace)
    except FileChanged:
        raise
    except OSError as error:
        raise SceneError(f"{path}: cannot be saved: {describe_os_error(error)}") from error
    except SceneError as error:
        raise SceneError(f"{path}: cannot be saved: {error}") from None
    return digest_of(data)


def with_source_relative_to(scene: Scene, old: Path | None, new: Path) -> Scene:
    """The level's path is saved relative to the scene's file, so that both can move together."""
    if not isinstance(path := scene.source.get("path"), str):
        return scene
    level = (old.parent if old else Path()) / path
    try:
        path = Path(os.path.relpath(level, new.absolute().parent)).as_posix()
    except ValueError:  # The level is on another drive.
        path = level.absolute().as_posix()
    return replace(scene, source=scene.source | {"path": path})


def scene_bytes(scene: Scene, written: Written) -> bytes:
    """The contents of the scene's file.

    `written` is kept from one call to the next, so that only the colliders that changed are written anew.
    """

    def write(collider: Collider) -> tuple[Collider, _Text]:
        fields = COLLIDER.write(collider)
        return collider, _Text(_json(fields | {"points": _points_as_json(collider.points)}, "    "))

    document = {"version": LATEST_VERSION} | SCENE.write(replace(scene, colliders=()))
    texts = [written.get(id(each)) or write(each) for each in scene.colliders]
    written.clear()
    written.update((id(each[0]), each) for each in texts)
    text = _json(document | {"colliders": [text for _, text in texts]}, "")
    return f"{text}\n".encode("utf-8", "backslashreplace")


def _points_as_json(points: Floats) -> _Text:
    lines = ",\n".join([f"        [{x!r}, {y!r}]" for x, y in points.tolist()])
    return _Text(f"[\n{lines}\n      ]")


def _json(value: object, indent: str) -> str:
    """JSON with one key or item a line, except that a list of plain values stays on one."""
    if isinstance(value, str):
        return value if isinstance(value, _Text) else _compact_json(value)
    inner = indent + "  "
    if isinstance(value, dict) and "move" in value and "frames" in value:
        return _compact_json(value)  # A run's inputs, one a line.
    if isinstance(value, dict) and value:
        brackets, lines = "{}", [f"{_json(key, inner)}: {_json(item, inner)}" for key, item in value.items()]
    elif isinstance(value, list | tuple) and any(
        isinstance(item, list | tuple | dict | _Text) for item in value
    ):
        brackets, lines = "[]", [_json(item, inner) for item in value]
    else:
        return _compact_json(value)
    return f"{brackets[0]}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{brackets[1]}"
