"""The parts of the character's sheet that show what an import assumed, and let the user confirm it."""

from functools import partial

from PySide6.QtWidgets import QPushButton

from probe_studio.audit.assumptions import NOT_SETTINGS, assumed_in, import_warnings, with_confirmed
from probe_studio.common.files import one_line
from probe_studio.ui.controls.fields import Form
from probe_studio.ui.controls.widgets import button
from probe_studio.ui.state.studio import Studio

ASSUMED_MARK = "↳ assumed"
_LEAD = "The import had to assume what is marked. Type the game's own value, or confirm it."


def assumed_now(studio: Studio) -> tuple[str, ...]:
    return assumed_in(studio.scene, studio.probe, studio.controller)


def add_warnings(form: Form) -> None:
    """The rows show only while something is assumed."""
    studio = form.studio

    def text() -> str:
        return "\n".join([_LEAD, *(f"• {one_line(each)}" for each in import_warnings(studio.scene))])

    form.add(text, when=lambda: bool(assumed_now(studio)))


def add_confirmation(form: Form, name: str, title: str) -> None:
    form.add(
        ASSUMED_MARK, _confirm_button(form.studio, name, title), when=partial(_is_assumed, form.studio, name)
    )


def add_other_assumptions(form: Form) -> None:
    """Those that are no setting of the controller."""
    for name, (title, claim) in NOT_SETTINGS.items():
        form.add(f"{claim}.", when=partial(_is_assumed, form.studio, name))
        add_confirmation(form, name, title)


def _is_assumed(studio: Studio, name: str) -> bool:
    return name in assumed_now(studio)


def _confirm_button(studio: Studio, name: str, title: str) -> QPushButton:
    def confirm() -> None:
        studio.editor.try_edit(
            f"Confirm {title}", lambda scene, _: with_confirmed(scene, studio.probe, [name])
        )

    made = button("Confirm", confirm, "This is true of my game, so a finding that depends on it is certain")
    made.setAccessibleName(f"Confirm {title}")
    return made
