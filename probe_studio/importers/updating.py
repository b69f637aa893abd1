"""Importing again: what the user changed stays, and the rest follows the game.

The scene's `source` holds what was imported last time, so whatever differs from that is the user's.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from probe_studio.audit.findings import ANGLE_KINDS
from probe_studio.common import json_values as values
from probe_studio.common.words import counted
from probe_studio.controllers.catalogue import CONTROLLERS
from probe_studio.importers.applying import body_text, floor_angle
from probe_studio.importers.level import Level
from probe_studio.importers.source import imported_character, source_value
from probe_studio.scene.model import Acceptance, Check, Collider, Floats, Scene, common_angles, with_angles
from probe_studio.tracing.parameters import SCALED_KINDS

T = TypeVar("T")

_LENGTHS = ("distance", "point", "end")  # These expectations of a check scale with the level.
_IMPORTED_FIELDS = ("name", "points", "closed", "one_way", "imported")  # The other fields are the user's.
_ANGLES = ("stand_angle", "slope_limit")


def updated(before: Scene, fresh: Scene, level: Level) -> Scene:
    """`fresh` is what a first import gives. The level's report is told what changed."""
    earlier = imported_character(before)
    ratio = before.units.pixels_per_metre / fresh.units.pixels_per_metre
    units = replace(fresh.units, extra=before.units.extra)
    before, earlier = (replace(_rescaled(each, ratio), units=units) for each in (before, earlier))
    drawn = [collider for collider in before.colliders if not collider.imported]
    colliders = _with_settings_of(before, list(fresh.colliders), floor_angle(earlier), level)
    _report_changed_colliders(before, fresh, level)
    scene = replace(before, colliders=(*colliders, *drawn))
    if not fresh.source["character"]:
        return scene
    if source_value(before.source, "keep_character", values.flag):
        level.changes.append("The scene keeps its own body and settings. Import afresh to take the game's.")
        return scene
    scene = _merged_character(scene, earlier, fresh, level)
    was, now = floor_angle(before), floor_angle(scene)
    if was == now:
        return scene
    level.changes.append(f"Stand angles and slope limits of {was:.4g}° are now {now:.4g}°.")
    colliders = [
        with_angles([each], **{name: now for name in _ANGLES if getattr(each, name) == was})[0]
        for each in scene.colliders
    ]
    return replace(scene, colliders=tuple(colliders))


def _merged_character(scene: Scene, earlier: Scene, fresh: Scene, level: Level) -> Scene:
    def chosen(what: str, candidates: list[T], texts: list[str]) -> T:
        """The lists have the user's, the last import's and this one's. Texts compare without rounding."""
        current, was, now = texts
        if current == now:
            return candidates[0]
        if current == was:
            level.changes.append(f"Changed {what} from {current} to {now}.")
            return candidates[2]
        level.changes.append(f"Kept your {what}, {current}; the import gives {now}.")
        return candidates[0]

    three, units = (scene, earlier, fresh), scene.units
    bodies = [each.capsule for each in three]
    if fresh.capsule.size:
        body = chosen("body", bodies, [body_text(each, units) for each in bodies])
        scene = replace(scene, capsule=replace(body, position=bodies[0].position, extra=bodies[0].extra))
    # The import's probe suits the import's body, which may not be the one that was kept.
    suits = scene.capsule.is_box == fresh.capsule.is_box or fresh.probe == fresh.controller
    for field in ("controller", "probe", "casts") if suits else ("controller", "casts"):
        names: list[Any] = [getattr(each, field) for each in three]
        scene = replace(scene, **{field: chosen(field, names, [name or "the usual" for name in names])})
    if controller := CONTROLLERS.get(fresh.controller):
        settings = [controller.settings_in(each) for each in three]
        for parameter in controller.parameters_in(units):
            found = [each[parameter.name] for each in settings]
            value = chosen(parameter.name, found, [parameter.text(each, units) for each in found])
            if value != found[0]:
                scene = controller.with_settings(scene, {parameter.name: value})
    return scene


