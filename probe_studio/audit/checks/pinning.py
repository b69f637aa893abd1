"""Making a new check of a pose or of a run."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from probe_studio.audit.judge import DISTANCE_TOLERANCE, find_truth
from probe_studio.controllers.controller import Controller
from probe_studio.physics.world import World
from probe_studio.probes.exact import run_exact
from probe_studio.probes.probe import REACH, Probe, ProbeRun
from probe_studio.runs.events import Event
from probe_studio.runs.frames import inputs_of
from probe_studio.runs.run import Run
from probe_studio.scene.event_kinds import EVENT_KINDS
from probe_studio.scene.model import Check
from probe_studio.scene.player import packed
from probe_studio.scene.vector import Vec2

_PINNED_DECIMALS = 6


def pinned(world: World, run: ProbeRun, name: str = "", *, strict_ledges: bool = False) -> Check:
    """A check that expects what the geometry says, and so fails for as long as the probe is wrong there."""
    reach, capsule = run.settings["reach"], run.capsule
    support = find_truth(world, capsule).support
    exact = run_exact(world, capsule, reach + run.skin)
    expect: dict[str, Any] = {"grounded": exact.ground.grounded}
    if support and support.spot == "ledge" and not (run.ground.grounded or run.error or strict_ledges):
        expect["grounded"] = False  # Either verdict is right on a ledge, so the probe's own is kept.
    if expect["grounded"] and support:
        faces = support.faces if support.spot != "wall" else (exact.hits["flush"],)
        names = {face.collider.name for face in faces if face}
        normals = dict.fromkeys(Vec2(*map(_rounded, face.normal)) for face in faces if face)
        if support.spot != "wedge" and len(names) == 1:
            expect["collider"] = names.pop()
        expect["distance"] = _rounded(exact.ground.distance or 0.0)
        if support.spot != "wedge" and normals:
            expect["normal"] = tuple(normals)
    lifted = support is not None and support.drop > run.skin + DISTANCE_TOLERANCE
    depends_on_the_reach = lifted and reach != REACH.default
    check = Check(capsule.position, expect, name, reach=reach if depends_on_the_reach else None)
    return pinned_with(check, run.probe)


def pinned_run(run: Run, events: Sequence[Event], name: str = "") -> Check:
    """The check expects no events. If the run had none, it also expects the run to end as it did."""
    expect: dict[str, Any] = {"never": tuple(EVENT_KINDS)}
    if not events:
        expect |= {"end": Vec2(*map(_rounded, run.end)), "end_state": run.end_activity}
    return Check(run.replay_script().start, expect, name, inputs=packed(inputs_of(run.frames)))


def pinned_with(check: Check, probe: Probe, controller: Controller | None = None) -> Check:
    """A scene saves its choice of a built-in probe but never of a file, so the check must remember that."""
    if controller and controller.is_users:
        check = replace(check, controller=controller.name)
    return replace(check, probe=probe.name) if probe.is_users else check


def _rounded(value: float) -> float:
    return round(value, _PINNED_DECIMALS) + 0.0
