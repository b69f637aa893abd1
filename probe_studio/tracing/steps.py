"""The record of a probe's run or a controller's frame. The canvas, the step list and the JSON all show it.

Each step has a role that picks its style. Titles and texts are only shown: logic goes by keys and facts.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple, dataclass_transform

from probe_studio.physics.hit import Hit
from probe_studio.scene.model import Collider
from probe_studio.scene.shape import Shape
from probe_studio.scene.vector import Vec2

Role = Literal[
    "cast",  # A probe's own search for the ground.
    "near",
    "far",
    "filter",
    "slide",  # A short cast that feels for a second contact.
    "wall",
    "simulated",
    "steady",
    "note",
    "probe",  # A controller's run of its probe.
    "carry",  # A platform moves the body.
    "move",
    "sweep",  # A controller's cast of the whole body.
    "push",
    "clamp",
    "stage",  # A group that a controller names as one stage of its frame.
    "margin",
    # What a controller takes a contact for.
    "floor",
    "side",
    "ceiling",
]
StepKey = Literal[
    "carry", "recovery", "slide", "snap", "state"
]  # The steps of a frame that a cause may look for.


@dataclass_transform(frozen_default=True)
class Fact:
    """The base of `facts.py`. Each is a frozen dataclass, since tuples of two types may compare as equal."""

    code: ClassVar[str]  # The class's name, as in "slides-spent".

    def __init_subclass__(cls) -> None:
        cls.code = re.sub(r"(?<=.)(?=[A-Z])", "-", cls.__name__).lower()
        dataclass(frozen=True)(cls)

    @property
    def settings(self) -> tuple[str, ...]:
        """The settings of the controller or the probe that the fact names."""
        return ()


class Cast(NamedTuple):
    role: Role
    title: str
    shape: Shape
    origin: Vec2
    direction: Vec2
    limit: float
    hits: tuple[Hit, ...]  # Only a sphere-cast-all has more than one.
    inside: tuple[Collider, ...] = ()  # The colliders that it started inside.
    hits_inside: bool = False  # The 2D rule holds, and so it hits those.
    per_collider: bool = False  # A cast-all goes on, and gives one hit for each collider.
    label: str = ""  # What the code calls it, if anything.

    @property
    def skipped(self) -> tuple[Collider, ...]:
        return () if self.hits_inside else self.inside

    @property
    def kind(self) -> str:
        return "ray" if self.is_ray else self.shape.kind

    @property
    def is_ray(self) -> bool:
        return not any(self.shape.extent)


class Overlap(NamedTuple):
    role: Role
    title: str
    shape: Shape
    centre: Vec2
    colliders: tuple[Collider, ...]
    label: str = ""


class Shift(NamedTuple):
    """A controller's move of the soles."""

    role: Role
    title: str
    start: Vec2
    end: Vec2


class ContactStep(NamedTuple):
    """A contact that a controller has found. The hit's distance is its depth."""

    role: Role
    title: str
    hit: Hit


class Outline(NamedTuple):
    """A shape that a controller works with, such as its body grown by a margin."""

    role: Role
    title: str
    shape: Shape
    centre: Vec2


class Note(NamedTuple):
    role: Role
    title: str
    text: str
    at: Vec2 | None = None
    is_defect: bool = False  # The note says what goes wrong in the stage of its role.
    key: StepKey | None = None
    direction: Vec2 | None = None  # The note is of something that goes this way from `at`.


class AngleFilter(NamedTuple):
    """A note of whether a hit's normal is within its collider's stand angle."""

    role: Role
    title: str
    hit: Hit
    standable: bool


class Zone(NamedTuple):
    """A note of whether a contact lies within some width of the body's axis."""

    role: Role
    title: str
    soles: Vec2
    half_width: float
    contact: Vec2
    by_near: float = 0.0  # The half width that nearHit's face would have given.

    @property
    def off_axis(self) -> float:
        return abs(self.contact.x - self.soles.x)


class SimulatedContact(NamedTuple):
    """A note of where a sphere would touch a plane: (r sin θ, r (1 − cos θ)) from its soles."""

    role: Role
    title: str
    soles: Vec2
    radius: float
    normal: Vec2
    landing: Hit | None = None  # Where a ray down through that spot lands, even if the probe casts none.
    is_used: bool = True  # One that is only marked counts for nothing, until a ray is cast through it.

    @property
    def point(self) -> Vec2:
        return sphere_contact(self.soles, self.radius, self.normal)


def sphere_contact(soles: Vec2, radius: float, normal: Vec2) -> Vec2:
    return soles + (-radius * normal.x, radius * (1 - normal.y))


class StepGroup(NamedTuple):
    role: Role
    title: str
    text: str
    steps: "tuple[Step, ...]"
    at: Vec2 | None = None
    passed: bool | None = None
    key: StepKey | None = None
    facts: tuple[Fact, ...] = ()  # A group that has any takes its text from them.


Step = (
    Cast | Overlap | Shift | ContactStep | Outline | Note | AngleFilter | Zone | SimulatedContact | StepGroup
)


def key_of(step: Step) -> StepKey | None:
    return step.key if isinstance(step, StepGroup | Note) else None


def has_fact(step: Step, kind: type[Fact]) -> bool:
    return isinstance(step, StepGroup) and any(isinstance(fact, kind) for fact in step.facts)


def flatten(
    steps: Sequence[Step], inside: tuple[StepGroup, ...] = ()
) -> Iterator[tuple[Step, tuple[StepGroup, ...]]]:
    """Every step in order, with the groups that it is in. A group comes before its own steps."""
    for step in steps:
        yield step, inside
        if isinstance(step, StepGroup):
            yield from flatten(step.steps, (*inside, step))
