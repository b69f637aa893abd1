"""How the player moves."""

from dataclasses import replace
from typing import Any

from probe_studio.controllers.catalogue import CONTROLLERS
from probe_studio.ui.controls.fields import ChoiceField, FlagField, Form, NumberField
from probe_studio.ui.state.studio import Studio

_UNITS = {
    "walk_speed": "{unit}/s",
    "walk_acceleration": "{unit}/s²",
    "friction": "{unit}/s²",
    "air_acceleration": "{unit}/s²",
    "gravity": "{unit}/s²",
    "jump_height": "{unit}",
    "frame_rate": "Hz",
}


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
                {"": f"The probe's usual ({studio.probe.controller})"} | {name: name for name in CONTROLLERS}
            ),
            lambda: studio.scene.controller,
            lambda scene, name: replace(scene, controller=name),
        )
        tip = "\n".join(f"{each.name}: {each.summary}" for each in CONTROLLERS.values())
        self.add("Controller", controller, tip=tip)
        clamping = FlagField(studio, "Clamping", *setting("clamping"))
        clamping.setToolTip("Move the soles by the probe's distance after each step on foot")
        self.add("", clamping)
        self.add("", FlagField(studio, "Slope limiting", *setting("slope_limiting")))
        for key, unit in _UNITS.items():
            name = key.replace("_", " ").capitalize()
            self.add(f"{name} ({unit})", NumberField(studio, name, *setting(key), scale=scale(key), step=0.5))
