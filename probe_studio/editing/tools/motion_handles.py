"""The handles on a selected platform's path, and the drags that they start."""

from typing import Literal, NamedTuple

import numpy as np

from probe_studio.editing import picking, stops
from probe_studio.editing.selection import Selection, of_colliders
from probe_studio.editing.snapping import Pointer, rounded, rounded_turn, snap_step
from probe_studio.editing.tools.tool import DragResult, Overlay
from probe_studio.editing.transforms import tidy_point
from probe_studio.editing.workspace import Workspace
from probe_studio.scene.model import Scene
from probe_studio.scene.units import trimmed
from probe_studio.scene.vector import Vec2, heading

# In pixels.
STOP_RADIUS, PIVOT_RADIUS = 8, 15
TAG_HEIGHT, _LETTER = 16, 6.2
_ARM, _BESIDE = 64, 8
_SECONDS_PER_PIXEL = 0.02
_TIME_STEP = 0.05  # Seconds.

_HINTS = {
    "stop": "drag to move this stop",
    "turn": "drag to turn it at this stop",
    "pivot": "drag what it turns about",
    "travel": "drag sideways to set the time to get there",
    "wait": "drag sideways to set the pause",
}


class Handle(NamedTuple):
    """A handle is also the drag that a press on it starts."""

    kind: Literal["stop", "turn", "pivot", "travel", "wait"]
    owner: int
    number: int  # Of the stop.
    at: Vec2
    text: str = ""
    from_platform: bool = False  # The drag began on the platform itself, and takes the stop from there.

    @property
    def hint(self) -> str:
        return _HINTS[self.kind]

    @property
    def half_size(self) -> Vec2:
        """Of a time's tag, in pixels."""
        return Vec2(len(self.text) * _LETTER / 2 + 6, TAG_HEIGHT / 2)

    def is_under(self, pointer: Pointer) -> bool:
        away = (pointer.at - self.at) * (1 / pointer.pixel)
        if self.kind in ("travel", "wait"):
            return abs(away.x) <= self.half_size.x and abs(away.y) <= self.half_size.y
        return away.length <= (PIVOT_RADIUS + 3 if self.kind == "pivot" else STOP_RADIUS + 1)

    def result(self, workspace: Workspace, pressed: Pointer, pointer: Pointer) -> DragResult:
        drag = {"stop": _moved, "turn": _turned, "pivot": _pivoted}.get(self.kind, _timed)
        label, scene, text = drag(self, workspace, pressed, pointer)
        if (pointer.at - pressed.at).length < pointer.pixel and self.kind != "turn":
            scene = workspace.document.committed
        overlay = Overlay(readouts=((pointer.at, text),) if text else (), cursor="grabbing")
        selection = of_colliders([self.owner]) if self.from_platform else None
        return DragResult(label, workspace.with_capsule_carried(scene), overlay, selection)


def edited_platform(scene: Scene, selection: Selection) -> int | None:
    """The collider whose motion has handles: the only one selected, if it moves."""
    if len(selection.colliders) != 1 or selection.vertices:
        return None
    [index] = selection.colliders
    collider = scene.colliders[index]
    return index if collider.motion and not (collider.hidden or collider.locked) else None


def motion_handles(scene: Scene, selection: Selection, time: float, pixel: float) -> list[Handle]:
    """The handles in front come first."""
    if (owner := edited_platform(scene, selection)) is None:
        return []
    collider, chosen = scene.colliders[owner], selection.stop
    assert collider.motion
    listed, middle = stops.editable_stops(collider), collider.middle
    spots = [stops.pose_of(collider, stop).apply(middle) for stop in listed]
    places, handles, tags = stops.places_of(listed), list[Handle](), list[Handle]()

    def add_tag(kind: Literal["travel", "wait"], number: int, at: Vec2, side: Vec2, text: str) -> None:
        tag = Handle(kind, owner, number, at, text)
        reach = abs(side.x) * tag.half_size.x + abs(side.y) * tag.half_size.y + _BESIDE
        tag = tag._replace(at=at + side * (reach * pixel))
        while any(_overlap(tag, other, pixel) for other in tags):
            tag = tag._replace(at=tag.at + (0.0, (TAG_HEIGHT + 2) * pixel * (1 if side.y > 0 else -1)))
        tags.append(tag)

    below = Vec2(0.0, -(PIVOT_RADIUS - 2) * pixel)
    for number, (stop, spot, place) in enumerate(zip(listed, spots, places, strict=True)):
        is_first_visit = places.index(place) == number
        if is_first_visit:
            handles.insert(
                0 if number == chosen else len(handles), Handle("stop", owner, number, spot, str(place))
            )
        if number not in stops.detailed(listed, chosen):
            continue
        if stop.wait or number == chosen:
            add_tag("wait", number, spot + below, Vec2(0.0, -1.0), f"waits {trimmed(stop.wait, 2)} s")
        if number:
            leg, text = spot - spots[number - 1], f"{trimmed(stop.travel, 2)} s"
            if leg.length > 2 * PIVOT_RADIUS * pixel:  # The ways there and back have a side each.
                along = leg.unit()
                arrow = "→↑←↓"[round(along.angle / 90) % 4]
                add_tag("travel", number, spot - leg * 0.5, Vec2(-along.y, along.x), f"{arrow} {text}")
            else:
                add_tag("travel", number, spot + below, Vec2(0.0, -1.0), f"{text} to {place}")
    if chosen is not None and chosen < len(listed):
        stop = listed[chosen]
        tip = collider.pivot + stop.offset + heading(90 + stop.degrees) * (_ARM * pixel)
        handles.append(Handle("turn", owner, chosen, tip))
    if collider.motion.turns:
        tags.append(Handle("pivot", owner, 0, collider.pose_at(time).apply(collider.pivot)))
    return handles + tags


