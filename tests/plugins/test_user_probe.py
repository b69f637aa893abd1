import math
import random
from contextlib import closing

import pytest
from pytest import approx

from probe_studio import Capsule, Scene
from probe_studio.audit.in_worker import audit_in
from probe_studio.common.worker import Worker
from probe_studio.plugins import user_probe
from probe_studio.plugins.probe_code import ProbeCode
from probe_studio.plugins.user_code import UserSource
from probe_studio.plugins.user_probe import template
from probe_studio.probes.catalogue import PROBES
from probe_studio.probes.narration import report
from probe_studio.probes.probe import ProbeError, run_probe
from probe_studio.scene.units import METRES, Units
from tests.support.building import FLOOR, line, slope, world_of
from tests.support.terrain import random_terrain

HEAD = "import probe_studio as ps\n\ndef probe(world, capsule):\n"


def run(own, source, at=(0, 0.25), **settings):
    own.path.write_bytes(source if isinstance(source, bytes) else source.encode())
    own.load()
    return run_probe(own.probe, world_of(FLOOR), Capsule(at), settings)


def audited(scene, probe, step=0.01):
    with closing(Worker()) as worker:
        return audit_in(worker, scene, probe, step, lambda _: None)


def test_a_new_probe_is_near_far_step_for_step(own):
    assert not run(own, template()).error
    rng = random.Random(2)
    for _ in range(5):
        colliders = random_terrain(rng, 0.5)
        world = world_of(*colliders)
        for collider in colliders:
            capsule = Capsule(collider.vertex(1) + (0.2, 0.1))
            ours, theirs = (run_probe(each, world, capsule, {}) for each in (PROBES["near-far"], own.probe))
            assert (theirs.steps, theirs.hits, theirs.ground[:4]) == (ours.steps, ours.hits, ours.ground[:4])
            assert theirs.ground.collider is ours.ground.collider


def test_a_new_probe_needs_no_trace_in_an_audit(tmp_path):
    assert not ProbeCode(UserSource(ProbeCode, tmp_path / "new.py", template(), 1, 60, 60)).may_read_trace


def test_plain_pairs_numpy_values_and_parameters_work_in_a_file_saved_on_windows(own):
    source = """import numpy as np
from probe_studio import Ground
def rays(world, capsule, count=2, depth=1.0):
    '''Mine.'''
    hits = [world.raycast(np.array([x, 1]), [0, -2], label=x) for x in range(count)]
    return Ground("ground", "é", np.float32(depth), [0, 0], np.array([0, 3]), hits[0].collider)
"""
    result = run(own, source.replace("\n", "\r\n").encode("utf-8-sig"), count=3.0)
    assert (own.probe.summary, result.settings) == ("Mine", {"reach": 0.5, "count": 3, "depth": 1})
    assert result.ground == ("ground", "é", 1, (0, 0), (0, 1), FLOOR)
    assert "3. Ray (2): From (2.0000, 1.0000). Hit 'floor'" in report(
        result, METRES, world_of(FLOOR).geometry
    )


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (HEAD + "    x = 1\n    return 1 / 0", "mine.py, line 5: ZeroDivisionError"),
        (HEAD + "    world.raycast((0, 0), (0, 0))", "mine.py, line 4: ValueError: a direction"),
        (HEAD + "    return probe(world, capsule)", "mine.py, line 4: RecursionError"),
        (HEAD + "    raise SystemExit(3)", "mine.py, line 4: SystemExit"),
        (HEAD + "    return (", "mine.py, line 4: SyntaxError"),
        ("import no_such_module", "mine.py, line 1: ModuleNotFoundError"),
        ("x = 1", "needs a function called probe"),
        ("def probe(world): pass", "must take (world, capsule)"),
        (HEAD + "    pass", "returned None, but must return a Ground"),
        (HEAD + "    return ps.Ground('floor', '')", "the state 'floor'"),
        (HEAD + "    return ps.Ground('ground', '', float('nan'))", "nan in its distance"),
        (HEAD + "    return ps.Ground('ground', '', normal=(0, 0))", "no direction"),
        (HEAD + "    return ps.Ground('ground', '', point=3)", "not an (x, y) pair"),
        (HEAD + "    return ps.Ground('ground', '', collider='floor')", "not a hit's collider"),
        (HEAD + "    for _ in range(1001): world.note('a', 'b')", "the limit is 1,000"),
    ],
)
def test_a_mistake_is_told_with_its_place(own, source, message):
    result = run(own, source)
    assert message in result.error
    assert not result.ground.grounded


def test_too_many_steps_fail_only_that_pose(own):
    body = (
        "    for _ in range(int(capsule.position.x)): world.note('a', 'b')\n    return ps.Ground('air', '')"
    )
    assert "the limit is 1,000" in run(own, HEAD + body, at=(1001, 0)).error
    assert not run_probe(own.probe, world_of(FLOOR), Capsule((1000, 0)), {}).error


