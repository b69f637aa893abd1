"""Reading GDScript, as far as its strings, brackets, statements and blocks."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

_STRING_OR_COMMENT = re.compile(r"""#.*|("{3}|'{3}|"|')(?:\\[\s\S]|(?!\1)[^\\])*\1""")
_BREAK = re.compile(r"[(\[{}\])]|\\\r?\n|\n|\Z")
_NAME_BEFORE = re.compile(r"(?:[$%][\w/%]*|\w+)?$")
_KEYWORDS = {"if", "elif", "else", "while", "and", "or", "not", "in", "return", "await", "match", "when"}
_ASSIGNED = re.compile(r"(\w+)(?:\.[xy])?\s*(?::\s*\w*\s*)?[-+*/]?=(?!=)")
_WORD = re.compile(r"[A-Za-z_]\w*")
_FUNCTION = re.compile(r"(?:@\w+\s+)*(?:static\s+)?func\s+(\w+)")
_EVERYWHERE = {"velocity", "position", "delta"}  # Nearly every line has a part in these.


class Statement(NamedTuple):
    """A logical line, which brackets or a backslash may spread over several."""

    start: int  # The offset of its first character, after the indent.
    code: str
    indent: int
    lines: range


class Inputs(NamedTuple):
    """What may decide whether a statement runs, and with which values."""

    lines: frozenset[int]
    names: tuple[str, ...]  # The nearest come first.


def blanked(source: str) -> str:
    """The code alone, at the same offsets: all of a string becomes letters, and a comment spaces."""
    return _STRING_OR_COMMENT.sub(lambda found: ("s" if found[1] else " ") * len(found[0]), source)


@lru_cache(32)
def statements(source: str) -> tuple[Statement, ...]:
    code, found, depth, start, line = blanked(source), [], 0, 0, 1
    for each in _BREAK.finditer(code):
        depth += (each[0] in ("(", "[", "{")) - (each[0] in (")", "]", "}"))
        if each[0] in ("\n", "") and depth <= 0:
            text, last = code[start : each.start()], line + source.count("\n", start, each.start())
            if text.strip():
                indent = len(text) - len(text.lstrip())
                found.append(Statement(start + indent, text.strip(), indent, range(line, last + 1)))
            start, line = each.end(), last + 1
    return tuple(found)


def receiver_start(code: str, at: int) -> int:
    """Where the expression before a method's dot begins, as in `get_parent().body.`."""
    while code[at - 1 : at] == ".":
        at -= 1
        while code[at - 1 : at] in (")", "]"):
            at = other_bracket(code, at - 1)
        found = _NAME_BEFORE.search(code, code.rfind("\n", 0, at) + 1, at)
        assert found
        at = at if found[0] in _KEYWORDS else found.start()
    return at


def other_bracket(code: str, bracket: int) -> int:
    depth = 0
    for at in range(bracket, len(code)) if code[bracket] in "([{" else range(bracket, -1, -1):
        depth += (code[at] in ")]}") - (code[at] in "([{")
        if not depth:
            return at
    return bracket


def inputs_of(source: str, line: int) -> Inputs:
    """A backward slice within the one file. It takes no account of order, and so errs towards too much."""
    every = statements(source)
    reached = [place for place, each in enumerate(every) if line in each.lines]
    names: dict[str, None] = {}
    for place in reached:
        words = _WORD.findall(every[place].code)
        new = [each for each in words if each not in names and each not in _EVERYWHERE]
        names |= dict.fromkeys(new)
        sources = (*(at for name in new for at in _giving(every, name)), *_guards(every, place))
        reached += [at for at in dict.fromkeys(sources) if at not in reached]
    return Inputs(frozenset(each for place in reached for each in every[place].lines), tuple(names))


def lines_giving(source: str, expression: str) -> list[int]:
    every = statements(source)
    return [every[at].lines[0] for name in _WORD.findall(expression) for at in _giving(every, name)]


def _giving(every: tuple[Statement, ...], name: str) -> Iterator[int]:
    """The statements that assign a variable, or return from a function, of that name."""
    function = ""
    for place, each in enumerate(every):
        function = found[1] if (found := _FUNCTION.match(each.code)) else function
        if (function == name and _returns(each)) or (
            name in each.code and name in _ASSIGNED.findall(each.code)
        ):
            yield place


def _guards(every: tuple[Statement, ...], place: int) -> Iterator[int]:
    """The heads of the blocks around a statement, the returns before it, and the calls of its function."""
    head = every[place]
    for at in range(place - 1, -1, -1) if head.indent else ():
        each = every[at]
        if each.indent < head.indent and (function := _FUNCTION.match(each.code)):
            call = re.compile(rf"(?<!func )\b{function[1]}\(")
            yield from (other for other, caller in enumerate(every) if call.search(caller.code))
            return
        if each.indent < head.indent + bool(re.match(r"(elif|else)\b", head.code)):
            head = each
            yield at
        elif _returns(each):
            yield at


def _returns(statement: Statement) -> bool:
    return bool(re.search(r"\breturn\b", statement.code))
