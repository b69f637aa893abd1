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
        "Clamping is off: the " + _UNREACHED,
    ),
    "ballistic": (
        ("reach",),
        "It is still rising, at {rise:speed}, " + _ONLY_GRAVITY,
        "{descent:descent}, " + _ONLY_GRAVITY,
        "The " + _UNREACHED,
    ),
    "slid-into-air": ((), "It meets the floor, and then slides on to {height:length} above it."),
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
    "between-one-ways": ((), "It hangs where the one-way {first.quoted} meets {second.quoted}."),
    "wedged": ((), "Two sides hold it up, and neither counts as ground."),
    # Why the body slid, jolted or climbed.
    "no-stop-on-slope": (
        ("floor_stop_on_slope",),
        "floor_stop_on_slope is off, so it slides down this {tilt:angle} slope.",
    ),
    "coasts": (("friction",), "It keeps {speed:speed}, as friction is {friction:g}."),
    "at-seam": ((), "That is the seam {seam:where}."),
    "moved-by-step": ((), "The step '{words}' moves it {distance:length} {direction} in one frame."),
    "over-slope-limit": (
        (),
        "{collider.quoted} is {tilt:angle}, and its slope limit is {collider.slope_limit:angle}.",
    ),
    # Why the body was inside the level, or fell out of it.
    "starts-inside": ((), "The run starts inside {collider.quoted}."),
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
}


@dataclass(frozen=True)
class Reason:
    code: str  # A key of REASONS.
    values: dict[str, Any] = field(hash=False)

    @property
    def settings(self) -> tuple[str, ...]:
        return REASONS[self.code][0]


def reason(code: str, **values: Any) -> Reason:
    return Reason(code, values)


UNKNOWN = reason("unknown")
