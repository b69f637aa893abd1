from dataclasses import replace
from types import SimpleNamespace

import numpy as np

from probe_studio import Vec2
from probe_studio.audit.findings import Finding
from probe_studio.audit.grouping import Group
from probe_studio.audit.standing import Audit
from probe_studio.probes.catalogue import PROBES
from probe_studio.scene.model import Scene
from probe_studio.scene.units import Units
from probe_studio.ui.jobs.audit_outcome import Filters, outcome_of
from probe_studio.ui.panels.findings_table import FindingsTable


def finding(number, **others):
    at, rests = Vec2(number, 0), np.array([[number, 0.0]])
    return Finding("sinks", at, at, at, 0.1, f"ramp {number}", "", "", at, np.zeros((1, 4)), rests, **others)


def test_a_long_group_is_listed_in_parts_in_order_and_says_what_is_left_out(user, qtbot):
    qtbot.addWidget(table := FindingsTable())
    table.show_groups([Group("", [finding(number) for number in range(2030)])], Units(), user.studio.theme)
    (group := table.topLevelItem(0)).setExpanded(True)
    assert 0 < group.childCount() < 500
    qtbot.waitUntil(lambda: group.childCount() == 2001)
    told = [group.child(row).text(3) for row in range(2001)]
    assert [each.split()[-1] for each in told[:-1]] == [str(number) for number in range(2000)]
    assert told[-1] == "30 more are in the exported reports"


def test_a_member_far_down_stays_chosen_when_the_list_is_made_anew_while_it_grows(user, qtbot):
    qtbot.addWidget(table := FindingsTable())
    members = [finding(number) for number in range(1500)]
    table.show_groups([Group("", members)], Units(), user.studio.theme)
    table.topLevelItem(0).setExpanded(True)
    qtbot.waitUntil(lambda: table.topLevelItem(0).childCount() > 700)
    table.setCurrentItem(table.topLevelItem(0).child(700))
    for first in (1, 2):
        table.show_groups([Group("", members[first:])], Units(), user.studio.theme)
        assert table.chosen().worst is members[700]
    qtbot.waitUntil(lambda: table.topLevelItem(0).childCount() == 1498)


def test_the_fixes_of_a_row_are_those_that_clear_it_though_others_are_filtered_out():
    findings = [finding(0, unreachable=True), finding(1), finding(2, place="ledge"), finding(3)]
    hidden, half, ledge, cure = (SimpleNamespace(cleared=each) for each in [(0,), (0, 3), (2,), (1, 3)])
    audit = Audit(Scene(), PROBES["ray"], 0.01, 4, findings)
    outcome = outcome_of(audit, None, [("", each) for each in findings], 0.0, Filters())
    outcome = replace(outcome, audit=audit._replace(fixes=(hidden, half, ledge, cure)))
    assert outcome.fixes_for(0, slice(None)) == [cure, half]
    assert outcome.fixes_for(0, slice(0, 1)) == [cure]
    assert outcome.fixes_for(0, slice(1, 2)) == [half, cure]
    assert outcome.fixes_for(1, slice(None)) == [ledge]
