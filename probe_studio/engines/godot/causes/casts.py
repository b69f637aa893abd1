"""Causes in a cast that the script went by, and in a jump that it did not make."""

from collections.abc import Iterator

from probe_studio.engines.godot.causes.frame import (
    SLOP,
    STOPPING,
    Baseline,
    GameFrame,
    is_halted,
    knobs_behind,
    setter_in,
    setter_of,
    why_no_model,
)
from probe_studio.engines.godot.detail import CodeLine, Detail, Query, Write
from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.runs.causes.cast_faults import diagnose, false_ground, missed_ground
from probe_studio.runs.causes.cast_records import CastFrame, records_in
from probe_studio.runs.causes.evidence import Cause
from probe_studio.runs.causes.own_casts import cast_frame
from probe_studio.runs.causes.reasons import UNKNOWN, Reason, reason
from probe_studio.scene.event_kinds import EVENT_KINDS
from probe_studio.scene.vector import DOWN

_EXACT_SHAPES = "ray", "body", "RectangleShape2D", "CircleShape2D", "CapsuleShape2D"


def by_casts(frame: GameFrame, kind: str, usual: Baseline) -> Cause | None:
    """Where move_and_slide gives the flag and does as it is told, no cast has a part."""
    detail, last = frame.detail, next(reversed(frame.detail.slides), None)
    by_flag = EVENT_KINDS[kind].is_flag_fault or (kind == "stuck" and detail.is_rigid)
    if by_flag and usual.flag is not None and not (last and last.on_floor == detail.grounded):
        working = usual.falls if detail.grounded else usual.stands
        casts = _suspects(frame, working, *usual.flag, hit=detail.grounded)
        return _blamed(frame, diagnose(kind, casts))
    if kind == "stuck" and last and not last.on_floor and last.velocity.y <= 0:
        lines = setter_in(usual.falls, "velocity.y"), setter_of(frame, last, "velocity.y")
        casts = _suspects(frame, usual.falls, *lines, hit=True)
        cause = _blamed(frame, false_ground(casts._replace(grounded=True)))
        return cause and cause.led_by(reason("no-fall-given", place=last.place))
    if kind in STOPPING and last and is_halted(frame, last):
        casts = _suspects(frame, usual.stands, setter_of(frame, last, "velocity.x"), hit=True)
        cause = _blamed(frame, diagnose(kind, casts))
        return cause and cause.led_by(reason("no-walk-given", place=last.place))
    return None


def _suspects(frame: GameFrame, usual: Detail | None, *decided: CodeLine | None, hit: bool) -> CastFrame:
    """The casts that the script read, that answer otherwise where all works, and can steer those lines."""
    every = [*frame.detail.casts, *(usual.casts if usual else ())]
    reads_are_seen = any(each.places for each in every) or any(each.place for each in frame.detail.slides)
    otherwise = {each.identity for each in (usual.casts if usual else ()) if (each.point is not None) != hit}

    lines = list(filter(None, decided))

    def may_decide(query: Query) -> bool:
        steers = any(not lines or any(line.may_follow(each) for line in lines) for each in query.places)
        is_exact = query.shape in _EXACT_SHAPES and (query.shape == "ray" or not query.is_turned)
        return query.identity in otherwise and is_exact and (steers or not reads_are_seen)

    steps = {
        at for at, query in zip(frame.retraced.casts, frame.detail.casts, strict=True) if may_decide(query)
    }
    records = records_in(frame.whole.trace.steps, frame.run.setup.world.geometry)
    chosen = [each for each in records if each.step in steps]
    # Where one of a row still answers as it does when all works, the row has not failed.
    agreeing = any((each.hit is not None) != hit for each in chosen) and not hit
    return cast_frame(frame.whole, () if agreeing else chosen)._replace(slop=SLOP / frame.scale)


