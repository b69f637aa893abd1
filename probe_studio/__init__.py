"""Probe Studio's public Python API: the names below, as docs/python.md describes them.

Importing it loads no Qt. Each name loads on first use, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from probe_studio.common.errors import SceneError, SceneWarning
    from probe_studio.controllers.controller import BodyState
    from probe_studio.physics.hit import Hit
    from probe_studio.physics.world import World
    from probe_studio.plugins.controller_world import ControllerWorld
    from probe_studio.probes import verdicts
    from probe_studio.probes.catalogue import find_ground
    from probe_studio.probes.ground import Ground
    from probe_studio.scene.body import Capsule
    from probe_studio.scene.model import Collider, Scene
    from probe_studio.scene.motion import Motion
    from probe_studio.scene.player import Input
    from probe_studio.scene.reading import load_scene
    from probe_studio.scene.vector import DOWN, UP, Vec2, angle_between, cos, downhill, sin, tilt
    from probe_studio.scene.writing import save_scene
    from probe_studio.tracing.signatures import Acceleration, Angle, Count, Length, Number, Speed
    from probe_studio.tracing.tracer import Tracer

__version__ = "0.1.0"

__all__ = [
    "DOWN",
    "UP",
    "Acceleration",
    "Angle",
    "BodyState",
    "Capsule",
    "Collider",
    "ControllerWorld",
    "Count",
    "Ground",
    "Hit",
    "Input",
    "Length",
    "Motion",
    "Number",
    "Scene",
    "SceneError",
    "SceneWarning",
    "Speed",
    "Tracer",
    "Vec2",
    "World",
    "angle_between",
    "cos",
    "downhill",
    "find_ground",
    "load_scene",
    "save_scene",
    "sin",
    "tilt",
    "verdicts",
]

_HOMES = {
    "BodyState": "controllers.controller",
    "Capsule": "scene.body",
    "Collider": "scene.model",
    "ControllerWorld": "plugins.controller_world",
    "Ground": "probes.ground",
    "Hit": "physics.hit",
    "Input": "scene.player",
    "Motion": "scene.motion",
    "Scene": "scene.model",
    "SceneError": "common.errors",
    "SceneWarning": "common.errors",
    "Tracer": "tracing.tracer",
    "verdicts": "probes.verdicts",
    **dict.fromkeys(
        ("DOWN", "UP", "Vec2", "angle_between", "cos", "downhill", "sin", "tilt"), "scene.vector"
    ),
    **dict.fromkeys(("Acceleration", "Angle", "Count", "Length", "Number", "Speed"), "tracing.signatures"),
    "World": "physics.world",
    "find_ground": "probes.catalogue",
    "load_scene": "scene.reading",
    "save_scene": "scene.writing",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home = import_module(f"{__name__}.{_HOMES[name]}")
    globals()[name] = value = home if name == "verdicts" else getattr(home, name)
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
