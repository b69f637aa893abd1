"""What the canvas and the panels are given of a run, played or logged, at one of its frames."""

from bisect import bisect_left
from collections.abc import Callable

from probe_studio.audit.inspection import Inspection, inspect_frame, inspect_logged
from probe_studio.controllers.step import Setup
from probe_studio.runs.causes.evidence import Cause
from probe_studio.runs.events import Event
from probe_studio.runs.frames import position_at
from probe_studio.runs.timeline import TimelineRun
from probe_studio.ui.painting.picture import Paths
from probe_studio.ui.state.studio import NO_RUN, ShownFrame, ShownRun

_MOST_FATES = 200
LIVE_SPAN = 3600  # Frames. No more of a log are drawn while it grows, so that its length costs nothing.


def shown_run(run: TimelineRun, cursor: int | None, now: Callable[[], Setup], *, growing: bool) -> ShownRun:
    """The frame is traced and explained only if a panel asks."""
    if not len(run.frames):
        return NO_RUN
    index = min(cursor or 0, len(run.frames) - 1)
    paths = _paths_around(run, index) if growing else _whole_paths(run)
    if run.comparison:
        paths = paths._replace(fates=run.comparison.fates(_MOST_FATES))

    def inspection() -> Inspection | None:
        setup = now()
        if run.log_name:
            return inspect_logged(setup, run.frames, index, run.logged_steps(index, setup))
        trace = run.trace(index, setup)
        return trace and inspect_frame(setup, trace)

    def cause() -> Cause | None:
        found = run.cause_at(index, now())
        if found is None or found.frame == index:
            return found
        # Its numbers are those of the frame that decided the event, and not of the one on show.
        return found._replace(frame_number=int(run.frames["number"][found.frame]), stage=None)

    frame = ShownFrame(position_at(run.frames, index), inspection, run.events_at(index), cause)
    return ShownRun(None if cursor is None else frame, paths)


def _whole_paths(run: TimelineRun) -> Paths:
    return Paths(run.frames, run.old, run.events, run.differs_at, (), run.overview, run.old_overview)


def _paths_around(run: TimelineRun, index: int) -> Paths:
    start = max(min(index + LIVE_SPAN // 2, len(run.frames)) - LIVE_SPAN, 0)
    end = start + LIVE_SPAN
    first, last = (bisect_left(run.events, each, key=lambda event: event.first) for each in (start, end))
    events = [Event(each.kind, each.first - start, each.last - start) for each in run.events[first:last]]
    return Paths(run.frames[start:end], run.old[start:end], events, None)
