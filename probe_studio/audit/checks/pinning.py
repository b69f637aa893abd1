"""Making a new check of a pose, of a run, or of an audit's findings."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from probe_studio.audit.checks.validity import clearance_of, standing_frames
from probe_studio.audit.findings import Finding
from probe_studio.audit.judge import DISTANCE_TOLERANCE
from probe_studio.audit.result import Audit
from probe_studio.audit.walking.gait import SETTLE
from probe_studio.audit.walking.occurrences import faults_among, positions_during
from probe_studio.controllers.controller import Controller
from probe_studio.controllers.step import Setup
from probe_studio.physics.certainty import judged_support
from probe_studio.physics.resting import rest_near
from probe_studio.physics.sweep import sweep_body
from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.physics.world import World, updated_world
from probe_studio.probes.exact import PROBE as EXACT
from probe_studio.probes.probe import REACH, Probe, ProbeRun, run_on
from probe_studio.runs.events import Event, events_in
from probe_studio.runs.frames import Frames, inputs_of, position_at, strides
from probe_studio.runs.measure import radius_for_events
from probe_studio.runs.run import Run
from probe_studio.runs.runner import run_scripts
from probe_studio.scene.event_kinds import EVENT_KINDS
from probe_studio.scene.model import ANY_EVENT, GAME_CONTROLLER, Check, Floats, Scene
from probe_studio.scene.player import packed
from probe_studio.scene.units import Units
from probe_studio.scene.vector import Vec2
from probe_studio.tracing.tracer import SilentTracer, Tracer

_PINNED_DECIMALS = 6
_AS_FAR = 0.85  # A cured body keeps to the ground, where it may be slower. It must get this share of the way.
_STEEPEST = 3.0  # Metres a metre. Ground that falls away more quickly has ended in a ledge.
_POSE_NAMES = {
    "false-air": "finds the ground",
    "false-ground": "finds no false ground",
    "sinks": "does not sink",
    "floor-lost": "finds the floor beneath the wall",
    "hovers": "does not hover",
    "wrong-normal": "has the right normal",
}


def pinned(world: World, run: ProbeRun, name: str = "", *, strict_ledges: bool = False) -> Check:
    """A check that expects what the geometry says, and so fails for as long as the probe is wrong there."""
    reach, capsule = run.settings["reach"], run.capsule
    support = judged_support(world.geometry, capsule)
    exact = run_on(SilentTracer(world), EXACT, capsule, EXACT.settings({"reach": reach + run.skin}))
    expect: dict[str, Any] = {"grounded": exact.ground.grounded}
    if support and support.spot == "ledge" and not (run.ground.grounded or run.error or strict_ledges):
        expect["grounded"] = False  # Either verdict is right on a ledge, so the probe's own is kept.
    if expect["grounded"] and support:
        faces = support.faces if support.spot != "wall" else (exact.hits["flush"],)
        names = {face.collider.name for face in faces if face}
        normals = dict.fromkeys(_rounded_point(face.normal) for face in faces if face)
        if support.spot != "wedge" and len(names) == 1:
            expect["collider"] = names.pop()
        expect["distance"] = _rounded(exact.ground.distance or 0.0)
        if support.spot != "wedge" and normals:
            expect["normal"] = tuple(normals)
    lifted = support is not None and support.drop > run.skin + DISTANCE_TOLERANCE
    depends_on_the_reach = lifted and reach != REACH.default
    clearance = clearance_of(world.geometry, capsule)
    check = Check(
        capsule.position,
        expect,
        name,
        reach=reach if depends_on_the_reach else None,
        clearance=clearance and _rounded(clearance),
        time=world.geometry.time,
    )
    return pinned_with(check, run.probe)


def pinned_run(run: Run, events: Sequence[Event], name: str = "") -> Check:
    """The check forbids every fault. If the run had no event, it also expects the run to end as it did."""
    faults = {each.kind for each in faults_among(events, run)}
    # A walk passes over some events, such as those of being put down, but here the user has seen them.
    expect: dict[str, Any] = {"never": (ANY_EVENT, *sorted({each.kind for each in events} - faults))}
    if events:
        expect |= _course_of(run, events, events[0])
    else:
        expect |= {"end": _rounded_point(run.end), "end_state": run.end_activity}
    script = run.replay_script()
    return Check(script.start, expect, name, inputs=packed(inputs_of(run.frames)), time=script.time)


def pinned_findings(found: Audit, findings: Sequence[Finding], now: Setup) -> list[Check]:
    """A check for each place, which fails until the fault is cured. The audit may be out of date."""
    scene, of_check = found.scene, [each for each in findings if each.is_of_the_check]
    findings = [each for each in findings if not each.is_of_the_check]
    if found.walked:
        then = found.setup_in(updated_world(now.world, scene))
        runs = run_scripts(then, [each.replay for each in findings if each.replay], replaying=True)
        checks = [_pinned_replay(run, finding) for run, finding in zip(runs, findings, strict=True)]
        checks = [pinned_with(each, now.probe, now.controller) for each in checks]
    else:
        lift = now.probe.skin(now.scene) - found.probe.skin(scene)
        bodies = (now.scene.capsule.at(each.worst + (0.0, lift)) for each in findings)
        world, settings = now.world.at(0.0), now.probe.settings_in(now.scene)
        tracer = Tracer if now.probe.is_users else SilentTracer  # A user's probe may read its own trace.
        poses = (run_on(tracer(world, now.scene.units), now.probe, each, settings) for each in bodies)
        checks = [pinned(world, each, strict_ledges=now.scene.strict_ledges) for each in poses]
    checks += [_pinned_verdict(each, now) for each in of_check]
    return [
        replace(check, name=_name_of(finding, scene.units, len(checks)))
        for check, finding in zip(checks, [*findings, *of_check], strict=True)
    ]


def _pinned_verdict(finding: Finding, now: Setup) -> Check:
    """A game's own check gives a verdict alone."""
    clearance = clearance_of(now.world.at(0.0).geometry, now.scene.capsule.at(finding.worst))
    expect = {"grounded": finding.kind == "false-air"}
    return Check(finding.worst, expect, clearance=clearance and _rounded(clearance))


