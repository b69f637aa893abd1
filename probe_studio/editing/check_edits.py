"""A check's expectations as text in the scene's units, to show in fields and take back from them."""

from dataclasses import replace
from typing import Any

from probe_studio.common.errors import UserError
from probe_studio.editing.typed_numbers import number_text, typed_number, typed_numbers
from probe_studio.scene.keys import read_document
from probe_studio.scene.model import Check, Scene
from probe_studio.scene.schema import EXPECT
from probe_studio.scene.units import Units, oriented
from probe_studio.scene.vector import Vec2

_NOTHING = "none"  # This text expects that nothing is found. An empty field expects anything.


def with_check(scene: Scene, index: int, check: Check | None) -> Scene:
    """Replace a check or, with None, remove it."""
    return replace(
        scene, checks=(*scene.checks[:index], *([check] if check else []), *scene.checks[index + 1 :])
    )


def expectation_text(check: Check, name: str, units: Units) -> str:
    value = check.expect.get(name, "")
    if value is None or isinstance(value, str):
        return _NOTHING if value is None else value
    if isinstance(value, bool):
        return "yes" if value else "no"
    if name == "never":
        return ", ".join(value)
    if name == "normal":
        return " or ".join(_pair_text(oriented(normal, units)) for normal in value)
    if name == "stands_at":
        return " and ".join(_pair_text(units.game_from_world(each)) for each in value)
    if name in ("point", "end"):
        return _pair_text(units.game_from_world(value))
    return number_text(value * (units.pixels_per_metre if name != "tilt" else 1), exact=False)


def with_expectation(check: Check, name: str, text: str, units: Units) -> Check:
    """Raises UserError if the text is not such a value."""
    if not text.strip():
        return replace(check, expect={key: value for key, value in check.expect.items() if key != name})
    value: Any = text
    if text.strip().lower() == _NOTHING and name in ("collider", "distance", "point", "normal", "tilt"):
        return replace(check, expect=check.expect | {name: None})
    if name == "never":
        value = text.replace(",", " ").split()
    elif name == "normal":
        value = [list(oriented(_typed_pair(each), units)) for each in text.split("or")]
    elif name == "stands_at":
        value = [list(units.world_from_game(_typed_pair(each))) for each in text.split("and")]
    elif name in ("point", "end"):
        value = list(units.world_from_game(_typed_pair(text)))
    elif name in ("distance", "reaches_x", "tilt"):
        value = typed_number(text) / (units.pixels_per_metre if name != "tilt" else 1)
    if name == "distance":  # The user's own distance says where the level is, in place of the pinned one.
        check = replace(check, clearance=None)
    return replace(check, expect=check.expect | read_document(EXPECT, {name: value}, []))


def _typed_pair(text: str) -> Vec2:
    numbers = typed_numbers(text)
    if len(numbers) != 2:
        raise UserError("expected two numbers, x and y")
    return Vec2(*numbers)


def _pair_text(pair: Vec2) -> str:
    return ", ".join(number_text(each, exact=False) for each in pair)
