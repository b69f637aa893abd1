"""A game's files and saves stay as they were, no process stays behind, and what cannot run says why."""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from probe_studio.engines.godot import engine
from probe_studio.engines.godot.editor_cache import is_imported
from probe_studio.engines.godot.executable import GameError, godot_at
from probe_studio.engines.godot.launch import Launch
from probe_studio.engines.godot.opening import open_game
from probe_studio.engines.godot.project_copy import stamps_in, updated_copy
from probe_studio.scene.player import Held
from tests.support.games import (
    LEVEL,
    PLAYER_SCRIPT,
    PROJECT,
    copied_game,
    game_setup,
    godot,
    pixels_of,
    script_at,
    written_game,
)
from tests.support.installed import needs_godot

pytestmark = needs_godot


def contents(folder):
    return {each: each.is_file() and each.read_bytes() for each in folder.rglob("*")}


def test_no_byte_of_the_project_or_of_its_saves_changes(tmp_path, monkeypatch):
    for name in ("HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    project = copied_game("plank-bridge", tmp_path)
    (tmp_path / "linked.txt").write_text("mine")
    (project / "notes.txt").symlink_to(tmp_path / "linked.txt")
    with (project / "progress.gd").open("a") as script:
        script.write('\tFileAccess.open("res://notes.txt", FileAccess.WRITE).store_string("died")\n')
    before = contents(tmp_path)
    setup = game_setup(project / "level.tscn")
    [run] = setup.controller.runner.replay(setup, [script_at(setup, (656, 0), Held(frames=200))])
    assert "speed of time" in run.ending  # The kill zone has saved the game.
    assert contents(tmp_path) == before


def test_the_copy_follows_an_edit_that_keeps_the_size_and_the_time(tmp_path):
    level, script = written_game(tmp_path), tmp_path / "player.gd"
    game_setup(level)
    status = script.stat()
    script.write_text(PLAYER_SCRIPT.replace("120.0", "240.0"))
    os.utime(script, ns=(status.st_atime_ns, status.st_mtime_ns))
    setup = game_setup(level)
    [run] = setup.controller.runner.run(setup, [script_at(setup, (0, 0), Held(1, frames=15))])
    assert pixels_of(run)[-1, 0] == pytest.approx(60)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"player_gd": PLAYER_SCRIPT.replace("* SPEED", "* SPED")}, r"player.gd, line 8: .*SPED"),
        ({"player_gd": PLAYER_SCRIPT + "\t$Gone.hide()\n"}, r"player.gd, line 10: .*hide"),
        ({"player_gd": "extends CharacterBody2D\n"}, "no key moves Level/Player"),
        ({"level_tscn": LEVEL.partition('[node name="Player"')[0]}, "no player was found"),
        ({"level_tscn": "[gd_scene"}, "cannot load res://level.tscn"),
        ({"project_godot": PROJECT.replace("=5", "=4")}, "Godot 3 project"),
        ({"project_godot": PROJECT + 'config/features=PackedStringArray("4.99")'}, "4.99, which is newer"),
        ({"Player_cs": "class Player {}"}, "Player.cs, but .* without C#"),
        ({"player_gd": PLAYER_SCRIPT + "\twhile true:\n\t\tpass\n"}, "the game hung"),
        ({"player_gd": PLAYER_SCRIPT + "\tget_tree().quit()\n"}, "quit by itself"),
    ],
)
def test_a_game_that_cannot_run_says_why(tmp_path, monkeypatch, files, words):
    if "hung" in words:
        monkeypatch.setattr(engine, "LONGEST_SILENCE", 2.0)
    with pytest.raises(GameError, match=words):
        open_game(written_game(tmp_path, **files), godot())


def test_an_error_in_one_place_fails_that_run_and_gives_no_frames(tmp_path):
    script = PLAYER_SCRIPT.replace("\tmove_and", "\tif position.x > 300:\n\t\t$Gone.hide()\n\tmove_and")
    setup = game_setup(written_game(tmp_path, player_gd=script))
    [run] = setup.controller.runner.run(setup, [script_at(setup, (290, 0), Held(1, frames=60))])
    assert (run.failed, len(run.frames), "player.gd, line 10" in run.ending) == (True, 0, True)


def test_an_error_in_the_players_base_class_fails_the_run_too(tmp_path):
    base = PLAYER_SCRIPT.replace("const SPEED := 120.0\n", "").replace("SPEED", "120.0")
    base = base.replace("\tmove_and", "\tif position.x > 300:\n\t\t$Gone.hide()\n\tmove_and")
    setup = game_setup(written_game(tmp_path, base_gd=base, player_gd='extends "res://base.gd"\n'))
    [run] = setup.controller.runner.run(setup, [script_at(setup, (290, 0), Held(1, frames=60))])
    assert (run.failed, "base.gd, line 9" in run.ending) == (True, True)


