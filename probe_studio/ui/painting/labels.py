"""Text on the picture, placed so that no label covers another."""

from collections.abc import Hashable
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPen, QStaticText

from probe_studio.common.files import one_line
from probe_studio.scene.vector import Vec2, heading
from probe_studio.ui.theme import Theme, picture_font

_GAPS = (7, 24, 46, 74)  # Pixels from the anchor, nearest first. Past the first, a line leads back to it.
_TURNS = (0, 45, -45, 90, -90, 135, -135, 180)
_WIDEST = 330
_INSIDE_A_PLATE = QPointF(4, 1.5)


class Label(NamedTuple):
    anchor: Vec2  # Screen pixels, like `side`.
    text: str
    colour: str
    side: Vec2 = Vec2(1.0, 0.0)
    quiet: bool = False  # A quiet label has no plate, and is left out if its own spot is taken.
    others: tuple[Vec2, ...] = ()  # More anchors for a quiet one to try.


def place_labels(
    labels: list[Label], area: QRectF, obstacles: list[QRectF], crowded: list[QRectF]
) -> list[tuple[Label, QRectF]]:
    """Earlier labels choose first. Quiet ones also keep out of the `crowded` parts."""
    taken, placed = list(obstacles), []
    distinct = {(label.text, round(label.anchor.x / 8), round(label.anchor.y / 8)): label for label in labels}
    around = area.adjusted(-2, -2, 2, 2)
    for label in sorted(distinct.values(), key=lambda label: label.quiet):
        if not around.contains(*label.anchor):
            continue
        text, size = _fitted(label.text[:200])
        avoided = taken + crowded if label.quiet else taken
        spots = (
            product((label.anchor, *label.others), [_GAPS[0] - 3], [0])
            if label.quiet
            else product([label.anchor], _GAPS, _TURNS)
        )
        for anchor, gap, turn in spots:
            box = _box(anchor, heading(label.side.angle + turn) if turn else label.side.unit(), gap, size)
            if area.contains(box) and not any(map(box.intersects, avoided)):
                taken.append(box.adjusted(-1, -1, 1, 1))
                placed.append((label._replace(anchor=anchor, text=text), box))
                break
    return placed


def paint_labels(painter: QPainter, theme: Theme, placed: list[tuple[Label, QRectF]]) -> None:
    for label, box in placed:
        if label.quiet:
            continue
        x, y = label.anchor
        edge = Vec2(min(max(x, box.left()), box.right()), min(max(y, box.top()), box.bottom()))
        if (edge - label.anchor).length > 2 * _GAPS[0]:
            painter.setPen(QPen(theme.colour(label.colour, 0.5), 1))
            painter.drawLine(QPointF(x, y), QPointF(*edge))
    for label, box in placed:
        if not label.quiet:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour("canvas", 0.85))
            painter.drawRoundedRect(box, 3, 3)
        painter.setPen(theme.colour(label.colour))
        write(painter, box.topLeft() + _INSIDE_A_PLATE, label.text)


def write(painter: QPainter, top_left: QPointF, text: str, pixels: int = 11) -> None:
    painter.setFont(picture_font(pixels))
    painter.drawStaticText(top_left, laid_out(text, pixels))


@lru_cache(1024)
def laid_out(text: str, font: Hashable) -> QStaticText:
    """Qt keeps the layout with the text, and redoes it for another font. So `font` tells them apart."""
    made = QStaticText(text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    return made


@lru_cache(1024)
def _fitted(text: str) -> tuple[str, Vec2]:
    metrics = QFontMetricsF(picture_font())
    text = metrics.elidedText(one_line(text), Qt.TextElideMode.ElideMiddle, _WIDEST)
    return text, Vec2(metrics.horizontalAdvance(text) + 8, metrics.height() + 3)


def _box(anchor: Vec2, side: Vec2, gap: float, size: Vec2) -> QRectF:
    """A box whose nearest corner or edge lies `gap` from the anchor, on that side."""
    across, down = min(max(side.x * 2, -1), 1) - 1, min(max(side.y * 2, -1), 1) - 1
    return QRectF(
        anchor.x + side.x * gap + across * size.x / 2, anchor.y + side.y * gap + down * size.y / 2, *size
    )
