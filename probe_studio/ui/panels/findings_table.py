"""The list of an audit's findings, in which a group opens to show its members."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import (
    QAbstractItemModel,
    QItemSelection,
    QModelIndex,
    QPersistentModelIndex,
    QSignalBlocker,
    Qt,
    Signal,
)
from PySide6.QtWidgets import QHeaderView, QTreeView

from probe_studio.audit.grouping import FindingGroup
from probe_studio.audit.reports import first_in_doubt
from probe_studio.common.files import one_line
from probe_studio.scene.units import Units
from probe_studio.ui.controls.widgets import short_name, tooltip
from probe_studio.ui.theme import DARK, Theme

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole

_COLUMNS = "Fault", "Change", "Size", "Where"
_FAULT, _CHANGE, _SIZE, _WHERE = range(len(_COLUMNS))
_MOST_MEASURED = 30  # Rows, for the width of a column.
_HEADING = "These depend on the script"
_NO_PARENT = QModelIndex()
_GROUP_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_MEMBER_FLAGS = _GROUP_FLAGS | Qt.ItemFlag.ItemNeverHasChildren
_ROLES = frozenset(role.value for role in (Role.DisplayRole, Role.ToolTipRole, Role.ForegroundRole))


class _Model(QAbstractItemModel):
    """The id of a group's index is 0, and that of a member's is its group's row plus 1."""

    groups: Sequence[FindingGroup] = ()
    heading = -1  # The row above the groups that depend on the script. It repeats the first of them.
    _units, _theme = Units(), DARK

    def show(self, groups: Sequence[FindingGroup], units: Units, theme: Theme) -> None:
        self.beginResetModel()
        doubtful = first_in_doubt(groups)
        self.heading = next((row for row, each in enumerate(groups) if each is doubtful), -1)
        self.groups = [*groups[: self.heading + 1], *groups[self.heading :]] if doubtful else groups
        self._units, self._theme = units, theme
        self.endResetModel()

    def group_at(self, index: Index) -> FindingGroup:
        """A single member comes as a group of its own."""
        if not index.internalId():
            return self.groups[index.row()]
        group = self.groups[index.internalId() - 1]
        return group._replace(members=[group.members[index.row()]])

    def index(self, row: int, column: int, parent: Index = _NO_PARENT) -> QModelIndex:
        if 0 <= row < self.rowCount(parent) and 0 <= column < len(_COLUMNS):
            return self.createIndex(row, column, parent.row() + 1)
        return _NO_PARENT

    def parent(self, index: Index) -> QModelIndex:  # type: ignore[override]
        return self.createIndex(index.internalId() - 1, 0, 0) if index.internalId() else _NO_PARENT

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        if (row := parent.row()) < 0:
            return len(self.groups)
        count = (
            0
            if parent.internalId() or parent.column() or row == self.heading
            else len(self.groups[row].members)
        )
        return count if count > 1 else 0

    def columnCount(self, parent: Index = _NO_PARENT) -> int:
        return len(_COLUMNS)

    def flags(self, index: Index) -> Qt.ItemFlag:
        if index.internalId():
            return _MEMBER_FLAGS
        return _GROUP_FLAGS if index.isValid() and index.row() != self.heading else Qt.ItemFlag.NoItemFlags

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        return _COLUMNS[section] if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in _ROLES or not index.isValid():
            return None
        group, column = self.group_at(index), index.column()
        if index.row() == self.heading and not index.internalId():
            return self._theme.colour("warning") if role == Role.ForegroundRole else _HEADING * (not column)
        if role == Role.DisplayRole:
            return self._text(group, column)
        if role == Role.ToolTipRole:
            return tooltip(self._place(group, in_full=True)) if column == _WHERE else None
        if column == _CHANGE:
            return self._theme.colour({"fixed": "good", "broke": "fault"}.get(group.change, "dim"))
        return self._theme.colour("dim") if group.worst.status else None

    def _text(self, group: FindingGroup, column: int) -> str:
        worst = group.worst
        if column == _FAULT:
            return worst.title + (f" ({worst.status_with('unsure', 'ignored')})" if worst.status else "")
        if column == _CHANGE:
            return "new" if group.change == "broke" else group.change
        return worst.size(self._units) if column == _SIZE else self._place(group, in_full=False)

    def _place(self, group: FindingGroup, *, in_full: bool) -> str:
        worst, units = group.worst, self._units
        if len(group.members) > 1:
            return group.title
        if not worst.collider:
            return units.point(worst.worst, 1)
        if in_full:
            return f"{units.point(worst.worst)} on {worst.where}"
        if worst.tile:
            return one_line(worst.tile.short_text)
        return f"{units.point(worst.worst, 1)} on {short_name(worst.collider)}"


class FindingsTable(QTreeView):
    choice_changed = Signal()

    def __init__(self) -> None:
        super().__init__(uniformRowHeights=True, allColumnsShowFocus=True, indentation=14)
        self._model = _Model(self)
        self.setModel(self._model)
        self.setAccessibleName("Findings")
        for column in (_FAULT, _CHANGE, _SIZE):
            self.header().setSectionResizeMode(column, QHeaderView.ResizeMode.ResizeToContents)
        self.header().setResizeContentsPrecision(_MOST_MEASURED)

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        super().selectionChanged(selected, deselected)
        self.choice_changed.emit()

    def chosen(self) -> FindingGroup | None:
        """A single member comes as a group of its own."""
        return next(map(self._model.group_at, self.selectedIndexes()), None)

    def choose_next(self) -> None:
        self.setFocus()  # That makes the first row the current one, if none is, but does not choose it.
        below = self.indexBelow(self.currentIndex()) if self.chosen() else self._model.index(0, 0)
        if below.row() == self._model.heading and not below.parent().isValid():
            below = self.indexBelow(below)
        if below.isValid():
            self.setCurrentIndex(below)

    def chosen_place(self) -> tuple[int, slice] | None:
        """The index of the chosen row's group, and which of its members the row stands for."""
        for index in self.selectedIndexes():
            row, group = index.row(), index.parent()
            top, members = (group.row(), slice(row, row + 1)) if group.isValid() else (row, slice(None))
            return top - (0 <= self._model.heading < top), members
        return None

    def show_groups(self, groups: Sequence[FindingGroup], units: Units, theme: Theme) -> None:
        """What was chosen stays so if it is still listed, as it is after being accepted."""
        chosen = self.chosen()
        with QSignalBlocker(self):
            self._model.show(groups, units, theme)
            self.setFirstColumnSpanned(self._model.heading, _NO_PARENT, True)
            if chosen and (index := self._index_of(chosen)).isValid():
                self.expand(index.parent())
                self.setCurrentIndex(index)

    def _index_of(self, chosen: FindingGroup) -> QModelIndex:
        positions = chosen.worst.positions  # Marking a finding makes a copy of it, which has the same array.
        for row, group in enumerate(self._model.groups):
            for place, member in enumerate(group.members if group.worst.kind == chosen.worst.kind else ()):
                if member.positions is positions and row != self._model.heading:
                    index, is_member = (
                        self._model.index(row, 0),
                        len(chosen.members) == 1 < len(group.members),
                    )
                    return self._model.index(place, 0, index) if is_member else index
        return _NO_PARENT
