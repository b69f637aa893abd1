"""What names and properties suggest, where a format does not say what is solid or who the player is."""

import re
from collections.abc import Mapping
from enum import Flag, auto
from functools import lru_cache

from probe_studio.importers.level import Level


class Mark(Flag):
    NONE = 0
    COLLISION = auto()  # The name says that the object is a collider.
    GROUND = auto()  # The name suggests ground, but may be only its picture.
    BACKDROP = auto()  # The object is not the player's ground, whatever else its name says.
    PASSABLE = auto()  # A ladder, water, a hazard and the like.
    SCENERY = auto()  # A layer of this name is no ground. Both of the above count.
    TRIGGER = auto()
    ONE_WAY = auto()
    SLOPE = auto()
    MOVING = auto()
    STATIC = auto()  # A property makes it a static body.
    PLAYER = auto()
    START = auto()  # Of the player or of anything else.
    SOLID = auto()  # By a property, which is surer than a name.
    NOT_SOLID = auto()


PASSABLE_OFFER = "ladders, water and hazards"
WHY_PASSABLE = "it is marked as a ladder, water, a hazard or the like"

_COLLISION = r"colli[sd]\w*|solids?|physics|obstacles?|blocked|blocking|impassable"
_CLIMBED_OR_HARMFUL = r"ladders?|climbable|ropes?|vines?|water|lava|acid|spikes?|hazards?|kill|death"
_ANYWHERE = {
    Mark.COLLISION: _COLLISION,
    Mark.GROUND: (
        r"grounds?|platforms?|walls?|floors?|terrain|slopes?|ramps?|blocks?|bricks?|bridges?|one ?ways?"
    ),
    Mark.BACKDROP: (
        rf"(no|non|not) ?({_COLLISION})|back ?grounds?|backdrops?|bg|parallax|deco\w*|enemy|enemies|cameras?"
    ),
    Mark.PASSABLE: (
        rf"{_CLIMBED_OR_HARMFUL}|damage|triggers?|sensors?|zones?|spawn\w*|checkpoints?|exits?|coins?"
        r"|pickups?|collect[ai]bles?|air|empty|sky|lights?|shadows?|biomes?"
    ),
    Mark.SCENERY: r"back|clouds?|details?|items?|guides?|notes?",
    Mark.TRIGGER: r"triggers?|sensors?",
    Mark.ONE_WAY: r"one ?ways?|(jump|pass|drop) ?(through|thru)|semi ?solids?",
    Mark.SLOPE: r"slopes?|ramps?|stairs?",
    Mark.MOVING: r"moving|dynamic|kinematic",
}
_PATTERNS = {mark: re.compile(rf"\b({words})\b") for mark, words in _ANYWHERE.items()} | {
    Mark.PLAYER: re.compile(r"^(main |spawn |start )?(player|hero)( ?(spawn|start))?( ?point| ?pos\w*)?$"),
    Mark.START: re.compile(r"^(spawn|start)( ?point| ?pos\w*)?$"),
}
_SOLID_PROPERTY = re.compile(rf"(is |has )?({_COLLISION})")
_PASSABLE_PROPERTY = re.compile(rf"(is )?({_CLIMBED_OR_HARMFUL})")
_KINDS_OF_BODY = ("type", "body", "body type", "bodytype", "collision", "collision type")
_STATIC = re.compile(r"(is |b )?static( body)?")
_LONGEST_READ = 200  # Characters of a name.


@lru_cache(maxsize=1024)
def words_of(name: str) -> str:
    """`mainPlayer_2` is "main player"."""
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name[:_LONGEST_READ])).lower()


def marks_of_names(*names: str) -> Mark:
    marks = Mark.NONE
    for name in names:
        marks |= _suggested_by(words_of(name))
    return marks


def is_spawn_name(name: str) -> bool:
    return bool(marks_of_names(name) & (Mark.PLAYER | Mark.START))


def marks_of_properties(properties: Mapping[str, object]) -> Mark:
    marks = Mark.NONE
    for name, given in properties.items():
        words, value = words_of(name), "" if isinstance(given, list | dict) else str(given)
        is_true = value.lower() in ("true", "1")
        if _SOLID_PROPERTY.fullmatch(words) and value.lower() in ("true", "1", "false", "0"):
            marks |= Mark.SOLID if is_true else Mark.NOT_SOLID
        elif is_true and _PASSABLE_PROPERTY.fullmatch(words):
            marks |= Mark.PASSABLE
        elif is_true:  # A wall that casts a shadow is no shadow.
            marks |= _suggested_by(words) & ~(Mark.SCENERY | Mark.BACKDROP | Mark.PASSABLE)
        elif words in _KINDS_OF_BODY:
            marks |= marks_of_names(value)
    return marks


def is_left_out_as_passable(marks: Mark, level: Level) -> bool:
    """The user is offered all such things as one more layer."""
    if Mark.PASSABLE not in marks or Mark.SOLID in marks:
        return False
    return not level.takes(PASSABLE_OFFER, by_default=False, remark="those in the layers that are taken")


@lru_cache(maxsize=1024)
def _suggested_by(words: str) -> Mark:
    marks = Mark.STATIC if _STATIC.fullmatch(words) else Mark.NONE
    for mark, pattern in _PATTERNS.items():
        if pattern.search(words):
            marks |= mark
    # A lava wall and a rope bridge are ground, but a wall trigger is not.
    is_ground = marks & (Mark.GROUND | Mark.ONE_WAY) or "solid" in words.split()
    if is_ground and Mark.TRIGGER not in marks:
        marks &= ~Mark.PASSABLE
    return marks | Mark.SCENERY if marks & (Mark.BACKDROP | Mark.PASSABLE) else marks
