"""The world as a probe is given it, which records each query as a step."""

import math
from collections.abc import Callable

from probe_studio.physics.hit import Hit
from probe_studio.physics.world import World, box_at, capsule_of, cast_shape, fitted, started_inside
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Collider
from probe_studio.scene.shape import POINT, Shape, box, circle
from probe_studio.scene.units import METRES, Units
from probe_studio.scene.vector import DOWN, Pair, Vec2
from probe_studio.tracing.steps import (
    AngleFilter,
    Cast,
    Fact,
    Note,
    Overlap,
    Role,
    SimulatedContact,
    Step,
    Zone,
    sphere_contact,
)

KEPT_HITS = ("primary", "near", "far", "flush", "step")
_NO_HITS: dict[str, Hit | None] = dict.fromkeys(KEPT_HITS)


# The role that each of the method's labels gives a cast, and the title of a ray that has it.
_LABELS: dict[str, tuple[Role, str]] = {
    "primary": ("cast", "Ray down"),
    "near": ("near", "nearHit ray"),
    "far": ("far", "farHit ray"),
    "slide": ("slide", "Slide"),
    "wall": ("wall", "Ray down the wall"),
    "step": ("wall", "Ray to the step"),
    "flush": ("simulated", "Simulated cast"),
    "simulated": ("simulated", "Simulated cast"),
    "fallback": ("cast", "Fallback ray"),
}


class Tracer:
    """The casts of `World`, each recorded under a label."""

    silent = False
    unrecorded = 0  # The number of steps that were taken, but are not in `steps`.
    facts: tuple[Fact, ...] = ()  # What decided the answer, if the probe says.

    def __init__(self, world: World, units: Units = METRES) -> None:
        self._world, self.geometry, self.hits_inside = world, world.geometry, world.hits_inside
        self.units, self.length = units, units.length
        self.steps: list[Step] = []
        self.hits: dict[str, Hit | None] = _NO_HITS.copy()
        self.skipped: tuple[Collider, ...] = ()  # The latest cast of a shape started inside these.

    def raycast(
        self, origin: Pair, direction: Pair, max_distance: float = math.inf, *, label: str = "primary"
    ) -> Hit | None:
        hit = self._world.raycast(origin, direction, max_distance)
        self._record(label, POINT, origin, direction, max_distance, hit)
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
        hit = self._world.sphere_cast(origin, radius, direction, max_distance)
        self._record(label, circle(radius), origin, direction, max_distance, hit)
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
        hits = self._world.sphere_cast_all(origin, radius, direction, max_distance)
        self._record(label, circle(radius), origin, direction, max_distance, *hits, per_collider=True)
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
        shape = box_at(self._world, origin, size)
        hit = cast_shape(self._world, shape, origin, direction, max_distance)
        self._record(label, shape, origin, direction, max_distance, hit)
        return hit

    def shape_cast(
        self,
        shape: Shape,
        origin: Pair,
        direction: Pair,
        limit: float,
        accepts: Callable[[Hit], bool] | None = None,
        *,
        label: str = "primary",
    ) -> Hit | None:
        """The cast goes on past any hit that is not accepted. Like `shape_overlap`, this is no public API."""
        shape = fitted(self._world, shape, origin)
        hit = cast_shape(self._world, shape, origin, direction, limit)
        if hit and accepts and not accepts(hit):
            hit = next(filter(accepts, self._world._cast_all(shape, origin, direction, limit)), None)
        self._record(label, shape, origin, direction, limit, hit)
        return hit

    def shape_overlap(
        self, shape: Shape, centre: Pair, counts: Callable[[Collider], bool] | None = None
    ) -> list[Collider]:
        found = list(filter(counts, self.geometry.overlap(fitted(self._world, shape, centre), centre)))
        self._record_overlap("Overlap box" if shape.kind == "box" else "Overlap", "", shape, centre, found)
        return found

    def box_cast_all(
        self,
        origin: Pair,
        size: Pair,
        direction: Pair,
        max_distance: float = math.inf,
        *,
        label: str = "primary",
    ) -> list[Hit]:
        hits = self._world.box_cast_all(origin, size, direction, max_distance)
        self._record(
            label,
            box_at(self._world, origin, size),
            origin,
            direction,
            max_distance,
            *hits,
            per_collider=True,
        )
        return hits

    def capsule_cast(
        self,
        origin: Pair,
        size: Pair,
        direction: Pair,
        max_distance: float = math.inf,
        *,
        label: str = "primary",
    ) -> Hit | None:
        hit = self._world.capsule_cast(origin, size, direction, max_distance)
        self._record(label, capsule_of(size), origin, direction, max_distance, hit)
        return hit

    def overlap_box(self, centre: Pair, size: Pair, *, label: str = "") -> list[Collider]:
        found = self._world.overlap_box(centre, size)
        self._record_overlap("Overlap box", label, box(size), centre, found)
        return found

    def overlap(self, centre: Pair, radius: float, *, label: str = "") -> list[Collider]:
        found = self._world.overlap(centre, radius)
        self._record_overlap("Overlap", label, circle(radius), centre, found)
        return found

    def closest_point(self, point: Pair) -> Hit | None:
        hit = self._world.closest_point(point)
        found = f"On {hit.collider.quoted}, {self.length(hit.distance)} away." if hit else "There is none."
        self.note("Closest point", found, hit and hit.point)
        return hit

    def can_stand_on(self, hit: Hit, what: str = "") -> bool:
        """The angle filter, with the stand angle of the collider that was hit."""
        title = f"Angle filter on {what}" if what else "Angle filter"
        self.steps.append(step := AngleFilter("filter", title, hit, hit.collider.can_stand_on(hit.normal)))
        return step.standable

    def simulate_contact(self, capsule: Capsule, normal: Pair) -> Vec2:
        contact = SimulatedContact(
            "simulated", "Simulated contact", _lowest(capsule), capsule.radius, _unit(normal)
        )
        landing = self._world.raycast((contact.point.x, capsule.feet.y), DOWN)
        self.steps.append(contact._replace(landing=landing))
        return contact.point

    def mark_contact(self, capsule: Capsule, normal: Pair) -> None:
        self.simulate_contact(capsule, normal)
        if isinstance(contact := self.steps[-1], SimulatedContact):
            self.steps[-1] = contact._replace(is_used=False)

    def mark_steady_zone(
        self, capsule: Capsule, half_width: float, contact: Vec2, by_near: float = 0.0
    ) -> None:
        self.steps.append(Zone("steady", "Steady zone", capsule.position, half_width, contact, by_near))

    def mark_defect(self, role: Role, text: str) -> None:
        self.steps.append(Note(role, "Defect", text, is_defect=True))

    def note(self, title: str, text: str, at: Pair | None = None) -> None:
        self.steps.append(Note("note", str(title), str(text), None if at is None else _vec(at)))

    def _record_overlap(self, title: str, label: str, shape: Shape, at: Pair, found: list[Collider]) -> None:
        title += f" ({label})" * bool(label)
        self.steps.append(Overlap("cast", title, shape, _vec(at), tuple(found), str(label)))

    def _record(
        self,
        label: str,
        shape: Shape,
        origin: Pair,
        direction: Pair,
        limit: float,
        *found: Hit | None,
        per_collider: bool = False,
    ) -> None:
        role, title = _LABELS.get(label, ("cast", f"Ray ({label})"))
        hits, unit = tuple(filter(None, found)), _unit(direction)
        inside: tuple[Collider, ...] = ()
        if shape is not POINT:
            inside = self.skipped = self.geometry.skipped_by(shape, origin)
        if self.hits_inside:
            inside = started_inside(self._world, shape, origin)
        if role == "slide":
            title = (
                f"Feel {'uphill' if unit.y > 0 else 'downhill' if unit.y else 'across'} for a second contact"
            )
        elif any(shape.extent):
            title = f"{shape.kind.capitalize()} cast" + f" ({label})" * (label not in ("primary", "sphere"))
        rules, name = (self.hits_inside, per_collider), "" if label == "primary" else str(label)
        self.steps.append(Cast(role, title, shape, _vec(origin), unit, limit, hits, inside, *rules, name))
        if label in self.hits:
            self.hits[label] = hits[0] if hits else None


