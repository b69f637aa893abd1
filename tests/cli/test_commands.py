import json
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PySide6.QtGui import QImage
from pytest import approx

import probe_studio as ps
from probe_studio.cli.main import main
from tests.support.building import line

ROOT = Path(__file__).parent.parent.parent


@pytest.fixture
def scene(tmp_path):
    colliders = [line("floor", (-3, 0), (3, 0)), line("<b>wall</b> & co", (1, 0), (1.2625, 3))]
    ps.save_scene(ps.Scene(colliders, ps.Capsule((0.55, 0.1033))), tmp_path / "wall.json")
    return str(tmp_path / "wall.json")


def python(*arguments, **variables):
    shown = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in shown} | variables
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, timeout=120)


def test_probe_prints_the_floor_beneath_a_wall_as_json(scene, capsys):
    assert main(["probe", scene, "--json"]) == 0
    [found] = json.loads(capsys.readouterr().out)
    assert (found["at"], found["grounded"], found["state"]) == ([0.55, 0.1033], True, "ground")
    assert (found["distance"], found["normal"], found["collider"]) == (approx(0.1033), [0, 1], "floor")
    assert found["point"] == approx([0.55, 0])
    assert list(found["hits"]) == ["primary", "near", "far", "flush", "step"]
    assert "85.0°, over its stand angle of 80°" in found["reason"]


@pytest.mark.parametrize(("probe", "is_ignored"), [("ray", False), ("ground-check", True)])
def test_a_reach_that_the_probe_cannot_take_is_said_to_be_ignored(scene, capsys, probe, is_ignored):
    assert main(["probe", scene, "--probe", probe, "--reach", "1"]) == 0
    assert ("--reach is ignored" in capsys.readouterr().err) == is_ignored


def test_at_takes_a_negative_number_and_reach_decides(scene, capsys):
    main(["probe", scene, "--at", "-1.5,0.75"])
    assert "NOT GROUNDED" in capsys.readouterr().out
    main(["probe", scene, "--at", "-1.5,0.75", "--reach", "1", "--probe", "ray"])
    assert "GROUNDED · 'floor' · 0.750 m below" in capsys.readouterr().out


def test_positions_come_from_a_file_as_a_spreadsheet_saves_it(scene, tmp_path, capsys):
    (tmp_path / "spots.csv").write_bytes("x,y\r\n-1,0.25\r\n\r\n9,0\r\n".encode("utf-16"))
    main(["probe", scene, "--positions", str(tmp_path / "spots.csv"), "--json"])
    assert [each["distance"] for each in json.loads(capsys.readouterr().out)] == [approx(0.25), None]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["probe", "missing.json"], "missing.json: cannot be read"),
        (["probe", "SCENE", "--probe", "nearfr"], 'did you mean "near-far"'),
        (["probe", "SCENE", "--at", "1"], "expected X,Y"),
        (["probe", "SCENE", "--at", "nan,0"], "not finite"),
        (["probe", "SCENE", "--reach", "-1"], "expected a length"),
        (["render", "SCENE", "-o", "out.gif"], ".png or .svg"),
        (["prboe", "SCENE"], "not a command"),
    ],
)
def test_bad_input_is_one_line_and_exit_2(qapp, scene, capsys, arguments, cause):
    assert main([scene if each == "SCENE" else each for each in arguments]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err


def test_names_stay_text_in_an_svg(qapp, scene, tmp_path):
    assert main(["render", scene, "-o", str(tmp_path / "out.svg")]) == 0
    texts = [
        each.text for each in ElementTree.parse(tmp_path / "out.svg").iter("{http://www.w3.org/2000/svg}text")
    ]
    assert "<b>wall</b> & co" in texts
    assert any(text.startswith("grounded") for text in texts)


def test_render_needs_no_display(scene, tmp_path):
    done = python("main.py", "render", scene, "-o", str(tmp_path / "out.png"), "--size", "640x400")
    assert (done.returncode, done.stderr) == (0, "")
    assert QImage(str(tmp_path / "out.png")).size().toTuple() == (640, 400)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("variables", [{}, {"QT_QPA_PLATFORM": "no-such-platform"}])
def test_with_no_display_the_window_gives_a_message_and_not_an_abort(variables):
    done = python("main.py", **variables)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "--help" in done.stderr


def test_the_library_and_probe_load_no_qt_and_help_loads_no_numba(scene):
    code = (
        "import sys, contextlib; from probe_studio.cli.main import main\n"
        "with contextlib.suppress(SystemExit): main(['--help'])\n"
        "assert not {'numba', 'PySide6'} & set(sys.modules)\n"
        f"from probe_studio import *; main(['probe', {scene!r}])\n"
        "assert 'PySide6' not in sys.modules"
    )
    done = python("-c", code)
    assert (done.returncode, done.stderr) == (0, "")
