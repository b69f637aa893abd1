import json
import re
from importlib import import_module
from pathlib import Path

import pytest
from pytest import approx

import probe_studio
from probe_studio.cli.main import main
from tests.support.building import rest_on_slope, slope

ROOT = Path(__file__).parent.parent
PYTHON_PAGE = (ROOT / "docs" / "python.md").read_text("utf-8")


def test_the_python_example_prints_what_its_comments_say(capsys):
    example = re.search(r"```python\n(.*?)```", PYTHON_PAGE, re.DOTALL)[1]
    exec(example, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"  # (.*)", example)


def test_every_public_name_is_documented():
    assert [name for name in probe_studio.__all__ if f"`{name}" not in PYTHON_PAGE] == []


def test_every_link_leads_somewhere():
    for page in (ROOT / "README.md", *(ROOT / "docs").rglob("*.md")):
        for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
                assert anchor in [re.sub(r"\W+", "-", each.lower()) for each in headings], (page.name, anchor)


def test_the_example_probe_sinks_on_a_slope_as_a_thinner_sphere_does(tmp_path, capsys):
    page = (ROOT / "docs" / "own-probe.md").read_text("utf-8")
    (tmp_path / "mine.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    probe_studio.save_scene(
        probe_studio.Scene([slope(45)], probe_studio.Capsule(rest_on_slope(45))), scene := tmp_path / "a.json"
    )
    assert main(["probe", str(scene), "--probe", str(tmp_path / "mine.py"), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)[0]["distance"] == approx(0.05 * (2**0.5 - 1))


def test_every_flag_is_in_the_manual(capsys):
    page = (ROOT / "docs" / "command-line.md").read_text("utf-8")
    flags = set()
    for command in ("import", "audit", "check", "log", "play", "probe", "render"):
        with pytest.raises(SystemExit):
            main([command, "--help"])
        flags |= set(re.findall(r"--[a-z-]+", capsys.readouterr().out.partition("\n\n")[0]))
    assert set(re.findall(r"--[a-z][a-z-]+", page)) == flags | {"--help"}


def test_the_example_checks_pass_on_a_level_floor(tmp_path):
    page = (ROOT / "docs" / "checks.md").read_text("utf-8")
    pose, run = map(json.loads, re.findall(r"```json\n(.*?)```", page, re.DOTALL))
    floor = {"name": "floor", "points": [[-9, 0], [9, 0]]}
    (tmp_path / "a.json").write_text(json.dumps({"colliders": [floor], "checks": [pose, run]}))
    assert main(["check", str(tmp_path)]) == 0


def test_the_benchmarks_load():
    pytest.importorskip("pymunk")
    assert callable(import_module("benchmarks.__main__").main)
