"""The ground under a body's feet, and whether it is a floor to that character."""

import math
from dataclasses import replace

import numpy as np

from probe_studio.controllers.step import Setup
from probe_studio.physics.godot.records import ANGLE_ALLOWANCE
from probe_studio.physics.hit import Hit
from probe_studio.physics.tolerances import TOUCHING
from probe_studio.physics.world import World
from probe_studio.runs.frames import position_at
from probe_studio.runs.run import Run
from probe_studio.scene.model import Collider
from probe_studio.scene.shape import POINT
from probe_studio.scene.vector import ANGLE_SLOP, DOWN, ORIGIN, Pair, Vec2, tilt

LIP = 0.1  # Of the body's height. Anything higher is a real step, up or down.
BESIDE = 0.01  # Radii. A ray this far from a corner finds the ground on that side of it.
FLUSH = 100 * TOUCHING  # Two tops that differ by less make a seam, and no lip.
_LEVEL_FLOOR = 500.0  # A floor for trying a character runs this many widths of the body each way.
_MOST_SHRINK = 0.9  # Radii. However deep the feet are sunk, the cast keeps some size.


def floor_limit(setup: Setup, collider: Collider) -> float:
    """The steepest tilt that is ground to this character, in degrees."""
    own = setup.arguments.get("floor_max_angle")
    if own is None:  # A controller that feels its way with rays has the other name for it.
        return min(collider.stand_angle, float(setup.arguments.get("max_slope_angle", math.inf)))
    return float(own) + math.degrees(ANGLE_ALLOWANCE)


def is_floor(setup: Setup, normal: Vec2, collider: Collider) -> bool:
    if collider.one_way and setup.controller.is_rigid_body and not collider.is_in_surface_arc(normal):
        return False
    return normal.y > 0 and tilt(normal) <= floor_limit(setup, collider) + ANGLE_SLOP


def is_walkable(setup: Setup, normal: Vec2, collider: Collider) -> bool:
    return is_floor(setup, normal, collider) and not _exceeds_slope_limit(setup, normal, collider)


def is_over_slope_limit(setup: Setup, hit: Hit) -> bool:
    """Is it on a face that the player's slope limit forbids?"""
    return _exceeds_slope_limit(setup, hit.normal, hit.collider) and bool(setup.world.geometry.face_at(hit))


def limits_slopes(setup: Setup) -> bool:
    return setup.controller.uses_player_settings and setup.scene.player.slope_limiting


def _exceeds_slope_limit(setup: Setup, normal: Vec2, collider: Collider) -> bool:
    return limits_slopes(setup) and tilt(normal) > collider.slope_limit + ANGLE_SLOP


def moved_in_frame(setup: Setup, collider: Collider, point: Pair) -> Vec2:
    """How far the bit of a collider that is now at `point` has come since the frame before."""
    now = setup.world.geometry.time
    return ORIGIN - collider.displacement(point, now, now - setup.dt) if collider.motion else ORIGIN


def are_passing(setup: Setup, one: Collider, other: Collider, point: Pair) -> bool:
    """Does one collider move past the other there? Then they make no seam, no lip and no one floor."""
    return (moved_in_frame(setup, one, point) - moved_in_frame(setup, other, point)).length > FLUSH


def beneath(setup: Setup, position: Vec2, depth: float = 0.0) -> Hit | None:
    """What the feet would drop on, even if they are sunk by `depth`."""
    capsule = setup.scene.capsule.at(position)
    shrink = min(depth + BESIDE * capsule.radius, _MOST_SHRINK * capsule.radius)
    return setup.world.geometry.cast(capsule.parts[0].shape.shrunk(shrink), capsule.feet, DOWN)


def ground_in_frame(run: Run, index: int) -> Hit | None:
    """What the feet would drop on from where that frame ended."""
    return beneath(run.setup_at(index), position_at(run.frames, index), float(run.frames["depth"][index]))


def ground_beside(setup: Setup, point: Vec2, across: float) -> Hit | None:
    """The ground `across` from a point, from a lip's height downwards. None in a wall or over nothing."""
    origin, geometry = point + (across, LIP * setup.scene.capsule.height), setup.world.geometry
    return None if geometry.overlapping(POINT, origin) else geometry.cast(POINT, origin, DOWN)


def on_level_floor(setup: Setup) -> Setup:
    """The same character, with nothing but a long floor at a height of 0."""
    half, depth = _LEVEL_FLOOR * setup.scene.capsule.width, setup.scene.capsule.height
    floor = Collider("floor", np.array([(-half, 0), (-half, -depth), (half, -depth), (half, 0)]), closed=True)
    scene = replace(setup.scene, colliders=(floor,))
    return replace(setup, scene=scene, world=World(scene))
