"""A frame of the game as steps: what its scripts did, and our move_and_slide on what they handed over."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from probe_studio.common.errors import UserError
from probe_studio.controllers.controller import BodyState
from probe_studio.controllers.frame import FrameTracer
from probe_studio.controllers.godot4 import CharacterBody, move_and_slide
from probe_studio.engines.godot.detail import Change, CodeLine, Detail, Pose, Query, Slide, Write, resized
from probe_studio.engines.godot.level import rounded
from probe_studio.importers.godot.shapes import ROUND_SHAPES
from probe_studio.physics.hit import Hit
from probe_studio.probes.godot4 import PROBE
from probe_studio.probes.godot4.settings import BODY_SETTINGS
from probe_studio.probes.ground import Ground
from probe_studio.probes.probe import Probe
from probe_studio.runs.causes.wording import length_text
from probe_studio.runs.logs.casts import cast_stage, collider_at
from probe_studio.runs.measure import ASSUMED_REACH, SLOP, radius_for_events
from probe_studio.scene.body import Capsule
from probe_studio.scene.player import Input
from probe_studio.scene.shape import POINT, box, rounded_box
from probe_studio.scene.units import Units, oriented, trimmed
from probe_studio.scene.vector import DOWN, UP
from probe_studio.tracing.steps import Cast, ContactStep, Note, Role, Shift, Step, StepGroup, flatten

_SAME_PLACE = 0.1  # Pixels.
_RESTING = 0.5  # Pixels.
_FLOOR_COSINE = 0.7
_FLAG = Probe("game", "The game's own ground flag", PROBE.function, title="Your game")


class Retraced(NamedTuple):
    """Where a frame's actions and casts are among its flattened steps."""

    firsts: dict[int, int]  # By the index of a slide or a change, its own stage.
    modelled: dict[int, int]  # By the index of a slide on which the model agrees, the model's first step.
    diverged: dict[int, BodyState]  # By the index of any other slide, where the model ends.
    casts: list[int]
    platforms: dict[int, int | None]  # By the index of a slide, the collider that the model took it to ride.


def game_frame(
    world: FrameTracer, capsule: Capsule, state: BodyState, input: Input, dt: float, **_: float
) -> BodyState:
    """The controller of a game. It cannot make a frame, but only retrace one whose `Detail` is the memory.

    It ends where the game did, unless the model disagrees with the engine.
    """
    detail, units = state.memory, world.units
    if not isinstance(detail, Detail):
        raise UserError("the game did not report this frame's steps")
    after = BodyState(
        units.world_from_game(detail.end.soles), units.world_from_game(detail.velocity), detail.grounded
    )
    return next(iter(retrace(world, capsule, detail, dt).diverged.values()), after)


def retrace(world: FrameTracer, capsule: Capsule, detail: Detail, dt: float) -> Retraced:
    found, units, writes = Retraced({}, {}, {}, [], {}), world.units, list[Write]()

    def count() -> int:
        return len(list(flatten(world.steps)))

    if not (detail.slides or detail.is_rigid):
        world.steps.append(_stage("Your script", "No call of move_and_slide was seen in this frame"))
    for index, action in enumerate(detail.actions):
        if isinstance(action, Write):
            writes.append(action)
            continue
        found.firsts[index] = count()
        if isinstance(action, Change):
            world.steps.append(_change_stage(action, units, detail.is_rigid))
            continue
        world.steps.append(_script_stage(action, writes, detail.slides, units))
        writes, first, kept = [], count(), len(world.steps)
        runs = len(world.runs)
        for platform in _platforms_under(world, action, capsule, dt):
            del world.steps[kept:], world.runs[runs:]
            body, before, settings = start_of(action, capsule, units, platform)
            after = move_and_slide(world, body, before, dt, **settings)
            off_by = (units.game_from_world(after.position) - action.after.soles).length
            if off_by <= _SAME_PLACE and after.grounded == action.on_floor:
                found.modelled[index], found.platforms[index] = first, platform
                break
        else:
            found.diverged[index] = after
            world.steps[kept:], world.runs[-1:] = [_engine_stage(action, off_by, after.grounded, units)], []
    if notes := tuple(_notes(writes)):
        world.steps.append(_stage("Afterwards", "; ".join(each.title for each in notes), *notes))
    if detail.is_rigid:
        world.steps.append(_contacts_stage(world, detail))
    for query in detail.casts:
        found.casts.append(count() + 1)
        world.steps.append(_cast_stage(world, query, capsule))
    _conclude(world, body_in(detail.end, capsule, units), detail)
    return found


