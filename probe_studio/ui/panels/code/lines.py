"""The list of a probe's lines: each with its number, its syntax in colour, and its values to the right."""

from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPointF, QRect, QSignalBlocker, QSize, Qt
from PySide6.QtGui import (
    QFont,
    QFontDatabase,
    QFontMetrics,
    QPainter,
    QResizeEvent,
    QTextCharFormat,
    QTextLayout,
    QTextOption,
)
from PySide6.QtWidgets import QListWidget, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from probe_studio.common.files import one_line
from probe_studio.common.words import shortened
from probe_studio.plugins.code.listing import Row
from probe_studio.plugins.code.syntax import SourceLine
from probe_studio.ui.controls.widgets import tooltip
from probe_studio.ui.theme import Theme, picture_font

Index = QModelIndex | QPersistentModelIndex

WASH = 0.11  # The opacity of a marked line's colour behind it.
_FONT_SIZES = (900, 14), (760, 13), (640, 12), (0, 11)  # From this width on, in pixels.
_BAR, _ARROW, _NESTING, _GAP, _MARGIN = 3, 13, 18, 12, 4  # Pixels.
_VALUE_COLUMN, _VALUE_ROOM, _LEAST_VALUE_ROOM = 56, 30, 11  # Characters.
_LONGEST, _DEEPEST_INDENT = 400, 40  # Characters.
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


class Line(NamedTuple):
    row: Row
    colour: str = ""  # That of the stage that it serves.
    marked: bool = False


class Geometry(NamedTuple):
    """Where the parts of a line go, from the top left of its box."""

    code: QTextLayout
    left: int
    right: int  # Where the code's last row ends, or starts if the values have a row beneath it.
    values_top: int
    height: int


class LineList(QListWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.lines: list[Line] = []
        self.geometries: list[Geometry] = []
        self.theme = theme
        self.setAccessibleName("Code")
        self.setMouseTracking(True)
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # A click leaves the arrow keys to the capsule.
        self.setAutoScroll(False)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setItemDelegate(_LineDelegate(self))
        self.verticalScrollBar().setSingleStep(16)

    @property
    def pixels(self) -> int:
        """The size of the type, which grows with the room."""
        return next(size for least, size in _FONT_SIZES if self.width() >= least)

    @property
    def room(self) -> int:
        # Room is left for the scroll bar, or its coming would change the heights that call for it.
        return self.width() - self.verticalScrollBar().sizeHint().width() - _MARGIN

    def show_lines(self, lines: list[Line], theme: Theme) -> None:
        before, self.lines = self.lines, lines
        if theme != self.theme:
            self.theme, before = theme, []
        heights = [each.height for each in self.geometries]
        changed = [at for at, line in enumerate(lines) if at >= len(before) or before[at] != line]
        fresh = {at: self._geometry_of(lines[at].row) for at in changed}
        self.geometries = [fresh.get(at) or self.geometries[at] for at in range(len(lines))]
        self.model().removeRows(len(lines), self.count() - len(lines))
        self.addItems([""] * (len(lines) - self.count()))
        with QSignalBlocker(self.model()):  # Qt would lay out every line again for each one that changes.
            for at in changed:
                item, row = self.item(at), lines[at].row
                item.setText(f"{row.number}: {row.source.text[:_LONGEST]}  {self.values_text(row)}")
                item.setToolTip(tooltip(row.error or row.detail))
        if heights != [each.height for each in self.geometries]:
            self.doItemsLayout()
        for at in changed:
            self.update(self.model().index(at, 0))

    def reveal(self, first: int, last: int) -> None:
        """Scrolls as little as shows those lines or, if they do not all fit, the first of them."""
        self.scrollToItem(self.item(last))
        self.scrollToItem(self.item(first))

    def values_text(self, row: Row) -> str:
        return "  ".join(text for text, _ in _value_parts(row))

    def is_on_arrow(self, at: int, x: float) -> bool:
        return self.lines[at].row.is_open is not None and x < self.geometries[at].left

    def _geometry_of(self, row: Row) -> Geometry:
        pixels, character = self.pixels, _character(self.pixels)
        # A level of indentation takes two characters, which leaves more room for the values.
        indent = min(row.source.indent, _DEEPEST_INDENT) * character // 2
        left = _gutter(pixels) + row.depth * _NESTING + indent
        code = _laid_out(row.source, row.ran, self.theme, pixels, max(self.room - left, 60))
        tall, rows = _line_height(pixels), code.lineCount()
        right = left + round(code.lineAt(rows - 1).naturalTextRect().right())
        values = QFontMetrics(picture_font(pixels)).horizontalAdvance(self.values_text(row))
        if values and right + _GAP + min(values, _LEAST_VALUE_ROOM * character) > self.room:
            right, rows = left, rows + 1
        height = rows * tall if row.source.text else tall // 2
        return Geometry(code, left, right, (rows - 1) * tall, height + self.error_box(row, left).height())

    def error_box(self, row: Row, left: int) -> QRect:
        if not row.error:
            return QRect()
        metrics, room = QFontMetrics(picture_font(self.pixels)), QRect(left, 0, self.room - left, 0)
        return metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, _error_text(row)).adjusted(0, 0, 1, 4)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.geometries = [self._geometry_of(line.row) for line in self.lines]
        self.scheduleDelayedItemsLayout()


