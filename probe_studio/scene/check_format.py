"""Checks, as a scene file holds them."""

from collections.abc import Callable
from typing import Any

from probe_studio.common import json_values as values
from probe_studio.common.errors import SceneError
from probe_studio.common.json_values import Keys, Record, shown
from probe_studio.scene import points_format
from probe_studio.scene.model import Check
from probe_studio.scene.player import PLAYER_STATES, RUN_EVENTS, Held
from probe_studio.scene.player_format import inputs_object, read_inputs
from probe_studio.scene.vector import Vec2

STATES = ("ground", "ledge", "wedged", "steep", "air")


def _one_of(names: tuple[str, ...], what: str, value: object, place: str) -> str:
    name = values.text(value, place).strip().lower()
    if name not in names:
        raise SceneError(f"{place}: {shown(value)} is not {what}; there are {', '.join(names)}")
    return name


def _events(value: object, place: str) -> tuple[str, ...]:
    listed = [value] if isinstance(value, str) else values.items(value, place)
    return tuple(_one_of(RUN_EVENTS, "an event", each, place) for each in listed)


def _normals(value: object, place: str) -> tuple[Vec2, ...]:
    """One normal, or a list of those that will do."""
    several = isinstance(value, list) and value and isinstance(value[0], list | dict)
    normals = tuple(
        points_format.point(each, place) for each in (values.items(value, place) if several else [value])
    )
    if not all(normal.length for normal in normals):
        raise SceneError(f"{place}: a normal cannot be (0, 0)")
    return normals


EXPECTATIONS: dict[str, Callable[[Any, str], Any]] = {
    "grounded": values.flag,
    "state": lambda value, place: _one_of(STATES, "a state", value, place),
    "collider": values.text,
    "distance": values.number,
    "point": points_format.point,
    "normal": _normals,
    "tilt": values.number,
}
RUN_EXPECTATIONS: dict[str, Callable[[Any, str], Any]] = {
    "end": points_format.point,
    "end_state": lambda value, place: _one_of(PLAYER_STATES, "a state", value, place),
    "never": _events,
}
ALL_EXPECTATIONS = EXPECTATIONS | RUN_EXPECTATIONS
_CHECK, _EXPECT = (
    Keys("name", "at", "probe", "reach", "tolerance", "expect", "inputs"),
    Keys(*ALL_EXPECTATIONS),
)


def read_checks(value: object, place: str, warnings: list[str]) -> tuple[Check, ...]:
    listed = enumerate(values.items(value, place))
    return tuple(
        _check(Record(item, f"{place}[{index}]", _CHECK, warnings), warnings) for index, item in listed
    )


def check_object(check: Check) -> dict[str, Any]:
    only_normal = check.expect.get("normal") and len(check.expect["normal"]) == 1
    written = {
        "name": check.name or None,
        "at": check.at,
        "probe": check.probe or None,
        "reach": check.reach,
        "tolerance": None if check.tolerance == Check.tolerance else check.tolerance,
    }
    expect = check.expect | ({"normal": check.expect["normal"][0]} if only_normal else {})
    return (
        {key: value for key, value in written.items() if value is not None}
        | check.extra
        | {"expect": expect}
        | ({"inputs": inputs_object(check.inputs)} if check.inputs else {})
    )


def _check(record: Record, warnings: list[str]) -> Check:
    expect = Record(
        record.get("expect", values.mapping, dict[str, Any]()), record.place_of("expect"), _EXPECT, warnings
    )
    fields = (
        record.require("at", points_format.point),
        {name: expect.get(name, ALL_EXPECTATIONS[name], None) for name in expect.given()} | expect.extra,
        record.get("name", values.text, ""),
        record.get("probe", values.text, "").strip().lower(),
        record.get("reach", values.number, None),
        record.get("tolerance", values.number, Check.tolerance),
    )
    inputs = record.get("inputs", read_inputs, tuple[Held, ...]())
    try:
        return Check(*fields, record.extra, inputs)
    except SceneError as error:
        raise SceneError(f"{record.place}: {error}") from None
