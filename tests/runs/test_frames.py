from pytest import approx

from probe_studio import Ground, Vec2
from probe_studio.controllers.controller import BodyState
from probe_studio.runs.frames import FRAME, blank_frames, write_frame
from probe_studio.scene.player import PLAYER_STATES, Input

FLAGS = ("jump", "grounded", "verdict")


def written(flag):
    """Three frames, of which the middle one is written with only that flag set."""
    frames, on = blank_frames(3), {name: name == flag for name in FLAGS}
    write_frame(
        frames,
        1,
        BodyState(Vec2(3.0, 4.0), Vec2(5.0, 6.0), on["grounded"]),
        Input(-1, on["jump"]),
        Ground("ground" if on["verdict"] else "air", "", normal=Vec2(1.0, 1.0)),
        time=2.0,
        speed=7.0,
        activity="fall",
    )
    return frames


def test_each_number_of_a_played_frame_lands_in_its_own_field():
    frames = written("verdict")
    expected = {"number": 1, "time": 2, "position": [3, 4], "velocity": [5, 6], "speed": 7, "move": -1}
    expected |= {"state": PLAYER_STATES.index("fall"), "verdict": True, "tilt": approx(45)}
    assert {name: frames[name][1].tolist() for name in FRAME.names} == dict.fromkeys(
        FRAME.names, 0
    ) | expected
    assert frames[[0, 2]].tobytes() == blank_frames(2).tobytes()


def test_each_flag_of_a_played_frame_lands_in_its_own_field():
    for flag in FLAGS:
        assert [name for name in FLAGS if written(flag)[name][1]] == [flag]
