"""Points out of parsed JSON."""

from itertools import chain

import numpy as np
from pydantic_core import SchemaValidator, ValidationError, core_schema

from probe_studio.common.errors import SceneError
from probe_studio.common.json_values import items, number, plain_key, shown
from probe_studio.scene.model import Floats
from probe_studio.scene.vector import Vec2

_FINITE = core_schema.float_schema(gt=-1e308, lt=1e308, allow_inf_nan=False, strict=True)
_PAIR = core_schema.list_schema(_FINITE, min_length=2, max_length=2)
_PLAIN_PAIRS = SchemaValidator(core_schema.list_schema(_PAIR, fail_fast=True))


def point(value: object, place: str) -> Vec2:
    if isinstance(value, dict):
        by_axis = {plain_key(key): item for key, item in value.items()}
        if len(value) == 2 and by_axis.keys() == {"x", "y"}:
            return Vec2(number(by_axis["x"], f"{place}.x"), number(by_axis["y"], f"{place}.y"))
        raise SceneError(
            f"{place}: a point has just the keys x and y, but this has {shown(', '.join(value))}"
        )
    if isinstance(value, list) and len(value) == 2:
        return Vec2(number(value[0], f"{place}[0]"), number(value[1], f"{place}[1]"))
    raise SceneError(f"{place}: expected a point [x, y], found {shown(value)}")


def points(value: object, place: str) -> Floats:
    try:
        pairs = _PLAIN_PAIRS.validate_python(value)
    except ValidationError:  # Going point by point forgives more, and names the one that is wrong.
        pairs = [point(item, f"{place}[{index}]") for index, item in enumerate(items(value, place))]
    return np.fromiter(chain.from_iterable(pairs), np.float64).reshape(-1, 2)
