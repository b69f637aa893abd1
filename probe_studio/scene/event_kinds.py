"""The kinds of event that a run can have, worst first. A scene's checks name them, so they are kept here."""

from typing import NamedTuple


class EventKind(NamedTuple):
    name: str  # Files, flags and JSON use this.
    title: str
    meaning: str
    singular: str  # A walk's summary counts its findings with this and `plural`.
    plural: str
    is_flag_fault: bool = False  # The grounded flag is at fault, and the motion may be right.
    needs_passing: bool = False  # Only a walk past its place, in the same direction, shows that it is cured.
    needs_platform: bool = False  # The event cannot happen in a level that stands still.


EVENT_KINDS = {
    kind.name: kind
    for kind in (
        EventKind(
            "fell-out",
            "Falls out",
            "It fell below everything in the level, and has nothing left to land on",
            "place where you fall through",
            "places where you fall through",
        ),
        EventKind(
            "crushed",
            "Is crushed",
            "A platform closes on it, and leaves it no room",
            "place where you are crushed",
            "places where you are crushed",
            needs_platform=True,
        ),
        EventKind(
            "passes-through",
            "Passes through",
            "It gets to the other side of something that should have stopped it",
            "place where you pass through",
            "places where you pass through",
        ),
        EventKind(
            "lost-ground",
            "Loses the ground",
            "It went into the air without jumping, although there is still ground under it",
            "place where you lose the ground",
            "places where you lose the ground",
            is_flag_fault=True,
            needs_passing=True,
        ),
        EventKind(
            "blocked",
            "Is blocked",
            "It is stopped by a seam, or by a lip under a tenth of its height",
            "lip that stops you",
            "lips that stop you",
            needs_passing=True,
        ),
        EventKind(
            "stuck",
            "Gets stuck",
            "It hangs in one place: in the air, on a wall, or sunk into something solid",
            "place where you get stuck",
            "places where you get stuck",
        ),
        EventKind(
            "jump-refused",
            "Cannot jump",
            "It stands on the ground and jump is pressed, but it does not leave",
            "place where you cannot jump",
            "places where you cannot jump",
        ),
        EventKind(
            "flicker",
            "Flickers",
            "It switches between grounded and in the air several times in a few frames",
            "place where the ground flickers",
            "places where the ground flickers",
            is_flag_fault=True,
            needs_passing=True,
        ),
        EventKind(
            "false-air",
            "Misses the ground",
            "It counts as in the air, although its feet are on the ground",
            "place where the ground is missed",
            "places where the ground is missed",
            is_flag_fault=True,
        ),
        EventKind(
            "false-ground",
            "Stands on nothing",
            "It counts as grounded, although there is no ground under its feet",
            "place where you stand on nothing",
            "places where you stand on nothing",
            is_flag_fault=True,
        ),
        EventKind(
            "false-wall",
            "Meets a false wall",
            "It counts as on a wall, or stops dead, where there is no wall",
            "wall that is not there",
            "walls that are not there",
            needs_passing=True,
        ),
        EventKind(
            "overlap",
            "Overlaps a collider",
            "Part of the body is sunk into a floor, a wall or a ceiling",
            "place where you sink in",
            "places where you sink in",
        ),
        EventKind(
            "slides",
            "Slides",
            "It moves on ground that it can stand on, although no key is held",
            "place where you slide",
            "places where you slide",
        ),
        EventKind(
            "climbs",
            "Climbs too steeply",
            "It walks up a slope that is steeper than its slope limit allows",
            "slope that you should not climb",
            "slopes that you should not climb",
            needs_passing=True,
        ),
        EventKind(
            "snap",
            "Jolts up or down",
            "It jerks up or down, much further than in the frames before and after",
            "place where you jolt",
            "places where you jolt",
        ),
        EventKind(
            "lurch",
            "Lurches",
            "Its speed leaps, although no key, gravity or contact accounts for that",
            "place where you lurch",
            "places where you lurch",
        ),
    )
}
