"""Why an event happened in the game: in its scripts, in its casts, or within Godot's move_and_slide."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from probe_studio.controllers.controller import BodyState
from probe_studio.controllers.frame import FrameTracer
from probe_studio.controllers.godot4 import CONTROLLER, move_and_slide
from probe_studio.controllers.step import Setup, advance
from probe_studio.engines.godot.detail import Change, Detail, Place, Query, Slide, Write, places_giving
from probe_studio.engines.godot.game import Game
from probe_studio.engines.godot.model import Retraced, body_in, places_text, retrace, size_text, start_of
from probe_studio.physics.clearance import measure_clearance
from probe_studio.physics.sweep import overlapped_by
from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.probes.godot4.settings import BODY_SETTINGS
from probe_studio.runs.causes import explainers, grounding
from probe_studio.runs.causes.cast_faults import diagnose, false_ground, first_obstacle, missed_ground
from probe_studio.runs.causes.cast_records import CastFrame, records_in
from probe_studio.runs.causes.evidence import Cause, Evidence
from probe_studio.runs.causes.own_casts import cast_frame
from probe_studio.runs.causes.reasons import UNKNOWN, Reason, reason
from probe_studio.runs.causes.recorded import cause_from_level, recorded_frame
from probe_studio.runs.events import Event
from probe_studio.runs.run import Run
from probe_studio.scene.body import Capsule
from probe_studio.scene.event_kinds import EVENT_KINDS
from probe_studio.scene.player import Input
from probe_studio.scene.vector import DOWN

_MOST_NAMED = 4
_SLOP = 0.02  # Pixels.
_EXACT_SHAPES = "ray", "body", "RectangleShape2D", "CircleShape2D", "CapsuleShape2D"
_SINKING = "overlap", "passes-through", "fell-out", "stuck", "snap"
_LOSING = "lost-ground", "flicker", "false-air"
_STOPPING = "blocked", "false-wall"
# A change of the body shows as such an event at most so many frames later.
_LEADS = dict.fromkeys(_SINKING, 3) | dict.fromkeys(_LOSING, 1)


@dataclass(frozen=True)
class Usual:
    """Frames of the player on a level floor, where all is taken to work. They make no two games differ."""

    stands: Detail | None = field(default=None, compare=False)  # The frame before jump is pressed.
    jumps: Detail | None = field(default=None, compare=False)  # The first that goes up.
    falls: Detail | None = field(default=None, compare=False)
    # The lines that give the game's own ground flag, as far as they are known. None if it has no such flag.
    flag: tuple[Place, ...] | None = field(default=None, compare=False)
    delay: int = field(default=0, compare=False)  # A jump begins so many frames after the press.


class _Frame(NamedTuple):
    run: Run
    at: int  # Its index.
    details: Sequence[Detail]
    retraced: Retraced
    whole: Evidence  # It has the game's own motion, and all of the frame's steps.

    @property
    def detail(self) -> Detail:
        return self.details[self.at]

    @property
    def scale(self) -> float:
        return self.run.setup.scene.units.pixels_per_metre


def usual_frames(details: Sequence[Detail], pressed: int, game: Game) -> Usual:
    """Jump is held from the frame at `pressed` on."""
    if len(details) <= pressed:
        return Usual()
    delay = next((at for at, each in enumerate(details[pressed:]) if each.velocity.y < 0), None)
    jumps, delay = None if delay is None else details[pressed + delay], delay or 0
    falling = [each for each in details[pressed:] if each.velocity.y > 0 and not each.grounded]
    highest = min(falling, key=lambda each: each.end.soles.y, default=None)
    stands = details[pressed - 1]
    files = sorted({place.file for each in stands.casts for place in each.places})
    flag = places_giving(game.launch.flag, files, game.copy) if game.launch.flag else None
    # A script may make a cast only once jump is pressed.
    return Usual(
        stands._replace(casts=stands.casts + details[pressed + delay].casts), jumps, highest, flag, delay
    )


def game_cause(run: Run, event: Event, index: int, usual: Usual) -> Cause:
    """`index` is that of the deciding frame. The run must have details."""
    if event.kind == "jump-refused":
        index = min(index + usual.delay, len(run.frames) - 1)
    frame, kind = _frame_at(run, event, index), event.kind
    begins = min(event.first, index) if kind in _SINKING else index
    for earlier in range(begins, max(begins - _LEADS.get(kind, 0), 0) - 1, -1):
        if any(isinstance(each, Change) for each in frame.details[earlier].actions):
            changed = _frame_at(run, event, earlier)
            if cause := _by_change(changed, kind, frame):
                return changed.whole.placed(cause, earlier)
    cause = _refused_jump(frame, usual) if kind == "jump-refused" else _by_casts(frame, kind, usual)
    cause = cause or _by_velocity(frame, kind) or _by_model(frame, kind)
    if cause and cause.is_known:
        return _with_builder(frame, frame.whole.placed(cause, index))
    if by_level := cause_from_level(run, event, index):
        return _with_builder(frame, by_level)
    return frame.whole.placed(cause or frame.whole.cause(*_why_no_model(frame), UNKNOWN), index)


def _frame_at(run: Run, event: Event, index: int) -> _Frame:
    setup, whole = run.setup, recorded_frame(run, event, index)
    details: Sequence[Detail] = run.details  # type: ignore[assignment]
    world = FrameTracer(setup.scene, setup.world, setup.probe)
    retraced = retrace(world, setup.scene.capsule, details[index], setup.dt)
    body = body_in(details[index].end, setup.scene.capsule, setup.scene.units)
    trace = whole.trace._replace(steps=tuple(world.steps))
    whole = whole._replace(setup=replace(setup, scene=replace(setup.scene, capsule=body)), trace=trace)
    return _Frame(run, index, details, retraced, whole)


def _with_builder(frame: _Frame, cause: Cause) -> Cause:
    """A lip or a seam of ground that a script has built is mended in that script."""
    if cause.lip is None:
        return cause
    collider = cause.lip.beyond
    built = (each.builders.get(collider.name.partition(" #")[0]) for each in frame.details[: frame.at + 1])
    place = next(filter(None, built), None)
    facts = [reason("built-at", collider=collider, place=place), *_knobs_behind(frame, [place])]
    return cause._replace(facts=(*cause.facts, *facts)) if place else cause


def _why_no_model(frame: _Frame) -> Iterator[Reason]:
    if frame.detail.is_rigid:
        yield reason("no-rigid-model")
    elif frame.retraced.astray:
        yield reason("model-disagrees")
    elif not frame.detail.slides:
        yield reason("no-slide")


def _knobs_behind(frame: _Frame, places: Iterable[Place | None]) -> Iterator[Reason]:
    """The game's exported variables and constants that those lines may depend on, with its switches first."""
    words = dict.fromkeys(name for place in places if place for name in place.inputs.names)
    knobs = [each for each in frame.run.setup.controller.parameters if not each.in_pixels]
    named = [each for word in words for each in knobs if each.name.rpartition(".")[2] == word]
    if names := tuple(each.name for each in sorted(named, key=lambda each: each.kind != "flag")):
        yield reason("code-follows", settings=names[:_MOST_NAMED])


