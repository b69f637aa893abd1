"""Fixes for the events of a log, which the model must first be made to repeat."""

from collections.abc import Iterator, Sequence

import numpy as np

from probe_studio.audit.findings import Finding, fault_of
from probe_studio.audit.fixes.advice import Advice, NoFix
from probe_studio.audit.fixes.changes import Fix
from probe_studio.audit.fixes.search import advice_for, rank
from probe_studio.audit.progress import Progress, part_of
from probe_studio.audit.walking.findings import confirmed, merged, settled_script
from probe_studio.audit.walking.occurrences import Occurrence, positions_during
from probe_studio.audit.walking.walk import walk
from probe_studio.runs.causes.resimulation import resimulate
from probe_studio.runs.events import Event
from probe_studio.runs.frames import position_at
from probe_studio.runs.recording import simulate
from probe_studio.runs.run import Run
from probe_studio.runs.scripts import Script
from probe_studio.scene.player import Input
from probe_studio.scene.vector import Vec2

_AROUND = 10.0  # Heights of the body. So much of the level is walked on each side of the events.
_MOST_REPLAYED = 8  # Events that the walk does not repeat.
_LEAD, _LONGEST_LEAD, _LONGEST_SHOWN, _TAIL = 20, 240, 60, 10  # Frames.


def advice_for_events(run: Run, events: Sequence[Event], wanted: Sequence[int], progress: Progress) -> Advice:
    """A walk of the level around them repeats most, and shows any harm. The rest are played from the log.

    `wanted` and the advice have indices of `events`. Raises UserError if that part cannot be walked.
    """
    setup, height = run.setup, run.setup.scene.capsule.height
    places = np.array([positions_during(run, events[index])[0] for index in wanted])
    low, high = places.min(axis=0) - _AROUND * height, places.max(axis=0) + _AROUND * height
    found = walk(setup, (Vec2(*low.tolist()), Vec2(*high.tolist())), part_of(progress, 0.0, 0.25))
    findings, matches, replayed = list(found.findings), dict[int, int](), 0
    for index, place in zip(wanted, places.tolist(), strict=True):
        match = _finding_at(findings, events[index].kind, Vec2(*place), found.step + height / 2)
        if match is None and replayed < _MOST_REPLAYED:
            replayed += 1
            if own := _replayed(run, events[index], found.step):
                match, findings = len(findings), [*findings, own]
        if match is not None:
            matches[index] = match
    found = found._replace(findings=findings)
    advice = advice_for(found, part_of(progress, 0.25, 1.0), wanted=sorted(set(matches.values())))

    def events_at(indices: Sequence[int]) -> tuple[tuple[int, ...], tuple[str, ...]]:
        some = tuple(index for index, match in matches.items() if match in indices)
        return some, tuple(events[index].kind for index in some)

    def of_events(fix: Fix) -> Fix:
        cleared, kinds = events_at(fix.cleared)
        return fix._replace(cleared=cleared, cleared_kinds=kinds, among=len(events), noun="event")

    no_fixes = []
    for each in advice.no_fixes:
        (left, kinds), refused = events_at(each.left), tuple(map(of_events, each.refused))
        no_fixes.append(each._replace(left=left, kinds=kinds, refused=refused, noun="event"))
    if unrepeated := tuple(index for index in wanted if index not in matches):
        kinds = tuple(events[index].kind for index in unrepeated)
        no_fixes.append(NoFix(unrepeated, kinds, is_repeated=False, noun="event"))
    return Advice(tuple(sorted(map(of_events, advice.fixes), key=rank)), tuple(no_fixes))


def _finding_at(findings: Sequence[Finding], kind: str, place: Vec2, reach: float) -> int | None:
    distances = {
        index: float(np.hypot(*(each.positions - place).T).min())
        for index, each in enumerate(findings)
        if fault_of(each.kind) == fault_of(kind)
    }
    nearest = min(distances, key=distances.__getitem__, default=None)
    return nearest if nearest is not None and distances[nearest] <= reach else None


def _replayed(run: Run, event: Event, reach: float) -> Finding | None:
    """The event as a finding, if the keys that led up to it make it happen again."""
    setup, frames = run.setup, run.frames
    positions = positions_during(run, event)
    finding = merged(setup, [Occurrence(event, position_at(frames, 0), frames, positions)])
    tries = (confirmed(finding, simulate(setup, script), reach) for script in _scripts(run, event))
    return next((each for each in tries if each.replay), None)


def _scripts(run: Run, event: Event) -> Iterator[Script]:
    """A script starts from rest. So it starts on the ground before the event, or where the log does."""
    frames, earliest = run.frames, max(event.first - _LONGEST_LEAD, 0)
    end = min(event.last, event.first + _LONGEST_SHOWN) + _TAIL
    stood = earliest + np.flatnonzero(frames["grounded"][earliest : max(event.first - _LEAD, 0)])
    for start in dict.fromkeys([*stood[-1:].tolist(), earliest]):
        models = (resimulate(run, index, silent=True) for index in range(start + 1, min(end, len(frames))))
        keys = [each.evidence.pressed if each.evidence else Input() for each in models]
        keys = [
            each._replace(jump=each.jump or held)
            for each, held in zip(keys, frames["jump"][start + 1 :].tolist(), strict=False)
        ]
        yield settled_script(run.setup, frames, start, keys)
