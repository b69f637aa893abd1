"""Which findings are certain: each is tried again under the usual values of what the import assumed.

One assumption is varied at a time. A finding that goes away under any value depends on that assumption.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from probe_studio.audit.assumptions import CLIMBING, HAZARD, SAVED_POSE, STEEP, assumed_in
from probe_studio.audit.findings import Finding, fault_of
from probe_studio.audit.hazards import is_unsafe, may_be_climbed
from probe_studio.audit.progress import Progress, part_of
from probe_studio.audit.result import Audit, Coverage
from probe_studio.audit.standing import audit, checked_step
from probe_studio.audit.standing.check_findings import findings_of
from probe_studio.audit.standing.check_poses import STEEPEST
from probe_studio.audit.standing.game_check import CheckJudge
from probe_studio.audit.walking.gait import Gait, gait_of
from probe_studio.audit.walking.occurrences import faults_among, positions_during
from probe_studio.common.errors import UserError
from probe_studio.controllers.catalogue import CONTROLLERS
from probe_studio.controllers.step import Setup
from probe_studio.physics.resting import rest_near
from probe_studio.physics.world import World
from probe_studio.probes.catalogue import PROBES
from probe_studio.probes.game_probe import GameProbe
from probe_studio.probes.probe import Probe, ProbeError
from probe_studio.runs.events import events_in
from probe_studio.runs.run import Run
from probe_studio.runs.runner import run_scripts
from probe_studio.runs.scripts import Script
from probe_studio.scene.model import Collider, Floats, Scene
from probe_studio.scene.pending import is_imported
from probe_studio.scene.player import packed, unpacked
from probe_studio.scene.vector import Vec2

# No model has these habits of a script, so a finding of a kind that they could cure is never certain.
_MAY_CURE = {
    "step_up": ("blocked", "snap", "false-wall"),
    "wall_handling": ("stuck",),
    "slope_handling": ("lost-ground", "slides", "climbs", "flicker"),
    "kept_flag": ("lost-ground", "flicker"),
}
_MOST_TRIED_FOR_A_NAME = 16  # Trying such findings can only give their doubt a more exact name.
# Faults of the flag alone, which say nothing of a game whose ground check is another.
_OF_THE_CHECK = "false-air", "false-ground", "jump-refused"
_TIMES_THE_GUESS = {"speed": (0.6, 1.5), "jump_speed": (0.75, 1.3), "gravity": (0.6, 2.0)}
_USUAL = {"fall_multiplier": (1.0, 2.0), "friction": (0.0, 0.4), "floor_max_angle": (45.0, 60.0)}
_SECONDS_TO_FULL_SPEED = 0.1, 0.3
_IN_HEIGHTS = {"floor_snap_length": (0.03, 0.5), "reach": (0.05, 0.2)}  # Of the body.
_TAKE_OFFS = 0.0, -0.5, 0.5, -1.0, -1.5  # In the distance that a jump covers on its way up.
_PHASES = 0.0, 1 / 3, 2 / 3  # In strides. Many faults show only if a frame ends in the right place.
_SPARE = 10  # Frames.


def with_certainty(found: Audit, setup: Setup, progress: Progress = lambda _: None) -> Audit:
    """The audit with what was assumed, and with each finding marked by what it depends on."""
    if found.ran_by.by == "game":
        return found
    assumed, findings = assumed_in(found.scene, found.probe, found.controller), list(found.findings)

    def mark(indices: Sequence[int], name: str) -> None:
        for index in indices:
            findings[index] = findings[index]._replace(depends_on=findings[index].depends_on or name)

    if found.walked and is_imported(found.scene):
        by_name = {each.name: each for each in found.scene.colliders}
        for index, finding in enumerate(findings):
            mark([index], _doubt_of_the_level(finding, by_name.get(finding.collider), setup))
    variants = [(name, each) for name in assumed for each in _usual_setups(setup, name)]
    if "ground_check" in assumed:
        of_the_check = [not found.walked or _is_by_the_flag(each, setup) for each in findings]
        mark(np.flatnonzero(of_the_check).tolist(), "ground_check")
    curable = {
        name: [index for index, each in enumerate(findings) if each.kind in _MAY_CURE.get(name, ())]
        for name in assumed
    }
    for name, indices in curable.items():
        mark(indices * (len(indices) > _MOST_TRIED_FOR_A_NAME), name)
    gait = gait_of(setup) if found.walked and findings and variants else None
    for done, (name, variant) in enumerate(variants):
        progress(done / len(variants))
        if left := {index: each for index, each in enumerate(findings) if each.certain}:
            gone = _gone_walking(variant, gait, left, found.step) if gait else _gone(variant, left, found)
            mark(gone, name)
    for name, indices in curable.items():
        mark(indices, name)
    return found._replace(findings=findings, assumed=assumed)


def standing_audit(scene: Scene, world: World, probe: Probe, step: float, progress: Progress) -> Audit:
    if isinstance(probe, GameProbe):
        judge = CheckJudge(scene, world, checked_step(step), progress=progress)
        if not (count := len(judge.poses.soles)):
            raise UserError("the body fits nowhere on this level, so nothing was tried")
        assumed = assumed_in(scene, probe, None)
        return Audit(scene, probe, judge.step, Coverage(count), findings_of(judge), assumed=assumed)
    share = 0.5 if assumed_in(scene, probe, None) else 1.0
    found = audit(scene, world, probe, step, part_of(progress, 0.0, share))
    return with_certainty(found, Setup(scene, world, probe), part_of(progress, share, 1.0))


def _doubt_of_the_level(finding: Finding, on: Collider | None, setup: Setup) -> str:
    values, facts = (finding.cause.values, finding.cause.facts) if finding.cause else ({}, ())
    lip = finding.cause.lip if finding.cause else None
    sides = (lip.before, lip.beyond) if lip else ()
    met = [each for each in (on, *sides, *values.values()) if isinstance(each, Collider)]
    if any(map(is_unsafe, met)):
        return HAZARD
    if any(each.may_move and not each.motion for each in met):
        return SAVED_POSE
    holders = filter(None, (getattr(each, "collider", None) for each in facts))
    if finding.kind == "stuck" and any(map(may_be_climbed, (*met, *holders))):
        return CLIMBING
    # A rigid body has no floor angle of its own, so only its author knows what it should stand on.
    is_steep = finding.kind == "slides" and values.get("tilt", 0.0) > STEEPEST
    is_steep |= finding.kind == "lost-ground" and _falls_away_steeply(finding.positions)
    return STEEP if is_steep and setup.controller.is_rigid_body else ""


def _falls_away_steeply(ground: Floats) -> bool:
    """Does the ground under a flight lose most of its height on faces that are steeper than a slope?"""
    across, up = np.abs(np.diff(ground, axis=0)).T
    return bool(up[np.degrees(np.arctan2(up, across)) > STEEPEST].sum() > up.sum() / 2)


def _is_by_the_flag(finding: Finding, setup: Setup) -> bool:
    """A rigid body moves as it does whatever its flag says, so only a hang on a wall needs no flag."""
    if finding.kind in _OF_THE_CHECK:
        return True
    is_hang = finding.cause is not None and "friction" in finding.cause.settings
    is_stand_in = setup.controller.is_rigid_body and not isinstance(setup.probe, GameProbe)
    return is_stand_in and finding.kind in ("lost-ground", "flicker", "stuck") and not is_hang


def _usual_setups(setup: Setup, name: str) -> Iterator[Setup]:
    scene, controller, body = setup.scene, setup.controller, setup.scene.capsule
    if name == "ground_check":
        for share in _IN_HEIGHTS["reach"]:
            yield replace(setup, scene=setup.probe.with_settings(scene, {"reach": share * body.height}))
    elif name == "body":
        for shape in {"box", "capsule"} - {body.shape}:
            other = replace(scene, capsule=body.reshaped(shape, min(body.width, body.height), body.height))
            yield replace(setup, scene=other, world=World(other))
    elif name == "controller":
        # Godot's defaults are in pixels, so they mean nothing in a level that has none.
        engine = CONTROLLERS["rigidbody" if scene.units.pixels_per_metre == 1 else "godot4"]
        yield replace(setup, probe=PROBES.get(engine.builtin_probe, setup.probe), override=engine)
    elif name in (settings := controller.settings_in(scene)):
        for value in _usual_values(setup, name, settings):
            if value != settings[name]:
                yield replace(setup, scene=controller.with_settings(scene, {name: value}))


def _usual_values(setup: Setup, name: str, settings: dict[str, float]) -> Sequence[float]:
    now = settings[name]
    if isinstance(now, bool):
        return [not now]
    if name == "acceleration":
        return [settings["speed"] / each for each in _SECONDS_TO_FULL_SPEED]
    if name in _IN_HEIGHTS:
        return [each * setup.scene.capsule.height for each in _IN_HEIGHTS[name]]
    times = _TIMES_THE_GUESS.get(name, (0.5, 2.0))
    return _USUAL.get(name) or [type(now)(now * each) for each in times]


def _gone(variant: Setup, findings: dict[int, Finding], found: Audit) -> list[int]:
    """Standing is quick, so the whole audit is made again."""
    after = audit(variant.scene, variant.world, variant.probe, found.step, lambda _: None).findings
    reach = np.full(2, variant.scene.capsule.width)
    return [
        index
        for index, each in findings.items()
        if not any(other.kind == each.kind and _is_near(other.positions, each, reach) for other in after)
    ]


def _gone_walking(variant: Setup, own: Gait, findings: dict[int, Finding], gap: float) -> list[int]:
    """The runner gets two batches: each finding's likeliest replay, and then the rest of those it missed."""
    try:
        gait = gait_of(variant)
    except ProbeError:
        raise
    except UserError:  # A value with which the body cannot walk is not the game's.
        return []
    waiting = {index: _replays(variant, each, own, gait) for index, each in findings.items()}
    gap += 2 * gait.stride
    for count in (1, None):
        batch = [(index, script) for index, scripts in waiting.items() for script in islice(scripts, count)]
        runs = run_scripts(variant, [script for _, script in batch])
        for (index, script), run in zip(batch, runs, strict=True):
            # Another jump meets the same wall at another height.
            rise = max(own.jump[-1, 1], gait.jump[-1, 1]) * any(each.jump for each in script.inputs)
            if index in waiting and _shows(run, findings[index], np.array([gap, gap + rise])):
                del waiting[index]
    return list(waiting)


