import json
import math
import multiprocessing
from types import SimpleNamespace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from pytest import approx

from probe_studio import Capsule, Scene, save_scene
from probe_studio.audit.in_worker import audit_in
from probe_studio.cli.main import main
from probe_studio.ui.bars import ToolBar
from probe_studio.ui.jobs import auditor
from tests.support.building import line

CREST = Scene([line("hill", (-2, 0), (0, 0), (1, -1))], Capsule((-1, 0.01)), probe="scc")
LONG = 60_000


def rows(table, *columns):
    model = table.model()
    return [tuple(model.index(row, each).data() for each in columns) for row in range(model.rowCount())]


def click_row(table, row, member=None):
    index = table.model().index(row, 0)
    index = index if member is None else table.model().index(member, 0, index)
    table.scrollTo(index)
    QTest.mouseClick(table.viewport(), Qt.LeftButton, pos=table.visualRect(index).center())


@pytest.fixture
def audited(user, qtbot):
    user.show(CREST)
    user.keys("F6")
    qtbot.waitUntil(lambda: not user.bench.auditor.running, timeout=LONG)
    return user


def test_audit_open_a_finding_pin_it_fix_it_and_run_it_in_ci(audited, qtbot, tmp_path):
    user, findings, checks = audited, audited.panes.findings.content, audited.panes.checks.content
    assert rows(findings.table, 0)[0] == ("Misses the ground",)
    assert rows(findings.table, 3)[0][0].endswith("on hill")
    assert user.studio.picture().marks.findings
    click_row(findings.table, 0)
    assert 0.25 < user.scene.capsule.position.x < 0.5 * math.sin(math.radians(45)) + 0.011
    assert "misses the ground" in user.verdict
    assert "Expected: Grounded" in findings.detail.text()

    user.keys("5")
    assert findings.summary.text().startswith("Out of date")
    qtbot.waitUntil(lambda: "repaired: no findings" in findings.summary.text(), timeout=LONG)
    assert rows(findings.table, 1, 0)[0] == ("fixed", "Misses the ground")

    user.keys("6", "Ctrl+K")
    assert rows(checks.table, 0) == [("✗ FAIL",)]
    user.keys("5")
    assert rows(checks.table, 0) == [("✓ pass",)]
    with user.answering(tmp_path / "crest.json"):
        user.keys("Ctrl+S")
    assert [main(["check", str(tmp_path / "crest.json"), *more]) for more in ([], ["--probe", "scc"])] == [
        0,
        1,
    ]


def test_an_audit_that_had_to_wait_for_the_compiler_still_follows_edits(user, qtbot, monkeypatch):
    clock = SimpleNamespace(now=1.0, monotonic=lambda: clock.now)

    def after_a_wait(worker, scene, probe, step, progress):
        progress(0.0)
        clock.now += 60
        return audit_in(worker, scene, probe, step, progress)

    monkeypatch.setattr(auditor, "time", clock)
    monkeypatch.setattr(auditor, "audit_in", after_a_wait)
    user.show(CREST)
    user.keys("F6")
    qtbot.waitUntil(lambda: not user.bench.auditor.running, timeout=LONG)
    user.keys("5")
    qtbot.waitUntil(lambda: "no findings" in user.panes.findings.content.summary.text(), timeout=LONG)


def test_findings_follow_an_edit_and_can_be_filtered(audited, qtbot):
    findings = audited.panes.findings.content
    audited.control("Options").click()
    audited.control("Kind of fault").setCurrentText("Hovers")
    assert rows(findings.table, 1) == []
    audited.click((1, -1))
    audited.keys("Del")
    qtbot.waitUntil(lambda: "Against before: 1 fixed" in findings.summary.text(), timeout=LONG)


@pytest.mark.parametrize(("name", "start"), [("a", "<!DOCTYPE"), ("a.csv", "kind,"), ("a.json", "{")])
def test_findings_are_exported(audited, tmp_path, name, start):
    with audited.answering(tmp_path / name):
        audited.push(audited.control("Export the findings"))
    [path] = tmp_path.glob("a.*")
    assert path.read_text("utf-8-sig").startswith(start)


def test_the_window_works_during_an_audit_which_can_be_cancelled(user, qtbot):
    user.show(Scene([line("long", (-1e5, 0), (1e5, 0))], Capsule((-2, 0))))
    user.keys("F6")
    qtbot.waitUntil(lambda: user.bench.auditor.fraction > 0, timeout=LONG)
    user.drag((-2, 1), (0, 1))
    assert (user.scene.capsule.position, user.bench.auditor.running) == ((0, 0), True)
    user.control("Run the audit").click()
    assert (user.bench.auditor.running, user.bench.auditor.outcome) == (False, None)


