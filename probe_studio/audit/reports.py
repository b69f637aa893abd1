"""An audit as JSON, CSV or HTML. The first two are in metres with y up, and all keep names as text."""

import base64
import csv
import io
import json
from collections.abc import Callable, Sequence
from html import escape
from string import Template
from typing import Any

from probe_studio.audit.assumptions import in_words
from probe_studio.audit.basis import basis_of, ran_object, warnings_heading, warnings_of
from probe_studio.audit.findings import Finding, FindingsDiff, diff_findings
from probe_studio.audit.fixes.advice import Advice
from probe_studio.audit.grouping import FindingGroup, grouped
from probe_studio.audit.import_record import game_warnings
from probe_studio.audit.result import Audit
from probe_studio.common.bundled import RESOURCES
from probe_studio.common.files import one_line
from probe_studio.common.words import counted
from probe_studio.probes.narration import body_text
from probe_studio.runs.runner import RanBy
from probe_studio.runs.scripts import Script
from probe_studio.scene.player import unpacked
from probe_studio.scene.units import Units

MOST_PICTURES = 500
FIXES_HEADING = "Fixes that were tried, best first"
_KEYS = {
    (move, jump): " and ".join(filter(None, (key, "jump" * jump))) or "no key"
    for move, key in ((-1, "left"), (0, ""), (1, "right"))
    for jump in (False, True)
}
DOUBTFUL_HEADING = "These depend on the game's script, and fail no audit"
_CERTAINTY = "certain", "depends_on", "ran_by", "basis"
_FORMULA_STARTS = ("=", "+", "-", "@")


def _diff(audit: Audit, against: Audit) -> FindingsDiff:
    return diff_findings(against.findings, audit.findings, max(audit.step, against.step))


def labelled(audit: Audit, against: Audit | None) -> list[tuple[str, Finding]]:
    """The findings, then the fixed ones. Against another audit, each is "broke", "remains" or "fixed"."""
    if against is None:
        return [("", finding) for finding in audit.findings]
    fixed, broke = _diff(audit, against)
    new = {id(finding) for finding in broke}
    present = [("broke" if id(finding) in new else "remains", finding) for finding in audit.findings]
    return present + [("fixed", finding) for finding in fixed]


def summary(
    audit: Audit, against: Audit | None, rows: Sequence[tuple[str, Finding]], *, plainly: bool = False
) -> str:
    """`plainly` gives the window's words, in place of the names that flags and JSON use."""
    found = f"{counted(len(audit.findings), 'finding', 'no')} in {audit.coverage_text}"
    found += marks_text(audit, plainly=plainly)
    text = f"{audit.label if plainly else audit.title}: {found}"
    if audit.in_plain_words:
        # The words count only what fails the audit, so the fix that follows them must be for some of that.
        fixes = (fix for fix in audit.fixes if any(audit.findings[each].fails_audit for each in fix.cleared))
        best = "" if plainly else next((f" Best fix: {each.change.text}." for each in fixes), "")
        text = f"{audit.in_plain_words}.{best} {text}"
    caution = "".join(f" {each}" for each in (basis_of(audit), audit.caution) if each)
    compared = f" {comparison_text(audit, against, rows, plainly=plainly)}." if against else ""
    return f"{text}.{compared}{caution}"


def marks_text(audit: Audit, *, plainly: bool) -> str:
    """How many of the findings fail no audit, and why, in brackets."""
    marked = {
        "ignored" if plainly else "accepted": sum(each.accepted for each in audit.findings),
        "out of reach": sum(each.unreachable for each in audit.findings),
        "depending on the script": sum(not each.certain for each in audit.findings),
    }
    marks = ", ".join(f"{number:,} {mark}" for mark, number in marked.items() if number)
    return f" ({marks})" if marks else ""


def comparison_text(
    audit: Audit, against: Audit, rows: Sequence[tuple[str, Finding]], *, plainly: bool
) -> str:
    changes = [change for change, _ in rows]
    other = "before" if against.title == audit.title else against.label if plainly else against.title
    other = "before" if other == audit.label else other
    broke = f"{changes.count('broke')} {'new' if plainly else 'broke'}"
    return f"Against {other}: {changes.count('fixed')} fixed, {broke}"


