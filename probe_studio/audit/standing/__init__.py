"""Judging a probe everywhere in a level."""

import math
from collections.abc import Iterator
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from probe_studio.audit.agreement import cast_at_fault
from probe_studio.audit.findings import Finding, worst_first
from probe_studio.audit.judge import (
    NORMAL_TOLERANCE,
    Fault,
    FaultKind,
    Truth,
    expectation,
    find_faults,
    truth_in,
)
from probe_studio.audit.progress import Progress, part_of
from probe_studio.audit.reachability import with_unreachable_marked
from probe_studio.audit.result import DEFAULT_STEP, Audit, Coverage
from probe_studio.audit.standing.answers import (
    COLUMNS,
    GROUNDED,
    answers_at,
    as_ground,
    as_row,
)
from probe_studio.audit.standing.bisection import bisected
from probe_studio.audit.standing.screening import drops_beneath_walls, plainly_right
from probe_studio.audit.standing.streaks import Streak, consecutive, merged, neighbours_grouped
from probe_studio.common.errors import UserError
from probe_studio.physics.rest_poses import RestPoses, find_rest_poses
from probe_studio.physics.tolerances import CONTACT_SLOP, NOTICEABLE, TOUCHING
from probe_studio.physics.world import World
from probe_studio.probes.probe import Probe, ProbeError, ProbeRun, failure_at, run_probe
from probe_studio.scene.model import Collider, Floats, Ints, Scene
from probe_studio.scene.vector import tilt
from probe_studio.tracing.steps import Overlap
from probe_studio.tracing.tracer import SilentTracer

SHORTEST_STEP, LONGEST_STEP = 1e-5, 1e4  # Metres.
_PAST_REACH = 25 * NOTICEABLE  # A pose in the air is lifted this much further than the probe's reach.
_LONGEST_GAP = 10 * NOTICEABLE  # Faults that are further apart along the ground are separate findings.
_AIR_EVERY = 4  # The air is sampled above one position in this many.


def audit(
    scene: Scene,
    world: World,
    probe: Probe,
    step: float = DEFAULT_STEP,
    progress: Progress = lambda _: None,
) -> Audit:
    """`progress` gets the fraction done, and may raise to cancel. A probe that fails raises ProbeError."""
    checked_step(step)
    judge, streaks, done = _PoseJudge(scene, world, probe), list[Streak](), 0.0
    for poses, covered in find_rest_poses(world.geometry, scene.capsule, step, up_walls=True):
        streaks += judge.streaks_among(poses, part_of(progress, done, covered))
        done = covered
    if not judge.positions:
        raise UserError("the body fits nowhere on this level, so nothing was tried")
    findings = []
    for group in neighbours_grouped(streaks, min(2 * step, _LONGEST_GAP)):
        findings.append(judge.explained(merged(group)))
        progress(1.0)
    findings = with_unreachable_marked(findings, scene, world.geometry)
    return Audit(scene, probe, step, Coverage(judge.positions), worst_first(findings))


def checked_step(step: float) -> float:
    if not SHORTEST_STEP <= step <= LONGEST_STEP:
        raise UserError(f"the step is {step:g} m, but must be from {SHORTEST_STEP:g} to {LONGEST_STEP:g} m")
    return step


