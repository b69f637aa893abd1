"""What an import had to assume about the character, and which of that the user has not set since.

`source.character.assumed` has the names, and `source.confirmed` the values that the user has vouched for.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from probe_studio.audit.import_record import (
    as_mapping,
    character_record,
    imported_check,
    imported_controller,
    is_number,
    recorded_names,
    rounded_values,
)
from probe_studio.common.errors import SceneError
from probe_studio.controllers.controller import Controller
from probe_studio.probes.game_probe import GAME_PROBE, GameProbe, check_text, place_text
from probe_studio.probes.probe import Probe
from probe_studio.scene.body import Capsule
from probe_studio.scene.ground_check import SETTINGS, GroundCheck, Source
from probe_studio.scene.model import DEFAULT_PROBE, Scene
from probe_studio.scene.pending import is_imported, pending_fixes, taken_back
from probe_studio.scene.player import Player

# Any other assumption is a setting of the controller. Each has its name in words, and what is taken as true.
NOT_SETTINGS = {
    "step_up": ("stepping up", "The script lifts the body over no lip"),
    "wall_handling": ("what it does at a wall", "The script pushes at a wall as it does here"),
    "slope_handling": ("what it does on a slope", "The script leaves slopes to the physics"),
    "kept_flag": ("a flag that stays set in the air", "The script clears its flag as it leaves the ground"),
    "ground_check": ("the ground check", "The chosen probe is the game's ground check"),
    "body": ("the body", "The body has this shape and size"),
    "controller": ("the way it moves", "The game's character moves like this one"),
}
# No import settles these. A finding depends on them if it is at what is named like spikes or a ladder, at
# what may move, or on a face that is between a slope and a wall.
HAZARD, SAVED_POSE, CLIMBING, STEEP = "hazard", "saved_pose", "climbing", "steep"
_OF_THE_LEVEL = {
    HAZARD: "the player being meant to be there",
    SAVED_POSE: "that body staying where it is",
    CLIMBING: "the script not climbing there",
    STEEP: "so steep a face being meant as a floor",
}


def assumed_in(scene: Scene, probe: Probe, controller: Controller | None) -> tuple[str, ...]:
    """Without a controller, only those that bear on a standing audit."""
    if not (names := recorded_names(scene) + ["ground_check"] * bool(scene.ground_check.assumed)):
        return ()
    imported = imported_controller(scene)
    confirmed = as_mapping(scene.source.get("confirmed"))
    for fix in pending_fixes(scene):  # To apply a fix is not to say what the game has.
        scene = scene if fix.of == "level" else taken_back(scene, fix)
    if controller and not is_the_imported_one(controller, scene):
        return ()  # The user has chosen another character.
    owner = controller or (probe if imported and probe.name == imported.builtin_probe else None)
    settings = [each.name for each in owner.parameters] if owner and imported else []
    others = NOT_SETTINGS if controller else ("ground_check", "body")
    return tuple(
        name
        for name in (*settings, *others)
        if name in names
        and _is_as_imported(name, scene, probe)
        and confirmed.get(name) != _value(name, scene, probe)
    )


class Status(NamedTuple):
    """Whose a value is. A default is the engine's, which the game's files leave alone."""

    kind: Literal["read", "default", "assumed", "yours", "pending"]
    source: str = ""


def status_of(scene: Scene, probe: Probe, controller: Controller, name: str) -> Status | None:
    """`name` is a setting of the imported controller, or one of NOT_SETTINGS. A pending fix has none."""
    source = str(as_mapping(character_record(scene).get("sources")).get(name, ""))
    if name in assumed_in(scene, probe, controller):
        return Status("assumed", source)
    if name == "ground_check":
        kinds = {each.kind for name in SETTINGS if (each := check_status(scene, name))}
        is_read = isinstance(probe, GameProbe) and "yours" not in kinds
        return Status("pending" if "pending" in kinds else "read" if is_read else "yours")
    if any(each.setting == name for each in pending_fixes(scene)):
        return None
    if name in recorded_names(scene) or not _is_as_imported(name, scene, probe):
        return Status("yours")
    return Status("read" if source or "sources" not in character_record(scene) else "default", source)


def check_status(scene: Scene, name: str) -> Status | None:
    """For one setting of the ground check."""
    check = scene.ground_check
    if any(each.of == "ground_check" and name in each.value for each in pending_fixes(scene)):
        return Status("pending")
    try:
        read = imported_check(scene)
    except SceneError:
        return None
    found = check.source_of(name) or Source(name, file=check.file, line=check.line)
    where = f"on {found.owner}" if found.owner else place_text(found.file, found.line)
    source = ", ".join(filter(None, (found.name, where)))
    is_confirmed = as_mapping(scene.source.get("confirmed")).get("ground_check") == _value(
        "ground_check", scene, GAME_PROBE
    )
    if name in check.assumed and not is_confirmed:
        return Status("assumed", source)
    if (
        read
        and read.text == check.text
        and getattr(read, name) == getattr(check, name)
        and name not in read.assumed
    ):
        return Status("read", source)
    return None if check == GroundCheck() else Status("yours")


def with_confirmed(scene: Scene, probe: Probe, names: Iterable[str]) -> Scene:
    """Each stays confirmed for as long as it has its present value, even through another import."""
    values = {name: _value(name, scene, probe) for name in names}
    confirmed = as_mapping(scene.source.get("confirmed")) | values
    is_needed = values and is_imported(scene)
    return replace(scene, source=scene.source | {"confirmed": confirmed}) if is_needed else scene


def in_words(name: str) -> str:
    return NOT_SETTINGS[name][0] if name in NOT_SETTINGS else _OF_THE_LEVEL.get(name, name)


def is_the_imported_one(controller: Controller, scene: Scene) -> bool:
    if imported := imported_controller(scene):
        return controller.name == imported.name
    return not (scene.controller or controller.is_users)


def _is_as_imported(name: str, scene: Scene, probe: Probe) -> bool:
    record, imported = character_record(scene), imported_controller(scene)
    if name == "ground_check" and isinstance(probe, GameProbe):
        is_unset = scene.ground_check == GroundCheck() and "ground_check" not in record
        return is_unset or bool(scene.ground_check.assumed)
    if name == "ground_check":
        is_untuned = probe.settings_in(scene) == probe.settings({}, scene.units)
        return probe.name == record.get("probe", DEFAULT_PROBE) and is_untuned
    if name == "controller":
        return scene.player == Player() and probe.name == record.get("probe", DEFAULT_PROBE)
    if name == "body":
        return _has_imported_body(scene)
    if name in NOT_SETTINGS or imported is None:
        return True
    saved = {key: each for key, each in as_mapping(record.get("settings")).items() if is_number(each)}
    earlier = replace(scene, controller_settings={imported.name: saved})
    return bool(_value(name, scene, probe) == _value(name, earlier, probe))


def _has_imported_body(scene: Scene) -> bool:
    record, body, radius = character_record(scene), scene.capsule, scene.source.get("default_radius")
    if isinstance(size := record.get("size"), list):
        return body.shape == record.get("shape") and rounded_values(
            body.width, body.height
        ) == rounded_values(*size)
    radius = radius / scene.units.pixels_per_metre if radius and is_number(radius) else Capsule().radius
    return not body.size and rounded_values(body.radius) == rounded_values(radius)


def _value(name: str, scene: Scene, probe: Probe) -> Any:
    """The value as a file keeps it."""
    if name == "ground_check":
        return check_text(scene.ground_check, scene.units) if isinstance(probe, GameProbe) else probe.name
    if name == "body":
        return [scene.capsule.shape, *rounded_values(scene.capsule.width, scene.capsule.height)]
    imported = imported_controller(scene)
    value = imported.settings_in(scene).get(name, True) if imported else True
    return value if isinstance(value, bool) else rounded_values(value)[0]
