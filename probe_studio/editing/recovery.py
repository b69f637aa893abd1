"""Drafts of unsaved work, which outlive a crash.

Each open window holds a lock beside its draft. The system frees a lock when its process dies, so a draft
whose lock can be taken has been abandoned.
"""

import json
import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from probe_studio.common.errors import SceneError
from probe_studio.common.files import write_atomically
from probe_studio.scene.model import Scene
from probe_studio.scene.reading import parse_scene
from probe_studio.scene.writing import Written, scene_bytes

if TYPE_CHECKING:
    from filelock import BaseFileLock


class RecoveredDraft(NamedTuple):
    scene: Scene
    path: Path | None  # The file that it was opened from.
    digest: str  # That file as it then was, so that a later change to it is noticed.


class Draft:
    """A file with one line of JSON on where the scene came from, and then the scene."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self._written: Written = {}

    @cached_property
    def _lock(self) -> "BaseFileLock":
        from filelock import FileLock  # filelock imports asyncio, which would delay the start.

        return FileLock(self.file.with_suffix(".lock"), blocking=False, thread_local=False)

    def claim(self) -> bool:
        try:
            self._lock.acquire()
        except OSError:
            return False
        return True

    def write(self, scene: Scene, path: Path | None, digest: str | None) -> None:
        self.file.parent.mkdir(parents=True, exist_ok=True)
        if not self._lock.is_locked:
            self._lock.acquire()
        header = json.dumps({"path": path and str(path), "digest": digest})
        write_atomically(self.file, f"{header}\n".encode() + scene_bytes(scene, self._written))

    def read(self) -> RecoveredDraft:
        try:
            header, _, text = self.file.read_text("utf-8").partition("\n")
            fields = json.loads(header)
            path, digest = fields["path"], str(fields.get("digest") or "unknown")
            return RecoveredDraft(parse_scene(text, []), Path(path) if path else None, digest)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise SceneError(f"{self.file}: the draft cannot be read: {error}") from None

    def release(self) -> None:
        """Leave the draft to be offered again."""
        self._lock.release(force=True)

    def discard(self) -> None:
        with suppress(OSError):
            self.file.unlink(missing_ok=True)
            self.release()
            self.file.with_suffix(".lock").unlink(missing_ok=True)


def new_draft(folder: Path) -> Draft:
    return Draft(folder / f"{os.urandom(8).hex()}.draft")


def claim_abandoned_drafts(folder: Path) -> list[Draft]:
    drafts = [Draft(file) for file in sorted(folder.glob("*.draft"))]
    return [draft for draft in drafts if draft.claim()]
