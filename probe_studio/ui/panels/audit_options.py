"""What to audit, to compare with and to list. The row is folded away until it is wanted."""

from collections.abc import Iterable
from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QWidget

from probe_studio.audit.findings import KINDS, title_of
from probe_studio.editing.typed_numbers import number_text, typed_number
from probe_studio.ui.controls.fields import FlagField
from probe_studio.ui.controls.widgets import (
    button,
    label,
    row,
)
from probe_studio.ui.jobs.auditor import Auditor
from probe_studio.ui.state.studio import Studio

_ALL_KINDS, _LAST_AUDIT = "All kinds", "the last audit"


class AuditOptions(QWidget):
    """Its owner places `switch`, which folds it."""

    def __init__(self, studio: Studio, auditor: Auditor) -> None:
        super().__init__()
        self._studio, self._auditor, self._scale = studio, auditor, 0.0
        self._rivals: dict[str, str] = {}
        self._way = QComboBox()
        self._way.addItems(["Standing", "Walking"])
        self._way.activated.connect(lambda place: self.start(walking=bool(place)))
        self.in_view = QCheckBox("Only in view")
        self.in_view.setAccessibleName("Walk only what is in view")
        self._step_title, self._step = label(style="dim"), QLineEdit()
        self._step.setFixedWidth(58)
        self._step.returnPressed.connect(lambda: self.start())
        self._against, self._kind = QComboBox(), QComboBox()
        self._against.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._against.activated.connect(lambda: self.start())
        self._kind.addItem(_ALL_KINDS)
        self.offer_kinds(KINDS)
        self._kind.currentIndexChanged.connect(lambda: studio.refresh())
        for widget, name in (
            (self._way, "Kind of audit"),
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
        self.switch = button("", studio.refresh, "What to audit, to compare with and to list")
        self.switch.setAccessibleName("Options")
        self.switch.setFlat(True)
        self.switch.setCheckable(True)
        listing = label("Against", "dim"), self._against, self._kind
        auditing = self._step_title, self._step, self._strict, self.in_view
        self.setLayout(row(self._way, *listing, *auditing, None, margins=(10, 2)))

    @property
    def kind(self) -> str | None:
        """The one kind of finding that is to be listed, if any."""
        chosen: str | None = self._kind.currentData()
        return chosen

    def offer_kinds(self, kinds: Iterable[str]) -> None:
        for kind in kinds:
            if self._kind.findData(kind) < 0:
                self._kind.addItem(title_of(kind), kind)

    def start(self, walking: bool | None = None) -> None:
        """A kind that is named stays chosen, for as long as the scene is open."""
        auditor = self._auditor
        if walking is not None:
            auditor.chosen_walking = None if walking == auditor.prefers_to_walk else walking
        walking = auditor.walks_next
        self._studio.editor.finish_gesture()
        with self._studio.editor.workspace.reporting_errors():
            if not walking:
                auditor.step = typed_number(self._step.text()) / self._studio.scene.units.pixels_per_metre
            auditor.within = self._studio.camera.visible() if self.in_view.isChecked() else None
            auditor.against = self._against.currentData()
            auditor.start(walking=walking)

    def refresh(self) -> None:
        auditor, walking, units = self._auditor, self._auditor.walks_next, self._studio.scene.units
        if units.pixels_per_metre != self._scale:
            self._scale = units.pixels_per_metre
            self._step_title.setText(f"step ({units.symbol})")
            self._step.setText(number_text(auditor.step * self._scale, exact=False))
        self._way.setCurrentIndex(walking)
        if (rivals := auditor.rivals(walking)) != self._rivals:
            self._rivals = rivals
            self._against.clear()
            self._against.addItem(_LAST_AUDIT)
            for key, title in rivals.items():
                self._against.addItem(title, key)
        for widget in (self._step_title, self._step):
            widget.setVisible(not walking)
        self.in_view.setVisible(walking or auditor.last_walked)
        self._strict.refresh()
        self._strict.setVisible(not (walking or self._studio.scene.capsule.is_box))
        # An option that is in force is never folded away.
        ticked = any(each.isChecked() and not each.isHidden() for each in (self._strict, self.in_view))
        ticked |= walking != auditor.prefers_to_walk
        in_force = ticked or self._against.currentIndex() > 0 or self._kind.currentIndex() > 0
        self.switch.setVisible(not in_force)
        self.switch.setChecked(self.switch.isChecked() or in_force)
        self.switch.setText("Hide options" if self.switch.isChecked() else "Options")
        self.setVisible(self.switch.isChecked())
