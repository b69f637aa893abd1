"""What an import had to assume about the character, and which of that the user has not set since.

`source.character.assumed` has the names, and `source.confirmed` the values that the user has vouched for.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from probe_studio.controllers.catalogue import CONTROLLERS
from probe_studio.controllers.controller import Controller
from probe_studio.probes.probe import Probe
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import DEFAULT_PROBE, Scene
from probe_studio.scene.pending import is_imported, pending_fixes, taken_back
from probe_studio.scene.player import Player

# Any other assumption is a setting of the controller. Each has its name in words, and what is taken as true.
NOT_SETTINGS = {
    "step_up": ("stepping up", "The script lifts the body over no lip"),
    "wall_handling": ("what it does at a wall", "The script goes on pushing against a wall"),
    "ground_check": ("the ground check", "The chosen probe is the game's ground check"),
    "body": ("the body", "The body has this shape and size"),
    "controller": ("the way it moves", "The game's character moves like this one"),
}
_SCRIPT = "acceleration", "speed", "jump_speed", "gravity", "fall_multiplier"
# An import by an older release did not say what it was sure of, so all that a script can change is in doubt.
_WITHOUT_A_RECORD = {
    "godot4": (*_SCRIPT, "gravity_on_floor", "floor_snap_length", "step_up"),
    "rigidbody": (*_SCRIPT, "wall_handling", "ground_check"),
}
_IMPORT_AGAIN = "This scene does not say what its import was sure of. Import the level again to find out."
_DIGITS = 9  # Values are the same if they agree to this many.


def assumed_in(scene: Scene, probe: Probe, controller: Controller | None) -> tuple[str, ...]:
    """Without a controller, only those that bear on a standing audit."""
    if not (names := recorded_names(scene)):
        return ()
    imported = _imported_controller(scene)
    confirmed = _mapping(scene.source.get("confirmed"))
    for fix in pending_fixes(scene):  # To apply a fix is not to say what the game has.
        scene = scene if fix.of == "level" else taken_back(scene, fix)
    if controller and not _is_the_imported_one(controller, scene):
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


def with_confirmed(scene: Scene, probe: Probe, names: Iterable[str]) -> Scene:
    """Each stays confirmed for as long as it has its present value, even through another import."""
    values = {name: _value(name, scene, probe) for name in names}
    confirmed = _mapping(scene.source.get("confirmed")) | values
    is_needed = values and is_imported(scene)
    return replace(scene, source=scene.source | {"confirmed": confirmed}) if is_needed else scene


def import_warnings(scene: Scene) -> list[str]:
    """What the import said of the character."""
    return [_IMPORT_AGAIN] if lacks_record(scene) else _texts(_record(scene).get("warnings"))


def game_warnings(scene: Scene) -> list[str]:
    """What was amiss when the level was read from the running game."""
    return _texts(_mapping(scene.source.get("game")).get("warnings"))


def left_out_of_game(scene: Scene) -> dict[str, list[str]]:
    """The names of the running game's bodies that the level lacks, by why."""
    left_out = _mapping(_mapping(scene.source.get("game")).get("left_out"))
    return {why: _texts(names) for why, names in left_out.items()}


def lacks_record(scene: Scene) -> bool:
    """Was its character imported by a release that did not record its assumptions?"""
    return _imported_controller(scene) is not None and "assumed" not in _record(scene)


def with_record_of(scene: Scene, fresh: Scene) -> Scene:
    """`fresh` is a new import of the same level. A setting on which the two differ is in doubt too."""
    old, new = _record(scene), _record(fresh)
    if old.get("controller") != new.get("controller"):
        return scene
    was, now = (_mapping(each.get("settings")) for each in (old, new))
    differing = {name for name in was | now if _rounded(was.get(name)) != _rounded(now.get(name))}
    record = old | {"assumed": sorted(differing.union(new["assumed"])), "warnings": new["warnings"]}
    return replace(scene, source=scene.source | {"character": record})


def unread_count(scene: Scene) -> int:
    """How many parts of the level may be ground, and could not be imported."""
    count = scene.source.get("unread")
    return count if isinstance(count, int) else 0


def in_words(name: str) -> str:
    return NOT_SETTINGS[name][0] if name in NOT_SETTINGS else name


def _record(scene: Scene) -> dict[str, Any]:
    return _mapping(scene.source.get("character"))


def _imported_controller(scene: Scene) -> Controller | None:
    return CONTROLLERS.get(str(_record(scene).get("controller")))


def _is_the_imported_one(controller: Controller, scene: Scene) -> bool:
    if imported := _imported_controller(scene):
        return controller.name == imported.name
    return not (scene.controller or controller.is_users)


def recorded_names(scene: Scene) -> list[str]:
    """All that the import assumed, whatever the user has set since."""
    if not is_imported(scene):
        return []
    record, imported = _record(scene), _imported_controller(scene)
    if "assumed" in record:
        return _texts(record["assumed"])
    names = _WITHOUT_A_RECORD.get(imported.name if imported else "", ("controller", "ground_check"))
    return [*names, *["body"] * (not record.get("size"))]


def _is_as_imported(name: str, scene: Scene, probe: Probe) -> bool:
    record, imported = _record(scene), _imported_controller(scene)
    if name == "ground_check":
        is_untuned = probe.settings_in(scene) == probe.settings({}, scene.units)
        return probe.name == record.get("probe", DEFAULT_PROBE) and is_untuned
    if name == "controller":
        return scene.player == Player() and probe.name == record.get("probe", DEFAULT_PROBE)
    if name == "body":
        return _has_imported_body(scene)
    if name in NOT_SETTINGS or imported is None:
        return True
    saved = {key: each for key, each in _mapping(record.get("settings")).items() if _is_number(each)}
    earlier = replace(scene, controller_settings={imported.name: saved})
    return bool(_value(name, scene, probe) == _value(name, earlier, probe))


def _has_imported_body(scene: Scene) -> bool:
    record, body, radius = _record(scene), scene.capsule, scene.source.get("default_radius")
    if isinstance(size := record.get("size"), list):
        return body.shape == record.get("shape") and _rounded(body.width, body.height) == _rounded(*size)
    radius = radius / scene.units.pixels_per_metre if radius and _is_number(radius) else Capsule().radius
    return not body.size and _rounded(body.radius) == _rounded(radius)


def _value(name: str, scene: Scene, probe: Probe) -> Any:
    """The value as a file keeps it."""
    if name == "ground_check":
        return probe.name
    if name == "body":
        return [scene.capsule.shape, *_rounded(scene.capsule.width, scene.capsule.height)]
    imported = _imported_controller(scene)
    value = imported.settings_in(scene).get(name, True) if imported else True
    return value if isinstance(value, bool) else _rounded(value)[0]


def _rounded(*numbers: Any) -> list[float]:
    return [float(f"{each:.{_DIGITS}g}") for each in numbers if _is_number(each)]


# A scene's source is free JSON, and what is malformed in it counts as missing here.
def _is_number(value: object) -> bool:
    return isinstance(value, int | float)


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _texts(value: object) -> list[str]:
    return [each for each in value if isinstance(each, str)] if isinstance(value, list) else []
