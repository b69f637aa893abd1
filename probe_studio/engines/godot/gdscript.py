"""What a line of a game's GDScript depends on."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from probe_studio.importers.scripts.parsing import parse
from probe_studio.importers.scripts.script import Script
from probe_studio.importers.scripts.tree import (
    Assign,
    Call,
    Declare,
    Exit,
    Expression,
    Field,
    Literal,
    Member,
    Name,
    Node,
    children,
    path_of,
    walk,
)

_EVERYWHERE = {"velocity", "position", "delta"}  # Nearly every line has a part in these.


class Inputs(NamedTuple):
    """What may decide whether a statement runs, and with which values."""

    lines: frozenset[int]
    names: tuple[str, ...]  # The nearest come first.


@lru_cache(32)
def whole_file(source: str) -> Script:
    """All of its classes as one."""
    return Script(parse(source, ".gd"))


def inputs_of(source: str, line: int) -> Inputs:
    """A backward slice within the one file. It takes no account of order, and so errs towards too much."""
    script, names = whole_file(source), dict[str, None]()
    statements = dict.fromkeys(site.statement for site in script.sites.values())
    reached: list[Node] = [each for each in statements if line in _lines_of(each)]
    for statement in reached:
        new = [each for each in _words_in(statement) if each not in names and each not in _EVERYWHERE]
        names |= dict.fromkeys(new)
        sources = [each for name in new for each in _giving(script, name)]
        if site := script.sites.get(statement):
            above = [guard.condition for guard in reversed(site.guards)]
            above += script.calls(site.method.name) if site.method else []
            sources += [script.sites[each].statement for each in above]
        reached += [each for each in dict.fromkeys(sources) if each not in reached]
    return Inputs(frozenset(number for each in reached for number in _lines_of(each)), tuple(names))


def lines_giving(source: str, expression: str) -> list[int]:
    words = _words_in(whole_file(f"var _ = {expression}").classes[0])
    return [each.at.line for name in words for each in _giving(whole_file(source), name)]


def _expressions_of(statement: Node) -> Iterator[Node]:
    """Without those of the statements inside it."""
    for each in children(statement):
        if isinstance(each, Expression | Field):
            yield from walk(each)


def _lines_of(statement: Node) -> range:
    last = max((each.at.line for each in _expressions_of(statement)), default=statement.at.line)
    return range(statement.at.line, last + 1)


def _words_in(statement: Node) -> list[str]:
    """Its names, and those of the nodes in its paths, from the left."""
    words = [statement.name] if isinstance(statement, Declare | Field) else []
    for each in sorted(_expressions_of(statement), key=lambda each: each.span[1]):
        if isinstance(each, Name | Member | Call):
            words.append(each.name)
        if isinstance(each, Call) and each.name == "get_node":
            paths = (str(path.value) for path in each.arguments if isinstance(path, Literal))
            words += [name.lstrip("%") for path in paths for name in path.split("/")]
    return list(dict.fromkeys(words))


def _giving(script: Script, name: str) -> Iterator[Node]:
    """The statements that assign a variable, or return from a function, of that name."""
    if (field := script.fields.get(name)) and field.value:
        yield field
    for each, site in script.sites.items():
        if isinstance(each, Assign):
            gives = name in [part for part in path_of(each.target) if part not in ("x", "y")][-1:]
        elif isinstance(each, Exit):
            gives = each.kind == "return" and site.method is not None and site.method.name == name
        else:
            gives = isinstance(each, Declare) and each.name == name
        if gives:
            yield each
