"""Edits of a large level are worked out on a thread, one after another, while the window goes on.

A job is a generator. It reads and changes the document on the window's own thread, and hands its slow work,
which must change nothing, to `aside`.
"""

import time
from collections import deque
from collections.abc import Callable, Collection, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from probe_studio.common.garbage import making_things_to_stay
from probe_studio.scene.model import Collider, Scene

T = TypeVar("T")
Job = Generator[Callable[[], Any], Callable[[], Any], T]  # It yields work, and is sent what gives the result.

_MANY_COLLIDERS, _MANY_SEGMENTS, _MANY_ACCEPTED = 1000, 50_000, 1000
_PATIENCE = 0.015  # Seconds. A job that is done by then lands with no frame in between.


def is_large(scene: Scene) -> bool:
    return len(scene.accepted) > _MANY_ACCEPTED or are_many(scene.colliders, range(len(scene.colliders)))


def are_many(colliders: Sequence[Collider], indices: Collection[int]) -> bool:
    counts = (colliders[index].segment_count for index in indices)
    return len(indices) > _MANY_COLLIDERS or sum(counts) > _MANY_SEGMENTS


def aside(work: Callable[[], T], *, slow: bool) -> Job[T]:
    """The result of the work, which is left to the thread if it may be slow."""

    def done() -> T:
        with making_things_to_stay():
            return work()

    result: Callable[[], T] = (yield done) if slow else done
    return result()


def on_a_thread(work: Callable[[], T]) -> Future[T]:
    """The program does not end before the work does, so a save is never cut short."""
    thread = ThreadPoolExecutor(1)
    future = thread.submit(work)
    thread.shutdown(wait=False)
    return future


def at_once(job: Job[None]) -> None:
    """Does the whole job on this thread."""
    with suppress(StopIteration):
        work = next(job)
        while True:
            work = job.send(work)


def _running(command: Callable[[], object]) -> Job[None]:
    yield from ()
    command()


class _Entry(NamedTuple):
    label: str
    job: Job[None]
    source: object = None
    is_input: bool = False


# The source of a job that reads the scene before its slow work and changes nothing in it, such as a save.
READER = object()


class Backlog:
    """With `on_wait`, a job may be left unfinished. It is then called, and `resume` must follow it."""

    def __init__(self, on_wait: Callable[[], None] | None = None) -> None:
        self._on_wait = on_wait
        self._waiting: deque[_Entry] = deque()
        self._begun: _Entry | None = None
        self._work: Future[Any] | None = None  # That of the job that has begun.
        self._advancing = False
        self._nested = 0  # The number of waiting jobs that the begun one has added.

    @property
    def label(self) -> str:
        """That of the job whose work is under way, or else of the one that input is still following."""
        if self._begun and self._work:
            return self._begun.label
        return next((each.label for each in self._waiting if each.is_input), "")

    def holds(self, source: object) -> bool:
        """Is a job from that source unfinished?"""
        return any(each and each.source == source for each in (self._begun, *self._waiting))

    def add(self, label: str, job: Job[None], source: object = None, *, replacing: bool = False) -> None:
        """With `replacing`, it takes the place of the last job, if that has its source and has not begun.

        A job that another one adds is part of that one, so it goes before those that are waiting.
        """
        self._add(_Entry(label, job, source), replacing=replacing)

    def then(self, command: Callable[[], object]) -> None:
        """Runs a quick command, once all the jobs before it are done."""
        self.add("", _running(command))

    def after_the_edits(
        self, command: Callable[[], object], source: object = None, *, replacing: bool = False
    ) -> None:
        """For input that needs the edited scene. It is run at once, unless the window would have to wait."""
        if self.label and not (self._advancing or self._is_only_reading()):
            self._add(_Entry(self.label, _running(command), source, is_input=True), replacing=replacing)
        else:
            command()

    def in_order(
        self, command: Callable[[], object], source: object = None, *, replacing: bool = False
    ) -> None:
        """For input that needs no edit to have landed, but must not overtake a job that has yet to begin."""
        if self._waiting:
            self.after_the_edits(command, source, replacing=replacing)
        else:
            command()

    def resume(self) -> None:
        self._advance(0.0)

    def finish(self) -> None:
        """Waits for every job. Within a job it does nothing, since those before that one are done."""
        self._advance(None)

    def finish_the_edits(self) -> None:
        """The same, but a reader that comes last may go on."""
        self._advance(None, sparing_a_reader=True)

    def _add(self, entry: _Entry, *, replacing: bool) -> None:
        if replacing and self._waiting and self._waiting[-1].source == entry.source:
            self._waiting.pop()
        self._waiting.insert(self._nested if self._advancing else len(self._waiting), entry)
        self._nested += self._advancing
        if not self._work:
            self._advance(_PATIENCE if self._on_wait else None)

    def _is_reading(self) -> bool:
        return self._begun is not None and self._begun.source is READER

    def _is_only_reading(self) -> bool:
        return self._is_reading() and not self._waiting

    def _is_the_turn_of_input(self) -> bool:
        """It need not wait for a reader."""
        return bool(self._waiting) and self._waiting[0].is_input and (not self._begun or self._is_reading())

    def _advance(self, patience: float | None, *, sparing_a_reader: bool = False) -> None:
        if self._advancing:
            return
        self._advancing, start = True, time.perf_counter()
        try:
            while (self._begun or self._waiting) and not (sparing_a_reader and self._is_only_reading()):
                left = patience and max(start + patience - time.perf_counter(), 0.0)
                if self._is_the_turn_of_input():
                    self._nested = 0
                    at_once(self._waiting.popleft().job)
                elif self._work and not wait([self._work], left).done:
                    return
                else:
                    self._step()
                if left == 0 and self._is_the_turn_of_input():
                    return  # Much input may have gathered, and all of it at once would hold up a frame.
        finally:
            self._advancing = False
            if (self._begun or self._waiting) and self._on_wait:
                self._on_wait()

    def _step(self) -> None:
        """Runs a job up to its next slow work. One that raises is dropped."""
        if not self._begun:
            self._begun, self._nested = self._waiting.popleft(), 0
        job, done, self._work = self._begun.job, self._work, None
        try:
            with suppress(StopIteration):
                self._work = on_a_thread(job.send(done.result) if done else next(job))
        finally:
            if not self._work:
                self._begun = None
