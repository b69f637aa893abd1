"""The frame loop of Super Character Controller 2.0, defects included."""

from probe_studio.controllers.controller import BodyState, Controller
from probe_studio.controllers.frame import FrameTracer
from probe_studio.controllers.riding import ride
from probe_studio.controllers.states import GAIN_REACH, PLAYER_PARAMETERS, activity, update_state
from probe_studio.physics.geometry import Geometry
from probe_studio.physics.hit import Hit
from probe_studio.physics.tolerances import ROUNDING
from probe_studio.probes.probe import ProbeRun
from probe_studio.probes.scc import SKIN
from probe_studio.scene.body import Capsule
from probe_studio.scene.player import Input, Player
from probe_studio.scene.shape import Shape, circle
from probe_studio.scene.vector import Vec2, downhill, tilt
from probe_studio.tracing.steps import Cast

_PASSES = 3
_NEGLIGIBLE = ROUNDING / 10


def scc(
    world: FrameTracer, capsule: Capsule, state: BodyState, pressed: Input, dt: float, player: Player
) -> BodyState:
    capsule = ride(world, capsule, state, swept=False)
    start = capsule.position
    ground = world.probe(capsule, "at the start", None if state.grounded else GAIN_REACH).ground
    state = update_state(world, state, pressed, dt, player, grounded=ground.grounded)
    at = world.shift("move", "Move", start, start + state.velocity * dt)
    at = world.shift(
        "push", "Push back", at, _pushed_back(world, capsule.at(at), start, state.velocity.y > 0)
    )
    if state.grounded and (player.slope_limiting or player.clamping):
        run = world.probe(capsule.at(at), "after the move")
        # With no ground at all the original throws, and the rest of its frame is skipped.
        if player.slope_limiting and run.ground.distance is not None:
            at = world.shift("push", "Slope limit", at, _slope_limited(world, run, start))
            run = world.probe(capsule.at(at), "for the clamp") if at != run.capsule.position else run
        if player.clamping and run.ground.distance is not None:
            at = world.shift("clamp", "Clamp", at, at - (0.0, run.ground.distance))
    return BodyState(at, state.velocity, state.grounded, state.memory)


def _pushed_back(world: FrameTracer, capsule: Capsule, start: Vec2, rising: bool) -> Vec2:
    geometry, position, parts = world.geometry, capsule.position, capsule.parts
    skin = world.probe_settings.get("skin", SKIN.default)
    # The original has no one-way colliders. Here one pushes only feet that came down onto it.
    passing = geometry.overlapping(parts[0].shape.shrunk(skin), start + (0.0, parts[0].lift))
    for _ in range(_PASSES):
        before = position
        for index, (shape, lift) in enumerate(parts):
            for owner in geometry.overlapping(shape, position + (0.0, lift)):
                centre = position + (0.0, lift)
                nearest, radius = _nearest(geometry, shape, centre, owner)
                if nearest is None or nearest.distance < _NEGLIGIBLE:
                    continue
                if nearest.collider.one_way and (
                    rising or index or nearest.normal.y <= 0 or owner in passing
                ):
                    continue
                if owner in geometry.overlapping(circle(skin), centre):
                    position -= nearest.normal * (radius + nearest.distance)
                elif nearest.distance < radius:
                    position += nearest.normal * (radius - nearest.distance)
        if position == before:
            break
    return position


def _nearest(geometry: Geometry, shape: Shape, centre: Vec2, owner: int) -> tuple[Hit | None, float]:
    """A collider's nearest point to a part's centre, and the part's own reach that way.

    The original has only spheres. Another shape goes by its deepest contact.
    """
    nearest = geometry.closest_point(centre, owner)
    contacts = (
        [each for each in geometry.contacts(shape, centre) if each.face.owner == owner]
        if any(shape.half)
        else []
    )
    if nearest is None or not contacts:
        return nearest, min(shape.extent)
    deepest = min(contacts, key=lambda each: each.gap)
    return nearest._replace(normal=deepest.normal), nearest.distance - deepest.gap


def _slope_limited(world: FrameTracer, run: ProbeRun, start: Vec2) -> Vec2:
    primary, collider, position = run.hits["primary"], run.ground.collider, run.capsule.position
    # The original goes by its primary hit. A probe that labels no hits has only its answer to go by.
    normal = primary.normal if primary else None if any(run.hits.values()) else run.ground.normal
    if normal is None or collider is None or tilt(normal) <= collider.slope_limit:
        return position
    direction = downhill(normal)
    gained = (start - position).dot(direction)
    if gained <= _NEGLIGIBLE:
        return position
    # The original casts a true capsule here, which skips whatever it starts inside.
    outline, centre = run.capsule.hull.shape, position + (0.0, run.capsule.hull.lift)
    hit = world.geometry.cast(outline, centre, direction, gained)
    if not world.silent:
        world.steps.append(
            Cast("sweep", "Capsule cast", outline, centre, direction, gained, (hit,) if hit else ())
        )
    return position + direction * (hit.distance if hit else gained)


CONTROLLER = Controller(
    "scc",
    "Original Unity loop",
    "Super Character Controller 2.0's own loop, defects included",
    scc,
    PLAYER_PARAMETERS,
    activity,
    uses_player_settings=True,
    has_exact_collisions=True,
    models_game=False,
    prefers_to_walk=False,
)
