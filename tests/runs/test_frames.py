from pytest import approx

from probe_studio import Capsule, Ground, Vec2
from probe_studio.controllers.controller import BodyState
from probe_studio.probes.catalogue import PROBES
from probe_studio.probes.probe import ProbeRun
from probe_studio.runs.frames import FRAME, Channel, blank_frames, has, write_frame
from probe_studio.scene.player import PLAYER_STATES, Input

FLAGS = ("jump", "grounded", "verdict", "flag_is_swept")


def written(flag, *, probed=True):
    """Three frames, of which the middle one is written with only that flag set."""
    frames, on = blank_frames(3), {name: name == flag for name in FLAGS}
    ground = Ground("ground" if on["verdict"] else "air", "", normal=Vec2(1.0, 1.0))
    probe = PROBES["godot4" if on["flag_is_swept"] else "ray"]
    run = ProbeRun(probe, Capsule((7, 8)), {"reach": 9.0, "skin": 10.0}, ground, (), {})
    body = BodyState(Vec2(3.0, 4.0), Vec2(5.0, 6.0), on["grounded"])
    write_frame(frames, 1, 2.0, 3.0, body, Input(-1, on["jump"]), "fall", run if probed else None)
    return frames


def test_each_number_of_a_played_frame_lands_in_its_own_field():
    frames = written("verdict")
    expected = {"number": 1, "time": 2, "level_time": 3, "position": [3, 4], "velocity": [5, 6], "move": -1}
    expected |= {"state": PLAYER_STATES.index("fall"), "verdict": True, "tilt": approx(45)}
    expected |= {
        "probe_position": [7, 8],
        "reach": 9,
        "skin": 10,
        "carry": [0, 0],
        "floor_pose": [0, 0, 0],
        "channels": sum(~(Channel.WALL | Channel.CARRY)),
    }
    assert {name: frames[name][1].tolist() for name in FRAME.names} == dict.fromkeys(
        FRAME.names, 0
    ) | expected
    assert frames[[0, 2]].tobytes() == blank_frames(2).tobytes()


def test_each_flag_of_a_played_frame_lands_in_its_own_field():
    for flag in FLAGS:
        assert [name for name in FLAGS if written(flag)[name][1]] == [flag]


def test_a_frame_that_ran_no_probe_and_no_move_and_slide_lacks_only_those_channels():
    frame = written("grounded", probed=False)[1]
    assert [each for each in Channel if not has(frame, each)] == [Channel.PROBE, Channel.WALL, Channel.CARRY]
