import math
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import shapely
from pytest import approx

from probe_studio import Collider, Scene, Vec2, World
from probe_studio.physics.godot import engine, loader
from probe_studio.physics.godot.cutting import chain_links, convex_pieces, upright_strips
from tests.support.godot_runs import RUNS, replay, scene_of
from tests.support.installed import needs_godot
from tests.support.random_levels import played_in_godot, random_run, single_frames, whole_runs


def agrees(state, row):
    return state.grounded == row[6] and math.dist(state.memory.centre, row[2:4]) <= 0.1


@pytest.mark.parametrize("scale", [1, 16, 32, 100])
def test_played_freely_it_follows_the_engine(scale):
    frames = [(state, row) for run in RUNS.values() for _, state, row in replay(run, scale)]
    assert np.mean([agrees(*each) for each in frames]) >= 0.999
    assert all(state.memory[:3] == tuple(row[6:9]) for state, row in frames)


@needs_godot
def test_it_follows_the_installed_engine_on_random_levels(tmp_path):
    runs = played_in_godot([random_run(seed) for seed in range(40)], tmp_path)
    on_floor, on_wall = np.mean([row[6:8] for run in runs for row in run["frames"]], axis=0)
    assert (0.3 < on_floor < 0.8, on_wall > 0.05) == (True, True)  # The runs meet the ground in all ways.
    whole, single = whole_runs(runs), single_frames(runs)
    assert whole.position >= 0.98
    assert min(whole.flags, *single) >= 0.995


@pytest.mark.parametrize("name", ["fault-downhill", "flat-chain", "one-way-slope", "ledge-segment-tip"])
@pytest.mark.parametrize("plain", [False, True])
def test_where_the_order_of_shapes_does_not_matter_it_is_exact_compiled_or_not(name, plain, monkeypatch):
    if plain:
        monkeypatch.setattr(engine, "load_move_and_slide", loader.interpreted)
    for _, state, row in replay(RUNS[name] | {"frames": RUNS[name]["frames"][:62]}, 100):
        assert state.memory.centre == tuple(np.float32(row[2:4]).tolist())
        assert state.memory[:3] == tuple(row[6:9])


@pytest.mark.parametrize("name", ["fault-downhill", "slope-10-rectangle", "fault-crest", "pit-55-rectangle"])
@pytest.mark.parametrize("extra_points", [0, 300])
def test_ground_that_is_one_concave_solid_plays_as_its_pieces_did(name, extra_points):
    scene = scene_of(RUNS[name])
    solid = shapely.union_all([shapely.Polygon(each.points) for each in scene.colliders]).simplify(0)
    left, bottom, right, _ = solid.bounds
    teeth = [(x, bottom - 1 - n % 2) for n, x in enumerate(np.linspace(left, right, extra_points))]
    solid = (
        solid.union(shapely.Polygon([(left, bottom + 0.01), *teeth, (right, bottom + 0.01)]))
        if teeth
        else solid
    )
    scene = replace(scene, colliders=[Collider("hill", solid.exterior.coords[:-1], True)])
    assert np.mean([agrees(state, row) for _, state, row in replay(RUNS[name], scene=scene)]) >= 0.99


def test_a_long_chain_plays_as_a_short_one_did():
    run = RUNS["slope-40-rectangle"]
    [chain] = (scene := scene_of(run)).colliders
    far = chain.points[-1] + np.arange(1, 500)[:, None] * (100.0, 0.0)
    scene = replace(scene, colliders=[chain.with_points(np.vstack([chain.points, far]))])
    assert all(agrees(state, row) for _, state, row in replay(run, scene=scene))


@pytest.mark.parametrize("seed", range(20))
def test_both_cuts_fill_a_solid_with_convex_pieces(seed):
    random = np.random.default_rng(seed)
    angles = np.linspace(0, 2 * np.pi, 5 + seed, endpoint=False)[:: (-1) ** seed]
    points = np.column_stack([np.cos(angles), np.sin(angles)]) * random.uniform(1, 5, (len(angles), 1))
    faces = World(Scene([Collider("star", points, True)])).geometry.faces
    solid, window = shapely.Polygon(points), shapely.box(-2, -9, 1, 9)
    strips = upright_strips(faces, Vec2(-2, -9), Vec2(1, 9))
    for whole, cut in ((solid, convex_pieces(points)), (solid & window, strips)):
        pieces = [shapely.MultiPoint(each).convex_hull for each in cut]
        assert sum(each.area for each in pieces) == approx(whole.area)
        assert shapely.union_all(pieces, grid_size=1e-9).symmetric_difference(whole).area < 1e-6


def test_a_convex_outline_stays_whole_and_an_upright_chain_runs_from_the_top():
    assert len(convex_pieces(np.array([(0.0, 0), (2, 0), (2, 0), (3, 1), (2, 2), (0, 2)]))) == 1
    assert [link[0, 1] for link in chain_links(np.array([(0.0, 0), (0, 1), (0, 2), (0, 3)]))] == [2, 1, 0]


@pytest.mark.parametrize("name", ["wall-of-tiles", "spawn-deep-in-tiles", "stairs-down-circle"])
def test_a_frame_that_strays_past_what_was_prepared_is_run_again(name, monkeypatch):
    monkeypatch.setattr(engine, "_USUAL_MOTIONS", 0)
    assert all(agrees(state, row) for _, state, row in replay(RUNS[name]))


def test_nothing_of_the_engine_is_loaded_until_it_is_used():
    code = (
        "import sys, probe_studio.controllers.step; sys.exit(any('physics.godot' in n for n in sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
