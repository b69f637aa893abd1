"""Gaps of the body's own width, and whole levels of tiles that are as wide as it is."""

import random

import numpy as np
import pytest
import shapely
from pytest import approx

from probe_studio import Capsule, Scene, Vec2, World
from probe_studio.controllers.step import Setup
from probe_studio.probes.catalogue import PROBES
from probe_studio.runs.events import events_in
from probe_studio.scene.player import Player
from tests.support.building import solid
from tests.support.playing import hold, recorded

SHAPES = ("spheres", "capsule", "box")


def block(left, bottom, right, top, **settings):
    return solid("block", (left, bottom), (right, bottom), (right, top), (left, top), **settings)


def played(shape, width, casts, colliders, start, inputs, **player):
    """The frames, and the kinds of event."""
    body = Capsule(start).reshaped(shape, width, 2 * width)
    scene = Scene(tuple(colliders), body, player=Player(**player), casts=casts)
    probe = PROBES["box-cast" if shape == "box" else "near-far"]
    setup = Setup(scene, World(scene), probe)
    run = recorded(setup, Vec2(*start), inputs)
    events = events_in(run)
    return run.frames, {event.kind for event in events}


def gap(x, width, one_way=False):
    """Two blocks with their tops at 0, over a floor at -3."""
    sides = block(x - 5, -3, x, 0, one_way=one_way), block(x + width, -3, x + 6, 0, one_way=one_way)
    return [*sides, block(x - 5, -4, x + 6, -3)]


@pytest.mark.parametrize("casts", ["3d", "2d"])
@pytest.mark.parametrize("one_way", [False, True])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_body_falls_through_a_gap_of_its_own_width(shape, one_way, casts):
    rng = random.Random(f"{shape}{one_way}{casts}")
    for x, narrower in ((0.1, 0), (1e5 + 0.1, 0), (4, 2e-7), (-7.3, 1e-6)):
        off = rng.choice((0, 1e-7, -3e-7)) if shape == "box" else rng.choice((0, 1e-7, 1e-5, 1e-3, 5e-3))
        start = x + (1 - narrower) / 2 + off, rng.uniform(0.6, 4)
        frames, kinds = played(shape, 1, casts, gap(x, 1 - narrower, one_way), start, hold(0, 70))
        assert (frames["position"][-1, 1], frames["grounded"][-1], kinds) == (approx(-3), True, set())


@pytest.mark.parametrize("narrower", [2e-6, 5e-6, 3e-5, 1e-3])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_gap_that_is_a_hair_narrower_holds_it_and_it_can_jump_out(shape, narrower):
    inputs = hold(0, 40) + hold(0, 10, jump=True)
    frames, kinds = played(shape, 1, "3d", gap(0, 1 - narrower), ((1 - narrower) / 2, 1), inputs)
    assert (frames["grounded"][39], kinds) == (True, set())
    assert frames["position"][-1, 1] > frames["position"][39, 1] + 1
    if narrower > 2e-6:  # Two micrometres is the border, where it may also fall.
        sunk = 0 if shape == "box" else 0.5 - np.sqrt(0.25 - (0.5 - narrower / 2) ** 2)
        assert frames["position"][39, 1] == approx(-sunk, abs=0.011)


def tile_level(rng, tile):
    """A closed room of 12 by 14 tiles, and a start above its ground."""
    rounded = rng.choice((float, lambda value: float(np.float32(value))))
    origin = rng.choice((0, 3.7, 100.3) if rounded is not float else (0, 0.1, 1e5))

    def cell(column, row):
        return [rounded(origin + each * tile) for each in (column, row, column + 1, row + 1)]

    heights = [14, *(rng.choice((1, 1, 3, 3, 4)) for _ in range(10)), 14]
    cells = [cell(column, row) for column, height in enumerate(heights) for row in range(height)]
    cells += [cell(column, 14) for column in range(12)]
    shelves = [cell(column, row) for column in range(1, 11) for row in (4, 6) if rng.random() < 0.4]
    if rng.random() < 0.5:
        ground = shapely.union_all([shapely.box(*each) for each in cells[:-12]]).simplify(0)
        solids = [solid("ground", *ground.exterior.coords[:-1]), *(block(*each) for each in cells[-12:])]
    else:
        solids = [block(*each) for each in cells]
    start = origin + rng.choice((rng.randint(1, 10) + 0.5, rng.uniform(1.5, 10.5))) * tile, origin + 9 * tile
    return solids + [block(*each, one_way=True) for each in shelves], start


def wander(seed):
    rng = random.Random(seed)
    shape, casts, tile = SHAPES[seed % 3], ("3d", "2d")[seed % 2], rng.choice((1, 1, 0.64, 1.28))
    colliders, start = tile_level(rng, tile)
    inputs = []
    for _ in range(8):
        inputs += hold(rng.choice((-1, 0, 1)), rng.randint(5, 45), rng.random() < 0.3)
    player = {"walk_speed": rng.choice((1, 4, 9)), "jump_height": 3 * tile}
    return played(shape, tile, casts, colliders, start, inputs + hold(0, 110), **player)


@pytest.mark.parametrize("seed", [*range(24), 42, 59])
def test_on_tiles_it_never_hangs_and_raises_no_event(seed):
    frames, kinds = wander(seed)
    assert (frames["grounded"][-1], kinds) == (True, set())
