from probe_studio import Capsule, Scene
from tests.support.building import line
from tests.ui.test_auditing import click_row, rows

ROOM = line("room", (-2, -3), (-2, 7), (8, 7), (8, -3), (-2, -3))
RAMPS = [line("ramp", (x, 3), (x, 0), (x + 2, 1)) for x in (0, 4, 12)]


def wait_for_the_audit(user, qtbot):
    auditor = user.bench.auditor
    qtbot.waitUntil(lambda: bool(auditor.outcome) and not (auditor.running or auditor.stale), timeout=60_000)
    user.panes.findings.content.refresh()


def listed(table):
    return [title for (title,) in rows(table, 0)]


def test_findings_are_grouped_accepted_and_hidden_when_out_of_reach(user, qtbot):
    user.show(Scene([ROOM, *RAMPS], Capsule((0, -3)), probe="ray"))
    user.keys("F6")
    wait_for_the_audit(user, qtbot)
    panel, table = user.panes.findings.content, user.panes.findings.content.table
    assert rows(table, 0, 3) == [("Sinks", "2 slopes, the same fault")]

    table.expandAll()
    click_row(table, 0, member=1)
    panel.refresh()
    user.control("Ignore the finding").click()
    panel.refresh()
    assert (listed(table), user.bench.auditor.stale) == (["Sinks", "Sinks (ignored)"], False)
    assert user.control("Ignore the finding").text() == "Stop ignoring"
    user.choose("Undo")
    panel.refresh()
    assert (listed(table), user.scene.accepted) == (["Sinks"], ())

    user.control("Show findings that are out of reach").click()
    panel.refresh()
    assert listed(table) == ["Sinks", "Sinks (out of reach)"]
    click_row(table, 1)
    user.control("Options").click()
    user.control("Strict ledges").click()
    user.control("Run the audit").click()
    wait_for_the_audit(user, qtbot)
    findings = user.bench.auditor.outcome.audit.findings
    assert "false-air" in {each.kind for each in findings}
    assert {each.unreachable for each in findings if each.collider == "ramp" and each.worst.x < 8} == {False}


def test_the_angles_of_the_whole_scene_are_one_undo_step_and_new_colliders_take_them(user):
    user.show(
        Scene([line("a", (-3, 0), (0, 0), stand_angle=30), line("b", (0, 0), (3, 0))], Capsule((-2, 0)))
    )
    user.tab("Scene")
    assert user.control("Stand angle of every collider").placeholderText() == "mixed"
    user.fill("Stand angle of every collider", "45")
    user.choose("Undo")
    assert [each.stand_angle for each in user.scene.colliders] == [30, 80]
    user.choose("Redo")
    user.studio.choose_tool("wall")
    user.drag((1, 1), (2, 2))
    user.paste("0, 3\n1, 3")
    assert [(each.stand_angle, each.slope_limit) for each in user.scene.colliders] == [(45, 80)] * 4


def test_the_list_follows_its_filters_and_acceptances(user, qtbot):
    user.show(Scene([ROOM, *RAMPS], Capsule((0, -3)), probe="ray"))
    user.keys("F6")
    wait_for_the_audit(user, qtbot)
    auditor, table = user.bench.auditor, user.panes.findings.content.table
    click_row(table, 0)
    user.control("Ignore the finding").click()
    assert listed(table) == ["Sinks (ignored)"]
    assert sum(each.accepted for each in auditor.outcome.audit.findings) == 2

    user.control("Show findings that are out of reach").click()
    qtbot.waitUntil(lambda: listed(table) == ["Sinks (out of reach)", "Sinks (ignored)"])
    assert table.chosen().worst.accepted
    user.choose("Undo")
    qtbot.waitUntil(
        lambda: listed(table) == ["Sinks", "Sinks (out of reach)"] and auditor.outcome.searched,
        timeout=60_000,
    )
