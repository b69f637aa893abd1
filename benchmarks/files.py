"""Opening a scene, and writing its drafts."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.timing import PEAK_MEMORY, Figure, best_of, seconds
from probe_studio import Scene, World, load_scene, save_scene
from probe_studio.editing.recovery import new_draft

_PEAK = f"""{PEAK_MEMORY}
import probe_studio as ps
world = ps.World(ps.load_scene(sys.argv[1]))
print(peak())
"""


def measure(scene: Scene) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        save_scene(scene, path := Path(folder, "level.json"))
        yield Figure("Load the scene and build its world", "ms", best_of(3, lambda: World(load_scene(path))))
        if sys.platform == "linux":
            kilobytes = int(subprocess.check_output([sys.executable, "-c", _PEAK, path]))
            yield Figure("Peak memory of a program that does so", "MB", kilobytes * 1024)
        draft, first = new_draft(Path(folder)), scene.colliders[0]
        edited = replace(scene, colliders=(first.with_points(first.points + 1), *scene.colliders[1:]))
        draft.claim()
        yield Figure("The first draft", "ms", seconds(lambda: draft.write(scene, None, None)))
        yield Figure("A later draft", "ms", seconds(lambda: draft.write(edited, None, None)))
        draft.discard()
