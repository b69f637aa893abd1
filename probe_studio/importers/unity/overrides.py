"""Changing a prefab's fields by property paths, such as `m_Points.Array.data[2].x`."""

import re
from typing import Any

from probe_studio.common.errors import SceneError
from probe_studio.common.json_values import MAX_NESTING, shown
from probe_studio.importers.level import Level
from probe_studio.importers.unity.documents import Record, fully_parsed
from probe_studio.scene.limits import MAX_SEGMENTS

_SIZE = ".Array.size"
_STEP = re.compile(r"Array\.data\[(\d{1,18})\]|([^.]+)")
_ORIGIN = {"x": "0", "y": "0"}
_TILE_FIELDS = ("m_TileIndex", "m_TileSpriteIndex", "m_TileMatrixIndex", "m_AllTileFlags")
_BLANKS: dict[str | int, Any] = {  # The first element of an array that was empty, unless it is a point.
    "m_Paths": [],
    "m_Tiles": {"first": _ORIGIN, "second": dict.fromkeys(_TILE_FIELDS, "0")},
    "m_TileAssetArray": {"m_Data": {}},
    "m_TileSpriteArray": {"m_Data": {}},
    "m_TileMatrixArray": {"m_Data": {f"e{i}{j}": str(int(i == j)) for i in range(4) for j in range(4)}},
}


def overridden(record: Record, values: dict[str, Any], place: str, level: Level) -> Record:
    """A changed copy. As in Unity, a path to something that is no longer there does nothing."""
    fields = dict(fully_parsed(record, level).fields)
    copies: dict[int, Any] = {id(fields): fields}  # What may be changed; the rest is the prefab's own.

    def own(parent: Any, step: str | int) -> Any:
        child = parent[step]
        if isinstance(child, list | dict) and id(child) not in copies:
            level.work(len(child) if isinstance(child, list) else 0)
            parent[step] = child = child.copy()
            copies[id(child)] = child
        return child

    # Arrays get their sizes first, the outer before the inner, so that their elements exist.
    for path in sorted(values, key=lambda path: (not path.endswith(_SIZE), path.count("."))):
        *steps, last = _steps(path.removesuffix(_SIZE))
        parent: Any = fields
        for step in steps[:MAX_NESTING]:
            parent = own(parent, step) if _has(parent, step) else None
        if not path.endswith(_SIZE):
            # A prefab saved by an older Unity may lack a field that its instance sets.
            if _has(parent, last) or (parent is fields and isinstance(last, str)):
                parent[last] = values[path]
        elif _has(parent, last) and isinstance(array := own(parent, last), list):
            size = _size(values[path], f"{place}: {shown(path)}")
            level.work(size)
            blank = _BLANKS.get(last, _ORIGIN)
            array[size:] = []
            array += [array[-1] if array else blank] * (size - len(array))
    return Record(record.kind, fields, f"{record.place}, as changed at {place}")


def _steps(path: str) -> list[str | int]:
    return [name or int(index) for index, name in _STEP.findall(path)] or [""]


def _has(parent: object, step: str | int) -> bool:
    if isinstance(step, int):
        return isinstance(parent, list) and step < len(parent)
    return isinstance(parent, dict) and step in parent


def _size(value: object, place: str) -> int:
    if not isinstance(value, str) or not re.fullmatch("[0-9]{1,18}", value):
        raise SceneError(f"{place}: expected a count, found {shown(value)}")
    if int(value) > MAX_SEGMENTS:
        raise SceneError(f"{place}: {int(value):,} is over the limit of {MAX_SEGMENTS:,}")
    return int(value)
