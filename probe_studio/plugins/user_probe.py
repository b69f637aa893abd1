"""A user's own probe: a Python file, which runs in a worker process and is used like any other probe."""

import inspect
import multiprocessing
import threading
from ctypes import c_int
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

import numpy as np

from probe_studio.physics.world import World
from probe_studio.plugins import worker
from probe_studio.probes import near_far
from probe_studio.probes.ground import Ground
from probe_studio.probes.probe import REACH, Probe, ProbeError
from probe_studio.scene.model import Capsule, Collider, Floats, Scene
from probe_studio.scene.vector import Vec2
from probe_studio.tracing.tracer import Tracer

ANSWER_WITHIN = 2.0  # Seconds, like the next two.
LOAD_WITHIN = 10.0
_OUR_OWN_WORK_WITHIN = 300.0  # Compiling the kernel, or building a huge world.
_MOST_AT_ONCE = 256  # Positions.

_TEMPLATE_HEAD = '''"""A probe of your own, begun as a copy of near-far. Saving this file reloads it.

`probe` is called with the world and the capsule. Each cast that it makes is drawn and listed, and each
argument with a number for its default can be changed in the Probe tab.
"""
'''


def template() -> str:
    source = inspect.getsource(near_far)
    return _TEMPLATE_HEAD + source[source.index("\nimport ") :]


class UserProbe:
    """`probe` is a new object after each load. Until the file loads, its every run fails with `problem`."""

    def __init__(self, path: Path) -> None:
        self.path, self.problem = path.absolute(), ""
        self.probe = Probe(path.name, "Your own probe", self._run, (REACH,), self._first_answers)
        self._reached = multiprocessing.RawValue(c_int)
        self._lock = threading.RLock()
        self._worker: tuple[BaseProcess, Connection] | None = None
        self._worlds: dict[World, int] = {}  # Those that the worker has, and where; the least used first.

    def load(self) -> None:
        with self._lock:
            summary, parameters = self.probe.summary, self.probe.parameters
            try:
                self._start()
                self.problem, loaded = self._ask(("load", self.path), LOAD_WITHIN)
                summary, parameters = loaded or (summary, parameters)
            except ProbeError as error:
                self.problem = str(error)

            def function(world: Tracer, capsule: Capsule, **settings: float) -> Ground:
                return self._run(world, capsule, **settings)

            self.probe = Probe(self.path.name, summary, function, parameters, self._first_answers)

    def close(self) -> None:
        with self._lock:
            self.problem = self.problem or f"{self.path.name} is no longer loaded."
            if self._worker:
                (process, connection), self._worker, self._worlds = self._worker, None, {}
                process.kill()
                process.join()
                connection.close()

    def _start(self) -> None:
        if self._worker is None:
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            process = context.Process(target=worker.serve, args=(theirs, self._reached), daemon=True)
            process.start()
            theirs.close()
            self._worker = process, ours
            self._ask(("start",), _OUR_OWN_WORK_WITHIN)

    def _run(self, world: Tracer, capsule: Capsule, /, **settings: float) -> Ground:
        with self._lock:
            if self.problem:
                raise ProbeError(self.problem)
            request = "run", self._slot_of(world.geometry), world.units, capsule, settings
            error, (ground, world.steps, world.hits) = self._ask(
                request, ANSWER_WITHIN, world.geometry._colliders
            )
        if not isinstance(ground, Ground):
            raise ProbeError(error)
        return ground

    def _first_answers(self, scene: Scene, world: World, positions: Floats) -> Floats:
        with self._lock:
            if self.problem:
                raise ProbeError(self.problem)
            self._reached.value, settings, some = 0, self.probe.settings_in(scene), positions[:_MOST_AT_ONCE]
            try:
                request = "answers", self._slot_of(world), scene.units, scene.capsule, settings, some
                error, rows = self._ask(request, ANSWER_WITHIN)
            except ProbeError as failure:
                error = str(failure)
            if error:
                raise ProbeError(error, Vec2(*positions[self._reached.value].tolist()))
        return np.array(rows)

    def _slot_of(self, world: World) -> int:
        slot = self._worlds.pop(world, None)
        if slot is None:
            full = len(self._worlds) == worker.WORLDS_KEPT
            slot = self._worlds.pop(next(iter(self._worlds))) if full else len(self._worlds)
            self._ask(("world", slot, world._colliders), _OUR_OWN_WORK_WITHIN)
        self._worlds[world] = slot
        return slot

    def _ask(self, request: tuple[object, ...], within: float, colliders: tuple[Collider, ...] = ()) -> Any:
        assert self._worker
        connection = self._worker[1]
        try:
            connection.send(request)
            if connection.poll(within):
                return worker.unpacked(connection.recv_bytes(), colliders)
            what = f"did not return within {within:g} s, and was stopped"
        except (EOFError, OSError):
            what = "ended the process that it ran in"
        self.problem = f"{self.path.name} {what}."
        self.close()
        raise ProbeError(self.problem)
