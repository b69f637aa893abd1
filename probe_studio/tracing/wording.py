"""Facts in words. Nothing reads these words back, so any of them can be changed."""

import math
from collections.abc import Callable, Iterable
from functools import partial

from probe_studio.common.words import direction_word
from probe_studio.scene.units import Units, trimmed
from probe_studio.scene.vector import Vec2
from probe_studio.tracing import facts as f
from probe_studio.tracing.narration import degrees_beside
from probe_studio.tracing.steps import Fact

_NOTICEABLE = 1e-3  # Of a vector's length.
_OUTCOMES: dict[f.SlideOutcome, str] = {
    "arrives": "none of the move is left",
    "slides": "the rest slides along it",
    "dead-end": "no slide along it leads onwards",
    "rests": "{} ends the move",
    "no-slide": "{} allows no slide",
    "stops": "{} stops the body",
    "falls": "{} drops the move across",
    "full-speed": "{} sends it along at full speed",
    "retries": "{} allows no slide on the first try",
    "stops-rising": "{} is off, so the rise ends",
    "pressed": "the ceiling is coming down, so there is no slide",
}


def facts_text(facts: Iterable[Fact], units: Units) -> str:
    """A sentence for each fact. The last full stop is left off, as in any stage's text."""
    return ". ".join(_sentence(fact, units) for fact in facts)


def godot_length(units: Units, metres: float, beside: float = math.inf) -> str:
    """A length has more decimals if it is tiny, or would read the same as the one that it is `beside`."""
    scale = units.pixels_per_metre
    pixels = round(metres * scale, 12)  # The conversion's last digit must not decide a tie.
    decimals = 4 if abs(pixels - beside * scale) < 0.01 else 3 if abs(pixels) < 0.1 else 2
    return f"{trimmed(pixels, decimals)} {units.symbol}"


def speed_text(units: Units, speed: float) -> str:
    return f"{units.length(abs(speed), 2)}/s"


def _parts(vector: Vec2, size: Callable[[float], str]) -> str:
    """As in "2 px right and 1 px up". A part that is only rounding is left out."""
    axes = (axis for axis in (0, 1) if abs(vector[axis]) > _NOTICEABLE * vector.length)
    return " and ".join(f"{size(abs(vector[axis]))} {direction_word(vector, axis)}" for axis in axes)


def _angle(surface: f.Surface) -> str:
    return degrees_beside(surface.tilt, surface.limit, surface.is_floor).replace(".0°", "°")


def _normal(surface: f.Surface) -> str:
    return f"its normal is {_angle(surface)}, and floor_max_angle is {surface.max_angle:g}°"


