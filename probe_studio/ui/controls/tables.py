"""Plain tables of text."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from probe_studio.common.files import one_line
from probe_studio.ui.controls.widgets import tooltip


def table(name: str, columns: Mapping[str, int]) -> QTreeWidget:
    """`columns` gives each title and its width in digits. The last takes what room is left."""
    made = QTreeWidget()
    made.setRootIsDecorated(False)
    made.setUniformRowHeights(True)
    made.setAllColumnsShowFocus(True)
    made.setAccessibleName(name)
    made.setHeaderLabels(list(columns))
    for place, digits in enumerate(columns.values()):
        made.setColumnWidth(place, round(made.fontMetrics().horizontalAdvance("0") * digits * 0.93) + 6)
    return made


def fill(view: QTreeWidget, rows: Sequence[Sequence[str]]) -> list[QTreeWidgetItem]:
    """Rewrite the rows in place, so that the scroll position and the current row hold."""
    while view.topLevelItemCount() > len(rows):
        view.takeTopLevelItem(view.topLevelItemCount() - 1)
    items = [view.topLevelItem(place) or QTreeWidgetItem(view) for place in range(len(rows))]
    changes = [
        (item, place, text)
        for item, cells in zip(items, rows, strict=True)
        for place, text in enumerate(map(one_line, cells))
        if item.text(place) != text
    ]
    with QSignalBlocker(view.model()):  # The view would measure a row for each cell that it heard of.
        for item, place, text in changes:
            item.setText(place, text)
            item.setToolTip(place, tooltip(text))
    if changes:
        view.doItemsLayout()
    return items
