"""The parts of the character's sheet that say which values were read, assumed or typed, and confirm them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from probe_studio.audit.assumptions import NOT_SETTINGS, Status, assumed_in, status_of, with_confirmed
from probe_studio.audit.import_record import import_warnings
from probe_studio.common.files import one_line
from probe_studio.probes.game_probe import GAME_PROBE, check_text, place_text
from probe_studio.scene.model import Scene
from probe_studio.scene.pending import is_imported
from probe_studio.ui.controls.fields import Form, LiveRow
from probe_studio.ui.controls.widgets import button, column, label, paragraph, restyle, row, tooltip
from probe_studio.ui.state.studio import Studio

_LEAD = "The import had to assume what is marked. Type the game's own value, or confirm it."
_CONFIRMS = "This is true of my game, so a finding that depends on it is certain"
_WORDS = {
    "assumed": "assumed",
    "pending": "● pending",
    "yours": "yours",
    "read": "read",
    "default": "default",
}


class ValueStatus(LiveRow):
    """Whose a value is, beside its field. Its tip says where it was read."""

    def __init__(
        self,
        studio: Studio,
        title: str,
        read: Callable[[Scene], Status | None],
        confirmed: Callable[[Scene], Scene],
    ) -> None:
        super().__init__()
        self._studio, self._read, self.word = studio, read, label(style="dim")
        self.word.setAccessibleName(f"Status of {title}")
        self._confirm = button(
            "Confirm",
            lambda: studio.editor.try_edit(f"Confirm {title}", lambda scene, _: confirmed(scene)),
            _CONFIRMS,
        )
        self._confirm.setAccessibleName(f"Confirm {title}")
        self._confirm.setFlat(True)
        self._confirm.setStyleSheet("padding: 0; min-width: 0; text-align: left")
        self.setLayout(column(self.word, self._confirm))

    def refresh(self) -> None:
        status = self._read(self._studio.scene)
        is_assumed = status is not None and status.kind == "assumed"
        self.word.setText(_WORDS[status.kind] if status else "")
        self.word.setToolTip(tooltip(status.source if status else ""))
        self._confirm.setVisible(is_assumed)
        restyle(self.word, "warning" if is_assumed else "dim")


def assumed_now(studio: Studio) -> tuple[str, ...]:
    return assumed_in(studio.scene, studio.probe, studio.controller)


def status_beside(studio: Studio, name: str, title: str) -> ValueStatus:
    return ValueStatus(
        studio,
        title,
        lambda scene: status_of(scene, studio.probe, studio.controller, name),
        lambda scene: with_confirmed(scene, studio.probe, [name]),
    )


def add_warnings(form: Form) -> None:
    studio = form.studio

    def lines() -> list[str]:
        warnings = [f"• {one_line(each)}" for each in import_warnings(studio.scene)]
        return [*warnings, *[_LEAD] * bool(assumed_now(studio))] if not studio.game.controller else []

    form.add(lambda: "\n".join(lines()), when=lambda: bool(lines()))


def add_other_assumptions(form: Form, edit_check: Callable[[], None]) -> None:
    """Those that are no setting of the controller. The ground check is there whether assumed or not."""
    studio = form.studio

    def has_check() -> bool:
        return is_imported(studio.scene) and not (studio.controller.builtin_probe or studio.game.controller)

    def check_words() -> str:
        check, probe = studio.scene.ground_check, studio.probe
        if probe is not GAME_PROBE:
            is_stand_in = "ground_check" in assumed_now(studio)
            return f"The ground check is “{probe.label}”{', a stand-in for your game’s' * is_stand_in}."
        place = f", at {place_text(check.file, check.line)}" * bool(check.file)
        return one_line(f"The ground check is {check_text(check, studio.scene.units)}{place}.")

    edit = button("Set it…", edit_check, "Give your game's own ground check, by its values or its line of C#")
    edit.setAccessibleName("Set the ground check")
    form.add(check_words, when=has_check)
    form.add("", edit, status_beside(studio, "ground_check", NOT_SETTINGS["ground_check"][0]), when=has_check)
    for name, (title, claim) in NOT_SETTINGS.items():
        if name != "ground_check":
            line = paragraph(f"{claim}.", "dim")
            form.add_across(
                _Beside(line, status_beside(studio, name, title)), partial(_is_assumed, studio, name)
            )


class _Beside(LiveRow):
    def __init__(self, words: QWidget, status: ValueStatus) -> None:
        super().__init__()
        self._status, layout = status, row(words, status)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def refresh(self) -> None:
        self._status.refresh()


def _is_assumed(studio: Studio, name: str) -> bool:
    return name in assumed_now(studio)
