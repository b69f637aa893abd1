"""The memory that an undo step keeps."""

import gc
import tracemalloc
from dataclasses import replace

from benchmarks.timing import Figure
from probe_studio import Scene
from probe_studio.editing.document import Document

_STEPS = 50


def measure(scene: Scene) -> list[Figure]:
    document = Document(scene)

    def bytes_after_more_steps() -> int:
        for _ in range(_STEPS):
            first, *others = document.committed.colliders
            points = first.points.copy()
            points[0, 1] -= 1e-3
            document.commit("Move", replace(scene, colliders=(replace(first, points=points), *others)))
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    before, after = bytes_after_more_steps(), bytes_after_more_steps()
    tracemalloc.stop()
    return [Figure("An undo step that moves a vertex", "kB", (after - before) / _STEPS)]
