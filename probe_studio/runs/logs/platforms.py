"""A log on a level whose ground may move. Where the log has a body's pose, the level follows it.

Elsewhere nobody knows where that body was, so the frames that it may have had a part in are not judged.
"""

import math
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from probe_studio.common.caching import memoize_by_identity
from probe_studio.controllers.step import Setup
from probe_studio.physics.moving import range_of
from probe_studio.physics.world import World
from probe_studio.runs.cleaning import frame_durations
from probe_studio.runs.frames import Channel, Frames, has, travels_of
from probe_studio.runs.measure import measure, radius_for_events
from probe_studio.runs.riding import are_on_body, correct_carry
from probe_studio.runs.run import Run
from probe_studio.runs.spans import Flags, delayed, spans
from probe_studio.scene.body import Capsule
from probe_studio.scene.key_fitting import interpolated, needed_keys
from probe_studio.scene.model import Collider, Floats, Scene
from probe_studio.scene.motion import Motion, MotionKey, MovableBody

_TOLERANCE = 0.004  # Radii. No key is further than this from the logged pose.
_BESIDE, _TRAVEL = 0.5, 12.0  # Of the body's size: what is beside it, and how far a platform usually goes.
_SHORTEST_RIDE = 0.25  # Seconds. Far from any platform, a briefer flag with no ground is the game's fault.
_REVISED = 60  # Frames. What a growing log adds may change the verdict on so many before.


class _Body(NamedTuple):
    """Colliders that move as one."""

    movable: MovableBody | None  # A drawn platform has none.
    owners: list[int]
    box: Floats  # Around all that the scene knows them to cover.


def floor_ids(names: Sequence[str], scene: Scene) -> list[int]:
    """A number for each name, and never 0. The game's path may begin above the level's root, or below it."""
    paths = {each.movable.path for each in _bodies_in(scene.colliders) if each.movable}

    def in_scene(name: str) -> str:
        alike = (each for each in paths if f"/{name}".endswith(f"/{each}"))
        return max(alike, key=len, default=name)

    ids = {name: _id_of(in_scene(name)) for name in set(names)}
    return [ids[name] for name in names]


def are_on_movers(frames: Frames, scene: Scene) -> Flags:
    """Does the log name a floor that moves, or that may?"""
    return np.isin(frames["floor"], [*_moving_floors(frames), *_movable_floors(_bodies_in(scene.colliders))])


def logged_run(setup: Setup, frames: Frames, earlier: Run | None = None, known: int = 0) -> Run:
    """The frames are measured in place. The first `known` of them are those of the `earlier` run."""
    bodies, has_floors = _bodies_in(setup.scene.colliders), bool(frames["floor"][-1:].any())
    first = max(known - (_REVISED if bodies else 1), 0)
    new, body, lead = frames[first:], setup.scene.capsule, frames[first : first + (first > 0)].copy()
    new["on_other"] = new["unposed"] = False
    new["channels"] &= ~np.uint16(Channel.LEVEL_TIME | Channel.CARRY)
    run = Run(setup, frames)
    if has_floors:
        run = _with_logged_motions(setup, bodies, frames, first, earlier)
        # A floor may move although the scene lacks it, or does not expect that. Only the motion is judged.
        unknown = np.isin(new["floor"], list(_moving_floors(frames) - _movable_floors(bodies)))
        new["unposed"] |= unknown
        new["channels"][_carry_by_floors(new, body, unknown & new["grounded"])] |= int(Channel.CARRY)
    else:
        for each in bodies:
            new["unposed"] |= _are_at(new, body, each.box, _BESIDE, _BESIDE)
    measure(run.setup, new, platform=int(lead["platform"].sum()))
    for path in {each.movable.path for each in bodies if each.movable} if has_floors else ():
        _carry_by_floors(new, body, (new["floor"] == _id_of(path)) & are_on_body(run.setup.scene, new, path))
    # Where a body has a motion, its whole range has been ruled out already.
    if boxes := [each.box for each in bodies if not setup.scene.colliders[each.owners[0]].motion]:
        new["on_other"] |= _may_be_stopped(new, body, boxes)
        if not has_floors:
            new["on_other"] |= _may_ride(frames, first, body, boxes)
    new[: len(lead)] = lead  # That frame was taken along only so that the next has one before it.
    return run


