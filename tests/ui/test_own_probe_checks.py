import json
from dataclasses import replace

from pytest import approx

from probe_studio import Capsule, Scene, Vec2, load_scene
from probe_studio.plugins import user_probe
from probe_studio.scene.model import Check
from probe_studio.scene.player import Held
from probe_studio.scene.units import Units
from probe_studio.tracing.steps import Cast, Overlap
from tests.support.building import FLOOR, line

LONG = 60_000
HEAD = "import os, time\nimport probe_studio as ps\n"
BROKEN = HEAD + "def probe(world, capsule): return ps.Ground('air', 'No.')"
STANDS = Check(Vec2(0, 0), {"grounded": True, "distance": 0.0})


def load(user, path, source):
    path.write_text(source)
    user.bench.user_probes.load(path)


def marks(user):
    table = user.panes.checks.content.table
    return [table.topLevelItem(row).text(0).split()[1] for row in range(table.topLevelItemCount())]


def settled(user):
    user.qtbot.waitUntil(lambda: "running" not in marks(user), timeout=LONG)
    return marks(user)


def test_a_check_remembers_the_users_probe_and_waits_for_it(user, new_user, tmp_path):
    load(user, path := tmp_path / "Mine.py", BROKEN)
    user.keys("Ctrl+K")
    user.keys("F9")
    user.bench.playback.advance(5)
    user.keys("Ctrl+Shift+K")
    user.document.save(saved := tmp_path / "a.json")
    assert [each["probe"] for each in json.loads(saved.read_text())["checks"]] == ["Mine.py"] * 2

    later = new_user()
    later.show(replace(scene := load_scene(saved), checks=scene.checks[:1]))
    later.keys("F7")
    checks = later.panes.checks.content
    assert (marks(later), checks.summary.text()) == (["waiting"], "0 passed, 0 failed, 1 waiting")
    load(later, tmp_path / "other.py", HEAD + "def probe(world, capsule): return ps.Ground('ground', '')")
    assert marks(later) == ["waiting"]
    with later.answering(path) as said:
        later.push(checks._load)
    assert (said, settled(later)) == (["Load and run Mine.py"], ["FAIL"])

    later.keys("5")
    assert (settled(later), "Run all with the chosen probe" in checks.failures.text()) == (["FAIL"], True)
    checks._overriding.click()
    assert (settled(later), checks.table.topLevelItem(0).text(1)) == (
        ["pass"],
        "The article's method, repaired, not Mine.py",
    )


def test_a_pass_goes_with_the_first_move_of_a_drag_and_the_checks_follow(user):
    stay = Check(Vec2(0, 0), {"end": Vec2(0, 0)}, inputs=(Held(frames=1500),))
    user.show(Scene([line("floor", (-3, 0), (3, 0))], Capsule((-2, 0)), checks=[stay, *[STANDS] * 200]))
    user.keys("F7")
    assert set(settled(user)) == {"pass"}
    user.press((1, 0))
    for y in (-0.2, -0.3, -0.4):
        user.move((1, y))
        assert (marks(user)[0], "pass" in marks(user)) == ("running", False)
    assert set(settled(user)) == {"FAIL"}
    user.release((1, -0.4))
    user.choose("Undo")
    assert set(settled(user)) == {"pass"}
    user.push(user.control("Details of the check"))
    user.fill("Check name", "renamed")
    assert set(marks(user)[1:]) == {"pass"}


def test_a_slow_probes_checks_do_not_hold_up_the_window(user, tmp_path, monkeypatch):
    monkeypatch.setattr(user_probe, "ANSWER_WITHIN", 30)
    gate = tmp_path / "gate"
    source = f"""def probe(world, capsule):
    while capsule.position.x == 0 and not os.path.exists({str(gate)!r}): time.sleep(0.01)
    return ps.Ground('ground', '', 0)"""
    user.show(Scene([FLOOR], Capsule((-2, 0)), checks=[STANDS]))
    load(user, tmp_path / "slow.py", HEAD + source)
    user.keys("F7")
    user.drag((-2, 1), (-1, 1))
    assert (marks(user), user.scene.capsule.position.x) == (["running"], approx(-1))
    gate.touch()
    assert settled(user) == ["pass"]


def test_a_probe_that_hangs_or_does_not_load_fails_its_checks(user, tmp_path, monkeypatch):
    monkeypatch.setattr(user_probe, "ANSWER_WITHIN", 0.3)
    user.show(Scene([FLOOR], Capsule((-2, 0)), checks=[STANDS]))
    user.keys("F7")
    hangs = "def probe(w, c):\n    time.sleep(0 if c.position.x else 99)\n    return ps.Ground('air', '')"
    for source, message in ((hangs, "did not return within"), ("def (", "SyntaxError")):
        load(user, tmp_path / "mine.py", HEAD + source)
        assert (settled(user), message in user.panes.checks.content.failures.text()) == (["FAIL"], True)


def test_parameters_are_typed_in_the_scenes_units(user, tmp_path):
    source = """def probe(world, capsule, lift: ps.Length = 0.25, rays: ps.Count = 2, both=True, odd=0.25):
    return ps.Ground('air', repr((lift, rays, both, odd)))"""
    user.show(Scene([FLOOR], units=Units(32)))
    load(user, tmp_path / "mine.py", HEAD + source)
    user.tab("Probe")
    assert [user.control(name).text() for name in ("Lift", "Rays", "Odd")] == ["8", "2", "0.25"]
    for name, text in (("Lift", "16"), ("Odd", "16"), ("Rays", "3"), ("Rays", "2.5")):
        user.fill(name, text)
    assert "whole number" in user.notice
    user.control("Both").click()
    assert user.inspection.run.ground.reason == "(0.5, 3, False, 16.0)"


def test_a_users_probe_sees_the_box_the_cast_rule_and_the_new_queries(user, tmp_path):
    source = """def probe(world, capsule):
    size = capsule.width, capsule.height
    inside = world.overlap_box(capsule.position, size)
    clear = world.capsule_cast(capsule.position + (0, 2), size, ps.DOWN)
    sunk = world.box_cast(capsule.position, size, ps.DOWN)
    seen = capsule.shape, size, [it.name for it in inside], round(clear.distance, 6), sunk and sunk.distance
    return ps.Ground('air', repr(seen))"""
    user.show(Scene([FLOOR], Capsule((0, 0), shape="box", size=(0.8, 1.2))))
    load(user, tmp_path / "mine.py", HEAD + source)
    assert user.inspection.run.ground.reason == "('box', (0.8, 1.2), ['floor'], 1.4, None)"
    user.studio.editor.try_edit("Set casts", lambda scene, _: replace(scene, casts="2d"))
    assert user.inspection.run.ground.reason == "('box', (0.8, 1.2), ['floor'], 1.4, 0.0)"
    steps = user.inspection.run.steps
    assert [(type(each), each.title) for each in steps] == [
        (Overlap, "Overlap box"),
        (Cast, "Capsule cast"),
        (Cast, "Box cast"),
    ]
    pictures = []
    for step in range(3):
        user.studio.choose_step(step)
        pictures.append(user.canvas.grab().toImage())
    assert pictures[0] != pictures[1] != pictures[2]
