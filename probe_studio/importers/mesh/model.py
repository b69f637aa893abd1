"""A 3D level as named sets of triangles, whichever format it came from."""

import re
from typing import NamedTuple

import numpy as np

from probe_studio.common.errors import SceneError
from probe_studio.common.json_values import shown
from probe_studio.scene.limits import MAX_COORDINATE
from probe_studio.scene.model import Floats, Ints

MOST_TRIANGLES = 3_000_000
START = re.compile(r"((player|hero)[ _-]?)?(start|spawn)([ _-]?point)?|player|hero", re.IGNORECASE)


class Part(NamedTuple):
    names: tuple[str, ...]  # Its own comes first; then those of what holds it, nearest first.
    triangles: Floats  # (n, 3, 3), in the level's space, y up, anticlockwise as seen from the front.
    moves: bool = False


class Model(NamedTuple):
    parts: list[Part]
    start: Floats | None = None


def check_triangle_count(count: int) -> None:
    if count > MOST_TRIANGLES:
        raise SceneError(f"it expands to over {MOST_TRIANGLES:,} triangles, which is the limit")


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
