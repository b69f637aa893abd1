"""Keeps the checks' results up to date without holding up the window.

Built-in probes run in short slices between events. One call of a user's code may take seconds, so its checks
run in a process of their own.
"""

from collections.abc import Callable
from concurrent.futures import Future
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from probe_studio.audit.checks import (
    Result,
    controller_of_check,
    needed_controller,
    needed_file,
    probe_of_check,
)
from probe_studio.audit.checks.queue import CheckQueue, Runner, advance_in_the_worker, begin_in_the_worker
from probe_studio.common.errors import Cancelled, UserError
from probe_studio.common.worker import WorkerStopped
from probe_studio.controllers.controller import Controller
from probe_studio.plugins.user_file import stopped_probe
from probe_studio.probes.probe import Probe
from probe_studio.scene.model import Check
from probe_studio.ui.state.studio import Studio
from probe_studio.ui.tasks import Task

_SLICE, _WORKERS_SLICE = 0.005, 0.05  # Seconds.


class Status(NamedTuple):
    """With no result, a check is running or, if it has no probe either, waiting for a user's file."""

    check: Check
    probe: Probe | None
    result: Result | None
    controller: Controller | None = None  # Without one, the scene's.
    awaits_a_controller: bool = False


class Checker(QObject):
    progressed = Signal()

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._studio = studio
        self.statuses: list[Status] = []
        self.overriding = False  # Run every check with the chosen probe.
        self._subject: object = None  # The results are true of this.
        self._plan: object = None  # The work under way is for this.
        self._queue: CheckQueue | None = None
        self._theirs: dict[int, Runner] = {}  # These checks are left to the worker.
        self._task, self._files = (
            Task(self, 0.0, low_priority=True),
            (studio.user_probe, studio.user_controller),
        )
        self._is_paused = self._is_closed = False
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._advance_here)

    @property
    def running(self) -> bool:
        return any(each.probe and not each.result for each in self.statuses)

    def follow(self) -> None:
        """Drops each result that is out of date, and sets about finding it anew."""
        if self._is_closed:
            return
        self._is_paused = False
        if self._replan():
            self._advance_here()
        elif self._queue and not self._timer.isActive():
            self._timer.start()
        self._advance_worker()

    def pause(self) -> None:
        self._is_paused = True
        self._timer.stop()

    def close(self) -> None:
        self._is_closed = True
        self._timer.stop()
        self._task.close()

    def _replan(self) -> bool:
        studio = self._studio
        scene, world = studio.document.scene, studio.document.world
        subject = [probe.subject_in(scene) for probe in studio.probes.values()]
        plan = (
            subject,
            world,
            scene.checks,
            studio.probe,
            studio.controller,
            studio.controllers,
            self.overriding,
        )
        if plan == self._plan:
            return False
        kept = {id(each.check): each for each in self.statuses} if subject == self._subject else {}
        self._subject, self._plan = subject, plan
        self.statuses = [self._status(check, kept.get(id(check))) for check in scene.checks]
        due = {
            place: Runner(each.probe, each.controller)
            for place, each in enumerate(self.statuses)
            if each.probe and not each.result
        }
        self._theirs = {place: runner for place, runner in due.items() if runner.users_files}
        ours = {place: runner for place, runner in due.items() if not runner.users_files}
        self._queue = CheckQueue(scene, world, ours) if ours else None
        # A new process reads the modules that they import anew.
        if (files := (studio.user_probe, studio.user_controller)) != self._files:
            self._files = files
            self._task.close()
        self._task.cancel()
        if self._theirs:
            self._call(begin_in_the_worker, scene, dict(self._theirs))
        return True

    def _status(self, check: Check, before: Status | None) -> Status:
        chosen, own = self._studio.probe, self._studio.user_probe
        # A user's probe stands in for the built-in ones while it is chosen, but never for another file.
        overriding = self.overriding or (chosen.is_users and not needed_file(check))
        try:
            probe = chosen if overriding else probe_of_check(check, chosen, [own.probe] if own else [])
        except UserError as error:
            return Status(check, None, None if needed_file(check) else Result(check, None, (), str(error)))
        try:
            controller = self._controller(check)
        except UserError as error:
            result = None if needed_controller(check) else Result(check, None, (), str(error))
            return Status(check, None, result, awaits_a_controller=not result)
        same = before and before.probe is probe and before.controller is controller
        return before if before and same else Status(check, probe, None, controller)

    def _controller(self, check: Check) -> Controller | None:
        """Likewise, a user's controller stands in for the built-in ones while it is chosen."""
        chosen, own = self._studio.controller, self._studio.user_controller
        if check.inputs and chosen.is_users and not needed_controller(check):
            return chosen
        return controller_of_check(check, own.controller if own else None)

    def _advance_here(self) -> None:
        self._record(self._queue.advance(_SLICE) if self._queue else {})
        if any(
            each.probe and not each.result and place not in self._theirs
            for place, each in enumerate(self.statuses)
        ):
            self._timer.start()
        else:
            self._queue = None

    def _advance_worker(self) -> None:
        if self._theirs and not (self._is_paused or self._task.running):
            self._call(advance_in_the_worker, _WORKERS_SLICE)

    def _record(self, found: dict[int, Result]) -> None:
        for place, result in found.items():
            self.statuses[place] = self.statuses[place]._replace(result=result)
        self.progressed.emit()

    def _take_results(self, job: Future[dict[int, Result]]) -> None:
        try:
            found = job.result()
        except UserError as error:
            name = " or ".join(sorted({file for each in self._theirs.values() for file in each.users_files}))
            problem = str(stopped_probe(name, error) if isinstance(error, WorkerStopped) else error)
            found = {place: Result(self.statuses[place].check, None, (), problem) for place in self._theirs}
        self._theirs = {place: runner for place, runner in self._theirs.items() if place not in found}
        self._record(found)
        self._advance_worker()

    def _call(self, function: Callable[..., dict[int, Result]], *given: object) -> None:
        """A stale call runs to its end, or each frame of a drag would have to start a new process."""

        def stop_if_closed(_: float) -> None:
            if self._is_closed:
                raise Cancelled

        worker = self._task.worker
        self._task.start(lambda _: worker.call(function, *given, progress=stop_if_closed), self._take_results)
