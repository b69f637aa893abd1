"""A user's own controller: a Python file, which runs in a worker process and is used like any other."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from probe_studio.common.bundled import RESOURCES
from probe_studio.controllers.controller import BodyState, Controller
from probe_studio.controllers.frame import FrameTracer
from probe_studio.physics.godot import loader
from probe_studio.physics.world import World
from probe_studio.plugins.controller_code import FRAME_RATE, ControllerCode, activity
from probe_studio.plugins.user_file import Proxy, UserFile
from probe_studio.probes.godot4.settings import BODY_SETTINGS
from probe_studio.probes.probe import Probe
from probe_studio.scene.model import Scene
from probe_studio.scene.units import METRES, Units

ANSWER_WITHIN = 2.0  # Seconds.
TEMPLATES = {
    "A simple start, with acceleration and coyote time": "simple",
    "A Godot 4 script, with move_and_slide": "godot_script",
    "A box with rays, as in Unity tutorials": "box_and_rays",
}


def template(name: str, units: Units = METRES, numbers: Mapping[str, float] | None = None) -> str:
    """`numbers` are the settings of the character that it replaces. Its speeds and gravity are written in."""
    text, scale = (RESOURCES / "controllers" / f"{name}.py").read_text("utf-8"), units.pixels_per_metre
    has_pixels = units.symbol == "px" and "PX = 1 / 32" in text
    for setting, value in (numbers or {}).items():
        if setting in ("speed", "jump_speed", "gravity"):
            number = f"{value * scale:g} * PX" if has_pixels else repr(float(f"{value:g}"))
            text = re.sub(rf"(?m)^(    {setting}: [\w.]+ = )[^,]+", rf"\g<1>{number}", text)
    return text.replace("PX = 1 / 32", f"PX = 1 / {scale:g}") if has_pixels else text


class UserController(UserFile):
    """`controller` is a new object after each load."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, ControllerCode)
        self.controller = Controller(
            path.name,
            path.name,
            "Your own controller",
            Proxy(self, None),
            (FRAME_RATE,),
            activity,
            is_users=True,
        )

    def load(self) -> None:
        proxy, described = self._load(ANSWER_WITHIN)
        summary, parameters = described or (self.controller.summary, self.controller.parameters)
        slides = {each.name for each in BODY_SETTINGS} <= {each.name for each in parameters}
        self.controller = self.controller._replace(
            summary=summary, function=proxy, parameters=parameters, uses_move_and_slide=slides
        )

    def run(self, proxy: Proxy, /, *arguments: Any, **settings: float) -> BodyState:
        world: FrameTracer = arguments[0]
        probe = world.chosen_probe
        name = f"{self.path.name} (or its probe {probe.name})" if probe.is_users else self.path.name
        compiling = "safe_margin" in settings and loader.is_compiling()
        context = world.units, probe, world.probe_settings, world.silent, world.dt, compiling
        state, steps, runs = self._call_in(name, world, _run_frame, proxy, arguments[1:], settings, *context)
        world.steps += steps
        world.runs += [run._replace(probe=run.probe or probe) for run in runs]
        return state  # type: ignore[no-any-return]


def _run_frame(
    world: World,
    code: ControllerCode,
    arguments: tuple[Any, ...],
    settings: dict[str, float],
    units: Units,
    probe: Probe,
    probe_settings: dict[str, float],
    silent: bool,
    dt: float,
    compiling: bool,
) -> object:
    loader.use_plain_kernel(compiling)
    frame = FrameTracer(Scene(units=units), world, probe)
    frame.probe_settings, frame.silent, frame.dt = probe_settings, silent, dt
    state = code(frame, *arguments, **settings)
    # The chosen probe may be a user's function, which cannot be sent back.
    runs = [run._replace(probe=None) if run.probe is probe else run for run in frame.runs]  # type: ignore[arg-type]
    return state, [] if silent else frame.steps, runs
