"""Reads an imported level's art and cells from its files, whenever the scene has come from them anew."""

from concurrent.futures import Future
from dataclasses import replace

from PySide6.QtCore import QObject

from probe_studio.scene.model import Scene
from probe_studio.scene.pending import is_imported
from probe_studio.scene.tiles import Grids
from probe_studio.ui.painting.art import Art
from probe_studio.ui.state.studio import Studio
from probe_studio.ui.tasks import Task


class ArtReader(QObject):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._studio, self._task = studio, Task(self, 0.0, low_priority=True)
        self._read = Scene()  # The art on show is of this scene's source.
        studio.changed_throttled.connect(self._follow)

    @property
    def running(self) -> bool:
        return self._task.running

    def close(self) -> None:
        self._studio.changed_throttled.disconnect(self._follow)
        self._task.close()

    def _follow(self) -> None:
        document, before = self._studio.document, self._read
        scene, origin = document.committed, document.origin
        # Importing again makes a new `source`, even if only the pictures have changed.
        if scene.source is before.source:
            return
        self._read = bare = replace(Scene(), source=scene.source, units=scene.units)
        self._task.cancel()
        if scene.source.get("path") != before.source.get("path"):
            self._studio.show_art(None, ())
        if is_imported(scene):
            from probe_studio.importers.formats import may_have_art  # A start needs no importer.
            from probe_studio.ui.painting.art_loading import load_art

            if may_have_art(scene):
                call = self._task.worker.call
                self._task.start(lambda report: call(load_art, bare, origin, progress=report), self._take)

    def _take(self, job: Future[tuple[Art | None, Grids]]) -> None:
        """A level is whole without its art, so a failure is no news."""
        self._studio.show_art(*((None, ()) if job.exception() else job.result()))
        self._task.close()
