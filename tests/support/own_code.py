"""Playing a user's controller in tests."""

from probe_studio import World
from probe_studio.controllers.step import Setup
from probe_studio.probes.catalogue import PROBES
from tests.support.playing import recorded


def loaded(own, source):
    own.path.write_text(source, "utf-8")
    own.load()
    return own.controller


def setup_of(controller, scene, probe=PROBES["near-far"], **settings):
    scene = controller.with_settings(scene, settings)
    return Setup(scene, World(scene), probe, controller)


def played(controller, scene, inputs, probe=PROBES["near-far"], **settings):
    setup = setup_of(controller, scene, probe, **settings)
    return recorded(setup, scene.capsule.position, inputs)