def account_of(finding: Finding, speaker: str, units: Units) -> dict[str, str]:
    """What is wrong there, under headings. `speaker` names the probe of a standing audit."""
    doubt = {} if finding.certain else {"Doubt": doubt_of(finding)}
    if finding.replay is None:
        return {"Expected": finding.expected, f"{speaker} said": finding.explanation, **doubt}
    (start, inputs, _, time), frame = finding.replay, finding.deciding_frame
    keys = ", ".join(f"{_KEYS[each.move, each.jump]} × {each.frames}" for each in inputs)
    replay = f"Frame {frame} of: {keys}, from {units.point(start)}{f' at {time:.4g} s' if time else ''}."
    return {"Cause": finding.explanation, "Replay": replay, **doubt}


def doubt_of(finding: Finding) -> str:
    return f"It depends on {in_words(finding.depends_on)}, which was assumed. The game may not have it."


def provenance(units: Units, ran_by: RanBy, assumed: Sequence[str] = ()) -> dict[str, Any]:
    """The keys that the JSON of an audit and that of a log share."""
    return {
        "units": {"pixels_per_metre": units.pixels_per_metre, "y_down": units.y_down},
        "ran": ran_object(ran_by, assumed),
    }


def as_json(audit: Audit, against: Audit | None) -> dict[str, Any]:
    numbers = _group_numbers(labelled(audit, against))

    def listed(findings: Sequence[Finding]) -> list[dict[str, Any]]:
        return [_described(each) | {"group": numbers[id(each)]} for each in findings]

    described = audit.described() | provenance(audit.scene.units, audit.ran_by, audit.assumed)
    described |= {"basis": basis_of(audit), "warnings": warnings_of(audit)}
    described["findings"] = listed(audit.findings)
    described |= audit.advice.described()
    if against is not None:
        changes = _diff(audit, against)._asdict().items()
        described |= {"against": against.title} | {name: listed(found) for name, found in changes}
    return described


def as_csv(audit: Audit, against: Audit | None) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    places = [f"{place}_{axis}" for place in ("from", "to", "worst") for axis in "xy"]
    marks = "group", "accepted", "unreachable"
    walked = audit.walked
    prose = ["meaning", "cause"] if walked else ["expected", "reason"]
    replay = ["start_x", "start_y", "inputs"] * walked
    writer.writerow(
        [
            "kind",
            "amount",
            *places,
            "collider",
            *prose,
            "change",
            *marks,
            *replay,
            *_CERTAINTY,
            *["time"] * walked,
        ]
    )
    basis = _as_text(
        " ".join([f"{audit.title}: {audit.coverage_text}.", basis_of(audit), *game_warnings(audit.scene)])
    )
    rows = labelled(audit, against)
    numbers = _group_numbers(rows)
    for change, each in rows:
        words = list(map(_as_text, (each.collider, each.expected, each.explanation)))
        replayed = [*each.replay.start, json.dumps(_held(each.replay))] if each.replay else []
        time = [each.replay.time] if each.replay else []
        marked = numbers[id(each)], str(each.accepted).lower(), str(each.unreachable).lower()
        place = *each.start, *each.end, *each.worst
        certainty = str(each.certain).lower(), each.depends_on, audit.ran_by.by, basis
        writer.writerow(
            [each.kind, each.amount, *place, *words, change, *marked, *replayed, *certainty, *time]
        )
    return text.getvalue().encode("utf-8-sig")  # Without the mark, Excel reads it in a local code page.