@memoize_by_identity
def _bodies_in(colliders: tuple[Collider, ...]) -> list[_Body]:
    groups, bodies = defaultdict[MovableBody | int, list[int]](list), []
    for owner, each in enumerate(colliders):
        if each.may_move or each.motion:
            groups[each.may_move or owner].append(owner)
    for owners in groups.values():
        some = [colliders[owner] for owner in owners]
        points = np.vstack([range_of(each).reshape(2, 2) if each.motion else each.points for each in some])
        bodies.append(
            _Body(some[0].may_move, owners, np.concatenate([points.min(axis=0), points.max(axis=0)]))
        )
    return bodies


def _id_of(path: str) -> int:
    return zlib.crc32(path.encode(errors="replace")) or 1


def _movable_floors(bodies: list[_Body]) -> set[int]:
    return {_id_of(each.movable.path) for each in bodies if each.movable}


def _moving_floors(frames: Frames) -> set[int]:
    """A single leap is no motion: it may be a step to a namesake."""
    ids, poses = frames["floor"], frames["floor_pose"]
    moves = (ids[1:] == ids[:-1]) & (np.abs(np.diff(poses, axis=0)) > 0).any(axis=1)
    return set(ids[2:][moves[1:] & moves[:-1]].tolist())


def _are_at(frames: Frames, body: Capsule, boxes: Floats, across: float, up: float) -> Flags:
    """Is the body within so many of its sizes of the box, or of each frame's own?"""
    (xs, ys), size = frames["position"].T, max(body.width, body.height)
    left, bottom, right, top = boxes.T
    sides = body.width / 2 + across * size
    at: Flags = (xs > left - sides) & (xs < right + sides) & (ys < top + up * size)
    at &= ys + body.height > bottom - up * size
    return at


# The log has the pose of what the body stands on.


def _with_logged_motions(
    setup: Setup, bodies: list[_Body], frames: Frames, first: int, earlier: Run | None
) -> Run:
    """Each row of the log is one step of the platforms' time."""
    scene, new, dt = setup.scene, frames[first:], setup.dt
    colliders, numbers = list(scene.colliders), np.arange(first, len(frames), dtype=float)
    new["level_time"], new["channels"] = numbers * dt, new["channels"] | int(Channel.LEVEL_TIME)
    for body, is_logged in zip(bodies, _frames_on(bodies, new), strict=True):
        points = np.vstack([colliders[owner].points for owner in body.owners])
        before = earlier.setup.scene.colliders[body.owners[0]].motion if earlier and earlier.given else None
        keys = [each for each in (before.keys if before else ()) if each.seconds < (first - 0.5) * dt]
        if before and first:
            keys += [before.key_at((first - 0.25) * dt)]
        if body.movable and is_logged.any():
            reach = max(float(np.hypot(*(points - body.movable.origin).T).max()), scene.capsule.radius)
            keys += _keys_of(body.movable, new["floor_pose"], is_logged, numbers, reach, setup, keys[-1:])
        motion = None
        if keys and body.movable:
            motion = Motion(tuple(keys), body.movable.origin, False, body.movable.carries)
        for owner in body.owners:
            if was := colliders[owner].motion:
                motion = motion and replace(motion, collision_layer=was.collision_layer)
            colliders[owner] = colliders[owner].with_settings(motion=motion)
        boxes = _boxes_at(motion, points, new["level_time"]) if motion else body.box
        new["unposed"] |= ~is_logged & _are_at(new, scene.capsule, boxes, _BESIDE, _BESIDE)
    if tuple(colliders) == scene.colliders:
        return Run(setup, frames)
    scene = replace(scene, colliders=tuple(colliders))
    return Run(replace(setup, scene=scene, world=World(scene)), frames, given=setup)


def _frames_on(bodies: list[_Body], frames: Frames) -> Iterator[Flags]:
    """For each body, the frames that have its pose. Of namesakes, it is the one that was saved nearest."""
    for body in bodies:
        is_logged = frames["floor"] == (_id_of(body.movable.path) if body.movable else 0)
        origins = [
            it for each in bodies if (it := each.movable) and body.movable and it.path == body.movable.path
        ]
        for first, last in spans(is_logged) if len(origins) > 1 else ():
            at = frames["floor_pose"][first, :2].tolist()
            is_logged[first : last + 1] = min(origins, key=lambda it: (it.origin - at).length) is body.movable
        yield is_logged & np.isfinite(frames["floor_pose"]).all(axis=1)


