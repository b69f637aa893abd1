import json
from dataclasses import replace

import numpy as np
import pytest
import shapely
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtTest import QTest
from pytest import approx

from probe_studio import Capsule, Collider, Scene, World
from probe_studio.audit.findings import Finding
from probe_studio.audit.walking.walk import walk
from probe_studio.controllers.step import Setup
from probe_studio.importers.importing import import_level
from probe_studio.importers.level import Options
from probe_studio.probes.catalogue import probe_of
from probe_studio.runs.scripts import Script
from probe_studio.scene.motion import Motion
from probe_studio.scene.player import Held
from probe_studio.scene.vector import Vec2
from probe_studio.scene.writing import write_scene
from probe_studio.ui.painting.framing import finding_view
from probe_studio.ui.painting.layers import listed_layers
from tests.support.building import line
from tests.support.godot_levels import block, godot
from tests.support.tile_art import tiled_level

LONG = Scene([line("floor", (0, 0), (200, 0))], Capsule((5, 0)))


def listed(user):
    return {each.key for each in listed_layers(user.studio.picture())}


def walked(scene, within=None):
    return walk(Setup(scene, World(scene), probe_of(scene)), within)


def test_a_saved_scene_finds_its_art_and_cells_again(user, tmp_path):
    level = tiled_level(tmp_path, ["#.......", "#.......", "#.......", "########"])
    write_scene(import_level(level, Options()).scene, tmp_path / "scene.json")
    assert "sheet" not in (tmp_path / "scene.json").read_text()
    assert "art" not in listed(user)
    user.bench.files.open(tmp_path / "scene.json")
    user.qtbot.waitUntil(lambda: user.studio.view.art is not None, timeout=60_000)
    assert "art" in listed(user)
    assert not user.document.modified

    def colour():
        return (
            user.canvas.grab().toImage().pixelColor(*map(round, user.studio.camera.screen_from_world(spot)))
        )

    spot = Vec2(6.3, -3.3)  # In the red quarter of a tile.
    assert colour().red() > colour().green() + 30
    user.mouse(QEvent.MouseMove, spot, button=Qt.NoButton)
    assert user.window.statusBar().place.text().startswith("Ground cell (6, 3)")
    user.studio.pose(Vec2(4.5, -3.0))
    assert user.says[-1] == "Ground cell (4, 3)"
    user.choose("Art")
    assert colour().red() < colour().green() + 10
    user.show(LONG)
    assert not user.studio.view.grids
    assert not user.bench.commands.actions["Art"].isVisible()


def test_the_reports_name_a_findings_layer_and_cell(tmp_path, capsys):
    from probe_studio.cli.main import main

    level = tiled_level(tmp_path, ["....", "....", "....", ".##."])
    flags = ["audit", str(level), "--probe", "ray", "--strict-ledges", "--no-fixes"]
    main([*flags, "--json", "--html", str(tmp_path / "a.html")])
    tiles = [each["tile"] for each in json.loads(capsys.readouterr().out)["findings"]]
    assert sorted(tuple(each.values()) for each in tiles) == [("Ground", 1, 3), ("Ground", 2, 3)]
    assert "Ground cell (2, 3)" in (tmp_path / "a.html").read_text("utf-8")
    main([*flags, "--expand"])
    assert "on Ground cell (1, 3)" in capsys.readouterr().out


