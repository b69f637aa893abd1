"""Points out of parsed JSON."""

from itertools import chain

import numpy as np

from probe_studio.common.errors import SceneError
from probe_studio.common.json_values import items, number, plain_key, shown
from probe_studio.scene.model import Floats
from probe_studio.scene.vector import Vec2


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
    listed = items(value, place)
    if (flat := flat_pairs(listed)) and max(flat) < 1e308 and min(flat) > -1e308:
        return np.array(flat, np.float64).reshape(-1, 2)
    return np.array([point(item, f"{place}[{index}]") for index, item in enumerate(listed)], np.float64)


def flat_pairs(value: object) -> list[float]:
    """The numbers of a list of clean pairs, found without a Python loop. Anything else gives none."""
    if not isinstance(value, list) or set(map(type, value)) != {list} or set(map(len, value)) != {2}:
        return []
    flat = list(chain.from_iterable(value))
    return flat if set(map(type, flat)) <= {int, float} else []
