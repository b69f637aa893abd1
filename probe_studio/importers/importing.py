"""From a level's file to a scene, and to the same scene again after the level has changed."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from probe_studio.audit.findings import ANGLE_KINDS
from probe_studio.common import json_values as values
from probe_studio.common.errors import UserError, located
from probe_studio.importers.assembly import colliders_of
from probe_studio.importers.character import with_character
from probe_studio.importers.formats import read_level
from probe_studio.importers.level import Level, Options, Plane
from probe_studio.importers.placing import placed
from probe_studio.scene.model import Acceptance, Check, Collider, Scene, common_angles

_LENGTHS = ("distance", "point", "end")  # These expectations of a check scale with the level.
_FROM_THE_LEVEL = (
    "name",
    "points",
    "closed",
    "one_way",
    "imported",
)  # The other fields are the user's.


class Imported(NamedTuple):
    scene: Scene
    level: Level


def import_level(
    path: Path,
    options: Options,
    before: Scene | None = None,
    progress: Callable[[str], None] = lambda _: None,
) -> Imported:
    """With `before`, only its imported colliders are replaced. Raises SceneError."""
    level = read_level(path, options, progress)
    with located(path):
        colliders = colliders_of(level)
    source = _source_object(path.absolute(), options._replace(plane=level.plane or options.plane))
    if before is None:
        progress("Placing the capsule")
        scene = Scene(tuple(colliders), name=path.stem, units=level.units, source=source)
        if level.character and options.character:
            scene = with_character(scene, level.character)
        return Imported(placed(scene, level), level)
    ratio = before.units.pixels_per_metre / level.units.pixels_per_metre
    before = before if ratio == 1 else _rescaled(before, ratio)
    drawn = [collider for collider in before.colliders if not collider.imported]
    units = replace(level.units, extra=before.units.extra)
    colliders = _with_settings_of(before, colliders, level)
    return Imported(
        replace(before, colliders=(*colliders, *drawn), units=units, source=before.source | source),
        level,
    )


def source_of(scene: Scene, scene_path: Path | None) -> tuple[Path, Options]:
    """The level that a scene came from, and how it was read. Raises SceneError."""
    source = scene.source

    def read(key: str, reader: Callable[[object, str], Any], default: Any = None) -> Any:
        return default if source.get(key) is None else reader(source[key], f"source.{key}")

    layers = read(
        "layers",
        lambda value, place: frozenset(values.text(each, place) for each in values.items(value, place)),
    )
    options = Options(
        layers,
        read("pixels_per_metre", values.number),
        read("plane", lambda value, place: parse_plane(values.text(value, place))),
        read("static_only", values.flag, False),
        read("merge_tiles", values.flag, True),
    )
    return (scene_path.parent if scene_path else Path()) / read("path", values.text, ""), options


def parse_plane(text: str) -> Plane:
    axis, _, at = (part.strip() for part in text.lower().partition("="))
    if axis not in ("x", "z"):
        raise UserError(f"a plane is x or z, or z=1.5 and the like, but this is {values.shown(text)}")
    return Plane(axis, values.number(at, "the plane") if at else None)


def plane_text(plane: Plane) -> str:
    return plane.axis if plane.at is None else f"{plane.axis}={plane.at!r}"


def _source_object(path: Path, options: Options) -> dict[str, Any]:
    return {
        "path": path.as_posix(),
        "layers": None if options.layers is None else sorted(options.layers),
        "pixels_per_metre": options.pixels_per_metre,
        "plane": options.plane and plane_text(options.plane),
        "static_only": options.static_only,
        "merge_tiles": options.merge_tiles,
    }


def _rescaled(scene: Scene, ratio: float) -> Scene:
    """What the user placed keeps its place in the level's own coordinates."""

    def rescaled(check: Check) -> Check:
        lengths = {
            key: value * ratio for key, value in check.expect.items() if key in _LENGTHS and value is not None
        }
        return replace(check, at=check.at * ratio, expect=check.expect | lengths)

    def moved(each: Acceptance) -> Acceptance:
        amount = each.amount * (1 if each.kind in ANGLE_KINDS else ratio)
        return replace(
            each, along=tuple(at * ratio for at in each.along), amount=amount, step=each.step * ratio
        )

    return replace(
        scene,
        accepted=tuple(map(moved, scene.accepted)),
        colliders=tuple(each.with_points(each.points * ratio) for each in scene.colliders),
        capsule=scene.capsule.resized(scene.capsule.radius * ratio).at(scene.capsule.position * ratio),
        checks=tuple(map(rescaled, scene.checks)),
        view=None,
    )


def _user_settings(collider: Collider) -> dict[str, Any]:
    return {name: value for name, value in collider.settings().items() if name not in _FROM_THE_LEVEL}


def _with_settings_of(before: Scene, colliders: list[Collider], level: Level) -> list[Collider]:
    """Namesakes, such as a layer's merged tiles, may be renumbered, so they are told apart by place."""

    def stem(collider: Collider) -> str:
        return re.sub(r" #\d+$", "", collider.name)

    def middle(collider: Collider) -> Any:
        return (collider.points.min(axis=0) + collider.points.max(axis=0)) / 2

    angles = common_angles(before.colliders)
    colliders = [each.with_angles(**angles) for each in colliders]
    defaults = _user_settings(Collider("", np.eye(2)).with_angles(**angles))
    old, new = defaultdict(list), defaultdict(list)
    for collider in (each for each in before.colliders if each.imported):
        old[stem(collider)].append(collider)
    for index, collider in enumerate(colliders):
        new[stem(collider)].append(index)
    for name, namesakes in old.items():
        settings = [_user_settings(each) for each in namesakes]
        if all(each == defaults for each in settings):
            continue
        if name not in new:
            level.assume(f"{namesakes[0].quoted} is no longer in the level, and its settings went with it.")
        middles = np.array([middle(each) for each in namesakes])
        for index in new[name]:
            nearest = int(np.hypot(*(middles - middle(colliders[index])).T).argmin())
            colliders[index] = replace(colliders[index], **settings[nearest])
    return colliders
