"""The selection and the active tool's overlay. They belong to the canvas, and not to exported pictures."""

import numpy as np
from numpy.typing import NDArray

from probe_studio.editing.picking import boxes_meeting, points_in
from probe_studio.editing.tools.selecting import rotate_handle
from probe_studio.editing.tools.tool import Ghost, Overlay
from probe_studio.editing.transforms import selected_points, selection_box, turned
from probe_studio.scene.model import Floats, Ints
from probe_studio.scene.vector import Vec2
from probe_studio.ui.painting.picture import Picture
from probe_studio.ui.painting.sketch import Sketch

_MOST_HANDLES = 1500  # More in view could not be told apart; zooming in brings them back.
_GHOST_SPECK = 4  # Pixels. A run of faces that is no wider is drawn as one line.
_MOST_GLOWING = 600  # Faces. Of more in view, an even sample glows.


def paint_halo(sketch: Sketch, picture: Picture, wanted: NDArray[np.bool_]) -> None:
    """Beneath the terrain, so that the faces keep their colours."""
    if not picture.selection.colliders or not len(owners := picture.selected[wanted[picture.selected]]):
        return
    camera, chosen = sketch.camera, _flags(picture, owners)
    (low, high), bounds = camera.visible(8), picture.geometry.ranges[owners].T
    box = np.maximum(bounds[:2].min(axis=1), low).tolist(), np.minimum(bounds[2:].max(axis=1), high).tolist()
    ends = picture.geometry.faces_in_view(*box, camera.pixel, chosen)[1]
    sketch.pen("text", 9, opacity=0.25)
    sketch.lines(ends[:: len(ends) // _MOST_GLOWING + 1])


def paint_handles(sketch: Sketch, picture: Picture) -> None:
    scene, selection, time = picture.scene, picture.selection, picture.geometry.time
    if not selection.colliders:
        return
    owners = picture.selected
    owners = owners[boxes_meeting(picture.geometry.ranges[owners], *sketch.camera.visible(8))]
    if 0 < len(owners) <= _MOST_HANDLES:
        _paint_squares(
            sketch,
            np.concatenate([scene.colliders[index].points_at(time) for index in owners.tolist()]),
            "canvas",
            3,
        )
    if selection.vertices:
        _paint_squares(sketch, selected_points(scene.colliders, selection, time), "accent", 4.5)


def paint_rotate_handle(sketch: Sketch, picture: Picture) -> None:
    """It makes way for the body, and so is no part of the backdrop."""
    pixel = sketch.camera.pixel
    if handle := rotate_handle(picture.scene, picture.selection, pixel, picture.geometry.time):
        low, high = selection_box(picture.scene, picture.selection, picture.geometry.time)
        root = Vec2(min(max(handle.x, low.x), high.x), high.y)
        sketch.pen("accent", 1, dashed=True)
        sketch.line(handle + (root - handle).unit() * (6 * pixel), root)
        angles = np.radians(np.linspace(20, 320, 14))
        sketch.pen("accent", 1.6)
        sketch.polyline(np.column_stack([np.cos(angles), np.sin(angles)]) * (6 * pixel) + handle)
        sketch.marker(handle + Vec2(5.5, 3) * pixel, "triangle", "accent", 3)


def paint_ghost(sketch: Sketch, picture: Picture, ghost: Ghost) -> None:
    """The selection where a drag would put it."""
    camera, selection = sketch.camera, picture.selection
    sketch.pen("accent", 1)
    (left, bottom), (right, top) = camera.visible(8)
    corners = np.array([(left, bottom), (right, bottom), (right, top), (left, top)])
    seen = turned(corners - ghost.offset, -ghost.degrees, ghost.pivot)
    low, high = Vec2(*seen.min(axis=0).tolist()), Vec2(*seen.max(axis=0).tolist())
    if selection.vertices:
        points = selected_points(picture.scene.colliders, selection, picture.geometry.time)
        near = points_in(points, low, high)
        _paint_squares(sketch, ghost.placed(points[near[:: len(near) // _MOST_HANDLES + 1]]), "canvas", 3)
        return
    chosen = _flags(picture, picture.selected)
    ends = picture.geometry.faces_in_view(low, high, _GHOST_SPECK * camera.pixel, chosen)[1]
    with sketch.hard_edged():
        sketch.lines(ghost.placed(ends.reshape(-1, 2)).reshape(-1, 4))


def paint_overlay(sketch: Sketch, overlay: Overlay) -> None:
    if len(overlay.hovered) == 2:
        sketch.pen("accent", 6, opacity=0.4)
        sketch.line(*overlay.hovered)
    elif overlay.hovered:
        sketch.marker(overlay.hovered[0], "ring", "accent", 7)
    if overlay.band:
        sketch.pen("accent", 1, dashed=True)
        sketch.painter.setBrush(sketch.theme.colour("accent", 0.1))
        sketch.painter.drawRect(sketch.screen_box(*overlay.band))
    if overlay.ruler:
        start, end = overlay.ruler
        sketch.pen("accent", 1, dashed=True, opacity=0.6)
        sketch.polyline(np.array([start, (end.x, start.y), end]))
        sketch.pen("accent", 1.6)
        sketch.line(start, end)
        sketch.marker(end, "dot", "accent")
    if overlay.handles:
        _paint_squares(sketch, np.array(overlay.handles), "canvas", 3)
    if snap := overlay.snap:
        on_geometry = snap.to in ("vertex", "edge")
        sketch.marker(snap.point, "diamond" if snap.to == "edge" else "dot", "accent", 3.4)
        if on_geometry:
            sketch.marker(snap.point, "ring", "accent", 8)
    for at, text in overlay.readouts:
        sketch.label(at + Vec2(4, 6) * sketch.camera.pixel, text, "text", Vec2(1, 1))


def _flags(picture: Picture, owners: Ints) -> NDArray[np.bool_]:
    flags = np.zeros(len(picture.scene.colliders), bool)
    flags[owners] = True
    return flags


def _paint_squares(sketch: Sketch, points: Floats, fill: str, half: float) -> None:
    seen = points_in(points, *sketch.camera.visible())
    if 0 < len(seen) <= _MOST_HANDLES:
        sketch.pen("accent", 1)
        sketch.painter.setBrush(sketch.theme.colour(fill))
        sketch.screen_squares(sketch.camera.screen_from_points(points[seen]), half)
