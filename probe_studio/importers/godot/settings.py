"""The few settings of project.godot that bear on a character."""

import re
from contextlib import suppress
from typing import NamedTuple

from probe_studio.common.errors import SceneError
from probe_studio.importers.character import Fact
from probe_studio.importers.godot.properties import LARGEST
from probe_studio.importers.godot.syntax import Constructor, sections_of
from probe_studio.scene.vector import Vec2

GRAVITY, GRAVITY_VECTOR = "physics/2d/default_gravity", "physics/2d/default_gravity_vector"
TICK_RATE = "physics/common/physics_ticks_per_second"

_LINE = re.compile(r"^(?:\[(?P<section>[\w.-]+)\]|(?P<key>[\w./-]+)[ \t]*=(?P<value>.*))", re.MULTILINE)
_DOWN = Vec2(0.0, 1.0)


class Settings(NamedTuple):
    gravity: Fact
    gravity_direction: Vec2
    tick_rate: Fact
    version: tuple[int, int] | None
    other_engine: str  # The name of the 2D physics engine, if it is not Godot's own.
    layer_names: dict[int, str]  # By number, from 1.
    lines: dict[str, str]  # The text of each value, by its whole name, such as "autoload/Game".

    def value(self, name: str) -> object:
        return _parsed(self.lines.get(name, ""))


def settings_in(text: str) -> Settings:
    """Add-ons write all sorts of things into the file, so only the lines that are asked for are parsed."""
    lines, section = {}, ""
    for line in _LINE.finditer(text.replace("\r", "\n")):
        if line["section"]:
            section = f"{line['section']}/"
        else:
            lines[section + line["key"]] = line["value"]

    def read(name: str) -> object:
        return _parsed(lines.get(name, ""))

    def number(name: str, default: float, least: float) -> Fact:
        if isinstance(value := read(name), float) and least <= value < LARGEST:
            return Fact(value, f"{name} in project.godot")
        return Fact(default, "")

    direction, engine = read(GRAVITY_VECTOR), read("physics/2d/physics_engine")
    pair = direction.numbers if isinstance(direction, Constructor) else None
    features = lines.get("application/config/features", lines.get("config/features", ""))
    version = re.search(r'"(\d{1,3})\.(\d{1,3})"', features)
    layers = {number: read(f"layer_names/2d_physics/layer_{number}") for number in range(1, 33)}
    return Settings(
        number(GRAVITY, 980.0, 0),
        Vec2(*pair.tolist()) if pair is not None and len(pair) == 2 else _DOWN,
        number(TICK_RATE, 60.0, 1),
        (int(version[1]), int(version[2])) if version else None,
        engine if isinstance(engine, str) and not re.match("DEFAULT|Godot", engine) else "",
        {number: name for number, name in layers.items() if name and isinstance(name, str)},
        lines,
    )


def _parsed(value: str) -> object:
    with suppress(SceneError):
        return sections_of(f"[line]\nvalue={value}", lambda: None)[0].properties[0].value if value else None
    return None
