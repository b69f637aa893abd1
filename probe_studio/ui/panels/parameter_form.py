"""The settings of a probe or a controller."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from probe_studio.audit.assumptions import is_the_imported_one
from probe_studio.common.errors import UserError
from probe_studio.controllers.catalogue import CONTROLLERS
from probe_studio.controllers.controller import Controller
from probe_studio.probes.catalogue import PRESETS
from probe_studio.probes.game_probe import GAME_PROBE
from probe_studio.probes.probe import Probe
from probe_studio.scene.model import Scene
from probe_studio.scene.pending import is_imported, pending_fixes, taken_back, with_fix
from probe_studio.tracing.parameters import Parameter
from probe_studio.ui.controls.fields import ChoiceField, FlagField, Form, NumberField
from probe_studio.ui.controls.widgets import ControllerPicker, Picker, button
from probe_studio.ui.panels.assumed_values import add_other_assumptions, add_warnings, status_beside
from probe_studio.ui.panels.body_settings import add_body
from probe_studio.ui.panels.ground_check_form import add_ground_check
from probe_studio.ui.panels.pending_fixes import PendingFixList
from probe_studio.ui.state.studio import Studio

_UNDECLARED = "“As typed” is passed on with no change of unit. To give it one, annotate it, as in "
_UNDECLARED += "{name}: probe_studio.Length"
_STEPS = {"count": 1.0, "angle": 1.0, "speed": 0.1, "acceleration": 1.0}
_FINE_STEP = 0.01


class SettingsForm(Form):
    """The settings of whichever probe or controller is chosen."""

    lasting_rows = 0  # These rows come first, and stay whichever is chosen.

    def __init__(
        self, studio: Studio, chosen: Callable[[], Probe | Controller], *, help_beneath: bool
    ) -> None:
        super().__init__(studio)
        self._chosen, self._help_beneath = chosen, help_beneath
        self._built_for: object = None

    def refresh(self) -> None:
        scene, owner = self.studio.scene, self._chosen()
        if (
            subject := (owner, scene.units, is_imported(scene), _has_status(scene, owner))
        ) != self._built_for:
            self._built_for = subject
            self.clear(self.lasting_rows)
            self._add_rows(owner)
        super().refresh()

    def _add_rows(self, owner: Probe | Controller) -> None:
        studio, parameters = self.studio, owner.parameters_in(self.studio.scene.units)

        def reset() -> None:
            studio.editor.try_edit("Reset settings", lambda scene, _: owner.with_defaults(scene))

        def is_tuned() -> bool:
            return owner.settings_in(studio.scene) != owner.settings_in(owner.with_defaults(studio.scene))

        for parameter in parameters:
            _add_parameter(self, owner, parameter)
            if parameter.help and self._help_beneath:
                self.add(partial("{}.".format, parameter.help))
        if undeclared := [each.name for each in parameters if each.kind == "undeclared"]:
            self.add(lambda: _UNDECLARED.format(name=undeclared[0]), when=lambda: owner.is_users)
        self.add("", button("Reset to defaults", reset), when=is_tuned)
        self.add(lambda: f"{owner.summary}. In files and flags it is {owner.name}.")


class ProbeForm(SettingsForm):
    """The toolbar lists the probes that suit the body, and this form has the others too."""

    lasting_rows = 2

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio, lambda: studio.probe, help_beneath=True)
        self.picker = Picker("Any probe", studio.choose_probe, widest="")
        self.add("Probe", self.picker)
        titles = {GAME_PROBE.name: "None", **{each.name: each.title for each in PRESETS}}
        field = ChoiceField(
            studio,
            "Preset",
            lambda: titles,
            lambda: studio.probe.name,
            lambda scene, name: replace(scene, probe=name),
        )
        self.add("Preset", field, when=lambda: studio.probe.name in titles, tip="Checks that many games use")

    def refresh(self) -> None:
        self.picker.show_choices(self.studio.offered_probes, self.studio.probe.name)
        super().refresh()

    def _add_rows(self, owner: Probe | Controller) -> None:
        if owner is GAME_PROBE:
            add_ground_check(self)
        else:
            super()._add_rows(owner)


class BodyForm(SettingsForm):
    """How the body moves, its shape and place, and its controller's settings."""

    lasting_rows = 2

    def __init__(self, studio: Studio, edit_check: Callable[[], None]) -> None:
        super().__init__(studio, lambda: studio.controller, help_beneath=False)
        self._edit_check = edit_check
        self.picker = ControllerPicker(studio, "How the body moves")
        self.add("Moves as", self.picker)
        self.pending = PendingFixList(studio)
        self.add_across(self.pending, when=lambda: bool(pending_fixes(studio.scene)))

    def _add_rows(self, owner: Probe | Controller) -> None:
        add_warnings(self)
        add_other_assumptions(self, self._edit_check)
        # An engine's body comes with its size, and its settings are what gets tuned.
        has_its_size = is_imported(self.studio.scene) or self.studio.controller.builtin_probe
        parts = partial(add_body, self), partial(super()._add_rows, owner)
        for add in reversed(parts) if has_its_size else parts:
            add()

    def refresh(self) -> None:
        self.picker.refresh()
        self.pending.refresh()
        super().refresh()


