"""Running many checks a little at a time, here or in a worker process."""

import time
from collections.abc import Iterator, Mapping

from probe_studio.audit.checks import Result, checking
from probe_studio.physics.world import World
from probe_studio.probes.probe import Probe
from probe_studio.scene.model import Scene

_queue: "CheckQueue"  # A worker process keeps its own here between calls.


class CheckQueue:
    """`probes` gives the probe of each check that is to be run, by its place in the scene's checks."""

    def __init__(self, scene: Scene, world: World, probes: Mapping[int, Probe]) -> None:
        self._finished: dict[int, Result] = {}
        self._work = self._run(scene, world, probes)

    def advance(self, seconds: float) -> dict[int, Result]:
        """Works for that long, and at most one frame or pose more. Returns the results that it came to."""
        end, self._finished = time.perf_counter() + seconds, {}
        for _ in self._work:
            if time.perf_counter() >= end:
                break
        return self._finished

    def _run(self, scene: Scene, world: World, probes: Mapping[int, Probe]) -> Iterator[None]:
        # Poses come first, so that they do not wait behind a long run.
        for place in sorted(probes, key=lambda place: bool(scene.checks[place].inputs)):
            for result in checking(scene, world, scene.checks[place], probes[place]):
                if result:  # Its trace is large, and a user's function could not be sent back with it.
                    self._finished[place] = result._replace(run=None)
                yield


def begin_in_the_worker(scene: Scene, probes: Mapping[int, Probe]) -> dict[int, Result]:
    global _queue
    _queue = CheckQueue(scene, World(scene), probes)
    return {}


def advance_in_the_worker(seconds: float) -> dict[int, Result]:
    return _queue.advance(seconds)
