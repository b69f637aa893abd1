"""A script's serialized fields, by property path, with the overrides of every instance round it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from probe_studio.importers.level import Level
from probe_studio.importers.unity.documents import script_fields
from probe_studio.importers.unity.prefabs import LOST, NOTHING, Layer, SceneObject


class Link(NamedTuple):
    """A reference to an object of the same level, by its index, or else to an asset."""

    part: int = NOTHING
    guid: str = ""
    file_id: str = ""


Saved = dict[str, str | Link]  # By paths such as `offset.x` and `feet.Array.data[1]`.


def saved_fields(script: SceneObject, index: int, level: Level) -> Saved:
    """`index` is the script's own, among the level's objects."""
    own, *instances = script.layers
    saved = flattened(script_fields(script.record, level), own, index)
    for layer in instances:
        for change in layer.changes:
            path, link = (
                change.text("propertyPath"),
                _link(change.inner("objectReference").fields, layer, index),
            )
            is_link = link != Link() or isinstance(saved.get(path), Link)
            saved[path] = link if is_link else change.text("value")
    return saved


def flattened(fields: dict[str, Any], layer: Layer | None = None, index: int = 0) -> Saved:
    def leaves(path: str, value: object) -> Iterator[tuple[str, str | Link]]:
        if isinstance(value, list):
            yield f"{path}.Array.size", str(len(value))
            for place, each in enumerate(value):
                yield from leaves(f"{path}.Array.data[{place}]", each)
        elif not isinstance(value, dict):
            yield path, str(value)
        elif "fileID" in value:
            yield path, _link(value, layer, index)
        else:
            for name, each in value.items():
                yield from leaves(f"{path}.{name}", each)

    return {path: leaf for name, value in fields.items() for path, leaf in leaves(name, value)}


def _link(reference: dict[str, Any], layer: Layer | None, index: int) -> Link:
    own_id = str(reference.get("fileID", "0"))
    if own_id == "0":
        return Link()
    if "guid" in reference:
        return Link(guid=str(reference["guid"]), file_id=own_id)
    is_id = own_id.removeprefix("-").isdecimal()
    target = layer.index_of.get(int(own_id), LOST) if layer and is_id else LOST
    return Link(target - layer.at + index if layer and target >= 0 else LOST)
