"""The syntax that .tscn and .tres files share: `[sections]`, each followed by `key = value` lines."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from probe_studio.common.errors import SceneError
from probe_studio.common.json_values import MAX_NESTING, shown
from probe_studio.scene.model import Floats

_GAP = re.compile(r"(?:\s++|;[^\n]*+)*+")
_STRING = re.compile(r'[&^@]?"((?:[^"\\]++|\\.)*+)"', re.DOTALL)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.DOTALL)
_NUMBER = re.compile(r"[+-]?(?:\d++\.?\d*+|\.\d++)(?:[eE][+-]?\d++)?")
_WORD = re.compile(r"-?[A-Za-z_]\w*+")
_KEY = re.compile(r'[^="\n]++')
_ONLY_NUMBERS = re.compile(r"([-+.,\deE\s]*+)\)")
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f"}
_CONSTANTS = {"true": True, "false": False, "null": None, "nil": None}
_NOT_FINITE = {"inf": np.inf, "-inf": -np.inf, "inf_neg": -np.inf, "nan": np.nan, "-nan": np.nan}


@dataclass(frozen=True)
class Constructor:
    """A value such as `Vector2(1, 2)`. Most are never needed, so plain numbers wait as text."""

    name: str
    arguments: str | list[object]

    @cached_property
    def numbers(self) -> Floats | None:
        """None if an argument is something else."""
        given = self.arguments
        if isinstance(given, list):
            return np.array(given, np.float64) if all(type(item) is float for item in given) else None
        listed = given.strip().removesuffix(",")
        try:
            return np.array(listed.split(",") if listed else [], np.float64)
        except ValueError:
            return None


class Entry(NamedTuple):
    key: str
    value: object
    line: int


class Section(NamedTuple):
    tag: str
    line: int
    attributes: list[Entry]  # Inside the brackets.
    properties: list[Entry]  # Under them.


def sections_of(text: str, work: Callable[[], None]) -> list[Section]:
    """`work` is called for each section and each property."""
    scanner = _Scanner(text)
    sections = [scanner.header()]
    while following := scanner.peek():
        work()
        if following == "[":
            sections.append(scanner.header())
        else:
            sections[-1].properties.append(scanner.entry(_KEY))
    return sections


class _Scanner:
    def __init__(self, text: str) -> None:
        self._text = text
        self._at = 0
        self._counted_to, self._line_there = 0, 1

    def peek(self) -> str:
        """The next character that is neither space nor comment, or "" at the end."""
        self._match(_GAP)
        return self._text[self._at : self._at + 1]

    def header(self) -> Section:
        self._expect("[")
        line = self._line()
        self.peek()
        if not (tag := self._match(_WORD)):
            raise self._expected("the name of a section")
        attributes = []
        while not self._take("]"):
            attributes.append(self.entry(_WORD))
        return Section(tag[0], line, attributes, [])

    def entry(self, bare_key: re.Pattern[str]) -> Entry:
        line, start = self._line(), self._at
        key = self._match(_STRING) or self._match(bare_key)
        if not key or not self._take("="):
            if self.peek():
                self._at = start
            raise self._expected("key = value")
        return Entry(_unescaped(key[1]) if key.re is _STRING else key[0].strip(), self._value(0), line)

    def _value(self, depth: int) -> object:
        if depth > MAX_NESTING:
            raise SceneError(f"line {self._line()}: a value is nested more than {MAX_NESTING} levels deep")
        first = self.peek()
        if string := self._match(_STRING):
            return _unescaped(string[1])
        if first == '"':
            raise SceneError(f"line {self._line()}: a string is never closed; the file may be cut short")
        if number := self._match(_NUMBER):
            return float(number[0])
        if self._take("["):
            return self._items("]", depth)
        if self._take("{"):
            items = self._items("}", depth)
            return {key: item for key, item in zip(items[::2], items[1::2], strict=False) if type(key) is str}
        if not (word := self._match(_WORD)):
            raise self._expected("a value")
        if word[0] in _CONSTANTS:
            return _CONSTANTS[word[0]]
        if word[0] in _NOT_FINITE:
            return _NOT_FINITE[word[0]]
        if word[0] in ("Array", "Dictionary") and self._take("["):
            self._items("]", depth)  # The types of its elements.
        if not self._take("("):
            if depth:
                return Constructor(word[0], [])  # The name of a type, as in Array[int] or Object(Node, ...).
            self._at = word.start() if self.peek() else self._at
            raise self._expected("a value")
        numbers = self._match(_ONLY_NUMBERS)
        return Constructor(word[0], numbers[1] if numbers else self._items(")", depth))

    def _items(self, end: str, depth: int) -> list[object]:
        """Keys and values come in one list, turn about."""
        items = []
        while not self._take(end):
            items.append(self._value(depth + 1))
            if not (self._take(",") or self._take(":") or self.peek() == end):
                raise self._expected(f'"," or "{end}"')
        return items

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._text, self._at):
            self._at = found.end()
        return found

    def _take(self, character: str) -> bool:
        found = self.peek() == character
        self._at += found
        return found

    def _expect(self, character: str) -> None:
        if not self._take(character):
            raise self._expected(f'"{character}"')

    def _line(self) -> int:
        self._line_there += self._text.count("\n", self._counted_to, self._at)
        self._counted_to = max(self._counted_to, self._at)
        return self._line_there

    def _expected(self, what: str) -> SceneError:
        found = self._text[self._at : self._at + 60].partition("\n")[0].strip()
        cause = f"expected {what}, found {shown(found)}" if found else "the file is cut short"
        return SceneError(f"line {self._line()}: {cause}")


def _unescaped(text: str) -> str:
    if "\\" not in text:
        return text
    plain = _ESCAPE.sub(lambda m: chr(int(m[1][1:], 16)) if m[1][1:] else _ESCAPED.get(m[1], m[1]), text)
    return plain.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
