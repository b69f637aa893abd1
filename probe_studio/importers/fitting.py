"""The nearest place where a body is clear of the level."""

import numpy as np
import shapely

from probe_studio.physics.geometry import Geometry
from probe_studio.physics.tolerances import ROUNDING, TOUCHING
from probe_studio.scene.body import Capsule
from probe_studio.scene.vector import Vec2

_MOST_FACES = 5000  # The search gives up among more, so that it never takes long.
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
_PUSHES = 4


def fits(geometry: Geometry, body: Capsule) -> bool:
    """One-way colliders are never in the way."""
    shape, lift = body.hull
    return not geometry.overlap(shape.shrunk(ROUNDING), body.position + (0.0, lift), one_way_too=False)


def nearest_fit(geometry: Geometry, body: Capsule, around: Vec2, reach: Vec2) -> Capsule | None:
    """The body moved as little as possible, with its centre no further than `reach` from `around`."""
    if fits(geometry, body):
        return body
    shape, lift = body.hull
    faces = geometry.faces_near(around - reach - shape.extent, around + reach + shape.extent)
    faces = faces[~faces.one_way]
    if len(faces) > _MOST_FACES:
        return None
    # Each face forbids the centre the area that the body sweeps along it. A snug gap stays open.
    half, radius = shape.shrunk(TOUCHING)
    corners = np.hstack([end[:, None] + _CORNERS * half for end in (faces.a, faces.b)])
    swept = shapely.convex_hull(shapely.multipoints(corners))
    forbidden = shapely.union_all(shapely.buffer(swept, radius) if radius > 0 else swept)
    rooms = shapely.get_parts(shapely.box(*(around - reach), *(around + reach)) - forbidden)
    ways = shapely.shortest_line(rooms[~shapely.is_empty(rooms)], shapely.Point(body.position + (0.0, lift)))
    for way in sorted(np.atleast_1d(ways), key=lambda each: each.length):
        centre = Vec2(*way.coords[0])
        if geometry.is_in_solid(centre):
            continue
        for _ in range(_PUSHES):  # The areas' round corners are polygons, which cut them a little.
            sunk = [each for each in geometry.contacts(shape, centre, 0.0) if not each.face.collider.one_way]
            if sunk:
                deepest = min(sunk, key=lambda each: each.gap)
                centre -= deepest.normal * deepest.gap
        if fits(geometry, moved := body.at((round(centre.x, 9), round(centre.y - lift, 9)))):
            return moved
    return None
