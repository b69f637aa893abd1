"""A file's objects, with every prefab instance replaced by the objects that it stands for."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from probe_studio.common.errors import SceneError, check_limit
from probe_studio.common.json_values import MAX_NESTING, items, mapping
from probe_studio.importers.level import Level
from probe_studio.importers.unity.documents import (
    CAMERA_BOUNDS,
    INSTANCES,
    SCRIPT,
    TRANSFORMS,
    Record,
    UnityFile,
    file_id,
    read_document,
)
from probe_studio.importers.unity.overrides import overridden
from probe_studio.importers.unity.project import PREFABS_AND_MODELS, Project, is_model, may_generate_colliders
from probe_studio.importers.unity.text import SAVE_AS_TEXT, BinaryFileError

MOST_OBJECTS = 1_000_000  # GameObjects and components, which take some hundreds of bytes each.
UNOPENED = "Unopened"  # The kind of the part that takes the place of a prefab that could not be opened.
PLAIN_MODEL = "a model that generates no colliders"
NOTHING, LOST = -1, -2  # In place of an index: no reference, and one into a prefab that lacks the object.

_OTHER_LEVELS = ".tmx", ".tmj", ".world", ".ldtk", ".ldtkl", ".svg", ".gltf", ".glb"  # Add-ons import these.
_ID_MASK = 2**63 - 1
_NEVER_ABSENT = {"GameObject": "m_Name"} | dict.fromkeys(TRANSFORMS, "m_Father")


class Layer(NamedTuple):
    """A file that has a say in a script's fields. References in it are by that file's ids."""

    index_of: dict[int, int]
    at: int  # The script's index among that file's objects.
    changes: tuple[Record, ...] = ()


class SceneObject(NamedTuple):
    """A GameObject or a component. It refers to others by their index in the same list."""

    record: Record
    owner: int = NOTHING  # A component's GameObject.
    father: int = NOTHING  # A transform's parent transform.
    removed: bool = False
    bounds_camera: bool = False
    layers: tuple[Layer, ...] = ()  # Of a script: its own file, and then each instance that changes it.


class _Instance(NamedTuple):
    record: Record
    source: Path | str  # The prefab, or why it cannot be opened.


class _File(NamedTuple):
    document: UnityFile
    instances: dict[int, _Instance]
    size: int  # In parts, once expanded.


class _Expanded(NamedTuple):
    parts: list[SceneObject]
    index_of: dict[int, int]  # By the ids that other files use for them.


def parts_of(path: Path, project: Project, level: Level) -> list[SceneObject]:
    files = _files_needed(path, project, level)
    check_limit(
        sum(file.size for file in files.values()), MOST_OBJECTS, "it expands to", "objects and components"
    )
    expanded: dict[Path, _Expanded] = {}
    for each, file in files.items():
        expanded[each] = _expand(file, expanded, level)
    return expanded[path].parts


def _files_needed(path: Path, project: Project, level: Level) -> dict[Path, _File]:
    """Each read once, and listed after those that it needs."""
    files: dict[Path, _File] = {}
    binary: set[Path] = set()

    def source_of(guid: str, within: tuple[Path, ...]) -> Path | str:
        if (asset := project.asset(guid, PREFABS_AND_MODELS)) is None:
            if level_file := project.asset(guid, _OTHER_LEVELS):
                return f"the editor makes it from {level_file.name}; import that file itself"
            return "its prefab or model was not found in the project"
        if is_model(asset):
            return "a model with mesh colliders" if may_generate_colliders(asset) else PLAIN_MODEL
        if asset in within:
            ring = " > ".join(each.name for each in (*within[within.index(asset) :], asset))
            raise SceneError(f"prefabs include each other: {ring}")
        if len(within) > MAX_NESTING:
            raise SceneError(f"{asset.name}: prefabs are nested more than {MAX_NESTING} deep")
        if asset not in files and asset not in binary:
            try:
                visit(asset, f"{asset.name}: ", within)
            except BinaryFileError:
                binary.add(asset)
        return f"its prefab is binary; {SAVE_AS_TEXT}" if asset in binary else asset

    def visit(file: Path, label: str, within: tuple[Path, ...]) -> None:
        document = read_document(file, level, label)
        instances = {
            own_id: _Instance(document.records[own_id], source_of(guid, (*within, file)))
            for own_id, guid in _guids_of_instances(document).items()
        }
        inner = sum(files[each.source].size for each in instances.values() if isinstance(each.source, Path))
        files[file] = _File(document, instances, len(document.records) + inner)

    visit(path, "", ())
    return files


def _guids_of_instances(document: UnityFile) -> dict[int, str]:
    # The oldest scenes hold a whole copy of each instance, with its overrides applied.
    written_out = {
        record.reference("m_PrefabInstance", "m_PrefabInternal")
        for record in document.records.values()
        if "m_Father" in record.fields
        and record.reference("m_CorrespondingSourceObject", "m_PrefabParentObject")
    }
    guids = {}
    for own_id, record in document.records.items():
        if record.kind not in INSTANCES or own_id in written_out or own_id in document.stripped:
            continue
        # An old prefab file describes itself with an object of the same kind as an instance.
        if not record.flag("m_IsPrefabParent") and not record.flag("m_IsPrefabAsset"):
            name = "m_ParentPrefab" if "m_ParentPrefab" in record.fields else "m_SourcePrefab"
            guids[own_id] = str(mapping(record.required(name), record.place_of(name)).get("guid")).lower()
    return guids


def _expand(file: _File, expanded: dict[Path, _Expanded], level: Level) -> _Expanded:
    records, stripped, bounds = file.document
    own = [each for each in records if each not in stripped and records[each].kind not in INSTANCES]
    parts = [SceneObject(records[each]) for each in own]
    index_of = {each: index for index, each in enumerate(own)}
    placed: dict[int, tuple[range, dict[int, int]]] = {}
    for instance_id, instance in file.instances.items():
        prefab = expanded[instance.source] if isinstance(instance.source, Path) else _stand_in(instance)
        level.work(len(prefab.parts), "Placing prefabs")
        first = len(parts)
        parts += [
            SceneObject(record, _moved(owner, first), _moved(father, first), removed, bounds_camera, layers)
            for record, owner, father, removed, bounds_camera, layers in _changed(
                prefab, instance.record, Layer(index_of, first), level
            )
        ]
        placed[instance_id] = range(first, len(parts)), prefab.index_of
        # An object of an instance is written nowhere. Files further out know it by this mix of two ids.
        for inner_id, index in prefab.index_of.items():
            index_of.setdefault((instance_id ^ inner_id) & _ID_MASK, _moved(index, first))
    for each in stripped:
        span, inner = placed.get(
            records[each].reference("m_PrefabInstance", "m_PrefabInternal"), (range(0), {})
        )
        source = records[each].reference("m_CorrespondingSourceObject", "m_PrefabParentObject")
        unopened = len(span) == 1 and parts[span.start].record.kind == UNOPENED
        index_of[each] = span.start if unopened else _moved(inner.get(source, LOST), span.start)

    def find(wanted: int) -> int:
        return index_of.get(wanted, LOST) if wanted else NOTHING

    for index, each in enumerate(own):
        record = records[each]
        record.required(_NEVER_ABSENT.get(record.kind, "m_GameObject"))
        owner, father = find(record.reference("m_GameObject")), find(record.reference("m_Father"))
        layers = (Layer(index_of, index),) if record.kind == SCRIPT else ()
        parts[index] = SceneObject(record, owner, father, layers=layers)
    confining = set(bounds)
    for instance_id, (span, _) in placed.items():
        record = file.instances[instance_id].record
        father = find(_modification(record).reference("m_TransformParent"))
        for index in span:
            if parts[index].father == NOTHING and parts[index].record.kind in (*TRANSFORMS, UNOPENED):
                parts[index] = parts[index]._replace(father=father)
        confining.update(
            change.reference("objectReference")
            for change in _changes(record)
            if re.fullmatch(CAMERA_BOUNDS, change.text("propertyPath"))
        )
    for index in (index for index in map(find, confining) if index >= 0):
        parts[index] = parts[index]._replace(bounds_camera=True)
    return _Expanded(parts, index_of)


def _changed(prefab: _Expanded, instance: Record, outer: Layer, level: Level) -> list[SceneObject]:
    """`outer` is the file that holds the instance, and where the instance starts in it."""
    parts = list(prefab.parts)
    of_scripts: dict[int, list[Record]] = defaultdict(list)
    values: dict[int, dict[str, Any]] = defaultdict(dict)
    for change in _changes(instance):
        if (index := prefab.index_of.get(change.reference("target"), LOST)) >= 0:
            path = change.text("propertyPath")
            if parts[index].layers and path != "m_Enabled":
                of_scripts[index].append(change)
                continue
            is_reference = path.endswith(("m_Material", "m_Data"))
            values[index][path] = change.fields.get("objectReference" if is_reference else "value", "")
    for index, by_path in values.items():
        parts[index] = parts[index]._replace(
            record=overridden(parts[index].record, by_path, instance.place, level)
        )
    for index, changes in of_scripts.items():
        layer = Layer(outer.index_of, outer.at + index, tuple(changes))
        parts[index] = parts[index]._replace(layers=(*parts[index].layers, layer))
    modification = _modification(instance)
    for name in ("m_RemovedComponents", "m_RemovedGameObjects"):
        place = modification.place_of(name)
        for reference in items(modification.fields.get(name) or [], place):
            if (index := prefab.index_of.get(file_id(reference, place), LOST)) >= 0:
                parts[index] = parts[index]._replace(removed=True)
    return parts


def _stand_in(instance: _Instance) -> _Expanded:
    record = instance.record
    names = (change.text("value") for change in _changes(record) if change.text("propertyPath") == "m_Name")
    fields = {"m_Name": next(names, f"the instance at {record.place}"), "why": instance.source}
    return _Expanded([SceneObject(Record(UNOPENED, fields, record.place))], {})


def _modification(instance: Record) -> Record:
    fields = mapping(instance.required("m_Modification"), instance.place_of("m_Modification"))
    return instance._replace(fields=fields)


def _changes(instance: Record) -> list[Record]:
    place = instance.place_of("m_Modifications")
    listed = items(_modification(instance).fields.get("m_Modifications") or [], place)
    return [Record(instance.kind, mapping(change, place), instance.place) for change in listed]


def _moved(index: int, by: int) -> int:
    return index + by if index >= 0 else index
