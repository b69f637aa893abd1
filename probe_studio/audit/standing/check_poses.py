"""The poses at which a game's own ground check is judged: at rest, beside each wall, and one in the air."""

import math
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from probe_studio.audit.progress import Progress
from probe_studio.controllers.catalogue import CONTROLLERS
from probe_studio.physics.clearance import are_clear, cast_each
from probe_studio.physics.geometry import Geometry
from probe_studio.physics.rest_poses import RestPoses, find_rest_poses
from probe_studio.physics.tolerances import NOTICEABLE, ROUNDING
from probe_studio.runs.spans import Flags
from probe_studio.scene.body import Capsule
from probe_studio.scene.ground_check import (
    CONTACT_GAP,
)
from probe_studio.scene.model import Floats, Ints, Scene
from probe_studio.scene.shape import POINT, circle
from probe_studio.scene.vector import ANGLE_SLOP, DOWN, Vec2, tilts

RESTING_GAP = 0.75 * CONTACT_GAP  # Box2D keeps a body this far from what it is pressed to.
FIRM = 0.25  # Widths. A body whose middle is further past an edge is on its way off.
STEEPEST, _UPRIGHT = 46.0, 85.0  # Degrees. Between a slope and a wall, a game may want either verdict.
_NEARLY_LEVEL = 5.0  # Degrees.
HIGH = 0.5  # Heights of the body. A player notices a check that reaches this far.


class CheckFault(IntEnum):
    """The first five faults are also the sorts of pose."""

    FLOOR, SLOPE, LEDGE, WALL, AIR, MASK, NONE = range(7)

    @property
    def is_miss(self) -> bool:
        return self not in (CheckFault.WALL, CheckFault.AIR)


class Poses(NamedTuple):
    soles: Floats
    contacts: Floats
    tilts: Floats
    owners: Ints
    stretches: Ints
    sorts: Ints
    firm: Flags  # The others only show how far a fault goes.
    drops: Floats  # Beside a wall, to whatever is beneath.

    def taken(self, which: Ints | Flags) -> "Poses":
        return Poses._make(column[which] for column in self)


def poses_in(
    scene: Scene,
    geometry: Geometry,
    step: float,
    within: tuple[Vec2, Vec2] | None,
    counted: Flags,
    progress: Progress,
) -> Poses:
    """`counted` tells which colliders the check takes for ground."""
    batches, first = [Poses(*np.zeros((2, 0, 2)), *(np.zeros(0, each) for each in "diii?d"))], 0
    for found, done in find_rest_poses(geometry, scene.capsule, step, within):
        progress(done)
        batches.append(_classified(scene, geometry, found._replace(stretches=found.stretches + first)))
        first += int(found.stretches.max(initial=0)) + 1
    poses = _joined(batches)
    if within:
        poses = poses.taken(
            np.flatnonzero(((within[0] <= poses.soles) & (poses.soles <= within[1])).all(axis=1))
        )
    return _joined([poses, _in_the_air(geometry, scene.capsule, poses, counted)])


def _classified(scene: Scene, geometry: Geometry, found: RestPoses) -> Poses:
    body, normals = scene.capsule, found.normals[:, :2]
    angles = tilts(normals)
    contacts, is_tilted = _with_tilted_ledges(geometry, body, found, angles)
    is_level, aside = angles <= ANGLE_SLOP, np.abs(contacts[:, 0] - found.soles[:, 0])
    on_edge = (is_tilted | is_level & (aside > ROUNDING)) if body.is_box else ~found.on_face
    on_wall = found.on_face & (angles >= _UPRIGHT)
    sorts = np.select(
        [on_wall, on_edge, is_level], [CheckFault.WALL, CheckFault.LEDGE, CheckFault.FLOOR], CheckFault.SLOPE
    )
    holds, controller = aside <= FIRM * body.width - NOTICEABLE, CONTROLLERS.get(scene.controller)
    if not body.is_box and controller and controller.is_rigid_body:  # Round feet slip off an edge.
        holds &= angles <= math.degrees(math.atan(controller.settings_in(scene)["friction"]))
    firm = ~on_edge | holds | (scene.strict_ledges & (aside <= body.width / 2 - NOTICEABLE))
    soles, drops = found.soles + normals * (RESTING_GAP * on_wall[:, None]), np.zeros(len(angles))
    below = cast_each(geometry, circle(body.radius / 2), soles[on_wall] + (0.0, body.radius), DOWN)
    drops[on_wall] = np.where(below.owner >= 0, below.distance - body.radius / 2, math.inf)
    kept = (angles <= STEEPEST) & geometry.can_stand_on(found.owners, normals)
    # In a slot that is barely wider than the body, the gap on one side would put it into the other.
    kept[on_wall] = are_clear(geometry, body, soles[on_wall], 0.0)
    if geometry.has_one_way:  # A check that passes through a platform finds that, and not the wall.
        rows = np.flatnonzero(kept & on_wall)
        kept[rows] = [geometry.is_clear(body.parts, each, 0.0) for each in soles[rows].tolist()]
    return Poses(soles, contacts, angles, found.owners, found.stretches, sorts, firm, drops).taken(kept)


def _with_tilted_ledges(
    geometry: Geometry, body: Capsule, found: RestPoses, angles: Floats
) -> tuple[Floats, Flags]:
    """The contacts, and which are now the edge of a ledge that is not quite level.

    A box rests on that by one corner, as it does on a slope, but with its middle over the drop.
    """
    contacts = found.contacts.copy()
    tilted = (angles > ANGLE_SLOP) & (angles <= _NEARLY_LEVEL) & body.is_box
    reach = body.width * math.tan(math.radians(_NEARLY_LEVEL))
    tilted[tilted] = (
        cast_each(geometry, POINT, found.soles[tilted] + (0.0, NOTICEABLE), DOWN, reach).owner < 0
    )
    for row in np.flatnonzero(tilted).tolist():
        if edge := geometry.closest_point(found.soles[row].tolist()):
            contacts[row] = edge.point
    return contacts, tilted


def _in_the_air(geometry: Geometry, body: Capsule, poses: Poses, counted: Flags) -> Poses:
    """A long reach shows over any floor, so one pose will do: the one nearest to the body."""
    lifted = poses.soles + (0.0, HIGH * body.height + NOTICEABLE)
    rows = np.flatnonzero((poses.sorts == CheckFault.FLOOR) & counted[poses.owners])
    rows = rows[are_clear(geometry, body, lifted[rows], -RESTING_GAP)]
    rows = rows[np.argsort(np.hypot(*(poses.soles[rows] - body.position).T))[:1]]
    stretches, sorts = np.full_like(rows, -1), np.full_like(rows, CheckFault.AIR)
    return poses.taken(rows)._replace(soles=lifted[rows], stretches=stretches, sorts=sorts)


def _joined(several: Sequence[Poses]) -> Poses:
    return Poses._make(map(np.concatenate, zip(*several, strict=True)))
