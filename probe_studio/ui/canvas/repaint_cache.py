"""What a canvas has on screen, so that a frame of a drag paints only what it changes.

Qt must be told what to repaint before it is painted, so that is a guess. The painting then finds what it
really touched, and anything that the guess missed is painted straight after.
"""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPixmap, QRegion
from PySide6.QtWidgets import QWidget

from probe_studio.editing.tools.selecting import rotate_handle
from probe_studio.editing.tools.tool import Overlay
from probe_studio.scene.vector import Vec2
from probe_studio.tracing.tracer import Cast
from probe_studio.ui.painting.camera import Box, Camera
from probe_studio.ui.painting.handles import paint_overlay
from probe_studio.ui.painting.picture import Picture
from probe_studio.ui.painting.sketch import Sketch
from probe_studio.ui.painting.view import Backdrop, Foreground, paint_backdrop, paint_foreground

_PAST_A_FACE = 16  # Pixels that a face's halo, hatching and handles may reach. The next two are pixels too.
_ACROSS_A_GUESS, _ABOVE_A_GUESS = 90, 50
_MOST_VERTICES = 32  # A drag of more repaints everything.


class _Shown(NamedTuple):
    picture: Picture
    looks: object  # All but the colliders that the backdrop depends on.
    backdrop: Backdrop
    foreground: Foreground


class RepaintCache:
    def __init__(self, widget: QWidget) -> None:
        self._widget, self._pixmap = widget, QPixmap()  # The backdrop.
        self._shown: _Shown | None = None
        self._patched = False

    @property
    def loupe(self) -> QRectF | None:
        return self._shown.foreground.loupe_box if self._shown else None

    def likely_change(self, picture: Picture, camera: Camera) -> QRegion:
        """For the next frame of a gesture."""
        shown = self._shown
        if shown is None or shown.looks != self._looks(picture, camera):
            return QRegion(self._widget.rect())
        moved = _moved_terrain(shown.picture, picture, camera)
        x, y = (picture.scene.capsule.position - shown.picture.scene.capsule.position) * camera.scale
        old = shown.foreground.extent
        guess = old | old.translated(x, -y) | (_on_screen(moved, camera) if moved else QRectF())
        guess.adjust(-_ACROSS_A_GUESS, -_ABOVE_A_GUESS, _ACROSS_A_GUESS, _ABOVE_A_GUESS)
        stale_loupe = self.loupe if _loupe_has_changed(shown, picture, moved) else None
        return self._region(guess, stale_loupe)

    def paint(self, picture: Picture, camera: Camera, overlay: Overlay, region: QRegion, busy: bool) -> None:
        old, looks = self._shown, self._looks(picture, camera)
        alike = old is not None and old.looks == looks and (busy or not self._patched)
        moved = _moved_terrain(old.picture, picture, camera) if old and alike and busy else None
        if old and alike and old.picture.scene.colliders is picture.scene.colliders:
            backdrop, redrawn = old.backdrop, None
        else:
            redrawn = _on_screen(moved, camera) if moved else QRectF(self._widget.rect())
            backdrop, self._patched = self._redraw(picture, camera, self._region(redrawn)), moved is not None
        with QPainter(self._widget) as painter:
            painter.drawPixmap(0, 0, self._pixmap)
            sketch = Sketch(painter, camera, picture.theme, region)
            paint_overlay(sketch, overlay)
            new = paint_foreground(sketch, picture, backdrop)
        self._shown = _Shown(picture, looks, backdrop, new)
        if old and not (QRegion(self._widget.rect()) - region).isEmpty():
            was = old.foreground
            changed = [redrawn, was.extent, new.extent]
            changed += map((was.quiet | new.quiet).get, was.quiet.keys() ^ new.quiet.keys())
            if was.loupe_box != new.loupe_box or _loupe_has_changed(old, picture, moved):
                changed += was.loupe_box, new.loupe_box
            if not ((needed := self._region(*changed)) - region).isEmpty():
                self._widget.update(needed)

    def _looks(self, picture: Picture, camera: Camera) -> object:
        size = self._widget.size(), self._widget.devicePixelRatioF()
        findings = id(picture.findings), picture.findings_are_stale
        return (
            camera,
            size,
            picture.theme,
            picture.hidden_layers,
            picture.scene.units,
            picture.selection,
            findings,
        )

    def _redraw(self, picture: Picture, camera: Camera, region: QRegion) -> Backdrop:
        density = self._widget.devicePixelRatioF()
        if self._pixmap.size() != self._widget.size() * density:
            self._pixmap = QPixmap(self._widget.size() * density)
        self._pixmap.setDevicePixelRatio(density)
        with QPainter(self._pixmap) as painter:
            sketch = Sketch(painter, camera, picture.theme, region)
            if self._shown is None or region.boundingRect() == self._widget.rect():
                return paint_backdrop(sketch, picture)
            painter.setClipRegion(region)
            return paint_backdrop(sketch, picture, self._shown.backdrop.loupe_spots)

    def _region(self, *boxes: QRectF | None) -> QRegion:
        region, whole = QRegion(), QRectF(self._widget.rect())
        for box in boxes:
            if box is not None and not box.isEmpty():
                region |= (box.adjusted(-2, -2, 2, 2) & whole).toAlignedRect()
        return region


def _moved_terrain(old: Picture, new: Picture, camera: Camera) -> Box | None:
    """The box of the faces that a gesture has moved, before and after. None if it has moved none."""
    before, after, vertices = old.scene.colliders, new.scene.colliders, new.selection.vertices
    if before is after:
        return None
    if not new.dragging_vertices or not old.dragging_vertices or len(vertices) > _MOST_VERTICES:
        return camera.visible()
    # A closed shape may turn inside out or cross itself, which changes all its faces.
    outlines = [
        each.points if each.closed else each.points[max(vertex - 1, 0) : vertex + 2]
        for index, vertex in vertices
        for each in (before[index], after[index])
    ]
    handles = [rotate_handle(each.scene, each.selection, camera.pixel) for each in (old, new)]
    points = np.vstack([*outlines, *filter(None, handles)])
    return Vec2(*points.min(axis=0).tolist()), Vec2(*points.max(axis=0).tolist())


def _on_screen(box: Box, camera: Camera) -> QRectF:
    (left, bottom), (right, top) = map(camera.screen_from_world, box)
    return QRectF(left, top, right - left, bottom - top).adjusted(
        -_PAST_A_FACE, -_PAST_A_FACE, _PAST_A_FACE, _PAST_A_FACE
    )


def _loupe_has_changed(shown: _Shown, picture: Picture, moved: Box | None) -> bool:
    def drawn(of: Picture) -> object:
        # A hit on a collider that was reshaped somewhere else looks the same.
        steps = [
            each._replace(hits=tuple(hit[:3] for hit in each.hits)) if isinstance(each, Cast) else each  # type: ignore[misc]
            for each in of.steps
        ]
        return of.step, of.loupe_zoom, steps

    loupe = shown.foreground.loupe
    if loupe is None or picture.scene.capsule != shown.picture.scene.capsule:
        return True
    low, high = loupe.visible(_PAST_A_FACE)
    if moved and all(moved[0][axis] <= high[axis] and moved[1][axis] >= low[axis] for axis in (0, 1)):
        return True
    return drawn(picture) != drawn(shown.picture)
