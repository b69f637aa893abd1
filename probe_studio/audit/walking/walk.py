"""Walking a level, and walking it again after a change."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from probe_studio.audit.certainty import with_certainty
from probe_studio.audit.findings import Finding, diff_findings
from probe_studio.audit.progress import Progress, part_of
from probe_studio.audit.reachability import are_in_reach
from probe_studio.audit.result import Audit
from probe_studio.audit.walking.findings import by_place, explained, merged, same_place
from probe_studio.audit.walking.gait import Gait, gait_of
from probe_studio.audit.walking.game_check import check_findings
from probe_studio.audit.walking.ground import Box, WalkableGround, without_platforms
from probe_studio.audit.walking.occurrences import Occurrence
from probe_studio.audit.walking.planning import PlannedRun, plan_for
from probe_studio.audit.walking.rides import rides_for
from probe_studio.audit.walking.running import play_plan
from probe_studio.audit.walking.trail import TrailRecorder
from probe_studio.common.errors import UserError
from probe_studio.controllers.step import Setup
from probe_studio.runs.runner import runner_of
from probe_studio.scene.event_kinds import EVENT_KINDS

_GROWTH = 1.2
_RANKS = {kind: rank for rank, kind in enumerate(EVENT_KINDS)}


class Trial(NamedTuple):
    """What a change did to a walk."""

    walk: Audit
    cleared: list[Finding]  # Of the earlier walk, with nothing left of them.
    new: list[Finding]  # Of this one: new, or spread to where the earlier was clean.


def walk(
    setup: Setup,
    within: Box | None = None,
    progress: Progress = lambda _: None,
    *,
    near: Sequence[Finding] | None = None,
    explain: bool = True,
    certify: bool = True,
    so_far: Callable[[list[Finding]], None] | None = None,
) -> Audit:
    """`progress` may raise to cancel. Too much ground, no ground, or a body that is still, raises UserError.

    With `near`, only the runs that pass those findings are played. Without `explain`, findings have their
    kinds and places alone: no cause or replay. `so_far` is given all such findings, whenever there are more.
    Without `certify`, no finding is tried under other values of what the import assumed.
    """
    setup = setup.at(0.0)
    gait = gait_of(setup)
    (plan, ground), gap = plan_for(setup, gait, within, part_of(progress, 0.0, 0.05)), same_place(setup, gait)
    rides = _rides_in_reach(setup, gait, within)
    plan += chain.from_iterable(rides)
    if not plan:
        raise UserError(f"nothing was walked: {_why_no_ground(ground, within)}")
    if near is not None:
        plan = _runs_near(plan, gait, near, gap + setup.scene.capsule.height)
    on_found = _reporter(setup, gap, so_far) if so_far else lambda _: None
    recorder = TrailRecorder(setup)
    occurrences, coverage = play_plan(setup, gait, plan, part_of(progress, 0.05, 0.9), on_found, recorder.add)
    walked = sum(each.length for each in ground.walkways)
    coverage = coverage._replace(ground=walked, out_of_reach=ground.out_of_reach, too_tight=ground.too_tight)
    coverage = coverage._replace(platforms=len(rides), ridden=sum(map(bool, rides)))
    groups = by_place(occurrences, gap)
    if so_far:
        so_far([merged(setup, group) for group in groups])
    if explain:
        findings = explained(setup, gait, groups, part_of(progress, 0.9, 0.93))
    else:
        findings = [merged(setup, group) for group in groups]
    findings.sort(key=lambda each: (_RANKS[each.kind], -each.amount, each.worst))
    dropped = tuple(each for each in findings if explain and each.replay is None)
    findings = [each for each in findings if each.replay or not explain]
    if explain and not findings and coverage.cut_short > coverage.runs / 2:
        raise UserError(
            f"the game ended {coverage.cut_short:,} of {coverage.runs:,} runs early, so most of the level "
            "was not walked: it kills, moves or pauses the player. Give a prelude that gets past a cut-scene"
        )
    found = Audit(setup.scene, setup.probe, gap, coverage, findings, setup.controller, within)
    found = found._replace(walked_by=runner_of(setup).ran_by(setup), dropped=dropped)
    if not (explain and certify):
        return found
    found = with_certainty(found._replace(trail=recorder.trail()), setup, part_of(progress, 0.93, 0.98))
    of_check = check_findings(setup, within, part_of(progress, 0.98, 1.0)) if near is None else ()
    return found._replace(findings=[*found.findings, *of_check])


def _rides_in_reach(setup: Setup, gait: Gait, within: Box | None) -> list[list[PlannedRun]]:
    rides, still = list(rides_for(setup, gait, within)), without_platforms(setup)
    starts = [np.array([each.start for each in runs]) for runs in rides if runs]
    reached = iter(are_in_reach(still.scene, still.world.geometry, starts))
    return [runs * (bool(runs) and next(reached)) for runs in rides]


def _reporter(
    setup: Setup, gap: float, so_far: Callable[[list[Finding]], None]
) -> Callable[[list[Occurrence]], None]:
    """Grouping takes longer as the occurrences grow, so they are told each time that they have grown much."""
    known, told = list[Occurrence](), 0

    def add(more: list[Occurrence]) -> None:
        nonlocal told
        known.extend(more)
        if len(known) > _GROWTH * told:
            told = len(known)
            so_far([merged(setup, group) for group in by_place(known, gap)])

    return add


def _why_no_ground(ground: WalkableGround, within: Box | None) -> str:
    where = "in that part" if within else "on this level"
    if ground.out_of_reach:
        return f"the body cannot get to any ground {where} from where it is; put it where the player starts"
    return f"the body {'only just fits' if ground.too_tight else 'can stand nowhere'} {where}"


def walk_again(
    before: Audit,
    setup: Setup,
    progress: Progress = lambda _: None,
    *,
    near: Sequence[Finding] | None = None,
    so_far: Callable[[list[Finding]], None] | None = None,
) -> Trial:
    """Tries a changed scene or controller, with the plan that an audit of it would have.

    With `near`, only those findings can be cleared. `travelled` is then that of the runs near them, so
    compare it with a trial of the unchanged setup.
    """
    after = walk(setup, before.within, progress, near=near, explain=False, so_far=so_far)
    cleared = diff_findings(before.findings if near is None else near, after.findings, before.step).fixed
    return Trial(
        after, cleared, diff_findings([*before.findings, *before.dropped], after.findings, before.step).broke
    )


def _runs_near(
    plan: Sequence[PlannedRun], gait: Gait, findings: Sequence[Finding], margin: float
) -> list[PlannedRun]:
    import shapely

    if not findings:
        return []
    places = shapely.STRtree(np.asarray(shapely.points(np.vstack([each.positions for each in findings]))))
    across, up = np.abs(gait.jump[-1]).tolist()

    def passes(run: PlannedRun) -> bool:
        if run.platform and len(
            places.query(shapely.box(*run.platform[0], *run.platform[1]), "dwithin", margin)
        ):
            return True
        if run.walkway is None or not run.is_walk:
            reach = margin + up * (run.purpose != "drop") + 3 * across * (run.purpose == "jump")
            return bool(len(places.query(shapely.Point(run.start), "dwithin", reach)))
        low, high = sorted((run.start.x, run.until))
        xs = [low, *run.walkway.xs[slice(*np.searchsorted(run.walkway.xs, (low, high)))], high]
        path = shapely.linestrings(xs, np.interp(xs, run.walkway.xs, run.walkway.ys))
        return bool(len(places.query(path, "dwithin", margin)))

    return [run for run in plan if passes(run)]
