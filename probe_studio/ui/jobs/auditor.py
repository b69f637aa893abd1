"""Runs audits off the window's thread, and keeps the latest beside the one before."""

import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from probe_studio.audit import reports
from probe_studio.audit.audit_process import AuditProcess
from probe_studio.audit.findings import Finding
from probe_studio.audit.standing import DEFAULT_STEP, Audit, ProbeFailed
from probe_studio.common.errors import Cancelled, UserError
from probe_studio.ui.studio import Studio

_QUICK = 6.0  # Seconds. An audit that took less is run again after each edit, unasked.
_POLL, _SETTLE = 40, 350  # Milliseconds.


class Outcome(NamedTuple):
    audit: Audit
    against: Audit | None
    rows: list[tuple[str, Finding]]
    seconds: float


class Auditor(QObject):
    progressed = Signal()

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._studio = studio
        self.step = DEFAULT_STEP
        self.against: str | None = None  # A probe to audit as well. Without one, the audit before serves.
        self.outcome: Outcome | None = None
        self.fraction, self.probe_name = 0.0, ""
        self.following = False  # Set while the findings can be seen.
        self._given_up: object = None  # What was being audited when it failed or was cancelled.
        self._auditing: object = None
        self._was_asked_for = True  # One that was not must never take the user from their spot.
        self._workers = ThreadPoolExecutor(1)
        self._process = AuditProcess()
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
        scene, probe, audit = studio.scene, studio.probe, self._process.audit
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
        self.probe_name, self._was_asked_for = probe.name, asked_for
        self._job = self._workers.submit(work)
        self._poll.start()
        studio.changed.emit()

    def cancel(self) -> None:
        self._stop.set()
        self._poll.stop()
        if self._job:
            self._job, self._given_up = None, self._auditing
            self._studio.changed.emit()

    def forget(self) -> None:
        self.outcome = None
        self.cancel()
        self._studio.changed.emit()

    def close(self) -> None:
        self._settle.timeout.disconnect()
        self.cancel()
        self._workers.submit(self._process.close)
        self._workers.shutdown()

    def _subject(self) -> object:
        scene = self._studio.scene
        return self._studio.probe, self._studio.document.world, scene.capsule.at((0, 0)), scene.probe_settings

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
            self.outcome, self._given_up = job.result(), None
        except UserError as error:
            self._studio.message.emit(f"The audit stopped: {error}")
            if isinstance(error, ProbeFailed) and self._was_asked_for and not self._studio.editor.tool.busy:
                self._studio.pose(error.at)
                self._studio.keep_the_capsule_in_view()
        self._studio.changed.emit()
