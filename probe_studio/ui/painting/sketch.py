"""Drawing in world metres with theme colours. Widths, markers and arrows are in pixels at any zoom."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Literal

import numpy as np
import shiboken6
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QPainter, QPen, QPolygonF

from probe_studio.scene.model import Floats
from probe_studio.scene.vector import Vec2, heading
from probe_studio.ui.painting.camera import Camera
from probe_studio.ui.painting.clipping import (
    clipped_line,
    clipped_lines,
    clipped_polygon,
    is_near_view,
    visible_arc,
)
from probe_studio.ui.painting.labels import Label, write
from probe_studio.ui.painting.occupancy import Occupancy
from probe_studio.ui.theme import Theme

Marker = Literal["dot", "ring", "square", "triangle", "diamond", "cross"]

_HUGE_RADIUS = 3000  # Pixels.
_NO_PEN, _NO_BRUSH = QPen(Qt.PenStyle.NoPen), QBrush()
_STROKES = {"cross": ((-1, -1, 1, 1), (-1, 1, 1, -1))}
_RIM = np.array([heading(angle) for angle in range(0, 361, 20)])
_ROUND = np.hstack([_RIM[:-1], _RIM[1:]])
_CORNERS = {
    "square": ((-0.85, -0.85), (0.85, -0.85), (0.85, 0.85), (-0.85, 0.85)),
    "triangle": ((0, -1.25), (1.15, 0.85), (-1.15, 0.85)),
    "diamond": ((0, -1.3), (1.3, 0), (0, 1.3), (-1.3, 0)),
}


class Sketch:
    def __init__(self, painter: QPainter, camera: Camera, theme: Theme) -> None:
        self.painter, self.camera, self.theme = painter, camera, theme
        self.labels: list[Label] = []
        self.marked: list[QRectF] = []  # Where the markers are, for labels to keep clear of.
        self.discs: list[tuple[float, float, float]] = []  # Likewise the spheres, as (x, y, radius).
        self._inked: list[float] = []  # The ends of the lines that labels should keep clear of.
        self.opacity = 1.0
        self.labelling = True
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def pen(self, colour: str, width: float = 1.5, *, dashed: bool = False, opacity: float = 1.0) -> None:
        self.painter.setPen(_pen(self.theme, colour, width, dashed, opacity * self.opacity))
        self.painter.setBrush(_NO_BRUSH)

    def brush(self, colour: str, opacity: float = 1.0) -> None:
        self.painter.setPen(_NO_PEN)
        self.painter.setBrush(self.theme.colour(colour, opacity * self.opacity))

    @contextmanager
    def hard_edged(self) -> Iterator[None]:
        """Much quicker, for a fill whose edge is faint or hidden by an outline."""
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        yield
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def line(self, start: Vec2, end: Vec2) -> None:
        camera = self.camera
        line = *camera.screen_from_world(start), *camera.screen_from_world(end)
        ends = clipped_line(line, camera.width, camera.height)
        if ends:
            self.painter.drawLine(QLineF(*ends))
            self._inked += ends if self.labelling else ()

    def lines(self, lines: Floats) -> None:
        """Rows of (x1, y1, x2, y2), in metres."""
        camera = self.camera
        self.screen_lines(clipped_lines(camera.screen_from_lines(lines), camera.width, camera.height)[0])

    def screen_lines(self, lines: Floats) -> None:
        """Rows of (x1, y1, x2, y2) that are already clipped. Qt reads the array in place."""
        if len(lines):
            lines = np.ascontiguousarray(lines, np.float64)
            # Qt strokes a wide polyline many times more slowly than its separate lines.
            self.painter.drawLines(shiboken6.wrapInstance(lines.ctypes.data, QLineF), len(lines))  # type: ignore[call-overload]

    def screen_squares(self, centres: Floats, half: float) -> None:
        boxes = np.full((len(centres), 4), 2.0 * half)
        boxes[:, :2] = centres - half
        self.painter.drawRects(shiboken6.wrapInstance(boxes.ctypes.data, QRectF), len(boxes))  # type: ignore[call-overload]

    def polyline(self, points: Floats) -> None:
        self._screen_polyline(self.camera.screen_from_points(points))

    def dashed_loop(self, points: Floats) -> None:
        """The loop's sides are too short to have dashes, so every other one is left out."""
        self.lines(np.hstack([points[:-1], points[1:]])[::2])

    def polygon(self, points: Floats) -> None:
        screen = clipped_polygon(
            self.camera.screen_from_points(points), self.camera.width, self.camera.height
        )
        if len(screen) > 2:
            self.painter.drawPolygon(polygon_of(screen))

    def polygons(self, outlines: list[Floats]) -> None:
        """Far quicker than one by one, for the many small ones of a tile level."""
        camera, counts = self.camera, [len(each) for each in outlines]
        screen, ends = camera.screen_from_points(np.concatenate(outlines)), np.cumsum(counts)
        reaches = np.maximum.reduceat(np.abs(screen).max(axis=1), ends - counts)
        near = (reaches < 2 * max(camera.width, camera.height)).tolist()
        buffers = {count: _empty_polygon(count) for count in set(counts)}
        for points, count, end, is_near in zip(outlines, counts, ends.tolist(), near, strict=True):
            if is_near:
                polygon, corners = buffers[count]
                corners[:] = screen[end - count : end]
                self.painter.drawPolygon(polygon)
            else:
                self.polygon(points)

    def circle(self, centre: Vec2, radius: float) -> None:
        camera = self.camera
        at, pixels = camera.screen_from_world(centre), radius * camera.scale
        if not camera.sees(centre, pixels + 2):
            return
        if pixels < _HUGE_RADIUS:
            self.painter.drawEllipse(QPointF(*at), pixels, pixels)
            self._ink(_ROUND * pixels + (*at, *at))
        # The arc bends by less than a pixel in view.
        elif (span := camera.width + camera.height) ** 2 < pixels:
            outwards = (camera.centre - centre).unit()
            nearest, along = centre + outwards * radius, Vec2(-outwards.y, outwards.x) * (span * camera.pixel)
            self.line(nearest - along, nearest + along)
        else:
            self._screen_polyline(visible_arc(at, pixels, camera.width, camera.height))

    def arc(self, centre: Vec2, radius: float, first: float, last: float) -> None:
        """From one angle to another, in degrees anticlockwise from +x."""
        self.polyline(arc_points(centre, radius, first, last))

    def arrow(self, start: Vec2, direction: Vec2, pixels: float) -> Vec2:
        """Returns the tip."""
        tip = start + direction * (pixels / self.camera.scale)
        self.line(start, tip)
        if self.camera.sees(tip, 8) and pixels > 3:
            (x, y), (across, up), pen = self.camera.screen_from_world(tip), direction, self.painter.pen()
            head = [
                QPointF(x - 8 * across + aside * up, y + 8 * up + aside * across) for aside in (3.4, -3.4)
            ]
            self.painter.setPen(_NO_PEN)
            self.painter.setBrush(pen.color())
            self.painter.drawPolygon([QPointF(x + across, y - up), *head])
            self.painter.setPen(pen)
            self.painter.setBrush(_NO_BRUSH)
        return tip

    def arrow_to(self, start: Vec2, end: Vec2) -> None:
        self.arrow(start, (end - start).unit(), (end - start).length * self.camera.scale)

    def measure(self, start: Vec2, end: Vec2, colour: str, *, dashed: bool = False) -> Vec2:
        """A length, with a tick across each end. Returns its middle."""
        along = (end - start).unit()
        tick = Vec2(-along.y, along.x) * (6 * self.camera.pixel)
        self.pen(colour, 2.2, dashed=dashed)
        self.line(start, end)
        self.pen(colour, 2.2)
        for each in (start, end):
            self.line(each - tick, each + tick)
        return (start + end) * 0.5

    def figure(self) -> Occupancy:
        """Where there are lines that were drawn while `labelling`."""
        return Occupancy(np.array(self._inked).reshape(-1, 4), self.camera.width, self.camera.height)

    def marker(self, at: Vec2, shape: Marker, colour: str, size: float = 3.6) -> None:
        if not self.camera.sees(at, 2 * size):
            return
        x, y = self.camera.screen_from_world(at)
        self.marked.append(QRectF(x - size, y - size, 2 * size, 2 * size))
        if shape in ("ring", *_STROKES):
            self.pen(colour, 1.5 if shape == "ring" else 2.4)
        else:
            self.pen("canvas", 1)
            self.painter.setBrush(self.theme.colour(colour, self.opacity))
        if shape in _STROKES:
            self.screen_lines(np.array(_STROKES[shape]) * size + (x, y, x, y))
        elif shape in _CORNERS:
            self.painter.drawPolygon(polygon_of(np.array(_CORNERS[shape]) * size + (x, y)))
        else:
            self.painter.drawEllipse(QPointF(x, y), size, size)

    def keep_clear(self, centre: Vec2, radius: float) -> None:
        """No label is to stand in this circle."""
        self.discs.append((*self.camera.screen_from_world(centre), radius * self.camera.scale))

    def letter(self, at: Vec2, letter: str, colour: str) -> None:
        """A letter that is part of a figure, as in geometry, and so is never moved."""
        if self.camera.sees(at):
            self.pen(colour)
            write(
                self.painter, QPointF(*self.camera.screen_from_world(at) - (3.5 * len(letter), 8)), letter, 13
            )

    def label(
        self, at: Vec2, text: str, colour: str, side: Vec2, *, quiet: bool = False, pinned: bool = False
    ) -> None:
        if self.labelling:
            anchor = self.camera.screen_from_world(at)
            self.labels.append(Label(anchor, text, colour, Vec2(side.x, -side.y), quiet, pinned=pinned))

    def name(self, spots: list[Vec2], text: str, side: Vec2, colour: str = "dim") -> None:
        """A quiet label, at the first of these spots that is free."""
        first, *others = map(self.camera.screen_from_world, spots)
        self.labels.append(Label(first, text, colour, Vec2(side.x, -side.y), True, tuple(others)))

    def beyond_view(self, start: Vec2) -> float:
        """A distance from `start` at which any ray has left the view."""
        camera = self.camera
        return (start - camera.centre).length + math.hypot(camera.width, camera.height) * camera.pixel

    def screen_box(self, first: Vec2, second: Vec2) -> QRectF:
        corners = (QPointF(*self.camera.screen_from_world(corner)) for corner in (first, second))
        return (
            QRectF(*corners)
            .normalized()
            .intersected(QRectF(-4, -4, self.camera.width + 8, self.camera.height + 8))
        )

    def _screen_polyline(self, screen: Floats) -> None:
        lines = np.hstack([screen[:-1], screen[1:]])
        if not is_near_view(screen, self.camera.width, self.camera.height):
            lines = clipped_lines(lines, self.camera.width, self.camera.height)[0]
        self.screen_lines(lines)
        self._ink(lines)

    def _ink(self, lines: Floats) -> None:
        if self.labelling:
            self._inked += lines.ravel().tolist()


