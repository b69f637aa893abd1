"""A probe's answer in words."""

from collections.abc import Sequence

from probe_studio.physics.geometry import Geometry
from probe_studio.physics.tolerances import ROUNDING, TOUCHING
from probe_studio.probes.ground import Ground
from probe_studio.probes.probe import ProbeRun
from probe_studio.scene.body import Capsule
from probe_studio.scene.units import Units
from probe_studio.scene.vector import tilt
from probe_studio.tracing.narration import FINE, describe_step
from probe_studio.tracing.parameters import settings_text
from probe_studio.tracing.steps import Step, flatten

_SKIN_SLOP = 10 * TOUCHING
_STATE_WORDS = {
    "ground": "GROUNDED",
    "ledge": "GROUNDED on a ledge",
    "wedged": "GROUNDED, wedged",
    "steep": "NOT GROUNDED: too steep",
    "air": "NOT GROUNDED: in the air",
}
_PLAIN_STATES = {
    "ground": "Grounded",
    "ledge": "On a ledge",
    "wedged": "Wedged",
    "steep": "Too steep",
    "air": "In the air",
}


def _headline(run: ProbeRun) -> str:
    last = next((cast for cast in reversed(run.casts) if not cast.is_ray), None)
    if run.ground.state == "air" and last and not all(each.one_way for each in last.skipped):
        return "NOT GROUNDED: starts inside"
    return "THE PROBE FAILED" if run.error else _STATE_WORDS[run.ground.state]


def _measurements(run: ProbeRun, units: Units) -> str:
    """ "'floor' · 0.103 m below · tilt 0.0°"."""
    ground = run.ground
    parts = [ground.collider.quoted] if ground.collider else []
    if ground.distance is not None:
        sunk = ground.distance < 0 and units.length(-ground.distance) != units.length(0)
        how = "below"
        if sunk:
            how = "into its skin" if -ground.distance <= run.skin + _SKIN_SLOP else "sunk"
        parts.append(f"{units.length(abs(ground.distance))} {how}")
    if ground.normal and ground.normal.length:
        parts.append(f"tilt {tilt(ground.normal):.1f}°")
    return " · ".join(parts)


def state_text(ground: Ground) -> str:
    return _PLAIN_STATES[ground.state]


def distance_text(ground: Ground, units: Units, skin: float = 0.0) -> str:
    """The gap between the feet and what was found. A probe with a skin reports it less by that."""
    if ground.distance is None:
        return ""
    gap = ground.distance + skin
    return "touching" if abs(gap) < ROUNDING else f"{units.length(abs(gap))} {'below' if gap > 0 else 'sunk'}"


def answer_text(ground: Ground, units: Units, skin: float = 0.0) -> str:
    return ", ".join(filter(None, (state_text(ground).lower(), distance_text(ground, units, skin))))


def body_text(capsule: Capsule, units: Units) -> str:
    if capsule.size is None:
        return f"Radius {units.length(capsule.radius)}"
    return f"{capsule.shape.capitalize()} of {units.length(capsule.width)} by {units.length(capsule.height)}"


def report(run: ProbeRun, units: Units, geometry: Geometry, steps: Sequence[Step] = ()) -> str:
    """The whole trace as plain text. `steps` are those of the frame that the run was part of."""
    capsule = run.capsule
    settings = settings_text(run.probe.parameters_in(units), run.settings, units)
    pose = f"{units.point(capsule.position, FINE)}, {body_text(capsule, units).lower()}"
    texts = [describe_step(step, units, geometry) for step, _ in flatten(steps or run.steps)]
    return "\n".join(
        [
            f"{run.probe.name} at {pose} ({settings})",
            " · ".join(filter(None, [_headline(run), _measurements(run, units)])),
            run.ground.reason,
            *(f"  {number}. {step.title}: {step.text}" for number, step in enumerate(texts, 1)),
        ]
    )
