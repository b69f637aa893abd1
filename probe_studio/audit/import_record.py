"""What an import recorded in a scene's `source`. In that free JSON, what is malformed counts as missing."""

from dataclasses import replace
from pathlib import PurePath
from typing import Any

from probe_studio.common.caching import memoize_by_identity
from probe_studio.controllers.catalogue import CONTROLLERS
from probe_studio.controllers.controller import Controller
from probe_studio.scene.ground_check import GroundCheck
from probe_studio.scene.keys import read_document
from probe_studio.scene.model import Scene
from probe_studio.scene.pending import is_imported
from probe_studio.scene.schema import GROUND_CHECK

_SCRIPT = "acceleration", "speed", "jump_speed", "gravity", "fall_multiplier"
# An import by an older release did not say what it was sure of, so all that a script can change is in doubt.
_WITHOUT_A_RECORD = {
    "godot4": (*_SCRIPT, "gravity_on_floor", "floor_snap_length", "step_up"),
    "rigidbody": (*_SCRIPT, "wall_handling", "ground_check"),
}
_IMPORT_AGAIN = "This scene does not say what its import was sure of. Import the level again to find out."
_DIGITS = 9  # Values are the same if they agree to this many.


def character_record(scene: Scene) -> dict[str, Any]:
    return as_mapping(scene.source.get("character"))


def imported_controller(scene: Scene) -> Controller | None:
    return CONTROLLERS.get(str(character_record(scene).get("controller")))


def recorded_names(scene: Scene) -> list[str]:
    """All that the import assumed, whatever the user has set since."""
    if not is_imported(scene):
        return []
    record, imported = character_record(scene), imported_controller(scene)
    if "assumed" in record:
        return _texts(record["assumed"])
    names = _WITHOUT_A_RECORD.get(imported.name if imported else "", ("controller", "ground_check"))
    return [*names, *["body"] * (not record.get("size"))]


def lacks_record(scene: Scene) -> bool:
    """Was its character imported by a release that did not record its assumptions?"""
    return imported_controller(scene) is not None and "assumed" not in character_record(scene)


def with_record_of(scene: Scene, fresh: Scene) -> Scene:
    """`fresh` is a new import of the same level. A setting on which the two differ is in doubt too."""
    old, new = character_record(scene), character_record(fresh)
    if old.get("controller") != new.get("controller"):
        return scene
    was, now = (as_mapping(each.get("settings")) for each in (old, new))
    differing = {name for name in was | now if rounded_values(was.get(name)) != rounded_values(now.get(name))}
    record = old | {"assumed": sorted(differing.union(new["assumed"])), "warnings": new["warnings"]}
    return replace(scene, source=scene.source | {"character": record})


def imported_check(scene: Scene) -> GroundCheck | None:
    """The ground check as the last import read it. Raises SceneError if that record is spoiled."""
    saved = character_record(scene).get("ground_check")
    return None if saved is None else _read_check(saved)


@memoize_by_identity
def _read_check(saved: object) -> GroundCheck:
    check: GroundCheck = read_document(GROUND_CHECK, saved, [], "source.character.ground_check")
    return check


def import_warnings(scene: Scene) -> list[str]:
    """What the import said of the character."""
    return [_IMPORT_AGAIN] if lacks_record(scene) else _texts(character_record(scene).get("warnings"))


def game_warnings(scene: Scene) -> list[str]:
    """What was amiss when the level was read from the running game."""
    return _texts(as_mapping(scene.source.get("game")).get("warnings"))


def left_out_of_game(scene: Scene) -> dict[str, list[str]]:
    """The names of the running game's bodies that the level lacks, by why."""
    left_out = as_mapping(as_mapping(scene.source.get("game")).get("left_out"))
    return {why: _texts(names) for why, names in left_out.items()}


def levels_reached(scene: Scene) -> list[str]:
    """The files of the level that a running game went on to, if that is not the file that was opened."""
    loaded = as_mapping(scene.source.get("game")).get("scenes")
    files = _texts([as_mapping(each).get("file") for each in loaded]) if isinstance(loaded, list) else []
    names, opened = [PurePath(each).name for each in files], PurePath(str(scene.source.get("path"))).name
    # The current scene comes first, and may be only a frame around the level.
    return [each for each in dict.fromkeys(names[1:] or names) if each != opened]


def unread_count(scene: Scene) -> int:
    """How many parts of the level may be ground, and could not be imported."""
    count = scene.source.get("unread")
    return count if isinstance(count, int) else 0


def rounded_values(*numbers: Any) -> list[float]:
    return [float(f"{each:.{_DIGITS}g}") for each in numbers if is_number(each)]


def is_number(value: object) -> bool:
    return isinstance(value, int | float)


def as_mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _texts(value: object) -> list[str]:
    return [each for each in value if isinstance(each, str)] if isinstance(value, list) else []
