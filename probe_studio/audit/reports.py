"""An audit as JSON, CSV or HTML. The first two are in metres with y up, and all keep names as text."""

import base64
import csv
import io
from collections.abc import Callable, Sequence
from html import escape
from string import Template
from typing import Any

from probe_studio.audit.findings import Changes, Finding, changes_between
from probe_studio.audit.standing import Audit
from probe_studio.common.bundled import RESOURCES
from probe_studio.common.files import one_line
from probe_studio.common.words import counted
from probe_studio.probes.narration import body_text

MOST_PICTURES = 500
_FORMULA_STARTS = ("=", "+", "-", "@")


def changes_of(audit: Audit, against: Audit) -> Changes:
    return changes_between(against.findings, audit.findings, max(audit.step, against.step))


def labelled(audit: Audit, against: Audit | None) -> list[tuple[str, Finding]]:
    """The findings, then the fixed ones. Against another audit, each is "broke", "remains" or "fixed"."""
    if against is None:
        return [("", finding) for finding in audit.findings]
    fixed, broke = changes_of(audit, against)
    new = {id(finding) for finding in broke}
    present = [("broke" if id(finding) in new else "remains", finding) for finding in audit.findings]
    return present + [("fixed", finding) for finding in fixed]


def summary(
    audit: Audit, against: Audit | None, rows: Sequence[tuple[str, Finding]], *, plainly: bool = False
) -> str:
    """`plainly` gives the window's words, in place of the names that flags and JSON use."""
    count, changes = len(audit.findings), [change for change, _ in rows]
    found = f"{counted(count, 'finding', 'no')} in {audit.positions:,} positions"
    text = f"{audit.label if plainly else audit.title}: {found}"
    caution = f" {caution}" if (caution := audit.probe.caution_for(audit.scene.capsule)) else ""
    if against is None:
        return f"{text}.{caution}"
    other = "before" if against.title == audit.title else against.label if plainly else against.title
    broke = f"{changes.count('broke')} {'new' if plainly else 'broke'}"
    return f"{text}. Against {other}: {changes.count('fixed')} fixed, {broke}.{caution}"


def as_json(audit: Audit, against: Audit | None) -> dict[str, Any]:
    described: dict[str, Any] = {
        "probe": audit.probe.name,
        "settings": audit.settings,
        "step": audit.step,
        "positions": audit.positions,
        "findings": [_described(finding) for finding in audit.findings],
    }
    if against is not None:
        changes = changes_of(audit, against)._asdict().items()
        described |= {"against": against.title} | {name: [*map(_described, found)] for name, found in changes}
    return described


def as_csv(audit: Audit, against: Audit | None) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    places = [f"{place}_{axis}" for place in ("from", "to", "worst") for axis in "xy"]
    writer.writerow(["kind", "amount", *places, "collider", "expected", "reason", "change"])
    for change, each in labelled(audit, against):
        words = map(_as_text, (each.collider, each.expected, each.said))
        writer.writerow([each.kind, each.amount, *each.start, *each.end, *each.worst, *words, change])
    return text.getvalue().encode("utf-8-sig")  # Without the mark, Excel reads it in a local code page.


def as_html(audit: Audit, against: Audit | None, png_of: Callable[[Audit, Finding], bytes]) -> bytes:
    rows, units, sections = labelled(audit, against), audit.scene.units, []
    for number, (change, finding) in enumerate(rows, 1):
        source = against if against and change == "fixed" else audit
        heading = f"{number}. {finding.kind} {finding.size(units)}" + (f" ({change})" if change else "")
        facts = {
            "Collider": finding.collider,
            "Worst at": units.point(finding.worst, 4),
            "Extent": f"{units.point(finding.start)} to {units.point(finding.end)}",
            "Expected": finding.expected,
            f"{source.title} said": finding.said,
        }
        picture = f"<p>Only the first {MOST_PICTURES} findings have pictures.</p>"
        if number <= MOST_PICTURES:
            data = base64.b64encode(png_of(source, finding)).decode()
            picture = f'<img alt="The capsule at the worst spot" src="data:image/png;base64,{data}">'
        terms = "".join(f"<dt>{_html(term)}</dt><dd>{_html(text)}</dd>" for term, text in facts.items())
        sections.append(f"<section>{picture}<div><h2>{_html(heading)}</h2><dl>{terms}</dl></div></section>")
    method = f"{body_text(audit.scene.capsule, units)}, step {units.length(audit.step)}."
    page = Template((RESOURCES / "report.html").read_text("utf-8")).substitute(
        title=_html(f"Audit of {audit.scene.name or 'a scene'}"),
        summary=_html(f"{summary(audit, against, rows)} {method}"),
        findings="\n".join(sections),
    )
    return page.encode()


def _described(finding: Finding) -> dict[str, Any]:
    return {
        "kind": finding.kind,
        "from": finding.start,
        "to": finding.end,
        "worst": finding.worst,
        "amount": finding.amount,
        "collider": finding.collider,
        "expected": finding.expected,
        "reason": finding.said,
    }


def _as_text(cell: str) -> str:
    """A spreadsheet would run "=…" as a formula, and turn "007" or "1-2" into a number or a date."""
    cell = one_line(cell)
    first = cell.lstrip()[:1]
    return f"'{cell}" if first in _FORMULA_STARTS or first.isdigit() else cell


def _html(text: str) -> str:
    return escape(one_line(text))
