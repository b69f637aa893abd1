"""Playing the runs of a plan, and keeping the events that are faults of the level or the character."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from probe_studio.audit.progress import Progress
from probe_studio.audit.result import Coverage
from probe_studio.audit.walking.gait import SETTLE, Gait
from probe_studio.audit.walking.game_check import is_of_the_flag
from probe_studio.audit.walking.planning import PlannedRun, Planner
from probe_studio.audit.walking.stopping import script_of
from probe_studio.controllers.step import Setup
from probe_studio.runs.events import Event, events_in
from probe_studio.runs.frames import Frames
from probe_studio.runs.run import Run
from probe_studio.runs.runner import is_real_game, run_scripts
from probe_studio.runs.scripts import STOP_INTERVAL
from probe_studio.runs.spans import spans
from probe_studio.scene.model import Collider, Floats
from probe_studio.scene.vector import Vec2

_BESIDE = 2  # Frames. Events that are this near to each other are of one moment.
_AFTER_RESHAPING = 10  # Frames.
_MOST_BESIDE = 10  # Widths of the body. Jumps are tried this far each way from one that was refused.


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


def play_plan(
    setup: Setup,
    gait: Gait,
    plan: Sequence[PlannedRun],
    progress: Progress,
    on_found: Callable[[list[Occurrence]], None] = lambda _: None,
    on_played: Callable[[PlannedRun, Frames], None] = lambda *_: None,
) -> tuple[list[Occurrence], Coverage]:
    """The runner gets one batch for each wave: the plan, then the runs that it calls for, and so on.

    `on_found` is given the occurrences of each run as it ends.
    """
    planner, found = Planner(setup, gait), dict[tuple[int, ...], list[Occurrence]]()
    # A run's key is its parent's and then its own rank, so the result does not depend on the waves.
    wave: dict[tuple[int, ...], PlannedRun] = {(rank,): planned for rank, planned in enumerate(plan)}
    frames, travelled, done = 0, 0.0, 0.0
    cut_short, on_others = 0, 0
    while wave:
        current, wave = wave, {}
        runs = run_scripts(setup, [script_of(planned, setup, gait) for planned in current.values()])
        for left, ((key, planned), run) in zip(
            count(len(current), -1), zip(current.items(), runs, strict=True)
        ):
            done += (1 - done) / (left + len(wave) + 1)
            progress(done)
            cut_short += _was_cut_short(planned, run)
            if not len(run.frames):
                found[key] = []
                continue
            if _was_stopped_falling_through(planned, run):
                wave[key] = planned._replace(until_landing=True)
                continue
            frames, found[key] = frames + len(run.frames), list(_occurrences(planned, run))
            on_others += int(run.frames["on_other"].sum())
            on_found(found[key])
            on_played(planned, run.frames)
            follow_ups = filter(None, _follow_up_runs(setup, gait, planner, planned, run.frames))
            if any(each.event.kind == "jump-refused" for each in found[key]):
                follow_ups = filter(None, _jumps_beside(planner, planned, setup.scene.capsule.width))
            wave |= {(*key, -rank): each for rank, each in enumerate(follow_ups)}
            if len(key) == 1 and planned.purpose == "walk":
                reached = (run.frames["position"][-1, 0] - planned.start.x) * planned.direction
                travelled += float(np.clip(reached, 0.0, abs(planned.until - planned.start.x)))
    occurrences = [each for key in sorted(found) for each in found[key]]
    if is_real_game(setup):
        occurrences = _without_wedged_flags(occurrences, setup.scene.capsule.radius)
    return occurrences, Coverage(0, len(found), frames, travelled, cut_short=cut_short, on_others=on_others)


def _without_wedged_flags(occurrences: list[Occurrence], reach: float) -> list[Occurrence]:
    """A body that walks into a wedge keeps its flag, and one that falls in has none. That is one fault."""
    wedges = np.reshape([each.positions[-1] for each in occurrences if each.event.kind == "stuck"], (-1, 2))
    return [
        each
        for each in occurrences
        if each.event.kind != "false-ground" or not (np.hypot(*(wedges - each.positions[-1]).T) < reach).any()
    ]


def _was_cut_short(planned: PlannedRun, run: Run) -> bool:
    """A game may well end a walk that has got to its end, and gone over the edge."""
    if not run.ending or run.fell_out:
        return False
    return (
        not planned.is_walk or (planned.until - run.end.x) * planned.direction > run.setup.scene.capsule.width
    )


def _was_stopped_falling_through(planned: PlannedRun, run: Run) -> bool:
    """Past a walkway's end, a stop rule cannot tell this from a plain drop off that end."""
    if planned.walkway is None or planned.purpose != "walk" or planned.until_landing:
        return False
    last, end = run.frames[-1], planned.walkway.end(planned.direction)
    is_past_end = (last["position"][0] - end) * planned.direction > 0
    return is_past_end and not (last["grounded"] or run.fell_out) and _fell_through(planned, run)


