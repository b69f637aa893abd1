"""A probe or a controller as the command line names it: `my_probe.py`, or `scc:reach=0.2,skin=0.02`."""

import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from probe_studio.controllers.catalogue import controller_named
from probe_studio.controllers.controller import Controller
from probe_studio.plugins.typed_settings import check_spelling, typed_settings
from probe_studio.probes.catalogue import probe_named
from probe_studio.probes.game_probe import GAME_PROBE
from probe_studio.probes.probe import Probe
from probe_studio.scene.model import GAME_CONTROLLER, Scene
from probe_studio.scene.user_files import is_user_file

_WITH_SETTINGS = re.compile(r"(.+):(\w+=[^:/\\]*)")
_OF_THE_GAME = re.compile(rf"({GAME_CONTROLLER}):(.+=.*)", re.I)  # These names begin with a node's path.


class Choice(NamedTuple):
    source: Probe | Path
    settings: dict[str, str]  # As typed, since their meaning depends on the parameters and on the scene.


def parse_choice(text: str) -> Choice:
    name, pairs = _name_and_settings(text)
    for key, value in pairs.items() if name.strip().lower() != GAME_PROBE.name else ():
        check_spelling(value, f"{name}: {key}")
    return Choice(Path(name) if is_user_file(name) else probe_named(name.strip().lower()), pairs)


def controller_file(text: str) -> Path | None:
    name, _ = _name_and_settings(text)
    return Path(name) if is_user_file(name) else None


def names_the_game(text: str) -> bool:
    return _name_and_settings(text)[0].strip().lower() == GAME_CONTROLLER


def with_controller(scene: Scene, text: str, own: Controller | None = None) -> Scene:
    """`own` is the user's file or game that the text names, loaded. A scene keeps only its settings."""
    name, pairs = _name_and_settings(text)
    controller = own or controller_named(name.strip().lower())
    settings = typed_settings(controller.name, controller.parameters_in(scene.units), pairs, scene.units)
    return controller.with_settings(scene if own else replace(scene, controller=controller.name), settings)


def setting_names(text: str) -> list[str]:
    return list(_name_and_settings(text)[1])


def _name_and_settings(text: str) -> tuple[str, dict[str, str]]:
    match = _OF_THE_GAME.fullmatch(text) or _WITH_SETTINGS.fullmatch(text)
    pairs = [each.partition("=") for each in match[2].split(",")] if match else []
    return match[1] if match else text, {key.strip(): value for key, _, value in pairs}


def with_typed_settings(scene: Scene, probe: Probe, texts: dict[str, str]) -> Scene:
    return probe.with_settings(
        scene, typed_settings(probe.name, probe.parameters_in(scene.units), texts, scene.units)
    )
