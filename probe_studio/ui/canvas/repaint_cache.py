"""The canvas's backdrop, which is kept until the terrain or the camera changes, and the grid beneath it."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtWidgets import QWidget

from probe_studio.ui.painting.camera import Camera
from probe_studio.ui.painting.picture import Picture
from probe_studio.ui.painting.sketch import Sketch
from probe_studio.ui.painting.view import Backdrop, level_key, paint_level, paint_paper, paper_key

T = TypeVar("T")


class RepaintCache:
    def __init__(self, widget: QWidget) -> None:
        self._paper, self._backdrop = _KeptPixels[None](widget), _KeptPixels[Backdrop](widget)

    def paint_backdrop(self, painter: QPainter, picture: Picture, camera: Camera) -> Backdrop:
        def paper(onto: QPainter) -> None:
            paint_paper(Sketch(onto, camera, picture.theme), picture)

        def backdrop(onto: QPainter) -> Backdrop:
            self._paper.paint(onto, (camera, paper_key(picture)), paper)
            return paint_level(Sketch(onto, camera, picture.theme), picture)

        return self._backdrop.paint(painter, (camera, paper_key(picture), level_key(picture)), backdrop)


class _KeptPixels(Generic[T]):
    """What a function painted over the whole widget and what it returned, for as long as the key holds."""

    def __init__(self, widget: QWidget) -> None:
        self._widget, self._pixmap = widget, QPixmap()
        self._kept: tuple[object, T] | None = None

    def paint(self, painter: QPainter, key: object, paint_afresh: Callable[[QPainter], T]) -> T:
        density = self._widget.devicePixelRatioF()
        size = self._widget.size() * density
        if self._kept is None or self._kept[0] != (key, size):
            if self._pixmap.size() != size:
                self._pixmap = QPixmap(size)
            self._pixmap.setDevicePixelRatio(density)
            with QPainter(self._pixmap) as onto:
                self._kept = (key, size), paint_afresh(onto)
        painter.drawPixmap(0, 0, self._pixmap)
        return self._kept[1]
