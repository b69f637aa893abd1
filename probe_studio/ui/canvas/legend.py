"""The legend under the canvas. Each entry is a switch."""

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from probe_studio.ui.painting.layers import (
    Layer,
    legend_boxes,
    legend_height,
    listed_layers,
    paint_legend,
)
from probe_studio.ui.state.studio import Studio


class Legend(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self._pointed: Layer | None = None
        self.setAccessibleName("Legend")
        self.setAccessibleDescription("Left and Right choose a layer, and Space switches it.")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMouseTracking(True)
        studio.changed_throttled.connect(self.update)
        self._trail = studio.view.trail
        studio.view_changed.connect(self._follow_trail)

    def _follow_trail(self) -> None:
        if self._trail is not self._studio.view.trail:
            self._trail = self._studio.view.trail
            self.update()

    @property
    def _listed(self) -> tuple[Layer, ...]:
        return listed_layers(*self._studio.pictures())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            pointed = self._pointed.key if self._pointed else None
            paint_legend(painter, self.width(), self._studio.pictures(), pointed)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.setFixedHeight(legend_height(self.width()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_at(self._layer_at(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if layer := self._layer_at(event.position()):
            self._studio.switch_layer(layer.key)

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._point_at(self._listed[0])

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._point_at(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        layer = self._pointed if self._pointed in self._listed and self._pointed else self._listed[0]
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            step = 1 if event.key() == Qt.Key.Key_Right else -1
            self._point_at(self._listed[(self._listed.index(layer) + step) % len(self._listed)])
        elif event.key() == Qt.Key.Key_Space:
            self._studio.switch_layer(layer.key)
        else:
            super().keyPressEvent(event)

    def _layer_at(self, point: QPointF) -> Layer | None:
        return next(
            (layer for layer, box in legend_boxes(self._listed, self.width()) if box.contains(point)), None
        )

    def _point_at(self, layer: Layer | None) -> None:
        self._pointed = layer
        self.setToolTip(f"{layer.help}. Click to switch it on or off." if layer else "")
        self.update()
