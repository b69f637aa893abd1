"""Everything that one picture shows."""

from typing import NamedTuple

import numpy as np

from probe_studio.audit.findings import Finding
from probe_studio.audit.inspection import Inspection
from probe_studio.editing.selection import NOTHING, Selection
from probe_studio.physics.geometry import Geometry
from probe_studio.physics.world import World
from probe_studio.runs.events import Event
from probe_studio.runs.recording import Frames
from probe_studio.scene.model import Ints, Scene
from probe_studio.tracing.steps import Group, Step, walk
from probe_studio.ui.theme import Theme


class Paths(NamedTuple):
    frames: Frames
    old: Frames  # Of the run before.
    events: list[Event]
    differs_at: int | None


class Picture(NamedTuple):
    scene: Scene
    world: World
    inspection: Inspection | None  # None in a preview.
    theme: Theme
    step: int | None = None  # Build the trace up to this step only.
    hidden_layers: frozenset[str] = (
        frozenset()
    )  # The keys of the layers, "grid" and "loupe" that are switched off.
    loupe_zoom: float = 1.0
    findings: tuple[Finding, ...] = ()
    findings_are_stale: bool = False
    selection: Selection = NOTHING
    paths: Paths | None = None

    @property
    def geometry(self) -> Geometry:
        return self.world.geometry

    @property
    def steps(self) -> list[tuple[Step, tuple[Group, ...]]]:
        """The steps up to the chosen one, each with the groups that it is in."""
        steps = list(walk(self.inspection.steps if self.inspection else ()))
        return steps if self.step is None else steps[: self.step + 1]

    @property
    def selected(self) -> Ints:
        """The selected colliders that are not hidden."""
        owners = np.fromiter(self.selection.colliders, np.int64)
        shown: Ints = owners[self.geometry.shown[owners]]
        return shown

    def shows(self, layer: str) -> bool:
        return layer not in self.hidden_layers
