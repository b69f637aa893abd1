"""The list of an audit's findings, in which a group opens to show its members."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from probe_studio.audit.grouping import Group
from probe_studio.scene.units import Units
from probe_studio.ui.controls.widgets import short_name, tooltip
from probe_studio.ui.theme import Theme

_COLUMNS = "Fault", "Change", "Size", "Where"
_MOST_LISTED = 2000  # Members of one group.
_MOST_MEASURED = 60  # Rows, for the width of a column.


class FindingsTable(QTreeWidget):
    def __init__(self) -> None:
        super().__init__()
        self._groups: Sequence[Group] = ()
        self._units = Units()
        self.setUniformRowHeights(True)
        self.setAllColumnsShowFocus(True)
        self.setIndentation(14)
        self.setAccessibleName("Findings")
        self.setHeaderLabels(_COLUMNS)
        for place in range(len(_COLUMNS) - 1):
            self.header().setSectionResizeMode(place, QHeaderView.ResizeMode.ResizeToContents)
        self.header().setResizeContentsPrecision(_MOST_MEASURED)
        self.itemExpanded.connect(self._list_the_members)

    def chosen(self) -> Group | None:
        """A single member comes as a group of its own."""
        for item in self.selectedItems():
            parent = item.parent()
            group = self._groups[self.indexOfTopLevelItem(parent or item)]
            return group._replace(members=[group.members[parent.indexOfChild(item)]]) if parent else group
        return None

    def show_groups(self, groups: Sequence[Group], units: Units, theme: Theme) -> None:
        """What was chosen stays so if it is still listed, as it is after being accepted."""
        chosen = self.chosen()
        with QSignalBlocker(self):
            self.clear()
            self._groups, self._units = groups, units
            for group in groups:
                item = self._item(group)
                self.addTopLevelItem(item)
                item.setForeground(
                    1, theme.colour({"fixed": "good", "broke": "fault"}.get(group.change, "dim"))
                )
                for place in (0, 2, 3) if group.worst.status else ():
                    item.setForeground(place, theme.colour("dim"))
                if chosen and group.worst.kind == chosen.worst.kind and not self.selectedItems():
                    self._choose_again(chosen, group, item)

    def _choose_again(self, chosen: Group, group: Group, item: QTreeWidgetItem) -> None:
        # Marking a finding makes a copy of it, which has the same array of rests.
        rests = chosen.worst.rests
        place = next((place for place, each in enumerate(group.members) if each.rests is rests), None)
        if place is None:
            return
        if len(group.members) > 1 and len(chosen.members) == 1:
            self._list_the_members(item)
            item.setExpanded(True)
            item = item.child(place) or item
        self.setCurrentItem(item)

    def _list_the_members(self, item: QTreeWidgetItem) -> None:
        if item.childCount() or item.parent():  # Expanding everything reaches the members too.
            return
        group = self._groups[self.indexOfTopLevelItem(item)]
        if not group.members[1:]:
            return
        item.addChildren(
            [self._item(group._replace(members=[each])) for each in group.members[:_MOST_LISTED]]
        )
        if more := len(group.members[_MOST_LISTED:]):
            rest = QTreeWidgetItem(item, ["", "", "", f"{more:,} more are in the exported reports"])
            rest.setFlags(Qt.ItemFlag.NoItemFlags)

    def _item(self, group: Group) -> QTreeWidgetItem:
        worst, units = group.worst, self._units
        where = f"{units.point(worst.worst, 1)} on {short_name(worst.collider)}"
        in_full = f"{units.point(worst.worst)} on {worst.collider}"
        cells = [
            worst.title + (f" ({worst.status})" if worst.status else ""),
            "new" if group.change == "broke" else group.change,
            worst.size(units),
            group.title if group.members[1:] else where,
        ]
        item = QTreeWidgetItem(cells)
        item.setToolTip(3, tooltip(group.title if group.members[1:] else in_full))
        if group.members[1:]:
            item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
        return item
