"""Running many checks a little at a time, here or in a worker process."""

import time
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from probe_studio.audit.checks import Result, checking
from probe_studio.controllers.controller import Controller
from probe_studio.physics.world import World
from probe_studio.probes.probe import Probe
from probe_studio.scene.model import Scene

_queue: "CheckQueue"  # A worker process keeps its own here between calls.


class Runner(NamedTuple):
    """What a check is run with."""

    probe: Probe
    controller: Controller | None = None  # Without one, the scene's.

    @property
    def users_files(self) -> list[str]:
        return [each.name for each in (self.controller, self.probe) if each and each.is_users]


class CheckQueue:
    """`runners` has each check that is to be run, by its place in the scene's checks."""

    def __init__(self, scene: Scene, world: World, runners: Mapping[int, Runner]) -> None:
        self._finished: dict[int, Result] = {}
        self._work = self._run(scene, world, runners)

    def advance(self, seconds: float) -> dict[int, Result]:
        """Works for that long, and at most one frame or pose more. Returns the results that it came to."""
        end, self._finished = time.perf_counter() + seconds, {}
        for _ in self._work:
            if time.perf_counter() >= end:
                break
        return self._finished

    def _run(self, scene: Scene, world: World, runners: Mapping[int, Runner]) -> Iterator[None]:
        # Poses come first, so that they do not wait behind a long run.
        for place in sorted(runners, key=lambda place: bool(scene.checks[place].inputs)):
            probe, controller = runners[place]
            for result in checking(scene, world, scene.checks[place], probe, controller=controller):
                if result:  # Its trace is large, and a user's function could not be sent back with it.
                    self._finished[place] = result._replace(run=None)
                yield


def begin_in_the_worker(scene: Scene, runners: Mapping[int, Runner]) -> dict[int, Result]:
    global _queue
    _queue = CheckQueue(scene, World(scene), runners)
    return {}


def advance_in_the_worker(seconds: float) -> dict[int, Result]:
    return _queue.advance(seconds)
