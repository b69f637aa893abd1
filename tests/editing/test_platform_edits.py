"""Edits of moving colliders. Each is judged by where the collider is shown, at several times."""

import math
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from probe_studio import Collider, Scene, Vec2
from probe_studio.common.errors import UserError
from probe_studio.editing import stops, structure, transforms
from probe_studio.editing.selection import Selection, of_colliders, of_vertices
from probe_studio.scene.motion import Motion

FIRST, TIMES = of_colliders([0]), (0, 0.4, 1, 2.7)
LIFT = Motion(((0, 0, 0, 0), (2, 0, 4, 0), (3, 0, 4, 0), (5, 0, 0, 0)))
SWING = Motion(((0, 0, 0, 0), (1, 3, 1, 90), (3, 0, 0, 0)))


def platform(motion, points=((0, 0), (4, 0), (4, 1), (1, 2))):
    return Scene([Collider("deck", points, True, motion=motion)])


def shown(scene, time, index=0):
    return scene.colliders[index].points_at(time)


@pytest.mark.parametrize("pivot", [None, (5, 1)])
def test_a_whole_platform_is_moved_turned_and_mirrored_with_its_path_at_every_time(pivot):
    scene = platform(replace(SWING, pivot=pivot))
    xs, ys = shown(scene, 0.4).T
    cos, sin = math.cos(math.radians(30)), math.sin(math.radians(30))
    for edited, expected in (
        (transforms.moved(scene, FIRST, Vec2(0, 0), Vec2(2, -1), 0.4), lambda p: p + (2, -1)),
        (transforms.rotated(scene, FIRST, 30, Vec2(0, 0), 0.4), lambda p: p @ [[cos, sin], [-sin, cos]]),
        (transforms.mirrored(scene, FIRST, 0, 0.4), lambda p: p * (-1, 1) + (xs.min() + xs.max(), 0)),
        (transforms.mirrored(scene, FIRST, 1, 0.4), lambda p: p * (1, -1) + (0, ys.min() + ys.max())),
        (structure.duplicated(scene, FIRST, Vec2(1, 1))[0], lambda p: p + 1),
    ):
        for time in TIMES:
            assert shown(edited, time, -1) == approx(expected(shown(scene, time)))


def test_a_vertex_goes_where_it_is_put_on_a_turned_platform_and_the_others_stay():
    scene = platform(SWING)
    edited = transforms.moved(scene, of_vertices([(0, 1)]), Vec2(0, 0), Vec2(0, 3), 1)
    assert shown(edited, 1) - shown(scene, 1) == approx(np.array([(0, 0), (0, 3), (0, 0), (0, 0)]))
    assert edited.colliders[0].points[1] == approx((7, 0))  # A quarter turn has made its length upright.
    assert shown(transforms.with_vertex(scene, (0, 2), Vec2(9, 9), 1), 1)[2] == approx((9, 9))


def test_the_halves_of_a_split_platform_stay_together_and_join_again():
    scene = platform(SWING)
    halves, both = structure.split(scene, of_vertices([(0, 0), (0, 2)]))
    whole = structure.joined(halves, both, 0.4)[0]
    for time in TIMES:
        assert shown(halves, time) == approx(shown(scene, time)[:3])
        assert shown(halves, time, 1) == approx(shown(scene, time)[[2, 3, 0]])
        assert np.sort(shown(whole, time), axis=0) == approx(np.sort(shown(scene, time), axis=0))


def test_a_still_line_joins_a_platform_where_that_is_shown_but_two_motions_do_not_join():
    rail, deck = Collider("rail", [(3, 4), (2, 4)]), Collider("deck", [(2, 0), (0, 0)], motion=LIFT)
    joined = structure.joined(Scene([rail, deck]), of_colliders([0, 1]), 2)[0]
    assert shown(joined, 0).tolist() == [[3, 0], [2, 0], [0, 0]]
    with pytest.raises(UserError, match="move differently"):
        structure.joined(Scene([replace(rail, motion=SWING), deck]), of_colliders([0, 1]))


def keys(scene):
    return scene.colliders[0].motion.keys


def test_a_pause_is_one_stop_and_a_change_of_timing_shifts_what_follows():
    scene = platform(LIFT)
    assert stops.stops_of(LIFT) == [((0, 0), 0, 0, 0), ((0, 4), 0, 2, 1), ((0, 0), 0, 2, 0)]
    assert [key.seconds for key in keys(stops.with_stop_timed(scene, 0, 1, travel=0.1))] == [0, 0.1, 1.1, 3.1]
    assert [key.seconds for key in keys(stops.with_stop_timed(scene, 0, 1, wait=0))] == [0, 2, 4]
    assert [key.seconds for key in keys(stops.with_stop_timed(scene, 0, 0, wait=1))] == [0, 1, 3, 4, 6]
    with pytest.raises(UserError, match="more than 0"):
        stops.with_stop_timed(scene, 0, 1, travel=0)


def test_the_first_stop_moves_with_the_return_to_it():
    moved = stops.with_stop_placed(platform(LIFT), 0, 0, offset=Vec2(1, 0))
    assert [key.dx for key in keys(moved)] == [1, 0, 0, 1]


def test_a_new_stop_changes_no_pose_and_removing_it_restores_the_keys():
    scene = platform(LIFT)
    more, chosen = stops.with_stop_at(scene, 0, 0.5)
    assert chosen.stop == 1
    assert keys(more)[1] == (0.5, 0, 1, 0)
    assert structure.deleted(more, chosen)[0] == scene
    assert structure.deleted(scene, Selection(frozenset([0]), stop=1))[0] == platform(None)


def test_a_wheel_can_be_typed_although_its_stops_are_alike_on_the_way():
    scene = stops.made_to_move(platform(None), FIRST, Vec2(3, 0))[0]
    scene = stops.with_stop_placed(scene, 0, 1, offset=Vec2(0, 0))
    scene = stops.with_return(stops.with_stop_placed(scene, 0, 1, degrees=360), 0, False)
    assert keys(scene) == ((0, 0, 0, 0), (2, 0, 0, 360))


def test_a_recording_of_straight_legs_simplifies_to_its_corners():
    recorded = Motion(tuple(LIFT.key_at(frame / 60)._replace(seconds=frame / 60) for frame in range(301)))
    collider = platform(recorded).colliders[0]
    assert stops.editable_stops(collider) == []
    assert stops.simplified(collider) == (LIFT.keys, approx(0))
