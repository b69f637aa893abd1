"""A game's moving platforms: their motion as it was recorded, and whether a run kept to that."""

import base64
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from probe_studio.runs.spans import Flags
from probe_studio.scene.key_fitting import cycle_of, distances, interpolated, needed_keys
from probe_studio.scene.model import Floats
from probe_studio.scene.motion import Motion, MotionKey
from probe_studio.scene.units import Units
from probe_studio.scene.vector import Vec2

_TOLERANCE = 0.05  # Pixels. Keys keep this near to what was recorded, or twice as far if cycles differ.
_OFF_TRACK = 0.25  # Pixels. A platform that is further than this from its recorded pose has left its track.
_AT_REST = 1 / 3  # Of the watch. A body that ends it by standing still for so long has stopped for good.


class Platform(NamedTuple):
    """A platform is in the game's pixels and frames, with y down. Poses are those of `key_fitting`."""

    key: str  # Its node's path, with a number if nodes share that.
    home: tuple[float, float, float]  # Its origin and its angle, when its shapes were read.
    box: tuple[float, float, float, float]  # Around those shapes: left, top, right and bottom.
    layers: int  # The bits of its collision layers.
    rows: tuple[tuple[float, ...], ...] = ()  # For each key, its frame and its pose.
    repeats: bool = False
    carries: bool = True
    goes_on: bool = False  # It was still moving, with no cycle, when the watch ended.

    @property
    def radius(self) -> float:
        reach = np.abs(np.reshape(self.box, (2, 2)) - self.home[:2]).max(axis=0)
        return max(float(np.hypot(*reach)), 1.0)

    def poses_from(self, reported: Floats) -> Floats:
        """`reported` has the body's origin and its angle in each frame."""
        poses: Floats = reported - self.home
        poses[:, 2] = ((poses[:, 2] + math.pi) % math.tau - math.pi) * self.radius
        return poses

    def poses_at(self, frames: Floats) -> Floats:
        rows = np.array(self.rows)
        return interpolated(frames % rows[-1, 0] if self.repeats else frames, rows[:, 0], rows[:, 1:])

    def boxes_at(self, poses: Floats) -> Floats:
        left, top, right, bottom = self.box
        origin = complex(*self.home[:2])
        corners = np.array([complex(x, y) for x in (left, right) for y in (top, bottom)]) - origin
        turned = (
            corners * np.exp(1j * poses[:, 2:] / self.radius) + origin + poses[:, :1] + 1j * poses[:, 1:2]
        )
        sides = turned.real, turned.imag
        return np.column_stack([*(each.min(axis=1) for each in sides), *(each.max(axis=1) for each in sides)])

    def motion(self, units: Units, rate: float) -> Motion:
        keys = tuple(
            MotionKey(
                frame / rate,
                round(dx / units.pixels_per_metre, 7) + 0.0,
                round(dy / units.y_scale, 7) + 0.0,
                round(-math.degrees(turn / self.radius), 4) + 0.0,
            )
            for frame, dx, dy, turn in self.rows
        )
        pivot = units.world_from_game(Vec2(*self.home[:2])) if any(each.degrees for each in keys) else None
        return Motion(keys, pivot, self.repeats, self.carries, self.layers)


class Movers(NamedTuple):
    platforms: tuple[Platform, ...]
    left_out: dict[str, str]  # By a body's key, why.


def reported_poses(encoded: str, count: int) -> Floats:
    """What platforms.gd recorded of so many platforms, by platform and then by frame, from frame -1."""
    return np.frombuffer(base64.b64decode(encoded), "<f4").reshape(-1, count, 3).swapaxes(0, 1).astype(float)


def fitted(platform: Platform, reported: Floats, velocities: Floats, rate: float) -> Platform | str:
    """The platform with its keys, or else why it cannot have any."""
    if len(reported) < 2:
        return "it moves, and the level ends before that can be recorded"
    if np.isnan(reported).any():
        return "it moves, and also goes, switches off or changes its size"
    poses = platform.poses_from(reported)
    poses[:, 2] = np.unwrap(poses[:, 2], period=math.tau * platform.radius)
    steps = np.diff(poses, axis=0)
    moving = distances(steps) > _TOLERANCE / 100
    if not moving.any():
        return "it moves in some starts of the game, and not in others"
    given = velocities[1:][moving] * (1.0, 1.0, platform.radius) / rate
    carries = bool(given.any())
    if carries and np.median(distances(given - steps[moving]) / distances(steps[moving])) > 0.1:
        return "it moves, and its surface has another velocity than it has"
    frames = np.arange(len(poses), dtype=float)
    has_stopped = not moving[-round(_AT_REST * len(moving)) :].any()
    if not (cycle := cycle_of(poses, platform.radius, _TOLERANCE)):
        last = np.flatnonzero(moving)[-1] + 2 if has_stopped else len(poses)
        keys = needed_keys(frames[:last], poses[:last], _TOLERANCE)
    rows = np.column_stack(cycle or (frames[keys], poses[keys]))
    return platform._replace(
        rows=tuple(map(tuple, rows.tolist())),
        repeats=bool(cycle),
        carries=carries,
        goes_on=not (cycle or has_stopped),
    )


def are_near_off_track(platforms: Sequence[Platform], every: Floats, first: int, around: Floats) -> Flags:
    """For each frame from `first` on, is its box at a platform that is off its track, or at that track?"""
    found, frames = np.zeros(len(around), bool), first + np.arange(len(around), dtype=float)
    for platform, reported in zip(platforms, every, strict=True):
        real, expected = platform.poses_from(reported[1 : len(frames) + 1]), platform.poses_at(frames)
        off, turn = real - expected, math.tau * platform.radius
        off[:, 2] -= turn * np.round(off[:, 2] / turn)
        if (is_off := ~(distances(off) <= _OFF_TRACK)).any():
            for boxes in map(platform.boxes_at, (real, expected)):
                found |= is_off & ((boxes[:, :2] <= around[:, 2:]) & (boxes[:, 2:] >= around[:, :2])).all(
                    axis=1
                )
    return found
