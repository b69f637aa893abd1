"""Finding the line of a game's files that gives a value, which is the line that a fix changes."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from probe_studio.common.errors import SceneError
from probe_studio.common.files import text_if_any
from probe_studio.engines.godot.gdscript import blanked
from probe_studio.engines.godot.project_copy import ProjectCopy
from probe_studio.engines.godot.rewriting import constant_in
from probe_studio.importers.godot.syntax import Call, Section, sections_of

_NUMBER = r"-?(?:\d[\d_]*\.?\d*|\.\d+)(?:e-?\d+)?"
_LITERAL = re.compile(
    rf"[ \t]*(true|false|{_NUMBER}|Vector2\( *({_NUMBER}) *, *({_NUMBER}) *\))(?=[ \t]*(?:$|[:;]))", re.M
)


class Definition(NamedTuple):
    """A line, with a gap where its value stands."""

    file: str  # It begins with res://.
    number: int
    before: str
    after: str = ""
    value: tuple[float, ...] | None = None  # What it says now, if that is plain.
    under: str = ""  # The line is yet to be added, to this node or resource.
    is_assignment: bool = False  # It is run, so it has the last word over any scene.

    def says(self, value: Sequence[float]) -> bool:
        pairs = zip(self.value or (), value, strict=False)
        return bool(self.value) and all(math.isclose(*each, rel_tol=1e-4, abs_tol=1e-6) for each in pairs)


class GameFiles:
    """Each file is read once. One that is binary or built into another defines nothing."""

    def __init__(self, copy: ProjectCopy) -> None:
        self._copy = copy
        self._scripts: dict[str, tuple[str, str]] = {}
        self._sections: dict[str, list[Section]] = {}

    def in_scenes(self, scenes: Sequence[tuple[str, str]], name: str) -> list[Definition]:
        """In each file that has the node, from the outermost to the innermost."""
        return [
            _in_section(file, section, name, f"the node {_attribute(section, 'name')}")
            for file, section in self._nodes(scenes)
        ]

    def class_line(self, scenes: Sequence[tuple[str, str]], expected: str) -> Definition | None:
        """The header that makes the node, if it gives it that class."""
        for file, section in self._nodes(scenes):
            lines = script_text(self._copy, file).split("\n")
            before, found, after = lines[section.line - 1].partition(f'type="{expected}"')
            if found:
                return Definition(file, section.line, f'{before}type="', f'"{after}')
        return None

    def _nodes(self, scenes: Sequence[tuple[str, str]]) -> Iterator[tuple[str, Section]]:
        for outer, path in scenes:
            for file in self._with_bases(outer):
                nodes = (each for each in self._sections_of(file) if each.tag == "node")
                yield from ((file, each) for each in nodes if _path_of(each) == path)

    def in_resource(self, resource: str, name: str) -> list[Definition]:
        file, _, inner = resource.partition("::")
        return [
            _in_section(file, section, name, f"the resource {inner}".strip())
            for section in self._sections_of(file)
            if section.tag == ("sub_resource" if inner else "resource") and _attribute(section, "id") == inner
        ]

    def constant(self, script: str, name: str) -> Definition | None:
        span = constant_in(self._script(script)[0], name)
        return span and self._at(script, *span)

    def declaration(self, scripts: Sequence[str], name: str) -> Definition | None:
        """None unless the variable starts as a plain number or flag."""
        pattern = re.compile(
            rf"^(?:@.*?[ \t])?var[ \t]+{re.escape(name)}\b[ \t]*(?::[ \t]*\w*[ \t]*)?=", re.M
        )
        return next(self._literals_after(pattern, scripts), None)

    def assignments(self, own: Sequence[str], others: Sequence[str], name: str) -> list[Definition | None]:
        """One that is not of a plain value is None. Other scripts reach the variable through a dot."""
        assigned = rf"{re.escape(name)}[ \t]*(?:[-+*/]=(?=())|=(?!=))"
        inside = re.compile(rf"(?:(?<![\w.])(?<!var )|\bself\.){assigned}")
        outside = re.compile(rf"\.{assigned}")
        found = (
            *self._literals_after(inside, own),
            *self._literals_after(outside, [each for each in others if each not in own]),
        )
        return [each and each._replace(is_assignment=True) for each in found]

    def _literals_after(
        self, pattern: re.Pattern[str], scripts: Sequence[str]
    ) -> Iterator[Definition | None]:
        for script in scripts:
            code = self._script(script)[1]
            for start in pattern.finditer(code):
                if start.lastindex or not (found := _LITERAL.match(code, start.end())):
                    yield None
                    continue
                words = found.groups()[1:] if found[2] else [found[1]]
                value = tuple(float({"true": "1", "false": "0"}.get(each, each)) for each in words)
                yield self._at(script, *found.span(1))._replace(value=value)

    def _at(self, script: str, start: int, end: int) -> Definition:
        text = self._script(script)[0]
        before, after = text[:start].rpartition("\n")[2], text[end:].partition("\n")[0]
        return Definition(script, text.count("\n", 0, start) + 1, before, after)

    def _script(self, path: str) -> tuple[str, str]:
        if path not in self._scripts:
            text = script_text(self._copy, path)
            self._scripts[path] = text, blanked(text)
        return self._scripts[path]

    def _sections_of(self, path: str) -> list[Section]:
        if path not in self._sections:
            self._sections[path] = []
            with suppress(SceneError):
                if path.endswith((".tscn", ".tres")):
                    self._sections[path] = sections_of(text_if_any(self._copy.original(path)), lambda: None)
        return self._sections[path]

    def _with_bases(self, scene: str) -> Iterator[str]:
        """A scene may inherit from another."""
        yield scene
        sections = self._sections_of(scene)
        root = next((each for each in sections if each.tag == "node"), None)
        match root and _attribute(root, "instance"):
            case Call(arguments=[base] | str(base)):
                for each in sections:
                    if each.tag == "ext_resource" and _attribute(each, "id") == base:
                        yield from self._with_bases(str(_attribute(each, "path")))


def script_text(copy: ProjectCopy, path: str) -> str:
    """The user's own text, without what we have added to our copy."""
    return text_if_any(copy.original(path)).replace("\r\n", "\n") if path.endswith((".gd", ".tscn")) else ""


def _attribute(section: Section, name: str) -> object:
    return next((each.value for each in section.attributes if each.key == name), "")


def _path_of(node: Section) -> str:
    parent = _attribute(node, "parent")
    return f"{parent}/{_attribute(node, 'name')}".removeprefix("./") if parent else "."


def _in_section(file: str, section: Section, name: str, title: str) -> Definition:
    entries = {each.key: each for each in section.properties}
    if name not in entries:
        # Godot drops a script's variable that is set before the script is.
        return Definition(file, entries.get("script", section).line + 1, f"{name} = ", under=title)
    value = entries[name].value
    numbers = (
        value.numbers if isinstance(value, Call) else [value] if isinstance(value, float | bool) else None
    )
    plain = None if numbers is None else tuple(map(float, numbers))
    return Definition(file, entries[name].line, f"{name} = ", value=plain)
