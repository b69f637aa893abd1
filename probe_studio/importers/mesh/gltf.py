"""glTF 2.0: the triangles of each node of the default scene, at its saved pose."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from probe_studio.common.errors import SceneError, check_limit
from probe_studio.common.json_values import items, mapping
from probe_studio.importers.level import Level
from probe_studio.importers.mesh import physics
from probe_studio.importers.mesh.gltf_data import COMPRESSED, Gltf, Json, UnreadableMesh, load, whole
from probe_studio.importers.mesh.gltf_nodes import AT_REST, Node, composed, nodes_under, scene_nodes
from probe_studio.importers.mesh.model import (
    MeshPart,
    Model,
    check_reach,
    check_triangle_count,
    fan,
    marked_by_name,
)
from probe_studio.importers.names import is_spawn_name
from probe_studio.scene.model import Floats

_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_MOST_INSTANCES = 200_000
_INSTANCING = "EXT_mesh_gpu_instancing"


class _Primitive(NamedTuple):
    values: Json
    place: str
    mode: int
    positions: object  # The index of an accessor.
    size: int  # In triangles, or as many as its vertices could make if that is more.


def read_gltf(path: Path, level: Level) -> Model:
    gltf = load(path)
    nodes = scene_nodes(gltf, level)
    shapes, with_meshes = _surfaces(gltf, nodes, level)
    primitives: dict[int, list[_Primitive]] = {}
    triangles, instances = sum(len(part.triangles) for part in shapes), 0
    for node, mesh, _ in with_meshes:
        if mesh not in primitives:
            primitives[mesh] = _primitives(gltf, mesh, f"{node.place}.mesh")
        level.work(len(primitives[mesh]))
        copies = max((gltf.count(index, node.place) for index in _instancing(node).values()), default=1)
        check_triangle_count(triangles := triangles + copies * sum(each.size for each in primitives[mesh]))
        instances += copies
        check_limit(instances, _MOST_INSTANCES, "it expands to", "instances")
    parts = shapes
    for node, mesh, shape in with_meshes:
        mesh_name = str(gltf.entry("meshes", mesh, node.place)[0].get("name") or "")
        for part in _parts(gltf, node, primitives[mesh], level):
            named = marked_by_name(marked_by_name(part, mesh_name), node.names[0])
            parts.append(part._replace(collides=True, convex=shape.convex) if shape else named)
    marker = next((node for node in nodes if is_spawn_name(node.names[0])), None)
    if marker is None:
        return Model(parts)
    check_reach(marker.matrix[:3, 3], marker.names[0])
    return Model(parts, marker.matrix[:3, 3])


def _surfaces(
    gltf: Gltf, nodes: list[Node], level: Level
) -> tuple[list[MeshPart], list[tuple[Node, int, physics.PhysicsShape | None]]]:
    """The primitive shapes, and the meshes to read. A node's collision shape takes the place of its mesh."""
    parts, meshes, triangles = list[MeshPart](), list[tuple[Node, int, physics.PhysicsShape | None]](), 0
    for node in nodes:
        level.work()
        try:
            shape = physics.shape_of(gltf, node.values, node.place, level)
        except UnreadableMesh as why:
            level.cannot_read(str(why), node.names[0])
            continue
        if (shape and node.in_trigger) or physics.is_trigger(gltf, node.values, node.place):
            level.leave_out("a trigger", node.names[0])
        elif shape and shape.triangles is not None:
            check_triangle_count(triangles := triangles + len(shape.triangles))
            placed = shape.triangles @ node.matrix[:3, :3].T + node.matrix[:3, 3]
            check_reach(placed, node.names[0])
            parts.append(MeshPart(node.names, placed, node.moves, collides=True, convex=True))
        elif shape and shape.node is not None:
            for each in nodes_under(gltf, [shape.node], set(), level, place_roots=False):
                if "mesh" in each.values:
                    moved = node._replace(values=each.values, matrix=node.matrix @ each.matrix)
                    meshes.append((moved, whole(each.values["mesh"], f"{each.place}.mesh"), shape))
        elif shape or "mesh" in node.values:
            meshes.append(
                (node, whole(shape.mesh if shape else node.values["mesh"], f"{node.place}.mesh"), shape)
            )
    return parts, meshes


def _instancing(node: Node) -> Json:
    place = f"{node.place}.extensions"
    extension = mapping(mapping(node.values.get("extensions", {}), place).get(_INSTANCING, {}), place)
    return mapping(extension.get("attributes", {}), place)


def _placements(gltf: Gltf, node: Node) -> list[Floats]:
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
        for key, rest in AT_REST.items()
    ]
    return [node.matrix @ composed(*row) for row in zip(*columns, strict=True)]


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
        raise UnreadableMesh(COMPRESSED)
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


def _parts(gltf: Gltf, node: Node, primitives: list[_Primitive], level: Level) -> list[MeshPart]:
    name, surfaces = node.names[0], []
    if "skin" in node.values:
        level.leave_out("it is a skinned mesh, such as a character", name)
        return []
    try:
        placements = _placements(gltf, node)
    except UnreadableMesh as why:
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
        except UnreadableMesh as why:
            level.cannot_read(str(why), name)
    if not surfaces:
        return []
    local, parts = np.concatenate(surfaces), []
    for matrix in placements:
        level.work()
        placed = local @ matrix[:3, :3].T + matrix[:3, 3]
        check_reach(placed, name)
        mirrored = np.linalg.det(matrix[:3, :3]) < 0  # Which turns the faces' winding round.
        parts.append(MeshPart(node.names, placed[:, ::-1] if mirrored else placed, node.moves))
    return parts