def _platforms_under(world: FrameTracer, slide: Slide, capsule: Capsule, dt: float) -> list[int | None]:
    """Godot does not say which floor it met last, so each is tried. None is still ground."""
    geometry, body = world.geometry, body_in(slide.before, capsule, world.units)
    if not (geometry.platforms and slide.was_on_floor):
        return [None]
    reach = (slide.settings["safe_margin"] + _RESTING) / world.units.pixels_per_metre
    touched = geometry.at(geometry.time - dt).faces_touched(body.parts, body.position, reach)
    return [*dict.fromkeys(owner for *_, owner in touched if geometry.colliders[owner].motion), None]


def start_of(
    slide: Slide, capsule: Capsule, units: Units, platform: int | None
) -> tuple[Capsule, BodyState, dict[str, float]]:
    """The arguments of our move_and_slide for that call of Godot's."""
    body = body_in(slide.before, capsule, units)
    memory = CharacterBody(
        slide.was_on_floor, floor_normal=oriented(slide.floor_normal, units), platform=platform
    )
    settings = {
        each.name: each.usable(rounded(slide.settings[each.name])) / each.scale(units)
        for each in BODY_SETTINGS
    }
    velocity = units.world_from_game(slide.velocity)
    return body, BodyState(body.position, velocity, slide.was_on_floor, memory), settings


def body_in(pose: Pose, capsule: Capsule, units: Units) -> Capsule:
    return resized(capsule, pose.size, units).at(units.world_from_game(pose.soles))


def places_text(places: Sequence[CodeLine]) -> str:
    return " and ".join(each.quoted for each in dict.fromkeys(places))


def size_text(pose: Pose) -> str:
    return f"{trimmed(pose.size.x, 2)} × {trimmed(pose.size.y, 2)} px"


def _stage(title: str, text: str, *steps: Step) -> StepGroup:
    return StepGroup("stage", title, text, steps)


def _script_stage(slide: Slide, writes: Sequence[Write], slides: Sequence[Slide], units: Units) -> StepGroup:
    number = next(place for place, each in enumerate(slides, 1) if each is slide)
    title = "Your script" + f", call {number} of {len(slides)}" * (len(slides) > 1)
    velocity = f"({trimmed(slide.velocity.x, 1)}, {trimmed(slide.velocity.y, 1)}) px/s"
    if slide.place is None:
        text = f"The motion shows a velocity of about {velocity}. A built-in or C# script's call is not seen"
    else:
        text = f"Hands over a velocity of {velocity} at {slide.place.quoted}"
        text += ", outside the physics frame" * (not slide.in_physics)
    middle = units.world_from_game(slide.before.soles - (0.0, slide.before.size.y / 2))
    direction = oriented(slide.velocity, units).unit() if slide.velocity.length else None
    handed = Note("note", f"velocity {velocity}", f"{text}.", middle, direction=direction)
    return _stage(title, text, *_notes(writes), handed)


def _notes(writes: Sequence[Write]) -> Iterator[Note]:
    for name, value, place in writes:
        if place:
            number = str(value).lower() if isinstance(value, bool) else trimmed(value, 2)
            yield Note("note", f"{name} becomes {number}", f"At {place.quoted}.")


def _shift(role: Role, title: str, action: Slide | Change, units: Units) -> Shift:
    return Shift(role, title, *(units.world_from_game(each.soles) for each in (action.before, action.after)))


