"""A probe or a controller as the command line names it: `my_probe.py`, or `scc:reach=0.2,skin=0.02`."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from probe_studio.common.errors import UserError
from probe_studio.common.json_values import flag, number
from probe_studio.common.words import named
from probe_studio.controllers.catalogue import controller_named
from probe_studio.probes.catalogue import probe_named
from probe_studio.probes.probe import Probe
from probe_studio.scene.model import Scene
from probe_studio.scene.player import Player
from probe_studio.tracing.parameters import problems_with

_WITH_SETTINGS = re.compile(r"(.+):(\w+=[^:/\\]*)")


class Choice(NamedTuple):
    source: Probe | Path
    settings: dict[str, float]


def parse_choice(text: str) -> Choice:
    name, pairs = _name_and_settings(text)
    settings = {key: number(value, f"{name}: {key}") for key, value in pairs.items()}
    return Choice(Path(name) if name.lower().endswith(".py") else probe_named(name.strip().lower()), settings)


def with_controller(scene: Scene, text: str) -> Scene:
    """Both of today's controllers take the settings of the scene's `player`."""
    name, pairs = _name_and_settings(text)
    controller = controller_named(name.strip().lower())
    kinds = {
        key: flag if isinstance(value, bool) else number
        for key, value in vars(Player()).items()
        if key != "extra"
    }
    settings: dict[str, Any] = {key: named(kinds, key, "setting")(value, key) for key, value in pairs.items()}
    return replace(scene, controller=controller.name, player=replace(scene.player, **settings))


def _name_and_settings(text: str) -> tuple[str, dict[str, str]]:
    match = _WITH_SETTINGS.fullmatch(text)
    pairs = [each.partition("=") for each in match[2].split(",")] if match else []
    return match[1] if match else text, {key.strip(): value for key, _, value in pairs}


def with_probe_settings(scene: Scene, probe: Probe, settings: dict[str, float]) -> Scene:
    for problem in problems_with(probe.name, probe.parameters, settings):
        raise UserError(problem)
    merged = scene.probe_settings.get(probe.name, {}) | settings
    return replace(scene, probe_settings=scene.probe_settings | {probe.name: merged}) if settings else scene
