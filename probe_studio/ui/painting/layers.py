"""The parts of the picture that can be switched off, and the legend that names them."""

from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter

from probe_studio.scene.vector import ORIGIN, Vec2
from probe_studio.ui.painting.camera import Camera
from probe_studio.ui.painting.sketch import Marker, Sketch
from probe_studio.ui.theme import Theme, picture_font

ROW_HEIGHT = 20
_PADDING = 4
_SWATCH = 22


class Layer(NamedTuple):
    key: str
    title: str
    help: str
    colour: str
    marker: Marker | None = None
    dashed: bool = False


LAYERS = (
    Layer("angles", "Standable", "The angle of each face that can be stood on", "standable"),
    Layer("hatching", "Wall", "The hatching and angle of each face that is over its stand angle", "wall"),
    Layer("sweep", "Cast", "The swept sphere: yellow where it starts, red where it stops", "stop", "ring"),
    Layer("contact", "Contact", "Where the cast touches, and the cast's own normal", "cast", "dot"),
    Layer(
        "near",
        "nearHit",
        "The ray on the body's side of the contact, and its face's true normal",
        "near",
        "triangle",
    ),
    Layer(
        "far", "farHit", "The ray on the far side of the contact, and its face's true normal", "far", "square"
    ),
    Layer("wall", "Down the wall", "The ray down a wall, and the ground that it finds", "under", "diamond"),
    Layer(
        "simulated",
        "Simulated",
        "The simulated contact, with its sine and cosine triangle",
        "simulated",
        "dot",
    ),
    Layer("ghost", "Clamped", "A ghost of the capsule, moved by the distance found", "ghost", dashed=True),
    Layer("reach", "Reach", "How far below the soles ground counts as support", "dim"),
    Layer("faults", "Faults", "What is certainly wrong, with its size", "fault", "cross"),
)


def legend_boxes(width: float) -> list[tuple[Layer, QRectF]]:
    boxes: list[tuple[Layer, QRectF]] = []
    metrics, x, y = QFontMetricsF(picture_font()), 2.0 * _PADDING, float(_PADDING)
    for layer in LAYERS:
        size = _SWATCH + metrics.horizontalAdvance(layer.title) + 10
        if x + size > width and boxes:
            x, y = 2.0 * _PADDING, y + ROW_HEIGHT
        boxes.append((layer, QRectF(x, y, size, ROW_HEIGHT)))
        x += size
    return boxes


def legend_height(width: float) -> int:
    return round(legend_boxes(width)[-1][1].bottom()) + _PADDING


def paint_legend(
    painter: QPainter, width: float, theme: Theme, hidden_layers: frozenset[str], hovered: str | None = None
) -> None:
    height = legend_height(width)
    painter.fillRect(QRectF(0, 0, width, height), theme.colour("panel"))
    sketch = Sketch(painter, Camera(ORIGIN, 1.0, width, height), theme)
    for layer, box in legend_boxes(width):
        sketch.opacity = 1.0
        if layer.key == hovered:
            sketch.brush("hover")
            painter.drawRoundedRect(box, 4, 4)
        sketch.opacity = 0.35 if layer.key in hidden_layers else 1.0
        _swatch(sketch, layer, sketch.camera.world_from_screen((box.left() + _SWATCH / 2, box.center().y())))
        font = QFont(picture_font())
        font.setStrikeOut(layer.key in hidden_layers)
        painter.setFont(font)
        painter.setPen(theme.colour("disabled" if layer.key in hidden_layers else "dim"))
        painter.drawText(box.adjusted(_SWATCH + 1, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, layer.title)


def _swatch(sketch: Sketch, layer: Layer, at: Vec2) -> None:
    if layer.marker:
        sketch.marker(at + (3, 0), layer.marker, layer.colour, 4.2)
        return
    sketch.pen(layer.colour, 2, dashed=layer.dashed)
    sketch.line(at - (7, 0), at + (7, 0))
    sketch.pen(layer.colour, 1)
    for x in (-4, 1, 6) if layer.key == "hatching" else ():
        sketch.line(at + (x, 0), at + (x - 3, -5))
