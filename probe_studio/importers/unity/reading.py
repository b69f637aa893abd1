"""From a Unity file to a level's shapes."""

from pathlib import Path

import numpy as np

from probe_studio.common.errors import SceneError
from probe_studio.importers.level import Level, Plane
from probe_studio.importers.unity import flat, project, solids
from probe_studio.importers.unity.ground import TOO_LARGE, Ground, ground_of
from probe_studio.importers.unity.hierarchy import nodes_of, start_of
from probe_studio.importers.unity.prefabs import parts_of
from probe_studio.scene.limits import MAX_COORDINATE, MAX_SEGMENTS
from probe_studio.scene.model import Floats
from probe_studio.scene.vector import Vec2


def read(path: Path, level: Level) -> None:
    level.set_units(1, "", y_down=False)  # Unity's physics takes a unit for a metre.
    with np.errstate(all="ignore"):  # A shape that overflows is reported by name.
        nodes = nodes_of(parts_of(path, level), level)
        ground = list(ground_of(nodes, project.layer_names(path), level))
        in_2d = [each for each in ground if each.collider.kind in flat.KINDS]
        _check_point_count(in_2d, level)
        found = start_of(nodes)
        start = found[1] if found and np.abs(found[1]).max() < MAX_COORDINATE else None
        axis = _cut(
            [each for each in ground if each.collider.kind in solids.KINDS], bool(in_2d), start, level
        )
        for each in in_2d:
            if axis == "z":
                _add_flat(each, level)
            else:
                level.leave_out("a 2D collider, which a cut at x does not show", each.node.name)
    if found and start is not None:
        across, up, _ = start[solids.VIEWS[axis]].tolist()
        level.start = Vec2(across, up)
        level.assume(f"The player starts at {found[0].name}.")


def _check_point_count(ground: list[Ground], level: Level) -> None:
    """Instances share their points, so a small file may stand for very many."""
    count = 0
    for each in ground:
        paths = flat.stored_paths(each.collider)
        level.work(len(paths))
        if (count := count + sum(map(len, paths))) > MAX_SEGMENTS:
            raise SceneError(f"it has over {MAX_SEGMENTS:,} segments, which is the limit")


def _add_flat(ground: Ground, level: Level) -> None:
    name = ground.node.name
    rings, solid = flat.outline_of(ground.collider, ground.node.pose, level)
    if not rings:
        level.leave_out("it has no points", name)
    elif not all(np.abs(ring).max() < MAX_COORDINATE * level.units.pixels_per_metre for ring in rings):
        level.cannot_read(TOO_LARGE, name)
    elif solid:
        level.add_area(name, rings, one_way=ground.one_way)
    else:
        for line in rings:
            level.add(name, line, closed=False, one_way=ground.one_way)


def _cut(ground: list[Ground], has_2d: bool, start: Floats | None, level: Level) -> str:
    """Add what the plane cuts from the 3D colliders, and return the axis that the level is seen along."""
    usable = []
    for node, collider, _ in ground:
        level.work()
        solid = solids.solid_of(node.name, collider, node.pose)
        if np.abs(solid.points).max() + solid.radius < MAX_COORDINATE * level.units.pixels_per_metre:
            usable.append(solid)
        else:
            level.cannot_read(TOO_LARGE, node.name)
    if not usable:
        return "z"
    plane = level.options.plane or Plane()
    if plane.at is None:
        axes = plane.axis if level.options.plane or has_2d else "zx"
        plane, why = solids.best_plane(usable, axes, start)
        level.assume(f"The 3D colliders are cut at {plane.axis} = {plane.at:g}, {why}.")
    assert plane.at is not None
    extents = solids.spans(usable, plane.axis)
    level.plane, level.plane_range = plane, (float(extents.min()), float(extents.max()))
    if has_2d and plane.axis == "z":
        level.assume("Both 2D and 3D colliders are ground, though in Unity a character meets only one kind.")
    for solid in usable:
        level.work()
        if (outline := solids.section(solid, plane.axis, plane.at, level)) is None:
            level.leave_out("the plane does not cut it", solid.name)
        else:
            level.add(solid.name, outline, closed=len(outline) > 2)
    return plane.axis
