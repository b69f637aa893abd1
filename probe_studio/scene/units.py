"""Showing and taking numbers in a game's own units. The scene itself is always in metres, y up."""

import math
from dataclasses import dataclass, field
from typing import Any

from probe_studio.common.errors import SceneError
from probe_studio.scene.vector import Pair, Vec2

MIN_PIXELS_PER_METRE = 1e-3
MAX_PIXELS_PER_METRE = 1e6
_LEAST_IN_MM, _MOST_IN_MM = 5e-6, 9.995e-3  # Metres. Beyond these, a length would round to 0 or to 10 mm.


@dataclass(frozen=True)
class Units:
    pixels_per_metre: float = 1.0
    y_down: bool = False
    extra: dict[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        if not MIN_PIXELS_PER_METRE <= self.pixels_per_metre <= MAX_PIXELS_PER_METRE:
            raise SceneError(
                f"pixels_per_metre is {self.pixels_per_metre:g}, but must be from "
                f"{MIN_PIXELS_PER_METRE:g} to {MAX_PIXELS_PER_METRE:,.0f}"
            )

    @property
    def symbol(self) -> str:
        return "m" if self.pixels_per_metre == 1 else "px"

    @property
    def y_scale(self) -> float:
        return -self.pixels_per_metre if self.y_down else self.pixels_per_metre

    def game_from_world(self, point: Pair) -> Vec2:
        return Vec2(point[0] * self.pixels_per_metre, point[1] * self.y_scale + 0.0)

    def world_from_game(self, point: Pair) -> Vec2:
        return Vec2(point[0] / self.pixels_per_metre, point[1] / self.y_scale + 0.0)

    def length(self, metres: float, decimals: int = 3) -> str:
        """A length with its unit, to `decimals` places of a metre, or in millimetres if it is tiny."""
        if self.pixels_per_metre == 1 and _LEAST_IN_MM <= abs(metres) < _MOST_IN_MM:
            return f"{trimmed(metres * 1000, max(2, decimals - 3))} mm"
        return f"{fixed(metres * self.pixels_per_metre, self._places(decimals))} {self.symbol}"

    def point(self, point: Pair, decimals: int = 3) -> str:
        x, y = self.game_from_world(point)
        return f"({fixed(x, self._places(decimals))}, {fixed(y, self._places(decimals))})"

    def _places(self, metre_decimals: int) -> int:
        return max(0, metre_decimals - math.floor(math.log10(self.pixels_per_metre)))


METRES = Units()


def oriented(direction: Pair, units: Units) -> Vec2:
    """A direction of the world as the game has it, or the other way round. Its length stays."""
    return Vec2(direction[0], -direction[1] if units.y_down else direction[1])


def direction_text(direction: Pair, units: Units) -> str:
    x, y = oriented(direction, units)
    return f"({fixed(x, 3)}, {fixed(y, 3)})"


def fixed(value: float, decimals: int) -> str:
    """Fixed-point text that never reads "-0.000"."""
    return f"{value:z.{decimals}f}"


def trimmed(value: float, decimals: int) -> str:
    """Like `fixed`, without trailing zeros."""
    text = fixed(value, decimals)
    return text.rstrip("0").rstrip(".") if "." in text else text
