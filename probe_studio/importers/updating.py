"""Importing again: what the user changed stays, and the rest follows the game.

The scene's `source` holds what was imported last time, so whatever differs from that is the user's.
"""

import re
from collections import defaultdict
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from probe_studio.common import json_values as values
from probe_studio.common.words import counted
from probe_studio.controllers.catalogue import CONTROLLERS
from probe_studio.importers.applying import body_text, floor_angle
from probe_studio.importers.level import Level, Surface
from probe_studio.importers.rescaling import rescaled
from probe_studio.importers.source import imported_character, source_value
from probe_studio.probes.game_probe import GAME_PROBE, check_text
from probe_studio.scene.model import (
    Collider,
    Floats,
    Scene,
    common_angles,
    with_angles,
)
from probe_studio.scene.pending import was_run

T = TypeVar("T")

# The other fields are the user's.
_IMPORTED_FIELDS = ("name", "points", "closed", "one_way", "imported", *set(Surface._fields) - {"motion"})
_ANGLES = ("stand_angle", "slope_limit")


def updated(before: Scene, fresh: Scene, level: Level) -> Scene:
    """`fresh` is what a first import gives. The level's report is told what changed."""
    before = rescaled(before, fresh.units)
    drawn = [collider for collider in before.colliders if not collider.imported]
    angle = floor_angle(imported_character(before))
    colliders = _with_settings_of(before, list(fresh.colliders), angle, level)
    counts = zip(("Added", "Removed", "Moved or reshaped"), changed_colliders(before, fresh), strict=True)
    level.changes += [f"{verb} {counted(len(names), 'collider')}." for verb, names in counts if names]
    return with_merged_character(replace(before, colliders=(*colliders, *drawn)), fresh, level)


def with_merged_character(before: Scene, fresh: Scene, level: Level) -> Scene:
    """The two scenes have one scale."""
    if not fresh.source["character"]:
        return before
    if source_value(before.source, "keep_character", values.flag):
        level.changes.append("The scene keeps its own body and settings. Import afresh to take the game's.")
        return before
    scene = _merged_character(before, imported_character(before), fresh, level)
    if (was := floor_angle(before)) != (now := floor_angle(scene)):
        level.changes.append(f"Stand angles and slope limits of {was:.4g}° are now {now:.4g}°.")
    return with_floor_angle_followed(scene, was)


def with_floor_angle_followed(scene: Scene, was: float) -> Scene:
    """The stand angles and slope limits that suited the character before are made to suit it now."""
    if (now := floor_angle(scene)) == was:
        return scene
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
    scene = _with_merged_check(scene, earlier, fresh, level)
    bodies = [each.capsule for each in three]
    if fresh.capsule.size:
        body = chosen("body", bodies, [body_text(each, units) for each in bodies])
        scene = replace(scene, capsule=replace(body, position=bodies[0].position, extra=bodies[0].extra))
    # The import's probe suits the import's body, which may not be the one that was kept.
    suits = scene.capsule.is_box == fresh.capsule.is_box or fresh.probe == fresh.controller
    suits &= scene.probe != GAME_PROBE.name or fresh.probe in (GAME_PROBE.name, fresh.controller)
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


def _with_merged_check(scene: Scene, earlier: Scene, fresh: Scene, level: Level) -> Scene:
    """A value that the user typed stays. So does the whole check, if the user gave another query."""
    own, was, now = (each.ground_check for each in (scene, earlier, fresh))
    typed = {name: value for name, value in own.settings.items() if not is_same(value, getattr(was, name))}
    if fresh.probe != GAME_PROBE.name == earlier.probe == scene.probe:
        # A stand-in would pass every pinned check, so the last one that was read stays, as a guess.
        level.changes.append("The game's ground check can no longer be read, so the last one is assumed.")
        return replace(scene, ground_check=replace(own, assumed=("shape",)))
    if "shape" in own.assumed and fresh.probe == GAME_PROBE.name != earlier.probe:
        return replace(scene, ground_check=now)
    is_given = scene.probe == GAME_PROBE.name != earlier.probe or "shape" in typed or own.text != was.text
    typed |= {name: getattr(own, name) for name in set(was.assumed) & set(now.assumed) - set(own.assumed)}
    merged = replace(now, **typed, assumed=tuple(each for each in now.assumed if each not in typed))
    merged = own if is_given or (typed and fresh.probe != GAME_PROBE.name) else merged
    before, after, read = (check_text(each, scene.units) for each in (own, merged, now))
    if fresh.probe == GAME_PROBE.name and after != read:
        level.changes.append(f"Kept your ground check, {after}; the import gives {read}.")
    elif fresh.probe == earlier.probe and after != before:
        level.changes.append(f"Changed the ground check from {before} to {after}.")
    return replace(scene, ground_check=merged)


def is_same(first: object, second: object) -> bool:
    """A game keeps its numbers in float32."""
    if isinstance(first, float) and isinstance(second, int | float):
        return abs(first - second) <= 1e-5
    return first == second


def changed_colliders(before: Scene, fresh: Scene) -> tuple[set[str], set[str], set[str]]:
    """The names of the imported colliders that were added, that were removed, and that have other points."""
    old = {each.name: each.points for each in before.colliders if each.imported}
    new = {each.name: each.points for each in fresh.colliders}
    reshaped = {name for name in old.keys() & new.keys() if not _same(old[name], new[name])}
    return new.keys() - old.keys(), old.keys() - new.keys(), reshaped


def _same(first: Floats, second: Floats) -> bool:
    return first.shape == second.shape and bool(np.abs(first - second).max() < 1e-6)


def _user_settings(collider: Collider, *, is_run: bool) -> dict[str, Any]:
    imported = *_IMPORTED_FIELDS, *["motion"] * is_run
    return {name: value for name, value in collider.settings().items() if name not in imported}


def _with_settings_of(before: Scene, colliders: list[Collider], angle: float, level: Level) -> list[Collider]:
    """Namesakes, such as a layer's merged tiles, may be renumbered, so they are told apart by place."""

    def stem(collider: Collider) -> str:
        return re.sub(r" #\d+$", "", collider.name)

    def middle(collider: Collider) -> Any:
        return (collider.points.min(axis=0) + collider.points.max(axis=0)) / 2

    angles = {**dict.fromkeys(_ANGLES, angle), **common_angles(before.colliders)}
    flipped, is_run = _one_way_overrides(before, colliders), level.knows_motion or was_run(before)
    colliders = list(with_angles(colliders, **angles))
    defaults = _user_settings(with_angles([Collider("", np.eye(2))], **angles)[0], is_run=is_run)
    old, new = defaultdict(list), defaultdict(list)
    for collider in (each for each in before.colliders if each.imported):
        old[stem(collider)].append(collider)
    for index, collider in enumerate(colliders):
        new[stem(collider)].append(index)
    for name, namesakes in old.items():
        settings = [_user_settings(each, is_run=is_run) for each in namesakes]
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