def outline_under(scene: Scene, selection: Selection, pointer: Pointer) -> Handle | None:
    """The stop whose ghost of the platform is under the pointer."""
    if (owner := edited_platform(scene, selection)) is None:
        return None
    collider = scene.colliders[owner]
    listed = stops.editable_stops(collider)
    for number in stops.detailed(listed, selection.stop):
        at = stops.pose_of(collider, listed[number]).inverse.apply(pointer.at)
        if picking.is_on(collider, at, pointer.grab):
            return Handle("stop", owner, number, pointer.at)
    return None


def time_on_track(scene: Scene, selection: Selection, pointer: Pointer) -> tuple[int, float] | None:
    """The platform whose path is under the pointer, and when it first passes there."""
    owner = edited_platform(scene, selection)
    if owner is None or len(stops.editable_stops(scene.colliders[owner])) < 2:
        return None
    times, track = stops.track_of(scene.colliders[owner])
    starts, legs = track[:-1] - pointer.at, np.diff(track, axis=0)
    shares = np.clip(-(starts * legs).sum(axis=1) / np.maximum((legs**2).sum(axis=1), 1e-300), 0, 1)
    near = np.flatnonzero((np.hypot(*(starts + legs * shares[:, None]).T) <= pointer.grab) & legs.any(axis=1))
    if not len(near):
        return None
    return owner, round(float(times[near[0]] + shares[near[0]] * np.diff(times)[near[0]]), 2)


def _overlap(one: Handle, other: Handle, pixel: float) -> bool:
    away, room = one.at - other.at, (one.half_size + other.half_size) * pixel
    return abs(away.x) < room.x and abs(away.y) < room.y


def _moved(
    handle: Handle, workspace: Workspace, pressed: Pointer, pointer: Pointer
) -> tuple[str, Scene, str]:
    """The vertex nearest to the press snaps to other colliders, or else the offset to the grid."""
    document, owner, number = workspace.document, handle.owner, handle.number
    scene, units = document.committed, document.committed.units
    collider = scene.colliders[owner]
    assert collider.motion
    listed = stops.editable_stops(collider)
    stop = listed[number]
    start = Vec2(*collider.motion.key_at(document.time)[1:3]) if handle.from_platform else stop.offset
    corners = stops.pose_of(collider, stop._replace(offset=start)).apply_to_all(collider.points)
    lead = Vec2(*corners[np.hypot(*(corners - pressed.at).T).argmin()].tolist()) - start
    offset = start + (pointer.at - pressed.at)
    snap = workspace.snap(
        pointer._replace(at=lead + offset),
        lead + listed[number - 1 if number else min(1, len(listed) - 1)].offset,
        lambda index, points: np.full(len(points), index == owner),
    )
    is_free = snap.to in ("grid", "nothing")
    offset = rounded(offset, snap_step(pointer, workspace.snapping, units)) if is_free else snap.point - lead
    moved = stops.with_stop_placed(scene, owner, number, offset=tidy_point(offset))
    return "Move stop", moved, f"Δ {units.point(offset)}"


def _turned(handle: Handle, workspace: Workspace, _: Pointer, pointer: Pointer) -> tuple[str, Scene, str]:
    """The angle goes on from the one on show, so that a drag can wind up whole turns."""
    document, owner, number = workspace.document, handle.owner, handle.number
    collider = document.committed.colliders[owner]
    stop = stops.editable_stops(collider)[number]
    shown = stops.editable_stops(document.scene.colliders[owner])
    last = shown[number].degrees if number < len(shown) else stop.degrees
    angle = last + ((pointer.at - collider.pivot - stop.offset).angle - 90 - last + 180) % 360 - 180
    angle = rounded_turn(angle, pointer, workspace.snapping)
    return (
        "Turn stop",
        stops.with_stop_placed(document.committed, owner, number, degrees=angle),
        f"{angle:g}°",
    )


def _pivoted(
    handle: Handle, workspace: Workspace, pressed: Pointer, pointer: Pointer
) -> tuple[str, Scene, str]:
    scene = workspace.document.committed
    collider = scene.colliders[handle.owner]
    assert collider.motion
    shown = workspace.snap(pointer._replace(at=handle.at + (pointer.at - pressed.at))).point
    pivot = tidy_point(shown - collider.motion.key_at(workspace.document.time)[1:3])
    return "Move pivot", stops.with_motion(scene, handle.owner, pivot=pivot), scene.units.point(pivot)


def _timed(
    handle: Handle, workspace: Workspace, pressed: Pointer, pointer: Pointer
) -> tuple[str, Scene, str]:
    scene, step = workspace.document.committed, stops.SHORTEST_TRAVEL if pointer.ctrl else _TIME_STEP
    before = getattr(stops.editable_stops(scene.colliders[handle.owner])[handle.number], handle.kind)
    asked = before + (pointer.at.x - pressed.at.x) / pointer.pixel * _SECONDS_PER_PIXEL
    seconds = max(round(round(asked / step) * step, 2), step if handle.kind == "travel" else 0.0)
    timed = stops.with_stop_timed(scene, handle.owner, handle.number, **{handle.kind: seconds})
    return "Set travel time" if handle.kind == "travel" else "Set pause", timed, ""
