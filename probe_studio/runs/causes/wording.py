"""A cause in words, in the scene's units."""

import re
from string import Formatter
from typing import Any

from probe_studio.runs.causes.reasons import REASONS, Reason
from probe_studio.scene.units import Units, fixed, trimmed
from probe_studio.tracing.steps import Fact

_ONE_DECIMAL = 0.1  # Pixels. A drop that passes the snap by more needs no more decimals to show that.
_TOWARDS = {(0, -1): "downward", (0, 1): "upward", (-1, 0): "to the left", (1, 0): "to the right"}


def sentence_of(fact: Fact | Reason, units: Units) -> str:
    if isinstance(fact, Fact):
        from probe_studio.tracing.wording import facts_text  # The window starts sooner without the facts.

        return f"{facts_text([fact], units)}."
    for sentence in REASONS[fact.code][1:]:
        if all(fact.values[name] is not None for name in re.findall(r"\{(\w+)", sentence)):
            return _Formatter(units).format(sentence, **fact.values)
    raise TypeError(f"{fact.code} has no sentence for these values")


def length_text(units: Units, metres: float) -> str:
    if units.pixels_per_metre == 1:
        return units.length(metres)
    pixels = metres * units.pixels_per_metre
    return f"{trimmed(pixels, 3 if abs(pixels) < 0.1 else 2)} px"


class _Formatter(Formatter):
    def __init__(self, units: Units) -> None:
        self.units = units

    def format_field(self, value: Any, format_spec: str) -> str:
        units, scale = self.units, self.units.pixels_per_metre
        match format_spec:
            case "length":
                return length_text(units, value)
            case "speed":
                return f"{trimmed(abs(value) * scale, 1)} {units.symbol}/s"
            case "angle":
                return f"{trimmed(value, 1)}°"
            case "code":
                return str(value).lower() if isinstance(value, bool) else trimmed(value, 3)
            case "verdict":
                return "ground" if value else "no ground"
            case "cast":
                kind = "circle" if value.shape.kind == "sphere" else value.shape.kind
                noun = "ray" if value.is_ray else f"overlap {kind}" if value.is_overlap else f"{kind} cast"
                return f"{noun} `{value.label}`" if value.label else noun
            case "towards":
                return _TOWARDS[value]
            case "side":
                return "ahead of" if value.x else "below" if value.y < 0 else "above"
            case "inside":
                return "cannot see it" if value else "hits it at once"
            case "when":
                return "before" if value else "after"
            case "names":
                return " and ".join(filter(None, (", ".join(value[:-1]), value[-1])))
            case "where" if value.before is value.beyond:
                return f"in {value.beyond.quoted}"
            case "where":
                return f"where {value.beyond.quoted} meets {value.before.quoted}"
            case "descent":
                coarse = scale != 1 and (value.drop - value.beyond) * scale > _ONE_DECIMAL
                drop = f"{fixed(value.drop * scale, 1)} px" if coarse else length_text(units, value.drop)
                return self.format(
                    "At {0.speed:speed} this {0.tilt:angle} slope drops {1} a frame", value, drop
                )
        return format(value, format_spec)
