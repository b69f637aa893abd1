"""Seeded 3D levels, each with poses whose right answer is known from geometry alone."""

import math
import random
from dataclasses import replace
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
import shapely
import trimesh
from trimesh.transformations import euler_matrix

from probe_studio import Collider, load_scene
from probe_studio.common.bundled import SCENES
from tests.support import oracle
from tests.support.terrain import random_terrain

RADIUS = REACH = 0.5
STAND_ANGLE = 45 + 1e-6  # A slope of exactly 45° is standable, however its normal is rounded.
UP = np.array([0.0, 1.0, 0.0])
_HALF_DEPTH = 4


class Pose(NamedTuple):
    kind: str  # As in `oracle.Spot`.
    soles: np.ndarray
    distance: float | None  # None if there is no ground within the reach.
    normals: list  # Those that may be reported; empty if any will do.

    def raised(self, height):
        distance = None if self.distance is None else self.distance + height
        return self._replace(soles=self.soles + UP * height, distance=distance)


class Level(NamedTuple):
    bodies: list  # Each is a mesh's `triangles`, anticlockwise, or a `box`'s size and `turn`, about `origin`.
    poses: list
    origin: np.ndarray = np.zeros(3)
    section: tuple | None = None  # The 2D colliders and the rotation that an extruded level was made from.

    def moved(self, offset):
        poses = [pose._replace(soles=pose.soles + offset) for pose in self.poses]
        return self._replace(poses=poses, origin=self.origin + offset)


def is_standable(normal):
    return oracle.tilt(normal) <= STAND_ANGLE


def _turn(rng, tilt=0.0):
    """Tilts about x by so many degrees, and then turns about the vertical at random."""
    return euler_matrix(math.radians(tilt), rng.uniform(0, math.tau), 0)[:3, :3]


def _in_3d(pair, z=0.0):
    return np.array([*pair, z])


def extruded(colliders, turn, poses):
    bodies = []
    for collider in colliders:
        shape = oracle.shape_of(collider)
        points = (shapely.orient_polygons(shape).exterior if collider.closed else shape).coords
        triangles = []
        for a, b in pairwise(points):
            corners = [turn @ _in_3d(*each) for each in product((a, b), (-_HALF_DEPTH, _HALF_DEPTH))]
            triangles += [[corners[at] for at in order] for order in ((0, 2, 3), (0, 3, 1))]
        bodies.append({"triangles": np.array(triangles), "two_sided": not collider.closed})
    return Level(bodies, poses, section=(colliders, turn))


def _terrain(colliders, rng, count):
    colliders = [replace(each, stand_angle=STAND_ANGLE, one_way=False) for each in colliders]
    turn, poses = _turn(rng), []
    for kind, soles, normals in oracle.spots_of(colliders, RADIUS, rng, count):
        if kind != "unsure":
            at, distance = turn @ _in_3d(soles, rng.uniform(-2, 2)), None if kind in ("wall", "air") else 0.0
            poses.append(Pose(kind, at, distance, [turn @ _in_3d(each) for each in normals]))
    return extruded(colliders, turn, poses)


def bundled(seed):
    files = sorted(SCENES.rglob("*.json"))
    return _terrain(load_scene(files[seed % len(files)]).colliders, random.Random(seed), 60)


def hard(seed):
    rng = random.Random(seed)
    return _terrain(random_terrain(rng, RADIUS), rng, 30)


def far_out(seed):
    return hard(seed).moved(np.array([700.0, 0.0, -700.0]))


def _valley(rng, left, right, tilt):
    """Two planes that rise from a crease by so many degrees, as one collider or two, and their normals."""
    a, b = math.radians(left), math.radians(right)
    points = [(-4 * math.cos(a), 4 * math.sin(a)), (0, 0), (4 * math.cos(b), 4 * math.sin(b))]
    parts = rng.choice(([points], [points[:2], points[1:]]))
    normals = np.array([(math.sin(a), math.cos(a), 0), (-math.sin(b), math.cos(b), 0)])
    return [Collider(f"c{at}", part) for at, part in enumerate(parts)], _turn(rng, tilt), normals


def _soles(turn, normals, gaps, along):
    """Of the feet that are these gaps from the two planes of a valley."""
    centre = np.linalg.solve(normals[:, :2], RADIUS + np.array(gaps))
    return turn @ _in_3d(centre, along) - UP * RADIUS


def walls(seed):
    """The feet lean on a wall, above a floor that slopes both ways. Some are too high to reach it."""
    rng = random.Random(seed)
    colliders, turn, normals = _valley(rng, rng.uniform(-25, 25), rng.uniform(70, 88), rng.uniform(-20, 20))
    floor, poses = turn @ normals[0], []
    for height in [rng.uniform(0.02, 0.48) for _ in range(8)] + [rng.uniform(0.52, 0.7) for _ in range(2)]:
        soles = _soles(turn, normals, (height * floor[1], 0), rng.uniform(-1, 1))
        touch = soles + UP * (RADIUS - height) - floor * RADIUS
        if touch @ turn @ normals[1] > 0.01:  # The floor is really there, and not behind the wall.
            poses.append(Pose("face", soles, height if height < REACH else None, [floor]))
    return extruded(colliders, turn, poses)


