"""The capsule, its clamped ghost, its reach, and what is wrong with the answer."""

from functools import lru_cache

import numpy as np

from probe_studio.audit.inspection import Inspection
from probe_studio.audit.judge import Fault
from probe_studio.scene.model import Capsule, Floats
from probe_studio.scene.units import Units
from probe_studio.scene.vector import DOWN, UP, Vec2, heading
from probe_studio.ui.painting.picture import Picture
from probe_studio.ui.painting.sketch import Sketch

_SMALLEST_CAPSULE = 3  # Pixels of radius. A smaller one gets a ring, so that it can be found.
_TRUE_NORMAL_PIXELS = 70
_UPPER_HALF = np.array([heading(angle) for angle in np.linspace(0, 180, 41).tolist()])


def outline(capsule: Capsule) -> Floats:
    return _outline_from_the_soles(capsule.radius, capsule.spheres) + capsule.position


@lru_cache(4)
def _outline_from_the_soles(radius: float, spheres: tuple[float, ...]) -> Floats:
    half = _UPPER_HALF * radius
    return np.vstack([half + (0, max(spheres)), -half + (0, min(spheres))])


def paint_capsule(sketch: Sketch, capsule: Capsule) -> None:
    pixels = capsule.radius * sketch.camera.scale
    if pixels < _SMALLEST_CAPSULE:
        sketch.marker(capsule.feet, "ring", "capsule", 8)
    if pixels < 1500:  # Any larger, and the fill's flat sides would part from the true circle.
        sketch.brush("capsule", 0.08)
        with sketch.hard_edged():
            sketch.polygon(outline(capsule))
    for index, centre in enumerate(capsule.centres):
        sketch.pen("capsule", 1 if index else 1.6, opacity=0.5 if index else 1.0)
        sketch.circle(centre, capsule.radius)


def paint_outcome(sketch: Sketch, picture: Picture, inspection: Inspection) -> None:
    """What follows from the finished run."""
    run, units = inspection.run, picture.scene.units
    capsule, ground = run.capsule, run.ground
    if picture.shows("reach"):
        end, tick = (
            capsule.position + DOWN * (run.settings["reach"] + run.skin),
            Vec2(5 * sketch.camera.pixel, 0),
        )
        sketch.pen("dim", 1, opacity=0.8)
        sketch.line(capsule.position, end)
        sketch.line(end - tick, end + tick)
    in_play = inspection.steps is not run.steps  # There the controller's real clamp is drawn.
    if (
        picture.shows("ghost")
        and not in_play
        and ground.grounded
        and abs(ground.distance or 0.0) * sketch.camera.scale > 1
    ):
        ghost = _ghost(capsule, ground.distance or 0.0)
        sketch.pen("ghost", 1.3, dashed=True)
        sketch.circle(ghost.feet, capsule.radius)
        sketch.pen("ghost", 1, opacity=0.45)
        sketch.polyline(np.roll(outline(ghost), 1, axis=0)[: len(_UPPER_HALF) + 2])
        if not inspection.faults or not picture.shows("faults"):
            sketch.label(ghost.position, f"clamp {units.length(ground.distance or 0.0)}", "ghost", DOWN)
    if picture.shows("faults"):
        for fault in inspection.faults:
            _paint_fault(sketch, inspection, fault, units)
        if (lost := inspection.lost) and lost.point:
            sketch.marker(lost.point, "cross", "fault", 5)
            sketch.label(lost.point, f"floor lost, {units.length(lost.distance or 0.0)} below", "fault", DOWN)


def _ghost(capsule: Capsule, distance: float) -> Capsule:
    return capsule.at((capsule.position.x, min(max(capsule.position.y - distance, -1e7), 1e7)))


def _paint_fault(sketch: Sketch, inspection: Inspection, fault: Fault, units: Units) -> None:
    capsule, ground, support = inspection.run.capsule, inspection.run.ground, inspection.truth.support
    at = support.contact.point if support and fault.kind != "false-ground" else capsule.position
    text = fault.describe(units).split(":")[0]
    if fault.kind in ("sinks", "hovers"):
        clamped = _ghost(capsule, ground.distance or 0.0).position
        right = clamped + UP * (fault.amount if fault.kind == "sinks" else -fault.amount)
        sole = (_UPPER_HALF * (1, -1) + (0, 1)) * capsule.radius
        sketch.brush("fault", 0.3)
        sketch.polygon(np.vstack([sole + clamped, sole[::-1] + right]))
        sketch.pen("fault", 2)
        sketch.line(right, clamped)
        sketch.label(clamped, text, "fault", DOWN)
    elif fault.true_normal and ground.normal:
        sketch.pen("standable", 1.5, dashed=True)
        sketch.label(
            sketch.arrow(at, fault.true_normal, _TRUE_NORMAL_PIXELS), "true", "standable", fault.true_normal
        )
        blend = np.linspace(fault.true_normal, ground.normal, 12)
        arc = blend / np.maximum(np.hypot(*blend.T), 1e-9)[:, None] * (34 * sketch.camera.pixel) + at
        sketch.brush("fault", 0.35)
        sketch.polygon(np.vstack([[at], arc]))
        sketch.label(at, text, "fault", -fault.true_normal)
    else:
        sketch.marker(at, "cross", "fault", 6)
        sketch.label(at, text, "fault", DOWN)
