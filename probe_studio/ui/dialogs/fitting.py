"""Keeping a dialog on the screen, with its buttons in view."""

from PySide6.QtCore import QMargins, QRect, Qt, QTimer
from PySide6.QtWidgets import QDialog, QScrollArea, QVBoxLayout, QWidget

_FRAME = QMargins(4, 32, 4, 4)  # Room for the title bar and the border, which the system adds.


def screen_of(widget: QWidget) -> QRect:
    return widget.screen().availableGeometry()


def fit_to_screen(dialog: QDialog) -> None:
    """Call it before the dialog is shown. The last row of its layout is taken to hold the buttons."""
    room, layout = screen_of(dialog.parentWidget() or dialog) - _FRAME, dialog.layout()
    least = dialog.minimumSizeHint()
    if isinstance(layout, QVBoxLayout) and least.boundedTo(room.size()) != least:
        wanted = dialog.size().expandedTo(dialog.sizeHint())
        _scroll_all_but_last_row(layout)
        dialog.resize(wanted)
    if dialog.testAttribute(Qt.WidgetAttribute.WA_Resized):
        dialog.resize(dialog.size().boundedTo(room.size()))

    def move_inside() -> None:
        box = dialog.geometry()
        x = max(min(box.x(), room.right() + 1 - box.width()), room.left())
        y = max(min(box.y(), room.bottom() + 1 - box.height()), room.top())
        if (x, y) != (box.x(), box.y()):
            dialog.setGeometry(x, y, box.width(), box.height())

    QTimer.singleShot(0, dialog, move_inside)  # Qt places a dialog only as it shows it.


def _scroll_all_but_last_row(layout: QVBoxLayout) -> None:
    scroller, body = QScrollArea(widgetResizable=True), QWidget()
    rows = QVBoxLayout(body)
    rows.setContentsMargins(0, 0, 0, 0)
    rows.setSpacing(layout.spacing())
    while layout.count() > 1 and (item := layout.takeAt(0)):
        if widget := item.widget():
            rows.addWidget(widget)
        elif inner := item.layout():
            rows.addLayout(inner)
    scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    scroller.setWidget(body)
    layout.insertWidget(0, scroller, 1)
    layout.activate()
