"""Where in a column a capsule can rest."""

import math

import numpy as np

from probe_studio.physics.faces import AX, BX, ONE_WAY, SOLID
from probe_studio.physics.vertical_queries import highest_touch, lowest_touch
from probe_studio.physics.world import World
from probe_studio.scene.limits import MAX_COORDINATE
from probe_studio.scene.model import Capsule
from probe_studio.scene.vector import Vec2

FIT_SLOP = 1e-7  # Metres. A gap that is this much too small still fits.


def rest_near(world: World, capsule: Capsule, target: Vec2) -> Vec2 | None:
    """The position at `target.x`, nearest to `target.y`, where the capsule fits and cannot move down."""
    x, radius = target.x, capsule.radius
    rows = world._rows_in(x - radius, -math.inf, x + radius, math.inf)
    tops, bottoms = highest_touch(rows, x, radius), lowest_touch(rows, x, radius)
    one_way = rows[:, ONE_WAY] != 0
    blocks = np.isfinite(tops) & ~one_way
    offsets = np.array(capsule.spheres)
    # Each face forbids the soles one range of heights for each sphere.
    lows, highs = (bottoms[blocks, None] - offsets).ravel(), (tops[blocks, None] - offsets).ravel()
    looks_up = (rows[:, AX] > rows[:, BX]) | (rows[:, SOLID] == 0)
    heights = np.concatenate([highs, tops[np.isfinite(tops) & one_way & looks_up] - offsets.min()])

    order = np.argsort(lows)
    blocked_up_to = np.concatenate([[-math.inf], np.maximum.accumulate(highs[order])])
    free = heights[blocked_up_to[np.searchsorted(lows[order], heights - FIT_SLOP)] <= heights + FIT_SLOP]
    free = free[(np.abs(free) < MAX_COORDINATE - radius) & (abs(x) <= MAX_COORDINATE)]
    for height in free[np.argsort(np.abs(free - target.y))].tolist():
        feet = Vec2(x, height + min(capsule.spheres))
        inside_a_solid = world._two_way_overlap(feet)
        # On a one-way collider, the feet rest on its topmost face and on none that lies just under it.
        under_its_top = height not in highs and any(
            each.one_way for each in world.overlap(feet, radius - FIT_SLOP)
        )
        if not inside_a_solid and not under_its_top:
            return Vec2(x, height)
    return None


def rest_towards(world: World, capsule: Capsule, target: Vec2, step: float) -> Vec2 | None:
    """Like `rest_near`, but a wall between the capsule and the target stops it, to within `step`.

    The capsule climbs a wall no higher than the target does, so that it can be held against one.
    """

    within_a_step = max(target.y, capsule.position.y) + capsule.radius

    def on_a_wall(rest: Vec2) -> bool:
        touch = world.closest_point(capsule.at(rest).feet)
        return touch is not None and not touch.collider.can_stand_on(touch.normal)

    def too_high(rest: Vec2 | None) -> bool:
        return rest is not None and rest.y > (target.y if on_a_wall(rest) else within_a_step)

    def rest_at(steps_back: int) -> Vec2 | None:
        return rest_near(world, capsule, Vec2(round(target.x + steps_back * back, 12), target.y))

    plain, gap = rest_near(world, capsule, target), capsule.position.x - target.x
    if not too_high(plain):
        return plain
    back, blocked, free = math.copysign(step, gap), 0, math.ceil((abs(gap) + capsule.radius) / step)
    if too_high(rest_at(free)):
        return plain
    while free - blocked > 1:
        middle = (free + blocked) // 2
        blocked, free = (middle, free) if too_high(rest_at(middle)) else (blocked, middle)
    before, past = rest_at(free), rest_at(blocked)
    at_a_wall = before and past and (on_a_wall(past) or past.y - before.y > max(capsule.radius, 10 * step))
    return before if at_a_wall else plain
