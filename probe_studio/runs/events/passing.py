"""The body gets to the other side of something that should have stopped it."""

import numpy as np

from probe_studio.controllers.step import Setup
from probe_studio.physics.clearance import cast_along
from probe_studio.physics.tolerances import TOUCHING
from probe_studio.runs.cleaning import SUDDEN, frames_lasting
from probe_studio.runs.frames import Channel, has, position_at, steps_of
from probe_studio.runs.measure import assumed_slop, radius_for_events
from probe_studio.runs.run import Run
from probe_studio.runs.spans import Flags, delayed
from probe_studio.runs.terrain import is_floor
from probe_studio.scene.shape import POINT, Shape
from probe_studio.scene.vector import DOWN, Vec2

_THROUGH = 0.5  # Radii. Feet that are this far under a one-way top have fallen through it.
_STOOD = 0.1  # Seconds. A player needs longer than this to land and then ask to drop.
_LONGEST_SINKING = 1.0  # Seconds.


def passing_through(run: Run) -> Flags:
    flags = np.zeros(len(run.frames), bool)
    flags[_through_solids(run)] = True
    if run.setup.world.geometry.has_one_way:
        flags[_through_one_way_tops(run)] = True
    return flags


def _through_solids(run: Run) -> list[int]:
    """The frames in which the middle of the body comes out on the far side of a solid."""
    setup, frames, capsule = run.setup, run.frames, run.setup.scene.capsule
    steps, sunk = steps_of(frames), frames["depth"] > 0
    lengths = np.hypot(*steps.T)
    # The middle of a body that is clear at both ends of a short step can have crossed nothing.
    suspects = np.flatnonzero(
        (lengths > capsule.radius) | ((lengths > TOUCHING) & (sunk | delayed(sunk, False)))
    )
    if not len(suspects):
        return []
    geometry, middles = setup.world.geometry, frames["position"] + (0.0, capsule.hull.lift)
    met = cast_along(geometry, POINT, middles[suspects - 1], steps[suspects])
    found = []
    for index in suspects[(met.owner >= 0) & ~met.began_inside].tolist():
        out = index
        while out < len(frames) and sunk[out] and geometry.is_in_solid(middles[out].tolist()):
            out += 1
        if out < len(frames) and not _is_put_there(
            run, index, lengths[max(index - 1, 0) : index + 2].tolist()
        ):
            start, end = (Vec2(*middles[each].tolist()) for each in (index - 1, out))
            found += [index] * _is_cut_off(setup, start, end)
    return found


def _is_put_there(run: Run, index: int, lengths: list[float]) -> bool:
    """A game may move its character through a door. No speed leads up to such a step, and none follows."""
    frames = run.frames[index - 1 : index + 1]
    by_velocity = float(np.hypot(*frames["velocity"].T).max()) * run.setup.dt
    usual = max(lengths[0], by_velocity, *lengths[2:])
    return lengths[1] > SUDDEN * usual and not has(frames, Channel.GEOMETRY).all()


def _is_cut_off(setup: Setup, start: Vec2, end: Vec2) -> bool:
    """A body that slides takes a bent path, so no way round by one corner may be open either."""
    geometry, half = setup.world.geometry, (end - start) * 0.5

    def is_closed(first: Vec2, second: Vec2) -> bool:
        step = second - first
        hits = geometry.cast_all(POINT, first, step.unit(), step.length) if step.length else []
        return any(not hit.collider.one_way for hit in hits)

    aside = Vec2(-half.y, half.x)
    bends = (
        start + half,
        Vec2(start.x, end.y),
        Vec2(end.x, start.y),
        start + half + aside,
        start + half - aside,
    )
    return all(is_closed(start, bend) or is_closed(bend, end) for bend in bends)


def _through_one_way_tops(run: Run) -> list[int]:
    setup, frames, capsule = run.setup, run.frames, run.setup.scene.capsule
    geometry, steps, slop = setup.world.geometry, steps_of(frames), assumed_slop(capsule, frames)
    suspects = np.flatnonzero(steps[:, 1] < -TOUCHING)
    feet, lift = capsule.parts[0].shape.shrunk(slop), capsule.parts[0].lift
    met = cast_along(geometry, feet, frames["position"][suspects - 1] + (0.0, lift), steps[suspects])
    on_top = (met.owner >= 0) & (geometry.one_way[met.owner] > 0) & (met.normal[:, 1] > 0)
    return [
        index
        for index in suspects[on_top].tolist()
        if _sinks_through(run, index, feet) and not _may_be_asked_for(run, index)
    ]


def _sinks_through(run: Run, index: int, feet: Shape) -> bool:
    """Does it go on down, under a top that could bear it? Round its end, it has only slipped off."""
    setup, capsule = run.setup, run.setup.scene.capsule
    start, depth = position_at(run.frames, index - 1), _THROUGH * radius_for_events(capsule)

    def depth_at(place: Vec2) -> float | None:
        above = Vec2(place.x, start.y + abs(place.x - start.x))
        top = setup.world.geometry.cast(feet, capsule.at(above).feet, DOWN, max(above.y - place.y, 0.0))
        if top and top.collider.one_way and is_floor(setup, top.normal, top.collider):
            is_slipping = top.normal.y < abs(top.normal.x) and not setup.world.geometry.face_at(top)
            return None if is_slipping else above.y - top.distance - place.y
        return None

    for later in range(index, min(index + frames_lasting(run, _LONGEST_SINKING), len(run.frames))):
        under = depth_at(position_at(run.frames, later))
        if under is None or under > depth:
            return under is not None
    return False


def _may_be_asked_for(run: Run, index: int) -> bool:
    """Many games have a key that drops through a platform. Only a driven run is known not to press it."""
    before = run.frames[max(index - frames_lasting(run, 2 * _STOOD), 0) : index]
    return not has(before, Channel.STEP).all() and before["grounded"].sum() >= frames_lasting(run, _STOOD)
