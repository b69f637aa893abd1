"""Holding one thing that a check expects against what a probe said, or what a run did."""

from collections.abc import Callable
from typing import Any, NamedTuple

from probe_studio.audit.checks.validity import missed_stand
from probe_studio.audit.judge import NORMAL_TOLERANCE
from probe_studio.probes.probe import ProbeRun
from probe_studio.runs.events import Event
from probe_studio.runs.run import Run
from probe_studio.scene.model import Check
from probe_studio.scene.units import Units, direction_text
from probe_studio.scene.vector import Vec2, angle_between, tilt

EVENTS_NAMED = 3


class Assertion(NamedTuple):
    name: str
    expected: Any
    actual: Any
    passed: bool | None  # None where a probe says grounded, but gives no such value at all.


def value_text(name: str, value: Any, units: Units) -> str:
    if value is None or isinstance(value, bool):
        return "none" if value is None else str(value).lower()
    if name == "normal":
        normals = [value] if isinstance(value, Vec2) else value
        return " or ".join(direction_text(normal, units) for normal in normals)
    formats: dict[str, Callable[[Any], str]] = {
        "distance": lambda length: units.length(length, 4),
        "point": lambda point: units.point(point, 4),
        "end": lambda point: units.point(point, 4),
        "stands_at": lambda points: " and ".join(map(units.point, points)) or "no footing there",
        "reaches_x": units.length,
        "never": lambda events: ", ".join(events[:EVENTS_NAMED]) or "no such event",
        "tilt": "{:.1f}°".format,
        "collider": "'{}'".format,
    }
    return formats.get(name, str)(value)


def pose_assertion(name: str, check: Check, run: ProbeRun, skin: float) -> Assertion:
    ground, expected = run.ground, check.expect[name]
    actual: Any = {
        "grounded": ground.grounded,
        "state": ground.state,
        "collider": ground.collider and ground.collider.name,
        "distance": None if ground.distance is None else ground.distance + skin,
        "point": ground.point,
        "normal": ground.normal,
        "tilt": ground.normal and tilt(ground.normal),
    }[name]
    passed: bool | None
    if actual is None or expected is None:
        passed = None if ground.grounded and expected is not None else actual is expected
    elif name == "normal":
        passed = actual.length > 0 and any(
            angle_between(actual, each) <= NORMAL_TOLERANCE for each in expected
        )
    elif name == "point":
        passed = (actual - expected).length <= check.tolerance
    elif name in ("distance", "tilt"):
        passed = abs(actual - expected) <= (check.tolerance if name == "distance" else NORMAL_TOLERANCE)
    else:
        passed = actual == expected
    return Assertion(name, expected, actual, passed)


def run_assertion(name: str, check: Check, run: Run, forbidden: tuple[Event, ...]) -> Assertion:
    expected = check.expect[name]
    if name == "never":
        found = tuple(f"{each.kind} at frame {each.first}" for each in forbidden)
        return Assertion(name, (), found, not found)
    if name == "stands_at":
        missed = missed_stand(run, expected)
        return Assertion(name, (missed,), (), False) if missed else Assertion(name, expected, expected, True)
    if name == "reaches_x":
        direction = 1 if expected >= check.at.x else -1
        furthest = direction * float((direction * run.frames["position"][:, 0]).max())
        return Assertion(name, expected, furthest, direction * (expected - furthest) <= check.tolerance)
    if name == "end":
        return Assertion(name, expected, run.end, (run.end - expected).length <= check.tolerance)
    return Assertion(name, expected, run.end_activity, run.end_activity == expected)
