"""Changing the scripts of our copy of a game, so that they report to resources/godot/detail.gd.

Every line keeps its number, and every expression its type and its value. What is in doubt is left alone.
"""

from collections.abc import Iterator
from typing import NamedTuple

from probe_studio.common.files import with_unix_line_ends
from probe_studio.engines.godot.gdscript import whole_file
from probe_studio.importers.scripts.script import Script
from probe_studio.importers.scripts.tree import (
    Assign,
    Block,
    Call,
    Evaluate,
    Exit,
    Expression,
    Field,
    Literal,
    Member,
    Name,
    Node,
    Operation,
    path_of,
)

VERSION = 4  # A copy whose scripts were rewritten by another version is not used.

_SESSION = 'Engine.get_meta(&"probe_studio")'
_DETAIL = 'Engine.get_meta(&"probe_studio_detail")'
_IN_EDITOR = "Engine.is_editor_hint()"  # An editor runs a tool's script with no driver.
_READS = "is_colliding", "get_collider", "get_collision_count"
_QUERIES = "move_and_collide", "test_move", "intersect_ray", "intersect_shape"
_UPDATES = "force_raycast_update", "force_shapecast_update"
_MOVES = "apply_floor_snap", "translate", "global_translate", "move_local_x", "move_local_y"
_WATCHED = {
    *(scope + name for name in ("position", "transform", "rotation", "scale") for scope in ("", "global_")),
    *("velocity", "shape", "disabled", "size", "height", "radius", "polygon"),
    *("safe_margin", "max_slides", "slide_on_ceiling"),
}
# The game runs far faster than real time, and each run must repeat.
_CLOCKS = {"get_ticks_msec": 1000, "get_ticks_usec": 1000000}


class _Wrap(NamedTuple):
    """Text that goes around a span, of which the last `cut` characters are dropped."""

    start: int
    end: int
    before: str
    after: str = ""
    cut: int = 0


class _Script(NamedTuple):
    source: str
    tree: Script
    path: str  # As a string of GDScript.
    is_tool: bool

    def place(self, at: int) -> str:
        line = self.source.count("\n", 0, at) + 1
        return f"{self.path}, {line}"

    def report(self, call: str) -> str:
        """An expression that is always true."""
        return f"{_IN_EDITOR} or " * self.is_tool + f"{_DETAIL}.{call}"

    def calls(self, *names: str) -> list[Call]:
        """The calls on one line with no arguments. The subject of a `match` is in the tree many times."""
        found = {each.bare_span: each for each in self.tree.calls(*names) if not each.arguments}
        return [
            each for each in found.values() if "\n" not in self.source[self.tail_of(each) : each.bare_span[1]]
        ]

    def tail_of(self, call: Call) -> int:
        """Where what it is called on ends."""
        return call.owner.span[1] if call.owner else call.bare_span[0]

    def self_at(self, node: Node) -> str:
        """A static function has none."""
        method, statement, _, _ = self.tree.sites[node]
        is_static = (
            method.is_static if method else isinstance(statement, Field) and "static" in statement.marks
        )
        return "null" if is_static else "self"

    def receiver(self, call: Call, *, plain: bool = True) -> str | None:
        """What it is called on. A plain one can be worked out twice."""
        text = self.source[slice(*call.owner.span)] if call.owner else self.self_at(call)
        is_plain = "\n" not in text and _is_plain(call.owner)
        return None if text in ("", "super", "null") or (plain and not is_plain) else text

    def defers(self, start: int, end: int) -> bool:
        """Is there an `await` or a lambda in the span?"""
        later = (each for each in self.tree.sites if isinstance(each, Exit | Block))
        return any(each.kind in ("wait", "callback") and start <= each.span[0] < end for each in later)


def _is_plain(expression: Expression | None) -> bool:
    match expression:
        case Member():
            return _is_plain(expression.owner)
        case Operation(operator="[]"):
            return all(map(_is_plain, expression.operands))
        case Call(name="get_node" | "get_parent"):
            return all(map(_is_plain, (expression.owner, *expression.arguments)))
    return expression is None or isinstance(expression, Name | Literal)


