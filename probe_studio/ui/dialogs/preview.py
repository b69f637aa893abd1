"""A picture in a dialog, to zoom and pan but not to edit."""

from PySide6.QtCore import QPointF
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from probe_studio.scene.vector import ORIGIN, Vec2
from probe_studio.ui.painting.camera import Box, Camera, framing
from probe_studio.ui.painting.picture import Picture
from probe_studio.ui.painting.sketch import Sketch
from probe_studio.ui.painting.view import paint_view


class Preview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.picture: Picture | None = None
        self._box: Box = ORIGIN, Vec2(1, 1)
        self._mouse = QPointF()
        self.setAccessibleName("Preview")
        self.setMinimumSize(320, 220)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_picture(self, picture: Picture | None, box: Box) -> None:
        self.picture, self._box = picture, box
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.picture:
            with QPainter(self) as painter:
                sketch = Sketch(painter, self._camera(), self.picture.theme)
                paint_view(sketch, self.picture)

    def wheelEvent(self, event: QWheelEvent) -> None:
        about = event.position().x(), event.position().y()
        self.show_picture(
            self.picture, self._camera().zoomed(1.25 ** (event.angleDelta().y() / 120), about).visible()
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._mouse = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        shift, self._mouse = event.position() - self._mouse, event.position()
        self.show_picture(self.picture, self._camera().panned((shift.x(), shift.y())).visible())

    def _camera(self) -> Camera:
        return framing(self._box, self.width(), self.height())
