"""Levels for Godot 4's body to walk: those that were measured in the engine, and small ones made here."""

from dataclasses import replace

from probe_studio import Capsule, Collider, Scene, Vec2
from probe_studio.controllers.godot4 import CONTROLLER
from probe_studio.scene.units import Units
from tests.support.godot_runs import RUNS, scene_of

PX = 1 / 32
BOX = Capsule(Vec2(1, 0), shape="box", size=Vec2(20 * PX, 30 * PX))


def measured(name):
    in_pixels = [each.name for each in CONTROLLER.parameters if each.in_pixels]
    settings = {key: each * PX if key in in_pixels else each for key, each in RUNS[name]["settings"].items()}
    return CONTROLLER.with_settings(replace(scene_of(RUNS[name]), controller="godot4"), settings)


def block(name, left, right, top, depth=1.0):
    return Collider(name, [(left, top), (right, top), (right, top - depth), (left, top - depth)], closed=True)


def godot(*colliders, **settings):
    scene = Scene(colliders, BOX, units=Units(32, True), probe="godot4", controller="godot4")
    return CONTROLLER.with_settings(scene, settings)


HILL = Collider("hill", [(0, 0), (4, 0), (7, -3), (14, -3), (14, -5), (0, -5)], closed=True)
LIP = block("bridge", 14, 18, -3 + 0.25 * PX)
