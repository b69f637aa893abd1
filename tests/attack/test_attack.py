"""A quick share of the attack: each character and each planted fault once, and that the attack can fail."""

from contextlib import closing
from types import SimpleNamespace

import pytest

from probe_studio.audit.fixes.changes import Change
from probe_studio.audit.walking import occurrences
from probe_studio.common.worker import Worker
from probe_studio.runs.events import Event
from tests.attack import judging
from tests.attack.cases import CHARACTERS, FAULTS, KINDS
from tests.attack.judging import attacked

WITH_FIXES = ("lip", "friction-hang", "short-snap")  # A search takes several walks.


def one_of(kinds, turn):
    return kinds[turn % len(kinds)]


HEALTHY = [
    one_of([each for each in KINDS if each[:2] == ("healthy", name)], turn)
    for turn, name in enumerate(CHARACTERS)
]
PLANTED = [one_of([each for each in KINDS if each[0] == name], turn) for turn, name in enumerate(FAULTS)]


@pytest.fixture(scope="module")
def worker():
    with closing(Worker()) as each:
        yield each


@pytest.mark.parametrize("kind", HEALTHY, ids=" ".join)
def test_a_healthy_level_has_no_finding_that_the_oracle_does_not_see(worker, kind):
    assert worker.call(attacked, kind, 0, False).wrong == []


@pytest.mark.parametrize("kind", PLANTED, ids=" ".join)
def test_a_planted_fault_is_found_and_its_fixes_help(worker, kind):
    counts, wrong = worker.call(attacked, kind, 0, kind[0] in WITH_FIXES)
    assert (counts["planted"], wrong) == (1, [])


@pytest.mark.parametrize(
    ("kind", "seed"),
    [
        pytest.param(
            ("healthy", "box_and_rays.py", "box"), 5, id="a jump on the way under a roof is refused"
        ),
        pytest.param(
            ("healthy", "box_and_rays.py", "box"), 6, id="a side too steep for the rays is lost ground"
        ),
        pytest.param(("refuses-slopes", "godot_script.py", "spheres"), 100, id="one refusal means no jump"),
        pytest.param(("short-snap", "scc", "box"), 7, id="a jump in a low hop is refused"),
    ],
)
def test_it_is_not_said_that(worker, kind, seed):
    assert worker.call(attacked, kind, seed, False).wrong == []


def test_no_fix_hides_a_fault_by_making_a_wall_of_its_slope(worker):
    counts, wrong = worker.call(attacked, ("lip", "box_and_rays.py", "box"), 200, True)
    assert (counts["fixes"] > 0, wrong) == (True, [])


def verdicts(kind, with_fixes=False):
    return {verdict for verdict, _ in attacked(kind, 0, with_fixes).wrong}


def test_a_judge_that_sees_nothing_is_caught(monkeypatch):
    monkeypatch.setattr(occurrences, "events_in", lambda run: [])
    assert verdicts(("lip", "godot4", "box")) == {"miss"}


def test_a_judge_that_cries_wolf_is_caught(monkeypatch):
    monkeypatch.setattr(occurrences, "events_in", lambda run: [Event("stuck", 6, 7)])
    assert verdicts(("healthy", "godot4", "box")) == {"false alarm"}


def test_a_fix_that_cures_nothing_is_caught(monkeypatch):
    change = Change("controller", "More slides", setting="max_slides", value=5)
    fix = SimpleNamespace(change=change, cleared=[0], breaks=0, sentence=change.title)
    monkeypatch.setattr(judging, "fixes_of", lambda found: [fix])
    assert verdicts(("short-snap", "godot4", "box"), with_fixes=True) == {"bad fix"}