def _blamed(frame: GameFrame, fault: Reason | None) -> Cause | None:
    if fault is None or not (cast := fault.values.get("cast")) or fault.code == "flag-without-hit":
        return None
    query, values = frame.detail.casts[frame.retraced.casts.index(cast.step)], fault.values
    length = f"{query.name}.target_position"
    knobs = (length,) if query.is_node and length in frame.run.setup.arguments else ()
    if query.is_off:
        fault = reason("cast-not-enabled", cast=cast)
    elif fault.code == "cast-passes-through" and query.missed_layers:
        layers = [str(bit + 1) for bit in range(32) if query.missed_layers >> bit & 1]
        fault = reason("cast-masked", **values, layers=layers, mask=query.mask)
    elif fault.code == "cast-passes-through":
        fault = Reason("cast-blind", values)
    elif fault.code == "cast-short":
        tip = cast.origin.y + cast.direction.y * cast.length - cast.shape.extent.y
        reach = frame.whole.before.position.y - tip
        extra = {"reach": reach, "gap": reach + values["by"]}
        is_plain = (
            cast.direction == DOWN and cast.length and reach > 0 and abs(frame.whole.motion.y) < NOTICEABLE
        )
        fault = Reason("feet-cast-short" if is_plain else fault.code, values | extra | {"settings": knobs})
    elif fault.code == "cast-too-far":
        fault = Reason(fault.code, values | {"settings": knobs})
    read = [reason("cast-read" if query.is_node else "cast-made", place=each) for each in query.places[:1]]
    facts = fault, *(read or [reason("reads-unseen")]), *knobs_behind(frame, query.places)
    return frame.whole.cause(*facts, step=cast.step, collider=values.get("collider"))


def refused_jump(frame: GameFrame, usual: Baseline) -> Cause | None:
    """None if the script did hand over a jump."""
    detail, whole, last = frame.detail, frame.whole, next(reversed(frame.detail.slides), None)
    if any(each.velocity.y < 0 for each in detail.slides) or (last is None and detail.velocity.y < 0):
        return None
    writes = [each for each in detail.actions if isinstance(each, Write) and each.name == "velocity.y"]
    if rising := [each for each in writes[:-1] if each.value < 0 <= writes[-1].value]:
        speed, places = (
            -rising[-1].value / frame.scale,
            [rising[-1].place, writes[writes.index(rising[-1]) + 1].place],
        )
        undone = reason("jump-undone", speed=speed, place=places[0], undone=places[1])
        return whole.cause(undone, *knobs_behind(frame, places[1:]), step=0)
    jump = setter_in(usual.jumps, "velocity.y")
    differing = list(_differing(frame, usual.stands, jump))
    casts = _suspects(frame, usual.stands, jump, hit=False)._replace(grounded=False)
    if cause := _blamed(frame, missed_ground(casts)):
        flags = (each.values for each in differing if isinstance(each.values["value"], bool))
        flag = next(flags, {"name": None, "value": None})
        despite = reason("jump-despite-floor", name=flag["name"], value=flag["value"])
        return cause._replace(facts=(*cause.facts, despite)) if last and last.was_on_floor else cause
    if last and not last.was_on_floor:
        return None
    given = reason("no-jump-given", place=last and last.place, jump=jump)
    why = [*differing[:2], *knobs_behind(frame, [jump])] if differing else [UNKNOWN]
    return whole.cause(*([given] if last else why_no_model(frame)), *why, step=0)


def _differing(frame: GameFrame, usual: Detail | None, decided: CodeLine | None) -> Iterator[Reason]:
    """The variables behind that line that are otherwise where all works: flags, and then by their sign."""
    found = [
        reason("variable-differs", name=name, value=value, usual=usual.variables[name])
        for word in (decided.inputs.names if decided else ())
        for name, value in frame.detail.variables.items()
        if usual and name.rpartition(".")[2] == word and name in usual.variables
        if (value > 0) != (usual.variables[name] > 0)
    ]
    yield from sorted(found, key=lambda each: not isinstance(each.values["value"], bool))
