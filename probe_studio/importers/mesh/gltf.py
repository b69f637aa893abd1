"""glTF 2.0: the triangles of each node of the default scene, at its saved pose."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from probe_studio.common.errors import SceneError
from probe_studio.common.json_values import items, mapping, numbers, text
from probe_studio.importers.level import Level
from probe_studio.importers.mesh.gltf_data import COMPRESSED, Gltf, Json, Unreadable, load, whole
from probe_studio.importers.mesh.model import START, Model, Part, check_reach, check_triangle_count, fan
from probe_studio.importers.rotations import rotation_matrix
from probe_studio.scene.model import Floats

_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_AT_REST = {"translation": (0.0, 0.0, 0.0), "rotation": (0.0, 0.0, 0.0, 1.0), "scale": (1.0, 1.0, 1.0)}
_MOST_NAMES = 16  # A node can be chosen by its own name, and by those of its nearest ancestors.
_MOST_INSTANCES = 200_000
_INSTANCING = "EXT_mesh_gpu_instancing"


class _Node(NamedTuple):
    values: Json
    place: str
    names: tuple[str, ...]
    matrix: Floats
    moves: bool


class _Primitive(NamedTuple):
    values: Json
    place: str
    mode: int
    positions: object  # The index of an accessor.
    size: int  # In triangles, or as many as its vertices could make if that is more.


def read_gltf(path: Path, level: Level) -> Model:
    gltf = load(path)
    nodes = _nodes(gltf, level)
    with_meshes = [
        (node, whole(node.values["mesh"], f"{node.place}.mesh")) for node in nodes if "mesh" in node.values
    ]
    primitives: dict[int, list[_Primitive]] = {}
    triangles = instances = 0
    for node, mesh in with_meshes:
        if mesh not in primitives:
            primitives[mesh] = _primitives(gltf, mesh, f"{node.place}.mesh")
        level.work(len(primitives[mesh]))
        copies = max((gltf.count(index, node.place) for index in _instancing(node).values()), default=1)
        check_triangle_count(triangles := triangles + copies * sum(each.size for each in primitives[mesh]))
        if (instances := instances + copies) > _MOST_INSTANCES:
            raise SceneError(f"it expands to over {_MOST_INSTANCES:,} instances, which is the limit")
    parts = [part for node, mesh in with_meshes for part in _parts(gltf, node, primitives[mesh], level)]
    marker = next((node for node in nodes if START.fullmatch(node.names[0])), None)
    if marker is None:
        return Model(parts)
    check_reach(marker.matrix[:3, 3], marker.names[0])
    return Model(parts, marker.matrix[:3, 3])


def _nodes(gltf: Gltf, level: Level) -> list[_Node]:
    animated, found, seen = _animated(gltf), [], set()
    top = _Node({}, "scenes", (), np.eye(4), False)
    waiting = [(index, top) for index in reversed(_roots(gltf, level))]
    while waiting:
        level.work()
        index, parent = waiting.pop()
        values, place = gltf.entry("nodes", index, parent.place)
        if place in seen:
            raise SceneError(f"{place}: it is inside itself, or has two parents")
        seen.add(place)
        name = text(values.get("name") or "", f"{place}.name")
        if not name and "mesh" in values:
            mesh, mesh_place = gltf.entry("meshes", values["mesh"], f"{place}.mesh")
            name = text(mesh.get("name") or "", f"{mesh_place}.name")
        names = (name or f"node {index}", *parent.names)[:_MOST_NAMES]
        node = _Node(
            values, place, names, parent.matrix @ _local(values, place), parent.moves or index in animated
        )
        found.append(node)
        waiting += [
            (child, node) for child in reversed(items(values.get("children", []), f"{place}.children"))
        ]
    return found


def _roots(gltf: Gltf, level: Level) -> list[object]:
    if not gltf.listed("scenes"):
        nodes = [mapping(node, f"nodes[{index}]") for index, node in enumerate(gltf.listed("nodes"))]
        children = {
            whole(child, "children")
            for node in nodes
            for child in items(node.get("children", []), "children")
        }
        # If every node is a child, some are in a ring, which the walk from any of them may find.
        return [index for index in range(len(nodes)) if index not in children] or [*range(len(nodes))]
    scene, place = gltf.entry("scenes", gltf.root.get("scene", 0), "scene")
    for index in range(len(gltf.listed("scenes"))):
        other, other_place = gltf.entry("scenes", index, "scenes")
        if other is not scene:
            level.leave_out(
                "it is not the file's default scene", text(other.get("name") or other_place, other_place)
            )
    return items(scene.get("nodes", []), f"{place}.nodes")


def _animated(gltf: Gltf) -> set[int]:
    found = set()
    for index in range(len(gltf.listed("animations"))):
        animation, place = gltf.entry("animations", index, "animations")
        for channel in items(animation.get("channels", []), f"{place}.channels"):
            target = mapping(mapping(channel, f"{place}.channels").get("target", {}), f"{place}.channels")
            if "node" in target:
                found.add(whole(target["node"], f"{place}.channels"))
    return found


def _vector(values: Json, key: str, size: int, place: str) -> Floats:
    if len(found := numbers(values[key], f"{place}.{key}")) != size:
        raise SceneError(f"{place}.{key}: expected {size} numbers, found {len(found)}")
    return np.array(found)


def _local(values: Json, place: str) -> Floats:
    if "matrix" in values:
        return _vector(values, "matrix", 16, place).reshape(4, 4).T
    return _composed(
        *(
            _vector(values, key, len(rest), place) if key in values else np.array(rest)
            for key, rest in _AT_REST.items()
        )
    )


def _composed(translation: Floats, rotation: Floats, scale: Floats) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3] = rotation_matrix(rotation) * scale
    matrix[:3, 3] = translation
    return matrix


def _instancing(node: _Node) -> Json:
    place = f"{node.place}.extensions"
    extension = mapping(mapping(node.values.get("extensions", {}), place).get(_INSTANCING, {}), place)
    return mapping(extension.get("attributes", {}), place)


def _placements(gltf: Gltf, node: _Node) -> list[Floats]:
    accessors = _instancing(node)
    if not accessors:
        return [node.matrix]
    counts = {gltf.count(index, node.place) for index in accessors.values()}
    if len(counts) > 1:
        raise SceneError(f"{node.place}: the lists of its instances differ in length")
    columns = [
        gltf.array(accessors[key.upper()], len(rest), node.place)
        if key.upper() in accessors
        else np.tile(rest, (max(counts), 1))
        for key, rest in _AT_REST.items()
    ]
    return [node.matrix @ _composed(*row) for row in zip(*columns, strict=True)]


def _primitives(gltf: Gltf, index: int, asker: str) -> list[_Primitive]:
    mesh, mesh_place = gltf.entry("meshes", index, asker)
    found = []
    for number, listed in enumerate(items(mesh.get("primitives"), f"{mesh_place}.primitives")):
        values = mapping(listed, place := f"{mesh_place}.primitives[{number}]")
        positions = mapping(values.get("attributes"), f"{place}.attributes").get("POSITION")
        mode = whole(values.get("mode", _TRIANGLES), f"{place}.mode")
        size = 0
        if positions is not None:
            corners = gltf.count(values.get("indices", positions), place)
            # Primitives can share one long list of vertices, which is cheap but not free to read again.
            size = max(corners // 3 if mode == _TRIANGLES else corners, gltf.count(positions, place) // 64)
        found.append(_Primitive(values, place, mode, positions, size))
    return found


def _triangles(gltf: Gltf, primitive: _Primitive) -> Floats:
    values, place, mode, positions, _ = primitive
    draco = "KHR_draco_mesh_compression" in mapping(values.get("extensions", {}), f"{place}.extensions")
    if draco and "bufferView" not in gltf.entry("accessors", positions, place)[0]:
        raise Unreadable(COMPRESSED)
    vertices = gltf.array(positions, 3, place)
    order = gltf.array(values["indices"], 1, place)[:, 0] if "indices" in values else np.arange(len(vertices))
    if not ((order >= 0) & (order < len(vertices))).all():
        raise SceneError(f"{place}: an index is outside its {len(vertices):,} vertices")
    if mode == _FAN:
        corners = fan(len(order))
    elif mode == _STRIP:
        first = np.arange(len(order) - 2)
        corners = np.column_stack([first, first + 1 + first % 2, first + 2 - first % 2])
    else:
        corners = np.arange(len(order) // 3 * 3).reshape(-1, 3)
    return vertices[order.astype(np.int64)[corners]]


def _parts(gltf: Gltf, node: _Node, primitives: list[_Primitive], level: Level) -> list[Part]:
    name, surfaces = node.names[0], []
    if "skin" in node.values:
        level.leave_out("it is a skinned mesh, such as a character", name)
        return []
    try:
        placements = _placements(gltf, node)
    except Unreadable as why:
        level.cannot_read(str(why), name)
        return []
    for primitive in primitives:
        level.work()
        if primitive.positions is None or primitive.mode not in (_TRIANGLES, _STRIP, _FAN):
            level.leave_out("it is a line or a point, with no surface", name)
            continue
        if primitive.values.get("targets"):
            level.assume("Morph targets (shape keys) are ignored.")
        try:
            surfaces.append(_triangles(gltf, primitive))
        except Unreadable as why:
            level.cannot_read(str(why), name)
    if not surfaces:
        return []
    local, parts = np.concatenate(surfaces), []
    for matrix in placements:
        level.work()
        placed = local @ matrix[:3, :3].T + matrix[:3, 3]
        check_reach(placed, name)
        mirrored = np.linalg.det(matrix[:3, :3]) < 0  # Which turns the faces' winding round.
        parts.append(Part(node.names, placed[:, ::-1] if mirrored else placed, node.moves))
    return parts
