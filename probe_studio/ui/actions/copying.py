"""Copying, cutting and pasting colliders."""

from PySide6.QtGui import QGuiApplication

from probe_studio.common.errors import UserError
from probe_studio.editing import structure
from probe_studio.scene.model import Scene
from probe_studio.scene.writing import scene_bytes
from probe_studio.ui.state.studio import Studio


def copy_selection(studio: Studio) -> None:
    """The clipboard gets a scene file, in metres."""
    if colliders := studio.editor.copy():
        with studio.editor.busy_with():
            QGuiApplication.clipboard().setText(scene_bytes(Scene(colliders), {}).decode())


def cut_selection(studio: Studio) -> None:
    if studio.document.selection.vertices:
        studio.show_message(
            "Cut takes whole colliders. Press Esc to select them, or Del to remove the vertices."
        )
        return
    copy_selection(studio)
    studio.editor.edit_selection(
        "Cut", lambda scene, chosen: structure.deleted(scene, chosen._replace(stop=None))
    )


def paste(studio: Studio) -> None:
    studio.choose_tool("select")
    try:
        studio.editor.paste(QGuiApplication.clipboard().text())
    except UserError as error:
        studio.show_message(f"Nothing was pasted: {error}.")
    else:
        studio.reveal_selection()
