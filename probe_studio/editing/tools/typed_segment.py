"""A length and an angle, typed while drawing."""

import re
from dataclasses import dataclass, field

from probe_studio.editing.transforms import step_from
from probe_studio.scene.units import Units, fixed
from probe_studio.scene.vector import Vec2, heading

NUMBER_KEYS = "0123456789.,-e"
_NUMBER_START = re.compile(r"-?\d{0,15}\.?\d*((?<=\d)e-?\d{0,2})?")


@dataclass
class TypedSegment:
    """Digits go to the length, and after Tab to the angle. What is not typed follows the pointer."""

    texts: list[str] = field(default_factory=lambda: ["", ""])
    column: int = 0

    def __bool__(self) -> bool:
        return any(self.texts) or self.column == 1

    def take(self, key: str) -> bool:
        if key in ("Tab", "<", " "):
            self.column = 1 - self.column
        elif key == "Backspace" and self:
            self.column = self.column if self.texts[self.column] else int(bool(self.texts[1]))
            self.texts[self.column] = self.texts[self.column][:-1]
        elif len(key) == 1 and key in NUMBER_KEYS:
            longer = self.texts[self.column] + key.replace(",", ".")
            if _NUMBER_START.fullmatch(longer):
                self.texts[self.column] = longer
        else:
            return False
        return True

    def end(self, start: Vec2, pointed_at: Vec2, units: Units) -> Vec2:
        length, angle = (float(text.rstrip("e-")) if text.strip("-.") else None for text in self.texts)
        if length is None and angle is None:
            return pointed_at
        pointed = pointed_at - start
        direction = heading(pointed.angle if angle is None else angle)
        return step_from(
            start, direction * (pointed.length if length is None else length / units.pixels_per_metre)
        )

    def readout(self, offset: Vec2, units: Units) -> str:
        length = f"{self.texts[0]} {units.symbol}" if self.texts[0] else units.length(offset.length)
        parts = [length, f"{self.texts[1] or fixed(offset.angle, 1)}°"]
        if self:
            parts[self.column] = f"[ {parts[self.column]} ]"
        return "  ·  ".join(parts)
