import csv
import json
from pathlib import Path

import pytest
from pytest import approx

import probe_studio as ps
from probe_studio.cli.main import main
from tests.support.building import line, solid
from tests.support.playing import hold, play

VECTORS = Path(__file__).parent.parent / "vectors"
NO_SNAP = (VECTORS / "godot3_capsule_no_snap.csv").read_text()
ROWS = list(csv.DictReader(NO_SNAP.splitlines()))
LOST = [("lost-ground", 72, 78), ("lost-ground", 260, 262), ("lost-ground", 294, 307)]
GODOT = ["--pixels-per-metre", "32", "--y-down", "--anchor", "centre"]
FLOOR = [line("floor", (-30, 0), (30, 0))]


@pytest.fixture
def log(tmp_path, capsys):
    points = json.loads((VECTORS / "godot3_terrain.json").read_text())["points"]
    terrain = [solid("terrain", *[(x / 32, -y / 32) for x, y in points])]

    def log(text, flags=GODOT, colliders=terrain):
        ps.save_scene(ps.Scene(colliders), tmp_path / "scene.json")
        (tmp_path / "run.log").write_bytes(text if isinstance(text, bytes) else text.encode())
        code = main(["log", str(tmp_path / "scene.json"), str(tmp_path / "run.log"), "--json", *flags])
        out, err = capsys.readouterr()
        return code, out and [tuple(each.values())[:3] for each in json.loads(out)["events"]], err

    return log


def json_lines(shape):
    return "\n".join(json.dumps(shape(row)) for row in ROWS)


def test_godot_loses_the_ground_three_times_without_snap_and_never_with_it(log):
    assert log(NO_SNAP) == (1, LOST, "")
    assert log((VECTORS / "godot3_capsule_snap.csv").read_text()) == (0, [], "")


@pytest.mark.parametrize(
    "text",
    [
        NO_SNAP.replace(",", ";").replace(".", ","),
        NO_SNAP.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        NO_SNAP.upper().encode("utf-8-sig"),
        "Run 7, level 2\n\n" + NO_SNAP.replace("\n", "\n,,,\n\n"),
        "Pos X (px),Pos Y (px),IsGrounded\n"
        + "\n".join(f"{r['x']},{r['y']},{r['is_on_floor'] == '1'}" for r in ROWS),
        "t_ms,position,on_floor\n"
        + "\n".join(f'{float(r["time"]) * 1000},"({r["x"]}, {r["y"]})",{r["is_on_floor"]}' for r in ROWS),
        json_lines(lambda r: {"pos": [float(r["x"]), float(r["y"])], "grounded": r["is_on_floor"] == "1"}),
        json_lines(
            lambda r: {
                "tick": r["frame"],
                "position": {"x": r["x"], "y": r["y"]},
                "onGround": int(r["is_on_floor"]),
            }
        ),
    ],
    ids=range(8),
)
def test_logs_as_people_save_them_read_the_same(log, text):
    assert log(text) == (1, LOST, "")


@pytest.mark.parametrize("text", [NO_SNAP[:-40], json_lines(dict)[:-9]], ids=["csv", "jsonl"])
def test_a_last_line_cut_short_is_skipped_with_a_warning(log, text):
    _, events, err = log(text)
    assert (events, "cut short" in err) == (LOST, True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (NO_SNAP.replace("160.8167", "oops"), 'line 3: y: expected a number, found "oops"'),
        (NO_SNAP.replace("160.8167,", ""), "line 3: it has 9 columns"),
        (NO_SNAP.replace("160.2722", "NaN"), "line 2: y"),
        (NO_SNAP.replace("is_on_floor", "landed"), "--column grounded=NAME"),
        ("frame,x,y,grounded\n", "no frames"),
    ],
    ids=range(5),
)
def test_a_bad_log_is_refused_with_the_line_and_the_cause(log, text, cause):
    code, _, err = log(text)
    assert (code, cause in err, "run.log" in err) == (2, True, True)


