"""Which findings lie where the body cannot get to from its start, however it moves.

The level is grown by the body, which leaves the places where the soles are free to be. Each shortcut here
makes the body smaller or the level more open, so a place that it could reach is never called out of reach.
"""

from collections.abc import Sequence

import numpy as np

from probe_studio.audit.findings import Finding
from probe_studio.physics.faces import Faces
from probe_studio.physics.geometry import Geometry
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Floats
from probe_studio.scene.vector import Vec2

# In radii of the body. It is taken to be this much thinner, which covers the smoothing below and shapely's
# own, and keeps open a gap of exactly its size.
_SLACK, _SMOOTHING = 0.03, 0.005


def with_unreachable_marked(
    findings: Sequence[Finding], geometry: Geometry, capsule: Capsule
) -> list[Finding]:
    """If the body does not fit where it starts, nothing is marked."""
    if not findings or geometry.is_in_solid(capsule.feet):
        return list(findings)
    import shapely
    from shapely.affinity import translate

    radii, lifts = _ellipses_inside(capsule)
    # Measured in those radii, an ellipse is a circle, and growing the level by it is a plain buffer.
    walls = (_blocking_faces(geometry) - capsule.position) / radii
    if not len(walls):
        return list(findings)
    lines = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(walls)))
    lines = shapely.simplify(lines, _SMOOTHING, preserve_topology=False)
    grown = shapely.disjoint_subset_union_all(shapely.buffer(lines, 1 - _SLACK, quad_segs=4))
    blocked = shapely.disjoint_subset_union_all([translate(grown, yoff=-lift / radii.y) for lift in lifts])
    if shapely.intersects_xy(blocked, 0, 0):
        return list(findings)
    soles = (np.vstack([each.positions for each in findings]) - capsule.position) / radii
    # Two free places are connected unless the rim of a hole in what is blocked runs between them.
    rings, owners = shapely.get_rings(shapely.get_parts(blocked), return_index=True)
    holes = np.asarray(shapely.polygons(rings[np.diff(owners, prepend=-1) == 0]))
    around_the_start = shapely.contains_xy(holes, 0, 0)
    if not len(holes):
        return list(findings)
    in_hole, rows = shapely.STRtree(np.asarray(shapely.points(soles))).query(holes, "contains")
    shared = np.bincount(rows[around_the_start[in_hole]], minlength=len(soles))
    apart = (shared < around_the_start.sum()) | (shared < np.bincount(rows, minlength=len(soles)))
    cut_off = np.logical_and.reduceat(apart, np.cumsum([0, *(len(each.positions) for each in findings[:-1])]))
    return [each._replace(unreachable=flag) for each, flag in zip(findings, cut_off.tolist(), strict=True)]


def _ellipses_inside(capsule: Capsule) -> tuple[Vec2, tuple[float, ...]]:
    """The two radii of equal ellipses that lie inside the body, and the heights of their centres."""
    if capsule.size is None:
        return Vec2(capsule.radius, capsule.radius), capsule.spheres
    return capsule.size * 0.5, (capsule.height / 2,)


def _blocking_faces(geometry: Geometry) -> Floats:
    """The two ends of each face that is neither one-way nor a seam."""
    faces = exposed_faces(geometry.faces[~geometry.one_way[geometry.faces.owners].astype(bool)])
    return np.stack([faces.a, faces.b], axis=1)


def exposed_faces(faces: Faces) -> Faces:
    """Those that have a length, less the seams that two solids share."""
    faces = faces[(faces.a != faces.b).any(axis=1)]
    vertices, numbers = np.unique(np.stack([faces.a, faces.b], axis=1) @ (1, 1j), return_inverse=True)
    first, second = numbers.reshape(-1, 2).T
    forwards, backwards = first * len(vertices) + second, second * len(vertices) + first
    # Solids all wind one way, so a seam is a face that another has backwards.
    return faces[~(faces.solid & np.isin(forwards, backwards[faces.solid]))]
