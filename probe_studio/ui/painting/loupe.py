"""An inset that shows, at true scale, what is too small to see on the canvas."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from probe_studio.audit.inspection import Inspection
from probe_studio.scene.vector import DOWN, Vec2, angle_between
from probe_studio.tracing.stages import Stage
from probe_studio.tracing.steps import Cast, ContactStep, Outline, Shift, Zone, flatten
from probe_studio.ui.painting.body import paint_capsule
from probe_studio.ui.painting.camera import MAX_SCALE, Camera
from probe_studio.ui.painting.figures.figure import leading_point
from probe_studio.ui.painting.figures.near_far import SPREAD, contact_beside
from probe_studio.ui.painting.figures.simulated import missed_tip
from probe_studio.ui.painting.figures.wedge import unseen_wedge
from probe_studio.ui.painting.grid import paint_scale_bar
from probe_studio.ui.painting.labels import paint_labels, place_labels, write
from probe_studio.ui.painting.occupancy import Occupancy
from probe_studio.ui.painting.picture import Picture
from probe_studio.ui.painting.sketch import Sketch
from probe_studio.ui.painting.terrain import paint_terrain
from probe_studio.ui.painting.trace import is_joined_up, paint_trace

SHARES = 0.32, 0.25  # Of the view's width. The loupe has the first for which there is a free place.
_SMALLEST, _MARGIN = 150, 12  # Pixels.
_SPOTS = [Vec2(x, y) for y in (0.0, 1.0) for x in (1.0, 0.0, 0.75, 0.25, 0.5)]
_RAYS_APART, _HIT_FROM_CENTRE, _A_MOVE = 80, 50, 60  # In the loupe's pixels.
_A_MARGIN, _A_SNAP = 30, 70  # Likewise. A snap shares its room with the gap that it falls short of.
_A_MISS, _TWO_SKINS, _ALONG_A_WALL, _PAST_A_TIP = 56, 72, 80, 40  # Likewise.
_ON_SAME_FACE = 8  # Ray spacings. A hit that is further away is not worth zooming out for.
_SEEN_APART = 3  # Pixels.
_SAME_FACE = 0.5  # Degrees.


def loupe_camera(picture: Picture, camera: Camera, share: float) -> Camera | None:
    """None unless it adds to the lit stage: two rays at an edge, a near miss, or a tiny move or snap."""
    lit, inspection, width = picture.lit_stage, picture.inspection, camera.width * share
    if inspection is None or not picture.shows("loupe") or width < _SMALLEST or picture.progress is not None:
        return None
    if unseen_wedge(picture.geometry, inspection):  # The cause is in plain sight.
        return None
    shifts = [step for step in (lit.steps if lit else ()) if isinstance(step, Shift)]
    rays = {cast.role: cast for cast in inspection.run.casts if cast.role in ("near", "far")}
    about_rays = lit is not None and lit.idea == "near-far"
    detail = lit and (_snap_or_margin(inspection, lit) or _near_miss(picture, inspection, lit))
    if detail and detail[1] > 2 * camera.scale:
        focus, scale = detail
    elif (
        shifts and (longest := max((each.end - each.start).length for each in shifts)) * camera.scale < SPREAD
    ):
        focus, scale = shifts[-1].end, _A_MOVE / longest
    elif about_rays and len(rays) == 2 and _straddle_edge(rays["near"], rays["far"], camera):
        focus = contact_beside(inspection.run, rays["near"])
        scale = _scale_for(rays["near"], rays["far"], focus)
    elif (
        is_joined_up(picture)
        and "wall" in picture.deciding
        and len(rays) == 2
        and all(ray.hits for ray in rays.values())
    ):
        # The first four steps all happen within a few millimetres of the contact.
        focus = contact_beside(inspection.run, rays["near"])
        scale = _ALONG_A_WALL / max(min((ray.hits[0].point - focus).length for ray in rays.values()), 1e-9)
    else:
        return None
    # The scale goes in steps, and so holds still during a drag.
    scale = 2 ** (math.floor(math.log2(scale) * 2) / 2)
    height = min(width * 0.72, camera.height - 2 * _MARGIN)
    return Camera(
        focus,
        min(max(scale, camera.scale * 2) * picture.loupe_zoom, MAX_SCALE * 10),
        round(width),
        round(height),
    )


def _snap_or_margin(inspection: Inspection, stage: Stage) -> tuple[Vec2, float] | None:
    """Where to look and at what scale: along a snap, or at a contact within a margin."""
    run = inspection.run
    for snap in (
        step for step in stage.steps if isinstance(step, Cast) and step.role == "clamp" and step.limit
    ):
        gap = 0.0 if snap.hits else run.ground.distance or 0.0
        span = max(snap.limit, gap if gap < _ON_SAME_FACE * snap.limit else 0.0)
        return leading_point(run, snap) + DOWN * (span * 0.4), _A_SNAP / span
    touches = [step for step in stage.steps if isinstance(step, ContactStep)]
    for step, _ in flatten(inspection.steps) if touches else ():
        if isinstance(step, Outline) and (margin := step.shape.radius - run.capsule.hull.shape.radius) > 0:
            return touches[-1].hit.point, _A_MARGIN / max(margin, touches[-1].hit.distance / 4)
    return None


def _near_miss(picture: Picture, inspection: Inspection, stage: Stage) -> tuple[Vec2, float] | None:
    """Likewise, for a contact just outside the steady zone, a ray just past a tip, or two skins that meet."""
    for zone in (step for step in stage.steps if isinstance(step, Zone) and step.off_axis > step.half_width):
        return zone.contact, _A_MISS / (zone.off_axis - zone.half_width)
    if stage.idea == "simulated" and (missed := missed_tip(inspection.run, stage)):
        return missed[0] + (missed[1] * 0.6, -abs(missed[1]) * 0.2), _PAST_A_TIP / abs(missed[1])
    if not any(isinstance(step, ContactStep) for step in stage.steps):
        return None
    from probe_studio.tracing.facts import StoppedBySide  # The window starts sooner without the facts.
    from probe_studio.ui.painting.figures.contacts import telling_contact

    match telling_contact(stage):
        case StoppedBySide(top=float(top), skins=skins), touch:
            return Vec2(
                touch.hit.point.x, picture.scene.capsule.position.y + top + skins / 2
            ), _TWO_SKINS / skins
    return None


def _straddle_edge(near: Cast, far: Cast, camera: Camera) -> bool:
    apart = abs(near.origin.x - far.origin.x)
    if not 0 < apart * camera.scale < _SEEN_APART:
        return False
    if not (near.hits and far.hits):
        return bool(near.hits or far.hits)
    one, other = near.hits[0], far.hits[0]
    return (
        angle_between(one.normal, other.normal) > _SAME_FACE
        or abs(one.normal.dot(other.point - one.point)) > apart
    )


def _scale_for(near: Cast, far: Cast, focus: Vec2) -> float:
    apart = abs(near.origin.x - far.origin.x)
    away = [(hit.point - focus).length for hit in (*near.hits, *far.hits)]
    spread = max([each for each in away if each < _ON_SAME_FACE * apart], default=0.0)
    return min(_RAYS_APART / apart, _HIT_FROM_CENTRE / max(spread, 1e-12))


def loupe_box(spot: Vec2, loupe: Camera, camera: Camera) -> QRectF:
    """`spot` is in fractions of the room that the loupe has to move in."""
    room = loupe_room(loupe.width, loupe.height, camera)
    return QRectF(
        round(room.x() + spot.x * room.width()),
        round(room.y() + spot.y * room.height()),
        loupe.width,
        loupe.height,
    )


def loupe_room(width: float, height: float, camera: Camera) -> QRectF:
    """Where its top left corner can be. The grid's coordinates keep the left and the bottom edge."""
    return QRectF(
        2.5 * _MARGIN, _MARGIN, camera.width - width - 3.5 * _MARGIN, camera.height - height - 2.5 * _MARGIN
    )


