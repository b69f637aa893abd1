"""A probe as the command line names it: `scc`, `my_probe.py`, or `near-far:reach=0.2,shrink=1e-4`."""

import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from probe_studio.common.errors import UserError
from probe_studio.common.json_values import number
from probe_studio.probes.catalogue import probe_named, problems_with
from probe_studio.probes.probe import Probe
from probe_studio.scene.model import Scene

_WITH_SETTINGS = re.compile(r"(.+):(\w+=[^:/\\]*)")


class Choice(NamedTuple):
    source: Probe | Path
    settings: dict[str, float]


def parse_choice(text: str) -> Choice:
    match = _WITH_SETTINGS.fullmatch(text)
    name, pairs = (match[1], [each.partition("=") for each in match[2].split(",")]) if match else (text, [])
    settings = {key.strip(): number(value, f"{name}: {key}") for key, _, value in pairs}
    try:
        return Choice(
            Path(name) if name.lower().endswith(".py") else probe_named(name.strip().lower()), settings
        )
    except ValueError as error:
        raise UserError(str(error)) from None


def with_probe_settings(scene: Scene, probe: Probe, settings: dict[str, float]) -> Scene:
    for problem in problems_with(probe, settings):
        raise UserError(problem)
    merged = scene.probe_settings.get(probe.name, {}) | settings
    return replace(scene, probe_settings=scene.probe_settings | {probe.name: merged}) if settings else scene
