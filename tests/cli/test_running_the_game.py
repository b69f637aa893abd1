"""`--godot` on each command, and checks that run in the game."""

import csv
import json
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest
from pytest import approx

import probe_studio as ps
from probe_studio.cli.arguments import parse
from probe_studio.cli.main import main
from probe_studio.scene.model import Check
from probe_studio.scene.pending import with_fix
from probe_studio.scene.player import Held
from tests.support.games import GAMES, LEVEL, PLAYER_SCRIPT, PROJECT, copied_game, written_game
from tests.support.installed import GODOT, needs_godot

pytestmark = needs_godot

# The ground falls by 1 in 2 from x = 0. At 120 px/s that is 1 px a frame, which is more than the snap.
HILL = LEVEL.replace("-400, 0, 400, 0, 400, 32, -400, 32", "-96, 0, 0, 0, 96, 48, 192, 48, 192, 99, -96, 99")
PLAYER_NODE = 'script = ExtResource("script")\n'
HILL = HILL.replace(PLAYER_NODE, f"{PLAYER_NODE}position = Vector2(-48, 0)\nfloor_snap_length = 0.5\n")


@pytest.fixture
def run(capsys):
    """Returns the exit code, the output and the errors."""
    return lambda *arguments: (main([str(each) for each in arguments]), *capsys.readouterr())


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


@pytest.fixture(scope="module")
def pinned_hill(tmp_path_factory):
    level = written_game((folder := tmp_path_factory.mktemp("repository")) / "my gäme 游戏", level_tscn=HILL)
    assert main(["import", str(level), "--godot", GODOT, "-o", str(folder / "hill.json")]) == 0
    assert main(["audit", "--godot", str(folder / "hill.json"), "--pin", "1", "--no-fixes"]) == 1
    return folder


@pytest.fixture
def scene(pinned_hill, tmp_path):
    """Each test has the repository in another place."""
    return shutil.copytree(pinned_hill, tmp_path / "elsewhere") / "hill.json"


@pytest.fixture
def level(scene):
    return scene.parent / "my gäme 游戏" / "level.tscn"


@pytest.mark.parametrize(
    ("arguments", "godot"),
    [
        ("audit a.tscn", None),
        ("audit a.tscn --godot", ""),
        ("audit --godot a.tscn", ""),
        ("audit --godot project.godot --json", ""),
        ("audit --godot bin/godot4.6 a.tscn", "bin/godot4.6"),
        ("check --godot a.json b.json", ""),
        ("check --godot .", ""),
        ("import --godot a.tscn -o a.json", ""),
    ],
)
def test_the_flag_does_not_swallow_the_file_that_follows_it(arguments, godot):
    assert parse(arguments.split()).godot == godot


@pytest.mark.parametrize(
    ("name", "start", "file", "old", "new"),
    [
        ("crest", "level.tscn", "player.gd", "follow_slope := true", "follow_slope := false"),
        ("ray-feet", "level.tscn", "player.gd", "trust_the_body := false", "trust_the_body := true"),
        ("plank-bridge", "level.tscn", "level.gd", "plank_thickness := 12.0", "plank_thickness := 8.0"),
        ("sprint", "level.tscn", "level.tscn", "(64, -97)", "(64, -97)\nfloor_snap_length = 3.0"),
        ("tuck", "main.tscn", "player.gd", "keep_the_soles := false", "keep_the_soles := true"),
    ],
)
def test_each_pinned_finding_fails_until_the_games_own_file_is_mended(
    run, tmp_path, name, start, file, old, new
):
    game, scene = copied_game(name, tmp_path), tmp_path / "a.json"
    assert run("import", game / start, "--godot", "-o", scene)[0] == 0
    audit = "audit", scene, "--godot", "--no-fixes", "--json"
    groups = {each["group"] for each in json.loads(run(*audit)[1])["findings"]}
    assert run(*audit, *(f"--pin={each}" for each in groups))[0] == 1
    code, out, _ = run("check", scene, "--godot", "--json")
    assert (code, {(each["passed"], each["ran"]["by"]) for each in json.loads(out)}) == (1, {(False, "game")})
    edit(game / file, old, new)
    code, out, _ = run("check", scene, "--godot")
    assert code == 0, out


