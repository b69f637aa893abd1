"""Recorded frames of each controller, events included."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import Box2D

from benchmarks.levels import among_platforms, hills
from benchmarks.timing import Figure, seconds
from probe_studio import Scene, World
from probe_studio.controllers.step import Setup
from probe_studio.probes.catalogue import PROBES
from probe_studio.runs.events import events_in
from probe_studio.runs.recording import simulate
from probe_studio.runs.scripts import Script
from probe_studio.scene.player import Input, packed
from probe_studio.scene.units import Units

# Each has a controller, a probe and the body's shape.
CHARACTERS = {
    "godot4": ("godot4", "godot4", "capsule"),
    "swept": ("swept", "near-far", "spheres"),
    "swept box": ("swept", "box-cast", "box"),
    "scc": ("scc", "scc", "spheres"),
    "rigidbody": ("rigidbody", "near-far", "capsule"),
}
_TURN_EVERY, _JUMP_EVERY = 600, 150  # Frames.
_FRAMES, _ROUNDS = 1200, 5


def measure_ratios() -> Iterator[Figure]:
    """Each two are timed in turns."""

    def ratio(*works: Callable[[], object]) -> float:
        one, other = map(min, zip(*(map(seconds, works) for _ in range(_ROUNDS)), strict=True))
        return one / other

    moving = among_platforms(50)
    still = replace(moving, colliders=[replace(each, motion=None) for each in moving.colliders])
    for (name, one), other in zip(setups_in(moving).items(), setups_in(still).values(), strict=True):
        times = ratio(partial(play, one, _FRAMES), partial(play, other, _FRAMES))
        yield Figure(f"A played frame among 50 moving platforms, over a still one: {name}", "", times)
    setup = setups_in(hills(500))["rigidbody"]
    times = ratio(partial(play, setup, _FRAMES), _bare_box2d(setup))
    yield Figure("A played frame of rigidbody, over a step of one lasting Box2D world", "", times)


def setups_in(scene: Scene) -> dict[str, Setup]:
    scene = replace(scene, units=Units(32))  # Godot's defaults are in pixels.
    world, setups = World(scene), {}
    for name, (controller, probe, shape) in CHARACTERS.items():
        # It starts a little up, since a box does not fit where round feet rest.
        body = scene.capsule.reshaped(shape, 1, 2).at(scene.capsule.position + (0.0, 1.0))
        setups[name] = Setup(replace(scene, capsule=body, controller=controller), world, PROBES[probe])
    return setups


def play(setup: Setup, frames: int) -> None:
    """It walks to and fro, and jumps now and then."""
    body = setup.scene.capsule
    run = simulate(setup, Script(body.position, packed(_inputs(frames))))
    assert len(run.frames) == frames, run.ending
    events_in(run)


def _inputs(frames: int) -> Iterator[Input]:
    return (Input((1, -1)[at // _TURN_EVERY % 2], at % _JUMP_EVERY == 0) for at in range(frames))


def _bare_box2d(setup: Setup) -> Callable[[], None]:
    """The same keys move a capsule in a plain world, with no ground check and no record."""
    settings, start, inputs = setup.arguments, tuple(setup.scene.capsule.position), list(_inputs(_FRAMES))
    world = Box2D.b2World((0, -settings["gravity"]))
    for each in setup.scene.colliders:
        world.CreateStaticBody(shapes=Box2D.b2ChainShape(vertices_chain=each.points.tolist()))
    ends = [Box2D.b2CircleShape(radius=0.5, pos=(0, height)) for height in (0.5, 1.5)]
    waist = Box2D.b2PolygonShape(box=(0.49, 0.5, (0, 1), 0))
    body = world.CreateDynamicBody(fixedRotation=True, shapes=[*ends, waist])
    speed, jump_speed, dt = settings["speed"], settings["jump_speed"], setup.dt

    def steps() -> None:
        body.position, path = start, []
        for move, jump in inputs:
            body.linearVelocity = speed * move, jump_speed if jump else body.linearVelocity.y
            world.Step(dt, 8, 3)
            path.append(tuple(body.position))

    return steps
