"""What the canvas and the panels are given of a run, played or logged, at one of its frames."""

from bisect import bisect_left
from collections.abc import Callable

from probe_studio.audit.inspection import Inspection, inspect_logged, inspect_played
from probe_studio.controllers.step import Setup
from probe_studio.runs.causes.evidence import Cause
from probe_studio.runs.events import Event
from probe_studio.runs.frames import position_at
from probe_studio.runs.timeline import TimelineRun
from probe_studio.ui.painting.figures.ride import ride_in
from probe_studio.ui.painting.picture import Paths
from probe_studio.ui.state.studio import NO_RUN, ShownFrame, ShownRun

_MOST_FATES = 200
LIVE_SPAN = 3600  # Frames. No more of a log are drawn while it grows, so that its length costs nothing.


def shown_run(
    timeline: TimelineRun, cursor: int | None, now: Callable[[], Setup], *, growing: bool
) -> ShownRun:
    """The frame is traced and explained only if a panel asks."""
    run = timeline.run
    if run is None or not len(run.frames):
        return NO_RUN
    index = min(cursor or 0, len(run.frames) - 1)
    paths = Paths(run.frames, timeline.previous_frames, timeline.events, timeline.differs_at)
    paths = _paths_around(paths, index) if growing else paths
    if timeline.comparison:
        paths = paths._replace(fates=timeline.comparison.fates(_MOST_FATES))

    def inspection() -> Inspection | None:
        setup = now()
        if timeline.log:
            logged = run.as_logged_in(setup)
            return inspect_logged(logged, index, timeline.log.steps_at(index, logged.setup_at(index)))
        still_holds = index >= run.setup_from and (run.given or run.setup).is_like(setup)
        inspected = inspect_logged if run.details else inspect_played  # A game has a flag of its own.
        return inspected(run.as_logged_in(setup), index) if still_holds else None

    def cause() -> Cause | None:
        found = timeline.cause_at(index, now())
        if found is None or found.frame == index:
            return found
        # Its numbers are those of the frame that decided the event, and not of the one on show.
        return found._replace(frame_number=int(run.frames["number"][found.frame]), stage=None)

    time = float(run.frames["level_time"][index])
    frame = ShownFrame(
        position_at(run.frames, index),
        inspection,
        timeline.events_at(index),
        cause,
        time,
        ride_in(run, timeline.events, index),
        run.setup.world.at(time) if run.given and not run.is_stale(now()) else None,
    )
    return ShownRun(None if cursor is None else frame, paths)


def _paths_around(paths: Paths, index: int) -> Paths:
    start = max(min(index + LIVE_SPAN // 2, len(paths.frames)) - LIVE_SPAN, 0)
    end = start + LIVE_SPAN
    first, last = (bisect_left(paths.events, each, key=lambda event: event.first) for each in (start, end))
    events = [Event(each.kind, each.first - start, each.last - start) for each in paths.events[first:last]]
    return Paths(paths.frames[start:end], paths.old[start:end], events, None)