def test_a_report_has_who_ran_and_the_line_to_paste(run, level, tmp_path):
    files = "--csv", tmp_path / "a.csv", "--html", tmp_path / "a.html"
    code, out, _ = run("audit", "--godot", level.with_name("project.godot"), "--json", *files)
    report = json.loads(out)
    assert (code, report["ran"]["by"], report["ran"]["assumed"], report["units"]["y_down"]) == (
        1,
        "game",
        [],
        True,
    )
    assert report["ran"]["engine"].startswith("Godot 4.")
    assert {(each["kind"], each["certain"]) for each in report["findings"]} >= {("lost-ground", True)}
    [snap] = [each for each in report["fixes"] if each["setting"] == "floor_snap_length"]
    assert float(snap["line"].partition("=")[2]) >= 1
    rows = csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    assert {each["ran_by"] for each in rows} == {"game"}
    assert "The game itself" in (tmp_path / "a.html").read_text("utf-8")


def test_a_value_is_tried_against_the_game_and_a_finding_is_accepted(run, scene):
    audit = "audit", scene, "--godot", "--no-fixes"
    code, out, _ = run(*audit, "--controller", "game:floor_snap_length=4px", "--against", "game", "--json")
    assert (code, bool(json.loads(out)["fixed"]), json.loads(out)["broke"]) == (0, True, [])
    assert run(*audit, "--within", "130,0,190,60px")[0] == 0
    assert (run(*audit, "--accept", "1")[0], run(*audit)[0]) == (0, 0)


def test_play_holds_a_jump_and_tries_a_constant(run, tmp_path):
    cut = '\tif velocity.y < 0 and not Input.is_action_pressed("ui_accept"):\n\t\tvelocity.y = 0\n\tmove_and'
    level = written_game(tmp_path / "game", player_gd=PLAYER_SCRIPT.replace("\tmove_and", cut))

    def path(held, *flags):
        inputs = [{"frames": 5}, {"jump": True, "frames": held}, {"move": 1, "frames": 30}]
        (tmp_path / "inputs.json").write_text(json.dumps(inputs))
        out = run("play", level, "--godot", "--inputs", tmp_path / "inputs.json", "--json", *flags)[1]
        return [(16 * x, 16 * y) for x, y in (each["position"] for each in json.loads(out))]

    assert max(y for _, y in path(30)) == approx(300**2 / (2 * 980), abs=3)
    tapped = path(1, "--controller", "game:SPEED=60")
    assert (max(y for _, y in tapped), tapped[-1][0]) == approx((300 / 60, 60 / 2), abs=0.2)


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("level.tscn", "0, 0, 96, 48, 192, 48, 192, 99", "0, 0, 0, 99"),
        ("level.tscn", "-96, 0, 0, 0, 96, 48, 192, 48, 192, 99, -96, 99", "900, 0, 999, 0, 999, 9"),
        ("player.gd", "120.0", "0.0"),
        ("player.gd", "120.0", "30.0"),
        ("player.gd", "\tmove_and", "\tif position.x > 12:\n\t\tqueue_free()\n\tmove_and"),
        (
            "player.gd",
            "\tmove_and",
            "\tif position.x > 12:\n\t\tget_tree().reload_current_scene()\n\tmove_and",
        ),
    ],
)
def test_a_check_of_a_mended_game_fails_if_its_run_does_not_take_place(run, scene, level, file, old, new):
    edit(level, "floor_snap_length = 0.5", "floor_snap_length = 4.0")
    edit(level.with_name(file), old, new)
    code, out, _ = run("check", scene, "--godot")
    assert (code, "0 passed" in out) == (1, True), out


def test_a_death_fails_a_check_that_only_forbids_faults(run, scene, level):
    check = Check((-3, 0), {"never": ("any",)}, inputs=(Held(-1, frames=20),), controller="game")
    ps.save_scene(replace(ps.load_scene(scene), checks=(check,)), scene)
    assert run("check", scene, "--godot")[0] == 0
    edit(level.with_name("player.gd"), "\tmove_and", "\tif position.x < -80:\n\t\tqueue_free()\n\tmove_and")
    code, out, _ = run("check", scene, "--godot")
    assert (code, "removed the player" in out) == (1, True)


