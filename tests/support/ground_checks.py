"""Games' own ground checks, and small levels to try them on."""

from dataclasses import replace
from pathlib import Path

from probe_studio import Capsule, Scene
from probe_studio.importers.character import Character, Fact
from probe_studio.importers.importing import scene_of_level
from probe_studio.importers.level import Level
from probe_studio.scene.ground_check import GroundCheck, Source
from tests.support.building import solid

BOX, ROUND = Capsule(shape="box", size=(0.8, 1.0)), Capsule(shape="capsule", size=(0.8, 1.6))
READ = {
    "layers": ("Ground",),
    "own_layer": "Default",
    "call": "Physics2D",
    "file": "Assets/Hero.cs",
    "line": 9,
}
MASK = Source("layers", "groundLayer", "Hero")
WIDE = GroundCheck("circle", 0.5, sources=(Source("radius", "checkRadius", "Hero"), MASK), **READ)
RAY = GroundCheck("ray", y=0.5, distance=0.6, sources=(Source("distance", "rayLength", "Hero"), MASK), **READ)
SOUND = GroundCheck("box", width=0.75, height=0.1, sources=(MASK,), **READ)
SLICK = {"rigidbody": {"friction": 0.0}}  # With any friction, the walk finds that it hangs on walls.


def block(name, left, bottom, right, top, layer="Ground", **more):
    return solid(name, (left, bottom), (right, bottom), (right, top), (left, top), layer=layer, **more)


FLOOR, WALL, SHELF = block("Floor", -6, -1, 6, 0), block("Wall", 5, 0, 6, 6), block("Shelf", 1, 1.5, 3, 2)
RAMP = solid("Ramp", (1, 0), (6, 0), (6, 5), layer="Ground")


def scene_with(check, *colliders, body=BOX, **more):
    more = {"casts": "2d", "controller": "rigidbody", "controller_settings": SLICK} | more
    return Scene((FLOOR, *colliders), body, probe="ground-check", ground_check=check, **more)


def imported(check, before=None, colliders=(FLOOR, WALL)):
    level = Level()
    level.character = Character("Hero", Fact("box", ""), Fact((0.8, 1.0), "Hero"), ground_check=check)
    level.character.controller = Fact("rigidbody", "Hero")
    level.character.settings["friction"] = Fact(0.0, "Hero")
    colliders = [replace(each, imported=True) for each in colliders]
    return scene_of_level(Path("Level.unity"), level, colliders, before).scene
