"""The player's character, as a level or its project describes it."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from probe_studio.controllers.catalogue import CONTROLLERS
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Scene
from probe_studio.scene.vector import Vec2


class Fact(NamedTuple):
    value: Any  # It is in the level's own units, seconds and degrees.
    source: str  # Where it was read, such as "SPEED in player.gd". It is empty for the engine's default.


@dataclass
class Character:
    """An importer fills in what it finds. What it leaves out keeps our default."""

    name: str = ""
    shape: Fact | None = None  # "box" or "capsule". A circle is a capsule that is as tall as it is wide.
    size: Fact | None = None  # The whole width and height.
    offset: Fact | None = None  # From the player's origin to the centre of its shape, on the level's axes.
    controller: Fact | None = None
    settings: dict[str, Fact] = field(default_factory=dict)  # The controller's, by name.
    casts: Fact | None = None


def with_character(scene: Scene, character: Character) -> Scene:
    scale = scene.units.pixels_per_metre
    if character.shape and character.size:
        size = Vec2(*character.size.value) * (1 / scale)
        scene = replace(
            scene, capsule=Capsule(scene.capsule.position, shape=character.shape.value, size=size)
        )
    if character.casts:
        scene = replace(scene, casts=character.casts.value)
    if character.controller is None:
        return scene
    controller = CONTROLLERS[character.controller.value]
    settings = {
        each.name: character.settings[each.name].value / each.scale(scene.units)
        if each.scale(scene.units) != 1
        else character.settings[each.name].value
        for each in controller.parameters
        if each.name in character.settings
    }
    scene = replace(scene, controller=controller.name, probe=controller.own_probe or scene.probe)
    return controller.with_settings(scene, settings)
