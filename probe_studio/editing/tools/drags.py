"""The drags of the select tool. Each lives from a press to its release, and says what the scene would be."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from probe_studio.common.errors import UserError
from probe_studio.editing import picking
from probe_studio.editing.posed import shown_vertex
from probe_studio.editing.selection import Selection, VertexId, of_colliders, of_vertices
from probe_studio.editing.sizes import are_many
from probe_studio.editing.snapping import Pointer, fine_step, rounded, rounded_turn, snapped_angle
from probe_studio.editing.tools.motion_handles import Handle
from probe_studio.editing.tools.tool import DragResult, Ghost, Overlay, length_and_angle
from probe_studio.editing.transforms import moved, rotated, with_settings
from probe_studio.editing.workspace import Workspace
from probe_studio.scene.limits import MAX_RADIUS, MIN_RADIUS
from probe_studio.scene.model import Ints, Scene
from probe_studio.scene.vector import Vec2, tilt

STEEPEST_STAND_ANGLE = 90.0  # Nothing can rest on an overhang.
_MANY_VERTICES = 2000
_SIZE_STEP_PIXELS = 4  # A size is rounded more coarsely than a position, unless Ctrl is held.


class Fan(NamedTuple):
    """The angle filter's fan, as the canvas has drawn it."""

    centre: Vec2
    tips: tuple[Vec2, ...]
    owner: int


class CapsuleDrag(NamedTuple):
    def result(self, workspace: Workspace, pressed: Pointer, pointer: Pointer) -> DragResult:
        scene = workspace.document.committed
        offset, step = pointer.at - pressed.at, fine_step(pointer.pixel, scene.units)
        if offset.length >= pointer.pixel:  # A drag that comes back to where it began changes nothing.
            target = rounded(scene.capsule.position + offset, step)
            settles = workspace.resting != pointer.ctrl
            scene = (
                workspace.with_capsule_dragged_to(target, pointer.pixel, step)
                if settles
                else workspace.with_capsule_at(target, resting=False)
            )
        return DragResult("Move body", scene, Overlay(cursor="grabbing"))


class SizeDrag(NamedTuple):
    """A drag of the body's side or top. The soles stay where they are."""

    axis: int

    def result(self, workspace: Workspace, pressed: Pointer, pointer: Pointer) -> DragResult:
        scene = workspace.document.committed
        capsule, units = scene.capsule, scene.units
        across, up = pointer.at - capsule.position
        step = fine_step(pointer.pixel * (1 if pointer.ctrl else _SIZE_STEP_PIXELS), units)
        asked = rounded(Vec2(2 * abs(across), up), step)[self.axis]
        length = min(max(asked, step, 2 * MIN_RADIUS), 2 * MAX_RADIUS)
        width, height = (capsule.width, length) if self.axis else (length, capsule.height)
        if not capsule.is_box:  # A round body is never wider than it is tall.
            width, height = (min(width, height), height) if self.axis else (width, max(width, height))
        resized = replace(scene, capsule=capsule.reshaped(capsule.shape, width, height))
        readout = pointer.at, f"{units.length(width)} wide, {units.length(height)} tall"
        overlay = Overlay(readouts=(readout,), cursor="grabbing")
        return DragResult("Resize body", workspace.with_capsule_carried(resized), overlay)


