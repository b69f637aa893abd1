"""The numbers that a probe can be tuned by."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from probe_studio.common.json_values import shown


class Parameter(NamedTuple):
    name: str
    default: float
    minimum: float
    maximum: float
    help: str
    is_length: bool = True
    unit: str = ""  # It is shown after the name of a parameter that is not a length.

    def problem_with(self, value: float) -> str | None:
        if self.minimum <= value <= self.maximum:
            return None
        return f"{self.name} is {value:g}, but must be from {self.minimum:g} to {self.maximum:g}"


def parameters_of(
    function: Callable[..., object], known: Mapping[str, tuple[float, float, str]]
) -> list[Parameter]:
    """Each argument with a number for its default is a parameter. `known` gives lengths a range and help."""
    return [
        Parameter(each.name, float(each.default), *known.get(each.name, (-1e9, 1e9, "")), each.name in known)
        for each in list(inspect.signature(function).parameters.values())[2:]
        if type(each.default) in (int, float) and math.isfinite(each.default)
    ]


def usable_settings(parameters: Sequence[Parameter], chosen: Mapping[str, float]) -> dict[str, float]:
    """A value for each parameter: the chosen one if it is in range, and otherwise the default."""
    values = ((each, chosen.get(each.name, each.default)) for each in parameters)
    return {each.name: each.default if each.problem_with(value) else value for each, value in values}


def problems_with(owner: str, parameters: Sequence[Parameter], settings: Mapping[str, float]) -> list[str]:
    known = {parameter.name: parameter for parameter in parameters}
    unknown = f"{owner} has no parameter {{}}; it has {', '.join(known)}"
    problems = (
        known[name].problem_with(value) if name in known else unknown.replace("{}", shown(name))
        for name, value in settings.items()
    )
    return list(filter(None, problems))
