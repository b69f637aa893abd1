"""Unity scenes and prefabs that are saved as text."""

from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
import shapely

from probe_studio.common.errors import check_limit
from probe_studio.common.files import text_if_any
from probe_studio.common.words import first_few
from probe_studio.importers.level import Level, Plane, Surface
from probe_studio.importers.scripts.parsing import parse
from probe_studio.importers.unity import flat, solids
from probe_studio.importers.unity.actors import is_actor
from probe_studio.importers.unity.character import character_of
from probe_studio.importers.unity.ground import TILEMAP, TOO_LARGE, GroundCollider, Rules, ground_of
from probe_studio.importers.unity.hierarchy import start_of
from probe_studio.importers.unity.moving import with_movable_bodies
from probe_studio.importers.unity.player import (
    likely_players,
    nodes_with_player,
    player_in,
    player_of_file,
    why_no_collision,
)
from probe_studio.importers.unity.project import Project, layer_names
from probe_studio.importers.unity.reacting import with_reactions_marked
from probe_studio.importers.unity.tilemaps import Tiles
from probe_studio.importers.unity.unfollowed import note_unfollowed
from probe_studio.scene.limits import MAX_COORDINATE, MAX_SEGMENTS
from probe_studio.scene.model import Floats
from probe_studio.scene.vector import Vec2

_IN_EDITOR = {"ExecuteInEditMode", "ExecuteAlways"}
_PLANE_TOLERANCE = 0.5  # A start that is further off may be over other ground.
_MOST_NAMED = 20
_TOUCHING = 1e-6  # Members of a composite that are closer than this have no gap between them.


def read(path: Path, level: Level) -> None:
    level.set_units(1, "", y_down=False)  # Unity's physics takes a unit for a metre.
    project = Project(path, level)
    with np.errstate(all="ignore"):  # A shape that overflows is reported by name.
        nodes = nodes_with_player(path, project)
        own = player_in(nodes, project)
        player = player_of_file(level.options.player, project) if level.options.player else own
        level.players = [] if own else likely_players(project)
        rules = Rules(layer_names(project), why_no_collision(player, project), partial(is_actor, project))
        ground = with_movable_bodies(list(ground_of(nodes, rules, level)), nodes, project)
        ground = with_reactions_marked(ground, player, project)
        in_2d = [each for each in ground if each.collider.kind not in solids.KINDS]
        _check_point_count(in_2d, level)
        marker = own.node if own else start_of(nodes)
        start = (
            marker.pose.position if marker and np.abs(marker.pose.position).max() < MAX_COORDINATE else None
        )
        axis = _cut(
            [each for each in ground if each.collider.kind in solids.KINDS], bool(in_2d), start, level
        )
        if axis == "z":
            _add_flat(in_2d, project, level)
        else:
            for each in in_2d:
                level.leave_out("a 2D collider, which a cut at x does not show", each.node.name)
        if player and level.options.character:
            level.character = character_of(player, ground, axis, project)
            note_unfollowed(level.character, player, ground, project)
            level.keeps_seams = level.has_tiles and level.character.controller is not None
    _note_editor_scripts(ground, project, level)
    if marker and start is not None:
        across, up, depth = start[solids.VIEWS[axis]].tolist()
        level.start = Vec2(across, up)
        level.assume(f"The player starts at {marker.name}.")
        if level.plane and (away := abs(depth - (level.plane.at or 0))) > _PLANE_TOLERANCE:
            level.assume(
                f"That is {away:g} off the plane. For the ground under it, cut at {axis} = {depth:g}."
            )


def _note_editor_scripts(ground: list[GroundCollider], project: Project, level: Level) -> None:
    for guid in sorted({guid for scripts in {each.node.scripts for each in ground} for guid in scripts}):
        level.progress("Reading scripts")
        script = project.asset(guid, (".cs",))
        is_named = script and "Execute" in text_if_any(script)  # Most need not be parsed.
        if (
            script
            and is_named
            and any(each.marks & _IN_EDITOR for each in parse(text_if_any(script), script.name))
        ):
            names = list(dict.fromkeys(each.node.name for each in ground if guid in each.node.scripts))
            level.assume(
                f"{script.name} runs in the editor, and may move or resize these, which are as they were "
                f"saved: {first_few(names, _MOST_NAMED)}."
            )


def _check_point_count(ground: list[GroundCollider], level: Level) -> None:
    """Instances share their points, so a small file may stand for very many."""
    count = 0
    for each in ground:
        paths = flat.stored_paths(each.collider)
        level.work(len(paths))
        count += sum(map(len, paths))
        check_limit(count, MAX_SEGMENTS, "it has", "segments")


def _add_flat(ground: list[GroundCollider], project: Project, level: Level) -> None:
    tiles = Tiles(project, level)
    members: dict[tuple[int, str, bool, Surface], list[shapely.Geometry]] = defaultdict(list)
    for node, collider, one_way, surface, composite in ground:
        is_tiles = collider.kind == TILEMAP
        outlines = (
            tiles.of(node, collider) if is_tiles else [(node.name, flat.outline_of(collider, node, level))]
        )
        for name, (rings, solid) in outlines:
            if not rings:
                level.leave_out("it has no points", name)
            elif not all(
                np.abs(ring).max() < MAX_COORDINATE * level.units.pixels_per_metre for ring in rings
            ):
                level.cannot_read(TOO_LARGE, name)
            elif composite and solid and min(map(len, rings)) > 2:
                area = shapely.make_valid(shapely.MultiPolygon([(ring, []) for ring in rings]))
                members[id(composite.node), composite.node.name, one_way, surface].append(area)
            elif is_tiles:
                level.add(name, rings[0], closed=True, one_way=one_way, tiles_of=node.name, surface=surface)
            elif solid:
                level.add_area(name, rings, one_way=one_way, surface=surface)
            else:
                for line in rings:
                    level.add(name, line, closed=False, one_way=one_way, surface=surface)
    for (_, name, one_way, surface), areas in members.items():
        level.progress("Merging a composite collider")
        parts = [part for part in shapely.get_parts(shapely.get_parts(areas)) if part.area]
        merged = shapely.simplify(shapely.union_all(parts, grid_size=_TOUCHING), 0)
        for area in (part for part in shapely.get_parts(merged) if part.area):
            outline = map(shapely.get_coordinates, shapely.get_rings(area))
            level.add_area(name, outline, one_way=one_way, surface=surface)


def _cut(ground: list[GroundCollider], has_2d: bool, start: Floats | None, level: Level) -> str:
    """Add what the plane cuts from the 3D colliders, and return the axis that the level is seen along."""
    usable, surfaces = [], []
    for node, collider, _, surface, *_ in ground:
        level.work()
        solid = solids.solid_of(node.name, collider, node.pose)
        if np.abs(solid.points).max() + solid.radius < MAX_COORDINATE * level.units.pixels_per_metre:
            usable.append(solid)
            surfaces.append(surface)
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
    for solid, surface in zip(usable, surfaces, strict=True):
        level.work()
        if (outline := solids.section(solid, plane.axis, plane.at, level)) is None:
            level.leave_out("the plane does not cut it", solid.name)
        else:
            level.add(solid.name, outline, closed=len(outline) > 2, surface=surface)
    return plane.axis
