"""Keeps an audit's outcome in step with what the scene accepts, and with the window's filters."""

from concurrent.futures import Future

from PySide6.QtCore import QObject, QTimer

from probe_studio.common.garbage import making_things_to_stay
from probe_studio.editing.backlog import on_a_thread
from probe_studio.ui.jobs.audit_outcome import Filters, Outcome
from probe_studio.ui.state.studio import Studio

_POLL = 20  # Milliseconds.


class KeptOutcome(QObject):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._studio = studio
        self.latest: Outcome | None = None
        self.filters = Filters()
        self._arranging: tuple[Outcome, Future[Outcome]] | None = None
        self._poll = QTimer(self, interval=_POLL)
        self._poll.timeout.connect(self._collect)

    def for_the_window(self) -> Outcome | None:
        """A long one is arranged on a thread, so it follows a change a moment later."""
        outcome, accepted, filters = self.latest, self._studio.scene.accepted, self.filters
        if outcome is None or self._arranging or outcome.is_arranged_for(accepted, filters):
            return outcome

        def arranged() -> Outcome:
            with making_things_to_stay():
                return outcome.arranged_for(accepted, filters)

        if outcome.is_long:
            self._arranging = outcome, on_a_thread(arranged)
            self._poll.start()
        else:
            self.latest = arranged()
        return self.latest

    def for_a_report(self) -> Outcome | None:
        """It never lags."""
        return self.latest and self.latest.arranged_for(self._studio.scene.accepted, self.filters)

    def close(self) -> None:
        self._poll.timeout.disconnect()

    def _collect(self) -> None:
        if self._arranging and self._arranging[1].done():
            (outcome, arranged), self._arranging = self._arranging, None
            self._poll.stop()
            if outcome is self.latest:
                self.latest = arranged.result()
            self._studio.refresh()
