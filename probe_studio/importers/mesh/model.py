"""A 3D level as named sets of triangles, whichever format it came from."""

import re
from typing import NamedTuple

import numpy as np

from probe_studio.common.errors import SceneError, check_limit
from probe_studio.common.json_values import shown
from probe_studio.scene.limits import MAX_COORDINATE
from probe_studio.scene.model import Floats, Ints

MOST_TRIANGLES = 3_000_000
# Godot looks past the number that Blender gives a copy.
_GODOT_SUFFIX = re.compile(r"[-_$](col|colonly|convcol|convcolonly|rigid)[\d._ ]*$", re.IGNORECASE)
_UNREAL_PREFIX = re.compile(r"(UCX|UBX|USP|UCP)_")


class MeshPart(NamedTuple):
    names: tuple[str, ...]  # The part's name, and then its ancestors', nearest first.
    triangles: Floats  # (n, 3, 3), in the level's space, y up, anticlockwise as seen from the front.
    moves: bool = False
    collides: bool = False  # The model marks it as collision.
    convex: bool = False  # What collides is its convex hull.


class Model(NamedTuple):
    parts: list[MeshPart]
    start: Floats | None = None


def marked_by_name(part: MeshPart, name: str) -> MeshPart:
    """Unreal's shapes are convex already, and one object may hold several."""
    if suffix := _GODOT_SUFFIX.search(name):
        kind = suffix[1].lower()
        return part._replace(
            collides=True, convex=not kind.startswith("col"), moves=part.moves or kind == "rigid"
        )
    return part._replace(collides=True) if _UNREAL_PREFIX.match(name) else part


def check_triangle_count(count: int) -> None:
    check_limit(count, MOST_TRIANGLES, "it expands to", "triangles")


def check_reach(points: Floats, name: str) -> None:
    if not (np.abs(points) <= MAX_COORDINATE).all():
        raise SceneError(
            f"{shown(name)} has a point that is not finite, or is over {MAX_COORDINATE:,.0f} from the origin"
        )


def fan(count: int) -> Ints:
    """The corners of the triangles that share the first of `count` corners."""
    second = np.arange(1, count - 1)
    return np.column_stack([np.zeros_like(second), second, second + 1])


def normals_of(triangles: Floats) -> Floats:
    """Each is as long as twice its triangle's area."""
    first = triangles[..., 0, :]
    return np.asarray(np.cross(triangles[..., 1, :] - first, triangles[..., 2, :] - first), np.float64)
