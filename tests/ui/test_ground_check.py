"""A game's own ground check in the window: its handles, its form, its line of C#, and the sheet."""

from dataclasses import replace

import pytest
from PySide6.QtWidgets import QLabel
from pytest import approx

from probe_studio import Vec2
from tests.support.ground_checks import RAY, SOUND, WALL, WIDE, imported, scene_with

LONG = 60_000


def words(user):
    return "\n".join(each.text() for each in user.panes.tabs.findChildren(QLabel) if each.isVisible())


@pytest.mark.parametrize(
    ("check", "start", "end", "changed"),
    [
        (WIDE, (0.5, 0), (0.3, 0.1), {"radius": 0.3}),
        (WIDE, (-0.5, 0), (-0.48, 0.2), {"y": 0.2}),
        (SOUND, (0.375, -0.05), (0.3, -0.15), {"width": 0.6, "height": 0.3}),
        (RAY, (0, -0.1), (0.1, -0.4), {"distance": 0.9}),
    ],
)
def test_each_handle_sets_its_own_values_in_one_undo_step(user, check, start, end, changed):
    user.show(scene_with(check))
    user.drag(Vec2(*start), Vec2(0.2, 0.7), Vec2(*end))
    now = user.scene.ground_check.settings
    assert {name: each for name, each in now.items() if each != check.settings[name]} == approx(changed)
    user.keys("Ctrl+Z")
    assert user.scene == scene_with(check)


def test_the_form_quotes_the_games_line_and_says_whose_each_value_is(user):
    user.show(imported(replace(WIDE, text="return Physics2D.OverlapCircle;", assumed=("y",))))
    user.tab("Probe")
    assert "Assets/Hero.cs:9\n\nreturn Physics2D.OverlapCircle;" in words(user)
    radius, y = (user.control(f"Status of the check's {each}") for each in ("radius", "y"))
    assert (radius.text(), y.text()) == ("read", "assumed")
    assert "checkRadius, on Hero" in radius.toolTip()
    user.fill("Check radius", "0.3")
    user.push(user.control("Confirm the check's y"))
    assert (radius.text(), y.text(), user.scene.ground_check.assumed) == ("yours", "yours", ())
    user.fill("Check layers", "Gruond")
    assert "the level has no layer Gruond; it has Ground" in user.notice
    user.tab("Body")
    assert [user.control(f"Status of {each}").text() for each in ("friction", "speed")] == ["read", "default"]
    user.fill("Friction", "0.2")
    assert user.control("Status of friction").text() == "yours"


def test_a_check_that_was_not_read_is_pasted_and_then_fixed_by_its_own_name(user, qtbot):
    user.show(imported(None))
    user.tab("Body")
    assert "a stand-in for your game’s" in words(user)
    user.push(user.control("Set the ground check"))
    user.control("Paste C#").insert("Physics2D.OverlapCircle(feet.position, checkRadius, groundLayer)")
    qtbot.waitUntil(lambda: "What is checkRadius?" in words(user))
    for name, value in {"feet.position": "0, 0", "checkRadius": "0.5", "groundLayer": "ground"}.items():
        user.fill(f"The value of {name}", value, end="")
    check = user.scene.ground_check
    assert (check.radius, check.y, check.layers, check.assumed) == (0.5, 0, ("Ground",), ())
    user.panes.audit()
    auditor = user.bench.auditor
    qtbot.waitUntil(lambda: bool(auditor.outcome and auditor.outcome.searched), timeout=LONG)
    user.push(user.control("Apply: checkRadius: 0.5 → 0.35"))
    assert (user.scene.ground_check.radius, len(user.scene.pending)) == (0.35, 1)
    assert user.control("Status of the check's radius").text() == "● pending"


def test_findings_that_depend_on_the_script_are_listed_under_a_heading(user, qtbot):
    spikes = replace(WALL, name="Spikes", layer="Default").with_points(WALL.points * (1, 0.1) - (9, 0))
    user.show(imported(WIDE, colliders=(*scene_with(WIDE, WALL).colliders, spikes)))
    user.panes.audit()
    table = user.panes.findings.content.table
    qtbot.waitUntil(lambda: table.model().rowCount() > 0, timeout=LONG)
    titles = [table.model().index(row, 0).data() for row in range(table.model().rowCount())]
    assert titles == ["Stands on nothing", "These depend on the script", "Misses the ground (unsure)"]
    table.setCurrentIndex(table.model().index(2, 0))
    assert (table.chosen().worst.collider, table.chosen_place()[0]) == ("Spikes", 1)


def test_the_recipes_are_presets_of_one_entry_in_the_list_of_probes(user):
    user.show(scene_with(WIDE))
    assert not {"foot-circle", "ray-fan", "overlap-box"} & user.studio.listed_probes.keys()
    user.tab("Probe")
    preset = user.control("Preset")
    preset.activated.emit(preset.findText("A fan of rays"))
    assert user.scene.probe == "ray-fan"
    assert user.control("Inset").text() == "0.02"
