"""A trace in words: for the step list, the terminal and bug reports."""

import math
from typing import NamedTuple

from probe_studio.physics.hit import Hit
from probe_studio.probes.probe import ProbeRun
from probe_studio.scene.units import Units, fixed, trimmed
from probe_studio.scene.vector import Vec2, tilt
from probe_studio.tracing.tracer import Cast, Note, Overlap, Shift, SimulatedContact, Step

_RAY_TITLES = {
    "primary": "Ray down",
    "near": "nearHit ray",
    "far": "farHit ray",
    "wall": "Ray down the wall",
    "flush": "Simulated cast",
    "step": "Ray to the step",
    "fallback": "Fallback ray",
}
_STATE_WORDS = {
    "ground": "GROUNDED",
    "ledge": "GROUNDED on a ledge",
    "wedged": "GROUNDED, wedged",
    "steep": "NOT GROUNDED: too steep",
    "air": "NOT GROUNDED: in the air",
}
_FINE = 4  # Decimals of a metre: the near and far rays are a fraction of a millimetre apart.
_MOST_HITS_TOLD = 8


class StepText(NamedTuple):
    title: str
    text: str
    at: Vec2 | None  # Where to look.


def headline(run: ProbeRun) -> str:
    last = next((cast for cast in reversed(run.casts) if cast.radius), None)
    if run.ground.state == "air" and last and not all(each.one_way for each in last.skipped):
        return "NOT GROUNDED: starts inside"
    return "THE PROBE FAILED" if run.error else _STATE_WORDS[run.ground.state]


def measurements(run: ProbeRun, units: Units) -> str:
    """ "'floor' · 0.103 m below · tilt 0.0°"."""
    ground = run.ground
    parts = [ground.collider.quoted] if ground.collider else []
    if ground.distance is not None:
        sunk = ground.distance < 0 and units.length(-ground.distance) != units.length(0)
        how = "below" if not sunk else "short of its skin" if -ground.distance <= run.skin + 1e-6 else "sunk"
        parts.append(f"{units.length(abs(ground.distance))} {how}")
    if ground.normal and ground.normal.length:
        parts.append(f"tilt {tilt(ground.normal):.1f}°")
    return " · ".join(parts)


def tell(step: Step, units: Units) -> StepText:
    if isinstance(step, Note):
        return StepText(*step)
    if isinstance(step, Shift):
        offset = step.end - step.start
        text = f"By {units.point(offset, _FINE)}, to {units.point(step.end, _FINE)}."
        return StepText(f"{step.title} {units.length(offset.length)}", text, step.end)
    if isinstance(step, Overlap):
        names = ", ".join(f"{each.quoted}" for each in step.colliders[:_MOST_HITS_TOLD]) or "nothing"
        where = f"At {units.point(step.centre, _FINE)}, radius {units.length(step.radius)}."
        return StepText("Overlap", f"{where} Found {names}.", step.centre)
    if isinstance(step, SimulatedContact):
        return StepText("Simulated contact", _formula(step, units), step.point)
    return StepText(
        _cast_title(step), _cast_text(step, units), step.hits[0].point if step.hits else step.origin
    )


def report(run: ProbeRun, units: Units) -> str:
    """The whole trace as plain text."""
    capsule = run.capsule
    settings = ", ".join(f"{name} {value:g}" for name, value in run.settings.items())
    pose = f"{units.point(capsule.position, _FINE)}, radius {units.length(capsule.radius)}"
    told = [tell(step, units) for step in run.steps]
    return "\n".join(
        [
            f"{run.probe.name} at {pose} ({settings})",
            " · ".join(filter(None, [headline(run), measurements(run, units)])),
            run.ground.reason,
            *(f"  {number}. {step.title}: {step.text}" for number, step in enumerate(told, 1)),
        ]
    )


def _cast_title(cast: Cast) -> str:
    if cast.label == "slide":
        return "Slide uphill" if cast.direction.y > 0 else "Slide downhill"
    if cast.radius or cast.box:
        named = "" if cast.label in ("primary", "sphere") else f" ({cast.label})"
        return f"{'Box' if cast.box else 'Sphere'} cast{named}"
    return _RAY_TITLES.get(cast.label, f"Ray ({cast.label})")


def _cast_text(cast: Cast, units: Units) -> str:
    radius = f", radius {units.length(cast.radius, _FINE)}" if cast.radius else ""
    radius += f", {units.length(cast.box.x)} wide" if cast.box else ""
    lines = [f"From {units.point(cast.origin, _FINE)}{radius}."]
    lines += [f"Starts inside {collider.quoted} and skips it." for collider in cast.skipped[:_MOST_HITS_TOLD]]
    lines += [_hit_text(hit, units) for hit in cast.hits[:_MOST_HITS_TOLD]]
    if untold := len(cast.hits[_MOST_HITS_TOLD:]) + len(cast.skipped[_MOST_HITS_TOLD:]):
        lines.append(f"And {untold} more.")
    if not cast.hits:
        lines.append("Missed." if cast.limit == math.inf else f"Nothing within {units.length(cast.limit)}.")
    return " ".join(lines)


def _hit_text(hit: Hit, units: Units) -> str:
    return (
        f"Hit {hit.collider.quoted} at {units.point(hit.point, _FINE)} "
        f"after {units.length(hit.distance)}, tilt {tilt(hit.normal):.1f}°."
    )


def _formula(contact: SimulatedContact, units: Units) -> str:
    radius, angle = (
        trimmed(contact.radius * units.pixels_per_metre, _FINE),
        f"{fixed(tilt(contact.normal), 1)}°",
    )
    offset = contact.point - contact.soles
    return (
        f"r sin θ = {radius} × sin {angle} = {units.length(abs(offset.x))} across, and "
        f"r (1 − cos θ) = {radius} × (1 − cos {angle}) = {units.length(offset.y)} up from the soles."
    )
