"""Finding the line of a game's files that gives a value, which is the line that a fix changes."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from probe_studio.common.errors import SceneError
from probe_studio.common.files import text_if_any
from probe_studio.engines.godot.gdscript import whole_file
from probe_studio.engines.godot.project_copy import ProjectCopy
from probe_studio.engines.godot.rewriting import constant_in
from probe_studio.importers.godot.syntax import Constructor, Section, sections_of
from probe_studio.importers.scripts import tree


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
        self._scripts: dict[str, str] = {}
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
        span = constant_in(self._script(script), name)
        return span and self._at(script, *span)

    def declaration(self, scripts: Sequence[str], name: str) -> Definition | None:
        """None unless the variable starts as a plain number or flag."""
        for script in scripts:
            for each in whole_file(self._script(script)).classes[0].fields:
                if each.name == name and each.value and "const" not in each.marks:
                    return self._literal(script, each.value)
        return None

    def assignments(self, own: Sequence[str], others: Sequence[str], name: str) -> list[Definition | None]:
        """One that is not of a plain value is None. Other scripts reach the variable through a dot."""
        found: list[Definition | None] = []
        for script in dict.fromkeys([*own, *others]):
            text, kind = self._script(script), tree.Name if script in own else tree.Member
            for each in whole_file(text).assignments(name) if name in text else ():
                if isinstance(each.target, kind) and tree.path_of(each.target)[-1] == name:
                    line = None if each.operator else self._literal(script, each.value)
                    found.append(line and line._replace(is_assignment=True))
        return found

    def names_script(self, scene: str, script: str) -> bool:
        """Does the scene use it, or a scene that it inherits?"""
        sections = (each for file in self._with_bases(scene) for each in self._sections_of(file))
        return any(each.tag == "ext_resource" and _attribute(each, "path") == script for each in sections)

    def _literal(self, script: str, expression: tree.Expression) -> Definition | None:
        is_vector = isinstance(expression, tree.Call) and expression.name == "Vector2"
        numbers = [_number(each) for each in (tree.children(expression) if is_vector else [expression])]
        value = tuple(each for each in numbers if each is not None)
        if len(value) != len(numbers) or len(value) != 1 + is_vector or "\n" in expression.text:
            return None
        return self._at(script, *expression.span)._replace(value=value)

    def _at(self, script: str, start: int, end: int) -> Definition:
        text = self._script(script)
        before, after = text[:start].rpartition("\n")[2], text[end:].partition("\n")[0]
        return Definition(script, text.count("\n", 0, start) + 1, before, after)

    def _script(self, path: str) -> str:
        if path not in self._scripts:
            self._scripts[path] = script_text(self._copy, path)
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
            case Constructor(arguments=[base] | str(base)):
                for each in sections:
                    if each.tag == "ext_resource" and _attribute(each, "id") == base:
                        yield from self._with_bases(str(_attribute(each, "path")))


def script_text(copy: ProjectCopy, path: str) -> str:
    """The user's own text, without what we have added to our copy."""
    return text_if_any(copy.original(path)).replace("\r\n", "\n") if path.endswith((".gd", ".tscn")) else ""


def _number(node: tree.Node) -> float | None:
    match node:
        case tree.Literal(value=int(number) | float(number)):
            return float(number)
        case tree.Operation(operator="-", operands=(tree.Literal(value=int(number) | float(number)),)):
            return -float(number)
    return None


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
        value.numbers
        if isinstance(value, Constructor)
        else [value]
        if isinstance(value, float | bool)
        else None
    )
    plain = None if numbers is None else tuple(map(float, numbers))
    return Definition(file, entries[name].line, f"{name} = ", value=plain)
