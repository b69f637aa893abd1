"""What glTF's physics extensions say of a node: OMI's, in their three generations, and Khronos's drafts."""

import math
from typing import NamedTuple

import numpy as np
from trimesh import creation

from probe_studio.common.errors import SceneError
from probe_studio.common.json_values import items, mapping, number, numbers, shown
from probe_studio.importers.level import Level
from probe_studio.importers.mesh.gltf_data import Gltf, Json, UnreadableMesh, whole
from probe_studio.scene.model import Floats

_OMI_BODY, _OMI_SHAPE, _OMI_COLLIDER = "OMI_physics_body", "OMI_physics_shape", "OMI_collider"
_KHR_BODY, _KHR_SHAPES = "KHR_physics_rigid_bodies", ("KHR_implicit_shapes", "KHR_collision_shapes")
_MOST_SIDES = 256  # Round a sphere, a capsule or a cylinder. They stay within 1 mm up to a radius of 6 m.


class PhysicsShape(NamedTuple):
    """Only one of the first three fields is set."""

    triangles: Floats | None = None
    mesh: object = None
    node: object = None  # The shape is this node's meshes and its descendants'.
    convex: bool = True


def moves(node: Json, place: str) -> bool:
    body = _inner(node, place, "extensions", _OMI_BODY)
    kind = _inner(body, place, "motion").get("type", body.get("type", "static"))
    return kind not in ("static", "trigger") or "motion" in _inner(node, place, "extensions", _KHR_BODY)


def is_trigger_body(node: Json, place: str) -> bool:
    """In the older extensions, the shapes under such a body are triggers."""
    return _inner(node, place, "extensions", _OMI_BODY).get("type") == "trigger"


def is_trigger(gltf: Gltf, node: Json, place: str) -> bool:
    bodies = [_inner(node, place, "extensions", name) for name in (_OMI_BODY, _KHR_BODY)]
    if found := _listed_shape(gltf, node, place):
        return bool(found[0].get("isTrigger"))
    return any("trigger" in body for body in bodies) and not any("collider" in body for body in bodies)


def shape_of(gltf: Gltf, node: Json, place: str, level: Level) -> PhysicsShape | None:
    """Raises UnreadableMesh for a kind of shape that is not known."""
    geometry = _inner(node, place, "extensions", _KHR_BODY, "collider", "geometry")
    if "node" in geometry or "mesh" in geometry:
        return PhysicsShape(
            None, geometry.get("mesh"), geometry.get("node"), bool(geometry.get("convexHull"))
        )
    if (found := _listed_shape(gltf, node, place)) is None:
        return None
    shape, extension = found
    kind = str(shape.get("type"))
    sizes = _inner(shape, place, kind) or shape  # The oldest shapes have their sizes beside their type.
    if kind in ("convex", "hull", "trimesh", "mesh") and sizes.get("mesh", -1) != -1:
        return PhysicsShape(
            mesh=sizes["mesh"], convex=kind in ("convex", "hull") or bool(sizes.get("convexHull"))
        )
    if kind == "box":
        if len(size := numbers(sizes.get("size", [1, 1, 1]), f"{place}: its box's size")) != 3:
            raise SceneError(f"{place}: its box's size needs 3 numbers, and has {len(size)}")
        return PhysicsShape(np.array(creation.box().triangles) * np.abs(size))
    if kind in ("sphere", "capsule", "cylinder"):
        return PhysicsShape(_round_shape(kind, sizes, extension, place, level))
    raise UnreadableMesh(f"its collision shape is of the type {shown(kind)}, or has no mesh")


def _listed_shape(gltf: Gltf, node: Json, place: str) -> tuple[Json, str] | None:
    """The entry of the file's list of shapes that the node collides with, and that list's extension."""
    own = _inner(node, place, "extensions")
    khronos = _inner(own, place, _KHR_BODY, "collider")
    lists = _inner(gltf.root, "the file", "extensions")
    khronos_list = next((name for name in _KHR_SHAPES if name in lists), _KHR_SHAPES[0])
    for index, extension, key in (
        (_inner(own, place, _OMI_BODY, "collider").get("shape"), _OMI_SHAPE, "shapes"),
        (_inner(own, place, _OMI_SHAPE).get("shape"), _OMI_SHAPE, "shapes"),
        (_inner(own, place, _OMI_COLLIDER).get("collider"), _OMI_COLLIDER, "colliders"),
        (_inner(khronos, place, "geometry").get("shape", khronos.get("shape")), khronos_list, "shapes"),
    ):
        if index not in (None, -1):
            shapes = items(_inner(lists, "extensions", extension).get(key, []), f"{extension}.{key}")
            if (at := whole(index, place)) >= len(shapes):
                raise SceneError(f"{place}: there is no {extension}.{key}[{at}]")
            return mapping(shapes[at], f"{extension}.{key}[{at}]"), extension
    return None


def _round_shape(kind: str, sizes: Json, extension: str, place: str, level: Level) -> Floats:
    def size(name: str, default: float) -> float:
        return abs(number(sizes.get(name, default), f"{place}: its {kind}'s {name}"))

    is_khronos = extension in _KHR_SHAPES
    radius = size("radius", 0.25 if is_khronos and kind != "sphere" else 0.5)
    bottom, top = size("radiusBottom", radius), size("radiusTop", radius)
    # A capsule with one radius is of the older kind, whose height includes its caps.
    has_whole_height = kind == "cylinder" or "radius" in sizes or extension == _OMI_COLLIDER
    height = 0 if kind == "sphere" else size("height", 0.5 if is_khronos else 2 if has_whole_height else 1)
    if kind == "capsule" and has_whole_height:
        height = max(height - 2 * radius, 0)
    # A chord strays by r θ² / 8, and a facet does so in two directions.
    widest = math.sqrt(4 * level.flatness / max(bottom, top, level.flatness))
    quarter = min(math.ceil(math.pi / 2 / widest), _MOST_SIDES // 4)
    if kind == "cylinder":
        profile = np.array([(0, -height / 2), (bottom, -height / 2), (top, height / 2), (0, height / 2)])
    else:
        # Where the radii differ, the side leaves the caps off their equators.
        side = math.asin(min(max((bottom - top) / height, -1), 1)) if height else 0.0
        caps = ((bottom, -height / 2, -math.pi / 2, side), (top, height / 2, side, math.pi / 2))
        arcs = [(r, y, np.linspace(start, end, quarter + 1)) for r, y, start, end in caps]
        profile = np.vstack([np.column_stack([r * np.cos(arc), y + r * np.sin(arc)]) for r, y, arc in arcs])
    turns = np.linspace(0, 2 * math.pi, 4 * quarter + 1)[:, None]
    out, up = profile.T
    grid = np.dstack([out * np.cos(turns), up + 0 * turns, out * np.sin(turns)])
    halves = [(grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:]), (grid[:-1, :-1], grid[1:, 1:], grid[1:, :-1])]
    return np.concatenate([np.stack(half, axis=2).reshape(-1, 3, 3) for half in halves])


def _inner(values: Json, place: str, *keys: str) -> Json:
    for key in keys:
        values = mapping(values.get(key, {}), place := f"{place}.{key}")
    return values
