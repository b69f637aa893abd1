"""The widget beneath the plot and the timeline: it keeps their frame, and follows the mouse."""

from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from probe_studio.ui.painting import lanes
from probe_studio.ui.state.studio import Studio
from probe_studio.ui.theme import picture_font

_LEAST_HEIGHT = 110


class LaneChart(QWidget):
    def __init__(self, studio: Studio, name: str, hint: str) -> None:
        super().__init__()
        self.studio = studio
        self.pointer: float | None = None  # The mouse's x, while it is over the lanes.
        self.setAccessibleName(name)
        self.setStatusTip(hint)  # A tooltip would cover the readout.
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(_LEAST_HEIGHT)

    @property
    def area(self) -> QRectF:
        return QRectF(lanes.GUTTER, 0, max(self.width() - lanes.GUTTER, 1), self.height() - lanes.AXIS_HEIGHT)

    def paint(self, painter: QPainter) -> None:
        raise NotImplementedError

    def drag(self, event: QMouseEvent) -> None:
        raise NotImplementedError

    def prepare(self, painter: QPainter) -> None:
        painter.fillRect(self.rect(), self.studio.theme.colour("canvas"))
        painter.setFont(picture_font(lanes.FONT_SIZE))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.prepare(painter)
            self.paint(painter)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        x = event.position().x()
        self.pointer = x if lanes.GUTTER <= x < self.width() else None
        if event.buttons():
            self.drag(event)
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer = None
        self.update()