def with_checks_added(scene: Scene, checks: Sequence[Check]) -> Scene:
    """A check that the scene already has, under any name, is not added again."""
    # Once the game has a pending fix, its colliders there may have other names.
    unsettled = {each.name for fix in scene.pending for each in fix.after}
    checks = [
        _without_collider(each) if each.expect.get("collider") in unsettled else each for each in checks
    ]
    known = defaultdict[Vec2, list[Check]](list)
    for each in scene.checks:
        known[each.at].append(replace(each, name=""))
    new = [each for each in checks if replace(each, name="") not in known[each.at]]
    return replace(scene, checks=(*scene.checks, *new))


def _without_collider(check: Check) -> Check:
    return replace(check, expect={name: each for name, each in check.expect.items() if name != "collider"})


def _name_of(finding: Finding, units: Units, places: int) -> str:
    never = f"never {finding.title.lower()}".replace("never is", "is never")
    where = f" at {units.point(finding.worst, 1)}" * (places > 1)
    return f"{_POSE_NAMES.get(finding.kind, never)} on {finding.collider}{where}"


def _pinned_replay(run: Run, finding: Finding) -> Check:
    def distance(event: Event) -> tuple[bool, float]:
        return event.kind != finding.kind, math.dist(positions_during(run, event)[0], finding.worst)

    last, script = len(run.frames) - 1, run.replay_script()
    event = min(events := events_in(run), key=distance, default=Event(finding.kind, last, last))
    # A check that a death cuts short may fail for that, so its keys stop before the death that this run met.
    inputs = packed(inputs_of(run.frames)) if run.ending and not run.fell_out else script.inputs
    expect = {"never": (ANY_EVENT,), **_course_of(run, events, event)}
    return Check(script.start, expect, inputs=inputs, time=script.time)


