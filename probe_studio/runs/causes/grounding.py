"""Why the grounded flag was lost, or was wrong."""

import math

from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.runs.causes.evidence import UNKNOWN, Cause, Evidence, degrees
from probe_studio.runs.terrain import is_floor
from probe_studio.scene.units import fixed
from probe_studio.scene.vector import tilt

_ONE_DECIMAL = 0.1  # Pixels. A drop that passes the snap by more needs no more decimals to show that.


def lost_ground(frame: Evidence) -> Cause:
    if frame.slides_as_godot:
        return _out_of_the_snap(frame)
    if not frame.trace.runs or frame.trace.runs[0].ground.grounded:
        return frame.own_account()
    run = frame.trace.runs[0]
    gap, reach = frame.clearance(run.capsule.position).gap, run.settings["reach"]
    if not gap > reach + run.skin - NOTICEABLE:
        return wrong_flag(frame)
    slope, settings = _slope_text(frame), ("reach",)
    ending = f"the ground is {frame.length(gap)} below, and the probe's reach is {frame.length(reach)}."
    if frame.setup.controller.is_rigid_body:
        rising = frame.before.velocity.y > 0
        how = f"It is still rising, at {frame.speed(frame.before.velocity.y)}" if rising else slope
        lead = f"{how}, and only gravity brings a rigid body down" if how else ""
    elif frame.setup.controller.uses_player_settings and not frame.setup.scene.player.clamping:
        lead = f"{slope}, and clamping is off" if slope else "Clamping is off"
        return Cause(f"{lead}: {ending}", step=_first_probe(frame), settings=("clamping", *settings))
    else:
        lead = slope
    text = f"{lead}: {ending}" if lead else ending[0].upper() + ending[1:]
    return Cause(text, step=_first_probe(frame), settings=settings)


def _out_of_the_snap(frame: Evidence) -> Cause:
    after, used = frame.trace.state.position, frame.trace.runs[-1].settings
    snap = used["floor_snap_length"]  # A script may pass its own for one call.
    gap, under = frame.clearance(after).gap, frame.ground(after)
    step = frame.index_of(lambda each: each.title == "Snap" and each.role == "stage")
    falls_short = gap > snap and frame.before.grounded and frame.before.velocity.y <= 0
    falls_short = falls_short and used["reach"] >= snap  # It has none while the script's velocity is upward.
    if not (falls_short and under and is_floor(frame.setup, under.normal, under.collider)):
        return wrong_flag(frame)
    lead = (
        _slope_text(frame, beyond=snap) or f"The move ends {frame.length(gap)} above {under.collider.quoted}"
    )
    text = f"{lead}, and floor_snap_length is {frame.length(snap)}."
    return Cause(text, step=step, settings=("floor_snap_length",))


def _slope_text(frame: Evidence, beyond: float = 0.0) -> str:
    """How fast the face beneath falls away, if that is by more than `beyond` in a frame."""
    under, units = frame.ground(frame.trace.state.position), frame.setup.scene.units
    if under is None or under.normal.x * frame.way <= 0 or not frame.setup.world.geometry.face_at(under):
        return ""
    speed, angle = abs(frame.trace.state.velocity.x), tilt(under.normal)
    drop = speed * frame.setup.dt * math.tan(math.radians(angle))
    if drop <= beyond:
        return ""
    coarse = units.pixels_per_metre != 1 and (drop - beyond) * units.pixels_per_metre > _ONE_DECIMAL
    amount = f"{fixed(drop * units.pixels_per_metre, 1)} px" if coarse else frame.length(drop)
    return f"At {frame.speed(speed)} this {degrees(angle)} slope drops {amount} a frame"


def wrong_flag(frame: Evidence) -> Cause:
    """The words of whatever gave the flag: a known defect, Godot's own test, or the probe."""
    runs = [run for run in frame.trace.runs if run.ground.grounded == frame.trace.state.grounded]
    if not runs:
        return frame.own_account()
    ground = runs[0].ground
    if frame.slides_as_godot:
        failed = frame.failed_stage(preferring="Slide")
        named = tuple(name for name in frame.setup.arguments if name in ground.reason)
        if ground.grounded and ground.distance and _ends_in_a_free_slide(frame):
            text = f"It meets the floor, and then slides on to {frame.length(ground.distance)} above it."
            return Cause(text, step=frame.index_of(lambda step: step.title.startswith("Slide")))
        return Cause(ground.reason, step=failed.step if failed else None, settings=named)
    if defect := frame.defect():
        return defect
    verdict = "ground" if ground.grounded else "no ground"
    gap = frame.clearance(runs[0].capsule.position).gap
    where = (
        f"with the level {frame.length(max(gap, 0))} below" if math.isfinite(gap) else "with nothing below"
    )
    return Cause(f"The probe finds {verdict}, {where}. {ground.reason or UNKNOWN}", step=_first_probe(frame))


def _ends_in_a_free_slide(frame: Evidence) -> bool:
    slides = [step for step in frame.trace.steps if step.title.startswith("Slide")]
    return len(slides) > 1 and "meets nothing" in getattr(slides[-1], "text", "")


def _first_probe(frame: Evidence) -> int | None:
    first = next((step for step in frame.trace.steps if step.role == "probe"), None)
    return frame.index_of(lambda step: step is first)