def pressed(seed):
    """The feet stand on a floor, pushed up to 2 cm into a wall that leans, is upright or overhangs."""
    rng = random.Random(seed)
    colliders, turn, normals = _valley(rng, rng.uniform(-25, 25), (80, 85, 90, 100)[seed % 4], 0)
    places = [_soles(turn, normals, (0, -depth), rng.uniform(-1, 1)) for depth in (0, 0.001, 0.005, 0.02)]
    return extruded(colliders, turn, [Pose("face", at, 0.0, [turn @ normals[0]]) for at in places])


def creases(seed):
    """The feet rest in a crease that slopes along its length. One that is too steep holds nothing up."""
    rng = random.Random(seed)
    tilt = rng.uniform(5, 43) if seed % 4 else rng.uniform(47, 60)
    colliders, turn, normals = _valley(rng, rng.uniform(10, 80), rng.uniform(10, 80), tilt)
    faces = [face for face in normals @ turn.T if is_standable(face)]
    kind, distance = ("face" if faces else "wedge", 0.0) if tilt < STAND_ANGLE else ("wall", None)
    places = [_soles(turn, normals, (0, 0), rng.uniform(-1, 1)) for _ in range(3)]
    return extruded(colliders, turn, [Pose(kind, at, distance, faces or [turn @ UP]) for at in places])


def pits(seed):
    """Three steep faces meet in a point, and each crease between them is too steep to stand in."""
    rng = random.Random(seed)
    turn, depth = _turn(rng), rng.uniform(3, 6)
    rim = [turn @ (2 * math.cos(at), depth, -2 * math.sin(at)) for at in np.arange(4) * math.tau / 3]
    triangles = np.array([(np.zeros(3), a, b) for a, b in pairwise(rim)])
    soles = UP * (RADIUS * math.hypot(1, depth) - RADIUS)  # Each face is 1 m from the axis at the rim.
    return Level([{"triangles": triangles, "two_sided": False}], [Pose("wedge", soles, 0.0, [UP])])


def bumpy(seed):
    rng, cell = random.Random(seed), (0.3, 0.6, 1.2)[seed % 3]
    grid = {
        (i, k): np.array([i, rng.uniform(-0.3, 0.3), k]) * cell for i, k in product(range(-5, 6), repeat=2)
    }
    halves = ((0, 0), (0, 1), (1, 1)), ((0, 0), (1, 1), (1, 0))
    cells = product(range(-5, 5), range(-5, 5), halves)
    triangles = np.array([[grid[i + di, k + dk] for di, dk in half] for i, k, half in cells])
    return Level([{"triangles": triangles, "two_sided": False}], _dropped_on(triangles, rng, 3 * cell))


def boxes(seed):
    """Crates, some of them tipped, on a floor that is a box too."""
    rng = random.Random(seed)
    bodies = [{"box": np.array([12, 1, 12]), "turn": np.eye(3), "at": -UP / 2}]
    for x, z in product((-1.5, 1.5), repeat=2):
        size, tilt = np.array([rng.uniform(0.6, 2) for _ in range(3)]), rng.choice((0, rng.uniform(5, 40)))
        bodies.append({"box": size, "turn": _turn(rng, tilt), "at": np.array([x, 0.2, z])})
    meshes = [trimesh.creation.box(each["box"]).triangles @ each["turn"].T + each["at"] for each in bodies]
    return Level(bodies, _dropped_on(np.concatenate(meshes), rng, 2.5))


def _dropped_on(triangles, rng, spread):
    """The feet fall from above by their own clearance, again and again, until they touch."""
    normals, poses = trimesh.triangles.normals(triangles)[0], []
    for _ in range(30):
        centre = np.array([rng.uniform(-spread, spread), 4, rng.uniform(-spread, spread)])
        for _ in range(60):
            nearest = trimesh.triangles.closest_point(triangles, np.tile(centre, (len(triangles), 1)))
            gaps = np.linalg.norm(centre - nearest, axis=1) - RADIUS
            if gaps.min() < 1e-8:
                break
            centre = centre - UP * gaps.min()
        contact, touched = (centre - nearest[gaps.argmin()]) / RADIUS, normals[gaps < 1e-7]
        faces = [face for face in touched if is_standable(face)]
        if gaps.min() < 1e-8 and is_standable(contact):
            on_a_face = any(face @ contact > 1 - 1e-9 for face in faces)
            kind = "face" if on_a_face else "crest" if len(faces) == len(touched) else "ledge"
            poses.append(Pose(kind, centre - UP * RADIUS, 0.0, faces))
    return poses
