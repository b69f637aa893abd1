"""The terrain and shape tools: a collider, click by click."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from probe_studio.common.errors import UserError
from probe_studio.editing import picking
from probe_studio.editing.posed import own_points, shown_vertex, with_pivot_fixed
from probe_studio.editing.selection import VertexId, of_colliders
from probe_studio.editing.snapping import Pointer, Snap
from probe_studio.editing.structure import Edited, drawn
from probe_studio.editing.tools.tool import Overlay, Tool
from probe_studio.editing.tools.typed_segment import TypedSegment
from probe_studio.editing.transforms import with_colliders
from probe_studio.editing.workspace import Workspace
from probe_studio.scene.limits import checked_point
from probe_studio.scene.model import Collider, Ints, Scene
from probe_studio.scene.vector import Vec2


class DrawingTool(Tool):
    def __init__(self, workspace: Workspace, *, always_closed: bool) -> None:
        super().__init__(workspace)
        self._always_closed = always_closed
        self._points: list[Vec2] = []
        self._continued: VertexId | None = None  # The end of a line that `_points` carries on from.
        self._typed = TypedSegment()
        self._pointer: Pointer | None = None

    @property
    def hint(self) -> str:
        if not self._points:
            more = " · click the end of a line to continue it (Alt: a new collider)"
            return f"Click to start{'' if self._always_closed else more} · Ctrl: no snapping"
        return (
            "Click adds a point, the first point closes · type length, Tab, angle, Enter · "
            "Shift: 5° steps · Enter ends · Backspace · Esc"
        )

    @property
    def busy(self) -> bool:
        return bool(self._points)

    @property
    def placed(self) -> tuple[Vec2, ...]:
        return tuple(self._points) if len(self._points) > 1 else ()

    def scene_so_far(self) -> Scene:
        if self.placed:
            with suppress(UserError):  # A scene that is at its limits cannot take them.
                return self._drawn(self._points, False)[0]
        return self.document.committed

    def move(self, pointer: Pointer) -> None:
        self._pointer = pointer
        if not self._points:
            end, snap = self._open_end(pointer), self.workspace.snap(pointer)
            name = end and self.document.committed.colliders[end.vertex[0]].name
            readouts = ((end.point, f"continue '{name}'"),) if end else ()
            self.overlay = Overlay(readouts=readouts, snap=Snap(end.point, "vertex") if end else snap)
            return
        snap, closes = self._next(pointer)
        last, units = self._points[-1], self.document.scene.units
        readout = self._typed.readout(snap.point - last, units) + ("  ·  close" if closes else "")
        self.overlay = Overlay(
            (self._first_point(), *self._points),
            ((pointer.at if self._typed else snap.point, readout),),
            snap,
        )
        scene = self.document.committed
        with suppress(UserError):  # Until the pointer leaves the first point there is no face to show.
            scene = self._drawn([*self._points] if closes else [*self._points, snap.point], closes)[0]
        self.document.preview(scene)

    def press(self, pointer: Pointer) -> None:
        if not self._points:
            end = self._open_end(pointer)
            self._continued = end and end.vertex
            self._points = [
                checked_point(end.point if end else self.workspace.snap(pointer).point, "that point")
            ]
        else:
            snap, closes = self._next(pointer)
            self._typed = TypedSegment()
            if closes:
                self._commit(closed=True)
            elif snap.point != self._points[-1]:
                self._points.append(checked_point(snap.point, "that point"))
        self.move(pointer)

    def double_click(self, pointer: Pointer) -> None:
        if self._points and (pointer.at - self._points[-1]).length > 2 * pointer.grab:
            self.press(pointer)
        elif len(self._points) > 1:
            self.finish()

    def key(self, key: str) -> bool:
        if not self._points or not self._pointer:
            return False
        if key == "Enter" and self._typed:
            self.press(self._pointer)
        elif key == "Enter":
            self.finish()
        elif self._typed.take(key):
            self.move(self._pointer)
        elif key == "Backspace":
            self.undo_step()
        else:
            return False
        return True

    def undo_step(self) -> None:
        self._points, self._typed = self._points[:-1], TypedSegment()
        if self._points and self._pointer:
            self.move(self._pointer)
        else:
            self.cancel()

    def cancel(self) -> None:
        self._points, self._continued, self._typed = [], None, TypedSegment()
        super().cancel()

    def finish(self) -> None:
        if self._always_closed and len(self._points) == 2:
            raise UserError("a shape needs at least three points")
        if len(self._points) > 1:
            self._commit(closed=False)
        self.cancel()

    def lose_focus(self) -> None:
        """Points that were placed one by one wait for the user to come back."""

    def _commit(self, *, closed: bool) -> None:
        label = "Continue line" if self._continued else "Draw"
        self.document.commit(label, *self._drawn(self._points, closed))
        self.cancel()

    def _drawn(self, points: list[Vec2], closed: bool) -> Edited:
        scene = self.document.committed
        if self._continued is None:
            closed = closed or (self._always_closed and len(points) > 2)
            return drawn(scene, [Collider("shape" if closed else "terrain", np.array(points), closed)])
        index, end = self._continued
        collider = with_pivot_fixed(scene.colliders[index])
        old, new = collider.points, own_points(collider, np.array(points)[1:], self.document.time)
        longer = replace(collider, points=np.vstack([old, new] if end else [new[::-1], old]), closed=closed)
        return with_colliders(scene, {index: longer}), of_colliders([index])

    def _first_point(self) -> Vec2:
        if self._continued is None:
            return self._points[0]
        index, end = self._continued
        return shown_vertex(self.document.committed.colliders[index], 0 if end else -1, self.document.time)

    def _next(self, pointer: Pointer) -> tuple[Snap, bool]:
        """Where the next point would go, and whether it would close the outline."""
        last, first = self._points[-1], self._first_point()
        earlier = (
            len(self.document.committed.colliders[self._continued[0]].points) - 1 if self._continued else 0
        )
        can_close = len(self._points) + earlier > 2
        snap = self.workspace.snap(pointer, last)
        if any(self._typed.texts):
            snap = Snap(self._typed.end(last, snap.point, self.document.scene.units), "nothing")
        elif can_close and (pointer.at - first).length <= pointer.grab and not pointer.ctrl:
            snap = Snap(first, "vertex")
        return snap, can_close and snap.point == first

    def _open_end(self, pointer: Pointer) -> picking.Picked | None:
        if self._always_closed or pointer.alt or pointer.ctrl:
            return None
        geometry = self.document.committed_world.geometry
        colliders = geometry.colliders
        lines = [index for index in self.workspace.colliders_under(pointer) if not colliders[index].closed]

        def is_inner(index: int, points: Ints) -> NDArray[np.bool_]:
            return (points > 0) & (points < len(colliders[index].points) - 1)

        return picking.nearest_vertex(geometry, lines, pointer.at, pointer.grab, excluded=is_inner)
