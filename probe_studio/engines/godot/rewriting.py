"""Changing the scripts of our copy of a game, so that they report to resources/godot/detail.gd.

Every line keeps its number, and every expression its type and its value. What is in doubt is left alone.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from probe_studio.engines.godot.gdscript import blanked, other_bracket, receiver_start, statements

VERSION = 2  # A copy whose scripts were rewritten by another version is not used.

_SESSION = 'Engine.get_meta(&"probe_studio")'
_DETAIL = 'Engine.get_meta(&"probe_studio_detail")'
_IN_EDITOR = "Engine.is_editor_hint()"  # An editor runs a tool's script with no driver.
_SLIDE = re.compile(r"(?<!func )\bmove_and_slide[ \t]*\([ \t]*\)")
_READ = re.compile(r"(?<!func )\b(?:is_colliding|get_collider|get_collision_count)\(\)")
_QUERY = re.compile(r"(?<!func )\b(move_and_collide|test_move|intersect_ray|intersect_shape)\(")
# Such a receiver can be worked out twice.
_PLAIN = re.compile(r"(?:[\w$%/.]|\[\w+\]|\bget_parent\(\)|\bget_node\(\w+\))+")
_CHANGE = re.compile(
    r"(?:(?:if|elif|else)\b[^:;]*:[ \t]*)?(?P<change>(?P<receiver>[\w$%/.()\[\]]+\.)?(?:"
    r"(?:velocity|(?:global_)?(?:position|transform|rotation|scale)|shape|disabled|size|height|radius|polygon"
    r"|floor_\w+|safe_margin|max_slides|slide_on_ceiling)(?:\.\w+)*[ \t]*[-+*/]?=(?!=)"
    r"|(?:apply_floor_snap|(?:global_)?translate|move_local_[xy]|(?P<update>force_(?:ray|shape)cast_update))\("
    r")[^;]*)"
)
_DECLARATION = re.compile(r"^[ \t]*(?:@\w+\s+)*(?:(static[ \t]+)?func[ \t]+\w|(static)[ \t]+var\b)", re.M)
_DEFERRED = re.compile(r"\b(?:func|await)\b")
# The game runs far faster than real time, and each run must repeat.
_CLOCKS = {
    re.compile(r"\bTime\.get_ticks_msec\(\)"): 1000,
    re.compile(r"\bTime\.get_ticks_usec\(\)"): 1000000,
}
_RANDOMIZE = re.compile(r"(?<![\w.])(?<!func )randomize\(\)")


class _Wrap(NamedTuple):
    """Text that goes around a span, of which the last `cut` characters are dropped."""

    start: int
    end: int
    before: str
    after: str = ""
    cut: int = 0


class _Script(NamedTuple):
    source: str
    code: str
    path: str  # As a string of GDScript.
    is_tool: bool

    def place(self, at: int) -> str:
        line = self.source.count("\n", 0, at) + 1
        return f"{self.path}, {line}"

    def report(self, call: str) -> str:
        """An expression that is always true."""
        return f"{_IN_EDITOR} or " * self.is_tool + f"{_DETAIL}.{call}"

    def self_at(self, at: int) -> str:
        """A static function has none."""
        found = _DECLARATION.findall(self.code, 0, at)
        return "null" if found and any(found[-1]) else "self"

    def receiver(self, at: int, *, plain: bool = True) -> tuple[int, str] | None:
        """Where the call whose name is at `at` starts, and what it is called on."""
        start = receiver_start(self.code, at)
        text = self.source[start : at - 1] if start < at else self.self_at(at)
        is_odd = text in ("", "super", "null") or self.code[:start].rstrip(" \t\r\n\\").endswith(".")
        is_plain = start == at or ("\n" not in text and _PLAIN.fullmatch(self.code, start, at - 1))
        return None if is_odd or (plain and not is_plain) else (start, text)


def instrumented(source: str, path: str) -> str:
    """`path` begins with res://."""
    code, quoted = blanked(source), path.replace("\\", "\\\\").replace('"', '\\"')
    script = _Script(source, code, f'"{quoted}"', bool(re.search(r"@tool\b", code)))
    if script.is_tool and not _SLIDE.search(code):
        return source
    finders = _changes, _queries, _slides, _reads, _repeatable  # Of two on one span, the first goes around.
    edits = []
    for order, find in enumerate(finders):
        for start, end, before, after, cut in find(script):
            # Where two meet, one that closes comes first, and the wider of two goes around the other.
            edits.append((start, (1, -end, order), start, before))
            edits.append((end - cut, (2 * bool(cut), -start, -order), end, after))
    parts, done = [], 0
    for at, _, resume, text in sorted(edits):
        parts += [source[done:at], text]
        done = resume
    return "".join(parts) + source[done:]


