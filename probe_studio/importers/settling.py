"""Which pending fixes the game's files have by now, and carrying the others through a new import."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from probe_studio.audit.import_record import lacks_record, recorded_names
from probe_studio.common.errors import SceneError
from probe_studio.controllers.catalogue import CONTROLLERS
from probe_studio.controllers.controller import Controller
from probe_studio.importers.applying import check_object, floor_angle
from probe_studio.importers.level import Level
from probe_studio.importers.rescaling import rescaled
from probe_studio.importers.source import imported_character
from probe_studio.importers.updating import is_same, updated, with_floor_angle_followed
from probe_studio.physics.tolerances import ROUNDING
from probe_studio.probes.catalogue import PROBES
from probe_studio.probes.game_probe import GAME_PROBE, settings_in_use
from probe_studio.probes.probe import Probe
from probe_studio.scene.model import Collider, PendingFix, Scene
from probe_studio.scene.pending import (
    dismissed,
    pending_fixes,
    taken_back,
    value_in,
    with_colliders_swapped,
    with_value,
    without_pending,
)
from probe_studio.scene.units import Units

_SAME_VALUE = 1e-5  # As a share. An engine saves an angle in radians, to six figures.

Owners = Sequence[Controller | Probe]


def settled(scene: Scene, fresh: Scene, users: Owners = ()) -> Scene:
    """The scene without the entries that the game now has. `users` are the user's files that are loaded."""
    for fix in pending_fixes(scene):
        if _game_has(scene, fresh, fix, users):
            scene = _as_imported(scene, fix, fresh)
    return scene


def updated_with_pending(before: Scene, fresh: Scene, level: Level, users: Owners = ()) -> Scene:
    """Like `updated`. A fix that the game still lacks is made again, and stays pending."""
    if not before.pending:
        return updated(before, fresh, level)
    earlier = pending_fixes(before := rescaled(before, fresh.units))
    lacking = pending_fixes(before := settled(before, fresh, users))
    scene, kept = updated(without_pending(before), fresh, level), []
    for fix in earlier:
        if fix not in lacking:
            outcome = "The game has this fix now"
        elif fix.of != "level":
            kept.append(replace(fix, was=value_in(scene, fix)))
            scene, outcome = with_value(scene, fix, fix.value), "The game still lacks this fix"
        elif _are_among(fix.before, scene.colliders):
            kept.append(fix)
            scene, outcome = (
                with_colliders_swapped(scene, fix.before, fix.after),
                "The game still lacks this fix",
            )
        else:
            outcome = "The game's level has changed there, so this fix is dropped"
        level.changes.append(f"{outcome}: {fix_text(fix, scene.units)}.")
    return replace(scene, pending=tuple(kept))


def can_clear_itself(scene: Scene, fix: PendingFix) -> bool:
    """Does an import read what the fix changes? It reads nothing that it assumed, or that was drawn."""
    if fix.of == "level":
        return any(each.imported for each in fix.before)
    try:
        earlier = imported_character(scene)
    except SceneError:
        return False
    if fix.of == "ground_check":
        is_read = earlier.probe == GAME_PROBE.name and fix.was.keys().isdisjoint(earlier.ground_check.assumed)
        return is_read and _has_settings(earlier, fix.was)
    if fix.of == "capsule":
        return bool(earlier.capsule.shape == fix.was)
    is_imported = fix.of == "controller_settings" and fix.owner == earlier.controller
    is_assumed = fix.setting in recorded_names(scene) and not lacks_record(scene)
    return is_imported and not is_assumed and bool(fix.was == value_in(earlier, fix))


def fix_text(fix: PendingFix, units: Units) -> str:
    """An entry that came from an older format has no words of its own."""
    if fix.text:
        return fix.text
    known = CONTROLLERS[fix.owner].parameters if fix.owner in CONTROLLERS else ()
    texts = [each.text(fix.value, units) for each in known if each.name == fix.setting]
    return f"Set {fix.setting} to {texts[0] if texts else fix.value}" if fix.setting else "Change the level"


