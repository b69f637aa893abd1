import json
import re

import pytest
from pytest import approx

from probe_studio.cli.main import main

FLOOR = {"name": "floor", "points": [[-4, 0], [4, 0]]}
PIXELS = {"pixels_per_metre": 32, "y_down": True}
ECHO = """import probe_studio as ps
open(__file__ + ".ran", "w").close()
def probe(world, capsule, lift: ps.Length = 1.0, top: ps.Speed = 1.0, rays: ps.Count = 1, both=True, odd=1.0):
    assert capsule.position.x < 3
    return ps.Ground("air", repr((lift, top, rays, both, odd)))
"""


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "Mine.py").write_text(ECHO)

    def ran(line, **scene):
        (tmp_path / "a.json").write_text(json.dumps({"colliders": [FLOOR], "units": PIXELS} | scene))
        command, *rest = line.split()
        return main([command, "a.json", *rest]), *capfd.readouterr()

    return ran


@pytest.mark.parametrize("at", ["32,-8px", "32px,-8px", "1,0.25"])
def test_probe_speaks_in_pixels_and_its_json_in_metres(run, at):
    _, text, _ = run(f"probe --at {at}")
    assert "at (32.000, -8.000)" in text
    assert ("8.00 px below" in text, "reach 16 px" in text, " m " in text) == (True, True, False)
    [found] = json.loads(run(f"probe --at {at} --reach 4px --json")[1])
    assert (found["at"], found["distance"], found["grounded"]) == ([1, 0.25], approx(0.25), False)
    assert ("0.250 m" in found["reason"], "px" in found["reason"]) == (True, False)


def test_check_speaks_in_pixels_and_its_json_in_metres(run):
    checks = [{"at": [1, 0.25], "expect": {"distance": 0.5}}]
    code, text, _ = run("check", checks=checks)
    assert (code, "expected 16.000 px, got 8.000 px" in text, re.search(r"\d m\b", text)) == (1, True, None)
    text = run("check --json", checks=checks)[1]
    assert ("expected 0.5000 m, got 0.2500 m" in text, "px" in text) == (True, False)


def test_log_speaks_in_pixels(run, tmp_path):
    (tmp_path / "log.csv").write_text("x,y,grounded\n" + "64,-96,1\n" * 5)
    assert "at (64.00, -96.00)" in run("log log.csv")[1]


def test_settings_are_typed_by_their_kind(run):
    text = run("probe --json --probe Mine.py:lift=8px,top=64PX,rays=3,both=false,odd=8")[1]
    assert json.loads(text)[0]["reason"] == "(0.25, 2.0, 3, False, 8.0)"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--probe Mine.py:odd=8px", "odd is not declared as a length"),
        ("--probe Mine.py:rays=2.5", "must be a whole number"),
        ("--probe Mine.py:both=2", "expected true or false"),
        ("--probe Mine.py --at 4,0", "at (128.00000, 0.00000)"),
        ("--probe scc:skin=64px", "skin is 64 px, but must be from 3.2e-05 px to 32 px"),
        ("--probe scc:skin=true", "expected a number"),
        ("--at 3px,1", "expected X,Y"),
    ],
)
def test_a_bad_value_is_refused_in_the_scenes_units(run, flags, message):
    code, _, error = run(f"probe {flags}")
    assert (code, message in error) == (2, True), error


@pytest.mark.parametrize("flags", ["--at 1,1px", "--reach 4px", "--probe ray:reach=4px"])
def test_pixels_are_refused_in_a_scene_that_has_none(run, flags):
    code, _, error = run(f"probe {flags}", units={})
    assert (code, "no pixels_per_metre" in error) == (2, True)


@pytest.mark.parametrize(
    "kind",
    [{"expect": {"grounded": True}}, {"expect": {"end_state": "idle"}, "inputs": [{"move": 0, "frames": 5}]}],
)
def test_a_check_of_a_users_probe_never_falls_back_on_a_built_in_one(run, tmp_path, kind):
    checks = [{"at": [0, 0], "expect": {"grounded": True}}, {"at": [0, 0], "probe": "Mine.py", **kind}]
    code, text, error = run("check", checks=checks)
    assert (code, text, "add --probe with the path to Mine.py" in error) == (2, "", True)
    assert not (tmp_path / "Mine.py.ran").exists()
    code, text, error = run("check --probe Mine.py", checks=checks)
    assert (code, "0 passed, 2 failed" in text, error) == (1, True, "")
    assert run("check --probe near-far", checks=checks)[0] == 0


@pytest.mark.parametrize(("pinned", "warned"), [("mine.py", False), ("Other.py", True)])
def test_running_it_with_another_file_is_warned_of(run, pinned, warned):
    checks = [{"at": [0, 0], "probe": pinned, "expect": {"grounded": False}}]
    code, _, error = run("check --probe Mine.py", checks=checks)
    assert (code, "but is run with Mine.py" in error) == (0, warned)
