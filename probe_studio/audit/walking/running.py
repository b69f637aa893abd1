"""Playing the runs of a plan, and the follow-up runs that their outcomes call for."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count

import numpy as np

from probe_studio.audit.progress import Progress
from probe_studio.audit.result import Coverage
from probe_studio.audit.walking.gait import SETTLE, Gait
from probe_studio.audit.walking.occurrences import (
    Occurrence,
    fell_through,
    occurrences_in,
    without_wedged_flags,
)
from probe_studio.audit.walking.planning import PlannedRun, Planner
from probe_studio.audit.walking.stopping import script_of
from probe_studio.controllers.step import Setup
from probe_studio.runs.frames import Frames
from probe_studio.runs.run import Run
from probe_studio.runs.runner import is_real_game, run_scripts
from probe_studio.runs.scripts import STOP_INTERVAL
from probe_studio.runs.spans import spans

_MOST_BESIDE = 10  # Widths of the body. Jumps are tried this far each way from one that was refused.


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
            frames, found[key] = frames + len(run.frames), list(occurrences_in(planned, run))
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
        occurrences = without_wedged_flags(occurrences, setup.scene.capsule.radius)
    return occurrences, Coverage(0, len(found), frames, travelled, cut_short=cut_short, on_others=on_others)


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
    return is_past_end and not (last["grounded"] or run.fell_out) and fell_through(planned, run)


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
