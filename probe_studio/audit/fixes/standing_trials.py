"""Trying a change on a standing audit: quickly at its findings' poses, and then by the whole audit."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from probe_studio.audit.findings import Finding, diff_findings
from probe_studio.audit.fixes.measures import (
    DISTANCE_ERROR,
    FLOATING,
    NORMAL_ERROR,
    WRONG_VERDICTS,
    Reading,
    SpotCheck,
)
from probe_studio.audit.fixes.trials import FullCheck
from probe_studio.audit.judge import NORMAL_TOLERANCE, find_faults, floor_to_find, truth_in
from probe_studio.audit.result import Audit
from probe_studio.audit.standing import audit
from probe_studio.controllers.step import Setup
from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.probes.catalogue import run_in_scene
from probe_studio.probes.probe import ProbeRun
from probe_studio.runs.terrain import on_level_floor
from probe_studio.scene.vector import Vec2, angle_between

_POSITION_BUDGET, _MOST_AUDITS = 400_000, 16  # A search may try this much by whole audits.
_POSES, _POSES_IN_ALL = 5, 1000  # A finding is tried at this many poses, or at fewer if there are many.
_HEIGHTS = 1024  # The probe is asked above a level floor in steps of the body's height over this.


class StandingTrials:
    def __init__(self, setup: Setup, found: Audit, tick: Callable[[], None]) -> None:
        self._setup, self._found, self._tick = setup, found, tick
        self._poses = min(_POSES, _POSES_IN_ALL // len(found.findings))
        self._reach = setup.probe.settings_in(setup.scene)["reach"]
        self._baselines: dict[int, tuple[list[ProbeRun], float]] = {}  # By the id of a finding.
        self.affordable_audits = min(_POSITION_BUDGET // max(found.coverage.positions, 1), _MOST_AUDITS)

    def keeps_pace(self, changed: Setup) -> bool:
        return True

    def floating(self, changed: Setup) -> Reading:
        return Reading(FLOATING, self._usual_float, _highest_grounded(changed))

    @cached_property
    def _usual_float(self) -> float:
        return _highest_grounded(self._setup)

    def spot_checks(self, trials: Sequence[tuple[Setup, Finding]]) -> list[SpotCheck]:
        return [self._spot_check(*each) for each in trials]

    def _spot_check(self, changed: Setup, finding: Finding) -> SpotCheck:
        self._tick()
        if id(finding) not in self._baselines:
            runs = self._probed(self._setup, finding)
            self._baselines[id(finding)] = runs, self._error(self._setup, finding.kind, runs)
        (before, was), after = self._baselines[id(finding)], self._probed(changed, finding)
        answers = [
            [(run.ground.grounded, run.ground.distance, run.ground.normal) for run in runs]
            for runs in (before, after)
        ]
        measure, noise = {
            "sinks": (DISTANCE_ERROR, NOTICEABLE),
            "hovers": (DISTANCE_ERROR, NOTICEABLE),
            "wrong-normal": (NORMAL_ERROR, NORMAL_TOLERANCE),
        }.get(finding.kind, (WRONG_VERDICTS, 0.0))
        reading = Reading(measure, was, self._error(changed, finding.kind, after), noise)
        is_cure = reading.is_better and not any(_has_fault(changed, run, finding.kind) for run in after)
        return SpotCheck(is_cure, answers[0] != answers[1], reading, reading if reading.is_worse else None)

    def _probed(self, setup: Setup, finding: Finding) -> list[ProbeRun]:
        """The poses stay where they were, so a body of another shape must do better at the same ones."""
        scene, probe, positions = setup.scene, setup.probe, finding.positions
        others = positions[np.linspace(0, len(positions) - 1, max(self._poses - 1, 0), dtype=int)]
        lift = 0.0, probe.skin(scene) - probe.skin(self._setup.scene)
        poses = dict.fromkeys([finding.worst, *(Vec2(*each) for each in others.tolist())])
        return [run_in_scene(scene, setup.world, probe, scene.capsule.at(each + lift)) for each in poses]

    def _error(self, setup: Setup, kind: str, runs: Sequence[ProbeRun]) -> float:
        """The error is NaN, and so neither better nor worse, if the probe no longer gives what was wrong."""
        if kind in ("false-air", "floor-lost", "false-ground"):
            return sum(run.ground.grounded == (kind == "false-ground") for run in runs)
        return float(np.max([self._error_in(setup, kind, run) for run in runs]))

    def _error_in(self, setup: Setup, kind: str, run: ProbeRun) -> float:
        ground, truth = run.ground, truth_in(setup.scene, setup.world, run.capsule)
        if not (ground.grounded and truth.support):
            return math.nan
        if kind == "wrong-normal":
            angles = [angle_between(each, ground.normal) for each in truth.normals if ground.normal]
            return min(angles, default=math.nan)
        # The reach stays the old one, so that a shorter one does not excuse the floor beneath a wall.
        floor = floor_to_find(
            setup.world, run._replace(settings={**run.settings, "reach": self._reach}), truth
        )
        drop = floor.distance if floor else truth.support.drop
        return math.nan if ground.distance is None else abs(ground.distance + run.skin - drop)

    def holds_near(self, changed: Setup, findings: Sequence[Finding]) -> bool:
        return True

    def recurs_at_an_offset(self, changed: Setup, findings: Sequence[Finding]) -> list[bool]:
        return [False] * len(findings)

    def readings_at_new(self, changed: Setup, new: Sequence[Finding]) -> list[Reading]:
        checks = StandingTrials(changed, self._found, self._tick).spot_checks(
            [(self._setup, each) for each in new]
        )
        return [each.reading.reversed() for each in checks]

    def in_full(self, changed: Setup) -> FullCheck | None:
        step = self._found.step
        after = audit(changed.scene, changed.world, changed.probe, step, lambda _: self._tick())
        return FullCheck(*diff_findings(self._found.findings, after.findings, step))


def _has_fault(setup: Setup, run: ProbeRun, kind: str) -> bool:
    faults = find_faults(setup.world, run, truth_in(setup.scene, setup.world, run.capsule))
    return bool(run.error) or any(each.kind == kind for each in faults)


def _highest_grounded(setup: Setup) -> float:
    """Godot's snap brings the body down to whatever it finds, so that leaves none in the air."""
    if setup.probe.uses_move_and_slide:
        return 0.0
    level, step = on_level_floor(setup), setup.scene.capsule.height / _HEIGHTS

    def is_in_the_air(count: int) -> bool:
        body = level.scene.capsule.at(Vec2(0.0, count * step))
        return not run_in_scene(level.scene, level.world, level.probe, body).ground.grounded

    return step * bisect_left(range(1, _HEIGHTS), True, key=is_in_the_air)
