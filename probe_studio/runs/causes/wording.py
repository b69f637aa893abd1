"""A cause in words. Nothing reads these words back, so any of them can be changed."""

import math
from collections.abc import Iterable
from functools import partial

from probe_studio.runs.causes import reasons as r
from probe_studio.runs.terrain.lips import Lip
from probe_studio.scene.units import Units, fixed, trimmed
from probe_studio.tracing.facts import Fact
from probe_studio.tracing.wording import facts_text

_ONE_DECIMAL = 0.1  # Pixels. A drop that passes the snap by more needs no more decimals to show that.


def cause_text(
    facts: Iterable[Fact], units: Units, frame_number: int | None, *, from_level_alone: bool
) -> str:
    sentences = [f"Frame {frame_number}:"] * (frame_number is not None)
    sentences += [_sentence(fact, units) for fact in facts]
    return " ".join(sentences + ["That is from the level alone."] * from_level_alone)


def length_text(units: Units, metres: float) -> str:
    if units.pixels_per_metre == 1:
        return units.length(metres)
    pixels = metres * units.pixels_per_metre
    return f"{trimmed(pixels, 3 if abs(pixels) < 0.1 else 2)} px"


def _sentence(fact: Fact, units: Units) -> str:
    length = partial(length_text, units)
    match fact:
        case r.Unknown():
            return "The steps of this frame do not show why."
        case r.Unrepeatable():
            return (
                "It did not happen again with the same inputs, so the controller depends on something else."
            )
        case r.Quoted(words):
            return words

        case r.BeyondSnap(gap, snap, collider, descent):
            lead = _descent(units, descent, snap) or f"The move ends {length(gap)} above {collider.quoted}"
            return f"{lead}, and floor_snap_length is {length(snap)}."
        case r.BeyondReach(gap, reach):
            lead = _unreached(fact, units)
            ending = f"ground is {length(gap)} below, and the probe's reach is {length(reach)}."
            return f"{lead}: the {ending}" if lead else f"The {ending}"
        case r.SlidIntoAir(height):
            return f"It meets the floor, and then slides on to {length(height)} above it."
        case r.ProbeVerdict(grounded, gap):
            below = f"the level {length(max(gap, 0))}" if math.isfinite(gap) else "nothing"
            return f"The probe finds {'ground' if grounded else 'no ground'}, with {below} below."

        case r.StoppedByLip(lip):
            return f"Stopped by a {length(lip.height)} lip, {_where(lip)}."
        case r.CaughtBySeam(seam):
            return f"The seam {_where(seam)} catches it."
        case r.SlowedNearSeam(seam, progress):
            return f"It gets only {length(progress)} across, near the seam {_where(seam)}."
        case r.SlidesSpentOnFloor():
            return "Each slide meets the floor again, until max_slides is spent."
        case r.PressedIn(friction):
            return f"The key presses it in, and friction is {friction:g}."
        case r.BetweenOneWays(first, second):
            return f"It hangs where the one-way {first.quoted} meets {second.quoted}."
        case r.Wedged():
            return "Two sides hold it up, and neither counts as ground."

        case r.NoStopOnSlope(tilt):
            return f"floor_stop_on_slope is off, so it slides down this {_degrees(tilt)} slope."
        case r.Coasts(speed, friction):
            return f"It keeps {_speed(units, speed)}, as friction is {friction:g}."
        case r.AtSeam(seam):
            return f"That is the seam {_where(seam)}."
        case r.MovedByStep(axis, offset, title):
            direction = (("left", "right"), ("down", "up"))[axis][offset > 0]
            return f"The step '{title}' moves it {length(abs(offset))} {direction} in one frame."
        case r.OverSlopeLimit(collider, tilt):
            limit = _degrees(collider.slope_limit)
            return f"{collider.quoted} is {_degrees(tilt)}, and its slope limit is {limit}."

        case r.StartsInside(collider):
            return f"The run starts inside {collider.quoted}."
        case r.StaysInside(collider, depth):
            return f"It is {length(depth)} inside {collider.quoted}, and no step of this frame gets it out."
        case r.MovedInside(collider, depth, title):
            return f"It is {length(depth)} inside {collider.quoted}: the step '{title}' puts it there."
        case r.ClampedInside(collider, depth, claimed, gap):
            claim = f"the probe said {length(claimed)} to the ground, where the feet had {length(gap)}"
            return f"It is {length(depth)} inside {collider.quoted}: {claim}, and the clamp obeyed."
        case r.FellPast(collider, through):
            if collider is None:
                return "Nothing is below it."
            return (
                f"It {'passes through' if through else 'gets past'} {collider.quoted}, and nothing is below."
            )
    return f"{facts_text([fact], units)}."


def _unreached(fact: r.BeyondReach, units: Units) -> str:
    slope = _descent(units, fact.descent)
    if isinstance(fact, r.Ballistic):
        how = f"It is still rising, at {_speed(units, fact.upward_speed)}" if fact.upward_speed > 0 else slope
        return how and f"{how}, and only gravity brings a rigid body down"
    if isinstance(fact, r.Unclamped):
        return f"{slope}, and clamping is off" if slope else "Clamping is off"
    return slope


def _descent(units: Units, descent: r.Descent | None, beyond: float = 0.0) -> str:
    if descent is None:
        return ""
    (speed, tilt, drop), scale = descent, units.pixels_per_metre
    coarse = scale != 1 and (drop - beyond) * scale > _ONE_DECIMAL
    amount = f"{fixed(drop * scale, 1)} px" if coarse else length_text(units, drop)
    return f"At {_speed(units, speed)} this {_degrees(tilt)} slope drops {amount} a frame"


def _where(lip: Lip) -> str:
    if lip.before is lip.beyond:
        return f"in {lip.beyond.quoted}"
    return f"where {lip.beyond.quoted} meets {lip.before.quoted}"


def _speed(units: Units, speed: float) -> str:
    return f"{trimmed(abs(speed) * units.pixels_per_metre, 1)} {units.symbol}/s"


def _degrees(angle: float) -> str:
    return f"{trimmed(angle, 1)}°"