def arc_points(centre: Vec2, radius: float, first: float, last: float) -> Floats:
    angles = np.radians(np.linspace(first, last, int(abs(last - first) // 6) + 2))
    points: Floats = np.column_stack([np.cos(angles), np.sin(angles)]) * radius + centre
    return points


@lru_cache(512)
def _pen(theme: Theme, colour: str, width: float, dashed: bool, opacity: float) -> QPen:
    pen = QPen(theme.colour(colour, opacity), width)
    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    if dashed:
        pen.setDashPattern([5 / width, 4 / width])
    return pen


def polygon_of(points: Floats) -> QPolygonF:
    """Filled through its buffer, which is a thousand times quicker than a list of points."""
    if not len(points):  # An empty polygon would have no buffer.
        return QPolygonF()
    polygon, corners = _empty_polygon(len(points))
    corners[:] = points
    return polygon


def _empty_polygon(count: int) -> tuple[QPolygonF, Floats]:
    """A polygon, and its own memory as an array."""
    polygon = QPolygonF()
    polygon.resize(count)
    memory = shiboken6.VoidPtr(polygon.data(), count * 16, True)  # type: ignore[call-arg, arg-type]
    return polygon, np.frombuffer(memory, np.float64).reshape(-1, 2)  # type: ignore[call-overload]
