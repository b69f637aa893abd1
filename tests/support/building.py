"""Tiny worlds, and poses worked out from their geometry."""

import math

from probe_studio import Capsule, Collider, Scene, World
from probe_studio.probes.catalogue import PROBES
from probe_studio.probes.probe import run_probe
from probe_studio.scene.writing import scene_bytes


def line(name, *points, **settings):
    return Collider(name, points, **settings)


def solid(name, *points, **settings):
    return Collider(name, points, closed=True, **settings)


def world_of(*colliders):
    return World(Scene(colliders))


def run(probe, colliders, at, radius=0.5, **settings):
    return run_probe(PROBES[probe], world_of(*colliders), Capsule(at, radius), settings)


def slope(degrees, half_length=20, **settings):
    x, y = half_length * math.cos(math.radians(degrees)), half_length * math.sin(math.radians(degrees))
    return line("slope", (-x, -y), (x, y), **settings)


def rest_on_slope(degrees, radius=0.5):
    """The soles of a capsule that rests at x = 0 on a slope through the origin."""
    return 0.0, radius * (1 / math.cos(math.radians(degrees)) - 1)


FLOOR = line("floor", (-3, 0), (3, 0))
WALL = line("wall", (1, 0), (1.2625, 3))
FLOOR_AND_WALL = line("room", (-4, 0), (1, 0), (1.2625, 3))


def scene_text(scene):
    return scene_bytes(scene, {}).decode()
