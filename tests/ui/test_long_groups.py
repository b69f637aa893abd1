from dataclasses import replace
from types import SimpleNamespace

import numpy as np

from probe_studio import Vec2
from probe_studio.audit.findings import Finding
from probe_studio.audit.grouping import FindingGroup
from probe_studio.audit.result import Audit, Coverage
from probe_studio.probes.catalogue import PROBES
from probe_studio.scene.model import Scene
from probe_studio.scene.units import Units
from probe_studio.ui.jobs.audit_outcome import Filters, outcome_of
from probe_studio.ui.panels.findings_table import FindingsTable


def finding(number, **others):
    at, positions = Vec2(number, 0), np.array([[number, 0.0]])
    return Finding(
        "sinks", at, at, at, 0.1, f"ramp {number}", "", "", at, np.zeros((1, 4)), positions, **others
    )


def test_every_member_of_a_long_group_is_listed_in_order(user, qtbot):
    qtbot.addWidget(table := FindingsTable())
    table.show_groups(
        [FindingGroup("", [finding(number) for number in range(2030)])], Units(), user.studio.theme
    )
    model = table.model()
    group = model.index(0, 0)
    places = [model.index(row, 3, group).data() for row in range(model.rowCount(group))]
    assert [each.split()[-1] for each in places] == [str(number) for number in range(2030)]


def test_the_model_keeps_the_rules_of_qt(user, qtbot, qtmodeltester):
    qtbot.addWidget(table := FindingsTable())
    groups = [
        FindingGroup("broke", [finding(0), finding(1)]),
        FindingGroup("fixed", [finding(2, accepted=True)]),
    ]
    table.show_groups(groups, Units(), user.studio.theme)
    qtmodeltester.check(table.model())
    assert [table.model().rowCount(table.model().index(row, 0)) for row in (0, 1)] == [2, 0]


def test_a_member_far_down_stays_chosen_when_the_list_is_made_anew(user, qtbot):
    qtbot.addWidget(table := FindingsTable())
    members, model = [finding(number) for number in range(3000)], table.model()
    table.show_groups([FindingGroup("", members)], Units(), user.studio.theme)
    table.setCurrentIndex(model.index(2700, 0, model.index(0, 0)))
    for first in (1, 2):
        with qtbot.assertNotEmitted(table.choice_changed):
            table.show_groups([FindingGroup("", members[first:])], Units(), user.studio.theme)
        assert table.chosen().worst is members[2700]
        assert table.chosen_place() == (0, slice(2700 - first, 2701 - first))
        assert table.isExpanded(model.index(0, 0))
    table.show_groups([FindingGroup("", members[:9])], Units(), user.studio.theme)
    assert table.chosen() is None


def test_the_fixes_of_a_row_are_those_that_clear_it_though_others_are_filtered_out():
    findings = [finding(0, unreachable=True), finding(1), finding(2, place="ledge"), finding(3)]
    hidden, half, ledge, cure = (SimpleNamespace(cleared=each) for each in [(0,), (0, 3), (2,), (1, 3)])
    audit = Audit(Scene(), PROBES["ray"], 0.01, Coverage(4), findings)
    outcome = outcome_of(audit, None, [("", each) for each in findings], 0.0, Filters())
    outcome = replace(outcome, audit=audit._replace(fixes=(hidden, half, ledge, cure)))
    assert outcome.advice_for(0, slice(None)).fixes == (cure, half)
    assert outcome.advice_for(0, slice(0, 1)).fixes == (cure,)
    assert outcome.advice_for(0, slice(1, 2)).fixes == (half, cure)
    assert outcome.advice_for(1, slice(None)).fixes == (ledge,)
