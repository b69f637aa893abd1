"""Bringing an older scene file up to the latest format, before the schema reads it.

No other module knows an older format. A new version adds one function to `_MIGRATIONS`.
"""

from collections.abc import Callable
from typing import Any

from probe_studio.common.errors import SceneError
from probe_studio.common.json_values import number, plain_key, shown
from probe_studio.scene.keys import SET_ASIDE, Json, member


def migrated(document: Json, warnings: list[str]) -> Json:
    """The document in the latest format. Raises SceneError if its version is unknown."""
    for migrate in _MIGRATIONS[_version_of(document) - 1 :]:
        document = migrate(document, warnings)
    # Version 2 came without a change to `source`, so a file of either version may have the older record.
    return _with_member(document, "source", _with_full_import_record)


def _to_version_2(document: Json, warnings: list[str]) -> Json:
    """A key that version 2 added was the user's own in version 1, and must not take on the new meaning."""

    def in_checks(checks: object) -> object:
        if not isinstance(checks, list):
            return checks
        return [set_aside(each, f"checks[{index}]: ", "controller") for index, each in enumerate(checks)]

    def set_aside(given: Any, place: str, *names: str) -> Any:
        return _with_keys_set_aside(given, names, 1, place, warnings)

    added = "controller", "controller_settings", "casts", "strict_ledges", "accepted"
    document = set_aside(document, "", *added)
    document = _with_member(document, "capsule", lambda body: set_aside(body, "capsule: ", "shape", "size"))
    return _with_member(document, "checks", in_checks)


# The first takes version 1 to version 2, and so on.
_MIGRATIONS = (_to_version_2,)
LATEST_VERSION = len(_MIGRATIONS) + 1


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
    given: object, names: tuple[str, ...], version: int, place: str, warnings: list[str]
) -> object:
    """Rename these keys of an object. Any other value is left for the schema to refuse."""
    if not isinstance(given, dict):
        return given
    reserved, result = set(map(plain_key, names)), {}
    for key, item in given.items():
        free = key
        if plain_key(key) in reserved:
            while free in given or free in result:
                free += f"{SET_ASIDE}{version})"
            warnings.append(
                f'{place}unknown key {shown(key)} is kept but ignored; it needs "version": {version + 1}'
            )
        result[free] = item
    return result
