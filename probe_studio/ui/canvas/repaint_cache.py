"""The canvas's backdrop, which is kept until the terrain or the camera changes."""

from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtWidgets import QWidget

from probe_studio.ui.painting.camera import Camera
from probe_studio.ui.painting.picture import Picture
from probe_studio.ui.painting.sketch import Sketch
from probe_studio.ui.painting.view import Backdrop, backdrop_key, paint_backdrop


class RepaintCache:
    def __init__(self, widget: QWidget) -> None:
        self._widget, self._pixmap = widget, QPixmap()
        self._kept: tuple[object, Backdrop] | None = None

    def backdrop(self, picture: Picture, camera: Camera) -> tuple[QPixmap, Backdrop]:
        density = self._widget.devicePixelRatioF()
        size = self._widget.size() * density
        key = camera, size, backdrop_key(picture)
        if self._kept is None or self._kept[0] != key:
            if self._pixmap.size() != size:
                self._pixmap = QPixmap(size)
            self._pixmap.setDevicePixelRatio(density)
            with QPainter(self._pixmap) as painter:
                self._kept = key, paint_backdrop(Sketch(painter, camera, picture.theme), picture)
        return self._pixmap, self._kept[1]
