"""OBJ, glTF and GLB: an upright slice through a 3D level. A cut at z shows (x, y), and one at x (z, y).

The readers are our own, since trimesh 5.2.5 fills in a concave face, ignores a sparse accessor and drops a
triangle fan.
"""

import math
import re
from pathlib import Path

import numpy as np
import shapely

from probe_studio.common.errors import SceneError
from probe_studio.common.json_values import shown
from probe_studio.importers.level import Level, Plane
from probe_studio.importers.mesh.convex import cut_hull
from probe_studio.importers.mesh.cutting import Cut, cut
from probe_studio.importers.mesh.gltf import read_gltf
from probe_studio.importers.mesh.model import MeshPart, Model
from probe_studio.importers.mesh.obj import read_obj
from probe_studio.importers.mesh.planes import DEPTH_COLUMN, best_plane
from probe_studio.importers.names import is_spawn_name
from probe_studio.scene.model import Floats
from probe_studio.scene.vector import Vec2

_LARGEST_IN_METRES = 2000  # An OBJ level that is more units across is likelier to be in centimetres.
_START_REACH = 1.0  # Metres. A start that is further from the plane is not in this slice.
_LEAST_ROOM = 2.0  # Metres, each way: room for the capsule.
_NOT_GROUND = re.compile(
    r"(?<![a-z])(trigger|nav_?mesh|sky(box|dome|sphere)|noimp)s?(?![a-z])", re.IGNORECASE
)


def read(path: Path, level: Level) -> None:
    with np.errstate(all="ignore"):  # What overflows is refused once it is placed.
        model = _model(path, level)
    parts = _chosen(model.parts, level)
    if not (every := parts or model.parts):
        return
    axis, at = _plane(np.concatenate([part.triangles for part in every]), model.start, level)
    cuts = []
    for part in parts:
        level.work(doing="Cutting")
        found = (cut_hull if part.convex else cut)(part.triangles, axis, at, level)
        if found.solids or found.lines:
            cuts.append((part, found))
        else:
            flat = np.allclose(part.triangles[:, :, DEPTH_COLUMN[axis]], at)
            level.leave_out(
                "it lies flat in the plane" if flat else "the plane does not cut it", part.names[0]
            )
    _add(cuts, level)
    if model.start is not None:
        column = DEPTH_COLUMN[axis]
        if abs(model.start[column] - at) <= _START_REACH * level.units.pixels_per_metre:
            level.start = Vec2(float(model.start[2 - column]), float(model.start[1]))


def _model(path: Path, level: Level) -> Model:
    is_obj = path.suffix.lower() == ".obj"
    model = read_obj(path, level) if is_obj else read_gltf(path, level)
    for part in model.parts:
        if not len(part.triangles):
            level.leave_out("it has no faces", part.names[0])
    parts = [part for part in model.parts if len(part.triangles)]
    if not is_obj:
        level.set_units(1, "", y_down=False)
        return model._replace(parts=parts)
    corners = [extreme(part.triangles, axis=(0, 1)) for part in parts for extreme in (np.min, np.max)]
    if corners and np.ptp(corners, axis=0).max() > _LARGEST_IN_METRES:
        level.set_units(100, "OBJ states no units, and the level's size suggests centimetres", y_down=False)
    else:
        level.set_units(1, "OBJ states no units", y_down=False)
    level.assume("The y axis points up.")
    return model._replace(parts=parts)


def _chosen(parts: list[MeshPart], level: Level) -> list[MeshPart]:
    def seems_ground(part: MeshPart) -> bool:
        return not any(_NOT_GROUND.search(name) or is_spawn_name(name) for name in part.names)

    any_ground, chosen = any(map(seems_ground, parts)), []
    marks_collision = any(part.collides and seems_ground(part) for part in parts)
    if marks_collision and level.options.layers is None:
        level.assume("The model marks its collision, so only that is ground.")
    for part in parts:
        level.work()
        only_seen = marks_collision and not part.collides
        by_default = (seems_ground(part) or not any_ground) and not only_seen
        remark = "not marked as collision" if only_seen else "moving" if part.moves else ""
        if not level.takes(*part.names, by_default=by_default, remark=remark):
            why = "it is not marked as collision" if only_seen else "going by its name, it is not ground"
            level.leave_out(why if level.options.layers is None else "it is not chosen", part.names[0])
        elif part.moves and level.options.static_only:
            level.leave_out("it moves", part.names[0])
        else:
            if part.moves:
                level.assume("Animated nodes and moving bodies are at their saved pose.")
            chosen.append(part)
    return chosen


def _plane(triangles: Floats, start: Floats | None, level: Level) -> tuple[str, float]:
    asked = level.options.plane
    if asked and (asked.axis not in DEPTH_COLUMN or not math.isfinite(asked.at or 0)):
        raise SceneError(f"an upright plane is x or z at a number, not {shown(asked.axis)} at {asked.at}")
    if asked and asked.at is not None:
        axis, at = asked.axis, asked.at
    else:
        best = best_plane(triangles, [asked.axis] if asked else [*DEPTH_COLUMN], start, level)
        axis, at = best.axis, best.at or 0.0
        level.assume(f"The level is cut at {axis} = {at:.10g}.")
    depths = triangles[:, :, DEPTH_COLUMN[axis]]
    low, high = float(depths.min()), float(depths.max())
    level.plane, level.plane_range = Plane(axis, at), (low, high)
    return axis, at


def _add(cuts: list[tuple[MeshPart, Cut]], level: Level) -> None:
    everything = shapely.STRtree([shape for _, found in cuts for shape in (*found.solids, *found.lines)])
    for part, (solids, lines, rooms) in cuts:
        name = part.names[0]
        if rooms:
            level.assume(f"{name} faces inwards, so it is a room and not a solid.")
        for solid in solids:
            level.work(doing="Cutting")
            rings = [shapely.get_coordinates(ring) for ring in shapely.get_rings(solid)]
            if not part.convex and _encloses_others(solid, everything, level):
                level.assume(f"{name} has other things inside it, so it is a room and not a solid.")
                level.add(name, rings[0], closed=False)
            else:
                level.add_area(name, rings)
        for line in lines:
            level.add(name, shapely.get_coordinates(line), closed=False)


def _encloses_others(solid: shapely.Polygon, everything: shapely.STRtree, level: Level) -> bool:
    """A room is often a plain box, facing outwards, with the level built inside it."""
    if solid.interiors or solid.area < (least := _LEAST_ROOM * level.units.pixels_per_metre) ** 2:
        return False
    inside = everything.geometries[everything.query(solid, "contains")]
    level.work(len(inside), "Cutting")
    smaller = [shape for shape in inside if shape.area < solid.area / 2]  # Not itself, nor a copy of it.
    return bool(smaller) and not solid.buffer(-least / 2).is_empty
