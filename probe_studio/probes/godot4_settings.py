"""Godot's settings for a CharacterBody2D and its usual movement script, with their defaults in pixels."""

from typing import Any, Literal, NamedTuple

Kind = Literal["length", "speed", "acceleration", "angle", "rate", "count", "switch"]

LEANING = 0.02  # A wall whose normal points up by more than this is a steep slope, and can bear the body.


class GodotSetting(NamedTuple):
    kind: Kind
    default: float  # It and the range are in pixels, seconds and degrees.
    minimum: float
    maximum: float
    help: str

    @property
    def in_pixels(self) -> bool:
        return self.kind in ("length", "speed", "acceleration")


def _switch(default: bool, help: str) -> GodotSetting:
    return GodotSetting("switch", default, False, True, help)


SCRIPT_SETTINGS = {
    "speed": GodotSetting("speed", 300.0, 0.0, 1e6, "How fast the body goes while left or right is held"),
    "gravity": GodotSetting("acceleration", 980.0, 0.0, 1e7, "It pulls only while is_on_floor() is false"),
    "jump_speed": GodotSetting("speed", 400.0, 0.0, 1e6, "The upward speed that a jump starts with"),
    "frame_rate": GodotSetting("rate", 60.0, 1.0, 1000.0, "Physics ticks a second"),
}
BODY_SETTINGS = {
    "floor_snap_length": GodotSetting(
        "length", 1.0, 0.0, 1e4, "How far down a body that was on the floor looks for it again"
    ),
    "floor_max_angle": GodotSetting(
        "angle", 45.0, 0.0, 180.0, "The steepest slope that is floor; Godot allows 0.57° more"
    ),
    "safe_margin": GodotSetting(
        "length", 0.08, 0.0, 256.0, "Whatever is this near counts as touched, and pushes the body away"
    ),
    "floor_constant_speed": _switch(False, "The body keeps its speed along a slope, both up and down"),
    "floor_stop_on_slope": _switch(True, "A body that stands still does not slide down a slope"),
    "floor_block_on_wall": _switch(True, "The body cannot walk up a slope that is a wall"),
    "slide_on_ceiling": _switch(True, "A jump slides along a ceiling, instead of stopping at it"),
    "max_slides": GodotSetting("count", 4, 1, 64, "How many times one move may be tried or turned"),
}
GODOT_SETTINGS = SCRIPT_SETTINGS | BODY_SETTINGS


def defaults_in_metres(
    pixels_per_metre: float, table: dict[str, GodotSetting] = GODOT_SETTINGS
) -> dict[str, Any]:
    return {
        name: each.default / pixels_per_metre if each.in_pixels else each.default
        for name, each in table.items()
    }