# The script moved the body, or changed its shape.


def _by_change(frame: _Frame, kind: str, deciding: _Frame) -> Cause | None:
    for index, change in enumerate(frame.detail.actions):
        if not isinstance(change, Change) or (frame.detail.is_rigid and not change.is_by_script):
            continue
        if effect := _effect_of(frame, change, kind, deciding):
            facts = _change_fact(frame, change), effect, *_knobs_behind(frame, change.places)
            step = frame.retraced.firsts[index]
            return frame.whole.cause(*facts, step=step, collider=effect.values.get("collider"))
    return None


def _effect_of(frame: _Frame, change: Change, kind: str, deciding: _Frame) -> Reason | None:
    """What the change did, if that alone amounts to this kind of event."""
    scene, geometry = frame.run.setup.scene, frame.run.setup.world.geometry
    before, after = (body_in(each, scene.capsule, scene.units) for each in (change.before, change.after))
    was, now = measure_clearance(geometry, before), measure_clearance(geometry, after)
    offset = after.position - before.position
    if kind in _SINKING:
        if now.depth > was.depth + NOTICEABLE and (inside := overlapped_by(geometry, after)):
            return reason("ends-inside", collider=inside[0], depth=now.depth)
        met = first_obstacle(cast_frame(frame.whole)._replace(body=before, end=after.position))
        if met and (depth := offset.length - met.distance) > NOTICEABLE:
            code = "ends-under-one-way" if met.collider.one_way else "ends-past"
            return reason(code, collider=met.collider, depth=depth)
    # A script that moves its body in every frame has no one move to blame.
    if not (change.is_of_shape or frame.detail.slides or frame.detail.is_rigid):
        return None
    if kind in _LOSING and offset.y > 0:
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


