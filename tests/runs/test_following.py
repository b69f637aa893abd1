"""The frames of the events are those at which Godot 4 itself lost the floor, or was stopped."""

import json

import pytest

from probe_studio.runs.events import incremental
from tests.support.following import append, game_scene, lines_of, opened
from tests.support.playing import setup_of

SAVED, SNAP_5, SNAP_6 = map(lines_of, ("as-saved.csv", "snap-5.csv", "snap-6.csv"))


@pytest.fixture
def setup():
    return setup_of(game_scene())


@pytest.fixture
def path(tmp_path):
    return tmp_path / "ground.log"


def following(path, setup, lines):
    path.write_text("".join(lines))
    return opened(path, setup)


def feed(log, path, setup, lines, at_once=7):
    for first in range(0, len(lines), at_once):
        append(path, lines[first : first + at_once])
        while log.read_on(setup):
            pass


def begun(run, kind):
    return [run.frames["number"][event.first] for event in run.events if event.kind == kind]


def fates(run):
    return [each.fate for each in run.comparison.fates(99) if each.kind in ("lost-ground", "blocked")]


def renumbered(lines):
    return [f"{number},{line.partition(',')[2]}" for number, line in enumerate(lines, 1)]


@pytest.mark.parametrize("at_once", [1, 7, 150])
def test_a_log_that_comes_in_pieces_has_the_events_of_the_whole(path, setup, at_once):
    log = following(path, setup, SAVED[:3])
    feed(log, path, setup, SAVED[3:], at_once)
    assert begun(log.timeline_run, "lost-ground") == [52, 72, 224]
    whole = opened(path, setup).timeline_run
    assert log.timeline_run.events == whole.events
    assert log.timeline_run.frames["speed"].tolist() == whole.frames["speed"].tolist()


def test_a_long_stop_stays_one_event_and_only_a_few_frames_are_looked_at(path, setup, monkeypatch):
    lines = [SAVED[0], *renumbered(SAVED[1:] + SAVED[-1:] * 3000)]
    log, counts, find = following(path, setup, lines[:300]), [], incremental.events_in

    def counting(run):
        counts.append(len(run.frames))
        return find(run)

    monkeypatch.setattr(incremental, "events_in", counting)
    feed(log, path, setup, lines[300:], 50)
    assert [event.last for event in log.timeline_run.events if event.kind == "blocked"] == [len(lines) - 2]
    assert max(counts) < 500


def test_a_half_written_line_waits_even_if_it_was_there_at_the_opening(path, setup):
    log = following(path, setup, ["grounded,x,y\n", "true,10,10\n", "true,11,1"])
    for piece, heights in (
        ("2", [10, 1]),
        ("\r", [10, 12]),
        ("\ntrue,12,1", [10, 12]),
        ("4\n", [10, 12, 14]),
    ):
        feed(log, path, setup, [piece])
        ys = log.timeline_run.frames["position"][:, 1] * setup.scene.units.y_scale
        assert (ys - ys[0] + 10).tolist() == pytest.approx(heights)
    assert (log.timeline_run.frames["number"].tolist(), log.warnings) == ([0, 1, 2], [])


def test_a_bad_line_and_a_file_that_vanishes_lose_nothing(path, setup):
    log = following(path, setup, SAVED[:20])
    feed(log, path, setup, [SAVED[20].replace(",", ",x", 1), "Loading…\n", *SAVED[20:30]])
    path.unlink()
    assert not log.read_on(setup)
    feed(log, path, setup, [*SAVED[:20], SAVED[20].replace(",", ",x", 1), "Loading…\n", *SAVED[20:40]], 99)
    assert (log.timeline_run.frames["number"].tolist(), log.timeline_run.comparison) == (
        list(range(1, 40)),
        None,
    )
    assert "line 21 was skipped" in log.warnings[0]


@pytest.mark.parametrize("how", ["emptied", "replaced", "header", "count"])
def test_when_the_game_starts_again_the_events_are_compared(path, setup, how):
    log = following(path, setup, SAVED)
    if how == "emptied":
        path.write_text("")
        assert not log.read_on(setup)
        assert len(log.timeline_run.frames) == len(SAVED) - 1
    if how == "replaced":
        path.write_text("".join(SNAP_5[:150]))
    feed(log, path, setup, SNAP_5[{"replaced": 150, "count": 1}.get(how, 0) : 200])
    assert (len(log.timeline_run.previous_frames), len(log.timeline_run.frames)) == (len(SAVED) - 1, 199)
    assert fates(log.timeline_run) == ["fixed", "fixed", "not reached", "not reached"]
    feed(log, path, setup, SNAP_5[200:])
    assert fates(log.timeline_run) == ["fixed", "fixed", "remains", "remains"]
    assert (
        log.timeline_run.comparison.is_new("lost-ground", 89),
        log.timeline_run.comparison.counts["new"],
    ) == (True, 1)


def test_nothing_is_fixed_by_standing_short_of_it_or_by_coming_the_other_way(path, setup):
    for lines in (SNAP_6[1:50] + SNAP_6[49:50] * 99, SNAP_6[280:20:-1]):
        log = following(path, setup, SAVED)
        feed(log, path, setup, renumbered(lines))
        assert set(fates(log.timeline_run)) == {"not reached"}


def test_a_game_that_starts_again_with_other_columns_is_still_read(path, setup):
    log = following(path, setup, SAVED[:30])
    cells = [line.split(",") for line in SNAP_6[1:11]]
    records = [{"pos": [float(row[1]), float(row[2])], "grounded": row[5] == "true"} for row in cells]
    path.write_text("")
    feed(log, path, setup, [json.dumps(each) + "\n" for each in records], 1)
    assert (
        log.timeline_run.frames["position"].tolist()
        == log.timeline_run.previous_frames["position"][:10].tolist()
    )


def test_utf_16_may_be_cut_between_the_bytes_of_a_character(path, setup):
    data = "".join(SAVED[:12]).encode("utf-16")
    start = len("".join(SAVED[:3]).encode("utf-16"))
    path.write_bytes(data[:start])
    log = opened(path, setup)
    for end in [*range(start, len(data), 33), len(data)]:
        path.write_bytes(data[:end])
        log.read_on(setup)
    assert log.timeline_run.frames["number"].tolist() == list(range(1, 12))
