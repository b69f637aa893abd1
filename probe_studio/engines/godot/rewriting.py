"""Changing the scripts of our copy of a game. Every line keeps its number."""

import re

_SESSION = 'Engine.get_meta(&"probe_studio")'
_STRING_OR_COMMENT = re.compile(r'''#.*|"""[\s\S]*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*\'''')
_SLIDE = re.compile(r"(?<!func )\bmove_and_slide[ \t]*\([ \t]*\)")
_NAME_BEFORE = re.compile(r"(?:[$%][\w/%]*|\w+)?$")
# The game runs far faster than real time, and each run must repeat.
_REPLACED = {
    re.compile(r"\bTime\.get_ticks_msec\(\)"): f"int({_SESSION}.ticks(1000))",
    re.compile(r"\bTime\.get_ticks_usec\(\)"): f"int({_SESSION}.ticks(1000000))",
    re.compile(r"(?<![\w.])(?<!func )randomize\(\)"): "seed(1)",
}


def instrumented(source: str, path: str) -> str:
    """The script, reporting each move_and_slide with its place. `path` begins with res://."""
    # An editor runs a tool's script with no driver.
    if re.search(r"^@tool\b", source, re.MULTILINE) and not _SLIDE.search(source):
        return source
    code = blanked(source)
    edits = [(found.span(), text) for pattern, text in _REPLACED.items() for found in pattern.finditer(code)]
    quoted = path.replace("\\", "\\\\").replace('"', '\\"')
    for found in _SLIDE.finditer(code):
        start, line = _receiver_start(code, found.start()), code.count("\n", 0, found.start()) + 1
        body = source[start : found.start()].removesuffix(".") if start < found.start() else "self"
        if body not in ("", "super"):
            # With no cast to bool, `var hit := move_and_slide()` would not compile.
            edits.append(((start, found.end()), f'bool({_SESSION}.slide({body}, "{quoted}", {line}))'))
    for (start, end), text in sorted(edits, reverse=True):
        source = source[:start] + text + source[end:]
    return source


def blanked(source: str) -> str:
    """The code alone: what is inside a string becomes letters, and a comment spaces."""
    return _STRING_OR_COMMENT.sub(
        lambda found: re.sub(r".", " " if found[0][0] == "#" else "s", found[0]), source
    )


def constant_in(source: str, name: str) -> tuple[int, int] | None:
    """Where the value of a script's own constant stands."""
    found = re.search(rf"^const\s+{re.escape(name)}\b[^=\n]*=[ \t]*([^\n;]*[^\s;])", blanked(source), re.M)
    is_whole = found and found[1].count("(") == found[1].count(")") and not found[1].endswith("\\")
    return found.span(1) if found and is_whole else None


def _receiver_start(code: str, at: int) -> int:
    """Where the expression before a method's dot begins, as in `get_parent().body.`."""
    while code[at - 1 : at] == ".":
        at -= 1
        while code[at - 1 : at] in (")", "]"):
            at = _opening_bracket(code, at - 1)
        found = _NAME_BEFORE.search(code, code.rfind("\n", 0, at) + 1, at)
        assert found
        at = found.start()
    return at


def _opening_bracket(code: str, closing: int) -> int:
    depth = 0
    for at in range(closing, -1, -1):
        depth += (code[at] in ")]") - (code[at] in "([")
        if not depth:
            return at
    return 0
