"""The capsule, its clamped ghost, its reach, and what is wrong with the answer."""

import math

import numpy as np

from probe_studio.audit.agreement import Agreement
from probe_studio.audit.inspection import Inspection
from probe_studio.audit.judge import Fault
from probe_studio.physics.hit import Hit
from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.probes.narration import state_text
from probe_studio.probes.probe import ProbeRun
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Floats
from probe_studio.scene.shape import POINT, Part
from probe_studio.scene.units import Units
from probe_studio.scene.vector import DOWN, UP, Vec2, heading
from probe_studio.ui.painting.figures.wedge import paint_wedge, unseen_wedge
from probe_studio.ui.painting.outlines import paint_outline, silhouettes
from probe_studio.ui.painting.picture import Picture
from probe_studio.ui.painting.sketch import Sketch, arc_points

_SMALLEST_CAPSULE = 3  # Pixels of radius. A smaller one gets a ring, so that it can be found.
_LARGEST_SILHOUETTE = 500  # Pixels of radius. The flat sides of a larger one would show.
_TRUE_NORMAL_PIXELS, _MOST_NORMALS = 84, 4


def paint_capsule(sketch: Sketch, capsule: Capsule) -> None:
    parts, pixels = _drawn_parts(capsule), capsule.radius * sketch.camera.scale
    if pixels < _SMALLEST_CAPSULE:
        sketch.marker(capsule.feet, "ring", "capsule", 8)
    if pixels >= _LARGEST_SILHOUETTE:
        sketch.pen("capsule", 1.4)
        for shape, lift in parts:
            paint_outline(sketch, shape, capsule.position + (0.0, lift))
        return
    for loop in silhouettes(parts):
        sketch.brush("capsule", 0.07)
        with sketch.hard_edged():
            sketch.polygon(loop + capsule.position)
        sketch.pen("capsule", 1.4, opacity=0.75)
        sketch.polyline(loop + capsule.position)


def _drawn_parts(capsule: Capsule) -> tuple[Part, ...]:
    return (capsule.hull,) if capsule.size else capsule.parts


def paint_outcome(sketch: Sketch, picture: Picture, inspection: Inspection) -> None:
    """What follows from the finished run. Faults stay bright whichever stage is lit."""
    run, units, agreement, lit = inspection.run, picture.scene.units, inspection.agreement, picture.lit_stage
    in_lesson = picture.lesson_layers is not None
    unexplained = in_lesson or (lit is None and not picture.deciding)  # No figure shows where the body lands.
    if not inspection.in_play:  # In play the controller's real clamp is drawn.
        if picture.wants("reach") and (in_lesson or lit is None):
            _paint_reach(sketch, picture, inspection)
        if picture.wants("skin") and run.skin and unexplained:
            _paint_skin(sketch, run, units)
        by_a_wall = (
            picture.deciding[-1:] == ("wall",) and (run.ground.distance or 0.0) > run.capsule.radius / 3
        )
        if picture.wants("ghost") and (unexplained or by_a_wall):
            _paint_ghost(sketch, run, named=agreement.outcome != "differ")
    if picture.shows("faults") and (walls := unseen_wedge(picture.geometry, inspection)):
        paint_wedge(sketch, inspection, walls)
    elif picture.shows("faults") and agreement.outcome == "differ":
        for fault in inspection.faults:
            _paint_fault(sketch, picture, inspection, fault)
        if agreement.at and not inspection.faults:
            _paint_missed_ground(sketch, agreement.at, agreement, run)
            _paint_measured_contact(sketch, run, agreement.true.distance, units)


def _paint_reach(sketch: Sketch, picture: Picture, inspection: Inspection) -> None:
    """The reach is drawn only where it decides: under a body that is not grounded."""
    run, true, units = inspection.run, inspection.agreement.true, picture.scene.units
    ground, reach = run.ground, f"reach {units.length(run.settings['reach'], 2)}"
    if ground.grounded:
        return
    too_far = inspection.agreement.out_of_reach
    top = (
        true.point + UP * true.distance if too_far and true.point and true.distance else run.capsule.position
    )
    end = top + DOWN * (run.settings["reach"] + run.skin)
    side = Vec2(-1.0 if ground.point and ground.point.x > top.x else 1.0, 0.0)  # Away from a wall.
    sketch.label(sketch.measure(top, end, "text"), reach, "text", side)
    if too_far and true.point and true.distance:
        text = f"the ground is {units.length(true.distance)} down:\nout of reach, so not grounded"
        sketch.label(sketch.measure(end, true.point, "warning", dashed=True), text, "warning", side)


def _paint_skin(sketch: Sketch, run: ProbeRun, units: Units) -> None:
    capsule = run.capsule
    sketch.pen("steady", 1, dashed=True)
    lowered = capsule.at(capsule.position + DOWN * max(run.skin, 3 * sketch.camera.pixel))
    if capsule.is_box:
        sketch.line(at := lowered.corners[0], at + (capsule.width, 0.0))
    else:
        sketch.arc(lowered.feet, capsule.radius, -150, -30)
        at = capsule.feet + heading(-125) * capsule.radius
    sketch.label(at, f"skin: it keeps a gap of {units.length(run.skin, 2)}", "steady", Vec2(-1, -1))


