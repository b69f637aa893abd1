"""The parts of the timeline: axes, lanes, strips and the readout."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from probe_studio.scene.model import Floats
from probe_studio.scene.units import trimmed
from probe_studio.ui.theme import Theme, picture_font

Number = TypeVar("Number", float, Floats)

# In pixels.
GUTTER = 144  # The gutter holds the titles and the ticks, where no curve goes.
AXIS_HEIGHT = 16
STRIP_HEIGHT = 15
TICK_SPACING = 70  # The least, along the horizontal axis.
_LINE = 12
_MARGIN = 8
_INSET = 5  # Between a lane's edge and its first tick.
_READOUT_LINE = 15

FONT_SIZE = 10
_INTERVALS = 4  # A lane's axis has about this many, or fewer.
_OVERSHOOT = 0.02  # Of an interval. A value may pass the last tick by this much without adding another.
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_CENTRE = Qt.AlignmentFlag.AlignCenter


class Axis(NamedTuple):
    """The values from `low` to `high` lie on the pixels from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float

    def pixel(self, value: Number) -> Number:
        return self.start + (value - self.low) * ((self.end - self.start) / (self.high - self.low))

    def value(self, pixel: float) -> float:
        return self.low + (pixel - self.start) * (self.high - self.low) / (self.end - self.start)


class Stretch(NamedTuple):
    """A part of a strip, in pixels. The first of its captions that has room is written."""

    left: float
    right: float
    colour: str
    captions: Sequence[str] = ()


class ReadoutLine(NamedTuple):
    cells: Sequence[str]
    colour: str = "text"


def round_step(least: float) -> float:
    """The smallest 1, 2 or 5 times a power of ten that is no less."""
    decade = 10.0 ** math.floor(math.log10(least))
    return next(size * decade for size in (1, 2, 5, 10) if size * decade >= least * (1 - 1e-9))


def ticks_within(low: float, high: float, step: float) -> list[float]:
    return [index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1)]


def ticks_around(low: float, high: float) -> list[float]:
    """A few round values, of which the first and the last enclose the range."""
    step = round_step((high - low) / _INTERVALS)
    first, last = math.floor(low / step + _OVERSHOOT), math.ceil(high / step - _OVERSHOOT)
    return [index * step for index in range(first, last + 1)]


def tick_text(value: float) -> str:
    return trimmed(value, 9).replace("-", "−")


def paint_x_axis(
    painter: QPainter, theme: Theme, area: QRectF, title: str, ticks: Iterable[tuple[float, str]]
) -> None:
    """The axis goes beneath the area, with grid lines through it. A tick is a pixel and a text."""
    paint_title(painter, theme, QRectF(0, area.bottom(), 0, AXIS_HEIGHT), title)
    painter.fillRect(QRectF(0, area.bottom(), area.right(), 1), theme.colour("axis"))
    for x, text in ticks:
        painter.fillRect(QRectF(round(x), 0, 1, area.bottom() + 3), theme.colour("grid_major"))
        half = _width(painter, text) / 2
        if x + half < area.right():
            box = QRectF(x - half, area.bottom() + 2, 2 * half, AXIS_HEIGHT - 2)
            _write(painter, theme.colour("dim"), box, _CENTRE, text)


def paint_title(
    painter: QPainter, theme: Theme, box: QRectF, title: str, note: str = "", colour: str = "text"
) -> None:
    """The title goes in the gutter beside the box, with the note beneath it if there is room."""
    lines = [(title, colour), (note, "dim")] if note and box.height() >= 2 * _LINE else [(title, colour)]
    top, room = box.center().y() - len(lines) * _LINE / 2, GUTTER - 2 * _MARGIN
    for place, (text, role) in enumerate(lines):
        shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room)
        _write(painter, theme.colour(role), QRectF(_MARGIN, top + place * _LINE, room, _LINE), _LEFT, shown)


def paint_y_axis(
    painter: QPainter, theme: Theme, box: QRectF, low: float, high: float, *, capped: bool, flipped: bool
) -> Axis:
    """The axis ends at round values. If it is `capped`, the top one stands for all above it too.

    If it is `flipped`, the ticks are written with the opposite sign.
    """
    ticks = ticks_around(low, high)
    axis = Axis(ticks[0], ticks[-1], box.bottom() - _INSET - 1, box.top() + _INSET + 1)
    painter.fillRect(QRectF(0, round(box.top()), box.right(), 1), theme.colour("axis"))
    tall = axis.start - axis.end
    if tall < _LINE * (len(ticks) - 1):
        ticks = [ticks[0], ticks[-1]] if tall >= _LINE - 3 else []
    for tick in ticks:
        y = round(axis.pixel(tick))
        painter.fillRect(QRectF(box.left() - 3, y, box.width() + 3, 1), theme.colour("grid_major"))
        text = "≥ " * (capped and tick == axis.high) + tick_text((-tick if flipped else tick) + 0.0)
        _write(painter, theme.colour("dim"), QRectF(0, y - _LINE / 2, GUTTER - 6, _LINE), _RIGHT, text)
    return axis


