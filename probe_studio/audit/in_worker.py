"""An audit in a worker process, where it holds up no window and a user's probe can be stopped.

Only the worker imports the audits themselves, so the window starts without them.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from probe_studio.audit.findings import Finding
from probe_studio.audit.fixes.advice import Advice
from probe_studio.audit.progress import Progress
from probe_studio.audit.result import Audit
from probe_studio.audit.walking.ground import Box
from probe_studio.common.errors import UserError
from probe_studio.common.worker import Worker, WorkerStopped, report_partial, report_progress
from probe_studio.controllers.controller import Controller
from probe_studio.controllers.step import Setup
from probe_studio.physics.world import World
from probe_studio.plugins.user_file import stopped_probe
from probe_studio.probes.probe import Probe, failure_at
from probe_studio.scene.model import Scene


def audit_in(worker: Worker, scene: Scene, probe: Probe, step: float, progress: Progress) -> Audit:
    with _when_users_code_stops(lambda stop: failure_at(stopped_probe(probe.name, stop), scene.units)):
        return Audit(scene, probe, **worker.call(_audit, scene, probe, step, progress=progress))


def walk_in(
    worker: Worker,
    setup: Setup,
    within: Box | None,
    progress: Progress,
    so_far: Callable[[list[Finding]], object] = lambda _: None,
) -> Audit:
    character, units = (setup.scene, setup.probe, setup.override), setup.scene.units
    culprit = setup.controller if setup.controller.is_users else setup.probe
    with _when_users_code_stops(lambda stop: failure_at(stopped_probe(culprit.name, stop), units)):
        found = worker.call(_walk, *character, within, progress=progress, on_partial=so_far)
    return Audit(setup.scene, setup.probe, controller=setup.controller, **found)


def fixes_in(worker: Worker, found: Audit, progress: Progress) -> Advice:
    with _when_users_code_stops(
        lambda _: UserError("your code hung or crashed at a value that was being tried")
    ):
        return worker.call(_fixes, found, progress=progress)


@contextmanager
def _when_users_code_stops(error_for: Callable[[WorkerStopped], UserError]) -> Iterator[None]:
    try:
        yield
    except WorkerStopped as stop:
        if not stop.seconds:  # The worker was not in the user's code.
            raise
        raise error_for(stop) from None


def _walk(scene: Scene, probe: Probe, override: Controller | None, within: Box | None) -> dict[str, Any]:
    from probe_studio.audit.walking.walk import walk

    setup = Setup(scene, World(scene), probe, override)
    so_far = report_partial if setup.controller.runner else None  # A model's walk is over too soon for that.
    return _results(walk(setup, within, report_progress, so_far=so_far))


def _audit(scene: Scene, probe: Probe, step: float) -> dict[str, Any]:
    from probe_studio.audit.certainty import standing_audit

    return _results(standing_audit(scene, World(scene), probe, step, report_progress))


def _fixes(found: Audit) -> Advice:
    from probe_studio.audit.fixes.search import advice_for

    return advice_for(found, report_progress)


def _results(found: Audit) -> dict[str, Any]:
    """A user's function cannot be sent back, so it leaves out the fields that the worker was given."""
    return {
        name: each for name, each in found._asdict().items() if name not in ("scene", "probe", "controller")
    }
