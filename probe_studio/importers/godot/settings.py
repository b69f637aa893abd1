"""The few settings of project.godot that bear on a character."""

import re
from typing import Any, NamedTuple

from probe_studio.importers.character import Fact
from probe_studio.importers.godot.arithmetic import BUILT_IN, is_number, value_of
from probe_studio.importers.godot.project import Project
from probe_studio.scene.vector import Vec2

_VERSION = re.compile(r'^config/features\s*=.*?"(\d{1,3})\.(\d{1,3})"', re.MULTILINE)
_LAYER_NAME = re.compile(r'^2d_physics/layer_(\d{1,2})\s*=\s*"(.+)"', re.MULTILINE)
_DOWN = Vec2(0.0, 1.0)


class Settings(NamedTuple):
    gravity: Fact
    gravity_direction: Vec2
    tick_rate: Fact
    version: tuple[int, int] | None
    other_engine: str  # The name of the 2D physics engine, if it is not Godot's own.
    layer_names: dict[int, str]  # By number, from 1.

    def layer_of(self, bits: int) -> str:
        """A body may be on several layers."""
        numbers = (number for number in range(1, 33) if bits >> number - 1 & 1)
        return ", ".join(self.layer_names.get(number, f"Layer {number}") for number in numbers)

    def for_scripts(self) -> dict[str, Any]:
        """What a script can ask the engine for."""
        by_key = {
            "physics/2d/default_gravity": self.gravity.value,
            "physics/2d/default_gravity_vector": self.gravity_direction,
        }
        return {
            "ProjectSettings.get_setting": lambda key, *_: by_key.get(key),
            "ProjectSettings.get": by_key.get,
            "get_gravity": lambda: self.gravity_direction * self.gravity.value,
            "Vector2.DOWN": _DOWN,
            "Vector2.UP": -_DOWN,
            "MOTION_MODE_GROUNDED": 0,
            "MOTION_MODE_FLOATING": 1,
            "collision_mask": 1,
            "collision_layer": 1,
        }


def settings_of(project: Project) -> Settings:
    """Add-ons write all sorts of things into the file, so only the lines that matter are parsed."""
    text = project.settings_text()

    def read(key: str) -> Any:
        found = re.search(rf"^{key}\s*=([^;\n]*)", text, re.MULTILINE)
        return found and value_of(found[1], BUILT_IN)

    def number(key: str, default: float, least: float) -> Fact:
        if is_number(value := read(key)) and value >= least:
            return Fact(float(value), f"physics/{key} in project.godot")
        return Fact(default, "")

    direction, engine = read("2d/default_gravity_vector"), read("2d/physics_engine")
    version = _VERSION.search(text)
    return Settings(
        number("2d/default_gravity", 980.0, 0),
        direction if isinstance(direction, Vec2) else _DOWN,
        number("common/physics_ticks_per_second", 60.0, 1),
        (int(version[1]), int(version[2])) if version else None,
        engine if isinstance(engine, str) and not re.match("DEFAULT|Godot", engine) else "",
        {int(number): name for number, name in _LAYER_NAME.findall(text)},
    )
