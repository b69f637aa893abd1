"""The select tool: it decides what a press has grabbed, and hands the rest to a drag."""

import math
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from probe_studio.editing import picking
from probe_studio.editing.posed import shown_vertex
from probe_studio.editing.selection import NOTHING, Selection, VertexId, of_colliders, of_vertices
from probe_studio.editing.snapping import Pointer, on_segment, snap_step
from probe_studio.editing.stops import editable_stops, with_stop_at
from probe_studio.editing.structure import with_vertex_after
from probe_studio.editing.tools.check_handles import CheckHandle
from probe_studio.editing.tools.drags import (
    BandDrag,
    CapsuleDrag,
    Drag,
    Fan,
    MoveDrag,
    RotateDrag,
    SizeDrag,
    StandAngleDrag,
)
from probe_studio.editing.tools.motion_handles import (
    Handle,
    edited_platform,
    motion_handles,
    outline_under,
    time_on_track,
)
from probe_studio.editing.tools.tool import DragResult, Overlay, Tool, is_drag, length_and_angle
from probe_studio.editing.transforms import selection_box, selection_centre
from probe_studio.editing.workspace import Workspace
from probe_studio.physics.sweep import overlapped_by
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Scene
from probe_studio.scene.vector import Vec2

_ROTATE_HANDLE_PIXELS = 30  # Above the selection.
_OFF_THE_BODY = 24  # Pixels.
_SMALLEST_WITH_HANDLES = 16  # Pixels of radius.


class _Pick(NamedTuple):
    kind: Literal[
        "fan", "rotate", "width", "height", "capsule", "vertex", "segment", "solid", "path", "nothing"
    ]
    vertex: VertexId = (0, 0)
    handle: Handle | None = None  # One of a platform's path, which comes before whatever is beneath it.


def rotate_handle(scene: Scene, selection: Selection, pixel: float, time: float = 0.0) -> Vec2 | None:
    """Above the middle of the selection or, where the body is in the way, beside the body."""
    if not selection.colliders or len(selection.vertices) == 1 or selection.stop is not None:
        return None
    (low, high), capsule, room = selection_box(scene, selection, time), scene.capsule, _OFF_THE_BODY * pixel
    handle = Vec2((low.x + high.x) / 2, high.y + _ROTATE_HANDLE_PIXELS * pixel)
    if not picking.hits_capsule(capsule, handle, room):
        return handle
    x = capsule.position.x
    return Vec2(x + math.copysign(capsule.width / 2 + room, handle.x - x), handle.y)


def size_handles(capsule: Capsule, pixel: float) -> tuple[Vec2, ...]:
    """On the body's top, and on its two sides. A body that is small on the screen has none."""
    if capsule.radius < _SMALLEST_WITH_HANDLES * pixel:
        return ()
    shoulders, half = capsule.centres[-1], Vec2(capsule.width / 2, 0.0)
    return capsule.position + (0.0, capsule.height), shoulders - half, shoulders + half


