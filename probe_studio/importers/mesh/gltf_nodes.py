"""The nodes of a glTF file's default scene, at their saved pose."""

from typing import NamedTuple

import numpy as np

from probe_studio.common.errors import SceneError
from probe_studio.common.json_values import items, mapping, numbers, text
from probe_studio.importers.level import Level
from probe_studio.importers.mesh import physics
from probe_studio.importers.mesh.gltf_data import Gltf, Json, whole
from probe_studio.importers.rotations import rotation_matrix
from probe_studio.scene.model import Floats

AT_REST = {"translation": (0.0, 0.0, 0.0), "rotation": (0.0, 0.0, 0.0, 1.0), "scale": (1.0, 1.0, 1.0)}
_MOST_NAMES = 16  # A node can be chosen by its own name, and by those of its nearest ancestors.


class Node(NamedTuple):
    values: Json
    place: str
    names: tuple[str, ...]
    matrix: Floats
    moves: bool
    in_trigger: bool = False


def scene_nodes(gltf: Gltf, level: Level) -> list[Node]:
    return nodes_under(gltf, _roots(gltf, level), _animated(gltf), level)


def nodes_under(
    gltf: Gltf, roots: list[object], animated: set[int], level: Level, *, place_roots: bool = True
) -> list[Node]:
    found, seen = [], set()
    top = Node({}, "scenes", (), np.eye(4), False)
    waiting = [(index, top) for index in reversed(roots)]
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
        matrix = parent.matrix @ _local(values, place) if place_roots or parent is not top else top.matrix
        moves = parent.moves or index in animated or physics.moves(values, place)
        in_trigger = parent.in_trigger or physics.is_trigger_body(values, place)
        node = Node(values, place, names, matrix, moves, in_trigger)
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
    return composed(
        *(
            _vector(values, key, len(rest), place) if key in values else np.array(rest)
            for key, rest in AT_REST.items()
        )
    )


def composed(translation: Floats, rotation: Floats, scale: Floats) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3] = rotation_matrix(rotation) * scale
    matrix[:3, 3] = translation
    return matrix
