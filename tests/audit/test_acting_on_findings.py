"""Strict ledges, findings out of reach, groups and accepted findings."""

import csv
import json
import math
import random
from dataclasses import replace

import pytest

from probe_studio import Capsule, Scene, SceneError, World, load_scene, save_scene
from probe_studio.audit.accepting import accept, unaccept, with_accepted_marked
from probe_studio.audit.findings import diff_findings, worst_first
from probe_studio.audit.grouping import grouped
from probe_studio.audit.standing import audit
from probe_studio.cli.main import main
from probe_studio.importers.importing import import_level
from probe_studio.importers.level import Options
from probe_studio.probes.catalogue import PROBES
from probe_studio.scene.motion import MovableBody
from probe_studio.scene.units import Units
from tests.support.building import line, slope, solid
from tests.support.terrain import random_terrain

BOX, PILL = Capsule(shape="box", size=(0.8, 1.2)), Capsule(shape="capsule", size=(0.8, 1.2))


def audited(colliders, probe="ray", step=0.02, **fields):
    scene = Scene(colliders, **fields)
    return audit(scene, World(scene), PROBES[probe], step)


def block(left, bottom, right, top):
    return solid("block", (left, bottom), (right, bottom), (right, top), (left, top))


def ramp(x, rise=1, **settings):
    return line("ramp", (x, 0), (x + 2, rise), **settings)


def in_reach(colliders, body=BOX, start=(0, 0)):
    """For the findings on the ramp, whether they are in reach."""
    findings = audited(colliders, capsule=body.at(start), step=0.1).findings
    return {not each.unreachable for each in findings if each.collider == "ramp"}


@pytest.mark.parametrize("probe", ["foot-circle", "ray", "scc"])
def test_strict_ledges_fault_a_probe_that_says_air_on_one(probe):
    def on_the_ledge(strict):
        findings = audited([block(-3, -3, 0, 0)], probe, strict_ledges=strict).findings
        return [each for each in findings if each.kind == "false-air" and each.worst.x > 0]

    [ledge] = on_the_ledge(True)
    assert (ledge.place, on_the_ledge(False)) == ("ledge", [])
    # The feet are held up until the contact leans by the stand angle.
    assert ledge.end.x == pytest.approx(0.5 * math.sin(math.radians(80)), abs=0.01)


@pytest.mark.parametrize("probe", ["near-far", "exact"])
@pytest.mark.parametrize("body", [Capsule(), PILL])
def test_the_sound_probes_pass_strict_ledges(probe, body):
    rng = random.Random(3)
    for colliders in ([block(-3, -3, 0, 0)], *(random_terrain(rng, body.radius) for _ in range(8))):
        assert audited(colliders, probe, 0.05, capsule=body, strict_ledges=True).findings == []


@pytest.mark.parametrize("body", [BOX, PILL, Capsule(), Capsule(spheres=(0.5,))])
@pytest.mark.parametrize("share", [0.9, 1, 1.1])
def test_a_room_is_in_reach_through_a_door_or_a_hatch_of_the_bodys_size(body, share):
    door = line("room", (2, body.height * share), (2, 5), (9, 5), (9, 0), (-2, 0))
    hatch = line("room", (5, 5), (2, 5), (2, 0), (9, 0), (9, 5), (5 + body.width * share, 5))
    assert in_reach([door, ramp(4)], body) == in_reach([hatch, ramp(4)], body) == {share >= 1}


def test_a_room_of_tiles_is_sealed_unless_one_is_one_way():
    cells = [(x, y) for x in range(2, 10) for y in range(-1, 6) if x in (2, 9) or y in (-1, 5)]
    tiles = [block(x, y, x + 1, y + 1) for x, y in cells]
    assert in_reach([*tiles, ramp(4)]) == {False}
    assert in_reach([*tiles, *tiles, ramp(4)]) == {False}
    assert in_reach([*tiles, ramp(4)], start=(7.5, 0)) == {True}
    assert in_reach([*tiles, ramp(14)], start=(7.5, 0)) == {False}
    tiles[cells.index((5, 5))] = replace(tiles[cells.index((5, 5))], one_way=True)
    assert in_reach([*tiles, ramp(4)]) == {True}


