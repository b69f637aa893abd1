"""The search for the smallest changes that cure an audit's findings, and do no harm."""

from bisect import bisect_left
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, get_args

from probe_studio.audit.fixes.advice import Advice, NoFix, conflicts
from probe_studio.audit.fixes.changes import Change, Fix, Target
from probe_studio.audit.fixes.evaluation import FEW, MANY, Evaluator, SpotTrial, sample_of
from probe_studio.audit.fixes.game import game_of
from probe_studio.audit.fixes.game_check import check_advice
from probe_studio.audit.fixes.level import level_sweeps, slick_sweeps
from probe_studio.audit.fixes.platforms import platform_sweeps
from probe_studio.audit.fixes.settings import Sweep, setting_sweeps
from probe_studio.audit.fixes.sifting import builders_among, levelling_sweeps, with_effect
from probe_studio.audit.fixes.steering import least_value
from probe_studio.audit.fixes.trials import WalkingTrials
from probe_studio.audit.progress import Progress
from probe_studio.audit.result import Audit
from probe_studio.common.errors import SceneError
from probe_studio.common.words import counted
from probe_studio.probes.probe import ProbeError

_MANY_IN_A_GAME = 3  # Each of its runs starts the game again.
_MOST_TRIES = 4  # The whole audits that one sweep may have.
_MOST_FIXES = 6
_OVERSHOOTS = 0.5  # If a change cures when short by this share, a value with one more digit is looked for.


class _Candidate(NamedTuple):
    """A sweep that cured findings in spot checks."""

    sweep: Sweep
    gains: dict[int, list[int]]  # By the place of a change, the findings that no smaller one cured.

    @property
    def clears(self) -> set[int]:
        return {index for some in self.gains.values() for index in some}


def advice_for(
    found: Audit,
    progress: Progress = lambda _: None,
    wanted: Sequence[int] | None = None,
) -> Advice:
    """`wanted` has indices of findings, or else all but the accepted are. `progress` may raise to cancel."""
    if wanted is None:
        wanted = [index for index, each in enumerate(found.findings) if not each.accepted]
    of_check = [index for index in wanted if found.findings[index].is_of_the_check]
    first = check_advice(found, of_check, lambda _: progress(0.0)) if of_check else Advice()
    # The check's findings come last, so the others keep their indices without them.
    others = found._replace(findings=[each for each in found.findings if not each.is_of_the_check])
    wanted = [index for index in wanted if index < len(others.findings)]
    fixes, no_fixes = _Search(others, wanted, progress).advice() if wanted else Advice()
    fixes = tuple(each._replace(among=len(found.findings)) for each in fixes)

    def is_for_doubts(fix: Fix) -> bool:
        return not any(found.findings[index].fails_audit for index in fix.cleared)

    return Advice(tuple(sorted(first.fixes + fixes, key=is_for_doubts)), first.no_fixes + no_fixes)


def rank(fix: Fix) -> tuple[bool, bool, int, int]:
    return fix.does_harm, fix.breaks > 0, fix.breaks - fix.clears, get_args(Target).index(fix.change.part)


