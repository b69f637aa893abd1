"""Trying a change: quickly at one finding, and then by the whole audit."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from probe_studio.audit.findings import Finding, FindingsDiff, diff_findings
from probe_studio.audit.judge import find_faults, truth_in
from probe_studio.audit.result import Audit
from probe_studio.audit.standing import audit
from probe_studio.audit.walking.gait import SETTLE, level_floor_path
from probe_studio.audit.walking.running import faults_among
from probe_studio.audit.walking.walk import walk_again
from probe_studio.controllers.step import Setup
from probe_studio.probes.probe import ProbeRun, run_probe
from probe_studio.runs.events import events_in
from probe_studio.runs.frames import Frames, strides
from probe_studio.runs.run import Run
from probe_studio.runs.runner import Runner, run_scripts
from probe_studio.scene.event_kinds import EVENT_KINDS
from probe_studio.scene.model import Floats

_SAME_PACE = 0.03  # A character whose walk or jump differs by a greater share is another character.
# A changed body must get this share of the way that it got before: in one replay, and in a whole walk.
_AS_FAR, _AS_FAR_IN_ALL, _AS_FAR_IF_STOPPED = 0.9, 0.98, 0.7
_WALK_SECONDS, _JUMP_SECONDS = 0.3, 1.5
# A search may do this much work by whole audits, but is never allowed fewer than `_FEWEST_AUDITS`.
_FRAME_BUDGET, _POSITION_BUDGET = 50_000, 400_000
_FEWEST_AUDITS, _MOST_STANDING_AUDITS = 2, 6
_SHORT_WALK = 10_000  # Frames. It costs little more than the runs near its findings do.


class SpotCheck(NamedTuple):
    """What came of trying a change at one finding."""

    is_clear: bool
    differs: bool  # The change made some difference there.


class WalkingTrials:
    def __init__(self, runner: Runner, setup: Setup, found: Audit, tick: Callable[[], None]) -> None:
        self._runner, self._setup, self._found, self._tick = runner, setup, found, tick
        self._usual_motion = _walk_and_jump(runner, setup)
        self._before: dict[int, Frames] = {}  # By the id of a finding, its replay in the unchanged setup.
        self.most_audits = max(_FEWEST_AUDITS, _FRAME_BUDGET // max(found.coverage.frames, 1))

    def moves_alike(self, changed: Setup) -> bool:
        """A body that goes more slowly, or no longer jumps or falls as it did, is no cure."""
        room = _SAME_PACE * (np.abs(self._usual_motion) + self._setup.scene.capsule.height)
        return bool((np.abs(_walk_and_jump(self._runner, changed) - self._usual_motion) <= room).all())

    def spot_checks(self, changed: Setup, findings: Sequence[Finding]) -> list[SpotCheck]:
        """The findings' replays go to the runner as one batch."""
        unplayed = [each for each in findings if id(each) not in self._before]
        for finding, run in zip(unplayed, self._replays(self._setup, unplayed), strict=True):
            self._before[id(finding)] = run.frames
        checks, width = [], changed.scene.capsule.width
        for finding, run in zip(findings, self._replays(changed, findings), strict=True):
            before = self._before[id(finding)]
            is_gone = all(
                each.kind != finding.kind for each in faults_among(events_in(run), run.frames, width)
            )
            is_same = all(np.array_equal(before[name], run.frames[name]) for name in ("position", "grounded"))
            checks.append(
                SpotCheck(is_gone and _is_cure(finding.kind, before, run.frames, width), not is_same)
            )
        return checks

    def _replays(self, setup: Setup, findings: Sequence[Finding]) -> Iterator[Run]:
        for run in run_scripts(self._runner, setup, [each.replay for each in findings if each.replay]):
            self._tick()
            yield run

    def holds_near(self, changed: Setup, findings: Sequence[Finding]) -> bool:
        """A replay is one run, and a fault can depend on where a frame falls."""
        if self._found.coverage.frames < _SHORT_WALK:
            return True
        trial = walk_again(self._found, changed, lambda _: self._tick(), near=findings, runner=self._runner)
        return len(trial.cleared) == len(findings)

    def in_full(self, changed: Setup) -> FindingsDiff | None:
        trial = walk_again(self._found, changed, lambda _: self._tick(), runner=self._runner)
        # A body that keeps to the floor meets the lips that it used to fly over, and its walks end there.
        is_stopped = any(each.kind in ("blocked", "stuck") for each in trial.walk.findings)
        share = _AS_FAR_IF_STOPPED if is_stopped else _AS_FAR_IN_ALL
        gets_as_far = trial.walk.coverage.travelled >= share * self._found.coverage.travelled
        return FindingsDiff(trial.cleared, trial.new) if gets_as_far else None


