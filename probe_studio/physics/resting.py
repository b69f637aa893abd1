"""Where in a column a capsule can rest."""

import math

import numpy as np

from probe_studio.physics.geometry import Geometry
from probe_studio.physics.tolerances import ROUNDING, TOUCHING
from probe_studio.physics.vertical_queries import highest_touch, lowest_touch
from probe_studio.scene.body import Capsule
from probe_studio.scene.limits import MAX_COORDINATE
from probe_studio.scene.vector import Vec2

FIT_SLOP = TOUCHING  # A gap that is this much too small still fits.


def rest_near(geometry: Geometry, capsule: Capsule, target: Vec2) -> Vec2 | None:
    """The position at `target.x`, nearest to `target.y`, where the capsule fits and cannot move down."""
    x, parts = target.x, capsule.parts
    (feet, lift), width = parts[0], max(shape.extent.x for shape, _ in parts)
    faces = geometry.faces_near((x - width, -math.inf), (x + width, math.inf))
    spans = {
        shape: (lowest_touch(faces, x, shape), highest_touch(faces, x, shape))
        for shape in {part.shape for part in parts}
    }
    # Each face forbids the soles one range of heights for each part.
    lows, highs = np.hstack([np.array(spans[shape])[:, ~faces.one_way] - above for shape, above in parts])
    lows, highs, tops = lows[np.isfinite(highs)], highs[np.isfinite(highs)], spans[feet][1]
    shelves = np.isfinite(tops) & faces.one_way & ((faces.a[:, 0] > faces.b[:, 0]) | ~faces.solid)
    heights = np.concatenate([highs, tops[shelves] - lift])

    order = np.argsort(lows)
    blocked_up_to = np.concatenate([[-math.inf], np.maximum.accumulate(highs[order])])
    free = heights[blocked_up_to[np.searchsorted(lows[order], heights - FIT_SLOP)] <= heights + FIT_SLOP]
    free = free[(np.abs(free) < MAX_COORDINATE - width) & (abs(x) <= MAX_COORDINATE)]
    for height in free[np.argsort(np.abs(free - target.y))].tolist():
        centre = Vec2(x, height + lift)
        # Where a stack has gaps, an upper sphere can be buried whole while the feet are free.
        inside_solid = any(geometry.is_in_solid((x, height + above)) for _, above in parts)
        # On a one-way collider, the feet rest on its topmost face and on none that lies just under it.
        below_top = height not in highs and any(
            each.one_way for each in geometry.overlap(feet.shrunk(FIT_SLOP), centre)
        )
        if not inside_solid and not below_top:
            return Vec2(x, height)
    return None


def rest_towards(geometry: Geometry, capsule: Capsule, target: Vec2, step: float) -> Vec2 | None:
    """Like `rest_near`, but a wall between the capsule and the target stops it, to within `step`.

    The capsule climbs a wall no higher than the target does, so that it can be held against one.
    """

    within_step = max(target.y, capsule.position.y) + capsule.radius

    def on_wall(rest: Vec2) -> bool:
        touches = geometry.contacts(capsule.parts[0].shape, capsule.at(rest).feet, ROUNDING)
        return not any(each.face.collider.can_stand_on(each.normal) for each in touches)

    def too_high(rest: Vec2 | None) -> bool:
        return rest is not None and rest.y > (target.y if on_wall(rest) else within_step)

    def rest_at(steps_back: int) -> Vec2 | None:
        return rest_near(geometry, capsule, Vec2(round(target.x + steps_back * back, 12), target.y))

    plain, gap = rest_near(geometry, capsule, target), capsule.position.x - target.x
    if not too_high(plain):
        return plain
    back, blocked, free = math.copysign(step, gap), 0, math.ceil((abs(gap) + capsule.radius) / step)
    if too_high(rest_at(free)):
        return plain
    while free - blocked > 1:
        middle = (free + blocked) // 2
        blocked, free = (middle, free) if too_high(rest_at(middle)) else (blocked, middle)
    before, past = rest_at(free), rest_at(blocked)
    at_wall = before and past and (on_wall(past) or past.y - before.y > max(capsule.radius, 10 * step))
    return before if at_wall else plain
