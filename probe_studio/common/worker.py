"""A process that runs functions for us, so that they can be stopped and do not hold up the window."""

import math
import os
import pickle
import signal
import time
import traceback
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from probe_studio.common.errors import UserError

if TYPE_CHECKING:  # A window starts sooner without multiprocessing, which only a running worker needs.
    from multiprocessing.connection import Connection
    from multiprocessing.process import BaseProcess

    from probe_studio.common.process_group import ProcessGroup

T = TypeVar("T")

_POLL = 0.02  # Seconds.
# The numbers that a worker shares with its parent, which can still read them once the worker is dead.
_FRACTION, _SECONDS, _DUE, _X, _Y = range(5)
_shared: Any = None
_activity: Any = None
_parent: Any = None
_LONGEST_ACTIVITY = 200  # Bytes.


class WorkerStopped(UserError):
    """The worker died or, if `timed_out`, was ended at its deadline."""

    def __init__(self, timed_out: bool, seconds: float, mark: tuple[float, float]) -> None:
        super().__init__("the process that it ran in has ended; is the memory full?")
        self.timed_out = timed_out
        # The seconds and the mark are those of the `deadline` that the worker was in, or 0 seconds.
        self.seconds, self.mark = seconds, mark


class _Partial(NamedTuple):
    result: object


class _Running(NamedTuple):
    connection: "Connection"
    numbers: Any
    end: Callable[[], object]


class Worker:
    """The process starts on the first call, and again after a stop. One thread at a time may call.

    The process ends with ours, however that ends, and whatever it has started ends with it.
    """

    def __init__(self, *, low_priority: bool = False) -> None:
        self._low_priority = low_priority
        self._running: _Running | None = None
        self._activity: Any = None

    @property
    def activity(self) -> str:
        """What the worker last gave to `report_activity`."""
        return str(self._activity.value.decode(errors="ignore")) if self._activity else ""

    def call(
        self,
        function: Callable[..., T],
        *arguments: object,
        progress: Callable[[float], None] = lambda _: None,
        on_partial: Callable[[Any], object] = lambda _: None,
    ) -> T:
        """Returns or raises what the function does. `progress` may raise, which ends the worker."""
        connection, numbers, _ = self._running = self._running or self._start()
        numbers[_FRACTION] = 0.0
        try:
            connection.send((function, arguments))
            while True:
                while not connection.poll(_POLL):
                    progress(numbers[_FRACTION])
                    if numbers[_SECONDS] and time.monotonic() > numbers[_DUE]:
                        raise TimeoutError
                if not isinstance(reply := connection.recv(), _Partial):
                    break
                on_partial(reply.result)
            error, result = reply
        except BaseException as stop:
            self.close()
            if isinstance(stop, EOFError | OSError):
                mark = numbers[_X], numbers[_Y]
                raise WorkerStopped(isinstance(stop, TimeoutError), numbers[_SECONDS], mark) from None
            raise
        if error:
            raise error
        return result  # type: ignore[no-any-return]

    def close(self) -> None:
        if self._running:
            running, self._running = self._running, None
            running.end()

    def _start(self) -> _Running:
        import multiprocessing

        from probe_studio.common.process_group import ProcessGroup

        context = multiprocessing.get_context("spawn")
        (parent_end, child_end), numbers = context.Pipe(), context.RawArray("d", 5)
        self._activity = context.RawArray("c", _LONGEST_ACTIVITY)
        group = ProcessGroup()
        arguments = child_end, numbers, self._activity, self._low_priority, group.id
        process = context.Process(target=_serve, args=arguments, daemon=True)
        process.start()
        child_end.close()
        end = weakref.finalize(self, _end, process, group, parent_end)
        assert process.pid
        group.add(process.pid)
        return _Running(parent_end, numbers, end)


def _end(process: "BaseProcess", group: "ProcessGroup", connection: "Connection") -> None:
    process.kill()  # The process may not have joined the group yet.
    group.close()
    process.join()
    connection.close()


def report_progress(fraction: float) -> None:
    """In a worker, this tells the parent how much is done."""
    _shared[_FRACTION] = fraction


def report_partial(result: object) -> None:
    """In a worker, this hands what has been found so far to the call's `on_partial`."""
    _parent.send(_Partial(result))


def report_activity(doing: str) -> None:
    """In a worker, this tells the parent what is going on."""
    _activity.value = doing.encode(errors="replace")[:_LONGEST_ACTIVITY]


@contextmanager
def deadline(seconds: float, mark: tuple[float, float] = (math.nan, math.nan)) -> Iterator[None]:
    """In a worker, the parent ends the process if the block takes longer. `mark` says what it was doing."""
    if _shared[_SECONDS]:  # An outer deadline still holds.
        yield
        return
    _shared[_DUE], (_shared[_X], _shared[_Y]) = time.monotonic() + seconds, mark
    _shared[_SECONDS] = seconds
    try:
        yield
    finally:
        _shared[_SECONDS] = 0.0


@contextmanager
def untimed() -> Iterator[None]:
    """The block's time does not count towards the deadline that it is in."""
    seconds, left = _shared[_SECONDS], _shared[_DUE] - time.monotonic()
    _shared[_SECONDS] = 0.0
    try:
        yield
    finally:
        _shared[_DUE] = time.monotonic() + left
        _shared[_SECONDS] = seconds


def _serve(connection: "Connection", numbers: Any, activity: Any, low_priority: bool, group_id: int) -> None:
    import multiprocessing

    from probe_studio.common.process_group import join_group

    with suppress(PermissionError):  # The group has gone with the parent.
        join_group(group_id)
    if not (parent := multiprocessing.parent_process()) or not parent.is_alive():
        return  # A request may be waiting, and nothing would stop it.
    global _shared, _activity, _parent
    _shared, _activity, _parent = numbers, activity, connection
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)  # What a user's code prints must not end up in our JSON.
    if low_priority and hasattr(os, "nice"):
        os.nice(10)
    while True:
        try:
            request = connection.recv_bytes()
        except EOFError:
            return
        try:
            function, arguments = pickle.loads(request)
            reply = None, function(*arguments)
        except Exception as error:
            error.add_note(traceback.format_exc())
            reply = error, None  # type: ignore[assignment]
        print(end="", flush=True)
        connection.send(reply)
