"""The body gets to the other side of something that should have stopped it."""

from collections.abc import Iterator

import numpy as np

from probe_studio.controllers.step import Setup
from probe_studio.physics.clearance import cast_along
from probe_studio.physics.tolerances import TOUCHING
from probe_studio.runs.cleaning import SUDDEN, frames_lasting
from probe_studio.runs.frames import Channel, has, position_at, steps_of, travels_of
from probe_studio.runs.measure import assumed_slop, radius_for_events
from probe_studio.runs.riding import moved_with, posings
from probe_studio.runs.run import Run
from probe_studio.runs.spans import Flags, delayed
from probe_studio.runs.terrain import beneath, is_floor
from probe_studio.runs.terrain.pinches import pinch_at
from probe_studio.runs.terrain.walls import touch_distance
from probe_studio.scene.model import Collider, Floats, Ints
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
    frames, capsule = run.frames, run.setup.scene.capsule
    lengths, sunk = np.hypot(*travels_of(frames).T), frames["depth"] > 0
    # The middle of a body that is clear at both ends of a short step can have crossed nothing.
    moves = (lengths > TOUCHING) | frames["by_platform"]
    suspects = np.flatnonzero((lengths > capsule.radius) | (moves & (sunk | delayed(sunk, False))))
    if not len(suspects):
        return []
    middles, found = frames["position"] + (0.0, capsule.hull.lift), []
    for index, collider, _, began_inside in _hits_on_path(run, POINT, middles, suspects[suspects > 0]):
        out = index
        while (
            out < len(frames)
            and sunk[out]
            and run.setup_at(out).world.geometry.is_in_solid(middles[out].tolist())
        ):
            out += 1
        around = lengths[max(index - 1, 0) : index + 2].tolist()
        if out < len(frames) and not began_inside and not _is_put_there(run, index, around):
            start, end = (Vec2(*middles[each].tolist()) for each in (index - 1, out))
            start = moved_with(run, collider, start, index - 1, out)
            found += [index] * _is_cut_off(run.setup_at(out), start, end, collider)
    return found


def _hits_on_path(
    run: Run, shape: Shape, path: Floats, indices: Ints
) -> Iterator[tuple[int, Collider, float, bool]]:
    """What a shape meets on its way to each of those frames, the normal's y, and whether it began inside.

    A platform is tested against the shape's path as seen from that platform.
    """
    colliders, frames = run.setup.scene.colliders, run.frames
    for setup, places in posings(run.setup, frames, indices):
        geometry, some = setup.world.geometry, indices[places]
        approaches: list[tuple[int, Floats]] = [(-1, path[some - 1])]
        if geometry.platforms and frames["by_platform"][index := int(some[0])]:
            start, pad = Vec2(*path[index - 1].tolist()), setup.scene.capsule.height
            near = geometry.platforms_near(start - (pad, pad), start + (pad, pad))
            near = [each for each in near if not colliders[each].has_restarted(geometry.time, setup.dt)]
            approaches += [
                (each, np.array([moved_with(run, colliders[each], start, index - 1, index)])) for each in near
            ]
        for platform, starts in approaches:
            moves = (path[some] != starts).any(axis=1)
            met = cast_along(geometry, shape, starts[moves], (path[some] - starts)[moves])
            for place in np.flatnonzero(met.owner >= 0).tolist():
                collider = colliders[met.owner[place]]
                if platform == (met.owner[place] if collider.motion else -1):
                    yield int(some[moves][place]), collider, met.normal[place, 1], met.began_inside[place]


def _is_put_there(run: Run, index: int, lengths: list[float]) -> bool:
    """A game may move its character through a door. No speed leads up to such a step, and none follows."""
    frames = run.frames[index - 1 : index + 1]
    by_velocity = float(np.hypot(*frames["velocity"].T).max()) * run.setup.dt
    usual = max(lengths[0], by_velocity, *lengths[2:])
    return lengths[1] > SUDDEN * usual and not has(frames, Channel.GEOMETRY).all()


def _is_cut_off(setup: Setup, start: Vec2, end: Vec2, met: Collider) -> bool:
    """A body that slides takes a bent path, so no way round by one corner may be open either."""
    geometry, half = setup.world.geometry, (end - start) * 0.5

    def is_closed(first: Vec2, second: Vec2) -> bool:
        step = second - first
        hits = geometry.cast_all(POINT, first, step.unit(), step.length) if step.length else []
        alike = (
            hit.collider for hit in hits if hit.collider is met or not (met.motion or hit.collider.motion)
        )
        return any(not each.one_way for each in alike)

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
    frames, capsule = run.frames, run.setup.scene.capsule
    falls = np.minimum(steps_of(frames)[:, 1], travels_of(frames)[:, 1]) < -TOUCHING
    # A platform may also rise past a body that stays where it is.
    is_uncarried = (
        frames["by_platform"] & delayed(frames["platform"] > 0, False) & (frames["carry"][:, 1] == 0)
    )
    suspects = np.flatnonzero(falls | is_uncarried)
    feet, lift = capsule.parts[0].shape.shrunk(assumed_slop(capsule, frames)), capsule.parts[0].lift
    return [
        index
        for index, top, upward, _ in _hits_on_path(run, feet, frames["position"] + (0.0, lift), suspects)
        if top.one_way and upward > 0 and _sinks_through(run, index, feet, top)
        if not (_may_be_asked_for(run, index) or (top.motion and _is_kept_off(run, index, top)))
    ]


def _is_kept_off(run: Run, index: int, top: Collider) -> bool:
    """A one-way platform may rightly pass a body that was beside it, stands elsewhere, or is held down."""
    before, under = (
        beneath(run.setup_at(each), position_at(run.frames, each)) for each in (index - 1, index)
    )
    touch = touch_distance(run.setup, run.frames[index : index + 1])
    stands = under and under.collider is not top and under.distance <= touch
    was_over = run.frames["gap"][index - 1] <= touch or (before and before.collider is top)
    return bool(stands or not was_over or pinch_at(run, index))


def _sinks_through(run: Run, index: int, feet: Shape, met: Collider) -> bool:
    """Does it go on down, under a top that could bear it? Round its end, it has only slipped off."""
    capsule = run.setup.scene.capsule
    before, depth = position_at(run.frames, index - 1), _THROUGH * radius_for_events(capsule)

    def depth_at(later: int) -> float | None:
        setup, place = run.setup_at(later), position_at(run.frames, later)
        start = moved_with(run, met, before, index - 1, later)
        above = Vec2(place.x, start.y + abs(place.x - start.x))
        top = setup.world.geometry.cast(feet, capsule.at(above).feet, DOWN, max(above.y - place.y, 0.0))
        if top and top.collider.one_way and is_floor(setup, top.normal, top.collider):
            is_slipping = top.normal.y < abs(top.normal.x) and not setup.world.geometry.face_at(top)
            return None if is_slipping else above.y - top.distance - place.y
        return None

    for later in range(index, min(index + frames_lasting(run, _LONGEST_SINKING), len(run.frames))):
        under = depth_at(later)
        if under is None or under > depth:
            return under is not None
    return False


def _may_be_asked_for(run: Run, index: int) -> bool:
    """Many games have a key that drops through a platform. Only a driven run is known not to press it."""
    before = run.frames[max(index - frames_lasting(run, 2 * _STOOD), 0) : index]
    return not has(before, Channel.STEP).all() and before["grounded"].sum() >= frames_lasting(run, _STOOD)
