"""A magnified inset that follows the contact, or the chosen step."""

import math

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from probe_studio.scene.model import Floats
from probe_studio.scene.vector import Vec2
from probe_studio.tracing.narration import describe_step
from probe_studio.tracing.steps import Cast
from probe_studio.ui.painting.body import paint_capsule
from probe_studio.ui.painting.camera import MAX_SCALE, Camera
from probe_studio.ui.painting.grid import paint_scale_bar
from probe_studio.ui.painting.labels import paint_labels, place_labels, write
from probe_studio.ui.painting.picture import Picture
from probe_studio.ui.painting.sketch import Sketch
from probe_studio.ui.painting.terrain import paint_terrain
from probe_studio.ui.painting.trace import paint_sweeps, paint_trace

_WIDTH, _HEIGHT, _MARGIN = 240, 180, 12
_RAYS_APART = 110  # Pixels between the near and far rays, at most.
_HIT_FROM_CENTRE = 60  # Pixels, at most.
_A_SLIVER = 1500  # Square pixels.
_PLAIN_ZOOM = 5  # With no such rays to show.
_ON_THE_SAME_FACE = 8  # Ray spacings. A hit further away than this is not worth zooming out for.


def loupe_camera(picture: Picture, camera: Camera) -> Camera | None:
    if not picture.inspection or not picture.shows("loupe"):
        return None
    run = picture.inspection.run
    contacts = [hit.point for cast in run.casts if cast.shape.radius for hit in cast.hits]
    contact = (
        run.hits["primary"].point if run.hits["primary"] else contacts[0] if contacts else run.ground.point
    )
    told = [
        describe_step(step, picture.scene.units).at
        for step, _ in picture.steps[-1:]
        if picture.step is not None
    ]
    focus = next((at for at in (*told, contact) if at), None)
    width, height = _size(camera)
    if focus is None or min(width, height) < 90:
        return None
    rays = [cast for cast in run.casts if cast.role in ("near", "far")]
    pairs = [
        pair for pair in zip(rays[::2], rays[1::2], strict=False) if pair[0].origin.x != pair[1].origin.x
    ]
    scale = next(filter(None, (_scale_for(*pair, focus) for pair in pairs)), camera.scale * _PLAIN_ZOOM)
    return Camera(
        focus, min(max(scale, camera.scale * 2) * picture.loupe_zoom, MAX_SCALE * 10), width, height
    )


def _scale_for(near: Cast, far: Cast, focus: Vec2) -> float | None:
    apart = abs(near.origin.x - far.origin.x)
    if abs(focus.x - near.origin.x) > 3 * apart:
        return None
    away = [(hit.point - focus).length for hit in (*near.hits, *far.hits)]
    spread = max([each for each in away if each < _ON_THE_SAME_FACE * apart], default=0.0)
    scale = min(_RAYS_APART / apart, _HIT_FROM_CENTRE / max(spread, 1e-12))
    return math.pow(
        2, math.floor(math.log2(scale) * 2) / 2
    )  # In steps, so that it holds still during a drag.


def _corners(camera: Camera) -> list[QRectF]:
    width, height = _size(camera)
    right, bottom = camera.width - width - _MARGIN, camera.height - height - _MARGIN - 8
    corners = (
        (right, bottom),
        (right, _MARGIN),
        (_MARGIN + 22, _MARGIN),
        (_MARGIN + 22, bottom - 30),
    )
    return [QRectF(round(x), round(y), width, height) for x, y in corners]


def _size(camera: Camera) -> tuple[float, float]:
    return min(_WIDTH, camera.width * 0.36), min(_HEIGHT, camera.height * 0.42)


def loupe_spots(camera: Camera, faces: Floats) -> list[QRectF]:
    """The corners of the view, those that cover fewest of these faces first."""
    boxes = _corners(camera)
    edges = np.array([box.getCoords() for box in boxes])[:, None]
    low, high = np.minimum(faces[:, :2], faces[:, 2:]), np.maximum(faces[:, :2], faces[:, 2:])
    covered = ((high >= edges[..., :2]) & (low <= edges[..., 2:])).all(axis=2).sum(axis=1)
    return [boxes[place] for place in np.argsort(covered, kind="stable").tolist()]


def loupe_box(spots: list[QRectF], body: QRectF) -> QRectF:
    """The first of those that cover least of the room round the capsule."""
    return min(spots, key=lambda box: (shared := box & body).width() * shared.height() // _A_SLIVER)


def paint_loupe(painter: QPainter, picture: Picture, loupe: Camera, camera: Camera, box: QRectF) -> None:
    theme, area = picture.theme, QRectF(0, 0, box.width(), box.height())
    painter.save()
    painter.translate(box.topLeft())
    painter.setClipRect(area, Qt.ClipOperation.IntersectClip)
    painter.fillRect(area, theme.colour("canvas"))
    sketch = Sketch(painter, loupe, theme)
    sketch.labelling = False
    # Magnified, a resting sphere lies along the ground, and must not hide its colour.
    paint_capsule(sketch, picture.scene.capsule)
    paint_sweeps(sketch, picture)
    sketch.labelling = False
    paint_terrain(sketch, picture)
    paint_trace(sketch, picture, magnified=True)
    bar = paint_scale_bar(sketch, picture.scene.units, 8, area.height() - 8, 70)
    title = QRectF(8, 4, 76, 14)
    painter.fillRect(title.adjusted(-4, -1, 0, 0), theme.colour("canvas", 0.85))
    write(painter, title.topLeft(), f"loupe ×{float(f'{loupe.scale / camera.scale:.2g}'):,.0f}", 10)
    paint_labels(
        painter,
        theme,
        place_labels(sketch.labels, area.adjusted(2, 2, -2, -2), [bar, title, *sketch.marked], []),
    )
    painter.restore()
    painter.setPen(QPen(theme.colour("axis"), 1.5))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(box)