def instrumented(source: str, path: str) -> str:
    """`path` begins with res://."""
    given, source = source, with_unix_line_ends(source.removeprefix("\ufeff"))
    tree, quoted = whole_file(source), path.replace("\\", "\\\\").replace('"', '\\"')
    script = _Script(source, tree, f'"{quoted}"', "tool" in tree.classes[0].marks)
    if script.is_tool and not tree.calls("move_and_slide"):
        return given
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
    return "".join(parts) + source[done:] if edits else given


def constant_in(source: str, name: str) -> tuple[int, int] | None:
    """Where the value of a script's own constant stands."""
    fields = whole_file(source).classes[0].fields
    value = next((each.value for each in fields if each.name == name and "const" in each.marks), None)
    return value.span if value and any(value.span) and "\n" not in source[slice(*value.span)] else None


def _replaced(script: _Script, start: int, end: int, text: str) -> _Wrap:
    if script.is_tool:
        return _Wrap(start, end, "(", f" if {_IN_EDITOR} else {text})")
    return _Wrap(start, end, "", text, end - start)


def _repeatable(script: _Script) -> Iterator[_Wrap]:
    for call in script.calls(*_CLOCKS):
        if path_of(call.owner) == ("Time",):
            yield _replaced(script, *call.bare_span, f"int({_SESSION}.ticks({_CLOCKS[call.name]}))")
    for call in () if "randomize" in script.tree.methods else script.calls("randomize"):
        if call.owner is None:
            yield _Wrap(*call.bare_span, "", "seed(1)", call.bare_span[1] - call.bare_span[0])


def _space_before(script: _Script, start: int) -> str:
    """For a bracket that follows a keyword, as in `if(body).`."""
    return " " * script.source[start - 1 : start].isalpha()


def _slides(script: _Script) -> Iterator[_Wrap]:
    for call in script.calls("move_and_slide"):
        (start, end), body = call.bare_span, script.receiver(call, plain=script.is_tool)
        # With no cast to bool, `var hit := move_and_slide()` would not compile.
        opening, closing = f"{_space_before(script, start)}bool({_DETAIL}.slide(", f", {script.place(end)}))"
        if body and (script.is_tool or call.owner is None):
            yield _replaced(script, start, end, opening + body + closing)
        elif body:
            yield _Wrap(start, end, opening, closing, end - script.tail_of(call))


def _reads(script: _Script) -> Iterator[_Wrap]:
    """With the same call on both sides, the whole has that call's type, whatever class it is of."""
    for call in script.calls(*_READS):
        if cast := script.receiver(call):
            report = script.report(f"read({cast}, {script.place(call.bare_span[1])})")
            yield _Wrap(*call.bare_span, "(", f" if {report} else {script.source[slice(*call.bare_span)]})")


def _queries(script: _Script) -> Iterator[_Wrap]:
    """The call stays as it is, and only its arguments pass through the driver."""
    calls = {each.bare_span: each for each in script.tree.calls(*_QUERIES) if each.arguments}
    for call in () if script.is_tool else calls.values():
        start, end = call.arguments[0].span[0], call.arguments[-1].span[1]
        body = script.self_at(call) if call.name.startswith("intersect") else script.receiver(call)
        if body and call.name not in script.tree.methods and not script.defers(start, end):
            others = "".join(f", {_DETAIL}.arguments[{each}]" for each in range(1, len(call.arguments)))
            opening = f'{_DETAIL}.query({body}, "{call.name}", {script.place(script.tail_of(call))}, ['
            yield _Wrap(start, end, opening, f"]){others}")


def _changes(script: _Script) -> Iterator[_Wrap]:
    """The driver looks at the player before and after each statement that may move or change it."""
    for statement, site in script.tree.sites.items():
        match statement:
            case Assign(target=target):
                path = path_of(target)
                watched = [each for each in path if each in _WATCHED or each.startswith("floor_")]
                is_own = watched == [path[0]]
            case Evaluate(value=Call(name=name) as call) if name in (*_MOVES, *_UPDATES):
                watched, is_own = [name], call.owner is None
            case _:
                continue
        start, end = statement.span
        if not watched or site.in_callback or script.defers(start, end):
            continue
        if watched[0] not in _UPDATES:
            owner = script.self_at(statement) if is_own else "null"
            wrote = script.report(f"wrote({owner}, {script.place(start)})")
            yield _Wrap(start, end, script.report(f"watch({owner})") + "; ", f"; {wrote}")
        elif cast := script.receiver(call):
            yield _Wrap(start, end, "", "; " + script.report(f"updated({cast})"))
