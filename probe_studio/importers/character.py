"""The player's character, as a level or its project describes it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from probe_studio.scene.ground_check import GroundCheck
from probe_studio.scene.vector import ORIGIN, Pair, Vec2


class Fact(NamedTuple):
    value: Any  # In the level's own units, seconds and degrees.
    source: str  # Where it was read, such as "SPEED in player.gd". Empty for the engine's default.


@dataclass
class Character:
    """An importer fills in what it finds. What it leaves out keeps our default."""

    name: str = ""
    shape: Fact | None = None  # "box" or "capsule". A circle is a capsule that is as tall as it is wide.
    size: Fact | None = None  # The whole width and height.
    offset: Fact | None = None  # From the player's origin to the centre of its shape, on the level's axes.
    controller: Fact | None = None
    settings: dict[str, Fact] = field(default_factory=dict)  # The controller's, by name.
    casts: Fact | None = None
    # Its lengths are in the level's own units, from the soles, with y up. Without one, a stand-in is audited.
    ground_check: GroundCheck | None = None
    scale: Vec2 | None = None  # Of the player's own axes in Unity. One that is mirrored is negative.
    is_checked_by_child: bool = False  # The script with the ground check is on an object under the player.
    # What the files leave in doubt: settings by name, and the other names of `audit/assumptions.py`.
    assumed: set[str] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)  # An audit repeats these sentences of the report.


class ReportedFact(NamedTuple):
    """One thing about the character, as the scene got it."""

    name: str
    value: Any  # In metres, seconds and degrees.
    text: str  # The same in the level's units.
    source: str  # Empty for a default.


def box_character(name: str, size: Pair, source: str, offset: Pair = ORIGIN) -> Character:
    """For a format that knows only the player's size. Its origin is the importer's guess."""
    return Character(name, Fact("box", ""), Fact(size, source), Fact(offset, ""))
