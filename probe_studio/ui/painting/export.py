"""Pictures outside the window: PNG, SVG and the clipboard. Views side by side share one camera."""

import os
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QBuffer, QRect, QRectF, QSize
from PySide6.QtGui import QGuiApplication, QImage, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from probe_studio.common.errors import UserError
from probe_studio.common.files import one_line, save_file
from probe_studio.ui.painting.camera import Box, Camera, framing
from probe_studio.ui.painting.layers import legend_height, paint_legend
from probe_studio.ui.painting.picture import Picture
from probe_studio.ui.painting.sketch import Sketch
from probe_studio.ui.painting.view import CAPTION_HEIGHT, paint_caption, paint_view


def start_headless() -> None:
    """Text cannot be drawn without an application object."""
    if QGuiApplication.instance() is None:
        os.environ["QT_QPA_PLATFORM"] = "offscreen" if os.name != "nt" else "windows"
        QApplication(["probe-studio"])


def camera_for(box: Box, width: int, height: int) -> Camera:
    """The camera of a picture that has this size with its caption and legend."""
    return framing(box, width, height - CAPTION_HEIGHT - legend_height(width))


def image_of(pictures: Sequence[Picture], camera: Camera, density: float = 1.0) -> QImage:
    image = QImage(_size(pictures, camera) * density, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(density)
    with QPainter(image) as painter:
        _paint(painter, pictures, camera)
    return image


def png_of(pictures: Sequence[Picture], camera: Camera, density: float = 1.0) -> bytes:
    buffer = QBuffer()
    image_of(pictures, camera, density).save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def svg_of(pictures: Sequence[Picture], camera: Camera) -> bytes:
    buffer, size = QBuffer(), _size(pictures, camera)
    generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # The older profile cannot clip the loupe.
    generator.setOutputDevice(buffer)
    generator.setResolution(96)
    generator.setSize(size)
    generator.setViewBox(QRect(0, 0, size.width(), size.height()))
    generator.setTitle(one_line(pictures[0].scene.name) or "Scene")
    generator.setDescription("Drawn by Probe Studio")
    with QPainter(generator) as painter:
        _paint(painter, pictures, camera)
    return bytes(buffer.data().data())


def save_picture(pictures: Sequence[Picture], camera: Camera, path: Path, density: float = 1.0) -> None:
    kind = path.suffix.lower()
    if kind not in (".png", ".svg"):
        raise UserError(f"{path}: a picture's name must end in .png or .svg")
    save_file(path, svg_of(pictures, camera) if kind == ".svg" else png_of(pictures, camera, density))


def _size(pictures: Sequence[Picture], camera: Camera) -> QSize:
    width = round(camera.width) * len(pictures)
    return QSize(width, round(camera.height) + CAPTION_HEIGHT + legend_height(width))


def _paint(painter: QPainter, pictures: Sequence[Picture], camera: Camera) -> None:
    for place, picture in enumerate(pictures):
        painter.save()
        painter.translate(place * camera.width, 0)
        paint_caption(painter, picture, camera.width)
        painter.translate(0, CAPTION_HEIGHT)
        painter.setClipRect(QRectF(0, 0, camera.width, camera.height))
        sketch = Sketch(painter, camera, picture.theme)
        paint_view(sketch, picture)
        if place:
            painter.fillRect(QRectF(0, 0, 2, camera.height), picture.theme.colour("border"))
        painter.restore()
    painter.translate(0, CAPTION_HEIGHT + camera.height)
    paint_legend(painter, camera.width * len(pictures), pictures)
