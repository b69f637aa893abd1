import csv
import json
import math
import re
from xml.etree import ElementTree

import pytest
from pytest import approx

import probe_studio as ps
from probe_studio.cli.main import main
from probe_studio.common.bundled import RESOURCES, SCENES
from tests.support.building import line
from tests.support.scene_files import FIXTURES, scene_files

NAME = '=HYPERLINK("x") <img src=x>\x07'
FLOOR = {"name": "floor", "points": [[-4, 0], [4, 0]]}
PASSES = {"at": [0, 0], "probe": "near-far", "expect": {"grounded": True, "collider": "floor", "distance": 0}}
FAILS = {"name": "<a & b>\x07", "at": [0, 0.1], "expect": {"distance": 0}}


@pytest.fixture
def ramp(tmp_path):
    ps.save_scene(ps.Scene([line(NAME, (0, 0), (2, 2))], name=NAME), tmp_path / "ramp.json")
    return str(tmp_path / "ramp.json")


def write(path, *checks):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({"colliders": [FLOOR], "checks": checks}))
    return str(path)


def test_audit_exits_1_with_findings_and_0_without(ramp, capsys):
    assert main(["audit", ramp, "--probe", "ray", "--json"]) == 1
    found = json.loads(capsys.readouterr().out)
    [sinks] = [each for each in found["findings"] if each["kind"] == "sinks"]
    assert (sinks["amount"], sinks["collider"]) == (approx(0.5 * (math.sqrt(2) - 1)), NAME)
    assert sinks["from"][0] < sinks["worst"][0] < sinks["to"][0]
    assert found["positions"] > 2 * 280
    assert main(["audit", ramp, "--step", "0.1"]) == 0
    assert "near-far: no findings" in capsys.readouterr().out


def test_two_settings_of_one_probe_are_compared(ramp, capsys):
    main(["audit", ramp, "--probe", "sphere-shrunk:shrink=0.001", "--against", "sphere-shrunk", "--json"])
    assert "sinks" in [each["kind"] for each in json.loads(capsys.readouterr().out)["fixed"]]


def test_names_stay_text_in_csv_and_html(qapp, ramp, tmp_path):
    main(
        [
            "audit",
            ramp,
            "--probe",
            "ray",
            "--csv",
            str(tmp_path / "a.csv"),
            "--html",
            str(tmp_path / "a.html"),
        ]
    )
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))
    assert {row["collider"] for row in rows} == {"'" + NAME.replace("\x07", " ")}
    page = (tmp_path / "a.html").read_text("utf-8")
    assert re.findall(r'<img[^>]*src="?(\w+)', page) == ["data"] * len(rows)
    assert "&lt;img src=x&gt;" in page


def test_every_bundled_scene_has_checks_and_they_pass(capsys):
    assert main(["check", str(SCENES), str(FIXTURES), "--json"]) == 0
    assert {each["scene"] for each in json.loads(capsys.readouterr().out)} == set(map(str, scene_files()))


def test_a_failure_is_printed_written_as_junit_and_exits_1(tmp_path, capsys):
    write(tmp_path / "deep" / "a.json", PASSES, FAILS)
    (tmp_path / "package.json").write_text('{"name": "not a scene"}')
    assert main(["check", str(tmp_path), "--junit", str(tmp_path / "out.xml")]) == 1
    out = capsys.readouterr().out
    assert "distance: expected 0.0000 m, got 0.1000 m" in out
    assert out.endswith("1 passed, 1 failed\n")
    [suite] = ElementTree.parse(tmp_path / "out.xml").getroot()
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")
    assert [len(case) for case in suite.iter("testcase")] == [0, 1]


def test_finding_no_check_or_a_broken_scene_is_an_error(tmp_path, capsys):
    assert main(["check", write(tmp_path / "a.json")]) == 2
    assert "no check" in capsys.readouterr().err
    write(tmp_path / "a.json", PASSES)
    (tmp_path / "b.json").write_text('{"version": 1, "na')
    assert main(["check", str(tmp_path)]) == 2
    assert "b.json" in capsys.readouterr().err


def test_a_file_runs_only_when_the_command_line_names_it(tmp_path, capfd, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = "open('ran', 'w').close()\nprint('noise')\n"
    code += "import probe_studio as ps\nprobe = lambda w, c: ps.Ground('air', 'No.')"
    (tmp_path / "mine.py").write_text(code)
    scene = write(tmp_path / "a.json", PASSES | {"probe": "mine.py"})
    assert main(["check", scene]) == 2
    assert not (tmp_path / "ran").exists()
    capfd.readouterr()
    assert main(["audit", scene, "--probe", "mine.py", "--step", "1", "--json"]) == 1
    assert [each["kind"] for each in json.loads(capfd.readouterr().out)["findings"]] == ["false-air"]


def test_a_probes_exception_is_one_line_and_exit_2(ramp, tmp_path, capsys):
    (tmp_path / "mine.py").write_text("def probe(world, capsule):\n    return {}['oops']")
    assert main(["audit", ramp, "--probe", str(tmp_path / "mine.py")]) == 2
    assert capsys.readouterr().err.endswith("mine.py, line 2: KeyError: 'oops'\n")


def test_a_probe_that_breaks_on_one_check_leaves_the_others_and_the_report(tmp_path, capsys):
    source = "import probe_studio as ps\ndef probe(w, c): return ps.Ground('ground', 1/c.position.y, 0)"
    (tmp_path / "mine.py").write_text(source)
    scene = write(tmp_path / "a.json", PASSES, FAILS)
    assert (
        main(["check", scene, "--probe", str(tmp_path / "mine.py"), "--junit", str(tmp_path / "out.xml")])
        == 2
    )
    assert "a.json" in capsys.readouterr().err
    [suite] = ElementTree.parse(tmp_path / "out.xml").getroot()
    assert [[each.tag for each in case] for case in suite.iter("testcase")] == [["error"], []]


@pytest.mark.parametrize("arguments", [["check", "--junit"], ["audit", "--csv"], ["audit", "--html"]])
def test_a_report_is_never_written_over_the_scene(tmp_path, arguments):
    scene = write(tmp_path / "a.json", PASSES)
    assert main([arguments[0], scene, arguments[1], scene]) == 2
    assert ps.load_scene(scene).checks


def test_a_group_that_is_not_accepted_cannot_be_unaccepted(ramp, capsys):
    assert main(["audit", ramp, "--probe", "ray", "--unaccept", "1"]) == 2
    assert "group 1 is not accepted" in capsys.readouterr().err


def test_a_walk_compares_two_settings_of_a_user_s_controller(capsys):
    own, hill = (
        str(RESOURCES / "controllers" / "godot_script.py"),
        str(SCENES / "engines" / "01-downhill.json"),
    )
    flags = [
        "--walk",
        "--controller",
        f"{own}:floor_snap_length=12px",
        "--against",
        own,
        "--no-fixes",
        "--json",
    ]
    main(["audit", hill, *flags])
    # The slope drops 2.9 px a frame, which is past the default snap and well within this one.
    assert {each["kind"] for each in json.loads(capsys.readouterr().out)["fixed"]} == {"lost-ground"}
