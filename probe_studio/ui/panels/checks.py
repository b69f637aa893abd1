"""The scene's checks, passing or failing live, and the fields of the chosen one."""

from collections.abc import Callable

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QScrollArea,
    QSizePolicy,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
)

from probe_studio.audit.checks import Result, pinned, run_check, title_of
from probe_studio.editing.check_edits import with_check
from probe_studio.scene.model import Check
from probe_studio.ui.controls.tables import fill, table
from probe_studio.ui.controls.widgets import Panel, button, column, holding, label, row
from probe_studio.ui.panels.check_form import CheckForm, failure_text
from probe_studio.ui.state.studio import Studio

_COLUMNS = {"Result": 8, "Probe": 11, "Check": 10}
_CELL_PADDING = QSize(16, 4)
_LIST_SHARE, _FORM_SHARE = 5, 9


class _WrappedCells(QStyledItemDelegate):
    """A tree wraps its cells' text, but by itself never makes a row taller for it."""

    def __init__(self, view: QTreeWidget) -> None:
        super().__init__(view)
        self._header = view.header()
        view.setWordWrap(True)
        view.setUniformRowHeights(False)
        self._header.sectionResized.connect(view.doItemsLayout)

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        room = QRect(0, 0, self._header.sectionSize(index.column()) - _CELL_PADDING.width(), 0)
        text = option.fontMetrics.boundingRect(room, Qt.TextFlag.TextWordWrap, index.data() or "")
        return text.size() + _CELL_PADDING


class ChecksPanel(Panel):
    def __init__(self, studio: Studio, show_run: Callable[[Check], None]) -> None:
        super().__init__(studio)
        self.results: list[Result] = []
        self._run_on: object = None
        self._index = 0  # Of the chosen check.
        self.table = table("Checks", _COLUMNS)
        self.table.setItemDelegate(_WrappedCells(self.table))
        self.table.itemSelectionChanged.connect(self._choose)
        self.table.itemClicked.connect(self._choose)
        self.summary = label()
        self.summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._overriding = QCheckBox("Run all with the chosen probe")
        self._overriding.setToolTip("Even those that name a probe of their own")
        self._overriding.toggled.connect(self.refresh)
        self._watch = button("Watch the run", lambda: show_run(studio.scene.checks[self._index]))
        self._remove = button("Remove", self._remove_the_chosen)
        pin = button("Pin this pose", self.pin, "Expect what the geometry says where the capsule is now")
        self.failures = label(style="fault", wrap=True)
        self.failures.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.failures.setContentsMargins(10, 1, 10, 2)
        self._pose_form = CheckForm(studio, lambda: self._index, for_runs=False)
        self._run_form = CheckForm(studio, lambda: self._index, for_runs=True)
        self._form = QScrollArea(widgetResizable=True)
        self._form.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._form.setWidget(holding(column(self._pose_form, self._run_form)))
        controls, body = row(pin, self._remove, self._watch, margins=(10, 3)), row()
        controls.addWidget(self.summary, 1)
        controls.addWidget(self._overriding)
        body.addWidget(self.table, _LIST_SHARE)
        body.addWidget(self._form, _FORM_SHARE)
        self.setLayout(column(controls, body, self.failures))

    def pin(self, name: str = "") -> None:
        studio = self.studio
        studio.editor.finish_gesture()
        run = studio.inspection(studio.probe).run
        self.add(pinned(studio.document.world, run, name, strict_ledges=studio.scene.strict_ledges))

    def add(self, check: Check) -> None:
        self._index = len(self.studio.scene.checks)
        self.studio.editor.try_edit("Pin check", lambda scene, _: with_check(scene, self._index, check))

    def refresh(self) -> None:
        studio, scene = self.studio, self.studio.scene
        own = studio.user_probe is not None and studio.probe is studio.user_probe.probe
        self._overriding.setVisible(not own and any(check.probe for check in scene.checks))
        overriding, world = own or self._overriding.isChecked(), studio.document.world
        subjects = [probe.subject_in(scene) for probe in studio.probes.values()]
        key = studio.probe, subjects, scene.checks, overriding, studio.theme
        # Runs take a while, so they wait for the end of a drag.
        if key != self._run_on and not (
            studio.editor.tool.busy and any(each.inputs for each in scene.checks)
        ):
            self._run_on = key
            self.results = [
                run_check(scene, world, each, studio.probe, overriding=overriding) for each in scene.checks
            ]
            self._list()
        self._index = max(min(self._index, len(scene.checks) - 1), 0)
        self._remove.setEnabled(bool(scene.checks))
        self._form.setVisible(bool(scene.checks))
        if item := self.table.topLevelItem(self._index):
            with QSignalBlocker(self.table):
                self.table.setCurrentItem(item)
            is_a_run = bool(scene.checks[self._index].inputs)
            self._watch.setVisible(is_a_run)
            self._run_form.setVisible(is_a_run)
            self._pose_form.setVisible(not is_a_run)
            (self._run_form if is_a_run else self._pose_form).refresh()
        else:
            self._watch.hide()
        self.failures.setText(self._failures(self.results[self._index]) if item else "")
        self.failures.setVisible(bool(self.failures.text()))

    def _failures(self, result: Result) -> str:
        wrong = [each for each in result.comparisons if each.passed is False]
        return result.problem or ";  ".join(failure_text(each, self.studio.scene.units) for each in wrong)

    def _list(self) -> None:
        units, failed = self.studio.scene.units, sum(not result.passed for result in self.results)
        cells = [
            [
                "✓ pass" if result.passed else "✗ FAIL",
                result.run.probe.label if result.run else result.check.probe,
                title_of(result.check, units),
            ]
            for result in self.results
        ]
        with QSignalBlocker(self.table):
            for item, result in zip(fill(self.table, cells), self.results, strict=True):
                item.setForeground(0, self.studio.theme.colour("good" if result.passed else "fault"))
        none_yet = "A check keeps a pose as a test, saved in the scene."
        self.summary.setText(f"{len(cells) - failed} passed, {failed} failed" if cells else none_yet)

    def _choose(self) -> None:
        studio = self.studio
        for item in self.table.selectedItems():
            self._index = self.table.indexOfTopLevelItem(item)
            studio.pose(studio.scene.checks[self._index].at, merge=True)
            studio.keep_the_capsule_in_view()

    def _remove_the_chosen(self) -> None:
        self.studio.editor.try_edit("Remove check", lambda scene, _: with_check(scene, self._index, None))
