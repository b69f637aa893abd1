"""From a level's image files to its `Art`. It takes long, so the window has a worker do it."""

import math
import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from PySide6.QtCore import QRect
from PySide6.QtGui import QColor, QImage

from probe_studio.importers.art import Sprite, Texture, art_of
from probe_studio.scene.model import Floats, Scene
from probe_studio.scene.tiles import Grids
from probe_studio.ui.painting.art import FORMAT, Art, Pixels, Stamp
from probe_studio.ui.painting.export import start_headless

_FEW = 3000  # Tiles. No more are quick to draw one by one, at any zoom.
# The picture of the whole has this many pixels for each tile, within the next two limits.
_PIXELS_PER_TILE, _MOST_PIXELS, _LONGEST_SIDE = 256, 8e6, 30_000


def load_art(scene: Scene, scene_path: Path | None) -> tuple[Art | None, Grids]:
    found = art_of(scene, scene_path)
    return art_from(found.sprites), found.grids


def art_from(sprites: Sequence[Sprite]) -> Art | None:
    """An image that is missing or broken is left out."""
    start_headless()  # An SVG image may have text in it.

    @cache
    def image_at(file: Path) -> QImage:
        return QImage(str(file)).convertToFormat(FORMAT) if os.path.isfile(file) else QImage()

    @cache
    def pixels_of(texture: Texture) -> Pixels | None:
        image = image_at(texture.file)
        left, top, width, height = texture.region or (0, 0, image.width(), image.height())
        frame, columns, rows = texture.frame
        (row, column), width, height = divmod(frame, columns), width / columns, height / rows
        left, top = left + column * width, top + row * height
        if not (0 <= left < image.width() and 0 <= top < image.height() and min(width, height) >= 1):
            return None
        size = min(width, image.width()), min(height, image.height())
        pixels = _pixels_in(image.copy(QRect(*map(round, (left, top, *size)))))
        if texture.transparent:
            pixels[pixels == QColor(f"#{texture.transparent}").rgba()] = 0
        return pixels

    placed = []
    for texture, axes, places, pivot, opacity in sprites:
        if (pixels := pixels_of(texture)) is not None:
            corners = places - np.multiply(pivot, pixels.shape[::-1]) @ axes
            placed.append((Stamp(pixels, tuple(axes.ravel().tolist()), opacity), corners))
    art = _stamped(placed) if placed else None
    return replace(art, whole=_as_one_image(art)) if art and len(art.boxes) > _FEW else art


def _stamped(placed: list[tuple[Stamp, Floats]]) -> Art:
    """Each stamp comes with the places of its top left, in metres."""
    corners, boxes = [], []
    for stamp, places in placed:
        axes = np.reshape(stamp.axes, (2, 2))
        sides = axes * np.array(stamp.pixels.shape)[::-1, None]
        corners.append(places @ np.linalg.inv(axes))
        boxes.append(np.hstack([places + sides.clip(max=0).sum(0), places + sides.clip(min=0).sum(0)]))
    stamp_of = np.repeat(np.arange(len(placed)), list(map(len, boxes)))
    # A search goes down each column, which is far quicker if that lies in one piece.
    return Art(
        [each for each, _ in placed], stamp_of, np.vstack(corners), np.asfortranarray(np.vstack(boxes))
    )


def _as_one_image(art: Art) -> Art | None:
    (left, bottom), (right, top) = art.boxes[:, :2].min(axis=0), art.boxes[:, 2:].max(axis=0)
    width, height = right - left, top - bottom
    pixels = min(_PIXELS_PER_TILE * len(art.boxes), _MOST_PIXELS)
    scale = float(min(math.sqrt(pixels / width / height), _LONGEST_SIDE / max(width, height)))
    x, y = math.floor(left * scale), math.floor(-top * scale)
    if not (image := art.drawn(scale, x, y, int(width * scale) + 2, int(height * scale) + 2)):
        return None
    return _stamped([(Stamp(_pixels_in(image), (1 / scale, 0, 0, -1 / scale)), np.array([(x, -y)]) / scale)])


def _pixels_in(image: QImage) -> Pixels:
    return np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), image.width()).copy()
