"""The audit's controls, and its findings, worst first."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QProgressBar, QSizePolicy

from probe_studio.audit import reports
from probe_studio.audit.findings import KINDS, Finding
from probe_studio.common.files import one_line
from probe_studio.common.wording import FAULT_TITLES
from probe_studio.editing.typed_numbers import number_text, typed_number
from probe_studio.physics import kernel_loader
from probe_studio.ui.controls.tables import fill, table
from probe_studio.ui.controls.widgets import Panel, button, column, label, row
from probe_studio.ui.jobs.auditor import Auditor, Outcome
from probe_studio.ui.painting.finding_pictures import view_of
from probe_studio.ui.state.studio import Studio

_COLUMNS = {"Change": 8, "Fault": 17, "Size": 14, "Worst at": 17, "Collider": 9}
_ALL_KINDS, _THE_LAST_AUDIT = "All kinds", "the last audit"
_MOST_LISTED = 2000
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
        self._rows: list[tuple[str, Finding]] = []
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
            self._kind.addItem(FAULT_TITLES[kind], kind)
        self._kind.currentIndexChanged.connect(lambda: studio.refresh())
        for widget, name in (
            (self._step, "Audit step"),
            (self._against, "Compare against"),
            (self._kind, "Kind of fault"),
        ):
            widget.setAccessibleName(name)
        self._progress = QProgressBar()
        self._progress.setFixedSize(220, 16)
        self.summary, self.detail = label(), label(style="dim", wrap=True)
        self.summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.detail.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.detail.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._pin = button("Pin as a check", lambda: self._pin_the_chosen(pin))
        self._export = button("Export…", export, "As an HTML report, CSV or JSON")
        self.table = table("Findings", _COLUMNS)
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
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
            self._pin,
            self._export,
            margins=(10, 3),
        )
        body = row(margins=(0, 0))
        body.addWidget(self.table, 9)
        body.addLayout(column(self.detail, margins=(6, 4)), 5)
        self.setLayout(column(controls, row(self.summary, self._progress, margins=(10, 1)), body))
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
        if outcome is not self._listed[0] or (self._kind.currentText(), studio.theme) != self._listed[1]:
            self._listed = outcome, (self._kind.currentText(), studio.theme)
            self._list(outcome)
        stale = "Out of date, as the scene or the probe has changed. " if auditor.stale else ""
        more = f" The worst {_MOST_LISTED:,} are listed." if len(self._rows) > _MOST_LISTED else ""
        told = stale + reports.summary(*outcome[:3], plainly=True) + more if outcome else _INVITATION
        self.summary.setText(told)
        self._show_the_progress()
        self._export.setEnabled(outcome is not None)
        self._pin.setEnabled(self._chosen() is not None)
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
        kind, theme, units = self._kind.currentData(), self.studio.theme, self.studio.scene.units
        self._rows = [each for each in (outcome.rows if outcome else ()) if kind in (None, each[1].kind)]
        self._present = tuple(finding for change, finding in self._rows if change != "fixed")
        rows = self._rows[:_MOST_LISTED]
        cells = [
            [
                "new" if change == "broke" else change,
                FAULT_TITLES[each.kind],
                each.size(units),
                units.point(each.worst),
                each.collider,
            ]
            for change, each in rows
        ]
        with QSignalBlocker(self.table):
            self.table.selectionModel().clear()
            for item, (change, _) in zip(fill(self.table, cells), rows, strict=True):
                item.setForeground(0, theme.colour({"fixed": "good", "broke": "fault"}.get(change, "dim")))
        self.table.setColumnHidden(0, outcome is None or outcome.against is None)
        self.detail.setText("Choose a finding to go there." if rows else "")

    def _chosen(self) -> tuple[str, Finding] | None:
        return next(
            (self._rows[self.table.indexOfTopLevelItem(item)] for item in self.table.selectedItems()), None
        )

    def _go_there(self) -> None:
        studio, chosen, outcome = self.studio, self._chosen(), self._listed[0]
        if chosen and outcome:
            change, finding = chosen
            source = outcome.against if outcome.against and change == "fixed" else outcome.audit
            extent = " to ".join(map(studio.scene.units.point, (finding.start, finding.end)))
            lines = f"Expected: {finding.expected}", f"{source.label} said: {finding.said}", f"From {extent}."
            self.detail.setText("\n".join(map(one_line, lines)))
            skins = studio.probe.skin(studio.scene) - source.probe.skin(source.scene)
            studio.pose(finding.worst + (0.0, skins), merge=True)
            studio.frame(view_of(studio.scene.capsule))
        studio.refresh()

    def _pin_the_chosen(self, pin: Callable[[str], None]) -> None:
        if chosen := self._chosen():
            self._go_there()
            pin(f"{_PINNED_AS[chosen[1].kind]} on {chosen[1].collider}")