def _keys_of(
    body: MovableBody,
    logged: Floats,
    is_logged: Flags,
    numbers: Floats,
    reach: float,
    setup: Setup,
    before: list[MotionKey],
) -> list[MotionKey]:
    """Where the log lacks the body, it waits where it was last seen. `before` has the last key so far."""
    poses = logged[is_logged].astype(float) - (*body.origin, body.degrees)
    turned = np.unwrap([before[0].degrees if before else 0.0, *poses[:, 2]], period=360)[1:]
    poses[:, 2], times = np.radians(turned) * reach, numbers[is_logged]
    for at in reversed(np.flatnonzero(np.diff(times, prepend=numbers[0] - 1) > 2).tolist()):
        # In the frame in which the body lands, the platform must have its true velocity.
        lead = (
            2 * poses[at] - poses[at + 1]
            if at + 1 < len(times) and times[at + 1] == times[at] + 1
            else poses[at]
        )
        held = (
            poses[at - 1]
            if at
            else (*before[0][1:3], math.radians(before[0].degrees) * reach)
            if before
            else lead
        )
        times, poses = np.insert(times, at, times[at] - (2, 1)), np.insert(poses, at, [held, lead], axis=0)
    kept = needed_keys(times, poses, _TOLERANCE * radius_for_events(setup.scene.capsule))
    return [
        MotionKey(time * setup.dt, dx, dy, math.degrees(turn / reach))
        for time, (dx, dy, turn) in zip(times[kept].tolist(), poses[kept].tolist(), strict=True)
    ]


def _boxes_at(motion: Motion, points: Floats, times: Floats) -> Floats:
    assert motion.pivot
    keys = np.array(motion.keys)
    if motion.turns:
        points = np.hypot(*(points - motion.pivot).T).max() * np.array([[-1], [1]]) + motion.pivot
    offsets = interpolated(times, keys[:, 0], keys[:, 1:3])
    return np.hstack([offsets + points.min(axis=0), offsets + points.max(axis=0)])


def _carry_by_floors(frames: Frames, body: Capsule, on: Flags) -> Flags:
    """Sets the carry of those frames from the logged poses. Returns those for which that could be done."""
    ids, poses = frames["floor"], frames["floor_pose"]
    known: Flags = on & (ids == delayed(ids, 0))
    correct_carry(frames, known, poses, delayed(poses, poses[0]), body)
    return known


# The log does not say where a body was.


def _may_be_stopped(frames: Frames, body: Capsule, boxes: list[Floats]) -> Flags:
    """The game reports a wall, where a body that goes straight across or straight up could have come."""
    in_line = np.zeros(len(frames), bool)
    for box in boxes if (at_wall := frames["wall_flag"] & has(frames, Channel.WALL)).any() else ():
        in_line |= _are_at(frames, body, box, _TRAVEL, -0.1) | _are_at(frames, body, box, 0.1, _TRAVEL)
    in_line &= at_wall
    return in_line


def _may_ride(frames: Frames, first: int, body: Capsule, boxes: list[Floats]) -> Flags:
    """The game says that the body stands, and the level has nothing there."""
    frames = frames[(lead := max(first - _REVISED, 0)) :]
    rides, durations = np.zeros(len(frames), bool), frame_durations(frames)
    falls = -np.diff(travels_of(frames)[:, 1] / durations, append=math.nan) / durations
    for begins, last in spans(frames["grounded"] & (frames["unposed"] | ~frames["supported"])):
        some, pull = frames[begins : last + 1], falls[begins:last]
        is_flight = len(pull) > 1 and np.median(pull) > body.height and np.ptp(pull) < np.median(pull) / 4
        is_long = last == len(frames) - 1 or durations[begins : last + 1].sum() >= _SHORTEST_RIDE
        if not is_flight and (
            is_long or any(_are_at(some[:1], body, each, _TRAVEL, _TRAVEL) for each in boxes)
        ):
            rides[begins : last + 1] = True
    return rides[first - lead :]
