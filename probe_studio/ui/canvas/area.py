"""The middle of the window: one canvas or two, the legend, and the note that `layout` puts above them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from probe_studio.ui.canvas.banner import Banner
from probe_studio.ui.canvas.canvas import Canvas
from probe_studio.ui.canvas.legend import Legend
from probe_studio.ui.canvas.notice import Notice
from probe_studio.ui.controls.widgets import Picker, column, holding, row
from probe_studio.ui.jobs.files import Files
from probe_studio.ui.painting.view import CAPTION_HEIGHT, paint_caption
from probe_studio.ui.state.studio import Studio

_CHARACTER = "character/"  # This prefix marks a controller's key among the probes'.


class CanvasArea(QWidget):
    def __init__(self, studio: Studio, files: Files) -> None:
        super().__init__()
        self._studio = studio
        self.banner, self.legend = Banner(studio, files), Legend(studio)
        self.canvas, self.second_canvas = Canvas(studio), Canvas(studio, second=True)
        self.pickers = (
            Picker("First probe", studio.choose_probe),
            Picker("Second probe", self._choose_second),
        )
        self._caption, second_caption = (
            holding(row(picker, _Caption(studio, second=bool(place)), margins=(6, 0), spacing=0))
            for place, picker in enumerate(self.pickers)
        )
        for caption in (self._caption, second_caption):
            caption.setObjectName("panel")
            caption.setFixedHeight(CAPTION_HEIGHT)
        self._second = holding(column(second_caption, self.second_canvas))
        views = row(spacing=2)
        views.addWidget(holding(column(self._caption, self.canvas)), 1)
        views.addWidget(self._second, 1)
        host, layout = holding(views), column()
        layout.addWidget(host, 1)
        layout.addWidget(self.legend)
        self.add_beneath_canvas: Callable[[QWidget], None] = partial(layout.insertWidget, 1)
        self.setLayout(layout)
        self.notice = Notice(host)
        studio.message.connect(self.notice.show_message)
        studio.view_changed.connect(self.notice.place)
        studio.changed_throttled.connect(self._refresh)

    def _refresh(self) -> None:
        for widget in (self._caption, self._second):
            widget.setVisible(self._studio.second_probe is not None)
        studio, probes = self._studio, self._studio.offered_probes
        self.pickers[0].show_choices(probes, studio.probe.name)
        if studio.second_probe:
            characters = {
                _CHARACTER + name: each._replace(title=f"Moves as: {each.title}")
                for name, each in studio.models.items()
                if studio.offers_characters
            }
            other = studio.second_controller
            chosen = _CHARACTER + other.name if other else studio.second_probe.name
            self.pickers[1].show_choices({**probes, **characters}, chosen)

    def _choose_second(self, key: str) -> None:
        if key.startswith(_CHARACTER):
            self._studio.choose_second_controller(key.removeprefix(_CHARACTER))
        else:
            self._studio.choose_second_probe(key)


class _Caption(QWidget):
    def __init__(self, studio: Studio, *, second: bool) -> None:
        super().__init__()
        self._studio, self._second = studio, second
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        studio.changed.connect(self.update)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_caption(painter, self._studio.picture(second=self._second), self.width(), named=False)
