"""What the window says first of an audit. The whole report is a click away."""

from collections.abc import Sequence

from probe_studio.audit.assumptions import in_words
from probe_studio.audit.basis import left_out_of, warnings_of
from probe_studio.audit.findings import Finding
from probe_studio.audit.import_record import levels_reached, unread_count
from probe_studio.audit.reports import comparison_text, marks_text
from probe_studio.audit.result import Audit
from probe_studio.common.words import counted, first_few

_MOST_KINDS = 2


def headline_of(audit: Audit, against: Audit | None, rows: Sequence[tuple[str, Finding]]) -> str:
    """What was found, what changed, and whether the game itself said so."""
    found, kinds = counted(len(audit.findings), "finding", "no"), audit.plain_counts
    if kinds:
        found = ", ".join(kinds[:_MOST_KINDS]) + ", and more" * (len(kinds) > _MOST_KINDS)
    elif not audit.walked:
        found = f"{audit.label}: {found} in {audit.coverage_text}"
    else:
        ground = audit.coverage.ground
        walked = f"{audit.scene.units.length(ground, 0)} of ground" if ground else audit.coverage_text
        rode = f", and rode {counted(audit.coverage.ridden, 'platform')}" * (audit.coverage.ridden > 0)
        found = f"Walked {walked}{rode}: {found}"
    parts = [found + marks_text(audit, plainly=True)]
    parts += [comparison_text(audit, against, rows, plainly=True)] if against else []
    if audit.ran_by.by == "game":
        levels = levels_reached(audit.scene)
        parts.append("In your game" + f", in {first_few(levels, 2)} alone" * bool(levels))
    elif audit.scene.source:
        parts.append("In our model, not the game")
    parts += ["Some was left out"] * bool(left_out_of(audit) and not kinds)
    return ". ".join(parts) + "."


def cautions_of(audit: Audit) -> list[str]:
    """Why the result may not hold of the game, weightiest first."""
    unread, assumed = unread_count(audit.scene), list(map(in_words, audit.assumed))
    return [
        *[f"{counted(unread, 'part')} of the level could not be read."] * (unread > 0),
        *filter(None, [audit.caution]),
        *[f"Assumed: {first_few(assumed, 4)}."] * bool(assumed),
        *warnings_of(audit),
    ]