def test_a_checks_expectations_are_edited_and_follow_the_scene(user):
    user.keys("Ctrl+K")
    table = user.panes.checks.content.table
    user.push(user.control("Details of the check"))
    user.fill("Check distance", "0,5")
    assert rows(table, 0) == [("✗ FAIL",)]
    assert user.panes.checks.content.failures.text() == "Distance: expected 0.5000 m, got 0.0000 m"
    user.drag((1, 0), (1, -0.5))
    assert rows(table, 0) == [("✓ pass",)]
    user.fill("Check normal", "1, 1 or 0, 1")
    assert user.scene.checks[0].expect["normal"] == ((1, 1), (0, 1))


def test_a_new_probe_is_reloaded_on_each_save_and_its_mistakes_harm_nothing(user, qtbot, tmp_path):
    path, before = tmp_path / "mine.py", user.scene
    with user.answering(path):
        user.choose("New probe")
    assert (user.window.findChild(ToolBar).picker.currentText(), user.says[0]) == ("mine.py", "Grounded")
    source = path.read_text("utf-8")
    path.write_text(source.replace("# 1. Cast the sphere of the feet down.", "oops"), "utf-8")
    qtbot.waitUntil(lambda: "NameError" in user.verdict, timeout=LONG)
    assert f"mine.py, line {source[: source.index('# 1. Cast')].count(chr(10)) + 1}" in user.verdict
    user.keys("F4", "F6")
    qtbot.waitUntil(lambda: "The audit stopped" in user.notice, timeout=LONG)
    path.write_text(source.replace("reach: Length = 0.5", "reach: Length = 0.75"), "utf-8")
    qtbot.waitUntil(lambda: "NameError" not in user.verdict, timeout=LONG)
    user.tab("Probe")
    assert float(user.control("Reach").text()) == approx(0.75)
    assert user.scene.colliders == before.colliders


def test_opening_a_scene_that_names_a_file_does_not_run_it(user, tmp_path):
    (tmp_path / "mine.py").write_text(f"open({json.dumps(str(tmp_path / 'ran'))}, 'w').close()")
    save_scene(Scene(CREST.colliders, probe=str(tmp_path / "mine.py")), tmp_path / "a.json")
    user.bench.files.open(tmp_path / "a.json")
    assert (user.studio.probe.name, user.studio.user_probe, (tmp_path / "ran").exists()) == (
        "near-far",
        None,
        False,
    )
    assert "there is no probe" in user.notice


def test_an_audit_that_runs_again_unasked_and_fails_leaves_the_capsule_where_it_is(user, qtbot, tmp_path):
    path, head = tmp_path / "mine.py", "import probe_studio as ps\ndef probe(world, capsule):\n"
    path.write_text(head + "    return ps.Ground('ground', '')")
    user.bench.user_probes.load(path)
    user.keys("F6")
    qtbot.waitUntil(lambda: user.bench.auditor.outcome is not None, timeout=LONG)
    path.write_text(head + "    assert capsule.position.x < 1\n    return ps.Ground('ground', '')")
    qtbot.waitUntil(lambda: "The audit stopped" in user.notice, timeout=LONG)
    assert (user.scene.capsule.position, user.document.modified) == ((-2, 0), False)
    path.write_text("x = (")
    qtbot.waitUntil(lambda: "SyntaxError" in user.verdict, timeout=LONG)
    user.keys("F6")
    qtbot.waitUntil(lambda: "The audit stopped: mine.py, line 1" in user.notice, timeout=LONG)
    assert not user.document.modified


def test_a_resting_capsule_follows_the_skin_to_a_users_probe_and_back(user, tmp_path):
    user.choose("Original Unity code")
    assert user.scene.capsule.position.y == approx(0.01)
    with user.answering(tmp_path / "mine.py"):
        user.choose("New probe")
    assert user.scene.capsule.position.y == approx(0)
    user.choose("Original Unity code")
    assert user.scene.capsule.position.y == approx(0.01)


def test_an_audit_whose_process_dies_says_so_and_the_next_one_works(user, qtbot):
    auditor, others = user.bench.auditor, set(multiprocessing.active_children())
    user.show(Scene([line("long", (0, 0), (2e5, 0))], probe="exact"))
    user.keys("F6")
    qtbot.waitUntil(lambda: auditor.fraction > 0, timeout=LONG)
    [process] = set(multiprocessing.active_children()) - others
    process.kill()
    qtbot.waitUntil(lambda: not auditor.running, timeout=LONG)
    assert "The audit stopped: the process that it ran in has ended" in user.notice
    user.show(CREST)
    user.keys("F6")
    qtbot.waitUntil(lambda: not auditor.running, timeout=LONG)
    assert rows(user.panes.findings.content.table, 0)[0] == ("Misses the ground",)
