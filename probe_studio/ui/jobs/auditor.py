"""Runs audits and searches for fixes in a worker process, and keeps the latest beside the one before."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from probe_studio.audit import reports
from probe_studio.audit.findings import Finding
from probe_studio.audit.fixes.advice import Advice
from probe_studio.audit.in_worker import audit_in, fixes_in, walk_in
from probe_studio.audit.progress import Progress
from probe_studio.audit.result import DEFAULT_STEP, Audit, standing_subject
from probe_studio.audit.walking.ground import Box
from probe_studio.common.caching import memoize_by_identity
from probe_studio.common.errors import UserError
from probe_studio.common.words import as_sentence
from probe_studio.common.worker import Worker, WorkerStopped
from probe_studio.editing.character import with_character
from probe_studio.probes.probe import ProbeError
from probe_studio.scene.vector import Vec2
from probe_studio.ui.cursor import busy_cursor
from probe_studio.ui.jobs.audit_outcome import AuditOutcome, Filters, Listing, listing_of, outcome_of
from probe_studio.ui.state.studio import Studio
from probe_studio.ui.tasks import Task

_QUICK = 6.0  # Seconds. An audit that took less is run again after each edit, unasked.
_SETTLE = 350  # Milliseconds.
_CHARACTER_PREFIX = "character "  # This prefix begins the key of a rival that is no probe.

_Audit = Callable[[Progress], Audit]


class Auditor(QObject):
    progressed = Signal()

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._studio = studio
        self.step = DEFAULT_STEP
        self.against: str | None = None  # A key of `rivals`. Without one, the audit before serves.
        self.within: Box | None = None  # The part of the level to walk.
        self.chosen_walking: bool | None = None  # The user's choice, if it is not the usual kind.
        self.last_walked = False  # The kind of the audit that was started last.
        self.filters = Filters()
        self._outcome: AuditOutcome | None = None
        self._is_stale = memoize_by_identity(self._differs)  # After an undo, whole colliders are compared.
        self.visited: Vec2 | None = None  # Where choosing a finding that is out of reach has put the body.
        self.doing = ""
        self.problem = ""  # Why the last walk of a game stopped. A notice would fade.
        self._early: list[Listing] = []  # The running walk's thread puts what it has found so far here.
        self.following = False  # Set while the findings can be seen.
        self._given_up: object = None  # What was being audited when it failed or was cancelled.
        self._auditing: object = None
        self._was_asked_for = True  # An audit that started by itself must never move the capsule.
        self._task, self._user_probe = Task(self, 0.0, low_priority=True), studio.user_probe
        self._task.progressed.connect(self.progressed)
        self._is_search = False  # The task's job is the search for fixes, and no audit.
        self._settle = QTimer(self, interval=_SETTLE, singleShot=True)
        self._settle.timeout.connect(self._follow)
        studio.changed.connect(self._settle.start)

    @property
    def outcome(self) -> AuditOutcome | None:
        if self._outcome:
            studio = self._studio
            self._outcome = self._outcome.arranged_for(studio.scene.accepted, studio.view.grids, self.filters)
        return self._outcome

    @property
    def so_far(self) -> Listing | None:
        """The running walk's findings, before their causes. An unasked walk keeps the last list."""
        is_shown = self._early and self.running and (self._was_asked_for or not self._outcome)
        return self._early[0] if is_shown else None

    @property
    def fraction(self) -> float:
        return self._task.progress

    @property
    def running(self) -> bool:
        return self._task.running and not self._is_search

    @property
    def searching(self) -> bool:
        """The findings are in, and their fixes are still to come."""
        return self._task.running and self._is_search

    @property
    def stale(self) -> bool:
        studio = self._studio
        audit = self._outcome.audit if self._outcome else None
        return self._is_stale(audit, studio.document.committed, studio.probe, studio.controller)

    @property
    def prefers_to_walk(self) -> bool:
        return self._studio.controller.prefers_to_walk

    @property
    def walks_next(self) -> bool:
        return self.prefers_to_walk if self.chosen_walking is None else self.chosen_walking

    @property
    def walking(self) -> bool:
        """Is the audit that is running or on show a walk?"""
        if self._outcome and not self.running:
            return self._outcome.audit.walked
        return self.last_walked if self.running else self.prefers_to_walk

    def rivals(self, walking: bool) -> dict[str, str]:
        """What an audit of that kind can be compared against, as titles by their keys."""
        studio = self._studio
        probes = {name: probe.label for name, probe in studio.offered_probes.items()}
        if not walking:
            return probes
        characters = {_CHARACTER_PREFIX + name: each.title for name, each in studio.models.items()}
        return characters if studio.controller.builtin_probe else characters | probes

    def start(self, *, walking: bool | None = None, asked_for: bool = True) -> None:
        """By default it is of the kind that is on show."""
        walking = self.walking if walking is None else walking
        self.cancel()
        if walking and (self._studio.game.is_reading or self._studio.game.problem):
            if asked_for:  # Our model must not stand in for the game unnoticed.
                self._studio.show_message("Your game is walked as soon as it has started.")
            return
        studio, before, self.last_walked = self._studio, self.outcome, walking
        self.problem, self._early = "", []
        rival = self.against if self.against in self.rivals(walking) else None
        audits = self._walks(rival) if walking else self._standing_audits(rival, asked_for)
        if studio.user_probe is not self._user_probe:  # A new process reads the modules that it imports anew.
            self._user_probe = studio.user_probe
            self._task.close()
        comparable = before is not None and self.stale and before.audit.walked == walking
        if before and before.audit.walked and before.audit.within != self.within:
            comparable = False  # What was not walked again has not been fixed.
        earlier = before.audit if before and comparable else None
        self._auditing, self._given_up = self._subject(), None
        self.doing = "Walking the level" if walking else f"Auditing {studio.probe.label}"
        self.doing += " with your game" * (walking and studio.game.controller is not None)
        self._was_asked_for, self._is_search = asked_for, False
        self._task.start(partial(_run_timed, audits), partial(self._take_audits, earlier))
        studio.refresh()

    def cancel(self) -> None:
        if self.running:
            self._given_up = self._auditing
        if self._task.running:
            self._task.cancel()
            self._studio.refresh()

    def halt(self) -> None:
        """Ends every game of the worker's. If another walk is to come, the worker gets ready meanwhile."""
        self.cancel()
        (self._end_idle_engines if self._studio.game.is_reading else self._task.close)()

    def forget(self) -> None:
        self._outcome, self.visited, self.problem = None, None, ""
        self.chosen_walking = None
        self.cancel()
        self._studio.refresh()

    def close(self) -> None:
        self._settle.timeout.disconnect()
        self._task.close()

    def _differs(self, audit: Audit | None, *_subject: object) -> bool:
        return audit is not None and not audit.is_of(self._studio.setup())

    def _standing_audits(self, rival: str | None, asked_for: bool) -> list[_Audit]:
        studio, scene, before = self._studio, self._studio.scene, self.outcome
        if before and self.visited and (not asked_for or scene.capsule.position.x == self.visited.x):
            # Looking into a sealed room must not make it the start, and so hide the rest of the level.
            scene = replace(scene, capsule=scene.capsule.at(before.audit.scene.capsule.position))
        else:
            self.visited = None
        probes = [studio.probe, *([studio.probes[rival]] if rival else [])]
        return [partial(audit_in, self._task.worker, scene, probe, self.step) for probe in probes]

    def _walks(self, rival: str | None) -> list[_Audit]:
        studio, setups = self._studio, [self._studio.setup()]
        if rival in studio.probes:
            setups.append(replace(setups[0], probe=studio.probes[rival]))
        elif rival:
            other = studio.controllers[rival.removeprefix(_CHARACTER_PREFIX)]
            scene = with_character(setups[0].scene, other)
            probe = studio.probe if studio.probe.is_users else studio.probes[scene.probe]
            setups.append(replace(setups[0], scene=scene, probe=probe, override=other))
        early = self._early

        def so_far(findings: list[Finding]) -> None:
            early[:] = [listing_of([("", each) for each in findings], Filters())] * bool(findings)

        return [partial(walk_in, self._task.worker, each, self.within, so_far=so_far) for each in setups]

    def _subject(self) -> object:
        setup = self._studio.setup()
        moves = self.last_walked and (setup.controller, setup.arguments)
        return standing_subject(self._studio.scene, self._studio.probe), moves

    def _follow(self) -> None:
        quick = self.outcome is not None and self.outcome.seconds < _QUICK
        idle = not self.running and not self._studio.editor.tool.busy
        if not (self.following and quick and idle and self.stale and self._subject() != self._given_up):
            return
        if not self._studio.inspection(self._studio.probe).run.error:  # The verdict is telling that already.
            self.start(asked_for=False)

    def _take_audits(self, earlier: Audit | None, job: Future[tuple[list[Audit], float]]) -> None:
        studio = self._studio
        try:
            (found, *rivals), seconds = job.result()
        except UserError as error:
            self._given_up = self._auditing
            if self.last_walked and studio.game.controller:
                self.problem = as_sentence(f"The walk stopped: {error}")
            else:
                studio.show_message(f"The audit stopped: {error}")
            if (
                isinstance(error, ProbeError)
                and error.at
                and self._was_asked_for
                and not studio.editor.tool.busy
            ):
                studio.pose(error.at)
                studio.keep_capsule_in_view()
        else:
            against = rivals[0] if rivals else earlier
            with busy_cursor():
                outcome = outcome_of(found, against, reports.labelled(found, against), seconds, self.filters)
                self._outcome = outcome = outcome.arranged_for(
                    studio.scene.accepted, studio.view.grids, self.filters
                )
            if not all(each.accepted for each in outcome.audit.findings):
                self._is_search = True
                self._task.start(partial(fixes_in, self._task.worker, outcome.audit), self._take_fixes)
        self._end_idle_engines()
        studio.refresh()

    def _take_fixes(self, job: Future[Advice]) -> None:
        assert self._outcome
        try:
            audit = self._outcome.audit.with_advice(job.result())
            self._outcome = replace(self._outcome, audit=audit, searched=True)
        except UserError as error:
            self._studio.show_message(f"The search for fixes stopped: {error}")
        self._end_idle_engines()
        self._studio.refresh()

    def _end_idle_engines(self) -> None:
        """Each takes hundreds of megabytes, and starts again in a moment."""
        if (self._studio.game.controller or self._studio.game.is_reading) and not self._task.running:
            self._task.after_work(partial(_close_engines_of, self._task.worker))


def _close_engines_of(worker: Worker) -> None:
    from probe_studio.engines.godot.engine import close_engines  # A start needs no engine.

    with suppress(WorkerStopped):
        worker.call(close_engines)


def _run_timed(audits: list[_Audit], report: Progress) -> tuple[list[Audit], float]:
    """The seconds count from the first progress, which leaves out starting a process and compiling."""
    began: float | None = None

    def progress(part: int, fraction: float) -> None:
        nonlocal began
        began = began or (time.monotonic() if fraction else None)
        report((part + fraction) / len(audits))

    found = [audit(partial(progress, part)) for part, audit in enumerate(audits)]
    return found, time.monotonic() - began if began else 0.0
