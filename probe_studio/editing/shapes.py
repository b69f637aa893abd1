"""Stairs and arcs from a few numbers."""

import numpy as np

from probe_studio.common.errors import UserError
from probe_studio.editing.posed import tidy
from probe_studio.scene.model import Collider
from probe_studio.scene.vector import Vec2, heading

MOST_PIECES = 10_000


def stairs(foot: Vec2, steps: float, rise: float, run: float, solid: bool) -> Collider:
    """A negative rise goes down, and a negative run to the left."""
    count = _count(steps, "steps")
    if not rise or not run:
        raise UserError("stairs need a rise and a run that are not 0")
    corners = [(run * (half // 2), rise * ((half + 1) // 2)) for half in range(2 * count + 1)]
    if solid and rise > 0:
        corners.append((run * count, 0.0))
    elif solid:
        corners = [*corners[1:], (run * count, rise * (count + 1)), (0.0, rise * (count + 1))]
    return Collider("stairs", tidy(np.array(corners) + foot), closed=solid)


def arc(centre: Vec2, radius: float, start: float, end: float, segments: float, solid: bool) -> Collider:
    """From the angle `start` to `end`, anticlockwise from +x. A full turn is a circle."""
    if radius <= 0 or not 0 < abs(end - start) <= 360:
        raise UserError("an arc needs a radius over 0, and two different angles at most 360° apart")
    angles = np.linspace(start, end, _count(segments, "segments") + 1).tolist()
    points = tidy(np.array([centre + heading(angle) * radius for angle in angles]))
    return Collider("arc", points[:-1] if solid and abs(end - start) == 360 else points, closed=solid)


def _count(value: float, name: str) -> int:
    if value != int(value) or not 1 <= value <= MOST_PIECES:
        raise UserError(f"{name} must be a whole number from 1 to {MOST_PIECES:,}")
    return int(value)