def _fell_through(planned: PlannedRun, run: Run) -> bool:
    if (walkway := planned.walkway) is None:
        return False
    xs, ys = run.frames["position"].T
    return bool(
        (ys < np.interp(xs, walkway.xs, walkway.ys, np.nan, np.nan) - run.setup.scene.capsule.height).any()
    )


def _occurrences(planned: PlannedRun, run: Run) -> Iterator[Occurrence]:
    frames, capsule = run.frames, run.setup.scene.capsule
    events = [each for each in events_in(run) if each.kind != "fell-out" or _fell_through(planned, run)]
    if planned.purpose == "fill-in" and not frames["grounded"][-1]:  # The run was stopped as it took off.
        events = [each for each in events if each.last < len(frames) - 1 - _BESIDE]
    if planned.purpose == "stand-and-jump":
        # Round feet may rightly roll off a ledge, and a slide down a slope has a run of its own.
        stayed = np.ptp(frames["position"][:, 0]) < capsule.radius / 4
        events = [
            each for each in events if each.kind != "slides" and (stayed or each.kind == "jump-refused")
        ]
    for event in faults_among(events, frames, capsule.width):
        # A platform that happens to cross a walk of still ground is left to its own rides.
        is_by_chance = not planned.platform and _involves_platform(frames, event)
        if not (
            is_by_chance or _is_step_down(planned, frames, event) or is_of_the_flag(run.setup, event, frames)
        ):
            yield Occurrence(
                event, planned.start, frames, positions_during(run, event), platform_of(run, event)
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
            case "snap" if beside(event, "lost-ground"):
                return False
            case "snap" | "false-ground" | "false-wall" | "stuck":  # A shape that grows is pushed out again.
                echoes = beside(event, "overlap") + beside(event, "passes-through")
                return not any(
                    frames["reshaped"][max(each.first - _BESIDE, 0) : each.first + 1].any() for each in echoes
                )
        return True

    return [each for each in events if each.last >= SETTLE and is_fault(each)]


def platform_of(run: Run, event: Event) -> Collider | None:
    """The platform that the body was on as the event began."""
    start = run.frames[max(event.first - 1, 0) : event.first + 1]
    is_near = start["gap"] <= run.setup.scene.capsule.height / 2  # A lift may have just dropped away.
    is_on = (start["platform"] > 0) & is_near & ~start["unposed"]
    return run.setup.scene.colliders[start["platform"][is_on][0] - 1] if is_on.any() else None


def positions_during(run: Run, event: Event) -> Floats:
    """A fault of a platform has one place, wherever that has got to: the place that it has at time 0."""
    frames, first = run.frames, event.first
    if event.kind == "fell-out":  # Its place is where the body last stood.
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


def _jumps_beside(planner: Planner, run: PlannedRun, width: float) -> Iterator[PlannedRun | None]:
    """The jumps that show how far along the ground a refusal goes: all of its slope, or of its collider."""
    if run.walkway is None or not run.thorough:
        return
    xs, slopes, owners = run.walkway.xs, run.walkway.slopes, run.walkway.owners
    here = np.abs(xs - run.start.x).argmin()
    alike = (
        np.sign(slopes) == np.sign(slopes[here]) if slopes[here] else (owners == owners[here]) & (slopes == 0)
    )
    [(left, right)] = [xs[[first, last]] for first, last in spans(alike) if first <= here <= last]
    for x in np.arange(left + width / 8, right, width / 2).tolist():
        if abs(x - run.start.x) <= _MOST_BESIDE * width:
            jump = planner.stand(run.walkway, x, "stand-and-jump")
            yield jump and jump._replace(thorough=False)


def _follow_up_runs(
    setup: Setup, gait: Gait, planner: Planner, run: PlannedRun, frames: Frames
) -> Iterator[PlannedRun | None]:
    """The runs that walk what this one did not: the ground past a stop, and that under a flight."""
    if not run.is_walk or run.walkway is None:
        return
    width, direction, xs = setup.scene.capsule.width, run.direction, frames["position"][:, 0]

    def onward(x: float, until: float, purpose: str) -> PlannedRun | None:
        follow_up = (
            run.walkway and (until - x) * direction > 0 and planner.walk(run.walkway, x, direction, until)
        )
        return follow_up._replace(purpose=purpose, thorough=run.thorough) if follow_up else None

    hop = max(width, 2 * STOP_INTERVAL * gait.stride)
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
