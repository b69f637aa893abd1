"""Godot's settings for a CharacterBody2D and its usual movement script, with their defaults in pixels."""

from probe_studio.scene.motion import ALL_LAYERS
from probe_studio.tracing.parameters import SCALED_KINDS, Kind, Parameter

LEANING = 0.02  # A wall whose normal points up by more than this is a steep slope, and can bear the body.
FALL_MULTIPLIER = Parameter(
    "fall_multiplier", 1.0, 0.0, 100.0, "Gravity is this many times as strong on the way down", "number"
)


def _setting(name: str, kind: Kind, default: float, most: float, meaning: str) -> Parameter:
    return Parameter(name, default, 0.0, most, meaning, kind, in_pixels=kind in SCALED_KINDS)


def _flag(name: str, default: bool, meaning: str) -> Parameter:
    return Parameter(name, default, help=meaning, kind="flag")


def _for_platforms(name: str, default: int, most: int, meaning: str) -> Parameter:
    return Parameter(name, default, 0, most, meaning, "count", for_platforms=True)


# `engine.body_of` takes these in this order, all but the last.
BODY_SETTINGS = (
    _setting(
        "floor_snap_length", "length", 1.0, 1e4, "How far down a body that was on the floor looks for it"
    ),
    _setting(
        "floor_max_angle", "angle", 45.0, 180.0, "The steepest slope that is floor; Godot allows 0.57° more"
    ),
    _setting(
        "safe_margin", "length", 0.08, 256.0, "What is this near counts as touched, and pushes the body"
    ),
    _flag("floor_constant_speed", False, "The body keeps its speed along a slope, both up and down"),
    _flag("floor_stop_on_slope", True, "A body that stands still does not slide down a slope"),
    _flag("floor_block_on_wall", True, "The body cannot walk up a slope that is a wall"),
    _flag("slide_on_ceiling", True, "A jump slides along a ceiling, instead of stopping at it"),
    Parameter("max_slides", 4, 1, 64, "How many times one move may be tried or turned", "count"),
    _for_platforms(
        "platform_on_leave",
        0,
        2,
        "What it keeps of a platform's velocity: 0 all, 1 all but a descent, 2 none",
    ),
    _for_platforms(
        "platform_floor_layers", ALL_LAYERS, ALL_LAYERS, "The mask of the layers whose platforms carry it"
    )._replace(is_mask=True),
)
SCRIPT_SETTINGS = (
    _setting("speed", "speed", 300.0, 1e6, "How fast the body goes while left or right is held"),
    _setting(
        "acceleration", "acceleration", 0.0, 1e7, "How fast it gains and loses that speed; 0 is at once"
    ),
    _setting("gravity", "acceleration", 980.0, 1e7, "It pulls while is_on_floor() is false"),
    _flag("gravity_on_floor", False, "Gravity is added in every frame, on the floor too"),
    FALL_MULTIPLIER,
    _setting("jump_speed", "speed", 400.0, 1e6, "The upward speed that a jump starts with"),
    Parameter("frame_rate", 60.0, 1.0, 1000.0, "Physics ticks a second", "number", "Hz"),
)
