"""A game's files and saves stay as they were, no process stays behind, and what cannot run says why."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from probe_studio.engines.godot import engine
from probe_studio.engines.godot.executable import GameError, godot_at
from probe_studio.engines.godot.opening import open_game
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
