"""A motion as the editor shows it: a list of stops, each with the time to get there and a pause.

An edit that cannot be made raises UserError, saying why.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from probe_studio.common.errors import UserError
from probe_studio.editing.posed import TIDY_DECIMALS, tidy
from probe_studio.editing.selection import Selection, of_colliders
from probe_studio.editing.transforms import tidy_point, with_colliders, with_settings
from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.scene.key_fitting import distances, interpolated
from probe_studio.scene.model import Collider, Floats, Scene
from probe_studio.scene.motion import Motion, MotionKey, Pose
from probe_studio.scene.vector import ORIGIN, Vec2

MOST_STOPS = 12  # A motion with more, such as a recorded one, is shown as a bare path.
SHORTEST_TRAVEL = 0.01  # Seconds.
_FEW_STOPS = 5
_USUAL_TRAVEL = 2.0
_ARC_STEP, _MOST_ARC_POINTS = 5.0, 720  # Degrees, and points along a whole path.


class Stop(NamedTuple):
    offset: Vec2
    degrees: float = 0.0
    travel: float = 0.0  # Seconds from the stop before.
    wait: float = 0.0

    @property
    def placing(self) -> tuple[Vec2, float]:
        return self.offset, self.degrees


def stops_of(motion: Motion) -> list[Stop]:
    """Keys in a row that are alike make one stop with a pause."""
    groups = [list(keys) for _, keys in groupby(motion.keys, lambda key: key[1:])]
    if len(groups) == 1:  # Someone is halfway through typing a turn on the spot, and still needs its stops.
        groups = [[key] for key in motion.keys]
    stops, left = list[Stop](), 0.0
    for first, *others in groups:
        arrived, before, left = first.seconds if stops else 0.0, left, (others or [first])[-1].seconds
        times = round(arrived - before, TIDY_DECIMALS), round(left - arrived, TIDY_DECIMALS)
        stops.append(Stop(Vec2(first.dx, first.dy), first.degrees, *times))
    return stops


def editable_stops(collider: Collider) -> list[Stop]:
    """A still collider has none, and nor has one with too many for handles."""
    stops = stops_of(collider.motion) if collider.motion else []
    return stops if len(stops) <= MOST_STOPS else []


def detailed(stops: Sequence[Stop], chosen: int | None) -> list[int]:
    """The stops that are drawn with their outlines and times. Those of a long path would hide each other."""
    return [number for number in range(len(stops)) if len(stops) <= _FEW_STOPS or number == chosen]


def places_of(stops: Sequence[Stop]) -> list[int]:
    """For each stop, the number of its place, from 1. A platform may come to one place several times."""
    placings = list(dict.fromkeys(each.placing for each in stops))
    if len(placings) == 1:
        return [*range(1, len(stops)), 1 if len(stops) > 2 else len(stops)]
    return [placings.index(each.placing) + 1 for each in stops]


def comes_back(stops: Sequence[Stop]) -> bool:
    return len(stops) > 1 and places_of(stops)[-1] == 1


def pose_of(collider: Collider, stop: Stop) -> Pose:
    return Motion((MotionKey(0.0, *stop.offset, stop.degrees),)).pose_at(0.0, collider.pivot)


def track_of(collider: Collider) -> tuple[Floats, Floats]:
    """Times through one cycle, and where the collider's middle is at each."""
    assert collider.motion
    keys, arm = np.array(collider.motion.keys), complex(*collider.middle - collider.pivot)
    times = keys[:, 0]
    if arm and collider.motion.turns:
        count = min(int(np.abs(np.diff(keys[:, 3])).sum() / _ARC_STEP), _MOST_ARC_POINTS)
        times = np.union1d(times, np.linspace(times[0], times[-1], count))
    dx, dy, degrees = interpolated(times, keys[:, 0], keys[:, 1:]).T
    track = arm * np.exp(1j * np.radians(degrees)) + dx + 1j * dy + complex(*collider.pivot)
    return times, np.column_stack([track.real, track.imag])


def made_to_move(scene: Scene, selection: Selection, offset: Vec2) -> tuple[Scene, Selection]:
    """The colliders go there and back. The far stop of a single one is selected, ready to be dragged."""
    stops = Stop(ORIGIN), Stop(offset, travel=_USUAL_TRAVEL), Stop(ORIGIN, travel=_USUAL_TRAVEL)
    chosen = Selection(selection.colliders, stop=1 if len(selection.colliders) == 1 else None)
    return with_settings(scene, selection.colliders, motion=Motion(_keys_of(stops))), chosen


def made_still(scene: Scene, selection: Selection) -> tuple[Scene, Selection]:
    """The colliders stay where they are at time 0."""
    moving = {index: each for index in selection.colliders if (each := scene.colliders[index]).motion}
    still = {index: replace(each, points=_at_start(each), motion=None) for index, each in moving.items()}
    return with_colliders(scene, still), of_colliders(selection.colliders)


def with_motion(scene: Scene, index: int, **fields: Any) -> Scene:
    motion = scene.colliders[index].motion
    assert motion
    return with_settings(scene, [index], motion=replace(motion, **fields))


def with_stop_placed(scene: Scene, index: int, number: int, **placing: Any) -> Scene:
    """Sets a stop's `offset` or `degrees`, for every visit to its place."""

    def placed(stops: list[Stop]) -> list[Stop]:
        places = places_of(stops)
        return [
            stop._replace(**placing) if place == places[number] else stop
            for stop, place in zip(stops, places, strict=True)
        ]

    return _with_stops(scene, index, placed)


