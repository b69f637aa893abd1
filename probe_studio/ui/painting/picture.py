"""Everything that one picture shows."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from probe_studio.audit.inspection import Inspection
from probe_studio.common.caching import memoize_by_identity
from probe_studio.editing.selection import NOTHING, Selection
from probe_studio.physics.geometry import Geometry
from probe_studio.physics.godot.records import ANGLE_ALLOWANCE
from probe_studio.physics.world import World
from probe_studio.runs.events import Event
from probe_studio.runs.events.comparison import Fate
from probe_studio.runs.frames import Frames
from probe_studio.scene.model import Collider, Ints, Scene
from probe_studio.scene.tiles import Grids
from probe_studio.scene.vector import Vec2
from probe_studio.tracing.stages import Stage
from probe_studio.ui.painting.art import Art
from probe_studio.ui.painting.finding_marks import NO_MARKS, FindingMarks
from probe_studio.ui.theme import Theme

if TYPE_CHECKING:
    from probe_studio.audit.walking.trail import Trail


class Paths(NamedTuple):
    frames: Frames
    old: Frames  # Of the run before.
    events: list[Event]
    differs_at: int | None
    fates: tuple[Fate, ...] = ()  # What became of the events of the game's run before.


class Ride(NamedTuple):
    """A frame of a body that is on a platform, or has just lost it."""

    owner: int
    platform: Collider
    dt: float
    step: Vec2  # How far the body went in the frame.
    ground: Vec2  # The platform's point that is nearest to the soles.
    since: float  # A little earlier, or when the frame's event began.
    stood_at: Vec2  # The soles at that time.
    is_left_behind: bool


class Picture(NamedTuple):
    scene: Scene
    world: World
    inspection: Inspection | None  # None in a preview.
    theme: Theme
    step: int | None = None  # Build the trace up to this step only.
    hidden_layers: frozenset[str] = frozenset()  # Beside the layers' keys, there are "grid" and "loupe".
    stage: str | None = None  # The key of the stage to light up. The others are dimmed.
    progress: float | None = None  # While the stages are animated, this is how far the lit one has got.
    lesson_layers: frozenset[str] | None = None  # A lesson draws only these of the layers of ideas.
    loupe_zoom: float = 1.0
    loupe_at: Vec2 | None = None  # Where the user has put it, in fractions of the room that it has.
    marks: FindingMarks = NO_MARKS
    findings_are_stale: bool = False
    selection: Selection = NOTHING
    paths: Paths | None = None
    ride: Ride | None = None
    trail: "Trail | None" = None
    art: Art | None = None
    grids: Grids = ()

    @property
    def geometry(self) -> Geometry:
        return self.world.geometry

    @property
    def selected(self) -> Ints:
        """The selected colliders that are not hidden."""
        owners = _as_array(self.selection.colliders)
        shown: Ints = owners[self.geometry.shown[owners]]
        return shown

    @property
    def lit_stage(self) -> Stage | None:
        """The stage that holds the chosen step or else has the chosen key, if the trace has one."""
        stages = self.inspection.stages if self.inspection else []
        if self.step is not None:
            return next((stage for stage in stages if self.step in stage.indices), None)
        return next((stage for stage in stages if stage.key == self.stage), None)

    @property
    def deciding(self) -> tuple[str, ...]:
        """The ideas that are drawn in full because they decide this pose, while no stage is lit."""
        return self.inspection.deciding if self.inspection and self.lit_stage is None else ()

    @property
    def floor_limit(self) -> float | None:
        """The steepest floor, in degrees, if Godot's check decides that and not the stand angles."""
        angle = self.inspection.run.settings.get("floor_max_angle") if self.inspection else None
        return None if angle is None else angle + math.degrees(ANGLE_ALLOWANCE)

    @property
    def shown_art(self) -> Art | None:
        return self.art if self.shows("art") else None

    def shows(self, layer: str) -> bool:
        return layer not in self.hidden_layers

    def wants(self, layer: str) -> bool:
        """Is it switched on and, in a lesson, one of those that the lesson needs?"""
        return self.shows(layer) and (self.lesson_layers is None or layer in self.lesson_layers)


@memoize_by_identity  # Every frame asks, and thousands may be selected.
def _as_array(indices: frozenset[int]) -> Ints:
    return np.fromiter(indices, np.int64)
