"""What a fix is held to: plain measures of a run or a pose, before a change and after it."""

import math
from typing import Any, Literal, NamedTuple

from probe_studio.common.words import counted
from probe_studio.runs.causes.wording import length_text
from probe_studio.scene.units import Units


class Measure(NamedTuple):
    name: str  # JSON uses this.
    unit: Literal["frame", "time", "jump", "pose", "spot", "length", "angle"]
    wording: str  # The words follow "it", and have a place for the amount.
    more_is_better: bool = False


AIRBORNE = Measure("airborne", "frame", "is in the air for {}")
FLAG_CHANGES = Measure("flag-changes", "time", "changes its grounded flag {}")
WALL_FLAGS = Measure("wall-flags", "frame", "counts as on a wall for {}")
UNFLAGGED = Measure("unflagged", "frame", "stands without counting as grounded for {}")
UNSUPPORTED = Measure("unsupported", "frame", "counts as grounded off the ground for {}")
HANGING = Measure("hanging", "frame", "hangs for {}")
FAILED_JUMPS = Measure("failed-jumps", "jump", "refuses {}")
DISTANCE = Measure("distance", "length", "gets {} along", more_is_better=True)
JUMP_HEIGHT = Measure("jump-height", "length", "jumps only {} high at another finding", more_is_better=True)
IDLE_SLIDE = Measure("idle-slide", "length", "slides {} with no key held")
DEPTH = Measure("depth", "length", "sinks in by {}")
CLIMB = Measure("climb", "length", "climbs {}")
JOLT = Measure("jolt", "length", "jerks up or down by {}")
SURGE = Measure("surge", "length", "gains {} a frame at once")
OVERSHOOT = Measure("overshoot", "length", "goes {} past what should stop it")
FLOATING = Measure("floating", "length", "counts as grounded {} above the ground")
FAULTY_SPOTS = Measure("faulty-spots", "spot", "has another fault at {} of the walk")
WRONG_VERDICTS = Measure("wrong-verdicts", "pose", "gives the wrong verdict at {}")
DISTANCE_ERROR = Measure("distance-error", "length", "has the distance wrong by {}")
NORMAL_ERROR = Measure("normal-error", "angle", "has the normal wrong by {}")

_WORSE = 0.1  # Of the amount before. A change moves where frames fall, and so every amount a little.


class Reading(NamedTuple):
    """One measure at one place. Lengths are in metres."""

    measure: Measure
    before: float
    after: float
    noise: float = 0.0  # A difference of no more than this means nothing.

    @property
    def gain(self) -> float:
        return (self.after - self.before) * (1 if self.measure.more_is_better else -1)

    @property
    def is_better(self) -> bool:
        """Most of a fault must go. An amount that should grow has no such share to go by."""
        return self.gain > (self.noise if self.measure.more_is_better else self.before / 2)

    @property
    def is_worse(self) -> bool:
        return -self.gain > _WORSE * abs(self.before) + self.noise

    def reversed(self) -> "Reading":
        return self._replace(before=self.after, after=self.before)

    def text(self, units: Units) -> str:
        before, after = (self._amount(each, units) for each in (self.before, self.after))
        if self.measure.unit not in ("length", "angle"):
            after = counted(round(self.after), self.measure.unit)
        return f"{self.measure.wording.format(after)}, from {before}"

    def described(self) -> dict[str, Any]:
        return {"measure": self.measure.name, "before": self.before, "after": self.after}

    def _amount(self, value: float, units: Units) -> str:
        if self.measure.unit == "length":
            return length_text(units, value)
        return f"{value:.1f}°" if self.measure.unit == "angle" else f"{value:,.0f}"


class SpotCheck(NamedTuple):
    """What came of trying a change at one finding."""

    is_cure: bool  # The judge finds no fault there, and the reading is better.
    differs: bool  # The change made some difference there.
    reading: Reading
    harm: Reading | None = None


FAILED = SpotCheck(is_cure=False, differs=True, reading=Reading(DISTANCE, math.nan, math.nan))
