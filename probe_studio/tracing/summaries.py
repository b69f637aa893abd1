"""The result of each stage, in one line."""

from collections.abc import Callable
from typing import NamedTuple

from probe_studio.physics.geometry import Geometry
from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.scene.body import Capsule
from probe_studio.scene.units import Units
from probe_studio.scene.vector import Vec2, tilt
from probe_studio.tracing.narration import degrees_beside, inside_rule, name_of
from probe_studio.tracing.stages import TITLES, WALL_IDEAS, Stage, deciding_filter
from probe_studio.tracing.steps import (
    Cast,
    Note,
    Overlap,
    Role,
    Shift,
    SimulatedContact,
    StepGroup,
    Zone,
)

_ANOTHER_PLACE = 25 * NOTICEABLE  # A ray that lands this far below the contact has gone past its corner.


class Summary(NamedTuple):
    title: str
    result: str
    passed: bool | None = None  # None is for a stage that cannot fail.


class Narrator(NamedTuple):
    """Puts the stages of one run into words."""

    units: Units
    geometry: Geometry
    capsule: Capsule
    normal: Vec2 | None  # The normal of the probe's answer.

    def summary(self, stage: Stage) -> Summary:
        summaries: dict[str, Callable[[Stage], Summary]] = {
            "cast": self._cast,
            "near-far": self._near_and_far,
            "filter": self._filter,
            "wall": self._ground_found,
            "simulated": self._simulated,
            "steady": self._steady,
        }
        if not stage.steps:
            how = "Push into a steep wall" if stage.idea in WALL_IDEAS else "Move over ground"
            return Summary(TITLES[stage.idea], f"{how}, or click to go there")
        return summaries.get(stage.idea, self._controller)(stage)

    def _cast(self, stage: Stage) -> Summary:
        casts = [step for step in stage.steps if isinstance(step, Cast) and step.role == "cast"]
        overlaps = [step for step in stage.steps if isinstance(step, Overlap)]
        if not casts and overlaps:
            found = overlaps[-1].colliders
            return Summary(
                overlaps[-1].title, f"Finds {found[0].quoted if found else 'nothing'}", bool(found)
            )
        if not casts:
            return self._controller(stage)
        last, landed = casts[-1], [each for each in casts if each.hits]
        title = "Ray" if last.is_ray else f"{last.kind.capitalize()} cast"
        if len(casts) > 1 and all(each.is_ray for each in casts):
            return Summary("Rays", f"{len(landed)} of {len(casts)} hit", bool(landed))
        if inside := [each for each in last.inside if last.hits_inside or not each.one_way]:
            return Summary(title, f"Starts inside {inside[0].quoted}, and so {inside_rule(last)}", False)
        if not last.hits:
            return Summary(title, "Finds nothing", False)
        hit, lift = last.hits[0], last.origin.y - self.capsule.feet.y
        name = name_of(hit, self.geometry)
        at_once = hit.distance < NOTICEABLE / 2
        result = f"Hits {name} at once" if at_once else f"{self.units.length(hit.distance)} to {name}"
        result += f", starting {self.units.length(lift, 2)} above the feet" * (lift > NOTICEABLE)
        slides = [step for step in stage.steps if isinstance(step, Cast) and step.role == "slide"]
        if later := [*last.hits[1:], *(each for slide in slides for each in slide.hits)]:
            result += f", then {name_of(later[0], self.geometry)}, {tilt(later[0].normal):.1f}°"
        return Summary(title, result, True)

    def _near_and_far(self, stage: Stage) -> Summary:
        rays = {step.role: step for step in stage.steps if isinstance(step, Cast)}
        top = max((ray.hits[0].point.y for ray in rays.values() if ray.hits), default=0.0)

        def reading(role: Role, ray: Cast) -> str:
            if not ray.hits:
                return f"{role}Hit misses"
            lower = top - ray.hits[0].point.y
            aside = f" ({self.units.length(lower, 2)} lower)" * (lower > _ANOTHER_PLACE)
            if abs(ray.origin.x - self.capsule.position.x) > self.capsule.width:
                aside = f" (far off, on {ray.hits[0].collider.quoted})"
            return f"{role}Hit {tilt(ray.hits[0].normal):.1f}°{aside}"

        result = ", ".join(reading(*each) for each in rays.items())
        landed = {bool(ray.hits) for ray in rays.values()}
        return Summary(TITLES[stage.idea], result, landed.pop() if len(landed) == 1 else None)

    def _filter(self, stage: Stage) -> Summary:
        test = deciding_filter(stage, self.normal)
        assert test
        limit = test.hit.collider.stand_angle
        angle = degrees_beside(tilt(test.hit.normal), limit, test.standable)
        result = (
            f"{angle} is within {limit:g}°: ground"
            if test.standable
            else f"{angle} is over {limit:g}°: a wall"
        )
        return Summary(TITLES[stage.idea], result, test.standable)

    def _simulated(self, stage: Stage) -> Summary:
        contacts = [step for step in stage.steps if isinstance(step, SimulatedContact)]
        if not contacts:
            return self._ground_found(stage)
        spot = contacts[-1].point
        across = self.units.length(abs(spot.x - contacts[-1].soles.x))
        if rays := [step for step in stage.steps if isinstance(step, Cast)]:
            found = self._ground_found(stage)
            if not found.passed or (hit := rays[-1].hits[0]).point.y > spot.y + NOTICEABLE:
                return found
            down = self.units.length(max(spot.y - hit.point.y, 0.0))
            return found._replace(result=f"{across} aside, {down} down to {hit.collider.quoted}")
        return Summary(
            TITLES[stage.idea],
            f"On {tilt(contacts[-1].normal):.1f}°, r·sin θ is {across}",
            None if stage.is_idle else True,
        )

    def _steady(self, stage: Stage) -> Summary:
        zone = next(step for step in stage.steps if isinstance(step, Zone))
        inside = zone.off_axis <= zone.half_width
        where = "inside" if inside else f"{self.units.length(zone.off_axis - zone.half_width)} outside"
        return Summary(TITLES[stage.idea], f"The contact is {where} it", inside)

    def _ground_found(self, stage: Stage) -> Summary:
        title = TITLES[stage.idea]
        ray = [step for step in stage.steps if isinstance(step, Cast)][-1]
        if not ray.hits:
            return Summary(title, "The ray finds nothing", False)
        hit = ray.hits[0]
        standable = hit.collider.can_stand_on(hit.normal)
        result = f"Lands on {name_of(hit, self.geometry)}, {tilt(hit.normal):.1f}°"
        return Summary(title, result + ": a wall" * (not standable), standable)

    def _controller(self, stage: Stage) -> Summary:
        if stage.idea == "stage" and isinstance(named := stage.steps[0], StepGroup):
            return Summary(named.title, named.text, named.passed)
        if shifts := [step for step in stage.steps if isinstance(step, Shift)]:
            first, *rest = (self.units.length((each.end - each.start).length) for each in shifts)
            later = (f"{each.title.lower()} {length}" for each, length in zip(shifts[1:], rest, strict=True))
            return Summary(shifts[0].title, ", ".join([first, *later]))
        notes = [step for step in stage.steps if isinstance(step, Note | StepGroup)]
        if not notes:
            return Summary(stage.steps[0].title, "")
        if isinstance(group := notes[0], StepGroup):
            verdict = "Grounded" if group.passed else "Not grounded"
            return Summary(group.title, verdict if group.role == "probe" else group.text, group.passed)
        return Summary(notes[-1].title, notes[-1].text)
