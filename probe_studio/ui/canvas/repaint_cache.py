"""The canvas's backdrop, which is kept until the terrain or the camera changes, and the grid beneath it."""

from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from probe_studio.ui.controls.kept_pixels import KeptPixels
from probe_studio.ui.painting.camera import Camera
from probe_studio.ui.painting.picture import Picture
from probe_studio.ui.painting.sketch import Sketch
from probe_studio.ui.painting.view import Backdrop, level_key, paint_level, paint_paper, paper_key


class RepaintCache:
    def __init__(self, widget: QWidget) -> None:
        self._paper, self._backdrop = KeptPixels[None](widget), KeptPixels[Backdrop](widget)

    def paint_backdrop(self, painter: QPainter, picture: Picture, camera: Camera) -> Backdrop:
        def paper(onto: QPainter) -> None:
            paint_paper(Sketch(onto, camera, picture.theme), picture)

        def backdrop(onto: QPainter) -> Backdrop:
            self._paper.paint(onto, (camera, paper_key(picture)), paper)
            return paint_level(Sketch(onto, camera, picture.theme), picture)

        return self._backdrop.paint(painter, (camera, paper_key(picture), level_key(picture)), backdrop)