def _sentence(fact: Fact, units: Units) -> str:
    length = partial(godot_length, units)
    match fact:
        case f.Carried(collider, wanted, moved, blocked_by):
            if not blocked_by:
                return f"{collider.quoted} carries the body {_parts(wanted, length)}"
            stop = f"{blocked_by.quoted} stops the body after {length(moved.length)}"
            return f"{collider.quoted} moves {_parts(wanted, length)}, but {stop}"
        case f.MovedWithNoVelocity(collider, moved):
            return f"{collider.quoted} moves {_parts(moved, length)} with no velocity, so it carries nothing"
        case f.FrictionFallsShort(collider, wanted, moved):
            gain = f"friction takes the body only {length(abs(moved.x))} across"
            why = "the script sets the velocity without the platform's"
            return f"{collider.quoted} moves {_parts(wanted, length)}, but {gain}: {why}"
        case f.LayerNotRidden(collider, moved, floor_layers):
            lack = f"platform_floor_layers is {floor_layers}, which lacks its layer"
            return f"{collider.quoted} moves {_parts(moved, length)} without the body: {lack}"
        case f.LeftPlatform(collider, kept):
            speed = _parts(kept, partial(speed_text, units))
            return f"The body has left {collider.quoted}, and platform_on_leave adds {speed}"
        case f.PressedByCeiling(collider, speed):
            return f"{collider.quoted}, a ceiling, presses the body down at {speed_text(units, speed)}"

        case f.Recovered(collider, depth, pushed):
            name = collider.quoted
            where = f"{length(depth)} inside {name}" if depth else f"{name} is within the margin"
            return f"{where}: pushed {length(pushed)} away" if pushed else f"{where}: no push is needed"
        case f.SlideHit(surface, kind, moved, outcome, setting):
            after, rule = f" after {length(moved)}" * bool(moved), _OUTCOMES[outcome].format(setting)
            return f"{surface.collider.quoted} is a {kind} ({_angle(surface)}){after}: {rule}"
        case f.SlideMissed(moved):
            return f"Moves {length(moved)}, and meets nothing" if moved else "Stands still, and meets nothing"
        case f.FollowsSlope():
            return "It would leave the floor: floor_constant_speed turns the move down the slope"
        case f.RecoveryUndone():
            return "The recovery is taken back"
        case f.SlidesSpent(count):
            return f"max_slides is {count}, so the rest is lost"
        case f.SnapHit(surface, kind, drop):
            what = f"{surface.collider.quoted} ({_angle(surface)})"
            if kind != "floor":
                return f"Meets {what}, which is a {kind}"
            if not surface.is_floor:
                return f"floor_block_on_wall lets {what} count as floor"
            move = f"moves {length(abs(drop))} {'down' if drop > 0 else 'up'}" if drop else "needs no move"
            return f"Finds the floor, {what}, and {move}"
        case f.SnapMissed(reach):
            return f"No contact within {length(reach)} below"

        case f.OnFloor(surface, by_snap):
            how = "The snap finds" if by_snap else "The body meets"
            allowance = ", to which Godot adds 0.57°" * (round(surface.tilt, 1) > surface.max_angle)
            return f"{how} {surface.collider.quoted}, a floor: {_normal(surface)}{allowance}"
        case f.WallCountsAsFloor(surface):
            rule = f"floor_block_on_wall lets {surface.collider.quoted} count as floor"
            return f"The body was on the floor, so {rule}, at {_angle(surface)}"
        case f.OnWall(surface, lip):
            what = f"A lip of {length(lip)} on" if lip else "The contact with"
            why = _normal(surface) if fact.settings else f"its normal is {_angle(surface)}"
            return f"{what} {surface.collider.quoted} reads as a wall: {why}"
        case f.OnCeiling(collider):
            return f"{collider.quoted} is a ceiling"
        case f.SnapSkipped(rising):
            return f"The frame began {'with a move up' if rising else 'off the floor'}, so there is no snap"
        case f.NothingBelow():
            return "Nothing is below"
        case f.SolesInside(collider, depth):
            return f"The soles are {length(depth)} inside {collider.quoted}, and no contact counts as floor"
        case f.SteepBelow(surface, gap, reach):
            where = f"{length(gap, reach)} below" if gap else "under the feet"
            return f"{surface.collider.quoted} is {where}, and too steep there for a floor: {_angle(surface)}"
        case f.SnapFellShort(gap, reach, snap):
            return f"The floor is {length(gap, reach)} below, and floor_snap_length is {length(snap)}"
        case f.SnapFoundNoFloor(gap, reach, touched):
            other = "takes only its deepest contact, which is no floor"
            how = other if touched else "gets no contact with it"
            return f"The floor is {length(gap, reach)} below, but the snap {how}"
        case f.FloorBelow(gap, reach):
            return f"The floor is {length(gap, reach)} below"

        case f.StoppedBySide(collider, top, skins, is_whole):
            text, edge = f"Stopped by the side of {collider.quoted}", "the top of that face"
            edge = "its top" if is_whole else edge
            if top is not None and top <= 0:
                clear, needed = units.length(-top), units.length(skins)
                return f"{text}: the soles clear {edge} by {clear}, but the two skins need {needed}"
            return f"{text}, {units.length(top)} below {edge}" if top else text
        case f.HeldByFriction(collider, against_gravity):
            return f"Friction against {collider.quoted} holds it {'up' if against_gravity else 'there'}"
        case f.ThrownByCorner(collider, tilt, speed):
            corner = f"A corner of {collider.quoted}, with a normal tilted {tilt:.1f}°"
            return f"{corner}, throws it up at {speed_text(units, speed)}"
        case f.SlidesDownSlope(collider, tilt, friction):
            limit = f"friction {friction:g} holds only to {math.degrees(math.atan(friction)):.1f}°"
            return f"Slides down {collider.quoted}: the contact is {tilt:.1f}°, and {limit}"
    raise TypeError(f"{fact.code} has no words")
