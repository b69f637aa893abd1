"""An imported level's own pictures, dimly, behind its colliders."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage, QPainter, QTransform

from probe_studio.editing.picking import boxes_meeting
from probe_studio.scene.model import Floats, Ints
from probe_studio.scene.vector import Vec2
from probe_studio.ui.painting.camera import Camera

Pixels = NDArray[np.uint32]

FORMAT = QImage.Format.Format_ARGB32_Premultiplied
_OPACITY = 0.3
_CHUNK = 256  # Pixels of the screen, each way.
_MOST_CHUNKS = 320  # These cover a 4K screen twice.
_MOST_ENLARGED = 2.0  # Times, for the picture of the whole.
_LARGEST_TEXEL = 1024  # Pixels of the screen. Any larger is only a wash of colour.


class Stamp(NamedTuple):
    pixels: Pixels
    axes: tuple[float, ...]  # The metres of a step to the right in the image, and those of one down.
    opacity: float = 1.0


@dataclass(frozen=True, eq=False)
class Art:
    """Each array has a row for each place where a stamp goes, from back to front."""

    stamps: list[Stamp]
    stamp_of: Ints
    corners: Floats  # The top left of the image, along the stamp's own axes.
    boxes: Floats
    whole: "Art | None" = None  # All of a large level as one image, which is quicker from afar.
    # A chunk is a square of the art at one zoom, so that a pan draws only those that come into view.
    _chunks: dict[tuple[float, int, int], QImage | None] = field(default_factory=dict)

    def chunk(self, scale: float, column: int, row: int) -> QImage | None:
        """None if it is empty."""
        key, chunks = (scale, column, row), self._chunks
        if key in chunks:
            chunks[key] = chunks.pop(key)  # The one that was used longest ago comes first.
            return chunks[key]
        if len(chunks) >= _MOST_CHUNKS:
            del chunks[next(iter(chunks))]
        is_far = self.whole and self.whole.stamps[0].axes[0] * scale <= _MOST_ENLARGED
        source = self.whole if self.whole and is_far else self
        return chunks.setdefault(key, source.drawn(scale, column * _CHUNK, row * _CHUNK, _CHUNK, _CHUNK))

    def drawn(self, scale: float, left: int, top: int, width: int, height: int) -> QImage | None:
        """A part of the plane that has `scale` pixels to the metre, and y down. None if it is empty."""
        low, high = Vec2(left, -top - height) * (1 / scale), Vec2(left + width, -top) * (1 / scale)
        if not len(rows := boxes_meeting(self.boxes, low, high)):
            return None
        image, last, source = QImage(width, height, FORMAT), -1, None
        image.fill(Qt.GlobalColor.transparent)
        with QPainter(image) as painter:
            for index, (x, y) in zip(self.stamp_of[rows].tolist(), self.corners[rows].tolist(), strict=True):
                if index != last:
                    last, (pixels, axes, opacity) = index, self.stamps[index]
                    xx, xy, yx, yy = (each * scale for each in axes)
                    texel = math.hypot(xx, xy)
                    source = _image_of(pixels) if texel < _LARGEST_TEXEL else None
                    painter.setTransform(QTransform(xx, -xy, yx, -yy, -left, -top))
                    painter.setOpacity(opacity)
                    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, texel < 1)
                if source:
                    painter.drawImage(QPointF(x, y), source)
        return image


def paint_art(painter: QPainter, camera: Camera, art: Art) -> None:
    density = painter.device().devicePixelRatioF()
    scale, (low, high) = camera.scale * density, camera.visible()
    left, top = round(low.x * scale), round(-high.y * scale)
    painter.save()
    painter.scale(1 / density, 1 / density)
    painter.setOpacity(_OPACITY)
    for row in range(top // _CHUNK, (top + int(camera.height * density)) // _CHUNK + 1):
        for column in range(left // _CHUNK, (left + int(camera.width * density)) // _CHUNK + 1):
            if chunk := art.chunk(scale, column, row):
                painter.drawImage(column * _CHUNK - left, row * _CHUNK - top, chunk)
    painter.restore()


def _image_of(pixels: Pixels) -> QImage:
    """It shares the array's memory."""
    height, width = pixels.shape
    return QImage(pixels.data, width, height, 4 * width, FORMAT)
