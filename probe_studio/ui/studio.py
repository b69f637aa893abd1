"""What the parts of one window share: the editor, the view, and the probes' answers for the scene on show."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from probe_studio.audit.findings import Finding
from probe_studio.audit.inspection import Inspection, inspect
from probe_studio.audit.judge import Truth, find_truth
from probe_studio.editing.document import Document
from probe_studio.editing.editor import Editor
from probe_studio.editing.workspace import rested_at_skin
from probe_studio.plugins.user_probe import UserProbe
from probe_studio.probes.catalogue import PROBES, probe_of
from probe_studio.probes.probe import Probe
from probe_studio.scene.model import Capsule, Scene
from probe_studio.scene.vector import ORIGIN, Vec2
from probe_studio.ui.painting.camera import Box, Camera, framing
from probe_studio.ui.painting.picture import Paths, Picture
from probe_studio.ui.theme import DARK
from probe_studio.ui.throttle import Throttle

_FOLLOWED_WITHIN = 0.38  # Of the view, to each side of its middle.


class ShownFrame(NamedTuple):
    """A frame of a run. It moves the capsule on show, and not the document's."""

    position: Vec2
    trace: Callable[[], Inspection | None] = lambda: None


class Studio(QObject):
    changed = Signal()  # Anything that a panel may show.
    view_changed = Signal()  # The camera, or what only the canvas shows.
    pointed = Signal()  # The mouse.
    posed = Signal()  # The capsule has been put somewhere, even if that is where it was.
    message = Signal(str)  # A message for the user; an empty one takes the last away.

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.document = Document(Scene())
        self.editor = Editor(self.document, self.message.emit)
        self.document.listeners.append(self.changed.emit)
        self.editor.workspace.skin = lambda: self.probe.skin(self.scene)
        self.theme = DARK
        self.hidden_layers: frozenset[str] = frozenset()
        self.second_name: str | None = None  # The probe of the side-by-side view, while it is open.
        self.own: UserProbe | None = None
        self._own_is_chosen = False  # Never saved with the scene, so that opening one runs no file.
        self._findings: tuple[tuple[Finding, ...], bool] = (), False
        self.loupe_zoom = 1.0
        self.running = False  # Is a run being played or replayed?
        self.camera = Camera(ORIGIN, 100.0, 800, 500)
        self.pointed_at = ORIGIN  # Where the mouse last was.
        self._framed: Box | None = None  # Kept in view through resizes, until the user moves the camera.
        self.paths: Paths | None = None
        self._shown_frame: ShownFrame | None = None
        self._posed: tuple[Scene, Scene] | None = None  # The document's scene, and that at the moment.
        self._step: int | None = None
        self._inspected: Scene | None = None
        self._inspections: dict[Probe, Inspection] = {}
        self._truth: Truth | None = None
        self.throttle = Throttle(self)  # Like `changed`, but only now and then during a drag or play.
        self.changed.connect(self._throttle)
        for signal in (self.view_changed, self.pointed):
            signal.connect(self._follow_a_gesture)

    @property
    def scene(self) -> Scene:
        scene = self.document.scene
        if self._shown_frame is None:
            return scene
        if self._posed is None or self._posed[0] is not scene:
            self._posed = scene, replace(scene, capsule=scene.capsule.at(self._shown_frame.position))
        return self._posed[1]

    @property
    def probes(self) -> dict[str, Probe]:
        return PROBES | {self.own.probe.name: self.own.probe} if self.own else PROBES

    @property
    def probe(self) -> Probe:
        return self.own.probe if self.own and self._own_is_chosen else probe_of(self.scene)

    @property
    def second_probe(self) -> Probe | None:
        return self.probes.get(self.second_name or "")

    @property
    def step(self) -> int | None:
        """The chosen step. A drag may leave the trace with fewer."""
        count = 0 if self._step is None else len(self.inspection(self.probe).run.steps)
        return min(self._step or 0, count - 1) if count else None

    @property
    def interactive(self) -> bool:
        return self.running or self.editor.tool.busy

    def _throttle(self) -> None:
        self.throttle.tell(interactive=self.interactive)

    def _follow_a_gesture(self) -> None:
        if (
            self.interactive != self.throttle.interactive
        ):  # A gesture can begin or end with no change to the scene.
            self.changed.emit()
        elif self.interactive:
            self._throttle()

    def inspection(self, probe: Probe) -> Inspection:
        scene, world = self.scene, self.document.world
        if scene is not self._inspected:
            self._inspections, self._truth, self._inspected = {}, None, scene
        if probe not in self._inspections:
            traced = self._shown_frame.trace() if self._shown_frame and probe is self.probe else None
            if traced is None:
                self._truth = self._truth or find_truth(world, scene.capsule)
            self._inspections[probe] = traced or inspect(scene, world, probe, self._truth)
        return self._inspections[probe]

    def picture(self, *, second: bool = False) -> Picture:
        probe = (second and self.second_probe) or self.probe
        step = None if second else self.step
        world, findings = self.document.world, ((), False) if second else self._findings
        return Picture(
            self.scene,
            world,
            self.inspection(probe),
            self.theme,
            step,
            self.hidden_layers,
            self.loupe_zoom,
            *findings,
            paths=self.paths,
        )

    def pictures(self) -> list[Picture]:
        return [self.picture(), *([self.picture(second=True)] if self.second_probe else [])]

    def choose_probe(self, name: str) -> None:
        """A capsule that rested at the old probe's skin comes to rest at the new one's."""
        old_skin = self.probe.skin(self.scene)
        self._step, self._own_is_chosen = None, name not in PROBES

        def chosen(scene: Scene, _: object) -> Scene:
            scene = replace(scene, probe=name) if name in PROBES else scene
            return rested_at_skin(scene, self.document.world, old_skin, self.probes[name].skin(scene))

        if (
            name in PROBES or self._shown_frame is None
        ):  # Moving the capsule alone would leave the chosen frame.
            self.editor.try_edit("Choose probe", chosen)
        self.changed.emit()

    def show_frame(self, moment: ShownFrame | None, paths: Paths | None) -> None:
        self._shown_frame, self._posed, self.paths = moment, None, paths
        if moment:
            self._follow(self.scene.capsule)
        self.changed.emit()

    def _follow(self, capsule: Capsule) -> None:
        """Move the camera just enough to keep the body, or as much as fits, well inside the view."""
        camera = self.camera
        inner = Vec2(camera.width, camera.height) * (_FOLLOWED_WITHIN * camera.pixel)
        half = Vec2(min(capsule.radius, inner.x), min((max(capsule.spheres) + capsule.radius) / 2, inner.y))
        room, away = inner - half, capsule.position + (0.0, half.y) - camera.centre
        shift = Vec2(*(each - min(max(each, -most), most) for each, most in zip(away, room, strict=True)))
        if shift != ORIGIN:
            self.centre_on(camera.centre + shift)

    def show_findings(self, findings: tuple[Finding, ...], *, stale: bool) -> None:
        if findings is not self._findings[0] or stale != self._findings[1]:
            self._findings = findings, stale
            self.view_changed.emit()

    def choose_second_probe(self, name: str | None) -> None:
        self.second_name = name
        self.changed.emit()

    def choose_step(self, step: int | None) -> None:
        self._step, self.loupe_zoom = step, 1.0
        self.changed.emit()

    def step_by(self, steps: int) -> None:
        """Past either end comes the whole picture."""
        order = [None, *range(len(self.inspection(self.probe).run.steps))]
        self.choose_step(order[(order.index(self.step) + steps) % len(order)])

    def pose(self, position: Vec2, *, resting: bool = False, merge: bool = False) -> None:
        self.posed.emit()
        self.editor.place_capsule(position, resting=resting, merge=merge)

    def switch_layer(self, key: str) -> None:
        self.hidden_layers ^= {key}
        self.changed.emit()

    def choose_tool(self, name: str) -> None:
        self.editor.choose_tool(name)
        self.changed.emit()

    def look(self, camera: Camera) -> None:
        self.camera, self._framed = camera, None
        self.view_changed.emit()

    def frame(self, box: Box) -> None:
        self.camera, self._framed = framing(box, self.camera.width, self.camera.height), box
        self.view_changed.emit()

    def centre_on(self, point: Vec2) -> None:
        self.look(self.camera._replace(centre=point))

    def keep_the_capsule_in_view(self) -> None:
        if not self.camera.sees(self.scene.capsule.feet, -10):
            self.centre_on(self.scene.capsule.feet)

    def resize_view(self, width: int, height: int) -> None:
        self.camera = self.camera._replace(width=max(width, 1), height=max(height, 1))
        if self._framed:
            self.frame(self._framed)
        else:
            self.view_changed.emit()
