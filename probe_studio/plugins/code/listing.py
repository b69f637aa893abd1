"""A watched run as rows to show: the probe's function, with the calls that are open beneath their lines."""

from bisect import bisect
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from probe_studio.plugins.code.recording import Call, Pass, Value
from probe_studio.plugins.code.syntax import SourceLine, source_lines
from probe_studio.plugins.code.watching import Watched
from probe_studio.scene.vector import tilt
from probe_studio.tracing.narration import degrees_beside
from probe_studio.tracing.stages import stages_of
from probe_studio.tracing.steps import AngleFilter, Cast, Step, flatten

Place = tuple[int, ...]  # A line, after those of the calls that lead to it.

_MOST_CALLS, _MOST_PASSES_TOLD = 4, 8
_STAGES_OF_A_METHOD = 3  # A call that takes steps of so many stages is too much of the probe to keep shut.


class Row(NamedTuple):
    place: Place
    source: SourceLine
    depth: int = 0  # How many calls it is in.
    ran: bool = True
    value: str = ""
    outcome: bool | None = None
    remark: str = ""  # How often it ran, and how much its calls did.
    detail: str = ""
    steps: tuple[int, ...] = ()  # The places in the run's flattened trace of the steps that it took.
    serves: tuple[int, ...] = ()  # Its own steps or, if it took none, one that its paragraph took.
    is_open: bool | None = None  # None if it has no call to open.
    failed: bool = False
    error: str = ""  # Only the line that raised has this, and not those that called it.

    @property
    def number(self) -> int:
        return self.place[-1]


class Listing:
    """`opened` has the user's choices of calls to open and to shut."""

    def __init__(self, watched: Watched, steps: Sequence[Step], opened: Mapping[Place, bool]) -> None:
        self._watched, self._opened, self._source = watched, opened, source_lines(watched.text)
        self._steps = [step for step, _ in flatten(steps)]
        self._starts = [at for at, (_, groups) in enumerate(flatten(steps)) if not groups] + [
            len(self._steps)
        ]
        self._last_calls = {call.function.lines: call for call in _calls_from(watched.root)}
        self._stage_of = {at: stage.key for stage in stages_of(steps) for at in stage.indices}

    def of_the_probe(self) -> list[Row]:
        root = self._watched.root
        return list(self._call_rows(root, (), 0, ())) if root else self.of_the_file()

    def of_the_file(self) -> list[Row]:
        """Each function has the values of its last call."""
        watched = self._watched
        rows = {
            number: Row((number,), source, ran=number not in watched.statements or not watched.is_whole)
            for number, source in enumerate(self._source, 1)
        }
        for call in self._last_calls.values():
            rows |= {row.number: row._replace(is_open=None) for row in self._own_rows(call, (), 0, ())}
        if row := rows.get(min(watched.error_line, len(rows))):
            rows[row.number] = row._replace(failed=True, error=watched.error)
        return list(rows.values())

    def _call_rows(self, call: Call, path: Place, depth: int, serves: tuple[int, ...]) -> Iterator[Row]:
        for row in self._own_rows(call, path, depth, serves):
            yield row
            for place, inner in enumerate(self._calls_at(call, row.number) if row.is_open else ()):
                yield from self._call_rows(inner, (*row.place, place), depth + 1, row.serves[-1:])

    def _own_rows(self, call: Call, path: Place, depth: int, serves: tuple[int, ...]) -> list[Row]:
        rows = [self._row(call, (*path, number), depth) for number in call.function.lines]
        body = next((row.number for row in rows if row.number in self._watched.statements), 0)
        ran = True
        for at in reversed(range(len(rows))):  # A comment or an `else` goes with the statement after it.
            row = rows[at]
            is_statement = row.number in self._watched.statements and row.number > call.function.lines.start
            ran = row.ran if is_statement else ran
            rows[at] = row._replace(ran=ran or row.number <= body)
        for lines, inner in self._last_calls.items():  # A function within this one ran in calls of its own.
            if lines != call.function.lines and lines.start in call.function.lines:
                for row in self._own_rows(inner, path, depth, ())[1:]:
                    rows[row.number - call.function.lines.start] = row._replace(is_open=None)
        serves = () if any(row.steps for row in rows) else serves  # A call with no steps serves its caller's.
        paragraphs = groupby(rows, lambda row: bool(row.source.text))
        return [row for _, paragraph in paragraphs for row in _with_steps_served(list(paragraph), serves)]

    def _row(self, call: Call, place: Place, depth: int) -> Row:
        number, watched = place[-1], self._watched
        first, calls = watched.statements.get(number, 0), self._calls_at(call, number)
        passes = call.passes.get(first, [])
        steps = tuple(at for each in passes for at in self._flattened(each.steps))
        failed = bool(first) and watched.statements.get(call.failed_at) == first
        row = Row(place, self._source[number - 1], depth, bool(passes) or failed or not watched.is_whole)
        row = row._replace(steps=steps, failed=failed)
        if number == call.failed_at and not any(each.failed_at for one in passes for each in one.calls):
            row = row._replace(error=watched.error)
        if calls:
            row = row._replace(is_open=self._opened.get(place, self._opens_unasked(calls, steps)))
        if passes and number == first:
            return self._with_values(row, passes)
        lines = call.function.arguments
        given = [each for each in call.arguments if lines[each.name][0] == number]
        brief = [each for each in given if each.name != "capsule"] or given  # The canvas shows the body.
        return row._replace(value=_short(brief, row.source), detail=_full(given))

    def _with_values(self, row: Row, passes: list[Pass]) -> Row:
        last, is_loop = passes[-1], row.number in self._watched.loops
        if is_loop:  # The visit that ends a loop is no pass through it.
            passes = [each for each in passes if each.outcome is not False]
            last = passes[-1] if passes else last
        taken = [self._steps[at] for at in self._flattened(last.steps)]
        tests = [_filter_text(step) for step in taken if isinstance(step, AngleFilter)]
        value = _short(last.values, row.source)
        if tests and len(tests) == sum(step.role != "note" for step in taken) and last.outcome is None:
            # For a line that only filters, the angles that it compared tell more than what it kept.
            value = ", ".join(dict.fromkeys(tests)) + f" → {value}" * bool(value)
        casts = sum(isinstance(step, Cast) for step in taken) if last.calls else 0
        remarks = [f"×{len(passes)}"] * (len(passes) != 1) + [f"{casts} casts"] * (casts > 1)
        told = list(enumerate(passes, 1))
        told[_MOST_PASSES_TOLD - 1 : -1] = []
        detail = [
            f"Pass {count}: " * (len(passes) > 1) + text
            for count, each in told
            if (text := _full(each.values) or ("" if each.outcome is None else str(each.outcome)))
        ]
        return row._replace(
            value=value,
            outcome=None if is_loop else last.outcome,
            remark=" ".join(remarks),
            detail="\n".join(detail + tests),
        )

    def _calls_at(self, call: Call, number: int) -> list[Call]:
        """A statement's calls hang from its last line."""
        firsts = self._watched.statements
        if firsts.get(number + 1) == firsts.get(number):
            return []
        passes = call.passes.get(firsts.get(number, 0), [])
        return next((each.calls for each in reversed(passes) if each.calls), [])[-_MOST_CALLS:]

    def _opens_unasked(self, calls: list[Call], steps: tuple[int, ...]) -> bool:
        is_the_method = len({self._stage_of.get(at) for at in steps}) >= _STAGES_OF_A_METHOD
        return is_the_method or 0 < len(steps) == len(self._steps) or any(each.failed_at for each in calls)

    def _flattened(self, steps: range) -> range:
        start, stop = (self._starts[min(each, len(self._starts) - 1)] for each in (steps.start, steps.stop))
        return range(start, stop)


