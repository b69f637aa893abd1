"""The findings of an audit, and those that one audit has fixed or broken against another."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from probe_studio.audit.assumptions import in_words
from probe_studio.audit.judge import FAULT_TITLES
from probe_studio.runs.causes.evidence import Cause
from probe_studio.runs.scripts import Script
from probe_studio.scene.event_kinds import EVENT_KINDS
from probe_studio.scene.model import Acceptance, Floats, Ints
from probe_studio.scene.tiles import Cell
from probe_studio.scene.units import Units
from probe_studio.scene.vector import Vec2

# The worst comes first. A finding may be of another kind too, and then comes after these.
KINDS: tuple[str, ...] = ("false-air", "false-ground", "floor-lost", "sinks", "hovers", "wrong-normal")
# The amount of any other kind is the length of its extent.
ANGLE_KINDS, DEPTH_KINDS = ("wrong-normal",), ("sinks", "hovers")

_ONE_SPOT = 1e-5  # Metres. A shorter extent would read as 0.
_RANKED_DECIMALS = 9  # Amounts that differ only by rounding are ranked by place.
_SAME_FAULT = 1.5  # Steps. Two audits' faults of one kind that lie this near to each other are the same.


class Finding(NamedTuple):
    kind: str
    start: Vec2
    end: Vec2
    worst: Vec2
    amount: float  # Degrees for a normal, else metres. For a wrong verdict, the length of the extent.
    collider: str
    expected: str  # For a walk, it says what happens.
    reason: str  # In a standing audit, the probe's own words.
    contact: Vec2  # On the terrain, at the worst spot.
    marks: Floats  # Rows of (x1, y1, x2, y2) on the terrain.
    positions: Floats
    place: str = "place"  # A noun for the worst spot, such as "ledge". Only findings that share it are alike.
    unreachable: bool = False
    accepted: bool = False
    # Only the findings of a walk have these. The cause's frame is one of the replay.
    replay: Script | None = None
    cause: Cause | None = None
    depends_on: str = ""  # The name of an assumption of the import, without which it may not happen.
    rides: bool = True  # If its collider moves, its places go with that, and are those of time 0.
    is_of_the_check: bool = False  # The judge of a game's own ground check found it, at a pose.
    tile: Cell | None = None  # Only the level's files know it, so `on_tiles` adds it after the audit.

    @property
    def certain(self) -> bool:
        return not self.depends_on

    @property
    def fails_audit(self) -> bool:
        return self.certain and not (self.unreachable or self.accepted)

    @property
    def title(self) -> str:
        return title_of(self.kind)

    @property
    def where(self) -> str:
        return self.tile.text if self.tile else self.collider

    @property
    def explanation(self) -> str:
        return self.cause.text if self.cause else self.reason

    @property
    def deciding_frame(self) -> int:
        """The frame of the replay that decided its event."""
        return self.cause.frame if self.cause else 0

    @property
    def status(self) -> str:
        return self.status_with(f"depends on {in_words(self.depends_on)}")

    def status_with(self, doubt: str, accepted: str = "accepted") -> str:
        marks = {accepted: self.accepted, "out of reach": self.unreachable, doubt: not self.certain}
        return ", ".join(mark for mark, holds in marks.items() if holds)

    def size(self, units: Units) -> str:
        if self.kind in ANGLE_KINDS:
            return f"{self.amount:.1f}°"
        if self.kind in DEPTH_KINDS:
            return units.length(self.amount)
        return f"{units.length(self.amount)} long" if self.amount > _ONE_SPOT else "at one spot"


class FindingsDiff(NamedTuple):
    fixed: list[Finding]  # Findings of the earlier audit, of which nothing is left.
    broke: list[Finding]  # Findings of the later audit: new, or spread to where the earlier was right.


def title_of(kind: str) -> str:
    return EVENT_KINDS[kind].title if kind in EVENT_KINDS else FAULT_TITLES.get(kind, kind)


def fault_of(kind: str) -> str:
    """With another pace, or in a log, hops on one spot may show as a flight. The two are one fault."""
    return "lost-ground" if kind == "flicker" else kind


def worst_first(findings: Sequence[Finding]) -> list[Finding]:
    def rank(each: Finding) -> tuple[int, str, float, Vec2]:
        order = KINDS.index(each.kind) if each.kind in KINDS else len(KINDS)
        return order, each.kind, -round(each.amount, _RANKED_DECIMALS), each.worst

    return sorted(findings, key=rank)


def diff_findings(before: Sequence[Finding], after: Sequence[Finding], step: float) -> FindingsDiff:
    remains, was_there = _shared(before, after, _SAME_FAULT * step)
    return FindingsDiff(
        [finding for finding, shared in zip(before, remains, strict=True) if not shared],
        [
            finding
            for finding, shared in zip(after, was_there, strict=True)
            if shared < len(finding.positions)
        ],
    )


def stacked_positions(findings: Sequence[Finding]) -> tuple[Floats, Ints]:
    """The positions of all the findings, end to end, and for each the index of its finding."""
    positions = [each.positions for each in findings]
    return np.concatenate(positions), np.repeat(np.arange(len(positions)), list(map(len, positions)))


def kinds_of(faults: Sequence[Finding | Acceptance]) -> NDArray[np.object_]:
    return np.array([each.kind for each in faults], object)


def _shared(findings: Sequence[Finding], others: Sequence[Finding], reach: float) -> tuple[Ints, Ints]:
    """For each finding of both lists, at how many of its positions does the other have one of its kind?"""
    import shapely

    if not (findings and others):
        return np.zeros(len(findings), np.int64), np.zeros(len(others), np.int64)
    (positions, owners), (other_positions, other_owners) = map(stacked_positions, (findings, others))
    tree = shapely.STRtree(np.asarray(shapely.points(other_positions)))
    spots, near = tree.query(shapely.points(positions), "dwithin", reach)
    alike = kinds_of(findings)[owners[spots]] == kinds_of(others)[other_owners[near]]
    return (
        np.bincount(owners[np.unique(spots[alike])], minlength=len(findings)),
        np.bincount(other_owners[np.unique(near[alike])], minlength=len(others)),
    )