def test_a_column_can_be_named_and_wrong_units_are_pointed_out(log):
    assert log(NO_SNAP.replace("is_on_floor", "landed"), [*GODOT, "--column", "grounded=landed"])[1] == LOST
    assert "check the units" in log(NO_SNAP, [*GODOT[:3], "--anchor", "soles"])[2]


@pytest.mark.parametrize("lag", [0, 3])
@pytest.mark.parametrize("height", [0.2, 3])
def test_a_real_jump_is_not_lost_ground_even_if_the_flag_lags(log, height, lag):
    path = play("near-far", FLOOR, (0, 0), hold(1, 20) + hold(1, 80, True), jump_height=height).frames[
        "position"
    ]
    rows = [f"{x},{y},{y < 1e-6 or frame < 20 + lag}" for frame, (x, y) in enumerate(path)]
    assert "lost-ground" not in [kind for kind, *_ in log("\n".join(["x,y,grounded", *rows]), [], FLOOR)[1]]


def test_where_the_games_flag_parts_from_the_geometry_is_marked(log):
    def kinds(rows):
        return {kind for kind, *_ in log("x,y,grounded\n" + "\n".join(rows), [], FLOOR)[1]}

    assert kinds(f"{frame / 10},0,{frame % 2}" for frame in range(20)) >= {"flicker"}
    assert kinds(f"{30 + frame / 10},0,1" for frame in range(20)) == {"false-ground"}
    assert kinds(f"{frame / 10},{-0.3 * (frame > 9)},1" for frame in range(20)) == {"snap", "overlap"}


def test_play_agrees_with_the_original(tmp_path, capsys):
    walk = json.loads((VECTORS / "scc-walks.json").read_text())["walks"][1]
    (tmp_path / "scene.json").write_text(json.dumps(walk["scene"]))
    (tmp_path / "inputs.json").write_text(json.dumps(walk["frames"]))
    arguments = ["play", str(tmp_path / "scene.json"), "--inputs", str(tmp_path / "inputs.json"), "--json"]
    assert main([*arguments, "--probe", "scc"]) == 0
    expected = [
        {"position": approx(each["position"], abs=1e-3), "state": each["state"]} for each in walk["frames"]
    ]
    frames = json.loads(capsys.readouterr().out)
    assert [{key: frame[key] for key in ("position", "state")} for frame in frames] == expected
    (tmp_path / "inputs.json").write_text('[{"move": 1}, {"move": 0.5}]')
    assert main(arguments) == 2
    assert "inputs[1]: move is 0.5" in capsys.readouterr().err


def test_a_column_that_cannot_be_read_is_named(log):
    rows = "".join(f"{frame / 10},0,1,0,1.0-\n" for frame in range(5))
    assert '"normal_y" was left out' in log("x,y,grounded,normal_x,normal_y\n" + rows, [], FLOOR)[2]


def test_a_log_s_fix_comes_with_the_line_to_paste(tmp_path, capsys):
    game, scene = VECTORS / "godot4-game", str(tmp_path / "level.json")
    assert main(["import", str(game / "level.tscn"), "-o", scene]) == 0
    assert main(["log", scene, str(game / "as-saved.csv")]) == 1
    # In Godot itself the ground is still lost at 5 px, and no longer at 6.
    assert "floor_snap_length = 6.0" in map(str.strip, capsys.readouterr().out.splitlines())


def test_play_and_probe_start_at_a_time_of_the_platforms_motion(tmp_path, capsys):
    lift = line("lift", (-1, 0), (1, 0), motion=ps.Motion([(0, 0, 0, 0), (4, 0, 8, 0)]))
    ps.save_scene(ps.Scene([lift]), scene := tmp_path / "lift.json")
    (idle := tmp_path / "idle.json").write_text(json.dumps([{"move": 0, "frames": 31}]))
    assert main(["play", str(scene), "--inputs", str(idle), "--at", "0,3", "--time", "1.5", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)[-1]["position"] == approx([0, 4])
    assert main(["probe", str(scene), "--at", "0,5", "--time", "1.5", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)[0]["distance"] == approx(2)
    assert main(["probe", str(scene), "--time", "-1"]) == 2
    assert "expected seconds from 0" in capsys.readouterr().err
