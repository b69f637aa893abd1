"""What an explainer works out from a frame: a code with named values, in metres, seconds and degrees.

A controller's own facts are in `tracing/facts.py`. A value named `words` is quoted from the trace, as a
user's code may have written it. Nothing reads those words or these sentences, so any can be changed.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Descent(NamedTuple):
    """The face beneath the body falls away by `drop` in each frame, which is more than `beyond`."""

    speed: float
    tilt: float
    drop: float
    beyond: float


_UNREACHED = "ground is {gap:length} below, and the probe's reach is {reach:length}."
_ONLY_GRAVITY = "and only gravity brings a rigid body down: the " + _UNREACHED
_MOVES = "{collider.quoted} moves {moved:length} {direction} in this frame"
_DROPS = "{collider.quoted} drops {moved:length} in this frame, and the body"
_INSIDE = "It is {depth:length} inside {collider.quoted}"

# For each code, the settings that it names and then its sentences. `wording.py` has the formats, and takes
# the first sentence in which no value is None.
REASONS: dict[str, tuple[tuple[str, ...], *tuple[str, ...]]] = {
    "unknown": ((), "The steps of this frame do not show why."),
    "unrepeatable": (
        (),
        "It did not happen again with the same inputs, so the controller depends on something else.",
    ),
    "quoted": ((), "{words}"),  # A probe's reason, or the text of a stage that has no facts.
    "known-defect": ((), "{words}"),
    # The faults of a game's own ground check.
    "check-ledge": (
        (),
        "It stands on the edge of {collider.quoted} and cannot jump: with its middle {past:length} past "
        "the edge, the check finds no ground.",
    ),
    "check-slope": (
        (),
        "It stands on a {tilt:angle} slope of {collider.quoted} and cannot jump: the slope holds it at one "
        "side, and the check finds no ground.",
    ),
    "check-floor": ((), "It stands on {collider.quoted} and cannot jump: the check does not find it."),
    "check-layer": (
        (),
        "It stands on {collider.quoted} and cannot jump: that is on layer {collider.layer}, and {mask} has "
        "only {layers}.",
    ),
    "check-tag": (
        (),
        "It stands on {collider.quoted} and cannot jump: that has the tag {collider.tag}, and the script "
        "asks for {tag}.",
    ),
    "check-wall": (
        (),
        "It is grounded in the air beside the wall of {collider.quoted}, and can jump up it: the check "
        "reaches past the body's side.",
    ),
    "check-contact": (
        (),
        "It is grounded in the air against the wall of {collider.quoted}, and can jump up it: the check "
        "takes a contact on any side for ground.",
    ),
    "check-air": (
        (),
        "It can jump again in the air: the check reaches {reach:length} below the soles.",
        "It can jump again in the air: the check's cast has no limit.",
    ),
    "check-self": (
        (),
        "It is grounded everywhere: the check finds the player's own collider, whose layer {layer} is in "
        "{mask}.",
    ),
    "check-is": ((), "The check is at {place}.", "The check is {check}."),
    "check-more": ((), "Marked, but not listed: {count:,} more."),
    # Why the flag was lost, or was wrong.
    "beyond-snap": (
        ("floor_snap_length",),
        "{descent:descent}, and floor_snap_length is {snap:length}.",
        "The move ends {gap:length} above {collider.quoted}, and floor_snap_length is {snap:length}.",
    ),
    "beyond-reach": (("reach",), "{descent:descent}: the " + _UNREACHED, "The " + _UNREACHED),
    "unclamped": (
        ("clamping", "reach"),
        "{descent:descent}, and clamping is off: the " + _UNREACHED,
    ),
    "ballistic": (
        ("reach",),
        "It is still rising, at {rise:speed}, " + _ONLY_GRAVITY,
        "{descent:descent}, " + _ONLY_GRAVITY,
        "The " + _UNREACHED,
    ),
    "falls-freely": (
        (),
        "It is still rising, at {rise:speed}, and only gravity brings a rigid body down.",
        "{descent:descent}, and only gravity brings a rigid body down.",
    ),
    "slid-into-air": ((), "It meets the floor, and then slides on to {height:length} above it."),
    "beyond-given-reach": (
        (),
        "{descent:descent}: the ground is {gap:length} below, and the probe is asked to look {reach:length}.",
        "The ground is {gap:length} below, and the probe is asked to look {reach:length}.",
    ),
    "jump-needs-flag": (
        (),
        "It stands on {collider.quoted} as jump is pressed, but counts as in the air.",
        "It still counts as in the air as jump is pressed, from the frame before.",
    ),
    "jump-unheeded": (
        (),
        "It counts as grounded as jump is pressed, and yet the frame ends just as without it.",
    ),
    "probe-verdict": (
        (),
        "The probe finds {grounded:verdict}, with the level {gap:length} below.",
        "The probe finds {grounded:verdict}, with nothing below.",
    ),
    # Why the body stopped or hung.
    "stopped-by-lip": ((), "Stopped by a {lip.height:length} lip, {lip:where}."),
    "caught-by-seam": ((), "The seam {seam:where} catches it."),
    "slowed-near-seam": ((), "It gets only {progress:length} across, near the seam {seam:where}."),
    "slides-spent-on-floor": (
        ("max_slides",),
        "Each slide meets the floor again, until max_slides is spent.",
    ),
    "pressed-in": (("friction",), "The key presses it in, and friction is {friction:g}."),
    "between-one-ways": ((), "It is caught where the one-way {first.quoted} meets {second.quoted}."),
    "hangs-on-corner": ((), "It hangs on the top corner of {collider.quoted}, which counts as no ground."),
    "borne-by-lean": (
        (),
        "The key presses it into {collider.quoted}, which is only {tilt:angle} steep, and so bears it up.",
    ),
    "hangs-on-seam": (
        (),
        "It hangs on a seam in the wall. Box2D takes the top of {collider.quoted} for a floor, though "
        "{other.quoted} covers it.",
    ),
    "slides-run-out": (
        ("max_slides",),
        "It meets {collider.quoted}, and max_slides is {count}, so the rest of the move is lost.",
    ),
    "wall-from-corner": (
        (),
        "It meets a corner of {collider.quoted} at {tilt:angle}, and takes that for a wall.",
    ),
    "wedged": ((), "Two sides hold it up, and neither counts as ground."),
    # Why the body slid, jolted or climbed.
    "no-stop-on-slope": (
        ("floor_stop_on_slope",),
        "floor_stop_on_slope is off, so it slides down this {tilt:angle} slope.",
    ),
    "coasts": (("friction",), "It keeps {speed:speed}, as friction is {friction:g}."),
    "at-seam": ((), "That is the seam {seam:where}."),
    "moved-by-step": ((), "The step '{words}' moves it {distance:length} {direction} in one frame."),
    "stores-speed": (
        (),
        "{collider.quoted} ({tilt:angle}) holds its fall to {fall:speed}, while gravity takes its velocity "
        "on to {kept:speed}. It gets all of that once it is free.",
    ),
    "over-slope-limit": (
        (),
        "{collider.quoted} is {tilt:angle}, and its slope limit is {collider.slope_limit:angle}.",
    ),
    # Why the body was inside the level, or fell out of it.
    "starts-inside": ((), "It is spawned {depth:length} deep, inside {collider.quoted}."),
    "held-inside": ((), "It stays {depth:length} deep, inside {count} colliders at once."),
    "steps-through": (
        (),
        "One frame moves it {step:length}, although {collider.quoted} is in the way after {gap:length}.",
    ),
    "one-way-ignored": ((), "{collider.quoted} is one-way, and no contact with it is taken."),
    "stays-inside": ((), _INSIDE + ", and no step of this frame gets it out."),
    "moved-inside": ((), _INSIDE + ": the step '{words}' puts it there."),
    "clamped-inside": (
        (),
        _INSIDE + ": the probe said {claimed:length} to the ground, where the feet had {gap:length}, "
        "and the clamp obeyed.",
    ),
    "fell-past": (
        (),
        "It passes through {through.quoted}, and nothing is below.",
        "It gets past {past.quoted}, and nothing is below.",
        "Nothing is below it.",
    ),
    # What a moving platform did in the frame.
    "left-behind": (
        (),
        _MOVES + ", and the body only {body:length}.",
        _MOVES + ", and the body stays where it is.",
    ),
    "runs-ahead": ((), _MOVES + ", and the body {body:length}.", _MOVES + "."),
    "floor-drops": (
        (),
        _DROPS + " {body:length}: it is {gap:length} above.",
        _DROPS + " does not: it is {gap:length} above.",
    ),
    "falls-over-lift": (
        (),
        "{collider.quoted} goes down at {speed:speed}, and the body falls {gap:length} above it, so it "
        "counts as in the air as jump is pressed.",
    ),
    "floor-outruns-jump": (
        (),
        "{collider.quoted} rises at {lift:speed}, and a jump sets the velocity to {jump:speed}, without "
        "adding that.",
    ),
    "platform-enters": (
        (),
        _MOVES + ", and the body only {body:length}: it is {depth:length} inside.",
        _MOVES + ", and the body does not give way: it is {depth:length} inside.",
        _MOVES + ", and passes into the body.",
    ),
    "crushed-between": (
        (),
        "{collider.quoted} closes on {other.quoted} at {speed:speed}, and leaves less than the "
        "{needs:length} that the body needs.",
    ),
    "has-no-velocity": ((), "The platform is moved with no velocity, and so carries nothing."),
    "layer-not-ridden": (
        ("platform_floor_layers",),
        "The platform's collision_layer is {layer}, which platform_floor_layers, at {mask}, leaves out.",
    ),
    "velocity-not-added": (
        ("rides_platforms",),
        "The script does not add the platform's velocity, and a friction of {friction:g} is too weak.",
        "The script does not add the platform's velocity.",
    ),
    "code-must-carry": (
        (),
        "The controller must add the ground's velocity, which `world.velocity_at` gives.",
    ),
    # What is wrong with the casts that some code makes for itself.
    "no-cast": (
        (),
        "This frame makes no cast {direction:towards}, where {collider.quoted} is {gap:length} away.",
        "This frame makes no cast {direction:towards}, where it touches {collider.quoted}.",
    ),
    "cast-short": (
        (),
        "The {cast:cast} reaches {length:length}, and {collider.quoted} is {distance:length} "
        "{direction:side} it.",
        "The {cast:cast} stops {by:length} short of {collider.quoted}.",
    ),
    "cast-too-far": (
        (),
        "The {cast:cast} reaches {reach:length} {direction:side} the body, and so finds {collider.quoted} "
        "while that is {by:length} away.",
    ),
    "cast-pulls": (
        (),
        "It rises {rise:length}, but the {cast:cast} reaches {length:length}, finds {collider.quoted}, "
        "and the body is pulled back down.",
        "The {cast:cast} reaches {length:length}, finds {collider.quoted}, and the body is pulled "
        "{drop:length} down to it.",
        "The {cast:cast} finds {collider.quoted}, and the body is pulled {drop:length} down to it.",
    ),
    "cast-lifts": (
        (),
        "The {cast:cast} finds {collider.quoted} above the soles, and the body is lifted {lift:length}.",
    ),
    "cast-starts-inside": (
        (),
        "The {cast:cast} starts {depth:length} inside {collider.quoted}, and so {blind:inside}.",
    ),
    "cast-starts-beyond": (
        (),
        "The {cast:cast} starts beyond {collider.quoted}: nothing tests the way there, in a step of "
        "{step:length}.",
    ),
    "cast-beside": ((), "The {cast:cast} passes {by:length} beside {collider.quoted}."),
    "cast-aside": (
        (),
        "The nearest cast, the {cast:cast}, is {by:length} to one side of where the body meets "
        "{collider.quoted}.",
    ),
    "cast-too-wide": (
        (),
        "The {cast:cast} stands {by:length} out of the body's side, and so finds {collider.quoted}.",
    ),
    "cast-hits-wall": ((), "The {cast:cast} hits {collider.quoted} at {tilt:angle}, which is a wall."),
    "cast-hits-floor": (
        (),
        "The {cast:cast} hits {collider.quoted} at {tilt:angle}, and the body stops as if that were a wall.",
    ),
    "cast-hits-one-way": (
        (),
        "The {cast:cast} hits the one-way {collider.quoted}, although the body is not on top of it.",
    ),
    "cast-hits-other": (
        (),
        "After {by:length}, the {cast:cast} hits something that is not in the level, perhaps the player.",
    ),
    "cast-passes-through": (
        (),
        "The {cast:cast} reaches {collider.quoted} and reports no hit, as if its mask left that out.",
    ),
    "cast-unheeded": (
        (),
        "The {cast:cast} finds {collider.quoted} ({tilt:angle}) after {by:length}, and the code does not "
        "act on that.",
    ),
    "cast-refused": (
        (),
        "The {cast:cast} finds {collider.quoted} ({tilt:angle}) after {by:length}, and yet the code counts "
        "as in the air.",
    ),
    "cast-believed": (
        (),
        "The {cast:cast} finds {collider.quoted} {by:length} under the soles, and the flag is set.",
    ),
    "cast-points-up": ((), "The {cast:cast} goes up from the feet, away from {collider.quoted}."),
    "cast-grazes": (
        (),
        "The {cast:cast} runs {by:length} under the soles, and so hits the side of {collider.quoted}.",
    ),
    "flag-without-hit": (
        (),
        "The {cast:cast} finds nothing, and the code counts as grounded all the same.",
        "This frame makes no cast downward, and the code counts as grounded all the same.",
    ),
    "cast-in-other-frames": ((), "A frame just {earlier:when} it has one: the {cast:cast}."),
    "cast-switched-off": ((), "With {settings:names} switched, it would make the {cast:cast}."),
    "cast-follows": ((), "That depends on {settings:names}."),
    "step-length": ((), "The frame moves it {step:length}."),
    "no-vertical-move": ((), "It has no move up or down."),
    "descends": ((), "{descent:descent}."),
    # What a running game's own scripts did. A `place` is a line of one of them.
    "handed-upward": (
        (),
        "The script hands move_and_slide an upward velocity of {speed:speed} at {place.where}, "
        "so there is no snap.",
        "The move has an upward velocity of about {speed:speed}, so there is no snap.",
    ),
    "handed-across": (
        (),
        "No key is held, and the script hands move_and_slide {speed:speed} across at {place.where}.",
        "No key is held, and the move has a velocity of about {speed:speed} across.",
    ),
    "no-fall-given": (
        (),
        "It is off the floor, and the script hands move_and_slide no downward velocity at {place.where}.",
        "It is off the floor, and its move has no downward velocity.",
    ),
    "no-walk-given": (
        (),
        "The key is held, and the script hands move_and_slide no velocity that way at {place.where}.",
        "The key is held, and its move has no velocity that way.",
    ),
    "no-jump-given": (
        (),
        "is_on_floor() is true as jump is pressed, but {jump.quoted} gives no jump.",
        "is_on_floor() is true as jump is pressed, but the script hands over no upward velocity.",
    ),
    "jump-given": ((), "The script hands over the jump, at {speed:speed}."),
    "jump-off-floor": ((), "is_on_floor() is false as jump is pressed."),
    "jump-despite-floor": (
        (),
        "`{name}` is {value:code}, although is_on_floor() is true.",
        "The script gives no jump, although is_on_floor() is true.",
    ),
    "jump-undone": (
        (),
        "The jump of {speed:speed} is set at {place.where}, and taken back at {undone.quoted}.",
        "A jump of {speed:speed} is set, and taken back before the move.",
    ),
    "variable-differs": ((), "`{name}` is {value:code} here, and {usual:code} where a jump works."),
    "built-at": ((), "{collider.quoted} is built at {place.quoted}."),
    "static-body": ((), "It is a StaticBody2D, at {file} line {line}."),
    "set-at": ((), "{name} is set at {place.quoted}."),
    "gravity-on-floor": ((), "It is given a downward velocity on the floor, at {place.quoted}."),
    "several-slides": ((), "The frame calls move_and_slide {count} times, at {where}."),
    "reshaped": (
        (),
        "The shape changes from {old} to {new} at {where}, which moves the soles {by:length} {direction}.",
        "The shape changes from {old} to {new} at {where}.",
        "The shape changes from {old} to {new}, which moves the soles {by:length} {direction}.",
        "The shape changes from {old} to {new}.",
    ),
    "moved-by-script": (
        (),
        "The script itself moves the body {by:length} {direction}, at {where}.",
        "Something other than move_and_slide moves the body {by:length} {direction}.",
        "Something other than move_and_slide moves the body.",
    ),
    "ends-inside": ((), "That leaves it {depth:length} inside {collider.quoted}."),
    "ends-past": ((), "That takes it {depth:length} past the face of {collider.quoted}."),
    "ends-under-one-way": (
        (),
        "That leaves it {depth:length} under the top of the one-way {collider.quoted}.",
    ),
    "ends-above": ((), "That leaves it {gap:length} above the ground."),
    "most-of-motion": ((), "The whole frame moves it {step:length} that way."),
    "feet-cast-short": (
        (),
        "The {cast:cast} reaches {reach:length} below the soles, and {collider.quoted} is {gap:length} below "
        "them there: it is {length:length} long, and would need {distance:length}.",
    ),
    "cast-masked": (
        (),
        "The {cast:cast} reaches {collider.quoted}, which is on layer {layers:names}, and its collision_mask "
        "of {mask} leaves that out.",
    ),
    "cast-blind": ((), "The {cast:cast} reaches {collider.quoted}, and yet reports no hit."),
    "cast-not-enabled": ((), "The {cast:cast} is not enabled."),
    "cast-read": ((), "It is read at {place.quoted}."),
    "reads-unseen": ((), "A built-in or C# script's lines are not seen, so it may go by something else."),
    "cast-made": ((), "It is made at {place.quoted}."),
    "code-follows": ((), "That code depends on {settings:names}."),
    "own-flag": ((), "is_on_floor() is {on_floor:code}, and the game's own flag is not."),
    "model-disagrees": ((), "Our model of move_and_slide disagrees with the engine here."),
    "no-rigid-model": ((), "There is no model of a RigidBody2D's steps."),
    "no-slide": ((), "No call of move_and_slide was seen in this frame."),
}


@dataclass(frozen=True)
class Reason:
    code: str  # A key of REASONS.
    values: dict[str, Any] = field(hash=False)

    @property
    def settings(self) -> tuple[str, ...]:
        """A value named `settings` has those of a user's code, which no table can know."""
        return (*REASONS[self.code][0], *self.values.get("settings", ()))


def reason(code: str, **values: Any) -> Reason:
    return Reason(code, values)


UNKNOWN = reason("unknown")
