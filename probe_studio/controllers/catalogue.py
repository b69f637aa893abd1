"""The built-in controllers, by name."""

from probe_studio.common.errors import UserError
from probe_studio.common.words import named
from probe_studio.controllers import godot4, scc, swept
from probe_studio.controllers.controller import Controller
from probe_studio.probes.probe import Probe
from probe_studio.scene.model import Scene

CONTROLLERS = {
    controller.name: controller for controller in (swept.CONTROLLER, scc.CONTROLLER, godot4.CONTROLLER)
}


def controller_named(name: str) -> Controller:
    return named(CONTROLLERS, name, "controller")


def controller_of(scene: Scene, probe: Probe) -> Controller:
    """A scene that names none, or one that we do not know, gets the probe's usual controller."""
    return CONTROLLERS.get(scene.controller, CONTROLLERS[probe.controller])


def controller_warnings(scene: Scene) -> list[str]:
    try:
        controller_named(scene.controller or swept.CONTROLLER.name)
    except UserError as error:
        return [f"controller: {error}"]
    return []
