"""The handles of a game's ground check, which set its size, its place and how far it is cast."""

from typing import Literal, NamedTuple

from probe_studio.editing.snapping import Pointer, fine_step, rounded
from probe_studio.editing.tools.tool import DragResult, Overlay
from probe_studio.editing.workspace import Workspace
from probe_studio.scene.ground_check import RANGES, centres_of, direction_of, shape_of
from probe_studio.scene.model import Scene
from probe_studio.scene.pending import with_check_corrected
from probe_studio.scene.vector import Vec2

_SMALLEST_BODY = 32  # Pixels of width. On a smaller body the handles would hide it.
_ASIDE = 16  # Pixels. The middle of the body is left to drag the body by.
_STEP_PIXELS = 2


class CheckHandle(NamedTuple):
    kind: Literal["place", "size", "distance", "spread"]
    at: Vec2

    @property
    def hint(self) -> str:
        return f"drag to set the check's {self.kind}"

    def result(self, workspace: Workspace, pressed: Pointer, pointer: Pointer) -> DragResult:
        scene, moved = workspace.document.committed, pointer.at - pressed.at
        check, units = scene.ground_check, scene.units
        step = fine_step(pointer.pixel * (1 if pointer.ctrl else _STEP_PIXELS), units)
        sizes = (
            {"radius": moved.x} if check.shape == "circle" else {"width": 2 * moved.x, "height": -2 * moved.y}
        )
        changes = {
            "place": {"x": moved.x, "y": moved.y},
            "size": sizes,
            "distance": {"distance": moved.dot(direction_of(check.settings))},
            "spread": {"spread": -2 * moved.x},
        }[self.kind]
        # A value that the hand has barely moved stays the game's own, and is not rounded.
        settings = {
            name: min(
                max(rounded(Vec2(getattr(check, name) + by, 0.0), step).x, RANGES[name][0]), RANGES[name][1]
            )
            for name, by in changes.items()
            if abs(by) > 2 * _STEP_PIXELS * pointer.pixel or (len(changes) == 1 and abs(by) >= pointer.pixel)
        }
        scene = with_check_corrected(scene, settings) if settings else scene
        text = ", ".join(f"{name} {units.length(getattr(scene.ground_check, name))}" for name in changes)
        overlay = Overlay(readouts=((pointer.at, text),), cursor="grabbing")
        return DragResult(f"Set the check's {self.kind}", scene, overlay)


def check_handles(scene: Scene, pixel: float) -> list[CheckHandle]:
    check, settings, body = scene.ground_check, scene.ground_check.settings, scene.capsule
    if body.width < _SMALLEST_BODY * pixel:
        return []
    (across, up), centres = shape_of(settings, body).extent, centres_of(settings, body)
    handles = []
    if check.distance or check.shape == "ray":
        end = centres[-1] + direction_of(settings) * check.distance
        handles.append(CheckHandle("distance", end - (0.0, up)))
    if check.shape not in ("ray", "body"):
        handles.append(CheckHandle("size", centres[-1] + (across, -up * (check.shape != "circle"))))
    if check.shape != "body":
        handles.append(CheckHandle("place", centres[0] - (max(across, _ASIDE * pixel), 0.0)))
    if len(centres) > 1:
        handles.append(CheckHandle("spread", centres[0] + (0.0, up)))
    return handles
