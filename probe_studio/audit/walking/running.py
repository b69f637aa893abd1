"""Playing the runs of a plan, and keeping the events that are faults of the level or the character."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from probe_studio.audit.progress import Progress
from probe_studio.audit.walking.gait import SETTLE, Gait
from probe_studio.audit.walking.planning import LINGER, PlannedRun, Planner
from probe_studio.controllers.step import Setup
from probe_studio.runs.events import Event, events_in
from probe_studio.runs.frames import Frames
from probe_studio.runs.recording import MANY_FRAMES, Recording
from probe_studio.runs.spans import spans
from probe_studio.scene.model import Floats
from probe_studio.scene.player import unpacked
from probe_studio.scene.vector import Vec2

_CHECK_EVERY = 4  # Whether a run is over is asked once in this many frames.
_BESIDE = 2  # Frames. Events that are this near to each other are of one moment.
_CRAWL = 0.02  # Of its stride. A body that goes more slowly has stopped.
_LONGEST_FLIGHT = 4 * LINGER  # Frames past the end of a leg, over ground that the next leg walks.


class Occurrence(NamedTuple):
    """One event of one run."""

    event: Event
    start: Vec2
    frames: Frames  # These are of the whole run.
    rests: Floats  # Where the soles were during it, or the ground that they flew over.

    @property
    def direction(self) -> int:
        return int(self.frames["move"][self.event.first])


class Tally(NamedTuple):
    occurrences: list[Occurrence]
    runs: int
    frames: int
    travelled: float  # Metres that the planned walks got along their legs, before anything stopped them.


def play_runs(setup: Setup, gait: Gait, runs: Sequence[PlannedRun], progress: Progress) -> Tally:
    planner, occurrences = Planner(setup, gait), list[Occurrence]()
    count, frames, travelled = 0, 0, 0.0
    for done, planned in enumerate(runs):
        waiting = [planned]
        while waiting:
            progress(done / len(runs))
            run = waiting.pop()
            recording = _played(setup, gait, run)
            if not len(recording):
                continue
            count, frames = count + 1, frames + len(recording)
            occurrences += _occurrences(setup, run, recording)
            waiting += filter(None, _follow_up_runs(setup, gait, planner, run, recording.frames))
            if run is planned and run.purpose == "walk":
                reached = (recording.frames["position"][-1, 0] - run.start.x) * run.direction
                travelled += float(np.clip(reached, 0.0, abs(run.until - run.start.x)))
    return Tally(occurrences, count, frames, travelled)


def _played(setup: Setup, gait: Gait, run: PlannedRun) -> Recording:
    recording, lead = Recording(run.start, MANY_FRAMES), sum(each.frames for each in run.inputs[:-1])
    for count in recording.play_each(setup, unpacked(run.inputs)):
        if count > lead and not count % _CHECK_EVERY and _is_over(setup, gait, run, recording.motion[lead:]):
            break
    return recording


def _is_over(setup: Setup, gait: Gait, run: PlannedRun, frames: Frames) -> bool:
    """`frames` are those since the run's last input was first held."""
    path, grounded, capsule = frames["position"], frames["grounded"], setup.scene.capsule
    (x, y), on_foot = path[-1].tolist(), bool(grounded[-1])
    if run.purpose == "stand":
        return False
    if len(path) > LINGER:
        across, up = np.abs(path[-1] - path[-LINGER - 1]).tolist()
        # Against a wall, a jump is over only once it has stopped rising and falling too.
        is_level = run.purpose != "jump" or up < _CRAWL * capsule.radius
        if is_level and across < _CRAWL * gait.stride * LINGER:
            return True
    if run.walkway is None:
        landed = len(path) > 2 * _CHECK_EVERY and bool(grounded[-2 * _CHECK_EVERY :].all())
        return landed or y < run.start.y - 2 * capsule.height
    if run.purpose == "fill-in" and not on_foot:
        return True
    beyond = (x - run.until) * run.direction
    if beyond <= 0:
        return False
    if (x - run.walkway.end(run.direction)) * run.direction <= 0:
        return on_foot or beyond > _LONGEST_FLIGHT * gait.stride
    past_the_end = np.flatnonzero((path[:, 0] - run.walkway.end(run.direction)) * run.direction > 0)
    if _fell_through(run, frames, capsule.height):
        return on_foot
    has_dropped = y < run.walkway.at(x).y - capsule.height
    return (on_foot and beyond > capsule.width) or has_dropped or len(past_the_end) > 2 * LINGER


