"""Recording which lines of one file run, and with what values, through `sys.settrace`.

The probe is run a second time for this, so that the run which is drawn pays nothing.
"""

import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import FrameType
from typing import Any, NamedTuple

from probe_studio.plugins.code.quantities import Quantities, Quantity
from probe_studio.plugins.code.statements import FileOutline, Function, Statement
from probe_studio.plugins.code.values import Wording
from probe_studio.tracing.tracer import Tracer

# Past any of these the probe runs on unwatched, so that watching never makes it much slower.
_MOST_PASSES, _MOST_SECONDS, _DEEPEST = 3000, 0.5, 12


class Value(NamedTuple):
    name: str  # What a function returns has no name.
    short: str
    full: str


@dataclass
class Pass:
    """One run of one statement."""

    steps: range  # The places in the trace of the steps that it took, with those of its calls.
    values: tuple[Value, ...] = ()
    outcome: bool | None = None  # Did an `if` or a loop go into its body?
    calls: list["Call"] = field(default_factory=list)


@dataclass
class Call:
    """One call of a function of the file."""

    function: Function
    arguments: tuple[Value, ...]
    passes: dict[int, list[Pass]] = field(default_factory=dict)  # By the statement's first line.
    last_line: int = 0
    failed_at: int = 0  # The line at which the probe's error left this call.


class LineRecorder:
    def __init__(self, filename: str, outline: FileOutline, tracer: Tracer) -> None:
        self._filename, self._outline, self._tracer = filename, outline, tracer
        self._short = Wording(tracer.units, outline.known)
        self._full = self._short._replace(in_full=True)
        self._calls: dict[FrameType, Call] = {}  # A generator comes back in the same frame.
        self._running: dict[FrameType, tuple[Statement, Pass] | None] = {}  # The innermost is the last.
        self._raising: FrameType | None = None
        self._passes, self._due = 0, 0.0
        self.root: Call | None = None
        self.is_whole = True

    @contextmanager
    def watching(self) -> Iterator[None]:
        before, self._due = sys.gettrace(), time.process_time() + _MOST_SECONDS
        sys.settrace(self._enter)
        try:
            yield
        finally:
            self.is_whole = self.is_whole and sys.gettrace() == self._enter
            sys.settrace(before)

    def blame(self, error: BaseException | None) -> None:
        """Marks the way to the exception or, if it was the answer that was wrong, the line that gave it."""
        places = traceback.walk_tb(error.__traceback__) if error else ()
        ours = [(self._calls[frame], line) for frame, line in places if frame in self._calls]
        for call, line in ours or ([(self.root, self.root.last_line)] if self.root else []):
            call.failed_at = line

    def _enter(self, frame: FrameType, event: str, argument: object) -> Callable[..., Any] | None:
        code = frame.f_code
        if self._passes > _MOST_PASSES or time.process_time() > self._due:
            sys.settrace(None)
            return None
        function = self._outline.functions.get(code.co_firstlineno)
        if code.co_filename != self._filename or not function or function.name != code.co_name:
            return None  # What a lambda or a comprehension calls counts for the statement that it is in.
        if len(self._running) >= _DEEPEST:
            return None
        if frame not in self._calls:
            quantities = {name: quantity for name, (_, quantity) in function.arguments.items()}
            self._calls[frame] = call = Call(function, self._values(frame, quantities))
            if caller := next(reversed(self._running.values()), None):
                caller[1].calls.append(call)
            self.root = self.root or call
        self._running[frame] = None
        return self._follow

    def _follow(self, frame: FrameType, event: str, argument: object) -> Callable[..., Any] | None:
        running = self._running.get(frame)
        if event == "exception":
            # A loop's end is reported so too, if it runs over a generator.
            self._raising = None if running and running[0].is_for else frame
        elif event == "return":
            self._finish(frame, None, argument)
            del self._running[frame]
        elif (statement := self._outline.statements.get(frame.f_lineno)) and not (
            running and _is_still(running[0], statement)
        ):
            self._finish(frame, frame.f_lineno)
            self._begin(frame, statement)
        elif time.process_time() > self._due:
            sys.settrace(None)
        return self._follow

    def _begin(self, frame: FrameType, statement: Statement) -> None:
        self._passes += 1
        if self._passes > _MOST_PASSES:
            sys.settrace(None)
            return
        call, count = self._calls[frame], len(self._tracer.steps)
        call.last_line = statement.lines.start
        call.passes.setdefault(call.last_line, []).append(begun := Pass(range(count, count)))
        self._running[frame] = statement, begun

    def _finish(self, frame: FrameType, next_line: int | None, returned: object = None) -> None:
        raised, self._raising = self._raising is frame, None
        if not (running := self._running.get(frame)):
            return
        statement, done = running
        done.steps = range(done.steps.start, len(self._tracer.steps))
        if raised:
            return
        returns = statement.returns and next_line is None
        if statement.body and (statement.is_test or statement.is_for):
            done.outcome = next_line in statement.body
        elif statement.is_test and statement.returns and (next_line or returned is not None):
            done.outcome = returns
        if not (statement.is_for and done.outcome is False):
            done.values = self._values(frame, statement.assigned)
        if returns:
            quantity = self._outline.known.get(f"{frame.f_code.co_name}()")
            done.values += (self._value("", returned, quantity),)

    def _values(self, frame: FrameType, quantities: Quantities) -> tuple[Value, ...]:
        own, shared = frame.f_locals, frame.f_globals
        found = {
            name: own[name] if name in own else shared[name]
            for name in quantities
            if name in own or (name in shared and name not in frame.f_code.co_varnames)
        }
        return tuple(
            self._value(name, value, quantities[name])
            for name, value in found.items()
            if value is not self._tracer
        )

    def _value(self, name: str, value: object, quantity: Quantity) -> Value:
        return Value(name, self._short.text(value, quantity), self._full.text(value, quantity))


def _is_still(running: Statement, reported: Statement) -> bool:
    """Python reports each line of a long statement, and a `with` once more as its block is left."""
    is_loop = reported.is_for or reported.is_test
    return reported is running or (running.lines.start in reported.body and not is_loop)
