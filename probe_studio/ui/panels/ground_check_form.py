"""The rows that set a game's own ground check: by its values, or by a pasted line of C#."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from probe_studio.audit.assumptions import check_status
from probe_studio.common.errors import UserError
from probe_studio.common.files import one_line
from probe_studio.common.words import as_sentence
from probe_studio.editing.typed_numbers import typed_number, typed_numbers
from probe_studio.probes.game_probe import GAME_PROBE, place_text, settings_in_use
from probe_studio.scene.ground_check import GroundCheck, layers_in, layers_text
from probe_studio.scene.model import Scene
from probe_studio.scene.pending import is_imported, with_check_corrected
from probe_studio.scene.vector import Vec2
from probe_studio.tracing.parameters import Parameter
from probe_studio.ui.controls.fields import ChoiceField, Form, LiveRow, NumberField, TextField
from probe_studio.ui.controls.widgets import column, holding, paragraph
from probe_studio.ui.panels.assumed_values import ValueStatus
from probe_studio.ui.state.studio import Studio

if TYPE_CHECKING:
    from probe_studio.importers.unity.pasted import Answer, Kind

_SHAPES = {"ray": "Ray", "circle": "Circle", "box": "Box", "capsule": "Capsule", "body": "The body"}
_TITLES = {"x": "Across", "y": "Up", "count": "How many", "max_angle": "Steepest"}
_RARE = "x", "direction", "max_angle", "count", "tag"  # These wait behind "More" while they are unused.
_EXAMPLES = {
    "number": "0.2",
    "vector": "x, y",
    "point": "x, y from the soles",
    "layers": "Ground + Platforms",
}


def add_ground_check(form: Form) -> None:
    studio, more = form.studio, QCheckBox("More settings")
    pasting = _Pasting(studio)
    more.setAccessibleName("More settings of the check")
    more.toggled.connect(lambda: form.refresh())

    def check() -> GroundCheck:
        return studio.scene.ground_check

    def applies(name: str) -> bool:
        is_unused = name in _RARE and getattr(check(), name) == getattr(GroundCheck(), name)
        is_wanted = more.isChecked() or not is_unused or name in check().assumed
        return name in settings_in_use(check()) and is_wanted

    form.add(
        lambda: one_line(f"Read from {place_text(check().file, check().line)}"),
        when=lambda: bool(check().file),
    )
    form.add_across(_Quote(studio), when=lambda: bool(check().text) and not pasting.is_in_use)
    form.add(
        "Your game's check was not read. Paste its line, or set it below.",
        when=lambda: bool(studio.scene.source) and check() == GroundCheck(),
    )
    form.add_across(pasting, when=lambda: not check().file or more.isChecked())
    for parameter in GAME_PROBE.parameters_in(studio.scene.units):
        if (name := parameter.name) == "own_layer":
            continue
        title = _TITLES.get(name, name.capitalize())
        unit = "" if parameter.kind == "text" else parameter.symbol(studio.scene.units)
        status = ValueStatus(
            studio, f"the check's {name}", partial(check_status, name=name), _confirming(name)
        )
        caption = f"{title} ({unit})" if unit else title
        field = _field(studio, parameter, f"Check {name.replace('_', ' ')}")
        form.add(
            caption,
            field,
            *[status] * is_imported(studio.scene),
            when=partial(applies, name),
            tip=parameter.help,
        )
    form.add("", more)


def _confirming(name: str) -> Callable[[Scene], Scene]:
    return lambda scene: with_check_corrected(scene, {name: getattr(scene.ground_check, name)})


def _field(studio: Studio, parameter: Parameter, title: str) -> QWidget:
    name = parameter.name

    def read() -> Any:
        return getattr(studio.scene.ground_check, name)

    def write(scene: Scene, value: Any) -> Scene:
        if problem := parameter.problem_with(value, scene.units):
            raise UserError(problem)
        is_same = value == getattr(scene.ground_check, name)
        return scene if is_same else with_check_corrected(scene, {name: value})

    if name == "shape":
        return ChoiceField(studio, title, lambda: _SHAPES, read, write)
    if name == "layers":
        return TextField(
            studio, title, lambda: layers_text(read()), lambda scene, text: write(scene, _mask(scene, text))
        )
    if name == "tag":
        return TextField(studio, title, read, lambda scene, text: write(scene, text.strip()))
    step, scale = 0.01 if parameter.kind == "length" else 1.0, parameter.scale(studio.scene.units)
    return NumberField(studio, title, read, write, scale=lambda: scale, step=step, decimals=6)


def _mask(scene: Scene, text: str) -> tuple[str, ...] | None:
    """A misspelt layer would make all the ground a fault, so a name must be one that is known."""
    known = {*_layers_of(scene), *(scene.ground_check.layers or ())}
    spelt = {each.lower(): each for each in known}
    if not (names := layers_in(text)) or not _layers_of(scene):
        return names
    if unknown := [each for each in names if each.lower() not in spelt]:
        raise UserError(f"the level has no layer {unknown[0]}; it has {', '.join(sorted(known))}")
    return tuple(sorted(each if each in known else spelt[each.lower()] for each in names))


def _layers_of(scene: Scene) -> list[str]:
    return sorted({each.layer for each in scene.colliders} - {""})


class _Quote(LiveRow):
    """The game's own line."""

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio, self._text = studio, paragraph(style="code")
        self._text.setAccessibleName("The check's line")
        self.setLayout(column(self._text))

    def refresh(self) -> None:
        # A line may break after a dot or a bracket, since one name can be wider than the form.
        text = one_line(self._studio.scene.ground_check.text.strip()[:400])
        self._text.setText(text.replace("(", "(\N{ZERO WIDTH SPACE}"))