class _PoseJudge:
    def __init__(self, scene: Scene, world: World, probe: Probe) -> None:
        self._scene, self._world, self._probe = scene, world, probe
        self._settings, self._skin = probe.settings_in(scene), probe.skin(scene)
        self.positions = 0

    def streaks_among(self, poses: RestPoses, progress: Progress) -> Iterator[Streak]:
        resting, faults = poses.soles + (0.0, self._skin), dict[tuple[FaultKind, bool], dict[int, float]]()
        lifted = resting + (0.0, self._settings["reach"] + _PAST_REACH)
        drops = np.full(len(resting), np.nan)
        if not self._scene.capsule.is_box:
            drops = drops_beneath_walls(
                self._world, poses, self._scene.capsule.radius, self._settings["reach"]
            )
        # Up a wall the floor draws away, so no two poses there share an answer.
        runs = np.where(np.isnan(drops), poses.runs, -1 - np.arange(len(drops)))
        answers = self._answers(resting, runs, part_of(progress, 0.0, 0.4))
        doubtful = np.flatnonzero(~plainly_right(self._world, answers, poses, drops))
        judged = self._faults(
            resting[doubtful], runs[doubtful], answers[doubtful], part_of(progress, 0.4, 0.8)
        )
        for row, fault in judged:
            faults.setdefault((fault.kind, fault.floor is not None), {})[int(doubtful[row])] = fault.amount

        def wrong_in_air(which: NDArray[np.bool_], progress: Progress) -> list[int]:
            answers = self._answers(lifted[which], runs[which], part_of(progress, 0.0, 0.5))
            grounded = answers[:, GROUNDED] != 0
            doubtful = np.flatnonzero(which)[grounded]
            found = self._faults(
                lifted[doubtful], runs[doubtful], answers[grounded], part_of(progress, 0.5, 1.0)
            )
            return [int(doubtful[row]) for row, fault in found if fault.kind == "false-ground"]

        # Above a face the air is much the same, so it is sampled, and filled in wherever a sample is wrong.
        sampled = ~poses.on_face | (np.arange(len(resting)) % _AIR_EVERY == 0)
        in_the_air = wrong_in_air(sampled, part_of(progress, 0.8, 0.95))
        beside_those = ~sampled & np.isin(poses.stretches, poses.stretches[in_the_air])
        in_the_air += wrong_in_air(beside_those, part_of(progress, 0.95, 1.0))
        found = [(kind, resting, amounts) for kind, amounts in faults.items()]
        found.append((("false-ground", False), lifted, dict.fromkeys(in_the_air, 0.0)))
        for kind, positions, amounts in found:
            for some in consecutive(np.array(sorted(amounts), np.int64), poses.stretches):
                sizes = np.array([amounts[index] for index in some.tolist()])
                yield Streak(*kind, positions[some], poses.soles[some], poses.contacts[some], sizes)

    def explained(self, finding: Finding) -> Finding:
        scene = self._scene
        run = run_probe(
            self._probe, self._world, scene.capsule.at(finding.worst), self._settings, scene.units
        )
        if run.error:
            raise failure_at(ProbeError(run.error, finding.worst), scene.units)
        truth = truth_in(scene, self._world, run.capsule)
        if finding.kind == "false-ground" or truth.support is None:
            nearest = self._world.closest_point(run.capsule.feet)
            collider = run.ground.collider or _first_found(run) or (nearest.collider if nearest else None)
        else:
            collider = truth.support.contact.collider
        expected = expectation(self._world, run, truth, scene.units)
        # A probe's own reason tells what it met, but not what it missed.
        faults = find_faults(self._world, run, truth)
        missed = [each.explain(scene.units) for each in faults if each.floor]
        cast = cast_at_fault(self._world, run, faults, scene.units)
        return finding._replace(
            collider=collider.name if collider else "",
            expected=expected,
            reason=" ".join(filter(None, [*missed, cast, run.ground.reason])),
            place=_place_of(finding, truth),
        )

    def _answers(self, positions: Floats, runs: Ints, progress: Progress) -> Floats:
        self.positions += len(positions)
        scene, world, probe = self._scene, self._world, self._probe
        if not probe.is_exact:
            try:
                return answers_at(scene, world, probe, positions, progress)
            except ProbeError as error:
                raise failure_at(error, scene.units) from None

        def answer_at(row: int) -> tuple[float, ...]:
            capsule = scene.capsule.at(positions[row].tolist())
            return as_row(probe.function(SilentTracer(world), capsule, **self._settings))

        answers = np.empty((len(positions), COLUMNS))
        for rows, answer in bisected(runs, answer_at, _are_same_answer):
            answers[rows.start : rows.stop] = answer
            progress(rows.stop / len(positions))
        return answers

    def _faults(
        self, positions: Floats, runs: Ints, answers: Floats, progress: Progress
    ) -> Iterator[tuple[int, Fault]]:
        scene, world, places, said = self._scene, self._world, positions.tolist(), answers.tolist()

        def truth_at(row: int) -> Truth:
            return truth_in(scene, world, scene.capsule.at(places[row]))

        # Where the truth is shared, an answer that repeats the one before has the same faults.
        same = np.isclose(answers, np.roll(answers, 1, axis=0), 0, CONTACT_SLOP, equal_nan=True)
        repeats = np.logical_and.reduce(same, axis=1).tolist()
        for rows, truth in bisected(runs, truth_at, _are_same_truth):
            progress(rows.start / len(places))
            for row in rows:
                if row == rows.start or not repeats[row]:
                    capsule, ground = scene.capsule.at(places[row]), as_ground(said[row])
                    faults = find_faults(
                        world, ProbeRun(self._probe, capsule, self._settings, ground, (), {}), truth
                    )
                for fault in faults:
                    yield row, fault


def _are_same_answer(one: tuple[float, ...], other: tuple[float, ...]) -> bool:
    return all(
        abs(a - b) <= TOUCHING or (math.isnan(a) and math.isnan(b)) for a, b in zip(one, other, strict=True)
    )


def _are_same_truth(one: Truth, other: Truth) -> bool:
    if not (one.support and other.support and one.is_plain and other.is_plain):
        return False
    return one.normals == other.normals and abs(one.support.drop - other.support.drop) <= TOUCHING


def _place_of(finding: Finding, truth: Truth) -> str:
    support = truth.support
    if support is None or (finding.kind == "false-ground" and support.spot != "wall"):
        return "place"
    if support.spot == "face":
        return "slope" if tilt(support.contact.normal) > NORMAL_TOLERANCE else "floor"
    return support.spot


def _first_found(run: ProbeRun) -> Collider | None:
    """For a probe that names no collider, one that it overlapped or that a cast of its started inside."""
    overlapped = (step.colliders for step in run.steps if isinstance(step, Overlap))
    return next(chain(*overlapped, *(cast.inside for cast in run.casts)), None)
