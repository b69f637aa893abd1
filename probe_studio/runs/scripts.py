"""What a runner is asked to play: a start, the keys to hold, and when to stop early.

All of it is plain data, so that a game engine can apply it without asking us at each frame.
"""

import math
from typing import NamedTuple

from probe_studio.runs.frames import Frames
from probe_studio.scene.model import Check
from probe_studio.scene.player import Held
from probe_studio.scene.vector import Vec2

STOP_INTERVAL = 4  # A stop rule is tested whenever the number of frames is a multiple of this.


class Stall(NamedTuple):
    """The body is less than this far, along each axis, from where it was `frames` frames ago."""

    frames: int
    horizontal: float
    vertical: float = math.inf

    def holds(self, frames: Frames) -> bool:
        if len(frames) <= self.frames:
            return False
        path = frames["position"]
        (x, y), (earlier_x, earlier_y) = path[-1].tolist(), path[-self.frames - 1].tolist()
        return bool(abs(x - earlier_x) < self.horizontal and abs(y - earlier_y) < self.vertical)


class Region(NamedTuple):
    """In each of the last `frames` frames, the soles were strictly within these bounds, with that flag."""

    left: float = -math.inf
    right: float = math.inf
    top: float = math.inf
    grounded: bool | None = None  # None stands for either.
    frames: int = 1

    def holds(self, frames: Frames) -> bool:
        if len(frames) < self.frames:
            return False
        last = frames[-self.frames :]
        return all(
            self.left < x < self.right and y < self.top and self.grounded in (None, grounded)
            for (x, y), grounded in zip(last["position"].tolist(), last["grounded"].tolist(), strict=True)
        )


class StopRule(NamedTuple):
    """The run ends once any condition holds. Conditions do not see the first `after` frames."""

    after: int
    conditions: tuple[Stall | Region, ...]

    def holds(self, frames: Frames) -> bool:
        later = frames[self.after :]
        return any(each.holds(later) for each in self.conditions)


class Script(NamedTuple):
    start: Vec2  # The soles. The controller starts from a fresh state.
    inputs: tuple[Held, ...] = ()
    stop: StopRule | None = None
    time: float = 0.0  # The first frame meets the platforms as they are at this time.


def script_of_check(check: Check) -> Script:
    return Script(check.at, check.inputs, time=check.time)