def _report_changed_colliders(before: Scene, fresh: Scene, level: Level) -> None:
    old = {each.name: each.points for each in before.colliders if each.imported}
    new = {each.name: each.points for each in fresh.colliders}
    counts = {
        "Added": len(new.keys() - old.keys()),
        "Removed": len(old.keys() - new.keys()),
        "Moved or reshaped": sum(not _same(old[name], new[name]) for name in old.keys() & new.keys()),
    }
    level.changes += [f"{verb} {counted(count, 'collider')}." for verb, count in counts.items() if count]


def _same(first: Floats, second: Floats) -> bool:
    return first.shape == second.shape and bool(np.abs(first - second).max() < 1e-6)


def rescaled_settings(name: str, settings: Mapping[str, float], ratio: float) -> dict[str, float]:
    parameters = CONTROLLERS[name].parameters if name in CONTROLLERS else ()
    scaled = {each.name for each in parameters if each.kind in SCALED_KINDS}
    return {key: value * ratio if key in scaled else value for key, value in settings.items()}


def _rescaled(scene: Scene, ratio: float) -> Scene:
    """What the user placed keeps its place in the level's own coordinates."""
    if ratio == 1:
        return scene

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

    body = scene.capsule
    return replace(
        scene,
        accepted=tuple(map(moved, scene.accepted)),
        colliders=tuple(each.with_points(each.points * ratio) for each in scene.colliders),
        capsule=body.resized(body.radius * ratio).at(body.position * ratio),
        checks=tuple(map(rescaled, scene.checks)),
        controller_settings={
            name: rescaled_settings(name, each, ratio) for name, each in scene.controller_settings.items()
        },
        view=None,
    )


def _user_settings(collider: Collider) -> dict[str, Any]:
    return {name: value for name, value in collider.settings().items() if name not in _IMPORTED_FIELDS}


def _with_settings_of(before: Scene, colliders: list[Collider], angle: float, level: Level) -> list[Collider]:
    """Namesakes, such as a layer's merged tiles, may be renumbered, so they are told apart by place."""

    def stem(collider: Collider) -> str:
        return re.sub(r" #\d+$", "", collider.name)

    def middle(collider: Collider) -> Any:
        return (collider.points.min(axis=0) + collider.points.max(axis=0)) / 2

    angles = {**dict.fromkeys(_ANGLES, angle), **common_angles(before.colliders)}
    flipped = _one_way_overrides(before, colliders)
    colliders = list(with_angles(colliders, **angles))
    defaults = _user_settings(*with_angles([Collider("", np.eye(2))], **angles))
    old, new = defaultdict(list), defaultdict(list)
    for collider in (each for each in before.colliders if each.imported):
        old[stem(collider)].append(collider)
    for index, collider in enumerate(colliders):
        new[stem(collider)].append(index)
    for name, namesakes in old.items():
        settings = [_user_settings(each) for each in namesakes]
        overridden = [each for each in namesakes if each.name in flipped]
        if all(each == defaults for each in settings) and not overridden:
            continue
        if name not in new:
            level.assume(f"{namesakes[0].quoted} is no longer in the level, and its settings went with it.")
            continue
        middles = np.array([middle(each) for each in namesakes])
        places = np.array([middle(colliders[index]) for index in new[name]])
        for index, place in zip(new[name], places, strict=True):
            nearest = int(np.hypot(*(middles - place).T).argmin())
            colliders[index] = replace(colliders[index], **settings[nearest])
        for collider in overridden:
            index = new[name][int(np.hypot(*(places - middle(collider)).T).argmin())]
            colliders[index] = replace(colliders[index], one_way=collider.one_way)
    if kept := sum(each.name in flipped and stem(each) in new for each in before.colliders):
        level.changes.append(f"Kept your one-way setting of {counted(kept, 'collider')}.")
    return colliders


def _one_way_overrides(before: Scene, fresh: list[Collider]) -> set[str]:
    """Without a list from the last import, only colliders that have not moved can be compared."""
    imported = [each for each in before.colliders if each.imported]
    if (listed := source_value(before.source, "one_way", values.items)) is not None:
        names = {values.text(each, "source.one_way") for each in listed}
        return {each.name for each in imported if each.one_way != (each.name in names)}
    now = {each.name: each for each in fresh}
    return {
        each.name
        for each in imported
        if (other := now.get(each.name))
        and other.one_way != each.one_way
        and _same(other.points, each.points)
    }
