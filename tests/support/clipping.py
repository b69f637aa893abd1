"""Finds the text in a window that cannot be read whole."""

from itertools import combinations

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QScrollArea,
    QStyle,
    QStyleOptionComboBox,
    QTabBar,
    QTreeView,
    QWidget,
)

from probe_studio.ui.controls.widgets import OneLineLabel
from probe_studio.ui.panels.verdict import VerdictPanel

OVERFLOW_BUTTONS = ("qt_toolbar_ext_button", "qt_menubar_ext_button", "ScrollLeftButton", "ScrollRightButton")
WITH_TEXT = (QLabel, QAbstractButton, QComboBox, QLineEdit, QTabBar, QTreeView, VerdictPanel)


def clipped_in(window):
    """A line for each widget whose text is cut, elided with room to spare, overlapped or out of sight."""
    widgets = [
        each
        for each in window.findChildren(QWidget)
        if isinstance(each, WITH_TEXT) and each.isVisible() and each.window() is window
        if not isinstance(each, QLabel) or each.text()
    ]
    found = [f"{name_of(each)}: {fault}" for each in widgets for fault in (*_cut(each), *_outside(each))]
    seen = [
        (each, each.visibleRegion().boundingRect().translated(each.mapTo(window, QPoint())))
        for each in widgets
    ]
    for (one, box), (other, other_box) in combinations(seen, 2):
        if box.intersects(other_box) and not (one.isAncestorOf(other) or other.isAncestorOf(one)):
            found.append(f"{name_of(one)}: overlaps {name_of(other)}")
    return found


def name_of(widget):
    text = widget.text() if isinstance(widget, (QLabel, QAbstractButton)) else ""
    return f"{type(widget).__name__} {widget.accessibleName() or text[:40] or widget.objectName()!r}"


def _cut(widget):
    metrics = widget.fontMetrics()
    if widget.objectName() in OVERFLOW_BUTTONS:
        yield "its bar overflows"
    elif isinstance(widget, OneLineLabel):
        if widget.shown != widget.text() and not widget.toolTip():
            yield "elided, with no tooltip"
    elif isinstance(widget, QLabel) and widget.wordWrap():
        if widget.heightForWidth(widget.width()) > widget.height():
            yield "too low for its lines"
    elif isinstance(widget, QLabel):
        room, needed = widget.contentsRect(), metrics.size(0, widget.text())
        is_plain = widget.textFormat() == Qt.PlainText or "<" not in widget.text()
        if is_plain and (needed.width() > room.width() + 1 or needed.height() > room.height() + 1):
            yield "too small for its text"
    elif isinstance(widget, QAbstractButton):
        if widget.text() and widget.sizeHint().width() > widget.width():
            yield "too narrow"
        if widget.text() and metrics.height() > widget.height():
            yield "too low"
    elif isinstance(widget, QComboBox) and not widget.isEditable():
        widget.initStyleOption(option := QStyleOptionComboBox())
        field = widget.style().subControlRect(QStyle.CC_ComboBox, option, QStyle.SC_ComboBoxEditField, widget)
        if metrics.horizontalAdvance(widget.currentText()) > field.width():
            yield f"too narrow for {widget.currentText()!r}"
    elif isinstance(widget, QLineEdit) and metrics.height() > widget.height():
        yield "too low"
    elif isinstance(widget, QTreeView):
        yield from _cut_columns(widget)
    elif isinstance(widget, VerdictPanel):
        texts = [each for each in widget.laid_out()[1] if each.text]
        yield from (f"cuts {each.text!r}" for each in texts if not widget.rect().contains(each.box))
        yield from (f"elides {each.text!r}" for each in texts if "…" in each.text)


def _cut_columns(view):
    """A cell may be elided, since its tooltip has the rest, but only if the columns cannot all fit."""
    header: QHeaderView = view.header()
    if header.isHidden():
        return
    shown = [place for place in range(header.count()) if not header.isSectionHidden(place)]
    needed = {place: max(view.sizeHintForColumn(place), header.sectionSizeHint(place)) for place in shown}
    for place in shown:
        title = view.model().headerData(place, Qt.Horizontal)
        if header.sectionSize(place) < view.fontMetrics().horizontalAdvance(title) + 14:
            yield f"the header {title!r} is cut"
        elif header.sectionSize(place) < needed[place] and sum(needed.values()) <= view.viewport().width():
            yield f"the column {title!r} is elided with room to spare"


def _outside(widget):
    """What can be scrolled into view is not cut off."""
    box, inner = QRect(widget.rect()), widget
    if isinstance(widget, QAbstractButton) and not widget.text():
        box.adjust(4, 4, -4, -4)  # An icon has a margin.
    while not inner.isWindow():
        box.translate(inner.pos())
        inner = inner.parentWidget()
        room, area = inner.rect(), inner.parentWidget()
        if isinstance(area, QAbstractScrollArea) and area.viewport() is inner:
            if isinstance(area, QScrollArea) and area.horizontalScrollBarPolicy() == Qt.ScrollBarAlwaysOff:
                yield from ["runs out of its scroll area's side"] * (box.right() > room.right())
            return
        if not room.contains(box):
            yield f"runs out of its {type(inner).__name__}"
            return
