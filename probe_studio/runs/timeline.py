"""A run as the timeline holds it: with its events, the run before it, and how the two compare."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from probe_studio.controllers.step import Setup
from probe_studio.physics.tolerances import ROUNDING
from probe_studio.runs.causes import deciding_frame, explain
from probe_studio.runs.causes.evidence import CastsAt, Cause
from probe_studio.runs.events import Event, events_in
from probe_studio.runs.events.comparison import RunComparison
from probe_studio.runs.events.incremental import revised_events
from probe_studio.runs.frames import Frames, blank_frames
from probe_studio.runs.logs.platforms import logged_run
from probe_studio.runs.logs.probing import fill_verdicts
from probe_studio.runs.run import Run
from probe_studio.scene.units import METRES, Units
from probe_studio.tracing.steps import Step

_NO_FRAMES = blank_frames(0)


@dataclass
class LogSource:
    name: str
    units: Units = METRES
    casts: list[str] = field(default_factory=list)  # The cell of them for each frame, if the log has any.

    def steps_at(self, index: int, now: Setup) -> tuple[Step, ...]:
        from probe_studio.runs.logs.casts import logged_steps  # The window starts without the readers.

        return logged_steps("".join(self.casts[index : index + 1]), self.units, now.world.geometry)

    def casts_in(self, run: Run) -> CastsAt | None:
        return (lambda index: self.steps_at(index, run.setup_at(index))) if self.casts else None


@dataclass
class TimelineRun:
    run: Run | None = None
    previous: Run | None = None  # The run before is drawn in grey.
    log: LogSource | None = None
    is_rerun: bool = False  # The previous run had the same script, so their frames are compared.
    comparison: RunComparison | None = None  # A game's runs differ anyway, so their events are compared.
    events: list[Event] = field(default_factory=list)
    differs_at: int | None = None
    _causes: dict[Event, Cause | None] = field(default_factory=dict)  # Each is found when first asked for.
    _edition: object = field(default_factory=object)

    @property
    def stamp(self) -> object:
        """A value that changes whenever the frames or the events do."""
        return self._edition, len(self.frames)

    @property
    def frames(self) -> Frames:
        return self.run.frames if self.run else _NO_FRAMES

    @property
    def previous_frames(self) -> Frames:
        return self.previous.frames if self.previous else _NO_FRAMES

    @property
    def marks(self) -> list[int]:
        """The frames that are worth going to."""
        differing = [] if self.differs_at is None else [self.differs_at]
        return sorted({*map(self.mark_of, self.events), *differing})

    def mark_of(self, event: Event) -> int:
        """The frame that decided the event or, if that is not part of it, its first."""
        return max(deciding_frame(self.frames, event), event.first)

    def during(self, index: int) -> list[Event]:
        """The events that hold in a frame, with the latest to begin first."""
        holding = (each for each in self.events if each.first <= index <= each.last)
        return sorted(holding, key=lambda each: -each.first)

    def events_at(self, index: int) -> list[str]:
        return [event.kind for event in self.during(index)]

    def cause_at(self, index: int, now: Setup) -> Cause | None:
        """The cause of the frame's leading event, if the frames would still go the same way."""
        events = self.during(index)
        if not (events and self.run) or self.run.is_stale(now):
            return None
        if events[0] not in self._causes:
            run = self.run.as_logged_in(now)
            self._causes[events[0]] = explain(
                run, events[0], self.log.casts_in(run) if self.log else None
            ).cause
        return self._causes[events[0]]

    def is_stale(self, now: Setup) -> bool:
        return self.run is not None and self.run.is_stale(now)

    def set_run(self, run: Run, events: list[Event] | None = None) -> None:
        """Takes a run in place of its own. The events are found here unless they are given."""
        self.run, self.events = run, events_in(run) if events is None else events
        self._causes, self._edition = {}, object()
        if self.is_rerun and self.previous:
            self.differs_at = first_difference(self.previous, run)
        if self.comparison:
            self.comparison.update(run.frames, self.events)

    def grow(self, run: Run, known: int) -> None:
        """Takes a longer run, whose first `known` frames are as they were."""
        self.set_run(run, revised_events(run, self.events, known))


def first_difference(old: Run, new: Run) -> int | None:
    """Two probes may rest the body at different heights, which is no difference worth marking."""
    skins = abs(old.setup.probe.skin(old.setup.scene) - new.setup.probe.skin(new.setup.scene))
    count = min(len(old.frames), len(new.frames))
    before, after = old.frames[:count], new.frames[:count]
    apart = np.hypot(*(before["position"] - after["position"]).T) > ROUNDING + skins
    differing = np.flatnonzero(apart | (before["state"] != after["state"]))
    return int(differing[0]) if len(differing) else None if len(old.frames) == len(new.frames) else count


def judged_log(
    frames: Frames, source: LogSource, now: Setup, before_each_probe: Callable[[], None] = lambda: None
) -> TimelineRun:
    """The frames are measured against the scene in place."""
    run = logged_run(now, frames)
    fill_verdicts(run, before_each_probe)
    return TimelineRun(run, log=source, events=events_in(run))