class _Search:
    """The work is bounded by counts and never by the clock, so that a scene always gets the same fixes."""

    def __init__(self, found: Audit, wanted: Sequence[int], progress: Progress) -> None:
        self._findings, self._wanted = found.findings, wanted
        self._done, self._walking = 0.0, found.walked
        self._evaluator = evaluator = Evaluator(found, wanted, lambda: progress(self._done))
        self._setup, self._trials = evaluator.setup, evaluator.trials
        self._game = game_of(self._setup) if found.walked else None
        self._many = _MANY_IN_A_GAME if self._game else MANY
        self._is_cut_short = False
        self._tried: dict[str, None] = {}
        self._results: list[Fix] = []

    def advice(self) -> Advice:
        """What the causes name comes first. The other settings are tried for the findings that are left."""
        sweeps = list(setting_sweeps(self._setup, walking=self._walking))
        findings = [self._findings[index] for index in self._wanted]
        if self._game:  # A game takes no edits to its shapes, but one of its settings may build ground.
            builders = builders_among(self._setup, self._game, sweeps)
            sweeps = [each for each in sweeps if each.name not in builders]
            shapes = list(levelling_sweeps(self._setup, self._game, builders, findings))
        else:
            shapes = [*platform_sweeps(self._setup, findings), *level_sweeps(self._setup, findings)]
        # A game has too many switches to try them all at once.
        flags = [each for each in sweeps if isinstance(each.changes[0].value, bool) and not self._game]
        others = [each for each in sweeps if each not in flags]
        first = [each for sweep in others for each in self._steered(sweep)]
        self._try(first + [(each, list(self._wanted)) for each in (*flags, *shapes)], 0.0)
        # A lip may be mended in the level, but one setting that mends them all is less work.
        left = self._left(each for each in self._results if each.change.setting)
        unnamed = {
            each.name: [index for index in left if not self._names(index, each.name)] for each in others
        }
        rest = self._with_effect([each for each in others if unnamed[each.name]], left)
        self._try([(each, unnamed[each.name]) for each in rest], 0.5)
        self._try_slick()
        results = sorted({each.change.text: each for each in self._results}.values(), key=rank)
        fixes = list[Fix]()
        for fix in (each for each in results if not each.does_harm):
            # Beside fixes that clear the same, one is worth listing only if it is clean, and they are few.
            if self._left([*fixes, fix]) != self._left(fixes) or (
                len(fixes) < _MOST_FIXES and not fix.breaks
            ):
                fixes.append(fix)
        return Advice(tuple(fixes), tuple(self._no_fixes(results)))

    def _try_slick(self) -> None:
        """A hang that is left, or that another change would bring, is worth a whole audit at any cost."""
        left = self._left(self._results)
        brought = (kind for fix in self._results if self._is_needed(fix.cleared) for kind in fix.broken_kinds)
        if self._game or "stuck" not in {*self._evaluator.by_kind(left), *brought}:
            return
        for sweep in slick_sweeps(self._setup):
            self._tried[sweep.name] = None
            for change in filter(self._evaluator.can_run, sweep.changes):
                tried = self._evaluator.tried_in_full(change, self._is_needed)
                self._results += [each for each in tried if self._is_needed(each.cleared)]
                if not any(each.does_harm for each in tried):
                    break

    def _with_effect(self, sweeps: list[Sweep], indices: Sequence[int]) -> list[Sweep]:
        if not (self._game and isinstance(trials := self._trials, WalkingTrials)):
            return sweeps
        few = [
            self._findings[index]
            for some in self._evaluator.by_kind(indices).values()
            for index in sample_of(some, FEW)
        ]
        kept = with_effect(self._setup, sweeps, lambda setups: trials.differ(setups, few))
        if idle := {each.name for each in sweeps} - {each.name for each in kept}:
            self._tried[f"{counted(len(idle), 'setting')} of no effect there"] = None
        return kept

    def _left(self, results: Iterable[Fix]) -> list[int]:
        mended = {index for fix in results if not fix.does_harm for index in fix.cleared}
        return [index for index in self._wanted if index not in mended]

    def _is_needed(self, cleared: Iterable[int]) -> bool:
        """A second way to clear the same findings is worth little more work."""
        return not set(self._left(self._results)).isdisjoint(cleared)

    def _no_fixes(self, results: Sequence[Fix]) -> Iterator[NoFix]:
        left = {index: self._findings[index].kind for index in self._left(results)}
        for conflict in conflicts(self._setup, left.copy(), [each for each in results if each.does_harm]):
            left = {index: left[index] for index in sorted(left.keys() - conflict.left)}
            yield conflict
        if left:
            yield NoFix(
                tuple(left), tuple(left.values()), tried=tuple(self._tried), is_cut_short=self._is_cut_short
            )

    def _names(self, index: int, setting: str) -> bool:
        cause = self._findings[index].cause
        return cause is not None and setting in cause.settings

    def _steered(self, sweep: Sweep) -> Iterator[tuple[Sweep, list[int]]]:
        """The sweep with the findings whose causes name it, from the least value that any calls for."""
        side, needs = (sweep.changes[0].value or 0.0) - sweep.now, dict[int, float | None]()
        for index in self._wanted:
            if (cause := self._findings[index].cause) and self._names(index, sweep.name):
                least = least_value(cause, sweep.name)
                if least is None or (least - sweep.now) * side > 0:
                    needs[index] = least
        values = [each for each in needs.values() if each is not None]
        if values and len(values) == len(needs):
            sweep = sweep.starting_at(min(values, key=lambda each: each * side))
        if needs and sweep.changes:
            yield sweep, list(needs)

    def _try(self, sweeps: Sequence[tuple[Sweep, list[int]]], done: float) -> None:
        """Trying these takes half of the progress, from `done`."""
        candidates = self._candidates(sweeps, done)
        count = len(candidates)
        while candidates:
            self._done = done + 0.5 - 0.3 * len(candidates) / count
            left = self._evaluator.by_kind(self._left(self._results))
            candidates.sort(key=lambda each: -_worth(each.clears, left, self._many))
            candidate = candidates.pop(0)
            is_tried = any(fix.change.setting == candidate.sweep.name for fix in self._results)
            if self._game and is_tried and not self._is_needed(candidate.clears):
                continue  # The setting has done its work the other way.
            # A kind of fault that has had no whole audit yet gets one, however large the level is.
            untried = self._evaluator.by_kind(candidate.clears).keys() - {
                kind for fix in self._results for kind in fix.cleared_kinds
            }
            if self._evaluator.audits_left > -len(self._evaluator.by_kind(self._wanted)) * bool(untried):
                self._results += self._best_of(candidate)
            else:
                self._is_cut_short = True

    def _candidates(self, sweeps: Sequence[tuple[Sweep, list[int]]], done: float) -> list[_Candidate]:
        """The sweeps advance in step, so that a game can play the trials of all of them at once."""
        runnable = [
            (sweep._replace(changes=changes), indices)
            for sweep, indices in sweeps
            if (changes := [each for each in sweep.changes if self._evaluator.can_run(each)])
        ]
        # A setting whose small changes alter the pace is part of the character, and cures only by luck.
        is_own = self._game or self._setup.controller.is_users
        mild = {
            place: self._evaluator.setup_with(sweep.changes[:2][-1])
            for place, (sweep, _) in enumerate(runnable)
            if is_own and (sweep.change_to or self._game)
        }
        if mild and isinstance(self._trials, WalkingTrials):
            self._trials.measure_paces(list(mild.values()))
        usable = [
            (_Candidate(sweep, {}), indices)
            for place, (sweep, indices) in enumerate(runnable)
            if place not in mild or self._trials.keeps_pace(mild[place])
        ]
        searches = [self._search(candidate, indices) for candidate, indices in usable]
        while trials := [trial for each in searches if (trial := next(each, None))]:
            self._done = done + 0.2 * (1 - len(trials) / len(searches))
            self._evaluator.check(trials)
        return [each for each, _ in usable if each.gains]

    def _search(self, candidate: _Candidate, indices: list[int]) -> Iterator[SpotTrial]:
        """Fills in the candidate's gains, and yields each trial just before it needs the result."""
        sweep, kinds = candidate.sweep, self._evaluator.by_kind(indices)
        self._tried[sweep.name] = None
        if sweep.least is None and sweep.changes[0].setting:
            affected = yield from self._affected(sweep, kinds.values())
            kinds = {kind: kinds[kind] for kind in affected}
        left = [index for some in kinds.values() for index in sample_of(some, self._many)]
        for place, change in enumerate(sweep.changes):
            yield change, left
            if gained := self._evaluator.cured(sweep, change, left):
                left, candidate.gains[place] = [index for index in left if index not in gained], gained

    def _affected(self, sweep: Sweep, kinds: Iterable[list[int]]) -> Generator[SpotTrial, None, list[str]]:
        """The kinds of which some change of a sweep cures one of a few findings. The largest goes first."""
        left, affected = [index for some in kinds for index in sample_of(some, FEW)], list[str]()
        for change in [*sweep.changes[:0:-2], sweep.changes[0]]:
            yield change, left
            checks = self._evaluator.spot_checks(change, left)
            affected += self._evaluator.by_kind(index for index in left if checks[index].is_cure)
            left = [
                index
                for index in left
                if checks[index].differs and self._findings[index].kind not in affected
            ]
        return affected

    def _best_of(self, candidate: _Candidate) -> list[Fix]:
        """A larger value is not always better, so each is judged by a whole audit of its own."""
        tried: list[Fix] = []
        with suppress(ProbeError, SceneError):
            for count, change in enumerate(self._changes_to_try(candidate, tried)):
                if count and self._evaluator.audits_left <= 0:
                    self._is_cut_short = True
                    break
                tried += self._evaluator.tried_in_full(change, self._is_needed)
                if count and tried and not self._is_needed(tried[-1].cleared):
                    break
        now = candidate.sweep.now
        return sorted(tried, key=lambda each: (rank(each), abs((each.change.value or 0.0) - now)))[:1]

    def _changes_to_try(self, candidate: _Candidate, tried: list[Fix]) -> Iterator[Change]:
        """Each depends on how those before it did, which the caller adds to `tried`."""
        sweep, (*earlier, first), clears = candidate.sweep, candidate.gains, candidate.clears
        hardest = candidate.gains[first]
        # What cured the whole sample of a kind is meant to cure the rest of it too.
        kinds = self._evaluator.by_kind(self._wanted).values()
        aim = clears.union(*(some for some in kinds if clears >= set(sample_of(some, self._many))))
        half = sweep.short_of(sweep.changes[first], _OVERSHOOTS)
        overshoots = half and all(
            each.is_cure for each in self._evaluator.spot_checks(half, hardest).values()
        )
        narrowed = self._narrowed(sweep, first, hardest) if overshoots else []
        changes = [*narrowed, *sweep.changes[first:]]
        # A value of 0 does away with a thing altogether, and so always gets a try.
        changes = changes[:_MOST_TRIES] + [each for each in changes[_MOST_TRIES:] if each.value == 0]
        near = [self._findings[index] for index in hardest[:FEW]]
        for change in changes:
            if change is not changes[-1] and not self._trials.holds_near(
                self._evaluator.setup_with(change), near
            ):
                continue
            yield change
            if tried and tried[-1].does_harm and not overshoots and change is changes[0]:
                yield from self._narrowed(sweep, first, hardest)
            # Harm at a finding grows with the change, but a new finding may go again.
            if any(not fix.breaks if fix.does_harm else aim <= set(fix.cleared) for fix in tried):
                break
        # A smaller change may cure fewer, and be harmless.
        if earlier and all(fix.does_harm for fix in tried):
            yield sweep.changes[earlier[-1]]

    def _narrowed(self, sweep: Sweep, place: int, indices: list[int]) -> list[Change]:
        """The smallest change short of a round one that cures these too, if there is any."""
        finer = sweep.finer_before(place)
        least = bisect_left(
            finer, True, key=lambda each: self._evaluator.cured(sweep, each, indices) == indices
        )
        return finer[least : least + 1]


def _worth(sampled: set[int], kinds: dict[str, list[int]], most: int) -> float:
    """About how many of the findings in `kinds` the sampled ones stand for."""
    return sum(len(sampled.intersection(some)) * max(len(some) / most, 1) for some in kinds.values())