def _change_fact(frame: _Frame, change: Change) -> Reason:
    offset = frame.run.setup.scene.units.world_from_game(change.after.soles - change.before.soles)
    axis = int(abs(offset.y) >= abs(offset.x))
    values = {
        "places": change.places,
        "where": places_text(change.places) or None,
        "by": abs(offset[axis]) if offset.length > NOTICEABLE / 10 else None,
        "direction": (("left", "right"), ("down", "up"))[axis][offset[axis] > 0],
    }
    if change.is_of_shape:
        return reason("reshaped", old=size_text(change.before), new=size_text(change.after), **values)
    return reason("moved-by-script", **values)


# The script went by a cast.


def _by_casts(frame: _Frame, kind: str, usual: Usual) -> Cause | None:
    """Where move_and_slide gives the flag and does as it is told, no cast has a part."""
    detail, last = frame.detail, next(reversed(frame.detail.slides), None)
    by_flag = EVENT_KINDS[kind].is_flag_fault or (kind == "stuck" and detail.is_rigid)
    if by_flag and usual.flag is not None and not (last and last.on_floor == detail.grounded):
        working = usual.falls if detail.grounded else usual.stands
        casts = _suspects(frame, working, *usual.flag, hit=detail.grounded)
        return _blamed(frame, diagnose(kind, casts))
    if kind == "stuck" and last and not last.on_floor and last.velocity.y <= 0:
        lines = _setter_in(usual.falls, "velocity.y"), _setter(frame, last, "velocity.y")
        casts = _suspects(frame, usual.falls, *lines, hit=True)
        cause = _blamed(frame, false_ground(casts._replace(grounded=True)))
        return cause and cause.led_by(reason("no-fall-given", place=last.place))
    if kind in _STOPPING and last and _is_halted(frame, last):
        casts = _suspects(frame, usual.stands, _setter(frame, last, "velocity.x"), hit=True)
        cause = _blamed(frame, diagnose(kind, casts))
        return cause and cause.led_by(reason("no-walk-given", place=last.place))
    return None


def _suspects(frame: _Frame, usual: Detail | None, *decided: Place | None, hit: bool) -> CastFrame:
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
    return cast_frame(frame.whole, () if agreeing else chosen)._replace(slop=_SLOP / frame.scale)


def _blamed(frame: _Frame, fault: Reason | None) -> Cause | None:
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
    facts = fault, *(read or [reason("reads-unseen")]), *_knobs_behind(frame, query.places)
    return frame.whole.cause(*facts, step=cast.step, collider=values.get("collider"))


def _refused_jump(frame: _Frame, usual: Usual) -> Cause | None:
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
        return whole.cause(undone, *_knobs_behind(frame, places[1:]), step=0)
    jump = _setter_in(usual.jumps, "velocity.y")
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
    why = [*differing[:2], *_knobs_behind(frame, [jump])] if differing else [UNKNOWN]
    return whole.cause(*([given] if last else _why_no_model(frame)), *why, step=0)


def _differing(frame: _Frame, usual: Detail | None, decided: Place | None) -> Iterator[Reason]:
    """The variables behind that line that are otherwise where all works: flags, and then by their sign."""
    found = [
        reason("variable-differs", name=name, value=value, usual=usual.variables[name])
        for word in (decided.inputs.names if decided else ())
        for name, value in frame.detail.variables.items()
        if usual and name.rpartition(".")[2] == word and name in usual.variables
        if (value > 0) != (usual.variables[name] > 0)
    ]
    yield from sorted(found, key=lambda each: not isinstance(each.values["value"], bool))


# The script handed move_and_slide what caused it.


def _setter_in(detail: Detail | None, name: str) -> Place | None:
    """The line that last set that in the frame's first move."""
    actions = detail.actions if detail else ()
    before = actions[: actions.index(detail.slides[0])] if detail and detail.slides else actions
    return next((each.place for each in before[::-1] if isinstance(each, Write) and each.name == name), None)


def _setter(frame: _Frame, slide: Slide, name: str) -> Place | None:
    """The line that gave it the value that it had in that call, in this frame or an earlier one."""
    value = {"velocity.x": slide.velocity.x, "velocity.y": slide.velocity.y, **slide.settings}[name]
    actions = frame.detail.actions
    for some in (
        actions[: actions.index(slide)],
        *(each.actions for each in frame.details[: frame.at][::-1]),
    ):
        for each in some[::-1]:
            if isinstance(each, Write) and each.name == name:
                return each.place if abs(each.value - value) <= _SLOP else None
    return None


def _deciding_slide(frame: _Frame, kind: str) -> tuple[int, Slide] | None:
    slides = [(index, each) for index, each in enumerate(frame.detail.actions) if isinstance(each, Slide)]
    if kind in _LOSING:
        leaving = [(index, each) for index, each in slides if each.was_on_floor and not each.on_floor]
        return next(reversed(leaving or slides), None)
    axis = int(kind in ("snap", "climbs", "passes-through"))
    return max(slides, key=lambda each: abs((each[1].after.soles - each[1].before.soles)[axis]), default=None)


