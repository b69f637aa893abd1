"""Settings as the command line gives them: `0.2`, `6px` or `true`."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import cast

from probe_studio.common.errors import UserError
from probe_studio.common.json_values import flag, number, shown
from probe_studio.scene.units import Units
from probe_studio.tracing.parameters import SCALED_KINDS, Kind, Parameter, no_such_parameter


def typed_settings(
    owner: str, parameters: Sequence[Parameter], texts: Mapping[str, str], units: Units
) -> dict[str, float]:
    """The values in metres, each checked against its parameter. Raises UserError."""
    known, settings = {each.name: each for each in parameters}, {}
    for name, text in texts.items():
        if name not in known:
            raise UserError(no_such_parameter(owner, parameters, name))
        settings[name] = typed_value(text, known[name].kind, units, f"{owner}: {name}")
        if problem := known[name].problem_with(settings[name], units):
            raise UserError(problem)
    return settings


def typed_value(text: str, kind: Kind, units: Units, place: str) -> float:
    if kind == "text":
        return cast(float, text.strip())
    if kind == "flag":
        return flag(text, place)
    if (digits := _without_px(text)) == text:
        return number(text, place)
    if kind not in SCALED_KINDS:
        raise UserError(
            f"{place} is not declared as a length, a speed or an acceleration, so it cannot be {shown(text)}"
        )
    return number(digits, place) / in_pixels(units, place).pixels_per_metre


def check_spelling(text: str, place: str) -> None:
    """Refuses what could be no kind's value, before the scene and the parameters are known."""
    with suppress(UserError):
        flag(text, place)
        return
    number(_without_px(text), place)


def in_pixels(units: Units, place: str) -> Units:
    """Taking a pixel for a metre would be wrong by far, and in silence."""
    if units.symbol != "px":
        raise UserError(f"{place} is in px, but the scene has no pixels_per_metre; give it in metres")
    return units


def _without_px(text: str) -> str:
    return text.rstrip()[:-2] if text.rstrip().lower().endswith("px") else text
