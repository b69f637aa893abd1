"""What the canvas asks of a tool. A tool previews freely and commits once, so cancelling repairs nothing."""

from collections.abc import Callable
from typing import NamedTuple

from probe_studio.editing.selection import Selection
from probe_studio.editing.snapping import Pointer, Snap
from probe_studio.editing.transforms import turned
from probe_studio.editing.workspace import Workspace
from probe_studio.scene.model import Floats, Scene
from probe_studio.scene.units import Units, fixed
from probe_studio.scene.vector import ORIGIN, Vec2

DRAG_PIXELS = 4  # A press that moves less is a click.


class Ghost(NamedTuple):
    """Where the selection would be: turned about the pivot, and then moved."""

    offset: Vec2 = ORIGIN
    degrees: float = 0.0
    pivot: Vec2 = ORIGIN

    def placed(self, points: Floats) -> Floats:
        return turned(points, self.degrees, self.pivot) + self.offset


class Overlay(NamedTuple):
    """What a tool wants drawn, in world metres."""

    handles: tuple[Vec2, ...] = ()
    readouts: tuple[tuple[Vec2, str], ...] = ()
    snap: Snap | None = None
    band: tuple[Vec2, Vec2] | None = None
    ruler: tuple[Vec2, Vec2] | None = None
    hovered: tuple[Vec2, ...] = ()  # A vertex, or the ends of a segment.
    cursor: str = "cross"
    ghost: Ghost | None = None


class DragResult(NamedTuple):
    label: str
    scene: Scene
    overlay: Overlay
    selection: Selection | None = None
    # A selection that is too large to follow the mouse has only a ghost, and this edit is made on release.
    postponed: Callable[[Scene, Selection], Scene] | None = None


class Tool:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.document = workspace, workspace.document
        self.overlay = Overlay()

    @property
    def hint(self) -> str:
        raise NotImplementedError

    @property
    def busy(self) -> bool:
        """Is a gesture under way?"""
        raise NotImplementedError

    @property
    def placed(self) -> tuple[Vec2, ...]:
        """The points of a gesture that would take long to make again."""
        return ()

    def scene_so_far(self) -> Scene:
        """The committed scene, with what has been placed."""
        return self.document.committed

    def press(self, pointer: Pointer) -> None:
        raise NotImplementedError

    def move(self, pointer: Pointer) -> None:
        raise NotImplementedError

    def release(self, pointer: Pointer) -> None:
        """A tool that works by clicks has nothing to do."""

    def double_click(self, pointer: Pointer) -> None:
        self.press(pointer)

    def key(self, key: str) -> bool:
        """Take a character, "Enter", "Tab" or "Backspace". False if it means nothing now."""
        return False

    def cancel(self) -> None:
        self.overlay = Overlay(cursor=self.overlay.cursor)
        self.document.clear_preview()

    def finish(self) -> None:
        """Something else is about to happen: keep what has been placed, and drop what is in mid-air."""
        self.cancel()

    def lose_focus(self) -> None:
        if self.busy:
            self.cancel()

    def undo_step(self) -> None:
        """Undo, in the middle of a gesture."""
        self.cancel()


def is_drag(pressed_at: Vec2, pointer: Pointer) -> bool:
    return (pointer.at - pressed_at).length > DRAG_PIXELS * pointer.pixel


def length_and_angle(offset: Vec2, units: Units) -> str:
    return f"{units.length(offset.length)}  ·  {fixed(offset.angle, 1)}°"