def paint_strip(
    painter: QPainter, theme: Theme, box: QRectF, calm: Iterable[Stretch], wrong: Iterable[Stretch] = ()
) -> None:
    """What is wrong is solid, and its caption may stand beside it. The rest are washes beneath it."""

    def area_of(stretch: Stretch, least: float) -> QRectF:
        area = QRectF(stretch.left, box.top() + 1, max(stretch.right - stretch.left, least), box.height() - 2)
        return area.intersected(box)

    washes, marks = [(each, area_of(each, 1)) for each in calm], [(each, area_of(each, 3)) for each in wrong]
    for stretches, opacity in ((washes, 0.22), (marks, 1.0)):
        for stretch, area in stretches:
            painter.fillRect(area, theme.colour(stretch.colour, opacity))
    taken = [area for _, area in marks]
    for stretch, area in marks:
        for text in stretch.captions:
            wide = _width(painter, text) + _MARGIN
            if wide <= area.width():
                _write(painter, theme.colour("canvas"), area, _CENTRE, text)
                break
            sides = (QRectF(x, area.top(), wide, area.height()) for x in (area.right(), area.left() - wide))
            free = (each for each in sides if box.contains(each) and not any(map(each.intersects, taken)))
            if side := next(free, None):
                painter.fillRect(side, theme.colour("canvas"))
                _write(painter, theme.colour(stretch.colour), side, _CENTRE, text)
                taken.append(side)
                break
    for stretch, area in washes:
        for text in stretch.captions[:1]:
            spot = QRectF(area.left(), area.top(), _width(painter, text) + _MARGIN, area.height())
            if spot.width() <= area.width() and not any(map(spot.intersects, taken)):
                _write(painter, theme.colour("text"), spot, _CENTRE, text)


def shade(painter: QPainter, theme: Theme, area: QRectF, stretches: Iterable[Stretch]) -> None:
    for stretch in stretches:
        box = QRectF(stretch.left, area.top(), max(stretch.right - stretch.left, 1), area.height())
        painter.fillRect(box.intersected(area), theme.colour(stretch.colour, 0.12))


def paint_readout(
    painter: QPainter, theme: Theme, area: QRectF, x: float, lines: Sequence[ReadoutLine]
) -> None:
    """A crosshair, and a table on whichever side of it has more room. A line of one cell spans it."""
    painter.setFont(picture_font(FONT_SIZE + 1))
    painter.setPen(theme.colour("dim"))
    painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
    columns = zip(*(line.cells for line in lines if len(line.cells) > 1), strict=True)
    widths = [max(_width(painter, cell) for cell in column) + 1.5 * _MARGIN for column in columns]
    wide = max(sum(widths) + _MARGIN / 2, *(_width(painter, line.cells[0]) + 2 * _MARGIN for line in lines))
    tall = len(lines) * _READOUT_LINE + _MARGIN
    left = x + 1.5 * _MARGIN if x < area.right() / 2 else x - 1.5 * _MARGIN - wide
    left = max(min(left, area.right() - wide - 2), 0)
    top = max(area.bottom() - tall - 2, 0)
    painter.setPen(theme.colour("border"))
    painter.setBrush(theme.colour("window"))
    painter.drawRoundedRect(QRectF(round(left) + 0.5, round(top) + 0.5, round(wide), tall), 4, 4)
    for row, line in enumerate(lines):
        y = top + _MARGIN / 2 + row * _READOUT_LINE
        for column, cell in enumerate(line.cells):
            box = QRectF(left + _MARGIN + sum(widths[:column]), y, widths[column], _READOUT_LINE)
            _write(painter, theme.colour(line.colour), box, _LEFT, cell)


def _width(painter: QPainter, text: str) -> int:
    return painter.fontMetrics().horizontalAdvance(text)


def _write(painter: QPainter, colour: QColor, box: QRectF, side: Qt.AlignmentFlag, text: str) -> None:
    painter.setPen(colour)
    painter.drawText(box, side | Qt.TextFlag.TextDontClip | Qt.TextFlag.TextSingleLine, text)
