"""Wavefront OBJ: the faces of each object. Materials are never opened."""

from array import array
from collections import defaultdict
from pathlib import Path

import numpy as np
import shapely

from probe_studio.common.errors import SceneError
from probe_studio.common.json_values import shown
from probe_studio.importers.level import Level
from probe_studio.importers.mesh.model import (
    MeshPart,
    Model,
    check_triangle_count,
    fan,
    marked_by_name,
    normals_of,
)
from probe_studio.importers.names import is_spawn_name
from probe_studio.scene.limits import MAX_COORDINATE
from probe_studio.scene.model import Floats

_LINES_PER_WORK_UNIT = 4
_MOST_CORNERS = 20_000  # Of one concave face. Triangulating it cannot be cancelled.


def read_obj(path: Path, level: Level) -> Model:
    coordinates = array("d")
    faces: dict[str, dict[int, array[int]]] = defaultdict(dict)  # By name, then by number of corners.
    owner = group = carried = ""
    triangles, highest, line_of_highest = 0, 0, 0
    for number, line in enumerate([*level.read_text(path).splitlines(), ""], 1):
        if number % _LINES_PER_WORK_UNIT == 0:
            level.work()
        if line.endswith("\\") and "#" not in line:
            carried += line[:-1] + " "
            continue
        line, carried = carried + line, ""
        keyword, *words = line.partition("#")[0].split() or [""]
        name = owner or group or path.stem
        if keyword == "v":
            coordinates.extend(_vertex(words, number))
        elif keyword == "f":
            corners = _corners(words, len(coordinates) // 3, number)
            if max(corners) >= highest:
                highest, line_of_highest = max(corners) + 1, number
            check_triangle_count(triangles := triangles + len(corners) - 2)
            faces[name].setdefault(len(corners), array("q")).extend(corners)
        elif keyword == "o":
            owner, group = line.strip()[1:].strip(), ""
        elif keyword == "g":
            group = line.strip()[1:].strip()
        elif keyword in ("l", "p", "curv"):
            level.leave_out("it is a line or a point, with no surface", f"{name} (line {number})")
        elif keyword in ("surf", "call"):
            why = "it is a free-form surface" if keyword == "surf" else "it is in another file"
            level.cannot_read(why, f"{name} (line {number})")
    vertices = np.array(coordinates, np.float64).reshape(-1, 3)
    if highest > len(vertices):
        raise SceneError(f"line {line_of_highest}: there is no vertex {highest}; the last is {len(vertices)}")
    if not faces and not level.unread:
        raise SceneError("it has no faces (lines that start with f), so it is cut short or not an OBJ mesh")
    parts = []
    for name, by_size in faces.items():
        polygons = [vertices[np.array(corners).reshape(-1, size)] for size, corners in by_size.items()]
        part = MeshPart((name,), np.concatenate([_triangulated(each, name, level) for each in polygons]))
        parts.append(marked_by_name(part, name))
    marker = next((part.triangles.reshape(-1, 3) for part in parts if is_spawn_name(part.names[0])), None)
    if marker is None or not len(marker):
        return Model(parts)
    x, _, z = (marker.min(axis=0) + marker.max(axis=0)) / 2
    return Model(parts, np.array([x, marker[:, 1].min(), z]))


def _vertex(words: list[str], line: int) -> tuple[float, float, float]:
    try:
        x, y, z = map(float, words[:3])
    except ValueError:
        raise SceneError(f"line {line}: a vertex needs three numbers, not {shown(' '.join(words))}") from None
    if not (abs(x) <= MAX_COORDINATE and abs(y) <= MAX_COORDINATE and abs(z) <= MAX_COORDINATE):
        raise SceneError(
            f"line {line}: a vertex is not finite, or is over {MAX_COORDINATE:,.0f} from the origin"
        )
    return x, y, z


def _corners(words: list[str], vertices_so_far: int, line: int) -> list[int]:
    """Counted from 0. In the file they count from 1, or back from the latest vertex."""
    try:
        listed = [int(word.partition("/")[0]) for word in words]
    except ValueError:
        listed = []
    if len(listed) < 3:
        raise SceneError(f"line {line}: a face needs three or more vertices, not {shown(' '.join(words))}")
    for index in listed:
        if index == 0 or not -vertices_so_far <= index < 2**62:
            raise SceneError(f"line {line}: there is no vertex {shown(index)}")
    return [index - 1 if index > 0 else vertices_so_far + index for index in listed]


def _triangulated(polygons: Floats, name: str, level: Level) -> Floats:
    """A fan would fill in the notch of a concave face, such as an L-shaped floor."""
    fans = polygons[:, fan(polygons.shape[1])]
    normals = normals_of(fans)
    whole = normals.sum(axis=1)
    folds_back = (np.einsum("ptc,pc->pt", normals, whole) < 0).any(axis=1)
    found = [fans[~folds_back].reshape(-1, 3, 3)]
    for polygon, normal in zip(polygons[folds_back], whole[folds_back], strict=True):
        level.work(len(polygon))
        if len(polygon) > _MOST_CORNERS:
            level.cannot_read(f"it has a concave face of over {_MOST_CORNERS:,} corners", name)
            continue
        try:
            found.append(_concave(polygon, normal))
        except shapely.errors.GEOSException:
            level.cannot_read("it has a face that cannot be split into triangles", name)
    return np.concatenate(found)


def _concave(polygon: Floats, normal: Floats) -> Floats:
    dropped = int(np.abs(normal).argmax())
    flat = np.delete(polygon, dropped, axis=1)
    area = shapely.make_valid(shapely.Polygon(flat), method="structure", keep_collapsed=False)
    rings = shapely.get_coordinates(shapely.constrained_delaunay_triangles(area))
    corners = rings.reshape(-1, 4, 2)[:, :3].reshape(-1, 2)
    heights = dict(zip(map(tuple, flat.tolist()), polygon[:, dropped].tolist(), strict=True))
    # Where a face crosses itself there are new corners, which go on its plane.
    on_plane = polygon[0, dropped] - (corners - flat[0]) @ np.delete(normal, dropped) / normal[dropped]
    lifted = [heights.get(tuple(at), guess) for at, guess in zip(corners.tolist(), on_plane, strict=True)]
    triangles = np.insert(corners, dropped, lifted, axis=1).reshape(-1, 3, 3)
    return np.where((normals_of(triangles) @ normal < 0)[:, None, None], triangles[:, ::-1], triangles)
