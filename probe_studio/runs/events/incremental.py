"""The events of a run that grows, found from its last frames alone."""

import numpy as np

from probe_studio.runs.events import Event, events_in
from probe_studio.runs.run import Run

_REVISED = 60  # Frames. What later frames show cannot change the events of those before these.
_CONTEXT = 120  # Frames before an event's first, and after it, that tell what it is.


def revised_events(run: Run, events: list[Event], known: int) -> list[Event]:
    """The events of the whole run, given those that were found in its first `known` frames."""
    cut = max(known - _REVISED, 0)
    earlier = [event for event in events if event.first < cut]
    going_on = [event for event in earlier if event.last >= cut - 1]
    # A long stop or fall is known by how it began, so its beginning is looked at again with the last frames.
    pieces = [np.arange(max(each.first - _CONTEXT, 0), min(each.first + _CONTEXT, cut)) for each in going_on]
    places = np.unique(np.concatenate([*pieces, np.arange(max(cut - _CONTEXT, 0), len(run.frames))]))
    found = [
        Event(kind, int(places[first]), int(places[last]))
        for kind, first, last in events_in(Run(run.setup, run.frames[places]))
    ]
    ends = {event.kind: event.last for event in found if event.first < cut <= event.last}
    ongoing = {event: event._replace(last=ends.get(event.kind, cut - 1)) for event in going_on}
    return [ongoing.get(event, event) for event in earlier] + [event for event in found if event.first >= cut]
