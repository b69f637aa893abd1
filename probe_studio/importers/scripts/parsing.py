"""From a script's text to its classes. The grammars load on first use."""

import json
from functools import lru_cache
from pathlib import Path

from probe_studio.common.files import read_bytes, with_unix_line_ends
from probe_studio.importers.scripts.tree import Class, Place


def script_text(path: Path) -> str:
    """Editors in China and Japan save C# in two-byte encodings, where a second byte may be a backslash.

    Only comments and strings use them, so it is enough that the bytes of a pair stay together.
    """
    data = read_bytes(path)
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        return data.decode("gb18030", errors="replace")


@lru_cache(maxsize=256)
def parse(text: str, file: str) -> tuple[Class, ...]:
    """Every class in the file, each before those inside it. Bad text gives classes with an `error`.

    It is C# if `file` ends in ".cs". The first class of GDScript is the file itself. In C#, what stands
    outside any class, such as an enum, is in a last class with no name.
    """
    from probe_studio.importers.scripts import csharp, gdscript

    text = with_unix_line_ends(text.removeprefix("\ufeff")) + "\n"
    front_end = csharp.CSharp if file.lower().endswith(".cs") else gdscript.GDScript
    try:
        return tuple(front_end(text, file).classes())
    except RecursionError:
        return (Class(Place(file, 1), "", error=Place(file, 1)),)