def test_checks_go_by_a_correction_but_never_by_a_pending_fix(run, scene, level):
    before = ps.load_scene(scene)
    typed = replace(
        before, controller_settings=before.controller_settings | {"game": {"floor_snap_length": 0.25}}
    )
    ps.save_scene(typed, scene)
    code, out, _ = run("check", scene, "--godot")
    assert (code, "your correction" in out) == (0, True)
    ps.save_scene(with_fix(before, typed, "Set the snap", "floor_snap_length = 4.0"), scene)
    code, out, _ = run("check", scene, "--godot")
    assert (code, "4 px here, 0.5 px in the running game. The fix is pending" in out) == (1, True)
    code, _, errors = run("audit", scene, "--godot")
    assert (code, "1 pending change" in errors) == (0, True)
    assert run("probe", scene)[0] == 0
    edit(level, "floor_snap_length = 0.5", "floor_snap_length = 4.0")
    assert run("import", level, "--godot", "-o", scene)[0] == 0
    mended = ps.load_scene(scene)
    assert (mended.pending, "game" in mended.controller_settings) == ((), False)
    edit(level, "floor_snap_length = 4.0", "floor_snap_length = 0.5")
    assert run("check", scene, "--godot")[0] == 1


def test_nothing_runs_without_the_flag_and_the_files_are_not_read_in_its_place(
    run, scene, level, monkeypatch
):
    monkeypatch.setattr(subprocess, "Popen", None)
    saved = scene.read_bytes()
    for arguments in (
        ("check", scene),
        ("check", scene, "--controller", "godot4"),
        ("audit", scene, "--controller", "game"),
        ("audit", scene, "--against", "game"),
        ("audit", scene, "--keys", "A,D"),
        ("audit", level.with_name("project.godot")),
        ("import", level, "-o", scene),
    ):
        code, out, errors = run(*arguments)
        assert (code, out, "--godot" in errors) == (2, "", True), arguments
    out = run("audit", scene, "--no-fixes")[1]
    assert ("model, not the game" in out, "add --godot" in out, scene.read_bytes()) == (True, True, saved)


def test_a_level_whose_files_have_no_ground_points_to_the_flag(run):
    code, _, errors = run("audit", GAMES / "plank-bridge" / "level.tscn")
    assert (code, "no ground was found" in errors, "add --godot" in errors) == (2, True, True)


def test_a_scene_that_was_read_from_the_files_is_pinned_at_its_own_scale(run, level, tmp_path):
    assert run("import", level, "--pixels-per-metre", "100", "-o", scene := tmp_path / "a.json")[0] == 0
    assert run("audit", scene, "--godot", "--pin", "1", "--no-fixes")[0] == 1
    assert run("check", scene, "--godot")[0] == 1
    edit(level, "floor_snap_length = 0.5", "floor_snap_length = 4.0")
    assert run("check", scene, "--godot")[0] == 0


def test_import_says_what_was_found_and_saves_what_the_flags_correct(run, level, scene):
    out = run("import", level, "--godot", "-o", scene, "--afresh")[1]
    assert "Player: Level/Player" in out
    assert "Keys: left Left, right Right, jump Space" in out
    flags = "--keys", "action:ui_left,Right,Enter", "--prelude", "wait=0.5", "--ground-flag", "is_on_floor()"
    assert run("import", level, "--godot", "-o", scene, *flags)[0] == 0
    game = json.loads(run("import", level, "--godot", "-o", scene, "--json")[1])["game"]
    assert (game["left"], game["jump"], game["prelude"]) == ("action:ui_left", "Enter", [{"wait": 0.5}])


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (("--player-node", "Level/Nobody"), "Level/Nobody"),
        (("--keys", "Left,Rihgt,Space"), "Rihgt"),
        (("--keys", "Q,Right"), "Q does not move the player left"),
        (("--keys", "Right,Left,Space"), "Right does not move the player left"),
        (("--prelude", "button=Play"), "Play"),
        (("--prelude", "wait=soon"), "soon"),
        (("--ground-flag", "grounded"), "grounded"),
        (("--controller", "game:SPED=1"), "SPEED"),
        (("--godot", "no-such-godot"), "no-such-godot"),
    ],
)
def test_a_wrong_flag_is_named_and_gives_no_report(run, scene, flags, words):
    code, out, errors = run("audit", scene, "--godot", "--no-fixes", *flags)
    assert (code, out, words in errors) == (2, "", True), errors


