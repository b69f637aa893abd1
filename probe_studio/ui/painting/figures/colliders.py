"""Where each collider begins and ends, for a cast that gives one hit a collider."""

from itertools import cycle

import numpy as np

from probe_studio.physics.hit import Hit
from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.scene.vector import DOWN, Vec2
from probe_studio.tracing.steps import Cast
from probe_studio.ui.painting.figures.figure import Figure
from probe_studio.ui.painting.outlines import paint_outline
from probe_studio.ui.painting.sketch import Sketch

_COLOURS = "capsule", "accent", "steady"
_MOST_COLLIDERS, _MOST_POINTS = 3, 500
_ASIDE, _END = 22, 8  # Pixels.


def paint_hit_colliders(sketch: Sketch, figure: Figure, cast: Cast) -> None:
    hits = cast.hits[:_MOST_COLLIDERS]
    for number, (hit, colour) in enumerate(zip(hits, cycle(_COLOURS)), 1):
        if len(hit.collider.points) <= _MOST_POINTS:
            name = f"collider {number}" if len(cast.hits) > 1 else "all one collider"
            _paint_extent(sketch, hit, colour, f"{name}:\none hit", figure.picture.geometry.time)
    inspection = figure.picture.inspection
    beneath = inspection.agreement.true if inspection and not figure.run.ground.grounded else None
    if beneath and beneath.grounded and beneath.point and beneath.normal:
        for hit in hits:
            if hit.collider is beneath.collider and (hit.point - beneath.point).length > NOTICEABLE:
                sketch.pen("fault", 1.4, dashed=True)
                paint_outline(sketch, cast.shape, figure.run.capsule.feet + DOWN * (beneath.distance or 0.0))
                sketch.label(beneath.point, "no second hit on\nthe same collider", "fault", -beneath.normal)


def _paint_extent(sketch: Sketch, hit: Hit, colour: str, text: str, time: float) -> None:
    """A bracket runs behind an open line from end to end. A solid is outlined."""
    collider, pixel = hit.collider, sketch.camera.pixel
    points = collider.points_at(time)
    if collider.closed:
        sketch.pen(colour, 7, opacity=0.45)
        sketch.polyline(np.vstack([points, points[:1]]))
        sketch.label(hit.point - hit.normal * (_ASIDE * pixel), text, colour, -hit.normal)
        return
    runs = np.diff(points, axis=0)
    normals = runs[:, ::-1] * (1, -1) / np.maximum(np.hypot(*runs.T), 1e-12)[:, None]
    middles = (points[:-1] + points[1:]) / 2
    met = np.abs(((points[:-1] - hit.point) * normals).sum(axis=1)).argmin()
    normals *= -np.sign(normals[met] @ hit.normal)
    # At a corner the bracket is mitred, so that it stays as far from both faces.
    before, after = np.vstack([normals[:1], normals]), np.vstack([normals, normals[-1:]])
    mitres = (before + after) / np.maximum(1 + (before * after).sum(axis=1), 0.3)[:, None]
    bracket, ticks = (points + mitres * (each * pixel) for each in (_ASIDE, _ASIDE - 2 * _END))
    sketch.pen(colour, 3)
    sketch.polyline(np.vstack([ticks[:1], bracket, ticks[-1:]]))
    behind = Vec2(*normals[met].tolist())
    along = hit.point + (Vec2(*middles[met].tolist()) - hit.point).unit() * (70 * pixel)
    sketch.label(along + behind * (_ASIDE * pixel), text, colour, behind)
