"""A game's log held against the model: its events' causes, and the fixes for those that the model shares."""

from collections.abc import Sequence
from typing import NamedTuple

from probe_studio.controllers.step import Setup
from probe_studio.runs.events import Event
from probe_studio.runs.log_causes import Explanation, Fidelity, explain, fidelity
from probe_studio.runs.recording import Frames


class Review(NamedTuple):
    explanations: list[Explanation]
    fidelity: Fidelity


def review_log(setup: Setup, frames: Frames, events: Sequence[Event]) -> Review:
    return Review([explain(setup, frames, each) for each in events], fidelity(setup, frames))