class SilentTracer(Tracer):
    """The same answers with no record and no words, for an audit or a recording."""

    silent = True

    def can_stand_on(self, hit: Hit, what: str = "") -> bool:
        self.unrecorded += 1
        return hit.collider.can_stand_on(hit.normal)

    def simulate_contact(self, capsule: Capsule, normal: Pair) -> Vec2:
        self.unrecorded += 1
        return sphere_contact(_lowest(capsule), capsule.radius, _unit(normal))

    def mark_contact(self, capsule: Capsule, normal: Pair) -> None:
        self.unrecorded += 1

    def mark_steady_zone(
        self, capsule: Capsule, half_width: float, contact: Vec2, by_near: float = 0.0
    ) -> None:
        self.unrecorded += 1

    def mark_defect(self, role: Role, text: str) -> None:
        self.unrecorded += 1

    def note(self, title: str, text: str, at: Pair | None = None) -> None:
        self.unrecorded += 1

    def _record(
        self,
        label: str,
        shape: Shape,
        origin: Pair,
        direction: Pair,
        limit: float,
        *found: Hit | None,
        per_collider: bool = False,
    ) -> None:
        self.unrecorded += 1
        if shape is not POINT:
            self.skipped = self.geometry.skipped_by(shape, origin)
        if label in self.hits:
            self.hits[label] = found[0] if found else None


def _lowest(capsule: Capsule) -> Vec2:
    return capsule.feet - (0.0, capsule.radius)


def _vec(pair: Pair) -> Vec2:
    return pair if type(pair) is Vec2 else Vec2(*map(float, pair))


def _unit(direction: Pair) -> Vec2:
    return DOWN if direction is DOWN else _vec(direction).unit()
