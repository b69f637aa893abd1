"""A game's log held against the model: its events' causes, and the fixes for those that the model shares."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from probe_studio.audit.fixes.changes import Fix
from probe_studio.audit.fixes.search import fixes_for_events
from probe_studio.audit.progress import Progress
from probe_studio.audit.walking.running import positions_during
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
from probe_studio.runs.run import Run
from probe_studio.scene.model import Scene
from probe_studio.scene.vector import Vec2

MOST_EXPLAINED = 100  # Events, unless more are asked for.
_AROUND = 10.0  # Heights of the body. So much of the level is walked on each side of the events.


class Review(NamedTuple):
    explanations: list[Explanation]
    fidelity: Fidelity
    fixes: list[Fix]  # Their `cleared` are places among the log's events.
    no_fix: str = ""  # Why there is none.


def review_log(
    run: Run, events: Sequence[Event], progress: Progress = lambda _: None, casts: CastsAt | None = None
) -> Review:
    setup, frames = run.setup, run.frames
    explanations = [explain(run, each, casts) for each in events]
    review = Review(explanations, fidelity(run), [])
    shared = [index for index, each in enumerate(explanations) if each.model.agrees]
    if not shared:
        unshared = "A fix is looked for only where the model agrees with the game."
        return review._replace(no_fix=unshared if events and setup.controller.models_game else "")
    height = setup.scene.capsule.height
    places = np.array([positions_during(events[index], frames, height)[0] for index in shared])
    low, high = places.min(axis=0) - _AROUND * height, places.max(axis=0) + _AROUND * height
    wanted = [(events[index].kind, Vec2(*at)) for index, at in zip(shared, places.tolist(), strict=True)]
    try:
        fixes = fixes_for_events(setup, (Vec2(*low.tolist()), Vec2(*high.tolist())), wanted, progress)
    except UserError as error:
        return review._replace(no_fix=f"No fix was looked for, as the walk stopped: {error}")
    fixes = [
        fix._replace(cleared=tuple(shared[each] for each in fix.cleared), among=len(events)) for fix in fixes
    ]
    return review._replace(fixes=fixes, no_fix="" if fixes else "No change that was tried clears an event.")


def fixes_in(
    worker: Worker, setup: Setup, frames: Frames, events: Sequence[Event], progress: Progress
) -> tuple[list[Fix], str]:
    """The fixes, and what is to be said beside them."""
    character = setup.scene, setup.probe, setup.override
    fixes, text = worker.call(_fixes, *character, frames, events[:MOST_EXPLAINED], progress=progress)
    return fixes, text


def _fixes(scene: Scene, probe: Probe, own: Controller | None, frames: Frames, events: list[Event]) -> Any:
    review = review_log(Run(Setup(scene, World(scene), probe, own), frames), events, report_progress)
    return review.fixes, f"{review.fidelity.text} {review.no_fix}".strip()
