"""Causes in what a script hands to move_and_slide, and within that call."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from probe_studio.controllers.controller import BodyState
from probe_studio.controllers.frame import FrameTracer
from probe_studio.controllers.godot4 import CONTROLLER, move_and_slide
from probe_studio.controllers.step import Setup, advance
from probe_studio.engines.godot.causes.frame import (
    LOSING,
    STOPPING,
    GameFrame,
    is_halted,
    knobs_behind,
    setter_of,
)
from probe_studio.engines.godot.detail import Slide
from probe_studio.engines.godot.model import start_of
from probe_studio.probes.godot4.settings import BODY_SETTINGS
from probe_studio.runs.causes import explainers, grounding
from probe_studio.runs.causes.evidence import Cause, Evidence
from probe_studio.runs.causes.reasons import UNKNOWN, Reason, reason
from probe_studio.scene.body import Capsule
from probe_studio.scene.event_kinds import EVENT_KINDS
from probe_studio.scene.player import Input


def _deciding_slide(frame: GameFrame, kind: str) -> tuple[int, Slide] | None:
    slides = [(index, each) for index, each in enumerate(frame.detail.actions) if isinstance(each, Slide)]
    if kind in LOSING:
        leaving = [(index, each) for index, each in slides if each.was_on_floor and not each.on_floor]
        return next(reversed(leaving or slides), None)
    axis = int(kind in ("snap", "climbs", "passes-through"))
    return max(slides, key=lambda each: abs((each[1].after.soles - each[1].before.soles)[axis]), default=None)


def by_velocity(frame: GameFrame, kind: str) -> Cause | None:
    if not (found := _deciding_slide(frame, kind)):
        return None
    index, slide = found
    (across, down), place = slide.velocity * (1 / frame.scale), slide.place
    model = _slide_alone(frame, index, slide) if index in frame.retraced.modelled else None
    if kind in LOSING and model and slide.was_on_floor and not slide.on_floor and down < 0:
        fact, name = reason("handed-upward", speed=down, place=place), "velocity.y"
    elif kind == "stuck" and place and not slide.on_floor and down == 0:
        fact, name = reason("no-fall-given", place=place), "velocity.y"
    elif kind in STOPPING and place and is_halted(frame, slide):
        fact, name = reason("no-walk-given", place=place), "velocity.x"
    elif kind == "slides" and model and across * model.motion.x > 0 and not _is_cured_by_stopping(model):
        fact, name = reason("handed-across", speed=across, place=place), "velocity.x"
    else:
        return None
    setter = setter_of(frame, slide, name)
    facts = [reason("set-at", name=name, place=setter), *knobs_behind(frame, [setter])] if setter else []
    return frame.whole.cause(fact, *facts, step=frame.retraced.firsts[index])


def _is_cured_by_stopping(model: Evidence) -> bool:
    return model.differs_from(model.replayed(floor_stop_on_slope=True))


def by_model(frame: GameFrame, kind: str) -> Cause | None:
    found, slides = _deciding_slide(frame, kind), frame.detail.slides
    if not found or found[0] not in frame.retraced.modelled:
        return None
    index, slide = found
    if EVENT_KINDS[kind].is_flag_fault and slides[-1].on_floor != frame.detail.grounded:
        return frame.whole.cause(reason("own-flag", on_floor=slides[-1].on_floor), UNKNOWN)
    model = _slide_alone(frame, index, slide)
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
        setter = setter_of(frame, slide, "velocity.y")
        facts += [reason("gravity-on-floor", place=setter)] if setter else []
    step = None if cause.step is None else cause.step + frame.retraced.modelled[index]
    return cause._replace(facts=tuple(facts), step=step)


def _set_by_script(frame: GameFrame, slide: Slide, names: Iterable[str]) -> Iterator[Reason]:
    """Changing such a setting in the scene would do nothing."""
    for name in names:
        if name in slide.settings and (setter := setter_of(frame, slide, name)):
            yield reason("set-at", name=name, place=setter)
            yield from knobs_behind(frame, [setter])


def _slide_alone(frame: GameFrame, index: int, slide: Slide) -> Evidence:
    """That one call as a frame of its own, which can be played again with other settings."""
    setup = frame.run.setup
    body, before, settings = start_of(
        slide, setup.scene.capsule, setup.scene.units, frame.retraced.platforms[index]
    )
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
