"""Keeps the checks' results up to date without holding up the window.

Built-in probes run in short slices between events. One call of a user's probe may take seconds, so its checks
run in a process of their own.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from probe_studio.audit.check_queue import CheckQueue, advance_in_the_worker, begin_in_the_worker
from probe_studio.audit.checks import Result, needed_file, probe_of_check
from probe_studio.common.errors import Cancelled, UserError
from probe_studio.common.worker import Worker, WorkerStopped
from probe_studio.plugins.user_probe import stopped_probe
from probe_studio.probes.probe import Probe
from probe_studio.scene.model import Check
from probe_studio.ui.state.studio import Studio

_SLICE, _WORKERS_SLICE = 0.005, 0.05  # Seconds.
_POLL = 10  # Milliseconds, while only the worker is busy.


class Status(NamedTuple):
    """With no result, a check is running or, if it has no probe either, waiting for a user's file."""

    check: Check
    probe: Probe | None
    result: Result | None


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
        self._theirs: dict[int, Probe] = {}  # These checks are left to the worker.
        self._thread, self._closing = ThreadPoolExecutor(1), threading.Event()
        self._process, self._user_probe = Worker(low_priority=True), studio.user_probe
        self._job: Future[dict[int, Result]] | None = None
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._go_on)

    @property
    def running(self) -> bool:
        return any(each.probe and not each.result for each in self.statuses)

    def follow(self) -> None:
        """Drops each result that is out of date, and sets about finding it anew."""
        if self._replan():
            self._work()
        elif self.running and not self._timer.isActive():
            self._timer.start()

    def pause(self) -> None:
        self._timer.stop()

    def close(self) -> None:
        self._closing.set()
        self._timer.stop()
        self._thread.submit(self._process.close)
        self._thread.shutdown()

    def _go_on(self) -> None:
        self._replan()  # A drag may have spent the world since the last slice.
        self._work()

    def _replan(self) -> bool:
        studio = self._studio
        scene, world = studio.document.scene, studio.document.world
        subject = [probe.subject_in(scene) for probe in studio.probes.values()]
        plan = subject, world, scene.checks, studio.probe, self.overriding
        if plan == self._plan or self._closing.is_set():
            return False
        kept = {id(each.check): each for each in self.statuses} if subject == self._subject else {}
        self._subject, self._plan = subject, plan
        self.statuses = [self._status(check, kept.get(id(check))) for check in scene.checks]
        due = {place: probe for place, (_, probe, result) in enumerate(self.statuses) if probe and not result}
        self._theirs = {place: probe for place, probe in due.items() if probe.is_users}
        ours = {place: probe for place, probe in due.items() if not probe.is_users}
        self._queue = CheckQueue(scene, world, ours) if ours else None
        if studio.user_probe is not self._user_probe:  # A new process reads the modules that it imports anew.
            self._user_probe = studio.user_probe
            self._thread.submit(self._process.close)
        if self._job:
            self._job.cancel()
        self._job = self._call(begin_in_the_worker, scene, dict(self._theirs)) if self._theirs else None
        return True

    def _status(self, check: Check, before: Status | None) -> Status:
        chosen, own = self._studio.probe, self._studio.user_probe
        # A user's probe stands in for the built-in ones while it is chosen, but never for another file.
        overriding = self.overriding or (chosen.is_users and not needed_file(check))
        try:
            probe = chosen if overriding else probe_of_check(check, chosen, [own.probe] if own else [])
        except UserError as error:
            return Status(check, None, None if needed_file(check) else Result(check, None, (), str(error)))
        return before if before and before.probe is probe else Status(check, probe, None)

    def _work(self) -> None:
        found = self._queue.advance(_SLICE) if self._queue else {}
        for place, result in (found | self._from_the_worker()).items():
            self.statuses[place] = self.statuses[place]._replace(result=result)
        if not any(probe and not probe.is_users and not result for _, probe, result in self.statuses):
            self._queue = None
        if self.running:
            self._timer.start(0 if self._queue else _POLL)
        self.progressed.emit()

    def _from_the_worker(self) -> dict[int, Result]:
        if not (self._job and self._job.done()):
            return {}
        try:
            found = self._job.result()
        except UserError as error:
            name = next(iter(self._theirs.values())).name
            problem = str(stopped_probe(name, error) if isinstance(error, WorkerStopped) else error)
            found = {place: Result(self.statuses[place].check, None, (), problem) for place in self._theirs}
        self._theirs = {place: probe for place, probe in self._theirs.items() if place not in found}
        self._job = self._call(advance_in_the_worker, _WORKERS_SLICE) if self._theirs else None
        return found

    def _call(self, function: Callable[..., dict[int, Result]], *given: object) -> Future[dict[int, Result]]:
        def stop_on_closing(_: float) -> None:
            if self._closing.is_set():
                raise Cancelled

        return self._thread.submit(self._process.call, function, *given, progress=stop_on_closing)
