"""Trying one change: by spot checks at some findings, which are remembered, and by a whole audit."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import compress
from typing import TypeVar

from probe_studio.audit.fixes.changes import Change, Fix
from probe_studio.audit.fixes.measures import FAILED, Measure, Reading, SpotCheck
from probe_studio.audit.fixes.settings import Sweep
from probe_studio.audit.fixes.standing_trials import StandingTrials
from probe_studio.audit.fixes.trials import WalkingTrials
from probe_studio.audit.result import Audit
from probe_studio.common.errors import SceneError
from probe_studio.controllers.step import Setup
from probe_studio.physics.world import World
from probe_studio.probes.probe import ProbeError
from probe_studio.runs.runner import runner_of

T = TypeVar("T")
SpotTrial = tuple[Change, Sequence[int]]  # A change, and the findings at which to try it.

FEW, MANY = 2, 8  # So many findings of a kind show whether a setting matters, and what value it needs.
_FEWEST_AUDITS = 2  # A search may always run so many, however large the level is.
_ROOM = 0.1, 0.05  # Of a change, and of its value. It must still cure when short by the lesser of these.
UNSEEN = 0.1  # Of the body's height, or of twice its width. No player sees it float by less.


class Evaluator:
    """Findings go by their indices in the audit. `tick` is called between runs, and may raise to cancel."""

    def __init__(self, found: Audit, wanted: Sequence[int], tick: Callable[[], None]) -> None:
        self._findings, self._wanted = found.findings, wanted
        self.setup = setup = found.setup_in(World(found.scene))
        self.trials = (
            WalkingTrials(setup, found, tick) if found.walked else StandingTrials(setup, found, tick)
        )
        self.audits_left = max(self.trials.affordable_audits, _FEWEST_AUDITS)
        self._setups: dict[tuple[str, str], Setup] = {}
        self._checks: dict[tuple[Setup, int], SpotCheck] = {}

    def by_kind(self, indices: Iterable[int]) -> dict[str, list[int]]:
        kinds: dict[str, list[int]] = {}
        for index in indices:
            kinds.setdefault(self._findings[index].kind, []).append(index)
        return kinds

    def setup_with(self, change: Change) -> Setup:
        key = change.part, change.text
        if key not in self._setups:
            self._setups[key] = change.made_in(self.setup)
        return self._setups[key]

    def can_run(self, change: Change) -> bool:
        with suppress(SceneError):
            return runner_of(self.setup).can_run(self.setup_with(change))
        return False

    def check(self, trials: Sequence[SpotTrial]) -> None:
        """The spot checks that have not been made yet go to the runner as one batch."""
        keys = dict.fromkeys(
            (self.setup_with(change), index) for change, indices in trials for index in indices
        )
        new = [each for each in keys if each not in self._checks]
        try:
            checks = self.trials.spot_checks([(changed, self._findings[index]) for changed, index in new])
            self._checks.update(zip(new, checks, strict=True))
        except ProbeError:  # A user's code may fail at one value, such as 0, and work at the others.
            for each in trials if len(trials) > 1 else ():
                self.check([each])
            self._checks = dict.fromkeys(new, FAILED) | self._checks

    def spot_checks(self, change: Change, indices: Sequence[int]) -> dict[int, SpotCheck]:
        self.check([(change, indices)])
        return {index: self._checks[self.setup_with(change), index] for index in indices}

    def cured(self, sweep: Sweep, change: Change, indices: Sequence[int]) -> list[int]:
        """The findings that the change cures, with room to spare."""
        for each in filter(None, (change, sweep.short_of(change, *_ROOM))):
            indices = [index for index, check in self.spot_checks(each, indices).items() if check.is_cure]
        return list(indices)

    def tried_in_full(self, change: Change, is_needed: Callable[[list[int]], bool]) -> list[Fix]:
        """A finding is cleared only if it measures better, and the whole audit finds nothing left of it.

        `is_needed` tells whether some of those findings have no fix yet, which is worth a closer look.
        """
        changed, findings = self.setup_with(change), self._findings
        if not self.trials.keeps_pace(changed):
            return []
        checks = self.spot_checks(change, range(len(findings)))
        cleared = [index for index, check in checks.items() if check.is_cure]
        if change.setting:
            cleared = self._without_luck(changed, cleared)
        if set(cleared).isdisjoint(self._wanted):
            return []
        self.audits_left -= 1
        if (result := self.trials.in_full(changed)) is None:
            return []
        gone = set(map(id, result.fixed))
        cleared = [index for index in cleared if id(findings[index]) in gone]
        if set(cleared).isdisjoint(self._wanted):
            return []
        harms = [each.harm for index, each in checks.items() if each.harm and not findings[index].unreachable]
        harms = harms or list(result.harms)
        floating, body = self.trials.floating(changed), changed.scene.capsule
        if floating.is_worse and floating.after > UNSEEN * min(body.height, 2 * body.width):
            harms.append(floating)
        new = [each for each in result.broke if not each.unreachable]
        # A new finding may be no harm, as where a body hops down what it used to fall down.
        is_in_doubt = new and change.setting and is_needed(cleared)
        sample = sample_of(new, FEW if result.is_partial else MANY)
        readings = self.trials.readings_at_new(changed, sample) if is_in_doubt else []
        harms += [each for each in readings if each._replace(noise=0.0).is_worse]
        only_uncovers = bool(readings) and len(new) <= MANY and all(each.before > 0 for each in readings)
        kinds = tuple(findings[index].kind for index in cleared)
        gains = _greatest(checks[index].reading for index in cleared)
        fix = Fix(change, tuple(cleared), kinds, len(findings), changed.scene.units, gains, _greatest(harms))
        broken = tuple(each.kind for each in new)
        return [fix._replace(broken_kinds=broken, only_uncovers=only_uncovers, is_partial=result.is_partial)]

    def _without_luck(self, changed: Setup, cleared: list[int]) -> list[int]:
        """A fault may depend on where a frame falls, which any setting can shift. A few tell for a kind."""
        kinds = self.by_kind(cleared).values()
        sample = [index for some in kinds for index in sample_of(some, FEW)]
        recurs = self.trials.recurs_at_an_offset(changed, [self._findings[index] for index in sample])
        lucky = set(compress(sample, recurs))
        lucky.update(*(some for some in kinds if lucky >= set(sample_of(some, FEW))))
        return [index for index in cleared if index not in lucky]


def sample_of(some: list[T], most: int) -> list[T]:
    return some if len(some) <= most else [some[len(some) * n // most] for n in range(most)]


def _greatest(readings: Iterable[Reading]) -> tuple[Reading, ...]:
    """For each measure, the reading that changed the most."""
    greatest: dict[Measure, Reading] = {}
    for each in readings:
        greatest[each.measure] = max(greatest.get(each.measure, each), each, key=lambda it: abs(it.gain))
    return tuple(greatest.values())
