"""Logs as games write them. Each path is worked out here, from a speed, a take-off and gravity."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from probe_studio import Capsule, Scene, World, save_scene
from probe_studio.cli.main import main
from probe_studio.controllers.step import Setup
from probe_studio.physics.clearance import measure_clearance
from probe_studio.probes.catalogue import PROBES
from probe_studio.runs.frames import Channel, blank_frames, has
from probe_studio.runs.logs.columns import guess_columns
from probe_studio.runs.logs.reading import frames_in, log_format, logged_frames
from probe_studio.runs.logs.table import table_of
from probe_studio.scene.units import METRES, Units
from tests.support.building import line, solid
from tests.support.playing import measured_run, setup_of

FLAT = Scene([solid("floor", (-50, -3), (50, -3), (50, 0), (-50, 0))])
RAMP = Scene([solid("ramp", (-10, -9), (50, -9), (50, 25), (-10, -5))], Capsule(shape="box", size=(1, 1)))
TIMES = [frame / 60 for frame in range(120)]


def jump(time):
    """It runs at 4 m/s, and leaves the floor at 0.5 s at 8 m/s."""
    height = max(8 * (time - 0.5) - 12.5 * (time - 0.5) ** 2, 0)
    return 4 * time, height, height < 1e-9


def csv(header, rows):
    return "".join(f"{','.join(map(str, row))}\n" for row in [[header], *rows])


def timed(times=TIMES, clock=lambda time: time):
    return csv("time,x,y,grounded", [(clock(time), *jump(time)) for time in times])


@pytest.fixture
def log(tmp_path, capsys):
    def log(text, *flags, scene=FLAT):
        save_scene(scene, tmp_path / "scene.json")
        (tmp_path / "run.txt").write_text(text, "utf-8")
        code = main(["log", str(tmp_path / "scene.json"), str(tmp_path / "run.txt"), "--json", *flags])
        out, err = capsys.readouterr()
        return None if code == 2 else [event["kind"] for event in json.loads(out)["events"]], err

    return log


def frames_of(text, scene=FLAT, units=METRES):
    table = table_of(Path("run.txt"), text, [])
    return logged_frames(table, log_format(table, guess_columns(table), units), scene, [])


CLOCKS = {
    "ms": lambda time: round(time * 1000),
    "us": lambda time: round(time * 1e6),
    ".NET": lambda time: 638_000_000_000_000_000 + round(time * 1e7),
    "epoch": lambda time: 1.7e9 + time,
    "epoch ms": lambda time: round(1.7e12 + time * 1000),
    "frames": lambda time: round(time * 60),
    "whole seconds": int,
    "hundredths": lambda time: f"{time:.2f}",
    "time of day": lambda time: f"12:30:{time:06.3f}",
    "date": lambda time: f"2025-03-01T12:30:{time:06.3f}Z",
}


@pytest.mark.parametrize("clock", CLOCKS)
def test_any_clock_gives_seconds(log, clock):
    text = timed(clock=CLOCKS[clock])
    times = measured_run(setup_of(FLAT), frames_of(text)).frames["time"]
    assert (times - times[0], log(text)[0]) == (approx(TIMES, abs=1e-3), [])


def uneven(seed):
    generator = random.Random(seed)
    return np.cumsum([generator.choice([1, 1, 1, 2, 5]) / 60 for _ in range(70)]).tolist()


def oversampled(rate, header="time,x,y,grounded"):
    rows = [(row / rate, *jump(row * 50 // rate / 50)) for row in range(2 * rate)]
    return csv(header, rows)


PAUSED = TIMES[:40] + [TIMES[39]] * 60 + TIMES[40:]
HEALTHY = {
    **{f"uneven {seed}": timed(uneven(seed)) for seed in range(4)},
    "uneven, with no clock": csv("x,y,grounded", map(jump, uneven(0))),
    "10 Hz": timed(TIMES[::6]),
    **{f"{rate} Hz": oversampled(rate) for rate in (30, 60, 144, 240)},
    "144 Hz, with frame numbers": csv(
        "frame,x,y,grounded", [(n, *jump(n * 50 // 144 / 50)) for n in range(288)]
    ),
    "pause": timed(PAUSED),
    "pause, as the clock runs": csv(
        "frame,x,y,grounded", [(n, *jump(time)) for n, time in enumerate(PAUSED)]
    ),
    "pause with no rows": timed(clock=lambda time: time + 9 * (time > 0.51)),
    "restart": timed(TIMES[:45]) + timed(),
    "respawn": csv("x,y,grounded", map(jump, TIMES[:50] + TIMES)),
    **{
        f"{places} decimals": csv(
            "time,at,grounded",
            [
                (n / 60, f"({x:.{places}f}, {y:.{places}f})", on)
                for n, (x, y, on) in enumerate(map(jump, TIMES))
            ],
        ).replace("at,", "position,")
        for places in (1, 2)
    },
}


@pytest.mark.parametrize("name", HEALTHY)
def test_a_healthy_jump_has_no_event_however_it_is_logged(log, name):
    assert log(HEALTHY[name])[0] == []


@pytest.mark.parametrize("repeats", [1, 3])
def test_faults_are_still_found_among_repeated_rows(log, repeats):
    def kinds(rows):
        return log(csv("x,y,grounded", [row for row in rows for _ in range(repeats)]), "--anchor", "soles")[0]

    assert kinds([jump(time) for time in TIMES[:40] + [TIMES[39]] * 60]) == ["stuck"]
    assert kinds([(n / 16, -0.25 * (n > 20), True) for n in range(40)]) == ["snap", "overlap"]
    assert kinds([(n / 16, 0, not 20 < n < 26) for n in range(40)]) == ["lost-ground", "false-air"]


@pytest.mark.parametrize(
    "text",
    [
        timed().replace(",", ";").replace(".", ",").replace("True", "VRAI").replace("False", "FAUX"),
        timed().replace("True", "ИСТИНА").replace("False", "ЛОЖЬ"),
        timed().replace("\n0.5,", "\nPlayer jumped\n0.5,jump,8\n0.5,"),
        csv("floor,x,y,is_grounded", [(n // 60, *jump(time)) for n, time in enumerate(TIMES)]),
        csv("ground,x,y,floor", [("grass", *jump(time)) for time in TIMES]),
        csv("pos,grounded", [(f"({x:f}, {y:f}, 0.00)", on) for x, y, on in map(jump, TIMES)]),
        csv("x,y,grounded", [(f"({x:f}, {y:f})", on) for x, y, on in map(jump, TIMES)]),
        "".join(
            f'{{"event": "step", "pos": [9, 9]}}\nA message\n{{"pos": [{x}, {y}], '
            f'"state": {{"grounded": {json.dumps(on)}}}}}\n'
            for x, y, on in map(jump, TIMES)
        ),
    ],
    ids=range(8),
)
def test_other_ways_of_writing_give_the_same_frames(text):
    frames = frames_of(text)
    assert np.column_stack([frames["position"], frames["grounded"]]) == approx(
        np.array([jump(time) for time in TIMES]), abs=1e-6
    )


@pytest.mark.parametrize("column", ["name", "hp"])
def test_one_of_several_characters_must_be_chosen(log, column):
    rows = [row for time in TIMES for row in ((7, *jump(time)), (30, 25, 2, True))]
    text = csv(f"{column},x,y,grounded", rows)
    kinds, err = log(text)
    assert (kinds, '"7", "30"' in err, "--character" in err) == (None, True, True)
    assert (log(text, "--character", "7")[0], log(text, "--character", "30")[0]) == ([], ["false-ground"])
    assert 'no frames of "8"' in log(text, "--character", "8")[1]
    assert "several characters" in log(csv("x,y,grounded", [row[1:] for row in rows]))[1]


def test_rounding_neither_sinks_nor_lifts_a_body(log):
    rows = [(f"{n / 17:.2f}", f"{(n / 17 + 0.5) / 2:.2f}", True) for n in range(99)]
    assert log(csv("x,y,grounded", rows), scene=RAMP)[0] == []
    platform = Scene([line("platform", (-5, 1.003), (9, 1.003), one_way=True)])
    assert log(csv("x,y,grounded", [(x, "1.00", True) for x, *_ in rows]), scene=platform)[0] == []


@pytest.mark.parametrize(("flag", "kinds"), [(False, []), (True, ["false-ground"])])
def test_a_wall_is_no_ground_whatever_the_probe(log, flag, kinds):
    wall = Scene([line("level", (-8, 0), (2, 0), (2 + 4 / 3**0.5, 4), stand_angle=45)])
    text = csv("x,y,grounded", [(1.88453, 0.3001, flag)] * 5)
    assert [log(text, "--probe", probe, scene=wall)[0] for probe in PROBES] == [kinds] * len(PROBES)


def test_a_flag_that_pulses_in_mid_air_is_not_blamed_on_the_units(log):
    kinds, err = log(csv("x,y,grounded", [(0, f"{4 - n / 50:.2f}", n % 10 == 5) for n in range(30)]))
    assert (set(kinds), "units" in err) == ({"false-ground", "flicker"}, False)


def test_a_check_that_reaches_far_is_no_fault_but_hovering_is(log):
    assert log(csv("x,y,grounded", [(x, y, y < 0.4) for x, y, _ in map(jump, TIMES)]))[0] == []
    assert log(csv("x,y,grounded", [(n / 16, 0.25, True) for n in range(40)]))[0] == ["false-ground"]


def on_the_ramp(offset, scale=1, down=False):
    places = [(n / 7 + offset[0], (n / 7 + 0.5) / 2 + offset[1]) for n in range(99)]
    return csv("x,y,grounded", [(x * scale, y * scale * (-1 if down else 1), True) for x, y in places])


def test_the_axis_and_the_anchor_are_guessed_and_said_and_flags_win(log):
    text = on_the_ramp((0, 0.5), down=True)
    kinds, err = log(text, scene=RAMP)
    assert (kinds, "y points down and the position is the centre" in err) == ([], True)
    assert log(text, "--y-down", "--anchor", "soles", scene=RAMP)[0] == ["false-ground"]
    assert "overlap" in log(text, "--y-up", scene=RAMP)[0]
    assert "fits at 32 pixels per metre" in log(on_the_ramp((0, 0), 32), scene=RAMP)[1]


def test_an_imported_characters_origin_is_an_anchor(log):
    scene = Scene(RAMP.colliders, RAMP.capsule, source={"character": {"origin": [-0.5, 1.0]}})
    kinds, err = log(on_the_ramp((-0.5, 1.0)), scene=scene)
    assert (kinds, "origin" in err) == ([], True)
    assert log(on_the_ramp((0, 0)), scene=scene)[0] == []
    assert "needs an imported character" in log(timed(), "--anchor", "origin")[1]


def test_two_anchors_that_both_fit_are_named(log):
    floors = Scene([line(f"at {y}", (-9, y), (9, y), one_way=True) for y in (2, 3)])
    err = log(csv("x,y,grounded", [(n / 16, 3, True) for n in range(30)]), scene=floors)[1]
    assert "just as well if y points up and the position is the centre" in err


def test_velocities_and_inputs_are_kept_and_marked_as_logged():
    text = "x,y,vx,vy,input_x,jump,grounded\n0,0,64,-32,-0.7,1,true\n1,0,,,0,0,true\n"
    first, second = frames_of(text, units=Units(32, y_down=True))
    assert (first["velocity"].tolist(), first["move"], first["jump"]) == ([2, 1], -1, True)
    assert (has(first, Channel.MOVE | Channel.JUMP), second["move"]) == (True, 0)
    frames = frames_of(text + "2,0,0,0,0,0,true\n" * 20)
    assert has(frames, Channel.VELOCITY)[:3].tolist() == [True, False, True]
    assert frames_of(timed())["channels"][0] == Channel.CLOCK


def test_later_lines_are_read_alone_and_a_bad_one_far_down_is_named(log):
    table = table_of(Path("run.txt"), timed(), [])
    reading = log_format(table, guess_columns(table), METRES)
    batch = frames_in(table.header, "2.5,10,0,True\n2.6,oops,0,True\n", 122, reading, FLAT, 120)
    assert (batch.frames["number"].tolist(), batch.frames["time"].tolist(), [*batch.problems]) == (
        [120],
        [2.5],
        [123],
    )
    assert "line 40002: y" in log("x,y,grounded\n" + "1.0000,0,1\n" * 40_000 + "1,?,1\n1,0,1\n")[1]


@pytest.mark.parametrize("body", [Capsule(), Capsule(shape="box", size=(0.8, 1.2))])
def test_measuring_in_batches_agrees_with_measuring_each_frame(body):
    hills = solid("hills", (-6, -2), (6, -2), (6, 1), (3, 1), (2.9, 0), (0, 0), (-3, 1.5), (-6, 0))
    scene, frames = Scene([hills], body), blank_frames(500)
    frames["position"] = np.random.default_rng(1).uniform((-7, -0.5), (7, 2), (500, 2))
    setup = Setup(scene, World(scene), PROBES["near-far"])
    each = [measure_clearance(setup.world.geometry, body.at(at))[:2] for at in frames["position"].tolist()]
    frames, (gaps, depths) = measured_run(setup, frames).frames, np.transpose(each)
    assert frames["depth"] == approx(depths, abs=0.015)
    sure = (depths == 0) | (depths > 0.015)  # Between these, a log is taken to be touching.
    assert frames["gap"][sure] == approx(gaps[sure], abs=1e-5, nan_ok=True)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("5,0,0,maybe", 'grounded: expected true or false, found "maybe"'),
        ("5.5,0,0,True", "frame: 5.5 is not a whole number of frames"),
        ("5,2e7,0,True", "x: the position 2e+07 is beyond the limit"),
        ("frame,y,x,grounded", "this header has other columns than the first"),
    ],
)
def test_a_bad_row_is_refused_with_its_line_and_its_cause(log, row, cause):
    rows = [[row] if frame == 5 else (frame, *jump(time)) for frame, time in enumerate(TIMES)]
    events, error = log(csv("frame,x,y,grounded", rows))
    assert events is None
    assert f"line 7: {cause}" in error


def test_frames_may_be_one_json_list():
    text = json.dumps(
        [dict(zip(("x", "y", "grounded"), jump(time), strict=True)) for time in TIMES], indent=1
    )
    assert frames_of(text)["position"] == approx(np.array([jump(time)[:2] for time in TIMES]))


def test_a_character_is_found_by_its_name_although_the_rows_do_not_take_turns(log):
    rows = [("hero", *jump(time)) for time in TIMES] + [("ghost", 4 * time, 3, True) for time in TIMES]
    text = csv("label,x,y,grounded", rows)
    assert log(text, "--character", "hero")[0] == []
    assert log(text, "--character", "ghost", "--y-up", "--anchor", "soles")[0] == ["false-ground"]
    assert 'no column has the character "elf"' in log(text, "--character", "elf")[1]
