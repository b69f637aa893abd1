"""The values that a probe or a controller can be tuned by, and their units."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from probe_studio.common.json_values import shown
from probe_studio.scene.ground_check import layers_text
from probe_studio.scene.units import METRES, Units

# A "number" is known to have no unit. Of an "undeclared" one nothing is known, so it is passed as typed.
Kind = Literal["length", "speed", "acceleration", "angle", "count", "number", "flag", "text", "undeclared"]

# These kinds are kept in metres and shown in the scene's unit of length, which each suffix here follows.
SCALED_KINDS: dict[Kind, str] = {"length": "", "speed": "/s", "acceleration": "/s²"}


class Parameter(NamedTuple):
    name: str
    default: float  # A flag's is a bool, and a count's an int.
    minimum: float = -1e9
    maximum: float = 1e9
    help: str = ""
    kind: Kind = "length"
    unit: str = ""  # What a plain number measures, such as "× radius".
    in_pixels: bool = False  # The default and the range are in the scene's pixels, until `in_metres`.
    is_inherited: bool = False  # A user's file does not declare it, so the scene's character gives its value.
    for_platforms: bool = False  # The setting does nothing in a still level, and is not offered there.
    is_mask: bool = False  # Each of its bits stands for a collision layer.

    def in_metres(self, units: Units) -> "Parameter":
        if not self.in_pixels:
            return self
        default, least, most = (each / units.pixels_per_metre for each in self[1:4])
        return self._replace(default=default, minimum=least, maximum=most, in_pixels=False)

    def scale(self, units: Units) -> float:
        """What turns the kept value into the one that is shown."""
        return units.pixels_per_metre if self.kind in SCALED_KINDS else 1.0

    def symbol(self, units: Units) -> str:
        if self.kind in SCALED_KINDS:
            return units.symbol + SCALED_KINDS[self.kind]
        return "°" if self.kind == "angle" else self.unit

    def text(self, value: float, units: Units = METRES) -> str:
        """A value as a flag on the command line would give it, where metres go without saying."""
        if isinstance(value, bool) or (self.kind == "count" and isinstance(value, int)):
            return str(value).lower()
        if self.kind == "text":
            given: Any = value
            return (given or "none") if isinstance(given, str) else layers_text(given)
        scale = self.scale(units)
        return f"{value:g}" if scale == 1 else f"{value * scale:g} {self.symbol(units)}"

    def problem_with(self, value: float, units: Units = METRES) -> str | None:
        if self.kind == "text":
            return None
        if self.kind == "flag":
            needed = "" if value in (True, False) else "true or false"
        elif isinstance(value, bool):
            needed = "a number"
        elif not self.minimum <= value <= self.maximum:
            needed = f"from {self.text(self.minimum, units)} to {self.text(self.maximum, units)}"
        else:
            needed = "a whole number" if self.kind == "count" and value % 1 else ""
        return f"{self.name} is {self.text(value, units)}, but must be {needed}" if needed else None

    def usable(self, value: float) -> float:
        """The value in its kind's own type or, if it will not do, the default."""
        if self.problem_with(value):
            return self.default
        return bool(value) if self.kind == "flag" else int(value) if self.kind == "count" else value


def usable_settings(parameters: Sequence[Parameter], chosen: Mapping[str, float]) -> dict[str, float]:
    """A value for each parameter: the chosen one if it is in range, and otherwise the default."""
    return {
        each.name: each.usable(chosen[each.name]) if each.name in chosen else each.default
        for each in parameters
    }


def problems_with(
    owner: str, parameters: Sequence[Parameter], settings: Mapping[str, float], units: Units = METRES
) -> list[str]:
    known = {parameter.name: parameter for parameter in parameters}
    problems = (
        known[name].problem_with(value, units)
        if name in known
        else no_such_parameter(owner, parameters, name)
        for name, value in settings.items()
    )
    return list(filter(None, problems))


def no_such_parameter(owner: str, parameters: Sequence[Parameter], name: str) -> str:
    return f"{owner} has no parameter {shown(name)}; it has {', '.join(each.name for each in parameters)}"


def settings_text(parameters: Sequence[Parameter], settings: Mapping[str, float], units: Units) -> str:
    return ", ".join(f"{each.name} {each.text(settings[each.name], units)}" for each in parameters)
