"""What the driver saw within one frame, in pixels with y down. resources/godot/detail.gd reports it."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from probe_studio.common.files import one_line, text_if_any
from probe_studio.engines.godot.engine import Json
from probe_studio.engines.godot.gdscript import Inputs, inputs_of, lines_giving
from probe_studio.engines.godot.level import name_of, rounded
from probe_studio.engines.godot.project_copy import ProjectCopy
from probe_studio.scene.body import Capsule
from probe_studio.scene.units import Units
from probe_studio.scene.vector import ORIGIN, Vec2

SAME_SIZE = 0.02  # Pixels.
_LONGEST_QUOTE = 120


class CodeLine(NamedTuple):
    """A line of one of the game's scripts."""

    file: str  # Its path in the project.
    line: int
    code: str
    inputs: Inputs

    @property
    def where(self) -> str:
        return f"{self.file} line {self.line}"

    @property
    def quoted(self) -> str:
        return f"{self.where} (`{self.code}`)" if self.code else self.where

    def may_follow(self, other: "CodeLine") -> bool:
        """May this line depend on the other? What passes between two files is not followed."""
        return other.file != self.file or other.line in self.inputs.lines


class Pose(NamedTuple):
    soles: Vec2
    size: Vec2


class Slide(NamedTuple):
    """A call of move_and_slide. With no place, the call was not seen, and is inferred from the motion."""

    place: CodeLine | None
    before: Pose
    after: Pose
    velocity: Vec2
    was_on_floor: bool
    floor_normal: Vec2
    settings: Mapping[str, float]
    on_floor: bool
    in_physics: bool = True


class Change(NamedTuple):
    """The body was moved, or its shape changed, by something other than move_and_slide."""

    is_of_shape: bool
    places: tuple[CodeLine, ...]  # A built-in script, an animation and the physics have none.
    before: Pose
    after: Pose

    @property
    def is_by_script(self) -> bool:
        """Otherwise it may be a move of the engine's own."""
        return self.is_of_shape or bool(self.places)


class Write(NamedTuple):
    name: str  # "velocity.x", "velocity.y", or a setting of the body.
    value: float
    place: CodeLine | None


class Query(NamedTuple):
    """A cast node as the script found it, or a cast that the script made by a call."""

    name: str  # The node's path from the player, or the method.
    places: tuple[CodeLine, ...]  # Where it was read or made.
    shape: str  # "ray", "body", or Godot's class.
    size: Vec2
    origin: Vec2
    reach: Vec2
    point: Vec2 | None = None
    normal: Vec2 = ORIGIN
    distance: float | None = None  # A ray's is that of its point.
    mask: int = 0
    missed_layers: int = 0  # Those of ground in its way, if its mask has none of them.
    is_node: bool = False
    is_off: bool = False
    is_turned: bool = False
    moves: bool = False  # It is a move_and_collide that is no test.

    @property
    def identity(self) -> object:
        return self.name if self.is_node else self.places


Action = Slide | Change | Write


class Detail(NamedTuple):
    actions: tuple[Action, ...]
    casts: tuple[Query, ...]
    variables: Mapping[str, float]  # The scripts' own, as the frame began.
    contacts: tuple[tuple[Vec2, Vec2], ...]  # A rigid body's points and normals.
    builders: Mapping[str, CodeLine]  # By name, the ground that a script has built since the frame before.
    is_rigid: bool
    end: Pose  # This and the next two are from after the frame.
    velocity: Vec2
    grounded: bool

    @property
    def slides(self) -> list[Slide]:
        return [each for each in self.actions if isinstance(each, Slide)]


def resized(capsule: Capsule, pixels: Vec2, units: Units) -> Capsule:
    """A script may have changed the player's shape. If it has not, the result is this very capsule."""
    size = Vec2(*map(rounded, pixels)) * (1 / units.pixels_per_metre)
    if (size - (capsule.width, capsule.height)).length * units.pixels_per_metre <= SAME_SIZE:
        return capsule
    return capsule.reshaped(capsule.shape if size.x <= size.y else "box", *size)


