"""A finished audit beside the one that it is compared with, in the forms that the window shows."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from probe_studio.audit import reports
from probe_studio.audit.accepting import Acceptances, with_accepted_marked
from probe_studio.audit.findings import Finding
from probe_studio.audit.fixes.advice import Advice
from probe_studio.audit.grouping import FindingGroup, grouped
from probe_studio.audit.result import Audit
from probe_studio.scene.model import Ints
from probe_studio.scene.tiles import Grids
from probe_studio.ui.jobs.audit_words import headline_of
from probe_studio.ui.painting.finding_marks import FindingMarks

# Each finding comes with its change, as `reports.labelled` gives them.
LabelledFindings = list[tuple[str, Finding]]


class Filters(NamedTuple):
    kind: str | None = None
    unreachable_too: bool = False


class Listing(NamedTuple):
    """The findings that pass the window's filters."""

    filters: Filters
    groups: list[FindingGroup]
    places: list[Ints]  # For each group, the indices of its members among the rows.
    marks: FindingMarks


@dataclass(frozen=True, eq=False)
class AuditOutcome:
    audit: Audit
    against: Audit | None
    rows: LabelledFindings
    headline: str
    summary: str
    listing: Listing
    kinds: list[str]
    unreachable_count: int
    seconds: float  # From its first progress, which leaves out starting a process and compiling.
    accepted: Acceptances = ()  # The audit's findings are marked by these.
    grids: Grids = ()  # And they have their cells from these.
    searched: bool = False  # The search for its fixes has come to its end.

    def advice_for(self, group: int, members: slice) -> Advice:
        """What bears on these members of a listed group. The fixes that clear them all come first."""
        places, is_chosen = self.listing.places[group][members], np.zeros(len(self.rows), bool)
        is_chosen[places] = True
        clearing = [
            (fix, np.count_nonzero(is_chosen[np.fromiter(fix.cleared, np.int64)])) for fix in self.audit.fixes
        ]
        return Advice(
            tuple(fix for fix, count in sorted(clearing, key=lambda each: each[1] < len(places)) if count),
            tuple(each for each in self.audit.no_fixes if is_chosen[list(each.left)].any()),
        )

    def arranged_for(self, accepted: Acceptances, grids: Grids, filters: Filters) -> "AuditOutcome":
        """Marked by these acceptances, placed on these tiles, and listed by these filters."""
        if accepted is self.accepted and grids is self.grids:
            if filters == self.listing.filters:
                return self
            return replace(self, listing=listing_of(self.rows, filters))
        audit = with_accepted_marked(self.audit, accepted).on_tiles(grids)
        # The rows of the fixed findings come last, and stay as they are.
        present = [(change, each) for (change, _), each in zip(self.rows, audit.findings, strict=False)]
        marked = outcome_of(audit, self.against, present + self.rows[len(present) :], self.seconds, filters)
        return replace(marked, accepted=accepted, grids=grids, searched=self.searched)


def outcome_of(
    audit: Audit, against: Audit | None, rows: LabelledFindings, seconds: float, filters: Filters
) -> AuditOutcome:
    words = headline_of(audit, against, rows), reports.summary(audit, against, rows, plainly=True)
    kinds = list(dict.fromkeys(each.kind for _, each in rows))
    unreachable = sum(each.unreachable for change, each in rows if change != "fixed")
    return AuditOutcome(audit, against, rows, *words, listing_of(rows, filters), kinds, unreachable, seconds)


def listing_of(rows: LabelledFindings, filters: Filters) -> Listing:
    kept = [
        row
        for row in rows
        if filters.kind in (None, row[1].kind) and (filters.unreachable_too or not row[1].unreachable)
    ]
    groups, place_of = grouped(kept), {id(each): place for place, (_, each) in enumerate(rows)}
    places = [np.array([place_of[id(each)] for each in group.members]) for group in groups]
    return Listing(
        filters, groups, places, FindingMarks([each for change, each in kept if change != "fixed"])
    )
