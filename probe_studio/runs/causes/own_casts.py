"""The cause of an event in code that makes its own casts, with the settings that its faulty cast follows."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain

from probe_studio.physics.geometry import Geometry
from probe_studio.physics.tolerances import NOTICEABLE, ROUNDING, TOUCHING
from probe_studio.probes.probe import ProbeRun
from probe_studio.runs.causes.cast_faults import diagnose
from probe_studio.runs.causes.cast_records import CastFrame, CastRecord, records_in
from probe_studio.runs.causes.evidence import MILD_VALUES, Cause, Evidence
from probe_studio.runs.causes.reasons import Reason, reason
from probe_studio.runs.terrain import is_floor
from probe_studio.scene.event_kinds import EVENT_KINDS
from probe_studio.scene.model import Collider
from probe_studio.scene.player import Input
from probe_studio.scene.units import Units
from probe_studio.scene.vector import DOWN, Vec2
from probe_studio.tracing.steps import StepGroup, flatten

_AFTERWARDS = ("cast-refused", "cast-believed", "cast-unheeded")  # The code misreads a sound cast.
_SIDEWAYS = ("cast-beside", "cast-aside", "cast-too-wide")  # These faults lie across a cast, not along it.


def cause_from_casts(frame: Evidence, kind: str) -> Cause | None:
    """None unless a user's controller finds its own way. The flag of a probe that it ran is that probe's."""
    after, runs = frame.trace.state, frame.trace.runs
    if not frame.setup.controller.is_users:
        return None
    by_flag = (
        EVENT_KINDS[kind].is_flag_fault or kind == "stuck" or (kind == "jump-refused" and not after.grounded)
    )
    if by_flag and any(run.ground.grounded == after.grounded for run in runs):
        return None
    cause = _cause(frame, kind, _controllers_casts)
    if frame.uses_move_and_slide and not (cause and cause.blames_a_cast and by_flag):
        return None
    return cause


def cause_from_probe(frame: Evidence, kind: str) -> Cause | None:
    """The casts are those of the run of the probe that gave the flag."""
    return _cause(frame, kind, _probes_casts)


def cause_from_records(frame: Evidence, kind: str, casts: Sequence[CastRecord], slop: float) -> Cause | None:
    """The casts are a game's own, and the frame has only its motion."""
    rise = max(frame.before.velocity.y, frame.trace.state.velocity.y, 0.0) * frame.setup.dt
    fault = diagnose(kind, cast_frame(frame, casts)._replace(slop=slop, rise=rise))
    return _with_motion(frame, kind, fault) if fault else None


def cause_at_pose(geometry: Geometry, run: ProbeRun, units: Units) -> Cause | None:
    """Which cast of a user's probe is behind its verdict, which the caller has found wrong."""
    casts, grounded = tuple(records_in(run.steps, geometry)), run.ground.grounded
    frame = CastFrame(casts, run.capsule, run.capsule.position, geometry, _can_stand, grounded)
    fault = diagnose("false-ground" if grounded else "false-air", frame) if run.probe.is_users else None
    return Cause((fault,), units) if fault else None


def _can_stand(normal: Vec2, collider: Collider) -> bool:
    return normal.y > 0 and collider.can_stand_on(normal)


def cast_frame(frame: Evidence, casts: Sequence[CastRecord] = ()) -> CastFrame:
    setup, after = frame.setup, frame.trace.state
    body, floor = setup.scene.capsule.at(frame.start), partial(is_floor, setup)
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
    return cause._replace(facts=(*cause.facts, *_settings_behind(frame, kind, fault, casts_of)))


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
    frame: Evidence, kind: str, fault: Reason, casts_of: Callable[[Evidence], CastFrame]
) -> Iterator[Reason]:
    """A setting is named if it shapes or reads the faulty cast, and some value of it cures this frame."""
    casts, cast = casts_of(frame), fault.values.get("cast")
    direction = fault.values.get("direction") or (cast.direction if cast else DOWN)

    def cures(other: Evidence) -> bool:
        left = diagnose(kind, casts_of(other))
        if fault.code in _AFTERWARDS and cast not in casts_of(other).casts:
            return False
        return frame.differs_from(other) and not (left and left.code == fault.code)

    cured: dict[str, int] = {}  # By name, the place of the first value that cures it.
    for name, others in frame.variations(flags_only=cast is None):
        if (first := next(others, None)) is None:
            continue
        if (
            fault.code == "no-cast"
            and cures(first)
            and (made := cast_towards(casts_of(first).casts, direction))
        ):
            yield reason("cast-switched-off", cast=made._replace(step=None), settings=(name,))
        elif cast:
            axis = Vec2(direction.y, direction.x) if fault.code in _SIDEWAYS else direction
            if fault.code in _AFTERWARDS or _differs(casts, casts_of(first), casts.casts.index(cast), axis):
                places = (place for place, other in enumerate(chain([first], others)) if cures(other))
                if (place := next(places, None)) is not None:
                    cured[name] = place
    # A wild value of almost any setting moves a cast, so those count only where no mild one will do.
    if names := [name for name, place in cured.items() if place < MILD_VALUES] or list(cured):
        yield reason("cast-follows", settings=tuple(names))


def cast_towards(casts: Sequence[CastRecord], direction: Vec2) -> CastRecord | None:
    """The shortest that goes that way, since a longer one more often only looks ahead."""
    aimed = (each for each in casts if each.direction.dot(direction) > TOUCHING)
    return min(aimed, key=lambda each: each.length, default=None)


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
