"""Why the grounded flag was lost, or was wrong."""

import math

from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.runs.causes import reasons as r
from probe_studio.runs.causes.evidence import Cause, Evidence
from probe_studio.runs.terrain import is_floor
from probe_studio.scene.vector import tilt
from probe_studio.tracing.facts import SlideMissed
from probe_studio.tracing.steps import has_fact, key_of


def lost_ground(frame: Evidence) -> Cause:
    if frame.uses_move_and_slide:
        return _lost_by_snap(frame)
    if not frame.trace.runs or frame.trace.runs[0].ground.grounded:
        return frame.reported_failure()
    run, controller = frame.trace.runs[0], frame.setup.controller
    gap, reach = frame.clearance(run.capsule.position).gap, run.settings["reach"]
    if not gap > reach + run.skin - NOTICEABLE:
        return wrong_flag(frame)
    descent, step = _descent(frame), _first_probe(frame)
    if controller.is_rigid_body:
        return frame.cause(r.Ballistic(gap, reach, descent, frame.before.velocity.y), step=step)
    if controller.uses_player_settings and not frame.setup.scene.player.clamping:
        return frame.cause(r.Unclamped(gap, reach, descent), step=step)
    return frame.cause(r.BeyondReach(gap, reach, descent), step=step)


def _lost_by_snap(frame: Evidence) -> Cause:
    after, used = frame.trace.state.position, frame.trace.runs[-1].settings
    snap = used["floor_snap_length"]  # A script may pass its own for one call.
    gap, under = frame.clearance(after).gap, frame.ground(after)
    falls_short = gap > snap and frame.before.grounded and frame.before.velocity.y <= 0
    falls_short = falls_short and used["reach"] >= snap  # An upward velocity leaves no reach.
    if not (falls_short and under and is_floor(frame.setup, under.normal, under.collider)):
        return wrong_flag(frame)
    fact = r.BeyondSnap(gap, snap, under.collider, _descent(frame, beyond=snap))
    return frame.cause(fact, step=frame.index_of(lambda step: key_of(step) == "snap"))


def _descent(frame: Evidence, beyond: float = 0.0) -> r.Descent | None:
    """How fast the face beneath falls away, if that is by more than `beyond` in a frame."""
    under = frame.ground(frame.trace.state.position)
    if (
        under is None
        or under.normal.x * frame.direction <= 0
        or not frame.setup.world.geometry.face_at(under)
    ):
        return None
    speed, angle = abs(frame.trace.state.velocity.x), tilt(under.normal)
    drop = speed * frame.setup.dt * math.tan(math.radians(angle))
    return r.Descent(speed, angle, drop) if drop > beyond else None


def wrong_flag(frame: Evidence) -> Cause:
    """The account of whatever gave the flag: a known defect, Godot's own test, or the probe."""
    runs = [run for run in frame.trace.runs if run.ground.grounded == frame.trace.state.grounded]
    if not runs:
        return frame.reported_failure()
    run, ground = runs[0], runs[0].ground
    why = run.facts or [r.Quoted(ground.reason) if ground.reason else r.Unknown()]
    if frame.uses_move_and_slide:
        if ground.grounded and ground.distance and _last_slide_missed(frame):
            step = frame.index_of(lambda step: key_of(step) == "slide")
            return frame.cause(r.SlidIntoAir(ground.distance), step=step)
        failed = frame.failed_stage(preferring="slide")
        return frame.cause(*why, step=failed.step if failed else None)
    verdict = r.ProbeVerdict(ground.grounded, frame.clearance(run.capsule.position).gap)
    return frame.defect() or frame.cause(verdict, *why, step=_first_probe(frame))


def _last_slide_missed(frame: Evidence) -> bool:
    slides = [step for step in frame.trace.steps if key_of(step) == "slide"]
    return len(slides) > 1 and has_fact(slides[-1], SlideMissed)


def _first_probe(frame: Evidence) -> int | None:
    first = next((step for step in frame.trace.steps if step.role == "probe"), None)
    return frame.index_of(lambda step: step is first)
