"""The canvas: it paints the picture, moves the camera, and hands the rest of its input to the active tool."""

from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from probe_studio.editing.selection import NOTHING
from probe_studio.editing.snapping import Pointer, fine_step, grid_steps
from probe_studio.editing.tools.check_handles import CheckHandle, check_handles
from probe_studio.editing.tools.tool import DRAG_PIXELS, Overlay
from probe_studio.editing.tools.typed_segment import NUMBER_KEYS
from probe_studio.probes.game_probe import GAME_PROBE
from probe_studio.scene.vector import Vec2
from probe_studio.ui.canvas.overview import Overview
from probe_studio.ui.controls.kept_pixels import KeptPixels
from probe_studio.ui.painting.camera import Camera
from probe_studio.ui.painting.handles import paint_ghost, paint_overlay, paint_rotate_handle
from probe_studio.ui.painting.loupe import loupe_room
from probe_studio.ui.painting.picture import Picture
from probe_studio.ui.painting.sketch import Sketch
from probe_studio.ui.painting.tracks import paint_motion_handles
from probe_studio.ui.painting.view import (
    Backdrop,
    Handles,
    backdrop_key,
    paint_awaited_level,
    paint_backdrop,
    paint_foreground,
    paint_platforms,
)
from probe_studio.ui.state.studio import Studio

Key = Qt.Key
Modifier = Qt.KeyboardModifier
Button = Qt.MouseButton
Act = Literal["press", "double_click", "move", "release"]  # The methods of a tool that take the pointer.

_ZOOM_PER_NOTCH = 1.25
_PAN_PIXELS = 60
_LOUPE_ZOOMS = (1e-4, 1e3)
_CURSORS = {
    "cross": Qt.CursorShape.CrossCursor,
    "arrow": Qt.CursorShape.ArrowCursor,
    "grab": Qt.CursorShape.OpenHandCursor,
    "grabbing": Qt.CursorShape.ClosedHandCursor,
    "move": Qt.CursorShape.SizeAllCursor,
}
_ARROWS: dict[int, Vec2] = {
    Key.Key_Left: Vec2(-1, 0),
    Key.Key_Right: Vec2(1, 0),
    Key.Key_Up: Vec2(0, 1),
    Key.Key_Down: Vec2(0, -1),
}
_TOOL_KEYS: dict[int, str] = {
    Key.Key_Return: "Enter",
    Key.Key_Enter: "Enter",
    Key.Key_Tab: "Tab",
    Key.Key_Backspace: "Backspace",
}
_MODIFIER_KEYS: dict[int, Modifier] = {
    Key.Key_Shift: Modifier.ShiftModifier,
    Key.Key_Control: Modifier.ControlModifier,
    Key.Key_Alt: Modifier.AltModifier,
}


