"""The record of one run of a probe. The canvas, the step list and the JSON all show this one record."""

import math
from typing import NamedTuple

from probe_studio.physics.hit import Hit
from probe_studio.physics.world import World
from probe_studio.scene.model import Capsule, Collider
from probe_studio.scene.units import METRES, Units
from probe_studio.scene.vector import DOWN, Pair, Vec2, tilt

KEPT_HITS = ("primary", "near", "far", "flush", "step")


class Cast(NamedTuple):
    label: str
    origin: Vec2
    radius: float  # 0 for a ray.
    direction: Vec2
    limit: float
    hits: tuple[Hit, ...]  # More than one only from a sphere-cast-all.
    skipped: tuple[Collider, ...] = ()  # Those that a sphere or a box started inside.
    box: Vec2 | None = None  # Its width and height, for a box cast.


class Overlap(NamedTuple):
    centre: Vec2
    radius: float
    colliders: tuple[Collider, ...]


class Note(NamedTuple):
    title: str
    text: str
    at: Vec2 | None = None


class SimulatedContact(NamedTuple):
    """Where a sphere would touch a plane with this normal: (r sin θ, r (1 − cos θ)) from its soles."""

    soles: Vec2
    radius: float
    normal: Vec2

    @property
    def point(self) -> Vec2:
        return self.soles + (-self.radius * self.normal.x, self.radius * (1 - self.normal.y))


class Reprobe(Note):
    """In a frame of play, the start of another run of the probe."""


class Shift(NamedTuple):
    """In a frame of play, a move of the soles."""

    title: str
    start: Vec2
    end: Vec2


Step = Shift | Cast | Overlap | Note | SimulatedContact


class Tracer:
    """The world as a probe is given it: the same casts, each recorded under a label."""

    silent = False

    def __init__(self, world: World, units: Units = METRES) -> None:
        self.geometry = world
        self.units, self.length = units, units.length
        self.steps: list[Step] = []
        self.hits: dict[str, Hit | None] = dict.fromkeys(KEPT_HITS)
        self.skipped: tuple[Collider, ...] = ()  # What the latest sphere cast started inside.

    def raycast(
        self, origin: Pair, direction: Pair, max_distance: float = math.inf, *, label: str = "primary"
    ) -> Hit | None:
        hit = self.geometry.raycast(origin, direction, max_distance)
        self._record(Cast(label, _vec(origin), 0.0, _unit(direction), max_distance, (hit,) if hit else ()))
        return hit

    def sphere_cast(
        self,
        origin: Pair,
        radius: float,
        direction: Pair,
        max_distance: float = math.inf,
        *,
        label: str = "primary",
    ) -> Hit | None:
        hit = self.geometry.sphere_cast(origin, radius, direction, max_distance)
        self.skipped = self.geometry._skipped_by(origin, radius)
        hits = (hit,) if hit else ()
        self._record(Cast(label, _vec(origin), radius, _unit(direction), max_distance, hits, self.skipped))
        return hit

    def sphere_cast_all(
        self,
        origin: Pair,
        radius: float,
        direction: Pair,
        max_distance: float = math.inf,
        *,
        label: str = "primary",
    ) -> list[Hit]:
        hits = self.geometry.sphere_cast_all(origin, radius, direction, max_distance)
        self.skipped = tuple(self.geometry.overlap(origin, radius))
        self._record(
            Cast(label, _vec(origin), radius, _unit(direction), max_distance, tuple(hits), self.skipped)
        )
        return hits

    def box_cast(
        self,
        origin: Pair,
        size: Pair,
        direction: Pair,
        max_distance: float = math.inf,
        *,
        label: str = "primary",
    ) -> Hit | None:
        hit, self.skipped = self.geometry._box_cast(origin, size, direction, max_distance)
        hits = (hit,) if hit else ()
        self._record(
            Cast(label, _vec(origin), 0.0, _unit(direction), max_distance, hits, self.skipped, _vec(size))
        )
        return hit

    def overlap(self, centre: Pair, radius: float) -> list[Collider]:
        found = self.geometry.overlap(centre, radius)
        self.steps.append(Overlap(_vec(centre), radius, tuple(found)))
        return found

    def closest_point(self, point: Pair) -> Hit | None:
        hit = self.geometry.closest_point(point)
        found = f"On {hit.collider.quoted}, {self.length(hit.distance)} away." if hit else "There is none."
        self.note("Closest point", found, hit and hit.point)
        return hit

    def can_stand_on(self, hit: Hit, what: str = "") -> bool:
        """The angle filter, with the stand angle of the collider that was hit."""
        self.note(f"Angle filter on {what}" if what else "Angle filter", filter_verdict(hit) + ".", hit.point)
        return hit.collider.can_stand_on(hit.normal)

    def simulate_contact(self, capsule: Capsule, normal: Pair) -> Vec2:
        contact = SimulatedContact(capsule.feet - (0.0, capsule.radius), capsule.radius, _unit(normal))
        self.steps.append(contact)
        return contact.point

    def note(self, title: str, text: str, at: Pair | None = None) -> None:
        self.steps.append(Note(str(title), str(text), None if at is None else _vec(at)))

    def _record(self, cast: Cast) -> None:
        self.steps.append(cast)
        if cast.label in self.hits:
            self.hits[cast.label] = cast.hits[0] if cast.hits else None


class SilentTracer(Tracer):
    """The same answers with no record and no words, for the many poses of an audit that turn out right."""

    silent = True

    def raycast(
        self, origin: Pair, direction: Pair, max_distance: float = math.inf, *, label: str = ""
    ) -> Hit | None:
        return self.geometry.raycast(origin, direction, max_distance)

    def sphere_cast(
        self, origin: Pair, radius: float, direction: Pair, max_distance: float = math.inf, *, label: str = ""
    ) -> Hit | None:
        hit = self.geometry.sphere_cast(origin, radius, direction, max_distance)
        self.skipped = self.geometry._skipped_by(origin, radius)
        return hit

    def can_stand_on(self, hit: Hit, what: str = "") -> bool:
        return hit.collider.can_stand_on(hit.normal)

    def simulate_contact(self, capsule: Capsule, normal: Pair) -> Vec2:
        return capsule.feet - _unit(normal) * capsule.radius

    def note(self, title: str, text: str, at: Pair | None = None) -> None:
        pass


def _vec(pair: Pair) -> Vec2:
    return pair if type(pair) is Vec2 else Vec2(*map(float, pair))


def _unit(direction: Pair) -> Vec2:
    return DOWN if direction is DOWN else _vec(direction).unit()


def filter_verdict(hit: Hit, subject: str = "") -> str:
    """ "'ramp' is 85.0°, over its stand angle of 80°: a wall"."""
    limit, standable = hit.collider.stand_angle, hit.collider.can_stand_on(hit.normal)
    measured = degrees_beside(tilt(hit.normal), limit, standable)
    relation, outcome = ("within", "") if standable else ("over", ": a wall")
    return f"{subject}{hit.collider.quoted} is {measured}, {relation} its stand angle of {limit:g}°{outcome}"


def degrees_beside(angle: float, limit: float, within: bool) -> str:
    """An angle with as many decimals as it takes to see which side of the limit it is on."""
    decimals = next((places for places in range(1, 7) if (round(angle, places) <= limit) == within), 1)
    return f"{angle:.{decimals}f}°"