def _calls_from(call: Call | None) -> Iterator[Call]:
    if call:
        yield call
        for passes in call.passes.values():
            for inner in (inner for each in passes for inner in each.calls):
                yield from _calls_from(inner)


def _with_steps_served(paragraph: list[Row], otherwise: tuple[int, ...]) -> Iterator[Row]:
    """A line that takes no step prepares the next one of its paragraph. A condition tests the one before."""
    stepping = [at for at, row in enumerate(paragraph) if row.steps]
    for at, row in enumerate(paragraph):
        place = bisect(stepping, at)
        before, after = stepping[max(place - 1, 0) : place], stepping[place : place + 1]
        near = after + before if row.outcome is None else before + after
        serves = row.steps or (paragraph[near[0]].steps[-1:] if near else otherwise)
        yield row._replace(serves=serves) if row.ran else row


def _short(values: Sequence[Value], source: SourceLine) -> str:
    """A line that starts with its one variable's name need not repeat it."""
    if len(values) == 1 and source.text.startswith((f"{values[0].name} =", f"{values[0].name}:")):
        return values[0].short
    return "  ".join(f"{each.name} = {each.short}" if each.name else each.short for each in values)


def _full(values: Sequence[Value]) -> str:
    return "\n".join(f"{each.name} = {each.full}" if each.name else f"Returns {each.full}" for each in values)


def _filter_text(test: AngleFilter) -> str:
    limit = test.hit.collider.stand_angle
    angle = degrees_beside(tilt(test.hit.normal), limit, test.standable)
    return f"{angle} {'≤' if test.standable else '>'} {limit:g}°"
