"""Choosing a controller, with the probe and the units that it needs."""

from dataclasses import replace

from probe_studio.controllers.catalogue import CONTROLLERS
from probe_studio.controllers.controller import Controller
from probe_studio.scene.model import DEFAULT_PROBE, Scene

_USUAL_PIXELS_PER_METRE = 32.0
_FEWEST_PIXELS = 4.0  # Of a body's height. A smaller body was not drawn in pixels.


def with_character(scene: Scene, controller: Controller) -> Scene:
    probe, units = controller.builtin_probe or scene.probe, scene.units
    if not controller.builtin_probe and any(each.builtin_probe == probe for each in CONTROLLERS.values()):
        probe = "box-cast" if scene.capsule.is_box else DEFAULT_PROBE
    if lacks_pixels(scene, controller):
        units = replace(units, pixels_per_metre=_USUAL_PIXELS_PER_METRE)
    return replace(scene, controller=controller.name, probe=probe, units=units)


def lacks_pixels(scene: Scene, controller: Controller) -> bool:
    """Does a controller that works in pixels have a scene in metres, where each would count as a pixel?"""
    in_metres = scene.units.pixels_per_metre == 1 and scene.capsule.height < _FEWEST_PIXELS
    return in_metres and any(each.in_pixels for each in controller.parameters)