def test_a_jump_key_that_makes_no_jump_is_named(run, scene):
    assert (
        "The key Q makes no jump" in run("audit", scene, "--godot", "--no-fixes", "--keys", "Left,Right,Q")[1]
    )


def test_a_levels_script_that_does_not_compile_gives_no_report(run, tmp_path):
    edit(copied_game("plank-bridge", tmp_path) / "level.gd", "extends", "extend")
    flags = "--godot", "--player-node", "Level/Player", "--keys", "Left,Right"
    code, _, errors = run("audit", tmp_path / "plank-bridge" / "level_fixed.tscn", *flags)
    assert (code, "the game has a script error in level.gd, line 1" in errors) == (2, True), errors


def test_a_script_error_stops_every_command_with_its_line(run, scene, level, tmp_path):
    edit(level.with_name("player.gd"), "* SPEED", "* SPED")
    (inputs := tmp_path / "inputs.json").write_text("[{}]")
    for arguments in (
        ("audit", level),
        ("play", scene, "--inputs", inputs),
        ("import", level, "-o", scene),
        ("check", scene, "--junit", tmp_path / "a.xml"),
    ):
        code, _, errors = run(*arguments, "--godot")
        assert (code, "player.gd, line 8" in errors) == (2, True)
    assert 'errors="1"' in (tmp_path / "a.xml").read_text()


def test_what_was_amiss_at_the_start_reaches_every_report(run, scene, level, tmp_path):
    level.with_name("hud.gd").write_text("extends Node\nfunc _ready():\n\t$Gone.hide()\n")
    level.with_name("project.godot").write_text(PROJECT + '[autoload]\nHud="*res://hud.gd"\n')
    (inputs := tmp_path / "inputs.json").write_text("[{}]")
    files = [tmp_path / each for each in ("a.csv", "a.html", "a.xml")]
    outputs = [
        run("audit", scene, "--godot", "--no-fixes", "--csv", files[0], "--html", files[1])[1],
        run("audit", scene, "--godot", "--no-fixes", "--json")[1],
        run("play", scene, "--godot", "--inputs", inputs)[1],
        run("check", scene, "--godot", "--junit", files[2])[1],
        run("check", scene, "--godot", "--json")[1],
    ]
    assert ["hud.gd, line 3" in each for each in outputs + [each.read_text("utf-8") for each in files]] == [
        True
    ] * 8


def test_a_scene_cannot_make_its_ground_flag_run_code(run, scene):
    edit(scene, '"flag": ""', '"flag": "call(\\"hide\\")"')
    code, _, errors = run("check", scene, "--godot")
    assert (code, "may call nothing with arguments" in errors) == (2, True)


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_no_godot_behind_even_if_the_game_hangs(tmp_path, sent):
    record = tmp_path / "pid"
    loop = f'\t\tFileAccess.open("{record}", FileAccess.WRITE).store_line(str(OS.get_process_id()))\n'
    script = f"{PLAYER_SCRIPT}\tif position.x > 300:\n{loop}\t\twhile true:\n\t\t\tpass\n"
    command = sys.executable, "-m", "probe_studio", "audit", written_game(tmp_path / "game", player_gd=script)
    with subprocess.Popen([*command, "--godot"], cwd=Path(__file__).parents[2]) as ours:
        while not (record.exists() and (pid := record.read_text())):
            assert ours.poll() is None
            time.sleep(0.05)
        ours.send_signal(sent)
        assert ours.wait(5) == (130 if sent == signal.SIGINT else -sent)
    status, due = Path(f"/proc/{int(pid)}/cmdline"), time.monotonic() + 5
    while status.exists() and status.read_bytes():
        assert time.monotonic() < due
        time.sleep(0.05)
