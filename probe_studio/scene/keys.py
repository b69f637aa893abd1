"""The parts that `schema.py` is declared with. Each says how a JSON value is both read and written.

Validation runs on pydantic's core. Its model classes would add about 0.06 s more to every start.
"""

from collections.abc import Callable, Iterator
from dataclasses import MISSING, fields
from functools import lru_cache
from typing import Any, NamedTuple

from pydantic_core import ErrorDetails, SchemaValidator, ValidationError, core_schema

from probe_studio.common.errors import SceneError
from probe_studio.common.json_values import check_keepable, closest, mapping, plain_key, shown, text

Json = dict[str, Any]

SET_ASIDE = " (from version "  # A migration adds this to a user's key whose name the format took.
_EXPECTED = {"list_type": "a list […]", "dict_type": "an object {…}"}


class Key(NamedTuple):
    schema: core_schema.CoreSchema
    write: Callable[[Any], Any] = lambda value: value
    required: bool = False
    always: bool = False  # Otherwise the key is left out of the file while it has its field's default.


EXTRA = Key(core_schema.any_schema())  # The place of an object's unknown keys in the file.


def required(key: Key) -> Key:
    return key._replace(required=True, always=True)


def always(key: Key) -> Key:
    return key._replace(always=True)


def value(read: Callable[[Any, str], Any]) -> Key:
    """`read` is a reader like those of `json_values`. The place goes in front of its message later."""
    return Key(core_schema.no_info_plain_validator_function(lambda given: read(given, "")))


def then(key: Key, finish: Callable[[Any], Any]) -> Key:
    """`finish` checks or converts what `key` has read."""
    return key._replace(schema=core_schema.no_info_after_validator_function(finish, key.schema))


def list_of(item: Key) -> Key:
    schema = core_schema.list_schema(item.schema, strict=True, fail_fast=True)
    return then(Key(schema, lambda items: [item.write(each) for each in items]), tuple)


def by_name(item: Key) -> Key:
    """An object whose keys are free, and whose values are all of one plain kind."""
    return Key(core_schema.dict_schema(values_schema=item.schema))


def dict_of(keys: dict[str, Key]) -> Key:
    """An object that stays a dict, in its own order, with its nulls and its unknown keys."""

    def write(given: Json) -> Json:
        return {name: keys.get(name, EXTRA).write(item) for name, item in given.items()}

    return Key(_object(keys, lambda known, extra, read: known | read | extra), write)


def object_of(
    model: type,
    keys: dict[str, Key],
    build: Callable[..., Any] | None = None,
    *,
    warns: bool = False,
    strict: bool = False,
) -> Key:
    """An object that becomes the dataclass `model`. It is written in the order of `keys`.

    With `warns`, every unknown key gets a warning. With `strict` too, a likely misspelling is an error.
    """
    defaults = {
        each.name: each.default if each.default_factory is MISSING else each.default_factory()
        for each in fields(model)
    }
    if dropped := defaults.keys() - keys.keys():
        raise TypeError(f"the schema has no key for {model.__name__}.{min(dropped)}, so saving would drop it")
    known = {name: key for name, key in keys.items() if key is not EXTRA}
    written = [(name, key, defaults[name]) for name, key in keys.items() if name in defaults]

    def write(instance: Any) -> Json:
        result: Json = {}
        for name, key, default in written:
            item = getattr(instance, name)
            if key is EXTRA:
                result |= item
            elif key.always or item != default:
                result[name] = key.write(item)
        return result

    return Key(
        _object(known, lambda _, extra, read: (build or model)(**read, extra=extra), warns, strict), write
    )


