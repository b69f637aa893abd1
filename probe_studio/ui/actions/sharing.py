"""The clipboard, and pictures for a bug report."""

from PySide6.QtCore import QByteArray, QMimeData
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from probe_studio.common.errors import UserError
from probe_studio.editing import structure
from probe_studio.editing.backlog import Job
from probe_studio.editing.transforms import selection_box
from probe_studio.probes.narration import report
from probe_studio.scene.model import Collider, Scene
from probe_studio.scene.writing import as_bytes, scene_pieces
from probe_studio.ui.dialogs import asking
from probe_studio.ui.jobs.files import Files
from probe_studio.ui.painting import export
from probe_studio.ui.painting.camera import around
from probe_studio.ui.state.studio import Studio
from probe_studio.ui.workbench import open_benches

_DENSITY = 2.0  # Sharp on any screen that it is pasted to.


class _CopiedColliders(QMimeData):
    """Other programs get a scene file, in metres. Our own windows need not read that back."""

    def __init__(self, colliders: tuple[Collider, ...], text: QByteArray) -> None:
        super().__init__()
        self.colliders = colliders
        self.setData("text/plain", text)


def copy_selection(studio: Studio) -> None:
    studio.editor.backlog.add("Copy", _copying(studio))


def _copying(studio: Studio) -> Job[None]:
    if colliders := studio.editor.copy():
        text = yield from studio.editor.working_out(lambda: _written(Scene(colliders)))
        QGuiApplication.clipboard().setMimeData(_CopiedColliders(colliders, text))


def _written(scene: Scene) -> QByteArray:
    """A piece at a time, since the window would wait for a large level's text to be converted whole."""
    pieces, text = scene_pieces(scene, {}), QByteArray()
    text.reserve(sum(map(len, pieces)))
    for piece in pieces:
        text.append(as_bytes([piece]))
    return text


def _on_the_clipboard() -> str | tuple[Collider, ...]:
    offer = QGuiApplication.clipboard().mimeData()
    return offer.colliders if isinstance(offer, _CopiedColliders) else QGuiApplication.clipboard().text()


def cut_selection(studio: Studio) -> None:
    def job() -> Job[None]:
        if studio.document.selection.vertices:
            studio.tell("Cut takes whole colliders. Press Esc to select them, or Del to remove the vertices.")
            return
        yield from _copying(studio)
        studio.editor.edit_selection("Cut", structure.deleted)

    studio.editor.backlog.add("Cut", job())


def paste(studio: Studio) -> None:
    def job() -> Job[None]:
        for bench in open_benches:  # Another window may still be copying.
            bench.studio.editor.backlog.finish()
        try:
            yield from studio.editor.pasting(_on_the_clipboard())
        except UserError as error:
            studio.tell(f"Nothing was pasted: {error}.")
        else:
            bring_the_selection_into_view(studio)

    studio.editor.backlog.add("Paste", job())


def bring_the_selection_into_view(studio: Studio) -> None:
    studio.choose_tool("select")
    if studio.document.selection.colliders:
        box = selection_box(studio.scene, studio.document.selection)
        if not all(studio.camera.sees(corner) for corner in box):
            studio.frame(around(box, 2 * studio.scene.capsule.radius))


def copy_picture(studio: Studio) -> None:
    QGuiApplication.clipboard().setImage(export.image_of(studio.pictures(), studio.camera, _DENSITY))
    studio.tell("The picture is on the clipboard.")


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
    studio.tell("The trace is on the clipboard, as text.")


def export_picture(window: QWidget, studio: Studio, files: Files) -> None:
    kinds = {"png": "PNG picture", "svg": "SVG drawing"}
    if path := asking.file_to_save(window, "Export picture", files.suggested(""), kinds):
        try:
            export.save_picture(studio.pictures(), studio.camera, path, _DENSITY)
        except UserError as error:
            asking.show_error(window, str(error))
