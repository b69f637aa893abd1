"""The audit's controls, and its findings in groups, worst first."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from textwrap import shorten
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QKeyEvent
from PySide6.QtWidgets import QCheckBox, QProgressBar

from probe_studio.audit import reports
from probe_studio.audit.accepting import accept, unaccept
from probe_studio.audit.basis import warnings_of
from probe_studio.audit.checks.pinning import pinned_findings
from probe_studio.audit.findings import Finding
from probe_studio.audit.fixes.advice import Advice
from probe_studio.audit.fixes.changes import Fix
from probe_studio.audit.grouping import FindingGroup
from probe_studio.audit.result import Audit
from probe_studio.common.errors import Cancelled
from probe_studio.common.files import one_line
from probe_studio.controllers.step import Setup
from probe_studio.physics import kernel_loader
from probe_studio.scene.model import Check
from probe_studio.ui.controls.widgets import (
    OneLineLabel,
    Panel,
    button,
    column,
    holding,
    label,
    paragraph,
    row,
    scrolling,
    tooltip,
)
from probe_studio.ui.cursor import busy_cursor
from probe_studio.ui.dialogs.asking import show_text
from probe_studio.ui.dialogs.waiting import waited_for_game
from probe_studio.ui.jobs.audit_outcome import AuditOutcome, Filters, Listing
from probe_studio.ui.jobs.audit_words import cautions_of
from probe_studio.ui.jobs.auditor import Auditor
from probe_studio.ui.painting.camera import around
from probe_studio.ui.painting.finding_marks import NO_MARKS
from probe_studio.ui.painting.framing import finding_view
from probe_studio.ui.panels.audit_options import AuditOptions
from probe_studio.ui.panels.findings_table import FindingsTable
from probe_studio.ui.panels.fix_list import AppliedFix, FixList, apply_fix
from probe_studio.ui.panels.pending_fixes import PendingFixList
from probe_studio.ui.state.studio import Studio

_COMPILING = "Compiling the casts, which only the first start does, and then auditing…"
_STANDING = (
    "An audit tries the chosen probe everywhere that the body fits, and lists where it is certainly wrong."
)
_WALKING = "An audit walks the body over all the ground, both ways, and lists where it goes wrong."
_EARLY = "Their causes come when the walk ends. Choose one to have it explained now."
_RUN_UP = 3  # Heights of the body.
_LONGEST_CAUSE = 135  # Characters.
_TO_SETTLE = "Set or confirm it in the Body tab."


class FindingActions(NamedTuple):
    """What the rest of the window does with a finding."""

    pin: Callable[[list[Check]], None]
    # The finding's path in that other setup is drawn in grey.
    replay: Callable[[Finding, Setup | None], None]
    watch: Callable[[Finding], None]  # This starts its loop, or ends the one that is on.
    is_watching: Callable[[], bool]
    export: Callable[[], None]


class FindingsPanel(Panel):
    def __init__(self, studio: Studio, auditor: Auditor, actions: FindingActions) -> None:
        super().__init__(studio)
        self._auditor, self._actions = auditor, actions
        self._listed: tuple[AuditOutcome | None, object] = None, None
        self._early: Listing | None = None  # While these are listed, no finished audit is.
        self._marks = NO_MARKS
        self._audit = button("Audit", self._start_or_cancel)
        self._audit.setObjectName("primary")
        self._audit.setAccessibleName("Run the audit")
        self._options = AuditOptions(studio, auditor)
        self.start = self._options.start
        self._unreachable = QCheckBox()
        self._unreachable.setAccessibleName("Show findings that are out of reach")
        self._unreachable.toggled.connect(lambda: studio.refresh())
        self._progress = QProgressBar()
        self._progress.setFixedSize(220, 16)
        self.summary, self.detail = label(wrap=True), paragraph()
        self.detail.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.fixes, self.applied = FixList(studio, self._apply), AppliedFix(studio)
        self.pending = PendingFixList(studio)
        self._pin = button(
            "Pin as a check",
            lambda: self._with_chosen_group(self._pin_as_check),
            "Each of its places becomes a check, which fails until the fault is cured",
        )
        self._watch = button(
            "Watch",
            lambda: self._with_chosen_group(lambda chosen, _: actions.watch(chosen.worst)),
            "See it happen, in a slow loop",
        )
        self._watch.setAccessibleName("Watch the finding")
        self._explain = button(
            "Explain now", self._walk_around_chosen, "Ends this walk, and walks only around the finding"
        )
        self._accept = button(
            "Ignore",
            lambda: self._with_chosen_group(self._switch_accepted),
            "The scene remembers it, and it fails no audit. The command line calls this --accept",
        )
        self._accept.setAccessibleName("Ignore the finding")
        self._export = button("Export…", actions.export, "As an HTML report, CSV or JSON")
        self._export.setAccessibleName("Export the findings")
        self.table = FindingsTable()
        self.table.choice_changed.connect(lambda: self._with_chosen_group(self._go_to))
        self.table.clicked.connect(lambda: self._with_chosen_group(self._go_to))
        self.warning = OneLineLabel()
        self.warning.setObjectName("warning")
        self.warning.setIndent(10)
        self._details = button("Details", self._show_details, "Who ran, how much, and all that was left out")
        self._details.setAccessibleName("Details of the audit")
        self._details.setFlat(True)
        self._lay_out()
        auditor.progressed.connect(self._show_progress)

    def _lay_out(self) -> None:
        actions = self._explain, self._watch, self._accept, self._pin, self._export
        controls = row(self._audit, self._options.switch, None, *actions, margins=(10, 3))
        body = row(margins=(0, 0))
        body.addWidget(self.table, 1)
        beside = holding(
            column(self.detail, self.applied, self.pending, self.fixes, None, margins=(8, 4), spacing=6)
        )
        body.addWidget(scrolling(beside, "The cause and the fixes"), 1)
        self._results = holding(body)
        status = row(self.summary, self._progress, self._unreachable, self._details, margins=(10, 1))
        status.setStretch(0, 1)
        layout = column(controls, self._options, self.warning, status)
        layout.addWidget(self._results, 1)
        layout.addStretch()  # The stretch takes the room while there are no results.
        self.setLayout(layout)

    def _walk_around_chosen(self) -> None:
        """A large level takes minutes to walk, and its first finding need not wait for that."""
        if chosen := self.table.chosen():
            finding, room = chosen.worst, _RUN_UP * self.studio.scene.capsule.height
            self.studio.frame(around((finding.start, finding.end), room))
            self._options.in_view.setChecked(True)
            self.setFocus()  # The button is about to be hidden.
            self.start()

    def _start_or_cancel(self) -> None:
        (self._auditor.cancel if self._auditor.running else self.start)()

    def _show_controls(self) -> None:
        auditor = self._auditor
        self._audit.setText("Cancel" if auditor.running else "Audit")
        self._audit.setToolTip(_WALKING if auditor.walks_next else _STANDING)
        self._progress.setVisible(auditor.running)
        self._options.refresh()

    def refresh(self) -> None:
        studio, auditor = self.studio, self._auditor
        auditor.following = True
        auditor.filters = Filters(self._options.kind, self._unreachable.isChecked())
        early, was_early, self._early = auditor.so_far, self._early, auditor.so_far
        outcome = None if early else auditor.outcome
        self._show_controls()
        (listed, theme), self._listed = self._listed, (outcome, studio.theme)
        is_new = (outcome.listing if outcome else early) is not (listed.listing if listed else was_early)
        if is_new or studio.theme != theme:
            self._list(outcome)
        stale = "Out of date since your last change: press Audit. " if auditor.stale else ""
        invitation = _WALKING if auditor.walks_next else _STANDING
        told = stale + outcome.headline if outcome else invitation
        if (studio.game.is_reading or studio.game.problem) and (outcome is None or outcome.audit.walked):
            told = (
                f"Before your last change: {outcome.headline}"
                if outcome
                else "Your game has not been walked."
            )
        elif auditor.problem:
            told = auditor.problem + " What is listed is from before." * bool(outcome and outcome.rows)
        self.summary.setText(one_line(told))
        cautions = cautions_of(outcome.audit) if outcome else []
        self.warning.setText(one_line(" ".join(cautions)))
        self.warning.setVisible(bool(cautions))
        self._details.setVisible(outcome is not None)
        self._show_progress()
        self._export.setVisible(outcome is not None)
        self._results.setVisible(bool(early or (outcome and outcome.rows)))
        self._explain.setVisible(bool(early and self.table.chosen()))
        chosen = None if early else self.table.chosen()
        self._pin.setVisible(chosen is not None)
        self._watch.setVisible(chosen is not None and chosen.worst.replay is not None)
        self._watch.setText("Pause" if self._actions.is_watching() else "Watch")
        self._accept.setVisible(chosen is not None and chosen.change != "fixed")
        self._accept.setText("Stop ignoring" if chosen and chosen.worst.accepted else "Ignore")
        self._show_fixes(outcome)
        studio.show_findings(
            self._marks, stale=auditor.stale and not early, trail=outcome.audit.trail if outcome else None
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """An audit leaves the focus here, since there is no list to take it yet."""
        if event.key() == Qt.Key.Key_Down and self.table.isVisible():
            self.table.choose_next()
        else:
            super().keyPressEvent(event)

    def _show_details(self) -> None:
        if outcome := self._listed[0]:
            show_text(self, "The audit", "\n\n".join([outcome.summary, *warnings_of(outcome.audit)]))

    def _show_fixes(self, outcome: AuditOutcome | None) -> None:
        """While a finding is chosen, they are those that clear it, and the cures of its whole group lead."""
        advice, chosen, none = outcome.audit.advice if outcome else Advice(), self.table.chosen(), ""
        if outcome and outcome.searched:
            if chosen and chosen.change == "fixed":
                advice = Advice()
                none = "Choose a finding that is left to see its fixes." if self._marks.findings else ""
            elif place := self.table.chosen_place():
                advice = outcome.advice_for(*place)
        if outcome is None:
            self.applied.change = None
        self.applied.refresh()
        game = self.studio.game
        self.pending.refresh()
        self.fixes.show_fixes(
            advice,
            none,
            can_apply=not (self._auditor.stale or self._auditor.running or game.is_reading or game.problem),
        )

    def _apply(self, fix: Fix) -> None:
        outcome, before, chosen = self._auditor.outcome, self.studio.setup(), self.table.chosen()
        if outcome is None or self._auditor.stale:
            return
        shown = (
            chosen.worst if chosen and chosen.change != "fixed" else outcome.audit.findings[fix.cleared[0]]
        )
        apply_fix(self.studio, fix)
        self.applied.change = fix.change
        if shown.replay:
            self._frame(shown)
            self._actions.replay(shown, before)
        self._auditor.start(asked_for=False)

    def _show_progress(self) -> None:
        auditor = self._auditor
        if auditor.so_far is not self._early:
            self.refresh_if_seen()
        self.fixes.show_progress(auditor.fraction if auditor.searching else None, auditor.cancel)
        if auditor.running:
            self._progress.setValue(round(auditor.fraction * 100))
            found = f" {len(self._marks.findings):,} found so far." * bool(self._early)
            self.summary.setText(_COMPILING if kernel_loader.is_loading() else f"{auditor.doing}…{found}")

    def hideEvent(self, event: QHideEvent) -> None:
        self._auditor.following = False
        self.studio.show_findings(NO_MARKS, stale=False)

    def _list(self, outcome: AuditOutcome | None) -> None:
        units = self.studio.scene.units
        self._options.offer_kinds(outcome.kinds if outcome else ())
        hidden = outcome.unreachable_count if outcome else 0
        self._unreachable.setVisible(hidden > 0)
        self._unreachable.setText(f"Show {hidden:,} out of reach")
        if outcome:
            start = units.point(outcome.audit.scene.capsule.position)
            self._unreachable.setToolTip(
                f"The body cannot get there from {start}, where it was for the audit"
            )
        listing = outcome.listing if outcome else self._early
        groups, self._marks = (listing.groups, listing.marks) if listing else ([], NO_MARKS)
        self.table.show_groups(groups, units, self.studio.theme)
        self.table.setColumnHidden(1, outcome is None or outcome.against is None)
        if outcome and (chosen := self.table.chosen()):
            self._describe(chosen, outcome)
        else:
            self.detail.setToolTip("")
            invitation = "Choose a finding to go there and see its cause." if groups else ""
            invitation = _EARLY if self._early else invitation
            self.detail.setText(invitation)

    def _describe(self, chosen: FindingGroup, outcome: AuditOutcome) -> Audit:
        """Returns the audit that found it."""
        finding, units, is_fixed = chosen.worst, self.studio.scene.units, chosen.change == "fixed"
        source = outcome.against if outcome.against and is_fixed else outcome.audit
        account = reports.account_of(finding, source.label, units)
        extent = " to ".join(map(units.point, (finding.start, finding.end)))
        lines = [one_line(f"{term}: {text}") for term, text in account.items()] + [f"From {extent}."]
        self.detail.setToolTip(tooltip("\n".join(lines)))
        if finding.replay:  # Only the cause is shown, which leaves room for the fixes.
            lines = [one_line(f"Fixed. Before: {finding.explanation}") if is_fixed else lines[0]]
            if source.ran_by.by == "game":  # A cause that quotes a script is long. The verdict has it all.
                lines = [shorten(lines[0], _LONGEST_CAUSE, placeholder="…")]
            lines += [f"{reports.doubt_of(finding)} {_TO_SETTLE}"] * (not (finding.certain or is_fixed))
        self.detail.setText("\n".join(lines))
        return source

    def _with_chosen_group(self, act: Callable[[FindingGroup, AuditOutcome], None]) -> None:
        chosen, outcome = self.table.chosen(), self._listed[0]
        if chosen and outcome:
            act(chosen, outcome)
        else:
            if chosen:  # It has no run to show yet.
                self._frame(chosen.worst)
            self.studio.refresh()

    def _go_to(self, chosen: FindingGroup, outcome: AuditOutcome) -> None:
        studio, finding, source = self.studio, chosen.worst, self._describe(chosen, outcome)
        if finding.replay:
            studio.go_to_time(finding.replay.time + finding.deciding_frame * studio.setup().dt)
            self._frame(finding)
            self._actions.replay(finding, None)
        else:
            skins = studio.probe.skin(studio.scene) - source.probe.skin(source.scene)
            if finding.unreachable or self._auditor.visited:
                self._auditor.visited = finding.worst
            studio.pose(finding.worst + (0.0, skins), merge=True, time=0.0)
            self._frame(finding)
        studio.refresh()

    def _frame(self, finding: Finding) -> None:
        self.studio.frame(finding_view(self.studio.scene, self.studio.document.world.geometry, finding))

    def _switch_accepted(self, chosen: FindingGroup, outcome: AuditOutcome) -> None:
        title, change = ("Stop ignoring", unaccept) if chosen.worst.accepted else ("Ignore", accept)
        with busy_cursor():
            self.studio.editor.try_edit(
                f"{title} finding{'s' * (len(chosen.members) > 1)}",
                lambda scene, _: replace(
                    scene, accepted=change(scene.accepted, outcome.audit, chosen.members)
                ),
            )

    def _pin_as_check(self, chosen: FindingGroup, outcome: AuditOutcome) -> None:
        source = self._describe(chosen, outcome)
        pinned = partial(pinned_findings, source, chosen.members, self.studio.setup())
        with self.studio.editor.workspace.reporting_errors(), suppress(Cancelled):
            if source.ran_by.by == "game":
                self._actions.pin(waited_for_game(self, "Playing each place in your game", pinned))
            else:
                with busy_cursor():
                    self._actions.pin(pinned())
