"""The walls, the roof and the ground that touch a body."""

import math

import numpy as np

from probe_studio.controllers.step import Setup
from probe_studio.physics.clearance import cast_along
from probe_studio.runs.frames import Frames
from probe_studio.runs.measure import SLOP, assumed_slop, radius_for_events
from probe_studio.runs.spans import Flags
from probe_studio.runs.terrain import BESIDE, FLUSH, ground_beside, is_floor, is_walkable
from probe_studio.runs.terrain.lips import NEAR, THICKEST_SKIN
from probe_studio.scene.model import Floats
from probe_studio.scene.vector import UP, Vec2, tilt

_STEEP = 46.0  # Degrees. A steeper face may stop a body, even one that can stand on it.


def touch_distance(setup: Setup, frames: Frames) -> float:
    """A body that is this near to the level may be touching it, by its engine's margin or its skin."""
    capsule = setup.scene.capsule
    margin = max(
        NEAR * radius_for_events(capsule), THICKEST_SKIN, 2 * setup.arguments.get("safe_margin", 0.0)
    )
    return float(margin) + assumed_slop(capsule, frames)


def are_touching_ground(setup: Setup, frames: Frames) -> Flags:
    touching: Flags = frames["gap"] <= touch_distance(setup, frames) + np.fmax(frames["skin"], 0.0)
    return touching


def walls_beside(setup: Setup, positions: Floats, direction: int, reaches: Floats | float) -> Flags:
    """At each position, is there something within reach on that side that the body cannot walk on to?

    One-way colliders are left out, and so is a face that its neighbour covers.
    """
    (shape, lift), geometry = setup.scene.capsule.hull, setup.world.geometry
    steps, walled = np.zeros_like(positions), np.zeros(len(positions), bool)
    steps[:, 0] = direction * reaches
    # A cast skips what it starts inside, so a body that is a little sunk needs the smaller shape.
    for shrink in (FLUSH, NEAR * setup.scene.capsule.radius):
        met = cast_along(
            geometry, shape.shrunk(shrink), positions + (0.0, lift), steps + (direction * shrink, 0)
        )
        hits = np.flatnonzero((met.owner >= 0) & ~walled)
        sides = list(zip(met.owner[hits].tolist(), *met.normal[hits].T.tolist(), strict=True))
        walls = {(owner, x, y) for owner, x, y in set(sides) if _is_wall(setup, owner, Vec2(x, y))}
        walled[hits] = [each in walls for each in sides]
        if walled.all():
            break
    return walled


def _is_wall(setup: Setup, owner: int, normal: Vec2) -> bool:
    collider = setup.world.geometry.colliders[owner]
    return not collider.one_way and (tilt(normal) > _STEEP or not is_walkable(setup, normal, collider))


def is_by_one_way_corner(setup: Setup, position: Vec2, reach: float) -> bool:
    """Could the feet meet a one-way collider steeply, at its end or on its slope? A seam is neither."""
    body = setup.scene.capsule.at(position)
    for _, point, normal, face in setup.world.geometry.contacts(body.parts[0].shape, body.feet, reach):
        if face.collider.one_way and face.normal.y > 0 and normal.x:
            across = math.copysign(BESIDE * body.radius, normal.x)
            ground = ground_beside(setup, point, across)
            if (
                ground is None
                or point.y - ground.point.y > abs(across)
                or not is_floor(setup, ground.normal, ground.collider)
            ):
                return True
    return False


def has_roof(setup: Setup, position: Vec2, within: float) -> bool:
    shape, lift = setup.scene.capsule.hull
    shrink = NEAR * setup.scene.capsule.radius
    hits = setup.world.geometry.cast_all(shape.shrunk(shrink), position + (0.0, lift), UP, within + shrink)
    return any(not hit.collider.one_way for hit in hits)


def is_obstructed(setup: Setup, position: Vec2, direction: int, reach: float) -> bool:
    """Is a wall or the corner of a step ahead, or does a roof keep the body from rising with the ground?"""
    (shape, lift), geometry = setup.scene.capsule.hull, setup.world.geometry
    # Box2D's skins stop a head that clears an overhang by less than they are thick.
    lifts = (0.0, THICKEST_SKIN) if setup.controller.is_rigid_body else (0.0,)
    if walls_beside(setup, np.array([position + (0.0, each) for each in lifts]), direction, reach).any():
        return True
    smaller = shape.shrunk(SLOP * setup.scene.capsule.radius)  # A wedged body is pressed a little way in.
    ahead = geometry.cast(smaller, position + (0.0, lift), (direction, 0.0), reach)
    if ahead is None or ahead.collider.one_way:
        return False
    return geometry.face_at(ahead) is None or has_roof(setup, position, NEAR * setup.scene.capsule.radius)
