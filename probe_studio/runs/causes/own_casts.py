"""The cause of an event in code that makes its own casts, with the settings that its faulty cast follows."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from probe_studio.physics.tolerances import NOTICEABLE, ROUNDING, TOUCHING
from probe_studio.runs.causes.cast_faults import diagnose
from probe_studio.runs.causes.cast_records import CastFrame, CastRecord, records_in
from probe_studio.runs.causes.evidence import Cause, Evidence
from probe_studio.runs.causes.reasons import Reason, reason
from probe_studio.runs.terrain import is_floor
from probe_studio.scene.event_kinds import EVENT_KINDS
from probe_studio.scene.player import Input
from probe_studio.scene.vector import DOWN, Vec2
from probe_studio.tracing.steps import StepGroup, flatten

_SIDEWAYS = ("cast-beside", "cast-aside", "cast-too-wide")  # These faults lie across a cast, not along it.


def cause_from_casts(frame: Evidence, kind: str) -> Cause | None:
    """None unless a user's controller finds its own way. The flag of a probe that it ran is that probe's."""
    after, runs = frame.trace.state, frame.trace.runs
    if not frame.setup.controller.is_users:
        return None
    by_flag = EVENT_KINDS[kind].is_flag_fault or (kind == "jump-refused" and not after.grounded)
    if by_flag and any(run.ground.grounded == after.grounded for run in runs):
        return None
    cause = _cause(frame, kind, _controllers_casts)
    if frame.uses_move_and_slide and not (cause and cause.blames_a_cast and (by_flag or kind == "snap")):
        return None
    return cause


def cause_from_probe(frame: Evidence, kind: str) -> Cause | None:
    """The casts are those of the run of the probe that gave the flag."""
    return _cause(frame, kind, _probes_casts)


def cause_from_records(frame: Evidence, kind: str, casts: Sequence[CastRecord], slop: float) -> Cause | None:
    """The casts are a game's own, and the frame has only its motion."""
    rise = max(frame.before.velocity.y, frame.trace.state.velocity.y, 0.0) * frame.setup.dt
    fault = diagnose(kind, cast_frame(frame, casts)._replace(slop=slop, rise=rise))
    return fault and _with_motion(frame, kind, fault)


def cast_frame(frame: Evidence, casts: Sequence[CastRecord] = ()) -> CastFrame:
    setup, after = frame.setup, frame.trace.state
    body, floor = setup.scene.capsule.at(frame.before.position), partial(is_floor, setup)
    return CastFrame(
        tuple(casts), body, after.position, setup.world.geometry, floor, after.grounded, frame.pressed.move
    )


def _controllers_casts(frame: Evidence) -> CastFrame:
    return cast_frame(frame, list(records_in(frame.trace.steps, frame.setup.world.geometry)))


def _probes_casts(frame: Evidence) -> CastFrame:
    flag, geometry = frame.trace.state.grounded, frame.setup.world.geometry
    groups = [
        (index, step)
        for index, (step, _) in enumerate(flatten(frame.trace.steps))
        if isinstance(step, StepGroup) and step.role == "probe" and step.at
    ]
    if not groups:
        return cast_frame(frame)
    index, group = next((each for each in groups if each[1].passed == flag), groups[0])
    found, at = cast_frame(frame, list(records_in(group.steps, geometry, index + 1))), group.at
    assert at
    return found._replace(body=found.body.at(at), end=at)


def _cause(frame: Evidence, kind: str, casts_of: Callable[[Evidence], CastFrame]) -> Cause | None:
    casts = casts_of(frame)
    if kind in ("jump-refused", "snap"):
        casts = casts._replace(rise=_rise(frame, casts))
    if (fault := diagnose(kind, casts)) is None:
        return None
    cause = _with_motion(frame, kind, fault)
    return cause._replace(facts=(*cause.facts, *_settings_behind(frame, fault, casts_of)))


def _with_motion(frame: Evidence, kind: str, fault: Reason) -> Cause:
    facts, cast = [fault], fault.values.get("cast")
    if fault.code in ("cast-short", "no-cast"):
        if kind in ("overlap", "passes-through", "fell-out"):
            facts.append(reason("step-length", step=frame.motion.length))
        elif fault.code == "no-cast" and abs(frame.motion.y) <= ROUNDING:
            facts.append(reason("no-vertical-move"))
        elif descent := frame.descent():
            facts.append(reason("descends", descent=descent))
    return frame.cause(*facts, step=cast and cast.step, collider=fault.values.get("collider"))


def _rise(frame: Evidence, casts: CastFrame) -> float:
    """A jump that is undone within its frame shows only in how much higher its casts start."""
    if not frame.pressed.jump:
        return max(frame.before.velocity.y, 0.0) * frame.setup.dt * (not frame.before.grounded)
    without = frame.replayed(Input(frame.pressed.move))
    plain = {each.label: each for each in _controllers_casts(without).casts} if without else {}
    lifts = (each.origin.y - plain[each.label].origin.y for each in casts.casts if each.label in plain)
    rise = max(lifts, default=0.0)
    return rise if rise > NOTICEABLE else 0.0


def _settings_behind(
    frame: Evidence, fault: Reason, casts_of: Callable[[Evidence], CastFrame]
) -> Iterator[Reason]:
    """Each setting is changed in turn, and named if the frame then makes that cast otherwise."""
    casts, cast = casts_of(frame), fault.values.get("cast")
    if fault.code == "no-cast":
        way = fault.values["way"]
        for name, other in frame.variations(flags_only=True):
            if made := cast_towards(casts_of(other).casts, way):
                yield reason("cast-switched-off", cast=made._replace(step=None), settings=(name,))
    elif cast and fault.code not in ("cast-unheeded", "flag-without-hit"):
        place, way = casts.casts.index(cast), fault.values.get("way", cast.direction)
        axis = Vec2(way.y, way.x) if fault.code in _SIDEWAYS else way
        names = [name for name, other in frame.variations() if _differs(casts, casts_of(other), place, axis)]
        if names:
            yield reason("cast-follows", settings=tuple(names))


def cast_towards(casts: Sequence[CastRecord], way: Vec2 = DOWN) -> CastRecord | None:
    return next((each for each in casts if each.direction.dot(way) > TOUCHING), None)


def _differs(first: CastFrame, second: CastFrame, place: int, axis: Vec2) -> bool:
    """A cast that only goes along with the body has not changed."""
    if place >= len(second.casts) or second.casts[place].label != first.casts[place].label:
        return False
    old, new = first.casts[place], second.casts[place]
    moved = (new.origin - old.origin).dot(axis)
    carried = (second.end - first.end).dot(axis)
    longer = new.length != old.length and abs(old.direction.dot(axis)) > TOUCHING
    wider = abs((new.shape.extent - old.shape.extent).dot(axis)) > TOUCHING
    return longer or wider or min(abs(moved), abs(moved - carried)) > TOUCHING
