"""When a planned run has nothing more to show, as a rule that any runner can apply."""

import math
from collections.abc import Iterator

from probe_studio.audit.walking.gait import Gait
from probe_studio.audit.walking.planning import PlannedRun, linger_of
from probe_studio.controllers.step import Setup
from probe_studio.runs.scripts import STOP_INTERVAL, Region, Script, Stall, StopRule
from probe_studio.scene.vector import Vec2

_CRAWL = 0.02  # Of its stride. A body that goes more slowly has stopped.
_TIMES_TRIED = 8
_LONGEST_FLIGHT = 4  # Lingers past the end of a leg, over ground that the next leg walks.


def script_of(planned: PlannedRun, setup: Setup, gait: Gait) -> Script:
    time = planned.time if planned.platform else _clear_time(setup, planned.start)
    if planned.platform and not math.isnan(planned.until):
        beyond = Region(left=planned.until) if planned.direction > 0 else Region(right=planned.until)
        return Script(planned.start, planned.inputs, StopRule(0, (beyond,)), time)
    if planned.platform or len(planned.inputs) == 1:
        return Script(planned.start, planned.inputs, time=time)
    lead = sum(each.frames for each in planned.inputs[:-1])
    return Script(
        planned.start, planned.inputs, StopRule(lead, tuple(_conditions(planned, setup, gait))), time
    )


def _clear_time(setup: Setup, start: Vec2) -> float:
    """The first of a few times at which no platform is in the way of a start on still ground."""
    geometry, body = setup.world.geometry, setup.scene.capsule
    low, high = start - (body.width, 0.0), start + (body.width, body.height)
    near = geometry.platforms_near(low, high)
    cycle = max((each.duration for owner in near if (each := geometry.colliders[owner].motion)), default=0.0)
    times = (
        round(cycle * each / _TIMES_TRIED / setup.dt) * setup.dt for each in range(_TIMES_TRIED * bool(near))
    )
    return next(
        (each for each in times if set(near).isdisjoint(geometry.at(each).faces_near(low, high).owners)), 0.0
    )


def _conditions(planned: PlannedRun, setup: Setup, gait: Gait) -> Iterator[Stall | Region]:
    capsule, linger = setup.scene.capsule, linger_of(setup)
    crawl, walkway, direction = _CRAWL * gait.stride * linger, planned.walkway, planned.direction
    if walkway is None or not planned.is_walk:
        # Against a wall, a jump is over only once it has stopped rising and falling too.
        yield Stall(linger, crawl, _CRAWL * capsule.radius)
        yield Region(grounded=True, frames=2 * STOP_INTERVAL)
        yield Region(top=planned.start.y - 2 * capsule.height)
        return

    def between(near: float, far: float = direction * math.inf) -> Region:
        """The region is empty if `far` comes first in the direction of the walk."""
        return Region(near, far) if direction > 0 else Region(far, near)

    yield Stall(linger, crawl)
    if planned.purpose == "fill-in":
        yield Region(grounded=False)
    until, end = planned.until, walkway.end(direction)
    yield between(until, end)._replace(grounded=True)
    yield between(until + direction * _LONGEST_FLIGHT * linger * gait.stride, end)
    if planned.until_landing:
        yield between(end)._replace(grounded=True)
        return
    past_end = direction * max(direction * end, direction * until + capsule.width)
    yield between(past_end)._replace(grounded=True)
    yield between(end)._replace(top=walkway.at(end).y - capsule.height)
    yield between(end)._replace(frames=2 * linger + 1)
