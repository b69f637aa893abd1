"""From JSON text to plain values, with messages that say what a person must mend."""

import json
from collections import Counter
from typing import Any

from probe_studio.common.errors import SceneError, check_limit
from probe_studio.common.json_values import shown

_MOST_BRACKETS = 10_000_000  # Each takes about 100 bytes once parsed. The largest scene has 8 million.


def parse_json(text: str, wanted: str) -> object:
    """`wanted` says what the file should have been, for when it is not JSON at all."""
    if not text or text.isspace():
        raise SceneError("the file is empty")
    check_limit(text.count("[") + text.count("{"), _MOST_BRACKETS, "it has", "lists and objects")
    try:
        return json.loads(text, object_pairs_hook=_object_without_repeats, strict=False)
    except json.JSONDecodeError as error:
        raise SceneError(f"line {error.lineno}, column {error.colno}: {_explain(error, wanted)}") from None
    except RecursionError:
        raise SceneError("its lists or objects are nested too deeply") from None
    except SceneError:
        raise
    except ValueError:
        raise SceneError("it holds a number with thousands of digits") from None


def _object_without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        where = f"the object named {shown(found['name'])}" if "name" in found else "one object"
        raise SceneError(f"{where} has the key {shown(key)} twice, and one value would be lost")
    return found


def _explain(error: json.JSONDecodeError, wanted: str) -> str:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :].strip()
    if rest.startswith("<<<<<<<"):
        return "there is an unresolved merge conflict"
    if rest.startswith(("//", "/*", "#")):
        return 'JSON has no comments; put the remark in a key such as "note"'
    if not before:
        return f"this is not {wanted}"
    if (before.endswith(",") and rest.startswith(("]", "}"))) or "trailing comma" in error.msg:
        return "JSON allows no comma after the last item"
    if rest.startswith(("'", "“", "”")):
        return 'JSON needs straight double quotes (")'
    if error.msg.startswith("Unterminated") or not (error.msg == "Extra data" or "}" in rest):
        return "the file is cut short"
    return f"not valid JSON: {error.msg[0].lower()}{error.msg[1:]}"
