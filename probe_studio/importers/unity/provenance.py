"""Which number in the game's files gives each setting of a ground check, and by what factor."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

from probe_studio.importers.scripts import values
from probe_studio.importers.scripts.values import Value, Vector, vector
from probe_studio.scene.ground_check import LENGTHS, Source

_NUDGE = 1 / 1024
_PREFERRED = ("field", "engine", "constant", "local", "literal")  # What is easiest to change comes first.

Settings = dict[str, Value]  # Those of a GroundCheck, with `layers` still as bits.
Nudge = tuple[values.Source, float]


def nudged(value: Value, nudge: Nudge | None) -> Value:
    """The value with an amount added, if it is the very number that the source has."""
    if nudge is None or nudge[0] not in value.sources:
        return value
    if isinstance(value.data, Vector):
        return vector(nudged(value.data.x, nudge), nudged(value.data.y, nudge))
    is_it = len(value.sources) == 1 and value.data == nudge[0].value
    return replace(value, data=value.data + nudge[1]) if is_it else value


def sources_of(settings: Settings, again: Callable[[Nudge], Settings]) -> Iterator[Source]:
    """`again` gives the settings with a number nudged. It must move one setting alone, in proportion."""
    lengths = {name: each for name, each in settings.items() if name in LENGTHS and each.number is not None}
    for name, value in lengths.items():
        for source in sorted(value.sources, key=lambda each: _PREFERRED.index(each.kind)):
            if (
                type(source.value) not in (int, float)
                or not (source.name or source.value)
                or sum(source in each.sources for each in lengths.values()) > 1
            ):
                continue
            once, twice = (again((source, times * _NUDGE)).get(name, Value()).number for times in (1, 2))
            if once is None or twice is None or not math.isfinite(once):
                continue
            # A size may be given as negative.
            sign = -1 if name in ("width", "height") and value.data < 0 else 1
            factor = round(sign * (once - value.data) / _NUDGE, 6)
            if factor and math.isclose(twice - once, once - value.data, rel_tol=1e-4):
                base = round(sign * value.data - factor * source.value, 6) + 0.0
                yield Source(name, source.name, source.saved_in, *source.at, factor, base)
                break
    for source in settings["layers"].sources[:1] if len(settings["layers"].sources) == 1 else ():
        if source.kind == "field" and source.value == settings["layers"].data:
            yield Source("layers", source.name, source.saved_in, *source.at)
