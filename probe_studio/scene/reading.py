"""From a scene file to a `Scene`. Nothing in a file is ever run."""

import os
import warnings as python_warnings
from pathlib import Path
from typing import NamedTuple

from probe_studio.common.errors import SceneError, SceneWarning, located
from probe_studio.common.files import as_text, read_bytes, read_text
from probe_studio.common.json_parsing import parse_json
from probe_studio.common.json_values import mapping
from probe_studio.scene.keys import member, read_document
from probe_studio.scene.migration import migrated
from probe_studio.scene.model import Scene
from probe_studio.scene.player import Held
from probe_studio.scene.schema import INPUTS, SCENE

_MOST_WARNINGS = 10


class LoadedScene(NamedTuple):
    scene: Scene
    warnings: tuple[str, ...]


def load_scene(path: str | os.PathLike[str]) -> Scene:
    """Read a scene file. A bad one raises `SceneError`; a likely misspelling warns with `SceneWarning`."""
    scene, warnings = read_scene(Path(path))
    for warning in warnings:
        python_warnings.warn(warning, SceneWarning, stacklevel=2)
    return scene


def read_scene(path: Path, data: bytes | None = None) -> LoadedScene:
    """`data` is the file's contents, if the caller has read them."""
    warnings: list[str] = []
    with located(path):
        scene = parse_scene(as_text(read_bytes(path) if data is None else data, warnings), warnings)
    return LoadedScene(scene, _shortened(path, warnings))


def parse_scene(text: str, warnings: list[str]) -> Scene:
    given = mapping(parse_json(text, "a scene file, which is JSON and starts with {"), "the top level")
    document = migrated(given, warnings)
    if "points" in document and member(document, "colliders") is None:
        raise SceneError('the key "colliders" is missing; these points can be pasted into a scene instead')
    scene: Scene = read_document(SCENE, document, warnings)
    if scene.capsule.size and member(member(document, "capsule"), "radius") is not None:
        warnings.append(f"capsule: a {scene.capsule.shape} goes by its size, so its radius is ignored")
    if not (capsule := scene.capsule).feet_touch_soles:
        warnings.append(
            f"capsule: the lowest sphere is {min(capsule.spheres):g} m up but the radius is "
            f"{capsule.radius:g} m, so the position is not the bottom of the feet"
        )
    return scene


def read_inputs(path: Path, warnings: list[str]) -> tuple[Held, ...]:
    """Read a file that holds just the inputs of a run."""
    found: list[str] = []
    with located(path):
        document = parse_json(read_text(path, found), "a list of inputs, which is JSON and starts with [")
        inputs: tuple[Held, ...] = read_document(INPUTS, document, found, "inputs")
    # A file may have a line for each frame, so a key that they all share is named once.
    firsts: dict[str, str] = {}
    for warning in found:
        firsts.setdefault(warning.split(": ", 1)[-1], warning)
    warnings += _shortened(path, list(firsts.values()))
    return inputs


def _shortened(path: Path, warnings: list[str]) -> tuple[str, ...]:
    if len(warnings) > _MOST_WARNINGS:
        warnings = [*warnings[:_MOST_WARNINGS], f"and {len(warnings) - _MOST_WARNINGS} more warnings"]
    return tuple(f"{path}: {warning}" for warning in warnings)
