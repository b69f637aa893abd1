"""Audits in a process of their own. In a thread they would keep the interpreter from the window."""

import multiprocessing
import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from typing import Any

from probe_studio.audit.findings import Finding
from probe_studio.audit.standing import Audit, audit
from probe_studio.common.errors import UserError
from probe_studio.physics.world import World
from probe_studio.plugins.worker import become_a_worker
from probe_studio.probes.catalogue import PROBES
from probe_studio.probes.probe import Probe
from probe_studio.scene.model import Scene

_POLL = 0.05  # Seconds.
_FRACTION, _STOP = range(2)

_shared: Any = None  # In the worker: the two numbers that it shares with its parent.


class AuditProcess:
    """It starts on its first use, and does one audit at a time."""

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None

    def audit(self, scene: Scene, probe: Probe, step: float, progress: Callable[[float], None]) -> Audit:
        """Like `audit`. A user's probe has a process already, and the caller only waits for it."""
        if probe is not PROBES.get(probe.name):
            return audit(scene, World(scene), probe, step, progress)
        if self._pool is None:
            context = multiprocessing.get_context("spawn")
            self._numbers = context.RawArray("d", 2)
            self._pool = ProcessPoolExecutor(1, context, _begin, (self._numbers,))
        self._numbers[_FRACTION] = self._numbers[_STOP] = 0.0
        job = self._pool.submit(_audit, scene, probe.name, step)
        try:
            while not wait([job], _POLL).done:
                progress(self._numbers[_FRACTION])
            return Audit(scene, probe, step, *job.result())
        except BrokenProcessPool:
            self._pool = None
            raise UserError("the process that it ran in has ended; is the memory full?") from None
        finally:
            self._numbers[_STOP] = 1.0
            wait([job])

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown()


def _begin(numbers: Any) -> None:
    global _shared
    _shared = numbers
    become_a_worker()
    if hasattr(os, "nice"):
        os.nice(10)


def _audit(scene: Scene, name: str, step: float) -> tuple[int, list[Finding]]:
    def progress(fraction: float) -> None:
        if _shared[_STOP]:
            raise UserError("it was cancelled")
        _shared[_FRACTION] = fraction

    return audit(scene, World(scene), PROBES[name], step, progress)[3:]
