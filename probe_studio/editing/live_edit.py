"""Typing in a field, or sliding a slider: the scene follows each change, and the whole is one undo step."""

from collections.abc import Callable

from probe_studio.editing.editor import Editor
from probe_studio.scene.model import Scene


class LiveEdit:
    """Each change is made to the scene as it was before the first, so half-typed values leave no trace."""

    def __init__(self, editor: Editor, label: str) -> None:
        self._editor, self._label = editor, label
        self._base = editor.document.committed
        self._base_revision = self._revision = -1
        self._carries = False

    @property
    def in_progress(self) -> bool:
        return self._revision == self._editor.document.revision

    def apply(self, change: Callable[[Scene], Scene]) -> None:
        """Raises UserError if the change cannot be made."""
        editor, document = self._editor, self._editor.document
        editor.finish_gesture()
        if not self.in_progress:
            self._base, self._base_revision = document.committed, document.revision
            self._revision, self._carries = document.revision, editor.workspace.capsule_rests()
        with editor.busy_with():
            scene = change(self._base)
            if self._carries and scene is not self._base:
                scene = editor.workspace.rested(self._base, scene)
            document.commit(self._label, scene, merge=document.revision != self._base_revision)
        self._revision = document.revision

    def revert(self) -> None:
        if self.in_progress:
            self.apply(lambda scene: scene)
        self.finish()

    def finish(self) -> None:
        self._revision = -1