class _Pasting(LiveRow):
    """It asks for each value that the pasted code names, and does not give."""

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio, self._problem = studio, paragraph(style="fault")
        self._code = QLineEdit(placeholderText="Paste your line of C# here", maxLength=2**20)
        self._code.setAccessibleName("Paste C#")
        self._code.textEdited.connect(lambda: self._apply())
        self._asked: dict[str, tuple[Kind, QLineEdit, QWidget]] = {}
        self._applied: tuple[str, int] | None = None  # The check's line, and the document's revision.
        self._column = column(self._code, self._problem, spacing=4)
        self.setLayout(self._column)
        self._problem.hide()

    @property
    def is_in_use(self) -> bool:
        return self._code.hasFocus() or bool(self._applied)

    def refresh(self) -> None:
        if self._applied and self._applied[0] != self._studio.scene.ground_check.text:  # It was undone.
            self._applied = None
            self._code.clear()
            self._ask({})

    def _apply(self) -> None:
        from probe_studio.importers.unity.pasted import pasted_check  # A start needs no parser.

        studio, problem = self._studio, ""
        studio.editor.finish_gesture()
        document = studio.document
        scene = document.committed
        body, scale = scene.capsule, scene.units.pixels_per_metre
        record = scene.source.get("character")
        origin = Vec2(*((isinstance(record, dict) and record.get("origin")) or (0.0, body.height / 2)))
        try:
            if self._code.text().strip():
                size = Vec2(body.width, body.height) * scale
                check, needs = pasted_check(
                    self._code.text(), size, origin * scale, self._answers(scene), _layers_of(scene)
                )
                self._ask(needs)
                pending = tuple(each for each in scene.pending if each.of != "ground_check")
                changed = replace(scene, ground_check=check.scaled(1 / scale), pending=pending)
                goes_on, self._applied = bool(self._applied and self._applied[1] == document.revision), None
                document.commit("Paste the ground check", changed, merge=goes_on)
                self._applied = check.text, document.revision
        except UserError as error:
            problem = as_sentence(error)
        self._problem.setText(one_line(problem))
        self._problem.setVisible(bool(problem))

    def _answers(self, scene: Scene) -> "dict[str, Answer]":
        answers: dict[str, Answer] = {}
        for name, (kind, field, _) in self._asked.items():
            if not (text := field.text().strip()):
                continue
            if kind in ("number", "layers"):
                answers[name] = typed_number(text) if kind == "number" else _mask(scene, text)
            elif len(numbers := typed_numbers(text)) == 2:
                answers[name] = Vec2(*numbers)
            else:
                raise UserError(f"{name} needs two numbers")
        return answers

    def _ask(self, needs: "dict[str, Kind]") -> None:
        for name in [name for name, each in self._asked.items() if needs.get(name) != each[0]]:
            holder = self._asked.pop(name)[2]
            holder.hide()
            holder.deleteLater()
        for name in (each for each in needs if each not in self._asked):
            field = QLineEdit(placeholderText=_EXAMPLES[needs[name]])
            field.setAccessibleName(f"The value of {name}")
            field.textEdited.connect(lambda: self._apply())
            holder = holding(column(paragraph(one_line(f"What is {name}?"), "dim"), field, spacing=2))
            self._asked[name] = needs[name], field, holder
            self._column.insertWidget(self._column.count() - 1, holder)
