"""The parts of the picture that can be switched off, and the legend that names them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter

from probe_studio.scene.vector import ORIGIN, Vec2
from probe_studio.tracing.steps import StepGroup
from probe_studio.ui.painting.camera import Camera
from probe_studio.ui.painting.picture import Picture
from probe_studio.ui.painting.sketch import Marker, Sketch, arc_points
from probe_studio.ui.theme import picture_font

ROW_HEIGHT = 20
_PADDING = 4
_SWATCH = 21
_METHOD_LAYERS = "near", "far", "wall", "simulated"  # No simpler probe draws these layers.
_OCCASIONAL = "one-way", "events", "walked", "art"  # These are listed only when there are some to see.


class Layer(NamedTuple):
    key: str
    title: str
    help: str
    colour: str
    marker: Marker | None = None
    dashed: bool = False


TERRAIN_LAYERS = (
    Layer("angles", "Ground", "A face that can be stood on, and its angle", "standable"),
    Layer("hatching", "Wall", "A face that is too steep to stand on, and its angle", "wall"),
)
LAYERS = (
    *TERRAIN_LAYERS,
    Layer(
        "cast",
        "Cast",
        "The cast: what it sweeps, and where it stops, with its own normal",
        "cast",
        "ring",
    ),
    Layer(
        "near",
        "nearHit",
        "The ray just to the body's side of the contact, drawn further aside to be seen",
        "near",
        "dot",
    ),
    Layer(
        "far",
        "farHit",
        "The ray just beyond the contact, drawn further aside to be seen",
        "far",
        "square",
    ),
    Layer(
        "filter",
        "Angle filter",
        "The fan of normals that count as ground. Drag its corner to change it",
        "filter",
    ),
    Layer(
        "wall",
        "Ray down the wall",
        "The ray that follows a wall to the ground at its foot",
        "under",
        "diamond",
    ),
    Layer(
        "simulated",
        "Simulated",
        "Where a sphere would touch a slope, and the ray through that spot",
        "simulated",
        "dot",
    ),
    Layer(
        "steady", "Steady zone", "The original code trusts a contact only this near the body's axis", "steady"
    ),
    Layer(
        "skin", "Skin", "The gap that the probe keeps between the feet and the ground", "steady", dashed=True
    ),
    Layer("ghost", "Would rest", "A ghost of the body, moved by the distance found", "ghost", dashed=True),
    Layer("reach", "Reach", "How far below the feet ground still counts as being stood on", "dim"),
    Layer("faults", "Fault", "Where the probe's answer differs from the truth", "fault", "cross"),
    Layer("one-way", "One-way", "A dashed face holds the body from above only", "standable", dashed=True),
    Layer(
        "events",
        "Event",
        "Where something went wrong in the run. The timeline lists each",
        "fault",
        "triangle",
    ),
    Layer("walked", "Walked", "The ground that the audit walked, and the platforms that it rode", "accent"),
    Layer("art", "Art", "The level's own tiles and sprites", "dim", "square"),
)


def listed_layers(*pictures: Picture) -> tuple[Layer, ...]:
    """The layers that these pictures' probes can have and, in a lesson, that the lesson needs."""
    runs = [each.inspection.run for each in pictures if each.inspection]
    has_skin = any(run.skin > 0 for run in runs)
    has_method = any(run.probe.ideas or run.probe.is_users for run in runs)
    needed = pictures[0].lesson_layers
    present = {
        # An engine's own check has stages of its own, and no fan.
        "filter": not runs or not all(run.steps and isinstance(run.steps[0], StepGroup) for run in runs),
        "one-way": bool(pictures[0].geometry.one_way.any()),
        "events": any(each.paths and each.paths.events for each in pictures),
        "walked": pictures[0].trail is not None,
        "art": pictures[0].art is not None,
    }
    if sum(present[key] for key in _OCCASIONAL) > (0 if has_skin else 2 if has_method else 4):
        # The legend has no room for all, and these two are the faintest.
        present |= {"ghost": False, "reach": False}
    return tuple(
        layer
        for layer in LAYERS
        if present.get(layer.key, True)
        and (has_skin or layer.colour != "steady")
        and (has_method or layer.key not in _METHOD_LAYERS)
        and (needed is None or layer.key in (*needed, "faults", *_OCCASIONAL) or layer in TERRAIN_LAYERS)
    )


def legend_boxes(layers: Sequence[Layer], width: float) -> list[tuple[Layer, QRectF]]:
    boxes: list[tuple[Layer, QRectF]] = []
    metrics, x, y = QFontMetricsF(picture_font()), float(_PADDING), float(_PADDING)
    for layer in layers:
        size = _SWATCH + metrics.horizontalAdvance(layer.title) + 3
        if x + size > width and boxes:
            x, y = _PADDING, y + ROW_HEIGHT
        boxes.append((layer, QRectF(x, y, size, ROW_HEIGHT)))
        x += size
    return boxes


def legend_height(width: float) -> int:
    """The legend has room for the longest list, so that the canvas keeps its size whichever is shown."""
    longest = [layer for layer in LAYERS if layer.key not in _OCCASIONAL]
    return round(legend_boxes(longest, width)[-1][1].bottom()) + _PADDING


def paint_legend(
    painter: QPainter, width: float, pictures: Sequence[Picture], hovered: str | None = None
) -> None:
    theme, hidden_layers = pictures[0].theme, pictures[0].hidden_layers
    height = legend_height(width)
    painter.fillRect(QRectF(0, 0, width, height), theme.colour("panel"))
    sketch = Sketch(painter, Camera(ORIGIN, 1.0, width, height), theme)
    for layer, box in legend_boxes(listed_layers(*pictures), width):
        sketch.opacity = 1.0
        if layer.key == hovered:
            sketch.brush("hover")
            painter.drawRoundedRect(box, 4, 4)
        sketch.opacity = 0.35 if layer.key in hidden_layers else 1.0
        _swatch(sketch, layer, sketch.camera.world_from_screen((box.left() + _SWATCH / 2, box.center().y())))
        font = QFont(picture_font())
        font.setStrikeOut(layer.key in hidden_layers)
        painter.setFont(font)
        painter.setPen(theme.colour("dim" if layer.key in hidden_layers else layer.colour))
        painter.drawText(box.adjusted(_SWATCH + 1, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, layer.title)


def _swatch(sketch: Sketch, layer: Layer, at: Vec2) -> None:
    if layer.marker:
        sketch.marker(at + (3, 0), layer.marker, layer.colour, 4.2)
        return
    if layer.key == "filter":
        sketch.pen(layer.colour, 1.3)
        sketch.polyline(np.vstack([[hub := at + (7, -5)], arc_points(hub, 11, 90, 170), [hub]]))
        return
    sketch.pen(layer.colour, 2, dashed=layer.dashed)
    sketch.line(at - (7, 0), at + (7, 0))
    sketch.pen(layer.colour, 1)
    for x in (-4, 1, 6) if layer.key == "hatching" else ():
        sketch.line(at + (x, 0), at + (x - 3, -5))
