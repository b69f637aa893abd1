"""Why a logged event happened: from the model where it agrees with the game, or else from the level alone."""

from typing import NamedTuple

import numpy as np

from probe_studio.common.errors import UserError
from probe_studio.controllers.controller import BodyState
from probe_studio.controllers.step import FrameTrace, Setup, advance
from probe_studio.runs.causes import cause_in, deciding_frame
from probe_studio.runs.causes.evidence import Cause, Evidence
from probe_studio.runs.causes.resimulation import (
    NO_MODEL,
    Resimulation,
    direction_at,
    has_a_model,
    resimulate,
)
from probe_studio.runs.events import FLAG_EVENTS, Event
from probe_studio.runs.frames import Frames, position_at
from probe_studio.runs.terrain.lips import lip_that_stops
from probe_studio.scene.player import Input

_MOST_CHECKED, _MOST_CHECKED_BY_A_USER = 1000, 100  # Frames. A user's code runs in another process.


class Explanation(NamedTuple):
    model: Resimulation  # It replays the frame that decided the event.
    cause: Cause | None


class Fidelity(NamedTuple):
    """How well the model follows a whole log."""

    checked: int
    disagreeing: list[int]  # The log's own frame numbers.
    text: str


def explain(setup: Setup, frames: Frames, event: Event) -> Explanation:
    index = deciding_frame(frames, event)
    model = resimulate(setup, frames, index)
    evidence = model.evidence
    if not (model.agrees and evidence):
        return Explanation(model, _from_the_level(setup, frames, event))
    if event.kind in FLAG_EVENTS and evidence.trace.state.grounded != frames["grounded"][index]:
        return Explanation(model, _from_the_next_check(evidence, event.kind, index))
    return Explanation(model, cause_in(evidence, event.kind, index))


def fidelity(setup: Setup, frames: Frames) -> Fidelity:
    """In a long log only some frames are checked, which are evenly spread."""
    if not has_a_model(setup):
        return Fidelity(0, [], NO_MODEL)
    most = _MOST_CHECKED_BY_A_USER if setup.controller.is_users else _MOST_CHECKED
    places = np.linspace(0, len(frames) - 1, min(len(frames), most)).round().astype(int).tolist()
    results = {index: resimulate(setup, frames, index, silent=True) for index in places}
    checked = sum(each.agrees is not None for each in results.values())
    wrong = [int(frames["number"][index]) for index, each in results.items() if each.agrees is False]
    if not checked:
        text = results[places[-1]].problem if places else ""
    elif wrong:
        share = f"{len(wrong):,} of the {checked:,} frames checked"
        text = f"The model disagrees with the game in {share}, first in frame {wrong[0]}."
    else:
        text = f"The model agrees with the game in all {checked:,} frames checked."
    return Fidelity(checked, wrong, text)


def _from_the_next_check(frame: Evidence, kind: str, index: int) -> Cause | None:
    """The game logs its flag after the step, which is where the model's next frame begins."""
    after = frame.trace.state
    try:
        trace = advance(frame.setup, after, frame.pressed)
    except UserError:
        return None
    cause = cause_in(frame._replace(before=after, trace=trace), kind, index)
    return cause._replace(step=None, stage=None)


def _from_the_level(setup: Setup, frames: Frames, event: Event) -> Cause | None:
    if event.kind != "blocked":
        return None
    state = BodyState(position_at(frames, event.last))
    direction = int(frames["move"][event.first]) or direction_at(setup, frames, event.first)
    standing = Evidence(setup, state, Input(direction), FrameTrace(state, (), ()))
    lip = lip_that_stops(setup, state.position, direction, standing.clearance(state.position).gap)
    if not (lip and lip.height):
        return None
    return cause_in(standing, event.kind, event.first)._replace(from_level_alone=True)
