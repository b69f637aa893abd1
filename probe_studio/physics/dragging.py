"""Where a dragged body goes: with the pointer, until it comes near the ground, a wall or a wedge."""

import math

from probe_studio.physics.faces import Contact
from probe_studio.physics.geometry import Geometry
from probe_studio.physics.resting import rest_near, rest_towards
from probe_studio.physics.support import find_support
from probe_studio.physics.sweep import overlapped_by, sweep_body, touches_of
from probe_studio.physics.tolerances import NOTICEABLE, ROUNDING
from probe_studio.scene.body import Capsule
from probe_studio.scene.vector import Vec2, downhill, tilt

# Radii. A body that is lifted beside a wall goes onto it from this far, and leaves it at twice that.
_CLING = 0.3
_MOST_SLIDES = 8
# A body rides up a leaning wall by this share of the push into it, and by so many radii at most.
_RIDE, _HIGHEST_RIDE = 0.5, 0.6


def dragged_to(geometry: Geometry, capsule: Capsule, target: Vec2, near: float, step: float) -> Vec2 | None:
    """The pose in which a body settles on its way to `target`. None if it touches nothing there.

    It settles on ground that is `near` below. `step` is how closely it is brought up to a wall.
    """
    wanted = capsule.at(target)
    if any(not each.one_way for each in overlapped_by(geometry, wanted)):
        stopped = _stopped_short(geometry, capsule, target, near, step)
        if stopped and (ridden := _up_from_the_foot(geometry, capsule.at(stopped), target, step)):
            return ridden
        # A quick drag leaps into a pit, and must not be caught on the outside of it.
        above = rest_near(geometry, capsule, target)
        wedged = above and _into_wedge(geometry, capsule.at(above), target.y - near)
        return min(filter(None, (stopped, wedged)), key=lambda each: (each - target).length, default=None)
    support = find_support(geometry, wanted)
    if support and support.drop <= near:
        rest = target - (0.0, support.drop)
        return _into_wedge(geometry, capsule.at(rest), target.y - near) or rest
    riding = any(
        _is_wall(each.normal, each.face.collider.stand_angle)
        for each in geometry.contacts(capsule.parts[0].shape, capsule.feet, 10 * NOTICEABLE)
    )
    return _onto_wall(geometry, wanted, _CLING * capsule.radius * (1 + riding))


def _stopped_short(
    geometry: Geometry, capsule: Capsule, target: Vec2, near: float, step: float
) -> Vec2 | None:
    """Where the ground or a wall holds a body that does not fit at `target`."""
    rest = rest_towards(geometry, capsule, target, step)
    if rest and rest.y < target.y - near and rest.x != target.x:  # An upright wall has stopped it.
        held = capsule.at((rest.x, target.y))
        if not overlapped_by(geometry, held):
            return _onto_wall(geometry, held, 2 * _CLING * capsule.radius) or held.position
    return rest and (_into_wedge(geometry, capsule.at(rest), target.y - near) or rest)


def ridden_up(geometry: Geometry, capsule: Capsule) -> Vec2 | None:
    """Where a body that is on a leaning wall, near the ground, would be if it were pushed hard into it."""
    wall = _leaning_wall(geometry, capsule, ROUNDING)
    if wall is None:
        return None
    target = Vec2(capsule.position.x - wall.normal.x * 2 * capsule.height, -math.inf)
    return _up_from_the_foot(geometry, capsule, target, ROUNDING)


def _up_from_the_foot(geometry: Geometry, stopped: Capsule, target: Vec2, step: float) -> Vec2 | None:
    """Pushed along the ground into a leaning wall, a body rides a little way up it, as a character does.

    None unless such a wall has stopped it, near ground at the wall's foot.
    """
    wall, highest = _leaning_wall(geometry, stopped, 2 * step), _HIGHEST_RIDE * stopped.radius
    if wall is None:
        return None
    down = downhill(wall.normal)
    # A sweep passes what it starts against, so the search for the foot begins a little way up the wall.
    above = stopped.position - wall.normal * wall.gap - down * (highest / 2)
    ground = sweep_body(geometry, stopped.at(above), down, 4 * highest / -down.y)[1]
    if ground is None or not ground.collider.can_stand_on(ground.normal):
        return None
    foot = above + down * ground.distance
    push = (foot.x - target.x) * math.copysign(1.0, wall.normal.x)
    lift = max(min(_RIDE * push, highest), target.y - foot.y)
    ridden = stopped.at(foot + down * (lift / down.y))
    fits = push > 0 and not overlapped_by(geometry, ridden) and _leaning_wall(geometry, ridden, ROUNDING)
    return ridden.position if fits else None


def _leaning_wall(geometry: Geometry, capsule: Capsule, within: float) -> Contact | None:
    """A face beside the feet that is too steep to stand on, and yet would stop them falling."""
    for each in geometry.contacts(capsule.parts[0].shape, capsule.feet, within):
        collider, is_flush = each.face.collider, abs(each.normal.cross(each.face.normal)) < ROUNDING
        leans = each.normal.y > ROUNDING and _is_wall(each.normal, collider.stand_angle)
        if leans and is_flush and not collider.one_way:
            return each
    return None


def _is_wall(normal: Vec2, stand_angle: float) -> bool:
    return normal.y >= 0 and tilt(normal) > stand_angle


def _onto_wall(geometry: Geometry, capsule: Capsule, within: float) -> Vec2 | None:
    hits = [(sweep_body(geometry, capsule, Vec2(side, 0.0), within)[1], side) for side in (-1.0, 1.0)]
    shifts = [
        side * hit.distance for hit, side in hits if hit and _is_wall(hit.normal, hit.collider.stand_angle)
    ]
    return capsule.position + (min(shifts, key=abs), 0.0) if shifts else None


def _into_wedge(geometry: Geometry, capsule: Capsule, lowest: float) -> Vec2 | None:
    """Down a wall into the wedge at its foot. None if there is none as high as `lowest`."""
    sliding = capsule
    for _ in range(_MOST_SLIDES):
        walls = [each for each in touches_of(geometry, sliding) if each.normal.y >= 0]
        if any(each.standable for each in walls) or not any(each.normal.y > 0 for each in walls):
            break
        if min(each.normal.x for each in walls) < 0 < max(each.normal.x for each in walls):
            return sliding.position
        direction = downhill(max(walls, key=lambda each: each.normal.y).normal)
        if not direction.y:  # Something level holds it above the feet.
            break
        hit = sweep_body(geometry, sliding, direction, max(sliding.position.y - lowest, 0.0) / -direction.y)[
            1
        ]
        if hit is None:
            break
        sliding = sliding.at(sliding.position + direction * hit.distance)
    return None
