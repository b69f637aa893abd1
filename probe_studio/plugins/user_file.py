"""A user's Python file, and the worker process that runs it one call at a time."""

import math
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from probe_studio.common.errors import SceneError
from probe_studio.common.files import read_text
from probe_studio.common.worker import Worker, WorkerStopped
from probe_studio.physics.world import World, updated_world
from probe_studio.plugins.pickling import pickled, unpickled
from probe_studio.plugins.user_code import UserCode, UserSource, loaded_code
from probe_studio.probes.probe import ProbeError
from probe_studio.scene.model import CAST_RULES, Collider, Scene, shared_ends
from probe_studio.scene.vector import Vec2
from probe_studio.tracing.parameters import Parameter
from probe_studio.tracing.tracer import Tracer

LOAD_WITHIN = 10.0  # Seconds.

_loads = count()
_worker_world: tuple[World, "_Packer"]  # The worker keeps these between calls.


class UserFile(ABC):
    """Until the file loads, its every run fails with `problem`."""

    def __init__(self, path: Path, kind: type[UserCode]) -> None:
        self.path, self.problem = path.absolute(), ""
        self.text, self.problem_line = "", 0  # What was last read, and where it failed to load.
        self._kind, self._worker = kind, Worker()
        self._turn = threading.RLock()  # The window's thread and one that it waits for may both call.
        # The worker has the world of this packer's colliders, and this rule for casts.
        self._sent: tuple[_Packer, bool] | None = None

    @abstractmethod
    def load(self) -> None: ...

    @abstractmethod
    def run(self, proxy: "Proxy", /, *arguments: Any, **settings: float) -> Any: ...

    def prepare_for(self, world: World) -> None:
        """Does the slow part of the first run in that world. A failure is left in `problem`."""
        with self._turn, suppress(ProbeError):
            self._send(self.path.name, world)

    def close(self) -> None:
        with self._turn:
            self.problem = self.problem or f"{self.path.name} is no longer loaded."
            self._worker.close()
            self._sent = None

    def _load(self, answer_within: float) -> tuple["Proxy", tuple[str, tuple[Parameter, ...]] | None]:
        """The function's stand-in and, if the file loads, its summary and its parameters."""
        source, described = None, None
        self.text, self.problem_line = "", 0
        try:
            text = self.text = read_text(self.path, [])
            source = UserSource(self._kind, self.path, text, next(_loads), LOAD_WITHIN, answer_within)
            self.problem = ""
            described = self._call(self.path.name, _describe, Proxy(self, source))
        except SceneError as error:
            self.problem = f"{self.path}: {error}"
        except ProbeError as error:
            self.problem, self.problem_line = str(error), error.line
        return Proxy(self, source), described

    def _call_in(self, name: str, world: Tracer, function: Callable[..., Any], *arguments: object) -> Any:
        """Calls the function in the worker, with its copy of the world first. A hang is blamed on `name`."""
        with self._turn:
            packer, time = self._send(name, world), world.geometry.time
            return packer.unpack(self._call(name, _call_with_world, function, time, packer.pack(arguments)))

    def _send(self, name: str, world: World | Tracer) -> "_Packer":
        """Only the colliders that the worker lacks are sent, so a frame of a drag costs what it moved."""
        if self.problem:
            raise self._kind.error(self.problem)
        colliders, sent = world.geometry.colliders, self._sent
        if sent is None or colliders is not sent[0].colliders or world.hits_inside != sent[1]:
            self._sent = None  # If this fails, what the worker holds is not known.
            head, tail = shared_ends(sent[0].colliders, colliders) if sent else (0, 0)
            between = colliders[head : len(colliders) - tail]
            self._call(name, _keep_world, head, between, tail, CAST_RULES[world.hits_inside])
            sent = self._sent = _Packer(colliders), world.hits_inside
        return sent[0]

    def _call(self, name: str, *request: Any) -> Any:
        try:
            with self._turn:
                return self._worker.call(*request)
        except WorkerStopped as stop:
            self.problem, self._sent = str(stopped_probe(name, stop)), None
            raise self._kind.error(self.problem) from None


def stopped_probe(name: str, stop: WorkerStopped) -> ProbeError:
    what = (
        f"did not return within {stop.seconds:g} s, and was stopped"
        if stop.timed_out
        else "ended the process that it ran in"
    )
    return ProbeError(f"{name} {what}.", None if math.isnan(stop.mark[0]) else Vec2(*stop.mark))


class Proxy:
    """A stand-in for the user's function, which becomes that function when it is sent to a worker."""

    def __init__(self, owner: UserFile, source: UserSource | None) -> None:
        self._owner, self.source = owner, source

    def __call__(self, /, *arguments: Any, **settings: float) -> Any:
        return self._owner.run(self, *arguments, **settings)

    def __reduce__(self) -> tuple[object, ...]:
        if self.source is None:
            raise ProbeError(self._owner.problem)
        return loaded_code, (self.source,)


def _describe(code: UserCode) -> tuple[str, tuple[Parameter, ...]]:
    return code.summary, code.parameters


def _keep_world(head: int, between: tuple[Collider, ...], tail: int, casts: str) -> None:
    """So many colliders at the start and at the end are those of the world before."""
    global _worker_world
    if head or tail:
        world, old = _worker_world[0], _worker_world[1].colliders
        scene = Scene((*old[:head], *between, *old[len(old) - tail :]), casts=casts)
        _worker_world = updated_world(world, scene), _Packer(scene.colliders)
    else:
        _worker_world = World(Scene(between, casts=casts)), _Packer(between)


def _call_with_world(function: Callable[..., object], time: float, arguments: bytes) -> bytes:
    world, packer = _worker_world
    return packer.pack(function(world.at(time), *packer.unpack(arguments)))


class _Packer:
    """Both processes have the colliders, so each is pickled as its index, and keeps its identity."""

    def __init__(self, colliders: tuple[Collider, ...]) -> None:
        self.colliders = colliders
        self._indices = dict(zip(map(id, colliders), count(), strict=False))

    def pack(self, value: object) -> bytes:
        return pickled(value, lambda each: self._indices.get(id(each)))

    def unpack(self, data: bytes) -> Any:
        return unpickled(data, self.colliders)