def _paint_ghost(sketch: Sketch, run: ProbeRun, *, named: bool) -> None:
    capsule, distance = run.capsule, run.ground.distance or 0.0
    if abs(distance) * sketch.camera.scale <= 2 or run.ground.state == "steep":
        return
    ghost = _ghost(capsule, distance)
    sketch.pen("ghost", 1.2, opacity=0.8)
    if capsule.size:
        sketch.pen("ghost", 1.2, dashed=True, opacity=0.8)
        paint_outline(sketch, capsule.hull.shape, ghost.position + (0.0, capsule.hull.lift))
    elif capsule.radius * sketch.camera.scale < _LARGEST_SILHOUETTE:
        for loop in silhouettes(capsule.parts):
            sketch.dashed_loop(loop + ghost.position)
    if named:
        sketch.label(ghost.centres[-1] + (capsule.width / 2, 0.0), "would rest here", "ghost", Vec2(1, -0.4))


def _paint_missed_ground(sketch: Sketch, ground: Vec2, agreement: Agreement, run: ProbeRun) -> None:
    sketch.measure(ground + UP * (agreement.true.distance or 0.0), ground, "fault", dashed=True)
    stopped = run.ground.state == "steep" and not any(cast.per_collider for cast in run.casts)
    why = ":\nthe cast meets a wall first" * stopped
    sketch.label(ground, agreement.finding + why, "fault", DOWN)


def _paint_measured_contact(sketch: Sketch, run: ProbeRun, true: float | None, units: Units) -> None:
    """A body that is grounded and yet hangs was measured to something else than the ground."""
    ground = run.ground
    if ground.grounded and ground.point and ground.distance is not None:
        used, hits = (
            units.length(ground.distance + run.skin),
            (hit for cast in run.casts for hit in cast.hits),
        )
        text = f"the probe's distance\nis to here: {used}"
        if true and any(
            hit.point == ground.point and not hit.collider.can_stand_on(hit.normal) for hit in hits
        ):
            text = f"it uses the wall's distance, {used},\nnot the floor's, {units.length(true)}"
        sketch.label(ground.point, text, "fault", ground.point - run.capsule.feet)


def _beyond(centre: Vec2, radius: float, contact: Hit) -> Floats:
    """The cap of a circle that lies behind the plane of a contact."""
    height = (centre - contact.point).dot(contact.normal) / radius
    half, inwards = math.degrees(math.acos(min(max(height, -1.0), 1.0))), (-contact.normal).angle
    return arc_points(centre, radius, inwards - half, inwards + half)


def _ghost(capsule: Capsule, distance: float) -> Capsule:
    return capsule.at((capsule.position.x, min(max(capsule.position.y - distance, -1e7), 1e7)))


def _paint_face_normals(sketch: Sketch, picture: Picture, at: Vec2, reported: Vec2) -> None:
    """The normal of each face that meets at a contact, for the reported one to be seen beside."""
    for _, _, _, face in picture.geometry.contacts(POINT, at, NOTICEABLE)[:_MOST_NORMALS]:
        normal = face.normal if face.solid or face.normal.dot(reported) > 0 else -face.normal
        colour, name = ("standable", "ground") if face.standable else ("wall", "wall")
        sketch.pen(colour, 1.5, dashed=True)
        tip = sketch.arrow(at, normal, _TRUE_NORMAL_PIXELS)
        sketch.label(tip, f"the {name}'s normal", colour, normal + (normal - reported).unit())


def _paint_fault(sketch: Sketch, picture: Picture, inspection: Inspection, fault: Fault) -> None:
    capsule, ground, support = inspection.run.capsule, inspection.run.ground, inspection.truth.support
    at = support.contact.point if support and fault.kind != "false-ground" else capsule.position
    text = fault.label(picture.scene.units)
    if fault.kind in ("sinks", "hovers"):
        clamped = _ghost(capsule, ground.distance or 0.0).position
        right = clamped + UP * (fault.amount if fault.kind == "sinks" else -fault.amount)
        # Only the part of the moved feet that would be inside the ground is shaded.
        centre = clamped + UP * capsule.radius
        if support and support.spot == "face" and fault.kind == "sinks" and not capsule.is_box:
            sketch.brush("fault", 0.45)
            sketch.polygon(_beyond(centre, capsule.radius, support.contact))
            right, clamped = support.contact.point, support.contact.point + DOWN * fault.amount
        sketch.pen("fault", 1.4, dashed=True)
        paint_outline(sketch, capsule.parts[0].shape, centre)
        sketch.measure(right, clamped, "fault")
        sketch.label(clamped, f"snapped there, the\nbody {text}", "fault", DOWN)
        if support:
            sketch.marker(support.contact.point, "ring", "standable", 5)
            outwards = Vec2(-support.contact.normal.x, 0.1)
            sketch.label(support.contact.point, "true contact", "standable", outwards)
    elif fault.true_normal and ground.normal:
        _paint_face_normals(sketch, picture, at, ground.normal)
        blend = np.linspace(fault.true_normal, ground.normal, 12)
        arc = blend / np.maximum(np.hypot(*blend.T), 1e-9)[:, None] * (34 * sketch.camera.pixel) + at
        sketch.brush("fault", 0.35)
        sketch.polygon(np.vstack([[at], arc]))
        sketch.label(at, text, "fault", -fault.true_normal)
    else:
        sketch.marker(at, "cross", "fault", 6)
        sketch.label(at, f"{text}: it wrongly\nsays “{state_text(ground).lower()}”", "fault", DOWN)