def _has_status(scene: Scene, owner: Probe | Controller) -> bool:
    """Are its settings those of the imported character?"""
    controller = (
        CONTROLLERS.get(owner.name) if isinstance(owner, Controller) or owner.shares_settings else None
    )
    return bool(
        is_imported(scene) and scene.controller and controller and is_the_imported_one(controller, scene)
    )


def _add_parameter(form: Form, owner: Probe | Controller, parameter: Parameter) -> None:
    studio, title = form.studio, parameter.name.replace("_", " ").capitalize()

    def read(scene: Scene) -> float:
        return owner.settings_in(scene)[parameter.name]

    def changed(scene: Scene, value: float) -> Scene:
        if value == read(scene):
            return scene
        if problem := parameter.problem_with(value, scene.units):
            raise UserError(problem)
        typed = owner.with_settings(scene, {parameter.name: parameter.usable(value)})
        if owner is studio.game.controller:  # The game's own values are known, so another one is a trial.
            return with_fix(scene, typed, f"Set {parameter.name} to {parameter.text(value, scene.units)}", "")
        # What is typed over a fix is a correction.
        return replace(typed, pending=tuple(pending_fixes(typed)))

    def mark() -> str:
        scene = studio.scene
        fixes = (each for each in pending_fixes(scene) if each.setting == parameter.name)
        return "● pending" * any(read(taken_back(scene, each)) != read(scene) for each in fixes)

    def caption() -> str:
        unit = "as typed" if parameter.kind == "undeclared" else parameter.symbol(studio.scene.units)
        return "\n".join(filter(None, (f"{title} ({unit})" if unit else title, mark())))

    def is_of_use() -> bool:
        return not parameter.for_platforms or any(each.motion for each in studio.scene.colliders)

    has_status = _has_status(studio.scene, owner)
    status = [status_beside(studio, parameter.name, parameter.name)] if has_status else []
    if parameter.kind == "flag":
        box = FlagField(studio, title, lambda: bool(read(studio.scene)), changed)
        box.setText(title * (not status))  # Its own text would widen the fields' column.
        form.add(caption if status else mark, box, *status, tip=parameter.help, when=is_of_use)
    else:
        field = NumberField(
            studio,
            title,
            lambda: float(read(studio.scene)),
            changed,
            scale=lambda: parameter.scale(studio.scene.units),
            step=_STEPS.get(parameter.kind) or min(_FINE_STEP, abs(parameter.default)) or _FINE_STEP,
        )
        form.add(caption, field, *status, tip=parameter.help, when=is_of_use)
