"""Runs audits off the window's thread, and keeps the latest beside the one before."""

import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from probe_studio.audit import reports
from probe_studio.audit.accepting import Acceptances, with_accepted_marked
from probe_studio.audit.findings import Finding
from probe_studio.audit.in_a_worker import audit_in
from probe_studio.audit.standing import DEFAULT_STEP, Audit, audit_subject
from probe_studio.common.errors import Cancelled, UserError
from probe_studio.common.worker import Worker
from probe_studio.probes.probe import ProbeError
from probe_studio.scene.vector import Vec2
from probe_studio.ui.state.studio import Studio

_QUICK = 6.0  # Seconds. An audit that took less is run again after each edit, unasked.
_POLL, _SETTLE = 40, 350  # Milliseconds.


class Outcome(NamedTuple):
    audit: Audit
    against: Audit | None
    rows: list[tuple[str, Finding]]
    seconds: float
    accepted: Acceptances = ()  # Its findings are marked by these.

    def accepting(self, accepted: Acceptances) -> "Outcome":
        audit = with_accepted_marked(self.audit, accepted)
        # The rows of the fixed findings come last, and stay as they are.
        present = [(change, each) for (change, _), each in zip(self.rows, audit.findings, strict=False)]
        return self._replace(audit=audit, rows=present + self.rows[len(present) :], accepted=accepted)


class Auditor(QObject):
    progressed = Signal()

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._studio = studio
        self.step = DEFAULT_STEP
        self.against: str | None = None  # A probe to audit as well. Without one, the audit before serves.
        self._outcome: Outcome | None = None
        self.visited: Vec2 | None = None  # Where choosing a finding that is out of reach has put the body.
        self.fraction, self.probe_name = 0.0, ""
        self.following = False  # Set while the findings can be seen.
        self._given_up: object = None  # What was being audited when it failed or was cancelled.
        self._auditing: object = None
        self._was_asked_for = True  # An audit that started by itself must never move the capsule.
        self._workers = ThreadPoolExecutor(1)
        self._process, self._user_probe = Worker(low_priority=True), studio.user_probe
        self._job: Future[Outcome] | None = None
        self._stop = threading.Event()
        self._poll, self._settle = (
            QTimer(self, interval=_POLL),
            QTimer(self, interval=_SETTLE, singleShot=True),
        )
        self._poll.timeout.connect(self._collect)
        self._settle.timeout.connect(self._follow)
        studio.changed.connect(self._settle.start)

    @property
    def outcome(self) -> Outcome | None:
        """The latest, marked by what the scene accepts now."""
        accepted = self._studio.scene.accepted
        if self._outcome and self._outcome.accepted is not accepted:
            self._outcome = self._outcome.accepting(accepted)
        return self._outcome

    @property
    def running(self) -> bool:
        return self._job is not None

    @property
    def stale(self) -> bool:
        return self.outcome is not None and not self.outcome.audit.is_of(
            self._studio.scene, self._studio.probe
        )

    def start(self, *, asked_for: bool = True) -> None:
        self.cancel()
        studio, step, before = self._studio, self.step, self.outcome
        scene, probe, audit = studio.scene, studio.probe, partial(audit_in, self._process)
        if before and self.visited and (not asked_for or scene.capsule.position.x == self.visited.x):
            # Looking into a sealed room must not make it the start, and so hide the rest of the level.
            scene = replace(scene, capsule=scene.capsule.at(before.audit.scene.capsule.position))
        else:
            self.visited = None
        if studio.user_probe is not self._user_probe:  # A new process reads the modules that it imports anew.
            self._user_probe = studio.user_probe
            self._workers.submit(self._process.close)
        other, stop = studio.probes.get(self.against or ""), threading.Event()
        repeated = before is not None and not self.stale

        def progress(fraction: float, part: int = 0) -> None:
            if stop.is_set():
                raise Cancelled
            self.fraction = (part + fraction) / (2 if other else 1)

        def work() -> Outcome:
            began, found = time.monotonic(), audit(scene, probe, step, progress)
            against = before.audit if before and not repeated else None
            if other:
                against = audit(scene, other, step, lambda fraction: progress(fraction, 1))
            return Outcome(found, against, reports.labelled(found, against), time.monotonic() - began)

        self._auditing, self._given_up, self._stop, self.fraction = self._subject(), None, stop, 0.0
        self.probe_name, self._was_asked_for = probe.label, asked_for
        self._job = self._workers.submit(work)
        self._poll.start()
        studio.refresh()

    def cancel(self) -> None:
        self._stop.set()
        self._poll.stop()
        if self._job:
            self._job, self._given_up = None, self._auditing
            self._studio.refresh()

    def forget(self) -> None:
        self._outcome = self.visited = None
        self.cancel()
        self._studio.refresh()

    def close(self) -> None:
        self._settle.timeout.disconnect()
        self.cancel()
        self._workers.submit(self._process.close)
        self._workers.shutdown()

    def _subject(self) -> object:
        return audit_subject(self._studio.scene, self._studio.probe)

    def _follow(self) -> None:
        quick = self.outcome is not None and self.outcome.seconds < _QUICK
        idle = not self.running and not self._studio.editor.tool.busy
        if not (self.following and quick and idle and self.stale and self._subject() != self._given_up):
            return
        if not self._studio.inspection(self._studio.probe).run.error:  # The verdict is telling that already.
            self.start(asked_for=False)

    def _collect(self) -> None:
        job = self._job
        if job is None or not job.done():
            self.progressed.emit()
            return
        self.cancel()
        try:
            self._outcome, self._given_up = job.result(), None
        except UserError as error:
            self._studio.tell(f"The audit stopped: {error}")
            if (
                isinstance(error, ProbeError)
                and error.at
                and self._was_asked_for
                and not self._studio.editor.tool.busy
            ):
                self._studio.pose(error.at)
                self._studio.keep_the_capsule_in_view()
        self._studio.refresh()
