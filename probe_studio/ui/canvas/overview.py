"""A small map of a large level, in a corner of the canvas. A click or a drag takes the view there."""

import numpy as np
from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from probe_studio.common.caching import memoize_by_identity
from probe_studio.physics.geometry import Geometry
from probe_studio.ui.controls.kept_pixels import KeptPixels
from probe_studio.ui.painting.camera import Box, Camera, framing, padded
from probe_studio.ui.painting.findings import paint_finding_dots
from probe_studio.ui.painting.sketch import Sketch
from probe_studio.ui.painting.terrain import paint_silhouette
from probe_studio.ui.state.studio import Studio

_LARGE = 20  # Heights of the body. A smaller level needs no map.
_SMALL_PART = 0.5  # Of the level's width or height.
_MOST_WIDE, _MOST_TALL = 0.22, 0.3  # Of the canvas.
_THINNEST, _MARGIN, _SMALLEST_BOX = 30, 8, 8  # Pixels.
_SMALLEST_CANVAS = 400, 200


class Overview(QWidget):
    def __init__(self, studio: Studio, canvas: QWidget) -> None:
        super().__init__(canvas)
        self._studio, self._canvas, self._level = studio, canvas, KeptPixels[None](self)
        self.setAccessibleName("Overview")
        self.setToolTip("The whole level. Click or drag to go there")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.hide()
        studio.changed.connect(self._place)
        studio.view_changed.connect(self._place)

    def paintEvent(self, event: QPaintEvent) -> None:
        studio, camera, geometry = self._studio, self._camera, self._geometry
        view = studio.view

        def paint_level(onto: QPainter) -> None:
            sketch = Sketch(onto, camera, view.theme)
            onto.fillRect(self.rect(), view.theme.colour("panel"))
            paint_silhouette(sketch, geometry)
            paint_finding_dots(sketch, view.marks, stale=view.findings_are_stale)
            sketch.pen("border", 1)
            onto.drawRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5))

        with QPainter(self) as painter:
            self._level.paint(
                painter, (geometry, view.theme, view.marks, view.findings_are_stale), paint_level
            )
            sketch = Sketch(painter, camera, view.theme)
            box = sketch.screen_box(*studio.camera.visible())
            wider, taller = (max(_SMALLEST_BOX - each, 0) / 2 for each in (box.width(), box.height()))
            sketch.pen("accent", 1.2)
            painter.setBrush(view.theme.colour("accent", 0.15))
            if not box.isNull():
                painter.drawRect(box.adjusted(-wider, -taller, wider, taller))
            sketch.marker(studio.scene.capsule.feet, "dot", "capsule", 3)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        inside = min(max(at.x(), 0), self.width()), min(max(at.y(), 0), self.height())
        self._studio.centre_on(self._camera.world_from_screen(inside))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            self.mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """The canvas must not get it, and take it for a click of its own."""

    @property
    def _geometry(self) -> Geometry:
        """A drag shows here only once it has ended."""
        return self._studio.document.starting_world.geometry

    @property
    def _camera(self) -> Camera:
        return framing(_box_of(self._geometry), self.width(), self.height())

    def _place(self) -> None:
        if box := self._wanted_box():
            self.setGeometry(box)
            self.update()
        self.setVisible(box is not None)

    def _wanted_box(self) -> QRect | None:
        studio, canvas = self._studio, self._canvas.size()
        is_cramped = canvas.width() < _SMALLEST_CANVAS[0] or canvas.height() < _SMALLEST_CANVAS[1]
        if is_cramped or studio.view.lesson_layers is not None:
            return None
        low, high = _box_of(self._geometry)
        size, seen = high - low, np.multiply(canvas.toTuple(), studio.camera.pixel)
        if not (
            (seen < _SMALL_PART * np.array(size)) & (np.array(size) > _LARGE * studio.scene.capsule.height)
        ).any():
            return None
        scale = min(_MOST_WIDE * canvas.width() / size.x, _MOST_TALL * canvas.height() / size.y)
        width, height = (max(round(each * scale), _THINNEST) for each in size)
        return QRect(canvas.width() - width - _MARGIN, _MARGIN, width, height)


@memoize_by_identity
def _box_of(geometry: Geometry) -> Box:
    """The map may be painted once more after the last collider has gone, before it hides."""
    return padded(geometry.ranges.reshape(-1, 2) if geometry.colliders else np.zeros((1, 2)), 1e-3, 0.03)
