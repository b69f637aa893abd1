"""The list of colliders, to search, select, hide and lock."""

from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
)
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTableView

from probe_studio.editing.selection import of_colliders
from probe_studio.editing.transforms import selection_box, with_settings
from probe_studio.scene.model import Collider
from probe_studio.ui.controls.widgets import Panel, column, row, short_name, tooltip
from probe_studio.ui.painting.camera import around
from probe_studio.ui.state.studio import Studio

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole

_COLUMNS = (("Collider", "name"), ("Hide", "hidden"), ("Lock", "locked"))
_NO_PARENT = QModelIndex()


class _Model(QAbstractTableModel):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._studio = studio
        self.colliders: tuple[Collider, ...] = ()
        self.rows: list[int] = []  # The index of the collider in each row.

    def show(self, colliders: tuple[Collider, ...], search: str) -> None:
        rows = [index for index, collider in enumerate(colliders) if search in collider.name.casefold()]
        if rows != self.rows:
            self.beginResetModel()
            self.colliders, self.rows = colliders, rows
            self.endResetModel()
        self.colliders = colliders

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = _NO_PARENT) -> int:
        return len(_COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        named = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return _COLUMNS[section][0] if named else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsUserCheckable if index.column() else flags

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        collider, (title, key) = self.colliders[self.rows[index.row()]], _COLUMNS[index.column()]
        if role == Role.ToolTipRole:
            return tooltip("Casts still hit a hidden collider" if key == "hidden" else collider.name)
        if not index.column():
            return short_name(collider.name) if role == Role.DisplayRole else None
        if role == Role.CheckStateRole:
            return Qt.CheckState.Checked if getattr(collider, key) else Qt.CheckState.Unchecked
        return f"{title} {collider.name}" if role == Role.AccessibleTextRole else None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        collider, (title, key) = self.rows[index.row()], _COLUMNS[index.column()]
        flag, editor = {key: Qt.CheckState(value) == Qt.CheckState.Checked}, self._studio.editor
        editor.try_edit(title, lambda scene, _: with_settings(scene, [collider], **flag))
        return True


class CollidersPanel(Panel):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._model, self._following = _Model(studio), False
        self._listed: tuple[object, str] = (None, "")
        self.search = QLineEdit(placeholderText="Search colliders", clearButtonEnabled=True)
        self.search.setAccessibleName("Search colliders")
        self.search.textChanged.connect(self.refresh)
        self.table = table = QTableView(showGrid=False, wordWrap=False)
        table.setTabKeyNavigation(False)
        table.setTextElideMode(Qt.TextElideMode.ElideLeft)
        table.setAccessibleName("Colliders")
        table.setModel(self._model)
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = table.horizontalHeader()
        header.setDefaultSectionSize(self.fontMetrics().horizontalAdvance("Lock") + 16)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setHighlightSections(False)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        table.selectionModel().selectionChanged.connect(self._select)
        table.activated.connect(self._go_there)
        self.setLayout(column(row(self.search, margins=(8, 8)), table))
        self.setMinimumWidth(190)

    def refresh(self) -> None:
        document, model = self.studio.document, self._model
        colliders, search = document.committed.colliders, self.search.text().casefold()
        self._following = True
        relisted = colliders is not self._listed[0] or search != self._listed[1]
        if relisted:
            self._listed = colliders, search
            model.show(colliders, search)
            self.table.viewport().update()
        if (wanted := document.selection.colliders) != self._selected():
            rows = [place for place, index in enumerate(model.rows) if index in wanted]
            chosen, members = QItemSelection(), set(rows)
            firsts, lasts = ([place for place in rows if place + side not in members] for side in (-1, 1))
            for first, last in zip(firsts, lasts, strict=True):
                chosen.select(model.index(first, 0), model.index(last, len(_COLUMNS) - 1))
            self.table.selectionModel().select(chosen, QItemSelectionModel.SelectionFlag.ClearAndSelect)
            if rows:
                self.table.scrollTo(model.index(rows[0], 0))
        self._following = False

    def _selected(self) -> frozenset[int]:
        ranges = self.table.selectionModel().selection().toList()
        return frozenset(
            index for each in ranges for index in self._model.rows[each.top() : each.bottom() + 1]
        )

    def _select(self) -> None:
        if not self._following:
            self.studio.editor.select(of_colliders(self._selected()))

    def _go_there(self, index: QModelIndex) -> None:
        if not index.column():
            scene, selection = self.studio.scene, of_colliders([self._model.rows[index.row()]])
            self.studio.frame(
                around(selection_box(scene, selection, self.studio.document.time), scene.capsule.radius)
            )
