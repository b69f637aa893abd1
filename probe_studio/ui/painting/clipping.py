"""Cutting screen geometry down to the view. At a zoom of millions, Qt overflows or crawls without it."""

import math

import numpy as np
from numpy.typing import NDArray

from probe_studio.scene.model import Floats
from probe_studio.scene.vector import Vec2

Line = tuple[float, float, float, float]

MARGIN = 16  # Pixels, so that no cut end shows.
_NEAR = 150
_FEW = 32  # Lines. So few are quicker without numpy.


def clipped_line(line: Line, width: float, height: float) -> Line | None:
    x, y, end_x, end_y = line
    if 0 <= x <= width and 0 <= end_x <= width and 0 <= y <= height and 0 <= end_y <= height:
        return line
    across, down, enter, leave = end_x - x, end_y - y, 0.0, 1.0
    for start, step, size in ((x, across, width), (y, down, height)):
        low, high = -MARGIN - start, size + MARGIN - start
        if step:
            near, far = (low, high) if step > 0 else (high, low)
            enter, leave = max(enter, near / step), min(leave, far / step)
        elif low > 0 or high < 0:
            return None
    return (
        (x + across * enter, y + down * enter, x + across * leave, y + down * leave)
        if enter <= leave
        else None
    )


def clipped_lines(lines: Floats, width: float, height: float) -> tuple[Floats, NDArray[np.bool_]]:
    """Rows of (x1, y1, x2, y2), cut to the view, and which of the given rows they are."""
    if len(lines) <= _FEW:
        cut = [clipped_line(line, width, height) for line in lines.tolist()]
        return np.array([line for line in cut if line]).reshape(-1, 4), np.array(list(map(bool, cut)), bool)
    start, step = lines[:, :2], lines[:, 2:] - lines[:, :2]
    safe = np.where(step == 0, 1e-12, step)
    low, high = (-MARGIN - start) / safe, (np.array([width, height]) + MARGIN - start) / safe
    near, far = np.minimum(low, high).T, np.maximum(low, high).T
    enter, leave = np.maximum(np.maximum(*near), 0.0)[:, None], np.minimum(np.minimum(*far), 1.0)[:, None]
    kept = (enter <= leave)[:, 0]
    return np.hstack([start + step * enter, start + step * leave])[kept], kept


def clipped_polygon(points: Floats, width: float, height: float) -> Floats:
    """Sutherland and Hodgman's method, one side of the view at a time."""
    if is_near_view(points, width, height):
        return points
    for axis, sign, limit in (
        (0, 1, -MARGIN),
        (1, 1, -MARGIN),
        (0, -1, width + MARGIN),
        (1, -1, height + MARGIN),
    ):
        depth = sign * (points[:, axis] - limit)
        if (depth >= 0).all():
            continue
        following, next_depth = np.roll(points, -1, axis=0), np.roll(depth, -1)
        crosses = (depth >= 0) != (next_depth >= 0)
        along = depth / np.where(crosses, depth - next_depth, 1.0)
        both = np.stack([points, points + (following - points) * along[:, None]], axis=1)
        points = both[np.column_stack([depth >= 0, crosses])]
    return points


def visible_arc(centre: Vec2, radius: float, width: float, height: float) -> Floats:
    """The stretch of a huge circle that passes the view, as points."""
    towards = Vec2(width / 2, height / 2) - centre
    spread = min(math.hypot(width, height) / radius, math.pi)
    angles = math.atan2(towards.y, towards.x) + np.linspace(-spread, spread, 25)
    arc: Floats = np.column_stack([np.cos(angles), np.sin(angles)]) * radius + centre
    return arc


def is_near_view(points: Floats, width: float, height: float) -> bool:
    """Are the points all in view, or so near it that Qt's own clipping copes?"""
    return not points.size or (points.min() > -_NEAR and points.max() < max(width, height) + _NEAR)