def as_html(audit: Audit, against: Audit | None, png_of: Callable[[Audit, Finding], bytes]) -> bytes:
    rows, units, sections = labelled(audit, against), audit.scene.units, []
    groups = grouped(rows)
    doubtful = first_in_doubt(groups)
    # Every group has its picture before any has a second.
    in_turn = [group.worst for group in groups] + [each for group in groups for each in group.members[1:]]
    pictured = {id(each) for each in in_turn[:MOST_PICTURES]}

    def section(group: FindingGroup, finding: Finding, heading: str) -> str:
        source = against if against and group.change == "fixed" else audit
        facts = {
            "Tile" if finding.tile else "Collider": finding.where,
            "At" if finding.replay else "Worst at": units.point(finding.worst, 4),
            "Extent": f"{units.point(finding.start)} to {units.point(finding.end)}",
            **account_of(finding, source.title, units),
        }
        picture = f"<p>Only {MOST_PICTURES} findings have pictures.</p>"
        if id(finding) in pictured:
            data = base64.b64encode(png_of(source, finding)).decode()
            picture = f'<img alt="The body at the fault" src="data:image/png;base64,{data}">'
        terms = "".join(f"<dt>{_html(term)}</dt><dd>{_html(text)}</dd>" for term, text in facts.items())
        heading += f" ({group.marks})" if group.marks else ""
        return f"<section>{picture}<div><h2>{_html(heading)}</h2><dl>{terms}</dl></div></section>"

    for number, group in enumerate(groups, 1):
        worst, *others = group.members
        sections += [f"<h2>{_html(DOUBTFUL_HEADING)}</h2>"] * (group is doubtful)
        heading = f"{number}. {worst.kind} {worst.size(units)}" + (f": {group.title}" if others else "")
        sections.append(section(group, worst, heading))
        if others:
            members = "\n".join(
                section(group, each, f"{number}.{place}. {each.kind} {each.size(units)}")
                for place, each in enumerate(others, 2)
            )
            sections.append(f"<details><summary>{len(others):,} more like it</summary>{members}</details>")
    method = body_text(audit.scene.capsule, units)
    if not audit.walked:
        method += f", step {units.length(audit.step)}" + ", strict ledges" * audit.scene.strict_ledges
    method += "."
    if any(each.unreachable for each in audit.findings):
        method += f" The body starts at {units.point(audit.scene.capsule.position)}."
    page = Template((RESOURCES / "report.html").read_text("utf-8")).substitute(
        title=_html(f"Audit of {audit.scene.name or 'a scene'}"),
        summary=_html(f"{summary(audit, against, rows)} {method}"),
        warnings=_warnings_in_html(audit),
        fixes=_fixes_in_html(audit.advice),
        findings="\n".join(sections),
    )
    return page.encode()


def first_in_doubt(groups: Sequence[FindingGroup]) -> FindingGroup | None:
    """The group above which DOUBTFUL_HEADING stands."""
    return next((each for each in groups if each.change != "fixed" and not each.worst.certain), None)


def _warnings_in_html(audit: Audit) -> str:
    items = "".join(f"<li>{_html(each)}</li>" for each in warnings_of(audit))
    return f"<h2>{warnings_heading(audit)}</h2><ul>{items}</ul>" if items else ""


def _fixes_in_html(advice: Advice) -> str:
    fixes, no_fixes = advice
    lines = [f"<br><code>{_html(each.change.line)}</code>" * bool(each.change.line) for each in fixes]
    items = "".join(f"<li>{_html(fix.sentence)}{line}</li>" for fix, line in zip(fixes, lines, strict=True))
    sections = [f"<h2>{FIXES_HEADING}</h2><ul>{items}</ul>"] * bool(fixes)
    for each in no_fixes:
        sections += [f"<h2>{_html(each.title)}</h2>", *(f"<p>{_html(line)}</p>" for line in each.details)]
    return "".join(sections)


def _group_numbers(rows: Sequence[tuple[str, Finding]]) -> dict[int, int]:
    """By each finding's id, the number that its group has in the readable reports."""
    return {id(each): number for number, group in enumerate(grouped(rows), 1) for each in group.members}


def _held(replay: Script) -> list[dict[str, Any]]:
    """As `play --inputs` reads them, and short enough for a cell."""
    return [{"move": each.move, "jump": each.jump, "frames": each.frames} for each in replay.inputs]


def _inputs(replay: Script) -> list[dict[str, Any]]:
    """As `play --inputs` reads them, one a frame."""
    return [each._asdict() for each in unpacked(replay.inputs)]


def _described(finding: Finding) -> dict[str, Any]:
    words: dict[str, Any] = {"expected": finding.expected, "reason": finding.explanation}
    if replay := finding.replay:
        words = {
            "cause": finding.explanation,
            "start": replay.start,
            "time": replay.time,
            "inputs": _inputs(replay),
            "frame": finding.deciding_frame,
        }
    return {
        "kind": finding.kind,
        "from": finding.start,
        "to": finding.end,
        "worst": finding.worst,
        "amount": finding.amount,
        "collider": finding.collider,
        "tile": finding.tile and finding.tile._asdict(),
        **words,
        "accepted": finding.accepted,
        "unreachable": finding.unreachable,
        "certain": finding.certain,
        "depends_on": finding.depends_on or None,
    }


def _as_text(cell: str) -> str:
    """A spreadsheet would run "=…" as a formula, and turn "007" or "1-2" into a number or a date."""
    cell = one_line(cell)
    first = cell.lstrip()[:1]
    return f"'{cell}" if first in _FORMULA_STARTS or first.isdigit() else cell


def _html(text: str) -> str:
    return escape(one_line(text))
