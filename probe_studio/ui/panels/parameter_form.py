"""The rows of a form for any list of parameters."""

from collections.abc import Callable, Sequence
from functools import partial

from probe_studio.common.errors import UserError
from probe_studio.scene.model import Scene
from probe_studio.tracing.parameters import Parameter
from probe_studio.ui.controls.fields import FlagField, Form, NumberField

Read = Callable[[Scene, str], float]
Write = Callable[[Scene, str, float], Scene]

_UNDECLARED = "“As typed” is passed on with no change of unit. To give it one, annotate it, as in "
_UNDECLARED += "{name}: probe_studio.Length"
_STEPS = {"count": 1.0, "angle": 1.0, "speed": 0.1, "acceleration": 1.0}
_FINE_STEP = 0.01


def add_parameters(
    form: Form, parameters: Sequence[Parameter], read: Read, write: Write, *, help_beneath: bool = True
) -> None:
    """`read` and `write` take a parameter's name, and deal in metres. A value is checked before `write`."""
    for parameter in parameters:
        _add_parameter(form, parameter, read, write)
        if parameter.help and help_beneath:
            form.add(partial("{}.".format, parameter.help))
    if undeclared := [each.name for each in parameters if each.kind == "undeclared"]:
        form.add(lambda: _UNDECLARED.format(name=undeclared[0]))


def _add_parameter(form: Form, parameter: Parameter, read: Read, write: Write) -> None:
    studio, title = form.studio, parameter.name.replace("_", " ").capitalize()

    def changed(scene: Scene, value: float) -> Scene:
        if value == read(scene, parameter.name):
            return scene
        if problem := parameter.problem_with(value, scene.units):
            raise UserError(problem)
        return write(scene, parameter.name, parameter.usable(value))

    def caption() -> str:
        unit = "as typed" if parameter.kind == "undeclared" else parameter.symbol(studio.scene.units)
        return f"{title} ({unit})" if unit else title

    if parameter.kind == "flag":
        box = FlagField(studio, title, lambda: bool(read(studio.scene, parameter.name)), changed)
        form.add("", box, tip=parameter.help)
    else:
        field = NumberField(
            studio,
            title,
            lambda: float(read(studio.scene, parameter.name)),
            changed,
            scale=lambda: parameter.scale(studio.scene.units),
            step=_STEPS.get(parameter.kind) or min(_FINE_STEP, abs(parameter.default)) or _FINE_STEP,
        )
        form.add(caption, field, tip=parameter.help)
