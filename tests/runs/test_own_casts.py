"""Code that makes its own casts is told which cast is at fault, and by how much."""

from contextlib import closing

import pytest
from pytest import approx

from probe_studio.controllers.step import advance
from probe_studio.plugins.user_controller import UserController
from probe_studio.runs.causes import cause_of
from probe_studio.runs.events import events_in
from probe_studio.runs.frames import input_at
from probe_studio.tracing.steps import flatten
from tests.support.buggy_controllers import BUGS, LATER_BUGS
from tests.support.own_code import loaded, played

ALL = BUGS | LATER_BUGS


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    with closing(UserController(tmp_path_factory.mktemp("casts") / "mine.py")) as made:
        yield made


def first_cause(run, kind):
    events = events_in(run)
    assert kind in {each.kind for each in events}, events
    return cause_of(run, next(each for each in events if each.kind == kind))


@pytest.mark.parametrize("name", ALL)
def test_a_bug_gets_its_true_cause(own, name):
    bug = ALL[name]
    run = played(loaded(own, bug.source), bug.scene, bug.inputs)
    cause = first_cause(run, bug.kind)
    assert (cause.code, cause.settings) == (bug.code, bug.blamed), cause.text
    for key, value in bug.values.items():
        assert cause.values[key] == approx(value, abs=1e-3), cause.text
    assert cause.blames_a_cast == (bug.label is not None)
    if bug.label:
        steps = advance(run.setup, run.state_before(cause.frame), input_at(run.frames, cause.frame)).steps
        assert list(flatten(steps))[cause.step][0].label == bug.label
        assert f"`{bug.label}`" in cause.text
        assert cause.stage
