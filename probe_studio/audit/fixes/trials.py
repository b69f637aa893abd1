"""Trying a change: quickly at one finding, and then by the whole audit."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from probe_studio.audit.findings import Finding, FindingsDiff, diff_findings
from probe_studio.audit.judge import find_faults, truth_in
from probe_studio.audit.standing import Audit, audit
from probe_studio.audit.walking.gait import SETTLE, level_floor_path
from probe_studio.audit.walking.running import faults_among
from probe_studio.audit.walking.walk import Walk, walk_again
from probe_studio.controllers.step import Setup
from probe_studio.probes.probe import run_probe
from probe_studio.runs.events import FLAG_EVENTS, events_of
from probe_studio.runs.frames import Frames, strides
from probe_studio.runs.recording import recorded
from probe_studio.scene.model import Floats
from probe_studio.scene.player import unpacked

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
    outcome: object  # If it is equal to another, the change made no difference there.


class WalkingTrials:
    def __init__(self, setup: Setup, found: Walk, tick: Callable[[], None]) -> None:
        self._setup, self._found, self._tick = setup, found, tick
        self._usual_motion, self._before = _walk_and_jump(setup), dict[int, Frames]()
        self.most_audits = max(_FEWEST_AUDITS, _FRAME_BUDGET // max(found.frames, 1))

    def moves_alike(self, changed: Setup) -> bool:
        """A body that goes more slowly, or no longer jumps or falls as it did, is no cure."""
        room = _SAME_PACE * (np.abs(self._usual_motion) + self._setup.scene.capsule.height)
        return bool((np.abs(_walk_and_jump(changed) - self._usual_motion) <= room).all())

    def spot_check(self, changed: Setup, finding: Finding) -> SpotCheck:
        assert finding.replay
        start, inputs, _ = finding.replay
        run, width = recorded(changed, start, unpacked(inputs)), changed.scene.capsule.width
        frames = run.frames.copy()
        if changed is self._setup:
            self._before[id(finding)] = frames
        elif id(finding) not in self._before:
            self.spot_check(self._setup, finding)
        events = faults_among(events_of(changed, run), frames, width)
        is_clear = all(each.kind != finding.kind for each in events)
        is_clear = is_clear and _is_cure(finding.kind, self._before[id(finding)], frames, width)
        return SpotCheck(is_clear, (frames["position"].tobytes(), frames["grounded"].tobytes()))

    def holds_near(self, changed: Setup, findings: Sequence[Finding]) -> bool:
        """A replay is one run, and a fault can depend on where a frame falls."""
        if self._found.frames < _SHORT_WALK:
            return True
        trial = walk_again(self._found, changed, lambda _: self._tick(), near=findings)
        return len(trial.cleared) == len(findings)

    def in_full(self, changed: Setup) -> FindingsDiff | None:
        trial = walk_again(self._found, changed, lambda _: self._tick())
        # A body that keeps to the floor meets the lips that it used to fly over, and its walks end there.
        is_stopped = any(each.kind in ("blocked", "stuck") for each in trial.walk.findings)
        share = _AS_FAR_IF_STOPPED if is_stopped else _AS_FAR_IN_ALL
        gets_as_far = trial.walk.travelled >= share * self._found.travelled
        return FindingsDiff(trial.cleared, trial.new) if gets_as_far else None


class StandingTrials:
    def __init__(self, setup: Setup, found: Audit, tick: Callable[[], None]) -> None:
        self._setup, self._found, self._tick = setup, found, tick
        affordable = _POSITION_BUDGET // max(found.positions, 1)
        self.most_audits = min(max(_FEWEST_AUDITS, affordable), _MOST_STANDING_AUDITS)

    def moves_alike(self, changed: Setup) -> bool:
        return True

    def spot_check(self, changed: Setup, finding: Finding) -> SpotCheck:
        scene, probe = changed.scene, changed.probe
        body = scene.capsule.at(finding.worst + (0.0, probe.skin(scene) - probe.skin(self._setup.scene)))
        run = run_probe(probe, changed.world, body, probe.settings_in(scene), scene.units)
        faults = find_faults(changed.world, run, truth_in(scene, changed.world, body))
        is_clear = not run.error and all(each.kind != finding.kind for each in faults)
        return SpotCheck(is_clear, (run.ground.grounded, run.ground.distance, run.ground.normal))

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
    if moved_alike and kind not in FLAG_EVENTS:
        return False
    if kind == "slides":
        was, now = (np.abs(strides(each))[each["move"] == 0].sum() for each in (before, after))
        return bool(now < was / 2)
    apart = np.hypot(*(after["position"][-1] - before["position"][-1]))
    if kind == "stuck" and not after["grounded"][-1] and apart < width / 2:
        return False  # It only shakes where it used to hang.
    was, now = (float(each["position"][-1, 0] - each["position"][0, 0]) for each in (before, after))
    direction = int(before["move"][-1])
    return now * direction >= _AS_FAR * was * direction - width / 2


def _walk_and_jump(setup: Setup) -> Floats:
    """On a level floor: how far it walks, the top and the mean height of a jump, and where it ends."""
    walking = round(_WALK_SECONDS / setup.dt)
    xs, ys = level_floor_path(setup, walking, round(_JUMP_SECONDS / setup.dt)).T
    rise = ys[SETTLE + walking - 1 :] - ys[SETTLE + walking - 1]
    return np.array([xs[SETTLE + walking - 1], rise.max(), rise.mean(), xs[-1]])