def _by_velocity(frame: _Frame, kind: str) -> Cause | None:
    if not (found := _deciding_slide(frame, kind)):
        return None
    index, slide = found
    (across, down), place = slide.velocity * (1 / frame.scale), slide.place
    model = _slide_alone(frame, slide) if index in frame.retraced.modelled else None
    if kind in _LOSING and model and slide.was_on_floor and not slide.on_floor and down < 0:
        fact, name = reason("handed-upward", speed=down, place=place), "velocity.y"
    elif kind == "stuck" and place and not slide.on_floor and down == 0:
        fact, name = reason("no-fall-given", place=place), "velocity.y"
    elif kind in _STOPPING and place and _is_halted(frame, slide):
        fact, name = reason("no-walk-given", place=place), "velocity.x"
    elif kind == "slides" and model and across * model.motion.x > 0 and not _is_cured_by_stopping(model):
        fact, name = reason("handed-across", speed=across, place=place), "velocity.x"
    else:
        return None
    setter = _setter(frame, slide, name)
    facts = [reason("set-at", name=name, place=setter), *_knobs_behind(frame, [setter])] if setter else []
    return frame.whole.cause(fact, *facts, step=frame.retraced.firsts[index])


def _is_halted(frame: _Frame, slide: Slide) -> bool:
    """A key is held, and the script asks for no move across."""
    return bool(frame.run.frames["move"][frame.at]) and abs(slide.velocity.x) * frame.run.setup.dt <= _SLOP


def _is_cured_by_stopping(model: Evidence) -> bool:
    return model.differs_from(model.replayed(floor_stop_on_slope=True))


# It happened within move_and_slide.


def _by_model(frame: _Frame, kind: str) -> Cause | None:
    found, slides = _deciding_slide(frame, kind), frame.detail.slides
    if not found or found[0] not in frame.retraced.modelled:
        return None
    index, slide = found
    if EVENT_KINDS[kind].is_flag_fault and slides[-1].on_floor != frame.detail.grounded:
        return frame.whole.cause(reason("own-flag", on_floor=slides[-1].on_floor), UNKNOWN)
    model = _slide_alone(frame, slide)
    if kind != "jump-refused":
        cause = explainers()[kind](model)
    elif slide.velocity.y < 0:
        cause = model.reported_failure().led_by(reason("jump-given", speed=slide.velocity.y / frame.scale))
    else:
        cause = grounding.wrong_flag(model).led_by(reason("jump-off-floor"))
    facts = [*cause.facts, *_set_by_script(frame, slide, cause.settings)]
    if len(slides) > 1:
        lines = " and ".join(dict.fromkeys(each.place.where for each in slides if each.place))
        facts.append(reason("several-slides", count=len(slides), where=lines))
    if kind == "slides" and slide.was_on_floor and slide.velocity.y > 0:
        setter = _setter(frame, slide, "velocity.y")
        facts += [reason("gravity-on-floor", place=setter)] if setter else []
    step = None if cause.step is None else cause.step + frame.retraced.modelled[index]
    return cause._replace(facts=tuple(facts), step=step)


def _set_by_script(frame: _Frame, slide: Slide, names: Iterable[str]) -> Iterator[Reason]:
    """Changing such a setting in the scene would do nothing."""
    for name in names:
        if name in slide.settings and (setter := _setter(frame, slide, name)):
            yield reason("set-at", name=name, place=setter)
            yield from _knobs_behind(frame, [setter])


def _slide_alone(frame: _Frame, slide: Slide) -> Evidence:
    """That one call as a frame of its own, which can be played again with other settings."""
    setup = frame.run.setup
    body, before, settings = start_of(slide, setup.scene.capsule, setup.scene.units)
    controller = CONTROLLER._replace(function=_only_slides)
    scene = controller.with_settings(
        replace(setup.scene, capsule=body), settings | {"frame_rate": 1 / setup.dt}
    )
    alone, pressed = Setup(scene, setup.world, setup.probe, controller), frame.whole.pressed
    return Evidence(alone, before, pressed, advance(alone, before, pressed))


def _only_slides(
    world: FrameTracer, capsule: Capsule, state: BodyState, _: Input, dt: float, **settings: float
) -> BodyState:
    return move_and_slide(
        world, capsule, state, dt, **{each.name: settings[each.name] for each in BODY_SETTINGS}
    )
