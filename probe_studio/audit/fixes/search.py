"""The search for the smallest changes that clear an audit's findings."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from operator import gt, lt
from typing import NamedTuple, get_args

import numpy as np

from probe_studio.audit.findings import Finding
from probe_studio.audit.fixes.changes import Change, Fix, Target, ValueSweep
from probe_studio.audit.fixes.level import level_sweeps
from probe_studio.audit.fixes.settings import setting_sweeps
from probe_studio.audit.fixes.trials import StandingTrials, WalkingTrials
from probe_studio.audit.progress import Progress, part_of
from probe_studio.audit.result import Audit
from probe_studio.audit.walking.ground import Box
from probe_studio.audit.walking.walk import walk
from probe_studio.common.errors import SceneError
from probe_studio.controllers.controller import BodyState
from probe_studio.controllers.step import Setup, advance
from probe_studio.physics.world import World
from probe_studio.probes.probe import ProbeError
from probe_studio.runs.runner import SIM_RUNNER, Runner
from probe_studio.scene.player import Input
from probe_studio.scene.vector import Vec2

_FEW, _MANY = 2, 8  # So many findings of a kind show whether a setting matters, and what value it needs.
_MOST_TRIES = 4  # One sweep gets at most this many whole audits.
_MOST_FIXES = 6
_ONE_FAULT = {"flicker": "lost-ground"}  # A log may show as the one what a walk shows as the other.


class _Candidate(NamedTuple):
    """Changes that cleared findings in spot checks."""

    changes: list[Change]  # The smallest that cleared the most, and those after it.
    clears: frozenset[int]
    hardest: list[int]  # The next smaller change did not clear these.


def fixes_of(found: Audit, progress: Progress = lambda _: None, runner: Runner = SIM_RUNNER) -> list[Fix]:
    """The best fix comes first. `progress` may raise to cancel."""
    setup = found.setup_in(World(found.scene))
    wanted = [index for index, each in enumerate(found.findings) if not each.accepted]
    return _Search(runner, setup, found, wanted, progress).fixes() if wanted else []


def fixes_for_events(
    setup: Setup, region: Box | None, events: Sequence[tuple[str, Vec2]], progress: Progress = lambda _: None
) -> list[Fix]:
    """Fixes for events, each a kind and a place of the soles, as a walk of the region shows them.

    `clears` counts those events, and `breaks` the new findings in the region. An event that the walk does not
    repeat gets no fix. Raises UserError if the region cannot be walked.
    """
    if not events:
        return []
    found = walk(setup, region, part_of(progress, 0.0, 0.25))
    reach = found.step + setup.scene.capsule.height / 2
    matches = [_findings_at(found.findings, kind, place, reach) for kind, place in events]
    wanted, fixes = sorted(set[int]().union(*matches)), []
    for fix in (
        _Search(SIM_RUNNER, setup, found, wanted, part_of(progress, 0.25, 1.0)).fixes() if wanted else ()
    ):
        gone = tuple(index for index, some in enumerate(matches) if some and some <= set(fix.cleared))
        kinds = tuple(events[index][0] for index in gone)
        fixes.append(fix._replace(cleared=gone, cleared_kinds=kinds, among=len(events), noun="event"))
    return sorted((each for each in fixes if each.cleared), key=_rank)


def _findings_at(findings: Sequence[Finding], kind: str, place: Vec2, reach: float) -> set[int]:
    distances = {
        index: float(np.hypot(*(each.positions - place).T).min())
        for index, each in enumerate(findings)
        if _ONE_FAULT.get(each.kind, each.kind) == _ONE_FAULT.get(kind, kind)
    }
    nearest = min(distances, key=distances.__getitem__, default=None)
    return {nearest} if nearest is not None and distances[nearest] <= reach else set()


def _rank(fix: Fix) -> tuple[bool, int, int]:
    return fix.breaks > 0, fix.breaks - fix.clears, get_args(Target).index(fix.change.part)


class _Search:
    """Its work is bounded by counts and never by the clock, so that a scene always gets the same fixes."""

    def __init__(
        self, runner: Runner, setup: Setup, found: Audit, wanted: list[int], progress: Progress
    ) -> None:
        self._runner, self._setup, self._findings, self._wanted = runner, setup, found.findings, wanted
        self._progress, self._done, self._walking = progress, 0.0, found.walked
        self._trials = (
            WalkingTrials(runner, setup, found, self._tick)
            if found.walked
            else StandingTrials(setup, found, self._tick)
        )
        self._audits = 0
        self._kinds: dict[str, list[int]] = {}
        for index in wanted:
            self._kinds.setdefault(found.findings[index].kind, []).append(index)

    def fixes(self) -> list[Fix]:
        sweeps = [*setting_sweeps(self._setup, walking=self._walking)]
        with suppress(SceneError):  # Merging may leave a shape that is none.
            sweeps += level_sweeps(self._setup, [self._findings[index] for index in self._wanted])
        candidates, fixes = list[_Candidate](), list[Fix]()
        for place, sweep in enumerate(sweeps):
            self._done = 0.4 * place / len(sweeps)
            with suppress(ProbeError, SceneError):  # A user's code may fail at a value that it never had.
                candidates += self._candidates(sweep)
        count = len(candidates)
        while candidates:
            self._done = 1 - 0.6 * len(candidates) / count
            mended = {index for fix in fixes if not fix.breaks for index in fix.cleared}
            candidates.sort(key=lambda each: -self._worth(each.clears - mended))
            candidate = candidates.pop(0)
            # A kind of fault that has no fix yet gets a try, however large the level is.
            untried = self._kinds_of(candidate.clears) - {kind for fix in fixes for kind in fix.cleared_kinds}
            extra_audits = len(self._kinds) - 1 if untried else 0
            if self._audits < self._trials.most_audits + extra_audits:
                fixes += self._best_of(candidate)
        fixes.sort(key=_rank)
        return [fix for fix in fixes if not any(_dominates(other, fix) for other in fixes)][:_MOST_FIXES]

    def _tick(self) -> None:
        self._progress(self._done)

    def _kinds_of(self, indices: Iterable[int]) -> set[str]:
        return {self._findings[index].kind for index in indices}

    def _worth(self, indices: frozenset[int]) -> float:
        """About how many findings these stand for."""
        return sum(max(len(self._kinds[self._findings[index].kind]) / _MANY, 1) for index in indices)

    def _cleared(self, changed: Setup, indices: Sequence[int]) -> list[int]:
        """Those of the findings that a spot check finds clear."""
        fair = [index for index in indices if not self._masks_fault(changed, self._findings[index])]
        checks = self._trials.spot_checks(changed, [self._findings[index] for index in fair])
        return [index for index, check in zip(fair, checks, strict=True) if check.is_clear]

    def _masks_fault(self, changed: Setup, finding: Finding) -> bool:
        """A longer reach only excuses false ground, and a shorter one a floor that is missed by a wall."""
        if finding.kind != "false-ground" and (self._walking or finding.place != "wall"):
            return False
        excuses = gt if finding.kind == "false-ground" else lt
        return any(map(excuses, _reaches(changed, finding), _reaches(self._setup, finding)))

    def _candidates(self, sweep: ValueSweep) -> Iterator[_Candidate]:
        setups = [change.made_in(self._setup) for change, _ in sweep]
        if not all(map(self._runner.can_run, setups)):
            return
        if sweep[0][0].setting and not self._trials.moves_alike(setups[0]):
            return
        kinds = self._affected_kinds(setups)
        sample = [
            index for kind, some in self._kinds.items() if kind in kinds for index in _sample_of(some, _MANY)
        ]
        if sweep[0][0].setting == "max_slides":  # At a flush seam, more slides only change which runs catch.
            sample = [index for index in sample if self._findings[index].place != "seam"]
        best: _Candidate | None = None
        left = sample
        for place, ((_, smaller), changed) in enumerate(zip(sweep, setups, strict=True)):
            gained = self._cleared(changed, left)
            if gained and smaller:
                gained = self._cleared(smaller.made_in(self._setup), gained)
            if gained:
                left = [index for index in left if index not in gained]
                changes = [change for change, _ in sweep[place:]]
                best = _Candidate(changes, frozenset(sample) - set(left), gained)
        if best:
            yield best

    def _affected_kinds(self, setups: list[Setup]) -> set[str]:
        """The kinds of which some change of a sweep clears one of a few findings."""
        few = [index for some in self._kinds.values() for index in _sample_of(some, _FEW)]
        checks = dict(
            zip(
                few,
                self._trials.spot_checks(setups[-1], [self._findings[index] for index in few]),
                strict=True,
            )
        )
        kinds = self._kinds_of(index for index, check in checks.items() if check.is_clear)
        for changed in setups[-2::-2]:
            left = [
                index for index in few if checks[index].differs and self._findings[index].kind not in kinds
            ]
            kinds |= self._kinds_of(self._cleared(changed, left))
        return kinds

    def _best_of(self, candidate: _Candidate) -> list[Fix]:
        """A larger value is not always better, so each is judged by a whole audit of its own."""
        tried: list[Fix] = []
        hardest = [self._findings[index] for index in candidate.hardest[:_FEW]]
        changes = candidate.changes[:_MOST_TRIES]
        # What cleared the whole sample of a kind is meant to clear the rest of it too.
        whole = (some for some in self._kinds.values() if candidate.clears >= set(_sample_of(some, _MANY)))
        aim = candidate.clears.union(*whole)
        for change in changes:
            if tried and self._audits >= self._trials.most_audits:
                break
            with suppress(ProbeError, SceneError):
                changed = change.made_in(self._setup)
                if not self._trials.moves_alike(changed):
                    break
                if change is not changes[-1] and not self._trials.holds_near(changed, hardest):
                    continue
                if (fix := self._tried(change, changed)) is None:
                    break
                tried.append(fix)
                if not fix.breaks and aim <= set(fix.cleared):
                    break
        return sorted((fix for fix in tried if set(fix.cleared) & set(self._wanted)), key=_rank)[:1]

    def _tried(self, change: Change, changed: Setup) -> Fix | None:
        self._audits += 1
        if (result := self._trials.in_full(changed)) is None:
            return None
        result = result._replace(
            fixed=[each for each in result.fixed if not self._masks_fault(changed, each)]
        )
        gone = {id(each) for each in result.fixed}
        cleared = tuple(index for index, each in enumerate(self._findings) if id(each) in gone)
        cleared_kinds, broken_kinds = (tuple(each.kind for each in some) for some in result)
        return Fix(change, cleared, cleared_kinds, broken_kinds, len(self._findings))


def _reaches(setup: Setup, finding: Finding) -> tuple[float, float]:
    """How far down ground counts: by the probe's settings, and as the controller asks for it in a run."""
    runs = advance(setup, BodyState(finding.replay.start), Input()).runs if finding.replay else ()
    asked = max((run.settings["reach"] + run.skin for run in runs), default=0.0)
    return setup.probe.settings_in(setup.scene)["reach"] + setup.probe.skin(setup.scene), asked


def _sample_of(indices: list[int], most: int) -> list[int]:
    return indices if len(indices) <= most else [indices[len(indices) * n // most] for n in range(most)]


def _dominates(one: Fix, other: Fix) -> bool:
    """A fix is not worth offering beside one that clears the same and breaks less."""
    only_moves_it = not set(one.broken_kinds).isdisjoint(other.cleared_kinds)
    return not only_moves_it and one.breaks < other.breaks and set(other.cleared) <= set(one.cleared)
