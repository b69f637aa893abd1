"""Text on the picture, placed so that it covers neither the terrain nor another label."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPen, QStaticText

from probe_studio.common.files import one_line
from probe_studio.scene.model import Floats
from probe_studio.scene.vector import Vec2
from probe_studio.ui.painting.occupancy import Occupancy
from probe_studio.ui.theme import Theme, picture_font

_GAPS = (6, 18, 34, 54, 80, 112)  # Pixels from the anchor. Past the second, a line leads back to it.
_TURNS = (0, 30, -30, 60, -60, 90, -90, 135, -135, 180)  # Degrees from the side that the label would like.
_GAP, _TURN = (each.ravel() for each in np.meshgrid(np.array(_GAPS, float), np.radians(_TURNS)))
_OUT_OF_PLACE = _GAP / 16 + np.abs(_TURN)
# What a label pays for each cell of terrain or of the figure that it covers, beside being out of place.
_ON_TERRAIN, _ON_FIGURE = 20.0, 0.55
_WIDEST = 330
_INSIDE_PLATE = QPointF(4, 1.5)


class Label(NamedTuple):
    anchor: Vec2  # Screen pixels, like `side`.
    text: str
    colour: str
    side: Vec2 = Vec2(1.0, 0.0)
    quiet: bool = False  # A quiet label is smaller, has no plate, and is left out if its own spot is taken.
    others: tuple[Vec2, ...] = ()  # A quiet label tries these anchors too.

    @property
    def pixels(self) -> int:
        return 11 if self.quiet else 12


class Placed(NamedTuple):
    label: Label
    box: QRectF
    plate: bool  # A label has no plate where one would hide terrain.


def place_labels(
    labels: list[Label], area: QRectF, obstacles: list[QRectF], terrain: Occupancy, figure: Occupancy
) -> list[Placed]:
    """Earlier labels choose first. No label covers an obstacle or another label."""
    taken = [box.getCoords() for box in obstacles]
    distinct = {(label.text, round(label.anchor.x / 8), round(label.anchor.y / 8)): label for label in labels}
    seen = [each for each in distinct.values() if area.adjusted(-2, -2, 2, 18).contains(*each.anchor)]
    placed = _placed_boldly([each for each in seen if not each.quiet], area, taken, terrain, figure)
    taken += [each.box.getCoords() for each in placed]
    return placed + _placed_quietly([each for each in seen if each.quiet], area, taken, figure)


def _placed_boldly(
    labels: list[Label], area: QRectF, taken: list[Any], terrain: Occupancy, figure: Occupancy
) -> list[Placed]:
    """Every spot of every label is priced at once. Each label then takes its cheapest that is still free."""
    if not labels:
        return []
    texts, sizes = zip(*(_fitted(label.text[:200], label.pixels) for label in labels), strict=True)
    angles = np.add.outer([math.atan2(label.side.y, label.side.x) for label in labels], _TURN)
    anchors = np.array([label.anchor for label in labels])[:, None]
    sides = np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    boxes = _boxes(anchors, sides, _GAP, np.array(sizes)[:, None])
    every_box = boxes.reshape(-1, 4)
    covered, crossed = (each.within(every_box).reshape(angles.shape) for each in (terrain, figure))
    costs = _OUT_OF_PLACE + _ON_TERRAIN * np.minimum(covered, 1) + _ON_FIGURE * crossed
    free = _are_free(every_box, area, taken).reshape(angles.shape)
    placed: list[Placed] = []
    for row, order in enumerate(np.argsort(costs, kind="stable")):
        for spot in order[free[row, order]].tolist():
            box = QRectF(*boxes[row, spot, :2].tolist(), *sizes[row])
            if not any(box.intersects(each.box) for each in placed):
                placed.append(Placed(labels[row]._replace(text=texts[row]), box, not covered[row, spot]))
                break
    return placed


def _placed_quietly(labels: list[Label], area: QRectF, taken: list[Any], figure: Occupancy) -> list[Placed]:
    tries = [
        (label, anchor, *_fitted(label.text[:200], label.pixels))
        for label in labels
        for anchor in (label.anchor, *label.others)
    ]
    if not tries:
        return []
    anchors, sides, sizes = np.array(
        [(anchor, label.side.unit(), size) for label, anchor, _, size in tries]
    ).transpose(1, 0, 2)
    boxes = _boxes(anchors, sides, np.array([_GAPS[0] - 2.0]), sizes)
    placed: dict[Label, Placed] = {}
    for row in np.flatnonzero(_are_free(boxes, area, taken) & (figure.within(boxes) == 0)).tolist():
        label, _, text, size = tries[row]
        box = QRectF(boxes[row, 0], boxes[row, 1], *size)
        if label not in placed and not any(box.intersects(each.box) for each in placed.values()):
            placed[label] = Placed(label._replace(text=text), box, False)
    return list(placed.values())


def paint_labels(painter: QPainter, theme: Theme, placed: list[Placed]) -> None:
    for label, box, _ in placed:
        x, y = label.anchor
        edge = Vec2(min(max(x, box.left()), box.right()), min(max(y, box.top()), box.bottom()))
        if not label.quiet and (edge - label.anchor).length > _GAPS[1] - 4:
            painter.setPen(QPen(theme.colour(label.colour, 0.5), 1))
            painter.drawLine(QPointF(x, y), QPointF(*edge))
    for label, box, plate in placed:
        if plate:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour("canvas", 0.8))
            painter.drawRoundedRect(box, 3, 3)
        painter.setPen(theme.colour(label.colour))
        write(painter, box.topLeft() + _INSIDE_PLATE, label.text, label.pixels)


def write(painter: QPainter, top_left: QPointF, text: str, pixels: int = 11) -> None:
    painter.setFont(picture_font(pixels))
    painter.drawStaticText(top_left, laid_out(text, pixels))


@lru_cache(1024)
def laid_out(text: str, pixels: int) -> QStaticText:
    """Qt keeps the layout with the text, and redoes it for another font. So `pixels` tells them apart."""
    made = QStaticText(text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    return made


@lru_cache(1024)
def _fitted(text: str, pixels: int) -> tuple[str, Vec2]:
    metrics = QFontMetricsF(picture_font(pixels))
    text = metrics.elidedText(one_line(text), Qt.TextElideMode.ElideMiddle, _WIDEST)
    return text, Vec2(metrics.horizontalAdvance(text) + 8, metrics.height() + 3)


def _boxes(anchors: Floats, sides: Floats, gaps: Floats, sizes: Floats) -> Floats:
    """Rows of (left, top, right, bottom), each with its nearest corner or edge a gap from the anchor."""
    corners = anchors + sides * gaps[:, None] + (np.minimum(np.maximum(sides * 2, -1), 1) - 1) * sizes / 2
    return np.concatenate([corners, corners + sizes], axis=-1)


def _are_free(boxes: Floats, area: QRectF, taken: list[Any]) -> NDArray[np.bool_]:
    left, top, right, bottom = np.ascontiguousarray(boxes.T)
    others = np.array(taken).reshape(-1, 4).T[:, :, None]
    inside = (left >= area.left()) & (top >= area.top()) & (right <= area.right()) & (bottom <= area.bottom())
    meets = (left < others[2]) & (right > others[0]) & (top < others[3]) & (bottom > others[1])
    free: NDArray[np.bool_] = inside & ~meets.any(axis=0)
    return free
