"""The declarations and assignments in a script of GDScript or C#, in one form."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from probe_studio.importers.character import Fact

_STRING = r'""".*?"""|"(?:[^"\\\n]|\\.)*+"|\'(?:[^\'\\\n]|\\.)*+\''
_GDSCRIPT_NOISE = re.compile(rf"{_STRING}|#[^\n]*+|\\\n", re.DOTALL)
_CSHARP_NOISE = re.compile(rf"{_STRING}|(?://|#)[^\n]*+|/\*.*?\*/", re.DOTALL)
_PLAIN_STRING = re.compile(r'["\'][\w/:. -]*["\']')
_LONGEST = 1000  # Characters. A longer statement is a table of data.
_DECLARATION = re.compile(
    r"(?P<marks>(?:@\w++(?:\(.*?\))?\s*+|static\s++)*+)(?P<kind>const|var)\s++(?P<name>\w++)"
    r"\s*+(?::\s*+(?P<type>[\w.]*+))?\s*+(?:=(?P<value>.*?)(?::\s*+(?:[sg]et\b.*)?)?$)?"
)
_ASSIGNMENT = re.compile(r"(?:^|[:)]\s*+|\belse\s++)([\w.]++)\s*+([-+*/|&]?)=(?!=)(.*)")
_SETTER = re.compile(r"(?:^|[:)]\s*+|\belse\s++)set_(\w+?)(?:_enabled)?\((.*)\)$")
_FUNCTION = re.compile(r"(?:@\w++(?:\(.*?\))?\s*+|static\s++)*+func\s++(\w++)")
_PARAMETER = re.compile(r"[(,]\s*+([A-Za-z_]\w*+)")
_CSHARP_FIELD = re.compile(r"(?:\[.*?\]\s*+)*+((?:\w++\s++)+)(\w++)\s*+(?:=(?!>)(.*))?")
_CSHARP_EXTRAS = re.compile(
    r"\{\s*+get;[\w\s;]*+\}(?=\s*+=)|\((?:float|double)\)(?=\s*+(?:delta|[A-Z]\w++[.(]))|\bnew\s++"
    r"|\bMathf?\.|\bthis\.|\.As(?:Single|Double)\(\)"
)
_CSHARP_NAMES = {"vector2": "Vector2", "pi": "PI", "tau": "TAU"}
_CSHARP_NAMES |= {"input": "Input", "project_settings": "ProjectSettings"}


class Statement(NamedTuple):
    function: str  # Empty outside any.
    kind: str  # "const", "var", "onready" or "super", or the sign before the = of an assignment.
    name: str
    value: str
    always: bool = True  # The statement is not under an `if` or a loop.
    type: str = ""
    guard: str = ""  # The conditions that it is under. An `else` is followed by the condition of its `if`.


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


def statements_of_gdscript(text: str) -> Iterator[Statement | None]:
    """None stands for any other line, so that a caller can show progress."""
    function, indent, marks = "", None, ""
    headers: dict[int, str] = {}  # The last line at each depth.
    for line in _whole_lines(_GDSCRIPT_NOISE.sub(_without_noise, text)):
        code = line.strip().removesuffix(";").replace("self.", "")
        depth = len(line) - len(line.lstrip())
        header = f"else {headers.get(depth, '')}" if re.match(r"else\s*:", code) else code
        headers = {outer: each for outer, each in headers.items() if 0 < outer < depth} | {depth: header}
        if not depth:
            function, indent = found[1] if (found := _FUNCTION.match(code)) else "", None
            yield (
                Statement(function, "func", function, "") if function else _statement(marks + code, "", True)
            )
            # A parameter hides a member of its name, and its value is not known.
            for name in _PARAMETER.findall(code) if function else ():
                yield None if name.endswith("delta") else Statement(function, "var", name, "")
            marks = f"{code} " if code == "@onready" else ""
        elif function:
            indent = indent or depth
            yield _guarded(_statement(code, function, depth == indent), headers.values())


def statements_of_csharp(text: str) -> Iterator[Statement | None]:
    """Names become snake case, as they are in GDScript."""
    text = _CSHARP_EXTRAS.sub("", _CSHARP_NOISE.sub(_without_noise, text))
    text = re.sub(r"\((?:float|double)\)\s*+([\w.]++)", r"float(\1)", text)
    text = re.sub(r"\b(\d++\.?\d*+)[fFdD]\b", lambda number: repr(float(number[1])), text)
    blocks: list[str] = []
    for piece in re.finditer(r"([^{};]*+)([{};]|\Z)", text):
        code = re.sub(r'"[^"]*+"|\b[A-Za-z_]\w*+', _as_in_gdscript, " ".join(piece[1].split())[:_LONGEST])
        inside = [block for block in blocks if not re.search(r"\b(namespace|class)\b", block)]
        named = re.search(r"\b(\w++)\s*+\(", inside[0]) if inside else None
        if piece[2] == "{":
            blocks.append(code)
        elif piece[2] == "}":
            del blocks[-1:]
        elif named or not inside:
            field = _CSHARP_FIELD.fullmatch(code)
            if field and (words := field[1].split())[0] not in ("else", "return", "using"):
                kind = "const" if "const" in words else "var"
                code = f"{kind} {field[2]}: {words[-1]} = {field[3] or ''}"
            statement = _statement(code, named[1] if named else "", len(inside) < 2)
            yield _guarded(statement, [*inside[1:], code])


def without_comments(text: str, file_name: str) -> str:
    return (_CSHARP_NOISE if file_name.endswith(".cs") else _GDSCRIPT_NOISE).sub(_without_noise, text)


def _guarded(statement: Statement | None, lines: Iterable[str]) -> Statement | None:
    conditions = (each for each in lines if re.match(r"(if|elif|else)\b", each))
    return statement and statement._replace(guard="\n".join(conditions))


def _as_in_gdscript(word: re.Match[str]) -> str:
    name = word[0] if word[0].startswith('"') else snake_case(word[0])
    return _CSHARP_NAMES.get(name, name)


def _without_noise(noise: re.Match[str]) -> str:
    """A comment goes, and so does any string that could be mistaken for code."""
    if noise[0][0] not in "\"'":
        return ""
    return noise[0] if _PLAIN_STRING.fullmatch(noise[0]) else '""'


def _whole_lines(text: str) -> Iterator[str]:
    """A line goes on until its brackets close."""
    whole, depth = "", 0
    for line in text.splitlines():
        whole = f"{whole} {line.strip()}"[:_LONGEST] if depth > 0 else line[:_LONGEST]
        depth = max(depth, 0) + sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))
        if depth <= 0 and whole.strip():
            yield whole


def _statement(code: str, function: str, always: bool) -> Statement | None:
    if found := _DECLARATION.match(code):
        kind = "onready" if "@onready" in found["marks"] else found["kind"]
        return Statement(function, kind, found["name"], found["value"] or "", always, found["type"] or "")
    if re.match(rf"super(\.{function})?\(", code):
        return Statement(function, "super", "", "")
    if found := _ASSIGNMENT.search(code):
        return Statement(function, found[2], found[1], found[3], always and found.start(1) == 0)
    if found := _SETTER.search(code):
        return Statement(function, "", found[1], found[2], always and code.startswith("set_"))
    return None


_SPECIAL_MOVES = re.compile(
    r"(?<![a-z])(dash|wall|knock|double|second|air|sprint|crouch|climb|ladder|swim|water|bounce|roll|hurt"
    r"|damage|hit|die|death|spring|boost|pound|glide|dodge|attack|cut|min_|short|releas|super|fast)"
)


class Movement(NamedTuple):
    facts: dict[str, Fact]
    assumed: set[str]  # The settings that the script leaves in doubt, whether or not they have a fact.


def is_special_move(statement: Statement) -> bool:
    """Is it part of a dash, a knock-back or the like, which plain walking and jumping never set off?"""
    named = _SPECIAL_MOVES.search(snake_case(f"{statement.function} {statement.value}"))
    return bool(named) or "released" in statement.guard
