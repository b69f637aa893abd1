"""The C# classes of a project, by name or by their file's guid. A file is parsed only when it is needed."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from probe_studio.importers.scripts.parsing import parse, script_text
from probe_studio.importers.scripts.script import Script, with_bases
from probe_studio.importers.scripts.tree import Class
from probe_studio.importers.unity.project import Project

_DECLARED = re.compile(rb"\b(?:class|struct|enum)\s+(\w+)")  # This only tells which files to parse.


class Classes:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._near = Path()  # Of two classes with one name, the nearer to the first script is meant.
        self._parsed: dict[Path, tuple[Class, ...]] = {}
        self._scripts: dict[Class, Script] = {}
        self._named: dict[str, Script | None] = {}
        self._lines: dict[str, list[str]] = {}

    def of_guid(self, guid: str) -> Script | None:
        if (path := self._project.asset(guid, (".cs",))) is None:
            return None
        self._near, classes = self._near if self._near.name else path, self._classes_in(path)
        return self._script(next((each for each in classes if each.name == path.stem), classes[0]))

    def named(self, name: str) -> Script | None:
        if name not in self._named:
            self._named[name] = next(map(self._script, self._declarations(name)), None)
        return self._named[name]

    def holder_of(self, enum: str) -> Script | None:
        """The class, or the file, in which an enum is declared."""
        for each in self._beside(enum):
            if any(field.name.startswith(f"{enum}.") for field in each.fields):
                return self._script(each)
        return None

    def that_mention(self, *words: str) -> Iterator[Script]:
        wanted = [word.encode() for word in words]
        for path, data in self._project.script_bytes.items():
            if all(word in data for word in wanted):
                yield from map(self._script, self._classes_in(path))

    def line(self, file: str, number: int) -> str:
        return "".join(self._lines.get(file, [])[number - 1 : number]).strip()

    @cached_property
    def _files(self) -> dict[str, list[Path]]:
        files = defaultdict[str, list[Path]](list)
        for path, data in self._project.script_bytes.items():
            for name in set(_DECLARED.findall(data)):
                files[name.decode()].append(path)
        return files

    def _beside(self, name: str) -> Iterator[Class]:
        for path in sorted(
            self._files.get(name, ()), key=lambda each: -len({*each.parents} & {*self._near.parents})
        ):
            yield from self._classes_in(path)

    def _declarations(self, name: str) -> list[Class]:
        return [each for each in self._beside(name) if each.name == name]

    def _classes_in(self, path: Path) -> tuple[Class, ...]:
        if path not in self._parsed:
            root = self._project.root
            file = path.relative_to(root).as_posix() if root else path.name
            text = script_text(path) if path in self._project.script_bytes else ""
            self._parsed[path], self._lines[file] = parse(text, file), re.split(r"\r\n?|\n", text)
        return self._parsed[path]

    def _script(self, own: Class) -> Script:
        if own not in self._scripts:
            self._scripts[own] = with_bases(own, self._declarations, self._base_of)
        return self._scripts[own]

    def _base_of(self, own: Class) -> Class | None:
        return next(iter(self._declarations(own.base)), None)
