"""Somewhere sensible for the capsule to stand in a level that has just been imported."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from probe_studio.importers.level import Level
from probe_studio.physics.resting import rest_near
from probe_studio.physics.support import find_support
from probe_studio.physics.world import World
from probe_studio.scene.model import Scene
from probe_studio.scene.vector import UP, Vec2

_MOST_TRIED = 200
_BELOW_THE_START = 30.0  # Metres. Ground that is further down is not where the player starts.


def placed(scene: Scene, level: Level) -> Scene:
    if not scene.colliders:
        return scene
    world, capsule = World(scene), scene.capsule

    def standing(target: Vec2) -> Vec2 | None:
        rest = rest_near(world.geometry, capsule, target)
        support = rest and find_support(world.geometry, capsule.at(rest))
        return rest if support and support.spot in ("face", "crest") else None

    start = level.start and scene.units.world_from_game(level.start)
    if (
        start
        and (rest := standing(start - (0.0, capsule.radius)))
        and -2 < start.y - rest.y < _BELOW_THE_START
    ):
        level.assume("The capsule stands where the player starts.")
        return replace(scene, capsule=capsule.at(rest))
    rests = [
        rest
        for target in _on_the_widest_floors(world)
        if (rest := standing(target)) and abs(rest.y - target.y) < 1
    ]
    # The widest floor of a closed level is often its roof, so one with something overhead comes first.
    ceilings = ((rest, world.raycast(capsule.at(rest).centres[-1], UP)) for rest in rests)
    indoors = (rest for rest, ceiling in ceilings if ceiling and ceiling.distance > 2 * capsule.radius)
    if rest := next(indoors, None) or next(
        (rest for rest in rests if not world.raycast(capsule.at(rest).feet, UP)), rests[0] if rests else None
    ):
        level.assume("The capsule stands on a wide floor.")
        return replace(scene, capsule=capsule.at(rest))
    level.assume("The capsule can stand nowhere, so it is above the level. Is the scale right?")
    left, _, right, _ = world.geometry.bounds[world.geometry.bounds[:, 3].argmax()].tolist()
    return replace(scene, capsule=capsule.at(((left + right) / 2, float(world.geometry.bounds[:, 3].max()))))


def _on_the_widest_floors(world: World) -> Iterator[Vec2]:
    faces = world.geometry.faces
    rises, runs = faces.normals.T
    floors = np.flatnonzero(runs > np.abs(rises))
    floors = np.random.default_rng(0).permutation(floors)  # Of many equal tiles, not just one buried row.
    for face in faces[floors[np.argsort(-runs[floors].round(6), kind="stable")][:_MOST_TRIED]].listed():
        yield (face.a + face.b) * 0.5
