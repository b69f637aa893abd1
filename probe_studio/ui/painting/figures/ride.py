"""What a platform did in a frame, beside what its rider did."""

from collections.abc import Sequence

from probe_studio.physics.tolerances import TOUCHING
from probe_studio.runs.events import Event
from probe_studio.runs.frames import position_at
from probe_studio.runs.run import Run
from probe_studio.scene.vector import DOWN, UP, Vec2
from probe_studio.tracing.steps import flatten
from probe_studio.ui.painting.outlines import paint_collider_ghost
from probe_studio.ui.painting.picture import Picture, Ride
from probe_studio.ui.painting.sketch import Sketch

_ARROW, _ASIDE, _APART = 84, 22, 12  # Pixels.
_SAME_MOVE = 0.05  # Of the platform's move.
_LOOK_BACK = 0.25  # Seconds.


def ride_in(run: Run, events: Sequence[Event], index: int) -> Ride | None:
    """None unless the body is on a platform, or in an event since it was on one."""
    frames = run.frames
    if not (index and (ridden := int(frames["platform"][index]))):
        return None
    event = next((each for each in events if each.first <= index <= each.last), None)
    soles, setup = position_at(frames, index), run.setup_at(index)
    nearest = setup.world.geometry.closest_point(soles, ridden - 1)
    if not (nearest and (event or frames["carry"][index].any())):
        return None
    first = max(event.first - 1 if event else index - round(_LOOK_BACK / setup.dt), 0)
    return Ride(
        ridden - 1,
        setup.scene.colliders[ridden - 1],
        setup.dt,
        soles - position_at(frames, index - 1),
        nearest.point,
        float(frames["level_time"][first]),
        position_at(frames, first),
        event is not None and event.kind == "slides",
    )


def paint_ride(sketch: Sketch, picture: Picture) -> None:
    """A frame's moves are too short to see, so both arrows are magnified alike. Their labels are exact."""
    ride, inspection, lit = picture.ride, picture.inspection, picture.lit_stage
    if not (ride and inspection):
        return
    carry_is_lit = lit is not None and any(step.role == "carry" for step, _ in flatten(lit.steps))
    if not (carry_is_lit or inspection.in_an_event or picture.lesson_layers is not None):
        return
    platform, now, capsule = ride.platform, picture.geometry.time, picture.scene.capsule
    if picture.scene.colliders[ride.owner : ride.owner + 1] != (platform,):  # It has been edited since.
        return
    moved = -platform.displacement(capsule.position, now, now - ride.dt)
    if moved.length <= TOUCHING:
        return
    _paint_past(sketch, picture, ride, moved)
    scale, pixel = _ARROW / max(moved.length, ride.step.length), sketch.camera.pixel
    is_level = abs(moved.x) >= abs(moved.y)
    gap = max(capsule.position.y - ride.ground.y, 0.0)
    # Level arrows stand one above the other, and upright ones side by side, so that their lengths compare.
    if is_level:
        starts = ride.ground + DOWN * (_ASIDE * pixel), capsule.position + UP * (capsule.height / 2)
        sides = DOWN + moved.unit(), UP + moved.unit()
    else:
        left, arrow = capsule.position + (-capsule.width / 2 - _ASIDE * pixel, 0.0), _ARROW * pixel
        lowest = max((capsule.height - arrow) / 2, _ASIDE * pixel)
        starts = left + DOWN * (gap + arrow * (moved.y > 0)), left + UP * (lowest + arrow * (moved.y < 0))
        sides = Vec2(-1.0, -0.2), Vec2(-1.0, 0.2)
    length = picture.scene.units.length
    keeps_up = (ride.step - moved).length <= _SAME_MOVE * moved.length or not inspection.in_an_event
    body = (
        f"the body moved {length(ride.step.length)}"
        if ride.step.length > TOUCHING
        else "the body did not move"
    )
    how = "" if platform.motion and platform.motion.carries else ", with no velocity"
    texts = f"{platform.quoted} moved {length(moved.length)}\nin this frame{how}", body
    for start, offset, text, side, colour in zip(
        starts, (moved, ride.step), texts, sides, ("accent", "good" if keeps_up else "fault"), strict=True
    ):
        sketch.marker(start, "dot", colour)
        sketch.pen(colour, 3)
        tip = sketch.arrow(start, offset.unit(), offset.length * scale) if offset.length > TOUCHING else start
        sketch.label((start + tip) * 0.5, text, colour, side)


def _paint_past(sketch: Sketch, picture: Picture, ride: Ride, moved: Vec2) -> None:
    """Where the platform was, and how far the spot on which the body stood has gone without it."""
    platform, now, soles = ride.platform, picture.geometry.time, picture.scene.capsule.position
    points = platform.points_at(ride.since)
    paint_collider_ghost(sketch, platform, points, "dim")
    gone = platform.displacement(ride.stood_at, ride.since, now)
    if gone.length * sketch.camera.scale > _APART:
        side = Vec2(1.0 if moved.x < 0 else -1.0, 0.5)
        when = "a frame" if now - ride.since < 1.5 * ride.dt else f"{now - ride.since:.2f} s"
        corner = Vec2(*points[(points @ side).argmax()].tolist())
        sketch.label(corner, f"where it was\n{when} ago", "dim", side)
    behind = ride.stood_at + gone - soles
    if ride.is_left_behind and abs(behind.x) * sketch.camera.scale > _APART:
        spot = ride.stood_at + gone
        sketch.marker(spot, "ring", "fault", 6)
        middle = sketch.measure(Vec2(soles.x, spot.y), spot, "fault")
        text = f"left {picture.scene.units.length(abs(behind.x))} behind\nthe spot where it stood"
        sketch.label((middle + spot) * 0.5, text, "fault", UP + behind.unit() * 0.5)
