"""A quick test of many answers at once, which spares most of them the judge."""

import math

import numpy as np
from numpy.typing import NDArray

from probe_studio.audit.judge import (
    DISTANCE_TOLERANCE,
    NORMAL_TOLERANCE,
)
from probe_studio.audit.standing.answers import (
    DISTANCE,
    GROUNDED,
    NORMAL_X,
)
from probe_studio.physics.clearance import cast_each
from probe_studio.physics.rest_poses import RestPoses
from probe_studio.physics.world import World
from probe_studio.scene.model import Floats
from probe_studio.scene.shape import POINT
from probe_studio.scene.vector import DOWN

_SAME_NORMAL = math.cos(math.radians(NORMAL_TOLERANCE / 2))


def plainly_right(world: World, answers: Floats, poses: RestPoses, drops: Floats) -> NDArray[np.bool_]:
    """Most positions get the answer of a face that they touch, which needs no closer look at the geometry."""
    normals = poses.normals.reshape(-1, 3, 2)
    within = world.geometry.can_stand_on(poses.owners[:, None], normals)
    standable, given = within & (normals[..., 1] > 0), answers[:, None, NORMAL_X:]
    of_a_face = standable[:, 1:] & ((normals[:, 1:] * given).sum(axis=2) > _SAME_NORMAL)
    on_the_ground = standable[:, 0] & ~(np.abs(answers[:, DISTANCE]) > DISTANCE_TOLERANCE / 2)
    on_the_ground &= of_a_face.any(axis=1) | np.isnan(answers[:, NORMAL_X])
    right: NDArray[np.bool_] = np.where(
        answers[:, GROUNDED], on_the_ground, poses.inside_face & ~within[:, 0]
    )
    is_off = np.abs(answers[:, DISTANCE] - drops) > DISTANCE_TOLERANCE
    return np.where(np.isnan(drops), right, (answers[:, GROUNDED] != 0) & ~is_off)


def drops_beneath_walls(world: World, poses: RestPoses, radius: float, reach: float) -> Floats:
    """How far round feet on a leaning wall would drop to the ground beneath the soles. Otherwise NaN."""
    geometry, normals, drops = world.geometry, poses.normals[:, :2], np.full(len(poses.soles), np.nan)
    leans = (normals[:, 1] > 0) & ~geometry.can_stand_on(poses.owners, normals)
    rows = np.flatnonzero(poses.inside_face & leans)
    hits = cast_each(geometry, POINT, poses.soles[rows] + (0.0, radius), DOWN, radius + reach)
    found = np.flatnonzero(hits.owner >= 0)
    found = found[geometry.can_stand_on(hits.owner[found], hits.normal[found])]
    drops[rows[found]] = hits.distance[found] - radius / hits.normal[found, 1]
    return drops
