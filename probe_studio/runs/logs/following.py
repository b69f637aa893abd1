"""A log that a game is still writing: its frames as they come, and a new run each time the game starts."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

import numpy as np

from probe_studio.common.errors import SceneError, UserError
from probe_studio.common.table import Line
from probe_studio.controllers.step import Setup
from probe_studio.runs.cleaning import goes_back
from probe_studio.runs.events import Event
from probe_studio.runs.events.comparison import RunComparison
from probe_studio.runs.frames import Frames, blank_frames
from probe_studio.runs.logs.casts import cast_cells, logged_casts
from probe_studio.runs.logs.columns import guess_columns
from probe_studio.runs.logs.platforms import logged_run
from probe_studio.runs.logs.probing import fill_verdicts
from probe_studio.runs.logs.reading import LogFormat, ParsedRows, frames_in, log_format
from probe_studio.runs.logs.table import Table, table_of
from probe_studio.runs.logs.tail import LogTail
from probe_studio.runs.run import Run
from probe_studio.runs.timeline import LogSource, TimelineRun
from probe_studio.scene.model import Scene
from probe_studio.scene.player import MOST_FRAMES

_BYTES_AT_ONCE = 2**15  # More would hold up the window.
_MOST_TITLE_LINES = 200


class FollowedLog:
    def __init__(self, tail: LogTail, table: Table, reading: LogFormat, timeline_run: TimelineRun) -> None:
        """`timeline_run` has the frames of `table`, which was read after `tail` came to the file's end."""
        assert timeline_run.run
        assert timeline_run.log
        self.timeline_run, self.source, self.warnings = timeline_run, timeline_run.log, list[str]()
        self._tail, self._header, self._reading = tail, table.header, reading
        scene, (number, unfinished) = timeline_run.run.setup.scene, table.unfinished
        self._store, self._lines_read = timeline_run.frames, number - 1
        self._run_is_over = False  # The next frame begins another run.
        self._before_header: list[Line] | None = None  # These lines have come so far.
        # A last line with no end may have been read as a frame, and is read again when it has one.
        self._provisional = len(self._read(unfinished, number, scene)[0].frames) if unfinished else 0
        self.source.units = reading.units
        self.source.casts += logged_casts(table, reading, scene)

    def read_on(self, now: Setup) -> bool:
        """Has the run grown, or another begun? Raises UserError if the run can hold no more."""
        lines, anew = self._tail.read(_BYTES_AT_ONCE)
        if anew:
            self._run_is_over, self._before_header, self._lines_read = True, [], 0
        grew = False
        for some in self._between_headers([line for line in lines if line.number > self._lines_read]):
            batch, casts = self._read("".join(f"{line.text}\n" for line in some), some[0].number, now.scene)
            for line, problem in sorted(batch.problems.items())[:1]:
                self.warnings.append(f"{self.source.name}: line {line} was skipped: {problem}")
            starts = _restarts(batch.frames)
            for first, end in pairwise([0, *starts, len(batch.frames)]) if len(batch.frames) else ():
                self._add(batch.frames[first:end], casts[first:end], now)
                grew = True
        return grew

    def _between_headers(self, lines: list[Line]) -> Iterator[list[Line]]:
        """The stretches of lines that may be frames. A header before one is taken in before it is given."""
        headers = [place for place, line in enumerate(lines) if self._is_header(line.text)]
        for first, end in pairwise(sorted({0, *headers, len(lines)})):
            some = lines[first:end]
            if first in headers:
                self._run_is_over, self._before_header = True, []
            if self._before_header is not None:
                some = self._rows_after_header(self._before_header + some)
            if some:
                yield some

    def _is_header(self, text: str) -> bool:
        name, header = self._reading.columns["grounded"], self._header
        if not header.names or name not in text:
            return False
        cells = [cell.strip('#" ') for cell in text.split(header.delimiter)]
        return name in cells and len(set(cells) & set(header.names)) > 1

    def _rows_after_header(self, lines: list[Line]) -> list[Line]:
        """The logger may have been changed. If its new columns make no sense, the old ones are kept."""
        try:
            table = table_of(self._tail.path, "".join(f"{line.text}\n" for line in lines), [])
        except UserError:
            self._before_header = lines[-_MOST_TITLE_LINES:]
            return []
        self._before_header, old = None, self._reading
        with suppress(UserError):
            if not set(old.columns.values()) <= set(table.columns):
                new = log_format(table, guess_columns(table), old.units, old.anchor, old.character)
                self._reading = new._replace(last_digit=old.last_digit)
            self._header = table.header
        return lines[table.blocks[0].first_line - 1 :]

    def _read(self, text: str, first_line: int, scene: Scene) -> tuple[ParsedRows, list[str]]:
        """The frames in the text and, if the log has them, each frame's casts."""
        before = 0 if self._run_is_over else len(self.timeline_run.frames)
        batch = frames_in(self._header, text, first_line, self._reading, scene, before)
        return batch, cast_cells(self._header, text, first_line, batch.lines)

    def _add(self, frames: Frames, casts: list[str], now: Setup) -> None:
        run = self.timeline_run.run
        assert run
        known = len(run.frames) - self._provisional
        if self._run_is_over or _restarts(np.concatenate([run.frames[:known][-1:], frames[:1]])):
            self.source = LogSource(self.source.name, self._reading.units)
            self.timeline_run = _successor(run, self.timeline_run.events, self.source)
            run, self._store, known = Run(now, blank_frames(0)), blank_frames(0), 0
        self._run_is_over, self._provisional = False, 0
        count = known + len(frames)
        if count > MOST_FRAMES:
            raise SceneError(f"it has over {MOST_FRAMES:,} frames, which is the limit")
        # A rerun leaves the run with frames that are not the store's.
        if count > len(self._store) or not np.may_share_memory(self._store, run.frames):
            self._store = blank_frames(min(2 * count, MOST_FRAMES))
            self._store[:known] = run.frames[:known]
        if "frame" not in self._reading.columns:
            frames["number"] = np.arange(known, count)
        self._store[known:count] = frames
        grown = logged_run(run.given or run.setup, self._store[:count], run, known)
        try:
            fill_verdicts(Run(grown.setup, grown.frames[known:]))
        except UserError as error:  # A slip in the user's probe must not cost the game's frames.
            self.warnings.append(f"The probe failed {error}")
        if casts:
            self.source.casts[known:] = [""] * (known - len(self.source.casts)) + casts
        self.timeline_run.grow(grown, known)


def _restarts(frames: Frames) -> list[int]:
    return [place + 1 for place in np.flatnonzero(goes_back(frames)).tolist()]


def _successor(run: Run, events: list[Event], source: LogSource) -> TimelineRun:
    """A log that held several runs when it was opened is compared by its last."""
    start = max(_restarts(run.frames), default=0)
    events = [Event(kind, first - start, last - start) for kind, first, last in events if first >= start]
    previous = Run(run.setup, run.frames[start:])
    comparison = RunComparison(previous.frames, events, run.setup.scene.capsule)
    return TimelineRun(previous=previous, log=source, comparison=comparison)
