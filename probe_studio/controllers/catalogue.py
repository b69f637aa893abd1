"""The built-in controllers, by name."""

from probe_studio.common.errors import UserError
from probe_studio.common.files import one_line
from probe_studio.common.words import named
from probe_studio.controllers import godot4, rigidbody, scc, swept
from probe_studio.controllers.controller import Controller
from probe_studio.probes.probe import Probe
from probe_studio.scene.model import GAME_CONTROLLER, Scene
from probe_studio.scene.user_files import is_user_file
from probe_studio.tracing.parameters import problems_with

CONTROLLERS: dict[str, Controller] = {
    each.CONTROLLER.name: each.CONTROLLER for each in (swept, scc, godot4, rigidbody)
}


def controller_named(name: str) -> Controller:
    if name == GAME_CONTROLLER:
        raise UserError('a game runs only with --godot, or after "Run my game" in the window')
    return named(CONTROLLERS, name, "controller")


def controller_of(scene: Scene, probe: Probe) -> Controller:
    """A scene that names none, or one that we do not know, gets the probe's usual controller."""
    return CONTROLLERS.get(scene.controller, CONTROLLERS[probe.controller])


def controller_problems(scene: Scene, *, choice_too: bool = True) -> list[str]:
    """A user's file or game is not run to learn its settings, so those are checked once it is loaded."""
    problems = [
        f"controller: {each}" for each in _unknown(scene.controller) if choice_too and scene.controller
    ]
    for name in scene.controller_settings:
        if name not in CONTROLLERS:
            found = [] if is_user_file(name) or name == GAME_CONTROLLER else _unknown(name)
        elif CONTROLLERS[name].uses_player_settings:
            found = [f'{name} takes its settings from "player"']
        else:
            found = setting_problems(scene, CONTROLLERS[name])
        problems += [f"controller_settings: {each}" for each in found]
    return problems


def setting_problems(scene: Scene, controller: Controller) -> list[str]:
    parameters = controller.parameters_in(scene.units)
    return problems_with(controller.name, parameters, controller.chosen_in(scene), scene.units)


def _unknown(name: str) -> list[str]:
    if is_user_file(name):
        return [f"a scene never runs a file, so load {one_line(name)} yourself, or name it with --controller"]
    try:
        controller_named(name)
    except UserError as error:
        return [str(error)]
    return []
