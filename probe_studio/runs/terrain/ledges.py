"""Whether the ground that a body has passed over runs on, or ends at a ledge, a gap or a step."""

from collections.abc import Sequence
from itertools import pairwise

from probe_studio.controllers.step import Setup
from probe_studio.physics.hit import Hit
from probe_studio.physics.tolerances import TOUCHING
from probe_studio.runs.terrain import BESIDE, FLUSH, LIP, beneath, ground_beside, is_floor
from probe_studio.scene.shape import POINT
from probe_studio.scene.vector import DOWN, UP, Vec2

_SAMPLES = 4  # In a width of the body.
_BENT = 1e-3  # The sine of an angle.


def has_ended(setup: Setup, hits: Sequence[Hit | None], direction: int) -> bool:
    """Is there a ledge, a gap or too steep a descent among the spots that a body has passed over?"""
    capsule, geometry = setup.scene.capsule, setup.world.geometry
    profile: list[Hit] = []
    for place, hit in enumerate(hits, 1):
        if hit is None:
            return True
        profile.append(_flattened_at_corner(setup, hit))
        # The second ray tells a slope from the bevel of a ledge.
        for across in (BESIDE * capsule.radius, capsule.width / 2)[: 1 + (place == len(hits))]:
            origin = hit.point + (direction * across, LIP * capsule.height)
            if geometry.overlapping(POINT, origin):
                break
            ground = geometry.cast(POINT, origin, DOWN)
            if ground is None:
                return True
            descends = ground.normal.x * direction > 0
            if descends and not is_floor(setup, ground.normal, ground.collider):
                return True
            profile.append(ground)
            if not descends:
                break
    return any(_breaks_between(setup, *pair) for pair in pairwise(profile))


def rounds_off(setup: Setup, start: Hit, direction: int, within: float) -> bool:
    """Does the ground curve down from `start` until it is too steep or ends, no further away than `within`?

    A straight stretch that is longer than the body is wide is a slope, and no part of an edge.
    """
    step, ground, straight = setup.scene.capsule.width / _SAMPLES, start, 0
    for _ in range(int(within / step) + 1):
        ahead = ground_beside(setup, ground.point, direction * step)
        if ahead is None:
            return not setup.world.geometry.overlapping(POINT, ground.point + (direction * step, 0.0))
        if ahead.normal.x * direction > 0 and not is_floor(setup, ahead.normal, ahead.collider):
            return True
        if _breaks_between(setup, ground, ahead):
            return True
        bend = (ahead.normal.x - ground.normal.x) * direction
        straight = 0 if bend > _BENT else straight + 1
        if straight >= _SAMPLES or (bend < -_BENT and ground is not start):
            return False
        ground = ahead
    return False


def _breaks_between(setup: Setup, upper: Hit, lower: Hit) -> bool:
    """Is there a step down? The slopes at two spots may account for one, so the way between is halved."""
    capsule, across = setup.scene.capsule, lower.point.x - upper.point.x
    if upper.point.y - lower.point.y < LIP * capsule.height:
        return False
    if _sheer_drop(upper, lower) >= LIP * capsule.height:
        return True
    middle = ground_beside(setup, upper.point, across / 2) if abs(across) > FLUSH else None
    if middle is None:
        return False
    too_steep = middle.normal.x * across > 0 and not is_floor(setup, middle.normal, middle.collider)
    if too_steep and is_floor(setup, upper.normal, upper.collider):
        return True
    return _breaks_between(setup, upper, middle) or _breaks_between(setup, middle, lower)


def is_step_down(setup: Setup, start: Vec2, end: Vec2) -> bool:
    """Is the ground under `end` lower than that under `start`, by more than their slopes account for?"""
    upper, lower = beneath(setup, start), beneath(setup, end)
    if upper is None or lower is None:
        return False
    return _sheer_drop(_flattened_at_corner(setup, upper), _flattened_at_corner(setup, lower)) > FLUSH


def _flattened_at_corner(setup: Setup, hit: Hit) -> Hit:
    return hit if setup.world.geometry.face_at(hit) else hit._replace(normal=UP)


def _sheer_drop(first: Hit, second: Hit) -> float:
    """How much lower the second is than the steeper of their slopes accounts for."""
    slope = max(abs(each.normal.x) / max(each.normal.y, TOUCHING) for each in (first, second))
    return first.point.y - second.point.y - slope * abs(second.point.x - first.point.x)
