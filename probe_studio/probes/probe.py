"""A probe with its parameters, and running one."""

import inspect
import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

from probe_studio.physics.hit import Hit
from probe_studio.physics.world import World
from probe_studio.probes.ground import Ground
from probe_studio.scene.model import Capsule, Floats, Scene
from probe_studio.scene.units import METRES, Units
from probe_studio.scene.vector import Vec2
from probe_studio.tracing.tracer import Cast, Step, Tracer


class Parameter(NamedTuple):
    name: str
    default: float
    minimum: float
    maximum: float
    help: str
    is_length: bool = True
    unit: str = ""  # To show after the name of one that is not a length.

    def problem_with(self, value: float) -> str | None:
        if self.minimum <= value <= self.maximum:
            return None
        return f"{self.name} is {value:g}, but must be from {self.minimum:g} to {self.maximum:g}"


REACH = Parameter("reach", 0.5, 0.0, 1e7, "How far below the soles ground still counts as support")
LIFT = Parameter(
    "lift", 0.05, 0.0, 1e4, "How far above the feet the cast starts, to begin clear of the ground"
)


class Probe(NamedTuple):
    name: str
    summary: str
    function: Callable[..., Ground]  # Takes a Tracer, a Capsule, and each parameter by name.
    parameters: tuple[Parameter, ...] = (REACH,)
    # A user's probe answers for as many of some positions as it can in a moment. See `answers.py`.
    first_answers: Callable[[Scene, World, Floats], Floats] | None = None

    def settings(self, chosen: Mapping[str, float]) -> dict[str, float]:
        """A value for each parameter: the chosen one if it is usable, else the default."""
        values = {each: chosen.get(each.name, each.default) for each in self.parameters}
        return {
            each.name: each.default if each.problem_with(value) else value for each, value in values.items()
        }

    def settings_in(self, scene: Scene) -> dict[str, float]:
        return self.settings(scene.probe_settings.get(self.name, {}))

    def skin(self, scene: Scene) -> float:
        return self.settings_in(scene).get("skin", 0.0)


class ProbeError(Exception):
    """A user's probe raised an exception, returned nonsense, or never returned."""

    def __init__(self, message: str, at: Vec2 | None = None) -> None:
        super().__init__(message)
        self.at = at  # Which of several positions.


def probe_from(
    function: Callable[..., Ground], name: str, summary: str, **known: tuple[float, float, str]
) -> Probe:
    """Each argument with a number for its default is a parameter. `known` gives lengths a range and help."""
    reach, parameters = REACH, []
    for each in list(inspect.signature(function).parameters.values())[2:]:
        if type(each.default) not in (int, float) or not math.isfinite(each.default):
            continue
        if each.name == "reach":
            reach = REACH._replace(default=float(each.default))
        else:
            limits = known.get(each.name, (-1e9, 1e9, ""))
            parameters.append(
                Parameter(each.name, float(each.default), *limits, is_length=each.name in known)
            )
    return Probe(name, summary, function, (reach, *parameters))


class ProbeRun(NamedTuple):
    """One probe's answer at one pose, and how it got there."""

    probe: Probe
    capsule: Capsule
    settings: Mapping[str, float]
    ground: Ground
    steps: tuple[Step, ...]
    hits: Mapping[str, Hit | None]
    error: str = ""  # Why a user's probe gave no answer.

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
    tracer, settings = Tracer(world, units), probe.settings(chosen)
    try:
        ground, error = probe.function(tracer, capsule, **settings), ""
    except ProbeError as failure:
        ground, error = Ground("air", str(failure)), str(failure)
    return ProbeRun(probe, capsule, settings, ground, tuple(tracer.steps), tracer.hits, error)
