"""The window's one way to wait: a thread waits for the work, and its result arrives by a signal."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from probe_studio.common.errors import Cancelled
from probe_studio.common.worker import Worker

T = TypeVar("T")
P = TypeVar("P")


@dataclass(frozen=True)
class _Job:
    future: Future[Any]
    then: Callable[[Future[Any]], object]


class Task(QObject, Generic[P]):
    """Runs one job at a time. Starting another, or cancelling, drops the result of the one before.

    The work gets an immutable snapshot, and hands it to `worker`. Only behind a modal dialog may it compute
    on the thread itself. `P` is the type of its progress.
    """

    progressed = Signal()
    _reported, _finished = Signal(object), Signal(object)

    def __init__(self, parent: QObject, progress: P, *, low_priority: bool = False) -> None:
        super().__init__(parent)
        self.worker = Worker(low_priority=low_priority)  # Only the work may use it.
        self.progress = self._no_progress = progress
        self._job: _Job | None = None
        self._thread: threading.Thread | None = None
        self._lock = threading.Lock()  # Once `cancel` returns, no thread emits, so Qt may delete the task.
        self._reported.connect(self._pass_on_progress, Qt.ConnectionType.QueuedConnection)
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def running(self) -> bool:
        return self._job is not None

    def start(self, work: Callable[[Callable[[P], None]], T], then: Callable[[Future[T]], object]) -> None:
        """`then` gets the finished future, on the GUI thread.

        The work is given a function to report its progress to, which raises Cancelled once it is not wanted.
        """
        job = _Job(Future(), then)

        def report(progress: P) -> None:
            with self._lock:
                if job is not self._job:
                    raise Cancelled
                if progress != self.progress:
                    self.progress = progress
                    self._reported.emit(job)

        def run() -> None:
            try:
                report(self._no_progress)
                job.future.set_result(work(report))
            except BaseException as error:
                job.future.set_exception(error)
            with self._lock:
                if job is self._job:
                    self._finished.emit(job)

        with self._lock:
            self._job, self.progress = job, self._no_progress
        self.after_work(run)

    def cancel(self) -> None:
        with self._lock:
            self._job = None

    def close(self) -> None:
        """Cancels, and ends the worker's process. A later job gets a new one."""
        self.cancel()
        self.after_work(self.worker.close)

    def after_work(self, function: Callable[[], object]) -> None:
        """Calls it on a thread, once all that was started before has ended, even if that was cancelled."""
        before = self._thread

        def run() -> None:
            if before:
                before.join()
            function()

        # An executor's thread would keep the program from ending until cancelled work had.
        self._thread = threading.Thread(target=run, daemon=True)
        self._thread.start()

    def _pass_on_progress(self, job: _Job) -> None:
        if job is self._job:
            self.progressed.emit()

    def _deliver(self, job: _Job) -> None:
        if job is self._job:
            self.cancel()
            job.then(job.future)