class MoveDrag(NamedTuple):
    lead: VertexId  # The vertex that snaps. The rest of the selection follows it.

    def result(self, workspace: Workspace, pressed: Pointer, pointer: Pointer) -> DragResult:
        scene, selection = workspace.document.committed, workspace.document.selection
        collider, index = scene.colliders[self.lead[0]], self.lead[1]
        time = workspace.document.time
        start = shown_vertex(collider, index, time)
        sides = [
            side for side in (index - 1, index + 1) if collider.closed or 0 <= side < len(collider.points)
        ]
        neighbours = (
            [shown_vertex(collider, side, time) for side in sides] if len(selection.vertices) == 1 else []
        )

        def moving(owner: int, points: Ints) -> NDArray[np.bool_]:
            if selection.vertices:
                return selection.vertices.holds(owner, points)
            return np.full(len(points), owner in selection.colliders)

        target = pointer._replace(at=start + (pointer.at - pressed.at))
        snap = workspace.snap(target, neighbours[0] if neighbours else start, moving)
        # A drag that comes back to where it began changes nothing, even for a vertex off the grid.
        end = start if (pointer.at - pressed.at).length < pointer.pixel else snap.point
        readouts = [((end + other) * 0.5, length_and_angle(end - other, scene.units)) for other in neighbours]
        place = scene.units.point(end) if neighbours else f"Δ {scene.units.point(end - start)}"
        overlay = Overlay(readouts=((end, place), *readouts), snap=snap, cursor="move")
        if _is_too_large_to_follow(scene, selection):
            overlay = overlay._replace(ghost=Ghost(end - start))
            return DragResult(
                "Move", scene, overlay, postponed=partial(moved, start=start, end=end, time=time)
            )
        shown = workspace.document.scene
        # Most moves of the mouse snap to where the last one did, and then nothing need be worked out again.
        if shown is scene or shown_vertex(shown.colliders[self.lead[0]], index, time) != end:
            shown = workspace.with_capsule_carried(moved(scene, selection, start, end, time))
        return DragResult("Move", shown, overlay)


class RotateDrag(NamedTuple):
    pivot: Vec2

    def result(self, workspace: Workspace, pressed: Pointer, pointer: Pointer) -> DragResult:
        turn = ((pointer.at - self.pivot).angle - (pressed.at - self.pivot).angle + 180) % 360 - 180
        turn = rounded_turn(turn, pointer, workspace.snapping)
        scene, selection = workspace.document.committed, workspace.document.selection
        rotate = partial(rotated, degrees=turn, pivot=self.pivot, time=workspace.document.time)
        overlay = Overlay((self.pivot,), ((pointer.at, f"{turn:zg}°"),), cursor="grabbing")
        if _is_too_large_to_follow(scene, selection):
            overlay = overlay._replace(ghost=Ghost(degrees=turn, pivot=self.pivot))
            return DragResult("Rotate", scene, overlay, postponed=rotate)
        return DragResult("Rotate", workspace.with_capsule_carried(rotate(scene, selection)), overlay)


class BandDrag(NamedTuple):
    """Takes vertices of the selected colliders (of any, with Alt) if it holds some, or else colliders."""

    def result(self, workspace: Workspace, pressed: Pointer, pointer: Pointer) -> DragResult:
        document, box = workspace.document, picking.box_of(pressed.at, pointer.at)
        geometry, before = document.committed_world.geometry, document.selection
        near = picking.colliders_near(geometry, *box)
        adding_colliders = pointer.shift and not before.vertices
        among = near if pointer.alt else [] if adding_colliders else before.colliders.intersection(near)
        kept = before if pointer.shift else Selection()
        if vertices := picking.vertices_in_box(geometry, among, *box):
            selection = of_vertices(kept.vertices.joined(vertices), before.colliders)
        else:
            touched = kept.colliders.union(picking.colliders_in_box(geometry, *box))
            selection = kept if kept.vertices else of_colliders(touched)
        return DragResult("Select", document.committed, Overlay(band=box, cursor="arrow"), selection)


class StandAngleDrag(NamedTuple):
    """A drag that turns an edge of the angle filter's fan."""

    fan: Fan

    def result(self, workspace: Workspace, pressed: Pointer, pointer: Pointer) -> DragResult:
        scene = workspace.document.committed
        angle = min(tilt(pointer.at - self.fan.centre), STEEPEST_STAND_ANGLE)
        if (collider := scene.colliders[self.fan.owner]).locked:
            raise UserError(f"{collider.quoted} is locked")
        angle = snapped_angle(angle) if pointer.shift else round(angle, 1 if pointer.ctrl else 0)
        readout = pointer.at, f"stand angle of {collider.quoted}: {angle:g}°"
        changed = with_settings(scene, [self.fan.owner], stand_angle=float(angle))
        return DragResult("Set stand angle", changed, Overlay(readouts=(readout,), cursor="grabbing"))


Drag = StandAngleDrag | CapsuleDrag | SizeDrag | MoveDrag | RotateDrag | BandDrag | Handle


def _is_too_large_to_follow(scene: Scene, selection: Selection) -> bool:
    if selection.vertices:  # A few of a long line's vertices are quick to move.
        return len(selection.vertices) > _MANY_VERTICES
    return are_many(scene.colliders, selection.colliders)