def test_a_body_that_the_game_may_move_seals_nothing_off():
    room, block_in_doorway = line("room", (2, 3), (2, 5), (9, 5), (9, 0), (-2, 0)), block(1, 0, 2, 3)
    assert in_reach([room, block_in_doorway, ramp(4)]) == {False}
    movable = replace(block_in_doorway, may_move=MovableBody("Crusher", (1, 0)))
    assert in_reach([room, movable, ramp(4)]) == {True}


def test_a_room_within_a_room_is_cut_off_both_ways():
    rooms = [line("room", (-x, -x), (-x, x), (x, x), (x, -x), (-x, -x)) for x in (9, 20)]
    for start, reached in (((0, 0), 4), ((-15, 0), 12), ((-30, 0), 25)):
        for x in (4, 12, 25):
            assert in_reach([*rooms, ramp(x)], start=start) == {x == reached}


def test_under_an_open_line_is_in_reach_unless_walls_close_it_off():
    terrain = line("terrain", (-2, 4), (9, 4))
    assert in_reach([terrain, ramp(4)], start=(0, 4)) == {True}
    walls = line("walls", (-2, 4), (-2, 9), (9, 9), (9, 4))
    assert in_reach([terrain, walls, ramp(4)], start=(0, 4)) == {False}


@pytest.mark.parametrize("start", [(2, 1), (-15, 0)], ids=["across a line", "deep in a solid"])
def test_nothing_is_marked_if_the_body_does_not_fit_at_the_start(start):
    room = line("room", (2, 0), (2, 5), (9, 5), (9, 0), (2, 0))
    assert in_reach([room, block(-20, -5, -10, 5), ramp(4)], start=start) == {True}


def test_like_findings_are_grouped_and_a_much_smaller_one_is_not():
    findings = audited([ramp(0, 2), ramp(5, 2), ramp(10, 1.9), ramp(15, 0.5)]).findings
    groups = grouped([("", each) for each in findings if each.kind == "sinks"])
    assert ([len(each.members) for each in groups], groups[0].title) == ([3, 1], "3 slopes, the same fault")
    other = findings[0]._replace(kind="blocked")
    assert worst_first([other, *findings])[-1] is other


def test_an_accepted_finding_outlasts_small_changes_but_hides_nothing_else():
    first = audited([slope(30, 2)], step=0.05)
    accepted = accept((), first, [each for each in first.findings if each.kind == "sinks"])

    def still(collider, kind="sinks", **options):
        findings = with_accepted_marked(audited([collider], **options), accepted).findings
        return {each.accepted for each in findings if each.kind == kind}

    assert still(slope(30, 2), step=0.003) == still(slope(30, 2), step=0.7) == {True}
    assert still(line("renamed", *(slope(30, 2).points + 0.04))) == still(slope(30.5, 2.03)) == {True}
    assert still(slope(30, 3)) == still(line("below", *(slope(30, 1).points - (0, 0.5)))) == {False}
    [sinks] = [each for each in first.findings if each.kind == "sinks"]
    for other in (sinks._replace(amount=sinks.amount * 1.5), sinks._replace(kind="hovers")):
        assert not with_accepted_marked(first._replace(findings=[other]), accepted).findings[0].accepted
    another_probe = with_accepted_marked(first._replace(probe=PROBES["scc"]), accepted)
    assert not any(each.accepted for each in another_probe.findings)


def test_an_accepted_crack_comes_back_when_it_widens():
    def crack(width):
        return audited(
            [line("a", (-2, 0), (0, 0)), line("b", (width, 0), (2, 0))], step=0.01, strict_ledges=True
        )

    accepted = accept((), crack(0.003), crack(0.003).findings)
    for width, stays in ((0.004, True), (0.08, False)):
        findings = with_accepted_marked(crack(width), accepted).findings
        assert [each.accepted for each in findings if abs(each.worst.x) < 1] == [stays]


def test_one_of_a_group_can_be_unaccepted():
    found = audited([ramp(0), ramp(5)])
    accepted = accept((), found, found.findings)
    assert accept(accepted, found, found.findings) == accepted
    left = with_accepted_marked(found, unaccept(accepted, found, found.findings[:1])).findings
    assert [each.accepted for each in left] == [False] + [True] * (len(left) - 1)


