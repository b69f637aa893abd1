"""A project's scripts, each with its bases, and what they do to one another's variables."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from probe_studio.importers.godot.project import Project, ScriptText
from probe_studio.importers.names import words_of
from probe_studio.importers.scripts.engine import Instance
from probe_studio.importers.scripts.script import Script, with_bases
from probe_studio.importers.scripts.tree import NOWHERE, Class, Node, path_of

NO_SCRIPT = Script([Class(NOWHERE, "")])

_ENGINE_CLASS = re.compile(r"\w+2D|Node|Resource|RefCounted|Reference|Object|Timer|Control|")
_AREA_GRAVITY = "AREA_PARAM_GRAVITY"
_SETTER_ENDINGS = "", "_enabled", "_value", "_bit"
# What is reached through a variable of such a name is not the player.
_NOT_THE_PLAYER = {"enemy", "bullet", "projectile", "mob", "npc", "boss", "particle", "particles", "camera"}


@cache
def snake_case(name: str) -> str:
    """The engine's names in C# are those of GDScript, in another case."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


def spellings(name: str) -> tuple[str, str]:
    """The name in GDScript and in C#, which keeps only a leading underscore."""
    return name, re.sub(r"(?<=.)_", "", name.title())


def _may_be_player(owner: Sequence[str]) -> bool:
    return tuple(owner) not in ((), ("self",)) and not _NOT_THE_PLAYER & set(
        words_of(" ".join(owner)).split()
    )


class Scripts:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._built: dict[Class, Script] = {}
        self._classes: dict[ScriptText, tuple[Class, ...]] = {}
        self._sources: dict[Class, ScriptText] = {}
        self._named: dict[str, Script | None] = {}
        self.changes_setting = cache(self._changes_setting)

    def of(self, source: ScriptText | None) -> Script:
        """A file of C# is named after its class."""
        if source is None:
            return NO_SCRIPT
        classes = self._classes_in(source)
        return self._script(next((each for each in classes if f"{each.name}.cs" == source.name), classes[0]))

    def named(self, name: str, user: Script) -> Script | None:
        """The script of a `class_name`, or of a class inside the user's file."""
        source = self._sources.get(user.classes[0])
        for each in self._classes_in(source)[1:] if source else ():
            if each.name == name:
                return self._script(each)
        if name not in self._named:
            self._named[name] = next(map(self._script, self._declarations(name)), None)
        return self._named[name]

    def notes_on(self, script: Script) -> list[str]:
        """Why nothing in a script can be sure."""
        notes = [f"{script.error} could not be parsed, so nothing in it is sure."] if script.error else []
        last = next((each for each in reversed(script.classes) if each.base), None)
        if last and not (_ENGINE_CLASS.fullmatch(last.base) or self._base_of(last)):
            base = last.base.strip('"')
            notes.append(f"{last.at.file} extends {base}, which was not read, so settings may be missing.")
        return notes

    def mentioning(self, text: str) -> Iterator[Script]:
        """Only the files that have this text in them are parsed."""
        return (self.of(each) for each in self._project.scripts if text in each.text)

    def changes_from_outside(self, name: str) -> Iterator[tuple[Script, Node]]:
        """Assignments such as `body.speed = 0` in any script. They may be to another object's `speed`."""
        for script in self.mentioning(f".{name}"):
            for each in script.assignments(name):
                if _may_be_player((path := path_of(each.target))[: path.index(name)]):
                    yield script, each
        for script in self.mentioning(f'"{name}'):
            yield from (
                (script, each) for each, owner in script.set_by_name(name) if _may_be_player(path_of(owner))
            )

    def uses_from_outside(self, setter: str) -> Iterator[tuple[Script, Node]]:
        """The assignments to a property of that name, and the calls of such a method, in any script."""
        yield from self.changes_from_outside(setter)
        for script in self.mentioning(f".{setter}("):
            yield from (
                (script, each) for each in script.calls(setter) if _may_be_player(path_of(each.owner))
            )

    @cached_property
    def changes_tick_rate(self) -> bool:
        names = spellings("physics_ticks_per_second")
        return any(script.assignments(name) for name in names for script in self.mentioning(f"Engine.{name}"))

    def _changes_setting(self, name: str) -> bool:
        """May a script change one of the project's settings, or the gravity that the physics took from it?"""
        calls = (each for script in self.mentioning(name) for each in script.calls(*spellings("set_setting")))
        if any(getattr(first, "value", "") == name for each in calls for first in each.arguments[:1]):
            return True
        return "gravity" in name and any(
            each.mentions(_AREA_GRAVITY) for each in self.mentioning(_AREA_GRAVITY)
        )

    def changes_of_property(self, family: Sequence[Instance], name: str) -> list[Node]:
        """What may change a property of the engine's, on the first of a family, once that is ready."""
        own, scripts, found = family[0].script, {each.script for each in family}, list[Node]()
        for spelt in spellings(name):
            found += own.changes(spelt)
            outside = self.changes_from_outside(spelt)
            found += [each for script, each in outside if not (script in scripts and script.is_set_up(each))]
        setters = [spelt for ending in _SETTER_ENDINGS for spelt in spellings(f"set_{name}{ending}")]
        return found + [
            each for script in scripts for each in script.calls(*setters) if not script.is_set_up(each)
        ]

    def _classes_in(self, source: ScriptText) -> tuple[Class, ...]:
        """The classes are kept here, since `parse` may forget a file and then give other objects for it."""
        if source not in self._classes:
            self._classes[source] = source.classes
            self._sources |= dict.fromkeys(self._classes[source], source)
        return self._classes[source]

    def _script(self, own: Class) -> Script:
        if own not in self._built:
            self._built[own] = with_bases(own, self._declarations, self._base_of)
        return self._built[own]

    def _base_of(self, own: Class) -> Class | None:
        source = self._sources[own]
        if own.base.startswith('"'):
            base = self._project.script_at(own.base[1:-1], source)
            return self._classes_in(base)[0] if base else None
        beside = (each for each in self._classes_in(source) if each.name == own.base and each is not own)
        is_body = _ENGINE_CLASS.fullmatch(own.base) and "Body" in own.base
        return next(beside, None) or (None if is_body else next(self._declarations(own.base), None))

    def _declarations(self, name: str) -> Iterator[Class]:
        declared = re.compile(rf"\bclass(_name)?\s+{re.escape(name)}\b")
        for source in self._project.scripts if name else ():
            if name in source.text and declared.search(source.text):
                classes = self._classes_in(source)[: None if source.name.endswith(".cs") else 1]
                yield from (each for each in classes if each.name == name)
