"""From a level's file to its colliders, here or in a worker. It loads no physics, so a worker starts soon."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from probe_studio.common.errors import located
from probe_studio.common.worker import Worker, report_activity
from probe_studio.importers.assembly import colliders_of
from probe_studio.importers.formats import read_level
from probe_studio.importers.level import Level, Options
from probe_studio.scene.model import Collider

LevelAndColliders = tuple[Level, list[Collider]]


def read_ground(path: Path, options: Options, progress: Callable[[str], None]) -> LevelAndColliders:
    level = read_level(path, options, progress)
    with located(path):
        return level, colliders_of(level)


def read_ground_in(
    worker: Worker, path: Path, options: Options, progress: Callable[[str], None]
) -> LevelAndColliders:
    """The level comes back without its shapes, which would double the work of sending it."""
    level, colliders = worker.call(
        _read_in_worker, path, options, progress=lambda _: progress(worker.activity or "Reading")
    )
    for collider in colliders:
        collider.points.flags.writeable = False  # Pickling forgets this.
    return replace(level, progress=progress), colliders


def _read_in_worker(path: Path, options: Options) -> LevelAndColliders:
    report_activity("")
    level, colliders = read_ground(path, options, report_activity)
    return replace(level, shapes=[]), colliders
