"""The list of an audit's findings, in which a group opens to show its members."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from probe_studio.audit.grouping import Group
from probe_studio.scene.units import Units
from probe_studio.ui.controls.widgets import short_name, tooltip
from probe_studio.ui.theme import Theme

_COLUMNS = "Fault", "Change", "Size", "Where"
_MOST_LISTED, _LISTED_AT_ONCE = 2000, 200  # Members of one group.
_MOST_MEASURED = 60  # Rows, for the width of a column.
_ALL = slice(None)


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
        self.itemExpanded.connect(self._list_more_members)
        self._unfinished: list[QTreeWidgetItem] = []  # These groups have members that are still to be listed.
        self._listing = QTimer(self, interval=0, singleShot=True)
        self._listing.timeout.connect(self._go_on_listing)

    def chosen(self) -> Group | None:
        """A single member comes as a group of its own."""
        if not (place := self.chosen_place()):
            return None
        group, members = self._groups[place[0]], place[1]
        return group if members == _ALL else group._replace(members=group.members[members])

    def chosen_place(self) -> tuple[int, slice] | None:
        """The index of the chosen row's group, and which of its members the row stands for."""
        for item in self.selectedItems():
            if not (parent := item.parent()):
                return self.indexOfTopLevelItem(item), _ALL
            member = parent.indexOfChild(item)
            return self.indexOfTopLevelItem(parent), slice(member, member + 1)
        return None

    def show_groups(self, groups: Sequence[Group], units: Units, theme: Theme) -> None:
        """What was chosen stays so if it is still listed, as it is after being accepted."""
        chosen = self.chosen()
        with QSignalBlocker(self):
            self._unfinished.clear()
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
            self._list_more_members(item, at_least=place + 1)
            item.setExpanded(True)
            item = item.child(place) or item
        self.setCurrentItem(item)

    def _go_on_listing(self) -> None:
        if self._unfinished:
            self._list_more_members(self._unfinished.pop())
            self._listing.start()

    def _list_more_members(self, item: QTreeWidgetItem, at_least: int = 0) -> None:
        """Thousands of rows at once would hold up the window, so the rest follow in later turns."""
        if item.parent():  # Expanding everything reaches the members too.
            return
        group, done = self._groups[self.indexOfTopLevelItem(item)], item.childCount()
        total = min(len(group.members), _MOST_LISTED)
        if total == 1 or done >= total:
            return
        end = min(max(done + _LISTED_AT_ONCE, at_least), total)
        item.addChildren([self._item(group._replace(members=[each])) for each in group.members[done:end]])
        if end < total:
            self._unfinished.append(item)
            self._listing.start()
        elif more := len(group.members) - total:
            rest = QTreeWidgetItem(item, ["", "", "", f"{more:,} more are in the exported reports"])
            rest.setFlags(Qt.ItemFlag.NoItemFlags)

    def _item(self, group: Group) -> QTreeWidgetItem:
        worst, units, is_several = group.worst, self._units, len(group.members) > 1
        where = f"{units.point(worst.worst, 1)} on {short_name(worst.collider)}"
        in_full = f"{units.point(worst.worst)} on {worst.collider}"
        cells = [
            worst.title + (f" ({worst.status})" if worst.status else ""),
            "new" if group.change == "broke" else group.change,
            worst.size(units),
            group.title if is_several else where,
        ]
        item = QTreeWidgetItem(cells)
        item.setToolTip(3, tooltip(group.title if is_several else in_full))
        if is_several:
            item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
        return item
