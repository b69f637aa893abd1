"""Trying a change on a walk: quickly by its findings' replays, and then by the whole walk."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from probe_studio.audit.findings import Finding, diff_findings
from probe_studio.audit.fixes.game import game_of, run_each
from probe_studio.audit.fixes.measures import (
    CLIMB,
    DISTANCE,
    FAILED,
    FAULTY_SPOTS,
    FLOATING,
    JUMP_HEIGHT,
    OVERSHOOT,
    Reading,
    SpotCheck,
)
from probe_studio.audit.fixes.motion import MEASURE_OF, Baseline, floating
from probe_studio.audit.fixes.platforms import replay_after
from probe_studio.audit.result import Audit
from probe_studio.audit.walking.gait import SETTLE, level_floor_play
from probe_studio.audit.walking.occurrences import faults_among
from probe_studio.audit.walking.walk import walk, walk_again
from probe_studio.controllers.step import Setup
from probe_studio.physics.resting import rest_near
from probe_studio.runs.events import Event, events_in
from probe_studio.runs.frames import Frames
from probe_studio.runs.run import Run
from probe_studio.runs.runner import run_scripts
from probe_studio.runs.scripts import Script
from probe_studio.runs.terrain.lips import THICKEST_SKIN
from probe_studio.scene.model import Floats
from probe_studio.scene.player import Held

_SAME_PACE = 0.03  # A character whose walk or jump differs by a greater share is another character.
_MOST_DRAG = 0.15  # A built-in controller's pace is left alone, but friction may slow it by this share.
_AS_FAR, _AS_FAR_IF_STOPPED = 0.98, 0.7  # A changed body must get this share of the way in a whole walk.
_WALK_SECONDS, _JUMP_SECONDS = 0.3, 1.5
_MORE_OFTEN = 0.25  # A count of faulty frames varies by this share with where the frames fall.
_OFFSETS = 16  # A seam may catch in only a tenth of all runs.
_GAME_OFFSETS = 6  # Each run restarts the game. The whole walk tries more.
_OUTLASTS_GRACE = 15.0  # Seconds. No coyote time that is tried is as long.
_FRAME_BUDGET = 50_000  # A search may play this many in whole walks.
_TOO_MANY_NEW = 12  # No change that brings so many findings is offered, so a long walk need not go on.
_SHORT_WALK = 10_000  # Frames. It costs little more than the runs near its findings do.


class FullCheck(NamedTuple):
    """What came of auditing the whole level with a change."""

    fixed: list[Finding]
    broke: list[Finding]
    harms: Sequence[Reading] = ()
    is_partial: bool = False  # The walk was given up, so `fixed` has only not been seen again.


class _GivenUp(Exception):
    """A part of the walk has shown that a change does harm."""

    def __init__(self, check: FullCheck) -> None:
        self.check = check


class WalkingTrials:
    def __init__(self, setup: Setup, found: Audit, tick: Callable[[], None]) -> None:
        self._setup, self._found, self._tick = setup, found, tick
        self._is_game = game_of(setup) is not None
        self._on_the_level: dict[Setup, Frames] = {}
        self._baselines: dict[int, Baseline] = {}  # By the id of a finding.
        self.affordable_audits = _FRAME_BUDGET // max(found.coverage.frames, 1)

    def keeps_pace(self, changed: Setup) -> bool:
        """A body that goes more slowly, or no longer jumps or falls as it did, is no cure."""
        self.measure_paces([changed])
        before, after = self._on_the_level[self._setup], self._on_the_level[changed]
        if not len(before) or len(after) < min(len(before), sum(self._pace_frames[:2])):
            return False
        # A script may pull the soles up in a jump, which is then no higher.
        by_velocity = self._is_game and bool((before["velocity"][:, 1] > 0).any())
        usual, now = (self._pace(each, by_velocity=by_velocity) for each in (before, after))
        shares = (now - usual) / (np.abs(usual) + self._setup.scene.capsule.height)
        is_own = self._is_game or self._setup.controller.is_users
        alike = np.abs(shares) <= _SAME_PACE if is_own else shares >= -_MOST_DRAG
        alike[0] &= now[0] >= usual[0] / 2  # One that gains speed slowly has covered little of its height.
        could_jump = usual[1] > THICKEST_SKIN  # Otherwise a jump is what the change may restore.
        return bool(alike.all() if could_jump else alike[0])

    def floating(self, changed: Setup) -> Reading:
        self.measure_paces([changed])
        return Reading(FLOATING, *(floating(self._on_the_level[each]) for each in (self._setup, changed)))

    def measure_paces(self, setups: Sequence[Setup]) -> None:
        new = [each for each in dict.fromkeys((self._setup, *setups)) if each not in self._on_the_level]
        walking, jumping, more = self._pace_frames
        plays = [level_floor_play(each, walking, jumping + more) for each in new]
        for setup, run in zip(new, run_each(plays), strict=True):
            self._tick()
            self._on_the_level[setup] = run.frames[: 0 if run.failed else None]

    @cached_property
    def _pace_frames(self) -> tuple[int, int, int]:
        """The walk, the jump, and more running: a game may break into a sprint only as late as a finding."""
        walking, jumping = (round(each / self._setup.dt) for each in (_WALK_SECONDS, _JUMP_SECONDS))
        replays = (each.replay.inputs for each in self._found.findings if each.replay and self._is_game)
        longest = max((sum(held.frames for held in each) for each in replays), default=0)
        return walking, jumping, max(longest - walking - jumping, 0)

    def _pace(self, frames: Frames, *, by_velocity: bool) -> Floats:
        """On a level floor: how far it walks, the top and the mean height of a jump, and where it ends."""
        walking, jumping, _ = self._pace_frames
        frames = frames[min(SETTLE + walking, len(frames)) - 1 :]
        xs, ys = frames["position"].T
        ys = (frames["velocity"][:, 1].cumsum() * self._setup.dt).clip(0) if by_velocity else ys
        return np.array([xs[0], ys.max() - ys[0], ys[: jumping + 2].mean() - ys[0], xs[-1]])

    def spot_checks(self, trials: Sequence[tuple[Setup, Finding]]) -> list[SpotCheck]:
        """The findings' replays go to the runner as one batch."""
        runs = self._replays(trials)
        return [
            self._spot_check(finding, run) if len(run.frames) and not run.failed else FAILED
            for (_, finding), run in zip(trials, runs, strict=True)
        ]

    def differ(self, setups: Sequence[Setup], findings: Sequence[Finding]) -> list[bool]:
        """Does each make any difference to one of the replays?"""
        differing = set[Setup]()
        for finding in findings:
            left = [each for each in setups if each not in differing]
            runs = self._replays([(each, finding) for each in left])
            differing |= {each for each, run in zip(left, runs, strict=True) if self._differs(finding, run)}
        return [each in differing for each in setups]

    def _differs(self, finding: Finding, run: Run) -> bool:
        before = self._baselines[id(finding)].frames
        return not all(np.array_equal(before[name], run.frames[name]) for name in ("position", "grounded"))

    def _spot_check(self, finding: Finding, run: Run) -> SpotCheck:
        before, after, capsule = self._baselines[id(finding)], run.frames, run.setup.scene.capsule
        reading = before.reading(MEASURE_OF[finding.kind], after)
        differs = self._differs(finding, run)
        harms, is_cure = [reading], reading.is_better and not self._is_frictions_luck(finding, run.setup)
        should_stop = reading.measure in (OVERSHOOT, CLIMB)
        if not (should_stop or is_cure):
            harms.append(before.reading(JUMP_HEIGHT, after))
        if is_cure:
            # The judge's tolerances follow the settings, so it is given the old ones.
            is_same_shape = run.setup.world is self._setup.world and capsule == self._setup.scene.capsule
            faults = _faults_in(run.with_setup(self._setup) if is_same_shape else run)
            is_cure = not self._recurs(finding, run, faults)
            # A body that keeps to the floor may meet a lip that it flew over. The whole walk judges that.
            if not (should_stop or any(each.kind == "blocked" for each in faults)):
                is_cure &= not before.reading(DISTANCE, after)._replace(noise=capsule.width / 2).is_worse
        return SpotCheck(is_cure, differs, reading, next((each for each in harms if each.is_worse), None))

    def _is_frictions_luck(self, finding: Finding, changed: Setup) -> bool:
        """Friction alters the stride, which may then miss a seam, and may stop a jump up a wall."""
        friction, cause = changed.arguments.get("friction"), finding.cause
        if not changed.controller.is_rigid_body or friction == self._setup.arguments.get("friction"):
            return False
        if finding.kind == "stuck":
            return bool(friction)
        is_named = cause is not None and "friction" in cause.settings
        is_frictions = is_named or finding.kind in ("slides", "jump-refused")
        return not is_frictions and changed.world is self._setup.world

    def _recurs(self, finding: Finding, run: Run, events: Sequence[Event]) -> bool:
        here = self._baselines[id(finding)].at_the_place(run.frames)
        return any(each.kind == finding.kind and here[each.first : each.last + 1].any() for each in events)

    def recurs_at_an_offset(self, changed: Setup, findings: Sequence[Finding]) -> list[bool]:
        """Each replay is played from starts that are spread over one stride, all in one batch."""
        plays = [(each, script) for each in findings for script in self._offset_replays(changed, each)]
        recurring = set()
        runs = run_scripts(changed, [script for _, script in plays])
        for (finding, _), run in zip(plays, runs, strict=True):
            self._tick()
            if self._recurs(finding, run, _faults_in(run)):
                recurring.add(id(finding))
        return [id(each) in recurring for each in findings]

    def _offset_replays(self, changed: Setup, finding: Finding) -> Iterator[Script]:
        assert finding.replay
        before, start, scene = self._baselines[id(finding)], finding.replay.start, changed.scene
        if self._is_game and finding.kind in ("jump-refused", "false-air") and not before.rides:
            # A grace time that began where the game put its player would hide the fault from a short stand.
            wait = Held(frames=round(_OUTLASTS_GRACE / changed.dt))
            yield finding.replay._replace(inputs=(wait, *finding.replay.inputs))
        offsets = _GAME_OFFSETS if self._is_game else _OFFSETS
        for count in range(1, offsets if before.direction else 0):
            ahead = start + (before.direction * before.stride * count / offsets, 0.0)
            rest = rest_near(changed.world.geometry.at(finding.replay.time), scene.capsule, ahead)
            if rest and (rest - ahead).length <= scene.capsule.radius:
                yield finding.replay._replace(start=rest + (0.0, changed.probe.skin(scene)))

    def readings_at_new(self, changed: Setup, new: Sequence[Finding]) -> list[Reading]:
        """The replays of findings that only the changed setup has, beside those keys in the unchanged one."""
        again = walk(changed, self._found.within, lambda _: self._tick(), near=new, certify=False)
        others = {id(each) for each in diff_findings(again.findings, new, again.step).fixed}
        replayed = [each for each in again.findings if id(each) not in others]
        checks = WalkingTrials(changed, again, self._tick).spot_checks(
            [(self._setup, each) for each in replayed]
        )
        return [each.reading.reversed() for each in checks]

    def _replays(self, trials: Sequence[tuple[Setup, Finding]]) -> Iterator[Run]:
        unplayed = {id(each): each for _, each in trials if id(each) not in self._baselines}.values()
        usual = run_scripts(self._setup, [each.replay for each in unplayed if each.replay])
        for finding, run in zip(unplayed, usual, strict=True):
            self._tick()
            self._baselines[id(finding)] = Baseline(run, finding.positions, finding.deciding_frame)
        for run in run_each(
            [(setup, replay_after(setup, self._setup, each)) for setup, each in trials if each.replay]
        ):
            self._tick()
            yield run

    def holds_near(self, changed: Setup, findings: Sequence[Finding]) -> bool:
        """A replay is one run, and a fault can depend on where a frame falls."""
        if self._found.coverage.frames < _SHORT_WALK:
            return True
        if not self.keeps_pace(changed):
            return False
        trial = walk_again(self._found, changed, lambda _: self._tick(), near=findings)
        return len(trial.cleared) == len(findings)

    def in_full(self, changed: Setup) -> FullCheck | None:
        """None if the body no longer gets over the same ground, so that its faults there go unseen."""
        is_long = self._found.coverage.frames >= _SHORT_WALK
        try:
            so_far = self._give_up_if_harmful if is_long else None
            trial = walk_again(self._found, changed, lambda _: self._tick(), so_far=so_far)
        except _GivenUp as stop:
            return stop.check
        # A body that keeps to the floor meets the lips that it used to fly over, and its walks end there.
        is_stopped = any(each.kind in ("blocked", "stuck") for each in trial.walk.findings)
        share = _AS_FAR_IF_STOPPED if is_stopped else _AS_FAR
        before, after = self._found.coverage, trial.walk.coverage
        if before.ground and changed.arguments == self._setup.arguments:
            share *= after.ground / before.ground  # Another shape makes another length of ground to walk.
        elif after.ground < _AS_FAR * before.ground:
            return None  # The setting has made walls of slopes, which are then no longer walked.
        gets_as_far = after.travelled >= share * before.travelled
        # A fault that stays at its place may come more often there, which one replay cannot show.
        was, now = _faulty_spots(self._found), _faulty_spots(trial.walk)
        readings = (Reading(FAULTY_SPOTS, was[kind], now[kind], _MORE_OFTEN * was[kind] + 2) for kind in was)
        harms = [each for each in readings if each.is_worse]
        return FullCheck(trial.cleared, trial.new, harms) if gets_as_far else None

    def _give_up_if_harmful(self, seen: list[Finding]) -> None:
        found = self._found
        new = diff_findings([*found.findings, *found.dropped], seen, found.step).broke
        if len(new) > _TOO_MANY_NEW:
            raise _GivenUp(FullCheck(diff_findings(found.findings, seen, found.step).fixed, new, (), True))


def _faulty_spots(found: Audit) -> Counter[str]:
    counts = Counter[str]()
    for each in found.findings:
        counts[each.kind] += len(np.unique(np.round(each.positions / THICKEST_SKIN), axis=0))
    return counts


def _faults_in(run: Run) -> list[Event]:
    return faults_among(events_in(run), run)
