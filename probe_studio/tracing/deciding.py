"""Which one or two ideas decide a probe's answer at a pose. The canvas draws those in full."""

from collections.abc import Sequence

from probe_studio.scene.vector import angle_between, tilt
from probe_studio.tracing.stages import IDEAS, Stage
from probe_studio.tracing.steps import AngleFilter, Cast, SimulatedContact, Step, Zone

# Degrees. A gentler bend counts as a plain face, so that the picture holds still along a curve.
_BEND = 12.0
_OPEN_TRIANGLE = 8.0  # Degrees. On flatter ground, the simulated contact's triangle is all but a line.
_CLEAR_DROP = 0.3  # Radii. Any lower, the feet all but touch the ground, and leave little to simulate.


def deciding_ideas(stages: Sequence[Stage], drop: float | None) -> tuple[str, ...]:
    """`drop` is the distance to the ground, if the probe says that it is grounded.

    A trace that is not made of the method's ideas has none.
    """
    if not stages or any(stage.idea not in IDEAS for stage in stages):
        return ()
    used = {stage.idea: stage.steps for stage in stages if not stage.is_idle}
    contacts = [step for step in used.get("simulated", ()) if isinstance(step, SimulatedContact)]
    tests = [step.standable for step in used.get("filter", ()) if isinstance(step, AngleFilter)]
    if drop is not None and any(
        step.role == "slide" and isinstance(step, Cast) and step.hits for step in used.get("cast", ())
    ):
        return ("cast",)  # The feet have two contacts, and the second holds them.
    if "wall" in used:
        if contacts and drop is not None and _is_worth_simulating(contacts[-1], drop):
            return "wall", "simulated"
        return ("filter", "wall") if tests and not any(tests) else ("wall",)
    if contacts and _lands_elsewhere(contacts[-1], used.get("cast", ())):
        return ("simulated",)
    if tests and not any(tests):
        return ("filter",)
    if _is_at_an_edge([step for step in used.get("near-far", ()) if isinstance(step, Cast)]):
        return ("near-far",)
    if any(isinstance(step, Zone) and step.off_axis > step.half_width for step in used.get("steady", ())):
        return ("steady",)
    return (next(iter(used), "cast"),)


def _is_worth_simulating(contact: SimulatedContact, drop: float) -> bool:
    return tilt(contact.normal) >= _OPEN_TRIANGLE and drop >= _CLEAR_DROP * contact.radius


def _lands_elsewhere(contact: SimulatedContact, casts: Sequence[Step]) -> bool:
    """A simulated cast that only finds the real one's contact again decides nothing."""
    points = [hit.point for step in casts if isinstance(step, Cast) for hit in step.hits]
    landing = contact.landing
    return landing is None or all(
        (each - landing.point).length > _CLEAR_DROP * contact.radius for each in points
    )


def _is_at_an_edge(rays: list[Cast]) -> bool:
    """Do the last nearHit and farHit fail to find one and the same face?"""
    last = list({ray.role: ray for ray in rays}.values())
    if len(last) < 2 or not all(ray.hits for ray in last):
        return bool(last)
    one, other = (ray.hits[0] for ray in last)
    rise, apart = abs(one.normal.dot(other.point - one.point)), abs(other.point.x - one.point.x)
    return angle_between(one.normal, other.normal) > _BEND or rise > apart
