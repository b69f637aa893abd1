"""The wall, box and measure tools: one drag, or two clicks."""

import math
from contextlib import suppress

import numpy as np

from probe_studio.common.errors import UserError
from probe_studio.editing.snapping import Pointer, Snap
from probe_studio.editing.structure import drawn
from probe_studio.editing.tools.tool import Overlay, Tool, is_drag, length_and_angle
from probe_studio.editing.tools.typed_segment import TypedSegment
from probe_studio.editing.transforms import step_from
from probe_studio.editing.workspace import Workspace
from probe_studio.scene.model import Collider
from probe_studio.scene.vector import Vec2

WALL_ANGLE = 85.0


class TwoPointTool(Tool):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._start: Vec2 | None = None
        self._pressed_at: Vec2 | None = None

    @property
    def busy(self) -> bool:
        return self._start is not None

    def press(self, pointer: Pointer) -> None:
        if self._start is None:
            self._start, self._pressed_at = self.workspace.snap(pointer).point, pointer.at
            self.move(pointer)
        else:
            self._end(self._start, pointer)

    def move(self, pointer: Pointer) -> None:
        if self._start is None:
            self.overlay = self.overlay._replace(snap=self.workspace.snap(pointer))
            return
        snap = self._second_point(self._start, pointer)
        self.overlay = self._overlay(self._start, snap.point)._replace(handles=(self._start,), snap=snap)
        scene = self.document.committed
        with suppress(UserError):
            if collider := self._collider(self._start, snap.point):
                scene = drawn(scene, [collider])[0]
        self.document.preview(scene)

    def release(self, pointer: Pointer) -> None:
        if self._start and self._pressed_at and is_drag(self._pressed_at, pointer):
            self._end(self._start, pointer)
        self._pressed_at = None

    def cancel(self) -> None:
        self._start = self._pressed_at = None
        super().cancel()

    def _end(self, start: Vec2, pointer: Pointer) -> None:
        end = self._second_point(start, pointer).point
        self.cancel()
        if collider := self._collider(start, end):
            self.document.commit(f"Draw {collider.name}", *drawn(self.document.committed, [collider]))

    def _second_point(self, start: Vec2, pointer: Pointer) -> Snap:
        return self.workspace.snap(pointer, start)

    def _collider(self, start: Vec2, end: Vec2) -> Collider | None:
        return None

    def _overlay(self, start: Vec2, end: Vec2) -> Overlay:
        raise NotImplementedError


class WallTool(TwoPointTool):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._typed = TypedSegment()
        self._pointer: Pointer | None = None

    @property
    def hint(self) -> str:
        return (
            f"Drag up from the foot: the wall leans {WALL_ANGLE:g}° towards the pointer · "
            "Shift: any angle in 5° steps · or click, type length, Tab, angle, Enter"
        )

    def key(self, key: str) -> bool:
        if not self._start or not self._pointer or not (key == "Enter" or self._typed.take(key)):
            return False
        (self.press if key == "Enter" else self.move)(self._pointer)
        return True

    def cancel(self) -> None:
        self._typed = TypedSegment()
        super().cancel()

    def _end(self, start: Vec2, pointer: Pointer) -> None:
        if self._second_point(start, pointer).point == start:
            self.workspace.show_message(
                "Drag up or down to draw a wall, or press Esc to drag the body again."
            )
        super()._end(start, pointer)

    def _second_point(self, start: Vec2, pointer: Pointer) -> Snap:
        self._pointer, snap = pointer, self.workspace.snap(pointer, start if pointer.shift else None)
        if not pointer.shift:
            height = snap.point.y - start.y or (pointer.pixel if self._typed else 0.0)
            lean = abs(height) / math.tan(math.radians(WALL_ANGLE))
            leans_left = pointer.at.x < start.x - pointer.grab
            snap = Snap(step_from(start, Vec2(-lean if leans_left else lean, height)), "nothing")
        return snap._replace(point=self._typed.end(start, snap.point, self.document.scene.units))

    def _collider(self, start: Vec2, end: Vec2) -> Collider | None:
        return Collider("wall", np.array([start, end])) if start != end else None

    def _overlay(self, start: Vec2, end: Vec2) -> Overlay:
        at = self._pointer.at if self._typed and self._pointer else end  # A typed end may be out of view.
        return Overlay(readouts=((at, self._typed.readout(end - start, self.document.scene.units)),))


class BoxTool(TwoPointTool):
    @property
    def hint(self) -> str:
        return "Drag from corner to corner for a solid box · Ctrl: no snapping · Esc cancels"

    def _collider(self, start: Vec2, end: Vec2) -> Collider | None:
        corners = np.array([start, (end.x, start.y), end, (start.x, end.y)])
        return Collider("box", corners, closed=True) if start.x != end.x and start.y != end.y else None

    def _overlay(self, start: Vec2, end: Vec2) -> Overlay:
        length = self.document.scene.units.length
        return Overlay(readouts=((end, f"{length(abs(end.x - start.x))} × {length(abs(end.y - start.y))}"),))


class MeasureTool(TwoPointTool):
    @property
    def hint(self) -> str:
        return "Drag between two points for their distance and angle · Ctrl: no snapping · Esc clears"

    def _end(self, start: Vec2, pointer: Pointer) -> None:
        self.move(pointer)
        self._start = None

    def _overlay(self, start: Vec2, end: Vec2) -> Overlay:
        units, offset = self.document.scene.units, end - start
        text = f"{length_and_angle(offset, units)}  ·  Δ {units.point(offset, 4)}"
        return Overlay(readouts=(((start + end) * 0.5, text),), ruler=(start, end))