def _replays(variant: Setup, finding: Finding, own: Gait, gait: Gait) -> Iterator[Script]:
    """The finding's replay at another pace, from further back or with another take-off, likeliest first."""
    assert finding.replay
    start, inputs, time = finding.replay.start, list(unpacked(finding.replay.inputs)), finding.replay.time
    first = next((place for place, each in enumerate(inputs) if each.move), None)
    if first is None:
        yield Script(start, packed(inputs + inputs[-1:] * _SPARE), time=time)
        return
    direction = inputs[first].move
    jump = next((place for place, each in enumerate(inputs) if each.jump), None)
    end = len(inputs) if jump is None else max(jump, first)
    lead, run_up = _distance(own, end - first), _distance(gait, gait.run_up)

    def script(back: float, distance: float) -> Script:
        """The run starts `back` sooner if there is ground, and holds the key to `distance` from `start`."""
        at = _ground_behind(variant.at(time), start, direction * back) if back > 0 else None
        frames = _frames_for(gait, distance + back * (at is not None))
        rest = inputs[end:] + inputs[-1:] * (_SPARE + 2 * max(gait.rise - own.rise, 0) * (jump is not None))
        return Script(
            at or start, packed(inputs[:first] + inputs[first : first + 1] * frames + rest), time=time
        )

    if jump is None:
        # The replay may have ended with no key held, and that part keeps its length.
        end = max(place for place, each in enumerate(inputs) if each.move) + 1
        lead = _distance(own, end - first)
        yield from (script(run_up + phase * gait.stride, lead) for phase in _PHASES)
        yield from [script(0.0, lead)] * (run_up > 0)
        return
    yield script(0.0, lead)
    across = float(gait.jump[-1, 0])
    for share in _TAKE_OFFS:
        take_off = lead + float(own.jump[-1, 0]) - across + share * across
        yield script(run_up - take_off, take_off)


