"""The probe whose settings are the scene's `ground_check`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from probe_studio.probes.ground_check import ground_check
from probe_studio.probes.probe import Probe
from probe_studio.scene.ground_check import (
    ANY_NORMAL,
    RANGES,
    SETTINGS,
    GroundCheck,
    layers_in,
    layers_text,
    reach_of,
)
from probe_studio.scene.model import Scene
from probe_studio.scene.units import METRES, Units
from probe_studio.tracing.parameters import Kind, Parameter

_DEFAULTS = GroundCheck().settings
_LEAST_TOLD = 1e-3  # Metres.
_KINDS: dict[str, Kind] = {"direction": "angle", "max_angle": "angle", "count": "count"}
_HELP = {
    "shape": "A ray, circle, box or capsule, or the body's own collider",
    "radius": "The circle's radius",
    "width": "The whole width",
    "height": "The whole height",
    "x": "From the middle of the soles across to the shape's centre",
    "y": "From the soles up to the shape's centre",
    "distance": "How far it is cast. With 0 it is an overlap or, for the body, its contacts",
    "direction": "The cast's angle from straight down, towards the right",
    "count": "How many lie side by side",
    "spread": "From the first of them to the last",
    "max_angle": "The greatest tilt of a normal that the script takes for ground. 180 is any",
    "layers": "The layers in the mask, joined by +",
    "tag": "The tag that the script asks of the ground, if any",
    "own_layer": "The layer of the player's own collider, if the query can find that",
}


class GameProbe(Probe):
    """This probe's reach follows from its other settings."""

    def settings(self, chosen: Mapping[str, float], units: Units = METRES) -> dict[str, float]:
        settings = {name: chosen.get(name, default) for name, default in _DEFAULTS.items()}
        return settings | {"reach": reach_of(settings)}

    def settings_in(self, scene: Scene) -> dict[str, float]:
        return self.settings(scene.ground_check.settings)

    def with_settings(self, scene: Scene, settings: Mapping[str, Any]) -> Scene:
        changed = {name: value for name, value in settings.items() if name in SETTINGS}
        if isinstance(changed.get("layers"), str):
            changed["layers"] = layers_in(changed["layers"])
        return replace(scene, ground_check=replace(scene.ground_check, **changed)) if changed else scene

    def with_defaults(self, scene: Scene) -> Scene:
        return replace(scene, ground_check=GroundCheck())


GAME_PROBE = GameProbe(
    "ground-check",
    "A game's own check: a ray or a shape that is overlapped or cast, with a layer mask",
    ground_check,
    tuple(
        Parameter(name, _DEFAULTS[name], *RANGES[name], _HELP[name], _KINDS.get(name, "length"))
        if name in RANGES
        else Parameter(name, _DEFAULTS[name], help=_HELP[name], kind="text")
        for name in SETTINGS
    ),
    title="A game's own check",
    batched=True,
)


def settings_in_use(check: GroundCheck) -> list[str]:
    """The settings that bear on a check of this shape."""
    sizes = {"circle": ["radius"], "ray": [], "body": []}.get(check.shape, ["width", "height"])
    places = ["x", "y", "count", *["spread"] * (check.count > 1)] * (check.shape != "body")
    has_normal = check.distance > 0 or check.shape == "body"
    more = ["direction"] * (check.distance > 0) + ["max_angle"] * has_normal
    return ["shape", *sizes, *places, "distance", *more, "layers", "tag"]


def check_text(check: GroundCheck, units: Units) -> str:
    """Such as "a circle of radius 0.2 m at the soles, on Ground"."""

    def number(metres: float) -> str:
        return f"{round(metres * units.pixels_per_metre, 3):.4g}"

    def length(metres: float) -> str:
        return f"{number(metres)} {units.symbol}"

    noun = "point" if check.shape == "ray" and not check.distance else check.shape
    text = f"a {noun}" if check.count == 1 else f"{check.count} {noun}{'e' * (noun == 'box')}s"
    if check.shape == "body":
        text = "the body" if check.distance else "the body's contacts"
    elif check.shape == "circle":
        text += f" of radius {length(check.radius)}"
    elif check.shape != "ray":
        text += f" of {number(check.width)} × {length(check.height)}"
    if check.shape != "body":
        height = f"from {length(abs(check.y))} {'above' if check.y > 0 else 'below'}"
        height = height if check.distance else height.replace("from", "centred")
        text += f" {height if abs(check.y) >= _LEAST_TOLD else 'at'} the soles"
        text += f" and {length(abs(check.x))} {'right' if check.x > 0 else 'left'}" * (
            abs(check.x) >= _LEAST_TOLD
        )
    text += f", cast {length(check.distance)}" * (check.distance > 0)
    text += f", up to {check.max_angle:.4g}°" * (check.max_angle < ANY_NORMAL)
    text += f", on {layers_text(check.layers)}" * (check.layers is not None)
    return text + f", with the tag {check.tag}" * bool(check.tag)


def place_text(file: str, line: int) -> str:
    return f"{file}:{line}" if file and line else file
