"""Trying a change: quickly at one finding, and then by the whole audit."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from probe_studio.audit.findings import Changes, Finding, changes_between
from probe_studio.audit.judge import find_faults, truth_in
from probe_studio.audit.standing import Audit, audit
from probe_studio.audit.walking.gait import SETTLE
from probe_studio.audit.walking.running import faults_among
from probe_studio.audit.walking.walk import Walk, walk_again
from probe_studio.controllers.step import Setup
from probe_studio.physics.world import World
from probe_studio.probes.probe import run_probe
from probe_studio.runs.events import events_in
from probe_studio.runs.frames import strides
from probe_studio.runs.recording import Frames, recorded
from probe_studio.scene.model import Collider, Floats
from probe_studio.scene.player import Input, unpacked
from probe_studio.scene.vector import Vec2

_SAME_PACE = 0.03  # A character whose walk or jump differs by a greater share is another character.
_AS_FAR, _AS_FAR_IN_ALL = 0.9, 0.98  # Of the way that it got before the change: in one replay, and in a walk.
_AS_FAR_IF_STOPPED = 0.7
_WALK_SECONDS, _JUMP_SECONDS, _FLOOR = 0.3, 1.5, 500.0  # The floor is in widths of the body, each way.
# The work that a search may do by whole audits, if that is more than two of them.
_FRAMES, _POSITIONS = 50_000, 400_000
_OF_THE_FLAG = "lost-ground", "flicker", "false-air", "false-ground"  # The other kinds are of the motion.
_SHORT_WALK = 10_000  # Frames. It costs little more than the runs near its findings do.


class Look(NamedTuple):
    """What happened at one finding."""

    is_clear: bool
    trace: object  # If it is equal to another, the change made no difference there.


class WalkingTrials:
    def __init__(self, setup: Setup, found: Walk, tick: Callable[[], None]) -> None:
        self._setup, self._found, self._tick = setup, found, tick
        self._manner, self._before = _manner_of(setup), dict[int, Frames]()
        self.most_audits = max(2, _FRAMES // max(found.frames, 1))

    def moves_alike(self, changed: Setup) -> bool:
        """A body that goes more slowly, or no longer jumps or falls as it did, is no cure."""
        room = _SAME_PACE * (np.abs(self._manner) + self._setup.scene.capsule.height)
        return bool((np.abs(_manner_of(changed) - self._manner) <= room).all())

    def look(self, changed: Setup, finding: Finding) -> Look:
        assert finding.replay
        start, inputs, _ = finding.replay
        run, width = recorded(changed, start, unpacked(inputs)), changed.scene.capsule.width
        frames = run.frames.copy()
        if changed is self._setup:
            self._before[id(finding)] = frames
        elif id(finding) not in self._before:
            self.look(self._setup, finding)
        events = faults_among(events_in(changed, frames, fell_out=run.fell_out), frames, width)
        is_clear = all(each.kind != finding.kind for each in events)
        is_clear = is_clear and _is_a_cure(finding.kind, self._before[id(finding)], frames, width)
        return Look(is_clear, (frames["position"].tobytes(), frames["grounded"].tobytes()))

    def holds_near(self, changed: Setup, findings: Sequence[Finding]) -> bool:
        """A replay is one run, and a fault can depend on where a frame falls."""
        if self._found.frames < _SHORT_WALK:
            return True
        trial = walk_again(self._found, changed, lambda _: self._tick(), near=findings)
        return len(trial.cleared) == len(findings)

    def in_full(self, changed: Setup) -> Changes | None:
        trial = walk_again(self._found, changed, lambda _: self._tick())
        # A body that keeps to the floor meets the lips that it used to fly over, and its walks end there.
        is_stopped = any(each.kind in ("blocked", "stuck") for each in trial.walk.findings)
        share = _AS_FAR_IF_STOPPED if is_stopped else _AS_FAR_IN_ALL
        gets_as_far = trial.walk.travelled >= share * self._found.travelled
        return Changes(trial.cleared, trial.new) if gets_as_far else None


class StandingTrials:
    def __init__(self, setup: Setup, found: Audit, tick: Callable[[], None]) -> None:
        self._setup, self._found, self._tick = setup, found, tick
        self.most_audits = min(max(2, _POSITIONS // max(found.positions, 1)), 6)

    def moves_alike(self, changed: Setup) -> bool:
        return True

    def look(self, changed: Setup, finding: Finding) -> Look:
        scene, probe = changed.scene, changed.probe
        body = scene.capsule.at(finding.worst + (0.0, probe.skin(scene) - probe.skin(self._setup.scene)))
        run = run_probe(probe, changed.world, body, probe.settings_in(scene), scene.units)
        faults = find_faults(changed.world, run, truth_in(scene, changed.world, body))
        is_clear = not run.error and all(each.kind != finding.kind for each in faults)
        return Look(is_clear, (run.ground.grounded, run.ground.distance, run.ground.normal))

    def holds_near(self, changed: Setup, findings: Sequence[Finding]) -> bool:
        return True

    def in_full(self, changed: Setup) -> Changes | None:
        step = self._found.step
        after = audit(changed.scene, changed.world, changed.probe, step, lambda _: self._tick())
        return changes_between(self._found.findings, after.findings, step)


def _is_a_cure(kind: str, before: Frames, after: Frames, width: float) -> bool:
    """An event can go while its fault stays, as when a longer reach calls a body on a wall grounded."""
    if len(after) <= SETTLE:
        return False
    moved_alike = all(np.array_equal(before[key], after[key]) for key in ("position", "velocity"))
    if moved_alike and kind not in _OF_THE_FLAG:
        return False
    if kind == "slides":
        was, now = (np.abs(strides(each))[each["move"] == 0].sum() for each in (before, after))
        return bool(now < was / 2)
    apart = np.hypot(*(after["position"][-1] - before["position"][-1]))
    if kind == "stuck" and not after["grounded"][-1] and apart < width / 2:
        return False  # It only shakes where it used to hang.
    was, now = (float(each["position"][-1, 0] - each["position"][0, 0]) for each in (before, after))
    way = int(before["move"][-1])
    return now * way >= _AS_FAR * was * way - width / 2


def _manner_of(setup: Setup) -> Floats:
    """On a level floor: how far it walks, the top and the mean height of a jump, and where it ends."""
    body = setup.scene.capsule
    half, depth = _FLOOR * body.width, body.height
    floor = Collider("floor", np.array([(-half, 0), (-half, -depth), (half, -depth), (half, 0)]), closed=True)
    scene, walking = replace(setup.scene, colliders=(floor,)), round(_WALK_SECONDS / setup.dt)
    inputs = [Input()] * SETTLE + [Input(1)] * walking + [Input(1, True)]
    inputs += [Input(1)] * round(_JUMP_SECONDS / setup.dt)
    start = Vec2(0.0, setup.probe.skin(scene))
    xs, ys = recorded(replace(setup, scene=scene, world=World(scene)), start, inputs).frames["position"].T
    rise = ys[SETTLE + walking - 1 :] - ys[SETTLE + walking - 1]
    return np.array([xs[SETTLE + walking - 1], rise.max(), rise.mean(), xs[-1]])