def _distance(gait: Gait, frames: int) -> float:
    """How far the body gets from rest, if it gains speed evenly."""
    return gait.stride * (frames**2 / (2 * gait.run_up) if frames < gait.run_up else frames - gait.run_up / 2)


def _frames_for(gait: Gait, distance: float) -> int:
    strides = max(distance, 0.0) / gait.stride
    is_short = strides < gait.run_up / 2
    return round(math.sqrt(2 * strides * gait.run_up) if is_short else strides + gait.run_up / 2)


def _ground_behind(setup: Setup, start: Vec2, back: float) -> Vec2 | None:
    at = rest_near(setup.world.geometry, setup.scene.capsule, start - (back, 0.0))
    is_same_ground = at is not None and abs(at.y - start.y) <= abs(back) + setup.scene.capsule.radius
    return at + (0.0, setup.probe.skin(setup.scene)) if at and is_same_ground else None


def _shows(run: Run, finding: Finding, reach: Floats) -> bool:
    kind = fault_of(finding.kind)
    return len(run.frames) > 0 and any(
        fault_of(event.kind) == kind and _is_near(positions_during(run, event), finding, reach)
        for event in faults_among(events_in(run), run)
    )


def _is_near(positions: Floats, finding: Finding, reach: Floats) -> bool:
    """Is any of them within the finding's bounds, grown by `reach` along each axis?"""
    low, high = finding.positions.min(axis=0) - reach, finding.positions.max(axis=0) + reach
    return bool(((low <= positions) & (positions <= high)).all(axis=1).any())
