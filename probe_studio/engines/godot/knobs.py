"""What can be changed in a running game to try a fix, and where the user would change it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from probe_studio.audit.fixes.game import Edit
from probe_studio.engines.godot.definitions import Definition, GameFiles, script_text
from probe_studio.engines.godot.detail import CodeLine, places_giving
from probe_studio.engines.godot.engine import Json
from probe_studio.engines.godot.game import Game
from probe_studio.engines.godot.gdscript import whole_file
from probe_studio.engines.godot.level import name_of, rounded
from probe_studio.engines.godot.platforms import Platform
from probe_studio.engines.godot.project_copy import ProjectCopy
from probe_studio.engines.godot.rewriting import constant_in, instrumented
from probe_studio.importers.scripts.tree import Literal, path_of
from probe_studio.probes.godot4.settings import BODY_SETTINGS
from probe_studio.scene.units import Units
from probe_studio.scene.vector import Vec2
from probe_studio.tracing.parameters import Kind, Parameter

_KINDS: dict[str, Kind] = {"bool": "flag", "int": "count", "float": "undeclared"}
_CAST_TARGET = 0.0, 50.0  # Godot's default.
_STATIC, _CARRIER = "StaticBody2D", "AnimatableBody2D"


class Knob(NamedTuple):
    parameter: Parameter  # Its default is what the game has now.
    node: str
    property: str
    kind: str  # One of "body", "cast", "exported", "variable", "constant", and a platform's "class".
    definition: Definition | None  # Without one, it can be tried but is no fix.
    direction: Vec2 | None = None  # A cast keeps its direction.
    of_level: bool = False  # It is of a node around the player, whose script may build the ground.
    set_at: tuple[CodeLine, ...] = ()  # The lines that assign to a setting of the body.

    def literal(self, value: float, units: Units) -> str:
        """A value in metres and degrees, as GDScript and a scene's file both write it."""
        kind = self.parameter.kind
        if self.kind == "class":
            return _CARRIER if value else _STATIC
        if kind in ("flag", "count"):
            return str(value).lower()
        number = math.radians(value) if kind == "angle" else value * self.parameter.scale(units)
        if self.direction:
            return f"Vector2({self.direction.x * number:zg}, {self.direction.y * number:zg})"
        return repr(float(f"{number:.8g}"))

    def edit(self, value: float, units: Units) -> Edit | None:
        if not (line := self.definition):
            return None
        text = line.before + self.literal(value, units) + line.after
        title = f"Make {name_of(self.node)} an {_CARRIER}" * (self.kind == "class")
        return Edit(line.file.removeprefix("res://"), line.number, text.strip(), line.under, title)


def knobs_of(survey: Json, game: Game) -> tuple[Knob, ...]:
    files, knobs, seen = GameFiles(game.copy), dict[str, Knob](), set[Definition | None]()
    player = game.launch.player
    scripts = [
        each.removeprefix("res://") for each in survey["files"][player]["scripts"] if each.endswith(".gd")
    ]
    for value, parameter in _parameters(survey, player):
        node, name, kind = value["node"], value["property"], value["kind"]
        definition = _definition(files, survey, value)
        # Such a value belongs to its script, however many nodes share that.
        if kind in ("constant", "variable") and (definition is None or definition in seen):
            continue
        seen.add(definition)
        is_inside = f"{node}/".startswith(f"{player}/")
        owner = node[len(player) + 1 :] if is_inside else node.rpartition("/")[2]
        parameter = parameter._replace(name=".".join(filter(None, (owner, name.replace(":", ".")))))
        target = Vec2(*value["value"]) if kind == "cast" else None
        direction = target and (target.unit() if target.length else Vec2(0.0, 1.0))
        set_at = places_giving(name, scripts, game.copy) if kind == "body" else ()
        knobs.setdefault(
            parameter.name, Knob(parameter, node, name, kind, definition, direction, not is_inside, set_at)
        )
    return (*knobs.values(), *_class_knobs(survey, game.platforms, files))


def class_setting(path: str) -> str:
    """The name of the setting that makes a platform an AnimatableBody2D."""
    return f"{path}.carries"


def _class_knobs(survey: Json, platforms: Sequence[Platform], files: GameFiles) -> Iterator[Knob]:
    """One that carries has its knob too, so that a pending fix is seen to be made."""
    for each in platforms:
        line = None if each.carries else files.class_line(survey["bodies"][each.key]["scenes"], _STATIC)
        if line and not survey["moving"][each.key]:  # Such a body would not follow the node above it.
            line = line._replace(after=f"{line.after}\nsync_to_physics = false")
        parameter = Parameter(class_setting(name_of(each.key)), each.carries, kind="flag")
        yield Knob(
            parameter._replace(help=f"It is an {_CARRIER}"), each.key, "", "class", line, of_level=True
        )


