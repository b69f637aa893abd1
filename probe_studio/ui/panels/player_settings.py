"""How the character moves: the settings of the chosen controller."""

from probe_studio.controllers.controller import Controller
from probe_studio.ui.controls.fields import Form
from probe_studio.ui.controls.widgets import button
from probe_studio.ui.panels.parameter_form import add_parameters
from probe_studio.ui.state.studio import Studio


class PlayerPanel(Form):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._built_for: object = None

    def refresh(self) -> None:
        controller, units = self.studio.controller, self.studio.scene.units
        if (controller, units) != self._built_for:
            self._built_for = controller, units
            self.clear()
            self._add_the_rows(controller)
        super().refresh()

    def _add_the_rows(self, controller: Controller) -> None:
        studio = self.studio
        add_parameters(
            self,
            controller.parameters_in(studio.scene.units),
            lambda scene, name: controller.settings_in(scene)[name],
            lambda scene, name, value: controller.with_settings(scene, {name: value}),
            help_beneath=False,
        )

        def reset() -> None:
            studio.editor.try_edit("Reset character", lambda scene, _: controller.with_defaults(scene))

        def is_tuned() -> bool:
            return controller.settings_in(studio.scene) != controller.settings_in(
                controller.with_defaults(studio.scene)
            )

        self.add("", button("Reset to defaults", reset), when=is_tuned)
        self.add(lambda: f"{controller.summary}. In files and flags it is {controller.name}.")