def _game_has(scene: Scene, fresh: Scene, fix: PendingFix, users: Owners) -> bool:
    if fix.of == "ground_check":
        is_new = not _has_settings(imported_character(scene), fix.value)
        return fresh.probe == GAME_PROBE.name and _has_settings(fresh, fix.value) and is_new
    if fix.of == "level" and _marks(fix.before) != _marks(fix.after) and _are_among(fix.before, fix.after):
        # Only layers or tags changed, and the game may have merged those tiles with others since.
        unmoved = [each for each in fresh.colliders if _marks([each]) <= _marks(fix.before)]
        return can_clear_itself(scene, fix) and not any(_are_among([each], unmoved) for each in fix.before)
    if fix.of == "level":
        stayed = {each.name for each in fix.after}
        gone = [each for each in fix.before if each.imported and each.name not in stayed]
        is_left = any(_are_among([each], fresh.colliders) for each in gone[:1])
        return can_clear_itself(scene, fix) and not is_left and _are_among(fix.after, fresh.colliders)
    if fix.of == "capsule":
        return bool(fresh.capsule.shape == fix.value != imported_character(scene).capsule.shape)
    built_in: Mapping[str, Controller | Probe] = PROBES if fix.of == "probe_settings" else CONTROLLERS
    if (owner := {**built_in, **{each.name: each for each in users}}.get(fix.owner)) is None:
        return False

    def has(each: Scene) -> bool:
        value = owner.settings_in(each).get(fix.setting)
        return value is not None and math.isclose(value, fix.value, rel_tol=_SAME_VALUE)

    # If the last import gave this value too, the user has corrected it since, and so distrusts the files.
    return has(fresh) and (has(taken_back(scene, fix)) or not has(imported_character(scene)))


def _has_settings(scene: Scene, settings: Mapping[str, Any]) -> bool:
    """The ground check has them, leaving aside those that do not bear on it."""
    check = scene.ground_check
    return all(
        is_same(getattr(check, each), settings[each]) for each in settings_in_use(check) if each in settings
    )


def _marks(colliders: Sequence[Collider]) -> set[tuple[str, str]]:
    return {(each.layer, each.tag) for each in colliders}


def _as_imported(scene: Scene, fix: PendingFix, fresh: Scene) -> Scene:
    """The import's record gets the value too. Or it would count as a correction, and hide a relapse."""
    if fix.of == "level":
        return dismissed(scene, fix)
    record: Any = scene.source.get("character")
    value, angle = value_in(fresh, fix), floor_angle(taken_back(scene, fix))
    if record and fix.of == "ground_check":
        read = replace(imported_character(scene).ground_check, **value)
        record = record | {"ground_check": check_object(read)} if "ground_check" in record else record
    elif record and fix.of == "capsule":
        record = record | {"shape": value}
    elif record and fix.of == "controller_settings" and fix.owner == record.get("controller"):
        settings = {**(record.get("settings") or {}), fix.setting: value}
        record = record | {"settings": {name: each for name, each in settings.items() if each is not None}}
    scene = replace(
        dismissed(with_value(scene, fix, value), fix), source=scene.source | {"character": record}
    )
    return with_floor_angle_followed(scene, angle)


def _are_among(wanted: Sequence[Collider], colliders: Sequence[Collider]) -> bool:
    """By outline alone, since an engine names and starts a merged one in its own way."""
    import shapely

    def outlines(some: Sequence[Collider]) -> Any:
        return [(shapely.LinearRing if each.closed else shapely.LineString)(each.points) for each in some]

    if not (wanted and colliders):
        return not wanted
    tree = shapely.STRtree(outlines(colliders))
    near = ((each, tree.geometries[tree.query(each, "dwithin", ROUNDING)]) for each in outlines(wanted))
    return all((shapely.hausdorff_distance(each, others) <= ROUNDING).any() for each, others in near)
