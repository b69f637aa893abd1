"""Causes in a script that moves the body, or changes its shape."""

from probe_studio.common.words import direction_word
from probe_studio.engines.godot.causes.frame import (
    LOSING,
    SINKING,
    GameFrame,
    knobs_behind,
)
from probe_studio.engines.godot.detail import Change, Slide
from probe_studio.engines.godot.model import body_in, places_text, size_text
from probe_studio.physics.clearance import measure_clearance
from probe_studio.physics.sweep import overlapped_by
from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.runs.causes.cast_geometry import first_obstacle
from probe_studio.runs.causes.evidence import Cause
from probe_studio.runs.causes.own_casts import cast_frame
from probe_studio.runs.causes.reasons import Reason, reason


def by_change(frame: GameFrame, kind: str, deciding: GameFrame) -> Cause | None:
    for index, change in enumerate(frame.detail.actions):
        if not isinstance(change, Change) or (frame.detail.is_rigid and not change.is_by_script):
            continue
        if effect := _effect_of(frame, change, kind, deciding):
            facts = _change_fact(frame, change), effect, *knobs_behind(frame, change.places)
            step = frame.retraced.firsts[index]
            return frame.whole.cause(*facts, step=step, collider=effect.values.get("collider"))
    return None


def _effect_of(frame: GameFrame, change: Change, kind: str, deciding: GameFrame) -> Reason | None:
    """What the change did, if that alone amounts to this kind of event."""
    scene, geometry = frame.run.setup.scene, frame.run.setup.world.geometry
    before, after = (body_in(each, scene.capsule, scene.units) for each in (change.before, change.after))
    was, now = measure_clearance(geometry, before), measure_clearance(geometry, after)
    offset = after.position - before.position
    if kind in SINKING:
        if now.depth > was.depth + NOTICEABLE and (inside := overlapped_by(geometry, after)):
            return reason("ends-inside", collider=inside[0], depth=now.depth)
        met = first_obstacle(cast_frame(frame.whole)._replace(body=before, end=after.position))
        if met and (depth := offset.length - met.distance) > NOTICEABLE:
            code = "ends-under-one-way" if met.collider.one_way else "ends-past"
            return reason(code, collider=met.collider, depth=depth)
    # A script that moves its body in every frame has no one move to blame.
    if not (change.is_of_shape or frame.detail.slides or frame.detail.is_rigid):
        return None
    if kind in LOSING and offset.y > 0:
        actions = frame.detail.actions[frame.detail.actions.index(change) :]
        later = [
            each
            for each in (*actions, *deciding.detail.slides * (frame.at < deciding.at))
            if isinstance(each, Slide)
        ]
        snap = max((each.settings["floor_snap_length"] for each in later), default=0.0) / frame.scale
        is_lifted = was.gap <= snap + NOTICEABLE < now.gap and not any(each.on_floor for each in later)
        return reason("ends-above", gap=now.gap) if is_lifted else None
    axis = {"snap": 1, "lurch": 0, "slides": 0}.get(kind)
    if axis is not None and frame.at == deciding.at and (motion := frame.whole.motion[axis]):
        return reason("most-of-motion", step=abs(motion)) if offset[axis] / motion > 0.5 else None
    return None


def _change_fact(frame: GameFrame, change: Change) -> Reason:
    offset = frame.run.setup.scene.units.world_from_game(change.after.soles - change.before.soles)
    axis = int(abs(offset.y) >= abs(offset.x))
    values = {
        "places": change.places,
        "where": places_text(change.places) or None,
        "by": abs(offset[axis]) if offset.length > NOTICEABLE / 10 else None,
        "direction": direction_word(offset, axis),
    }
    if change.is_of_shape:
        return reason("reshaped", old=size_text(change.before), new=size_text(change.after), **values)
    return reason("moved-by-script", **values)
