"""Pictures and traces for a bug report."""

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from probe_studio.common.errors import UserError
from probe_studio.probes.narration import report
from probe_studio.ui.dialogs import asking
from probe_studio.ui.jobs.files import Files
from probe_studio.ui.painting import export
from probe_studio.ui.state.studio import Studio

_DENSITY = 2.0  # Sharp on any screen that it is pasted to.


def copy_picture(studio: Studio) -> None:
    QGuiApplication.clipboard().setImage(export.image_of(studio.pictures(), studio.camera, _DENSITY))
    studio.show_message("The picture is on the clipboard.")


def copy_trace(studio: Studio) -> None:
    units, inspections = (
        studio.scene.units,
        [each.inspection for each in studio.pictures() if each.inspection],
    )
    geometry = studio.document.world.geometry
    texts = [
        f"{report(each.run, units, geometry, each.steps)}\n{each.agreement.explanation}".rstrip()
        for each in inspections
    ]
    QGuiApplication.clipboard().setText("\n\n".join(texts) + "\n")
    studio.show_message("The trace is on the clipboard, as text.")


def export_picture(window: QWidget, studio: Studio, files: Files) -> None:
    kinds = {"png": "PNG picture", "svg": "SVG drawing"}
    if path := asking.file_to_save(window, "Export picture", files.suggested(""), kinds):
        try:
            export.save_picture(studio.pictures(), studio.camera, path, _DENSITY)
        except UserError as error:
            asking.show_error(window, str(error))
