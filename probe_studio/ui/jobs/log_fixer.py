"""Looks for a log's fixes off the window's thread, when they are asked for."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor

from PySide6.QtCore import QObject, QTimer, Signal

from probe_studio.audit.fixes.changes import Fix
from probe_studio.audit.log_review import excerpt, fixes_in
from probe_studio.common.errors import Cancelled, UserError
from probe_studio.common.worker import Worker
from probe_studio.controllers.step import Setup
from probe_studio.runs.timeline import TimelineRun
from probe_studio.ui.state.studio import Studio

_POLL = 100  # Milliseconds.


class LogFixer(QObject):
    progressed = Signal()

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._studio = studio
        self.fixes: list[Fix] = []
        self.text, self.fraction = "", 0.0
        self.run: TimelineRun | None = None
        self.setup: Setup | None = None  # The fixes are changes to this.
        self._event_count = 0
        self._threads, self._process = ThreadPoolExecutor(1), Worker(low_priority=True)
        self._job: Future[tuple[list[Fix], str]] | None = None
        self._stop = threading.Event()
        self._poll = QTimer(self, interval=_POLL)
        self._poll.timeout.connect(self._collect)

    @property
    def running(self) -> bool:
        return self._job is not None

    def search(self, run: TimelineRun) -> None:
        """Unless it has, for these events and this scene."""
        setup = self._studio.setup()
        if (
            run is self.run
            and len(run.events) == self._event_count
            and self.setup
            and self.setup.is_like(setup)
        ):
            return
        self.forget()
        stop = self._stop = threading.Event()

        def progress(fraction: float) -> None:
            if stop.is_set():
                raise Cancelled
            self.fraction = fraction

        self.run, self.setup, self._event_count = run, setup, len(run.events)
        self.text = "Walking the level around the events…"
        frames, events = excerpt(run.frames, run.events)
        self._job = self._threads.submit(fixes_in, self._process, setup, frames, events, progress)
        self._poll.start()

    def forget(self) -> None:
        self._stop.set()
        self._poll.stop()
        self._job = self.run = self.setup = None
        self.fixes, self.text, self.fraction = [], "", 0.0

    def cancel(self) -> None:
        run = self.run
        self.forget()
        self.run, self.text = run, "The search was stopped."
        self.progressed.emit()

    def close(self) -> None:
        self.forget()
        self._threads.submit(self._process.close)
        self._threads.shutdown()

    def _collect(self) -> None:
        job = self._job
        if job is None or not job.done():
            self.progressed.emit()
            return
        self._job = None
        self._poll.stop()
        try:
            self.fixes, self.text = job.result()
        except UserError as error:
            self.text, self.setup = f"The search stopped: {error}", None
        self._threads.submit(self._process.close)  # A new process reads a user's files anew.
        self._studio.refresh()
