"""The nearest pose at which a probe needs a stage that is idle at the present one."""

from collections.abc import Iterator

import numpy as np

from probe_studio.physics.dragging import ridden_up
from probe_studio.physics.geometry import Geometry
from probe_studio.physics.resting import rest_near
from probe_studio.physics.sweep import overlapped_by
from probe_studio.physics.tolerances import ROUNDING
from probe_studio.physics.world import World
from probe_studio.probes.catalogue import run_in_scene
from probe_studio.probes.probe import Probe
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Floats, Scene
from probe_studio.scene.vector import Vec2
from probe_studio.tracing.stages import WALL_IDEAS, stages_of

_MOST_TRIED = 24  # Of each kind of pose, nearest first.
_UP_A_WALL = 1.5, 2.5  # Radii along it from its foot. The second clears ground that falls towards it.
_BATCH = 256  # Poses whose fit is tested at once.


def waking_pose(scene: Scene, world: World, probe: Probe, idea: str) -> Vec2 | None:
    """A pose in which the body is grounded is preferred, since there the stage does all of its work."""
    walls, ground = (poses(world.geometry, scene.capsule) for poses in (_against_walls, _on_the_ground))
    skin, ungrounded = (0.0, probe.skin(scene)), None
    for poses in (walls, ground) if idea in WALL_IDEAS else (ground, walls):
        for _, pose in zip(range(_MOST_TRIED), poses, strict=False):
            run = run_in_scene(scene, world, probe, scene.capsule.at(pose + skin))
            if run.error:
                return ungrounded
            if any(stage.key == idea and not stage.is_idle for stage in stages_of(run.steps)):
                if run.ground.grounded:
                    return run.capsule.position
                ungrounded = ungrounded or run.capsule.position
        if ungrounded:
            break
    return ungrounded


def _against_walls(geometry: Geometry, capsule: Capsule) -> Iterator[Vec2]:
    """Poses on the faces that lean too steeply to be stood on, a little above the ground at their feet."""
    lows, highs, normals = _upward_faces(geometry, standable=False)
    lengths = np.hypot(*(highs - lows).T)
    shares = [np.minimum(radii * capsule.radius / lengths, 0.9)[:, None] for radii in _UP_A_WALL]
    points = np.vstack([lows + (highs - lows) * share for share in shares])
    for pose in _touching(geometry, capsule, points, np.tile(normals, (len(shares), 1))):
        yield ridden_up(geometry, capsule.at(pose)) or pose


def _on_the_ground(geometry: Geometry, capsule: Capsule) -> Iterator[Vec2]:
    """Poses at the nearest spot of each face that can be stood on, and at its two ends."""
    lows, highs, normals = _upward_faces(geometry, standable=True)
    edges = highs - lows
    nearest = ((np.array(capsule.position) - lows) * edges).sum(axis=1) / (edges**2).sum(axis=1)
    points = lows + edges * np.clip(nearest, 0.1, 0.9)[:, None]
    for pose in _touching(geometry, capsule, points, normals):
        yield pose
        for side in (-0.8, 0.8):
            if beside := rest_near(geometry, capsule, pose + (side * capsule.radius, 0.0)):
                yield beside


def _upward_faces(geometry: Geometry, *, standable: bool) -> tuple[Floats, Floats, Floats]:
    """Their lower ends, their upper ends and their unit normals."""
    faces = geometry.faces
    normals = faces.normals
    kept = (normals[:, 1] > ROUNDING) & geometry.shown[faces.owners]
    kept &= geometry.can_stand_on(faces.owners, normals) == standable
    a, b, normals = faces.a[kept], faces.b[kept], normals[kept]
    rises = (b[:, 1] >= a[:, 1])[:, None]
    return np.where(rises, a, b), np.where(rises, b, a), normals / np.hypot(*normals.T)[:, None]


def _touching(geometry: Geometry, capsule: Capsule, points: Floats, normals: Floats) -> Iterator[Vec2]:
    """The poses in which the feet touch these points and the body fits, nearest first."""
    (half, radius), lift = capsule.parts[0]
    feet = points + normals * radius + np.sign(normals) * half
    order = np.argsort(np.hypot(*(feet - capsule.feet).T))
    for first in range(0, len(order), _BATCH):
        batch = order[first : first + _BATCH]
        clear = feet[batch] + normals[batch] * (0.01 * capsule.radius)
        for x, y in feet[batch[geometry.fitting(capsule.parts, clear, np.full(len(batch), -1))]].tolist():
            if not overlapped_by(geometry, capsule.at(pose := Vec2(x, y - lift))):
                yield pose
