"""Keeps the checks' results up to date without holding up the window.

A pose of a built-in probe is quick, and is judged between events. Runs, and a user's code, go to a worker.
"""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from probe_studio.audit.checks import (
    CheckCase,
    Result,
    controller_of_check,
    needed_controller,
    needed_file,
    needs_game,
    probe_of_check,
    results_in_worker,
    run_checks,
)
from probe_studio.common.errors import UserError
from probe_studio.common.worker import WorkerStopped
from probe_studio.controllers.controller import Controller
from probe_studio.plugins.user_file import stopped_probe
from probe_studio.probes.probe import Probe
from probe_studio.scene.model import Check, Scene
from probe_studio.ui.state.studio import Studio
from probe_studio.ui.tasks import Task

_SLICE = 0.005  # Seconds.
_GRACE = 1.0  # Seconds. A stale call may go on this long, or each frame of a drag would start a new process.


class Status(NamedTuple):
    """With no result, a check is running or, if it has no probe either, waiting for a user's file."""

    check: Check
    probe: Probe | None
    result: Result | None
    controller: Controller | None = None  # Without one, the scene's.
    awaits_controller: bool = False


class Checker(QObject):
    progressed = Signal()

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._studio = studio
        self.statuses: list[Status] = []
        self.overriding = False  # Run every check with the chosen probe.
        self.differences: tuple[str, ...] = ()  # Between the scene and its game, which the checks go by.
        self._scenes: tuple[Scene, ...] = ()  # There are none while the game's files are being read.
        self._subject: object = None  # The results are true of this.
        self._plan: object = None  # The work under way is for this.
        self._poses: Iterator[tuple[int, Result]] | None = None  # By the place of each check.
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
        elif self._poses and not self._timer.isActive():
            self._timer.start()
        self._advance_worker()

    def pause(self) -> None:
        self._is_paused = True
        self._timer.stop()

    def halt(self) -> None:
        """Ends the checks that are running, and with them any game."""
        self._task.cancel()

    def close(self) -> None:
        self._is_closed = True
        self._timer.stop()
        self._task.close()

    def _replan(self) -> bool:
        studio = self._studio
        checks, (scenes, world, self.differences, problem) = (
            studio.document.scene.checks,
            studio.game.for_checks(),
        )
        subject = problem, [probe.subject_in(each) for each in scenes for probe in studio.probes.values()]
        plan = (
            subject,
            world,
            checks,
            studio.probe,
            studio.controller,
            studio.controllers,
            self.overriding,
        )
        if plan == self._plan:
            return False
        kept = {id(each.check): each for each in self.statuses} if subject == self._subject else {}
        self._subject, self._plan = subject, plan
        self._scenes, self.statuses = scenes, [self._status(each, kept.get(id(each))) for each in checks]
        if problem:
            self.statuses = [
                each._replace(result=Result(each.check, None, (), problem)) for each in self.statuses
            ]
        quick = {place: case for place, case in self._due().items() if self._is_quick(case)}
        places, poses = list(quick), run_checks(scenes[0], world, [*quick.values()]) if world else ()
        self._poses = ((places[index], result) for index, result in poses)
        # A new process reads the modules that they import anew.
        if (files := (studio.user_probe, studio.user_controller)) != self._files:
            self._files = files
            self._task.close()
        self._task.cancel()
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
            result = (
                None if needed_controller(check) or needs_game(check) else Result(check, None, (), str(error))
            )
            return Status(check, None, result, awaits_controller=not result)
        same = before and before.probe is probe and before.controller is controller
        return before if before and same else Status(check, probe, None, controller)

    def _controller(self, check: Check) -> Controller | None:
        """Likewise, a user's controller stands in for the built-in ones while it is chosen."""
        chosen, own = self._studio.controller, self._studio.user_controller
        if needs_game(check):
            return controller_of_check(check, self._studio.game.controller)
        if check.inputs and chosen.is_users and not needed_controller(check):
            return chosen
        return controller_of_check(check, own.controller if own else None)

    def _due(self) -> dict[int, CheckCase]:
        return {
            place: CheckCase(each.check, each.probe, each.controller)
            for place, each in enumerate(self.statuses)
            if each.probe and not each.result and self._scenes
        }

    def _is_quick(self, case: CheckCase) -> bool:
        return len(self._scenes) == 1 and not (case.check.inputs or case.users_files)

    def _advance_here(self) -> None:
        end, found = time.perf_counter() + _SLICE, {}
        for place, result in self._poses or ():
            found[place] = result._replace(run=None)
            if time.perf_counter() >= end:
                self._timer.start()
                break
        else:
            self._poses = None
        self._record(found)

    def _advance_worker(self) -> None:
        if self._is_paused or self._task.running:
            return
        slow = {place: case for place, case in self._due().items() if not self._is_quick(case)}
        # Poses go by themselves, so that they do not wait behind a long run.
        batch = {place: case for place, case in slow.items() if not case.check.inputs} or slow
        scenes, worker = self._scenes, self._task.worker

        def work(report: Callable[[float], None]) -> dict[int, Result]:
            began = time.monotonic()

            def progress(fraction: float) -> None:
                if self._is_closed or time.monotonic() - began > _GRACE:
                    report(fraction)

            return worker.call(results_in_worker, scenes, [*batch.values()], progress=progress)

        if batch:
            self._task.start(work, partial(self._take_results, batch))

    def _record(self, found: dict[int, Result]) -> None:
        for place, result in found.items():
            self.statuses[place] = self.statuses[place]._replace(result=result)
        self.progressed.emit()

    def _take_results(self, batch: dict[int, CheckCase], job: Future[dict[int, Result]]) -> None:
        try:
            results = job.result()
        except UserError as error:
            name = " or ".join(sorted({file for case in batch.values() for file in case.users_files}))
            problem = str(stopped_probe(name, error) if name and isinstance(error, WorkerStopped) else error)
            results = {
                index: Result(case.check, None, (), problem) for index, case in enumerate(batch.values())
            }
        self._record({place: results[index] for index, place in enumerate(batch)})
        if not self._is_paused:
            self.follow()