def test_importing_again_keeps_what_was_accepted_and_the_common_angles(tmp_path):
    def draw(*shapes):
        (tmp_path / "a.svg").write_text(f'<svg xmlns="http://www.w3.org/2000/svg">{"".join(shapes)}</svg>')
        return tmp_path / "a.svg"

    hill, box = (
        '<polygon id="hill" points="0,0 400,0 400,-200"/>',
        '<rect id="new" x="900" width="99" height="9"/>',
    )
    scene = import_level(draw(hill), Options(pixels_per_metre=100)).scene
    scene = replace(scene, colliders=[replace(each, stand_angle=50) for each in scene.colliders])
    found = audit(scene, World(scene), PROBES["ray"])
    scene = replace(scene, accepted=accept((), found, found.findings))
    for scale in (100, 50):
        again = import_level(draw(hill, box), Options(pixels_per_metre=scale), scene).scene
        marked = with_accepted_marked(audit(again, World(again), PROBES["ray"]), again.accepted)
        assert {each.accepted for each in marked.findings if each.kind == "sinks"} == {True}
        assert [(each.stand_angle, each.slope_limit) for each in again.colliders] == [(50, 80)] * 2


def test_the_command_line_groups_marks_and_accepts(tmp_path, capsys):
    room = line("room", (-2, -3), (-2, 7), (8, 7), (8, -3), (-2, -3))
    # Each ramp begins at a tall wall, so that the ray's only fault is to sink.
    ramps = [line("ramp", (x, 3), (x, 0), (x + 2, 1)) for x in (0, 4, 12)]
    path, table, page = tmp_path / "a.json", tmp_path / "a.csv", tmp_path / "a.html"
    save_scene(Scene([room, *ramps], Capsule((0, -3)), units=Units(100)), path)
    command = ["audit", str(path), "--probe", "ray"]

    def said(*more):
        return main([*command, *more]), capsys.readouterr().out

    code, text = said()
    assert (code, text.count("sinks 5.9 px")) == (1, 2)  # r (1 / cos θ − 1), where tan θ is a half.
    assert "1. 2 slopes, the same fault" in text
    assert "2. [out of reach] sinks" in text
    assert said("--expand")[1].count("sinks 5.9 px") == 3
    assert said("--accept", "1")[0] == 0  # What is left is out of reach.
    assert said("--accept", "9")[0] == 2
    assert said("--accept", "1", "--csv", str(table), "--html", str(page))[0] == 0
    code, text = said("--json", "--step", "0.03")
    marks = [(each["accepted"], each["unreachable"]) for each in json.loads(text)["findings"]]
    assert (code, sorted(marks)) == (0, [(True, False), (True, False), (True, True)])
    rows = csv.DictReader(table.read_text("utf-8-sig").splitlines())
    assert sorted((row["group"], row["accepted"]) for row in rows) == [("1", "true")] * 2 + [("2", "true")]
    assert "(accepted, out of reach)" in page.read_text("utf-8")
    assert said("--strict-ledges")[0] == 1
    assert said("--unaccept", "1", "--unaccept", "2")[0] == 1
    assert load_scene(path).accepted == ()


@pytest.mark.parametrize(("fields", "cause"), [({"along": []}, "along"), ({"amount": -1}, "amount is -1")])
def test_a_bad_acceptance_is_refused_by_name(tmp_path, fields, cause):
    accepted = [{"kind": "sinks", "along": [[0, 0]]} | fields]
    (tmp_path / "a.json").write_text(json.dumps({"colliders": [], "accepted": accepted}))
    with pytest.raises(SceneError, match=cause):
        load_scene(tmp_path / "a.json")


def test_accepting_and_comparing_tell_each_of_very_many_findings_from_its_neighbours():
    ramps = [ramp(5 * place) for place in range(520)]
    found, halved = audited(ramps, step=0.5), audited(ramps[::2], step=0.5)
    on_odd_ramps = [each for each in found.findings if (each.worst.x + 1) // 5 % 2]
    assert 2 * len(on_odd_ramps) == len(found.findings) >= 520
    marked = with_accepted_marked(found, accept((), found, on_odd_ramps)).findings
    fixed, broke = diff_findings(found.findings, halved.findings, 0.5)
    assert [each.worst for each in marked if each.accepted] == [each.worst for each in on_odd_ramps]
    assert ([each.worst for each in fixed], broke) == ([each.worst for each in on_odd_ramps], [])
