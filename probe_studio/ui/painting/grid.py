"""The grid, its coordinates and the scale bar."""

import math
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFontMetricsF, QStaticText

from probe_studio.editing.snapping import grid_steps
from probe_studio.scene.units import Units, trimmed
from probe_studio.ui.painting.camera import Camera
from probe_studio.ui.painting.labels import laid_out, write
from probe_studio.ui.painting.occupancy import Occupancy
from probe_studio.ui.painting.sketch import Sketch
from probe_studio.ui.theme import picture_font

_LONGEST_BAR, _BETWEEN_NUMBERS = 110, 24  # Pixels.
_SMALL = 10  # Pixels of text.


def paint_grid(sketch: Sketch, units: Units) -> None:
    camera, painter = sketch.camera, sketch.painter
    step, cells = grid_steps(camera.pixel, units)
    low, high = camera.visible()
    columns, rows = (range(math.ceil(low[a] / step), math.floor(high[a] / step) + 1) for a in (0, 1))
    width, height = math.ceil(camera.width), math.ceil(camera.height)
    # Filling thin rectangles is several times quicker than stroking lines.
    for name, every in (("grid_minor", 1), ("grid_major", cells), ("axis", 2**62)):
        colour = sketch.theme.colour(name)
        for column in columns[-columns.start % every :: every]:
            painter.fillRect(round((column * step - low.x) * camera.scale), 0, 1, height, colour)
        for row in rows[-rows.start % every :: every]:
            painter.fillRect(0, round((high.y - row * step) * camera.scale), width, 1, colour)


def paint_coordinates(sketch: Sketch, units: Units) -> list[QRectF]:
    """Returns the room that the numbers take."""
    sketch.painter.setFont(picture_font(_SMALL))
    sketch.painter.setPen(sketch.theme.colour("dim"))
    numbers = _coordinates(sketch.camera, units)
    for box, text in numbers:
        sketch.painter.drawStaticText(box.topLeft(), text)
    return [box for box, _ in numbers]


@lru_cache(2)
def _coordinates(camera: Camera, units: Units) -> list[tuple[QRectF, QStaticText]]:
    """Along the bottom and the left edge, at the major grid lines."""
    step = math.prod(grid_steps(camera.pixel, units))
    (low, high), metrics, numbers = camera.visible(), QFontMetricsF(picture_font(_SMALL)), []
    columns = range(math.ceil(low.x / step), math.floor(high.x / step) + 1)
    texts = {index: trimmed(index * step * units.pixels_per_metre, 7) for index in columns}
    widest = max(map(metrics.horizontalAdvance, texts.values()), default=0.0)
    # Counting from 0 keeps the same lines numbered while the view pans.
    every = math.ceil((widest + _BETWEEN_NUMBERS) / (step * camera.scale))
    for index, text in texts.items():
        if (
            index % every == 0
            and 30 <= (x := (index * step - low.x) * camera.scale + 3) < camera.width - widest
        ):
            numbers.append((x, camera.height - 4, text))
    for index in range(math.ceil(low.y / step), math.floor(high.y / step) + 1):
        if 14 < (y := (high.y - index * step) * camera.scale) < camera.height - 40:
            numbers.append((4, y - 3, trimmed(index * step * units.y_scale, 7)))
    return [
        (
            QRectF(x, y - metrics.ascent(), metrics.horizontalAdvance(text), metrics.height()),
            laid_out(text, _SMALL),
        )
        for x, y, text in numbers
    ]


def paint_scale_bar(
    sketch: Sketch, units: Units, terrain: Occupancy, margin: float, longest: float = _LONGEST_BAR
) -> QRectF:
    """The bar goes in the corner with least terrain. Returns the room that it takes."""
    camera = sketch.camera
    most = longest * sketch.camera.pixel * units.pixels_per_metre
    decade = 10.0 ** math.floor(math.log10(most))
    length = next(size * decade for size in (5, 2, 1) if size * decade <= most * 1.000001)
    pixels = length / units.pixels_per_metre * camera.scale
    wide = max(pixels, 52)
    corners = [
        (x, y) for y in (camera.height - margin * 0.7, 40) for x in (margin, camera.width - margin / 2 - wide)
    ]
    boxes = np.array([(x, y - 20, x + wide, y + 2) for x, y in corners])
    left, bottom = corners[int(terrain.within(boxes).argmin())]
    right, box = left + pixels, QRectF(left, bottom - 18, wide, 20)
    sketch.pen("dim", 1.2)
    sketch.screen_lines(
        np.array([[left, bottom, right, bottom], *([x, bottom, x, bottom - 4] for x in (left, right))])
    )
    write(sketch.painter, QPointF(left + 4, bottom - 18), _round_length(length, units), _SMALL)
    return box


def _round_length(length: float, units: Units) -> str:
    sizes = ((1e3, "km"), (1.0, "m"), (1e-2, "cm"), (0.0, "mm")) if units.symbol == "m" else ((0.0, "px"),)
    size, name = next(each for each in sizes if length >= each[0] * 0.999)
    return f"{trimmed(length / (size or (1e-3 if name == 'mm' else 1.0)), 8)} {name}"