def with_stop_timed(scene: Scene, index: int, number: int, **times: Any) -> Scene:
    """Sets a stop's `travel` or `wait`. The stops after it come that much later or sooner."""
    if times.get("travel", 1.0) <= 0:
        raise UserError("the time to get there must be more than 0")
    if times.get("wait", 0.0) < 0:
        raise UserError("a pause cannot be less than 0")
    return _with_stops(
        scene, index, lambda stops: [*stops[:number], stops[number]._replace(**times), *stops[number + 1 :]]
    )


def with_stop_at(scene: Scene, index: int, time: float) -> tuple[Scene, Selection]:
    """Adds a stop where the collider is at that time, which must be on its way between two."""
    motion = scene.colliders[index].motion
    assert motion
    if len(stops_of(motion)) >= MOST_STOPS:
        raise UserError(f"a path can have {MOST_STOPS} stops")
    key = MotionKey(*tidy(np.array(motion.key_at(time))).tolist())
    if any(each.seconds == key.seconds for each in motion.keys):
        raise UserError("there is a stop there already")
    changed = replace(motion, keys=tuple(sorted([*motion.keys, key])))
    placings = [each.placing for each in stops_of(changed)]
    chosen = Selection(frozenset([index]), stop=placings.index((Vec2(key.dx, key.dy), key.degrees)))
    return with_settings(scene, [index], motion=changed), chosen


def with_another_stop(scene: Scene, index: int) -> tuple[Scene, Selection]:
    """Adds a stop halfway along the last leg."""
    stops = editable_stops(scene.colliders[index])
    if len(stops) < 2:
        width = float(np.ptp(scene.colliders[index].points, axis=0).max())
        added = Stop(tidy_point(stops[0].offset + (width, 0.0)), stops[0].degrees, _USUAL_TRAVEL)
        return _with_stops(scene, index, lambda _: [*stops, added]), Selection(frozenset([index]), stop=1)
    arrival = sum(each.travel + each.wait for each in stops) - stops[-1].wait
    return with_stop_at(scene, index, arrival - stops[-1].travel / 2)


def without_stop(scene: Scene, index: int, number: int) -> tuple[Scene, Selection]:
    """Removes every visit to a stop's place. A collider that is left with nowhere to go is made still."""
    stops, chosen = editable_stops(scene.colliders[index]), of_colliders([index])
    places, kept, skipped = places_of(stops), list[Stop](), 0.0
    for stop, place in zip(stops, places, strict=True):
        if place == places[number]:
            skipped += stop.travel
        elif not kept or kept[-1].placing != stop.placing:
            kept.append(stop._replace(travel=stop.travel + skipped))
            skipped = 0.0
        else:
            skipped = 0.0
    if len(kept) < 2:
        return made_still(_with_stops(scene, index, lambda _: kept) if kept else scene, chosen)
    return with_return(_with_stops(scene, index, lambda _: kept), index, comes_back(stops)), chosen


def with_return(scene: Scene, index: int, returns: bool) -> Scene:
    """With or without a last leg that goes back to the first stop."""

    def changed(stops: list[Stop]) -> list[Stop]:
        if returns == comes_back(stops):
            return stops
        if returns and len(stops) >= MOST_STOPS:
            raise UserError(f"a path can have {MOST_STOPS} stops")
        travel = stops[-1].travel or _USUAL_TRAVEL
        return [*stops, stops[0]._replace(travel=travel, wait=0.0)] if returns else stops[:-1]

    return _with_stops(scene, index, changed)


def with_duration(scene: Scene, index: int, seconds: float) -> Scene:
    """The same motion, faster or slower."""
    motion = scene.colliders[index].motion
    assert motion
    if seconds <= 0 or not motion.duration:
        raise UserError("it must be more than 0" if motion.duration else "add a stop first")
    scale = seconds / motion.duration
    keys = (key._replace(seconds=round(key.seconds * scale, TIDY_DECIMALS)) for key in motion.keys)
    return with_motion(scene, index, keys=tuple(keys))


def simplified(collider: Collider) -> tuple[tuple[MotionKey, ...], float]:
    """Few enough of its keys to edit, and the furthest that any of its points then strays, in metres.

    The key that is missed by most is added again and again, as in Douglas and Peucker's method.
    """
    assert collider.motion
    keys = np.array(collider.motion.keys)
    per_degree = np.radians(np.hypot(*(collider.points - collider.pivot).T).max())
    times, poses, kept = keys[:, 0], keys[:, 1:] * (1.0, 1.0, per_degree), sorted({0, len(keys) - 1})
    while True:
        misses = distances(poses - interpolated(times, times[kept], poses[kept]))
        if misses.max() <= NOTICEABLE or len(kept) == MOST_STOPS:
            return tuple(MotionKey(*each) for each in tidy(keys[kept]).tolist()), float(misses.max())
        kept = sorted([*kept, int(misses.argmax())])


def _at_start(collider: Collider) -> Floats:
    return collider.points if collider.pose_at(0.0) == Pose() else tidy(collider.points_at(0.0))


def _with_stops(scene: Scene, index: int, change: Callable[[list[Stop]], list[Stop]]) -> Scene:
    stops = editable_stops(scene.colliders[index])
    changed = change(stops)
    return scene if changed == stops else with_motion(scene, index, keys=_keys_of(changed))


def _keys_of(stops: Sequence[Stop]) -> tuple[MotionKey, ...]:
    keys, time = list[MotionKey](), 0.0
    for offset, degrees, travel, wait in stops:
        for seconds in (travel if keys else 0.0, *[wait] * (wait > 0)):
            time = round(time + seconds, TIDY_DECIMALS)
            keys.append(MotionKey(time, *offset, degrees))
    return tuple(keys)