def _object(
    keys: dict[str, Key], build: Callable[[Json, Json, Json], Any], warns: bool = False, strict: bool = False
) -> core_schema.CoreSchema:
    """`build` gets the known keys as given, the unknown ones, and the values that were read."""
    by_plain_key = {plain_key(name): name for name in keys}

    @lru_cache(256)  # Thousands of colliders may have the same key.
    def meaning(spelt: str) -> tuple[str | None, str]:
        """The key that is meant or, for an unknown key, None and any warning."""
        if name := by_plain_key.get(plain_key(spelt)):
            return name, ""
        if SET_ASIDE in spelt:
            return None, ""  # The migration that renamed the key has warned of it.
        ignored, meant = f"unknown key {shown(spelt)} is kept but ignored", closest(spelt, keys)
        if meant and strict:
            raise SceneError(f'unknown key {shown(spelt)}; did you mean "{meant}"?')
        return None, f'{ignored}; did you mean "{meant}"?' if meant else ignored if warns else ""

    def read(given: Any, validate: Callable[[Json], Json], info: core_schema.ValidationInfo) -> Any:
        known, extra = mapping(given, ""), {}
        if not known.keys() <= keys.keys():
            known, warnings = {}, info.context
            assert isinstance(warnings, list)
            for spelt, item in given.items():
                name, warning = meaning(spelt)
                if name in known:
                    raise SceneError(f".{name}: given twice, the second time as {shown(spelt)}")
                if name:
                    known[name] = item
                else:
                    check_keepable(item, f".{text(spelt, '')}")
                    extra[spelt] = item
                    warnings.extend([(given, warning)] if warning else [])
        return build(known, extra, validate({name: item for name, item in known.items() if item is not None}))

    typed = {
        name: core_schema.typed_dict_field(key.schema, required=key.required) for name, key in keys.items()
    }
    return core_schema.with_info_wrap_validator_function(read, core_schema.typed_dict_schema(typed))


def read_document(key: Key, document: object, warnings: list[str], place: str = "") -> Any:
    """Raises SceneError, with the place and the cause of the first fault."""
    # Each warning comes with its object, since a validator is not told its place.
    found: list[tuple[Json, str]] = []
    try:
        result = SchemaValidator(key.schema).validate_python(document, context=found)
    except ValidationError as error:
        raise SceneError(_message(error.errors()[0], document, place)) from None
    places = dict(_places(document, place)) if found else {}
    warnings += [f"{places[id(given)]}: {warning}".lstrip(".: ") for given, warning in found]
    return result


def member(given: object, name: str) -> object:
    """What a JSON object has under `name`, however that is spelt."""
    pairs = given.items() if isinstance(given, dict) else ()
    return next((item for spelt, item in pairs if plain_key(spelt) == plain_key(name)), None)


def _message(error: ErrorDetails, given: Any, place: str) -> str:
    title, parent = "", given
    for step in error["loc"]:
        parent, given = given, given[step] if isinstance(step, int) else member(given, step)
        place += f"[{step}]" if isinstance(step, int) else f".{step}"
        if isinstance(step, int) and isinstance(name := member(given, "name"), str):
            title, place = f"{place.lstrip('.')} ({shown(name)}): ", ""
    if error["type"] == "missing":
        wanted = str(error["loc"][-1])
        near = [spelt for spelt in parent if plain_key(spelt) != wanted and closest(spelt, [wanted])]
        hint = f"; is {shown(near[0])} a misspelling of it?" if near else ""
        return f'{title}the key "{place.lstrip(".")}" is missing{hint}'
    if error["type"] in _EXPECTED:
        cause = f"expected {_EXPECTED[error['type']]}, found {shown(error['input'])}"
    else:
        cause = str(error["ctx"]["error"])
    # A reader's message may begin with the rest of the place, as "[1][0]: expected a number" does.
    return title + (place + (cause if cause.startswith((":", "[", ".")) else f": {cause}")).lstrip(".: ")


def _places(given: object, place: str) -> Iterator[tuple[int, str]]:
    """The place of every object in a document, by its id."""
    if isinstance(given, dict):
        yield id(given), place
        for name, item in given.items():
            yield from _places(item, f"{place}.{name}")
    elif isinstance(given, list) and given and isinstance(given[0], dict):
        for index, item in enumerate(given):
            yield from _places(item, f"{place}[{index}]")