class _LineDelegate(QStyledItemDelegate):
    def __init__(self, lines: LineList) -> None:
        super().__init__(lines)
        self._list = lines

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        lines = self._list
        known = index.row() < len(lines.lines)
        return QSize(lines.room, lines.geometries[index.row()].height if known else 0)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        lines, box = self._list, option.rect
        line, theme, pixels = lines.lines[index.row()], lines.theme, lines.pixels
        row, tall, gutter = line.row, _line_height(pixels), _gutter(pixels)
        geometry = lines.geometries[index.row()]
        painter.save()
        colour = "fault" if row.failed else line.colour
        if line.marked or row.failed:
            painter.fillRect(box, theme.colour(colour, WASH))
        elif option.state & (QStyle.StateFlag.State_MouseOver | QStyle.StateFlag.State_HasFocus):
            painter.fillRect(box, theme.colour("text", WASH / 2))
        elif row.depth:
            painter.fillRect(box, theme.colour("text", WASH / 3))
        if colour:
            bar = theme.colour(colour, 1.0 if line.marked or row.failed else 0.35)
            painter.fillRect(box.left(), box.top(), _BAR, box.height(), bar)
        painter.translate(box.topLeft())
        for level in range(row.depth):
            painter.fillRect(gutter + level * _NESTING + 10, 0, 1, box.height(), theme.colour("code_idle"))
        if row.source.text:
            painter.setFont(_code_font(pixels - 1))
            painter.setPen(theme.colour("code_comment" if line.marked else "code_idle"))
            right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            painter.drawText(QRect(0, 0, gutter - _ARROW, tall), right, str(row.number))
        if row.is_open is not None:
            painter.setFont(picture_font(pixels + 2))
            painter.setPen(theme.colour("accent"))
            arrow = QRect(gutter - _ARROW, 0, _ARROW, tall)
            painter.drawText(arrow, Qt.AlignmentFlag.AlignCenter, "▾" if row.is_open else "▸")
        painter.setPen(theme.colour("text" if row.ran else "code_idle"))
        geometry.code.draw(painter, QPointF(geometry.left, 0))
        painter.setFont(picture_font(pixels))
        self._paint_values(painter, row, geometry)
        if row.error:
            painter.setPen(theme.colour("fault"))
            where = lines.error_box(row, geometry.left).translated(0, geometry.values_top + tall)
            painter.drawText(where, Qt.TextFlag.TextWordWrap, _error_text(row))
        painter.restore()

    def _paint_values(self, painter: QPainter, row: Row, geometry: Geometry) -> None:
        """They stand in one column, but come nearer the code before they are cut short."""
        lines, metrics = self._list, painter.fontMetrics()
        character, room = _character(lines.pixels), lines.room
        column = min(_gutter(lines.pixels) + _VALUE_COLUMN * character, room - _VALUE_ROOM * character)
        x = max(geometry.right + _GAP, min(column, room - metrics.horizontalAdvance(lines.values_text(row))))
        for text, colour in _value_parts(row):
            shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room - x + 1)
            painter.setPen(lines.theme.colour(colour))
            painter.drawText(QRect(x, geometry.values_top, room, _line_height(lines.pixels)), _LEFT, shown)
            x += metrics.horizontalAdvance(f"{text}  ")


def _value_parts(row: Row) -> list[tuple[str, str]]:
    """Each text to the right of a line, with its colour."""
    outcome = {None: ("", ""), True: ("yes", "code_yes"), False: ("no", "code_comment")}[row.outcome]
    return [part for part in (outcome, (row.remark, "code_literal"), (row.value, "code_value")) if part[0]]


def _error_text(row: Row) -> str:
    return one_line(row.error[:_LONGEST])


@lru_cache(8192)
def _laid_out(source: SourceLine, ran: bool, theme: Theme, pixels: int, width: int) -> QTextLayout:
    text = one_line(shortened(source.text, _LONGEST))
    layout, wrapping, ranges = QTextLayout(text, _code_font(pixels)), QTextOption(), []
    wrapping.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(wrapping)
    layout.setCacheEnabled(True)
    for start, end, style in source.spans if ran else ():
        ranges.append(span := QTextLayout.FormatRange())
        span.start = _qt_length(text[: max(start, 0)])
        span.length = _qt_length(text[max(start, 0) : max(end, 0)])
        look = QTextCharFormat()
        look.setForeground(theme.colour(f"code_{style}"))
        span.format = look
    layout.setFormats(ranges)
    layout.beginLayout()
    while (line := layout.createLine()).isValid():
        hanging = 3 * _character(pixels) if line.lineNumber() else 0
        line.setLineWidth(width - hanging)
        tall = _line_height(pixels)
        line.setPosition(QPointF(hanging, line.lineNumber() * tall + (tall - line.height()) // 2))
    layout.endLayout()
    return layout


def _qt_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


@lru_cache
def _code_font(pixels: int) -> QFont:
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setPixelSize(pixels)
    return font


@lru_cache
def _character(pixels: int) -> int:
    return QFontMetrics(_code_font(pixels)).horizontalAdvance("0")


def _line_height(pixels: int) -> int:
    return pixels + (4 if pixels < 12 else 6)


def _gutter(pixels: int) -> int:
    return _BAR + 3 * _character(pixels) + _ARROW
