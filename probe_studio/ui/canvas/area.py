"""The middle of the window: the note, one canvas or two side by side, and the legend."""

from collections.abc import Callable

from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from probe_studio.ui.canvas.banner import Banner
from probe_studio.ui.canvas.canvas import Canvas
from probe_studio.ui.canvas.legend import Legend
from probe_studio.ui.canvas.notice import Notice
from probe_studio.ui.controls.widgets import column, holding, row
from probe_studio.ui.painting.view import CAPTION_HEIGHT, paint_caption
from probe_studio.ui.state.studio import Studio


class CanvasArea(QWidget):
    def __init__(self, studio: Studio, go_to_lesson: Callable[[int], None]) -> None:
        super().__init__()
        self._studio = studio
        self.banner, self.legend = Banner(studio, go_to_lesson), Legend(studio)
        self.canvas, self.second_canvas = Canvas(studio), Canvas(studio, second=True)
        self._caption = _Caption(studio, second=False)
        self._second = holding(column(_Caption(studio, second=True), self.second_canvas))
        views = row(spacing=2)
        views.addWidget(holding(column(self._caption, self.canvas)), 1)
        views.addWidget(self._second, 1)
        host, layout = holding(views), column(self.banner)
        layout.addWidget(host, 1)
        layout.addWidget(self.legend)
        self.setLayout(layout)
        self.notice = Notice(host)
        studio.message.connect(self.notice.tell)
        studio.view_changed.connect(self.notice.place)
        studio.changed_throttled.connect(self._refresh)

    def _refresh(self) -> None:
        for widget in (self._caption, self._second):
            widget.setVisible(self._studio.second_probe is not None)


class _Caption(QWidget):
    def __init__(self, studio: Studio, *, second: bool) -> None:
        super().__init__()
        self._studio, self._second = studio, second
        self.setFixedHeight(CAPTION_HEIGHT)
        studio.changed.connect(self.update)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_caption(painter, self._studio.picture(second=self._second), self.width())
