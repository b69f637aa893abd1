"""The paths of moving colliders, and the stops and handles of the selected one."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt

from probe_studio.editing import stops
from probe_studio.editing.picking import boxes_meeting
from probe_studio.editing.tools.motion_handles import (
    PIVOT_RADIUS,
    STOP_RADIUS,
    Handle,
    edited_platform,
    motion_handles,
)
from probe_studio.scene.vector import Vec2
from probe_studio.ui.painting.outlines import paint_collider_ghost
from probe_studio.ui.painting.picture import Picture
from probe_studio.ui.painting.sketch import Sketch
from probe_studio.ui.theme import picture_font


def paint_tracks(sketch: Sketch, picture: Picture) -> None:
    """Where the middle of each platform goes. No time changes this, so it belongs to the backdrop."""
    if not (platforms := picture.geometry.platforms):
        return
    seen = platforms.owners[boxes_meeting(platforms.ranges, *sketch.camera.visible())]
    edited = edited_platform(picture.scene, picture.selection)
    for owner in seen[picture.geometry.shown[seen]].tolist():
        collider = picture.scene.colliders[owner]
        track, listed = stops.track_of(collider)[1], stops.editable_stops(collider)
        sketch.pen("accent" if owner == edited else "dim", 1, opacity=1.0 if owner == edited else 0.5)
        sketch.lines(np.hstack([track[:-1], track[1:]]))
        for number in stops.detailed(listed, picture.selection.stop) if owner == edited else ():
            paint_collider_ghost(
                sketch,
                collider,
                stops.pose_of(collider, listed[number]).apply_to_all(collider.points),
                "accent",
            )


def paint_motion_handles(sketch: Sketch, picture: Picture) -> None:
    camera, selection = sketch.camera, picture.selection
    for handle in reversed(motion_handles(picture.scene, selection, picture.geometry.time, camera.pixel)):
        if handle.kind == "turn":
            collider = picture.scene.colliders[handle.owner]
            sketch.pen("accent", 1, dashed=True)
            sketch.line(collider.pivot + stops.editable_stops(collider)[handle.number].offset, handle.at)
            sketch.marker(handle.at, "dot", "accent", 5.5)
        elif handle.kind == "pivot":
            sketch.marker(handle.at, "ring", "warning", PIVOT_RADIUS)
            sketch.marker(handle.at, "dot", "warning", 2.5)
        elif camera.sees(handle.at, 50):
            _paint_tag(sketch, handle, chosen=handle.kind == "stop" and handle.number == selection.stop)


def _paint_tag(sketch: Sketch, handle: Handle, *, chosen: bool) -> None:
    painter, theme = sketch.painter, sketch.theme
    half = Vec2(STOP_RADIUS, STOP_RADIUS) if handle.kind == "stop" else handle.half_size
    centre = sketch.camera.screen_from_world(handle.at)
    box = QRectF(QPointF(*centre - half), QPointF(*centre + half))
    sketch.pen("accent" if handle.kind == "stop" else "border", 1.2)
    painter.setBrush(theme.colour("accent" if chosen else "window"))
    painter.drawRoundedRect(box, half.y, half.y)
    painter.setPen(theme.colour("on_accent" if chosen else "text"))
    painter.setFont(picture_font(11))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, handle.text)
    sketch.marked.append(box)
