"""Which platform each frame rides, and how far that moved under it."""

from collections.abc import Iterator

import numpy as np

from probe_studio.controllers.step import Setup
from probe_studio.physics.clearance import RESTING
from probe_studio.runs.frames import Channel, Frames, has, position_at
from probe_studio.runs.spans import Flags
from probe_studio.runs.terrain import is_floor
from probe_studio.scene.model import Ints
from probe_studio.scene.vector import ORIGIN, Vec2


def are_by_platforms(setup: Setup, frames: Frames) -> Flags:
    """Can a platform ever come near the body, or between it and the ground that its gap was measured to?"""
    platforms, capsule = setup.world.geometry.platforms, setup.scene.capsule
    assert platforms
    (xs, ys), margin = frames["position"].T, max(capsule.width, capsule.height)
    lowest = ys - np.nan_to_num(frames["gap"], nan=np.inf) - margin
    near = np.zeros(len(frames), bool)
    sides = capsule.width / 2 + margin
    ranges = platforms.ranges + (-sides, -capsule.height - margin, sides, 0.0)
    for left, bottom, right, top in ranges[(ranges[:, 0] <= xs.max()) & (ranges[:, 2] >= xs.min())].tolist():
        near |= (xs >= left) & (xs <= right) & (ys >= bottom) & (lowest <= top)
    return near


def posings(setup: Setup, frames: Frames, indices: Ints) -> Iterator[tuple[Setup, Ints]]:
    """Groups frames by the level that they met. Each group is given as places in `indices`."""
    near = frames["by_platform"][indices]
    if not near.all():
        yield setup, np.flatnonzero(~near)
    for place in np.flatnonzero(near).tolist():
        yield setup.at(float(frames["level_time"][indices[place]])), np.array([place])


def measure_ride(posed: Setup, frames: Frames, index: int, before: Vec2, under: int, slop: float) -> None:
    """Fills in one frame's `platform`, `carry` and `pushed`. Its feet rest on collider `under`, or on -1."""
    geometry, body, frame = posed.world.geometry, posed.scene.capsule, frames[index]
    position, now = position_at(frames, index), geometry.time
    touch = RESTING + slop + max(0.0, float(frame["skin"]))
    floors = dict[int, Vec2]()
    for met in geometry.faces_touched(body.parts, position, touch):
        part, _, point, normal, *_, owner = met
        collider = geometry.colliders[owner]
        moved = -collider.displacement(point, now, now - posed.dt) if collider.motion else ORIGIN
        if under >= 0 and part == 0 and (owner == under or is_floor(posed, Vec2(*normal), collider)):
            floors[owner] = moved
        elif not collider.one_way and any(moved):
            frame["pushed"] = True
    if under < 0:
        return
    if under not in floors:
        floors[under] = -geometry.colliders[under].displacement(position, now, now - posed.dt)
    # Feet that are on two floors at once ride whichever they kept to.
    walked = posed.dt * float(frame["velocity"][0]) * bool(frame["move"])
    step = position - before - (walked, 0.0)
    owner = min(floors, key=lambda each: ((step - floors[each]).length, not geometry.colliders[each].motion))
    frame["platform"] = owner + 1 if geometry.colliders[owner].motion else 0
    if not has(frame, Channel.CARRY):
        frame["carry"] = floors[owner]


def keep_platforms(frames: Frames, resting: Flags, earlier: int) -> None:
    """A body in the air keeps the platform that it left. `earlier` is that of the frame before these."""
    last_rest = np.maximum.accumulate(np.where(resting, np.arange(len(frames)), -1))
    frames["platform"] = np.where(last_rest >= 0, frames["platform"][last_rest], earlier)
