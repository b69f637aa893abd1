from dataclasses import replace

from PySide6.QtWidgets import QApplication, QPushButton
from pytest import approx

from probe_studio import Scene
from probe_studio.scene.motion import MovableBody
from probe_studio.ui.actions.opening import open_log
from probe_studio.ui.panels.stages import row_of
from tests.support.building import solid
from tests.support.following import GAME, game_scene


def open_the_log(user, scene):
    user.show(scene)
    with user.answering(lambda dialog: dialog.accept()):
        open_log(user.bench, GAME / "as-saved.csv")
    user.bench.playback.seek_event(1)
    return user.bench.panes.verdict


def stages(user):
    tree = user.bench.panes.stages.tree
    return [row_of(tree.topLevelItem(place)) for place in range(tree.topLevelItemCount())]


def test_an_event_leads_with_its_cause_and_the_stages_are_the_models(user):
    verdict = open_the_log(user, game_scene())
    assert (verdict.speaker, verdict.says[0], verdict.colour) == ("Game says", "In the air", "fault")
    assert "floor_snap_length is 1 px" in verdict.explanation
    model, *_, snap = stages(user)
    assert (model.title, model.passed, snap.title, snap.at_fault) == ("The model", True, "Snap", True)


def test_with_no_character_the_probe_does_not_speak_for_the_game(user):
    verdict = open_the_log(user, replace(game_scene(), controller="", probe="box-cast"))
    assert (verdict.speaker, verdict.says[0]) == ("Game says", "In the air")
    [model] = stages(user)
    assert "no model" in model.text


def test_a_fix_is_a_click_away_and_once_applied_is_pending_and_explains_no_log(user):
    verdict, timeline = open_the_log(user, game_scene()), user.bench.panes.timeline.content

    def first(parent, title):
        return next(each for each in parent.findChildren(QPushButton) if each.text() == title)

    user.push(first(timeline, "Fixes"))
    user.qtbot.waitUntil(lambda: not timeline.fixer.running, timeout=120_000)
    user.push(first(timeline.fixes, "Copy"))
    assert QApplication.clipboard().text() == "floor_snap_length = 6.0"
    user.push(first(timeline.fixes, "Apply"))
    assert user.scene.controller_settings["godot4"]["floor_snap_length"] == 6 / 32
    user.qtbot.waitUntil(
        lambda: user.studio.game.game is not None or bool(user.studio.game.for_checks().problem),
        timeout=120_000,
    )
    assert timeline.fixes.pending.isVisible()
    assert "floor_snap_length is 1 px" in verdict.explanation


def test_a_platform_is_drawn_where_the_log_has_it(user, tmp_path):
    deck = replace(solid("Deck", (-2, -1), (2, -1), (2, 0), (-2, 0)), may_move=MovableBody("Deck", (0, 0)))
    rows = "".join(f"{at},{at / 10},0,true,Deck,{at / 10},0\n" for at in range(50))
    (tmp_path / "ride.csv").write_text(f"frame,x,y,grounded,platform,platform_x,platform_y\n{rows}")
    user.show(Scene([deck]))
    with user.answering(lambda dialog: dialog.accept()):
        open_log(user.bench, tmp_path / "ride.csv")
    user.bench.playback.seek(40)
    user.bench.window.grab()
    assert user.studio.picture().geometry.bounds[0].tolist() == approx([2, -1, 6, 0], abs=1e-3)
    assert user.scene.colliders == (deck,)
