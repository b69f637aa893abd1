"""Where the body goes in a level that has just been imported."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from probe_studio.importers.applying import body_text, origin_of
from probe_studio.importers.fitting import nearest_fit
from probe_studio.importers.level import Level
from probe_studio.physics.geometry import Geometry
from probe_studio.physics.resting import rest_near
from probe_studio.physics.support import find_support
from probe_studio.physics.world import World
from probe_studio.scene.body import Capsule
from probe_studio.scene.limits import MAX_COORDINATE
from probe_studio.scene.model import Scene
from probe_studio.scene.vector import ORIGIN, UP, Vec2

_MOST_TRIED = 200
_SCALES = 1.0, 0.9, 0.7, 0.45, 0.35, 0.22, 0.1  # Of the default body. None fills a gap of whole tiles.
_SEARCHES = 1, 4, 16, 64  # Body sizes from the start.


def placed(scene: Scene, level: Level, *, may_scale: bool = True) -> Scene:
    world = World(scene)
    body = _at_spawn(scene, world.geometry, level, may_scale)
    if body:
        return replace(scene, capsule=body)
    return _placed_on_floor(scene, world, level) if scene.colliders else scene


def depenetrated(scene: Scene, level: Level) -> Scene:
    """For a body that has changed its size."""
    body = _nearest(World(scene).geometry, scene.capsule, level) or scene.capsule
    if body != scene.capsule:
        level.changes.append(f"Moved the body to {scene.units.point(body.position)}, where it fits.")
    return replace(scene, capsule=body)


def _at_spawn(scene: Scene, geometry: Geometry, level: Level, may_scale: bool) -> Capsule | None:
    if level.start is None:
        return None
    units = scene.units
    start = units.world_from_game(level.start)
    # A shape that was refused says nothing of where the soles are.
    character = level.character if scene.capsule.size or not level.options.character else None
    soles = start - (origin_of(character, units) if character else ORIGIN)
    if not soles.length < MAX_COORDINATE / 2:
        level.assume("The player starts too far from the origin for the body to go there.")
        return None
    wanted, body = scene.capsule.at(soles), None
    for scale in _SCALES if may_scale and not wanted.size else ():
        # A start may mark any part of the player, so any place where the body covers it will do.
        level.progress("Placing the body")
        smaller = wanted.resized(wanted.radius * scale)
        if body := nearest_fit(geometry, smaller, start, smaller.hull.shape.extent * 1.01):
            break
    if not (body := body or _nearest(geometry, wanted, level)):
        level.assume("The body fits nowhere near where the player starts.")
        return None
    if body.radius != wanted.radius:
        level.assume(
            f"The default body does not fit at the start, so it is scaled to a {body_text(body, units)}."
        )
    if body.position == soles:
        level.assume("The body is where the player starts.")
    else:
        away = units.length((body.position - soles).length)
        level.assume(f"The body is at the nearest place that fits, {away} from where the player starts.")
    return body


def _nearest(geometry: Geometry, body: Capsule, level: Level) -> Capsule | None:
    found, centre = None, body.position + (0.0, body.hull.lift)
    for sizes in _SEARCHES:
        level.progress("Placing the body")
        reach = sizes * max(body.width, body.height)
        found = nearest_fit(geometry, body, centre, Vec2(reach, reach)) or found
        # A place in a corner of the square may be further than one outside it.
        if found and (found.position - body.position).length <= reach:
            break
    return found


def _placed_on_floor(scene: Scene, world: World, level: Level) -> Scene:
    capsule = scene.capsule

    def standing(target: Vec2) -> Vec2 | None:
        level.progress("Placing the body")
        rest = rest_near(world.geometry, capsule, target)
        support = rest and find_support(world.geometry, capsule.at(rest))
        return rest if support and support.spot in ("face", "crest") else None

    rests = [
        rest
        for target in _spots_on_widest_floors(world)
        if (rest := standing(target)) and abs(rest.y - target.y) < 1
    ]
    # The widest floor of a closed level is often its roof, so one with something overhead comes first.
    ceilings = ((rest, world.raycast(capsule.at(rest).centres[-1], UP)) for rest in rests)
    indoors = (rest for rest, ceiling in ceilings if ceiling and ceiling.distance > 2 * capsule.radius)
    if rest := next(indoors, None) or next(
        (rest for rest in rests if not world.raycast(capsule.at(rest).feet, UP)), rests[0] if rests else None
    ):
        level.assume("The body stands on a wide floor.")
        return replace(scene, capsule=capsule.at(rest))
    level.assume("The body can stand nowhere, so it is above the level. Is the scale right?")
    left, _, right, _ = world.geometry.bounds[world.geometry.bounds[:, 3].argmax()].tolist()
    return replace(scene, capsule=capsule.at(((left + right) / 2, float(world.geometry.bounds[:, 3].max()))))


def _spots_on_widest_floors(world: World) -> Iterator[Vec2]:
    faces = world.geometry.faces
    rises, runs = faces.normals.T
    floors = np.flatnonzero(runs > np.abs(rises))
    floors = np.random.default_rng(0).permutation(floors)  # Of many equal tiles, not just one buried row.
    for face in faces[floors[np.argsort(-runs[floors].round(6), kind="stable")][:_MOST_TRIED]].listed():
        yield (face.a + face.b) * 0.5