def detail_from(reported: Json, copy: ProjectCopy, end: Pose, velocity: Vec2, grounded: bool) -> Detail:
    actions: list[Action] = []
    for each in reported["actions"]:
        action, last = _action(each, copy), actions[-1] if actions else None
        if (
            isinstance(action, Change)
            and isinstance(last, Change)
            and action.is_of_shape
            and last.is_of_shape
        ):
            actions[-1] = last._replace(places=last.places + action.places, after=action.after)
        else:
            actions.append(action)
    casts = tuple(_query(each, copy) for each in reported["casts"])
    if reported["motion"] and not any(each.moves for each in casts):
        actions = _with_inferred_slide(actions, reported["motion"], _pose(reported["start"]))
    contacts = tuple((Vec2(*point), Vec2(*normal)) for point, normal in reported["contacts"])
    variables, is_rigid = reported["variables"], reported["is_rigid"]
    builders = {name_of(path): _builder(calls, copy) for path, calls in reported["builders"].items() if calls}
    return Detail(tuple(actions), casts, variables, contacts, builders, is_rigid, end, velocity, grounded)


def places_giving(expression: str, files: Iterable[str], copy: ProjectCopy) -> tuple[CodeLine, ...]:
    """The lines of those files that give a value to any name in the expression."""
    return tuple(
        _place(copy, f"res://{file}", line)
        for file in files
        for line in lines_giving(text_if_any(copy.original(file)), expression)
    )


def _builder(calls: list[tuple[str, int]], copy: ProjectCopy) -> CodeLine:
    """A function that adds one block is given its numbers by its caller."""
    adds, *callers = (_place(copy, *each) for each in calls)
    return next((each for each in callers if each.file == adds.file and not each.code.endswith("()")), adds)


def _with_inferred_slide(actions: list[Action], motion: Json, start: Pose) -> list[Action]:
    """A built-in or a C# script reports no calls, so the body's last motion says what was asked of it."""
    changes = [each for each in actions if isinstance(each, Change)]
    move = next((each for each in changes if not each.is_by_script), None)
    if move is None and not any(motion["velocity"]):
        return actions
    before, after = (move.before, move.after) if move else (start, start)
    floor = motion["was_on_floor"], Vec2(*motion["floor_normal"])
    slide = Slide(
        None, before, after, Vec2(*motion["velocity"]), *floor, motion["settings"], motion["on_floor"]
    )
    # What was written to the velocity cannot be told from what the call left in it.
    return [slide if each is move else each for each in changes] if move else [slide, *changes]


def _action(reported: Json, copy: ProjectCopy) -> Action:
    place = _place(copy, *reported["place"]) if reported["place"] else None
    if reported["kind"] == "write":
        return Write(reported["name"], reported["value"], place)
    poses = _pose(reported["before"]), _pose(reported["after"])
    if reported["kind"] != "slide":
        return Change(reported["kind"] == "reshape", (place,) if place else (), *poses)
    return Slide(place, *poses, **_with_vectors(reported, Slide._fields[3:]))


def _query(reported: Json, copy: ProjectCopy) -> Query:
    places = tuple(dict.fromkeys(_place(copy, *each) for each in reported["places"]))
    return Query(reported["name"], places, **_with_vectors(reported, Query._fields[2:]))


def _with_vectors(reported: Json, names: tuple[str, ...]) -> Json:
    values = ((name, reported[name]) for name in names if name in reported)
    return {name: Vec2(*value) if isinstance(value, list) else value for name, value in values}


def _pose(reported: list[list[float]]) -> Pose:
    return Pose(Vec2(*reported[0]), Vec2(*reported[1]))


@lru_cache(1024)
def _place(copy: ProjectCopy, path: str, line: int) -> CodeLine:
    source = text_if_any(copy.original(path))
    code = one_line("".join(source.split("\n")[line - 1 : line]).strip())
    code = code if len(code) <= _LONGEST_QUOTE else code[: _LONGEST_QUOTE - 1] + "…"
    return CodeLine(path.removeprefix("res://"), line, code, inputs_of(source, line))
