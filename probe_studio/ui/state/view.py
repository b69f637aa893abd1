"""How the scene is being looked at."""

from typing import TYPE_CHECKING, NamedTuple

from probe_studio.scene.body import Capsule
from probe_studio.scene.tiles import Grids
from probe_studio.scene.vector import ORIGIN, Vec2
from probe_studio.ui.painting.art import Art
from probe_studio.ui.painting.camera import Box, Camera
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


def following(camera: Camera, capsule: Capsule) -> Camera:
    """The camera, moved just enough to keep the feet, and the body if there is room, well inside the view."""
    inner = Vec2(camera.width, camera.height) * (_FOLLOWED_WITHIN * camera.pixel)
    middle = capsule.height / 2
    half = Vec2(min(capsule.width / 2, inner.x), middle if middle <= inner.y else inner.y / 2)
    room, away = inner - half, capsule.position + (0.0, half.y) - camera.centre
    shift = Vec2(*(each - min(max(each, -most), most) for each, most in zip(away, room, strict=True)))
    return camera._replace(centre=camera.centre + shift)
