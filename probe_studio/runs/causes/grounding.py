"""Why the grounded flag was lost, or was wrong."""

import math

from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.runs.causes.evidence import Cause, Evidence
from probe_studio.runs.causes.own_casts import cause_from_probe
from probe_studio.runs.causes.reasons import UNKNOWN, Reason, reason
from probe_studio.runs.terrain import is_floor
from probe_studio.tracing.facts import SlideMissed
from probe_studio.tracing.stages import blame
from probe_studio.tracing.steps import has_fact, key_of


def lost_ground(frame: Evidence) -> Cause:
    if frame.uses_move_and_slide:
        return _lost_by_snap(frame)
    if not frame.trace.runs or frame.trace.runs[0].ground.grounded:
        return frame.reported_failure()
    run, controller = frame.trace.runs[0], frame.setup.controller
    gap, reach = frame.clearance(run.capsule.position).gap, run.settings["reach"]
    if run.probe.is_users or not gap > reach + run.skin - NOTICEABLE:
        return wrong_flag(frame)
    values, rise = {"gap": gap, "reach": reach, "descent": frame.descent()}, frame.before.velocity.y
    if controller.is_users and reach != frame.setup.probe.settings_in(frame.setup.scene)["reach"]:
        return frame.cause(
            reason("beyond-given-reach", **values), *_behind_reach(frame), step=_first_probe(frame)
        )
    if controller.is_rigid_body:
        why = reason("ballistic", **values, rise=rise if rise > 0 else None)
    else:
        unclamped = controller.uses_player_settings and not frame.setup.scene.player.clamping
        # The clamp looks no further than the probe does, so it would follow only a gentler drop.
        descent = frame.descent()
        why = reason(
            "unclamped" if unclamped and descent and descent.drop < reach else "beyond-reach", **values
        )
    return frame.cause(why, step=_first_probe(frame))


def _behind_reach(frame: Evidence) -> list[Reason]:
    """The settings from which a user's controller takes the reach that it gives its probe."""
    reach = frame.trace.runs[0].settings["reach"]
    firsts = ((name, next(others, None)) for name, others in frame.variations())
    runs = ((name, other.trace.runs) for name, other in firsts if other)
    names = tuple(name for name, made in runs if made and made[0].settings["reach"] != reach)
    return [reason("cast-follows", settings=names)] if names else []


def _lost_by_snap(frame: Evidence) -> Cause:
    after, used = frame.trace.state.position, frame.trace.runs[-1].settings
    snap = used["floor_snap_length"]  # A script may pass its own for one call.
    gap, under = frame.clearance(after).gap, frame.ground(after)
    falls_short = gap > snap and frame.before.grounded and frame.before.velocity.y <= 0
    falls_short = falls_short and used["reach"] >= snap  # An upward velocity leaves no reach.
    if not (falls_short and under and is_floor(frame.setup, under.normal, under.collider)):
        return wrong_flag(frame)
    fact = reason("beyond-snap", gap=gap, snap=snap, collider=under.collider, descent=frame.descent(snap))
    return frame.cause(fact, step=frame.index_of(lambda step: key_of(step) == "snap"))


def wrong_flag(frame: Evidence) -> Cause:
    """The account of whatever gave the flag: a known defect, Godot's own test, or the probe."""
    runs = [run for run in frame.trace.runs if run.ground.grounded == frame.trace.state.grounded]
    if not runs:
        return frame.reported_failure()
    run, ground = runs[0], runs[0].ground
    why = run.facts or [reason("quoted", words=ground.reason) if ground.reason else UNKNOWN]
    if frame.uses_move_and_slide:
        if ground.grounded and ground.distance and _last_slide_missed(frame):
            step = frame.index_of(lambda step: key_of(step) == "slide")
            return frame.cause(reason("slid-into-air", height=ground.distance), step=step)
        failed = frame.failed_stage(preferring="slide")
        return frame.cause(*why, step=failed.step if failed else None)
    if run.probe.is_users or blame(run.steps) == ("cast", ""):
        by_casts = cause_from_probe(frame, "false-ground" if ground.grounded else "false-air")
        # A built-in probe says for itself why it turned a hit down.
        if by_casts and (
            run.probe.is_users or by_casts.code not in ("cast-refused", "cast-believed", "no-cast")
        ):
            return by_casts
    gap = frame.clearance(run.capsule.position).gap
    verdict = reason(
        "probe-verdict", grounded=ground.grounded, gap=max(gap, 0) if math.isfinite(gap) else None
    )
    return frame.defect() or frame.cause(verdict, *why, step=_first_probe(frame))


def _last_slide_missed(frame: Evidence) -> bool:
    slides = [step for step in frame.trace.steps if key_of(step) == "slide"]
    return len(slides) > 1 and has_fact(slides[-1], SlideMissed)


def _first_probe(frame: Evidence) -> int | None:
    first = next((step for step in frame.trace.steps if step.role == "probe"), None)
    return frame.index_of(lambda step: step is first)
