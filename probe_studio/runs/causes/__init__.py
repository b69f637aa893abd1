"""Why an event happened, from the steps of the frame that decided it and from the geometry."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from probe_studio.common.errors import UserError
from probe_studio.controllers.controller import BodyState
from probe_studio.controllers.step import FrameTrace, advance
from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.runs.causes.evidence import Cause, Evidence
from probe_studio.runs.causes.resimulation import Resimulation, direction_at, resimulate
from probe_studio.runs.events import Event
from probe_studio.runs.frames import Frames, position_at
from probe_studio.runs.run import Run
from probe_studio.runs.terrain.lips import blocking_lip
from probe_studio.scene.event_kinds import EVENT_KINDS
from probe_studio.scene.player import Input

_SETTLING = 5  # Frames. The first of a hang show what stopped the body, and not what holds it.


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
        "climbs": motion.climbs,
        "fell-out": motion.fell_out,
        "passes-through": Evidence.reported_failure,
        "jump-refused": grounding.wrong_flag,
        "false-wall": Evidence.reported_failure,
        "lurch": Evidence.reported_failure,
    }


def deciding_frame(frames: Frames, event: Event) -> int:
    if event.kind == "flicker":  # A flicker may begin with a landing, which is no fault.
        return event.first + int(np.argmin(frames["grounded"][event.first : event.last + 1]))
    if event.kind == "stuck" and frames["depth"][event.first] <= NOTICEABLE:
        return min(event.first + _SETTLING, event.last)
    if event.kind == "fell-out":
        over_something = np.flatnonzero(np.isfinite(frames["gap"][: event.first]))
        return int(over_something[-1]) + 1 if len(over_something) else 0
    return event.first


def explain(run: Run, event: Event) -> Explanation:
    """The cause comes from the model where that agrees with the run, and else from the level alone."""
    index = deciding_frame(run.frames, event)
    model = resimulate(run, index)
    evidence = model.evidence
    if not (model.agrees and evidence):
        return Explanation(model, _cause_from_level(run, event))
    if (
        EVENT_KINDS[event.kind].is_flag_fault
        and evidence.trace.state.grounded != run.frames["grounded"][index]
    ):
        return Explanation(model, _cause_from_next_check(evidence, event.kind, index))
    return Explanation(model, cause_in(evidence, event.kind, index))


def cause_of(run: Run, event: Event) -> Cause:
    """Where nothing shows why, the cause says so."""
    return explain(run, event).cause or Cause(
        units=run.setup.scene.units, frame=deciding_frame(run.frames, event)
    )


def cause_in(frame: Evidence, kind: str, index: int) -> Cause:
    """The cause of that kind of event in one traced frame, which is at `index` in its run."""
    cause, under = explainers()[kind](frame), frame.ground(frame.before.position)
    return cause._replace(
        frame=index,
        stage=frame.stage_of(cause.step),
        collider=cause.collider or (under and under.collider),
        at=cause.at or (under and under.point),
    )


def _cause_from_next_check(frame: Evidence, kind: str, index: int) -> Cause | None:
    """The game gives its flag after the step, which is where the model's next frame begins."""
    after = frame.trace.state
    try:
        trace = advance(frame.setup, after, frame.pressed)
    except UserError:
        return None
    cause = cause_in(frame._replace(before=after, trace=trace), kind, index)
    return cause._replace(step=None, stage=None)


def _cause_from_level(run: Run, event: Event) -> Cause | None:
    if event.kind != "blocked":
        return None
    state = BodyState(position_at(run.frames, event.last))
    direction = int(run.frames["move"][event.first]) or direction_at(run.setup, run.frames, event.first)
    standing = Evidence(run.setup, state, Input(direction), FrameTrace(state, (), ()))
    lip = blocking_lip(run.setup, state.position, direction, standing.clearance(state.position).gap)
    if not (lip and lip.height):
        return None
    return cause_in(standing, event.kind, event.first)._replace(from_level_alone=True)
