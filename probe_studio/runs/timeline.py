"""One run as the timeline holds it: played or logged, with its events and the run before it."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from probe_studio.common.errors import UserError
from probe_studio.controllers.step import FrameTrace, Setup, advance
from probe_studio.runs import logs
from probe_studio.runs.causes import cause_of, deciding_frame
from probe_studio.runs.causes.evidence import Cause
from probe_studio.runs.causes.logged import explain
from probe_studio.runs.events import Event, events_in
from probe_studio.runs.events.comparison import Comparison
from probe_studio.runs.events.incremental import revise_events
from probe_studio.runs.frames import Frames, blank_frames, input_at
from probe_studio.runs.logged_casts import logged_steps
from probe_studio.runs.overview import NO_OVERVIEW, Overview, overview_of
from probe_studio.runs.recording import Recording, first_difference
from probe_studio.scene.player import Input
from probe_studio.scene.units import METRES, Units
from probe_studio.tracing.steps import Step


@dataclass
class TimelineRun:
    recording: Recording | None = None
    logged: Frames = field(default_factory=lambda: blank_frames(0))
    log_name: str = ""
    made_with: Setup | None = None
    made_from: int = 0  # Earlier frames had another setup, since the scene may change during a pause.
    old: Frames = field(default_factory=lambda: blank_frames(0))  # These are drawn in grey.
    rerun_of: "TimelineRun | None" = None
    asked_for: list[Input] = field(default_factory=list)  # A rerun that falls out early plays fewer.
    events: list[Event] = field(default_factory=list)
    differs_at: int | None = None
    casts: list[str] = field(default_factory=list)  # A log's cell of them for each frame, if it has any.
    log_units: Units = METRES
    comparison: Comparison | None = None  # It is with the game's previous run.
    settled: int = 0  # So many of a growing log's events are over for good.
    settled_by: int = 0  # They all ended before this frame.
    causes: dict[Event, Cause | None] = field(default_factory=dict)  # Each is found when first asked for.
    # These two are of the first frames. Their properties take in the rest when they are asked.
    overview_so_far: Overview = NO_OVERVIEW
    old_overview_so_far: Overview = NO_OVERVIEW
    _edition: object = field(default_factory=object, init=False)  # Each change but a played frame renews it.

    @property
    def stamp(self) -> object:
        """It changes whenever the frames, the old frames or the events do."""
        return self._edition, len(self.frames)

    @property
    def frames(self) -> Frames:
        return self.logged if self.recording is None else self.recording.frames

    @property
    def overview(self) -> Overview:
        self.overview_so_far = self.overview_so_far.extended(self.frames)
        return self.overview_so_far

    @property
    def old_overview(self) -> Overview:
        self.old_overview_so_far = self.old_overview_so_far.extended(self.old)
        return self.old_overview_so_far

    @property
    def inputs(self) -> list[Input]:
        return self.asked_for or (self.recording.inputs if self.recording else [])

    @property
    def marks(self) -> list[int]:
        """The frames that are worth going to."""
        differing = [] if self.differs_at is None else [self.differs_at]
        return sorted({*map(self.mark_of, self.events), *differing})

    def mark_of(self, event: Event) -> int:
        """The frame that decided it or, if that is not part of it, its first."""
        return max(deciding_frame(self.frames, event), event.first)

    def during(self, index: int) -> list[Event]:
        """The events that hold in a frame, with the latest to begin first."""
        events = self.events[self.settled :] if index >= self.settled_by else self.events
        return sorted(
            (each for each in events if each.first <= index <= each.last), key=lambda each: -each.first
        )

    def cause_at(self, index: int, now: Setup) -> Cause | None:
        """The cause of the frame's leading event, if the frames would still go the same way."""
        events = self.during(index)
        if not events or self.is_stale(now) or events[0].last >= len(self.frames):
            return None
        event = events[0]
        if event not in self.causes:
            self.causes[event] = (
                explain(now, self.logged, event).cause
                if self.recording is None
                else cause_of(now, self.recording, event)
            )
        return self.causes[event]

    def events_at(self, index: int) -> list[str]:
        return [event.kind for event in self.during(index)]

    def is_stale(self, now: Setup) -> bool:
        """Was any of it made with another terrain, probe or setting?"""
        return self.made_with is not None and (self.made_from > 0 or not self.made_with.is_like(now))

    def continued_from(self, index: int) -> None:
        """Make ready to play on after that frame."""
        assert self.recording is not None
        if index < len(self.recording) - 1:
            self.old, self.old_overview_so_far = self.frames.copy(), self.overview_so_far
            self.differs_at = None
        self.recording.keep(index + 1)
        self.overview_so_far, self._edition = self.overview_so_far.up_to(index + 1), object()
        self.made_from, self.rerun_of, self.asked_for = min(self.made_from, index + 1), None, []

    def play(self, now: Setup, pressed: Input) -> None:
        assert self.recording is not None
        if not self._was_made_with(now):
            self.made_with, self.made_from = now, len(self.recording)
        self.recording.play(now, pressed)

    def following(self, leader: "TimelineRun", setup: Setup) -> "TimelineRun":
        """A run of the leader's start and inputs with another setup: this one, if its frames still hold."""
        assert leader.recording is not None
        start, mine, theirs = leader.recording.start, self.frames, leader.frames[: len(self.frames)]
        alike = self.recording is not None and self.recording.start == start and self._was_made_with(setup)
        if alike and all(np.array_equal(mine[name], theirs[name]) for name in Input._fields):
            return self
        return TimelineRun(Recording(start.position), made_with=setup)

    def follow(self, leader: "TimelineRun") -> None:
        """Play the leader's input for this run's next frame."""
        assert self.recording is not None
        assert self.made_with is not None
        self.recording.play(self.made_with, leader.input_at(len(self.recording)))

    def is_behind(self, leader: "TimelineRun") -> bool:
        return (
            self.recording is not None
            and not self.recording.ending
            and len(self.recording) < len(leader.frames)
        )

    def input_at(self, index: int) -> Input:
        return input_at(self.frames, index)

    def update_events(self) -> None:
        """Find a played run's events, and where a rerun first differs."""
        if self.made_with is None or self.recording is None:
            return
        scene, probe = self.made_with.scene, self.made_with.probe
        self.events = events_in(self.made_with, self.frames, fell_out=self.recording.fell_out)
        self.causes, self._edition = {}, object()
        if self.rerun_of and (before := self.rerun_of.made_with):
            skins = abs(before.probe.skin(before.scene) - probe.skin(scene))
            self.differs_at = first_difference(self.old, self.frames, skins)

    def copy_measurements(self, copy: "TimelineRun") -> None:
        """The copy has this log's frames, held against another scene."""
        self.logged, self.made_with, self._edition = copy.logged, copy.made_with, object()
        self.events, self.settled, self.causes = copy.events, 0, {}
        self.overview_so_far = copy.overview_so_far
        if self.comparison:
            self.comparison.forget_the_events()
            self.comparison.update(self.frames, self.events, self.settled)

    def grow(self, logged: Frames, known: int) -> None:
        """The log has these frames now, of which the first `known` are as they were."""
        assert self.made_with is not None
        self.logged, self.causes, self.settled_by, self._edition = logged, {}, known, object()
        self.overview_so_far = self.overview_so_far.up_to(known)
        self.settled = revise_events(self.made_with, logged, self.events, self.settled, known)
        if self.comparison:
            self.comparison.update(logged, self.events, self.settled)

    def logged_steps(self, index: int, now: Setup) -> tuple[Step, ...]:
        cell = self.casts[index] if index < len(self.casts) else ""
        return logged_steps(cell, self.log_units, now.world.geometry)

    def trace(self, index: int, now: Setup) -> FrameTrace | None:
        """All the steps of a frame, if it would still go the same way."""
        if self.recording is None or index < self.made_from or not self._was_made_with(now):
            return None
        try:
            return advance(now, self.recording.body_before(index), self.input_at(index))
        except UserError:  # A user's probe need not answer the same twice.
            return None

    def _was_made_with(self, setup: Setup) -> bool:
        return self.made_with is not None and self.made_with.is_like(setup)


def measured_log(
    frames: Frames, name: str, now: Setup, before_a_probe: Callable[[], None] = lambda: None
) -> TimelineRun:
    """The run of a log's frames, which are held against the scene in place."""
    frames = logs.measured(frames, now, before_a_probe)
    events = events_in(now, frames, logged=True)
    return TimelineRun(
        logged=frames, log_name=name, made_with=now, events=events, overview_so_far=overview_of(frames)
    )