def _fell_through(run: PlannedRun, frames: Frames, depth: float) -> bool:
    if run.walkway is None:
        return False
    xs, ys = frames["position"].T
    return bool((ys < np.interp(xs, run.walkway.xs, run.walkway.ys, np.nan, np.nan) - depth).any())


def _occurrences(setup: Setup, run: PlannedRun, recording: Recording) -> Iterator[Occurrence]:
    frames, capsule = recording.frames.copy(), setup.scene.capsule
    fell_out = recording.fell_out and _fell_through(run, frames, capsule.height)
    events = events_in(setup, frames, fell_out=fell_out)
    if run.purpose == "fill-in" and not frames["grounded"][-1]:  # It was stopped as it took off.
        events = [each for each in events if each.last < len(frames) - 1 - _BESIDE]
    for event in faults_among(events, frames, capsule.width):
        if not _is_step_down(run, frames, event):
            yield Occurrence(event, run.start, frames, rests_during(event, frames, capsule.height))


def _is_step_down(run: PlannedRun, frames: Frames, event: Event) -> bool:
    """A clamp that pulls a body down a real step does jolt it, but a step is no fault of the level."""
    if run.walkway is None or event.kind != "snap":
        return False
    before, after = frames["position"][[max(event.first - 1, 0), event.first]]
    comes_down = after[1] < before[1]
    return bool(comes_down and (after[0] - run.walkway.end(run.direction)) * run.direction > 0)


def faults_among(events: Sequence[Event], frames: Frames, width: float) -> list[Event]:
    """The events, less those that come of being put down and those that repeat another."""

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
            case "snap":
                return not beside(event, "lost-ground")
        return True

    return [each for each in events if each.last >= SETTLE and is_fault(each)]


def rests_during(event: Event, frames: Frames, height: float) -> Floats:
    if event.kind == "fell-out":  # Its place is where the body last stood.
        last = max(np.flatnonzero(frames["grounded"]), default=0)
        return np.array(frames["position"][last : last + 1])
    if event.kind != "lost-ground":
        return np.array(frames["position"][event.first : event.last + 1])
    some = frames[max(event.first - 1, 0) : event.last + 1]
    rests: Floats = np.array(some["position"])
    rests[1:, 1] -= some["gap"][1:]
    # The flight's place ends where the ground under it does.
    goes_on = np.logical_and.accumulate(np.abs(np.diff(rests[:, 1])) <= height)
    return rests[: 1 + goes_on.sum()]


def _follow_up_runs(
    setup: Setup, gait: Gait, planner: Planner, run: PlannedRun, frames: Frames
) -> Iterator[PlannedRun | None]:
    """The runs that walk what this one did not: the ground past a stop, and that under a flight."""
    if run.purpose not in ("walk", "fill-in") or run.walkway is None:
        return
    width, direction, xs = setup.scene.capsule.width, run.direction, frames["position"][:, 0]

    def onward(x: float, until: float, purpose: str) -> PlannedRun | None:
        follow_up = (
            run.walkway and (until - x) * direction > 0 and planner.walk(run.walkway, x, direction, until)
        )
        return follow_up._replace(purpose=purpose, thorough=run.thorough) if follow_up else None

    hop = max(width, 2 * _CHECK_EVERY * gait.stride)
    on_foot = xs[frames["grounded"]] * direction
    reached = direction * max(float(on_foot.max(initial=-np.inf)), run.start.x * direction)
    if run.purpose == "fill-in" and not frames["grounded"][-1]:
        yield onward(reached + direction * hop, run.until, run.purpose)
    elif (run.until - xs[-1]) * direction > 0:
        yield onward(reached + direction * width / 2, run.until, run.purpose)
    for first, last in spans(~frames["grounded"]) if run.thorough and run.purpose == "walk" else ():
        if first >= SETTLE:
            lands = direction * min(float(xs[last]) * direction, run.until * direction)
            yield onward(float(xs[first]) + direction * width, lands, "fill-in")
