"""The results of checks as text, JSON and JUnit XML."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from probe_studio.audit.basis import ran_object
from probe_studio.audit.checks import Result, bases_of, title_of
from probe_studio.audit.checks.assertions import value_text
from probe_studio.common.files import one_line
from probe_studio.controllers.controller import Controller
from probe_studio.scene.model import GAME_CONTROLLER, Scene
from probe_studio.scene.schema import EXPECT
from probe_studio.scene.units import METRES, Units

Results = dict[Path, list[Result]]


class Subject(NamedTuple):
    """What a file's checks are run in."""

    scenes: list[Scene]
    notes: list[str]  # How the file differs from its game.
    problem: str = ""  # Why they cannot be run.
    game: Controller | None = None


def result_title(result: Result, units: Units) -> str:
    in_game = result.basis and result.basis.ran_by.by == "game"
    by = GAME_CONTROLLER if in_game else result.run and result.run.probe.name
    return title_of(result.check, units) + (f" [{by}]" if by else "")


def _details(result: Result, units: Units) -> list[str]:
    said = (
        [f"at {units.point(result.check.at, 4)}: {result.run.ground.reason}"]
        if result.run and not result.check.inputs
        else []
    )
    return [*result.failures(units), *result.causes, *said]


def result_lines(path: Path, result: Result, units: Units) -> list[str]:
    title = result_title(result, units)
    if not result.passed:
        return [f"FAIL {path}: {title}", *(f"       {line}" for line in _details(result, units))]
    found = [
        f"{name} not given"
        if passed is None
        else f"{name} {value_text(name, actual, units)}".removeprefix("never ")
        for name, _, actual, passed in result.comparisons
    ]
    return [f"pass {path}: {title}: {', '.join(found)}"]


def result_object(path: Path, result: Result) -> dict[str, Any]:
    return {
        "scene": str(path),
        "name": result.check.name,
        "at": result.check.at,
        "probe": result.run.probe.name if result.run else result.check.probe,
        "passed": result.passed,
        "expected": EXPECT.write(result.check.expect),
        "actual": {each.name: each.actual for each in result.comparisons},
        "failures": result.failures(METRES),
        "reason": result.run and result.run.ground.reason,
        "ran": result.basis and ran_object(result.basis.ran_by, result.basis.assumed),
        "basis": result.basis and result.basis.text,
    }


def junit_report(results: Results, units: dict[Path, Units], subjects: dict[Path, Subject]) -> bytes:
    """A case is named in metres, so that it keeps its history in CI whatever the scene's units."""

    problems = {each.problem for each in subjects.values()}

    def outcome(result: Result) -> str:
        is_error = result.run.error if result.run else result.problem in problems
        return "" if result.passed else "error" if is_error else "failure"

    def counts(found: Sequence[Result]) -> dict[str, str]:
        outcomes = [outcome(each) for each in found]
        return {
            "tests": str(len(found)),
            **{f"{kind}s": str(outcomes.count(kind)) for kind in ("failure", "error")},
        }

    root = ElementTree.Element("testsuites", counts([each for found in results.values() for each in found]))
    for path, found in results.items():
        name = one_line(path.as_posix())
        suite = ElementTree.SubElement(root, "testsuite", counts(found), name=name)
        for number, result in enumerate(found, 1):
            title = one_line(f"{number}. {result_title(result, METRES)}")
            case = ElementTree.SubElement(suite, "testcase", name=title, classname=name)
            if not result.passed:
                details = [one_line(line) for line in (*_details(result, units[path]), *subjects[path].notes)]
                ElementTree.SubElement(case, outcome(result), message=details[0]).text = "\n".join(details)
        ElementTree.SubElement(suite, "system-out").text = one_line(" ".join(bases_of(found)))
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))
