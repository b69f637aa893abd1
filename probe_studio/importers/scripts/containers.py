"""GDScript's arrays and dictionaries, which is where a state machine keeps its states."""

from collections.abc import Sequence
from dataclasses import dataclass

from probe_studio.importers.scripts.values import NULL, Value, derived

Entries = tuple[tuple[Value, Value], ...]  # Keys and items. The keys of a list are its indices.

# Any other method may change its container.
READERS = {"has", "size", "is_empty", "keys", "values", "get", "front", "back", "find", "pick_random", "[]"}
READERS |= {"make_read_only", "duplicate", "slice", "count", "any", "all", "filter", "map", "min", "max"}


@dataclass(frozen=True, eq=False)
class Container:
    """Several variables may hold the same one, so the evaluator keeps what has become of it."""

    is_list: bool
    first: Entries


def listed(items: Sequence[Value]) -> Entries:
    return tuple((Value(index), each) for index, each in enumerate(items))


def use(is_list: bool, contents: Value, method: str, arguments: Sequence[Value]) -> tuple[Value, Value]:
    """The result of a method, and the contents after it. "[]" reads an item, and "[]=" sets one."""
    unknown = derived(None, contents, *arguments)
    has_key = bool(arguments) and arguments[0].sure
    if contents.data is not None:
        entries: Entries = contents.data
        keys, items = tuple(key for key, _ in entries), tuple(item for _, item in entries)
        found = [item for key, item in entries if has_key and key.data == arguments[0].data]
        result = None
        match method, arguments:
            case "[]" | "get", [_, *_] if found:
                result = found[0]
            case "get", [_, *default] if has_key and not is_list:
                result = default[0] if default else Value(NULL)
            case "has", [wanted] if wanted.known:
                among = items if is_list else keys
                if all(each.known for each in among):
                    result = derived(any(each.data == wanted.data for each in among), wanted, *among)
            case "size" | "is_empty", []:
                result = Value(len(entries) if method == "size" else not entries)
            case "keys" | "values", []:
                result = Value(keys if method == "keys" else items)
            case "front" | "back", [] if items:
                result = items[0 if method == "front" else -1]
            case "append" | "push_back", [item]:
                return Value(NULL), derived(listed([*items, item]), contents)
            case "push_front", [item]:
                return Value(NULL), derived(listed([item, *items]), contents)
            case "[]=", [key, item] if has_key and (found or not is_list):
                changed = {each[0].data: each for each in (*entries, (key, item))}
                return item, derived(tuple(changed.values()), contents)
        if result is not None:
            return result.doubted(contents.doubts), contents
    return unknown, contents if method in READERS else unknown
