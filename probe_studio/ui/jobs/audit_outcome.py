"""A finished audit beside the one that it is compared with, in the forms that the window shows."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from probe_studio.audit import reports
from probe_studio.audit.accepting import Acceptances, with_accepted_marked
from probe_studio.audit.findings import Finding
from probe_studio.audit.grouping import Group, grouped
from probe_studio.audit.walking.walk import AnyAudit
from probe_studio.ui.painting.finding_marks import FindingMarks

Rows = list[tuple[str, Finding]]  # Each finding comes with its change, as `reports.labelled` gives them.


class Listing(NamedTuple):
    """The findings that pass the window's filters."""

    groups: list[Group]
    marks: FindingMarks


def listing_of(rows: Rows, kind: str | None = None, *, unreachable_too: bool = False) -> Listing:
    kept = [
        (change, each)
        for change, each in rows
        if kind in (None, each.kind) and (unreachable_too or not each.unreachable)
    ]
    return Listing(grouped(kept), FindingMarks([each for change, each in kept if change != "fixed"]))


@dataclass(frozen=True, eq=False)
class Outcome:
    audit: AnyAudit
    against: AnyAudit | None
    rows: Rows
    # With many findings these four take a while, so they are made on the audit's thread.
    summary: str
    listing: Listing
    kinds: list[str]
    unreachable_count: int
    seconds: float  # From its first progress, which leaves out starting a process and compiling.
    accepted: Acceptances = ()  # Its findings are marked by these.
    searched: bool = False  # The search for its fixes has come to its end.

    def accepting(self, accepted: Acceptances) -> "Outcome":
        audit = with_accepted_marked(self.audit, accepted)
        # The rows of the fixed findings come last, and stay as they are.
        present = [(change, each) for (change, _), each in zip(self.rows, audit.findings, strict=False)]
        marked = outcome_of(audit, self.against, present + self.rows[len(present) :], self.seconds)
        return replace(marked, accepted=accepted, searched=self.searched)


def outcome_of(audit: AnyAudit, against: AnyAudit | None, rows: Rows, seconds: float) -> Outcome:
    summary = reports.summary(audit, against, rows, plainly=True)
    kinds = list(dict.fromkeys(each.kind for _, each in rows))
    unreachable = sum(each.unreachable for change, each in rows if change != "fixed")
    return Outcome(audit, against, rows, summary, listing_of(rows), kinds, unreachable, seconds)
