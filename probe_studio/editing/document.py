"""The open scene: its history, its selection and its file."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from probe_studio.common.files import file_digest
from probe_studio.editing.patches import ScenePatch, difference, patched
from probe_studio.editing.selection import NOTHING, Selection
from probe_studio.physics.world import World, updated_world
from probe_studio.scene.model import Collider, Scene
from probe_studio.scene.writing import with_source_relative_to, write_scene

_revisions = count()


class _Step(NamedTuple):
    """The way back, or forward again, to one state."""

    label: str
    patch: ScenePatch
    selection: Selection
    revision: int


class Document:
    """`committed` is the scene of the history. `scene` is what is shown: that, or a gesture's preview."""

    def __init__(self, scene: Scene, on_change: Callable[[], None] = lambda: None) -> None:
        self._on_change = on_change
        self.reset(scene)

    def reset(
        self,
        scene: Scene,
        path: Path | None = None,
        *,
        unsaved: bool = False,
        world: World | None = None,
        digest: str | None = None,
    ) -> None:
        """Start on another scene, with no history. `world` is the scene's, if it has been made.

        `digest` is that of the file when the scene was read from it, and by default that of the file now.
        """
        self.scene = self.committed = scene
        self._committed_world = self._edited_world = world or World(scene)
        self.selection, self.time = NOTHING, 0.0  # The time poses the platforms, and is no edit.
        self._poses: dict[bool, tuple[World, World]] = {}
        self.path = path
        # The file as the document last read or wrote it, and the file as `check_disk` last found it.
        self.digest = self.digest_on_disk = digest or (file_digest(path) if path else None)
        self.origin = path  # The file that the scene's source is relative to, even after Save As.
        self._undo: list[_Step] = []
        self._redo: list[_Step] = []
        self._has_travelled = False  # A step that an undo or a redo has come to is not extended.
        self.revision = next(_revisions)
        self._saved_revision = None if unsaved else self.revision
        self._on_change()

    @property
    def edited(self) -> bool:
        return self.revision != self._saved_revision

    @property
    def changed_on_disk(self) -> bool:
        return self.digest_on_disk != self.digest

    @property
    def modified(self) -> bool:
        """Is the scene other than what its file holds?"""
        return self.edited or self.changed_on_disk

    @property
    def undo_label(self) -> str | None:
        return self._undo[-1].label if self._undo else None

    @property
    def redo_label(self) -> str | None:
        return self._redo[-1].label if self._redo else None

    @property
    def world(self) -> World:
        return self.world_of(self.scene)

    def world_of(self, scene: Scene) -> World:
        return self._posed(self.starting_world_of(scene))

    def starting_world_of(self, scene: Scene) -> World:
        if scene.colliders is self.committed.colliders:
            return self.starting_world
        self._edited_world = self._updated_world(scene)
        return self._edited_world

    @property
    def committed_world(self) -> World:
        """The world to pick from and to snap to, which stays put during a gesture."""
        return self._posed(self.starting_world)

    @property
    def starting_world(self) -> World:
        """The committed world at time 0, which is what runs, checks and audits are given."""
        self._committed_world = self._updated_world(self.committed)
        if self.scene is self.committed:
            self._edited_world = self._committed_world
        return self._committed_world

    def _posed(self, world: World) -> World:
        """The same object until the world or the time changes, since caches go by its identity."""
        if not (world.geometry.platforms and self.time):
            return world
        is_committed = world is self._committed_world
        kept = self._poses.get(is_committed)
        if not (kept and kept[0] is world and kept[1].geometry.time == self.time):
            kept = self._poses[is_committed] = world, world.at(self.time)
        return kept[1]

    def _updated_world(self, scene: Scene) -> World:
        """A frame of a drawing mostly moves one point of the frame before, whose tree then needs no sort."""
        is_committed = scene.colliders is self._committed_world.geometry.colliders
        return updated_world(self._committed_world if is_committed else self._edited_world, scene)

    def select(self, selection: Selection) -> None:
        if selection != self.selection:
            self.selection = selection
            self._on_change()

    def preview(self, scene: Scene) -> None:
        if scene is not self.scene:
            self.scene = scene
            self._on_change()

    def clear_preview(self) -> None:
        self.preview(self.committed)

    def commit(
        self, label: str, scene: Scene, selection: Selection | None = None, *, merge: bool = False
    ) -> None:
        """Make one undo step, unless nothing changed. With `merge`, extend the last if it has this label."""
        before, selection_before, revision = self.committed, self.selection, self.revision
        if scene != before:
            self._redo = _redo_after(before, scene, self._redo)
            if merge and self.undo_label == label and not self._has_travelled:
                _, patch, selection_before, revision = self._undo.pop()
                before = patched(before, patch)
            self._has_travelled = False
        if scene == before:
            scene, self.revision = before, revision
        else:
            self._undo.append(_Step(label, difference(scene, before), selection_before, revision))
            self.revision = next(_revisions)
        self.scene = self.committed = scene
        self.selection = self.selection if selection is None else selection
        self._on_change()

    def colliders_restored(self, *, back: bool) -> tuple[Collider, ...]:
        """The whole colliders that an undo, or else a redo, would bring back."""
        steps = self._undo if back else self._redo
        return steps[-1].patch.middle if steps else ()

    def step(self, *, back: bool) -> None:
        """Undoes or redoes a step."""
        source, sink = (self._undo, self._redo) if back else (self._redo, self._undo)
        if not source:
            return
        step, self._has_travelled = source.pop(), True
        scene = patched(self.committed, step.patch)
        sink.append(_Step(step.label, difference(scene, self.committed), self.selection, self.revision))
        self.scene = self.committed = scene
        self.selection, self.revision = step.selection, step.revision
        self._on_change()

    def save(self, path: Path, overwrite: str | None = None) -> None:
        """Raises SceneError on a failure, and then stays modified.

        A file is replaced only if the document read or wrote its contents, or if their digest is
        `overwrite`. Otherwise the error is FileChanged.
        """
        scene = with_source_relative_to(self.committed, self.origin, path)
        digest = write_scene(scene, path, {self.digest, overwrite})
        self.path = path
        self._mark_saved(digest)

    def reload(self, scene: Scene, digest: str, selection: Selection = NOTHING) -> None:
        """Take the file's new contents as one more step, so that undo brings back what was here."""
        self.commit("Reload", scene, selection)
        self.origin = self.path
        self._mark_saved(digest)

    def check_disk(self) -> None:
        """Bring `digest_on_disk` up to date."""
        if self.path and (digest := file_digest(self.path)) != self.digest_on_disk:
            self.digest_on_disk = digest
            self._on_change()

    def _mark_saved(self, digest: str) -> None:
        self.digest = self.digest_on_disk = digest
        self._saved_revision = self.revision
        self._on_change()


def _redo_after(before: Scene, after: Scene, steps: list[_Step]) -> list[_Step]:
    """Moving the capsule is a way of looking, so it loses nothing that could be redone. Other edits do."""
    old, new = before.capsule.position, after.capsule.position
    if not steps or replace(after, capsule=after.capsule.at(old)) != before:
        return []

    def with_capsule_moved(step: _Step) -> _Step:
        rest = step.patch.rest
        if rest.capsule.position != old:
            return step
        return step._replace(
            patch=step.patch._replace(rest=replace(rest, capsule=rest.capsule.at(new))),
            revision=next(_revisions),
        )

    return [with_capsule_moved(step) for step in steps]
