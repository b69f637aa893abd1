"""Why an event happened in the game: in its scripts, in its casts, or within Godot's move_and_slide."""

from collections.abc import Sequence

from probe_studio.engines.godot.causes.casts import by_casts, refused_jump
from probe_studio.engines.godot.causes.changes import by_change
from probe_studio.engines.godot.causes.frame import (
    LOSING,
    SINKING,
    Baseline,
    GameFrame,
    frame_at,
    knobs_behind,
    settings_behind,
    why_no_model,
)
from probe_studio.engines.godot.causes.slides import by_model, by_velocity
from probe_studio.engines.godot.detail import Change
from probe_studio.engines.godot.knobs import Knob, class_setting
from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.runs.causes.evidence import Cause
from probe_studio.runs.causes.reasons import UNKNOWN, Reason, reason
from probe_studio.runs.causes.recorded import cause_from_level, recorded_frame
from probe_studio.runs.events import Event
from probe_studio.runs.run import Run

# A change of the body shows as such an event at most so many frames later.
_LEADS = dict.fromkeys(SINKING, 3) | dict.fromkeys(LOSING, 1)
_OF_NO_VELOCITY = "has-no-velocity", "moved-with-no-velocity"


def game_cause(run: Run, event: Event, index: int, usual: Baseline) -> Cause:
    """`index` is that of the deciding frame. The run must have details."""
    if event.kind == "jump-refused":
        index = min(index + usual.delay, len(run.frames) - 1)
    frame, kind = frame_at(run, event, index), event.kind
    begins = min(event.first, index) if kind in SINKING else index
    for earlier in range(begins, max(begins - _LEADS.get(kind, 0), 0) - 1, -1):
        if any(isinstance(each, Change) for each in frame.details[earlier].actions):
            changed = frame_at(run, event, earlier)
            if cause := by_change(changed, kind, frame):
                return changed.whole.placed(cause, earlier)
    cause = refused_jump(frame, usual) if kind == "jump-refused" else by_casts(frame, kind, usual)
    cause = cause or by_velocity(frame, kind) or by_model(frame, kind) or _by_gravity(frame, event)
    if cause and cause.is_known:
        return _with_builder(frame, frame.whole.placed(cause, index))
    if by_level := cause_from_level(run, event, index):
        return _with_builder(frame, by_level)
    return frame.whole.placed(cause or frame.whole.cause(*why_no_model(frame), UNKNOWN), index)


def _by_gravity(frame: GameFrame, event: Event) -> Cause | None:
    """A rigid body has no snap, so it leaves any ground that falls away faster than it does."""
    if not (frame.detail.is_rigid and event.kind == "lost-ground"):
        return None
    # At a crest, the slope comes beneath the body only a few frames after it has left the top.
    flight = (recorded_frame(frame.run, event, each) for each in range(event.first, event.last + 1))
    descent = next(filter(None, (each.descent() for each in flight)), None)
    rise = frame.whole.trace.state.velocity.y
    is_rising = rise * frame.run.setup.dt > NOTICEABLE
    why = reason("falls-freely", rise=rise if is_rising else None, descent=descent)
    return frame.whole.cause(why) if is_rising or descent else None


def _with_builder(frame: GameFrame, cause: Cause) -> Cause:
    """A lip or a seam of ground that a script has built is mended in that script."""
    if cause.lip is None:
        return cause
    collider = cause.lip.beyond
    built = (each.builders.get(collider.name.partition(" #")[0]) for each in frame.details[: frame.at + 1])
    place = next(filter(None, built), None)
    facts = [reason("built-at", collider=collider, place=place), *knobs_behind(frame, [place])]
    return cause._replace(facts=(*cause.facts, *facts)) if place else cause


def with_sources(cause: Cause, knobs: Sequence[Knob]) -> Cause:
    """What keeps a platform from carrying is set before the first frame, so only the files can say where."""
    by_name, facts = {each.parameter.name: each for each in knobs}, list[Reason]()
    if "platform_floor_layers" in cause.settings and all(each.code != "set-at" for each in cause.facts):
        places = by_name["platform_floor_layers"].set_at
        facts += [reason("set-at", name="platform_floor_layers", place=each) for each in places]
        facts += settings_behind((each.parameter for each in knobs if each.kind != "body"), places)
    body = cause.collider and cause.collider.may_move
    knob = by_name.get(class_setting(body.path)) if body and not body.carries else None
    if knob and (line := knob.definition) and any(each.code in _OF_NO_VELOCITY for each in cause.facts):
        file = line.file.removeprefix("res://")
        facts.append(reason("static-body", file=file, line=line.number, settings=(knob.parameter.name,)))
    return cause._replace(facts=(*cause.facts, *facts))