class StandingTrials:
    def __init__(self, setup: Setup, found: Audit, tick: Callable[[], None]) -> None:
        self._setup, self._found, self._tick = setup, found, tick
        affordable = _POSITION_BUDGET // max(found.coverage.positions, 1)
        self.most_audits = min(max(_FEWEST_AUDITS, affordable), _MOST_STANDING_AUDITS)

    def moves_alike(self, changed: Setup) -> bool:
        return True

    def spot_checks(self, changed: Setup, findings: Sequence[Finding]) -> list[SpotCheck]:
        self._tick()
        return [self._spot_check(changed, finding) for finding in findings]

    def _spot_check(self, changed: Setup, finding: Finding) -> SpotCheck:
        before, after = (self._probed(setup, finding) for setup in (self._setup, changed))
        faults = find_faults(changed.world, after, truth_in(changed.scene, changed.world, after.capsule))
        answers = {(run.ground.grounded, run.ground.distance, run.ground.normal) for run in (before, after)}
        return SpotCheck(
            not after.error and all(each.kind != finding.kind for each in faults), len(answers) > 1
        )

    def _probed(self, setup: Setup, finding: Finding) -> ProbeRun:
        scene, probe = setup.scene, setup.probe
        body = scene.capsule.at(finding.worst + (0.0, probe.skin(scene) - probe.skin(self._setup.scene)))
        return run_probe(probe, setup.world, body, probe.settings_in(scene), scene.units)

    def holds_near(self, changed: Setup, findings: Sequence[Finding]) -> bool:
        return True

    def in_full(self, changed: Setup) -> FindingsDiff | None:
        step = self._found.step
        after = audit(changed.scene, changed.world, changed.probe, step, lambda _: self._tick())
        return diff_findings(self._found.findings, after.findings, step)


def _is_cure(kind: str, before: Frames, after: Frames, width: float) -> bool:
    """An event can go while its fault stays, as when a longer reach calls a body on a wall grounded."""
    if len(after) <= SETTLE:
        return False
    moved_alike = all(np.array_equal(before[key], after[key]) for key in ("position", "velocity"))
    if moved_alike and not EVENT_KINDS[kind].is_flag_fault:
        return False
    if kind == "slides":
        was, now = (np.abs(strides(each))[each["move"] == 0].sum() for each in (before, after))
        return bool(now < was / 2)
    apart = np.hypot(*(after["position"][-1] - before["position"][-1]))
    if kind == "stuck" and not after["grounded"][-1] and apart < width / 2:
        return False  # The body only shakes where it used to hang.
    was, now = (float(each["position"][-1, 0] - each["position"][0, 0]) for each in (before, after))
    direction = int(before["move"][-1])
    return now * direction >= _AS_FAR * was * direction - width / 2


def _walk_and_jump(runner: Runner, setup: Setup) -> Floats:
    """On a level floor: how far it walks, the top and the mean height of a jump, and where it ends."""
    walking = round(_WALK_SECONDS / setup.dt)
    xs, ys = level_floor_path(runner, setup, walking, round(_JUMP_SECONDS / setup.dt)).T
    rise = ys[SETTLE + walking - 1 :] - ys[SETTLE + walking - 1]
    return np.array([xs[SETTLE + walking - 1], rise.max(), rise.mean(), xs[-1]])