def _parameters(survey: Json, player: str) -> Iterator[tuple[Json, Parameter]]:
    """Each comes with what the driver says of it, where numbers are as a file writes them."""
    for each in BODY_SETTINGS if (settings := survey["player"]["settings"]) else ():
        now, usual = (
            math.radians(it) if each.kind == "angle" else it for it in (settings[each.name], each.default)
        )
        value = {"node": player, "property": each.name, "kind": "body", "value": now, "usual": (usual,)}
        yield value, each._replace(default=rounded(settings[each.name]))
    for value in (*survey["values"], *survey["globals"]):
        if value["kind"] == "cast":
            length = rounded(Vec2(*value["value"]).length)
            reach = Parameter("", length, 0.0, 1e6, "How far it reaches", in_pixels=True)
            yield value | {"usual": _CAST_TARGET}, reach
        elif (now := value["value"]) is not None:
            size = max(1e9, 2 * abs(now))
            yield (
                value,
                Parameter(
                    "", now, -size, size, kind=_KINDS[value["type"]], is_mask=bool(value.get("is_mask"))
                ),
            )


def _definition(files: GameFiles, survey: Json, value: Json) -> Definition | None:
    """The line that has the last word. One that says other than what the game has is being overwritten."""
    kind, (holder, _, name) = value["kind"], value["property"].rpartition(":")
    if kind == "constant":
        return files.constant(value["script"], name)
    now = value["value"] if kind == "cast" else [value["value"]]
    node = survey["files"].get(value["node"], {"scenes": [], "scripts": []})
    own = value.get("scripts") or node["scripts"]
    every = list(dict.fromkeys(script for each in survey["files"].values() for script in each["scripts"]))
    assigned = files.assignments(own, every, name)
    plain = [each for each in assigned if each and each.says(now)]
    if kind != "variable" and len(plain) == 1 and (kind != "exported" or len(assigned) == 1):
        return plain[0]
    if assigned and kind in ("body", "variable"):
        return None
    saved = files.in_resource(value["resource"], name) if holder else files.in_scenes(node["scenes"], name)
    lines = [each for each in saved if not each.under]
    if kind in ("exported", "variable"):
        lines += filter(None, [files.declaration(own, name)])
    if kind != "variable":
        lines += [each._replace(value=value.get("usual", tuple(now))) for each in saved[-1:]]
    return lines[0] if lines and lines[0].says(now) else None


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
    """Each value takes effect when and where its edit would, so that a trial proves that edit."""
    settings: dict[str, dict[str, str]] = {}
    scripts: dict[str, list[str]] = {}
    for knob, literal in changed:
        line = knob.definition
        if line and (line.file.endswith(".gd") or knob.kind == "class"):
            lines = scripts.setdefault(line.file, script_text(copy, line.file).split("\n"))
            lines[line.number - 1 : line.number] = [line.before + literal + line.after]
        # A resource or an autoload was made before its script changed, so it is given the value too.
        if knob.kind not in ("constant", "class") and not (line and line.is_assignment):
            settings.setdefault(knob.node, {})[knob.property] = literal
    texts = {path: "\n".join(lines) for path, lines in scripts.items()}
    for knob, literal in changed:
        for path, text in _scripts_of(copy) if knob.kind == "constant" else ():
            if knob.definition and knob.property in text and not constant_in(text, knob.property):
                texts[path] = _with_constant(
                    texts.get(path, text), knob, literal, texts[knob.definition.file]
                )
    return {
        "settings": settings,
        "sources": {
            path: _instrumented(text, path) if path.endswith(".gd") else text for path, text in texts.items()
        },
    }


def _with_constant(source: str, knob: Knob, literal: str, own: str) -> str:
    """Godot compiles in another script's constant from the disk, so each use is given the value."""
    # `own` is the script that declares it. Another class may have a constant of that name.
    owners, spans = (knob.node, whole_file(own).classes[0].name), set()
    for each in whole_file(source).mentions(knob.property):
        *owner, _ = path_of(each)
        is_its = not owner or (len(owner) == 1 and (owner[0] in owners or not owner[0][0].isupper()))
        if is_its and not isinstance(each, Literal) and "()" not in "".join(owner):
            spans.add(each.span)
    for start, end in sorted(spans, reverse=True):
        source = f"{source[:start]}({literal}){source[end:]}"
    return source


_instrumented = lru_cache(64)(instrumented)


@lru_cache(1)
def _scripts_of(copy: ProjectCopy) -> list[tuple[str, str]]:
    paths = (
        f"res://{each.relative_to(copy.folder).as_posix()}" for each in sorted(copy.folder.rglob("*.gd"))
    )
    return [(each, script_text(copy, each)) for each in paths]