def test_the_overview_comes_for_a_small_part_of_a_large_level_and_a_click_goes_there(user):
    overview = user.canvas.overview
    user.studio.set_camera(user.studio.camera._replace(scale=1000))
    assert overview.isHidden()
    user.show(LONG)
    assert overview.isVisible()
    QTest.mouseClick(overview, Qt.LeftButton, pos=QPoint(overview.width() // 2, overview.height() // 2))
    assert user.studio.camera.centre == approx((100, 0), abs=1)
    assert user.scene == LONG
    user.choose("Fit everything")
    assert overview.isHidden()


def test_the_overview_may_be_painted_before_it_has_heard_that_the_level_is_gone(user):
    user.show(LONG)
    overview, painted = user.canvas.overview, []
    # A progress bar has the window painted at once, in the middle of a change.
    user.studio.changed_throttled.connect(
        lambda: painted.append(overview.isVisible() and bool(overview.grab()))
    )
    user.document.reset(Scene())
    assert painted[0]
    assert overview.isHidden()


def test_a_replay_shows_the_whole_run_and_play_the_whole_jump(user):
    user.show(LONG)
    studio, playback = user.studio, user.bench.playback
    playback.run(Script(Vec2(5, 0), (Held(1, frames=100), Held(1, True, 60))))
    user.wait_for_the_run()
    studio.set_camera(studio.camera._replace(scale=400))
    playback.replay()
    playback.pause()
    assert all(studio.camera.sees(each) for each in playback.frames["position"].tolist())
    playback.clear()
    studio.set_camera(studio.camera._replace(centre=Vec2(5, 1), scale=400))
    playback.play()
    playback.pause()
    assert studio.camera.sees((5, 0))
    assert studio.camera.sees((5, LONG.player.jump_height + LONG.capsule.height))


def test_the_trail_is_the_ground_that_was_walked_and_the_platform_that_was_ridden(user):
    room = [Collider("sealed", [(20, 0), (24, 0), (24, 4), (20, 4), (20, 0)])]
    lift = replace(block("lift", 10, 13, 0), motion=Motion([(0, 0, 0, 0), (1, 1, 0, 0), (2, 0, 0, 0)]))
    scene = godot(block("floor", -3, 3, 0), *room, lift)
    trail = walked(scene).trail
    floor_and_roof = shapely.MultiLineString([[(-3, 0), (3, 0)], [(20, 4), (24, 4)]])
    painted = shapely.union_all(shapely.linestrings(trail.lines.reshape(-1, 2, 2)))
    assert painted.hausdorff_distance(floor_and_roof) < 0.05
    assert trail.ridden == (2,)
    part = walked(scene, (Vec2(-4, -1), Vec2(-1, 1))).trail
    assert part.lines[:, ::2].max() < 0
    assert not part.ridden

    user.show(scene)
    user.choose("Audit")
    user.qtbot.waitUntil(lambda: user.studio.view.trail is not None, timeout=60_000)
    assert "walked" in listed(user)

    def blueness():
        x, y = user.studio.camera.screen_from_world((2.5, 0))
        colour = user.canvas.grab().toImage().pixelColor(round(x), round(y) - 3)
        return colour.blue() - colour.red()

    assert blueness() > 60
    user.studio.show_findings(user.studio.view.marks, stale=True, trail=trail)
    assert blueness() < 30


def test_a_finding_in_a_games_level_is_shown_with_a_corner_near_it():
    hill = Collider("hill", [(-3, 0), (0, 0), (14, -7), (14, -9), (-3, -9)], True)
    scene = replace(godot(hill), source={"path": "level.tscn"})
    middle, height = Vec2(7, -3.5), scene.capsule.height
    finding = Finding(
        "lost-ground", middle, middle, middle, 0, "hill", "", "", middle, hill.points, hill.points
    )
    low, high = finding_view(scene, World(scene).geometry, finding)
    assert shapely.box(*low, *high).intersects(shapely.MultiPoint(hill.points))
    assert 4 * height < high.y - low.y <= 8 * height


@pytest.mark.parametrize("drop", [1.0, 2.5])
def test_a_findings_band_stays_on_the_terrain(drop):
    hill = Collider(
        "hill", [(-3, 0), (0, 0), (3, -drop), (3, -drop - 0.3), (7, -drop - 0.3), (7, -5), (-3, -5)], True
    )
    findings = walked(godot(hill)).findings
    marks = np.vstack([each.marks for each in findings])
    middles = shapely.points((marks[:, :2] + marks[:, 2:]) / 2)
    assert shapely.distance(middles, shapely.LinearRing(hill.points)).max() < 0.005
    assert np.hypot(*(marks[:, :2] - marks[:, 2:]).T).sum() > 1
