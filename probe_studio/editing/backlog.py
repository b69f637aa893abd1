"""Edits of a large level are worked out on a thread, one after another, while the window goes on.

A job is a generator. It reads and changes the document on the window's own thread, and hands its slow work,
which must change nothing, to `aside`.
"""

import time
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, TypeVar

from probe_studio.common.garbage import making_things_to_stay
from probe_studio.scene.model import Scene

T = TypeVar("T")
Job = Generator[Callable[[], Any], Callable[[], Any], T]  # It yields work, and is sent what gives the result.

_MANY_COLLIDERS, _MANY_SEGMENTS = 1000, 50_000
_PATIENCE = 0.015  # Seconds. A job that is done by then lands with no frame in between.


def is_large(scene: Scene) -> bool:
    colliders = scene.colliders
    return len(colliders) > _MANY_COLLIDERS or sum(each.segment_count for each in colliders) > _MANY_SEGMENTS


def aside(work: Callable[[], T], *, slow: bool) -> Job[T]:
    """The result of the work, which is left to the thread if it may be slow."""

    def done() -> T:
        with making_things_to_stay():
            return work()

    result: Callable[[], T] = (yield done) if slow else done
    return result()


def at_once(job: Job[None]) -> None:
    """Does the whole job on this thread."""
    with suppress(StopIteration):
        work = next(job)
        while True:
            work = job.send(work)


class Backlog:
    """With `on_wait`, a job may be left unfinished. It is then called, and `resume` must follow it."""

    def __init__(self, on_wait: Callable[[], None] | None = None) -> None:
        self._on_wait = on_wait
        self._jobs: deque[tuple[str, Job[None]]] = deque()
        self._work: Future[Any] | None = None  # That of the first job.
        self._advancing = False
        self._nested = 0  # The number of jobs that the running one has added.

    @property
    def label(self) -> str:
        """That of the job that is waiting for its work, if one is."""
        return self._jobs[0][0] if self._work else ""

    def add(self, label: str, job: Job[None]) -> None:
        """A job that another one adds is part of that one, so it goes before those that are waiting."""
        self._jobs.insert(self._nested if self._advancing else len(self._jobs), (label, job))
        self._nested += 1
        if not self._work:
            self._advance(_PATIENCE if self._on_wait else None)

    def then(self, command: Callable[[], object]) -> None:
        """Runs a quick command, once all the jobs before it are done."""

        def job() -> Job[None]:
            yield from ()
            command()

        self.add("", job())

    def resume(self) -> None:
        self._advance(0.0)

    def finish(self) -> None:
        """Waits for every job. Within a job it does nothing, since those before that one are done."""
        self._advance(None)

    def _advance(self, patience: float | None) -> None:
        if self._advancing:
            return
        self._advancing, start = True, time.perf_counter()
        try:
            while self._jobs:
                left = patience and max(start + patience - time.perf_counter(), 0.0)
                if self._work and not wait([self._work], left).done:
                    return
                self._step()
        finally:
            self._advancing = False
            if self._jobs and self._on_wait:
                self._on_wait()

    def _step(self) -> None:
        """Runs the first job up to its next slow work. One that raises is dropped."""
        entry, done, self._work = self._jobs.popleft(), self._work, None
        self._nested = 0
        with suppress(StopIteration):
            work = entry[1].send(done.result) if done else next(entry[1])
            self._jobs.appendleft(entry)
            thread = ThreadPoolExecutor(1)
            self._work = thread.submit(work)
            thread.shutdown(wait=False)