class SelectTool(Tool):
    def __init__(self, workspace: Workspace, commit_ghost: Callable[[DragResult], None]) -> None:
        """`commit_ghost` makes the edit of a drag that showed only a ghost."""
        super().__init__(workspace)
        self._commit_ghost = commit_ghost
        self.overlay = Overlay(cursor="arrow")
        self.fan: Fan | None = None  # The canvas says where it last drew one.
        self.check_handles: Sequence[CheckHandle] = ()  # Likewise.
        self._pressed: Pointer | None = None
        self._drag: Drag | CheckHandle = BandDrag()
        self._dragging = False
        self._latest: Pointer | None = None
        self._selection_if_clicked = NOTHING

    @property
    def turns_the_fan(self) -> bool:
        return self.busy and isinstance(self._drag, StandAngleDrag)

    @property
    def holds_the_body(self) -> bool:
        return self.busy and isinstance(self._drag, CapsuleDrag)

    @property
    def hint(self) -> str:
        if self.document.selection.stop is not None:
            return "Drag where it goes · the dot turns it · drag a time sideways · Del removes the stop"
        owner = edited_platform(self.document.scene, self.document.selection)
        if owner is not None and editable_stops(self.document.scene.colliders[owner]):
            return "Drag to move it and its path · click or drag a stop · double-click the path to add one"
        if self.document.selection.vertices:
            return "Drag or nudge · Shift: 5° steps · Ctrl: no snapping · K splits here · Del removes"
        if self.document.selection.colliders:
            return "Drag to move · double-click a segment to add a vertex · drag a box round vertices"
        if not self.document.scene.colliders:
            return "Press T to draw terrain · Ctrl+V pastes points · Ctrl+I imports a level"
        ctrl = "keeps it from settling" if self.workspace.resting else "settles it on the ground"
        body = "box" if self.document.scene.capsule.is_box else "capsule"
        return f"Drag the {body} (Ctrl {ctrl}) · click terrain to edit it · wheel zooms · right-drag pans"

    @property
    def busy(self) -> bool:
        return self._pressed is not None

    def press(self, pointer: Pointer) -> None:
        self.cancel()
        if check_handle := self._check_handle(pointer):
            self._pressed, self._drag, self._selection_if_clicked = pointer, check_handle, NOTHING
            return
        target, selection, scene = self._target(pointer), self.document.selection, self.document.committed
        self._pressed, self._drag = pointer, BandDrag()
        self._selection_if_clicked = (
            selection if pointer.shift or target.kind in ("rotate", "fan", "path") else NOTHING
        )
        if handle := target.handle:
            self._drag, self._selection_if_clicked = handle, selection
            if handle.from_platform:
                self._selection_if_clicked = of_colliders([handle.owner])
            elif handle.kind == "stop":
                self._selection_if_clicked = selection._replace(stop=handle.number)
                self.document.select(self._selection_if_clicked)
        elif target.kind == "fan" and self.fan:
            self._drag = StandAngleDrag(self.fan)
        elif target.kind == "rotate":
            self._drag = RotateDrag(selection_centre(scene, selection, self.document.time))
        elif target.kind in ("width", "height"):
            self._drag = SizeDrag(int(target.kind == "height"))
        elif target.kind == "capsule":
            self._drag = CapsuleDrag()
            self.document.select(NOTHING)
        elif target.kind not in ("nothing", "path"):
            self._grab(target, pointer)

    def follow_time(self) -> None:
        """A body that is held still meets the ground that comes to it."""
        if self.holds_the_body and self._dragging and self._latest:
            self.move(self._latest)

    def move(self, pointer: Pointer) -> None:
        self._latest = pointer
        if self._pressed is None:
            self.overlay = self._hover(self._target(pointer), pointer)
            return
        self._dragging |= is_drag(self._pressed.at, pointer)
        if self._dragging and isinstance(self._drag, BandDrag):
            self.overlay = Overlay(band=picking.box_of(self._pressed.at, pointer.at), cursor="arrow")
        elif self._dragging:
            outcome = self._drag.result(self.workspace, self._pressed, pointer)
            self.overlay = outcome.overlay
            self.document.preview(outcome.scene)

    def release(self, pointer: Pointer) -> None:
        if self._pressed is None:
            return
        try:
            if not self._dragging:
                self.document.select(self._selection_if_clicked)
            elif (outcome := self._drag.result(self.workspace, self._pressed, pointer)).postponed:
                self._commit_ghost(outcome)
            else:
                self.document.commit(outcome.label, outcome.scene, outcome.selection)
        finally:
            self.cancel()
        self.move(pointer)

    def double_click(self, pointer: Pointer) -> None:
        geometry, scene = self.document.committed_world.geometry, self.document.committed
        segment = picking.nearest_segment(
            geometry, self.workspace.colliders_under(pointer), pointer.at, pointer.grab
        )
        target = self._target(pointer)
        if segment and target.kind == "segment" and not target.handle:
            point = on_segment(geometry, segment, snap_step(pointer, self.workspace.snapping, scene.units))
            self.document.commit(
                "Add vertex", *with_vertex_after(scene, segment.vertex, point, geometry.time)
            )
        elif (passing := time_on_track(scene, self.document.selection, pointer)) and not self._handle(
            pointer
        ):
            self.document.commit("Add stop", *with_stop_at(scene, *passing))
        self.press(pointer)

    def cancel(self) -> None:
        self._pressed, self._dragging = None, False
        self.overlay = Overlay(cursor="arrow")
        super().cancel()

    def _grab(self, target: _Pick, pointer: Pointer) -> None:
        """Select at once, so that a drag can follow. Deselecting waits to see that it was only a click."""
        selection, (index, _), lead = self.document.selection, target.vertex, target.vertex
        # With Shift and whole colliders selected, a corner of another stands for its collider.
        whole = target.kind != "vertex" or (
            pointer.shift and not selection.vertices and index not in selection.colliders
        )
        if whole:
            distances = np.hypot(
                *(self.document.committed.colliders[index].points_at(self.document.time) - pointer.at).T
            )
            lead = index, int(distances.argmin())
            held = index in selection.colliders and not selection.vertices
            toggled = selection.colliders - {index} if held else selection.colliders | {index}
            clicked = of_colliders(toggled if pointer.shift else [index])
        else:
            held = lead in selection.vertices
            others = selection.colliders if pointer.shift or index in selection.colliders else ()
            clicked = of_vertices(selection.vertices.toggled(lead) if pointer.shift else [lead], others)
        self._drag, self._selection_if_clicked = MoveDrag(lead), clicked
        if not held:
            self.document.select(clicked)

    def _handle(self, pointer: Pointer) -> Handle | None:
        document = self.document
        handles = motion_handles(document.committed, document.selection, document.time, pointer.pixel)
        return next((each for each in handles if each.is_under(pointer)), None)

    def _target(self, pointer: Pointer) -> _Pick:
        scene, selection = self.document.committed, self.document.selection
        if handle := self._handle(pointer):
            return _Pick("nothing", handle=handle)
        target, owner = self._target_in_level(pointer), edited_platform(scene, selection)
        if owner is None or target.kind not in ("vertex", "segment", "solid", "nothing"):
            return target
        if target.kind != "nothing" and target.vertex[0] == owner:
            if selection.stop is None or selection.stop >= len(editable_stops(scene.colliders[owner])):
                return target
            return _Pick(
                "nothing", handle=Handle("stop", owner, selection.stop, pointer.at, from_platform=True)
            )
        if handle := outline_under(scene, selection, pointer):
            return _Pick("nothing", handle=handle)
        # The first click of a double click must not deselect the platform.
        return _Pick("path") if time_on_track(scene, selection, pointer) else target

    def _target_in_level(self, pointer: Pointer) -> _Pick:
        geometry, scene = self.document.committed_world.geometry, self.document.committed
        at, near, selection = pointer.at, self.workspace.colliders_under(pointer), self.document.selection
        handle = rotate_handle(scene, selection, pointer.pixel, geometry.time)
        if handle and (handle - at).length <= pointer.grab:
            return _Pick("rotate")
        if self.fan and any((tip - at).length <= pointer.grab for tip in self.fan.tips):
            return _Pick("fan")
        # Terrain that the body only touches never takes a press that is on the body.
        on_body = picking.hits_capsule(scene.capsule, at, 0.0) and scene.capsule.radius >= 2 * pointer.grab
        if on_body and near and not overlapped_by(geometry, scene.capsule):
            near = []
        selected = [index for index in near if index in selection.colliders]
        if vertex := picking.nearest_vertex(geometry, selected, at, pointer.grab):
            return _Pick("vertex", vertex.vertex)
        # From far away the capsule is a dot on the ground, and must still be easy to catch.
        tiny = scene.capsule.radius < 2 * pointer.grab
        if tiny and picking.hits_capsule(scene.capsule, at, pointer.grab / 2):
            return _Pick("capsule")
        if vertex := picking.nearest_vertex(geometry, near, at, pointer.grab):
            return _Pick("vertex", vertex.vertex)
        if segment := picking.nearest_segment(geometry, near, at, pointer.grab):
            return _Pick("segment", segment.vertex)
        for place, each in enumerate(size_handles(scene.capsule, pointer.pixel)):
            if (each - at).length <= pointer.grab:
                return _Pick("width" if place else "height")
        if picking.hits_capsule(scene.capsule, at, 0.0):
            return _Pick("capsule")
        solid = picking.solid_at(geometry, at)
        return _Pick("nothing") if solid is None else _Pick("solid", (solid, 0))

    def _check_handle(self, pointer: Pointer) -> CheckHandle | None:
        near = [each for each in self.check_handles if (each.at - pointer.at).length <= pointer.grab]
        return min(near, key=lambda each: (each.at - pointer.at).length, default=None)

    def _hover(self, target: _Pick, pointer: Pointer) -> Overlay:
        if check_handle := self._check_handle(pointer):
            return Overlay(readouts=((pointer.at, check_handle.hint),), cursor="grab")
        if target.handle:
            return Overlay(readouts=((pointer.at, target.handle.hint),), cursor="grab")
        if target.kind == "path":
            return Overlay(readouts=((pointer.at, "double-click to add a stop"),), cursor="arrow")
        if target.kind == "fan":
            return Overlay(readouts=((pointer.at, "drag to set the stand angle"),), cursor="grab")
        scene = self.document.committed
        if target.kind in ("capsule", "width", "height"):
            hints = () if target.kind == "capsule" else ((pointer.at, f"drag to set the {target.kind}"),)
            return Overlay(size_handles(scene.capsule, pointer.pixel), hints, cursor="grab")
        if target.kind not in ("vertex", "segment"):
            return Overlay(cursor="grab" if target.kind == "rotate" else "arrow")
        collider, index = scene.colliders[target.vertex[0]], target.vertex[1]
        start, end = (shown_vertex(collider, each, self.document.time) for each in (index, index + 1))
        if target.kind == "vertex":
            return Overlay(readouts=((start, scene.units.point(start)),), hovered=(start,), cursor="move")
        left, right = sorted((start, end))
        text = f"{collider.name}, face {index + 1}  ·  {length_and_angle(right - left, scene.units)}"
        return Overlay(readouts=((pointer.at, text),), hovered=(start, end), cursor="move")
