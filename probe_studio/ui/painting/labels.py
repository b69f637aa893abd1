"""Text on the picture, placed so that it covers neither the terrain nor another label."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPen, QStaticText

from probe_studio.common.files import one_line
from probe_studio.scene.model import Floats
from probe_studio.scene.vector import Vec2
from probe_studio.ui.painting.occupancy import Occupancy
from probe_studio.ui.theme import Theme, picture_font

_GAPS = (6, 18, 34, 54, 80, 112, 150)  # Pixels from the anchor. Past the second, a line leads back to it.
_TURNS = (0, 30, -30, 60, -60, 90, -90, 135, -135, 180)  # Degrees from the side that the label would like.
_GAP, _TURN = (each.ravel() for each in np.meshgrid(np.array(_GAPS, float), np.radians(_TURNS)))
_OUT_OF_PLACE = _GAP / 16 + np.abs(_TURN)
# What a label pays for each cell of terrain or of the figure that it covers, beside being out of place.
_ON_TERRAIN, _ON_FIGURE = 60.0, 0.35
_IN_A_SPHERE, _THROUGH_A_SPHERE, _ACROSS_A_FACE = 12.0, 3.0, 7.0
_PINNED = 8.0  # A pinned label pays this many times as much for being out of place.
_GAP_BEFORE = np.tile((9.0, 9.0, *_GAPS[1:-1]), len(_TURNS))  # An anchor may itself lie on a face.
_WIDEST = 330
_INSIDE_PLATE = QPointF(4, 1.5)


class Label(NamedTuple):
    anchor: Vec2  # Screen pixels, like `side`.
    text: str
    colour: str
    side: Vec2 = Vec2(1.0, 0.0)
    quiet: bool = False  # A quiet label is smaller, has no plate, and is left out if its own spot is taken.
    others: tuple[Vec2, ...] = ()  # A quiet label tries these anchors too.
    pinned: bool = False  # A pinned label names a line, and stays by it even inside a sphere.

    @property
    def pixels(self) -> int:
        return 11 if self.quiet else 13


class Placed(NamedTuple):
    label: Label
    box: QRectF
    plate: bool  # A label has no plate where one would hide terrain.

    @property
    def leader(self) -> QLineF | None:
        """The line from the anchor, for a label that stands away from it."""
        (x, y), box = self.label.anchor, self.box
        line = QLineF(x, y, min(max(x, box.left()), box.right()), min(max(y, box.top()), box.bottom()))
        return line if not self.label.quiet and line.length() > _GAPS[1] - 4 else None


def place_labels(
    labels: list[Label],
    area: QRectF,
    obstacles: list[QRectF],
    terrain: Occupancy,
    figure: Occupancy,
    discs: Sequence[tuple[float, float, float]] = (),
) -> list[Placed]:
    """Earlier labels choose first. No label covers an obstacle or another label, and no leaders cross."""
    taken = [box.getCoords() for box in obstacles]
    distinct = {(label.text, round(label.anchor.x / 8), round(label.anchor.y / 8)): label for label in labels}
    seen = [each for each in distinct.values() if area.adjusted(-2, -2, 2, 18).contains(*each.anchor)]
    circles = np.array(discs).reshape(-1, 3)
    placed = _placed_boldly([each for each in seen if not each.quiet], area, taken, terrain, figure, circles)
    taken += [each.box.getCoords() for each in placed]
    quiet = _placed_quietly([each for each in seen if each.quiet], area, taken, figure)
    inside = _in_discs(np.array([each.box.getCoords() for each in quiet]).reshape(-1, 4), circles)
    return placed + [
        each
        for each, hidden in zip(quiet, inside.tolist(), strict=True)
        if not hidden and not any(_clash(each, other) for other in placed)
    ]


def _placed_boldly(
    labels: list[Label], area: QRectF, taken: list[Any], terrain: Occupancy, figure: Occupancy, discs: Floats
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
    pinned = np.array([label.pinned for label in labels])[:, None]
    costs = _OUT_OF_PLACE * np.where(pinned, _PINNED, 1) + _ON_TERRAIN * np.minimum(covered, 1)
    costs += _ON_FIGURE * crossed + _ACROSS_A_FACE * _are_across(anchors, sides, terrain)
    halfway = np.tile(anchors + sides * _GAP[:, None] * 0.6, 2).reshape(-1, 4)  # On the leaders.
    costs += _IN_A_SPHERE * (_in_discs(every_box, discs).reshape(angles.shape) & ~pinned)
    costs += _THROUGH_A_SPHERE * (_in_discs(halfway, discs).reshape(angles.shape) & ~pinned)
    free = _are_free(every_box, area, taken).reshape(angles.shape)
    placed: list[Placed] = []
    for row, order in enumerate(np.argsort(costs, kind="stable")):
        for spot in order[free[row, order]].tolist():
            box = QRectF(*boxes[row, spot, :2].tolist(), *sizes[row])
            tried = Placed(labels[row]._replace(text=texts[row]), box, not covered[row, spot])
            if not any(_clash(tried, each) for each in placed):
                placed.append(tried)
                break
    return placed


def _are_across(anchors: Floats, sides: Floats, terrain: Occupancy) -> NDArray[np.bool_]:
    """For each spot of each label, does terrain lie between it and the anchor?"""
    one, other = (anchors + sides * gaps[:, None] for gaps in (_GAP_BEFORE, _GAP))
    stretches = np.concatenate([np.minimum(one, other), np.maximum(one, other)], axis=-1)
    met = terrain.within(stretches.reshape(-1, 4)).reshape(-1, len(_GAPS))
    met[:, 0] = 0
    across: NDArray[np.bool_] = met.cumsum(axis=1).reshape(len(anchors), -1) > 0
    return across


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
    for each in placed:
        if leader := each.leader:
            painter.setPen(QPen(theme.colour(each.label.colour, 0.5), 1))
            painter.drawLine(leader)
    for label, box, plate in placed:
        if plate:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour("canvas", 0.8))
            painter.drawRoundedRect(box, 3, 3)
        painter.setPen(theme.colour(label.colour))
        lines = label.text.split("\n")
        for row, line in enumerate(lines):
            down = QPointF(0, row * (box.height() - 3) / len(lines))
            write(painter, box.topLeft() + _INSIDE_PLATE + down, line, label.pixels)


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
    lines = [
        metrics.elidedText(one_line(line), Qt.TextElideMode.ElideMiddle, _WIDEST)
        for line in text.split("\n", 1)
    ]
    size = Vec2(max(map(metrics.horizontalAdvance, lines)) + 8, metrics.height() * len(lines) + 3)
    return "\n".join(lines), size


def _clash(one: Placed, other: Placed) -> bool:
    """Do two labels overlap, or does the leader of either cross the other or its leader?"""
    if one.box.intersects(other.box):
        return True
    first, second = one.leader, other.leader
    if first and second and first.p1() != second.p1() and _cross(first, second):
        return True
    return any(
        _cross(leader, QLineF(box.topLeft(), box.bottomRight()))
        or _cross(leader, QLineF(box.topRight(), box.bottomLeft()))
        for leader, box in ((first, other.box), (second, one.box))
        if leader
    )


def _cross(one: QLineF, other: QLineF) -> bool:
    return bool(one.intersects(other)[0] == QLineF.IntersectionType.BoundedIntersection)


def _in_discs(boxes: Floats, discs: Floats) -> NDArray[np.bool_]:
    (left, top, right, bottom), (x, y, radius) = boxes.T, discs.T[:, :, None]
    across, down = np.clip(x, left, right) - x, np.clip(y, top, bottom) - y
    inside: NDArray[np.bool_] = np.less(across**2 + down**2, radius**2).any(axis=0)
    return inside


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