def _change_stage(change: Change, units: Units, is_rigid: bool) -> StepGroup:
    where = (
        f"at {places_text(change.places)}" if change.places else "by code or an animation that is not seen"
    )
    shift = _shift("push", "New shape" if change.is_of_shape else "Moved", change, units)
    if change.is_of_shape:
        text = f"From {size_text(change.before)} to {size_text(change.after)}, {where}"
        return _stage("The shape changes", text, *[shift] * (shift.start != shift.end))
    distance = length_text(units, (shift.end - shift.start).length)
    if is_rigid and not change.places:
        text = f"Moves the rigid body {distance}. There is no model of its steps"
        return _stage("Godot's physics", text, shift._replace(role="move"))
    return _stage("The body is moved", f"By {distance}, {where}", shift)


def _engine_stage(slide: Slide, off_by: float, model_on_floor: bool, units: Units) -> StepGroup:
    flag = f", and {'on' if model_on_floor else 'off'} the floor" * (model_on_floor != slide.on_floor)
    text = f"Our model ends {trimmed(off_by, 2)} px from the engine{flag}, so its steps are not shown"
    return _stage("Godot's move_and_slide", text, _shift("move", "Move", slide, units))


def _contacts_stage(world: FrameTracer, detail: Detail) -> StepGroup:
    steps = []
    for point, normal in detail.contacts:
        at, normal = world.units.world_from_game(point), oriented(normal, world.units)
        role: Role = (
            "floor" if normal.y > _FLOOR_COSINE else "ceiling" if normal.y < -_FLOOR_COSINE else "side"
        )
        steps.append(ContactStep(role, "Contact", Hit(at, normal, 0.0, collider_at(world.geometry, at))))
    names = dict.fromkeys(each.hit.collider.quoted for each in steps)
    return _stage("Contacts", f"As the step began, it touched {' and '.join(names) or 'nothing'}", *steps)


def _cast_stage(world: FrameTracer, query: Query, capsule: Capsule) -> StepGroup:
    units, scale = world.units, 1 / world.units.pixels_per_metre
    origin, reach, size = units.world_from_game(query.origin), units.world_from_game(query.reach), query.size
    if query.shape == "body":
        shape = body_in(Pose(query.origin, size), capsule, units).hull.shape
    else:
        shape = rounded_box(size * scale, math.inf) if query.shape in ROUND_SHAPES else box(size * scale)
    # A node keeps its answer until it is cast again, and the body may have been moved meanwhile.
    aside = abs((query.point - query.origin).cross(query.reach)) if query.point else 0.0
    is_stale = query.shape == "ray" and aside > _SAME_PLACE * query.reach.length
    kind = "Ray" if query.shape == "ray" else "Shape cast"
    title = f"{kind} {query.name}" if query.is_node else query.name
    cast = Cast(
        "cast",
        title,
        POINT if query.shape == "ray" else shape,
        origin,
        reach.unit() if reach.length else DOWN,
        reach.length,
        (),
        label=query.name,
    )
    if query.point is None:
        stage = cast_stage(cast, None, units, world.geometry)
    else:
        at, normal = units.world_from_game(query.point), oriented(query.normal, units)
        distance = (at - origin).length if query.distance is None else query.distance * scale
        if is_stale:
            distance = min(distance, cast.limit)
            cast = cast._replace(origin=at - cast.direction * distance)
        stage = cast_stage(cast, (at, normal if normal.length else UP, distance), units, world.geometry)
    text = "Is not enabled" if query.is_off else stage.text + ", from before the body moved" * is_stale
    if query.places:
        text += f", {'read ' * query.is_node}at {' and '.join(each.where for each in query.places)}"
    # A wall ray or an aiming ray rightly finds nothing, so only a cause may call a miss a failure.
    return stage._replace(text=text, passed=stage.passed or None)


def _conclude(world: FrameTracer, body: Capsule, detail: Detail) -> None:
    """Where the model's last verdict is not that of the frame's end, the game's flag is judged."""
    last = world.runs[-1] if world.runs else None
    off_by = (
        (last.capsule.position - body.position).length * world.units.pixels_per_metre if last else math.inf
    )
    if last and last.ground.grounded == detail.grounded and off_by <= _SAME_PLACE:
        return
    reach = (ASSUMED_REACH + SLOP) * radius_for_events(body) * detail.grounded
    ground = Ground("ground" if detail.grounded else "air", "That is the game's own flag.")
    world.conclude(_FLAG, body, {"reach": reach}, ground, ())