def _course_of(run: Run, events: Sequence[Event], event: Event) -> dict[str, Any]:
    """Where the same inputs must stand, and how far they must get, once this event is cured."""

    def rough(metres: float) -> float:
        """The number is short in the scene's units, and within a hundredth of the body's width."""
        scale = run.setup.scene.units.pixels_per_metre
        return round(metres * scale, 2 - math.floor(math.log10(width * scale))) / scale + 0.0

    frames, width, start = run.frames, run.setup.scene.capsule.width, run.replay_script().start
    # The top of a jump may pass just over a shelf, which a cured body need not do.
    is_flying = np.maximum.accumulate(frames["jump"]) & ~frames["grounded"]
    path, stood = frames["position"], np.flatnonzero((standing_frames(run) & ~is_flying)[: event.first + 1])
    # From the first fault on, a cured body may come down elsewhere.
    clean = stood[stood < min((each.first for each in events if each.last >= SETTLE), default=event.first)]
    stands = [position_at(frames, each) for each in (*stood[:1], *clean[-1:])]
    # A cured body does not climb the slope, or go on through the wall, so only the way to those counts.
    xs = path[: stood[-1] + 1 if event.kind == "fell-out" and len(stood) else max(event.first, 1), 0].tolist()
    if frames["platform"][: event.first + 1].any() and event.kind != "blocked":
        stands, xs = stands[:1], []  # A cure changes where the platform takes the body.
    elif event.kind == "climbs":
        stands = stands[:1]
    elif EVENT_KINDS[event.kind].needs_passing:
        track = _ground_track(frames, event.first)
        stands += [Vec2(*each) for each in track[: round(_AS_FAR * len(track))][-1:].tolist()]
        xs += track[-1:, 0].tolist()
    # A fault may carry the body against its keys, as down a slope. A cured body does not go there.
    held = set(frames["move"][: event.first + 1].tolist())
    stands = stands[:1] + [each for each in stands[1:] if np.sign(each.x - start.x) in held - {0}]
    furthest = max((x - start.x for x in xs if np.sign(x - start.x) in held), key=abs, default=0.0)
    course: dict[str, Any] = {"stands_at": stands}
    if event.kind == "blocked":  # A wall where the lip was would stop the body just as far on, with no event.
        direction, stopped = int(frames["move"][event.last]), position_at(frames, event.last)
        course["reaches_x"] = rough(stopped.x + direction * width / 8)
        stands += _ground_past_lip(run, event, direction)
    elif abs(furthest) > width / 4:
        least = max(_AS_FAR * abs(furthest) - width / 2, abs(furthest) / 2)
        course["reaches_x"] = rough(start.x + math.copysign(least, furthest))
    apart = stands[:1] + [each for before, each in pairwise(stands) if (each - before).length > width / 4]
    course["stands_at"] = tuple(Vec2(*map(rough, each)) for each in apart)
    return {name: value for name, value in course.items() if value != ()}


def _ground_track(frames: Frames, first: int) -> Floats:
    """Where the soles would rest beneath each frame from `first` on, while the keys and the ground last."""
    frames = frames[max(first - 1, 0) :]
    track: Floats = frames["position"] - np.outer(frames["gap"], (0.0, 1.0))
    across, up = np.abs(np.diff(track, axis=0)).T
    goes_on = (up <= _STEEPEST * across + NOTICEABLE) & (np.diff(frames["move"]) == 0) & ~frames["jump"][1:]
    return track[1 : np.append(goes_on & ~frames["on_wall"][1:], False).argmin() + 1]


def _ground_past_lip(run: Run, event: Event, direction: int) -> list[Vec2]:
    """A place that only the ground beyond the lip holds up, if the run leaves time and room to get there."""
    frames, geometry = run.frames, run.setup_at(event.last).world.geometry
    body = run.setup.scene.capsule.at(position_at(frames, event.last))
    stride = float(np.abs(strides(frames)).max())
    length = body.width + radius_for_events(body) + 2 * stride
    has_time = stride * np.count_nonzero(frames["move"][event.first :] == direction) >= 2 * length
    lifted = body.at(body.position + (0.0, body.height / 8))
    if not has_time or sweep_body(geometry, lifted, Vec2(direction, 0.0), length)[1]:
        return []
    beyond = body.position + (direction * length, 0.0)
    rest = rest_near(geometry, body, beyond)
    return [rest] if rest and (rest - beyond).length <= body.height / 8 else []


def pinned_with(check: Check, probe: Probe, controller: Controller | None = None) -> Check:
    """A scene saves its choice of a built-in probe but never of a file or the game, so the check must."""
    if controller and (controller.is_users or controller.name == GAME_CONTROLLER):
        check = replace(check, controller=controller.name)
    return replace(check, probe=probe.name) if probe.is_users else check


def _rounded_point(point: Vec2) -> Vec2:
    return Vec2(*map(_rounded, point))


def _rounded(value: float) -> float:
    return round(value, _PINNED_DECIMALS) + 0.0
