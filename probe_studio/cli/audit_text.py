"""An audit and its fixes as the terminal shows them."""

from probe_studio.audit import reports
from probe_studio.audit.basis import warnings_heading, warnings_of
from probe_studio.audit.fixes.advice import Advice
from probe_studio.audit.grouping import grouped
from probe_studio.audit.result import Audit
from probe_studio.common.files import one_line


def audit_text(found: Audit, against: Audit | None, expand: bool) -> str:
    rows, lines, units = reports.labelled(found, against), [], found.scene.units
    if warnings := warnings_of(found):
        lines += [f"{warnings_heading(found)}:", *(f"   {each}" for each in warnings)]
    doubtful = reports.first_in_doubt(groups := grouped(rows))
    for number, group in enumerate(groups, 1):
        lines += [f"{reports.DOUBTFUL_HEADING}:"] * (group is doubtful)
        lead = f"{number}. " + (f"[{group.marks}] " if group.marks else "")
        if group.members[1:]:
            lines.append(f"{lead}{group.title}{':' if expand else ' (--expand lists them). The worst:'}")
            lead = "   "
        for each in group.members if expand else [group.worst]:
            account = {"expected": each.expected, "said": each.explanation}
            at = "at" if each.replay else "worst at"
            on = each.tile.text if each.tile else f"'{each.collider}'"
            if each.replay:
                account = {term.lower(): text for term, text in reports.account_of(each, "", units).items()}
            lines.append(
                f"{lead}{each.kind} {each.size(units)} on {on}, {at} "
                f"{units.point(each.worst, 4)}, from {units.point(each.start)} to {units.point(each.end)}"
            )
            lines += [f"     {term + ':':<10}{text}" for term, text in account.items()]
    lines += fix_lines(found.advice)
    return "\n".join(map(one_line, [*lines, reports.summary(found, against, rows)]))


def fix_lines(advice: Advice) -> list[str]:
    """Each fix has the line to paste beneath it, if it has one."""
    lines = [f"{reports.FIXES_HEADING}:"] if advice.fixes else []
    for fix in advice.fixes:
        lines.append(f"   {fix.sentence}")
        lines += [f"     {each}" for each in fix.change.line.splitlines()]
    for each in advice.no_fixes:
        lines += [f"{each.title}:", *(f"   {line}" for line in each.details)]
    return lines
