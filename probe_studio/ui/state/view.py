"""How the scene is being looked at, and the changes to that which need no scene."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtCore import QObject, Signal, SignalInstance

from probe_studio.scene.body import Capsule
from probe_studio.scene.tiles import Grids
from probe_studio.scene.vector import ORIGIN, Vec2
from probe_studio.ui.painting.art import Art
from probe_studio.ui.painting.camera import Box, Camera, at_least, framing
from probe_studio.ui.painting.finding_marks import NO_MARKS, FindingMarks
from probe_studio.ui.theme import Theme

if TYPE_CHECKING:
    from probe_studio.audit.walking.trail import Trail

_FOLLOWED_WITHIN = 0.38  # Of the view, to each side of its middle.


class ViewState(NamedTuple):
    theme: Theme
    camera: Camera = Camera(ORIGIN, 100.0, 800, 500)
    framed: Box | None = None  # This box is kept in view through resizes, until the user moves the camera.
    pointer: Vec2 = ORIGIN  # Where the mouse last was.
    hidden_layers: frozenset[str] = frozenset()
    loupe_zoom: float = 1.0
    loupe_at: Vec2 | None = None
    step: int | None = None
    stage: str | None = None  # The key of the chosen stage.
    pointed_stage: str | None = None
    animated: tuple[str, float] | None = None  # A stage, and how far its animation has got.
    lesson_layers: frozenset[str] | None = None
    marks: FindingMarks = NO_MARKS
    findings_are_stale: bool = False
    trail: "Trail | None" = None
    art: Art | None = None
    grids: Grids = ()

    @property
    def lit_stage(self) -> str | None:
        return self.animated[0] if self.animated else self.pointed_stage or self.stage


class ViewModel(QObject):
    changed = Signal()  # Anything that a panel may show has changed.
    view_changed = Signal()  # The camera, or something that only the canvas shows, has changed.
    pointed = Signal()  # The mouse has moved.

    def __init__(self, parent: QObject, theme: Theme) -> None:
        super().__init__(parent)
        self._view = ViewState(theme)

    @property
    def view(self) -> ViewState:
        return self._view

    @property
    def camera(self) -> Camera:
        return self._view.camera

    @property
    def theme(self) -> Theme:
        return self._view.theme

    def repaint(self) -> None:
        self.view_changed.emit()

    def show_findings(self, marks: FindingMarks, *, stale: bool, trail: "Trail | None" = None) -> None:
        """What an audit walked says nothing of a scene that has changed since."""
        view, trail = self._view, None if stale else trail
        if marks is not view.marks or stale != view.findings_are_stale or trail is not view.trail:
            self._update_view(self.view_changed, marks=marks, findings_are_stale=stale, trail=trail)

    def show_art(self, art: Art | None, grids: Grids) -> None:
        if art or grids or self._view.art or self._view.grids:
            self._update_view(self.changed, art=art, grids=grids)

    def choose_step(self, step: int | None) -> None:
        self._update_view(self.changed, step=step, loupe_zoom=1.0, animated=None)

    def choose_stage(self, key: str | None) -> None:
        self._update_view(self.changed, stage=key, step=None, loupe_zoom=1.0, animated=None)

    def point_at_stage(self, key: str | None) -> None:
        if key != self._view.pointed_stage:
            self._update_view(self.view_changed, pointed_stage=key)

    def animate_stage(self, key: str | None, progress: float = 0.0) -> None:
        same = self._view.animated is not None and self._view.animated[0] == key
        self._update_view(self.view_changed if same else self.changed, animated=key and (key, progress))

    def focus_on(self, stage: str | None = None, layers: Iterable[str] | None = None) -> None:
        """Draw only what a lesson needs or, by default, everything."""
        self._view = self._view._replace(lesson_layers=None if layers is None else frozenset(layers))
        self.choose_stage(stage)

    def set_theme(self, theme: Theme) -> None:
        self._update_view(self.changed, theme=theme)

    def hide_layers(self, keys: Iterable[str]) -> None:
        if (hidden := frozenset(keys)) != self._view.hidden_layers:
            self._update_view(self.changed, hidden_layers=hidden)

    def switch_layer(self, key: str) -> None:
        self.hide_layers(self._view.hidden_layers ^ {key})

    def zoom_loupe(self, zoom: float) -> None:
        self._update_view(self.view_changed, loupe_zoom=zoom)

    def move_loupe(self, spot: Vec2) -> None:
        self._update_view(self.view_changed, loupe_at=spot)

    def hold_zoom(self) -> None:
        """A panel is about to take room from the canvas, or give some back."""
        self._view = self._view._replace(framed=None)

    def point_at(self, point: Vec2) -> None:
        self._update_view(self.pointed, pointer=point)

    def set_camera(self, camera: Camera) -> None:
        self._update_view(self.view_changed, camera=camera, framed=None)

    def frame(self, box: Box) -> None:
        camera = framing(box, self.camera.width, self.camera.height)
        self._update_view(self.view_changed, camera=camera, framed=box)

    def show_at_least(self, box: Box) -> None:
        """It never zooms in. A view that has the box in it already stays, and so does a lesson's."""
        if self._view.lesson_layers is None and not all(map(self.camera.sees, box)):
            self.frame(at_least(box, Vec2(self.camera.width, self.camera.height) * self.camera.pixel))

    def centre_on(self, point: Vec2) -> None:
        self.set_camera(self.camera._replace(centre=point))

    def _update_view(self, signal: SignalInstance, **fields: Any) -> None:
        self._view = self._view._replace(**fields)
        signal.emit()


def following(camera: Camera, capsule: Capsule) -> Camera:
    """The camera, moved just enough to keep the feet, and the body if there is room, well inside the view."""
    inner = Vec2(camera.width, camera.height) * (_FOLLOWED_WITHIN * camera.pixel)
    middle = capsule.height / 2
    half = Vec2(min(capsule.width / 2, inner.x), middle if middle <= inner.y else inner.y / 2)
    room, away = inner - half, capsule.position + (0.0, half.y) - camera.centre
    shift = Vec2(*(each - min(max(each, -most), most) for each, most in zip(away, room, strict=True)))
    return camera._replace(centre=camera.centre + shift)
