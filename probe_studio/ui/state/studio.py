"""What the parts of one window share: the editor, the view, and the probes' answers for the scene on show."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Final, NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from probe_studio.audit.inspection import Inspection, inspect
from probe_studio.audit.judge import Truth, truth_in
from probe_studio.controllers.catalogue import CONTROLLERS, controller_of
from probe_studio.controllers.controller import Controller
from probe_studio.controllers.step import Setup
from probe_studio.editing.character import with_character
from probe_studio.editing.document import Document
from probe_studio.editing.editor import Editor
from probe_studio.editing.transforms import selection_box
from probe_studio.editing.workspace import rested_at_skin
from probe_studio.physics.world import World
from probe_studio.plugins.user_controller import UserController
from probe_studio.plugins.user_probe import UserProbe
from probe_studio.probes.catalogue import PRESETS, PROBES, probe_of
from probe_studio.probes.game_probe import GAME_PROBE
from probe_studio.probes.probe import Probe
from probe_studio.runs.causes.evidence import Cause
from probe_studio.scene.model import Scene
from probe_studio.scene.pending import is_imported
from probe_studio.scene.vector import Vec2
from probe_studio.tracing.steps import flatten
from probe_studio.ui.cursor import busy_cursor
from probe_studio.ui.painting.camera import Camera, around, framing
from probe_studio.ui.painting.picture import Paths, Picture, Ride
from probe_studio.ui.state.game import GameState
from probe_studio.ui.state.steadying import Steadier
from probe_studio.ui.state.view import ViewModel, following
from probe_studio.ui.theme import Theme

_THROTTLE = 100  # The most milliseconds between two refreshes of the panels, during a drag or play.
_OF_THE_ARTICLE = "ray", "sphere", "sphere-all", "sphere-shrunk", "near-far", "scc"
_FOR_A_GAME = "ray", "sphere", "near-far", GAME_PROBE.name
_FOR_A_BOX = "ray", "box-cast", GAME_PROBE.name


class Offer(NamedTuple):
    """A button beside a message."""

    title: str
    run: Callable[[], object]


class ShownFrame(NamedTuple):
    """A frame of a run. It moves the capsule on show, and not the document's."""

    position: Vec2
    trace: Callable[[], Inspection | None] = lambda: None
    events: Sequence[str] = ()  # The kinds that hold in it.
    cause: Callable[[], Cause | None] = lambda: None  # The cause is that of the first event.
    time: float = 0.0  # The frame met the platforms as they are at this time.
    ride: Ride | None = None
    # A log may have the platforms elsewhere, and a game may have built other ground.
    world: World | None = None


class ShownRun(NamedTuple):
    frame: ShownFrame | None = None
    paths: Paths | None = None


NO_RUN = ShownRun()