@pytest.mark.parametrize(
    ("answer", "words"),
    [("3.5.2.stable", "is Godot 3.5.2, but"), ("usage: tool", "does not answer"), ("", "cannot be started")],
)
def test_a_program_that_is_no_godot_4_is_refused(tmp_path, answer, words):
    if answer:
        (tmp_path / "godot").write_text(f"#!/bin/sh\necho {answer}\n")
        (tmp_path / "godot").chmod(0o755)
    with pytest.raises(GameError, match=words):
        godot_at(str(tmp_path / "godot"))


def test_a_game_in_an_endless_loop_ends_with_us_even_when_we_are_killed(tmp_path):
    record = tmp_path / "pid"
    loop = f'\tFileAccess.open("{record}", FileAccess.WRITE).store_line(str(OS.get_process_id()))\n'
    level = written_game(tmp_path / "game", player_gd=f"{PLAYER_SCRIPT}{loop}\twhile true:\n\t\tpass\n")
    program = f"from tests.support.games import *; open_game(Path({str(level)!r}), godot())"
    with subprocess.Popen([sys.executable, "-c", program], cwd=Path(__file__).parents[2]) as ours:
        while not (record.exists() and record.read_text()):
            assert ours.poll() is None
            time.sleep(0.05)
        ours.send_signal(signal.SIGKILL)
    status, due = Path(f"/proc/{int(record.read_text())}/cmdline"), time.monotonic() + 10
    while status.exists() and status.read_bytes():
        assert time.monotonic() < due
        time.sleep(0.05)


def with_level_script(folder, rest, node="Level"):
    kind = "Node2D" if node == "Level" else "StaticBody2D"
    level = LEVEL.replace("[sub", '[ext_resource type="Script" path="res://level.gd" id="l"]\n[sub', 1)
    level = re.sub(rf'(\[node name="{node}".*\n)', r'\1script = ExtResource("l")\n', level)
    script = f"extends {kind}\nvar save\nfunc _ready():\n\tsave.level = 1\n\t{rest}\nfunc build():\n\tpass\n"
    return written_game(folder, level_tscn=level, level_gd=script)


def test_a_levels_error_that_cuts_off_nothing_of_the_scene_is_a_warning(tmp_path):
    level = with_level_script(tmp_path, 'ResourceSaver.save(save, "user://save.tres")')
    assert "level.gd, line 4" in open_game(level, godot()).imported.scene.source["game"]["warnings"][0]


@pytest.mark.parametrize(
    ("rest", "node"),
    [("build()", "Level"), ("$Floor.hide()", "Level"), ("add_child(CollisionShape2D.new())", "Floor")],
)
def test_an_error_that_may_leave_the_level_unbuilt_is_refused(tmp_path, rest, node):
    with pytest.raises(GameError, match=r"level\.gd, line 4"):
        open_game(with_level_script(tmp_path, rest, node), godot())


def test_a_player_whose_floor_is_not_below_it_is_refused(tmp_path):
    level = LEVEL.replace("script = Ext", "motion_mode = 1\nscript = Ext")
    keys = Launch((), "Level/Player", "Left", "Right", "Space")
    with pytest.raises(GameError, match="motion_mode is Floating"):
        open_game(written_game(tmp_path, level_tscn=level), godot(), launch=keys)


def test_the_copy_is_never_made_among_the_projects_own_files(tmp_path, monkeypatch):
    level = written_game(tmp_path / "game")
    (tmp_path / "link").symlink_to(level.parent)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "link/cache"))
    before = contents(level.parent)
    with pytest.raises(GameError, match="would lie inside it"):
        open_game(level, godot())
    assert contents(level.parent) == before


def test_a_file_of_the_copy_that_the_game_overwrote_is_copied_again(tmp_path):
    written_game(tmp_path, best_txt="0")
    (updated_copy(tmp_path, godot(), print).folder / "best.txt").write_text("99")
    assert (updated_copy(tmp_path, godot(), print).folder / "best.txt").read_text() == "0"


def test_the_editors_cache_spares_an_import_only_while_it_is_up_to_date(tmp_path):
    written_game(tmp_path, player_gd=f"class_name Hero\n{PLAYER_SCRIPT}", icon_svg="<svg/>")
    (tmp_path / "icon.svg.import").write_text('[deps]\ndest_files=["res://.godot/imported/icon.ctex"]\n')
    (tmp_path / ".godot/imported").mkdir(parents=True)
    for name in ("uid_cache.bin", "imported/icon.ctex"):
        (tmp_path / ".godot" / name).touch()
    classes = 'list=[{\n"class": &"Hero",\n"icon": "",\n"path": "res://player.gd"\n}]\n'
    (tmp_path / ".godot/global_script_class_cache.cfg").write_text(classes)
    files, names, said = stamps_in(tmp_path), {"player.gd": ["class_name Hero"]}, []
    updated_copy(tmp_path, godot(), said.append)
    assert said == ["Copying the project"]
    assert not is_imported(tmp_path, files, {"player.gd": ["class_name Knight"]})
    assert not is_imported(tmp_path, files, names | {"level.tscn": ['[gd_scene uid="uid://a"']})
    os.utime(tmp_path / ".godot/imported/icon.ctex", (0, 0))
    assert not is_imported(tmp_path, files, names)
