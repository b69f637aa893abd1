"""A widget's pixels, which are painted again only when what they show has changed."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtWidgets import QWidget

T = TypeVar("T")


class KeptPixels(Generic[T]):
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