class Studio(ViewModel):
    changed_throttled = Signal()  # The same, but only now and then during a drag or play.
    posed = Signal()  # The capsule has been put somewhere, even if that is where it was.
    rerun_requested = Signal()  # A change was made for its effect on the run, even if only to the terrain.
    model_chosen = Signal()  # Another character is wanted in place of the running game.
    message = Signal(str, object)  # An empty text takes the last away. It may come with an Offer.

    def __init__(self, parent: QObject, theme: Theme) -> None:
        super().__init__(parent, theme)
        self.document: Final = Document(Scene(), self.changed.emit)
        self.game: Final = GameState(self.document)
        self.editor: Final = Editor(
            self.document, self.show_message, lambda: self.probe.skin(self.scene), busy_cursor
        )
        self.user_probe: UserProbe | None = None
        self.user_controller: UserController | None = None
        # Neither choice is saved with the scene, so that opening one runs no file.
        self._user_probe_is_chosen = self._user_controller_is_chosen = False
        self._second_probe_name = ""  # The probe of the side-by-side view, while that is open.
        self._second_controller_name = ""  # Without one, that view has the first one's controller.
        self._run = self._second_run = NO_RUN
        self._second_pane: tuple[object, Scene, Inspection] | None = None
        self._running = self._time_passes = self._was_interactive = False
        self._steadier = Steadier()
        self._posed: tuple[Scene, Scene] | None = None  # The document's scene, and that of the shown frame.
        self._inspected: tuple[Scene, World] | None = None
        self._inspections: dict[Probe, Inspection] = {}
        self._truth: Truth | None = None
        self._throttle = QTimer(self, interval=_THROTTLE, singleShot=True)
        self._throttle.timeout.connect(self.changed_throttled)
        self.changed.connect(self._pass_on_throttled)
        for signal in (self.view_changed, self.pointed):
            signal.connect(self._follow_gesture)

    @property
    def scene(self) -> Scene:
        scene = self.document.scene
        if self._run.frame is None:
            return scene
        if self._posed is None or self._posed[0] is not scene:
            self._posed = scene, replace(scene, capsule=scene.capsule.at(self._run.frame.position))
        return self._posed[1]

    @property
    def probes(self) -> dict[str, Probe]:
        own = self.user_probe
        return PROBES | {own.probe.name: own.probe} if own else PROBES

    @property
    def offered_probes(self) -> dict[str, Probe]:
        """All that make sense in the scene. A probe in pixels waits until the scene has pixels."""
        has_pixels, presets = self.scene.units.pixels_per_metre != 1, {each.name for each in PRESETS}
        return self._probes_where(
            lambda each: (
                (has_pixels or not each.works_in_pixels)
                and (each.name not in presets or each.name in _FOR_A_BOX)
            )
        )

    @property
    def listed_probes(self) -> dict[str, Probe]:
        """The few that suit this body, and whoever brought it."""
        if not self.offers_probes:
            return self._probes_where(lambda _: False)
        of_a_round_body = _FOR_A_GAME if is_imported(self.scene) else _OF_THE_ARTICLE
        suited = _FOR_A_BOX if self.scene.capsule.is_box else of_a_round_body
        return self._probes_where(lambda each: each.name in suited)

    @property
    def offers_probes(self) -> bool:
        """An engine's own body finds the ground by itself, so there is no probe to choose."""
        return self.probe.name != self.controller.builtin_probe

    def _probes_where(self, suits: Callable[[Probe], bool]) -> dict[str, Probe]:
        chosen = self.probe, self.second_probe
        return {
            name: each for name, each in self.probes.items() if each in chosen or each.is_users or suits(each)
        }

    @property
    def probe(self) -> Probe:
        return (
            self.user_probe.probe if self.user_probe and self._user_probe_is_chosen else probe_of(self.scene)
        )

    @property
    def second_probe(self) -> Probe | None:
        return self.probes.get(self._second_probe_name)

    @property
    def controllers(self) -> dict[str, Controller]:
        game = self.game.controller
        return {game.name: game} | self.models if game else self.models

    @property
    def models(self) -> dict[str, Controller]:
        """The controllers that make their frames here."""
        own = self.user_controller
        return CONTROLLERS | {own.controller.name: own.controller} if own else CONTROLLERS

    @property
    def offers_characters(self) -> bool:
        """The toolbar offers controllers once one has been chosen. Until then, the Body tab alone does."""
        return bool(self.scene.controller or self.user_controller or self.second_controller)

    @property
    def controller(self) -> Controller:
        return self._override or controller_of(self.document.scene, self.probe)

    @property
    def second_controller(self) -> Controller | None:
        return self.models.get(self._second_controller_name)

    @property
    def _override(self) -> Controller | None:
        """The controller that runs in place of the scene's."""
        return self.game.controller or self._chosen_user_controller

    @property
    def _chosen_user_controller(self) -> Controller | None:
        own = self.user_controller
        return own.controller if own and self._user_controller_is_chosen else None

    @property
    def step(self) -> int | None:
        """The chosen step. A drag may leave the trace with fewer."""
        count = 0 if self._view.step is None else self._step_count()
        return min(self._view.step or 0, count - 1) if count else None

    @property
    def interactive(self) -> bool:
        """Is a drag or a run under way, or are the platforms moving?"""
        return self._running or self._time_passes or self.editor.tool.busy

    def show_message(self, text: str, offer: Offer | None = None) -> None:
        self.message.emit(text, offer)

    def refresh(self) -> None:
        """For a part of the window whose own state has changed, and is shown by others."""
        self.changed.emit()

    def setup(self, *, second: bool = False) -> Setup:
        """A run is of the committed scene, and never of a preview."""
        scene, world = self.document.committed, self.document.starting_world
        if second and self.second_probe:
            # A controller that runs no probe would only repeat the first run, under the second probe's name.
            usual = CONTROLLERS[self.second_probe.controller] if self.controller.builtin_probe else None
            override = self.second_controller or usual or self._chosen_user_controller
            return Setup(scene, world, self.second_probe, override)
        return Setup(scene, world, self.probe, self._override)

    def setup_without_fixes(self) -> Setup:
        return Setup(*self.game.for_logs(), self.probe, self._override)

    def log_setup(self) -> Setup:
        """The game that wrote a log has none of the scene's pending fixes."""
        return replace(self.setup_without_fixes(), override=self._chosen_user_controller)

    def inspection(self, probe: Probe) -> Inspection:
        scene, world = self.scene, self.document.world
        if not (self._inspected and scene is self._inspected[0] and world is self._inspected[1]):
            self._inspections, self._truth, self._inspected = {}, None, (scene, world)
        if probe not in self._inspections:
            frame = self._run.frame if probe is self.probe else None
            traced = frame.trace() if frame else None
            if traced is None:
                self._truth = self._truth or truth_in(scene, world, scene.capsule)
            inspection = traced or inspect(scene, world, probe, self._truth)
            if probe is self.probe and not frame:
                dragging = self.editor.tool.busy
                inspection = self._steadier.steadied(inspection, world, self.camera.pixel, dragging=dragging)
                if self.editor.select_tool.turns_the_fan:  # The fan must not vanish from under the hand.
                    inspection = inspection._replace(held=("filter",))
            self._inspections[probe] = inspection.during(frame.events, frame.cause()) if frame else inspection
        return self._inspections[probe]

    def picture(self, *, second: bool = False) -> Picture:
        view, logged = self._view, self._run.frame and self._run.frame.world
        picture = Picture(
            replace(self.scene, colliders=logged.geometry.colliders) if logged else self.scene,
            logged or self.document.world,
            self.inspection(self.probe),
            view.theme,
            hidden_layers=view.hidden_layers,
            stage=view.lit_stage,
            progress=view.animated[1] if view.animated else None,
            lesson_layers=view.lesson_layers,
            loupe_zoom=view.loupe_zoom,
            loupe_at=view.loupe_at,
            paths=self._run.paths,
            ride=self._run.frame.ride if self._run.frame else None,
            art=view.art,
            grids=view.grids,
        )
        if second and self.second_probe:
            scene, inspection = self._posed_and_inspected(self.second_probe)
            frame = self._second_run.frame  # Another character may have another frame rate.
            return picture._replace(
                world=picture.world.at(frame.time) if frame else picture.world,
                ride=frame.ride if frame else picture.ride,
                scene=scene,
                inspection=inspection,
                paths=self._second_run.paths or picture.paths,
            )
        step = None if view.animated or view.pointed_stage else self.step
        return picture._replace(
            step=step, marks=view.marks, findings_are_stale=view.findings_are_stale, trail=view.trail
        )

    def camera_of(self, *, second: bool) -> Camera:
        """Side by side there is one camera, except that each pane keeps its own run's body in view."""
        frame = self._second_run.frame if second else None
        return following(self.camera, self.scene.capsule.at(frame.position)) if frame else self.camera

    def _posed_and_inspected(self, second: Probe) -> tuple[Scene, Inspection]:
        frame, scene = self._second_run.frame, self.scene
        if frame is None:
            return scene, self.inspection(second)
        if self._second_pane is None or self._second_pane[0] != (scene, frame, second):
            posed = replace(scene, capsule=scene.capsule.at(frame.position))
            inspection = frame.trace() or inspect(posed, self.document.world.at(frame.time), second)
            self._second_pane = (scene, frame, second), posed, inspection.during(frame.events, frame.cause())
        return self._second_pane[1:]

    def pictures(self) -> list[Picture]:
        return [self.picture(), *([self.picture(second=True)] if self.second_probe else [])]

    def choose_probe(self, name: str) -> None:
        """A capsule that rested at the old probe's skin comes to rest at the new one's."""
        old_skin = self.probe.skin(self.scene)
        self._view = self._view._replace(step=None)
        self._user_probe_is_chosen = name not in PROBES

        def chosen(scene: Scene, _: object) -> Scene:
            scene = replace(scene, probe=name) if name in PROBES else scene
            return rested_at_skin(scene, self.document.world, old_skin, self.probes[name].skin(scene))

        # Moving the capsule alone would leave the chosen frame.
        if name in PROBES or self._run.frame is None:
            self.editor.try_edit("Choose probe", chosen)
        self.changed.emit()

    def choose_second_probe(self, name: str | None) -> None:
        if (name is None) != (self.second_probe is None):
            self.hold_zoom()
        self._second_probe_name, self._second_controller_name = name or "", ""
        self.changed.emit()

    def choose_controller(self, name: str) -> None:
        controller, before = self.controllers[name], self.document.scene.units
        if controller.runner:  # The game is listed only while it is chosen.
            return
        self.model_chosen.emit()
        if controller.builtin_probe:
            self._user_probe_is_chosen = False
        self._view = self._view._replace(step=None)
        self._user_controller_is_chosen = controller.is_users

        def chosen(scene: Scene, _: object) -> Scene:
            changed = with_character(scene, controller)
            return replace(scene, units=changed.units) if controller.is_users else changed

        self.editor.try_edit("Choose how it moves", chosen)
        self.changed.emit()
        if (units := self.document.scene.units) != before:
            scale = f"so the scene now has {units.pixels_per_metre:g} to the metre"
            self.show_message(f"This body moves in pixels, {scale}. Set your game's own in the Scene tab.")

    def choose_second_controller(self, name: str) -> None:
        controller = self.controllers[name]
        probe = controller.builtin_probe or with_character(self.document.scene, controller).probe
        self._second_probe_name, self._second_controller_name = probe, name
        self.changed.emit()

    def offer_user_probe(self, user: UserProbe | None) -> None:
        self.user_probe, self._user_probe_is_chosen = user, False

    def offer_user_controller(self, user: UserController | None) -> None:
        self.user_controller, self._user_controller_is_chosen = user, False

    def deselect_user_controller(self) -> None:
        """The user's controller stays in the picker, and the scene's controller runs."""
        self._user_controller_is_chosen = False
        self.changed.emit()

    def show_runs(self, run: ShownRun, second: ShownRun = NO_RUN, *, running: bool = False) -> None:
        self._run, self._second_run, self._posed, self._running = run, second, None, running
        self.document.time = run.frame.time if run.frame else self.document.time
        if run.frame and (camera := following(self.camera, self.scene.capsule)) != self.camera:
            self.set_camera(camera)
        self.changed.emit()

    def step_by(self, steps: int) -> None:
        """Past either end comes the whole picture."""
        order = [None, *range(self._step_count())]
        self.choose_step(order[(order.index(self.step) + steps) % len(order)])

    def set_time(self, time: float) -> None:
        """Poses the platforms. A frame of a run has its own time, so none must be on show."""
        if time != self.document.time:
            self.document.time = time
            self.editor.select_tool.follow_time()
            self.changed.emit()

    def go_to_time(self, time: float) -> None:
        """Stops whatever is moving the platforms, and poses them."""
        self.posed.emit()
        self.set_time(time)

    def set_time_passing(self, passing: bool) -> None:
        self._time_passes = passing
        self.changed.emit()

    def pose(
        self, position: Vec2, *, resting: bool = False, merge: bool = False, time: float | None = None
    ) -> None:
        self.go_to_time(self.document.time if time is None else time)
        self.editor.place_capsule(position, resting=resting, merge=merge)

    def choose_tool(self, name: str) -> None:
        self.editor.choose_tool(name)
        self.changed.emit()

    def reveal_selection(self) -> None:
        if self.document.selection.colliders:
            box = selection_box(self.scene, self.document.selection, self.document.time)
            if not all(self.camera.sees(corner) for corner in box):
                self.frame(around(box, 2 * self.scene.capsule.radius))

    def keep_capsule_in_view(self) -> None:
        if not self.camera.sees(self.scene.capsule.feet, -10):
            self.centre_on(self.scene.capsule.feet)

    def resize_view(self, width: int, height: int) -> None:
        old, box = self.camera, self._view.framed
        camera = old._replace(width=max(width, 1), height=max(height, 1))
        if box:
            camera = framing(box, camera.width, camera.height)
        elif old.sees(self.scene.capsule.feet):
            camera = following(camera, self.scene.capsule)
        self._update_view(self.view_changed, camera=camera)

    def _step_count(self) -> int:
        return sum(1 for _ in flatten(self.inspection(self.probe).steps))

    def _pass_on_throttled(self) -> None:
        was_interactive, self._was_interactive = self._was_interactive, self.interactive
        if not (was_interactive and self.interactive):
            self._throttle.stop()
            self.changed_throttled.emit()
        elif not self._throttle.isActive():
            self._throttle.start()

    def _follow_gesture(self) -> None:
        # A gesture can begin or end with no change to the scene.
        if self.interactive != self._was_interactive:
            self.changed.emit()
        elif self.interactive:
            self._pass_on_throttled()
