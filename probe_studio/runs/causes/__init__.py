"""Why an event happened, from the steps of the frame that decided it and from the geometry."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from probe_studio.common.errors import UserError
from probe_studio.controllers.step import advance
from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.runs.causes.evidence import CastsAt, Cause, Evidence
from probe_studio.runs.causes.resimulation import Resimulation, resimulate
from probe_studio.runs.events import Event
from probe_studio.runs.frames import Frames
from probe_studio.runs.run import Run
from probe_studio.scene.event_kinds import EVENT_KINDS
from probe_studio.tracing.steps import Step

_SETTLING = 5  # Frames. The first of a hang show what stopped the body, and not what holds it.
_RELEASE = 2  # Frames. A body that is let go in the middle of one was last held for all of the one before.


class Explanation(NamedTuple):
    model: Resimulation  # The frame that decided the event, played again.
    cause: Cause | None


def explainers() -> dict[str, Callable[[Evidence], Cause]]:
    from probe_studio.runs.causes import grounding, motion  # The window starts sooner without their facts.

    return {
        "lost-ground": grounding.lost_ground,
        "flicker": grounding.lost_ground,
        "false-air": grounding.wrong_flag,
        "false-ground": grounding.wrong_flag,
        "blocked": motion.blocked,
        "stuck": motion.stuck,
        "slides": motion.slides,
        "snap": motion.snap,
        "overlap": motion.overlap,
        "crushed": motion.overlap,
        "climbs": motion.climbs,
        "fell-out": motion.fell_out,
        "passes-through": motion.passes_through,
        "jump-refused": motion.jump_refused,
        "false-wall": motion.false_wall,
        "lurch": motion.lurch,
    }


def deciding_frame(frames: Frames, event: Event) -> int:
    if event.kind == "flicker":  # A flicker may begin with a landing, which is no fault.
        return event.first + int(np.argmin(frames["grounded"][event.first : event.last + 1]))
    if event.kind == "stuck" and frames["depth"][event.first] <= NOTICEABLE:
        return min(event.first + _SETTLING, event.last)
    if event.kind == "slides":  # A slide's first frame may only let go of the key.
        return min(event.first + 1, event.last)
    if event.kind == "fell-out":
        over_something = np.flatnonzero(np.isfinite(frames["gap"][: event.first]))
        return int(over_something[-1]) + 1 if len(over_something) else 0
    if event.kind == "passes-through":  # The body may have begun to sink before its middle got in.
        clear = np.flatnonzero(frames["depth"][: event.first] <= NOTICEABLE)
        return int(clear[-1]) + 1 if len(clear) else 0
    if event.kind == "lurch" and event.first > _RELEASE:
        held, heights = event.first - _RELEASE, frames["position"][:, 1]
        fall = -frames["velocity"][held, 1] * (frames["time"][held] - frames["time"][held - 1])
        return held if fall > max(heights[held - 1] - heights[held], 0) + NOTICEABLE else event.first
    return event.first


def explain(run: Run, event: Event, game_casts: CastsAt | None = None) -> Explanation:
    """The cause comes from the game's own casts, or else from a model that agrees, or else from the level.

    `game_casts` gives the casts that the game made in a frame, as steps.
    """
    index = deciding_frame(run.frames, event)
    if not run.setup.world.geometry.platforms:
        return _explained(run, event, index, game_casts)
    from probe_studio.runs.causes.platforms import with_platform

    model, cause = _explained(run.with_setup(run.setup_at(index)), event, index, game_casts)
    cause = with_platform(run, event.kind, index, cause, model.evidence if model.agrees else None)
    return Explanation(model, run.setup.controller.runner.with_sources(cause) if run.details else cause)


def _explained(run: Run, event: Event, index: int, game_casts: CastsAt | None) -> Explanation:
    """The run's setup is posed as that frame met it."""
    from probe_studio.runs.causes import recorded

    model = resimulate(run, index)
    if run.details:
        return Explanation(model, run.setup.controller.runner.cause_of(run, event, index))
    evidence = model.evidence
    by_engine = model.agrees and run.setup.controller.uses_move_and_slide  # Then no cast gave the flag.
    if (
        game_casts
        and not by_engine
        and (cause := recorded.cause_from_game(run, event, index, game_casts, evidence))
    ):
        return Explanation(model, cause)
    if not (model.agrees and evidence):
        return Explanation(model, recorded.cause_from_level(run, event, index))
    if (
        EVENT_KINDS[event.kind].is_flag_fault
        and evidence.trace.state.grounded != run.frames["grounded"][index]
    ):
        return Explanation(model, _cause_from_next_check(evidence, event.kind, index))
    cause = cause_in(evidence, event.kind, index)
    if cause.code == "no-cast":
        cause = recorded.with_usual_cast(run, cause, lambda at: _model_steps(run, at)) or cause
    elif cause.code in ("starts-inside", "stays-inside") or not cause.is_known:
        by_level = recorded.cause_from_level(run, event, index)
        cause = by_level._replace(from_level_alone=not cause.is_known) if by_level else cause
    return Explanation(model, cause)


def cause_of(run: Run, event: Event) -> Cause:
    """Where nothing shows why, the cause says so."""
    return explain(run, event).cause or Cause(
        units=run.setup.scene.units, frame=deciding_frame(run.frames, event)
    )


def cause_in(frame: Evidence, kind: str, index: int) -> Cause:
    """The cause of that kind of event in one traced frame, which is at `index` in its run."""
    from probe_studio.runs.causes.own_casts import cause_from_casts

    return frame.placed(cause_from_casts(frame, kind) or explainers()[kind](frame), index)


def _model_steps(run: Run, index: int) -> Sequence[Step]:
    model = resimulate(run, index)
    return model.evidence.trace.steps if model.agrees and model.evidence else ()


def _cause_from_next_check(frame: Evidence, kind: str, index: int) -> Cause | None:
    """The game gives its flag after the step, which is where the model's next frame begins."""
    after, setup = frame.trace.state, frame.setup.at(frame.setup.world.geometry.time + frame.setup.dt)
    try:
        trace = advance(setup, after, frame.pressed)
    except UserError:
        return None
    cause = cause_in(frame._replace(setup=setup, before=after, trace=trace), kind, index)
    return cause._replace(step=None, stage=None)
