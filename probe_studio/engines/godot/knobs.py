"""What can be changed in a running game to try a fix, and where the user would change it."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from probe_studio.common.files import text_if_any
from probe_studio.engines.godot.engine import Json
from probe_studio.engines.godot.level import rounded
from probe_studio.engines.godot.project_copy import ProjectCopy
from probe_studio.engines.godot.rewriting import constant_in
from probe_studio.probes.godot4.settings import BODY_SETTINGS
from probe_studio.scene.units import Units
from probe_studio.scene.vector import Vec2
from probe_studio.tracing.parameters import Kind, Parameter

_KINDS: dict[str, Kind] = {"bool": "flag", "int": "count", "float": "undeclared"}


class Knob(NamedTuple):
    parameter: Parameter  # Its default is what the game has now.
    node: str
    property: str
    kind: str  # One of "body", "cast", "exported" and "constant".
    script: str = ""  # The script that declares it.
    resource: str = ""  # The resource that holds it, if the node does not.
    scenes: tuple[
        tuple[str, str], ...
    ] = ()  # The scenes that may set it, outermost first, with its path there.
    direction: Vec2 | None = None  # A cast keeps its direction.
    of_level: bool = False  # It is of a node around the player, whose script may build the ground.

    def literal(self, value: float, units: Units) -> str:
        """A value in metres and degrees, as GDScript and a scene's file both write it."""
        kind = self.parameter.kind
        if kind in ("flag", "count"):
            return str(value).lower()
        number = math.radians(value) if kind == "angle" else value * self.parameter.scale(units)
        if self.direction:
            return f"Vector2({self.direction.x * number:zg}, {self.direction.y * number:zg})"
        return repr(float(f"{number:.8g}"))


def knobs_of(survey: Json, player: str) -> tuple[Knob, ...]:
    def knob(parameter: Parameter, node: str, name: str, kind: str, **more: Any) -> Knob:
        is_inside = f"{node}/".startswith(f"{player}/")
        owner = node[len(player) + 1 :] if is_inside else node.rpartition("/")[2]
        parameter = parameter._replace(name=".".join(filter(None, (owner, name.replace(":", ".")))))
        scenes = tuple(map(tuple, survey["files"][node]["scenes"]))
        return Knob(parameter, node, name, kind, scenes=scenes, of_level=not is_inside, **more)

    def knobs() -> Iterator[Knob]:
        for each in BODY_SETTINGS if (settings := survey["player"]["settings"]) else ():
            yield knob(each._replace(default=rounded(settings[each.name])), player, each.name, "body")
        for each in survey["values"]:
            place, value = (each["node"], each["property"], each["kind"]), each["value"]
            if each["kind"] == "cast" and (target := Vec2(*value)).length:
                length = Parameter("", rounded(target.length), 0.0, 1e6, "How far it reaches", in_pixels=True)
                yield knob(length, *place, direction=target.unit())
            elif each["kind"] in ("exported", "constant") and value is not None:
                size = max(1e9, 2 * abs(value))
                parameter = Parameter("", value, -size, size, kind=_KINDS[each["type"]])
                yield knob(parameter, *place, script=each["script"], resource=each.get("resource", ""))

    return tuple({each.parameter.name: each for each in knobs()}.values())


def changed_knobs(
    knobs: Sequence[Knob], settings: Mapping[str, float], units: Units
) -> list[tuple[Knob, str]]:
    """The knobs that the settings turn, each with its value's literal."""
    return [
        (each, each.literal(value, units))
        for each in knobs
        if (value := settings[each.parameter.name]) != each.parameter.in_metres(units).default
    ]


def changes_for_driver(changed: Sequence[tuple[Knob, str]], copy: ProjectCopy) -> Json:
    settings: dict[str, dict[str, str]] = {}
    sources: dict[str, str] = {}
    for knob, literal in changed:
        if knob.kind != "constant":
            settings.setdefault(knob.node, {})[knob.property] = literal
            continue
        source = sources.get(knob.script) or text_if_any(copy.folder / knob.script.removeprefix("res://"))
        if span := constant_in(source, knob.property):
            sources[knob.script] = source[: span[0]] + literal + source[span[1] :]
            # Another script has the old value compiled into it.
            sources |= {
                path: text for path, text in _scripts_naming(knob.property, copy) if path not in sources
            }
    return {"settings": settings, "sources": sources}


def _scripts_naming(name: str, copy: ProjectCopy) -> Iterator[tuple[str, str]]:
    for path in sorted(copy.folder.rglob("*.gd")):
        if re.search(rf"\b{re.escape(name)}\b", text := text_if_any(path)):
            yield f"res://{path.relative_to(copy.folder).as_posix()}", text
