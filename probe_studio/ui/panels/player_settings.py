"""How the player moves."""

from dataclasses import replace
from typing import Any

from probe_studio.controllers.catalogue import CONTROLLERS
from probe_studio.ui.controls.fields import ChoiceField, FlagField, Form, NumberField
from probe_studio.ui.state.studio import Studio

_CONTROLLER_TITLES = {"swept": "Swept moves", "scc": "Unity original"}
_UNITS = {
    "walk_speed": "{unit}/s",
    "walk_acceleration": "{unit}/s²",
    "friction": "{unit}/s²",
    "air_acceleration": "{unit}/s²",
    "gravity": "{unit}/s²",
    "jump_height": "{unit}",
    "frame_rate": "Hz",
}


def _title(controller: str) -> str:
    return _CONTROLLER_TITLES.get(controller, controller)


class PlayerPanel(Form):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)

        def setting(key: str) -> tuple[Any, Any]:
            return (
                lambda: getattr(studio.scene.player, key),
                lambda scene, value: replace(scene, player=replace(scene.player, **{key: value})),
            )

        def scale(key: str) -> Any:
            return lambda: 1.0 if key == "frame_rate" else studio.scene.units.pixels_per_metre

        controller = ChoiceField(
            studio,
            "Controller",
            lambda: (
                {"": f"Usual: {_title(studio.probe.controller)}"}
                | {name: _title(name) for name in CONTROLLERS}
            ),
            lambda: studio.scene.controller,
            lambda scene, name: replace(scene, controller=name),
        )
        tip = "\n".join(f"{_title(each.name)}: {each.summary}" for each in CONTROLLERS.values())
        self.add("Controller", controller, tip=tip)
        for name, title, tip in (
            (
                "Clamping",
                "Stick to the ground",
                "Clamping: move by the probe's distance after each step",
            ),
            (
                "Slope limiting",
                "Stop at steep slopes",
                "Slope limiting: walk up nothing over its slope limit",
            ),
        ):
            flag = FlagField(studio, name, *setting(name.lower().replace(" ", "_")))
            flag.setText(title)
            self.add("", flag, tip=tip)
        for key, unit in _UNITS.items():
            name = key.replace("_", " ").capitalize()
            self.add(f"{name} ({unit})", NumberField(studio, name, *setting(key), scale=scale(key), step=0.5))
