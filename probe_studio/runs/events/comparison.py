"""The events of a game's run beside those of its run before, by kind and place."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from probe_studio.runs.events import Event
from probe_studio.runs.frames import Frames
from probe_studio.runs.measure import radius_for_events
from probe_studio.runs.spans import Flags
from probe_studio.scene.body import Capsule
from probe_studio.scene.event_kinds import EVENT_KINDS
from probe_studio.scene.vector import Vec2

FATES = ("fixed", "remains", "new", "not reached")
_SHOWS_WITHIN = 30  # Frames. An event is found no later than this after it begins.
_APPROACH = 3  # This many frames before an event tell which way the body was going.


class Fate(NamedTuple):
    kind: str
    place: Vec2
    fate: str


class RunComparison:
    """Takes in the new run as that grows, and looks at each frame once."""

    def __init__(self, frames: Frames, events: Sequence[Event], capsule: Capsule) -> None:
        firsts = np.array([event.first for event in events], int)
        befores = np.maximum(firsts - _APPROACH, 0)
        self._radius, self._size = radius_for_events(capsule), max(capsule.width, capsule.height)
        self._kinds = np.array([event.kind for event in events], str)
        self._places = frames["position"][firsts]
        self._directions = np.sign(self._places[:, 0] - frames["position"][befores, 0])
        self._directions *= np.array([EVENT_KINDS[event.kind].needs_passing for event in events], bool)
        self._passed, self._looked_at = np.zeros(len(events), bool), 0
        self._remains, self._new = np.zeros(len(events), bool), list[Event]()

    @property
    def counts(self) -> Counter[str]:
        remains, fixed = int(self._remains.sum()), int((self._passed & ~self._remains).sum())
        numbers = fixed, remains, len(self._new), len(self._kinds) - fixed - remains
        return Counter(dict(zip(FATES, numbers, strict=True)))

    @property
    def summary(self) -> str:
        parts = [
            f"{count:,} {'remain' if fate == 'remains' and count > 1 else fate}"
            for fate, count in self.counts.items()
            if count
        ]
        return ", ".join(parts) or "no events in either"

    def fates(self, most: int) -> tuple[Fate, ...]:
        """What has become of the old run's last `most` events."""
        return tuple(
            Fate(
                str(self._kinds[index]),
                Vec2(*self._places[index].tolist()),
                "remains" if self._remains[index] else "fixed" if self._passed[index] else "not reached",
            )
            for index in range(len(self._kinds))[-most:]
        )

    def is_new(self, kind: str, index: int) -> bool:
        return any(event.kind == kind and event.first <= index <= event.last for event in self._new)

    def update(self, frames: Frames, events: Sequence[Event]) -> None:
        """An event remains if the new run has one of its kind within a body's size of it."""
        import shapely

        for index in range(self._looked_at, len(frames) - _SHOWS_WITHIN):
            self._passed |= self._passed_in(frames, index)
            self._looked_at = index + 1
        places = np.asarray(shapely.points(frames["position"][[event.first for event in events]]))
        new, old = shapely.STRtree(np.asarray(shapely.points(self._places))).query(
            places, "dwithin", self._size
        )
        alike = np.array([event.kind for event in events], str)[new] == self._kinds[old]
        self._remains = np.isin(np.arange(len(self._kinds)), old[alike])
        repeated = set(new[alike].tolist())
        self._new = [event for index, event in enumerate(events) if index not in repeated]

    def _passed_in(self, frames: Frames, index: int) -> Flags:
        """A jump over a place proves nothing of it, and nor does a walk the other way."""
        start, end = frames["position"][max(index - 1, 0)], frames["position"][index]
        offsets, stride = end - self._places, float(np.hypot(*(end - start)))
        if stride > 2 * self._size:  # The body was put there, as at a respawn.
            return np.zeros(len(self._kinds), bool)
        beyond = offsets[:, 0] * self._directions - self._radius
        crosses = (beyond >= 0) & (beyond < (end[0] - start[0]) * self._directions)
        walks = crosses & (np.abs(offsets[:, 1]) <= self._size) & frames["grounded"][index]
        near: Flags = np.hypot(*offsets.T) <= self._radius + stride / 2
        return np.where(self._directions != 0, walks, near)
