"""A game's log held against the model: its events' causes, and the fixes for those that the model shares."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from probe_studio.audit.fixes.advice import Advice
from probe_studio.audit.fixes.logged import advice_for_events
from probe_studio.audit.progress import Progress
from probe_studio.common.errors import UserError
from probe_studio.common.worker import Worker, report_progress
from probe_studio.controllers.controller import Controller
from probe_studio.controllers.step import Setup
from probe_studio.physics.world import World
from probe_studio.probes.probe import Probe
from probe_studio.runs.causes import Explanation, explain
from probe_studio.runs.causes.evidence import CastsAt
from probe_studio.runs.causes.fidelity import Fidelity, fidelity
from probe_studio.runs.events import Event
from probe_studio.runs.frames import Frames
from probe_studio.runs.logs.platforms import logged_run
from probe_studio.runs.run import Run
from probe_studio.scene.model import Scene

MOST_EXPLAINED = 100  # Events, unless more are asked for.


class Review(NamedTuple):
    explanations: list[Explanation]
    fidelity: Fidelity
    advice: Advice  # Its indices are places among the log's events.
    no_fix: str = ""  # Why none was looked for.


def review_log(
    run: Run, events: Sequence[Event], progress: Progress = lambda _: None, casts: CastsAt | None = None
) -> Review:
    setup = run.setup
    explanations = [explain(run, each, casts) for each in events]
    review = Review(explanations, fidelity(run), Advice())
    shared = [index for index, each in enumerate(explanations) if each.model.agrees]
    if not shared:
        unshared = "A fix is looked for only where the model agrees with the game."
        return review._replace(no_fix=unshared if events and setup.controller.models_game else "")
    try:
        return review._replace(advice=advice_for_events(run, events, shared, progress))
    except UserError as error:
        return review._replace(no_fix=f"No fix was looked for, as the walk stopped: {error}")


def fixes_in(
    worker: Worker, setup: Setup, frames: Frames, events: Sequence[Event], progress: Progress
) -> tuple[Advice, str]:
    """The fixes, and what is to be said beside them."""
    character = setup.scene, setup.probe, setup.override
    advice, text = worker.call(_fixes, *character, frames, events[:MOST_EXPLAINED], progress=progress)
    return advice, text


def _fixes(scene: Scene, probe: Probe, own: Controller | None, frames: Frames, events: list[Event]) -> Any:
    review = review_log(logged_run(Setup(scene, World(scene), probe, own), frames), events, report_progress)
    return review.advice, f"{review.fidelity.text} {review.no_fix}".strip()
