"""Between a collider's own points, and where its motion shows them at some time."""

from dataclasses import replace

import numpy as np

from probe_studio.scene.model import Collider, Floats
from probe_studio.scene.vector import Vec2

TIDY_DECIMALS = 12


def tidy(points: Floats) -> Floats:
    """The points without the noise of arithmetic: 0.1 + 0.2 is saved as 0.3."""
    return np.round(points, TIDY_DECIMALS) + 0.0


def shown_vertex(collider: Collider, index: int, time: float) -> Vec2:
    vertex = collider.vertex(index)
    return Vec2(*tidy(np.array(collider.pose_at(time).apply(vertex))).tolist()) if collider.motion else vertex


def own_points(collider: Collider, shown: Floats, time: float) -> Floats:
    """The points that the collider's motion takes to `shown` at that time."""
    return tidy(collider.pose_at(time).inverse.apply_to_all(shown)) if collider.motion else shown


def with_pivot_fixed(collider: Collider) -> Collider:
    """A collider that turns about its middle would turn about another point once it was reshaped."""
    motion = collider.motion
    if motion and motion.turns and motion.pivot is None:
        return replace(collider, motion=replace(motion, pivot=collider.pivot))
    return collider
