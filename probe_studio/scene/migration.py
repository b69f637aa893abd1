"""Bringing an older scene file up to the latest format, before the schema reads it.

No other module knows an older format. A new key with a meaning is listed in `_ADDED_KEYS`.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from probe_studio.common.errors import SceneError
from probe_studio.common.json_values import number, plain_key, shown
from probe_studio.scene.keys import SET_ASIDE, Json, member

# For each version, the keys that it added, by the path to the object that holds them.
_ADDED_KEYS: dict[int, dict[tuple[str, ...], tuple[str, ...]]] = {
    2: {
        (): ("controller", "controller_settings", "casts", "strict_ledges", "accepted"),
        ("capsule",): ("shape", "size"),
        ("checks",): ("controller",),
    },
    3: {
        (): ("pending", "ground_check"),
        ("colliders",): (
            "layer",
            "tag",
            "endless",
            "reacts",
            "motion",
            "may_move",
            "one_way_margin",
            "effector_angle",
            "surface_arc",
            "side_arc",
        ),
        ("checks",): ("clearance", "time"),
        ("checks", "expect"): ("stands_at", "reaches_x"),
    },
}
LATEST_VERSION = max(_ADDED_KEYS)
# No fix of the releases that wrote version 2 changed these, so another value was surely typed.
_NEVER_FIXED = "frame_rate", "speed", "gravity", "jump_speed", "jump_height", "walk_speed", "air_acceleration"


def migrated(document: Json, warnings: list[str]) -> Json:
    """The document in the latest format. Raises SceneError if its version is unknown."""
    version = _version_of(document)
    # A key that a later version added was the user's own, and must not take on the new meaning.
    for later in range(version + 1, LATEST_VERSION + 1):
        for path, names in _ADDED_KEYS[later].items():
            set_aside = partial(_with_keys_set_aside, names, version, later, warnings)
            document = _changed_at(document, path, "", set_aside)
    if version == 2 and (doubtful := list(_possible_fixes(document))):
        document = document | {"pending": doubtful}
    # Version 2 came without a change to `source`, so a file of either version may have the older record.
    return _with_member(document, "source", _with_full_import_record)


def _changed_at(given: Any, path: tuple[str, ...], place: str, change: Callable[[Json, str], Json]) -> Any:
    """A path goes on through each item of a list. A value of the wrong type is left for the schema."""
    if isinstance(given, list):
        return [_changed_at(each, path, f"{place}[{index}]", change) for index, each in enumerate(given)]
    if not isinstance(given, dict):
        return given
    if not path:
        return change(given, place)
    inner = f"{place}.{path[0]}".lstrip(".")
    return _with_member(given, path[0], lambda item: _changed_at(item, path[1:], inner, change))


def _possible_fixes(document: Json) -> Iterator[Json]:
    """Version 2 saved an applied fix just as a typed value: as a difference from the import's record."""
    record = member(member(document, "source"), "character")
    if not isinstance(record, dict):
        return
    owner, imported = record.get("controller"), record.get("settings")
    settings = member(member(document, "controller_settings"), owner) if isinstance(owner, str) else None
    if isinstance(settings, dict) and isinstance(imported, dict):
        for name, value in settings.items():
            if name not in _NEVER_FIXED and isinstance(value, int | float) and value != imported.get(name):
                change = {"owner": owner, "setting": name, "was": imported.get(name), "value": value}
                yield {"of": "controller_settings", "may_be_correction": True, **change}
    shape, size = (member(member(document, "capsule"), key) for key in ("shape", "size"))
    if (record.get("shape"), shape, record.get("size")) == ("box", "capsule", size):
        change = {"setting": "shape", "was": "box", "value": shape}
        yield {"of": "capsule", "may_be_correction": True, **change}


def _with_full_import_record(source: object) -> object:
    """The first importers read no character, and merged tiles unless they were told not to."""
    if not isinstance(source, dict) or "path" not in source or "character" in source:
        return source
    merge_tiles = True if source.get("merge_tiles") is None else source["merge_tiles"]
    return source | {
        "merge_tiles": merge_tiles,
        "merges_by_default": True,
        "character": None,
        "keep_character": True,
    }


def _version_of(document: Json) -> int:
    given = member(document, "version")
    version = LATEST_VERSION if given is None else number(given, "version")
    if version > LATEST_VERSION:
        raise SceneError(
            f"version: this is format version {version:g}, from a newer Probe Studio; "
            f"this one reads up to version {LATEST_VERSION}"
        )
    if version < 1 or version % 1:
        raise SceneError(f"version: there is no format version {version:g}; the first is 1")
    return int(version)


def _with_member(given: Json, name: str, change: Callable[[Any], object]) -> Json:
    """The object with `change` applied to what it has under `name`, however that is spelt."""
    return {key: change(item) if plain_key(key) == plain_key(name) else item for key, item in given.items()}


def _with_keys_set_aside(
    names: tuple[str, ...], version: int, needed: int, warnings: list[str], given: Json, place: str
) -> Json:
    reserved, result = set(map(plain_key, names)), {}
    for key, item in given.items():
        free = key
        if plain_key(key) in reserved:
            while free in given or free in result:
                free += f"{SET_ASIDE}{version})"
            ignored = f'unknown key {shown(key)} is kept but ignored; it needs "version": {needed}'
            warnings.append(f"{place}: {ignored}" if place else ignored)
        result[free] = item
    return result
