"""Short runs of a box or a ball in any controller, in a scene of 32 pixels a metre."""

from probe_studio import Capsule, Scene, World
from probe_studio.controllers.step import Setup
from probe_studio.probes.catalogue import PROBES
from probe_studio.runs.events import events_in
from probe_studio.scene.units import Units
from tests.support.building import solid
from tests.support.playing import recorded

BOX, BALL = Capsule(shape="box", size=(0.8, 1.0)), Capsule(shape="capsule", size=(0.8, 1.0))


def block(left, right, top, name=""):
    return solid(name or f"at {left}", (left, -1), (right, -1), (right, top), (left, top))


TILES = [block(x, x + 1, 0) for x in range(-3, 30)]


def played(controller, body, colliders, start, inputs, **settings):
    scene = Scene(
        colliders,
        body.at(start),
        units=Units(32),
        controller=controller,
        controller_settings={controller: settings} if settings else {},
    )
    probe = "godot4" if controller == "godot4" else "box-cast" if body.is_box else "near-far"
    setup = Setup(scene, World(scene), PROBES[probe])
    return setup, recorded(setup, scene.capsule.position, inputs)


def kinds(setup, run):
    return {event.kind for event in events_in(run)}
