"""The body meets a wall that is not there."""

import numpy as np

from probe_studio.runs.frames import Channel, has, position_at, strides, travels_of
from probe_studio.runs.measure import assumed_slop, radius_for_events
from probe_studio.runs.riding import may_have_brushed, posings
from probe_studio.runs.run import Run
from probe_studio.runs.spans import Flags, spans
from probe_studio.runs.terrain.lips import blocking_lip
from probe_studio.runs.terrain.walls import is_by_one_way_corner, is_obstructed, touch_distance, walls_beside
from probe_studio.scene.model import Floats, Ints
from probe_studio.scene.vector import Vec2

_STOPPED, _WALKING = 0.1, 5.0  # Radii a second, and how many times that.
_LEAST_STOP = 0.15  # Seconds.
_APPROACH = 3  # Frames.


def false_wall_flag(run: Run) -> Flags:
    """The flag tells of a touch anywhere along the move, so a wall within one step bears it out."""
    setup, frames = run.setup, run.frames
    flags: Flags = frames["wall_flag"] & has(frames, Channel.WALL)
    if not flags.any():
        return flags
    flags &= (frames["depth"] <= assumed_slop(setup.scene.capsule, frames)) & ~frames["pushed"]
    flagged, steps = np.flatnonzero(flags), travels_of(frames)
    reaches = (
        touch_distance(setup, frames) + np.hypot(*steps[flagged].T) + np.hypot(*frames["carry"][flagged].T)
    )
    for back in (0.0, 0.5, 1.0):
        places = frames["position"][flagged] - back * steps[flagged]
        walled = _walled(run, flagged, places, (-1, 1), reaches)
        flags[flagged[walled]] = False
        flagged, reaches = flagged[~walled], reaches[~walled]
    # A body that gravity presses over a ledge brushes its side, which is level with it only a frame later.
    later = np.minimum(flagged + 1, len(frames) - 1)
    for side in (-1, 1):
        leaves = ~frames["grounded"][later] & ((steps[later, 0] * side < 0) | (frames["platform"][later] > 0))
        some, further = later[leaves], np.hypot(*steps[later[leaves]].T) + reaches[leaves]
        flags[flagged[leaves][_walled(run, some, frames["position"][some], (side,), further)]] = False
    for index in np.flatnonzero(flags & frames["by_platform"]).tolist():
        carry = Vec2(*frames["carry"][index].tolist()) * bool(frames["grounded"][index])
        flags[index] = not may_have_brushed(setup, frames, index, carry)
    if setup.world.geometry.has_one_way:
        for index, reach in zip(flagged.tolist(), reaches.tolist(), strict=True):
            flags[index] &= not is_by_one_way_corner(run.setup_at(index), position_at(frames, index), reach)
    for first, last in spans(flags & ~has(frames, Channel.STEP)):
        flags[first : last + 1] = not _may_be_another_body(run, first, last)
    for first, last in spans(flags & frames["ignores_walls"]):  # A flag that nothing reads must cost speed.
        speeds = np.abs(frames["velocity"][max(first - 1, 0) : last + 2, 0])
        flags[first : last + 1] = speeds.min() < speeds[0] / 2
    return flags


def _walled(run: Run, indices: Ints, places: Floats, sides: tuple[int, ...], reaches: Floats) -> Flags:
    """`walls_beside`, in the level as each of those frames met it."""
    walled = np.zeros(len(indices), bool)
    for setup, some in posings(run.setup, run.frames, indices):
        for side in sides:
            if len(left := some[~walled[some]]):
                walled[left] = walls_beside(setup, places[left], side, reaches[left])
    return walled


def stopped_by_nothing(run: Run, inside: Flags) -> Flags:
    """The body walks, and then stands with the key held. In a log, another key or body may explain that."""
    setup, frames, radius = run.setup, run.frames, radius_for_events(run.setup.scene.capsule)
    onward, still = strides(frames) * frames["move"], _STOPPED * radius * setup.dt
    pushing = has(frames, Channel.STEP | Channel.MOVE) & (frames["move"] != 0) & frames["grounded"] & ~inside
    if frames["carry"].any():  # A body that is not carried may just keep up with its platform.
        unhindered = np.abs(travels_of(frames)[:, 0] - frames["velocity"][:, 0] * setup.dt) < still
        pushing &= ~(unhindered & (frames["carry"][:, 0] != 0))
    flags = np.zeros(len(frames), bool)
    for first, last in spans(pushing & (np.abs(onward) < still) & ~frames["on_wall"]):
        direction, approach = int(frames["move"][last]), slice(max(first - _APPROACH, 0), first)
        walked = (frames["move"][approach] == direction) & (onward[approach] > _WALKING * still)
        if walked.any() and (last - first) * setup.dt >= _LEAST_STOP:
            reach = touch_distance(setup, frames[first:last]) + radius / 2 + float(onward[approach].max())
            flags[first : last + 1] = not any(
                is_obstructed(run.setup_at(index), position_at(frames, index), direction, reach)
                for index in ((first, last) if frames["by_platform"][last] else (last,))
            )
    return flags


def _may_be_another_body(run: Run, first: int, last: int) -> bool:
    """A log's level lacks the game's enemies, crates and doors, which stop a body where the level cannot."""
    setup, frames = run.setup_at(last), run.frames
    across = np.abs(strides(frames[max(first - 2, 0) : last + 2])[1:])
    if len(across) and across.min() > across.max() / 2:
        return False
    body = setup.scene.capsule.at(position_at(frames, last))
    near = setup.world.geometry.contacts(
        body.parts[0].shape, body.feet, touch_distance(setup, frames[last : last + 1])
    )
    in_one_way = not frames["grounded"][last] and any(each.face.collider.one_way for each in near)
    gap = float(frames["gap"][last])
    return not (in_one_way or any(blocking_lip(setup, body.position, side, gap) for side in (-1, 1)))
