"""Looks for a log's fixes in a worker process, when they are asked for."""

from concurrent.futures import Future
from functools import partial

from PySide6.QtCore import QObject, Signal

from probe_studio.audit.fixes.advice import Advice
from probe_studio.common.errors import UserError
from probe_studio.controllers.step import Setup
from probe_studio.runs.timeline import TimelineRun
from probe_studio.ui.state.studio import Studio
from probe_studio.ui.tasks import Task


class LogFixer(QObject):
    progressed = Signal()

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._studio = studio
        self.advice = Advice()
        self.text = ""
        self.run: TimelineRun | None = None
        self.setup: Setup | None = None  # The fixes are changes to this.
        self._event_count = 0
        self._task = Task(self, 0.0, low_priority=True)
        self._task.progressed.connect(self.progressed)

    @property
    def running(self) -> bool:
        return self._task.running

    @property
    def fraction(self) -> float:
        return self._task.progress

    def search(self, run: TimelineRun) -> None:
        """Unless it has, for these events and this scene."""
        setup = self._studio.log_setup()
        if (
            run is self.run
            and len(run.events) == self._event_count
            and self.setup
            and self.setup.is_like(setup)
        ):
            return
        from probe_studio.audit.log_review import fixes_in  # A start needs no search.

        self.forget()
        self.run, self.setup, self._event_count = run, setup, len(run.events)
        self.text = "Walking the level around the events…"
        frames, events = run.frames, list(run.events)
        self._task.start(partial(fixes_in, self._task.worker, setup, frames, events), self._take_fixes)

    def forget(self) -> None:
        if self._task.running:
            self._task.close()
        self.run = self.setup = None
        self.advice, self.text = Advice(), ""

    def cancel(self) -> None:
        run = self.run
        self.forget()
        self.run, self.text = run, "The search was stopped."
        self.progressed.emit()

    def close(self) -> None:
        self._task.close()

    def _take_fixes(self, job: Future[tuple[Advice, str]]) -> None:
        try:
            self.advice, self.text = job.result()
        except UserError as error:
            self.text, self.setup = f"The search stopped: {error}", None
        self._task.close()  # A new process reads a user's files anew.
        self._studio.refresh()
