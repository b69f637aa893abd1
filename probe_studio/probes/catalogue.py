"""The built-in probes, by name."""

from collections.abc import Callable

from probe_studio.common.words import named
from probe_studio.physics.world import World
from probe_studio.probes import exact, godot4, near_far, ray, scc, sphere, sphere_all, sphere_shrunk
from probe_studio.probes.game_probe import GAME_PROBE
from probe_studio.probes.ground import Ground
from probe_studio.probes.ground_check import box_cast, foot_circle, overlap_box, ray_fan
from probe_studio.probes.probe import Probe, ProbeRun, probe_from, run_probe
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import DEFAULT_PROBE, Scene
from probe_studio.scene.units import METRES
from probe_studio.scene.user_files import is_user_file
from probe_studio.tracing.parameters import problems_with
from probe_studio.tracing.stages import IDEAS

# This probe is written against the public API alone, so that a user can start from a copy of it.
_NEAR_FAR = probe_from(
    near_far.probe,
    "near-far",
    "The article's whole method, without the original code's defects",
    shrink=(1e-8, 0.1, "How much thinner than the feet the cast is; the rounding that it forgives"),
    ray_offset=(1e-7, 1.0, "How far to each side of the contact nearHit and farHit are cast"),
    slide=(0.0, 1.0, "How far along a wall to feel for a second contact"),
)


def _preset(
    function: Callable[..., Ground], title: str, summary: str, **known: tuple[float, float, str]
) -> Probe:
    probe = probe_from(function, function.__name__.replace("_", "-"), f"A common recipe: {summary}", **known)
    return probe._replace(title=title, batched=True)


_INSET = 0.0, 1e4, "How far inside the body's sides the outer rays are"
PRESETS = (
    _preset(foot_circle, "A circle at the feet", "any overlap of a circle at the feet is ground"),
    _preset(ray_fan, "A fan of rays", "four rays across the body's width", inset=_INSET),
    _preset(box_cast, "A box cast", "a box as wide as the body, cast down"),
    _preset(overlap_box, "A box at the feet", "any overlap of a thin box under the feet is ground"),
)
PROBES: dict[str, Probe] = {
    probe.name: probe
    for probe in (
        ray.PROBE,
        sphere.PROBE,
        sphere_all.PROBE,
        sphere_shrunk.PROBE,
        _NEAR_FAR._replace(
            title="The article's method, repaired", batched=True, for_round_feet=True, ideas=IDEAS[:5]
        ),
        scc.PROBE,
        exact.PROBE,
        GAME_PROBE,
        godot4.PROBE,
        *PRESETS,
    )
}


def probe_named(name: str) -> Probe:
    return named(PROBES, name, "probe")


def find_ground(world: World, capsule: Capsule, probe: str | None = None, **parameters: float) -> Ground:
    """Run a built-in probe. The scene's choice of probe and its settings apply where none are given.

    An unknown probe or parameter, or a value out of range, raises ValueError.
    """
    # A user's probe passes its Tracer, and its answer must not depend on the settings of other probes.
    scene = world.probe_choice if isinstance(world, World) else Scene(units=world.units)
    chosen = probe_named(scene.probe if probe is None else probe)
    units = scene.units if chosen.works_in_pixels else METRES
    for problem in problems_with(chosen.name, chosen.parameters_in(units), parameters):
        raise ValueError(problem)
    settings = chosen.settings_in(chosen.with_settings(scene, parameters))
    return run_probe(chosen, world, capsule, settings, units).ground


def probe_of(scene: Scene) -> Probe:
    """A name that we do not know gives the default."""
    return PROBES.get(scene.probe, PROBES[DEFAULT_PROBE])


def run_in_scene(scene: Scene, world: World, probe: Probe, capsule: Capsule | None = None) -> ProbeRun:
    return run_probe(probe, world, capsule or scene.capsule, probe.settings_in(scene), scene.units)


def probe_warnings(scene: Scene, *, choice_too: bool = True) -> list[str]:
    """What is wrong with a scene's choice of probe and its settings. They are kept, but not used."""
    warnings = []
    for place, name, settings in (
        *([("probe", scene.probe, {})] if choice_too else []),
        *((f"probe_settings.{name}", name, settings) for name, settings in scene.probe_settings.items()),
    ):
        if name in PROBES and PROBES[name].shares_settings and settings:
            warnings.append(f'{place}: {name} takes its settings from "controller_settings"')
        if name == GAME_PROBE.name and settings:
            warnings.append(f'{place}: {name} takes its settings from "ground_check"')
        if place != "probe" and is_user_file(name):
            continue  # The settings of a user's probe, whose file may not be loaded.
        try:
            warnings += [
                f"{place}: {problem}"
                for problem in problems_with(name, probe_named(name).parameters, settings, scene.units)
            ]
        except ValueError as error:
            warnings.append(f"{place}: {error}")
    return warnings
