"""Recorded frames of each controller, events included."""

from dataclasses import replace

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
    inputs = (Input((1, -1)[at // _TURN_EVERY % 2], at % _JUMP_EVERY == 0) for at in range(frames))
    run = simulate(setup, Script(body.position, packed(inputs)))
    assert len(run.frames) == frames, run.ending
    events_in(run)
