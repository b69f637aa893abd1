"""An imported scene at another scale, with all that the user has added to it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from probe_studio.audit.findings import ANGLE_KINDS
from probe_studio.audit.import_record import imported_check
from probe_studio.common import json_values as values
from probe_studio.controllers.catalogue import CONTROLLERS
from probe_studio.importers.applying import check_object
from probe_studio.importers.source import imported_character, source_value
from probe_studio.probes.game_probe import GAME_PROBE
from probe_studio.scene.ground_check import LENGTHS, GroundCheck
from probe_studio.scene.model import (
    Acceptance,
    Check,
    Collider,
    PendingFix,
    Scene,
)
from probe_studio.scene.points_format import point
from probe_studio.scene.units import Units
from probe_studio.tracing.parameters import SCALED_KINDS

_LENGTHS = ("distance", "point", "end", "stands_at", "reaches_x")  # These expectations scale with the level.


def _rescaled_settings(name: str, settings: Mapping[str, float], ratio: float) -> dict[str, float]:
    parameters = CONTROLLERS[name].parameters if name in CONTROLLERS else ()
    scaled = {each.name for each in parameters if each.kind in SCALED_KINDS}
    return {key: value * ratio if key in scaled else value for key, value in settings.items()}


def rescaled(scene: Scene, units: Units) -> Scene:
    """The scene in other units. What the user placed keeps its place in the level's own coordinates."""
    ratio = scene.units.pixels_per_metre / units.pixels_per_metre
    scene = replace(scene, units=replace(units, extra=scene.units.extra))
    if ratio == 1:
        return scene
    imported_character(scene)  # This refuses a spoiled record by name, before its numbers are scaled.

    def scaled_check(check: Check) -> Check:
        lengths = {
            key: tuple(at * ratio for at in value) if key == "stands_at" else value * ratio
            for key, value in check.expect.items()
            if key in _LENGTHS and value is not None
        }
        clearance = check.clearance and check.clearance * ratio
        return replace(check, at=check.at * ratio, expect=check.expect | lengths, clearance=clearance)

    def scaled_collider(collider: Collider) -> Collider:
        motion, body = collider.motion, collider.may_move
        if motion:
            keys = tuple(each._replace(dx=each.dx * ratio, dy=each.dy * ratio) for each in motion.keys)
            motion = replace(motion, keys=keys, pivot=motion.pivot and motion.pivot * ratio)
        return replace(
            collider,
            points=collider.points * ratio,
            one_way_margin=collider.one_way_margin * ratio,
            motion=motion,
            may_move=body and replace(body, origin=body.origin * ratio),
        )

    def scaled_colliders(colliders: tuple[Collider, ...]) -> tuple[Collider, ...]:
        return tuple(map(scaled_collider, colliders))

    def scaled_fix(fix: PendingFix) -> PendingFix:
        if fix.of == "ground_check":
            old, new = (
                {name: item * ratio if name in LENGTHS else item for name, item in each.items()}
                for each in (fix.was, fix.value)
            )
            return replace(fix, was=old, value=new)
        if fix.of != "controller_settings":
            return replace(fix, before=scaled_colliders(fix.before), after=scaled_colliders(fix.after))
        was, value = (
            each and _rescaled_settings(fix.owner, {fix.setting: each}, ratio)[fix.setting]
            for each in (fix.was, fix.value)
        )
        return replace(fix, was=was, value=value)

    def moved(each: Acceptance) -> Acceptance:
        amount = each.amount * (1 if each.kind in ANGLE_KINDS else ratio)
        return replace(
            each, along=tuple(at * ratio for at in each.along), amount=amount, step=each.step * ratio
        )

    body, is_checked = scene.capsule, scene.probe == GAME_PROBE.name or scene.ground_check != GroundCheck()
    return replace(
        scene,
        accepted=tuple(map(moved, scene.accepted)),
        colliders=scaled_colliders(scene.colliders),
        capsule=body.resized(body.radius * ratio).at(body.position * ratio),
        checks=tuple(map(scaled_check, scene.checks)),
        pending=tuple(map(scaled_fix, scene.pending)),
        source=scene.source | _rescaled_record(scene, ratio),
        ground_check=scene.ground_check.scaled(ratio) if is_checked else scene.ground_check,
        controller_settings={
            name: _rescaled_settings(name, each, ratio) for name, each in scene.controller_settings.items()
        },
        view=None,
    )


def _rescaled_record(scene: Scene, ratio: float) -> dict[str, Any]:
    """The record of the last import's character is in metres, and so changes with the scale."""
    if not (found := source_value(scene.source, "character", values.mapping)):
        return {}
    lengths = {key: list(at * ratio) for key in ("size", "origin") if (at := source_value(found, key, point))}
    settings = _rescaled_settings(found.get("controller"), found.get("settings") or {}, ratio)
    check = {"ground_check": check_object(read.scaled(ratio))} if (read := imported_check(scene)) else {}
    return {"character": {**found, **lengths, **check, "settings": settings}}
