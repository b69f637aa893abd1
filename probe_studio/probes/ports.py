"""The article's method as one file for a game's engine, with a scene's own numbers as its defaults."""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from probe_studio.common.bundled import RESOURCES
from probe_studio.probes.catalogue import PROBES
from probe_studio.scene.model import Scene

_STEEPEST = 89  # Degrees. The files' inspectors allow no more.


class Port(NamedTuple):
    engine: str
    language: str
    file: Path
    attaching: str


UNITY_PORT = Port(
    "Unity", "C#", RESOURCES / "method/GroundProbe.cs", "Add it to the character's root, and call Probe."
)
GODOT_PORT = Port(
    "Godot 4",
    "GDScript",
    RESOURCES / "method/ground_probe.gd",
    "Add a GroundProbe node to the CharacterBody3D, at its soles, and call probe().",
)
PORTS = (UNITY_PORT, GODOT_PORT)


def port_source(port: Port, scene: Scene) -> str:
    """The file has one stand angle, so it gets the scene's commonest. A box has no radius to give."""
    values = {"reach": PROBES["near-far"].settings(scene.probe_settings.get("near-far", {}))["reach"]}
    if not scene.capsule.is_box:
        values["radius"] = scene.capsule.radius
    for angle, _ in Counter(each.stand_angle for each in scene.colliders).most_common(1):
        values["stand_?angle"] = min(angle, _STEEPEST)
    source = port.file.read_text("utf-8")
    for name, value in values.items():
        declaration = rf"(?i)((?:var|public float) {name} :?= )[\d.]+"
        source = re.sub(declaration, rf"\g<1>{round(float(value), 4)}", source, count=1)
    return source