def test_the_steps_before_an_exception_are_kept(own):
    result = run(own, HEAD + "    world.raycast(capsule.feet, ps.DOWN).oops")
    assert result.casts[0].hits[0].distance == approx(0.75)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("import time; time.sleep(1e6)", "did not return within"),
        ("import os; os._exit(1)", "ended the process"),
    ],
)
def test_a_probe_that_never_returns_is_stopped_and_runs_again_once_mended(own, monkeypatch, body, message):
    with monkeypatch.context() as patched:
        patched.setattr(user_probe, "ANSWER_WITHIN", 0.3 if "sleep" in body else 30)
        assert message in run(own, f"{HEAD}    {body}").error
    assert run(own, template()).ground.distance == approx(0.25)


def test_an_audit_finds_that_a_users_ray_sinks_all_along_a_slope(own):
    body = """    hit = world.raycast(capsule.feet, ps.DOWN)
    return ps.verdicts.on_a_face(world, hit, hit.distance - 0.5, 0.5) if hit else ps.Ground("air", "")"""
    run(own, HEAD + body)
    scene = Scene([slope(30, 2)])
    [sinking] = [each for each in audited(scene, own.probe).findings if each.kind == "sinks"]
    assert sinking.amount == approx(0.5 / math.cos(math.radians(30)) - 0.5)
    assert sinking.end.x - sinking.start.x == approx(4 * math.cos(math.radians(30)), abs=0.02)
    assert "Ground found" in sinking.reason


@pytest.mark.parametrize("mistake", ["1 / 0", "import time; time.sleep(1e6)", "import os; os._exit(1)"])
def test_an_audit_names_the_very_position_at_which_a_probe_fails(own, monkeypatch, mistake):
    at_one_spot = f"    if abs(capsule.position.x - 0.37) < 0.004:\n        {mistake}\n"
    monkeypatch.setattr(user_probe, "ANSWER_WITHIN", 0.5 if "sleep" in mistake else 30)
    run(own, f"{HEAD}{at_one_spot}    return ps.Ground('ground', '')")
    scene = Scene([line("floor", (-1, 0), (1, 0))])
    with pytest.raises(ProbeError) as failure:
        audited(scene, own.probe)
    assert failure.value.at == approx((0.37, 0))


def test_in_an_audit_a_probe_has_its_trace_its_words_and_the_scenes_units(own):
    body = """    hit = world.raycast(capsule.feet, ps.DOWN)
    said = ps.verdicts.on_a_face(world, hit, 0, 1).reason if hit else "floor"
    assert "floor" in said and len(world.steps) == 1 and world.length(1).endswith("px")
    return ps.Ground("air", "")"""
    run(own, HEAD + body)
    scene = Scene([line("floor", (0, 0), (1, 0))], units=Units(16))
    assert [each.kind for each in audited(scene, own.probe, 0.1).findings] == ["false-air"]
    run(own, HEAD + "    world.note('a', 'b', at=3)")
    with pytest.raises(ProbeError, match="TypeError"):
        audited(scene, own.probe, 0.1)


def test_in_an_audit_a_probe_that_reads_its_words_without_naming_them_has_them(own):
    body = """    hit = world.raycast(capsule.feet, ps.DOWN)
    words = ps.verdicts.on_a_face(world, hit, 0, 1)[1] if hit else "floor"
    return ps.Ground("air" if "floor" in words else "ground", "")"""
    run(own, HEAD + body)
    scene = Scene([line("floor", (0, 0), (1, 0))])
    assert [each.kind for each in audited(scene, own.probe, 0.1).findings] == ["false-air"]


@pytest.mark.parametrize(
    ("code", "message"),
    [("[world.note('', '') for _ in range(1001)]", "1,002 steps"), ("assert not world.steps", "Assertion")],
)
def test_in_an_audit_the_steps_count_at_every_pose(own, code, message):
    at_one_spot = f"    world.note('', '')\n    if abs(capsule.position.x - 0.37) < 0.004:\n        {code}\n"
    run(own, f"{HEAD}{at_one_spot}    return ps.Ground('ground', '')")
    with pytest.raises(ProbeError, match=message) as failure:
        audited(Scene([line("floor", (-1, 0), (1, 0))]), own.probe)
    assert failure.value.at == approx((0.37, 0))


def test_the_workers_world_follows_every_sort_of_edit(own):
    assert not run(own, template()).error
    rng, shelves = random.Random(3), []
    for turn in range(60):
        place, height = rng.randint(0, len(shelves)), -rng.randint(1, 10_000) / 100
        added = [line(f"shelf {turn}", (-1, height), (1, height))] * (rng.random() < 0.7)
        shelves[place : place + rng.choice((0, 0, 1, 2))] = added
        ground = run_probe(own.probe, world_of(*shelves), Capsule((0, 0)), {}).ground
        assert ground.collider is max(shelves, key=lambda each: each.points[0, 1], default=None)
        assert ground.distance == (approx(-ground.collider.points[0, 1]) if shelves else None)
