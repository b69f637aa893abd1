"""Holding the import of a Godot level's files against the level that the running engine has."""

import shapely

from probe_studio.engines.godot.opening import open_game
from probe_studio.importers.importing import import_level
from probe_studio.importers.level import Options
from tests.support.games import godot

CLOSE = 0.1  # Pixels. It covers the flattening of curves.


def shapes_of(scene, without=()):
    """Each collider with its shape, in the game's pixels."""
    scale = scene.units.pixels_per_metre, scene.units.y_scale
    return [
        (
            each,
            shapely.make_valid((shapely.Polygon if each.closed else shapely.LineString)(each.points * scale)),
        )
        for each in scene.colliders
        if not (each.motion or any(f"{each.name}/".startswith((f"{name}/", f"{name} ")) for name in without))
    ]


def both_levels(path):
    """The shapes of the files and of the engine, without the bodies that move, and the import's report."""
    ran = open_game(path, godot()).imported
    read = import_level(path, Options())
    moving = [name for names in ran.level.left_out.values() for name in names]
    moving += [each.name.split(" #")[0] for each in ran.scene.colliders if each.motion]
    return shapes_of(read.scene, moving), shapes_of(ran.scene, moving), read.level


def uncovered(some, others):
    """The names of those of `some` that stick out of the others that are as solid as they are."""
    names = []
    for one_way in (False, True):
        tree = shapely.STRtree([shape for each, shape in others if each.one_way == one_way])
        for each, shape in some:
            near = tree.geometries[tree.query(shape, "dwithin", CLOSE)] if each.one_way == one_way else None
            if near is not None and not shapely.union_all(shapely.buffer(near, CLOSE)).covers(shape):
                names.append(each.name)
    return names
