"""The chosen probe's parameters."""

from dataclasses import replace

from probe_studio.plugins.choice import with_probe_settings
from probe_studio.probes.probe import Probe
from probe_studio.ui.controls.fields import Form
from probe_studio.ui.controls.widgets import button
from probe_studio.ui.panels.parameter_form import add_parameters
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
            add_parameters(
                self,
                probe.parameters,
                lambda scene, name: probe.settings_in(scene)[name],
                lambda scene, name, value: with_probe_settings(scene, probe, {name: value}),
            )
            self.add(
                "",
                button("Reset to defaults", lambda: self._reset(probe)),
                when=lambda: self._is_tuned(probe),
            )
        super().refresh()

    def _is_tuned(self, probe: Probe) -> bool:
        """A file may spell out a value that is the default anyway."""
        return not self.studio.scene.probe_settings.get(probe.name, {}).items() <= probe.settings({}).items()

    def _reset(self, probe: Probe) -> None:
        others = {name: each for name, each in self.studio.scene.probe_settings.items() if name != probe.name}
        self.studio.editor.try_edit("Reset probe", lambda scene, _: replace(scene, probe_settings=others))
