"""Which events of a run are faults of the level or the character, and where each took place."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from probe_studio.audit.walking.gait import SETTLE
from probe_studio.audit.walking.game_check import is_of_the_flag, is_unseen_hop
from probe_studio.audit.walking.planning import PlannedRun
from probe_studio.runs.events import Event, events_in
from probe_studio.runs.frames import Frames
from probe_studio.runs.run import Run
from probe_studio.scene.model import Collider, Floats
from probe_studio.scene.vector import Vec2

_BESIDE = 2  # Frames. Events that are this near to each other are of one moment.
_AFTER_RESHAPING = 10  # Frames.


class Occurrence(NamedTuple):
    """One event of one run."""

    event: Event
    start: Vec2
    frames: Frames  # The whole run's frames.
    positions: Floats  # Where the soles were during it, or the ground that they flew over.
    platform: Collider | None = None  # The positions on a platform are those of time 0.

    @property
    def direction(self) -> int:
        return int(self.frames["move"][self.event.first])

    @property
    def comes_of_reshaping(self) -> bool:
        """Has the game just changed the body's shape? Then the fault is the script's, wherever it shows."""
        recent = self.frames["reshaped"][max(self.event.first - _AFTER_RESHAPING, 0) : self.event.first + 1]
        return self.event.kind in ("overlap", "passes-through", "snap") and bool(recent.any())


def occurrences_in(planned: PlannedRun, run: Run) -> Iterator[Occurrence]:
    frames, capsule = run.frames, run.setup.scene.capsule
    events = [each for each in events_in(run) if each.kind != "fell-out" or fell_through(planned, run)]
    if planned.purpose == "fill-in" and not frames["grounded"][-1]:  # The run was stopped as it took off.
        events = [each for each in events if each.last < len(frames) - 1 - _BESIDE]
    if planned.purpose == "stand-and-jump":
        # Round feet may rightly roll off a ledge, and a slide down a slope has a run of its own.
        stayed = np.ptp(frames["position"][:, 0]) < capsule.radius / 4
        events = [
            each for each in events if each.kind != "slides" and (stayed or each.kind == "jump-refused")
        ]
    for event in faults_among(events, run):
        # A platform that happens to cross a walk of still ground is left to its own rides.
        is_by_chance = not planned.platform and _involves_platform(frames, event)
        if not (is_by_chance or _is_step_down(planned, frames, event)):
            yield Occurrence(
                event, planned.start, frames, positions_during(run, event), platform_of(run, event)
            )


def fell_through(planned: PlannedRun, run: Run) -> bool:
    if (walkway := planned.walkway) is None:
        return False
    xs, ys = run.frames["position"].T
    return bool(
        (ys < np.interp(xs, walkway.xs, walkway.ys, np.nan, np.nan) - run.setup.scene.capsule.height).any()
    )


def _involves_platform(frames: Frames, event: Event) -> bool:
    # A platform may have pushed the body under the ground at any time of its fall.
    begins = max(np.flatnonzero(frames["grounded"]), default=0) if event.kind == "fell-out" else event.first
    around = frames[max(begins - _BESIDE, 0) : event.first + _BESIDE + 1]
    return bool(around["pushed"].any() or around["platform"].any())


def _is_step_down(run: PlannedRun, frames: Frames, event: Event) -> bool:
    """A clamp that pulls a body down a real step does jolt it, but a step is no fault of the level."""
    if run.walkway is None or event.kind != "snap":
        return False
    before, after = frames["position"][[max(event.first - 1, 0), event.first]]
    comes_down = after[1] < before[1]
    return bool(comes_down and (after[0] - run.walkway.end(run.direction)) * run.direction > 0)


def faults_among(events: Sequence[Event], run: Run) -> list[Event]:
    """The events, less those of being put down, those that repeat another, and those of a game's check."""
    frames, width = run.frames, run.setup.scene.capsule.width

    def beside(event: Event, kind: str) -> list[Event]:
        first, last = event.first - _BESIDE, event.last + _BESIDE
        return [each for each in events if each.kind == kind and each.first <= last and each.last >= first]

    def travels(event: Event) -> bool:
        return bool(np.ptp(frames["position"][event.first : event.last + 1, 0]) > width / 4)

    def is_fault(event: Event) -> bool:
        match event.kind:
            case "lost-ground":  # On one spot, losing it again and again is a flicker.
                had_any = bool(frames["grounded"][: event.first].any())
                return had_any and all(map(travels, beside(event, "flicker")))
            case "flicker":  # Hops down a slope are losses of the ground.
                return not (travels(event) and beside(event, "lost-ground"))
            case "snap" if beside(event, "lost-ground") or is_unseen_hop(run.setup, event, frames):
                return False
            case "snap" | "false-ground" | "false-wall" | "stuck":  # A shape that grows is pushed out again.
                echoes = beside(event, "overlap") + beside(event, "passes-through")
                return not any(
                    frames["reshaped"][max(each.first - _BESIDE, 0) : each.first + 1].any() for each in echoes
                )
        return True

    settled = (each for each in events if each.last >= SETTLE)
    return [each for each in settled if is_fault(each) and not is_of_the_flag(run.setup, each, frames)]


def platform_of(run: Run, event: Event) -> Collider | None:
    """The platform that the body was on as the event began."""
    start = run.frames[max(event.first - 1, 0) : event.first + 1]
    is_near = start["gap"] <= run.setup.scene.capsule.height / 2  # A lift may have just dropped away.
    is_on = (start["platform"] > 0) & is_near & ~start["unposed"]
    return run.setup.scene.colliders[start["platform"][is_on][0] - 1] if is_on.any() else None


def positions_during(run: Run, event: Event) -> Floats:
    """A fault of a platform has one place, wherever that has got to: the place that it has at time 0."""
    frames, first = run.frames, event.first
    if event.kind == "fell-out":  # A fall's place is where the body last stood.
        last = max(np.flatnonzero(frames["grounded"]), default=0)
        return np.array(frames["position"][last : last + 1])
    is_flight = event.kind == "lost-ground"
    some = frames[max(first - is_flight, 0) : event.last + 1]
    positions: Floats = np.array(some["position"])
    if is_flight:
        positions[1:, 1] -= some["gap"][1:]
    if platform := platform_of(run, event):
        times = some["level_time"].tolist()
        positions += [
            platform.displacement(*each, 0.0) for each in zip(positions.tolist(), times, strict=True)
        ]
    # A flight's place ends where the ground under it does.
    goes_on = np.abs(np.diff(positions[:, 1])) <= (run.setup.scene.capsule.height if is_flight else np.inf)
    return positions[: 1 + np.logical_and.accumulate(goes_on).sum()]


def without_wedged_flags(occurrences: list[Occurrence], reach: float) -> list[Occurrence]:
    """A body that walks into a wedge keeps its flag, and one that falls in has none. That is one fault."""
    wedges = np.reshape([each.positions[-1] for each in occurrences if each.event.kind == "stuck"], (-1, 2))
    return [
        each
        for each in occurrences
        if each.event.kind != "false-ground" or not (np.hypot(*(wedges - each.positions[-1]).T) < reach).any()
    ]
