"""What a controller is, and the state that it carries from one frame to the next."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from probe_studio.probes.probe import ProbeError
from probe_studio.scene.model import Scene
from probe_studio.scene.units import Units
from probe_studio.scene.vector import ORIGIN, Vec2
from probe_studio.tracing.parameters import Parameter, usable_settings


class ControllerError(ProbeError):
    """A user's controller has failed, which ends a run just as the failure of its probe does."""

    culprit = "controller"


class BodyState(NamedTuple):
    position: Vec2
    velocity: Vec2 = ORIGIN
    grounded: bool = True  # What the controller believes.
    memory: Any = None  # Only the controller reads this immutable value. A run starts with None.


def activity_from_motion(state: BodyState) -> str:
    if state.grounded:
        return "walk" if state.velocity.x else "idle"
    return "jump" if state.velocity.y > 0 else "fall"


def accelerated(velocity: float, wanted: float, acceleration: float, dt: float) -> float:
    """The velocity a frame later. With no acceleration it is the wanted one at once."""
    most = acceleration * dt
    return min(max(wanted, velocity - most), velocity + most) if acceleration else wanted


class Controller(NamedTuple):
    name: str
    title: str  # The window shows this, while files and flags use the name.
    summary: str
    function: Callable[..., BodyState]  # The arguments are (world, capsule, state, input, dt, **settings).
    parameters: tuple[Parameter, ...]  # Every controller has `frame_rate`.
    activity: Callable[[BodyState], str] = activity_from_motion  # The result is one of PLAYER_STATES.
    uses_player_settings: bool = False  # The function is given the scene's `player` as its settings.
    has_exact_collisions: bool = False  # The body has no margin or skin, so the least overlap is a fault.
    models_game: bool = True  # A game may move like this, so a game's log can be resimulated.
    prefers_to_walk: bool = True  # The faults show only in motion, so the usual audit is a walk.
    is_rigid_body: bool = False  # A physics engine moves the body, and the probe only gives the flag.
    uses_move_and_slide: bool = False  # The settings include those of Godot's CharacterBody2D.
    builtin_probe: str = ""  # A controller that runs no probe names one that gives its verdict on a pose.
    is_users: bool = False
    runner: Any = None  # A `Runner` that plays in the function's place, which then only retraces its frames.

    def parameters_in(self, units: Units) -> list[Parameter]:
        return [each.in_metres(units) for each in self.parameters]

    def chosen_in(self, scene: Scene) -> Mapping[str, float]:
        if self.uses_player_settings:
            return {each.name: getattr(scene.player, each.name) for each in self.parameters}
        return scene.controller_settings.get(self.name, {})

    def settings_in(self, scene: Scene) -> dict[str, float]:
        """A user's file replaces only the character's script, and so keeps the settings of its body."""
        replaced = scene.controller_settings.get(scene.controller or scene.probe, {})
        names = (each.name for each in self.parameters if each.is_inherited and each.name in replaced)
        inherited = {name: replaced[name] for name in names}
        return usable_settings(self.parameters_in(scene.units), {**inherited, **self.chosen_in(scene)})

    def arguments_in(self, scene: Scene) -> dict[str, Any]:
        return {"player": scene.player} if self.uses_player_settings else dict(self.settings_in(scene))

    def with_settings(self, scene: Scene, settings: Mapping[str, Any]) -> Scene:
        if self.uses_player_settings:
            return replace(scene, player=replace(scene.player, **settings))
        merged = {self.name: {**self.chosen_in(scene), **settings}} if settings else {}
        return replace(scene, controller_settings=scene.controller_settings | merged)

    def with_defaults(self, scene: Scene) -> Scene:
        if self.uses_player_settings:
            return self.with_settings(scene, {each.name: each.default for each in self.parameters})
        others = {name: each for name, each in scene.controller_settings.items() if name != self.name}
        return replace(scene, controller_settings=others)