def free_spot(
    loupe: Camera, camera: Camera, terrain: Occupancy, body: QRectF, last: Vec2 | None
) -> Vec2 | None:
    """A place that covers neither terrain nor the body, and the last one for as long as that does."""
    spots = [
        *([last] if last else []),
        *sorted(_SPOTS, key=lambda spot: (spot.y, -abs(spot.x * camera.width - body.center().x()))),
    ]
    boxes = [loupe_box(spot, loupe, camera) for spot in spots]
    covered = terrain.within(np.array([box.getCoords() for box in boxes])).tolist()
    return next(
        (
            spot
            for spot, box, count in zip(spots, boxes, covered, strict=True)
            if not count and not box.intersects(body)
        ),
        None,
    )


def paint_leader(sketch: Sketch, loupe: Camera, box: QRectF) -> None:
    x, y = sketch.camera.screen_from_world(loupe.centre)
    edge = sketch.camera.world_from_screen(
        (min(max(x, box.left()), box.right()), min(max(y, box.top()), box.bottom()))
    )
    sketch.pen("dim", 1, opacity=0.6)
    sketch.circle(loupe.centre, 9 * sketch.camera.pixel)
    sketch.line(loupe.centre + (edge - loupe.centre).unit() * (9 * sketch.camera.pixel), edge)


def paint_loupe(painter: QPainter, picture: Picture, loupe: Camera, camera: Camera, box: QRectF) -> None:
    theme, area = picture.theme, QRectF(0, 0, box.width(), box.height())
    painter.save()
    painter.translate(box.topLeft())
    painter.setClipRect(area, Qt.ClipOperation.IntersectClip)
    painter.fillRect(area, theme.colour("canvas"))
    sketch = Sketch(painter, loupe, theme)
    sketch.labelling = False
    paint_capsule(sketch, picture.scene.capsule)
    terrain = Occupancy(paint_terrain(sketch, picture, picture.geometry.shown), loupe.width, loupe.height)
    paint_trace(sketch, picture, true_scale=True)
    bar = paint_scale_bar(sketch, picture.scene.units, terrain, 8, 70)
    painter.fillRect(title := QRectF(0, 0, box.width(), 19), theme.colour("panel"))
    painter.setPen(theme.colour("dim"))
    write(
        painter, QPointF(6, 3), f"Magnified ×{float(f'{loupe.scale / camera.scale:.2g}'):,.0f}, and to scale"
    )
    obstacles = [bar, title, *sketch.marked]
    paint_labels(
        painter,
        theme,
        place_labels(sketch.labels, area.adjusted(2, 2, -2, -2), obstacles, terrain, sketch.figure()),
    )
    painter.restore()
    painter.setPen(QPen(theme.colour("dim"), 1))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(box)
