"""Copying, cutting and pasting colliders."""

import atexit

from PySide6.QtCore import QByteArray, QMimeData
from PySide6.QtGui import QGuiApplication

from probe_studio.common.errors import UserError
from probe_studio.editing import structure
from probe_studio.editing.backlog import READER, Job, aside, is_large
from probe_studio.editing.transforms import selection_box
from probe_studio.scene.model import Collider, Scene
from probe_studio.scene.writing import as_bytes, scene_pieces
from probe_studio.ui.painting.camera import around
from probe_studio.ui.state.studio import Studio
from probe_studio.ui.workbench import open_benches


class _CopiedColliders(QMimeData):
    """Other programs get a scene file, in metres. Our own windows need not read that back."""

    def __init__(self, colliders: tuple[Collider, ...], text: QByteArray) -> None:
        super().__init__()
        self.colliders = colliders
        self.setData("text/plain", text)


@atexit.register
def _leave_plain_text() -> None:
    """On some platforms Qt frees the clipboard once Python has ended, and would crash on our own class."""
    if QGuiApplication.instance() and isinstance(QGuiApplication.clipboard().mimeData(), _CopiedColliders):
        QGuiApplication.clipboard().setText(QGuiApplication.clipboard().text())


def copy_selection(studio: Studio) -> None:
    studio.editor.backlog.add("Copy", _copying(studio), READER)


def _copying(studio: Studio) -> Job[None]:
    if colliders := studio.editor.copy():
        copied = Scene(colliders)
        text = yield from aside(lambda: _written(copied), slow=is_large(copied))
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
        studio.choose_tool("select")  # By the time that it lands, the user may have chosen another.
        try:
            yield from studio.editor.pasting(_on_the_clipboard())
        except UserError as error:
            studio.tell(f"Nothing was pasted: {error}.")
        else:
            bring_the_selection_into_view(studio)

    studio.editor.backlog.add("Paste", job())


def bring_the_selection_into_view(studio: Studio) -> None:
    if studio.document.selection.colliders:
        box = selection_box(studio.scene, studio.document.selection)
        if not all(studio.camera.sees(corner) for corner in box):
            studio.frame(around(box, 2 * studio.scene.capsule.radius))
