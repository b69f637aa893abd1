"""A probe with its parameters, and running one."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from probe_studio.common.errors import UserError
from probe_studio.physics.hit import Hit
from probe_studio.physics.world import World
from probe_studio.probes.ground import Ground
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import PRESENTATION_FIELDS, Scene
from probe_studio.scene.units import METRES, Units
from probe_studio.scene.vector import ORIGIN, Vec2
from probe_studio.tracing.parameters import Parameter, usable_settings
from probe_studio.tracing.signatures import parameters_of
from probe_studio.tracing.steps import Cast, Fact, Step
from probe_studio.tracing.tracer import Tracer

REACH = Parameter("reach", 0.5, 0.0, 1e7, "How far below the feet ground still counts as support")
LIFT = Parameter(
    "lift", 0.05, 0.0, 1e4, "How far above the feet the cast starts, to begin clear of the ground"
)


class Probe(NamedTuple):
    name: str
    summary: str
    function: Callable[..., Ground]  # Takes a Tracer, a Capsule, and each parameter by name.
    parameters: tuple[Parameter, ...] = (REACH,)
    title: str = ""  # The window shows this, while files and flags use the name.
    controller: str = "swept"  # The probe runs in this one unless the scene chooses another.
    batched: bool = False  # An audit may run many poses at once. `audit/standing/batched_run.py` says how.
    is_users: bool = False
    is_exact: bool = False  # The answer depends only on what the feet touch, so it holds all along a face.
    for_round_feet: bool = False
    uses_move_and_slide: bool = False  # The answer is Godot's `is_on_floor()`.
    shares_settings: bool = False  # The settings are those of the controller of the same name.
    reach_from: tuple[str, ...] = ()  # A probe with no reach is judged at the longest of these settings.
    ideas: tuple[str, ...] = ()  # These stages are listed even at a pose that does not need them.

    @property
    def label(self) -> str:
        return self.title or self.name

    @property
    def works_in_pixels(self) -> bool:
        return any(each.in_pixels for each in self.parameters)

    def parameters_in(self, units: Units) -> list[Parameter]:
        return [each.in_metres(units) for each in self.parameters]

    def settings(self, chosen: Mapping[str, float], units: Units = METRES) -> dict[str, float]:
        settings = usable_settings(self.parameters_in(units), chosen)
        if self.reach_from:
            settings["reach"] = max(settings[name] for name in self.reach_from)
        return settings

    def settings_in(self, scene: Scene) -> dict[str, float]:
        return self.settings(getattr(scene, self._scene_field).get(self.name, {}), scene.units)

    def with_settings(self, scene: Scene, settings: Mapping[str, float]) -> Scene:
        kept = getattr(scene, self._scene_field)
        merged: dict[str, Any] = {
            self._scene_field: kept | {self.name: {**kept.get(self.name, {}), **settings}}
        }
        return replace(scene, **merged) if settings else scene

    def with_defaults(self, scene: Scene) -> Scene:
        kept, own = dict(getattr(scene, self._scene_field)), [each.name for each in self.parameters]
        left = {name: value for name, value in kept.pop(self.name, {}).items() if name not in own}
        changed: dict[str, Any] = {
            self._scene_field: kept | ({self.name: left} if left and self.shares_settings else {})
        }
        return replace(scene, **changed)

    @property
    def _scene_field(self) -> str:
        return "controller_settings" if self.shares_settings else "probe_settings"

    def subject_in(self, scene: Scene, ignoring: tuple[str, ...] = ()) -> object:
        """All that its answers in a scene can depend on. Work done for an equal subject is not stale.

        Fields are left out by name, so a new field of the scene or the body counts until it is listed.
        """
        ignored = {*PRESENTATION_FIELDS, "probe", "probe_settings", *ignoring}
        fields = {name: value for name, value in vars(scene).items() if name not in ignored}
        return self, self.settings_in(scene), fields | {"capsule": scene.capsule.at(ORIGIN)}

    def caution_for(self, capsule: Capsule) -> str:
        misfit = self.for_round_feet and capsule.is_box
        return "This probe is meant for round feet, but the body is a box." if misfit else ""

    def skin(self, scene: Scene) -> float:
        return self.settings_in(scene).get("skin", 0.0)


class ProbeError(UserError):
    """A user's probe raised an exception, returned nonsense, or never returned."""

    culprit = "probe"
    line = 0  # The line of the user's file that raised, if it is known.

    def __init__(self, message: str, at: Vec2 | None = None) -> None:
        super().__init__(message)
        self.at = at  # In an audit, this is the position at which it failed.


def failure_at(error: ProbeError, units: Units) -> ProbeError:
    return ProbeError(f"at {units.point(error.at, 6)}: {error}", error.at) if error.at else error


def probe_from(
    function: Callable[..., Ground], name: str, summary: str, **known: tuple[float, float, str]
) -> Probe:
    found = {each.name: each for each in parameters_of(function, known)}
    reach = REACH._replace(default=found.pop("reach", REACH).default)
    return Probe(name, summary, function, (reach, *found.values()))


class ProbeRun(NamedTuple):
    """One probe's answer at one pose, and how it got there."""

    probe: Probe
    capsule: Capsule
    settings: Mapping[str, float]
    ground: Ground
    steps: tuple[Step, ...]
    hits: Mapping[str, Hit | None]
    error: str = ""  # Why a user's probe gave no answer.
    facts: tuple[Fact, ...] = ()  # A run that has any takes its ground's reason from them.

    @property
    def skin(self) -> float:
        """The gap above the ground at which this probe reads a distance of 0."""
        return self.settings.get("skin", 0.0)

    @property
    def casts(self) -> list[Cast]:
        return [step for step in self.steps if isinstance(step, Cast)]


def run_probe(
    probe: Probe, world: World, capsule: Capsule, chosen: Mapping[str, float], units: Units = METRES
) -> ProbeRun:
    return run_on(Tracer(world, units), probe, capsule, probe.settings(chosen, units))


def run_on(tracer: Tracer, probe: Probe, capsule: Capsule, settings: Mapping[str, float]) -> ProbeRun:
    """The tracer must be new, and the settings complete and in range."""
    try:
        ground, error = probe.function(tracer, capsule, **settings), ""
    except ProbeError as failure:
        ground, error = Ground("air", str(failure)), str(failure)
    if not tracer.silent and (caution := probe.caution_for(capsule)):
        ground = ground._replace(reason=f"{caution} {ground.reason}")
    return ProbeRun(probe, capsule, settings, ground, tuple(tracer.steps), tracer.hits, error, tracer.facts)