class Canvas(QWidget):
    menu_wanted = Signal(QPoint)

    def __init__(self, studio: Studio, *, second: bool = False) -> None:
        super().__init__()
        self._studio, self._editor, self._second = studio, studio.editor, second
        self._backdrop = KeptPixels[Backdrop](self)
        self._handles = Handles()
        self.overview = None if second else Overview(studio, self)
        self._loupe_grip: QPointF | None = None  # While the loupe is dragged, where in it the mouse is.
        self._mouse = QPointF()
        self._pan_began: QPointF | None = None
        self._space_held = self._has_panned = False
        self.setAccessibleName("Second canvas" if second else "Canvas")
        self.setAccessibleDescription("The arrow keys move the body or the selection; with Ctrl, the view.")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setMouseTracking(True)
        self.setMinimumSize(160, 140)
        studio.changed.connect(self._refresh)
        studio.view_changed.connect(self._refresh)

    def paintEvent(self, event: QPaintEvent) -> None:
        picture, camera = self._picture(), self._camera
        if self._studio.game.awaits_level:
            with QPainter(self) as painter:
                paint_awaited_level(painter, self.rect(), picture.theme)
            return

        covered = [QRectF(self.overview.geometry())] if self.overview and not self.overview.isHidden() else []

        def paint_afresh(onto: QPainter) -> Backdrop:
            return paint_backdrop(Sketch(onto, camera, picture.theme), picture, covered)

        with QPainter(self) as painter:
            backdrop = self._backdrop.paint(painter, (camera, covered, backdrop_key(picture)), paint_afresh)
            sketch = Sketch(painter, camera, picture.theme)
            backdrop = paint_platforms(sketch, picture, backdrop)
            if ghost := self._editor.tool.overlay.ghost:
                paint_ghost(sketch, picture, ghost)
            paint_rotate_handle(sketch, picture)
            paint_motion_handles(sketch, picture)
            paint_overlay(sketch, self._editor.tool.overlay)
            self._handles = paint_foreground(sketch, picture, backdrop, self._handles.loupe_spot)
            for handle in self._check_handles():
                sketch.marker(handle.at, "diamond" if handle.kind == "place" else "square", "accent", 4)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if not self._second:
            self._studio.resize_view(self.width(), self.height())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._mouse = event.position()
        if event.button() != Button.LeftButton or self._space_held:
            self._pan_began, self._has_panned = event.position(), False
        elif self._is_on_loupe() and self._handles.loupe:
            self._loupe_grip = self._mouse - self._handles.loupe.topLeft()
        else:
            self._send("press", event.modifiers())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._mouse = event.position()
        if event.button() != Button.LeftButton or self._space_held or self._is_on_loupe():
            self.mousePressEvent(event)
        else:
            self._send("double_click", event.modifiers())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        shift, self._mouse = event.position() - self._mouse, event.position()
        if self._loupe_grip is not None:
            self._drag_loupe(self._mouse - self._loupe_grip)
        elif self._pan_began is None and self._is_on_loupe():
            self.setCursor(_CURSORS["grab"])
        elif self._pan_began is None:
            self._send("move", event.modifiers())
        elif self._has_panned or (self._mouse - self._pan_began).manhattanLength() > DRAG_PIXELS:
            shift, self._has_panned = shift if self._has_panned else self._mouse - self._pan_began, True
            self._studio.set_camera(self._studio.camera.panned((shift.x(), shift.y())))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._mouse = event.position()
        clicked = self._pan_began is not None and not self._has_panned
        self._pan_began, self._loupe_grip, self._has_panned = None, None, False
        if event.button() == Button.LeftButton:
            self._send("release", event.modifiers())
        elif event.button() == Button.RightButton and clicked and self._editor.tool.busy:
            self._use_tool(self._editor.finish_gesture)
        elif event.button() == Button.RightButton and clicked:
            self.menu_wanted.emit(event.globalPosition().toPoint())
        self._studio.repaint()

    def wheelEvent(self, event: QWheelEvent) -> None:
        studio, self._mouse = self._studio, event.position()
        factor = _ZOOM_PER_NOTCH ** (event.angleDelta().y() / 120)
        if self._is_on_loupe():
            studio.zoom_loupe(min(max(studio.view.loupe_zoom * factor**2, _LOUPE_ZOOMS[0]), _LOUPE_ZOOMS[1]))
        else:
            zoomed = studio.camera.zoomed(factor, (self._mouse.x(), self._mouse.y()))
            studio.set_camera(zoomed.panned((event.angleDelta().x() / 4, 0)))
            self._send("move", event.modifiers())

    def event(self, event: QEvent) -> bool:
        # In mid-gesture, typing goes to the tool before any shortcut or the focus chain sees it.
        if isinstance(event, QKeyEvent) and self._editor.tool.busy:
            key = _TOOL_KEYS.get(event.key(), event.text())
            typed = key in _TOOL_KEYS.values() or (len(key) == 1 and key in f"{NUMBER_KEYS} <")
            if typed and event.type() == QEvent.Type.ShortcutOverride:
                event.accept()
                return True
            if typed and event.type() == QEvent.Type.KeyPress:
                self._use_tool(lambda: self._editor.tool.key(key))
                self._studio.repaint()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if key in _ARROWS:
            self._arrow(_ARROWS[key], event)
        elif key in _MODIFIER_KEYS and self._editor.tool.busy:
            self._send("move", event.modifiers() | _MODIFIER_KEYS[key])
        elif key == Key.Key_Space:
            self._space_held = True
            self._refresh()
        elif key == Key.Key_Menu:
            self.menu_wanted.emit(self.mapToGlobal(self.rect().center()))
        else:
            super().keyPressEvent(event)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() in _MODIFIER_KEYS and self._editor.tool.busy:
            self._send("move", event.modifiers() & ~_MODIFIER_KEYS[event.key()])
        elif event.key() == Key.Key_Space and not event.isAutoRepeat():
            self._space_held = False
            self._refresh()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._pan_began, self._space_held, self._has_panned = None, False, False
        self._editor.tool.lose_focus()
        self._studio.repaint()

    def leaveEvent(self, event: QEvent) -> None:
        tool = self._editor.tool
        if not tool.busy and not tool.overlay.ruler:
            tool.overlay = Overlay(cursor=tool.overlay.cursor)
            self._studio.repaint()

    def _refresh(self) -> None:
        if self.cursor().shape() != self._cursor_shape:
            self.setCursor(self._cursor_shape)
        self.update()

    @property
    def _cursor_shape(self) -> Qt.CursorShape:
        own = self._editor.tool.overlay.cursor
        return _CURSORS["grabbing" if self._has_panned else "grab" if self._space_held else own]

    def _picture(self) -> Picture:
        picture, selection = self._studio.picture(second=self._second), self._studio.document.selection
        if len(picture.scene.colliders) != len(self._studio.scene.colliders):  # The game built other ground.
            selection = NOTHING
        if self._editor.tool_name != "select":  # The loupe would hide what is being drawn.
            return picture._replace(selection=selection, hidden_layers=picture.hidden_layers | {"loupe"})
        return picture._replace(selection=selection)

    def _check_handles(self) -> list[CheckHandle]:
        """A frame of a run shows the body elsewhere than the document has it, and so has none."""
        studio = self._studio
        is_editable = self._editor.tool_name == "select" and studio.scene is studio.document.scene
        is_shown = studio.probe is GAME_PROBE and not (self._second or studio.document.selection.colliders)
        return check_handles(studio.scene, self._camera.pixel) if is_editable and is_shown else []

    def _drag_loupe(self, corner: QPointF) -> None:
        if box := self._handles.loupe:
            room = loupe_room(box.width(), box.height(), self._camera)
            x, y = (
                (corner.x() - room.x()) / max(room.width(), 1),
                (corner.y() - room.y()) / max(room.height(), 1),
            )
            self._studio.move_loupe(Vec2(min(max(x, 0.0), 1.0), min(max(y, 0.0), 1.0)))

    @property
    def _camera(self) -> Camera:
        return self._studio.camera_of(second=self._second)

    def _is_on_loupe(self) -> bool:
        loupe = self._handles.loupe
        return not self._editor.tool.busy and loupe is not None and loupe.contains(self._mouse)

    def _send(self, act: Act, held: Modifier) -> None:
        camera, tool = self._camera, self._editor.tool
        at = camera.world_from_screen((self._mouse.x(), self._mouse.y()))
        pointer = Pointer(at, camera.pixel, *(bool(held & each) for each in _MODIFIER_KEYS.values()))
        before = tool.overlay
        self._editor.select_tool.fan = self._handles.fan
        self._editor.select_tool.check_handles = self._check_handles()
        self._use_tool(lambda: getattr(tool, act)(pointer))
        self._studio.point_at(pointer.at)
        if tool.overlay != before or self.cursor().shape() != self._cursor_shape:
            self._studio.repaint()

    def _use_tool(self, use: Callable[[], object]) -> None:
        """Once a tool has drawn something, the next thing to do is to drag the capsule over it."""
        editor, revision = self._editor, self._studio.document.revision
        with editor.workspace.reporting_errors():
            use()
        if (
            self._studio.document.revision != revision
            and not editor.tool.busy
            and editor.tool_name != "select"
        ):
            self._studio.hold_zoom()  # The view was fitted to the scene without this drawing.
            self._studio.choose_tool("select")

    def _arrow(self, direction: Vec2, event: QKeyEvent) -> None:
        studio, held = self._studio, event.modifiers()
        if held & Modifier.ControlModifier:
            studio.set_camera(studio.camera.panned((-direction.x * _PAN_PIXELS, direction.y * _PAN_PIXELS)))
        else:
            pixel, units = studio.camera.pixel, studio.scene.units
            coarse = held & Modifier.ShiftModifier
            step = grid_steps(pixel, units)[0] if coarse else fine_step(pixel * 3, units)
            self._editor.nudge(direction * step, repeated=event.isAutoRepeat())