def constant_in(source: str, name: str) -> tuple[int, int] | None:
    """Where the value of a script's own constant stands."""
    found = re.search(rf"^const\s+{re.escape(name)}\b[^=\n]*=[ \t]*([^\n;]*[^\s;])", blanked(source), re.M)
    is_whole = found and found[1].count("(") == found[1].count(")") and not found[1].endswith("\\")
    return found.span(1) if found and is_whole else None


def _replaced(script: _Script, start: int, end: int, text: str) -> _Wrap:
    if script.is_tool:
        return _Wrap(start, end, "(", f" if {_IN_EDITOR} else {text})")
    return _Wrap(start, end, "", text, end - start)


def _repeatable(script: _Script) -> Iterator[_Wrap]:
    for clock, rate in _CLOCKS.items():
        for found in clock.finditer(script.code):
            yield _replaced(script, *found.span(), f"int({_SESSION}.ticks({rate}))")
    for found in _RANDOMIZE.finditer(script.code):
        yield _Wrap(*found.span(), "", "seed(1)", len(found[0]))


def _slides(script: _Script) -> Iterator[_Wrap]:
    # With no cast to bool, `var hit := move_and_slide()` would not compile.
    opening = f"bool({_DETAIL}.slide("
    for found in _SLIDE.finditer(script.code):
        closing = f", {script.place(found.start())}))"
        if not (called := script.receiver(found.start(), plain=script.is_tool)):
            continue
        if script.is_tool or called[0] == found.start():
            yield _replaced(script, called[0], found.end(), opening + called[1] + closing)
        else:
            space = " " * script.code[called[0] - 1 : called[0]].isalpha()  # As in `if(body).`.
            yield _Wrap(called[0], found.end(), space + opening, closing, len(found[0]) + 1)


def _reads(script: _Script) -> Iterator[_Wrap]:
    """With the same call on both sides, the whole has that call's type, whatever class it is of."""
    for found in _READ.finditer(script.code):
        if called := script.receiver(found.start()):
            report = script.report(f"read({called[1]}, {script.place(found.start())})")
            call = script.source[called[0] : found.end()]
            yield _Wrap(called[0], found.end(), "(", f" if {report} else {call})")


def _queries(script: _Script) -> Iterator[_Wrap]:
    """The call stays as it is, and only its arguments pass through the driver."""
    code = script.code
    for found in () if script.is_tool else _QUERY.finditer(code):
        at, end = found.start(), other_bracket(code, found.end() - 1)
        called = (at, script.self_at(at)) if found[1].startswith("intersect") else script.receiver(at)
        given = code[found.end() : end].strip().removesuffix(",")
        if not (called and given) or _DEFERRED.search(given) or re.search(rf"func\s+{found[1]}\b", code):
            continue
        while (flatter := re.sub(r"[(\[{][^(\[{}\])]*[}\])]", "", given)) != given:
            given = flatter
        others = "".join(f", {_DETAIL}.arguments[{each + 1}]" for each in range(given.count(",")))
        opening = f'{_DETAIL}.query({called[1]}, "{found[1]}", {script.place(at)}, ['
        yield _Wrap(found.end(), end, opening, f"]){others}")


def _changes(script: _Script) -> Iterator[_Wrap]:
    """The driver looks at the player before and after each statement that may move or change it."""
    for statement in statements(script.source):
        found = _CHANGE.match(statement.code)
        if not (found and statement.indent) or _DEFERRED.search(statement.code) or statement.code[-1] == ":":
            continue
        start = statement.start + found.start("change")
        end, owner = start + len(found["change"]), "null" if found["receiver"] else script.self_at(start)
        if not found["update"]:
            wrote = script.report(f"wrote({owner}, {script.place(start)})")
            yield _Wrap(start, end, script.report(f"watch({owner})") + "; ", f"; {wrote}")
        elif called := script.receiver(statement.start + found.start("update")):
            yield _Wrap(start, end, "", "; " + script.report(f"updated({called[1]})"))
