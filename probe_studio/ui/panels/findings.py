"""The audit's controls, and its findings in groups, worst first."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QProgressBar, QSizePolicy

from probe_studio.audit import reports
from probe_studio.audit.accepting import accept, unaccept
from probe_studio.audit.findings import KINDS, Finding, title_of
from probe_studio.audit.grouping import grouped
from probe_studio.common.files import one_line
from probe_studio.editing.typed_numbers import number_text, typed_number
from probe_studio.physics import kernel_loader
from probe_studio.ui.controls.fields import FlagField
from probe_studio.ui.controls.widgets import Panel, button, column, label, row
from probe_studio.ui.jobs.auditor import Auditor, Outcome
from probe_studio.ui.painting.finding_pictures import view_of
from probe_studio.ui.panels.findings_table import FindingsTable
from probe_studio.ui.state.studio import Studio

_ALL_KINDS, _THE_LAST_AUDIT = "All kinds", "the last audit"
_PINNED_AS = {
    "false-air": "finds the ground",
    "false-ground": "finds no false ground",
    "sinks": "does not sink",
    "hovers": "does not hover",
    "wrong-normal": "has the right normal",
}
_COMPILING = "Compiling the casts, which only the first start does, and then auditing…"
_INVITATION = (
    "An audit tries the chosen probe everywhere that the capsule fits, and lists where it is certainly wrong."
)


class FindingsPanel(Panel):
    def __init__(
        self, studio: Studio, auditor: Auditor, pin: Callable[[str], None], export: Callable[[], None]
    ) -> None:
        super().__init__(studio)
        self._auditor = auditor
        self._listed: tuple[Outcome | None, object] = None, None
        self._present: tuple[Finding, ...] = ()
        self._scale = 0.0
        self._start = button("Audit", lambda: auditor.cancel() if auditor.running else self.start())
        self._start.setObjectName("primary")
        self._start.setAccessibleName("Run the audit")
        self._step_title, self._step = label(style="dim"), QLineEdit()
        self._step.setFixedWidth(58)
        self._step.returnPressed.connect(self.start)
        self._against, self._kind = QComboBox(), QComboBox()
        self._against.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._against.activated.connect(self.start)
        self._kind.addItem(_ALL_KINDS)
        for kind in KINDS:
            self._kind.addItem(title_of(kind), kind)
        self._kind.currentIndexChanged.connect(lambda: studio.refresh())
        for widget, name in (
            (self._step, "Audit step"),
            (self._against, "Compare against"),
            (self._kind, "Kind of fault"),
        ):
            widget.setAccessibleName(name)
        self._strict = FlagField(
            studio,
            "Strict ledges",
            lambda: studio.scene.strict_ledges,
            lambda scene, strict: replace(scene, strict_ledges=strict),
        )
        self._strict.setToolTip("A probe that says “air” while a ledge holds the body up is wrong")
        self._unreachable = QCheckBox()
        self._unreachable.setAccessibleName("Show findings that are out of reach")
        self._unreachable.toggled.connect(lambda: studio.refresh())
        self._progress = QProgressBar()
        self._progress.setFixedSize(220, 16)
        self.summary, self.detail = label(wrap=True), label(style="dim", wrap=True)
        self.detail.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.detail.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._pin = button("Pin as a check", lambda: self._pin_the_chosen(pin))
        self._accept = button(
            "Accept", self._accept_the_chosen, "An accepted finding is saved, and fails no audit"
        )
        self._accept.setAccessibleName("Accept the finding")
        self._export = button("Export…", export, "As an HTML report, CSV or JSON")
        self.table = FindingsTable()
        self.table.itemSelectionChanged.connect(self._go_there)
        self.table.itemClicked.connect(self._go_there)
        controls = row(
            self._start,
            self._step_title,
            self._step,
            label("against", "dim"),
            self._against,
            None,
            self._kind,
            self._accept,
            self._pin,
            self._export,
            margins=(10, 3),
        )
        body = row(margins=(0, 0))
        body.addWidget(self.table, 9)
        body.addLayout(column(self.detail, margins=(6, 4)), 5)
        status = row(self.summary, self._progress, self._unreachable, self._strict, margins=(10, 1))
        status.setStretch(0, 1)
        layout = column(controls, status, body)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        auditor.progressed.connect(self._show_the_progress)

    def start(self) -> None:
        auditor = self._auditor
        self.studio.editor.finish_gesture()
        with self.studio.editor.workspace.reporting_errors():
            auditor.step = typed_number(self._step.text()) / self.studio.scene.units.pixels_per_metre
            auditor.against = self._against.currentData()
            auditor.start()

    def refresh(self) -> None:
        studio, auditor, outcome = self.studio, self._auditor, self._auditor.outcome
        auditor.following, units = True, studio.scene.units
        if units.pixels_per_metre != self._scale:
            self._scale = units.pixels_per_metre
            self._step_title.setText(f"step ({units.symbol})")
            self._step.setText(number_text(auditor.step * self._scale, exact=False))
        if [self._against.itemData(place) for place in range(1, self._against.count())] != list(
            studio.probes
        ):
            self._against.clear()
            self._against.addItem(_THE_LAST_AUDIT)
            for name, probe in studio.probes.items():
                self._against.addItem(probe.label, name)
        self._start.setText("Cancel" if auditor.running else "Audit")
        self._progress.setVisible(auditor.running)
        self._strict.refresh()
        self._strict.setVisible(not studio.scene.capsule.is_a_box)
        filters = self._kind.currentText(), self._unreachable.isChecked(), studio.theme
        if outcome is not self._listed[0] or filters != self._listed[1]:
            self._listed = outcome, filters
            self._list(outcome)
        stale = "Out of date, as the scene or the probe has changed. " if auditor.stale else ""
        told = stale + reports.summary(*outcome[:3], plainly=True) if outcome else _INVITATION
        self.summary.setText(told)
        self._show_the_progress()
        self._export.setEnabled(outcome is not None)
        chosen = self.table.chosen()
        self._pin.setEnabled(chosen is not None)
        self._accept.setEnabled(chosen is not None and chosen.change != "fixed")
        self._accept.setText("Un-accept" if chosen and chosen.worst.accepted else "Accept")
        studio.show_findings(self._present, stale=auditor.stale)

    def _show_the_progress(self) -> None:
        auditor = self._auditor
        if auditor.running:
            self._progress.setValue(round(auditor.fraction * 100))
            self.summary.setText(
                _COMPILING if kernel_loader.is_loading() else f"Auditing {auditor.probe_name}…"
            )

    def hideEvent(self, event: QHideEvent) -> None:
        self._auditor.following = False
        self.studio.show_findings((), stale=False)

    def _list(self, outcome: Outcome | None) -> None:
        rows, units = outcome.rows if outcome else [], self.studio.scene.units
        for kind in dict.fromkeys(each.kind for _, each in rows):
            if self._kind.findData(kind) < 0:
                self._kind.addItem(title_of(kind), kind)
        hidden = sum(each.unreachable for change, each in rows if change != "fixed")
        self._unreachable.setVisible(hidden > 0)
        self._unreachable.setText(f"Show {hidden:,} out of reach")
        if outcome:
            start = units.point(outcome.audit.scene.capsule.position)
            self._unreachable.setToolTip(
                f"The body cannot get there from {start}, where it was for the audit"
            )
        kind, show_all = self._kind.currentData(), self._unreachable.isChecked()
        rows = [
            (change, each)
            for change, each in rows
            if kind in (None, each.kind) and (show_all or not each.unreachable)
        ]
        self._present = tuple(finding for change, finding in rows if change != "fixed")
        self.table.show_groups(grouped(rows), units, self.studio.theme)
        self.table.setColumnHidden(1, outcome is None or outcome.against is None)
        if self.table.chosen() is None:
            self.detail.setText("Choose a finding to go there." if rows else "")

    def _go_there(self) -> None:
        studio, chosen, outcome = self.studio, self.table.chosen(), self._listed[0]
        if chosen and outcome:
            finding = chosen.worst
            source = outcome.against if outcome.against and chosen.change == "fixed" else outcome.audit
            extent = " to ".join(map(studio.scene.units.point, (finding.start, finding.end)))
            lines = f"Expected: {finding.expected}", f"{source.label} said: {finding.said}", f"From {extent}."
            self.detail.setText("\n".join(map(one_line, lines)))
            skins = studio.probe.skin(studio.scene) - source.probe.skin(source.scene)
            if finding.unreachable or self._auditor.visited:
                self._auditor.visited = finding.worst
            studio.pose(finding.worst + (0.0, skins), merge=True)
            studio.frame(view_of(studio.scene.capsule, finding))
        studio.refresh()

    def _accept_the_chosen(self) -> None:
        chosen, outcome = self.table.chosen(), self._listed[0]
        if chosen and outcome:
            title, change = ("Un-accept", unaccept) if chosen.worst.accepted else ("Accept", accept)
            self.studio.editor.try_edit(
                f"{title} finding{'s' * (len(chosen.members) > 1)}",
                lambda scene, _: replace(
                    scene, accepted=change(scene.accepted, outcome.audit, chosen.members)
                ),
            )

    def _pin_the_chosen(self, pin: Callable[[str], None]) -> None:
        if chosen := self.table.chosen():
            self._go_there()
            kind = chosen.worst.kind
            pin(f"{_PINNED_AS.get(kind, f'no {kind}')} on {chosen.worst.collider}")
