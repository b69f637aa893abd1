"""The value of a setting that a cause's numbers call for."""

import math

from probe_studio.runs.causes.evidence import Cause
from probe_studio.runs.causes.reasons import Reason
from probe_studio.tracing.facts import HeldByFriction, OnWall, SlidesDownSlope, SnapFellShort
from probe_studio.tracing.steps import Fact


def least_value(cause: Cause, setting: str) -> float | None:
    """No value that is nearer to the present one can cure it. None if the cause has no such number."""
    values = (_called_for(fact, setting) for fact in cause.facts if setting in fact.settings)
    return next((each for each in values if each is not None and math.isfinite(each)), None)


def _called_for(fact: Fact | Reason, setting: str) -> float | None:
    match fact:
        case HeldByFriction():  # With any friction at all, a body that is pressed to a wall drags down it.
            return 0.0
        case SlidesDownSlope(tilt=tilt):
            return math.tan(math.radians(tilt))
        case OnWall(surface=surface) if setting == "floor_max_angle":
            return surface.tilt - (surface.limit - surface.max_angle)
        case SnapFellShort(gap=gap):
            return gap
        case Reason(code="beyond-snap", values=values):
            return float(values["descent"].drop if values["descent"] else values["gap"])
        case Reason(code="cast-short" | "feet-cast-short", values=values):
            return float(values["distance"])
    return None
