"""How a run moved, read from its positions, flags and keys, and the gap and depth of each frame.

Nothing here asks the judge. An event can go while its fault stays, as when a hang becomes a shake, or a
longer reach calls a body in the air grounded.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from probe_studio.audit.fixes import measures
from probe_studio.audit.fixes.measures import Measure, Reading
from probe_studio.audit.walking.gait import SETTLE
from probe_studio.audit.walking.occurrences import platform_of
from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.runs.events import Event
from probe_studio.runs.frames import Frames, path_of, steps_of, strides
from probe_studio.runs.measure import radius_for_events
from probe_studio.runs.run import Run
from probe_studio.runs.spans import Flags, delayed, spans
from probe_studio.runs.terrain.lips import NEAR, THICKEST_SKIN
from probe_studio.scene.model import Floats

MEASURE_OF = {
    "fell-out": measures.OVERSHOOT,
    "passes-through": measures.OVERSHOOT,
    "lost-ground": measures.AIRBORNE,
    "blocked": measures.DISTANCE,
    "false-wall": measures.WALL_FLAGS,
    "stuck": measures.HANGING,
    "jump-refused": measures.FAILED_JUMPS,
    "flicker": measures.FLAG_CHANGES,
    "false-air": measures.UNFLAGGED,
    "false-ground": measures.UNSUPPORTED,
    "overlap": measures.DEPTH,
    "crushed": measures.DEPTH,
    "slides": measures.IDLE_SLIDE,
    "climbs": measures.CLIMB,
    "snap": measures.JOLT,
    "lurch": measures.SURGE,
}
_HANG_SECONDS = 0.25  # The top of most jumps is over sooner.
_LEAST_GRAVITY = 1.0  # Metres a second, each second.
_TAKE_OFF_SPEED = 0.5  # Metres a second.
_COUNT_NOISE = 3  # Frames, or changes of the flag.
_LEAST_GAIN = 0.25  # Strides. A catch on a seam costs more than this.


class Baseline:
    """A finding's replay in the unchanged setup, against which the same script is read after a change."""

    def __init__(self, run: Run, places: Floats, deciding_frame: int) -> None:
        self.frames, self._dt, capsule = run.frames, run.setup.dt, run.setup.scene.capsule
        self._touching = NEAR * radius_for_events(capsule) + THICKEST_SKIN
        # The reach stays the old one, so that a longer one excuses nothing.
        reaches = np.nan_to_num(self.frames["reach"] + self.frames["skin"])
        self._reach = float(reaches.max(initial=0.0)) + NOTICEABLE
        self._left, self._right = (places[:, 0].min(), places[:, 0].max()) + np.array(
            [-0.5, 0.5]
        ) * capsule.width
        self._deciding = min(max(deciding_frame, 1), len(self.frames) - 1)
        # A finding on a platform is wherever that platform has got to.
        self.rides = platform_of(run, Event("", self._deciding, self._deciding)) is not None
        self.stride = float(np.abs(strides(self.frames)).max())
        held = self.frames["move"][self.frames["move"] != 0]
        self.direction = int(self.frames["move"][self._deciding] or (held[-1] if len(held) else 0))

    def reading(self, measure: Measure, after: Frames) -> Reading:
        noise = self._touching if measure in (measures.JUMP_HEIGHT, measures.OVERSHOOT) else NOTICEABLE
        if measure.unit != "length":
            noise = 0 if measure.unit == "jump" else _COUNT_NOISE
        elif measure in (measures.DISTANCE, measures.JOLT, measures.SURGE):
            noise = _LEAST_GAIN * self.stride + NOTICEABLE
        return Reading(measure, self._amount(measure, self.frames), self._amount(measure, after), noise)

    def at_the_place(self, frames: Frames) -> Flags:
        """A replay may go on to a real fall, or to another fault."""
        xs = frames["position"][:, 0]
        near: Flags = frames["platform"] > 0 if self.rides else (xs >= self._left) & (xs <= self._right)
        return near

    def _amount(self, measure: Measure, frames: Frames) -> float:
        path, flags, gaps = path_of(frames), frames["grounded"], frames["gap"]
        steps, settled = steps_of(frames), np.arange(len(frames)) >= SETTLE
        here = self.at_the_place(frames)
        match measure:
            case measures.AIRBORNE:
                # The flag counts only for a hop that is too low to show in the gap.
                flew = self._flying(self.frames).any()
                amount = (self._flying(frames) | (here & settled & ~flags & (not flew))).sum()
            case measures.FLAG_CHANGES:
                amount = (settled & (flags != delayed(flags, flags[0]))).sum()
            case measures.WALL_FLAGS:
                amount = (here & frames["wall_flag"]).sum()
            case measures.UNFLAGGED:
                stands = np.maximum(gaps, delayed(gaps, 0.0)) <= self._touching
                amount = (here & settled & ~flags & stands).sum()
            case measures.UNSUPPORTED:
                held = (gaps <= self._reach) & ~frames["on_wall"]
                amount = (settled & flags & ~held & ~delayed(held, True)).sum()
            case measures.HANGING:
                amount = self._hanging(frames).sum()
            case measures.FAILED_JUMPS:
                amount = sum(not self._takes_off(steps[:, 1], each) for each, _ in spans(frames["jump"]))
            case measures.DISTANCE:
                amount = (path[-1, 0] - path[0, 0]) * self.direction
            case measures.JUMP_HEIGHT:
                press = int(frames["jump"].argmax())
                amount = (path[press:, 1].max() - path[max(press - 1, 0), 1]) * frames["jump"].any()
            case measures.IDLE_SLIDE:
                amount = np.abs(steps[frames["move"] == 0, 0]).sum()
            case measures.DEPTH:
                amount = frames["depth"][here & settled].max(initial=0.0)
            case measures.CLIMB:
                amount = steps[here, 1].clip(0).sum()
            case measures.JOLT:
                amount = np.abs(np.diff(steps[:, 1]))[(here & _keys_unchanged(frames))[1:]].max(initial=0.0)
            case measures.SURGE:
                gains = np.diff(np.abs(steps), axis=0).max(axis=1)
                amount = gains[(here & _keys_unchanged(frames))[1:]].max(initial=0.0)
            case _:
                amount = self._overshoot(frames["position"])
        return float(amount)

    def _flying(self, frames: Frames) -> Flags:
        # A reach that is within an engine's skin may fall short of a floor that the body rests on.
        clear = self._reach if self._reach > THICKEST_SKIN + NOTICEABLE else self._touching
        flying: Flags = self.at_the_place(frames) & (frames["gap"] > clear)
        flying[:SETTLE] = False
        return flying

    def _hanging(self, frames: Frames) -> Flags:
        """A body that shakes or creeps still hangs, and so does one whose flag says that it stands."""
        count = min(round(_HANG_SECONDS / self._dt) + 1, len(frames))
        rests = frames["grounded"] & (frames["gap"] <= self._touching) & (frames["depth"] <= THICKEST_SKIN)
        ranges = np.ptp(sliding_window_view(path_of(frames), count, axis=0), axis=2).max(axis=1)
        hangs = (ranges <= self._touching) & (sliding_window_view(rests, count).mean(axis=1) <= 0.5)
        # The top of a jump may last as long under weak gravity, but gravity bends every frame of it.
        bends = np.diff(sliding_window_view(path_of(frames)[:, 1], count), 2) < -_LEAST_GRAVITY * self._dt**2
        hangs &= ~bends.all(axis=1)
        return np.convolve(hangs, np.ones(count)) > 0

    def _takes_off(self, rises: Floats, press: int) -> bool:
        """The body must rise clear of the ground, and faster than the slope was already taking it up."""
        gains = rises[press:] - max(rises[max(press - 1, 0)], 0.0)
        return bool(gains.max() > _TAKE_OFF_SPEED * self._dt and gains.cumsum().max() > 3 * self._touching)

    def _overshoot(self, path: Floats) -> float:
        """How far it gets beyond where it was before the deciding frame, the way that it went from there."""
        was = self.frames["position"]
        start, step = was[self._deciding - 1], was[self._deciding] - was[self._deciding - 1]
        axis = 1 if self._falls else int(np.abs(step).argmax())
        sign = -1.0 if self._falls else np.sign(step[axis])
        return float(((path[self._deciding - 1 :, axis] - start[axis]) * sign).max(initial=0.0))

    @property
    def _falls(self) -> bool:
        return not np.isfinite(self.frames["gap"][self._deciding :]).any()


def floating(frames: Frames) -> float:
    """The highest that the body is while it counts as grounded. A flag may be of either end of its frame."""
    gaps = np.minimum(frames["gap"], delayed(frames["gap"], 0.0))
    return float(gaps[frames["grounded"] & np.isfinite(gaps)].max(initial=0.0))


def _keys_unchanged(frames: Frames) -> Flags:
    """A start, a stop and a jump are sudden by right."""
    moves, jumps = frames["move"], frames["jump"]
    steady: Flags = (moves == delayed(moves, 0)) & (jumps == delayed(jumps, False))
    return steady
