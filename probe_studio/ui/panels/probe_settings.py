"""The chosen probe's parameters."""

from dataclasses import replace

from probe_studio.plugins.choice import with_probe_settings
from probe_studio.probes.probe import Probe
from probe_studio.scene.model import Scene
from probe_studio.tracing.parameters import Parameter
from probe_studio.ui.controls.fields import Form, NumberField
from probe_studio.ui.controls.widgets import button
from probe_studio.ui.state.studio import Studio


class ProbePanel(Form):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._probe: Probe | None = None

    def refresh(self) -> None:
        if (probe := self.studio.probe) is not self._probe:
            self._probe = probe
            self.clear()
            self.add(lambda: f"{probe.summary}. In files and flags it is {probe.name}.")
            for parameter in probe.parameters:
                self._add_parameter(probe, parameter)
            self.add(
                "",
                button("Reset to defaults", lambda: self._reset(probe)),
                when=lambda: self._is_tuned(probe),
            )
        super().refresh()

    def _is_tuned(self, probe: Probe) -> bool:
        """A file may spell out a value that is the default anyway."""
        return not self.studio.scene.probe_settings.get(probe.name, {}).items() <= probe.settings({}).items()

    def _add_parameter(self, probe: Probe, parameter: Parameter) -> None:
        studio, name = self.studio, parameter.name.replace("_", " ").capitalize()

        def write(scene: Scene, value: float) -> Scene:
            unchanged = value == probe.settings_in(scene)[parameter.name]
            return scene if unchanged else with_probe_settings(scene, probe, {parameter.name: value})

        field = NumberField(
            studio,
            name,
            lambda: probe.settings_in(studio.scene)[parameter.name],
            write,
            scale=lambda: studio.scene.units.pixels_per_metre if parameter.is_length else 1.0,
            step=min(0.01, parameter.default) or 0.01,
        )
        self.add(
            f"{name} ({{unit}})" if parameter.is_length else name + parameter.unit, field, tip=parameter.help
        )
        if parameter.help:
            self.add(lambda: f"{parameter.help}.")

    def _reset(self, probe: Probe) -> None:
        others = {name: each for name, each in self.studio.scene.probe_settings.items() if name != probe.name}
        self.studio.editor.try_edit("Reset probe", lambda scene, _: replace(scene, probe_settings=others))
